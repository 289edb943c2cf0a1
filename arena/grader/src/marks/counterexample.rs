//! A failed trial in words and drawings.

use tetris_sdk::{Board, Turn};

use super::property::{Property, collapsed_coloured_rows, coloured_rows, correct_value};
use super::shrink::{Failure, size};
use crate::case::{Case, covers};
use crate::solution::{Answer, Value};

#[derive(Clone, Debug)]
pub struct Counterexample {
    pub sentence: String,
    /// Each has a caption and rows.
    pub drawings: Vec<(String, Vec<String>)>,
    /// For choosing the smallest of several.
    pub size: (usize, usize),
}

impl Counterexample {
    /// What is wrong with the answer to one call of the first two methods, if anything.
    pub fn of_call(case: &Case, answer: &Answer) -> Option<Self> {
        let failure = |property| Failure::new(property, vec![case.clone()], vec![answer.clone()]);
        let failures = [Property::AnySize, Property::Unchanged].map(failure);
        failures.iter().find(|failure| failure.is_real()).map(Self::new)
    }

    pub fn new(Failure { property, trial, answers }: &Failure) -> Self {
        let (case, answer) = (&trial[0], &answers[0]);
        // Shrinking has made the next pieces alike, unless the difference matters.
        let shows_next = answer.value.is_err() || trial.iter().any(|other| other.next != case.next);
        let mut drawings: Vec<_> =
            trial.iter().map(|case| (caption(case, shows_next), drawn(case))).collect();
        let returned =
            |cells: &str| ("returned".to_owned(), cells.split('/').map(String::from).collect());
        let sentence = match (property, &answer.value, correct_value(case)) {
            (Property::Unchanged, ..) => match &answer.change {
                Some((name, after)) => {
                    let (what, before) = match (name.as_str(), case.piece, case.next) {
                        ("piece", Some((shape, _)), _) => ("piece", shape.to_string()),
                        ("next", _, Some(next)) => {
                            ("next piece", next.shape(Turn::NONE).to_string())
                        }
                        _ => ("board", crate::case::drawing(&case.board)),
                    };
                    let after = after.replace(|sign| !"._/".contains(sign), "#");
                    let how = if after == before { "the colours of " } else { "" };
                    let drawing = |when, cells: &str| {
                        (format!("{what} {when}"), cells.split('/').map(String::from).collect())
                    };
                    drawings.truncate(usize::from(case.piece.is_some()));
                    drawings.extend([drawing("before", &before), drawing("after", &after)]);
                    format!("It changed an argument: {how}the {what}.")
                }
                None => "It changed an argument.".into(),
            },
            (Property::NewBoard, ..) => {
                "It returned a row of the argument, a row of an earlier result, or one row twice."
                    .into()
            }
            (Property::Colours, ..) => {
                drawings = vec![
                    ("board".into(), coloured_rows(&case.board)),
                    ("expected".into(), collapsed_coloured_rows(&case.board)),
                    returned(&answer.cells),
                ];
                "It changed the colour of a cell. Each letter is a colour, and ? is any other."
                    .into()
            }
            (_, Err(instead), _) => format!("It {instead}."),
            (_, Ok(Value::Legal(found)), _) => {
                format!("It returned {found}, and should return {}.", !found)
            }
            (_, Ok(Value::Board(_)), Value::Board(correct)) => {
                let cells = answer.cells.replace(|sign| !"._/".contains(sign), "#");
                drawings.extend([("expected".into(), rows(&correct)), returned(&cells)]);
                let what = if answer.has_nulls() {
                    "a board with null cells, shown as _"
                } else {
                    "the wrong board"
                };
                format!("It returned {what}.")
            }
            _ => {
                let heights: Vec<_> = trial.iter().map(|case| case.outcome().0).collect();
                let ratings = answers.iter().filter_map(Answer::quality);
                let moves: Vec<_> = heights
                    .iter()
                    .zip(ratings)
                    .map(|(h, rating)| format!("h = {h} as {rating:?}"))
                    .collect();
                let rule = if heights.first() == heights.last() {
                    "them equally"
                } else {
                    "the lower h higher"
                };
                format!("It rated {}, and should rate {rule}.", moves.join(" and "))
            }
        };
        Self { sentence, drawings, size: size(trial) }
    }

    /// The sentence, and the drawings side by side.
    pub fn lines(&self) -> Vec<String> {
        let height = self.drawings.iter().map(|(_, rows)| rows.len()).max().unwrap_or(0);
        let line = |at: usize| {
            let parts = self.drawings.iter().map(|(caption, rows)| {
                let text = if at == 0 { Some(caption) } else { rows.get(at - 1) };
                let width = caption.len().max(rows[0].len());
                format!("    {:width$}", text.map_or("", String::as_str))
            });
            parts.collect::<String>().trim_end().to_owned()
        };
        self.sentence.lines().map(String::from).chain((0..=height).map(line)).collect()
    }

    /// The same, with `/` between rows.
    pub fn one_line(&self) -> String {
        let drawings =
            self.drawings.iter().map(|(caption, rows)| format!(" [{caption}: {}]", rows.join("/")));
        self.sentence.replace('\n', " ") + drawings.collect::<String>().as_str()
    }
}

fn caption(case: &Case, shows_next: bool) -> String {
    match (case.piece, case.next) {
        (None, _) => "board".into(),
        (Some((_, at)), None) => format!("row {}, column {}", at.row, at.column),
        (Some((_, at)), Some(_)) if !shows_next => format!("column {}", at.column),
        (Some((_, at)), Some(next)) => {
            format!("column {}, next {}", at.column, next.shape(Turn::NONE))
        }
    }
}

fn rows(board: &Board) -> Vec<String> {
    board.to_string().lines().map(String::from).collect()
}

/// The piece is `o`, and `X` where it is on a filled cell or off the board.
fn drawn(Case { board, piece, .. }: &Case) -> Vec<String> {
    let Some((shape, at)) = *piece else { return rows(board) };
    let (width, height) = (board.width() as i32, board.height() as i32);
    let span = |at: i32, size: usize, side: i32| at.min(0)..side.max(at + size as i32);
    let cell = |row: i32, column: i32| {
        let is_on_board = (0..height).contains(&row) && (0..width).contains(&column);
        match (
            covers((shape, at), row, column),
            is_on_board,
            board.is_filled(row as usize, column as usize),
        ) {
            (true, true, false) => 'o',
            (true, ..) => 'X',
            (false, false, _) => ' ',
            (false, true, true) => '#',
            (false, true, false) => '.',
        }
    };
    let row = |row| span(at.column, shape.width(), width).map(|column| cell(row, column)).collect();
    span(at.row, shape.height(), height).map(row).collect()
}
