//! A controller for `research` on 10x10 that plays by a small neural network.
//!
//! The network estimates the risk of topping out. On dangerous boards, close choices are settled by
//! looking at every piece that may come next.

pub(crate) mod model;
#[cfg(test)]
mod tests;

use tetris_sdk::{Board, Piece, PlacePlayer, Placement, Setup, Simd, Turn, View};

use crate::Dt10;
use model::inputs::Group;
use model::network::{BIT, FILE_BYTES, Network};
use model::search::{Effort, Search};
use model::simd::Kernel;
use model::stack::{SIDE, Stack, Surface, TYPES};

/// Rows of the network are read faster if they start on a cache line.
#[repr(C, align(64))]
struct Aligned([u8; FILE_BYTES]);

/// The output of the example `train-learned`.
static WEIGHTS: Aligned = Aligned(*include_bytes!("weights.bin"));

/// Plays `research` on 10x10 with tetrominoes by a learned network, and anything else as [`Dt10`].
#[derive(Clone, Default)]
pub struct Learned {
    /// `None` in a game that the network was not trained for.
    trained: Option<Box<(Network<'static>, Search)>>,
    fallback: Dt10,
}

impl std::fmt::Debug for Learned {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Learned").finish_non_exhaustive()
    }
}

impl PlacePlayer for Learned {
    fn init(&mut self, setup: &Setup) {
        self.trained = tetrominoes_of(setup).map(|pieces| {
            let search = Search::new(pieces, Effort::DEFAULT, Kernel::new(Simd::current()));
            Box::new((Network::new(&WEIGHTS.0), search))
        });
        if self.trained.is_none() {
            self.fallback.init(setup);
        }
    }

    fn place(&mut self, view: &View) -> Placement {
        let Some((network, search)) = self.trained.as_deref_mut() else {
            return self.fallback.place(view);
        };
        let choice = search.choose(network, &stack_of(view.board()), view.piece_index().get());
        choice.map(|choice| choice.placement).unwrap_or_default()
    }

    /// Minus the base-2 logarithm of the risk that the placement leaves, without looking ahead.
    fn rate(&mut self, view: &View, placement: Placement) -> Option<f64> {
        let Some((network, search)) = self.trained.as_deref() else {
            return self.fallback.rate(view, placement);
        };
        let shape_and_column = |at: Placement| (view.piece().shape(at.turns), at.column);
        let mut drops = search.drops[view.piece_index().get()].iter();
        let drop =
            drops.find(|drop| shape_and_column(drop.placement) == shape_and_column(placement))?;
        let mut group = Group::EMPTY;
        group.set(0, &Surface::new(&stack_of(view.board())).after(drop)?);
        group.describe();
        Some(-f64::from(network.log_risk(&group, 0)) / f64::from(BIT))
    }
}

/// The pieces of a setup that the network was trained for. They may come in any order and turn.
fn tetrominoes_of(setup: &Setup) -> Option<&[Piece; TYPES]> {
    let drops_from_above = !setup.rules().is_played_by_ticks() && !setup.rules().starts_on_board();
    let pieces: &[Piece; TYPES] = setup.pieces().try_into().ok()?;
    let is_present = |wanted: &Piece| {
        pieces.iter().any(|piece| {
            Turn::ALL.iter().any(|&turns| piece.shape(turns) == wanted.shape(Turn::NONE))
        })
    };
    let is_trained = drops_from_above
        && [setup.width(), setup.height()] == [SIDE; 2]
        && Piece::tetrominoes().iter().all(is_present);
    is_trained.then_some(pieces)
}

fn stack_of(board: &Board) -> Stack {
    Stack(std::array::from_fn(|column| board.column_bits(column)[0] as u16))
}
