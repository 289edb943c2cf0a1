//! The order in which pieces come.

use crate::PieceIndex;

const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64, the generator that the rules name.
///
/// ```
/// let mut rng = tetris_sdk::Rng::new(1);
/// assert_eq!([7; 3].map(|types| rng.below(types)), [3, 5, 6]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rng(u64);

impl Rng {
    /// A generator started at `seed`.
    pub const fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// The next 64 bits.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GAMMA);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// A number from 0 to `bound - 1`.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.next_u64()) * bound as u128) >> 64) as usize
    }

    fn skip(&mut self, draws: u64) {
        self.0 = self.0.wrapping_add(GAMMA.wrapping_mul(draws));
    }
}

/// How a game draws its pieces.
///
/// ```
/// use tetris_sdk::{Game, Order, PieceIndex, Rules, Setup};
///
/// let s_and_z = Order::List([3, 4].into_iter().filter_map(PieceIndex::new).collect());
/// let game = Game::new(&Setup::standard(Rules::Homework), &s_and_z, 1);
/// assert_eq!(game.view().piece().to_string(), ".##/##.");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// Each piece is drawn afresh from all types.
    #[default]
    Uniform,
    /// All types are shuffled and dealt, again and again.
    Bag,
    /// These types, repeated.
    List(Vec<PieceIndex>),
}

#[derive(Clone, Debug)]
pub(crate) struct Dealer {
    seed: u64,
    rng: Rng,
    types: usize,
    /// The list or the current bag; empty for the uniform order.
    queue: Vec<PieceIndex>,
    shuffles: bool,
    dealt: usize,
}

impl Dealer {
    pub(crate) fn new(order: &Order, types: usize, seed: u64) -> Self {
        let queue = match order {
            Order::Uniform => Vec::new(),
            Order::Bag => vec![PieceIndex(0); types],
            Order::List(list) => {
                assert!(!list.is_empty(), "the order lists no piece");
                assert!(
                    list.iter().all(|piece| piece.get() < types),
                    "the order lists a type that the game lacks"
                );
                list.clone()
            }
        };
        Self {
            seed,
            rng: Rng::new(seed),
            types,
            dealt: queue.len(),
            queue,
            shuffles: *order == Order::Bag,
        }
    }

    /// Makes piece number `piece`, from 0, the next to be dealt. Takes the same time for any number.
    pub(crate) fn seek(&mut self, piece: u64) {
        (self.rng, self.dealt) = (Rng::new(self.seed), self.queue.len());
        let round = self.queue.len() as u64;
        if round == 0 {
            return self.rng.skip(piece);
        }
        self.rng.skip(piece / round * (round - 1));
        for _ in 0..piece % round {
            self.deal();
        }
    }

    #[inline]
    pub(crate) fn deal(&mut self) -> PieceIndex {
        if self.queue.is_empty() {
            return PieceIndex(self.rng.below(self.types) as u8);
        }
        if self.dealt == self.queue.len() {
            self.start_round();
        }
        self.dealt += 1;
        self.queue[self.dealt - 1]
    }

    fn start_round(&mut self) {
        self.dealt = 0;
        if self.shuffles {
            self.queue
                .iter_mut()
                .zip(0..=u8::MAX)
                .for_each(|(slot, index)| *slot = PieceIndex(index));
            for last in (1..self.types).rev() {
                self.queue.swap(last, self.rng.below(last + 1));
            }
        }
    }
}
