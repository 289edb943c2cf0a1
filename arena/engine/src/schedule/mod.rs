//! Decides what is played and where: admits contestants, finds the missing games, and deals them
//! to scheduler, shards or Slurm.

mod admission;
mod arrivals;
pub mod cluster;
mod entries;
mod last_good;
mod plan;
mod run;

pub use admission::{Admission, Admitted};
pub use arrivals::refuse_late_entries;
pub use entries::{admit_all, admit_manifest};
pub use plan::{Plan, count, draw_seed, sealed_is_for_matches};
pub use run::{MatchOptions, MatchRun, play_match, run_match};
