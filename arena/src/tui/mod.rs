//! `arena play` and `arena watch`: games on a terminal's screen.
//!
//! A `feed` brings a game's answers from a runner or a record, a `tape` keeps the latest of them,
//! and a `playback` moves through one `lane` for each contestant. `manual` is a person's game.
//! `play` and `watch` give the keys their meaning, and `versus` does for both in that game.
//! Only `terminal` and `draw` know ratatui.

mod bests;

mod draw;
mod feed;
mod follower;
mod heights;
mod homework;
mod lane;
mod lineup;
mod manual;
mod page;
mod play;
mod playback;
mod printed;
mod reload;
mod scene;
mod tape;
mod terminal;
mod twin;
mod versus;
mod watch;

pub use lineup::{Contender, Lineup};
pub use play::Play;
pub use terminal::require_terminal;
pub use versus::Versus;
pub use watch::{Watch, Watched};
