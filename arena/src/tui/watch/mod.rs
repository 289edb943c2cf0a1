//! `arena watch`: contestants live, or a stored game.

mod actions;
mod contestant;

use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use tetris_common::text::{self, grouped};
use tetris_engine::words;

use self::contestant::Contestant;
use super::feed::GameSource;
use super::follower::Follower;
use super::lane::Lane;
use super::page::{Details, Hint, Page, Pane, in_words, score_in_words};
use super::play::Play;
use super::playback::Playback;
use super::reload::Reload;
use super::terminal::{self, App, Key};

pub use self::contestant::Watched;

const PAGE_STEP: i64 = 100;
/// How often the screen looks for the result of another thread, while it waits for one.
const POLL_EVERY: Duration = Duration::from_millis(20);

const HELP: &[Hint] = &[
    ("space", "pause or resume"),
    ("← →", "a tick back or on"),
    ("↑ ↓", "a piece back or on"),
    ("PgUp PgDn", "100 pieces back or on"),
    ("Home, s", "the start"),
    ("End, e", "the end"),
    ("g", "where the game went wrong"),
    ("+ -", "speed"),
    ("w", "save the position to a file"),
    ("m", "play on by hand, and return"),
    ("r", "reload an edited contestant here"),
    ("c", "hide or show the candidates"),
    ("tab", "each contestant alone, then all"),
    ("q", "quit"),
];

pub struct Watch {
    playback: Playback,
    /// One for every lane.
    contestants: Vec<Contestant>,
    db: PathBuf,
    candidates: usize,
    shows_candidates: bool,
    shows_help: bool,
    /// The lane that has the screen to itself.
    alone: Option<usize>,
    /// The result of the last key, until the next one.
    message: Option<String>,
    /// Whether the end is sought only to find where the game went wrong.
    seeks_trouble: bool,
    reload: Option<Reload>,
    /// A person's game from the position, which has the screen while it lasts.
    by_hand: Option<Play>,
}

impl Watch {
    /// The games share a scenario and a seed, and there is at least one.
    pub fn new(games: Vec<Watched>, candidates: usize, is_paused: bool, db: PathBuf) -> Self {
        let (mut contestants, mut lanes) = (Vec::new(), Vec::new());
        for Watched { source, mut contestant } in games {
            contestant.start_followers(&source, candidates > 0);
            contestants.push(contestant);
            lanes.push(Lane::from_the_start(source));
        }
        let mut playback = Playback::new(lanes);
        if !is_paused {
            playback.resume(Instant::now());
        }
        Self {
            playback,
            contestants,
            db,
            candidates,
            shows_candidates: true,
            shows_help: false,
            alone: None,
            message: None,
            seeks_trouble: false,
            reload: None,
            by_hand: None,
        }
    }

    /// Runs until the user quits, and returns a line on each game as it was last seen.
    pub fn run(mut self) -> Result<Vec<String>> {
        terminal::run(&mut self)?;
        let line = |(lane, Contestant { name, .. }): (&Lane, &Contestant)| {
            lane.ending().inspect(|ending| ending.report(name));
            let end = lane.ending().map_or("so far".into(), |ending| in_words(ending.end));
            let score = score_in_words(lane.picture().game.score());
            format!("{}: {score} ({end})", text::printable(name))
        };
        Ok(self.playback.lanes.iter().zip(&self.contestants).map(line).collect())
    }

    /// The lanes that are on the screen.
    fn shown(&self) -> Range<usize> {
        self.alone.map_or(0..self.contestants.len(), |index| index..index + 1)
    }

    /// The lane whose position the keys act on.
    fn focus(&self) -> usize {
        self.shown().start
    }

    fn focused_lane(&self) -> &Lane {
        &self.playback.lanes[self.focus()]
    }

