//! Not built yet.

/// The first argument that makes the arena answer for a Rhai submission.
pub const ROLE: &str = "__submission";

pub fn serve() -> std::process::ExitCode {
    todo!()
}
