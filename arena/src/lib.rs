//! The program behind the `arena` command. Contestants are written against `tetris-sdk`; this
//! crate has no interface but its command line.

mod cli;
mod commands;
mod console;
mod output;
mod position;
mod report;
#[cfg(test)]
#[path = "../engine/src/common/seeded.rs"]
mod seeded;
mod tools;
mod tui;

#[doc(hidden)]
pub use cli::main;
