//! Rates all placements at once, with one placement in each byte. `portable` says what is computed.

#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use tetris_sdk::Simd;

use super::Played;
use super::costs::{Costs, LEVEL, Measure, Table, VARIETY};
use super::field::{Field, WIDTH};
use super::moves::{LANES, Lanes, Moves};

/// Exists only on a processor that has AVX2.
#[derive(Clone, Copy, Debug)]
pub struct Avx2(());

impl Avx2 {
    pub fn new(allowed: Simd) -> Option<Self> {
        (allowed.min(Simd::available()) >= Simd::Avx2).then_some(Self(()))
    }

    #[inline(always)]
    pub fn play(self, costs: &Costs, field: &mut Field, piece: &Moves, next: &Moves) -> Played {
        // SAFETY: `new` found `Simd::Avx2`, which includes every feature that `play` enables.
        unsafe { play(costs, field, piece, next) }
    }
}

#[repr(align(32))]
struct Aligned(Lanes);

/// Declares conversions between plain integer types of the same size.
macro_rules! casts {
    ($($name:ident: $from:ty => $to:ty,)*) => {$(
        #[inline(always)]
        fn $name(value: $from) -> $to {
            // SAFETY: every bit pattern is valid for both types.
            unsafe { transmute::<$from, $to>(value) }
        }
    )*};
}

casts! {
    from_lanes: Lanes => __m256i,
    to_lanes: __m256i => Lanes,
    from_words: [u16; 16] => __m256i,
    to_words: __m256i => [u16; 16],
    from_table: Table => __m128i,
    to_table: __m128i => Table,
}

#[inline]
#[target_feature(enable = "avx2")]
fn splat(value: u8) -> __m256i {
    _mm256_set1_epi8(value as i8)
}

/// An index must be below 16, or else have its top bit set, which gives 0.
#[inline]
#[target_feature(enable = "avx2")]
fn look_up(table: Table, indices: __m256i) -> __m256i {
    _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(from_table(table)), indices)
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn play(costs: &Costs, field: &mut Field, piece: &Moves, next: &Moves) -> Played {
    let cost = |measure: Measure, values: __m256i| look_up(costs[measure as usize], values);
    let add = |a, b| _mm256_adds_epu8(a, b);
    let less = |a, b| _mm256_subs_epu8(a, b);
    let min = |a, b| _mm256_min_epu8(a, b);
    let max = |a, b| _mm256_max_epu8(a, b);
    let (zero, none) = (splat(0), splat(u8::MAX));

    let mut under = [zero; 4];
    let mut rest = zero;
    for (offset, under) in under.iter_mut().enumerate() {
        *under = look_up(field.heights, from_lanes(piece.columns[offset]));
        rest = max(rest, less(*under, from_lanes(piece.bottoms[offset])));
    }

    let rests = Aligned(to_lanes(rest));

    let (cover, whole_below) = (cover_costs(costs, field), whole_rows_below(field.holed_rows));
    let (mut holes, mut gap_cells, mut gap_floor, mut gap_ceiling) = (zero, zero, none, zero);
    for (offset, under) in under.into_iter().enumerate() {
        let column = from_lanes(piece.columns[offset]);
        holes = add(holes, look_up(cover, column));
        // Taking away the mark of an absent column leaves nothing.
        let absent = _mm256_cmpgt_epi8(zero, column);
        let ceiling = less(add(rest, from_lanes(piece.bottoms[offset])), absent);
        let gap = less(ceiling, under);
        let is_flush = _mm256_cmpeq_epi8(gap, zero);
        gap_cells = add(gap_cells, gap);
        gap_floor = min(gap_floor, _mm256_or_si256(under, is_flush));
        gap_ceiling = max(gap_ceiling, _mm256_andnot_si256(is_flush, ceiling));
    }
    let gap_rows = less(look_up(whole_below, gap_ceiling), look_up(whole_below, gap_floor));
    holes = add(holes, cost(Measure::GapCells, min(gap_cells, splat(15))));
    holes = add(holes, cost(Measure::GapRows, gap_rows));

    let height = |column: usize| {
        let top = _mm256_add_epi8(rest, from_lanes(piece.tops[column]));
        _mm256_max_epi8(top, splat(field.heights[column]))
    };
    let step = |from, to| min(less(add(to, splat(LEVEL)), from), splat(2 * LEVEL));
    let [left, right, well] =
        [Measure::LeftStep, Measure::RightStep, Measure::Well].map(|measure| {
            let shift = Measure::LeftStepBeforeBar as usize - Measure::LeftStep as usize;
            measure as usize + shift * usize::from(next.is_bar)
        });
    let fit_height = |first, second, height| {
        let turns = _mm256_and_si256(look_up(next.fits[0], first), second);
        _mm256_or_si256(height, _mm256_cmpeq_epi8(turns, zero))
    };
    let (mut before, mut here) = (height(0), height(1));
    let mut rise = step(before, here);
    let (mut bumps, mut wells) = (zero, look_up(costs[left], rise));
    let (mut lowest, mut variety, mut next_fit) = (min(before, here), look_up(VARIETY, rise), none);
    for column in 2..WIDTH {
        let after = height(column);
        let next_rise = step(here, after);
        if column < WIDTH - 1 {
            bumps = add(bumps, cost(Measure::Step, next_rise));
        }
        wells = add(wells, look_up(costs[well], less(min(before, after), here)));
        variety = _mm256_or_si256(variety, look_up(VARIETY, next_rise));
        next_fit = min(next_fit, fit_height(rise, look_up(next.fits[1], next_rise), before));
        (before, here, rise, lowest) = (here, after, next_rise, min(lowest, after));
    }
    wells = add(wells, look_up(costs[right], rise));
    next_fit = min(next_fit, fit_height(rise, splat(next.narrow_turns), before));
    bumps = add(bumps, cost(Measure::Variety, variety));
    bumps = add(bumps, cost(Measure::NextFit, min(less(next_fit, lowest), splat(15))));

    let cleared = look_up(whole_below, min(lowest, gap_floor));
    let top = less(max(splat(field.max_height), add(rest, from_lanes(piece.heights))), cleared);
    let mut action = cost(Measure::Rest, less(rest, splat(field.min_height)));
    action = add(action, cost(Measure::ShapeHeight, from_lanes(piece.heights)));
    action = add(action, cost(Measure::Ticks, from_lanes(piece.ticks)));
    action = add(action, add(cost(Measure::Top, top), cost(Measure::Cleared, cleared)));

    let lane = cheapest([holes, bumps, wells, action]);
    // Reading through an aligned copy also makes the compiler align the registers that it spills.
    let rest = std::hint::black_box(&rests).0[lane];
    Played { lane, rest, cleared: settle(field, piece.cells[lane], rest) }
}

