//! Asks a contestant for its move in one position, and how it rates the candidates there.

pub mod stored;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tetris_common::Host;
use tetris_sdk::{End, Game, Lock, Move};

use crate::model::record::Answer;
use crate::model::spec::{Limits, RecordMode};
use crate::model::version::Version;
use crate::position::ranking::{Ranking, Ratings};
use crate::position::{Landing, Position, SEED};
use crate::runner::{self, Job, Observer, Pace};

/// Of longer output, the end is kept.
const MAX_OUTPUT_BYTES: usize = 1 << 20;

pub struct Question {
    pub version: Arc<Version>,
    pub position: Position,
    pub limits: Limits,
}

pub struct Reply {
    answers: Vec<Answer>,
    /// Where the piece came to rest, or why it did not.
    pub landing: Result<Landing, NoMove>,
    /// Unescaped.
    pub output: String,
}

/// How the game ended before the contestant had placed the piece.
pub struct NoMove {
    pub end: End,
    pub detail: Option<String>,
}

impl fmt::Display for NoMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.end)?;
        self.detail.iter().try_for_each(|detail| write!(f, ": {detail}"))
    }
}

impl Reply {
    /// The move of each tick. There are none under rules that take a placement.
    pub fn moves(&self) -> impl Iterator<Item = Move> {
        self.answers.iter().filter_map(|answer| match *answer {
            Answer::Move(answer) => Some(answer),
            Answer::Placement(_) => None,
        })
    }
}

impl Question {
    pub fn ask(&self, host: &dyn Host) -> Result<Reply> {
        let mut listener = MoveListener::default();
        let outcome =
            runner::observe(&self.job(), Some(&self.position.start), &mut listener, host)?;
        let (outcome, MoveListener { answers, output }) =
            (outcome.context("interrupted")?, listener);
        let landing = Landing::after(&self.position.game(), &answers)
            .ok_or(NoMove { end: outcome.end, detail: outcome.detail });
        Ok(Reply { answers, landing, output: String::from_utf8_lossy(&output).into_owned() })
    }

    /// Asks a second copy of the contestant, so that rating cannot change the move or the output.
    pub fn rank(&self, played: Option<Landing>, host: &dyn Host) -> Result<Ranking> {
        let mut listener = RatingListener(None);
        runner::observe(&self.job(), Some(&self.position.start), &mut listener, host)?;
        Ok(Ranking::new(&self.position.game(), listener.0.unwrap_or_default(), played))
    }

    fn job(&self) -> Job {
        Job {
            version: Arc::clone(&self.version),
            scenario: Arc::clone(&self.position.scenario),
            seed: SEED,
            limits: self.limits,
            record: RecordMode::Ends,
            is_sealed: false,
            opponent: None,
            seat: 0,
        }
    }
}

#[derive(Default)]
struct MoveListener {
    answers: Vec<Answer>,
    output: Vec<u8>,
}

impl Observer for MoveListener {
    fn printed(&mut self, bytes: &[u8]) {
        self.output.extend(bytes);
        self.output.drain(..self.output.len().saturating_sub(MAX_OUTPUT_BYTES));
    }

    fn answered(&mut self, answer: Answer, _: Option<Lock>, _: &Game, _: Duration) {
        self.answers.push(answer);
    }

    fn pace(&mut self) -> Option<Pace> {
        Some(Pace { answers: u32::MAX, ratings: false })
    }
}

struct RatingListener(Option<Ratings>);

impl Observer for RatingListener {
    fn rated(&mut self, ratings: Ratings) {
        self.0 = Some(ratings);
    }

    fn answered(&mut self, _: Answer, _: Option<Lock>, _: &Game, _: Duration) {}

    fn pace(&mut self) -> Option<Pace> {
        self.0.is_none().then_some(Pace { answers: 1, ratings: true })
    }
}
