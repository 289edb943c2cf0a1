//! The board that native code is shown.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;

use memmap2::{Mmap, MmapMut, MmapOptions};
use tetris_sdk::Cells;

const BOARD_BYTES: usize = size_of::<Cells>();

pub struct SharedBoard {
    own: MmapMut,
    /// The same pages, read-only, so that a write by the contestant is caught where it is made.
    read_only: Option<Mmap>,
}

impl SharedBoard {
    /// For a runner. Both mappings are filled in now, so that no page fault is on the clock.
    ///
    /// # Safety
    /// The file starts with room for a board. For as long as the result lives, nothing else writes
    /// that part or shrinks the file.
    pub unsafe fn guarded(file: &File) -> io::Result<Self> {
        let mut options = MmapOptions::new();
        options.len(BOARD_BYTES).populate();
        // SAFETY: by this function's contract.
        unsafe { Ok(Self { own: options.map_mut(file)?, read_only: Some(options.map(file)?) }) }
    }

    /// For a worker thread, where a fault would end the arena.
    pub fn plain() -> io::Result<Self> {
        Ok(Self {
            own: MmapOptions::new().len(BOARD_BYTES).populate().map_anon()?,
            read_only: None,
        })
    }

    #[inline(always)]
    pub fn cells(&mut self) -> &mut Cells {
        // SAFETY: `Cells` is a plain array of bytes, as large as the mapping.
        unsafe { &mut *self.own.as_mut_ptr().cast() }
    }

    #[inline(always)]
    pub fn shown(&self) -> *const Cells {
        self.read_only.as_ref().map_or(self.own.as_ptr(), |shown| shown.as_ptr()).cast()
    }
}
