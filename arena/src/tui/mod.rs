//! `arena play` and `arena watch`: games on a terminal's screen.
//!
//! A `feed` brings a game's answers from a runner or a record, a `tape` keeps the latest of them,
//! and a `playback` moves through one `lane` for each contestant. `hand` is a person's game. `play`
//! and `watch` give the keys their meaning. Only `terminal` and `draw` know ratatui.

mod bests;
mod candidates;
mod draw;
mod feed;
mod hand;
mod lane;
mod lineup;
mod page;
mod play;
mod playback;
mod rater;
mod scene;
mod tape;
mod terminal;
mod watch;

pub use lineup::Lineup;
pub use play::Play;
pub use terminal::require_terminal;
pub use watch::{Watch, Watched};
