//! What a script prints. A call that is repeated must not print its first lines twice.

use std::cell::Cell;
#[cfg(test)]
use std::cell::RefCell;

thread_local! {
    /// How many lines the present attempt at a call has reached, and how many any attempt has.
    static LINES: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
    #[cfg(test)]
    pub static PRINTED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

#[inline]
pub fn begin_call() {
    LINES.set((0, 0));
}

pub fn repeat_call() {
    LINES.set((0, LINES.get().1));
}

pub fn muted<T>(work: impl FnOnce() -> T) -> T {
    let lines = LINES.replace((0, usize::MAX));
    let result = work();
    LINES.set(lines);
    result
}

pub fn print(text: &str) {
    let (reached, printed) = LINES.get();
    LINES.set((reached + 1, printed.max(reached + 1)));
    if reached >= printed {
        #[cfg(test)]
        PRINTED.with_borrow_mut(|all| all.push(text.into()));
        #[cfg(not(test))]
        let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("{text}\n").as_bytes());
    }
}
