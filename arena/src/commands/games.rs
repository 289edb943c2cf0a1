//! `arena games`.

use std::process::ExitCode;

/// Not built yet
#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    todo!()
}
