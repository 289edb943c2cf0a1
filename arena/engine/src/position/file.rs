//! A position as text: rows of `#` and `.`, and lines of the form `key: value`.
//!
//! It is not YAML, in which a row that starts with `#` would be a comment.

#[cfg(test)]
mod tests;

use std::fmt;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use tetris_common::bad_input;
use tetris_common::problem::{Page, Place, Problem, quoted};
use tetris_common::text::{self, counted};
use tetris_player::RuleSet;
use tetris_sdk::{Board, Rules, Setup};

use super::expectation::Pattern;
use super::{Expectation, Overrides, Position, pieces};
use crate::manifest::{ScenarioKeys, values};
use crate::model::spec::{SEED_LIMIT, Scenario};
use crate::words;

/// Four times the drawing of the largest board.
const MAX_BYTES: u64 = 256 << 10;

const SINGLE_KEYS: [&str; 8] =
    ["piece", "next", "rules", "width", "height", "pieces", "time", "points"];
const REPEATED_KEYS: [&str; 3] = ["accept", "reject", "note"];

/// The text of a position, with the name that errors give it.
pub struct PositionFile(Page);

impl PositionFile {
    pub fn new(name: String, text: String) -> Self {
        Self(Page { name, text })
    }

    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::new(path.display().to_string(), text::read(path, MAX_BYTES)?))
    }

    pub fn position(&self, overrides: &Overrides) -> Result<Position> {
        let position = Lines::parse(&self.0.text).and_then(|lines| lines.position(overrides));
        position.map_err(|problem| match problem.place {
            Some(_) => self.0.refuse(vec![problem]),
            None => bad_input!("{}: {}", text::printable(&self.0.name), problem.message),
        })
    }
}

/// A part of a line, without the spaces around it.
#[derive(Clone, Copy)]
struct Span<'a> {
    text: &'a str,
    place: Place,
}

impl<'a> Span<'a> {
    /// `before` is what precedes `text` on the line.
    fn new(line: usize, before: &str, text: &'a str) -> Self {
        let indent = text.chars().take_while(|character| character.is_whitespace()).count();
        let (text, column) = (text.trim(), before.chars().count() + indent);
        Self { text, place: Place { line, column, length: text.chars().count() } }
    }

    fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(self.place, message)
    }

    fn parse<T>(&self, parse: impl Fn(&str) -> Result<T, String>) -> Result<T, Problem> {
        parse(self.text).map_err(|message| self.problem(message))
    }
}

/// A file's lines, sorted by kind.
#[derive(Default)]
struct Lines<'a> {
    rows: Vec<Span<'a>>,
    values: Vec<(&'static str, Span<'a>)>,
}

impl<'a> Lines<'a> {
    fn parse(text: &'a str) -> Result<Self, Problem> {
        let mut lines = Self::default();
        for (number, line) in (1..).zip(text.lines()) {
            let whole = Span::new(number, "", line);
            if whole.text.is_empty() || is_comment(whole.text) {
                continue;
            }
            let Some((key, value)) = line.split_once(':') else {
                lines.rows.push(row(whole)?);
                continue;
            };
            let value = Span::new(number, &line[..=key.len()], value);
            lines.add(Span::new(number, "", key), value)?;
        }
        Ok(lines)
    }

    fn add(&mut self, key: Span, value: Span<'a>) -> Result<(), Problem> {
        let keys = [&SINGLE_KEYS[..], &REPEATED_KEYS].concat();
        let Some(&known) = keys.iter().find(|known| known.eq_ignore_ascii_case(key.text)) else {
            let (typed, fix) =
                (quoted(key.text), tetris_common::problem::suggestion(key.text, &keys));
            return Err(key.problem(format!("a position has no key {typed}; {fix}")));
        };
        if SINGLE_KEYS.contains(&known) && self.all(known).next().is_some() {
            return Err(key.problem(format!("`{known}` is given twice; keep one")));
        }
        self.values.push((known, value));
        Ok(())
    }

