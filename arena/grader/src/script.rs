//! The process that answers the grader's questions for a Rhai solution.

use std::io::{BufRead, Write};
use std::process::ExitCode;

use tetris_player::Fault;
use tetris_player::homework::{Logic, play_piece};
use tetris_sdk::{Board, Piece};

use super::case::{Case, drawing};

/// The first argument that makes the arena answer for a Rhai solution.
pub const ROLE: &str = "__submission";
/// Where the process finds the script. The second argument is the name that messages give it.
pub const FILE: &str = "solution.rhai";

/// The `main` of that process. A script's arguments are copies, so an answer never has a flag.
pub fn serve() -> ExitCode {
    let name = std::env::args().nth(2).unwrap_or_default();
    let Ok(source) = std::fs::read_to_string(FILE) else { return ExitCode::FAILURE };
    let mut session = Session { name, source, logic: None, board: None };
    for question in std::io::stdin().lock().lines().map_while(Result::ok) {
        let answer = match session.answer(&question) {
            Ok(value) => format!("= {value}"),
            Err(why) => format!("! {}", why.replace('\n', "\r")),
        };
        if writeln!(std::io::stdout(), "{answer}").is_err() {
            break;
        }
    }
    ExitCode::SUCCESS
}

struct Session {
    name: String,
    source: String,
    logic: Option<Box<dyn Logic>>,
    /// The board of the automatic game, as the student's functions have left it.
    board: Option<Board>,
}

impl Session {
    fn answer(&mut self, question: &str) -> Result<String, String> {
        let unknown = || format!("cannot answer `{question}`");
        match (&question.split(' ').collect::<Vec<_>>()[..], &mut self.logic) {
            (["hello"], _) => {}
            (["load"], _) => self.load()?,
            (["start", board], _) => {
                self.board = board.parse().ok();
                self.load()?;
            }
            (["move", piece, next], Some(logic)) => {
                let [piece, next] = [piece, next].map(|drawing| drawing.parse::<Piece>().ok());
                let (board, piece) = self.board.as_mut().zip(piece).ok_or_else(unknown)?;
                let placement = play_piece(&mut **logic, board, &piece, next.as_ref())
                    .map_err(|Fault(why)| why)?;
                return Ok(format!("{} {}", placement.turns.get(), placement.column));
            }
            (_, Some(logic)) => {
                let case = Case::read(question).ok_or_else(unknown)?;
                return call(&mut **logic, &case).map_err(|Fault(why)| format!("failed: {why}"));
            }
            (_, None) => return Err(unknown()),
        }
        Ok("ready".into())
    }

    fn load(&mut self) -> Result<(), String> {
        self.logic = None;
        let loaded =
            tetris_script::load_homework(&self.name, &self.source, tetris_sandbox::DEFAULT_MEMORY);
        self.logic = Some(loaded.map_err(|refusal| refusal.message)?);
        Ok(())
    }
}

fn call(logic: &mut dyn Logic, Case { board, piece, next }: &Case) -> Result<String, Fault> {
    Ok(match (piece, next) {
        (None, _) => drawing(&logic.collapse_rows(board)?),
        (Some((shape, at)), None) => logic.is_legal_position(board, shape, *at)?.to_string(),
        (Some((shape, at)), Some(next)) => {
            logic.compute_move_quality(board, shape, *at, Some(next))?.to_string()
        }
    })
}
