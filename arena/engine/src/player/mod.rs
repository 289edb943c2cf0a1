//! Loads a contestant of any kind as a `Player`, and plays native code and commands.

pub mod command;
pub mod library;
pub mod load;
mod native;
mod shared_board;
pub mod tbp;

pub use shared_board::SharedBoard;
