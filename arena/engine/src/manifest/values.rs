//! The value of each key from its text. A manifest and the flags share these parsers.

use std::time::{Duration, SystemTime};

use tetris_common::numbers;
use tetris_common::problem::{quoted, suggestion};
use tetris_common::text::grouped;
use tetris_entry::Packages;
use tetris_entry::program::Protocol;
use tetris_player::RuleSet;
use tetris_sdk::{Order, Piece, PieceIndex};

use super::bounds;
use crate::model::spec::{Ranking, RecordMode, SEED_LIMIT, Seed};

pub use tetris_common::numbers::boolean;

/// The error says how to correct the value; the caller says where it is.
pub type Parsed<T> = Result<T, String>;

/// A limit that was given. `None` within is the word `none`, which overrules a default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cap<T>(pub Option<T>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pieces(pub Vec<Piece>);

pub const RANKINGS: &[(&str, Ranking)] =
    &[("total", Ranking::Total), ("relative", Ranking::Relative)];
pub const RECORDS: &[(&str, RecordMode)] =
    &[("ends", RecordMode::Ends), ("full", RecordMode::Full)];
pub const ORDERS: &[(&str, Order)] = &[("uniform", Order::Uniform), ("bag", Order::Bag)];
type PieceSet = fn() -> Vec<Piece>;
pub const PIECE_SETS: &[(&str, PieceSet)] =
    &[("tetrominoes", Piece::tetrominoes), ("pentominoes", Piece::pentominoes)];

fn one_of<T: Clone>(text: &str, kind: &str, choices: &[(&str, T)]) -> Parsed<T> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
    found.map(|(_, value)| value.clone()).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        format!("{} is not {kind}; {}", quoted(text), suggestion(text, &names))
    })
}

fn is_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text.trim()))
}

/// Any text that a C string can hold.
pub fn word(text: &str) -> Parsed<String> {
    if text.contains('\0') {
        return Err("text cannot hold a NUL character; remove it".into());
    }
    Ok(text.to_owned())
}

pub fn name(text: &str) -> Parsed<String> {
    match text.trim().chars().count() {
        1..=bounds::NAME_CHARACTERS => word(text.trim()),
        length => {
            Err(format!("a name has 1 to {} characters, not {length}", bounds::NAME_CHARACTERS))
        }
    }
}

pub fn games(text: &str) -> Parsed<u64> {
    numbers::count(text, 1..=bounds::PLANNED_GAMES)
}

pub fn seed(text: &str) -> Parsed<Seed> {
    if is_any(text, &["random"]) {
        return Ok(Seed::Random);
    }
    if is_any(text, &["sealed"]) {
        return Ok(Seed::Sealed);
    }
    let seed = numbers::count(text, 0..=SEED_LIMIT - 1);
    seed.map(Seed::Fixed)
        .map_err(|fault| format!("{fault}; a seed is below 2^53, or `random`, or `sealed`"))
}

pub fn ranking(text: &str) -> Parsed<Ranking> {
    one_of(text, "a ranking", RANKINGS)
}

pub fn record(text: &str) -> Parsed<RecordMode> {
    one_of(text, "a kind of record", RECORDS)
}

pub fn rules(text: &str) -> Parsed<RuleSet> {
    let choices: Vec<_> = RuleSet::all().map(|rules| (rules.name(), rules)).collect();
    one_of(text, "a rule set", &choices)
}

pub fn protocol(text: &str) -> Parsed<Protocol> {
    one_of(text, "a protocol", Protocol::NAMES)
}

pub fn side(text: &str) -> Parsed<usize> {
    numbers::count(text, 1..=bounds::SIDE).map(|side| side as usize)
}

fn cap<T>(text: &str, parse: impl Fn(&str) -> Parsed<T>) -> Parsed<Cap<T>> {
    if is_any(text, &["none", "null", "~", "off", "unlimited"]) {
        return Ok(Cap(None));
    }
    let most = parse(text).map_err(|fault| format!("{fault}; for no limit, write `none`"))?;
    Ok(Cap(Some(most)))
}

pub fn time(text: &str) -> Parsed<Cap<Duration>> {
    cap(text, numbers::duration)
}

pub fn max_pieces(text: &str) -> Parsed<Cap<u64>> {
    cap(text, |text| numbers::count(text, 1..=SEED_LIMIT - 1))
}

pub fn piece(text: &str) -> Parsed<Piece> {
    // YAML folds the lines of a drawing that is not a `|` block into one, with spaces between.
    if text.trim().contains(' ') && !text.trim().contains(['\n', '/']) {
        return Err("put `/` between a piece's rows, and a comma between pieces".into());
    }
    text.parse().map_err(|fault| format!("{} is not a piece: {fault}", quoted(text)))
}

