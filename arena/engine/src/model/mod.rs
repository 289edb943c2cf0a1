//! Plain data: what is to be played, who plays it, and what came of it.

pub mod draws;
mod machine;
pub mod outcome;
pub mod record;
pub mod results;
pub mod spec;
pub mod version;
pub mod versus;

pub use machine::machine_kind;
