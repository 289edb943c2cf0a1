//! Reads YAML into a tree of text as it was typed, with aliases expanded and `<<` merged.

use serde::de::IgnoredAny;

use super::problem::{Place, Problem, quoted};
use super::{bounds, tree};
use crate::common::text::grouped;

#[derive(Clone, Debug)]
pub struct Node {
    pub place: Place,
    pub value: Value,
}

#[derive(Clone, Debug)]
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

#[derive(Clone, Debug)]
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
    count_tokens(text)?;
    if text.contains("\\u") && serde_json::from_str::<IgnoredAny>(text).is_ok() {
        return tree::of(&join_surrogates(text), problems);
    }
    tree::of(text, problems)
}

/// The parser would stop at some of these, and take others for line breaks that editors do not show.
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

/// Refuses a text that is too long, more quickly than parsing it would.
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

/// JSON writes a character beyond U+FFFF as two escapes, `\ud83d\ude00`, where YAML has one.
fn join_surrogates(json: &str) -> String {
    let unit = |text: &str, at: usize| {
        u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
    };
    let (mut joined, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        let pair = unit(rest, at).zip(unit(rest, at + 6));
        match pair.and_then(|pair| char::decode_utf16([pair.0, pair.1]).next()?.ok()) {
            Some(character) if character.len_utf16() == 2 => {
                joined.push_str(&rest[..at]);
                joined.push(character);
                rest = &rest[at + 12..];
            }
            _ => {
                joined.push_str(&rest[..at + 2]);
                rest = &rest[at + 2..];
            }
        }
    }
    joined + rest
}
