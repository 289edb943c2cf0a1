//! `arena play`: a person's game, which a contestant can take over and hand back.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use tetris_engine::common::text::{self, grouped};
use tetris_engine::model::spec::SEED_LIMIT;
use tetris_engine::runner::Job;
use tetris_sdk::{End, Move};

use super::bests::Bests;
use super::feed::{Ending, Source};
use super::hand::Hand;
use super::lane::Lane;
use super::page::{Hint, Page, Pane, in_words, score_in_words};
use super::playback::Playback;
use super::scene::{Picture, Scene};
use super::terminal::{self, App, Key};
use crate::output::words;

const HELP: &[Hint] = &[
    ("← →", "move"),
    ("↑", "turn clockwise"),
    ("z", "turn counter-clockwise"),
    ("↓", "fall a row"),
    ("space", "drop"),
    ("a", "automatic or manual mode"),
    ("+ -", "speed, in automatic mode"),
    ("p", "pause"),
    ("r", "restart"),
    ("q", "quit"),
];

enum Mode {
    /// With the time at which the piece next falls a row; `None` while paused.
    Manual(Box<Hand>, Option<Instant>),
    Automatic(Playback),
}

pub struct Play {
    /// What the contestant plays when it takes over.
    job: Job,
    bot: String,
    /// Whether a restart deals the same pieces again.
    is_seed_fixed: bool,
    mode: Mode,
    bests: Bests,
    /// Whether the contestant has had a hand in this game.
    was_helped: bool,
    /// Why it last had to hand the game back, and whether that is still news.
    fault: Option<(Ending, bool)>,
    shows_help: bool,
}

impl Play {
    pub fn new(job: Job, bot: String, is_seed_fixed: bool, db: PathBuf) -> Result<Self> {
        Ok(Self {
            mode: new_game(&job, Instant::now()),
            bests: Bests::read(db, &job.scenario)?,
            job,
            bot,
            is_seed_fixed,
            was_helped: false,
            fault: None,
            shows_help: false,
        })
    }

    /// Plays until the user quits, and returns a line on the last game.
    pub fn run(mut self) -> Result<String> {
        let ran = terminal::run(&mut self);
        self.keep_score();
        self.fault.iter().for_each(|(ending, _)| ending.report(&self.bot));
        if let Some(error) = &self.bests.failure {
            crate::warn!("a personal best was not stored: {error:#}");
        }
        ran?;
        let remark = match (self.was_helped, self.bests.is_new) {
            (true, _) => format!(", with the help of {}", text::printable(&self.bot)),
            (false, true) => ": a personal best".into(),
            (false, false) => String::new(),
        };
        Ok(format!("{}{remark}", score_in_words(self.picture().game.score())))
    }

    fn picture(&self) -> Picture<'_> {
        match &self.mode {
            Mode::Manual(hand, _) => hand.picture(),
            Mode::Automatic(playback) => playback.lanes[0].picture(),
        }
    }

    fn end(&self) -> Option<End> {
        match &self.mode {
            Mode::Manual(hand, _) => hand.end(),
            Mode::Automatic(playback) => playback.lanes[0].ending().map(|ending| ending.end),
        }
    }

    fn is_paused(&self) -> bool {
        match &self.mode {
            Mode::Manual(_, next_row) => next_row.is_none(),
            Mode::Automatic(playback) => playback.is_paused(),
        }
    }

    fn resume(&mut self, now: Instant) {
        self.fault.iter_mut().for_each(|(_, is_news)| *is_news = false);
        match &mut self.mode {
            Mode::Manual(hand, next_row) => *next_row = Some(now + hand.row_time()),
            Mode::Automatic(playback) => playback.resume(now),
        }
    }

    /// Only points that were earned before any help count.
    fn keep_score(&mut self) {
        if let (Mode::Manual(hand, _), false) = (&self.mode, self.was_helped) {
            self.bests.offer(hand.score());
        }
    }

    /// The new mode starts paused.
    fn switch_mode(&mut self) {
        self.keep_score();
        self.was_helped = true;
        self.mode = match &self.mode {
            Mode::Manual(hand, _) => {
                let lane = Lane::new(Source::Live(self.job.clone()), hand.scene().clone());
                Mode::Automatic(Playback::new(vec![lane]))
            }
            Mode::Automatic(playback) => {
                let lane = &playback.lanes[0];
                let hand = Hand::in_mid_fall(lane.picture().game, lane.scene().clone());
                Mode::Manual(Box::new(hand), None)
            }
        };
    }

    fn restart(&mut self, now: Instant) {
        self.keep_score();
        self.job.seed = (self.job.seed + u64::from(!self.is_seed_fixed)) % SEED_LIMIT;
        (self.mode, self.was_helped, self.bests.is_new) = (new_game(&self.job, now), false, false);
        self.resume(now);
    }

    fn make(&mut self, wanted: Move, now: Instant) {
        if let Mode::Manual(hand, Some(next_row)) = &mut self.mode {
            if hand.make(wanted) {
                *next_row = now + hand.row_time();
            }
            if hand.end().is_some() {
                self.keep_score();
                self.pause();
            }
        }
    }

    fn banner(&self) -> Vec<String> {
        match self.end() {
            Some(end) => {
                let is_best = self.bests.is_new && !self.was_helped;
                let why = if is_best { "personal best!".into() } else { in_words(end) };
                vec!["GAME OVER".into(), why, "r restarts".into()]
            }
            None if self.is_paused() => vec!["PAUSED".into(), "p resumes".into()],
            None => Vec::new(),
        }
    }
}

