//! Plays a bot that speaks the Tetris Bot Protocol.
//!
//! Such a bot thinks between messages. So it is told what has happened, left to run for the piece's
//! time, and then asked. The time that its answer takes comes out of its next turns.

pub mod messages;

use std::time::{Duration, Instant};

use serde::Deserialize;
use tetris_player::{Abilities, Clock, Fault, Forfeit, LoadError, Params, Player, Refusal};
use tetris_sandbox::Confined;
use tetris_sdk::versus::{self, Field, View};
use tetris_sdk::{End, Game};

use self::messages::{BotMessage, FrontendMessage, Piece, Start};
use super::command::answer::quoted;
use super::command::pipe::{MAX_LINE_BYTES, Pipe};
use crate::model::spec::VERSUS_PIECE_TIME;

/// A bot forfeits once its answers have put it this far behind its time.
const MAX_DEBT: Duration = Duration::from_millis(250);
/// However far behind a bot is, it has this part of its time before it is asked.
const LEAST_SHARE: u32 = 10;
/// In one turn, besides the answer.
const MAX_MESSAGES: usize = 1000;

struct Bot {
    pipe: Pipe,
    /// What the bot expects after its last move, unless it must be started afresh.
    expected: Option<Expected>,
    is_started: bool,
    debt: Duration,
    /// The lines and the bytes that it has sent in this turn.
    received: (usize, usize),
}

struct Expected {
    played: messages::Move,
    field: Field,
    new_pieces: usize,
}

/// Waits until the bot is ready. The worker stops one that overstays.
pub fn start(command: Confined, params: &Params) -> Result<Box<dyn Player>, LoadError> {
    if let Some((key, _)) = params.first() {
        let reason = "the Tetris Bot Protocol has no params; give the command arguments instead";
        return Err(Refusal::of_param(key, reason).into());
    }
    let pipe = Pipe::new(command);
    let mut bot =
        Bot { pipe, expected: None, is_started: false, debt: Duration::ZERO, received: (0, 0) };
    match bot.greet() {
        Ok(()) => Ok(Box::new(bot)),
        Err(Fault(message)) => Err(bot.pipe.blame(Refusal::new(message))),
    }
}

impl Bot {
    fn greet(&mut self) -> Result<(), Fault> {
        while !matches!(self.receive("info", None)?, Some(BotMessage::Info)) {}
        self.send([FrontendMessage::Rules { randomizer: "seven_bag".into() }]);
        while !matches!(self.receive("rules", None)?, Some(BotMessage::Ready)) {}
        Ok(())
    }

    /// In one write, so that a bot finds all that belongs together.
    fn send(&mut self, messages: impl IntoIterator<Item = FrontendMessage>) {
        let line = |message| serde_json::to_string(&message).expect("it is plain data") + "\n";
        self.pipe.send(messages.into_iter().map(line).collect::<String>().as_bytes());
    }

    /// `None` at the deadline. A line that is no message, such as a bot's own log, is `Unknown`.
    fn receive(
        &mut self,
        kind: &str,
        deadline: Option<Instant>,
    ) -> Result<Option<BotMessage>, Fault> {
        let Some(line) = self.pipe.receive(kind, deadline)? else { return Ok(None) };
        self.received = (self.received.0 + 1, self.received.1 + line.len());
        if self.received.0 > MAX_MESSAGES || self.received.1 > MAX_LINE_BYTES {
            return Err(Fault(format!(
                "it flooded its output with more than {MAX_MESSAGES} lines or {} MiB in one turn, such as {}",
                MAX_LINE_BYTES >> 20,
                quoted(line)
            )));
        }
        let value: serde_json::Value = serde_json::from_slice(line).unwrap_or_default();
        match BotMessage::deserialize(&value) {
            Ok(BotMessage::Error { reason }) => {
                Err(Fault(format!("it reported the error {}", quoted(reason.as_bytes()))))
            }
            Err(_) if value["type"] == "suggestion" => {
                Err(Fault(format!("its suggestion has no list of `moves`: {}", quoted(line))))
            }
            message => Ok(Some(message.unwrap_or(BotMessage::Unknown))),
        }
    }

