//! Makes any contestant a bot that speaks the Tetris Bot Protocol on the standard streams.
//!
//! A front end expects its answer at once. So the contestant thinks as soon as it has been told of
//! a whole position, and its move is kept until it is asked for.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsFd;

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde_json::{Value, json};
use tetris_common::bad_input;
use tetris_common::text::printable;
use tetris_player::{Clock, Forfeit};
use tetris_sdk::versus::{Field, Move, PREVIEWS, Piece, View};

use crate::player::tbp::messages::{self, FrontendMessage, Randomizer, Start};
use crate::runner::versus::Adaptor;
use crate::runner::{Confine, Job, detach_streams, with_player};

const MAX_LINE_BYTES: u64 = 1 << 20;

/// A game as a front end has described it.
struct Position {
    field: Field,
    hold: Option<Piece>,
    /// From the current piece on.
    queue: Vec<Piece>,
    /// After the queue. It is empty if the next piece can be any.
    bag: Vec<Piece>,
    has_bags: bool,
    /// How much of the queue the front end showed at the start.
    usual_length: usize,
    suggestion: Option<Option<Move>>,
}

impl Position {
    fn new(start: &Start) -> Self {
        let pieces = |list: &[messages::Piece]| Vec::from_iter(list.iter().map(|piece| piece.0));
        let bag = match &start.randomizer {
            Randomizer::SevenBag { bag_state } => Some(pieces(bag_state)),
            Randomizer::Unknown => None,
        };
        Self {
            field: Field {
                board: start.board(),
                combo: start.combo,
                back_to_back: start.back_to_back,
            },
            hold: start.hold.map(|piece| piece.0),
            queue: pieces(&start.queue),
            has_bags: bag.is_some(),
            bag: bag.unwrap_or_default(),
            usual_length: start.queue.len().min(1 + PREVIEWS),
            suggestion: None,
        }
    }

    fn add(&mut self, piece: Piece) {
        if self.has_bags && self.bag.is_empty() {
            self.bag = Piece::ALL.into();
        }
        self.bag.retain(|&left| left != piece);
        self.suggestion.take_if(|_| self.queue.len() <= PREVIEWS);
        self.queue.push(piece);
    }

    fn play(&mut self, played: Move) -> Result<(), &'static str> {
        if self.queue.is_empty() || !self.field.board.fits(played.location) {
            return Err("the move in `play` does not fit the game");
        }
        let current = self.queue.remove(0);
        if current != played.location.piece && self.hold.replace(current).is_none() {
            self.queue.drain(..self.queue.len().min(1));
        }
        self.field.play(played);
        self.suggestion = None;
        Ok(())
    }

    /// The protocol tells neither of garbage that waits nor of the opponent.
    fn view(&self) -> Option<View> {
        let (mut view, (&piece, queue)) = (View::default(), self.queue.split_first()?);
        let (shown, hidden) = queue.split_at(queue.len().min(PREVIEWS));
        (view.field, view.piece, view.hold, view.queue) =
            (self.field, piece, self.hold, shown.into());
        view.bag =
            if hidden.is_empty() && !self.bag.is_empty() { &self.bag } else { Piece::ALL }.into();
        self.field.board.spawn(piece).map(|_| view)
    }

    fn think(&mut self, adaptor: &mut Adaptor, clock: &mut Clock) -> Result<Option<Move>, Forfeit> {
        if self.suggestion.is_none() {
            self.suggestion =
                Some(self.view().map(|view| adaptor.answer(view, clock)).transpose()?);
        }
        Ok(self.suggestion.flatten())
    }
}

/// Answers until `quit` or the end of the input. What the contestant prints goes to standard error.
pub fn serve(name: &str, author: &str, job: &Job) -> Result<()> {
    let mut input = BufReader::new(File::from(io::stdin().as_fd().try_clone_to_owned()?));
    let mut output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let mut send = move |message: Value| output.write_all(format!("{message}\n").as_bytes());
    detach_streams()?;
    let blame = |why: &dyn std::fmt::Display| bad_input!("{}: {why}", printable(name));
    with_player(job, Confine::Process, |loaded, mut clock| {
        let mut loaded = loaded.map_err(|refusal| blame(&refusal))?;
        let (mut adaptor, mut position) = (Adaptor::new(loaded.player()), None::<Position>);
        let failed = |Forfeit(_, reason)| blame(&printable(&reason));
        adaptor.init(&mut clock).map_err(failed)?;
        send(
            json!({"type": "info", "name": name, "version": job.version.id, "author": author, "features": []}),
        )?;
        for number in 1.. {
            let mut line = Vec::new();
            if input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? == 0 {
                break;
            }
            let refuse =
                |why: &str| bad_input!("standard input, line {number}: {}", printable(why));
            let message = match line.trim_ascii() {
                [] => FrontendMessage::Unknown,
                line => serde_json::from_slice(line).map_err(|error| {
                    refuse(&format!("this is no message of the Tetris Bot Protocol ({error})"))
                })?,
            };
            match (message, &mut position) {
                (FrontendMessage::Rules { .. }, _) => send(json!({"type": "ready"}))?,
                (FrontendMessage::Start(start), _) => position = Some(Position::new(&start)),
                (FrontendMessage::Stop, _) => position = None,
                (FrontendMessage::Quit, _) => break,
                (FrontendMessage::NewPiece { piece }, Some(position)) => position.add(piece.0),
                (FrontendMessage::Play { r#move }, Some(position)) => {
                    position.play(r#move.into()).map_err(refuse)?
                }
                (FrontendMessage::Suggest, Some(position)) => {
                    let moves = position.think(&mut adaptor, &mut clock).map_err(failed)?;
                    send(
                        json!({"type": "suggestion", "moves": Vec::from_iter(moves.map(messages::Move::from))}),
                    )?;
                }
                _ => {}
            }
            let mut waiting = [PollFd::new(input.get_ref(), PollFlags::IN)];
            let is_idle = input.buffer().is_empty()
                && poll(&mut waiting, Some(&Timespec::default())) == Ok(0);
            if let Some(position) =
                position.as_mut().filter(|it| is_idle && it.queue.len() >= it.usual_length)
            {
                position.think(&mut adaptor, &mut clock).map_err(failed)?;
            }
        }
        Ok(())
    })
}
