//! Rhai contestants.

use tetris_sdk::{Feature, Rules};

use crate::runner::{Player, Refusal};
use crate::spec::Params;

pub enum Loaded {
    /// The `weights()` form, which native code plays.
    Weights(Vec<(Feature, f32)>),
    Player(Box<dyn Player>),
}

/// Compiles a script and runs its top level. `name` is the file's name, for messages; `memory` is
/// `limits.memory`, which a runner also enforces on the whole process.
pub fn load(
    _name: &str,
    _source: &str,
    _params: &Params,
    _rules: Rules,
    _memory: u64,
) -> Result<Loaded, Refusal> {
    todo!()
}
