//! Notes, as a runner dies, what its signal alone would not say.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_int, c_void};
use std::io;
use std::path::Path;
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
    library: Vec<u8>,
}

static LANDMARKS: OnceLock<Landmarks> = OnceLock::new();

pub fn install(shared: &'static Shared, board: *const Cells, library: &Path) -> io::Result<()> {
    let stack_top = (&raw const shared).addr();
    let stack_bytes =
        getrlimit(Resource::Stack).current.unwrap_or(u64::MAX).min(1 << 30) as usize + (64 << 20);
    let board = board.addr()..board.addr() + size_of::<Cells>();
    LANDMARKS.get_or_init(|| Landmarks {
        shared,
        board,
        stack: stack_top.saturating_sub(stack_bytes)..stack_top,
        library: library.as_os_str().as_encoded_bytes().into(),
    });
    let spare = Vec::<u8>::with_capacity(HANDLER_STACK_BYTES).leak().as_mut_ptr();
    let stack = libc::stack_t { ss_sp: spare.cast(), ss_flags: 0, ss_size: HANDLER_STACK_BYTES };
    // SAFETY: the handler's stack is leaked, so it lasts; zeroes are a valid `sigaction`; and the
    // handler allocates nothing, and ends the process.
    let failed = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = note as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
        let handle = |signal| libc::sigaction(signal, &action, std::ptr::null_mut());
        libc::sigaltstack(&stack, std::ptr::null_mut())
            | handle(libc::SIGSEGV)
            | handle(libc::SIGBUS)
            | handle(libc::SIGABRT)
            | handle(libc::SIGFPE)
            | handle(libc::SIGILL)
    };
    if failed == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

extern "C" fn note(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    let out_of_memory = io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM);
    // SAFETY: the kernel passes a valid `siginfo_t`. It holds an address if the kernel sent it.
    let address = unsafe {
        (matches!(signal, libc::SIGSEGV | libc::SIGBUS) && (1..0x80).contains(&(*info).si_code))
            .then(|| (*info).si_addr().addr())
    };
    if let Some(Landmarks { shared, board, stack, .. }) = LANDMARKS.get() {
        let cause = match address {
            Some(address) if board.contains(&address) => Cause::Board as u8,
            _ if out_of_memory && signal != libc::SIGFPE => Cause::Memory as u8,
            Some(address) if stack.contains(&address) => Cause::Stack as u8,
            Some(0..0x1_0000) => Cause::Null as u8,
            _ => 0,
        };
        shared.fault.store(cause, Relaxed);
        // SAFETY: the callback ignores its argument. If the stack is too damaged to follow, the
        // process dies here instead of just below.
        unsafe { _Unwind_Backtrace(note_frame, std::ptr::null_mut()) };
    }
    // SAFETY: `raise` may be called in a handler. The action is now the default, which is to die.
    unsafe { libc::raise(signal) };
}

unsafe extern "C" {
    fn _Unwind_Backtrace(
        visit: extern "C" fn(*mut c_void, *mut c_void) -> c_int,
        argument: *mut c_void,
    ) -> c_int;
    fn _Unwind_GetIPInfo(frame: *mut c_void, is_exact: *mut c_int) -> usize;
}

/// Stops at the innermost frame that is in the contestant's library, and notes its offset.
extern "C" fn note_frame(frame: *mut c_void, _: *mut c_void) -> c_int {
    const GO_ON: c_int = 0;
    const STOP: c_int = 4;
    let Some(Landmarks { shared, library, .. }) = LANDMARKS.get() else { return STOP };
    // SAFETY: the unwinder passes a valid frame; zeroes are a valid `Dl_info`; and `dladdr` gives
    // a C string. Its lock is recursive, and a runner has one thread.
    let offset = unsafe {
        let (mut is_exact, mut found) = (0, std::mem::zeroed::<libc::Dl_info>());
        // A return address lies just after its call.
        let at = _Unwind_GetIPInfo(frame, &mut is_exact).wrapping_sub(usize::from(is_exact == 0));
        let is_known =
            libc::dladdr(at as *const c_void, &mut found) != 0 && !found.dli_fname.is_null();
        (is_known && CStr::from_ptr(found.dli_fname).to_bytes() == library)
            .then(|| at - found.dli_fbase.addr())
    };
    offset.map_or(GO_ON, |offset| {
        shared.fault_offset.store(offset as u64, Relaxed);
        STOP
    })
}

/// Ends the process without running the contestant's destructors, which the game does not need.
pub fn exit_at_once() -> ! {
    // SAFETY: `_exit` has no precondition.
    unsafe { libc::_exit(0) }
}