/// The name of a set, or drawings with commas or blank lines between them.
pub fn pieces(text: &str) -> Parsed<Pieces> {
    if text.trim_start().starts_with(char::is_alphabetic) {
        return one_of(text, "a set of pieces", PIECE_SETS).map(|set| Pieces(set()));
    }
    let drawings = items(text).flat_map(|part| part.split("\n\n"));
    let drawings = drawings.filter(|drawing| !drawing.trim().is_empty());
    piece_list(drawings.take(bounds::PIECE_TYPES + 1).map(piece).collect::<Parsed<_>>()?)
}

pub fn piece_list(pieces: Vec<Piece>) -> Parsed<Pieces> {
    if !(1..=bounds::PIECE_TYPES).contains(&pieces.len()) {
        return Err(format!("list 1 to {} pieces", bounds::PIECE_TYPES));
    }
    Ok(Pieces(pieces))
}

pub fn piece_index(text: &str) -> Parsed<PieceIndex> {
    let index = numbers::count(text, 0..=bounds::PIECE_TYPES as u64 - 1)?;
    PieceIndex::new(index as usize).ok_or_else(|| format!("there is no piece {index}"))
}

/// The name of an order, or indices with commas or spaces between them.
pub fn order(text: &str) -> Parsed<Order> {
    if text.trim_start().starts_with(char::is_alphabetic) {
        return one_of(text, "an order", ORDERS);
    }
    let indices = items(text).flat_map(str::split_whitespace).take(bounds::ORDER_LENGTH + 1);
    order_list(indices.map(piece_index).collect::<Parsed<_>>()?)
}

pub fn order_list(indices: Vec<PieceIndex>) -> Parsed<Order> {
    if !(1..=bounds::ORDER_LENGTH).contains(&indices.len()) {
        return Err(format!("list 1 to {} indices", grouped(bounds::ORDER_LENGTH as u64)));
    }
    Ok(Order::List(indices))
}

/// The items of a comma list, which may have been copied from a manifest with its brackets.
fn items(text: &str) -> impl Iterator<Item = &str> {
    let text = text.trim();
    let inner = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).unwrap_or(text);
    inner.split(',').map(|item| item.trim().trim_matches(['"', '\'']))
}

/// A command on one line, split as a shell would split it.
pub fn command(text: &str) -> Parsed<Vec<String>> {
    let words = shlex::split(&word(text)?).ok_or("a quote in the command is never closed")?;
    command_list(words)
}

pub fn command_list(words: Vec<String>) -> Parsed<Vec<String>> {
    if words.first().is_none_or(|program| program.trim().is_empty()) {
        return Err("a command starts with its program, as in [python3, bot.py]".into());
    }
    Ok(words)
}

/// `any`, `none`, a boolean, or names with commas between them.
pub fn packages(text: &str) -> Parsed<Packages> {
    match boolean(text) {
        Ok(true) => Ok(Packages::Any),
        Ok(false) => Ok(Packages::Only(Vec::new())),
        Err(_) if is_any(text, &["any", "all"]) => Ok(Packages::Any),
        Err(_) if is_any(text, &["none"]) => Ok(Packages::Only(Vec::new())),
        Err(_) => text.split(',').map(name).collect::<Parsed<_>>().map(Packages::Only),
    }
}

/// A date and a time, with or without seconds. It is in UTC unless it has an offset.
pub fn deadline(text: &str) -> Parsed<SystemTime> {
    let read = || {
        let upper = text.trim().to_ascii_uppercase();
        let (date, time) =
            upper.trim_end_matches("UTC").trim_end_matches('Z').split_once([' ', 'T'])?;
        let (time, offset) = time.split_at(time.find(['+', '-']).unwrap_or(time.len()));
        let seconds = if time.matches(':').count() == 1 { ":00" } else { "" };
        let local =
            humantime::parse_rfc3339_weak(&format!("{date}T{}{seconds}", time.trim())).ok()?;
        let digits = format!("{:0<4}", offset.get(1..).unwrap_or_default().trim().replace(':', ""));
        let digits =
            digits.parse::<u64>().ok().filter(|digits| *digits <= 1400 && digits % 100 < 60)?;
        let shift = Duration::from_secs(digits / 100 * 3600 + digits % 100 * 60);
        if offset.starts_with('-') { local.checked_add(shift) } else { local.checked_sub(shift) }
    };
    read().ok_or_else(|| {
        format!("{} is not a date with a time; write it as `2027-01-31 18:00 +01:00`", quoted(text))
    })
}

pub fn param_key(text: &str) -> Parsed<String> {
    if text.trim().is_empty() {
        return Err("a param needs a key".into());
    }
    if text.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("arena.")) {
        let key = quoted(text);
        return Err(format!("params under `arena.` are reserved; give {key} another key"));
    }
    word(text)
}

/// The builtin's own spelling. An unknown name stays, for admission to refuse.
pub fn builtin(text: &str) -> Parsed<String> {
    let typed = name(text)?;
    Ok(tetris_bots::find(&typed).map_or(typed, |builtin| builtin.name.to_owned()))
}

pub fn path(text: &str) -> Parsed<std::path::PathBuf> {
    if text.trim().is_empty() {
        return Err("the path is empty".into());
    }
    word(text).map(Into::into)
}
