//! The contestants that are built into the arena, written on the public SDK alone.
//!
//! This crate exports no C symbol, so that any number of them link into one program.

#![warn(missing_docs)]

mod champion;
mod learned;
mod lookahead;
mod lowest;
mod params;
mod published;
mod random;
mod versus;

use tetris_sdk::abi::Table;
use tetris_sdk::{Linear, table};

use self::params::params;

pub use champion::Champion;
pub use learned::Learned;
pub use lookahead::Lookahead;
pub use lowest::Lowest;
pub use published::{Bcts, Dellacherie, Dt10, Dt20};
pub use random::Random;
pub use versus::VersusChampion;

/// A contestant that a manifest names with `builtin:`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Builtin {
    /// The builtin's name in a manifest.
    pub name: &'static str,
    /// Increases whenever the builtin's play or speed changes, so that stored games are not mixed.
    pub revision: u32,
    /// One line on how the builtin plays.
    pub summary: &'static str,
    /// The builtin's C functions.
    pub table: fn() -> Table,
    /// The numeric params with their defaults, from which tuning starts.
    pub numeric_params: fn() -> Vec<(&'static str, f64)>,
}

/// Every builtin.
pub const BUILTINS: &[Builtin] = &[
    Builtin {
        name: "random",
        revision: 1,
        summary: "any legal placement",
        table: || table!(place: Random),
        numeric_params: Vec::new,
    },
    Builtin {
        name: "lowest",
        revision: 1,
        summary: "the homework's reference: keep the stack low",
        table: || table!(quality: Lowest),
        numeric_params: Vec::new,
    },
    Builtin {
        name: "lookahead",
        revision: 1,
        summary: "the homework's challenge: a quality function that uses the next piece",
        table: || table!(quality: Lookahead),
        numeric_params: Vec::new,
    },
    Builtin {
        name: "dellacherie",
        revision: 2,
        summary: "Pierre Dellacherie's six features (2003)",
        table: || table!(place: Dellacherie),
        numeric_params: Dellacherie::params,
    },
    Builtin {
        name: "bcts",
        revision: 2,
        summary: "Thiery and Scherrer's eight features (2009)",
        table: || table!(place: Bcts),
        numeric_params: Bcts::params,
    },
    Builtin {
        name: "dt10",
        revision: 2,
        summary: "Gabillon, Ghavamzadeh and Scherrer's nine features, learned on 10x10 (2013)",
        table: || table!(place: Dt10),
        numeric_params: Dt10::params,
    },
    Builtin {
        name: "dt20",
        revision: 2,
        summary: "Gabillon, Ghavamzadeh and Scherrer's nine features, learned on 10x20 (2013)",
        table: || table!(place: Dt20),
        numeric_params: Dt20::params,
    },
    Builtin {
        name: "linear",
        revision: 2,
        summary: "a weighted sum of features; its params are the weights",
        table: || table!(place: Linear),
        numeric_params: published::zero_weights,
    },
    Builtin {
        name: "learned",
        revision: 1,
        summary: "a neural network for the research rules on 10x10; elsewhere it plays as dt10",
        table: || table!(place: Learned),
        numeric_params: Vec::new,
    },
    Builtin {
        name: "champion",
        revision: 3,
        summary: "the one to beat: quick while the stack is safe, and searches deeper as the risk grows",
        table: || table!(raw: Champion),
        numeric_params: champion::default_params,
    },
];

/// The builtin of this name, in any letter case.
pub fn find(name: &str) -> Option<&'static Builtin> {
    BUILTINS.iter().find(|builtin| builtin.name.eq_ignore_ascii_case(name))
}

/// The builtins that play `versus` with hold and spins. Each has the name and the revision of one
/// of [`BUILTINS`]. The others play it by their placements.
pub const VERSUS_BUILTINS: &[Builtin] = &[Builtin {
    table: || table!(versus: VersusChampion),
    numeric_params: versus::default_params,
    ..BUILTINS[BUILTINS.len() - 1]
}];

impl Builtin {
    /// What plays for this builtin under the rules `versus`.
    pub fn in_versus(&'static self) -> &'static Self {
        VERSUS_BUILTINS.iter().find(|own| own.name == self.name).unwrap_or(self)
    }
}
