//! Searches for a contestant's best numeric params.

mod journal;
mod matrix;
mod paste;
mod search;
pub mod show;
mod space;
mod strategy;
mod subject;

pub use journal::Journal;
pub use search::{Effort, Search};
pub use space::SpaceFlags;
#[cfg(test)]
pub use strategy::{normal, uniform};
pub use subject::Subject;
