//! The program behind the `arena` command: flags, tables and the terminal. Contestants are written
//! against `tetris-sdk`; this crate has no interface but its command line.

mod cli;
mod commands;
mod console;
mod flags;
mod output;
mod scaffold;
#[cfg(test)]
#[path = "../common/src/seeded.rs"]
mod seeded;
mod tui;

#[doc(hidden)]
pub use cli::main;
