//! The memory that a worker shares with its runner.
//!
//! One file holds the board that the contestant is shown, then [`Shared`], then the runner's
//! orders. The contestant can write to all of it, so the worker reads it only through atomics, and
//! trusts nothing that it finds.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64, Ordering};
use std::time::Duration;

use memmap2::{MmapOptions, MmapRaw};
use tetris_sdk::{Cells, Game, PieceIndex};

use crate::model::outcome::Conditions;

/// No honest reading comes near a year, and a forged one must not overflow whatever stores it.
pub const MAX_TIME: Duration = Duration::from_secs(1 << 25);
pub const RING_BYTES: usize = 1 << 17;
const REPORT_BYTES: usize = 1 << 15;
const BOARD_BYTES: usize = size_of::<Cells>();
const ORDERS_AT: u64 = (BOARD_BYTES + size_of::<Shared>()) as u64;

/// How far a runner has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Loading,
    Init,
    Playing,
    Term,
    Done,
}

#[repr(C)]
pub struct Shared {
    phase: AtomicU8,
    /// What the runner's fault handler found; see `faults`.
    pub fault: AtomicU8,
    /// Where in the contestant's library that happened; 0 if it is unknown.
    pub fault_offset: AtomicU64,
    /// In a sealed game: the piece and the next piece that the worker's referee shows.
    pieces: [AtomicU8; 2],
    /// The worker's pace: answers to a batch, and whether it wants ratings.
    pub ratings: AtomicU8,
    pub batch: AtomicU32,
    /// Bytes that have gone into the ring; that the runner waits to have read; that have been read.
    pub written: AtomicU64,
    pub flushed: AtomicU64,
    pub read: AtomicU64,
    /// The clock's reading after the last call that returned.
    pub spent: AtomicU64,
    /// Once the game has ended: its [`Conditions`], in nanoseconds and as the bits of a float.
    conditions: [AtomicU64; 3],
    report_length: AtomicU32,
    report: [AtomicU8; REPORT_BYTES],
    ring: [AtomicU8; RING_BYTES],
}

impl Shared {
    pub fn phase(&self) -> Phase {
        let phases = [Phase::Loading, Phase::Init, Phase::Playing, Phase::Term, Phase::Done];
        phases
            .get(usize::from(self.phase.load(Ordering::Acquire)))
            .copied()
            .unwrap_or(Phase::Playing)
    }

    pub fn enter(&self, phase: Phase) {
        self.phase.store(phase as u8, Ordering::Release);
    }

    /// Shows the runner what the rules show of this game's pieces, and no more.
    pub fn show_pieces(&self, game: &Game) {
        let view = game.view();
        for (slot, piece) in
            self.pieces.iter().zip([Some(view.piece_index()), view.next_piece_index()])
        {
            slot.store(piece.map_or(u8::MAX, |piece| piece.get() as u8), Ordering::Relaxed);
        }
    }

    /// Gives the runner's own referee the pieces that the worker has shown.
    pub fn take_pieces(&self, game: &mut Game) {
        let read = |slot: &AtomicU8| PieceIndex::new(slot.load(Ordering::Relaxed).into());
        let [piece, next] = self.pieces.each_ref().map(read);
        game.deal(piece.unwrap_or_default(), next);
    }

    /// Byte number `at` of the stream that goes through the ring.
    #[inline(always)]
    pub fn byte(&self, at: u64) -> &AtomicU8 {
        &self.ring[at as usize % RING_BYTES]
    }

    pub fn set_conditions(&self, Conditions { waited, refunded, speed, .. }: Conditions) {
        let values = [waited.as_nanos() as u64, refunded.as_nanos() as u64, speed.to_bits()];
        self.conditions
            .iter()
            .zip(values)
            .for_each(|(slot, value)| slot.store(value, Ordering::Relaxed));
    }

    /// All zero if the runner died first. Whatever a contestant wrote here, they are in range.
    pub fn conditions(&self) -> Conditions {
        let [waited, refunded, speed] =
            self.conditions.each_ref().map(|slot| slot.load(Ordering::Relaxed));
        let waited = Duration::from_nanos(waited).min(MAX_TIME);
        let speed = Some(f64::from_bits(speed)).filter(|speed| (0.0..1e9).contains(speed));
        let refunded = Duration::from_nanos(refunded).min(waited);
        Conditions { waited, refunded, speed: speed.unwrap_or(0.0), sitting: 0 }
    }

    pub fn report(&self) -> Vec<u8> {
        let length = self.report_length.load(Ordering::Acquire) as usize;
        self.report.iter().take(length).map(|byte| byte.load(Ordering::Relaxed)).collect()
    }

    pub fn set_report(&self, report: &[u8]) {
        self.report
            .iter()
            .zip(report)
            .for_each(|(slot, &byte)| slot.store(byte, Ordering::Relaxed));
        self.report_length.store(report.len() as u32, Ordering::Release);
    }
}

/// One side's mapping of [`Shared`].
pub struct Channel(MmapRaw);

impl Channel {
    /// The worker's side, and the file to hand to the runner.
    pub fn create(orders: &[u8]) -> io::Result<(Self, File)> {
        let file = anonymous_file()?;
        file.write_all_at(orders, ORDERS_AT)?;
        // A runner that shrank the file would make the worker's own reads fault.
        #[cfg(target_os = "linux")]
        rustix::fs::fcntl_add_seals(
            &file,
            rustix::fs::SealFlags::SHRINK | rustix::fs::SealFlags::GROW,
        )?;
        Ok((Self::map(&file)?, file))
    }

    /// The runner's side, and its orders.
    pub fn open(file: &File) -> io::Result<(Self, Vec<u8>)> {
        let length =
            file.metadata()?.len().checked_sub(ORDERS_AT).ok_or(io::ErrorKind::UnexpectedEof)?;
        let mut orders = vec![0; length as usize];
        file.read_exact_at(&mut orders, ORDERS_AT)?;
        Ok((Self::map(file)?, orders))
    }

    fn map(file: &File) -> io::Result<Self> {
        MmapOptions::new()
            .offset(BOARD_BYTES as u64)
            .len(size_of::<Shared>())
            .map_raw(file)
            .map(Self)
    }
}

impl std::ops::Deref for Channel {
    type Target = Shared;

    #[inline(always)]
    fn deref(&self) -> &Shared {
        // SAFETY: the mapping is page-aligned and as large as `Shared`, which is all atomics, so
        // any bytes are valid and another process may change them.
        unsafe { &*self.0.as_ptr().cast() }
    }
}

#[cfg(target_os = "linux")]
fn anonymous_file() -> io::Result<File> {
    use rustix::fs::MemfdFlags;
    Ok(rustix::fs::memfd_create("arena", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?.into())
}

#[cfg(not(target_os = "linux"))]
fn anonymous_file() -> io::Result<File> {
    tempfile::tempfile()
}
