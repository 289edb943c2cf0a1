//! The homework: its starters, automatic play by a student's own functions, and the grader.

mod automatic;
pub mod java;
pub mod starter;

pub use automatic::{Automatic, Logic};
pub use java::{is_java_homework, java_program};
pub use starter::{java_starter, rhai_starter};

/// The first argument that makes the arena answer for a Rhai submission.
pub const ROLE: &str = "__submission";

pub fn serve() -> std::process::ExitCode {
    todo!()
}
