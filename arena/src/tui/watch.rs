//! `arena watch`: contestants live, or a stored game.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use tetris_engine::common::text::{self, grouped};
use tetris_engine::model::spec::RecordMode;
use tetris_engine::runner::Job;
use tetris_engine::sandbox;
use tetris_engine::store::{Store, StoredGame};

use super::candidates::Ranker;
use super::feed::Source;
use super::lane::Lane;
use super::page::{Hint, Page, Pane, in_words, score_in_words};
use super::playback::Playback;
use super::terminal::{self, App, Key};
use crate::console::Console;
use crate::output::words;
use crate::warn;

const LEAP: i64 = 100;
const LOOK_FOR_RATINGS_EVERY: Duration = Duration::from_millis(20);

const HELP: &[Hint] = &[
    ("space", "pause or resume"),
    ("← →", "a tick back or on"),
    ("↑ ↓", "a piece back or on"),
    ("PgUp PgDn", "100 pieces back or on"),
    ("Home, s", "the start"),
    ("End, e", "the end"),
    ("+ -", "speed"),
    ("c", "hide or show the candidates"),
    ("tab", "each contestant alone, then all"),
    ("q", "quit"),
];

/// A game to watch.
pub struct Watched {
    name: String,
    source: Source,
    /// Who rates its candidates, if anyone can.
    rater: Option<Job>,
}

impl Watched {
    pub fn live(name: String, job: Job) -> Self {
        Self { name, source: Source::Live(job.clone()), rater: Some(job) }
    }

    /// With `is_rated`, the version that played the game is run again, confined as ever.
    pub fn stored(store: &Store, game: StoredGame, is_rated: bool) -> Self {
        let rater = is_rated.then(|| store.version(&game.version)).and_then(|version| {
            let version =
                version.inspect_err(|why| warn!("no candidates are shown: {why:#}")).ok()?;
            sandbox::warn_of_missing_guards(&Console);
            let (version, scenario) = (Arc::new(version), Arc::new(game.scenario.clone()));
            let (seed, limits) = (game.seed, game.limits);
            Some(Job { version, scenario, seed, limits, record: RecordMode::Ends })
        });
        let name = game.contestant.clone();
        Self { name, source: Source::Stored { db: store.path().into(), game: game.into() }, rater }
    }
}

pub struct Watch {
    playback: Playback,
    /// One of each for every lane.
    names: Vec<String>,
    rankers: Vec<Option<Ranker>>,
    candidates: usize,
    shows_candidates: bool,
    shows_help: bool,
    /// The lane that has the screen to itself.
    alone: Option<usize>,
}

impl Watch {
    /// The games share a scenario and a seed, and there is at least one.
    pub fn new(games: Vec<Watched>, candidates: usize, is_paused: bool) -> Self {
        let (mut names, mut lanes, mut rankers) = (Vec::new(), Vec::new(), Vec::new());
        for Watched { name, source, rater } in games {
            names.push(name);
            lanes.push(Lane::from_the_start(source));
            rankers.push(rater.filter(|_| candidates > 0).map(Ranker::new));
        }
        let mut playback = Playback::new(lanes);
        if !is_paused {
            playback.resume(Instant::now());
        }
        let (shows_candidates, shows_help) = (true, false);
        Self { playback, names, rankers, candidates, shows_candidates, shows_help, alone: None }
    }

    /// Runs until the user quits, and returns a line on each game as it was last seen.
    pub fn run(mut self) -> Result<Vec<String>> {
        terminal::run(&mut self)?;
        let line = |(lane, name): (&Lane, &String)| {
            lane.ending().inspect(|ending| ending.report(name));
            let end = lane.ending().map_or("so far".into(), |ending| in_words(ending.end));
            let score = score_in_words(lane.picture().game.score());
            format!("{}: {score} ({end})", text::printable(name))
        };
        Ok(self.playback.lanes.iter().zip(&self.names).map(line).collect())
    }

