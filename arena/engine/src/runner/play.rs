//! The game loop. It is the same in a runner process and on a worker thread.

use std::ops::ControlFlow;
use std::ops::ControlFlow::{Break, Continue};

use serde::{Deserialize, Serialize};
use tetris_player::{self as player, Clock, Fault, Hotspot, Player};
use tetris_sdk::{End, Game, Placement, Turn};

use crate::model::outcome::Conditions;
use crate::model::record::Answer;
use crate::model::spec::by_name;
use crate::player::load::Loaded;

/// A game reports only the places that cost the most.
const MAX_HOTSPOTS: usize = 12;

/// Where a game's answers go.
pub trait Sink {
    /// `spent` is the clock's reading. Breaking off abandons the game.
    fn answered(&mut self, answer: Answer, spent: u64) -> ControlFlow<()>;

    /// A piece has locked. A sink that deals the pieces gives `game` its next ones.
    #[inline(always)]
    fn deal(&mut self, _game: &mut Game, _clock: &mut Clock) {}

    /// `InitTetris` has returned.
    fn began(&mut self, _spent: u64) {}

    fn wants_ratings(&self) -> bool {
        false
    }

    fn rated(&mut self, _ratings: &[(Placement, f64)]) {}

    /// The game is over. `TermTetris`, which may not return, is still to come.
    fn ended(&mut self, _game_end: &GameEnd, _clock: &Clock) {}
}

/// How the game loop says that a game ended. The worker's referee has the last word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameEnd {
    #[serde(with = "by_name")]
    pub end: End,
    pub detail: Option<String>,
    pub failed_after_game: bool,
    pub hotspots: Vec<Hotspot>,
}

impl GameEnd {
    pub fn new(end: End, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..Self::plain(end) }
    }

    pub fn on_load(refusal: &player::Refusal) -> Self {
        Self::new(End::Crashed, format!("on load: {}", refusal.message))
    }

    pub fn plain(end: End) -> Self {
        Self { end, detail: None, failed_after_game: false, hotspots: Vec::new() }
    }

    pub fn add(&mut self, remark: &str) {
        self.detail = Some(
            self.detail
                .take()
                .map_or_else(|| remark.into(), |detail| format!("{detail}; {remark}")),
        );
    }
}

/// Why the loop stops.
enum Halt {
    End(End),
    Illegal(player::Answer),
    Fault(Fault),
    Abandoned,
}

/// Plays a game from `InitTetris` to `TermTetris`. `None` if the sink abandoned it.
pub fn play(
    loaded: &mut Loaded,
    game: Game,
    clock: &mut Clock,
    sink: &mut impl Sink,
) -> Option<GameEnd> {
    match loaded {
        Loaded::Native(player) => Round { player, game, clock, sink }.play(),
        Loaded::Other(player) => Round { player: &mut **player, game, clock, sink }.play(),
    }
}

/// Ends a game with `TermTetris`. That may not return, so `ended` hears of the end first.
pub fn finish(
    player: &mut (impl Player + ?Sized),
    game: &Game,
    mut game_end: GameEnd,
    ended: impl FnOnce(&GameEnd),
) -> GameEnd {
    game_end.hotspots = player.hotspots().into_iter().take(MAX_HOTSPOTS).collect();
    ended(&game_end);
    if game_end.end != End::Crashed
        && let Err(Fault(detail)) = player.term(game)
    {
        game_end.add(&format!("after the game: {detail}"));
        game_end.failed_after_game = true;
    }
    game_end
}

struct Round<'a, P: ?Sized, S> {
    player: &'a mut P,
    game: Game,
    clock: &'a mut Clock,
    sink: &'a mut S,
}

