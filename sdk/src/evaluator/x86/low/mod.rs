//! The AVX2 kernel for the usual case: a small piece, 9 or 10 columns, and a stack so low that a
//! column fits in a byte. One vector then holds 32 placements.
//!
//! A tetromino has up to 34. The last two share another vector, with a column in each lane.

mod bytes;
mod column;
mod layout;
mod measure;
mod overflow;

use std::arch::x86_64::*;

use bytes::Bytes;
pub(in crate::evaluator) use layout::Layout;
use layout::{LANES, PART};
use measure::{Measured, PairHeights, Stack, lanes, pair};

use crate::evaluator::counts::Counts;
use crate::features::for_each_feature;
use crate::{Board, Feature, FeatureSet, Weights};

/// The kernel takes stacks below this height, on a board of this size and for a piece this tall,
/// unless the piece's layout says less. No placement then tops out, and every feature is below 256.
pub(in crate::evaluator) fn limit(board: &Board, tallest: usize) -> usize {
    let with_room = (board.height() + 1).saturating_sub(tallest);
    if board.words == 1 { with_room.min(overflow::MAX_STACK + 1) } else { 0 }
}

/// The number of parts when there is a pair.
const WITH_PAIR: usize = LANES / PART + 1;

/// What the kernel found for each placement.
#[derive(Clone, Debug, Default)]
#[repr(align(32))]
pub(in crate::evaluator) struct Ratings {
    ratings: [[f32; PART]; WITH_PAIR],
    levels: [[u32; PART]; WITH_PAIR],
}

impl Ratings {
    /// The level at which a placement rests, and its rating.
    #[inline]
    pub(in crate::evaluator) fn get(&self, index: usize) -> (usize, f32) {
        (self.levels.as_flattened()[index] as usize, self.ratings.as_flattened()[index])
    }
}

impl super::CpuFeatures {
    /// Rates every placement, and returns the index of the first best.
    #[inline]
    pub(in crate::evaluator) fn rate_low(
        self,
        board: &Board,
        layout: &Layout,
        weights: &Weights,
        into: &mut Ratings,
    ) -> usize {
        // SAFETY: `detect` found every feature that this function enables.
        unsafe {
            if board.width() == 10 {
                rate::<10>(board, layout, weights, into)
            } else {
                rate::<9>(board, layout, weights, into)
            }
        }
    }

    /// Writes the wanted features of every placement.
    #[inline]
    pub(in crate::evaluator) fn count_low(
        self,
        board: &Board,
        layout: &Layout,
        wanted: FeatureSet,
        into: &mut Counts,
    ) {
        // SAFETY: `detect` found every feature that this function enables.
        unsafe {
            if board.width() == 10 {
                count::<10>(board, layout, wanted, into)
            } else {
                count::<9>(board, layout, wanted, into)
            }
        }
    }
}

/// Measures all placements, and passes them to the version of `$finish` that suits their number.
/// The versions share the code for the lanes, so that all of it stays in the processor's caches.
macro_rules! measure_then {
    ($finish:ident($board:ident, $layout:ident $(, $argument:ident)*)) => {{
        let stack = Stack::new($board, $layout);
        let lanes = lanes::<WIDTH>(&stack, $layout);
        if $layout.count <= 3 * PART {
            $finish::<WIDTH, 3>(&All { lanes, pair: None }, $layout $(, $argument)*)
        } else if WIDTH < 10 && $layout.count <= LANES {
            $finish::<WIDTH, 4>(&All { lanes, pair: None }, $layout $(, $argument)*)
        } else {
            let pair = Some(pair(&stack, $layout));
            $finish::<WIDTH, WITH_PAIR>(&All { lanes, pair }, $layout $(, $argument)*)
        }
    }};
}

#[target_feature(enable = "avx2,bmi1")]
fn rate<const WIDTH: usize>(
    board: &Board,
    layout: &Layout,
    weights: &Weights,
    into: &mut Ratings,
) -> usize {
    measure_then!(weigh(board, layout, weights, into))
}

#[target_feature(enable = "avx2,bmi1")]
fn count<const WIDTH: usize>(
    board: &Board,
    layout: &Layout,
    wanted: FeatureSet,
    into: &mut Counts,
) {
    measure_then!(write(board, layout, wanted, into));
}

