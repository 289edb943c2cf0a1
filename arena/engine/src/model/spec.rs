//! What is to be played: a manifest as it was asked for, and the match that it resolves to.
//!
//! The serialised forms here are stored in result files, and hashed into games' keys.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tetris_entry::program::Protocol;
use tetris_entry::{Packages, Trust};
use tetris_player::{Budget, Params, RuleSet};
use tetris_sdk::{Game, Order, Piece, PieceIndex, Setup, versus};

/// Seeds stay below this, so that they survive JSON.
pub const SEED_LIMIT: u64 = 1 << 53;
/// The default `time_per_piece` in versus.
pub const VERSUS_PIECE_TIME: Duration = Duration::from_millis(20);

/// A manifest that has been checked, with its defaults filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Manifest {
    pub name: String,
    /// For each contestant in each scenario; in versus, for each pairing.
    pub games: u64,
    /// In versus: the name of the one contestant that all others meet.
    pub gauntlet: Option<String>,
    pub seed: Seed,
    pub ranking: Ranking,
    pub record: RecordMode,
    pub contestants: Vec<Entry>,
    pub scenarios: Vec<Scenario>,
    pub limits: Limits,
    /// Each entry has a copy.
    pub packages: Packages,
}

/// A manifest whose seed is drawn and whose contestants are built.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    pub name: String,
    pub games: u64,
    /// The first game's. To show a seed to people, use [`seed_of`](Self::seed_of).
    pub seed: u64,
    /// Whether the manifest said `seed: random`.
    pub seed_is_drawn: bool,
    pub ranking: Ranking,
    pub record: RecordMode,
    pub contestants: Vec<Contestant>,
    pub scenarios: Vec<Scenario>,
    pub limits: Limits,
    /// In versus: the indices of each two contestants that meet. Both the pairs and the list rise.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pairings: Vec<[usize; 2]>,
    /// Present if the manifest said `seed: sealed`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seal: Option<Seal>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refused: Vec<RefusedEntry>,
    /// The command line that plays all its games again, together.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerun: Option<String>,
    /// Whether `arena close` has frozen it. The store sets this.
    #[serde(skip)]
    pub is_closed: bool,
}

/// What binds a sealed match to its seed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seal {
    /// The SHA-256 of `SEED:SALT`, as 64 hex digits.
    pub commitment: String,
    /// The store leaves it out until the match is closed, and gives 0 for the seed.
    pub salt: Option<String>,
}

/// An entry that could not be built or loaded, and that `--keep-going` left out of a match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RefusedEntry {
    pub name: String,
    pub author: String,
    /// Where it came from, for people to read.
    pub source: String,
    /// It may have several lines, and is unescaped.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seed {
    Fixed(u64),
    Random,
    /// Drawn at random, and kept secret until the match is closed.
    Sealed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ranking {
    #[default]
    Total,
    /// Each game's points as a share of the best on that game.
    Relative,
    /// The Bradley-Terry rating, by which every versus match is ranked.
    Rating,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RecordMode {
    /// A game's opening and its last pieces.
    #[default]
    Ends,
    Full,
}

/// A contestant as it was asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub name: String,
    pub author: String,
    pub recent_winner: bool,
    pub source: Source,
    pub trust: Trust,
    /// What its build may read besides its own files.
    pub build_files: Vec<PathBuf>,
    pub packages: Packages,
    pub params: Params,
    /// About a mistake that did not keep it from playing.
    pub note: Option<String>,
}

impl Entry {
    /// An entry of the user's, with every default.
    pub fn new(name: String, source: Source, params: Params) -> Self {
        let (author, trust, build_files) = (name.clone(), Trust::Named, Vec::new());
        Self {
            name,
            author,
            recent_winner: false,
            source,
            trust,
            build_files,
            packages: Packages::Any,
            params,
            note: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// The name of one of `tetris_bots::BUILTINS`.
    Builtin(String),
    /// Already joined to the manifest's folder.
    Path(PathBuf),
    /// `words` and `files` are as typed; relative ones start at `folder`.
    Command { words: Vec<String>, files: Vec<PathBuf>, folder: PathBuf, protocol: Protocol },
    /// `name@prev` or `name@HASH`.
    Stored { name: String, selector: String },
}

/// An entry in a match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contestant {
    pub name: String,
    pub author: String,
    pub recent_winner: bool,
    /// Where it came from, for people to read.
    pub source: String,
    /// A command's `files`, likewise.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// The id of its `Version`.
    pub version: String,
    pub params: Params,
    /// As for an [`Entry`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Why its newest entry was refused, if this is its last good version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refused_update: Option<String>,
    /// It is the organiser's own in a served contest, so it takes no prize.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_house: bool,
}

/// What two spellings of one author's name have in common: all but letter case and spacing.
pub fn author_key(author: &str) -> String {
    author.split_whitespace().collect::<String>().to_lowercase()
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "StoredScenario")]
pub struct Scenario {
    pub name: String,
    pub setup: Setup,
    /// A list is not empty, and names only types of `setup`.
    pub order: Order,
    pub time: Option<Duration>,
    pub time_per_piece: Option<Duration>,
    pub max_pieces: Option<u64>,
    /// If so, `setup` is what a contestant that only names placements is shown.
    pub is_versus: bool,
    /// Part of a stored versus game's key. A match's own scenarios have none.
    pub seat: Option<Seat>,
}

/// A contestant's side of a versus game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seat {
    /// 0 or 1.
    pub number: usize,
    /// The id of the opponent's `Version`.
    pub opponent: String,
}

