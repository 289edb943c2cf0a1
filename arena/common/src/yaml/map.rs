//! Maps whose keys are read in any letter case, and which `<<` merges.

use std::collections::HashSet;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::SPACE_AFTER_COLON;
use super::text::{Scalar, Span, Text};
use crate::problem::{quoted, suggestion};
use crate::text::grouped;

const MERGE: &str = "<<";

pub type HomeOf = fn(&str) -> Option<&'static str>;

/// A derived struct that a [`Map`] can hold. [`keys!`](crate::keys) writes the first two items.
pub trait Keys: Default + for<'de> Deserialize<'de> {
    const NAMES: &[&str];

    /// Moves the value of one key here from a map that is merged.
    fn take(&mut self, key: &str, merged: &mut Self);

    /// Says what this map is, for a file that has something else in its place.
    const EXPECTED: &str;

    /// Where a key belongs that is not one of this map's.
    const HOME_OF: HomeOf = |_| None;
}

/// Lists the fields that are keys, inside an `impl Keys`.
#[macro_export]
macro_rules! keys {
    ($($key:ident),*) => {
        const NAMES: &[&str] = &[$(stringify!($key)),*];

        fn take(&mut self, key: &str, merged: &mut Self) {
            $(if key == stringify!($key) {
                self.$key = ::std::mem::take(&mut merged.$key);
            })*
        }
    };
}

/// The keys that a map was given, and where.
#[derive(Clone, Debug, Default)]
pub struct KeyLocations(Vec<(&'static str, Option<Span>)>);

impl KeyLocations {
    pub fn get(&self, key: &str) -> Option<Span> {
        self.0.iter().find(|given| given.0 == key)?.1
    }

    /// The first of these keys that was given, or else the map's first key.
    pub fn first_of(&self, keys: &[&str]) -> Option<Span> {
        keys.iter().find_map(|key| self.get(key)).or_else(|| self.0.first()?.1)
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.iter().any(|given| given.0 == key)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Map<T> {
    pub keys: T,
    pub locations: KeyLocations,
}

impl<'de, T: Keys> Deserialize<'de> for Map<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Self::default())
    }
}

impl<'de, T: Keys> Visitor<'de> for Map<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::EXPECTED)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        Err(match text.contains(':') {
            true => E::custom(SPACE_AFTER_COLON),
            false => E::custom(format!("expected {}, not {}", T::EXPECTED, quoted(text))),
        })
    }

    fn visit_map<A: MapAccess<'de>>(mut self, map: A) -> Result<Self, A::Error> {
        let (mut merged, locations) = (None, &mut self.locations);
        let access = KnownKeys::<A, T> { map, locations, merged: &mut merged };
        self.keys = T::deserialize(MapAccessDeserializer::new(access))?;
        for Self { mut keys, locations } in merged.into_iter().flatten() {
            for (key, span) in locations.0 {
                if !self.locations.has(key) {
                    self.keys.take(key, &mut keys);
                    self.locations.0.push((key, span));
                }
            }
        }
        Ok(self)
    }
}

/// Hands the derived code each key in its usual spelling, and keeps `<<` from it.
struct KnownKeys<'a, A, T> {
    map: A,
    locations: &'a mut KeyLocations,
    merged: &'a mut Option<Vec<Map<T>>>,
}

impl<'de, A: MapAccess<'de>, T: Keys> MapAccess<'de> for KnownKeys<'_, A, T> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        loop {
            let known =
                Scalar(|Text { text, span }| match known_key(&text, T::NAMES, T::HOME_OF)? {
                    MERGE if self.merged.is_some() => Err(given_twice(MERGE)),
                    key if self.locations.has(key) => Err(given_twice(key)),
                    key => Ok((key, span)),
                });
            match self.map.next_key_seed(known)? {
                None => return Ok(None),
                Some((MERGE, _)) => {
                    *self.merged = Some(self.map.next_value_seed(Merged(PhantomData))?)
                }
                Some((key, span)) => {
                    self.locations.0.push((key, span));
                    return seed.deserialize(StrDeserializer::new(key)).map(Some);
                }
            }
        }
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.map.next_value_seed(seed)
    }
}

