//! What generated code is given, and the functions that it calls.

#![allow(unsafe_code)]

use std::mem::offset_of;

use super::fallback::Fallbacks;
use super::ir::{HELPER_ARGUMENTS, Helper, Input};
use super::jit::Code;
use super::runtime::Runtime;
use crate::game::Moment;
use crate::instance::Instance;

/// With the levels that one function inlines, this stays below the interpreter's limit.
const MAX_LEVEL: usize = crate::engine::MAX_CALL_LEVELS - super::lower::MAX_CALL_DEPTH - 2;

/// What generated code works with.
pub struct Context<'a> {
    pub runtime: &'a mut Runtime,
    pub functions: &'a [Code],
    pub fallbacks: &'a mut Fallbacks,
    pub script: &'a mut Instance,
    pub moment: &'a Moment,
}

/// The one argument of generated code.
#[repr(C)]
pub struct Frame<'a> {
    inputs: [i64; Input::COUNT],
    pub(super) results: [i64; 3],
    /// How many calls the interpreter would have open at the start of the running function.
    level: usize,
    context: Context<'a>,
}

impl<'a> Frame<'a> {
    pub const INPUTS: i32 = offset_of!(Self, inputs) as i32;
    pub const RESULTS: i32 = offset_of!(Self, results) as i32;

    /// # Safety
    /// The functions were made for the runtime. The lists among the inputs are the runtime's own, or
    /// a batch that outlives the frame. The count is that of the candidates, and the pieces and the
    /// shape are the game's.
    #[inline]
    pub unsafe fn new(mut inputs: [i64; Input::COUNT], context: Context<'a>) -> Self {
        let registers = context.runtime.heap.registers.as_mut_ptr();
        inputs[Input::Registers as usize] = registers.expose_provenance() as i64;
        Self { inputs, results: [0; 3], level: 0, context }
    }

    #[inline(always)]
    fn help(&mut self, helper: Helper, words: [i64; HELPER_ARGUMENTS]) -> Option<i64> {
        let Context { runtime, functions, fallbacks, script, moment } = &mut self.context;
        let (index, level) = (words[0] as usize, self.level.wrapping_add(words[1] as usize));
        match helper {
            Helper::Fallback => {
                fallbacks.evaluate(index, level, runtime, script, moment).map(|()| 1)
            }
            Helper::Function if level > MAX_LEVEL => None,
            Helper::Function => {
                let (code, outer) = (&functions[index], std::mem::replace(&mut self.level, level));
                // SAFETY: the functions were made for the runtime, by the contract of `new`.
                let result = unsafe { code.run(self) };
                self.level = outer;
                result.map(|_| 1)
            }
            _ => runtime.help(helper, words),
        }
    }
}

/// The function that generated code calls with the frame and `HELPER_ARGUMENTS` words.
pub fn address_of(helper: Helper) -> usize {
    macro_rules! addresses {
        ($($name:ident)*) => {
            match helper {$(
                Helper::$name => {
                    extern "C" fn call(frame: &mut Frame, a: i64, b: i64, c: i64, d: i64, e: i64) -> i64 {
                        frame.help(Helper::$name, [a, b, c, d, e]).unwrap_or(0)
                    }
                    (call as *const ()).expose_provenance()
                }
            )*}
        };
    }
    addresses! {
        After CollapseRows CopyBoard Draft NewBoard Candidates Reachable Set AddPiece IsFilled
        LandingRow Fits IsLegalPosition Power NewArray CopyArray CopyBox Reserve Pad Move Sort Keep
        Collect Function Fallback
    }
}
