//! A versus game on the screen: a stored one, one between two contestants, or a person's against one.

mod bots;

use std::time::{Duration, Instant};

use anyhow::Result;
use tetris_common::bad_input;
use tetris_common::text::{counted, printable};
use tetris_engine::model::versus::{Replay, Scene};
use tetris_engine::runner::Job;
use tetris_engine::store::{Store, StoredGame};
use tetris_sdk::versus::{Move, Spin};

use self::bots::{Answers, Bots};
use super::Contender;
use super::page::Hint;
use super::terminal::{self, App, Key};

const TURN_TIME: Duration = Duration::from_millis(400);
const LOOK_EVERY: Duration = Duration::from_millis(10);
const WATCH_KEYS: &[Hint] =
    &[("space", "pause"), ("←→", "step"), ("+-", "speed"), ("home", "start"), ("end", "latest")];
const PLAY_KEYS: &[Hint] = &[
    ("←→↓", "move"),
    ("↑", "turn"),
    ("space", "drop"),
    ("c", "hold"),
    ("z", "turn back"),
    ("r", "next game"),
];

pub struct VersusPage<'a> {
    pub title: String,
    pub status: String,
    pub hints: &'static [Hint],
    pub shows_help: bool,
    pub notice: Option<&'a str>,
    pub names: &'a [String; 2],
    pub scene: &'a Scene,
    /// The piece that a person in seat 0 is moving.
    pub active: Option<tetris_sdk::versus::Location>,
}

pub struct Versus {
    names: [String; 2],
    scenes: Vec<Scene>,
    shown: usize,
    /// Why a side has forfeited.
    reasons: Vec<String>,
    live: Option<Live>,
    is_paused: bool,
    turn_time: Duration,
    next_turn: Instant,
    shows_help: bool,
}

struct Live {
    /// One for each seat; or one for seat 1, if a person plays.
    jobs: Vec<Job>,
    bots: Bots,
    /// To the turn after the last scene.
    answers: Option<Answers>,
    /// The person's piece, and whether it has been dropped.
    active: Option<(Move, bool)>,
}

impl Versus {
    fn new(names: [String; 2], scenes: Vec<Scene>, is_paused: bool) -> Self {
        let (reasons, live, turn_time, next_turn) = (Vec::new(), None, TURN_TIME, Instant::now());
        Self {
            names,
            scenes,
            shown: 0,
            reasons,
            live,
            is_paused,
            turn_time,
            next_turn,
            shows_help: false,
        }
    }

    pub fn stored(store: &Store, game: StoredGame, is_paused: bool) -> Result<Self> {
        let replay = Replay::new(&game.scenario, game.seed, store.record(game.id)?);
        let scenes = replay.and_then(Scene::all).map_err(|error| {
            bad_input!(
                "the game {} cannot be replayed ({error}); `arena verify` checks the file",
                game.id
            )
        })?;
        let other = store.other_side(&game)?;
        let mut names =
            [game.contestant.clone(), other.as_ref().map_or("?", |it| &it.contestant).into()];
        names.rotate_left(game.scenario.seat.as_ref().map_or(0, |seat| seat.number));
        let reason = |side: StoredGame| Some(format!("{}: {}", side.contestant, side.detail?));
        let reasons = [game].into_iter().chain(other).filter_map(reason).collect();
        Ok(Self { reasons, ..Self::new(names, scenes, is_paused) })
    }

    /// Two contenders meet each other, and a lone one meets a person.
    pub fn live(contenders: Vec<Contender>, is_paused: bool) -> Self {
        let mut names = contenders.iter().map(|it| it.entry.name.clone()).rev();
        let mut name = || names.next().unwrap_or("you".into());
        let (second, first) = (name(), name());
        let mut versus = Self::new([first, second], Vec::new(), is_paused);
        versus.start(contenders.into_iter().map(|it| it.job).collect());
        versus
    }

    /// Returns the lines to print once the screen is given back.
    pub fn run(mut self) -> Result<Vec<String>> {
        terminal::run(&mut self)?;
        let last = &self.scenes[self.scenes.len() - 1];
        let line = |seat: usize| {
            let (verdict, totals) =
                (last.verdict(seat).unwrap_or("stopped"), last.game.totals(seat));
            let (pieces, rows) = (counted(totals.pieces, "piece"), counted(totals.attack, "row"));
            format!("{}: {verdict} after {pieces}, with {rows} of attack", self.names[seat])
        };
        let lines = (0..2).map(line).chain(self.reasons.iter().cloned());
        Ok(lines.map(|line| printable(&line).into_owned()).collect())
    }

    fn start(&mut self, jobs: Vec<Job>) {
        (self.shown, self.scenes) =
            (0, vec![Scene::new(jobs[0].scenario.versus_game(jobs[0].seed))]);
        self.reasons.clear();
        self.live =
            Some(Live { bots: Bots::start(jobs.clone()), jobs, answers: None, active: None });
        self.begin_turn();
    }

    fn has_person(&self) -> bool {
        self.live.as_ref().is_some_and(|live| live.jobs.len() == 1)
    }

