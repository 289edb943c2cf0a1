//! The shape of a YAML text and where its parts lie, found before any alias is expanded.
//!
//! This is where the bounds on nesting and expansion are kept, so that the reader proper is never
//! handed a text that would cost it much.

use std::collections::HashMap;
use std::rc::Rc;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, Span};

use super::problem::{Place, Problem};
use super::{bounds, slips};
use crate::text::grouped;

#[derive(Debug)]
pub struct Outline {
    pub place: Place,
    pub form: Form,
    /// A list's items, or a map's keys and values by turns.
    pub parts: Vec<Rc<Outline>>,
    size: Size,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Text with no quotes, and not in a block.
    Bare,
    Quoted,
    List,
    Map,
}

/// With aliases written out.
#[derive(Clone, Copy, Debug, Default)]
struct Size {
    values: usize,
    bytes: usize,
    depth: usize,
}

/// The outline of the text's one document, or `None` if it has none.
pub fn of(text: &str) -> Result<Option<Rc<Outline>>, Problem> {
    let mut builder = Builder::default();
    for event in Parser::new_from_str(text) {
        let (event, span) =
            event.map_err(|error| slips::explain(text, point(*error.marker()), error.info()))?;
        builder.take(event, place(span))?;
    }
    Ok(builder.root)
}

fn point(marker: Marker) -> Place {
    Place { line: marker.line().max(1), column: marker.col(), length: 1 }
}

fn place(Span { start, end }: Span) -> Place {
    let length =
        if end.line() == start.line() { end.col().saturating_sub(start.col()) } else { usize::MAX };
    Place { length: length.max(1), ..point(start) }
}

#[derive(Default)]
struct Builder {
    /// The lists and maps that have not ended yet, each with its anchor.
    open: Vec<(Outline, usize)>,
    anchors: HashMap<usize, Rc<Outline>>,
    total: Size,
    root: Option<Rc<Outline>>,
}

impl Builder {
    fn take(&mut self, event: Event, place: Place) -> Result<(), Problem> {
        let leaf = |form, bytes| {
            let size = Size { values: 1, bytes, depth: 0 };
            Outline { place, form, parts: Vec::new(), size }
        };
        match event {
            Event::DocumentStart(_) if self.root.is_some() => {
                let message = "a manifest is one YAML document; remove this `---`";
                return Err(Problem::new(place, message));
            }
            Event::Scalar(text, style, anchor, _) => {
                let form = if style == ScalarStyle::Plain { Form::Bare } else { Form::Quoted };
                let outline = leaf(form, text.len());
                self.count(outline.size, place)?;
                self.attach(Rc::new(outline), anchor);
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                let is_map = matches!(event, Event::MappingStart(..));
                let outline = leaf(if is_map { Form::Map } else { Form::List }, 0);
                self.count(outline.size, place)?;
                self.open.push((outline, anchor));
            }
            Event::SequenceEnd | Event::MappingEnd => {
                if let Some((outline, anchor)) = self.open.pop() {
                    self.attach(Rc::new(outline), anchor);
                }
            }
            Event::Alias(anchor) => {
                let Some(outline) = self.anchors.get(&anchor).cloned() else {
                    let message = "this alias lies inside what it stands for; move it out";
                    return Err(Problem::new(place, message));
                };
                self.count(outline.size, place)?;
                self.attach(outline, 0);
            }
            _ => {}
        }
        Ok(())
    }

    fn count(&mut self, size: Size, place: Place) -> Result<(), Problem> {
        self.total.values += size.values;
        self.total.bytes += size.bytes;
        let message = if self.open.len() + size.depth > bounds::DEPTH {
            format!("lists and maps are nested past the limit of {} levels", bounds::DEPTH)
        } else if self.total.values > bounds::VALUES || self.total.bytes > bounds::EXPANDED_BYTES {
            format!(
                "with its aliases written out, the manifest is past the limit of {} values or {} \
                 MiB; use fewer aliases, or split the match",
                grouped(bounds::VALUES as u64),
                bounds::EXPANDED_BYTES >> 20
            )
        } else {
            return Ok(());
        };
        Err(Problem::new(place, message))
    }

    /// Anchor 0 is none.
    fn attach(&mut self, outline: Rc<Outline>, anchor: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, outline.clone());
        }
        let Some((parent, _)) = self.open.last_mut() else {
            self.root = Some(outline);
            return;
        };
        parent.size.values += outline.size.values;
        parent.size.bytes += outline.size.bytes;
        parent.size.depth = parent.size.depth.max(outline.size.depth + 1);
        parent.parts.push(outline);
    }
}
