//! The C entry points, for any player. No panic crosses them: it becomes `TetrisError`'s message.
//!
//! Every function here has one safety contract, that of [`Table`].

#![allow(unsafe_code, missing_docs, clippy::missing_safety_doc)]

use std::cell::UnsafeCell;
use std::ffi::{CStr, CString, c_char, c_int, c_long, c_short};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{CPiece, CPlacement, CView, Call, RULES_KEY, RawPlayer, Table, UNTIMED};
use crate::{Cells, Piece, PieceIndex, Rules, Setup, Simd, UnknownName};

/// The state of the game in progress.
pub struct Slot<P>(UnsafeCell<State<P>>);

struct State<P> {
    player: Option<P>,
    rules: Result<Rules, UnknownName>,
    error: Option<CString>,
}

impl<P> State<P> {
    /// The rule set. If it is unknown, that becomes the error.
    fn known_rules(&mut self) -> Option<Rules> {
        let refusal = |why| c_text(&format!("{why}, or rebuild this plugin with a newer SDK"));
        self.error = self.rules.as_ref().err().map(refusal);
        self.rules.as_ref().ok().copied()
    }
}

// SAFETY: a slot is reached only through the unsafe functions below, whose callers make all the
// calls of a game from one thread. The player is made and dropped within that game.
unsafe impl<P> Sync for Slot<P> {}

impl<P> Slot<P> {
    pub const fn empty() -> Self {
        Self(UnsafeCell::new(State { player: None, rules: Ok(Rules::Challenge), error: None }))
    }
}

/// Names a player and where its slot is: in a static for a plugin, in a thread-local for a table.
pub trait Home {
    type Player: RawPlayer + Default;

    fn with_slot<T>(work: impl FnOnce(&Slot<Self::Player>) -> T) -> T;
}

#[inline]
unsafe fn enter<H: Home, T>(work: impl FnOnce(&mut State<H::Player>) -> T) -> Option<T> {
    H::with_slot(|slot| {
        // SAFETY: the host's calls do not overlap, so this is the only reference.
        let state = unsafe { &mut *slot.0.get() };
        match catch_unwind(AssertUnwindSafe(|| work(state))) {
            Ok(answer) => Some(answer),
            Err(panic) => {
                state.error = Some(describe(&*panic));
                None
            }
        }
    })
}

#[cold]
fn describe(panic: &(dyn std::any::Any + Send)) -> CString {
    let text = panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(panic.downcast_ref::<&str>().copied());
    c_text(&format!("panicked: {}", text.unwrap_or("(no message)")))
}

fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

#[inline]
unsafe fn answer<H: Home, T>(
    cells: *const Cells,
    [piece, next]: [c_short; 2],
    [points, time_to_go]: [c_long; 2],
    ask: impl FnOnce(&mut H::Player, &Call) -> T,
) -> Option<T> {
    let call = Call {
        // SAFETY: the host passes a whole board, and leaves it alone during the call.
        cells: unsafe { &*cells },
        piece: PieceIndex(piece as u8 & 127),
        next_piece: (next >= 0).then_some(PieceIndex(next as u8 & 127)),
        points: points as u64,
        time_to_go_ms: time_to_go as u64,
    };
    // SAFETY: the caller's contract is this function's.
    unsafe {
        enter::<H, _>(|state| {
            ask(state.player.as_mut().expect("InitTetris must succeed first"), &call)
        })
    }
}

pub unsafe extern "C" fn configure<H: Home>(key: *const c_char, value: *const c_char) -> c_int {
    // SAFETY: the host passes two C strings.
    let (key, value) =
        unsafe { (CStr::from_ptr(key).to_string_lossy(), CStr::from_ptr(value).to_string_lossy()) };
    let work = |state: &mut State<H::Player>| {
        if key == RULES_KEY {
            // This key opens a game, and the thread's last game may have crashed with no TermTetris.
            (state.rules, state.player) = (value.parse(), None);
            if value == crate::versus::NAME
                && state.player.get_or_insert_default().versus_player().is_some()
            {
                state.rules = Ok(Rules::Homework);
            }
            // Asking the processor is slow in a virtual machine, so do it before the clock starts.
            Simd::current();
            if state.known_rules().is_none() {
                return 1;
            }
        }
        let player = state.player.get_or_insert_default();
        let refusal =
            if key.starts_with("arena.") { None } else { player.configure(&key, &value).err() };
        state.error = refusal.as_deref().map(c_text);
        c_int::from(refusal.is_some())
    };
    // SAFETY: the caller's contract is this function's.
    unsafe { enter::<H, _>(work) }.unwrap_or(1)
}

