//! Matches that outgrow one machine: shards, and a Slurm job array of them.

mod array;
mod folder;
mod shard;
mod slurm;
mod task;

pub use array::{Array, Cluster, SlurmOptions};
pub use shard::{Shard, describe_missing};
pub use task::play_task;
