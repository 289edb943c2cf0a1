//! `arena play`: a person's game, which a contestant can take over and hand back.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use tetris_common::text::{self, grouped};
use tetris_engine::model::spec::{SEED_LIMIT, Scenario};
use tetris_engine::runner::Job;
use tetris_engine::words;
use tetris_grader::Disagreement;
use tetris_sdk::{End, Move};

use super::bests::Bests;
use super::feed::{Ending, GameSource};
use super::homework::{StudentMethods, drawing_lines};
use super::lane::Lane;
use super::manual::ManualGame;
use super::page::{Hint, Page, Pane, in_words, score_in_words};
use super::playback::Playback;
use super::scene::{Picture, Scene};
use super::terminal::{self, App, Key};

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
    Manual(Box<ManualGame>, Option<Instant>),
    Automatic(Playback),
}

/// Where the game starts, and starts again.
enum Start {
    /// On an empty board. With a fixed seed, a restart deals the same pieces again.
    Empty { is_seed_fixed: bool, bests: Bests },
    /// At a position of a watched game.
    Position(Scene),
}

pub struct Play {
    scenario: Scenario,
    seed: u64,
    /// What the contestant plays when it takes over, if it can be run.
    job: Option<Job>,
    bot: String,
    start: Start,
    mode: Mode,
    /// Whether the contestant has played a part of this game.
    was_helped: bool,
    /// Why it last had to hand the game back, and whether that is still news.
    fault: Option<(Ending, bool)>,
    shows_help: bool,
    student: Option<StudentMethods>,
    /// The last wrong answer of the student's methods, and whether it is on the screen.
    disagreement: Option<(Disagreement, bool)>,
    /// A failure while a key was handled, which ends the program.
    failure: Option<anyhow::Error>,
}

impl Play {
    pub fn new(job: Job, bot: String, is_seed_fixed: bool, db: PathBuf) -> Result<Self> {
        let start = Start::Empty { is_seed_fixed, bests: Bests::read(db, &job.scenario)? };
        let student = StudentMethods::start(&job)?;
        let mut play =
            Self { student, ..Self::paused(&GameSource::Live(job.clone()), Some(job), bot, start) };
        play.resume(Instant::now());
        Ok(play)
    }

    /// A paused game from the piece that this lane shows. It earns no personal best.
    pub fn taking_over(lane: &Lane, job: Option<Job>, bot: String) -> Self {
        Self::paused(lane.source(), job, bot, Start::Position(lane.scene().clone()))
    }

    fn paused(source: &GameSource, job: Option<Job>, bot: String, start: Start) -> Self {
        // No clock runs for a person.
        let (scenario, seed) = (source.scenario().untimed(), source.seed());
        let mode = start.mode(&scenario, seed);
        Self {
            scenario,
            seed,
            job,
            bot,
            start,
            mode,
            was_helped: false,
            fault: None,
            shows_help: false,
            student: None,
            disagreement: None,
            failure: None,
        }
    }

    fn bests(&self) -> Option<&Bests> {
        match &self.start {
            Start::Empty { bests, .. } => Some(bests),
            Start::Position(_) => None,
        }
    }

    fn shown_disagreement(&self) -> Option<&Disagreement> {
        self.disagreement.as_ref().filter(|(_, is_shown)| *is_shown).map(|(found, _)| found)
    }

    fn is_new_best(&self) -> bool {
        self.bests().is_some_and(|bests| bests.is_new)
    }

    /// Plays until the user quits, and returns a line on the last game.
    pub fn run(mut self) -> Result<String> {
        let ran = terminal::run(&mut self);
        self.keep_score();
        self.fault.iter().for_each(|(ending, _)| ending.report(&self.bot));
        if let Some((found, _)) = &self.disagreement {
            crate::note!(
                "{}. {}\n{}",
                found.title,
                found.explanation,
                drawing_lines(found).join("\n")
            );
        }
        if let Some(error) = self.bests().and_then(|bests| bests.failure.as_ref()) {
            crate::warn!("a personal best was not stored: {error:#}");
        }
        ran?;
        let remark = match (self.was_helped, self.is_new_best()) {
            (true, _) => format!(", with the help of {}", text::printable(&self.bot)),
            (false, true) => ": a personal best".into(),
            (false, false) => String::new(),
        };
        Ok(format!("{}{remark}", score_in_words(self.picture().game.score())))
    }