    /// The protocol has no message for garbage, so a board that the bot cannot foresee is a new start.
    fn news(&mut self, view: &View) -> Vec<FrontendMessage> {
        match self.expected.take().filter(|expected| expected.field == view.field) {
            Some(Expected { played, new_pieces, .. }) => {
                let new = view.queue[view.queue.len() - new_pieces..].iter();
                let new = new.map(|&piece| FrontendMessage::NewPiece { piece: Piece(piece) });
                [FrontendMessage::Play { r#move: played }].into_iter().chain(new).collect()
            }
            None => {
                let stop =
                    std::mem::replace(&mut self.is_started, true).then_some(FrontendMessage::Stop);
                stop.into_iter().chain([FrontendMessage::Start(Start::new(view))]).collect()
            }
        }
    }

    /// Lets the bot run for this time, not counting the time that other programs hold its core, or
    /// until it sends a suggestion if one `is_awaited`. Returns the time that it had.
    fn run(
        &mut self,
        time: Duration,
        is_awaited: bool,
        clock: &mut Clock,
    ) -> Result<(Duration, Option<Vec<serde_json::Value>>), Fault> {
        let (mut used, mut found) = (Duration::ZERO, None);
        while found.is_none() && used < time - time / 20 {
            let start = Instant::now();
            while let Some(message) = self.receive("suggest", Some(start + (time - used)))? {
                if let (BotMessage::Suggestion { moves }, true) = (message, is_awaited) {
                    found = Some(moves);
                    break;
                }
            }
            let charge = self.pipe.measure(start.elapsed());
            used += charge.time;
            clock.charge_measured(|| {}, |_| charge);
        }
        Ok((used, found))
    }
}

impl Player for Bot {
    fn abilities(&self) -> Abilities {
        Abilities { versus: true, ..Abilities::default() }
    }

    fn init(&mut self, _: &Game, _: &mut Clock) -> Result<(), Fault> {
        self.pipe.measure(Duration::ZERO);
        Ok(())
    }

    fn versus(&mut self, view: &View, clock: &mut Clock) -> Result<versus::Move, Forfeit> {
        let (time, news) = (clock.piece_budget().unwrap_or(VERSUS_PIECE_TIME), self.news(view));
        self.received = (0, 0);
        self.send(news);
        let (thought, _) =
            self.run(time.saturating_sub(self.debt).max(time / LEAST_SHARE), false, clock)?;
        self.send([FrontendMessage::Suggest]);
        let (answered, moves) =
            self.run((time + MAX_DEBT).saturating_sub(self.debt + thought), true, clock)?;
        self.debt = (self.debt + thought + answered).saturating_sub(time);
        // Its debt is the judge of its time, and not the clock.
        clock.begin_piece();

        let moves = moves.ok_or_else(|| {
            let most = humantime::format_duration(MAX_DEBT);
            Forfeit(
                End::OutOfTime,
                format!("it answered `suggest` too late, and fell {most} behind its time"),
            )
        })?;
        let mut offered = moves.iter().filter_map(|one| messages::Move::deserialize(one).ok());
        let legal = offered.find_map(|played| Some((played, view.legal(played.into())?)));
        let (played, legal) = legal.ok_or_else(|| {
            let first = moves.first().map(|first| format!("; the first was {first}"));
            let reason = format!("it suggested no legal move{}", first.unwrap_or_default());
            Forfeit(End::IllegalPlacement, reason)
        })?;
        // With the spin that it claimed, so that a bot which was given another is started afresh.
        let mut field = view.field;
        field.play(played.into());
        let new_pieces = 1 + usize::from(view.hold.is_none() && legal.location.piece != view.piece);
        self.expected = Some(Expected { played, field, new_pieces });
        Ok(legal)
    }

    fn set_paused(&mut self, is_paused: bool) {
        self.pipe.set_paused(is_paused);
    }

    fn term(&mut self, _: &Game) -> Result<(), Fault> {
        self.send([FrontendMessage::Stop, FrontendMessage::Quit]);
        Ok(())
    }
}
