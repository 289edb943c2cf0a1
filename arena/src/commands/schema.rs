//! `arena schema`.

use std::io::Write;
use std::process::ExitCode;

use tetris_engine::manifest;

/// Print the manifest's JSON Schema, with which an editor completes and checks a manifest
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena schema > manifest.schema.json")]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    write!(std::io::stdout(), "{}", manifest::schema())?;
    Ok(ExitCode::SUCCESS)
}
