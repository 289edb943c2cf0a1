//! Reads YAML into a tree of text as it was typed, with aliases expanded and `<<` merged.
//!
//! The only module that names serde_yaml. Left to itself that crate guesses types, so that `007`
//! and `1e3` lose their spelling; here the outline tells it what to read next.

use std::collections::{HashMap, HashSet};
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::hints;
use super::outline::{self, Form, Outline};
use super::problem::{Place, Problem, quoted};

#[derive(Debug)]
pub struct Node {
    pub place: Place,
    pub value: Value,
}

#[derive(Debug)]
pub enum Value {
    /// `is_bare` if it has no quotes and is not a block.
    Text {
        text: String,
        is_bare: bool,
    },
    List(Vec<Node>),
    /// No two keys are the same text.
    Map(Vec<Pair>),
}

#[derive(Debug)]
pub struct Pair {
    pub key: String,
    pub place: Place,
    pub node: Node,
    /// Whether `<<` brought it.
    pub is_merged: bool,
}

impl Node {
    pub fn bare_text(&self) -> Option<&str> {
        match &self.value {
            Value::Text { text, is_bare: true } => Some(text),
            _ => None,
        }
    }

    /// Whether it is empty, or one of YAML's words for nothing.
    pub fn is_null(&self) -> bool {
        matches!(self.bare_text(), Some("" | "~" | "null" | "Null" | "NULL"))
    }
}

/// The text's one document, if it has one. Faults that leave it readable go to `problems`.
pub fn read(text: &str, problems: &mut Vec<Problem>) -> Result<Option<Node>, Problem> {
    refuse_control_characters(text)?;
    let Some(outline) = outline::of(text)? else { return Ok(None) };
    let read = Reader { outline: &outline, problems }
        .deserialize(serde_yaml::Deserializer::from_str(text));
    read.map(Some).map_err(|error| {
        let (line, column) = error.location().map_or((1, 1), |at| (at.line(), at.column()));
        let place = Place { line: line.max(1), column: column.saturating_sub(1), length: 1 };
        let complaint = error.to_string();
        hints::explain(text, place, complaint.split(" at line ").next().unwrap_or_default())
    })
}

/// Parsers disagree on these: one stops at a NUL, another counts more kinds of line break.
fn refuse_control_characters(text: &str) -> Result<(), Problem> {
    let is_control = |character: char| {
        character.is_control() && character != '\t'
            || matches!(character, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
    };
    for (index, line) in text.lines().enumerate() {
        if let Some((column, found)) = line.chars().enumerate().find(|&(_, one)| is_control(one)) {
            let place = Place { line: index + 1, column, length: 1 };
            let message = format!(
                "a manifest is plain text, but this is the control character U+{:04X}; remove it",
                u32::from(found)
            );
            return Err(Problem::new(place, message));
        }
    }
    Ok(())
}

pub fn repeated_key(key: &str, place: Place, first: Place) -> Problem {
    let message = format!("{} is given twice, first at line {}; keep one", quoted(key), first.line);
    Problem::new(place, message)
}

struct Reader<'a> {
    outline: &'a Outline,
    problems: &'a mut Vec<Problem>,
}

impl Reader<'_> {
    fn part<'a>(&'a mut self, outline: &'a Outline) -> Reader<'a> {
        Reader { outline, problems: self.problems }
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

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Node, D::Error> {
        let place = self.outline.place;
        let value = match self.outline.form {
            Form::Bare | Form::Quoted => from.deserialize_str(self),
            Form::List => from.deserialize_seq(self),
            Form::Map => from.deserialize_map(self),
        }?;
        Ok(Node { place, value })
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that every YAML reader agrees on")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text { text: text.to_owned(), is_bare: self.outline.form == Form::Bare })
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::with_capacity(self.outline.parts.len());
        for outline in &self.outline.parts {
            items.extend(list.next_element_seed(self.part(outline))?);
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Value, A::Error> {
        let (mut pairs, mut merged, mut seen) = (Vec::new(), None, HashMap::new());
        for [key, value] in self.outline.parts.as_chunks().0 {
            let Some(Node { place, value: key }) = map.next_key_seed(self.part(key))? else {
                break;
            };
            let mut node = map.next_value_seed(self.part(value))?;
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
        Ok(Value::Map(match merged {
            Some(merged) => self.merge(pairs, merged),
            None => pairs,
        }))
    }
}
