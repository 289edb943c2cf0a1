//! `command` contestants: JSON lines on a program's standard streams.

use tetris_sdk::Rules;

use crate::runner::{Player, Refusal};
use crate::spec::Params;

/// Spawns the command, which is already set up to be confined, and waits until it is ready. Its
/// standard error is inherited. The worker stops everything that overstays, so nothing here needs
/// a timeout.
pub fn start(
    _confined: crate::sandbox::Confined,
    _params: &Params,
    _rules: Rules,
) -> Result<Box<dyn Player>, Refusal> {
    todo!()
}
