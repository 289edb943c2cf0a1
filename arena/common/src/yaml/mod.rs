//! Reads YAML as people type it into derived types, with serde_yaml. The first error is reported.

mod guards;
mod hints;
mod map;
mod spaces;
mod text;

use serde::de::DeserializeOwned;

pub use hints::{QUOTE_DRAWINGS, SPACE_AFTER_COLON};
pub use map::{HomeOf, KeyLocations, Keys, Map, Pairs, list};
pub use spaces::with_plain_spaces;
pub use text::{Span, Text, Words, scalar};

use crate::problem::{Page, Place, Problem};

/// A YAML file. The [`Span`]s that are read from it point into its text.
#[derive(Debug, Default)]
pub struct Document {
    pub page: Page,
}

impl Document {
    pub fn new(name: String, text: &str) -> Self {
        Self { page: Page { name, text: guards::join_surrogates(with_plain_spaces(text)) } }
    }

    /// `None` if the file is empty.
    pub fn read<T: DeserializeOwned>(&self) -> Result<Option<T>, Problem> {
        let text = &self.page.text;
        guards::check(text)?;
        serde_yaml::from_str(text).map_err(|error| {
            let (place, message) = split(text, &error);
            Problem::new(place, message)
        })
    }

    pub fn place(&self, span: Span) -> Option<Place> {
        let before = self.page.text.get(..self.offset(span)?)?;
        let (line, column) =
            (before.split('\n').count(), before.rsplit('\n').next()?.chars().count());
        let length = self.page.text.get(before.len()..before.len() + span.length)?.chars().count();
        Some(Place { line, column, length: length.max(1) })
    }

    /// The place of the value that follows this key on its line, or else of the key.
    pub fn place_of_value(&self, key: Span) -> Option<Place> {
        let place = self.place(key)?;
        let rest = self.page.text[self.offset(key)? + key.length..].split('\n').next()?;
        let value = rest.trim_start_matches(['"', '\'']).trim_start_matches([':', ' ']);
        if value.is_empty() || value.starts_with('#') {
            return Some(place);
        }
        let column = place.column + place.length + rest.len() - value.len();
        Some(Place { column, length: word_length(value), ..place })
    }

    /// Whether nothing at all was written here, not even quotes.
    pub fn is_missing(&self, value: &Text) -> bool {
        let around = |span| self.page.text.as_bytes().get(self.offset(span)?.checked_sub(1)?..);
        let is_quoted = |span| matches!(around(span), Some([b'"', b'"', ..] | [b'\'', b'\'', ..]));
        value.text.is_empty() && value.span.is_some_and(|span| !is_quoted(span))
    }

    fn offset(&self, span: Span) -> Option<usize> {
        span.address.checked_sub(self.page.text.as_ptr().addr())
    }
}

/// The error's place, and its message without that.
fn split(text: &str, error: &serde_yaml::Error) -> (Place, String) {
    let (line, column) = error.location().map_or((1, 1), |at| (at.line(), at.column()));
    let message = error.to_string().replacen(&format!(" at line {line} column {column}"), "", 1);
    let rest = text.lines().nth(line - 1).unwrap_or_default().chars().skip(column - 1);
    let length = word_length(&String::from_iter(rest.take(200)));
    (Place { line, column: column - 1, length }, message)
}

/// The characters of the key or the value that starts this text, as far as they are plain to see.
fn word_length(text: &str) -> usize {
    let word = text.split([',', '}', ']', ':']).next().unwrap_or_default();
    word.split(" #").next().unwrap_or_default().trim_end().chars().count().max(1)
}