/// The key that was meant, in any letter case and with any mark between its words.
fn known_key(typed: &str, names: &[&'static str], home_of: HomeOf) -> Result<&'static str, String> {
    let letters = |key: &str| key.to_lowercase().replace(['-', '_', ' '], "");
    let wanted = letters(typed);
    names.iter().chain([&MERGE]).copied().find(|name| letters(name) == wanted).ok_or_else(|| {
        let home = home_of(&typed.to_lowercase().replace('-', "_"));
        let fix = home.map(|home| format!("it belongs {home}")).or(stray(typed).map(String::from));
        format!(
            "unknown key {}; {}",
            quoted(typed),
            fix.unwrap_or_else(|| suggestion(typed, names))
        )
    })
}

/// Why something that was not meant as a key became one, between braces.
fn stray(key: &str) -> Option<&'static str> {
    if key.contains([':', '=']) {
        Some("write a key, a colon, a space and the value")
    } else if key.starts_with(|one: char| one.is_ascii_digit()) {
        Some("between braces a comma ends a value, so quote a number that has one")
    } else {
        None
    }
}

fn given_twice(key: &str) -> String {
    format!("{} is given twice; keep one", quoted(key))
}

/// The value of `<<`.
struct Merged<M>(PhantomData<M>);

impl<'de, M: Deserialize<'de>> DeserializeSeed<'de> for Merged<M> {
    type Value = Vec<M>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Vec<M>, D::Error> {
        from.deserialize_any(self)
    }
}

impl<'de, M: Deserialize<'de>> Visitor<'de> for Merged<M> {
    type Value = Vec<M>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map or a list of maps to merge, as in `<<: *base`")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Vec<M>, A::Error> {
        Ok(vec![M::deserialize(MapAccessDeserializer::new(map))?])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<M>, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect()
    }
}

/// A map with keys of the user's choice and single values. Merged pairs come first.
#[derive(Clone, Debug, Default)]
pub struct Pairs(pub Vec<(Text, Text)>);

impl Pairs {
    /// The fix for a key that was written without a value.
    pub fn explain_missing_value(key: &str) -> &'static str {
        stray(key).unwrap_or("give one, or \"\" for no text")
    }
}

impl<'de> Deserialize<'de> for Pairs {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Pairs {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map, with one `key: value` on each line")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let (mut seen, mut merged) = (HashSet::new(), Vec::<Self>::new());
        let mut unseen = |key: Text| match seen.insert(key.text.clone()) {
            true => Ok(key),
            false => Err(given_twice(&key.text)),
        };
        while let Some(key) = map.next_key_seed(Scalar(&mut unseen))? {
            match key.text.as_str() {
                MERGE => merged = map.next_value_seed(Merged(PhantomData))?,
                _ => self.0.push((key, map.next_value()?)),
            }
        }
        let merged = merged.into_iter().flat_map(|pairs| pairs.0);
        self.0.splice(..0, merged.filter(|(key, _)| seen.insert(key.text.clone())));
        Ok(self)
    }
}

/// Reads a list of at most `most` maps.
pub fn list<'de, D: Deserializer<'de>, T: Keys>(
    from: D,
    most: usize,
) -> Result<Vec<Map<T>>, D::Error> {
    struct List<T>(usize, Vec<Map<T>>);

    impl<'de, T: Keys> Visitor<'de> for List<T> {
        type Value = Vec<Map<T>>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a list, with a dash and a space before each item")
        }

        fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
            Ok(self.1)
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
            let Self(most, mut items) = self;
            while let Some(item) = list.next_element()? {
                items.push(item);
                if items.len() > most {
                    let most = grouped(most as u64);
                    return Err(de::Error::custom(format!(
                        "the list is past the limit of {most}; split it"
                    )));
                }
            }
            Ok(items)
        }
    }

    from.deserialize_any(List(most, Vec::new()))
}
