//! A match as it was written: what was given, with no default filled in.
//!
//! These types are the source of the manifest's JSON Schema, so editors show their comments.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use tetris_common::keys;
use tetris_common::yaml::{self, HomeOf, KeyLocations, Keys, Map, Pairs};
use tetris_entry::Packages;
use tetris_entry::program::Protocol;
use tetris_player::RuleSet;
use tetris_sdk::Order;

use super::values::{Cap, Pieces};
use super::{bounds, forms, read};
use crate::model::spec::{Ranking, RecordMode, Seed};

/// Who plays, in which scenarios, and for how many games.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(title = "Tetris Arena manifest", deny_unknown_fields, !default)]
pub struct Draft {
    /// The match's name [default: the manifest's stem, or one made of the contestants' names]
    #[serde(deserialize_with = "read::name")]
    #[schemars(with = "Option<forms::Text>")]
    pub name: Option<String>,
    /// Games for each contestant in each scenario; in versus, for each pairing [default: 10]
    #[serde(deserialize_with = "read::games")]
    #[schemars(with = "Option<forms::Games>")]
    pub games: Option<u64>,
    /// The first game's seed, `random`, or `sealed` to keep it secret until `arena close` [default: 1]
    #[serde(deserialize_with = "read::seed")]
    #[schemars(with = "Option<forms::Seed>")]
    pub seed: Option<Seed>,
    /// `total` points, or `relative`: each game as a share of the best on it [default: total]
    #[serde(deserialize_with = "read::ranking")]
    #[schemars(with = "Option<forms::Ranking>")]
    pub ranking: Option<Ranking>,
    /// In versus: the name of one contestant that every other meets, in place of a round robin
    #[serde(deserialize_with = "read::name")]
    #[schemars(with = "Option<forms::Text>")]
    pub gauntlet: Option<String>,
    /// Keep a game's `ends` (its opening and last pieces), or the `full` game [default: ends]
    #[serde(deserialize_with = "read::record")]
    #[schemars(with = "Option<forms::Record>")]
    pub record: Option<RecordMode>,
    /// Who plays. Each has one of `builtin`, `path` and `command`. For `arena serve` they are the house's, and optional
    #[serde(deserialize_with = "contestants")]
    #[schemars(default, length(max = bounds::CONTESTANTS))]
    pub contestants: Vec<EntryDraft>,
    /// What they play [default: one scenario, with every default]
    #[serde(deserialize_with = "scenarios")]
    #[schemars(with = "Vec<ScenarioKeys>", default, length(max = bounds::SCENARIOS))]
    pub scenarios: Vec<Map<ScenarioKeys>>,
    /// For one contestant in one game
    #[schemars(with = "LimitKeys", default)]
    pub limits: Map<LimitKeys>,
    /// The registry packages that entries may ask for: `any`, `none` or a list of names [default: any]
    #[serde(deserialize_with = "read::packages")]
    #[schemars(with = "Option<forms::Packages>")]
    pub packages: Option<Packages>,
    /// When `arena serve` stops taking uploads, such as `2027-01-31 18:00 +01:00`; UTC if it has no offset [default: none]
    #[serde(deserialize_with = "read::deadline")]
    #[schemars(with = "Option<String>")]
    pub deadline: Option<SystemTime>,
    /// How many uploads `arena serve` takes from one entrant in an hour [default: 20]
    #[serde(deserialize_with = "read::games")]
    #[schemars(with = "Option<forms::Games>")]
    pub submissions_per_hour: Option<u64>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields, !default, transform = forms::one_source)]
