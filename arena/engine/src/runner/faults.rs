//! Notes, as a runner dies, what its signal alone would not say.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use rustix::process::{Resource, getrlimit};
use tetris_sdk::Cells;

use super::channel::Shared;

const HANDLER_STACK_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Memory = 1,
    Board,
    Stack,
    Null,
}

impl Cause {
    pub fn noted_in(shared: &Shared) -> Option<Self> {
        [Self::Memory, Self::Board, Self::Stack, Self::Null]
            .into_iter()
            .find(|&cause| cause as u8 == shared.fault.load(Relaxed))
    }
}

struct Landmarks {
    shared: &'static Shared,
    board: std::ops::Range<usize>,
    /// Reaches well past the stack's end, as one frame can be large.
    stack: std::ops::Range<usize>,
}

static LANDMARKS: OnceLock<Landmarks> = OnceLock::new();

pub fn install(shared: &'static Shared, board: *const Cells) -> io::Result<()> {
    let stack_top = (&raw const shared).addr();
    let stack_bytes =
        getrlimit(Resource::Stack).current.unwrap_or(u64::MAX).min(1 << 30) as usize + (64 << 20);
    let board = board.addr()..board.addr() + size_of::<Cells>();
    LANDMARKS.get_or_init(|| Landmarks {
        shared,
        board,
        stack: stack_top.saturating_sub(stack_bytes)..stack_top,
    });
    let spare = Vec::<u8>::with_capacity(HANDLER_STACK_BYTES).leak().as_mut_ptr();
    let stack = libc::stack_t { ss_sp: spare.cast(), ss_flags: 0, ss_size: HANDLER_STACK_BYTES };
    // SAFETY: the handler's stack is leaked, so it lasts; zeroes are a valid `sigaction`; and the
    // handler only reads errno, stores an atomic and raises a signal.
    let failed = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = note as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
        let handle = |signal| libc::sigaction(signal, &action, std::ptr::null_mut());
        libc::sigaltstack(&stack, std::ptr::null_mut())
            | handle(libc::SIGSEGV)
            | handle(libc::SIGBUS)
            | handle(libc::SIGABRT)
    };
    if failed == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

extern "C" fn note(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    let out_of_memory = io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM);
    // SAFETY: the kernel passes a valid `siginfo_t`. It holds an address if the kernel sent it.
    let address = unsafe {
        (signal != libc::SIGABRT && (1..0x80).contains(&(*info).si_code))
            .then(|| (*info).si_addr().addr())
    };
    if let Some(Landmarks { shared, board, stack }) = LANDMARKS.get() {
        let cause = match address {
            Some(address) if board.contains(&address) => Cause::Board as u8,
            _ if out_of_memory => Cause::Memory as u8,
            Some(address) if stack.contains(&address) => Cause::Stack as u8,
            Some(0..0x1_0000) => Cause::Null as u8,
            _ => 0,
        };
        shared.fault.store(cause, Relaxed);
    }
    // SAFETY: `raise` may be called in a handler. The action is now the default, which is to die.
    unsafe { libc::raise(signal) };
}

/// Ends the process without running the contestant's destructors, which the game does not need.
pub fn exit_at_once() -> ! {
    // SAFETY: `_exit` has no precondition.
    unsafe { libc::_exit(0) }
}
