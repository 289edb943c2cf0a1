//! A student's first two methods in the manual game, checked against the rules.

use anyhow::Result;
use tetris_common::{bad_input, text};
use tetris_entry::homework::{definitions, is_java_program};
use tetris_entry::java::tokens;
use tetris_entry::program::{Kind, Program};
use tetris_sdk::{Board, Position, Shape};

use super::case::{Case, Method, covers};
use super::marks::Counterexample;
use super::solution::Solution;

/// Dropping it kills the solution's process.
pub struct OwnRules(Solution);

/// A call whose result differs from the rules.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Disagreement {
    pub title: String,
    pub explanation: String,
    /// Each has a caption and rows.
    pub drawings: Vec<(String, Vec<String>)>,
}

impl OwnRules {
    /// `None` if the program is not a solution of the homework.
    pub fn start(program: &Program) -> Result<Option<Self>> {
        let mut solution = if is_java_program(program) {
            Solution::java(program.read_files()?)
        } else if matches!(program.kind, Kind::Script | Kind::InterpretedScript)
            && let Some(file) = program.read_files()?.pop()
            && is_homework_script(&String::from_utf8_lossy(&file.bytes))
        {
            Solution::rhai(&file.name, file.bytes)?
        } else {
            return Ok(None);
        };
        solution.load()?.map_err(|why| bad_input!("the solution does not load: {why}"))?;
        Ok(Some(Self(solution)))
    }

    /// Calls `isLegalPosition`.
    pub fn check_position(
        &mut self,
        board: &Board,
        piece: &Shape,
        position: Position,
    ) -> Result<Option<Disagreement>> {
        self.check(&Case { board: board.clone(), piece: Some((*piece, position)), next: None })
    }

    /// Calls `collapseRows`, on a board that holds the piece which has just locked.
    pub fn check_collapse(&mut self, board: &Board) -> Result<Option<Disagreement>> {
        self.check(&Case { board: board.clone(), piece: None, next: None })
    }

    fn check(&mut self, case: &Case) -> Result<Option<Disagreement>> {
        let answer = self.0.ask(case)?;
        Ok(Counterexample::of_call(case, &answer).map(|example| Disagreement {
            title: format!("{} disagrees with the rules", case.method().name_in(self.0.language)),
            explanation: format!(
                "{} {}",
                text::printable(&example.sentence.replace('\n', " ")),
                rule(case)
            ),
            drawings: example.drawings,
        }))
    }
}

fn is_homework_script(source: &str) -> bool {
    let words = tokens(source);
    Method::ALL.iter().all(|method| !definitions(source, &words, method.name()).is_empty())
}

/// What the rules say about this call.
fn rule(case: &Case) -> String {
    let Some(piece @ (shape, at)) = case.piece else {
        return match super::case::full_rows(&case.board)[..] {
            [] => "No row is full, so the board stays as it is.".into(),
            [row] => format!("Row {row} is full, so it goes and the rows above it move down."),
            ref rows => {
                let rows: Vec<_> = rows.iter().map(usize::to_string).collect();
                format!(
                    "Rows {} are full, so they go and the rows above them move down.",
                    rows.join(", ")
                )
            }
        };
    };
    let edges = ["past the left edge", "past the right edge", "above the top", "below the floor"];
    let room = super::marks::room(&case.board, &shape, at);
    let mut cells = super::case::cells(case.board.width(), case.board.height());
    let overlap = cells.find(|&(row, column)| {
        case.board.is_filled(row, column) && covers(piece, row as i32, column as i32)
    });
    let finding = match (room.iter().position(|&room| room < 0), overlap) {
        (Some(edge), _) => format!("reaches {}, so it is not legal", edges[edge]),
        (None, Some((row, column))) => {
            format!("covers the filled cell in row {row}, column {column}, so it is not legal")
        }
        (None, None) => "is wholly on the board and on no filled cell, so it is legal".into(),
    };
    format!("In row {}, column {}, the piece {finding}.", at.row, at.column)
}