    fn begin_turn(&mut self) {
        let (has_person, game) = (self.has_person(), &self.scenes[self.scenes.len() - 1].game);
        let Some(live) = self.live.as_mut().filter(|_| !game.is_over()) else { return };
        live.bots.ask((usize::from(has_person)..2).map(|seat| game.view(seat)).collect());
        let view = game.view(0);
        let location = view.field.board.spawn(view.piece).filter(|_| has_person);
        live.active = location.map(|location| (Move { location, spin: Spin::None }, false));
    }

    /// Adds a scene, if every answer is in.
    fn finish_turn(&mut self) {
        let Some(live) = &mut self.live else { return };
        let is_moving = live.active.is_some_and(|(_, is_dropped)| !is_dropped);
        let Some(answers) = live.answers.take_if(|_| !is_moving) else { return };
        let person = live.active.take().map(|(answer, _)| Ok(answer));
        let (mut moves, last) = ([None; 2], &self.scenes[self.scenes.len() - 1]);
        for (seat, answer) in person.into_iter().chain(answers).enumerate() {
            moves[seat] = answer
                .map_err(|why| self.reasons.push(format!("{}: {why}", self.names[seat])))
                .ok();
        }
        let mut game = last.game.clone();
        let locks = game.turn(moves);
        self.scenes.push(last.after(game, &locks));
        self.begin_turn();
    }

    fn steer(&mut self, key: Key) {
        let view = self.scenes[self.shown].game.view(0);
        let Some((now, is_dropped @ false)) = self.live.as_mut().and_then(|it| it.active.as_mut())
        else {
            return;
        };
        let (board, at) = (view.field.board, now.location);
        let plain =
            |location| Some(Move { location, spin: Spin::None }).filter(|_| board.fits(location));
        let moved = match key {
            Key::Left => plain(at.moved(-1, 0)),
            Key::Right => plain(at.moved(1, 0)),
            Key::Down => plain(at.moved(0, -1)),
            Key::Up | Key::Char('x') => board.turn(at, true),
            Key::Char('z') => board.turn(at, false),
            Key::Char('c') => {
                let piece =
                    if at.piece == view.piece { view.other_piece() } else { Some(view.piece) };
                piece.and_then(|piece| board.spawn(piece)).and_then(plain)
            }
            Key::Char(' ') => {
                *is_dropped = true;
                // A piece that is already resting keeps its spin.
                plain(board.landing(at)).filter(|landed| landed.location != at)
            }
            _ => None,
        };
        *now = moved.unwrap_or(*now);
    }
}

impl App for Versus {
    type Page<'a> = VersusPage<'a>;

    fn press(&mut self, key: Key, _: Instant) {
        if std::mem::take(&mut self.shows_help) {
            return;
        }
        match key {
            Key::Char('?') => self.shows_help = true,
            Key::Char('r') if self.has_person() => {
                let jobs = self.live.take().into_iter().flat_map(|live| live.jobs);
                self.start(jobs.map(|job| Job { seed: job.seed + 1, ..job }).collect());
            }
            _ if self.has_person() => self.steer(key),
            Key::Char(' ') => self.is_paused ^= true,
            Key::Char('+' | '=') => self.turn_time = (self.turn_time / 2).max(TURN_TIME / 32),
            Key::Char('-') => self.turn_time = (self.turn_time * 2).min(TURN_TIME * 8),
            Key::Left => (self.shown, self.is_paused) = (self.shown.saturating_sub(1), true),
            Key::Right => {
                if self.shown + 1 == self.scenes.len() {
                    self.finish_turn();
                }
                (self.shown, self.is_paused) = ((self.shown + 1).min(self.scenes.len() - 1), true);
            }
            Key::Home => self.shown = 0,
            Key::End => self.shown = self.scenes.len() - 1,
            _ => {}
        }
    }

    fn pause(&mut self) {
        self.is_paused = true;
    }

    fn advance(&mut self, now: Instant) -> Result<Option<Instant>> {
        if let Some(live) = self.live.as_mut().filter(|live| live.answers.is_none()) {
            live.answers = live.bots.answers.try_recv().ok().transpose()?;
        }
        let is_running = !self.is_paused && !self.has_person();
        if self.has_person() || is_running && now >= self.next_turn {
            if self.shown + 1 == self.scenes.len() {
                self.finish_turn();
            }
            if self.shown + 1 < self.scenes.len() {
                (self.shown, self.next_turn) = (self.shown + 1, now + self.turn_time);
            }
        }
        let is_thinking = self.live.as_ref().is_some_and(|live| live.answers.is_none());
        Ok(match self.scenes[self.shown].game.is_over() {
            false if is_running => Some(self.next_turn.max(now + LOOK_EVERY)),
            false if is_thinking => Some(now + LOOK_EVERY),
            _ => None,
        })
    }

    fn page(&self) -> VersusPage<'_> {
        let (scene, has_person) = (&self.scenes[self.shown], self.has_person());
        let state = match scene.game.is_over() {
            true => "game over, ",
            false if self.is_paused && !has_person => "paused, ",
            false => "",
        };
        VersusPage {
            title: format!("{} against {}", self.names[0], self.names[1]),
            status: format!("{state}turn {}", scene.game.turns()),
            hints: if has_person { PLAY_KEYS } else { WATCH_KEYS },
            shows_help: self.shows_help,
            notice: self.reasons.first().filter(|_| scene.game.is_over()).map(String::as_str),
            names: &self.names,
            scene,
            active: self.live.as_ref().and_then(|live| live.active).map(|(now, _)| now.location),
        }
    }
}
