//! The keys that are also flags. Each is listed once: its comment is both its `--help` and what an
//! editor shows, and its parser reads both the manifest and the command line.

use std::time::Duration;

use schemars::JsonSchema;
use tetris_sdk::{Order, Rules};

use super::fields::Fields;
use super::values::{self, Cap, Pieces};
use super::{forms, lists, numbers};
use crate::model::spec::{Ranking, RecordMode, Seed};

/// Declares a group of keys: `key: Type = parser, "its form in the JSON Schema";`. A key whose value
/// may be a list also names the function that reads it.
macro_rules! keys {
    ($(#[$attribute:meta])* $group:ident, $heading:literal; $(
        $(#[$about:meta])* $key:ident: $type:ty = $parse:path, $form:literal $(, $read:path)?;
    )*) => {
        #[derive(Clone, Debug, Default, clap::Args, JsonSchema)]
        #[group(skip)]
        $(#[$attribute])*
        pub struct $group {$(
            $(#[$about])*
            #[arg(long, value_parser = $parse, help_heading = $heading)]
            #[schemars(with = $form)]
            pub $key: Option<$type>,
        )*}

        impl $group {
            /// These values, and those of `other` where none is given here.
            pub fn or(self, other: Self) -> Self {
                Self { $($key: self.$key.or(other.$key),)* }
            }

            pub(super) fn read(fields: &mut Fields) -> Self {
                Self { $($key: keys!(@read fields, $key, $parse $(, $read)?),)* }
            }
        }
    };
    (@read $fields:ident, $key:ident, $parse:path) => { $fields.get(stringify!($key), $parse) };
    (@read $fields:ident, $key:ident, $parse:path, $read:path) => { $read($fields, stringify!($key)) };
}

keys! {
    Settings, "Match";

    /// The match's name [default: the manifest's stem, or one made of the contestants' names]
    name: String = values::name, "Option<forms::Text>";

    /// Games for each contestant in each scenario [default: 10]
    #[arg(value_name = "N", allow_negative_numbers = true)]
    games: u64 = values::games, "Option<forms::Games>";

    /// The first game's seed, `random`, or `sealed` to keep it secret until `arena close` [default: 1]
    #[arg(allow_negative_numbers = true)]
    seed: Seed = values::seed, "Option<forms::Seed>";

    /// `total` points, or `relative`: each game as a share of the best on it [default: total]
    ranking: Ranking = values::ranking, "Option<forms::Ranking>";

    /// Keep a game's `ends` (its opening and last pieces), or the `full` game [default: ends]
    record: RecordMode = values::record, "Option<forms::Record>";
}

// A doc comment on a group of flags would become the summary of a command that has none.
keys! {
    ScenarioFlags, "Scenario";

    /// The rule set: `challenge`, `homework` or `research`
    rules: Rules = values::rules, "Option<forms::Rules>";

    /// The board's columns, from 1 to 256 [default: 10]
    #[arg(value_name = "N", allow_negative_numbers = true)]
    width: usize = values::side, "Option<forms::Side>";

    /// The board's rows, from 1 to 256 [default: 20]
    #[arg(value_name = "N", allow_negative_numbers = true)]
    height: usize = values::side, "Option<forms::Side>";

    /// `tetrominoes`, `pentominoes`, or drawings such as '##/#.,###' [default: tetrominoes]
    pieces: Pieces = values::pieces, "Option<forms::Pieces>", lists::pieces;

    /// `uniform`, `bag`, or piece indices to repeat, such as 0,3,3 [default: uniform]
    order: Order = values::order, "Option<forms::Order>", lists::order;

    /// A contestant's time for a game, such as 500ms, or `none` [default: 1s for challenge, else none]
    #[arg(allow_negative_numbers = true)]
    time: Cap<Duration> = values::time, "Option<forms::Time>";

    /// End a game after this many pieces, or `none` [default: 100000 for homework, else none]
    #[arg(value_name = "N", allow_negative_numbers = true)]
    max_pieces: Cap<u64> = values::max_pieces, "Option<forms::MaxPieces>";
}

keys! {
    #[schemars(deny_unknown_fields)]
    LimitFlags, "Limits";

    /// The memory that a contestant may use [default: 1GiB]
    #[arg(value_name = "SIZE")]
    memory: u64 = numbers::size, "Option<forms::Size>";

    /// The time that loading may take; it is not charged [default: 5s]
    #[arg(value_name = "TIME")]
    startup: Duration = numbers::duration, "Option<forms::Duration>";

    /// How long a call may overrun the clock before it is stopped [default: 1s]
    #[arg(value_name = "TIME")]
    grace: Duration = numbers::duration, "Option<forms::Duration>";
}
