//! The program behind the `arena` command. Contestants are written against `tetris-sdk`; this
//! crate has no interface but its command line.

mod build;
mod check;
mod cli;
mod cluster;
mod commands;
mod compare;
mod contestant;
mod error;
mod grade;
mod hash;
mod interrupt;
mod machine;
mod manifest;
mod output;
mod plan;
mod protocol;
mod record;
mod report;
mod results;
mod runner;
mod sandbox;
mod scaffold;
mod script;
#[cfg(test)]
mod seeded;
mod spec;
mod standings;
mod store;
mod text;
mod tui;
mod tune;

#[doc(hidden)]
pub use cli::main;
