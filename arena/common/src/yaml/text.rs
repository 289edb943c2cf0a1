//! Single values, as the text that was typed: `007` and `no` keep their spelling.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, SeqAccess, Visitor};

/// Where a text lies in its [`Document`](super::Document). serde_yaml tells no places, but it lends
/// any text that has no escapes straight from the file, and the address of that is as good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub(super) address: usize,
    pub(super) length: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub text: String,
    pub span: Option<Span>,
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self { text, span: None }
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Scalar(Ok).deserialize(from)
    }
}

/// Reads one value. An error of `parse` gets the value's place.
pub fn scalar<'de, D: Deserializer<'de>, T>(
    from: D,
    parse: impl FnOnce(&str) -> Result<T, String>,
) -> Result<T, D::Error> {
    Scalar(|value: Text| parse(&value.text)).deserialize(from)
}

pub(super) struct Scalar<F>(pub F);

impl<'de, T, F: FnOnce(Text) -> Result<T, String>> DeserializeSeed<'de> for Scalar<F> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<T, D::Error> {
        from.deserialize_str(self)
    }
}

impl<'de, T, F: FnOnce(Text) -> Result<T, String>> Visitor<'de> for Scalar<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("one value, not a list or a map; put text that has `[` or `: ` in quotes")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        self.0(text.to_owned().into()).map_err(E::custom)
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<T, E> {
        let span = Some(Span { address: text.as_ptr().addr(), length: text.len() });
        self.0(Text { text: text.into(), span }).map_err(E::custom)
    }
}

/// Reads a list whose items `item` parses and `join` checks, or one text that `whole` parses.
pub struct Words<I, T> {
    pub item: fn(&str) -> Result<I, String>,
    pub join: fn(Vec<I>) -> Result<T, String>,
    pub whole: fn(&str) -> Result<T, String>,
}

impl<'de, I, T> Visitor<'de> for Words<I, T> {
    type Value = Option<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list or a text; put a text that looks like anything else in quotes")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Option<T>, E> {
        Ok(None)
    }

    fn visit_bool<E: de::Error>(self, word: bool) -> Result<Option<T>, E> {
        self.visit_str(&word.to_string())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Option<T>, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Option<T>, E> {
        (self.whole)(text).map(Some).map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Option<T>, A::Error> {
        let next =
            || list.next_element_seed(Scalar(|item: Text| (self.item)(&item.text))).transpose();
        let items = std::iter::from_fn(next).collect::<Result<_, _>>()?;
        (self.join)(items).map(Some).map_err(de::Error::custom)
    }
}