/// Adds the terms in the order of `Weights::rate`, so that the sums are the same to the bit.
#[inline]
#[target_feature(enable = "avx2,bmi1")]
fn weigh<const WIDTH: usize, const PARTS: usize>(
    all: &All<WIDTH, PARTS>,
    layout: &Layout,
    weights: &Weights,
    into: &mut Ratings,
) -> usize {
    let mut ratings = [_mm256_setzero_ps(); PARTS];
    for_each_feature!(|feature| if weights.uses(feature) {
        let weight = _mm256_set1_ps(weights.per_count(feature));
        let counts = all.count(feature);
        for part in 0..PARTS {
            let term = _mm256_mul_ps(weight, _mm256_cvtepi32_ps(counts[part]));
            ratings[part] = _mm256_add_ps(ratings[part], term);
        }
    });

    let levels = all.levels();
    let mut best = _mm256_set1_ps(f32::NEG_INFINITY);
    for part in 0..PARTS {
        let rating = _mm256_castsi256_ps(in_order(_mm256_castps_si256(ratings[part]), part));
        // SAFETY: each array holds a whole vector.
        unsafe {
            ratings[part] = _mm256_min_ps(rating, _mm256_loadu_ps(layout.limits[part].as_ptr()));
            _mm256_storeu_ps(into.ratings[part].as_mut_ptr(), ratings[part]);
        }
        store(in_order(levels[part], part), &mut into.levels[part]);
        best = _mm256_max_ps(best, ratings[part]);
    }
    best = _mm256_max_ps(best, _mm256_permute2f128_ps::<1>(best, best));
    best = _mm256_max_ps(best, _mm256_permute_ps::<0b01_00_11_10>(best));
    best = _mm256_max_ps(best, _mm256_permute_ps::<0b10_11_00_01>(best));
    let mut winners = 0;
    for (part, &rating) in ratings.iter().enumerate() {
        let is_best = _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_EQ_OQ>(rating, best));
        winners |= (is_best as u64) << (part * PART);
    }
    winners.trailing_zeros() as usize
}

#[inline]
#[target_feature(enable = "avx2,bmi1")]
fn write<const WIDTH: usize, const PARTS: usize>(
    all: &All<WIDTH, PARTS>,
    _: &Layout,
    wanted: FeatureSet,
    into: &mut Counts,
) {
    // A constant stride lets the compiler drop the bounds checks.
    let rows = &mut into.values_mut().as_chunks_mut::<{ Counts::stride(10) }>().0
        [..Feature::ALL.len() + WIDTH];
    let mut write = |row: usize, values: [__m256i; PARTS]| {
        for (part, counts) in values.into_iter().enumerate() {
            store(in_order(counts, part), &mut rows[row].as_chunks_mut().0[part]);
        }
    };
    for_each_feature!(|feature| if wanted.contains(feature) {
        write(feature as usize, all.count(feature));
    });
    if wanted.has_heights() {
        for column in 0..WIDTH {
            write(Feature::ALL.len() + column, all.height(column));
        }
    }
}

/// The measures of all placements. Its methods give a value of each as 32-bit numbers, with those
/// of the pair in lanes 0 and 4.
struct All<const WIDTH: usize, const PARTS: usize> {
    lanes: Measured<[Bytes; WIDTH], WIDTH>,
    pair: Option<Measured<PairHeights<WIDTH>, WIDTH>>,
}

/// Writes a method of `All` that widens one value of a `Measured`.
macro_rules! widened {
    ($name:ident($($argument:ident: $type:ty)?) = |$measured:ident| $value:expr) => {
        #[inline(always)]
        fn $name(&self $(, $argument: $type)?) -> [__m256i; PARTS] {
            let $measured = &self.lanes;
            let lanes = $value;
            let mut parts = [lanes.0; PARTS];
            for (part, values) in parts.iter_mut().enumerate() {
                *values = match &self.pair {
                    Some($measured) if part == LANES / PART => $value.widen(0),
                    _ => lanes.widen(part),
                };
            }
            parts
        }
    };
}

impl<const WIDTH: usize, const PARTS: usize> All<WIDTH, PARTS> {
    widened!(count(feature: Feature) = |measured| measured.count(feature));
    widened!(height(column: usize) = |measured| measured.height(column));
    widened!(levels() = |measured| measured.played.level);
}

/// Moves the values of the pair to lanes 0 and 1.
#[inline]
#[target_feature(enable = "avx2")]
fn in_order(values: __m256i, part: usize) -> __m256i {
    if part < LANES / PART {
        return values;
    }
    _mm256_permutevar8x32_epi32(values, _mm256_setr_epi32(0, 4, 4, 4, 4, 4, 4, 4))
}

#[inline]
#[target_feature(enable = "avx2")]
fn store(values: __m256i, into: &mut [u32; PART]) {
    // SAFETY: the array holds a whole vector.
    unsafe { _mm256_storeu_si256(into.as_mut_ptr().cast(), values) }
}
