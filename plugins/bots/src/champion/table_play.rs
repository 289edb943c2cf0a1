//! Follows a real game with the learned tables, without reading the board.

use tetris_sdk::abi::Call;
use tetris_sdk::{Board, Move, Piece, PieceIndex, Placement, Setup, Simd};

use super::routes::{Packed, Routes};
use super::tables::Policy;
use super::tables::costs::{Costs, MEASURES, MODES};
use super::tables::field::{Field, MAX_HEIGHT, WIDTH};
use super::tables::moves::LANES;

/// The output of the example `train-champion`.
static COSTS: [Costs; MODES] = {
    let file: &[u8; MODES * MEASURES * 16] = include_bytes!("tables.bin");
    *file.as_chunks().0.as_chunks().0.first_chunk().expect("the file has every mode")
};
/// The tables take risks that suit a board of this height.
const MIN_BOARD_HEIGHT: usize = 20;

#[derive(Clone, Debug)]
pub(super) struct TablePlay {
    policy: Policy,
    /// By piece type and lane; empty until first used.
    packed_routes: [[Packed; LANES]; 7],
    max_height: u8,
    field: Field,
    /// Whether `field` is the game's board.
    is_current: bool,
}

impl TablePlay {
    /// `None` if the tables were not made for this setup, or `max_height` turns them off.
    pub(super) fn new(setup: &Setup, max_height: f32) -> Option<Self> {
        let applies = max_height > 0.0
            && setup.rules().rewards_multiple_rows()
            && setup.width() == WIDTH
            && setup.height() >= MIN_BOARD_HEIGHT
            && setup.pieces() == Piece::tetrominoes();
        applies.then(|| Self {
            policy: Policy::new(setup, Simd::current()),
            max_height: (max_height.round() as u8).min(MAX_HEIGHT),
            packed_routes: Default::default(),
            field: Field::default(),
            is_current: false,
        })
    }

    /// Continues from this board, if it is low enough.
    pub(super) fn resume(&mut self, board: &Board) -> bool {
        self.is_current = board.max_height() <= self.max_height.into();
        if self.is_current {
            self.field = field_of(board);
        }
        self.is_current
    }

    /// Starts the new piece on its route and returns the first move, if the stack is low enough.
    /// Otherwise the tables stay out of the game until it is resumed.
    #[inline(always)]
    pub(super) fn plan(&mut self, call: &Call, setup: &Setup, routes: &mut Routes) -> Option<Move> {
        if !self.is_current || self.field.max_height > self.max_height {
            self.is_current = false;
            return None;
        }
        let (piece, next) = (call.piece.get(), call.next_piece.unwrap_or(call.piece).get());
        let played = self.policy.play(&COSTS, &mut self.field, [piece, next]);
        let route = &mut self.packed_routes[piece][played.lane % LANES];
        if route.is_empty() {
            let goal = self.policy.placement(piece, played);
            *route = direct_route(setup, routes, call.piece, goal);
        }
        Some(routes.start_packed(*route))
    }
}

#[cold]
fn direct_route(setup: &Setup, routes: &mut Routes, piece: PieceIndex, goal: Placement) -> Packed {
    let is_free = routes.start_direct(setup, piece, goal, MAX_HEIGHT.into());
    assert!(is_free, "on 20 rows, no direct route comes as low as MAX_HEIGHT");
    routes.pack()
}

fn field_of(board: &Board) -> Field {
    Field::new(std::array::from_fn(|column| board.column_bits(column)[0] as u16))
}

#[cfg(test)]
mod tests {
    use tetris_sdk::{Game, Order, Rng, Rules};

    use super::*;

    #[test]
    fn every_direct_route_is_free_above_the_highest_field() {
        let setup = Setup::standard(Rules::Challenge);
        let (mut routes, policy) = (Routes::new(&setup), Policy::new(&setup, Simd::Portable));
        for (index, moves) in policy.moves.iter().enumerate() {
            let piece = PieceIndex::new(index).unwrap();
            for lane in 0..LANES {
                assert!(routes.start_direct(
                    &setup,
                    piece,
                    moves.placement(lane),
                    MAX_HEIGHT.into()
                ));
                let ticks = std::iter::from_fn(|| routes.next_move()).count();
                assert_eq!(ticks, moves.ticks[lane].into());
            }
        }
    }

    /// The field never reads the board again, so every kernel must follow the referee exactly.
    /// Random tables make ragged stacks, and costs that reach their limit.
    #[test]
    fn every_instruction_set_chooses_alike_and_follows_the_referee() {
        let (setup, mut rng) = (Setup::standard(Rules::Challenge), Rng::new(1));
        let policies = [Simd::Portable, Simd::available()].map(|simd| Policy::new(&setup, simd));
        let mut clears = [0; 5];
        for seed in 0..300 {
            let (mut costs, noise) = (COSTS, [1, 20, 60, 256][seed as usize % 4]);
            for cost in costs.as_flattened_mut().as_flattened_mut() {
                *cost = cost.saturating_add(rng.below(noise) as u8);
            }
            let mut game = Game::new(&setup, &Order::Uniform, seed).with_max_pieces(300);
            let mut field = Field::default();
            while game.end().is_none() && field.max_height <= MAX_HEIGHT {
                let view = game.view();
                let pieces =
                    [view.piece_index(), view.next_piece_index().unwrap()].map(|at| at.get());
                let mut twin = field;
                let played = policies[0].play(&costs, &mut field, pieces);
                assert_eq!(policies[1].play(&costs, &mut twin, pieces), played);
                assert_eq!(twin, field);
                let lock = game.place(policies[0].placement(pieces[0], played)).unwrap();
                assert_eq!(field, field_of(game.board()));
                assert_eq!(lock.rows_cleared(), played.cleared.into());
                clears[lock.rows_cleared()] += 1;
            }
        }
        assert!(clears.iter().all(|&count| count > 10), "{clears:?}");
    }
}
