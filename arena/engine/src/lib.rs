//! Everything in Tetris Arena that decides or stores a result. It prints nothing and reads no flag:
//! messages, progress and cancellation go through a [`tetris_common::Host`]. It promises no API.

// Each module imports only those above it, which `tests/architecture.rs` checks.
pub mod model;

pub mod manifest;

pub mod player;

pub mod runner;

pub mod store;

pub mod standings;

pub mod words;

pub mod schedule;

pub mod position;

pub mod ask;

pub mod check;

pub mod compare;

pub mod tune;

pub mod feedback;

pub mod tbp;

#[cfg(test)]
#[path = "../../common/src/seeded.rs"]
mod seeded;
