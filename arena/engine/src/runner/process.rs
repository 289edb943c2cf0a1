//! A runner process, as its worker holds it.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::ROLE;
use super::channel::{Channel, Shared};
use super::wire::{HELLO, Orders};
use crate::sandbox::{self, Scratch};

const OUTPUT_TAIL_BYTES: usize = 4096;

/// Dropping it kills the runner.
pub struct Runner {
    child: Child,
    channel: Channel,
    /// Each is `None` once its other end is closed.
    bell: Option<UnixStream>,
    output: Option<PipeReader>,
    tail: VecDeque<u8>,
    /// How many bytes at the end of `tail` have not been passed on.
    unread: usize,
    first_byte: Option<u8>,
    /// How long to wait next, now that the bell can no longer say when the runner exits.
    nap: Duration,
    status: Option<ExitStatus>,
    _scratch: Scratch,
}

impl Runner {
    /// `prepare` sees the shared memory before the runner does.
    pub fn spawn(orders: &Orders, prepare: impl FnOnce(&Shared)) -> Result<Self> {
        let (channel, file) = Channel::create(&serde_json::to_vec(orders)?)
            .context("cannot share memory with a runner")?;
        prepare(&channel);
        let ((bell, far_bell), (output, far_output)) = (UnixStream::pair()?, io::pipe()?);
        bell.set_nonblocking(true)?;
        let scratch = Scratch::new()?;
        let child = sandbox::arena_as(ROLE)?
            .current_dir(scratch.path())
            .env("TMPDIR", scratch.path())
            .stdin(file)
            .stdout(OwnedFd::from(far_bell))
            .stderr(far_output)
            .spawn()
            .context("cannot start a runner")?;
        let (bell, output, nap) = (Some(bell), Some(output), Duration::from_micros(50));
        Ok(Self {
            child,
            channel,
            bell,
            output,
            tail: VecDeque::new(),
            unread: 0,
            first_byte: None,
            nap,
            status: None,
            _scratch: scratch,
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
        if self.bell.is_none() {
            most = most.min(self.nap);
            self.nap = most * 2;
        }
        self.listen(most)?;
        sandbox::has_exited(&self.child)
    }

    fn listen(&mut self, most: Duration) -> io::Result<()> {
        let bell = self.bell.iter().map(|bell| PollFd::new(bell, PollFlags::IN));
        let mut ends: Vec<_> = self
            .output
            .iter()
            .map(|output| PollFd::new(output, PollFlags::IN))
            .chain(bell)
            .collect();
        match poll(&mut ends, Timespec::try_from(most).ok().as_ref()) {
            Ok(0) | Err(rustix::io::Errno::INTR) => return Ok(()),
            ready => ready?,
        };
        let printed = self.output.is_some() && !ends[0].revents().is_empty();
        let mut bytes = [0; 1 << 14];
        if let Some(output) = self.output.as_mut().filter(|_| printed) {
            match output.read(&mut bytes)? {
                0 => self.output = None,
                count => {
                    self.unread += count;
                    self.tail.extend(&bytes[count.saturating_sub(OUTPUT_TAIL_BYTES)..count]);
                }
            }
            self.tail.drain(..self.tail.len().saturating_sub(OUTPUT_TAIL_BYTES));
        }
        match self.bell.as_mut().map(|bell| bell.read(&mut bytes)) {
            Some(Ok(1..)) => self.first_byte = self.first_byte.or(Some(bytes[0])),
            Some(Err(error)) if error.kind() == io::ErrorKind::WouldBlock => {}
            _ => self.bell = None,
        }
        Ok(())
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
    pub fn ring(&mut self) {
        if let Some(bell) = &mut self.bell {
            let _ = bell.write(&[0]);
        }
    }

    /// Kills whatever is left of the runner, and reads the last of its output.
    pub fn stop(&mut self) -> io::Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        sandbox::kill_group(&self.child);
        let _ = self.child.kill();
        let status = *self.status.insert(self.child.wait()?);
        // A command's keeper holds the pipe until it has killed the command.
        let (since, patience) = (Instant::now(), Duration::from_secs(1));
        while (self.output.is_some() || self.bell.is_some()) && since.elapsed() < patience {
            self.listen(patience)?;
        }
        Ok(status)
    }

    pub fn output(&self) -> String {
        let whole = self.tail.iter().copied().skip_while(|byte| byte & 0xc0 == 0x80);
        String::from_utf8_lossy(&whole.collect::<Vec<_>>()).into_owned()
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}
