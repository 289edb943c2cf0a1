//! One contestant's game, and how it looks at a given moment.

use std::time::{Duration, Instant};

use anyhow::Result;
use tetris_engine::model::record::{Answer, Snapshot};
use tetris_engine::position::{Landing, Pose};
use tetris_sdk::{End, Falling, Game, Position};

use super::feed::{Ending, Feed, GameSource};
use super::scene::{Picture, Scene};
use super::tape::Tape;

/// A placement is one tick, but is shown as a fall of this many frames.
const GLIDE_FRAMES: usize = 8;

/// A place in a game. Under `challenge` a frame is a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    pub piece: u64,
    pub frame: usize,
}

pub struct Lane {
    source: GameSource,
    feed: Feed,
    pub tape: Tape,
    /// At the start of the piece that is shown.
    scene: Scene,
    frame: usize,
}

impl Lane {
    pub fn new(source: GameSource, start: Scene) -> Self {
        let feed = Feed::start(source.clone(), Snapshot::from_game(&start.game));
        Self { source, feed, tape: Tape::new(start.clone()), scene: start, frame: 0 }
    }

    pub fn from_the_start(source: GameSource) -> Self {
        let start = Scene::new(source.scenario().game(source.seed()));
        Self::new(source, start)
    }

    /// Lets another contestant play on from the piece that is shown.
    pub fn continue_with(&mut self, source: GameSource) {
        self.feed = Feed::start(source.clone(), Snapshot::from_game(&self.scene.game));
        self.tape.truncate(self.scene.clone());
        (self.source, self.frame) = (source, 0);
    }

    /// Reads a stored game ahead of the screen, for its graph. Says whether there is more to read.
    pub fn read_ahead(&mut self, now: Instant) -> Result<bool> {
        let is_stored = matches!(self.source, GameSource::Stored { .. });
        let wants_more = is_stored && self.tape.ending().is_none() && self.tape.has_room();
        if wants_more {
            self.fetch(now)?;
        }
        Ok(wants_more)
    }

    pub fn source(&self) -> &GameSource {
        &self.source
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn is_by_ticks(&self) -> bool {
        self.source.scenario().setup.rules().is_played_by_ticks()
    }

    /// Takes more of the game, if that comes before the deadline.
    pub fn fetch(&mut self, deadline: Instant) -> Result<()> {
        self.feed.take(deadline)?.into_iter().for_each(|event| self.tape.push(event));
        Ok(())
    }

    /// The piece at which the game ended.
    pub fn last_piece(&self) -> Option<u64> {
        self.tape.ending().map(|_| self.tape.pieces().end - 1)
    }

    /// One frame before each answer, and one for the game's end.
    pub fn frames(&self, piece: u64) -> usize {
        let each = if self.is_by_ticks() { 1 } else { GLIDE_FRAMES };
        self.tape.answers(piece).0.len() * each + usize::from(self.last_piece() == Some(piece))
    }

    /// A piece that has landed waits for those of the other lanes, and so does a game that is over.
    pub fn show(&mut self, at: Moment) {
        let piece = at.piece.min(self.last_piece().unwrap_or(u64::MAX));
        let frame = if piece < at.piece { usize::MAX } else { at.frame };
        self.tape.seek(&mut self.scene, piece);
        self.frame = frame.min(self.frames(piece).saturating_sub(1));
    }

    /// How the game ended, if that is what is shown.
    pub fn ending(&self) -> Option<&Ending> {
        let piece = self.scene.piece();
        let is_shown = self.last_piece() == Some(piece) && self.frame + 1 == self.frames(piece);
        self.tape.ending().filter(|_| is_shown)
    }

    /// The time used, up to and including this piece.
    pub fn think(&self) -> Option<Duration> {
        self.ending().map(|ending| ending.think).or(self.tape.answers(self.scene.piece()).1)
    }

    /// Where the piece that is shown comes to rest, unless the game is cut short first.
    pub fn landing(&self) -> Option<Landing> {
        Landing::after(&self.scene.game, self.answers())
    }

    pub fn picture(&self) -> Picture<'_> {
        let (answers, landing, mut game) =
            (self.answers(), self.landing().map(|landing| landing.pose), self.scene.game.clone());
        let applied = if self.is_by_ticks() { self.frame } else { self.frame / GLIDE_FRAMES };
        answers[..applied].iter().for_each(|answer| _ = answer.apply(&mut game));
        let piece = match (answers.get(applied), landing) {
            (Some(Answer::Placement(_)), Some(landing)) if self.frame > 0 => {
                glide(game.view().falling(), landing, self.frame)
            }
            _ => active(&game),
        };
        Picture {
            stack: &self.scene.stack,
            piece: (game.end() != Some(End::PieceLimit)).then_some(piece),
            landing: landing.filter(|_| self.ending().is_none()),
            game,
        }
    }

    fn answers(&self) -> &[Answer] {
        self.tape.answers(self.scene.piece()).0
    }
}

fn active(game: &Game) -> Pose {
    Pose::new(game, game.view().falling())
}

/// The piece is turned and shifted in frame 1, and then gathers speed until the last.
fn glide(start: Falling, landing: Pose, frame: usize) -> Pose {
    let top = if start.position.row < 0 { -(landing.shape.height() as i32) } else { 0 };
    let (gone, whole) = (frame as i32 - 1, GLIDE_FRAMES as i32 - 2);
    let row = top + (landing.position.row - top) * gone * gone / (whole * whole);
    Pose { position: Position::new(row, landing.position.column), ..landing }
}