    fn pane(&self, index: usize) -> Pane<'_> {
        let lane = &self.playback.lanes[index];
        let (picture, ranker) = (lane.picture(), self.rankers[index].as_ref());
        let mut figures = Vec::new();
        if lane.is_by_ticks() {
            figures.push(("ticks", grouped(picture.game.score().ticks)));
        }
        let clock = |think: Duration| ("clock", format!("{:.1} ms", think.as_secs_f64() * 1e3));
        figures.extend(lane.think().map(clock));
        let ranking = ranker.and_then(Ranker::latest).filter(|_| self.shows_candidates);
        Pane {
            name: &self.names[index],
            picture,
            figures,
            banner: Vec::new(),
            end: lane.ending().map(|ending| ending.end),
            is_ranking_current: ranking.is_some_and(|ranking| ranking.is_of(lane.scene())),
            ranking,
        }
    }

    fn status(&self) -> String {
        let playback = &self.playback;
        let state = match () {
            () if playback.is_seeking_the_end() => "to the end",
            () if playback.is_over() => "over",
            () if playback.is_waiting() => "waiting",
            () if playback.is_paused() => "paused",
            () => "playing",
        };
        format!("{state} {}", playback.speed())
    }

    fn notice(&self, index: usize) -> Option<String> {
        let lane = &self.playback.lanes[index];
        if let Some(ending) = lane.ending().filter(|ending| ending.detail.is_some()) {
            return Some(ending.account(&self.names[index]));
        }
        // For a few pieces, so that it can be read while the game plays.
        let piece = lane.scene().piece();
        let gap = (0..8).find_map(|ago| lane.tape.gap_at(piece.checked_sub(ago)?))?;
        let [first, last] = [gap.start + 1, gap.end].map(grouped);
        Some(format!(
            "Pieces {first} to {last} were not kept; `arena run --record full` keeps all."
        ))
    }
}

impl App for Watch {
    fn press(&mut self, key: Key, now: Instant) {
        if std::mem::take(&mut self.shows_help) {
            return;
        }
        let playback = &mut self.playback;
        match key {
            Key::Char(' ' | 'p') if playback.is_paused() && !playback.is_seeking_the_end() => {
                playback.resume(now);
            }
            Key::Char(' ' | 'p') | Key::Escape => playback.pause(),
            Key::Left => playback.tick_back(),
            Key::Right => playback.tick_forward(),
            Key::Up => playback.step_pieces(-1),
            Key::Down => playback.step_pieces(1),
            Key::PageUp => playback.step_pieces(-LEAP),
            Key::PageDown => playback.step_pieces(LEAP),
            Key::Home | Key::Char('s') => playback.go_to_start(),
            Key::End | Key::Char('e') => playback.go_to_end(),
            Key::Char('+' | '=') => playback.change_speed(1),
            Key::Char('-') => playback.change_speed(-1),
            Key::Char('c') => self.shows_candidates ^= true,
            Key::Char('?') => {
                playback.pause();
                self.shows_help = true;
            }
            Key::Tab => {
                let next = self.alone.map_or(0, |index| index + 1);
                self.alone = (next < self.names.len()).then_some(next);
            }
            Key::Char(_) => {}
        }
    }

    fn pause(&mut self) {
        self.playback.pause();
    }

    fn advance(&mut self, now: Instant) -> Result<Option<Instant>> {
        self.playback.advance(now)?;
        let mut due = self.playback.due(now);
        if self.shows_candidates && !self.playback.is_seeking_the_end() {
            for (ranker, lane) in self.rankers.iter_mut().zip(&self.playback.lanes) {
                let Some(ranker) = ranker else { continue };
                ranker.follow(lane);
                let look = ranker.is_waiting().then(|| now + LOOK_FOR_RATINGS_EVERY);
                due = due.into_iter().chain(look).min();
            }
        }
        Ok(due)
    }

    fn page(&self) -> Page<'_> {
        let shown = self.alone.map_or(0..self.names.len(), |index| index..index + 1);
        let panes: Vec<_> = shown.clone().map(|index| self.pane(index)).collect();
        let points =
            |pane: &Pane| format!("{} {}", pane.name, grouped(pane.picture.game.score().points));
        let source = self.playback.lanes[0].source();
        let mut heading = format!("{}, seed {}", words::settings(source.scenario()), source.seed());
        if let Source::Stored { game, .. } = source {
            heading = format!("game {}: {heading}", game.id);
        }
        let space = if self.playback.is_paused() { "play" } else { "pause" };
        let mut hints = vec![("space", space), ("← →", "tick"), ("↑ ↓", "piece"), ("+ -", "speed")];
        hints.extend([("End", "end"), ("Home", "start"), ("c", "candidates")]);
        if self.names.len() > 1 {
            hints.insert(3, ("tab", "zoom"));
        }
        Page {
            title: format!("Tetris: {}", panes.iter().map(points).collect::<Vec<_>>().join(", ")),
            heading,
            panes,
            candidates: self.candidates,
            status: self.status(),
            hints,
            help: self.shows_help.then_some(HELP),
            notice: shown.rev().find_map(|index| self.notice(index)),
        }
    }
}
