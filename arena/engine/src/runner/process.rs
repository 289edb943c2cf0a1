//! A runner process, as its worker holds it.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tetris_entry::program::Kind;
use tetris_sandbox::Scratch;

use super::ROLE;
use super::channel::{Channel, Shared};
use super::wire::{HELLO, Orders};

const OUTPUT_TAIL_BYTES: usize = 4096;
const MEASURE_SCRATCH_EVERY: Duration = Duration::from_millis(15);

/// Dropping it kills the runner.
pub struct Runner {
    child: Child,
    channel: Channel,
    /// Each is `None` once its other end is closed.
    wakeup: Option<UnixStream>,
    output: Option<PipeReader>,
    tail: VecDeque<u8>,
    /// How many bytes at the end of `tail` have not been passed on.
    unread: usize,
    first_byte: Option<u8>,
    /// How long to wait next, now that the wakeup can no longer say when the runner exits.
    nap: Duration,
    status: Option<ExitStatus>,
    /// Whether the start of the output has been dropped from `tail`.
    is_cut: bool,
    program_folder: PathBuf,
    scratch: Scratch,
    /// When the scratch folder was last measured; `None` if the contestant cannot write files.
    measured: Option<Instant>,
}

impl Runner {
    /// `prepare` sees the shared memory before the runner does.
    pub fn spawn(orders: &Orders, prepare: impl FnOnce(&Shared)) -> Result<Self> {
        let (channel, file) = Channel::create(&serde_json::to_vec(orders)?)
            .context("cannot share memory with a runner")?;
        prepare(&channel);
        let ((wakeup, far_wakeup), (output, far_output)) = (UnixStream::pair()?, io::pipe()?);
        wakeup.set_nonblocking(true)?;
        let scratch = Scratch::new()?;
        let child = tetris_sandbox::arena_as(ROLE)?
            .current_dir(scratch.path())
            .env("TMPDIR", scratch.path())
            .stdin(file)
            .stdout(OwnedFd::from(far_wakeup))
            .stderr(far_output)
            .spawn()
            .context("cannot start a runner")?;
        let (wakeup, output, nap) = (Some(wakeup), Some(output), Duration::from_micros(50));
        let program = &orders.version.program;
        Ok(Self {
            child,
            channel,
            wakeup,
            output,
            tail: VecDeque::new(),
            unread: 0,
            first_byte: None,
            nap,
            status: None,
            is_cut: false,
            program_folder: program.folder.clone(),
            scratch,
            measured: matches!(program.kind, Kind::Library | Kind::Command { .. })
                .then(Instant::now),
        })
    }

