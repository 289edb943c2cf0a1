//! The program behind the `arena` command. Contestants are written against `tetris-sdk`; this
//! crate has no interface but its command line.

pub mod build;
pub mod check;
pub mod cli;
pub mod cluster;
pub mod commands;
pub mod compare;
pub mod contestant;
pub mod error;
pub mod grade;
pub mod hash;
pub mod interrupt;
pub mod machine;
pub mod manifest;
pub mod output;
pub mod plan;
pub mod protocol;
pub mod record;
pub mod report;
pub mod results;
pub mod runner;
pub mod sandbox;
pub mod scaffold;
pub mod script;
pub mod spec;
pub mod standings;
pub mod store;
pub mod text;
pub mod tui;
pub mod tune;

#[doc(hidden)]
pub use cli::main;
