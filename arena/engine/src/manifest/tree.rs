//! Builds the tree of a YAML text from the parser's events, within the bounds on nesting and
//! expansion. A reader that guesses types would lose the spelling of `007`, and the places.

use std::collections::{HashMap, HashSet};

use super::events::{self, Event};
use super::problem::{Place, Problem};
use super::yaml::{Node, Pair, Value, repeated_key};
use super::{bounds, hints};
use crate::common::text::grouped;

/// With aliases written out.
#[derive(Clone, Copy, Debug, Default)]
struct Size {
    values: usize,
    bytes: usize,
    depth: usize,
}

/// A list or a map that has not ended yet.
struct Open {
    place: Place,
    anchor: Option<String>,
    /// A list's items, or a map's keys and values by turns.
    parts: Vec<Node>,
    size: Size,
}

struct Builder<'a> {
    open: Vec<Open>,
    /// `None` while the anchor's list or map is open.
    anchors: HashMap<String, Option<(Node, Size)>>,
    total: Size,
    root: Option<Node>,
    problems: &'a mut Vec<Problem>,
}

/// The text's one document, if it has one. Faults that leave it readable go to `problems`.
pub fn of(text: &str, problems: &mut Vec<Problem>) -> Result<Option<Node>, Problem> {
    let (open, anchors) = Default::default();
    let mut builder = Builder { open, anchors, total: Size::default(), root: None, problems };
    let explain = |place, complaint: &str| hints::explain(text, place, complaint);
    events::parse(text, |event, place| builder.take(event, place), explain)?;
    Ok(builder.root)
}

impl Builder<'_> {
    fn take(&mut self, event: Event, place: Place) -> Result<(), Problem> {
        let leaf = |bytes| Size { values: 1, bytes, depth: 0 };
        match event {
            Event::Document if self.root.is_some() => {
                let message = "this file must be one YAML document; remove this `---`";
                return Err(Problem::new(place, message));
            }
            Event::Text { text, is_bare, anchor } => {
                let size = self.count(leaf(text.len()), place)?;
                let value = Value::Text { text, is_bare };
                self.attach(Node { place, value }, size, anchor);
            }
            Event::Start { anchor } => {
                let size = self.count(leaf(0), place)?;
                self.anchors.extend(anchor.clone().map(|name| (name, None)));
                self.open.push(Open { place, anchor, parts: Vec::new(), size });
            }
            Event::EndOfList | Event::EndOfMap => {
                let Some(Open { place, anchor, parts, size }) = self.open.pop() else {
                    return Ok(());
                };
                let is_map = matches!(event, Event::EndOfMap);
                let value = if is_map { Value::Map(self.pairs(parts)) } else { Value::List(parts) };
                // An anchor that was defined again inside is the later one.
                let anchor = anchor.filter(|name| self.anchors[name].is_none());
                self.attach(Node { place, value }, size, anchor);
            }
            Event::Alias(anchor) => {
                let (node, size) = self.anchors.get(&anchor).cloned().ok_or(
                    "this alias is unknown; define the anchor above its alias, and put text that starts with `*` or `&` in quotes",
                )
                .and_then(|known| known.ok_or("this alias lies inside what it stands for; move it out"))
                .map_err(|message| Problem::new(place, message))?;
                self.count(size, place)?;
                self.attach(node, size, None);
            }
            Event::Document => {}
        }
        Ok(())
    }

    fn count(&mut self, size: Size, place: Place) -> Result<Size, Problem> {
        self.total.values += size.values;
        self.total.bytes += size.bytes;
        if self.open.len() + size.depth > bounds::DEPTH {
            let message =
                format!("lists and maps are nested past the limit of {} levels", bounds::DEPTH);
            return Err(Problem::new(place, message));
        }
        if self.total.values > bounds::VALUES || self.total.bytes > bounds::EXPANDED_BYTES {
            let message = format!(
                "with its aliases written out, the file is past the limit of {} values or {} \
                 MiB; use fewer aliases, or split the match",
                grouped(bounds::VALUES as u64),
                bounds::EXPANDED_BYTES >> 20
            );
            return Err(Problem::new(place, message));
        }
        Ok(size)
    }

    fn attach(&mut self, node: Node, size: Size, anchor: Option<String>) {
        self.anchors.extend(anchor.map(|name| (name, Some((node.clone(), size)))));
        let Some(parent) = self.open.last_mut() else {
            self.root = Some(node);
            return;
        };
        parent.size.values += size.values;
        parent.size.bytes += size.bytes;
        parent.size.depth = parent.size.depth.max(size.depth + 1);
        parent.parts.push(node);
    }

    fn pairs(&mut self, parts: Vec<Node>) -> Vec<Pair> {
        let (mut pairs, mut merged, mut seen) = (Vec::new(), None, HashMap::new());
        let mut parts = parts.into_iter();
        while let Some((Node { place, value: key }, mut node)) = parts.next().zip(parts.next()) {
            if node.bare_text() == Some("") {
                node.place = place;
            }
            let Value::Text { text: key, is_bare } = key else {
                self.problems.push(Problem::new(place, "a key is a word, not a list or a map"));
                continue;
            };
            match seen.insert(key.clone(), place) {
                Some(first) => self.problems.push(repeated_key(&key, place, first)),
                None if is_bare && key == "<<" => merged = Some(node),
                None => pairs.push(Pair { key, place, node, is_merged: false }),
            }
        }
        match merged {
            Some(merged) => self.merge(pairs, merged),
            None => pairs,
        }
    }

    /// Puts the pairs of `<<` first, but for those that the map or an earlier merge has.
    fn merge(&mut self, own: Vec<Pair>, merged: Node) -> Vec<Pair> {
        let mut keys: HashSet<String> = own.iter().map(|pair| pair.key.clone()).collect();
        let maps = match merged.value {
            Value::List(maps) => maps,
            _ => vec![merged],
        };
        let mut pairs = Vec::new();
        for map in maps {
            if let Value::Map(offered) = map.value {
                let new = offered.into_iter().filter(|pair| keys.insert(pair.key.clone()));
                pairs.extend(new.map(|pair| Pair { is_merged: true, ..pair }));
            } else {
                let message = "`<<` merges a map or a list of maps, as in `<<: *base`";
                self.problems.push(Problem::new(map.place, message));
            }
        }
        pairs.extend(own);
        pairs
    }
}