impl Scenario {
    /// The scenario that gives every key but `rules` its default.
    pub fn standard(rules: impl Into<RuleSet>) -> Self {
        let rules = rules.into();
        let solo = Self {
            name: "classic".into(),
            setup: Setup::standard(rules.solo()),
            order: Order::Uniform,
            time: rules.solo().default_time(),
            time_per_piece: None,
            max_pieces: rules.solo().default_max_pieces(),
            is_versus: false,
            seat: None,
        };
        if rules != RuleSet::Versus {
            return solo;
        }
        let setup = Setup::new(rules.solo(), versus::WIDTH, versus::HEIGHT, Piece::tetrominoes());
        Self {
            setup: setup.expect("the size is in range"),
            order: Order::Bag,
            time_per_piece: Some(VERSUS_PIECE_TIME),
            max_pieces: Some(versus::Game::DEFAULT_MAX_TURNS),
            is_versus: true,
            ..solo
        }
    }

    pub fn rules(&self) -> RuleSet {
        if self.is_versus { RuleSet::Versus } else { self.setup.rules().into() }
    }

    /// Those that these scenarios have, each once.
    pub fn rule_sets(scenarios: &[Self]) -> Vec<RuleSet> {
        RuleSet::all().filter(|&rules| scenarios.iter().any(|it| it.rules() == rules)).collect()
    }

    /// The scenario as it is in the key of a game from this seat against this version.
    pub fn against(&self, opponent: &str, seat: usize) -> Self {
        Self { seat: Some(Seat { number: seat, opponent: opponent.into() }), ..self.clone() }
    }

    /// The referee of the versus game with this seed.
    pub fn versus_game(&self, seed: u64) -> versus::Game {
        versus::Game::new(seed).with_max_turns(self.max_pieces.unwrap_or(u64::MAX))
    }

    pub fn budget(&self) -> Budget {
        Budget { game: self.time, piece: self.time_per_piece }
    }

    pub fn is_timed(&self) -> bool {
        self.budget().is_timed()
    }

    pub fn untimed(&self) -> Self {
        Self { time: None, time_per_piece: None, ..self.clone() }
    }

    /// The referee of the game with this seed.
    pub fn game(&self, seed: u64) -> Game {
        Game::new(&self.setup, &self.order, seed)
            .with_max_pieces(self.max_pieces.unwrap_or(u64::MAX))
    }
}

/// For one contestant in one game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// In bytes.
    pub memory: u64,
    pub startup: Duration,
    pub grace: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            memory: tetris_sandbox::DEFAULT_MEMORY,
            startup: Duration::from_secs(5),
            grace: Duration::from_secs(1),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredScenario {
    name: String,
    rules: String,
    width: usize,
    height: usize,
    pieces: Vec<String>,
    order: StoredOrder,
    time: Option<Duration>,
    max_pieces: Option<u64>,
    /// Left out where it is not set, so that the keys of stored games stay as they are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    time_per_piece: Option<Duration>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    seat: Option<Seat>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredOrder {
    Uniform,
    Bag,
    List(Vec<usize>),
}

impl Serialize for Scenario {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { name, setup, order, time, time_per_piece, max_pieces, seat, .. } = self.clone();
        let order = match order {
            Order::Uniform => StoredOrder::Uniform,
            Order::Bag => StoredOrder::Bag,
            Order::List(list) => StoredOrder::List(list.into_iter().map(PieceIndex::get).collect()),
            other => return Err(serde::ser::Error::custom(format!("{other:?} cannot be stored"))),
        };
        let (rules, width, height) = (self.rules().to_string(), setup.width(), setup.height());
        let pieces = setup.pieces().iter().map(ToString::to_string).collect();
        StoredScenario {
            name,
            rules,
            width,
            height,
            pieces,
            order,
            time,
            time_per_piece,
            max_pieces,
            seat,
        }
        .serialize(serializer)
    }
}

impl TryFrom<StoredScenario> for Scenario {
    type Error = anyhow::Error;

    fn try_from(stored: StoredScenario) -> anyhow::Result<Self> {
        let pieces =
            stored.pieces.iter().map(|drawing| drawing.parse()).collect::<Result<_, _>>()?;
        let is_versus = stored.rules == versus::NAME;
        let rules = if is_versus { RuleSet::Versus.solo() } else { stored.rules.parse()? };
        anyhow::ensure!(
            stored.seat.as_ref().is_none_or(|it| it.number < 2),
            "there is no such seat"
        );
        let setup = Setup::new(rules, stored.width, stored.height, pieces)?;
        let order = match stored.order {
            StoredOrder::Uniform => Order::Uniform,
            StoredOrder::Bag => Order::Bag,
            StoredOrder::List(list) => {
                let known =
                    !list.is_empty() && list.iter().all(|&index| index < setup.pieces().len());
                anyhow::ensure!(known, "the order names no piece, or one that the scenario lacks");
                Order::List(list.into_iter().filter_map(PieceIndex::new).collect())
            }
        };
        Ok(Self {
            name: stored.name,
            setup,
            order,
            time: stored.time,
            time_per_piece: stored.time_per_piece,
            max_pieces: stored.max_pieces,
            is_versus,
            seat: stored.seat,
        })
    }
}

/// Serde for the SDK's enums, by their names: `#[serde(with = "by_name")]`.
pub mod by_name {
    use std::fmt::Display;
    use std::str::FromStr;

    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(
        value: &impl Display,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_str(value)
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
        from: D,
    ) -> Result<T, D::Error> {
        String::deserialize(from)?.parse().map_err(de::Error::custom)
    }
}
