//! A failed trial in words and drawings.

use tetris_sdk::{Board, Turn};

use super::case::{Case, covers};
use super::examinee::Value;
use super::marking::Failure;
use super::rubric::{Property, right_answer};

pub struct Counterexample {
    sentence: String,
    /// Each has a caption and rows.
    drawings: Vec<(String, Vec<String>)>,
}

impl Counterexample {
    pub fn of(Failure { property, trial, answers }: &Failure) -> Self {
        let (case, answer) = (&trial[0], &answers[0]);
        // Shrinking has made the next pieces alike, unless the difference matters.
        let shows_next = answer.value.is_err() || trial.iter().any(|other| other.next != case.next);
        let mut drawings: Vec<_> =
            trial.iter().map(|case| (caption(case, shows_next), drawn(case))).collect();
        let sentence = match (property, &answer.value, right_answer(case)) {
            (Property::Unchanged, ..) => "It changed an argument.".into(),
            (Property::NewBoard, ..) => {
                "It returned rows that are not new: the argument's, an earlier result's, or one twice.".into()
            }
            (_, Err(instead), _) => format!("It {instead}."),
            (_, Ok(Value::Legal(found)), _) => format!("It returned {found}, and should return {}.", !found),
            (_, Ok(Value::Board(found)), Value::Board(right)) => {
                drawings.extend([("expected".into(), rows(&right)), ("returned".into(), rows(found))]);
                "It returned the wrong board.".into()
            }
            _ => {
                let moves = trial.iter().zip(answers).filter_map(|(case, answer)| match answer.value {
                    Ok(Value::Quality(rating)) => Some(format!("h = {} as {rating:?}", case.outcome().0)),
                    _ => None,
                });
                let rule = if *property == Property::Equal { "them equally" } else { "the lower h higher" };
                format!("It rated {}, and should rate {rule}.", moves.collect::<Vec<_>>().join(" and "))
            }
        };
        Self { sentence, drawings }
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
