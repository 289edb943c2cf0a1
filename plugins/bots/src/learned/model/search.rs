//! Chooses placements by the network's ratings, and looks ahead where the choice is hard.

use std::ops::Range;

use tetris_sdk::{Piece, Placement};

use super::inputs::{Group, LANES};
use super::network::{BIT, CERTAIN, Network, risk};
use super::simd::Kernel;
use super::stack::{Drop, Stack, Surface, TYPES, drops};

/// The seven tetrominoes have 162 distinct placements together.
const MAX_BOARDS: usize = 162_usize.next_multiple_of(LANES);

/// How much work goes into a choice.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// Candidates that are this much rougher than the smoothest are not shown to the network.
    pub max_roughness: u16,
    /// The log risks above which the search looks one piece ahead, and two pieces ahead.
    pub dangers: [i32; 2],
    /// Candidates whose log risk is this much above the lowest are not searched.
    pub margin: i32,
    /// The number of candidates that are searched at most.
    pub width: usize,
}

impl Effort {
    pub const DEFAULT: Self = Self {
        max_roughness: 11,
        dangers: [-31 * BIT / 2, i32::MAX],
        margin: BIT * 2 / 5,
        width: 3,
    };
}

/// A placement that does not top out.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub placement: Placement,
    pub after: Stack,
    pub log_risk: i32,
}

#[derive(Clone)]
pub struct Search {
    pub effort: Effort,
    kernel: Kernel,
    /// The placements of each piece type.
    pub drops: [Vec<Drop>; TYPES],
    // The candidates of the last call of `rate`.
    groups: [Group; MAX_BOARDS / LANES],
    drop_indices: [u8; MAX_BOARDS],
    /// For each piece type, the log risk and the number of each candidate that was rated.
    rated: [Vec<(i32, u8)>; TYPES],
}

impl Search {
    pub fn new(tetrominoes: &[Piece; TYPES], effort: Effort, kernel: Kernel) -> Self {
        Self {
            effort,
            kernel,
            drops: tetrominoes.each_ref().map(drops),
            groups: [Group::EMPTY; _],
            drop_indices: [0; _],
            rated: Default::default(),
        }
    }

    /// The placement to play, or `None` if every placement tops out.
    pub fn choose(&mut self, network: &Network, stack: &Stack, piece: usize) -> Option<Choice> {
        self.rate(network, stack, piece..piece + 1);
        let best = self.best(piece)?;
        let Effort { dangers, margin, width, .. } = self.effort;
        let depth = dangers.iter().filter(|&&danger| best.log_risk > danger).count();
        if depth == 0 {
            return Some(best);
        }
        self.rated[piece].retain(|&(log_risk, _)| log_risk.saturating_sub(best.log_risk) <= margin);
        if self.rated[piece].len() < 2 {
            return Some(best);
        }
        self.rated[piece].sort_unstable();
        let close = self.rated[piece].iter().take(width);
        let close: Vec<Choice> = close.map(|&rated| self.choice(piece, rated)).collect();
        close.into_iter().min_by_key(|choice| self.expected_risk(network, &choice.after, depth))
    }

    /// The network's favourite placement for each piece type.
    pub fn replies(&mut self, network: &Network, stack: &Stack) -> [Option<Choice>; TYPES] {
        self.rate(network, stack, 0..TYPES);
        std::array::from_fn(|piece| self.best(piece))
    }

    /// The mean risk after every sequence of `depth` pieces, each placed as the network prefers.
    fn expected_risk(&mut self, network: &Network, stack: &Stack, depth: usize) -> u64 {
        let risks = self.replies(network, stack).map(|reply| match reply {
            None => CERTAIN,
            Some(reply) if depth == 1 => risk(reply.log_risk),
            Some(reply) => self.expected_risk(network, &reply.after, depth - 1),
        });
        risks.iter().sum::<u64>() / TYPES as u64
    }

    fn best(&self, piece: usize) -> Option<Choice> {
        let rated = self.rated[piece].iter().copied();
        let best =
            rated.min_by_key(|&(log_risk, board)| i64::from(log_risk) << 8 | i64::from(board));
        Some(self.choice(piece, best?))
    }

    fn choice(&self, piece: usize, (log_risk, board): (i32, u8)) -> Choice {
        let board = usize::from(board);
        let placement = self.drops[piece][usize::from(self.drop_indices[board])].placement;
        Choice { placement, after: self.groups[board / LANES].get(board % LANES), log_risk }
    }

    /// Fills `rated` for these piece types.
    fn rate(&mut self, network: &Network, stack: &Stack, pieces: Range<usize>) {
        let kernel = self.kernel;
        kernel.run(
            #[inline(always)]
            || {
                let surface = Surface::new(stack);
                let mut boards = [const { 0..0 }; TYPES];
                let mut count = 0;
                for piece in pieces.clone() {
                    let start = count;
                    for (index, drop) in self.drops[piece].iter().enumerate() {
                        if let Some(after) = surface.after(drop) {
                            self.groups[count / LANES].set(count % LANES, &after);
                            self.drop_indices[count] = index as u8;
                            count += 1;
                        }
                    }
                    boards[piece] = start..count;
                }
                for group in &mut self.groups[..count.div_ceil(LANES)] {
                    group.describe();
                }
                for piece in pieces {
                    self.rate_smoothest(network, piece, boards[piece].clone());
                }
            },
        );
    }

    #[inline(always)]
    fn rate_smoothest(&mut self, network: &Network, piece: usize, boards: Range<usize>) {
        let roughness = |board: usize| self.groups[board / LANES].roughness[board % LANES];
        let smoothest = boards.clone().map(roughness).min().unwrap_or(0);
        // The processor cannot predict which boards pass, so they are collected without a branch.
        let mut passed = 0_u64;
        for board in boards.clone().rev() {
            passed =
                passed << 1 | u64::from(roughness(board) - smoothest <= self.effort.max_roughness);
        }
        self.rated[piece].clear();
        while passed != 0 {
            let board = boards.start + passed.trailing_zeros() as usize;
            let log_risk =
                self.kernel.log_risk(network, &self.groups[board / LANES], board % LANES);
            self.rated[piece].push((log_risk, board as u8));
            passed &= passed - 1;
        }
    }
}