pub struct EntryDraft {
    /// Its name in the standings [default: the builtin's name, or the file's stem]
    #[serde(deserialize_with = "read::name")]
    #[schemars(with = "Option<forms::Text>")]
    pub name: Option<String>,
    /// A contestant that is built into the arena
    #[serde(deserialize_with = "read::builtin")]
    #[schemars(with = "Option<forms::Builtin>")]
    pub builtin: Option<String>,
    /// A file, folder or archive, relative to the manifest. Each match of a pattern such as `entries/*` is one contestant
    #[serde(deserialize_with = "read::path")]
    pub path: Option<PathBuf>,
    /// A program that speaks the arena's protocol, and its arguments
    #[serde(deserialize_with = "read::command")]
    #[schemars(with = "Option<forms::Words>")]
    pub command: Option<Vec<String>>,
    /// What the command speaks: `arena`, or `tbp` for the Tetris Bot Protocol [default: arena]
    #[serde(deserialize_with = "read::protocol")]
    #[schemars(with = "Option<forms::Protocol>")]
    pub protocol: Option<Protocol>,
    /// What the command reads, besides the files that it names
    #[serde(deserialize_with = "read::paths")]
    #[schemars(with = "Option<forms::Words>")]
    pub files: Vec<PathBuf>,
    /// Settings that the contestant is given as they are typed
    #[schemars(with = "Option<forms::Params>")]
    pub params: Pairs,
    /// Whose it is; the two prizes go to different authors [default: its name]
    #[serde(deserialize_with = "read::author")]
    #[schemars(with = "Option<forms::Text>")]
    pub author: Option<String>,
    /// A recent winner cannot take the second prize [default: false]
    #[serde(deserialize_with = "read::boolean")]
    #[schemars(with = "Option<forms::Boolean>")]
    pub recent_winner: Option<bool>,
    /// Its build may touch only its own files, `build_files` and the toolchain [default: true]
    #[serde(deserialize_with = "read::boolean")]
    #[schemars(with = "Option<forms::Boolean>")]
    pub confine_build: Option<bool>,
    /// Other files and folders that its build may read, such as a shared header or crate
    #[serde(deserialize_with = "read::paths")]
    #[schemars(with = "Option<forms::Words>")]
    pub build_files: Vec<PathBuf>,
    /// About a mistake in its `entry.yaml`.
    #[serde(skip)]
    pub note: Option<String>,
    /// The pattern that found it, if one did.
    #[serde(skip)]
    pub pattern: Option<PathBuf>,
    /// Whether it comes from a pattern or an archive.
    #[serde(skip)]
    pub is_received: bool,
    /// The name and selector of `name@prev` or `name@HASH`, which only a command line can give.
    #[serde(skip)]
    pub stored: Option<(String, String)>,
    #[serde(skip)]
    pub origin: Origin,
    /// Where relative paths start.
    #[serde(skip)]
    pub folder: PathBuf,
    #[serde(skip)]
    pub locations: KeyLocations,
}

/// How a contestant came into a match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// The manifest or the arguments list it.
    #[default]
    Listed,
    AddedBuiltin,
    AddedPath,
    AddedCommand,
    AddedTbp,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields, !default)]
