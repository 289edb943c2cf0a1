//! The network, in integers: table rows are summed into `UNITS` units, then `HIDDEN`, then one.
//!
//! Its output is the base-2 logarithm of a board's risk: the discounted chance of topping out.

use super::inputs::{Group, HALF, INPUTS, ROWS};

pub const UNITS: usize = 96;
pub const HIDDEN: usize = 16;

/// A table weight of 1.0. Weights are stored as bytes, with this added.
pub const TABLE_ONE: i32 = 128;
/// A weight of 1.0 in the later layers, and a hidden unit of 1.0.
pub const DENSE_ONE: i32 = 1024;
/// An output of 1.0, which doubles the risk.
pub const BIT: i32 = DENSE_ONE * DENSE_ONE;

/// One row of a table. Byte `2 * n` feeds unit `n`, and the byte after it feeds that unit's mirror
/// image, `n + UNITS / 2`. An input from the right half of the board feeds them the other way round.
pub type Row = [u8; UNITS];

/// The layers after the tables.
#[derive(Clone)]
#[repr(C, align(32))]
pub struct Dense {
    /// For each pair of units, their two weights into each hidden unit.
    pub weights: [[[i16; 2]; HIDDEN]; UNITS / 2],
    pub biases: [i32; HIDDEN],
    pub output_weights: [i32; HIDDEN],
    pub output_bias: i32,
}

#[derive(Clone)]
pub struct Network<'a> {
    pub rows: &'a [Row; ROWS],
    pub dense: Dense,
}

/// The size of a weights file: the table rows, then the fields of [`Dense`] in little-endian order.
pub const FILE_BYTES: usize = ROWS * UNITS + 2 * UNITS * HIDDEN + 4 * (2 * HIDDEN + 1);

impl<'a> Network<'a> {
    pub fn new(file: &'a [u8; FILE_BYTES]) -> Self {
        let (rows, rest) = file.split_at(ROWS * UNITS);
        let (weights, rest) = rest.split_at(2 * UNITS * HIDDEN);
        let weight = |index: usize| i16::from_le_bytes(weights.as_chunks().0[index]);
        let word = |index: usize| i32::from_le_bytes(rest.as_chunks().0[index]);
        let pair = |index: usize| [weight(2 * index), weight(2 * index + 1)];
        let dense = Dense {
            weights: std::array::from_fn(|n| std::array::from_fn(|k| pair(n * HIDDEN + k))),
            biases: std::array::from_fn(word),
            output_weights: std::array::from_fn(|k| word(HIDDEN + k)),
            output_bias: word(2 * HIDDEN),
        };
        Self { rows: rows.as_chunks().0.try_into().expect("the file has ROWS rows"), dense }
    }

    /// The log risk of one board of a described group. This is the portable twin of the AVX2 code.
    #[inline]
    pub fn log_risk(&self, group: &Group, lane: usize) -> i32 {
        let mut sums = [[0_i16; UNITS]; 2];
        for (input, rows) in group.inputs.iter().enumerate() {
            let side = &mut sums[usize::from(input >= INPUTS - HALF)];
            for (sum, &weight) in side.iter_mut().zip(&self.rows[usize::from(rows[lane])]) {
                *sum = sum.wrapping_add(i16::from(weight) - TABLE_ONE as i16);
            }
        }
        let unit = |unit: usize| {
            let byte = unit % (UNITS / 2) * 2 + unit / (UNITS / 2);
            i32::from((sums[0][byte] + sums[1][byte ^ 1]).max(0))
        };
        let mut hidden = self.dense.biases;
        for (pair, weights) in self.dense.weights.iter().enumerate() {
            let (first, second) = (unit(2 * pair), unit(2 * pair + 1));
            for (sum, &[a, b]) in hidden.iter_mut().zip(weights) {
                *sum = sum.wrapping_add(first * i32::from(a) + second * i32::from(b));
            }
        }
        self.output(hidden)
    }

    /// The last layer, from the hidden units' sums.
    #[inline(always)]
    pub fn output(&self, hidden: [i32; HIDDEN]) -> i32 {
        let mut total = self.dense.output_bias;
        for (sum, weight) in hidden.into_iter().zip(self.dense.output_weights) {
            total = total.wrapping_add((sum.max(0) >> TABLE_ONE.ilog2()).wrapping_mul(weight));
        }
        total
    }
}

/// The risk of a game that is lost.
pub const CERTAIN: u64 = 1 << 48;

/// The risk with this logarithm, to within 0.3%, in units of 1 / [`CERTAIN`].
#[inline]
pub fn risk(log_risk: i32) -> u64 {
    let log_risk = log_risk.clamp(-40 * BIT, 0);
    let (bit, fraction) = (BIT as u64, log_risk.rem_euclid(BIT) as u64);
    // A parabola through (0, 1) and (1, 2) stands in for 2 to the power of the fraction.
    let power = bit + fraction - fraction * (bit - fraction) / bit * 87 / 256;
    (power * (CERTAIN / bit)) >> -log_risk.div_euclid(BIT)
}
