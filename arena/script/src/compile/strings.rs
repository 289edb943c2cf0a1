//! The usual operations on strings, and on maps whose keys are computed. Such values are boxed, but
//! these need none of the interpreter's machinery.

use std::fmt::Write;

use rhai::{Dynamic, ImmutableString};

use crate::memory::MAX_STRING_BYTES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortcut {
    /// All operands as one string.
    Interpolate,
    Add,
    Append,
    Equal(bool),
    Contains,
    Get,
    Set,
    Length,
    /// The operand itself, which is to be boxed.
    Same,
}

/// Fails for a value whose text only Rhai knows.
fn write(text: &mut String, value: &Dynamic) -> Option<()> {
    match value {
        _ if let Ok(string) = value.as_immutable_string_ref() => text.push_str(&string),
        _ if let Ok(number @ 0..=9) = value.as_int() => text.push(char::from(b'0' + number as u8)),
        _ if let Ok(number) = value.as_int() => write!(text, "{number}").ok()?,
        _ if let Ok(letter) = value.as_char() => text.push(letter),
        _ => write!(text, "{}", value.as_bool().ok()?).ok()?,
    }
    // The interpreter knows what to do about a string near its limit.
    (text.len() < MAX_STRING_BYTES / 4).then_some(())
}

impl Shortcut {
    /// The one for this code of a fallback, if any.
    pub fn find(code: &str) -> Option<Self> {
        Some(match code {
            _ if code.starts_with('`') => Self::Interpolate,
            "a0 + a1" | "to_string(a0)" => Self::Add,
            "a0" => Self::Same,
            "a0 += a1;" => Self::Append,
            "a0 == a1" | "a0 != a1" => Self::Equal(code.contains("==")),
            "contains(a0, a1)" | "a0.contains(a1)" => Self::Contains,
            "a0[a1]" => Self::Get,
            "a0[a1] = a2;" => Self::Set,
            "a0.len()" | "len(a0)" => Self::Length,
            _ => return None,
        })
    }

    /// `None` leaves the operation to Rhai, and the operands as they were. `text` is scratch space.
    pub fn apply(self, operands: &mut [Dynamic], text: &mut String) -> Option<Dynamic> {
        let mut joined = |operands: &[Dynamic]| {
            text.clear();
            operands.iter().try_for_each(|operand| write(text, operand))?;
            Some(Dynamic::from(ImmutableString::from(text.as_str())))
        };
        Some(match (self, operands) {
            (Self::Interpolate, all) | (Self::Add, all @ [_]) => joined(all)?,
            (Self::Add, both) if both.iter().any(Dynamic::is_string) => joined(both)?,
            (Self::Append, [whole, part]) => {
                text.clear();
                write(text, part)?;
                let mut whole = whole
                    .as_immutable_string_mut()
                    .ok()
                    .filter(|it| it.len() < MAX_STRING_BYTES / 4)?;
                *whole += text.as_str();
                Dynamic::UNIT
            }
            (Self::Equal(wanted), [a, b]) => ((*a.as_immutable_string_ref().ok()?
                == *b.as_immutable_string_ref().ok()?)
                == wanted)
                .into(),
            (Self::Contains, [map, key]) => map
                .as_map_ref()
                .ok()?
                .contains_key(key.as_immutable_string_ref().ok()?.as_str())
                .into(),
            (Self::Get, [map, key]) => {
                let (map, key) = (map.as_map_ref().ok()?, key.as_immutable_string_ref().ok()?);
                map.get(key.as_str()).map_or(Dynamic::UNIT, Dynamic::flatten_clone)
            }
            (Self::Set, [map, key, value]) => {
                let (mut map, key) = (map.as_map_mut().ok()?, key.as_immutable_string_ref().ok()?);
                map.insert(key.as_str().into(), value.take());
                Dynamic::UNIT
            }
            (Self::Same, [value]) => value.take(),
            (Self::Length, [map]) => (map.as_map_ref().ok()?.len() as i64).into(),
            _ => return None,
        })
    }
}