/// The cost of covering each column.
#[inline]
#[target_feature(enable = "avx2,lzcnt")]
fn cover_costs(costs: &Costs, field: &Field) -> Table {
    let cost =
        |measure: Measure, values| _mm_shuffle_epi8(from_table(costs[measure as usize]), values);
    let ceilings = from_table(field.ceilings);
    let highest = _mm_set1_epi8((u16::BITS - field.holed_rows.leading_zeros()) as i8);
    let depth = cost(Measure::HoleDepth, _mm_sub_epi8(from_table(field.heights), ceilings));
    let rank = cost(Measure::HoleRank, _mm_sub_epi8(highest, ceilings));
    let is_whole = _mm_cmpeq_epi8(ceilings, _mm_setzero_si128());
    to_table(_mm_andnot_si128(is_whole, _mm_adds_epu8(depth, rank)))
}

/// The number of rows without a hole below each height.
#[inline]
#[target_feature(enable = "avx2,bmi2,popcnt")]
fn whole_rows_below(holed_rows: u16) -> Table {
    const BYTES: u64 = u64::MAX / 255;
    let whole = u64::from(!holed_rows) << 1;
    // The product adds each byte to all the bytes above it.
    let [low, high] = [whole, whole >> 8].map(|bits| _pdep_u64(bits, BYTES).wrapping_mul(BYTES));
    to_table(_mm_set_epi64x((high + (low >> 56) * BYTES) as i64, low as i64))
}

/// The first lane in which the groups have the lowest sum.
#[inline]
#[target_feature(enable = "avx2")]
fn cheapest([a, b, c, d]: [__m256i; 4]) -> usize {
    // Each sum is multiplied by 32, and the lane's number goes beneath it.
    let sum = |pairs| _mm256_maddubs_epi16(pairs, splat(LANES as u8));
    let lanes = _mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23);
    let low = _mm256_add_epi16(sum(_mm256_unpacklo_epi8(a, b)), sum(_mm256_unpacklo_epi8(c, d)));
    let high = _mm256_add_epi16(sum(_mm256_unpackhi_epi8(a, b)), sum(_mm256_unpackhi_epi8(c, d)));
    let keys = _mm256_min_epu16(low, _mm256_or_si256(high, _mm256_set1_epi16(8)));
    least(_mm256_or_si256(keys, lanes)) as usize % LANES
}

