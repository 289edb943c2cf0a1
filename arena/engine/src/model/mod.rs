//! Plain data: what is to be played, who plays it, and what came of it.

pub mod outcome;
pub mod program;
pub mod record;
pub mod results;
pub mod spec;
