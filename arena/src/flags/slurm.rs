//! The flags that play a match as a Slurm job array.

use anyhow::Result;
use tetris_common::{bad_input, text};
use tetris_engine::schedule::cluster::SlurmOptions;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct SlurmFlags {
    /// Play as a Slurm job array of N shards, each on --jobs cores (1 by default)
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=4_000_000))]
    pub slurm: Option<u64>,

    /// Options for sbatch, such as '--partition=short --time=30'. May be repeated
    #[arg(long, value_name = "OPTIONS", requires = "slurm", allow_hyphen_values = true)]
    sbatch: Vec<String>,

    /// A folder that the nodes can see, for the array's files [default: that of the result file]
    #[arg(long, value_name = "DIR", requires = "slurm")]
    slurm_dir: Option<std::path::PathBuf>,

    /// Prepare the array, and print its batch script without submitting it
    #[arg(long, requires = "slurm")]
    pub print_script: bool,
}

impl SlurmFlags {
    /// Fails at once if the array could not be submitted.
    pub fn options(&self) -> Result<Option<SlurmOptions>> {
        let Some(shards) = self.slurm else { return Ok(None) };
        if !self.print_script && which::which("sbatch").is_err() {
            return Err(bad_input!(
                "--slurm needs sbatch, which is not on the PATH; run this on the cluster's login \
                 node, or split the match by hand with --shard"
            ));
        }
        let split = |options: &String| {
            let words = shlex::split(options);
            words.filter(|words| !words.concat().contains(char::is_control)).ok_or_else(|| {
                bad_input!(
                    "--sbatch: `{}` has an open quote or a line break",
                    text::printable(options)
                )
            })
        };
        let sbatch = self.sbatch.iter().map(split).collect::<Result<Vec<_>>>()?.concat();
        Ok(Some(SlurmOptions {
            shards,
            sbatch,
            only_script: self.print_script,
            folder: self.slurm_dir.clone(),
        }))
    }
}
