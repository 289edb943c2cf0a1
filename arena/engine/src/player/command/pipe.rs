//! A command that is asked one line and answers one line.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::ChildStdout;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tetris_common::host_failure;
use tetris_player::{Charge, Clock, Fault, LoadError, Refusal};
use tetris_sandbox::{Confined, Exit};

use super::answer::quoted;
use super::meter::Meter;

pub const MAX_LINE_BYTES: usize = 1 << 20;
/// The output closes a moment before the exit status is there.
const EXIT_WAIT: Duration = Duration::from_millis(700);

pub struct Pipe {
    command: Confined,
    output: BufReader<ChildStdout>,
    line: Vec<u8>,
    /// From the first call of a timed game.
    meter: Option<Meter>,
}

impl Pipe {
    pub fn new(mut command: Confined) -> Self {
        let output = BufReader::new(command.stdout.take().expect("it is piped"));
        Self { command, output, line: Vec::new(), meter: None }
    }

    /// One round trip, which is all that `clock` is charged. `kind` names the message in a fault.
    pub fn ask(
        &mut self,
        kind: &str,
        message: &[u8],
        clock: Option<&mut Clock>,
    ) -> Result<&[u8], Fault> {
        // After a call that is off the clock, a new meter leaves that call's work out.
        let (keeper, mut meter) = (self.command.keeper_id(), self.meter.take());
        let mut round_trip = || {
            self.send(message);
            self.listen();
        };
        match clock {
            Some(clock) if clock.is_timed() && cfg!(target_os = "linux") => {
                let running = meter.get_or_insert_with(|| Meter::start(keeper));
                clock.charge_measured(round_trip, |wall| running.charge(wall));
                self.meter = meter;
            }
            Some(clock) => clock.charge(round_trip),
            None => round_trip(),
        }
        self.answer(kind)
    }

    /// Also closes the command's input. It may then exit with status 0 instead of answering.
    pub fn ask_last(&mut self, kind: &str, message: &[u8]) -> Result<Option<&[u8]>, Fault> {
        self.send(message);
        self.command.stdin = None;
        self.listen();
        if self.line.is_empty() && self.command.exit(EXIT_WAIT).is_none_or(Exit::is_clean) {
            return Ok(None);
        }
        self.answer(kind).map(Some)
    }

    /// The error for a command that did not get ready.
    pub fn blame(&mut self, refusal: Refusal) -> LoadError {
        match self.command.exit(Duration::ZERO) {
            Some(exit @ Exit::NotLoaded) => host_failure!("a command {exit}").into(),
            _ => refusal.into(),
        }
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        self.meter.iter_mut().filter(|_| !is_paused).for_each(Meter::resume);
        self.command.set_paused(is_paused);
    }

    /// What the command is charged for the wall time that has just passed, outside any round trip.
    pub fn measure(&mut self, wall: Duration) -> Charge {
        let keeper = self.command.keeper_id();
        match cfg!(target_os = "linux") {
            true => self.meter.get_or_insert_with(|| Meter::start(keeper)).charge(wall),
            false => Charge { time: wall, ..Charge::default() },
        }
    }

    /// The next line, or `None` if it is not whole by the deadline. `kind` names what is awaited.
    pub fn receive(
        &mut self,
        kind: &str,
        deadline: Option<Instant>,
    ) -> Result<Option<&[u8]>, Fault> {
        if self.line.ends_with(b"\n") {
            self.line.clear();
        }
        while !self.line.ends_with(b"\n") {
            let left = deadline.map(|it| it.saturating_duration_since(Instant::now()));
            let left = left.and_then(|left| Timespec::try_from(left).ok());
            let mut output = [PollFd::new(self.output.get_ref(), PollFlags::IN)];
            if self.output.buffer().is_empty() && poll(&mut output, left.as_ref()) == Ok(0) {
                return Ok(None);
            }
            let ready = self.output.fill_buf().map_or(0, <[u8]>::len);
            let most = ready.min(MAX_LINE_BYTES - self.line.len()) as u64;
            if (&mut self.output).take(most).read_until(b'\n', &mut self.line).unwrap_or(0) == 0 {
                break;
            }
        }
        self.answer(kind).map(Some)
    }

    pub fn send(&mut self, message: &[u8]) {
        // If the command has gone, its last words or its exit status say more than this error.
        if self.command.stdin.as_mut().is_some_and(|input| input.write_all(message).is_err()) {
            self.command.stdin = None;
        }
    }

    /// Reads to a line's end, to the limit, or to the end of the output.
    fn listen(&mut self) {
        self.line.clear();
        let _ = (&mut self.output).take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut self.line);
    }

    fn answer(&mut self, kind: &str) -> Result<&[u8], Fault> {
        if self.line.ends_with(b"\n") {
            return Ok(&self.line);
        }
        if self.line.len() == MAX_LINE_BYTES {
            return Err(Fault(format!(
                "its answer to `{kind}` is a line of more than {} MiB, which begins {}",
                MAX_LINE_BYTES >> 20,
                quoted(&self.line)
            )));
        }
        let exit = self.command.exit(EXIT_WAIT);
        let exit = exit.map_or("closed its standard output".into(), |exit| exit.to_string());
        let unfinished = match &self.line[..] {
            [] => String::new(),
            line => format!("; it left {} without a line break", quoted(line)),
        };
        Err(Fault(format!("it {exit} before it answered `{kind}`{unfinished}")))
    }
}
