//! The shape of a YAML text and where its parts lie, found before any alias is expanded.
//!
//! This is where the bounds on nesting and expansion are kept, so that the reader proper is never
//! handed a text that would cost it much.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle};

use super::problem::{Place, Problem};
use super::{bounds, hints};
use crate::common::text::grouped;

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

/// Added to a line that is indented too little within brackets.
const PADDING: usize = 64;
/// How many bytes may be read again for the sake of such lines.
const MAX_READ_AGAIN: usize = 1 << 20;

/// The outline of the text's one document, or `None` if it has none.
pub fn of(text: &str) -> Result<Option<Rc<Outline>>, Problem> {
    count_tokens(text)?;
    // Most YAML readers, serde_yaml among them, take any indentation between brackets. This parser
    // does not, so it is shown such lines further to the right.
    let (mut padded, mut first_fault) = (HashSet::new(), None);
    loop {
        let mut builder = Builder::default();
        let Some((place, complaint)) = builder.read(text, &padded)? else {
            return Ok(builder.root);
        };
        if complaint.contains("recursion limit") {
            return Err(too_deep(place));
        }
        let again = complaint.contains("invalid indentation") && padded.insert(place.line);
        let (place, complaint) = first_fault.get_or_insert((place, complaint));
        if !again || padded.len() * text.len() > MAX_READ_AGAIN {
            return Err(hints::explain(text, *place, complaint));
        }
    }
}

fn count_tokens(text: &str) -> Result<(), Problem> {
    let mut tokens = 0;
    for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.starts_with('#')) {
        let mut in_word = false;
        for byte in line.bytes() {
            let is_mark = matches!(byte, b',' | b':' | b'[' | b']' | b'{' | b'}');
            let is_word = !is_mark && !matches!(byte, b' ' | b'\t' | b'"' | b'\'');
            tokens += usize::from(is_mark || is_word && !in_word);
            in_word = is_word;
        }
        if tokens > bounds::TOKENS {
            let most = grouped(bounds::TOKENS as u64);
            let message = format!(
                "the manifest is past the limit of {most} words and marks; split the match"
            );
            return Err(Problem::new(Place { line: index + 1, column: 0, length: 1 }, message));
        }
    }
    Ok(())
}

fn too_deep(place: Place) -> Problem {
    let most = bounds::DEPTH;
    Problem::new(place, format!("lists and maps are nested past the limit of {most} levels"))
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
    /// Gives the parser's complaint, if it has one.
    fn read(
        &mut self,
        text: &str,
        padded: &HashSet<usize>,
    ) -> Result<Option<(Place, String)>, Problem> {
        let padding = |line| if padded.contains(&line) { PADDING } else { 0 };
        let mut shown = String::with_capacity(text.len());
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            shown.extend(std::iter::repeat_n(' ', padding(number)));
            shown.push_str(line);
        }
        let place = |start: Marker, end: Marker| Place {
            line: start.line().max(1),
            column: start.col().saturating_sub(padding(start.line())),
            length: if end.line() == start.line() {
                end.col().saturating_sub(start.col()).max(1)
            } else {
                usize::MAX
            },
        };
        for event in Parser::new_from_str(&shown) {
            match event {
                Ok((event, span)) => self.take(event, place(span.start, span.end))?,
                Err(error) => {
                    let at = *error.marker();
                    return Ok(Some((place(at, at), error.info().to_owned())));
                }
            }
        }
        Ok(None)
    }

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
        if self.open.len() + size.depth > bounds::DEPTH {
            return Err(too_deep(place));
        }
        if self.total.values > bounds::VALUES || self.total.bytes > bounds::EXPANDED_BYTES {
            let message = format!(
                "with its aliases written out, the manifest is past the limit of {} values or {} \
                 MiB; use fewer aliases, or split the match",
                grouped(bounds::VALUES as u64),
                bounds::EXPANDED_BYTES >> 20
            );
            return Err(Problem::new(place, message));
        }
        Ok(())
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
