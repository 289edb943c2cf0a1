//! A match as it was written: what was given, with no default filled in.
//!
//! These types are the keys of a manifest, most of its flags, and the source of its JSON Schema,
//! so a field's comment is both its `--help` and what an editor shows.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use tetris_sdk::{Order, Rules};

use super::problem::Place;
use super::values::{self, Cap, Pieces};
use super::{numbers, schema};
use crate::model::spec::{Params, Ranking, RecordMode, Seed};

/// Who plays, in which scenarios, and for how many games.
#[derive(Debug, Default, JsonSchema)]
#[schemars(title = "Tetris Arena manifest", deny_unknown_fields)]
pub struct Draft {
    #[schemars(flatten)]
    pub settings: Settings,
    /// Who plays. Each has one of `builtin`, `path` and `command`
    #[schemars(length(min = 1, max = super::bounds::CONTESTANTS))]
    pub contestants: Vec<EntryDraft>,
    /// What they play [default: one scenario, with every default]
    #[schemars(default, length(max = super::bounds::SCENARIOS))]
    pub scenarios: Vec<ScenarioDraft>,
    /// For one contestant in one game
    #[schemars(default)]
    pub limits: LimitFlags,
    #[schemars(skip)]
    pub places: Places,
}

#[derive(Clone, Debug, Default, clap::Args, JsonSchema)]
#[group(skip)]
pub struct Settings {
    /// The match's name [default: the manifest's stem, or one made of the contestants' names]
    #[arg(long, value_parser = values::name, help_heading = "Match")]
    #[schemars(with = "Option<schema::Text>")]
    pub name: Option<String>,

    /// Games for each contestant in each scenario [default: 10]
    #[arg(long, value_name = "N", value_parser = values::games, help_heading = "Match")]
    #[arg(allow_negative_numbers = true)]
    #[schemars(with = "Option<schema::Games>")]
    pub games: Option<u64>,

    /// The first game's seed, `random`, or `sealed` to keep it secret until `arena close` [default: 1]
    #[arg(long, value_parser = values::seed, help_heading = "Match")]
    #[arg(allow_negative_numbers = true)]
    #[schemars(with = "Option<schema::Seed>")]
    pub seed: Option<Seed>,

    /// `total` points, or `relative`: each game as a share of the best on it [default: total]
    #[arg(long, value_parser = values::ranking, help_heading = "Match")]
    #[schemars(with = "Option<schema::Ranking>")]
    pub ranking: Option<Ranking>,

    /// Keep a game's `ends` (its opening and last pieces), or the `full` game [default: ends]
    #[arg(long, value_parser = values::record, help_heading = "Match")]
    #[schemars(with = "Option<schema::Record>")]
    pub record: Option<RecordMode>,
}

#[derive(Clone, Debug, Default, JsonSchema)]
#[schemars(deny_unknown_fields, transform = schema::one_source)]
pub struct EntryDraft {
    /// Its name in the standings [default: the builtin's name, or the file's stem]
    #[schemars(with = "Option<schema::Text>")]
    pub name: Option<String>,
    /// A contestant that is built into the arena
    #[schemars(with = "Option<schema::Builtin>")]
    pub builtin: Option<String>,
    /// A library, a script, or source to build, relative to the manifest
    pub path: Option<PathBuf>,
    /// A program that speaks the arena's protocol, and its arguments
    #[schemars(with = "Option<schema::Words>")]
    pub command: Option<Vec<String>>,
    /// What the command reads, besides the files that it names
    #[schemars(with = "Option<schema::Words>")]
    pub files: Vec<PathBuf>,
    /// Settings that the contestant is given as they are typed
    #[schemars(with = "Option<schema::Params>")]
    pub params: Params,
    /// Whose it is; the two prizes go to different authors [default: its name]
    #[schemars(with = "Option<schema::Text>")]
    pub author: Option<String>,
    /// A recent winner cannot take the second prize [default: false]
    #[schemars(with = "Option<schema::Boolean>")]
    pub recent_winner: Option<bool>,
    /// The name and selector of `name@prev` or `name@HASH`, which only a command line can give.
    #[schemars(skip)]
    pub stored: Option<(String, String)>,
    /// Where relative paths start.
    #[schemars(skip)]
    pub folder: PathBuf,
    #[schemars(skip)]
    pub places: Places,
}

#[derive(Clone, Debug, Default, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct ScenarioDraft {
    /// Its name in the standings [default: classic; among several, its rules and size]
    #[schemars(with = "Option<schema::Text>")]
    pub name: Option<String>,
    #[schemars(flatten)]
    pub keys: ScenarioFlags,
    #[schemars(skip)]
    pub places: Places,
}

