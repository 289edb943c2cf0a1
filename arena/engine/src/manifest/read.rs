//! Reads the value of each key, for the derived types of `draft`.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Deserializer};
use tetris_common::numbers;
use tetris_common::yaml::{self, Words};
use tetris_entry::Packages;
use tetris_entry::program::Protocol;
use tetris_player::RuleSet;
use tetris_sdk::Order;

use super::values::{self, Cap, Parsed, Pieces};
use crate::model::spec::{Ranking, RecordMode, Seed};

/// An empty value is not given. Nor is `null`, unless the parser has a use for it.
fn optional<T>(text: &str, parse: fn(&str) -> Parsed<T>) -> Parsed<Option<T>> {
    match text.trim() {
        "" => Ok(None),
        "~" | "null" | "Null" | "NULL" => Ok(parse(text).ok()),
        _ => parse(text).map(Some),
    }
}

macro_rules! scalars {
    ($($name:ident: $type:ty = $parse:expr;)*) => {$(
        pub fn $name<'de, D: Deserializer<'de>>(from: D) -> Result<Option<$type>, D::Error> {
            yaml::scalar(from, |text| optional(text, $parse))
        }
    )*};
}

scalars! {
    name: String = values::name;
    boolean: bool = values::boolean;
    games: u64 = values::games;
    seed: Seed = values::seed;
    ranking: Ranking = values::ranking;
    record: RecordMode = values::record;
    rules: RuleSet = values::rules;
    protocol: Protocol = values::protocol;
    side: usize = values::side;
    time: Cap<Duration> = values::time;
    max_pieces: Cap<u64> = values::max_pieces;
    deadline: std::time::SystemTime = values::deadline;
    size: u64 = numbers::size;
    duration: Duration = numbers::duration;
}

/// For these keys, any text would do, so a `null` without quotes is told apart first.
macro_rules! texts {
    ($($name:ident: $type:ty = $parse:expr;)*) => {$(
        pub fn $name<'de, D: Deserializer<'de>>(from: D) -> Result<Option<$type>, D::Error> {
            struct Value(Option<$type>);

            impl<'de> Deserialize<'de> for Value {
                fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                    yaml::scalar(from, |text| optional(text, $parse)).map(Self)
                }
            }

            Ok(Option::<Value>::deserialize(from)?.and_then(|value| value.0))
        }
    )*};
}

texts! {
    author: String = values::name;
    builtin: String = values::builtin;
    path: PathBuf = values::path;
}

pub fn command<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<String>>, D::Error> {
    from.deserialize_any(Words {
        item: values::word,
        join: values::command_list,
        whole: values::command,
    })
}

pub fn paths<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<PathBuf>, D::Error> {
    let words = Words { item: values::path, join: Ok, whole: |one| Ok(vec![values::path(one)?]) };
    from.deserialize_any(words).map(Option::unwrap_or_default)
}

pub fn order<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Order>, D::Error> {
    from.deserialize_any(Words {
        item: values::piece_index,
        join: values::order_list,
        whole: values::order,
    })
}

pub fn pieces<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Pieces>, D::Error> {
    let item = |text: &str| match text {
        "" => Err(format!("this piece is empty. {}", yaml::QUOTE_DRAWINGS)),
        _ => values::piece(text),
    };
    from.deserialize_any(Words { item, join: values::piece_list, whole: values::pieces })
}

pub fn packages<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Packages>, D::Error> {
    from.deserialize_any(Words {
        item: values::name,
        join: |names| Ok(Packages::Only(names)),
        whole: values::packages,
    })
}
