//! What plays a game.

use serde::{Deserialize, Serialize};
use tetris_common::hash::Hasher;
use tetris_entry::program::Program;
use tetris_player::Params;

/// A program with its params: what a stored game was played by.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    /// 32 hex digits. The order of the params does not change it.
    pub id: String,
    pub program: Program,
    pub params: Params,
}

impl Version {
    pub fn new(program: Program, params: Params) -> Self {
        let mut hasher = Hasher::default();
        hasher.part(&program.hash);
        let mut sorted: Vec<_> = params.iter().collect();
        sorted.sort();
        for (key, value) in sorted {
            hasher.part(key).part(value);
        }
        Self { id: hasher.hex(), program, params }
    }

    pub fn builtin(name: &str) -> Option<Self> {
        let builtin = tetris_bots::find(name)?;
        Some(Self::new(Program::builtin(builtin.name, builtin.revision), Params::new()))
    }
}