pub unsafe extern "C" fn init<H: Home>(
    width: c_short,
    height: c_short,
    types: c_short,
    pieces: *const CPiece,
    _: c_long,
) {
    // SAFETY: the host passes `types` pieces.
    let pieces = unsafe { std::slice::from_raw_parts(pieces, types.max(0) as usize) };
    let work = |state: &mut State<H::Player>| {
        // Hosts ignore the answer to `arena.rules`, so the refusal is repeated here.
        let Some(rules) = state.known_rules() else {
            state.player = None;
            return;
        };
        let pieces =
            pieces.iter().map(|cells| Piece::from_box(cells.map(|row| row.map(|cell| cell != 0))));
        let pieces = pieces.collect::<Result<_, _>>().expect("the host's pieces");
        let setup =
            Setup::new(rules, width as usize, height as usize, pieces).expect("the host's setup");
        state.player.get_or_insert_default().init(&setup);
    };
    // SAFETY: the caller's contract is this function's.
    unsafe { enter::<H, _>(work) };
}

#[inline]
pub unsafe extern "C" fn tetris<H: Home>(
    cells: *const Cells,
    piece: c_short,
    next: c_short,
    points: c_long,
    time: c_long,
) -> c_int {
    // SAFETY: the caller's contract is this function's.
    unsafe {
        answer::<H, _>(cells, [piece, next], [points, time], |player, call| {
            player.tetris(call) as c_int
        })
    }
    .unwrap_or(-1)
}

#[inline]
pub unsafe extern "C" fn place<H: Home>(
    cells: *const Cells,
    piece: c_short,
    next: c_short,
    points: c_long,
    time: c_long,
) -> CPlacement {
    // SAFETY: the caller's contract is this function's.
    let placement =
        unsafe { answer::<H, _>(cells, [piece, next], [points, time], RawPlayer::place) };
    placement.map_or(CPlacement { turns: -1, column: -1 }, CPlacement::from)
}

pub unsafe extern "C" fn rate<H: Home>(
    cells: *const Cells,
    piece: c_short,
    next: c_short,
    placement: CPlacement,
) -> f64 {
    let ask = |player: &mut H::Player, call: &Call| player.rate(call, placement.to_placement()?);
    // SAFETY: the caller's contract is this function's.
    unsafe { answer::<H, _>(cells, [piece, next], [0, UNTIMED], ask) }.flatten().unwrap_or(f64::NAN)
}

pub unsafe extern "C" fn versus<H: Home>(view: *const CView) -> c_int {
    // SAFETY: the host passes a whole view.
    let view = unsafe { *view }.to_view();
    let work = |state: &mut State<H::Player>| {
        let player = state.player.as_mut().and_then(RawPlayer::versus_player);
        let played = view.legal(player.expect("InitTetris must succeed first").versus(&view))?;
        view.moves().iter().position(|&one| one == played)
    };
    // SAFETY: the caller's contract is this function's.
    unsafe { enter::<H, _>(work) }.flatten().map_or(-1, |index| index as c_int)
}

pub unsafe extern "C" fn term<H: Home>() {
    let work = |state: &mut State<H::Player>| {
        (state.error, state.rules) = (None, Ok(Rules::Challenge));
        drop(state.player.take());
    };
    // SAFETY: the caller's contract is this function's.
    unsafe { enter::<H, _>(work) };
}

pub unsafe extern "C" fn error<H: Home>() -> *const c_char {
    // SAFETY: the caller's contract is this function's.
    unsafe { enter::<H, _>(|state| state.error.as_ref().map(|text| text.as_ptr())) }
        .flatten()
        .unwrap_or_default()
}

pub fn table<H: Home>(level: &str) -> Table {
    let has_tetris = matches!(level, "tick" | "reach" | "raw");
    let has_place = !matches!(level, "tick" | "versus");
    Table {
        init: init::<H>,
        tetris: has_tetris.then_some(tetris::<H>),
        term: term::<H>,
        place: has_place.then_some(place::<H>),
        configure: Some(configure::<H>),
        error: Some(error::<H>),
        rate: has_place.then_some(rate::<H>),
        connect: None,
        versus: (level == "versus").then_some(versus::<H>),
    }
}
