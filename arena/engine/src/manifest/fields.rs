//! Takes the values out of one map of a manifest, and reports the keys that are left over.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::draft::Places;
use super::problem::{Problem, quoted, suggestion};
use super::values::Parsed;
use super::yaml::{self, Node, Pair, Value};

/// Past this many, more problems would only cost time and memory.
const MAX_PROBLEMS: usize = 1000;

/// Where each key belongs. It is worked out only if a key is misplaced.
pub type Homes = LazyCell<HashMap<String, &'static str>>;

pub struct Fields<'n, 'p> {
    /// Those not yet taken, each with its key in the manual's spelling.
    left: Vec<(String, &'n Pair)>,
    known: Vec<&'static str>,
    pub places: Places,
    pub problems: &'p mut Vec<Problem>,
    /// The file's lines, for a value that may have lost a part to a comment.
    pub lines: &'n [&'n str],
}

impl<'n, 'p> Fields<'n, 'p> {
    /// `expected` is the message for a node that is not a map.
    pub fn new(node: &'n Node, expected: &str, problems: &'p mut Vec<Problem>) -> Self {
        let places = Places { whole: Some(node.place), ..Places::default() };
        let mut fields = Self { left: Vec::new(), known: Vec::new(), places, problems, lines: &[] };
        if let Value::Map(pairs) = &node.value {
            let spelling = |key: &str| key.to_lowercase().replace(['-', '_', ' '], "");
            fields.left = pairs.iter().map(|pair| (spelling(&pair.key), pair)).collect();
        } else {
            fields.fault(Problem::new(node.place, expected));
        }
        fields
    }

    pub fn fault(&mut self, problem: Problem) {
        self.places.has_fault = true;
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(problem);
        }
    }

    /// The pair with this key, in any letter case and with any mark between its words.
    pub fn pair(&mut self, key: &'static str) -> Option<&'n Pair> {
        self.known.push(key);
        let spelling = key.replace('_', "");
        let found = self.left.extract_if(.., |(typed, _)| *typed == spelling);
        let found: Vec<&Pair> = found.map(|(_, pair)| pair).collect();
        // Merged pairs come first, and give way to the map's own.
        let (&last, earlier) = found.split_last()?;
        if let Some(first) = earlier.iter().find(|pair| !pair.is_merged) {
            self.fault(yaml::repeated_key(key, last.place, first.place));
        }
        self.places.values.push((key, last.node.place));
        Some(last)
    }

    /// The value of this key, unless it is empty.
    pub fn node(&mut self, key: &'static str) -> Option<&'n Node> {
        self.pair(key).map(|pair| &pair.node).filter(|node| !node.is_null())
    }

    /// A single value. An empty one is not given; so is `null`, unless `parse` has a use for it.
    pub fn get<T>(&mut self, key: &'static str, parse: fn(&str) -> Parsed<T>) -> Option<T> {
        let node = &self.pair(key)?.node;
        match &node.value {
            Value::Text { text, .. } if text.trim().is_empty() => None,
            Value::Text { text, .. } if node.is_null() => parse(text).ok(),
            _ => self.parse(key, node, parse),
        }
    }

    /// Text, which `null` is not.
    pub fn text(&mut self, key: &'static str, parse: fn(&str) -> Parsed<String>) -> Option<String> {
        let node = self.node(key)?;
        let is_blank = matches!(&node.value, Value::Text { text, .. } if text.trim().is_empty());
        if is_blank { None } else { self.parse(key, node, parse) }
    }

    pub fn parse<T>(&mut self, key: &str, node: &Node, parse: fn(&str) -> Parsed<T>) -> Option<T> {
        let parsed = match &node.value {
            Value::Text { text, .. } => parse(text),
            Value::List(_) => Err("give one value here, not a list; quote text with `[`".into()),
            Value::Map(_) => Err("give one value here, not a map; quote text with `: `".into()),
        };
        self.accept(key, node, parsed)
    }

    /// A list whose items `item` reads and `join` checks, or one text that `whole` reads.
    pub fn list_or_text<I, T>(
        &mut self,
        (key, node): (&str, &Node),
        item: fn(&str) -> Parsed<I>,
        join: fn(Vec<I>) -> Parsed<T>,
        whole: fn(&str) -> Parsed<T>,
    ) -> Option<T> {
        let Value::List(nodes) = &node.value else { return self.parse(key, node, whole) };
        let items: Vec<I> = nodes.iter().filter_map(|node| self.parse(key, node, item)).collect();
        if items.len() < nodes.len() { None } else { self.accept(key, node, join(items)) }
    }

    pub fn accept<T>(&mut self, key: &str, node: &Node, parsed: Parsed<T>) -> Option<T> {
        parsed.map_err(|fault| self.fault(Problem::new(node.place, format!("{key}: {fault}")))).ok()
    }

    /// Reports each key that nobody asked for.
    pub fn finish(mut self, homes: &Homes) -> Places {
        for (_, pair) in std::mem::take(&mut self.left) {
            self.places.has_fault = true;
            if self.problems.len() < MAX_PROBLEMS {
                let message =
                    format!("unknown key {}; {}", quoted(&pair.key), self.fix(pair, homes));
                self.problems.push(Problem::new(pair.place, message));
            }
        }
        self.places
    }

    fn fix(&self, Pair { key, node, .. }: &Pair, homes: &Homes) -> String {
        let lower = key.to_lowercase().replace('-', "_");
        match homes.get(&lower) {
            Some(home) => format!("it belongs {home}"),
            None => stray(key, node).map_or_else(|| suggestion(key, &self.known), Into::into),
        }
    }
}

/// Why something that was not meant as a key became one, between braces.
pub fn stray(key: &str, node: &Node) -> Option<&'static str> {
    if node.bare_text() != Some("") {
        None
    } else if key.contains([':', '=']) {
        Some("write a key, a colon, a space and the value")
    } else if key.starts_with(|one: char| one.is_ascii_digit()) {
        Some("between braces a comma ends a value, so quote a number that has one")
    } else {
        None
    }
}
