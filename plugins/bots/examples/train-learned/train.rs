//! Fitted value iteration on the risk of a board.
//!
//! A board's risk is the mean, over the seven pieces, of 1 if the piece tops out, or else the
//! discounted risk of the best board that the piece can leave. Each step computes that mean for one
//! board with the integer network, and the floating-point network learns its logarithm.

use tetris_sdk::{Rng, Simd};

use crate::learner::{Learner, uniform};
use crate::model::inputs::{Group, LANES};
use crate::model::network::{CERTAIN, FILE_BYTES, Network, risk};
use crate::model::search::Search;
use crate::model::simd::Kernel;
use crate::model::stack::{Stack, Surface, TYPES};

/// The steps between two exports of the learner to the network that computes the targets.
const ROUND: u64 = 2048;
const RANDOM_MOVES: f32 = 0.03;

pub struct Settings {
    pub seed: u64,
    pub steps: u64,
    pub rate: f32,
    pub discount: f32,
    /// The boards that are learned from in each step.
    pub replays: usize,
    /// The largest factor between a table row's learning rate and `rate`, either way.
    pub balance: f32,
    /// The number of recent boards that are kept for learning.
    pub memory: usize,
}

/// Returns a weights file. After each round, `progress` gets the number of steps so far, the
/// round's mean error in bits, and the network.
pub fn train(
    settings: &Settings,
    mut search: Search,
    mut progress: impl FnMut(u64, f32, &Network),
) -> Vec<u8> {
    let kernel = Kernel::new(Simd::current());
    let rng = &mut Rng::new(settings.seed);
    let mut learner = Learner::new(rng);
    // A row is read faster if it starts on a cache line.
    let mut buffer = vec![0; FILE_BYTES + 64];
    let skipped = buffer.as_ptr().addr().wrapping_neg() % 64;
    let file = buffer[skipped..].first_chunk_mut().expect("the buffer has room to spare");
    learner.export(file);
    let mut memory = vec![(Stack::default(), 0.0); settings.memory];
    let mut stack = Stack::default();
    for start in (0..settings.steps).step_by(ROUND as usize) {
        let end = settings.steps.min(start + ROUND);
        let network = Network::new(file);
        for step in start..end {
            let (target, next) = back_up(&mut search, &network, &stack, settings.discount, rng);
            memory[step as usize % settings.memory] = (stack, target);
            stack = next;
        }
        let rate = settings.rate * (1.005 - start as f32 / settings.steps as f32);
        let boards = &memory[..settings.memory.min(end as usize)];
        let groups = ((end - start) as usize * settings.replays).div_ceil(LANES);
        let error = kernel.run(
            #[inline(always)]
            || {
                let mut error = 0.0;
                for _ in 0..groups {
                    error += replay(&mut learner, boards, rate, rng);
                }
                learner.balance_rates(settings.balance);
                learner.export(file);
                error / (groups * LANES) as f32
            },
        );
        progress(end, error, &Network::new(file));
    }
    file.to_vec()
}

/// The log risk that the network should give this board, and the next board to visit.
fn back_up(
    search: &mut Search,
    network: &Network,
    stack: &Stack,
    discount: f32,
    rng: &mut Rng,
) -> (f32, Stack) {
    let replies = search.replies(network, stack);
    let risks = replies.map(|reply| {
        reply.map_or(1.0, |reply| discount * risk(reply.log_risk) as f32 / CERTAIN as f32)
    });
    let target = log2(risks.iter().sum::<f32>() / TYPES as f32);

    // Dangerous pieces are dealt more often, because ordinary play hardly ever comes near a loss.
    let weights = risks.map(f32::sqrt);
    let mut draw = uniform(rng) * weights.iter().sum::<f32>();
    let piece = weights.iter().position(|weight| {
        draw -= weight;
        draw < 0.0
    });
    let piece = piece.unwrap_or(TYPES - 1);
    let drops = &search.drops[piece];
    let random = (uniform(rng) < RANDOM_MOVES).then(|| &drops[rng.below(drops.len())]);
    let next = random.and_then(|drop| Surface::new(stack).after(drop));
    (target, next.or(replies[piece].map(|reply| reply.after)).unwrap_or_default())
}

/// Learns from a group of remembered boards, and returns the sum of the errors.
#[inline(always)]
fn replay(learner: &mut Learner, boards: &[(Stack, f32)], rate: f32, rng: &mut Rng) -> f32 {
    let mut group = Group::EMPTY;
    let mut targets = [0.0; LANES];
    for (lane, target) in targets.iter_mut().enumerate() {
        let mut stack;
        (stack, *target) = boards[rng.below(boards.len())];
        if lane % 2 == 0 {
            stack.0.reverse();
        }
        group.set(lane, &stack);
    }
    group.describe();
    let mut error = 0.0;
    for (lane, target) in targets.into_iter().enumerate() {
        error += learner.learn(&group, lane, target, rate).abs();
    }
    error
}

/// The base-2 logarithm of a positive number. The standard one differs between C libraries.
fn log2(value: f32) -> f32 {
    let exponent = (value.to_bits() >> 23) as f32 - 127.0;
    let mantissa = f32::from_bits(value.to_bits() & 0x7f_ffff | 1.0_f32.to_bits());
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let series = z * (1.0 + z * z * (1.0 / 3.0 + z * z * (1.0 / 5.0 + z * z / 7.0)));
    exponent + 2.0 * std::f32::consts::LOG2_E * series
}