    fn all(&self, key: &str) -> impl Iterator<Item = Span<'a>> {
        self.values.iter().filter(move |(found, _)| *found == key).map(|&(_, value)| value)
    }

    fn get<T>(
        &self,
        key: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, Problem> {
        // People who know YAML put quotes around a value that starts with `#`.
        let unquoted = |text: &str| parse(text.trim_matches(['"', '\'']));
        self.all(key).next().map(|value| value.parse(unquoted)).transpose()
    }

    fn position(&self, overrides: &Overrides) -> Result<Position, Problem> {
        let scenario = self.scenario(&overrides.scenario)?;
        let board = self.board(&scenario.setup)?;
        let find = |typed: &str| pieces::find(typed, &scenario.setup);
        let named = |key: &str, flag: &Option<String>| match flag {
            Some(typed) => {
                find(typed).map(Some).map_err(|why| Problem::new(None, format!("--{key}: {why}")))
            }
            None => self.get(key, find),
        };
        let piece = named("piece", &overrides.piece)?.ok_or_else(|| {
            let fix = "add a line such as `piece: T`, or give `arena ask` the flag --piece";
            Problem::new(None, format!("the position names no piece; {fix}"))
        })?;
        let next = named("next", &overrides.next)?.unwrap_or(piece);
        let points =
            self.get("points", |text| tetris_common::numbers::count(text, 0..=SEED_LIMIT - 1))?;
        let position = Position::new(&scenario, board, [piece, next], points.unwrap_or(0));

        let game = position.game();
        if game.end().is_some() {
            let message = "the game is already over: the piece cannot appear in the top rows; \
                           empty them, or raise `height`";
            return Err(Problem::new(self.rows.first().map(|row| row.place), message));
        }
        let patterns = |key| -> Result<Vec<_>, _> {
            self.all(key).map(|value| value.parse(|text| Pattern::parse(text, &game))).collect()
        };
        let expectation = Expectation {
            accepted: patterns("accept")?,
            rejected: patterns("reject")?,
            notes: self.all("note").map(|note| note.text.into()).collect(),
        };
        Ok(Position { expectation, ..position })
    }

    fn scenario(&self, flags: &ScenarioKeys) -> Result<Scenario, Problem> {
        let keys = ScenarioKeys {
            rules: self.get("rules", values::rules)?,
            width: self.get("width", values::side)?,
            height: self.get("height", values::side)?,
            pieces: self.get("pieces", values::pieces)?,
            time: self.get("time", values::time)?,
            ..ScenarioKeys::default()
        };
        let keys = flags.clone().or(keys);
        if keys.rules == Some(RuleSet::Versus) {
            let place = self.all("rules").next().map(|value| value.place);
            return Err(Problem::new(
                place,
                "a position is of a solo game; use `challenge`, `homework` or `research`",
            ));
        }
        keys.scenario(Rules::default()).map_err(|error| {
            let cause = self.all("width").chain(self.all("pieces")).next();
            Problem::new(cause.map(|value| value.place), error.to_string())
        })
    }

    fn board(&self, setup: &Setup) -> Result<Board, Problem> {
        let (width, height, rows) = (setup.width(), setup.height(), &self.rows);
        if let Some(row) = rows.iter().find(|row| row.text.len() != width) {
            let length = row.text.len();
            let is_ragged = rows.iter().any(|other| other.text.len() != length);
            let fix = match is_ragged || length > Board::MAX_SIDE {
                true => format!("give every row {width}, with `.` for an empty cell"),
                false => format!("for such a board, add `width: {length}` or --width {length}"),
            };
            let cells = counted(length as u64, "cell");
            return Err(
                row.problem(format!("this row has {cells}, but the width is {width}; {fix}"))
            );
        }
        if let Some(row) = rows.get(height) {
            return Err(row.problem(format!(
                "the drawing has {} rows, but the height is {height}; remove rows, or raise it \
                 with `height:` or --height",
                rows.len()
            )));
        }
        if let Some(row) = rows.iter().find(|row| !row.text.contains('.')) {
            return Err(row.problem("this row is full, so it would have collapsed; remove it"));
        }
        let mut board = setup.empty_board();
        for (number, row) in (height - rows.len()..).zip(rows) {
            row.text.match_indices('#').for_each(|(column, _)| board.set(number, column, true));
        }
        Ok(board)
    }
}

/// A row may start with `#` too, but no word follows.
fn is_comment(line: &str) -> bool {
    line.starts_with("# ") && line.contains(char::is_alphanumeric)
}

fn row(line: Span) -> Result<Span, Problem> {
    let stray = line.text.chars().enumerate().find(|(_, cell)| !matches!(cell, '#' | '.'));
    let Some((index, character)) = stray else { return Ok(line) };
    let place = Place { column: line.place.column + index, length: 1, ..line.place };
    let forms = "other lines are `key: value` or `# a comment`";
    Err(Problem::new(place, format!("draw a row with `#` and `.`, not {character:?}; {forms}")))
}

/// The text that [`PositionFile`] reads.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (game, scenario) = (self.game(), &*self.scenario);
        let (view, setup) = (game.view(), &scenario.setup);
        let Expectation { accepted, rejected, notes } = &self.expectation;
        notes.iter().try_for_each(|note| writeln!(f, "note: {}", text::printable(note)))?;
        writeln!(f, "rules: {}", setup.rules())?;
        writeln!(f, "width: {}\nheight: {}", setup.width(), setup.height())?;
        let drawings = || setup.pieces().iter().map(ToString::to_string).collect::<Vec<_>>();
        let set = words::piece_set(scenario).map_or_else(|| drawings().join(","), str::to_owned);
        let time = scenario.time.map(|time| humantime::format_duration(time).to_string());
        writeln!(f, "pieces: {set}\ntime: {}", time.as_deref().unwrap_or("none"))?;
        writeln!(f, "points: {}", view.points())?;
        writeln!(f, "piece: {}", pieces::name(view.piece_index(), setup))?;
        if let Some(next) = view.next_piece_index() {
            writeln!(f, "next: {}", pieces::name(next, setup))?;
        }
        accepted.iter().try_for_each(|pattern| writeln!(f, "accept: {}", pattern.text))?;
        rejected.iter().try_for_each(|pattern| writeln!(f, "reject: {}", pattern.text))?;
        let (drawing, empty) =
            (game.board().to_string(), setup.height() - game.board().max_height());
        writeln!(f)?;
        drawing.lines().skip(empty).try_for_each(|row| writeln!(f, "{row}"))
    }
}

impl Position {
    /// Writes it to a file that does not exist yet.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let written = File::create_new(path)?.write_all(self.to_string().as_bytes());
        // A part of a drawing would read as another board.
        written.inspect_err(|_| _ = std::fs::remove_file(path))
    }
}