    fn picture(&self) -> Picture<'_> {
        match &self.mode {
            Mode::Manual(manual, _) => manual.picture(),
            Mode::Automatic(playback) => playback.lanes[0].picture(),
        }
    }

    fn end(&self) -> Option<End> {
        match &self.mode {
            Mode::Manual(manual, _) => manual.end(),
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
        self.disagreement.iter_mut().for_each(|(_, is_shown)| *is_shown = false);
        match &mut self.mode {
            Mode::Manual(manual, next_row) => *next_row = Some(now + manual.row_time()),
            Mode::Automatic(playback) => playback.resume(now),
        }
    }

    /// Only points that were earned before any help count.
    fn keep_score(&mut self) {
        if let (Mode::Manual(manual, _), Start::Empty { bests, .. }) = (&self.mode, &mut self.start)
            && !self.was_helped
        {
            bests.offer(manual.score());
        }
    }

    /// The new mode starts paused.
    fn switch_mode(&mut self) {
        let Some(job) = self.job.clone() else { return };
        self.keep_score();
        self.was_helped = true;
        self.mode = match &self.mode {
            Mode::Manual(manual, _) => {
                let lane = Lane::new(
                    GameSource::Live(Job { seed: self.seed, ..job }),
                    manual.scene().clone(),
                );
                Mode::Automatic(Playback::new(vec![lane]))
            }
            Mode::Automatic(playback) => {
                let lane = &playback.lanes[0];
                let manual = ManualGame::in_mid_fall(lane.picture().game, lane.scene().clone());
                Mode::Manual(Box::new(manual), None)
            }
        };
    }

    fn restart(&mut self, now: Instant) {
        self.student.iter_mut().for_each(StudentMethods::restart);
        self.keep_score();
        if let Start::Empty { is_seed_fixed, bests } = &mut self.start {
            self.seed = (self.seed + u64::from(!*is_seed_fixed)) % SEED_LIMIT;
            bests.is_new = false;
        }
        (self.mode, self.was_helped) = (self.start.mode(&self.scenario, self.seed), false);
        self.resume(now);
    }

    fn make(&mut self, wanted: Move, now: Instant) {
        let Mode::Manual(manual, Some(next_row)) = &mut self.mode else { return };
        let piece = manual.score().pieces;
        if manual.make(wanted) {
            *next_row = now + manual.row_time();
        }
        let asked = self.student.as_mut().map(|student| student.ask(piece, manual.calls()));
        if manual.end().is_some() {
            self.keep_score();
            self.pause();
        }
        match asked.transpose().map(Option::flatten) {
            Ok(None) => {}
            Ok(Some(found)) => {
                self.disagreement = Some((found, true));
                self.pause();
            }
            Err(error) => self.failure = Some(error),
        }
    }

    fn banner(&self) -> Vec<String> {
        match self.end() {
            Some(end) => {
                let is_best = self.is_new_best() && !self.was_helped;
                let why = if is_best { "personal best!".into() } else { in_words(end) };
                vec!["GAME OVER".into(), why, "r restarts".into()]
            }
            None if self.is_paused() => vec!["PAUSED".into(), "p resumes".into()],
            None => Vec::new(),
        }
    }
}

impl Start {
    /// A paused game.
    fn mode(&self, scenario: &Scenario, seed: u64) -> Mode {
        let scene = match self {
            Self::Empty { .. } => Scene::new(scenario.game(seed)),
            Self::Position(scene) => scene.clone(),
        };
        Mode::Manual(Box::new(ManualGame::new(scene)), None)
    }
}

impl App for Play {
    type Page<'a> = Page<'a>;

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
            (Key::Char('p') | Key::Escape, _) if is_over => {
                self.disagreement.iter_mut().for_each(|(_, is_shown)| *is_shown = false);
            }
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
        self.failure.take().map_or(Ok(()), Err)?;
        Ok(match &self.mode {
            Mode::Manual(_, next_row) => *next_row,
            Mode::Automatic(playback) => playback.due(now),
        })
    }

    fn page(&self) -> Page<'_> {
        let (name, status, mut hints) = match &self.mode {
            Mode::Manual(..) => (
                "you",
                match self.student {
                    Some(_) => "manual, on your methods".into(),
                    None => "manual".into(),
                },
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
            title: format!(
                "Tetris: {}",
                tetris_common::text::counted(picture.game.score().points, "point")
            ),
            heading: format!("{}, seed {}", words::settings(&self.scenario), self.seed),
            panes: vec![Pane {
                name,
                picture,
                figures: Vec::from_iter(self.bests().map(|it| ("your best", grouped(it.points)))),
                banner: self.banner(),
                end: None,
                ranking: None,
                is_ranking_current: false,
                details: None,
            }],
            candidates: 0,
            status,
            hints,
            help: self.shows_help.then_some(HELP),
            disagreement: self.shown_disagreement(),
            notice: fault.map(|(ending, _)| ending.account(&self.bot)),
        }
    }
}