    fn pane(&self, index: usize) -> Pane<'_> {
        let lane = &self.playback.lanes[index];
        let (picture, Contestant { name, rater, printer, .. }) =
            (lane.picture(), &self.contestants[index]);
        let mut figures = Vec::new();
        if lane.is_by_ticks() {
            figures.push(("ticks", grouped(picture.game.score().ticks)));
        }
        let clock = |think: Duration| ("clock", format!("{:.1} ms", think.as_secs_f64() * 1e3));
        figures.extend(lane.think().map(clock));
        let ranking = rater.as_ref().and_then(Follower::latest).filter(|_| self.shows_candidates);
        let reprinted =
            printer.as_ref().and_then(Follower::latest).filter(|it| it.is_of(lane.scene()));
        let piece = lane.scene().piece();
        let printed = reprinted.map_or(lane.tape.output.get(piece), |it| it.output.as_ref());
        Pane {
            name,
            picture,
            figures,
            banner: Vec::new(),
            end: lane.ending().map(|ending| ending.end),
            is_ranking_current: ranking.is_some_and(|ranking| ranking.is_of(lane.scene())),
            ranking,
            details: Some(Details { heights: &lane.tape.graph, piece, printed }),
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
            return Some(ending.account(&self.contestants[index].name));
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
    type Page<'a> = Page<'a>;

    fn press(&mut self, key: Key, now: Instant) {
        if let Some(play) = &mut self.by_hand {
            match key {
                Key::Char('m') => self.by_hand = None,
                _ => play.press(key, now),
            }
            return;
        }
        if std::mem::take(&mut self.shows_help) {
            return;
        }
        self.message = None;
        let was_seeking_trouble = std::mem::take(&mut self.seeks_trouble);
        if matches!(key, Key::Char('w' | 'm' | 'r')) {
            self.playback.halt();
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
            Key::PageUp => playback.step_pieces(-PAGE_STEP),
            Key::PageDown => playback.step_pieces(PAGE_STEP),
            Key::Home | Key::Char('s') => playback.go_to_start(),
            Key::End | Key::Char('e') => playback.go_to_end(),
            Key::Char('+' | '=') => playback.change_speed(1),
            Key::Char('-') => playback.change_speed(-1),
            Key::Char('g') if was_seeking_trouble => self.message = self.go_to_trouble(),
            Key::Char('g') => {
                playback.go_to_end();
                self.seeks_trouble = true;
                self.message = Some("Finding the end; g again searches the game so far.".into());
            }
            Key::Char('w') => self.message = Some(self.save_position()),
            Key::Char('r') => self.message = Some(self.start_reload()),
            Key::Char('m') => {
                let Contestant { name, job, .. } = &self.contestants[self.focus()];
                self.by_hand =
                    Some(Play::taking_over(self.focused_lane(), job.clone(), name.clone()));
            }
            Key::Char('c') => self.shows_candidates ^= true,
            Key::Char('?') => {
                playback.pause();
                self.shows_help = true;
            }
            Key::Tab => {
                let next = self.alone.map_or(0, |index| index + 1);
                self.alone = (next < self.contestants.len()).then_some(next);
            }
            Key::Char(_) => {}
        }
    }

    fn pause(&mut self) {
        self.by_hand.iter_mut().for_each(Play::pause);
        self.playback.pause();
    }

    fn advance(&mut self, now: Instant) -> Result<Option<Instant>> {
        if let Some(play) = &mut self.by_hand {
            return play.advance(now);
        }
        if let Some(result) = self.reload.as_ref().and_then(Reload::result) {
            self.reload = None;
            let message = result.map(|versions| self.finish_reload(versions));
            self.message = Some(message.unwrap_or_else(|error| format!("{error:#}")));
        }
        self.playback.advance(now)?;
        if self.seeks_trouble && self.focused_lane().tape.ending().is_some() {
            (self.seeks_trouble, self.message) = (false, self.go_to_trouble());
            self.playback.advance(now)?;
        }
        let mut is_waiting = self.reload.is_some();
        if !self.playback.is_seeking_the_end() {
            for (contestant, lane) in self.contestants.iter_mut().zip(&mut self.playback.lanes) {
                is_waiting |= lane.read_ahead(now)?;
                let rater = contestant.rater.as_mut().filter(|_| self.shows_candidates);
                for follower in rater.into_iter().chain(&mut contestant.printer) {
                    follower.follow(lane);
                    is_waiting |= follower.is_waiting();
                }
            }
        }
        Ok(self.playback.due(now).into_iter().chain(is_waiting.then(|| now + POLL_EVERY)).min())
    }

    fn page(&self) -> Page<'_> {
        if let Some(play) = &self.by_hand {
            let mut page = play.page();
            page.hints.insert(0, ("m", "return"));
            return page;
        }
        let shown = self.shown();
        let panes: Vec<_> = shown.clone().map(|index| self.pane(index)).collect();
        let points =
            |pane: &Pane| format!("{} {}", pane.name, grouped(pane.picture.game.score().points));
        let source = self.playback.lanes[0].source();
        let mut heading = format!("{}, seed {}", words::settings(source.scenario()), source.seed());
        if let GameSource::Stored { game, .. } = source {
            heading = format!("game {}: {heading}", game.id);
        }
        let space = if self.playback.is_paused() { "play" } else { "pause" };
        let mut hints = vec![("space", space), ("← →", "tick"), ("↑ ↓", "piece"), ("+ -", "speed")];
        hints.extend([("g", "trouble"), ("w", "save"), ("m", "by hand"), ("r", "reload")]);
        hints.extend([("End", "end"), ("Home", "start"), ("c", "candidates")]);
        if self.contestants.len() > 1 {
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
            disagreement: None,
            notice: self
                .message
                .clone()
                .or_else(|| shown.rev().find_map(|index| self.notice(index))),
        }
    }
}
