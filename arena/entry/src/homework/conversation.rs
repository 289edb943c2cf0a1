//! Questions to a confined program, one line each way, under a time limit.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tetris_common::host_failure;
use tetris_sandbox::{Confined, Scratch};

use super::meter::Meter;
use crate::program::File;
use crate::support;

const MAX_ANSWER_BYTES: usize = 16 << 20;
/// For starting a runtime, before any of a student's code runs.
const START_LIMIT: Duration = Duration::from_secs(60);

/// Dropping it kills the program.
pub struct Conversation {
    /// From this moment on, every answer is too late.
    pub deadline: Option<Instant>,
    program: Confined,
    input: std::fs::File,
    output: std::fs::File,
    meter: Meter,
    /// Not in the cache, which may be deleted at any time.
    _folder: Scratch,
}

/// Why there is no answer. The conversation is then over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Silence {
    TimedOut,
    /// How the program ended, to be read after a subject.
    Ended(String),
}

impl Conversation {
    /// Runs `words` in a new folder with these files.
    ///
    /// The program must answer `greeting` before it runs anybody else's code. So a program that
    /// does not answer shows a failure of the machine, and is never a student's fault.
    pub fn start(words: &[String], files: &[File], greeting: &str, memory: u64) -> Result<Self> {
        let name = crate::file_name(words[0].as_ref());
        let failed = |why: String| {
            host_failure!(
                "cannot start {name}: {why}; check the free memory and disk space, `ulimit -n` and `ulimit -u`"
            )
        };
        let mut conversation =
            Self::spawn(words, files, memory).map_err(|error| failed(format!("{error:#}")))?;
        match conversation.ask(greeting, START_LIMIT)? {
            Ok(answer) if answer.starts_with('=') => Ok(conversation),
            Ok(_) => Err(failed("it does not work as expected".into())),
            Err(Silence::TimedOut) => Err(failed(format!("it took over {START_LIMIT:?}"))),
            Err(Silence::Ended(how)) => Err(failed(format!("it {how}"))),
        }
    }

    fn spawn(words: &[String], files: &[File], memory: u64) -> Result<Self> {
        let folder = Scratch::new()?;
        support::write(files, folder.path())?;
        let mut program = Confined::spawn(words, folder.path(), memory, Stdio::null())?;
        let (input, output) =
            program.stdin.take().zip(program.stdout.take()).expect("both are piped");
        let (input, output) = (OwnedFd::from(input), OwnedFd::from(output));
        rustix::io::ioctl_fionbio(&input, true)?;
        let meter = Meter::new(program.keeper_id());
        Ok(Self {
            deadline: None,
            program,
            input: input.into(),
            output: output.into(),
            meter,
            _folder: folder,
        })
    }

    /// The time that the program has used so far. The machine's load does not add to it.
    pub fn spent(&self) -> Duration {
        self.meter.spent()
    }

    pub fn ask(&mut self, question: &str, limit: Duration) -> Result<Result<String, Silence>> {
        let (mut answers, silence) = self.ask_all(&[question], limit)?;
        Ok(silence.map_or_else(|| Ok(answers.remove(0)), Err))
    }

    /// Sends the questions without waiting in between. Returns the answers that came, and why the
    /// next one did not. `limit` is for each answer.
    pub fn ask_all(
        &mut self,
        questions: &[&str],
        limit: Duration,
    ) -> Result<(Vec<String>, Option<Silence>)> {
        self.exchange(questions, limit)
            .map_err(|error| host_failure!("cannot talk to a confined program: {error}"))
    }

    fn exchange(
        &mut self,
        questions: &[&str],
        limit: Duration,
    ) -> io::Result<(Vec<String>, Option<Silence>)> {
        let text: String = questions.iter().flat_map(|question| [question, "\n"]).collect();
        let (mut unsent, mut line, mut answers) = (text.as_bytes(), Vec::new(), Vec::new());
        let (mut since, mut buffer) = (self.spent(), [0; 1 << 14]);
        while answers.len() < questions.len() {
            if !unsent.is_empty() {
                match self.input.write(unsent) {
                    Ok(count) => unsent = &unsent[count..],
                    Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                    // The end of its output will say what happened.
                    Err(error) if error.kind() == ErrorKind::BrokenPipe => unsent = &[],
                    Err(error) => return Err(error),
                }
            }
            if self.wait(!unsent.is_empty())? {
                let count = self.output.read(&mut buffer)?;
                if count == 0 || line.len() > MAX_ANSWER_BYTES {
                    let end =
                        self.program.exit(Duration::from_secs(if count == 0 { 10 } else { 0 }));
                    let how = end.map_or_else(|| "stopped answering".into(), |end| end.to_string());
                    return Ok((answers, Some(Silence::Ended(how))));
                }
                for part in buffer[..count].split_inclusive(|&byte| byte == b'\n') {
                    line.extend(part);
                    if line.pop_if(|byte| *byte == b'\n').is_some() {
                        answers
                            .push(String::from_utf8_lossy(&std::mem::take(&mut line)).into_owned());
                        since = self.spent();
                    }
                }
            } else if self.meter.until_next_sample().is_zero() {
                let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
                if is_late || self.spent() - since > limit {
                    return Ok((answers, Some(Silence::TimedOut)));
                }
                self.meter.sample();
            }
        }
        answers.truncate(questions.len());
        Ok((answers, None))
    }

    /// Waits until there is output, room for input, or a sample to take. True if there is output.
    fn wait(&self, has_input: bool) -> io::Result<bool> {
        let mut streams =
            [PollFd::new(&self.output, PollFlags::IN), PollFd::new(&self.input, PollFlags::OUT)];
        let timeout =
            Timespec::try_from(self.meter.until_next_sample()).map_err(io::Error::other)?;
        match poll(&mut streams[..1 + usize::from(has_input)], Some(&timeout)) {
            Err(rustix::io::Errno::INTR) => Ok(false),
            polled => Ok(polled? > 0 && !streams[0].revents().is_empty()),
        }
    }
}
