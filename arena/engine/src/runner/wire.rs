//! What a worker and its runner say to each other. Both are the same binary, so none of it is a
//! promised format.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};
use tetris_player::{Abilities, Counter, Refusal};
use tetris_sdk::{Move, Placement, Turn};

use super::channel::Shared;
use super::play::GameEnd;
use super::versus::Question;
use crate::model::record::Answer;
use crate::model::spec::{Limits, Scenario};
use crate::model::version::Version;

/// The first byte that a runner sends: it is set up, and whatever follows is the contestant's doing.
pub const HELLO: u8 = b'!';

const PLACEMENT: u8 = 0x10;
const RATINGS: u8 = 0x20;

#[derive(Serialize, Deserialize)]
pub struct Orders {
    pub version: Arc<Version>,
    pub scenario: Arc<Scenario>,
    pub limits: Limits,
    pub arena: u32,
    /// `None` to load the contestant and no more.
    pub game: Option<GameOrders>,
}

#[derive(Serialize, Deserialize)]
pub struct GameOrders {
    /// `None` if it is sealed. The worker then deals each piece through the shared memory.
    pub seed: Option<u64>,
    /// A `Snapshot`'s bytes.
    pub start: Option<Vec<u8>>,
    pub counter: Counter,
    /// The processor to stay on.
    pub processor: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Report {
    Refused(Refusal),
    /// The machine kept the contestant from loading.
    HostFailed(String),
    Loaded(Abilities),
    Played(GameEnd),
    /// These three are the turns of a versus game. No question means that the game is over.
    Asked(Option<Box<Question>>),
    Ready,
    Answered([u8; 3]),
}

impl Report {
    pub fn send(mut self, shared: &Shared) {
        const MAX_CHARACTERS: usize = 4000;
        let text = match &mut self {
            Self::Refused(refusal) => Some(&mut refusal.message),
            Self::HostFailed(message) => Some(message),
            Self::Loaded(_) | Self::Asked(_) | Self::Ready | Self::Answered(_) => None,
            Self::Played(game_end) => game_end.detail.as_mut(),
        };
        if let Some(text) = text
            && let Some((cut, _)) = text.char_indices().nth(MAX_CHARACTERS)
        {
            text.replace_range(cut.., "...");
        }
        shared.set_report(&serde_json::to_vec(&self).unwrap_or_default());
    }

    pub fn receive(shared: &Shared) -> Option<Self> {
        serde_json::from_slice(&shared.report()).ok()
    }
}

/// What goes through the ring.
pub enum Event {
    Answer(Answer),
    Ratings(Vec<(Placement, f64)>),
}

/// A place in the ring's stream.
pub struct Cursor<'a> {
    pub shared: &'a Shared,
    pub at: u64,
}

impl Cursor<'_> {
    #[inline(always)]
    fn put(&mut self, byte: u8) {
        self.shared.byte(self.at).store(byte, Relaxed);
        self.at += 1;
    }

    #[inline(always)]
    fn take(&mut self) -> u8 {
        self.at += 1;
        self.shared.byte(self.at - 1).load(Relaxed)
    }

    #[inline(always)]
    pub fn put_answer(&mut self, answer: Answer) {
        match answer {
            Answer::Move(answer) => self.put(answer as u8),
            Answer::Placement(placement) => {
                self.put(PLACEMENT | placement.turns.get() as u8);
                self.put(placement.column as u8);
            }
        }
    }

    pub fn put_ratings(&mut self, ratings: &[(Placement, f64)]) {
        self.put(RATINGS);
        (ratings.len() as u16).to_le_bytes().into_iter().for_each(|byte| self.put(byte));
        for &(placement, rating) in ratings {
            self.put_answer(Answer::Placement(placement));
            rating.to_le_bytes().into_iter().for_each(|byte| self.put(byte));
        }
    }

    /// `None` for bytes that no runner writes.
    #[inline(always)]
    pub fn take_event(&mut self) -> Option<Event> {
        let first = self.take();
        match Move::from_number(first.into()) {
            Some(answer) => Some(Event::Answer(Answer::Move(answer))),
            None if first == RATINGS => self.take_ratings().map(Event::Ratings),
            None => Some(Event::Answer(Answer::Placement(self.take_placement(first)?))),
        }
    }

    #[inline(always)]
    fn take_placement(&mut self, first: u8) -> Option<Placement> {
        Some(Placement::new(Turn::new((first ^ PLACEMENT).into())?, self.take().into()))
    }

    #[cold]
    fn take_ratings(&mut self) -> Option<Vec<(Placement, f64)>> {
        let count = u16::from_le_bytes([self.take(), self.take()]);
        let rating = |_| {
            let first = self.take();
            Some((
                self.take_placement(first)?,
                f64::from_le_bytes(std::array::from_fn(|_| self.take())),
            ))
        };
        (0..count).map(rating).collect()
    }
}
