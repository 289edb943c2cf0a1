//! What every other module may use: errors, text, hashes, the machine and the host.

pub mod cache;
pub mod error;
pub mod hash;
mod host;
pub mod machine;
pub mod room;
#[cfg(test)]
pub mod seeded;
pub mod spaces;
pub mod text;
pub mod usage;

pub use host::{Host, Severity};
