//! The answer of `arena ask`, for people and as JSON.

mod json;
mod show;

pub use json::json;
pub use show::show;
