//! Moves through one or more games in step, so that all show the same piece.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::lane::{Lane, Moment};

/// Each speed's name, and its frames a second.
const SPEEDS: [(&str, u32); 9] = [
    ("¼×", 3),
    ("½×", 6),
    ("1×", 12),
    ("2×", 24),
    ("4×", 48),
    ("8×", 96),
    ("32×", 384),
    ("128×", 1536),
    ("1024×", 12288),
];
const NORMAL_SPEED: usize = 2;
/// The screen is drawn no more often than this, and keys wait no longer.
const REFRESH: Duration = Duration::from_millis(33);
const THE_END: u64 = u64::MAX;

pub struct Playback {
    pub lanes: Vec<Lane>,
    at: Moment,
    /// What has been asked for but is not yet shown: first a piece, then some frames.
    goal: Option<u64>,
    frames_due: u64,
    speed: usize,
    /// When the next frame is due; `None` while paused.
    next_frame: Option<Instant>,
}

impl Playback {
    /// It starts paused. The lanes are at the same piece.
    pub fn new(lanes: Vec<Lane>) -> Self {
        let at = Moment { piece: lanes[0].scene().piece(), frame: 0 };
        let goal = Some(at.piece);
        Self { lanes, at, goal, frames_due: 0, speed: NORMAL_SPEED, next_frame: None }
    }

    pub fn is_paused(&self) -> bool {
        self.next_frame.is_none()
    }

    pub fn is_over(&self) -> bool {
        self.lanes.iter().all(|lane| lane.ending().is_some())
    }

    /// Whether a contestant has yet to give the answers that are to be shown.
    pub fn is_waiting(&self) -> bool {
        self.goal.is_some() || self.frames_due > 0
    }

    pub fn is_seeking_the_end(&self) -> bool {
        self.goal == Some(THE_END)
    }

