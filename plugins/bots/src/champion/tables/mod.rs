//! Play by learned cost tables, for tetrominoes on a low stack that is ten columns wide.
//!
//! A placement is rated by the heights of the columns after it, and by a little about the holes.
//! Every measure is a number below 16 that indexes a table of costs. With AVX2, one instruction
//! looks up such a table for all 32 placements of a piece, and the choice needs no branch.
//!
//! The program that generates the tables compiles this module too, so the module uses nothing else
//! of this crate.

#[cfg(target_arch = "x86_64")]
mod avx2;
pub mod costs;
pub mod field;
pub mod moves;
mod portable;

use tetris_sdk::{Placement, Setup, Simd};

use costs::{Costs, MODES};
use field::{Field, MAX_HEIGHT};
use moves::Moves;

/// What one piece did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Played {
    /// The index among the piece's [`Moves`].
    pub lane: usize,
    /// The number of rows beneath the piece's lowest cell.
    pub rest: u8,
    pub cleared: u8,
}

/// Chooses and plays placements, with the same results on every processor.
#[derive(Clone, Debug)]
pub struct Policy {
    pub moves: Vec<Moves>,
    #[cfg(target_arch = "x86_64")]
    avx2: Option<avx2::Avx2>,
}

impl Policy {
    /// The setup must have ten columns, and only tetrominoes.
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    pub fn new(setup: &Setup, simd: Simd) -> Self {
        Self {
            moves: setup.pieces().iter().map(|piece| Moves::new(setup, piece)).collect(),
            #[cfg(target_arch = "x86_64")]
            avx2: avx2::Avx2::new(simd),
        }
    }

    /// Plays the first cheapest placement on a field of at most [`MAX_HEIGHT`] rows.
    #[inline(always)]
    pub fn play(&self, costs: &[Costs; MODES], field: &mut Field, pieces: [usize; 2]) -> Played {
        debug_assert!(field.max_height <= MAX_HEIGHT);
        let (costs, [piece, next]) = (&costs[field.mode()], pieces.map(|index| &self.moves[index]));
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = self.avx2 {
            return avx2.play(costs, field, piece, next);
        }
        portable::play(costs, field, piece, next)
    }

    #[inline(always)]
    pub fn placement(&self, piece: usize, played: Played) -> Placement {
        self.moves[piece].placement(played.lane)
    }
}
