//! What generated code is given, and the functions that it calls.

#![allow(unsafe_code)]

use std::mem::offset_of;

use super::ir::{Helper, Input};
use super::runtime::Runtime;

/// The one argument of generated code.
#[repr(C)]
pub struct Frame<'a> {
    inputs: [i64; Input::COUNT],
    pub(super) results: [i64; 2],
    runtime: &'a mut Runtime,
}

impl<'a> Frame<'a> {
    pub const INPUTS: i32 = offset_of!(Self, inputs) as i32;
    pub const RESULTS: i32 = offset_of!(Self, results) as i32;

    pub fn count(&self) -> i64 {
        self.inputs[Input::Count as usize]
    }

    /// # Safety
    /// The lists among the inputs are the runtime's own, or a batch that outlives the frame. The
    /// count is that of the candidates, and the pieces are the game's.
    pub unsafe fn new(inputs: [i64; Input::COUNT], runtime: &'a mut Runtime) -> Self {
        Self { inputs, results: [0; 2], runtime }
    }
}

/// The function that generated code calls with the frame and `HELPER_ARGUMENTS` words.
pub fn address_of(helper: Helper) -> usize {
    macro_rules! addresses {
        ($($name:ident)*) => {
            match helper {$(
                Helper::$name => {
                    extern "C" fn call(frame: &mut Frame, a: i64, b: i64, c: i64, d: i64, e: i64) -> i64 {
                        frame.runtime.help(Helper::$name, [a, b, c, d, e]).unwrap_or(0)
                    }
                    (call as *const ()).expose_provenance()
                }
            )*}
        };
    }
    addresses! {
        After AddPiece Set CollapseRows Candidates LandingRow Fits IsLegalPosition Mark Release Power
        NewArray CopyArray Length Element Store Pad
    }
}
