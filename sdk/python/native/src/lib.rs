//! `tetris_arena._native`: batches of the SDK's games, for `tetris_arena.gym`.
//!
//! Python allocates every array, so a request that is too large is a `MemoryError`. The arrays are
//! then filled without the GIL.

mod actions;
mod afterstates;
mod batch;
mod cells;
mod scenario;
mod slot;

use std::collections::BTreeMap;

use pyo3::prelude::*;
use tetris_sdk::{End, Feature, Rules};

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<batch::Batch>()?;
    module.add("NUMBERS", slot::NUMBERS)?;
    module.add("ENDS", End::ALL.iter().map(|end| end.name()).collect::<Vec<_>>())?;
    let limits = Rules::ALL.iter().map(|rules| (rules.name(), rules.default_max_pieces()));
    module.add("DEFAULT_MAX_PIECES", limits.collect::<BTreeMap<_, _>>())?;
    module.add("FEATURES", Feature::ALL.iter().map(|feature| feature.name()).collect::<Vec<_>>())
}
