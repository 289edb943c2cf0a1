//! The network in floating point, which gradient descent changes, and its export to integers.
//!
//! Only operations that IEEE 754 defines exactly are used, so training is the same everywhere.

use tetris_sdk::Rng;

use crate::model::inputs::{Group, HALF, INPUTS, ROWS};
use crate::model::network::{BIT, DENSE_ONE, FILE_BYTES, HIDDEN, TABLE_ONE, UNITS};

/// The learning rate of the dense layers, relative to that of the tables.
const DENSE_RATE: f32 = 0.1;
/// An error counts for no more than this many bits, which makes the loss Huber's.
const MAX_ERROR: f32 = 1.5;

/// The units, then their mirror images.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Units([f32; UNITS]);

impl Units {
    const ZERO: Self = Self([0.0; UNITS]);

    #[inline(always)]
    fn add(&mut self, other: &Self, factor: f32) {
        for unit in 0..UNITS {
            self.0[unit] += factor * other.0[unit];
        }
    }

    #[inline(always)]
    fn dot(&self, other: &Self) -> f32 {
        let mut sums = [0.0; 8];
        for (a, b) in self.0.as_chunks::<8>().0.iter().zip(other.0.as_chunks::<8>().0) {
            for lane in 0..8 {
                sums[lane] += a[lane] * b[lane];
            }
        }
        sums.iter().sum()
    }

    #[inline(always)]
    fn mirrored(&self) -> Self {
        let mut mirrored = Self::ZERO;
        mirrored.0[..UNITS / 2].copy_from_slice(&self.0[UNITS / 2..]);
        mirrored.0[UNITS / 2..].copy_from_slice(&self.0[..UNITS / 2]);
        mirrored
    }
}

pub struct Learner {
    rows: Vec<Units>,
    /// How often each row has been used lately, and the factor on its learning rate.
    usage: Vec<(f32, f32)>,
    weights: [Units; HIDDEN],
    biases: [f32; HIDDEN],
    output_weights: [f32; HIDDEN],
    output_bias: f32,
}

/// A number from 0 up to 1.
pub fn uniform(rng: &mut Rng) -> f32 {
    (rng.next_u64() >> 40) as f32 / (1 << 24) as f32
}

impl Learner {
    pub fn new(rng: &mut Rng) -> Self {
        let mut around = |centre: f32, spread: f32| centre + spread * (2.0 * uniform(rng) - 1.0);
        let mut units = |centre, spread| Units(std::array::from_fn(|_| around(centre, spread)));
        Self {
            rows: (0..ROWS).map(|_| units(0.002, 0.01)).collect(),
            usage: vec![(0.0, 1.0); ROWS],
            weights: std::array::from_fn(|_| units(0.0, 0.25)),
            biases: [0.2; HIDDEN],
            output_weights: std::array::from_fn(|k| if k % 2 == 0 { 0.4 } else { -0.4 }),
            output_bias: -12.0,
        }
    }

    /// Moves the log risk of one board of a group towards `target`, and returns the error before.
    #[inline(always)]
    pub fn learn(&mut self, group: &Group, lane: usize, target: f32, rate: f32) -> f32 {
        let (left, right) = group.inputs.split_at(INPUTS - HALF);
        let mut units = Units::ZERO;
        for side in [right, left] {
            let mut sum = units.mirrored();
            for rows in side {
                sum.add(&self.rows[usize::from(rows[lane])], 1.0);
            }
            units = sum;
        }
        for unit in &mut units.0 {
            *unit = unit.max(0.0);
        }
        let mut hidden = self.biases;
        let mut error = target - self.output_bias;
        for (k, value) in hidden.iter_mut().enumerate() {
            *value = (*value + self.weights[k].dot(&units)).max(0.0);
            error -= *value * self.output_weights[k];
        }

        let step = rate * error.clamp(-MAX_ERROR, MAX_ERROR);
        self.output_bias += step;
        let mut change = Units::ZERO;
        for (k, &value) in hidden.iter().enumerate() {
            let hidden_step = if value > 0.0 { step * self.output_weights[k] } else { 0.0 };
            self.output_weights[k] += DENSE_RATE * step * value;
            self.biases[k] += hidden_step;
            change.add(&self.weights[k], hidden_step);
            self.weights[k].add(&units, DENSE_RATE * hidden_step);
        }
        for (change, unit) in change.0.iter_mut().zip(units.0) {
            *change = if unit > 0.0 { *change } else { 0.0 };
        }
        for (side, change) in [(left, change), (right, change.mirrored())] {
            for rows in side {
                let (uses, factor) = &mut self.usage[usize::from(rows[lane])];
                *uses += 1.0;
                self.rows[usize::from(rows[lane])].add(&change, *factor);
            }
        }
        error
    }

    /// Lets rare rows learn faster than common ones, whose many updates are mostly noise.
    pub fn balance_rates(&mut self, max_factor: f32) {
        let mean = self.usage.iter().map(|&(uses, _)| uses).sum::<f32>() / ROWS as f32;
        for (uses, factor) in &mut self.usage {
            *factor = (10.0 * mean / (*uses + 1.0)).sqrt().clamp(1.0 / max_factor, max_factor);
            *uses *= 0.95;
        }
    }

    /// Limits the weights to what their integers can hold, and writes them as a weights file.
    #[inline(always)]
    pub fn export(&mut self, file: &mut [u8; FILE_BYTES]) {
        let (tables, dense) = file.split_at_mut(ROWS * UNITS);
        for (row, bytes) in self.rows.iter_mut().zip(tables.as_chunks_mut::<UNITS>().0) {
            for weight in &mut row.0 {
                *weight = weight.clamp(-0.99, 0.99);
            }
            for (unit, pair) in bytes.as_chunks_mut::<2>().0.iter_mut().enumerate() {
                // Adding 2 to the 23rd leaves the rounded number in the low bits of a float.
                let byte =
                    |w: f32| (w * TABLE_ONE as f32 + (TABLE_ONE + (1 << 23)) as f32).to_bits();
                let (low, high) = (byte(row.0[unit]), byte(row.0[UNITS / 2 + unit]));
                *pair = ((low & 255 | high << 8) as u16).to_le_bytes();
            }
        }
        let fixed = |value: f32, one: i32| (value * one as f32).round() as i32;
        let mut bytes = Vec::with_capacity(dense.len());
        for pair in 0..UNITS / 2 {
            let weights = self.weights.iter().flat_map(|weights| &weights.0[2 * pair..][..2]);
            bytes.extend(weights.flat_map(|&w| (fixed(w, DENSE_ONE) as i16).to_le_bytes()));
        }
        let words = (self.biases.iter().map(|&bias| fixed(bias, DENSE_ONE * TABLE_ONE)))
            .chain(self.output_weights.iter().map(|&weight| fixed(weight, DENSE_ONE)))
            .chain([fixed(self.output_bias, BIT)]);
        bytes.extend(words.flat_map(i32::to_le_bytes));
        dense.copy_from_slice(&bytes);
    }
}
