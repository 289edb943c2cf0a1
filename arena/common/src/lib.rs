//! What every crate of Tetris Arena may use: errors, users' text and files, and the machine. It knows
//! nothing of Tetris, and promises no API.

pub mod cache;
pub mod error;
pub mod file;
pub mod hash;
mod host;
pub mod machine;
pub mod numbers;
pub mod problem;
pub mod room;
pub mod table;
pub mod text;
pub mod usage;
pub mod width;
pub mod yaml;

pub use host::{Host, Severity};
