//! Refuses a text that serde_yaml would misread, or take long over.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt;

use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, IgnoredAny, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::hints;
use crate::problem::{Place, Problem, quoted};
use crate::text::grouped;

/// Lists and maps within each other.
const MAX_DEPTH: usize = 32;
/// Words and marks outside comment lines.
const MAX_TOKENS: usize = 350_000;
/// Keys, values, lists and maps, and their text, with every alias written out.
const MAX_VALUES: usize = 150_000;
const MAX_EXPANDED_BYTES: usize = 8 << 20;
/// The parser's time grows with the open brackets. This count takes no notice of quotes.
const MAX_OPEN_BRACKETS: usize = 8 * MAX_DEPTH;

pub fn check(text: &str) -> Result<(), Problem> {
    let mut scan = Scan::default();
    for (line, number) in text.lines().zip(1..) {
        let at =
            |(column, message)| Problem::new(Place { line: number, column, length: 1 }, message);
        check_characters(line).and_then(|()| scan.line(line)).map_err(at)?;
    }
    let size = Size { number_bytes: scan.longest_number, ..Size::default() };
    let mut documents = serde_yaml::Deserializer::from_str(text);
    if let Some(Err(error)) = documents.next().map(|first| Counter(&size, 0).deserialize(first)) {
        let (place, complaint) = super::split(text, &error);
        return Err(match size.excess.take() {
            Some(excess) => Problem::new(place, excess),
            // serde_yaml has a limit of its own on aliases, which names no place.
            None if error.location().is_none() => Problem::new(place, too_many_values()),
            None => hints::explain(text, place, &complaint),
        });
    }
    if documents.next().is_some() {
        let marks = text.lines().zip(1..).filter(|(line, _)| line.starts_with("---"));
        let place = Place { line: marks.last().map_or(1, |mark| mark.1), column: 0, length: 3 };
        return Err(Problem::new(place, "this file must be one YAML document; remove this `---`"));
    }
    Ok(())
}

/// The parser would stop at some of these, and take others for line breaks that editors do not show.
fn check_characters(line: &str) -> Result<(), (usize, String)> {
    let mut is_comment = false;
    for (column, character) in line.chars().enumerate() {
        is_comment |= character == '#';
        if character == char::REPLACEMENT_CHARACTER && !is_comment {
            return Err((column, "this character is not UTF-8; save the file as UTF-8".into()));
        }
        let is_hidden = matches!(character, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}');
        if is_hidden || character.is_control() && character != '\t' {
            let code = u32::from(character);
            return Err((column, format!("this is the control character U+{code:04X}; remove it")));
        }
    }
    Ok(())
}

/// What can be seen without parsing, which is far quicker.
#[derive(Default)]
struct Scan<'a> {
    tokens: usize,
    open_brackets: usize,
    longest_number: usize,
    anchors: HashSet<&'a str>,
    repeated_anchors: HashSet<&'a str>,
}

impl<'a> Scan<'a> {
    fn line(&mut self, line: &'a str) -> Result<(), (usize, String)> {
        if line.starts_with('#') {
            return Ok(());
        }
        const MARKS: [char; 6] = [',', ':', '[', ']', '{', '}'];
        let is_comment = line.trim_start().starts_with('#');
        for part in line.split_inclusive(MARKS) {
            match part.as_bytes().last().filter(|_| !is_comment) {
                Some(b'[' | b'{') => self.open_brackets += 1,
                Some(b']' | b'}') => self.open_brackets = self.open_brackets.saturating_sub(1),
                _ => {}
            }
            self.tokens += usize::from(part.ends_with(MARKS));
            for word in part.trim_end_matches(MARKS).split_ascii_whitespace() {
                self.tokens += 1;
                self.word(word, is_comment).map_err(|message| (0, message))?;
            }
            if self.open_brackets > MAX_OPEN_BRACKETS {
                return Err((0, too_deep()));
            }
            if self.tokens > MAX_TOKENS {
                let most = grouped(MAX_TOKENS as u64);
                return Err((
                    0,
                    format!("the file is past the limit of {most} words and marks; split it"),
                ));
            }
        }
        Ok(())
    }

    fn word(&mut self, word: &'a str, is_comment: bool) -> Result<(), String> {
        match word.split_at_checked(1).filter(|_| !is_comment) {
            Some(("&", name)) if !name.is_empty() && !self.anchors.insert(name) => {
                self.repeated_anchors.insert(name);
            }
            // serde_yaml could resolve such an alias to another anchor's value.
            Some(("*", name)) if self.repeated_anchors.contains(name) => {
                return Err(format!(
                    "two anchors are named {}; give each its own name",
                    quoted(name)
                ));
            }
            Some((first, _)) if "+-.0123456789".contains(first) => {
                self.longest_number = self.longest_number.max(word.len());
            }
            _ => {}
        }
        Ok(())
    }
}

fn too_deep() -> String {
    format!("lists and maps are nested past the limit of {MAX_DEPTH} levels")
}

fn too_many_values() -> String {
    format!(
        "with its aliases written out, the file is past the limit of {} values or {} MiB; use fewer \
         aliases, or split it",
        grouped(MAX_VALUES as u64),
        MAX_EXPANDED_BYTES >> 20
    )
}

#[derive(Default)]
struct Size {
    values: Cell<usize>,
    bytes: Cell<usize>,
    /// A number arrives without its text, so each counts as the longest in the file.
    number_bytes: usize,
    excess: Cell<Option<String>>,
}

/// Adds up a value that lies this many levels deep.
#[derive(Clone, Copy)]
struct Counter<'a>(&'a Size, usize);

impl Counter<'_> {
    fn add<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let Self(size, depth) = self;
        size.values.update(|values| values + 1);
        size.bytes.update(|total| total + bytes);
        let is_large = size.values.get() > MAX_VALUES || size.bytes.get() > MAX_EXPANDED_BYTES;
        if depth <= MAX_DEPTH && !is_large {
            return Ok(());
        }
        size.excess.set(Some(if is_large { too_many_values() } else { too_deep() }));
        Err(E::custom("past a limit"))
    }
}

impl<'de> DeserializeSeed<'de> for Counter<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_any(self)
    }
}

macro_rules! count_numbers {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E: de::Error>(self, _: $type) -> Result<(), E> {
            self.add(self.0.number_bytes)
        }
    )*};
}

impl<'de> Visitor<'de> for Counter<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that fits its tag")
    }

    count_numbers!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        self.add(0)
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.add(0)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.add(text.len())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        self.add(0)?;
        while list.next_element_seed(Self(self.0, self.1 + 1))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let inner = Self(self.0, self.1 + 1);
        self.add(0)?;
        while map.next_entry_seed(inner, inner)?.is_some() {}
        Ok(())
    }

    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        tagged.variant_seed(self)?.1.newtype_variant_seed(self)
    }
}

/// JSON writes a character beyond U+FFFF as two escapes, `\ud83d\ude00`, where YAML has one.
pub fn join_surrogates(text: String) -> String {
    if !text.contains("\\u") || serde_json::from_str::<IgnoredAny>(&text).is_err() {
        return text;
    }
    let unit = |text: &str, at: usize| {
        u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
    };
    let (mut joined, mut rest) = (String::with_capacity(text.len()), &*text);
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