impl<P: Player + ?Sized, S: Sink> Round<'_, P, S> {
    fn play(mut self) -> Option<GameEnd> {
        let Break(halt) = self.pieces();
        let game_end = match halt {
            Halt::End(end) => GameEnd::plain(end),
            Halt::Illegal(answer) => {
                GameEnd::new(End::IllegalPlacement, why_illegal(&self.game, answer))
            }
            Halt::Fault(Fault(detail)) => GameEnd::new(End::Crashed, detail),
            Halt::Abandoned => return None,
        };
        Some(finish(self.player, &self.game, game_end, |it| self.sink.ended(it, self.clock)))
    }

    fn pieces(&mut self) -> ControlFlow<Halt, std::convert::Infallible> {
        let began = self.player.init(&self.game, self.clock);
        self.in_time(began)?;
        self.sink.began(self.clock.spent());
        let by_ticks = self.game.view().setup().rules().is_played_by_ticks();
        let piloted = by_ticks && !self.player.abilities().tick;
        loop {
            if let Some(end) = self.game.end() {
                return Break(Halt::End(end));
            }
            if self.sink.wants_ratings() {
                self.rate();
            }
            self.clock.begin_piece();
            if by_ticks && !piloted {
                while !self.tick()? {}
                continue;
            }
            let (goal, answer) = self.placement()?;
            if answer.landing_row.is_some() && self.follow_route(goal, answer)? {
                continue;
            }
            if piloted {
                while !self.pilot(goal)? {}
            } else {
                self.apply(Answer::Placement(goal))?;
            }
        }
    }

    #[inline(always)]
    fn in_time<T>(&self, answer: Result<T, Fault>) -> ControlFlow<Halt, T> {
        match answer {
            Err(fault) => Break(Halt::Fault(fault)),
            Ok(_) if self.clock.is_spent() => Break(Halt::End(End::OutOfTime)),
            Ok(answer) => Continue(answer),
        }
    }

    #[inline(always)]
    fn placement(&mut self) -> ControlFlow<Halt, (Placement, player::Answer)> {
        let answer = self.player.place(&self.game, self.clock);
        let answer = self.in_time(answer)?;
        match placement(answer).filter(|&placement| self.game.allows(placement)) {
            Some(placement) => Continue((placement, answer)),
            None => Break(Halt::Illegal(answer)),
        }
    }

    /// Takes the piece to the landing row of an answer, unless it gets there by being dropped.
    #[inline(never)]
    fn follow_route(&mut self, goal: Placement, answer: player::Answer) -> ControlFlow<Halt, bool> {
        let (view, row) =
            (self.game.view(), answer.landing_row.and_then(|row| row.try_into().ok()));
        let dropped = view.board().candidate(view.setup().rules(), view.piece(), goal);
        if dropped.is_some_and(|candidate| Some(candidate.landing.row) == row) {
            return Continue(false);
        }
        let route = self.clock.charge(|| view.route(goal, row?));
        let Some(route) = self.in_time(Ok(route))? else { return Break(Halt::Illegal(answer)) };
        for step in route {
            let step = self.clock.charge(|| std::hint::black_box(step));
            self.apply(Answer::Move(self.in_time(Ok(step))?))?;
        }
        Continue(true)
    }

    /// This and the next two say whether the piece is done with.
    #[inline(always)]
    fn tick(&mut self) -> ControlFlow<Halt, bool> {
        let answer = self.player.tick(&self.game, self.clock);
        self.apply(Answer::Move(self.in_time(answer)?))
    }

    /// The pilot is on the contestant's clock, so a tick costs the same at every level.
    #[inline(always)]
    fn pilot(&mut self, goal: Placement) -> ControlFlow<Halt, bool> {
        let falling = self.game.view().falling();
        let answer =
            self.clock.charge(|| std::hint::black_box(std::hint::black_box(falling).steer(goal)));
        self.apply(Answer::Move(self.in_time(Ok(answer))?))
    }

    #[inline(always)]
    fn apply(&mut self, answer: Answer) -> ControlFlow<Halt, bool> {
        let lock = answer.apply(&mut self.game);
        self.sink.answered(answer, self.clock.spent()).map_break(|()| Halt::Abandoned)?;
        if let Some(lock) = &lock {
            self.sink.deal(&mut self.game, self.clock);
            self.player.locked(lock, &self.game);
        }
        Continue(lock.is_some() || self.game.end().is_some())
    }

    #[cold]
    fn rate(&mut self) {
        let placements = self.game.view().candidates().map(|candidate| candidate.placement);
        let rate = |placement| Some((placement, self.player.rate(&self.game, placement)?));
        let ratings: Vec<_> = placements.filter_map(rate).collect();
        self.sink.rated(&ratings);
    }
}

#[inline(always)]
pub fn placement(player::Answer { turns, column, .. }: player::Answer) -> Option<Placement> {
    Some(Placement::new(Turn::new(turns.try_into().ok()?)?, column.try_into().ok()?))
}

pub fn why_illegal(game: &Game, answer: player::Answer) -> String {
    let player::Answer { turns, column, landing_row } = answer;
    let (view, width) = (game.view(), game.board().width() as i64);
    let reason = match placement(player::Answer::new(turns, 0))
        .map(|turned| view.piece().shape(turned.turns).width() as i64)
    {
        None => "turns go from 0 to 3".into(),
        Some(span) if span > width => "turned so, it is wider than the board".into(),
        Some(span) if !(0..=width - span).contains(&column) => {
            format!("columns go from 0 to {}", width - span)
        }
        Some(_) if let Some(row) = landing_row => {
            format!("it cannot lock there with its top in row {row}")
        }
        Some(_) => "in row 0 it is not wholly on empty cells of the board".into(),
    };
    format!(
        "it answered {turns} turns and column {column} for the piece {}, but {reason}",
        view.piece()
    )
}

/// What the clock has noticed of the machine. The pool fills in the sitting.
pub fn conditions(clock: &Clock) -> Conditions {
    let [waited, refunded] = clock.waited();
    Conditions { waited, refunded, speed: clock.speed(), sitting: 0 }
}