// `--rules --width --height --pieces --order --time --max-pieces`. A doc comment on a group of
// flags would become the summary of a command that has none.
#[derive(Clone, Debug, Default, clap::Args, JsonSchema)]
#[group(skip)]
pub struct ScenarioFlags {
    /// The rule set: `challenge`, `homework` or `research`
    #[arg(long, value_parser = values::rules, help_heading = "Scenario")]
    #[schemars(with = "Option<schema::Rules>")]
    pub rules: Option<Rules>,

    /// The board's columns, from 1 to 256 [default: 10]
    #[arg(long, value_name = "N", value_parser = values::side, help_heading = "Scenario")]
    #[arg(allow_negative_numbers = true)]
    #[schemars(with = "Option<schema::Side>")]
    pub width: Option<usize>,

    /// The board's rows, from 1 to 256 [default: 20]
    #[arg(long, value_name = "N", value_parser = values::side, help_heading = "Scenario")]
    #[arg(allow_negative_numbers = true)]
    #[schemars(with = "Option<schema::Side>")]
    pub height: Option<usize>,

    /// `tetrominoes`, `pentominoes`, or drawings such as '##/#.,###' [default: tetrominoes]
    #[arg(long, value_parser = values::pieces, help_heading = "Scenario")]
    #[schemars(with = "Option<schema::Pieces>")]
    pub pieces: Option<Pieces>,

    /// `uniform`, `bag`, or piece indices to repeat, such as 0,3,3 [default: uniform]
    #[arg(long, value_parser = values::order, help_heading = "Scenario")]
    #[schemars(with = "Option<schema::Order>")]
    pub order: Option<Order>,

    /// A contestant's time for a game, such as 500ms, or `none` [default: 1s for challenge, else none]
    #[arg(long, value_parser = values::time, help_heading = "Scenario")]
    #[arg(allow_negative_numbers = true)]
    #[schemars(with = "Option<schema::Time>")]
    pub time: Option<Cap<Duration>>,

    /// End a game after this many pieces, or `none` [default: 100000 for homework, else none]
    #[arg(long, value_name = "N", value_parser = values::max_pieces, help_heading = "Scenario")]
    #[arg(allow_negative_numbers = true)]
    #[schemars(with = "Option<schema::MaxPieces>")]
    pub max_pieces: Option<Cap<u64>>,
}

// `--memory --startup --grace`.
#[derive(Clone, Debug, Default, clap::Args, JsonSchema)]
#[group(skip)]
#[schemars(deny_unknown_fields)]
pub struct LimitFlags {
    /// The memory that a contestant may use [default: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = numbers::size, help_heading = "Limits")]
    #[schemars(with = "Option<schema::Size>")]
    pub memory: Option<u64>,

    /// The time that loading may take; it is not charged [default: 5s]
    #[arg(long, value_name = "TIME", value_parser = numbers::duration, help_heading = "Limits")]
    #[schemars(with = "Option<schema::Duration>")]
    pub startup: Option<Duration>,

    /// How long a call may overrun the clock before it is stopped [default: 1s]
    #[arg(long, value_name = "TIME", value_parser = numbers::duration, help_heading = "Limits")]
    #[schemars(with = "Option<schema::Duration>")]
    pub grace: Option<Duration>,
}

/// Where a map and its values were written. Empty for what came from a command line.
#[derive(Clone, Debug, Default)]
pub struct Places {
    pub whole: Option<Place>,
    pub values: Vec<(&'static str, Place)>,
    pub params: Vec<(String, Place)>,
    /// Whether a part could not be read, so that checks across parts would only mislead.
    pub has_fault: bool,
}

impl Places {
    /// The value of the first of these keys that was given, or else the whole map.
    pub fn of(&self, keys: &[&str]) -> Option<Place> {
        let given = |key: &&str| self.values.iter().find(|(known, _)| known == key);
        keys.iter().find_map(given).map(|&(_, place)| place).or(self.whole)
    }
}

impl Settings {
    /// These values, and those of `other` where none is given here.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            name: self.name.or(other.name),
            games: self.games.or(other.games),
            seed: self.seed.or(other.seed),
            ranking: self.ranking.or(other.ranking),
            record: self.record.or(other.record),
        }
    }
}

impl ScenarioFlags {
    /// These values, and those of `other` where none is given here.
    pub fn or(self, other: Self) -> Self {
        Self {
            rules: self.rules.or(other.rules),
            width: self.width.or(other.width),
            height: self.height.or(other.height),
            pieces: self.pieces.or(other.pieces),
            order: self.order.or(other.order),
            time: self.time.or(other.time),
            max_pieces: self.max_pieces.or(other.max_pieces),
        }
    }
}
