//! Questions to a confined program, a line each way, under a time limit.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use crate::model::spec::Limits;
use crate::sandbox::Confined;

const LONGEST_ANSWER: u64 = 16 << 20;
/// Waiting is counted in slices, so that a suspension of the arena counts as only one.
const SLICE: Duration = Duration::from_millis(50);

/// Dropping it kills the program.
pub struct Conversation {
    program: Confined,
    questions: Sender<String>,
    answers: Receiver<String>,
}

/// Why there is no answer. The conversation is then over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Silence {
    TimedOut,
    /// How the program ended, to be read after a subject.
    Ended(String),
}

impl Conversation {
    pub fn start(words: &[String], folder: &Path) -> Result<Self> {
        let mut program = Confined::spawn(words, folder, Limits::default().memory, Stdio::null())?;
        let streams = program.stdin.take().zip(program.stdout.take());
        let (mut input, output) = streams.context("the program has no streams")?;
        let (questions, asked) = crossbeam_channel::unbounded::<String>();
        let (answered, answers) = crossbeam_channel::unbounded();
        // Both writing and reading can block for as long as the program lives.
        let relay = move || {
            let mut output = BufReader::new(output);
            for question in asked {
                let mut line = Vec::new();
                input.write_all(question.as_bytes()).ok()?;
                (&mut output).take(LONGEST_ANSWER).read_until(b'\n', &mut line).ok()?;
                answered
                    .send(String::from_utf8_lossy(line.strip_suffix(b"\n")?).into_owned())
                    .ok()?;
            }
            Some(())
        };
        std::thread::Builder::new().spawn(relay).context("cannot start a thread")?;
        Ok(Self { program, questions, answers })
    }

    pub fn ask(&mut self, question: &str, patience: Duration) -> Result<String, Silence> {
        let _ = self.questions.send(format!("{question}\n"));
        for _ in 0..patience.as_millis().div_ceil(SLICE.as_millis()) {
            match self.answers.recv_timeout(SLICE) {
                Ok(answer) => return Ok(answer),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    let end = self.program.exit(Duration::from_secs(2));
                    return Err(Silence::Ended(end.unwrap_or_else(|| "stopped answering".into())));
                }
            }
        }
        Err(Silence::TimedOut)
    }
}