fn new_game(job: &Job, now: Instant) -> Mode {
    let hand = Hand::new(Scene::of(job.scenario.game(job.seed)));
    let next_row = now + hand.row_time();
    Mode::Manual(Box::new(hand), Some(next_row))
}

impl App for Play {
    fn press(&mut self, key: Key, now: Instant) {
        if std::mem::take(&mut self.shows_help) {
            return;
        }
        let (is_over, is_paused) = (self.end().is_some(), self.is_paused());
        match (key, &mut self.mode) {
            (Key::Char('+' | '='), Mode::Automatic(playback)) => playback.change_speed(1),
            (Key::Char('-'), Mode::Automatic(playback)) => playback.change_speed(-1),
            (Key::Char('?'), _) => {
                self.pause();
                self.shows_help = true;
            }
            (Key::Char('r'), _) => self.restart(now),
            _ if is_over => {}
            (Key::Char('p') | Key::Escape, _) if is_paused => self.resume(now),
            (Key::Char('p') | Key::Escape, _) => self.pause(),
            (Key::Char('a') | Key::Tab, _) => {
                self.switch_mode();
                self.resume(now);
            }
            (Key::Left, _) => self.make(Move::Left, now),
            (Key::Right, _) => self.make(Move::Right, now),
            (Key::Up, _) => self.make(Move::Clockwise, now),
            (Key::Char('z'), _) => self.make(Move::CounterClockwise, now),
            (Key::Down, _) => self.make(Move::None, now),
            (Key::Char(' '), _) => self.make(Move::Drop, now),
            _ => {}
        }
    }

    fn pause(&mut self) {
        match &mut self.mode {
            Mode::Manual(_, next_row) => *next_row = None,
            Mode::Automatic(playback) => playback.pause(),
        }
    }

    fn advance(&mut self, now: Instant) -> Result<Option<Instant>> {
        match &mut self.mode {
            Mode::Manual(_, Some(next_row)) if *next_row <= now => self.make(Move::None, now),
            Mode::Manual(..) => {}
            Mode::Automatic(playback) => {
                playback.advance(now)?;
                // A contestant that gives up has not ended the game, so the person may go on.
                let lane = &playback.lanes[0];
                if let Some(ending) = lane.ending().filter(|_| lane.picture().game.end().is_none())
                {
                    self.fault = Some((ending.clone(), true));
                    self.switch_mode();
                }
            }
        }
        Ok(match &self.mode {
            Mode::Manual(_, next_row) => *next_row,
            Mode::Automatic(playback) => playback.due(now),
        })
    }

    fn page(&self) -> Page<'_> {
        let (name, status, mut hints) = match &self.mode {
            Mode::Manual(..) => (
                "you",
                "manual".into(),
                vec![("← →", "move"), ("↑", "turn"), ("space", "drop"), ("a", "auto")],
            ),
            Mode::Automatic(playback) => (
                &*self.bot,
                format!("automatic {}", playback.speed()),
                vec![("a", "manual"), ("+ -", "speed")],
            ),
        };
        hints.extend([("p", "pause"), ("r", "restart")]);
        let (picture, fault) = (self.picture(), self.fault.as_ref().filter(|fault| fault.1));
        Page {
            title: format!("Tetris: {}", words::counted(picture.game.score().points, "point")),
            heading: format!("{}, seed {}", words::settings(&self.bests.scenario), self.job.seed),
            panes: vec![Pane {
                name,
                picture,
                figures: vec![("your best", grouped(self.bests.points))],
                banner: self.banner(),
                end: None,
                ranking: None,
                is_ranking_current: false,
            }],
            candidates: 0,
            status,
            hints,
            help: self.shows_help.then_some(HELP),
            notice: fault.map(|(ending, _)| ending.account(&self.bot)),
        }
    }
}
