//! Notices a script whose data grows without end, in time to name its line.
//!
//! Rhai's own size limits count a container's elements again at each change, which makes filling an
//! array quadratic. So the allocator keeps a count for each thread, and the engine looks at that.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use rhai::{EvalAltResult, Position};

// These are small enough to be reached, an element at a time, before a game's clock runs out.
pub const MAX_STRING_BYTES: usize = 1 << 20;
pub const MAX_ELEMENTS: usize = 1 << 20;
const MAX_BYTES: u64 = 64 << 20;
/// Of the 8 MiB that a runner or a worker has.
const MAX_STACK_BYTES: usize = 6 << 20;

/// What has grown too large.
#[derive(Clone, Copy, Debug)]
pub enum Excess {
    String,
    Array,
    /// All data together has passed this many bytes.
    Data(isize),
    Nesting,
}

impl From<Excess> for Box<EvalAltResult> {
    fn from(excess: Excess) -> Self {
        EvalAltResult::ErrorDataTooLarge(excess.to_string(), Position::NONE).into()
    }
}

impl std::fmt::Display for Excess {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let what = match self {
            Self::String => format!("a string has grown to {} MiB", MAX_STRING_BYTES >> 20),
            Self::Array => "an array has grown to a million elements".into(),
            Self::Data(bytes) => format!("the script's data has grown to {} MiB", bytes >> 20),
            Self::Nesting => format!(
                "arrays, maps or closures are nested more than {} deep",
                super::nesting::MAX_LEVELS
            ),
        };
        write!(f, "memory limit: {what}")
    }
}

thread_local! {
    /// Bytes that this thread has taken, less those that it has given back.
    static HELD: Cell<isize> = const { Cell::new(0) };
    static OVERSIZED: Cell<Option<Excess>> = const { Cell::new(None) };
    static STACK_START: Cell<usize> = const { Cell::new(0) };
}

/// Call this before each entry into a script. It forgets the large blocks that the arena itself has
/// taken since the last.
#[inline]
pub fn enter() {
    OVERSIZED.set(None);
    STACK_START.set(stack_address());
}

/// Runs work of the arena's own, whose memory is not the script's.
#[inline]
pub fn uncounted<T>(work: impl FnOnce() -> T) -> T {
    let held = HELD.get();
    let result = work();
    HELD.set(held);
    result
}

/// Rhai limits calls and expressions apart, and both limits at once are more than a stack holds.
#[inline]
pub fn stack_is_full() -> bool {
    STACK_START.get().abs_diff(stack_address()) > MAX_STACK_BYTES
}

#[inline(always)]
fn stack_address() -> usize {
    let local = 0_u8;
    (&raw const local).addr()
}

/// What a script on this thread may take from now on.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    bytes: isize,
    ceiling: isize,
}

impl Allowance {
    /// One step of a script can triple its data, and that must still fit in `limits.memory`.
    pub fn within(memory: u64) -> Self {
        let bytes = (memory / 4).min(MAX_BYTES) as isize;
        Self { bytes, ceiling: HELD.get().wrapping_add(bytes) }
    }

    pub fn bytes(self) -> usize {
        self.bytes as usize
    }

    #[inline]
    pub fn has_room(self) -> bool {
        HELD.get() <= self.ceiling
    }

    #[inline]
    pub fn excess(self) -> Option<Excess> {
        OVERSIZED.get().or((HELD.get() > self.ceiling).then_some(Excess::Data(self.bytes)))
    }
}

/// The system's allocator, with the count. A program that runs scripts installs it as its
/// `#[global_allocator]`; without it, only the process's own memory limit stops a script.
pub struct CountingAllocator;

#[cfg(test)]
#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[inline]
fn count(freed: usize, taken: usize, align: usize) {
    HELD.set(HELD.get().wrapping_add_unsigned(taken).wrapping_sub_unsigned(freed));
    if taken > MAX_STRING_BYTES {
        // Only text is aligned more loosely than a pointer.
        if align < align_of::<usize>() {
            OVERSIZED.set(Some(Excess::String));
        } else if taken > MAX_ELEMENTS * size_of::<rhai::Dynamic>() {
            OVERSIZED.set(Some(Excess::Array));
        }
    }
}

// SAFETY: each method passes its arguments to `System` and returns its result. The counters have no
// destructor and no lazy start, so touching them neither allocates nor panics.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size(), layout.align());
        // SAFETY: the caller's promise is the one that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size(), layout.align());
        // SAFETY: as in `alloc`.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(layout.size(), size, layout.align());
        // SAFETY: as in `alloc`; the block came from `System`.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(layout.size(), 0, layout.align());
        // SAFETY: as in `realloc`.
        unsafe { System.dealloc(block, layout) }
    }
}
