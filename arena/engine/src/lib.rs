//! Everything in Tetris Arena that decides or stores a result. It prints nothing: messages,
//! progress and cancellation go through a [`common::Host`]. This crate promises no API.

// Each module imports only those above it, which `tests/architecture.rs` checks.
pub mod common;

pub mod model;

pub mod manifest;

pub mod sandbox;

pub mod build;

pub mod player;

pub mod runner;

pub mod store;

pub mod standings;

pub mod schedule;