    pub fn speed(&self) -> &'static str {
        SPEEDS[self.speed].0
    }

    pub fn change_speed(&mut self, by: isize) {
        self.speed = self.speed.saturating_add_signed(by).min(SPEEDS.len() - 1);
    }

    pub fn resume(&mut self, now: Instant) {
        self.next_frame = Some(now + self.frame_time());
    }

    pub fn pause(&mut self) {
        if self.next_frame.take().is_some() {
            self.frames_due = 0;
        }
        self.goal.take_if(|goal| *goal == THE_END);
    }

    pub fn tick_forward(&mut self) {
        if !self.lanes[0].is_by_ticks() {
            return self.step_pieces(1);
        }
        self.pause();
        self.frames_due += 1;
    }

    pub fn tick_back(&mut self) {
        if !self.lanes[0].is_by_ticks() {
            return self.step_pieces(-1);
        }
        self.halt();
        self.goal = None;
        if self.frames_due > 0 {
            self.frames_due -= 1;
        } else if self.at.frame > 0 {
            self.at.frame -= 1;
        } else if self.at.piece > self.first_piece() {
            self.go_to(self.at.piece - 1);
            self.at.frame = self.frames().saturating_sub(1);
        }
    }

    /// The first step back is to the start of the piece that is falling.
    pub fn step_pieces(&mut self, by: i64) {
        self.halt();
        let is_falling = self.goal.is_none() && self.at.frame > 0;
        let by = by + i64::from(by < 0 && is_falling);
        let goal = self.goal.unwrap_or(self.at.piece).saturating_add_signed(by);
        (self.goal, self.frames_due) = (Some(goal), 0);
    }

    /// A game whose opening is no longer kept is played or read again.
    pub fn go_to_start(&mut self) {
        self.pause();
        for lane in self.lanes.iter_mut().filter(|lane| lane.tape.pieces().start > 0) {
            *lane = Lane::from_the_start(lane.source().clone());
        }
        (self.at, self.goal, self.frames_due) = (Moment::default(), Some(0), 0);
    }

    /// Goes to the start of this piece, or as near to it as the tapes allow.
    pub fn go_to_piece(&mut self, piece: u64) {
        self.pause();
        (self.goal, self.frames_due) = (Some(piece), 0);
    }

    pub fn go_to_end(&mut self) {
        self.pause();
        self.goal = Some(THE_END);
    }

    /// When [`advance`](Self::advance) next has something to do.
    pub fn due(&self, now: Instant) -> Option<Instant> {
        if self.is_waiting() { Some(now) } else { self.next_frame.map(|at| at.max(now + REFRESH)) }
    }

    /// Shows what is due. It waits a moment at most for answers that have not come.
    pub fn advance(&mut self, now: Instant) -> Result<()> {
        if let Some(due) = self.next_frame.filter(|&due| due <= now) {
            // Time that was lost to a slow contestant or a busy machine is not made up.
            let due = due.max(now.checked_sub(3 * REFRESH).unwrap_or(due));
            let frames = (now - due).div_duration_f64(self.frame_time()) as u32 + 1;
            self.next_frame = Some(due + self.frame_time() * frames);
            self.frames_due = frames.into();
        }
        self.catch_up(now + REFRESH)
    }

    /// Pauses, and first takes the steps that earlier keys have asked for.
    pub fn halt(&mut self) {
        self.pause();
        // With no time to wait it reads no feed, so it cannot fail.
        let _ = self.catch_up(Instant::now());
    }

    fn catch_up(&mut self, deadline: Instant) -> Result<()> {
        if let Some(goal) = self.goal {
            if self.fetch(goal, deadline)? {
                self.goal = None;
            }
            self.go_to(goal);
        }
        while self.goal.is_none() && self.frames_due > 0 && self.next(deadline)? {
            self.frames_due -= 1;
        }
        self.lanes.iter_mut().for_each(|lane| lane.show(self.at));
        if self.is_over() {
            (self.next_frame, self.frames_due) = (None, 0);
        }
        Ok(())
    }

    fn frame_time(&self) -> Duration {
        Duration::from_secs(1) / SPEEDS[self.speed].1
    }

    fn frames(&self) -> usize {
        self.lanes.iter().map(|lane| lane.frames(self.at.piece)).max().unwrap_or_default()
    }

    fn first_piece(&self) -> u64 {
        self.lanes.iter().map(|lane| lane.tape.pieces().start).max().unwrap_or_default()
    }

    /// Says whether it could go on by a frame, or had no need to.
    fn next(&mut self, deadline: Instant) -> Result<bool> {
        if self.at.frame + 1 < self.frames() {
            self.at.frame += 1;
        } else if self.fetch(self.at.piece + 1, deadline)? {
            self.go_to(self.at.piece + 1);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Says whether every lane has this piece, or has ended. The lane that is furthest behind is
    /// served first, so that none forgets what another has yet to reach.
    fn fetch(&mut self, piece: u64, deadline: Instant) -> Result<bool> {
        loop {
            let going = self.lanes.iter_mut().filter(|lane| lane.tape.ending().is_none());
            let behind = going.filter(|lane| lane.tape.pieces().end <= piece);
            let Some(lane) = behind.min_by_key(|lane| lane.tape.pieces().end) else {
                return Ok(true);
            };
            if Instant::now() >= deadline {
                return Ok(false);
            }
            lane.fetch(deadline)?;
        }
    }

    /// Goes as near to the start of this piece as the tapes allow; past the last, to the very end.
    fn go_to(&mut self, wanted: u64) {
        let going = self.lanes.iter().filter(|lane| lane.tape.ending().is_none());
        let known = going.map(|lane| lane.tape.pieces().end.saturating_sub(1)).min();
        let last = self.lanes.iter().filter_map(Lane::last_piece).max();
        let mut piece = wanted.min(known.or(last).unwrap_or_default()).max(self.first_piece());
        if let Some(gap) = self.lanes[0].tape.gap_at(piece).filter(|gap| gap.contains(&piece)) {
            piece = if wanted > self.at.piece { gap.end } else { gap.start - 1 };
        }
        self.at = Moment { piece, frame: 0 };
        if known.is_none() && last < Some(wanted) {
            self.at.frame = self.frames().saturating_sub(1);
        }
    }
}