pub struct ScenarioKeys {
    /// Its name in the standings [default: classic; among several, its rules and size]
    #[serde(deserialize_with = "read::name")]
    #[schemars(with = "Option<forms::Text>")]
    pub name: Option<String>,
    /// The rule set: `challenge`, `homework`, `research` or `versus`
    #[serde(deserialize_with = "read::rules")]
    #[schemars(with = "Option<forms::Rules>")]
    pub rules: Option<RuleSet>,
    /// The board's columns, from 1 to 256 [default: 10]
    #[serde(deserialize_with = "read::side")]
    #[schemars(with = "Option<forms::Side>")]
    pub width: Option<usize>,
    /// The board's rows, from 1 to 256 [default: 20]
    #[serde(deserialize_with = "read::side")]
    #[schemars(with = "Option<forms::Side>")]
    pub height: Option<usize>,
    /// `tetrominoes`, `pentominoes`, or drawings such as '##/#.,###' [default: tetrominoes]
    #[serde(deserialize_with = "read::pieces")]
    #[schemars(with = "Option<forms::Pieces>")]
    pub pieces: Option<Pieces>,
    /// `uniform`, `bag`, or piece indices to repeat, such as 0,3,3 [default: uniform]
    #[serde(deserialize_with = "read::order")]
    #[schemars(with = "Option<forms::Order>")]
    pub order: Option<Order>,
    /// A contestant's time for a game, such as 500ms, or `none` [default: 1s for challenge, else none]
    #[serde(deserialize_with = "read::time")]
    #[schemars(with = "Option<forms::Time>")]
    pub time: Option<Cap<Duration>>,
    /// A contestant's time for each piece, such as 20ms. Setting it turns off the default `time` [default: 20ms for versus, else none]
    #[serde(deserialize_with = "read::time")]
    #[schemars(with = "Option<forms::Time>")]
    pub time_per_piece: Option<Cap<Duration>>,
    /// End a game after this many pieces, or `none` [default: 100000 for homework, 1000 for versus, else none]
    #[serde(deserialize_with = "read::max_pieces")]
    #[schemars(with = "Option<forms::MaxPieces>")]
    pub max_pieces: Option<Cap<u64>>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields, !default)]
pub struct LimitKeys {
    /// The memory that a contestant may use [default: 1GiB]
    #[serde(deserialize_with = "read::size")]
    #[schemars(with = "Option<forms::Size>")]
    pub memory: Option<u64>,
    /// The time that loading may take; it is not charged [default: 5s]
    #[serde(deserialize_with = "read::duration")]
    #[schemars(with = "Option<forms::Duration>")]
    pub startup: Option<Duration>,
    /// How long a call may overrun the clock before it is stopped [default: 1s]
    #[serde(deserialize_with = "read::duration")]
    #[schemars(with = "Option<forms::Duration>")]
    pub grace: Option<Duration>,
}

impl Keys for Draft {
    keys!(
        name,
        games,
        seed,
        ranking,
        gauntlet,
        record,
        contestants,
        scenarios,
        limits,
        packages,
        deadline,
        submissions_per_hour
    );
    const EXPECTED: &str = "a map of keys such as `games: 10` and `contestants:`";
    const HOME_OF: HomeOf = home_of;
}

impl Keys for EntryDraft {
    keys!(
        name,
        builtin,
        path,
        command,
        protocol,
        files,
        params,
        author,
        recent_winner,
        confine_build,
        build_files
    );
    const EXPECTED: &str = "a map such as `builtin: dellacherie` or `path: bot.rhai`";
    const HOME_OF: HomeOf = home_of;
}

impl Keys for ScenarioKeys {
    keys!(name, rules, width, height, pieces, order, time, time_per_piece, max_pieces);
    const EXPECTED: &str = "a map such as `rules: homework`";
    const HOME_OF: HomeOf = home_of;
}

impl Keys for LimitKeys {
    keys!(memory, startup, grace);
    const EXPECTED: &str = "a map such as `{memory: 1GiB}`";
    const HOME_OF: HomeOf = home_of;
}

fn home_of(key: &str) -> Option<&'static str> {
    let homes = [
        (Draft::NAMES, "at the top, not indented"),
        (EntryDraft::NAMES, "in a contestant"),
        (ScenarioKeys::NAMES, "in a scenario, under `scenarios`"),
        (LimitKeys::NAMES, "under `limits`"),
    ];
    homes.into_iter().find(|(names, _)| key != "name" && names.contains(&key)).map(|(_, home)| home)
}

fn contestants<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<EntryDraft>, D::Error> {
    let located = |Map { keys, locations }| EntryDraft { locations, ..keys };
    Ok(yaml::list(from, bounds::CONTESTANTS)?.into_iter().map(located).collect())
}

fn scenarios<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Map<ScenarioKeys>>, D::Error> {
    yaml::list(from, bounds::SCENARIOS)
}
