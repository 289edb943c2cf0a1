//! `command` contestants: JSON lines on a program's standard streams, as `docs/protocol.md` has it.

pub(super) mod answer;
mod message;
mod meter;
pub(super) mod pipe;

use tetris_player::{
    Abilities, Answer, Clock, Fault, Forfeit, LoadError, Params, Player, Refusal, RuleSet,
};
use tetris_sandbox::Confined;
use tetris_sdk::{Game, Move, Placement, View, versus};

use self::answer::{Level, Ready};
use self::message::Writer;
use self::pipe::Pipe;

const VERSION: u32 = 1;

/// Greets the command, and waits until it is ready. The worker stops everything that overstays, so
/// nothing here needs a timeout.
pub fn start(
    command: Confined,
    params: &Params,
    rules: RuleSet,
) -> Result<Box<dyn Player>, LoadError> {
    let (mut pipe, mut writer) = (Pipe::new(command), Writer::default());
    let line = pipe.ask("hello", writer.hello(rules, params), None);
    match line.map_err(|Fault(message)| Refusal::new(message)).and_then(answer::ready) {
        Ok(ready) => Ok(Box::new(Remote { pipe, writer, ready, watched: None })),
        Err(refusal) => Err(pipe.blame(refusal)),
    }
}

struct Remote {
    pipe: Pipe,
    writer: Writer,
    ready: Ready,
    /// For `arena watch`: a piece's number, and the answer to `rate` for that piece.
    watched: Option<(u64, Result<Ratings, Fault>)>,
}

type Ratings = Vec<(Placement, f64)>;

impl Remote {
    /// Asks about the active piece. The message is made before the clock starts.
    fn ask(&mut self, kind: &str, view: &View, clock: Option<&mut Clock>) -> Result<&[u8], Fault> {
        if let Some((_, Err(fault))) = &self.watched {
            return Err(fault.clone());
        }
        let with_candidates = kind == "rate" || self.ready.candidates && view.is_new_piece();
        let with_slides = kind != "rate" && self.ready.reachable && view.is_new_piece();
        let to_go_ms = clock.as_deref().map_or(tetris_sdk::abi::UNTIMED as u64, Clock::to_go_ms);
        self.pipe.ask(
            kind,
            self.writer.view(kind, view, to_go_ms, [with_candidates, with_slides]),
            clock,
        )
    }

    fn ratings(&mut self, view: &View, clock: Option<&mut Clock>) -> Result<Ratings, Fault> {
        let ratings = answer::ratings(self.ask("rate", view, clock)?, view.candidates().count())?;
        Ok(view.candidates().map(|candidate| candidate.placement).zip(ratings).collect())
    }
}

fn rating_of(ratings: &Ratings, placement: Placement) -> f64 {
    ratings.iter().find(|(rated, _)| *rated == placement).map_or(f64::NAN, |(_, rating)| *rating)
}

impl Player for Remote {
    fn abilities(&self) -> Abilities {
        let [tick, versus] = [Level::Tick, Level::Versus].map(|level| self.ready.level == level);
        Abilities { tick, place: !tick && !versus, versus, ..Abilities::default() }
    }

    fn init(&mut self, game: &Game, clock: &mut Clock) -> Result<(), Fault> {
        let message = self.writer.init(game.view().setup(), clock.to_go_ms());
        answer::nothing("init", self.pipe.ask("init", message, Some(clock))?)
    }

    fn tick(&mut self, game: &Game, clock: &mut Clock) -> Result<Move, Fault> {
        answer::tick(self.ask("tick", &game.view(), Some(clock))?)
    }

    fn place(&mut self, game: &Game, clock: &mut Clock) -> Result<Answer, Fault> {
        let (view, may_slide) = (game.view(), self.ready.reachable);
        if self.ready.level != Level::Quality {
            return answer::place(self.ask("place", &view, Some(clock))?, may_slide);
        }
        let ratings = self.ratings(&view, Some(clock))?;
        let best = view.choose(|candidate| rating_of(&ratings, candidate.placement));
        Ok(best.into())
    }

    fn versus(&mut self, view: &versus::View, clock: &mut Clock) -> Result<versus::Move, Forfeit> {
        let line = self.pipe.ask(versus::NAME, self.writer.versus(view), Some(clock))?;
        Forfeit::unless_listed(view, answer::versus(line)?)
    }

    fn set_paused(&mut self, is_paused: bool) {
        self.pipe.set_paused(is_paused);
    }

    fn rate(&mut self, game: &Game, placement: Placement) -> Option<f64> {
        if !self.ready.rates && self.ready.level != Level::Quality {
            return None;
        }
        let piece = game.score().pieces;
        if self.watched.as_ref().is_none_or(|(rated, _)| *rated != piece) {
            self.watched = Some((piece, self.ratings(&game.view(), None)));
        }
        let ratings = self.watched.as_ref()?.1.as_ref().ok()?;
        Some(rating_of(ratings, placement)).filter(|rating| !rating.is_nan())
    }

    fn term(&mut self, game: &Game) -> Result<(), Fault> {
        match self.pipe.ask_last("term", self.writer.term(game.score().points))? {
            Some(line) => answer::nothing("term", line),
            None => Ok(()),
        }
    }
}