    pub fn shared(&self) -> &Shared {
        &self.channel
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Whether the runner set itself up, so that what happened next was the contestant's doing.
    pub fn said_hello(&self) -> bool {
        self.first_byte == Some(HELLO)
    }

    /// Waits until the runner rings, prints or exits, or the time is up. Says whether it has exited.
    pub fn wait(&mut self, mut most: Duration) -> io::Result<bool> {
        if self.wakeup.is_none() {
            most = most.min(self.nap);
            self.nap = most * 2;
        }
        // If it has rung and then exited, the next wait ends at once.
        let has_rung = self.listen(most)? && !most.is_zero();
        Ok(!has_rung && tetris_sandbox::has_exited(&self.child)?)
    }

    /// Whether the contestant's files pass their limit. It measures them only now and then.
    pub fn has_filled_scratch(&mut self) -> bool {
        if self.measured.is_none_or(|last| last.elapsed() < MEASURE_SCRATCH_EVERY) {
            return false;
        }
        self.measured = Some(Instant::now());
        tetris_sandbox::is_past_limit(self.scratch.path(), &[self.id()])
    }

    /// The same for a runner that has been stopped.
    pub fn left_full_scratch(&self) -> bool {
        self.measured.is_some() && tetris_sandbox::is_past_limit(self.scratch.path(), &[])
    }

    /// Says whether the runner has rung.
    fn listen(&mut self, most: Duration) -> io::Result<bool> {
        let wakeup = self.wakeup.iter().map(|wakeup| PollFd::new(wakeup, PollFlags::IN));
        let mut ends: Vec<_> = self
            .output
            .iter()
            .map(|output| PollFd::new(output, PollFlags::IN))
            .chain(wakeup)
            .collect();
        match poll(&mut ends, Timespec::try_from(most).ok().as_ref()) {
            Ok(0) | Err(rustix::io::Errno::INTR) => return Ok(false),
            ready => ready?,
        };
        let printed = self.output.is_some() && !ends[0].revents().is_empty();
        if let Some(output) = self.output.as_mut().filter(|_| printed) {
            let mut bytes = vec![0; 1 << 14];
            match output.read(&mut bytes)? {
                0 => self.output = None,
                count => {
                    self.unread += count;
                    self.tail.extend(&bytes[..count]);
                }
            }
            self.is_cut |= self.tail.len() > OUTPUT_TAIL_BYTES;
            self.tail.drain(..self.tail.len().saturating_sub(OUTPUT_TAIL_BYTES));
        }
        let mut bytes = [0; 64];
        match self.wakeup.as_mut().map(|wakeup| wakeup.read(&mut bytes)) {
            Some(Ok(1..)) => {
                self.first_byte = self.first_byte.or(Some(bytes[0]));
                return Ok(true);
            }
            Some(Err(error)) if error.kind() == io::ErrorKind::WouldBlock => {}
            _ => self.wakeup = None,
        }
        Ok(false)
    }

    /// Hands over what has been printed since the last call, or the end of it if that is long.
    pub fn pass_on_output(&mut self, reader: impl FnOnce(&[u8])) -> io::Result<()> {
        // A contestant may print without end, so this empties the pipe only once.
        const READS_PER_PIPE: usize = 5;
        for _ in 0..READS_PER_PIPE {
            let before = self.unread;
            self.listen(Duration::ZERO)?;
            if self.unread == before {
                break;
            }
        }
        let start = self.tail.len().saturating_sub(std::mem::take(&mut self.unread));
        if start < self.tail.len() {
            reader(&self.tail.make_contiguous()[start..]);
        }
        Ok(())
    }

    /// Wakes a runner that waits for its batch to be read.
    pub fn wake(&mut self) {
        if let Some(wakeup) = &mut self.wakeup {
            let _ = wakeup.write(&[0]);
        }
    }

    /// Kills whatever is left of the runner, and reads the last of its output.
    pub fn stop(&mut self) -> io::Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        tetris_sandbox::kill_group(&self.child);
        let _ = self.child.kill();
        let status = *self.status.insert(self.child.wait()?);
        // A command's keeper holds the pipe until it has killed the command.
        let (since, patience) = (Instant::now(), Duration::from_secs(1));
        while (self.output.is_some() || self.wakeup.is_some()) && since.elapsed() < patience {
            self.listen(patience)?;
        }
        Ok(status)
    }

    pub fn output(&self) -> String {
        let whole = self.tail.iter().copied().skip_while(|byte| byte & 0xc0 == 0x80);
        let text = String::from_utf8_lossy(&whole.collect::<Vec<_>>()).into_owned();
        // The cut may have fallen inside a path, whose rest would not be recognised.
        let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
        self.without_paths(if self.is_cut && first.contains('/') && !rest.is_empty() {
            rest
        } else {
            &text
        })
    }

    /// The text with paths as the contestant's author knows them, and not as they are here.
    pub fn without_paths(&self, text: &str) -> String {
        let mut text = text.to_owned();
        let home = std::env::home_dir().unwrap_or_default();
        let places = [
            (&*self.program_folder, "", "."),
            (self.scratch.path(), "$TMPDIR/", "$TMPDIR"),
            (&home, "~/", ""),
        ];
        for (folder, inside, itself) in places {
            if !text.contains('/') || folder.parent().is_none() {
                continue;
            }
            for folder in folder.canonicalize().into_iter().chain([folder.into()]) {
                let folder = folder.to_string_lossy();
                text = text
                    .replace(&format!("{folder}/./"), inside)
                    .replace(&format!("{folder}/"), inside);
                if !itself.is_empty() {
                    text = text.replace(&*folder, itself);
                }
            }
        }
        text
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}
