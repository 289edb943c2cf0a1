//! Puts the questions of a manual game to a student's own methods.

use anyhow::Result;
use tetris_engine::runner::Job;
use tetris_grader::{Disagreement, OwnRules};
use tetris_sdk::Rules;

use super::manual::Call;

pub struct StudentMethods {
    own: OwnRules,
    /// The piece at which each of the two methods last disagreed. A method is not called again for
    /// that piece, or one that is always wrong would stop the game at every row.
    excused: [Option<u64>; 2],
}

impl StudentMethods {
    /// `None` unless this is a homework solution, in the homework's game.
    pub fn start(job: &Job) -> Result<Option<Self>> {
        if !matches!(job.scenario.setup.rules(), Rules::Homework) {
            return Ok(None);
        }
        Ok(OwnRules::start(&job.version.program)?.map(|own| Self { own, excused: [None; 2] }))
    }

    /// The first answer that the rules do not give. `piece` is the number of the piece that moved.
    pub fn ask(&mut self, piece: u64, calls: &[Call]) -> Result<Option<Disagreement>> {
        for call in calls {
            let excused = &mut self.excused[usize::from(matches!(call, Call::CollapseRows(_)))];
            let found = match call {
                _ if *excused == Some(piece) => None,
                Call::IsLegalPosition(board, pose) => {
                    self.own.check_position(board, &pose.shape, pose.position)?
                }
                Call::CollapseRows(board) => self.own.check_collapse(board)?,
            };
            if found.is_some() {
                *excused = Some(piece);
                return Ok(found);
            }
        }
        Ok(None)
    }

    pub fn restart(&mut self) {
        self.excused = [None; 2];
    }
}

/// The drawings side by side, each under its caption.
pub fn drawing_lines(disagreement: &Disagreement) -> Vec<String> {
    let height = disagreement.drawings.iter().map(|(_, rows)| rows.len() + 1).max();
    let mut lines = vec![String::new(); height.unwrap_or_default()];
    for (caption, rows) in &disagreement.drawings {
        let column = || [caption].into_iter().chain(rows).map(String::as_str);
        let width = column().map(|part| part.chars().count()).max().unwrap_or_default();
        for (line, part) in lines.iter_mut().zip(column().chain(std::iter::repeat(""))) {
            line.push_str(&format!("{part:width$}  "));
        }
    }
    lines.iter().map(|line| line.trim_end().into()).collect()
}
