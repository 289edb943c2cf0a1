//! Notices data that is nested ever more deeply, such as closures that each capture the one before.
//!
//! Rhai copies, prints and frees values by recursion, which would overflow the real stack and end
//! the game without a line. It has no hook for that, so the variables are inspected now and then.

use std::collections::HashSet;

use rhai::{Array, Dynamic, EvalContext, FnPtr, Map};

pub const MAX_LEVELS: usize = 1_000;
/// Uses of variables between inspections. It is prime, so that it does not keep step with a loop.
pub const INTERVAL: u32 = 1_021;
/// Nesting grows at the ends of containers, so only this many elements at each end are followed.
const ENDS: usize = 4;
const MAX_VISITS: usize = 16 * MAX_LEVELS;

pub fn is_too_deep(context: &EvalContext) -> bool {
    let variables = context.scope().iter_raw().map(|(_, _, value)| value);
    variables.chain(context.this_ptr()).any(is_nested_too_deeply)
}

pub fn is_nested_too_deeply(value: &Dynamic) -> bool {
    Inspection { visits: 0, shared: HashSet::new() }.is_too_deep(value, 0)
}

struct Inspection {
    visits: usize,
    /// The addresses of the captured values that have been seen. A closure may capture itself.
    shared: HashSet<usize>,
}

impl Inspection {
    fn is_too_deep(&mut self, value: &Dynamic, level: usize) -> bool {
        self.visits += 1;
        if level > MAX_LEVELS || self.visits > MAX_VISITS {
            return level > MAX_LEVELS;
        }
        // A captured value cannot be read while it is being changed.
        let Some(inner) = value.read_lock::<Dynamic>() else { return false };
        if value.is_shared() && !self.shared.insert(std::ptr::from_ref(&*inner).addr()) {
            return false;
        }
        if let Some(array) = inner.read_lock::<Array>() {
            self.has_too_deep(array.iter(), level)
        } else if let Some(map) = inner.read_lock::<Map>() {
            self.has_too_deep(map.values(), level)
        } else if let Some(closure) = inner.read_lock::<FnPtr>() {
            self.has_too_deep(closure.curry().iter(), level)
        } else {
            false
        }
    }

    fn has_too_deep<'a>(
        &mut self,
        mut elements: impl DoubleEndedIterator<Item = &'a Dynamic>,
        level: usize,
    ) -> bool {
        elements.by_ref().take(ENDS).any(|element| self.is_too_deep(element, level + 1))
            || elements.rev().take(ENDS).any(|element| self.is_too_deep(element, level + 1))
    }
}