/// The least of sixteen 16-bit numbers.
#[inline]
#[target_feature(enable = "avx2")]
fn least(words: __m256i) -> u16 {
    let halves = _mm_min_epu16(_mm256_castsi256_si128(words), _mm256_extracti128_si256::<1>(words));
    _mm_cvtsi128_si32(_mm_minpos_epu16(halves)) as u16
}

/// The bits that are set in any of sixteen 16-bit numbers.
#[inline]
#[target_feature(enable = "avx2")]
fn union(words: __m256i) -> u16 {
    let half = _mm_or_si128(_mm256_castsi256_si128(words), _mm256_extracti128_si256::<1>(words));
    let word = _mm_cvtsi128_si64(_mm_or_si128(half, _mm_unpackhi_epi64(half, half)));
    let word = word | word >> 32;
    (word | word >> 16) as u16
}

/// The position of the highest bit of each 16-bit number, counted from 1.
#[inline]
#[target_feature(enable = "avx2")]
fn bit_lengths(words: __m256i) -> __m256i {
    const LOW: Table = [0, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4];
    const HIGH: Table = [0, 5, 6, 6, 7, 7, 7, 7, 8, 8, 8, 8, 8, 8, 8, 8];
    let low = look_up(LOW, _mm256_and_si256(words, splat(15)));
    let high = look_up(HIGH, _mm256_and_si256(_mm256_srli_epi16::<4>(words), splat(15)));
    let bytes = _mm256_max_epu8(low, high);
    let upper = _mm256_srli_epi16::<8>(bytes);
    let upper = _mm256_sign_epi16(_mm256_add_epi16(upper, _mm256_set1_epi16(8)), upper);
    _mm256_max_epu16(upper, _mm256_and_si256(bytes, _mm256_set1_epi16(255)))
}

/// Adds the piece, collapses the full rows and returns their number.
#[inline]
#[target_feature(enable = "avx2,lzcnt,popcnt")]
fn settle(field: &mut Field, cells: [u16; 16], rest: u8) -> u8 {
    let board = _mm256_setr_epi16(-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, 0, 0, 0, 0, 0, 0);
    let piece = _mm256_sll_epi16(from_words(cells), _mm_cvtsi32_si128(rest.into()));
    let mut columns = _mm256_or_si256(from_words(field.columns), piece);
    let mut full = u32::from(!union(_mm256_andnot_si256(columns, board)));
    let cleared = full.count_ones() as u8;
    // Two rounds always run, because a branch on clearing one or two rows cannot be predicted.
    loop {
        for _ in 0..2 {
            let below = _mm256_set1_epi16((full & full.wrapping_neg()).wrapping_sub(1) as i16);
            let above = _mm256_andnot_si256(below, _mm256_srli_epi16::<1>(columns));
            columns = _mm256_or_si256(_mm256_and_si256(columns, below), above);
            full = (full & full.wrapping_sub(1)) >> 1;
        }
        if full == 0 {
            break;
        }
    }

    let mut solid = _mm256_or_si256(columns, _mm256_srli_epi16::<1>(columns));
    solid = _mm256_or_si256(solid, _mm256_srli_epi16::<2>(solid));
    solid = _mm256_or_si256(solid, _mm256_srli_epi16::<4>(solid));
    solid = _mm256_or_si256(solid, _mm256_srli_epi16::<8>(solid));
    let (holes, heights) = (_mm256_xor_si256(solid, columns), bit_lengths(columns));
    let packed = _mm256_packus_epi16(heights, bit_lengths(holes));
    let packed = _mm256_permute4x64_epi64::<0b11_01_10_00>(packed);
    let all = _mm256_set1_epi16(-1);
    *field = Field {
        columns: to_words(columns),
        heights: to_table(_mm256_castsi256_si128(packed)),
        ceilings: to_table(_mm256_extracti128_si256::<1>(packed)),
        holed_rows: union(holes),
        min_height: least(_mm256_or_si256(heights, _mm256_xor_si256(board, all))) as u8,
        max_height: !least(_mm256_xor_si256(heights, all)) as u8,
    };
    cleared
}
