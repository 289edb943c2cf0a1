//! Flags that several commands share.

pub mod contestant;
mod keys;
mod scenario;
mod slurm;
#[cfg(test)]
mod tests;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use tetris_common::machine;
use tetris_engine::runner::Scheduler;

use crate::console;

pub use keys::{BuildFlags, MatchFlags, POSITIONAL, ParamFlags};
pub use scenario::{LimitFlags, ScenarioFlags};
pub use slurm::SlurmFlags;

const MAX_JOBS: usize = 1024;

#[derive(Clone, Debug, clap::Args)]
pub struct DbFlag {
    /// The result file
    #[arg(id = "db", long = "db", value_name = "FILE", default_value = "arena.db")]
    pub path: PathBuf,
}

#[derive(Clone, Debug, clap::Args)]
pub struct WorkerFlags {
    /// Games to play at once [default: the physical cores that the arena may use]
    #[arg(short, long, value_name = "N", value_parser = jobs)]
    pub jobs: Option<NonZeroUsize>,

    /// Play inside the arena's own process, for a debugger or profiler. Nothing is confined, and a
    /// crash or an endless loop takes the arena with it
    #[arg(long)]
    pub in_process: bool,
}

impl WorkerFlags {
    /// Warns if there are more jobs than cores.
    pub fn scheduler(&self) -> Scheduler {
        let cores = machine::cores();
        let jobs = self.jobs.map_or(cores, NonZeroUsize::get);
        if jobs > cores {
            crate::warn!(
                "--jobs {jobs} is more than the {cores} cores here, so timed results will suffer"
            );
        }
        Scheduler::new(jobs, self.in_process, console::host())
    }
}

fn jobs(text: &str) -> Result<NonZeroUsize, String> {
    let jobs = text.parse().ok().filter(|jobs: &NonZeroUsize| jobs.get() <= MAX_JOBS);
    jobs.ok_or_else(|| format!("give a whole number from 1 to {MAX_JOBS}"))
}
