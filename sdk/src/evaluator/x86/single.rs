//! The features of a single placement, with one of the board's columns in each AVX2 lane.

use std::arch::x86_64::*;

use super::avx2::Avx2;
use crate::evaluator::lanes::Lanes;
use crate::evaluator::measures::{depth_sum, depths, roofs};
use crate::{Board, Features, Shape};

/// Whether the board fits the lanes, with its stack this high. One lane is left for the walls.
#[inline]
pub(super) fn fits(board: &Board, rows: usize) -> bool {
    (2..Avx2::COUNT).contains(&board.width()) && board.words == 1 && rows <= Avx2::BITS
}

/// Combines all lanes by an operation on two vectors, leaving the result in each.
macro_rules! across {
    ($vector:expr, $operation:ident) => {{
        let all = $vector;
        let all = all.$operation(Avx2(_mm256_permute2x128_si256::<1>(all.0, all.0)));
        let all = all.$operation(Avx2(_mm256_alignr_epi8::<8>(all.0, all.0)));
        let all = all.$operation(Avx2(_mm256_alignr_epi8::<4>(all.0, all.0)));
        all.$operation(Avx2(_mm256_alignr_epi8::<2>(all.0, all.0)))
    }};
}

/// What `Features::after` gives for a shape that locks in this column and at this level, wholly on
/// a board that [`fits`]; and the heights of the columns afterwards.
#[inline]
#[target_feature(enable = "avx2,lzcnt,popcnt")]
pub(super) fn measure(
    board: &Board,
    shape: &Shape,
    column: usize,
    level: usize,
) -> (Features, Avx2) {
    let (width, rows) = (board.width() as u32, board.height().min(Avx2::BITS));
    let lanes = Avx2(_mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    let outside = Avx2(_mm256_cmpgt_epi16(lanes.0, Avx2::splat((width - 1).into()).0));
    let packed = u128::from(shape.packed()).to_le_bytes();
    // A negative index looks up 0: so do the high bytes, and the columns left of the shape.
    let piece = lanes.sub(Avx2::splat(column as u64)).or(Avx2::splat(0x8000)).look_up(packed);
    let mut cells = load(board).or(piece.up(level as u32));

    let mut full = first(across!(cells.or(outside), and)) & ((1 << shape.height) - 1) << level;
    let mut found = Features::default().with_move(shape, level as i64, (full >> level) as u8);
    while full != 0 {
        cells = cells
            .xor(cells.xor(cells.down(1)).and(Avx2::splat((full | full.wrapping_neg()).into())));
        full = (full & (full - 1)) >> 1;
    }

    let walled = cells.or(outside.and(Avx2::splat((1 << rows) - 1)));
    let (left, right) = neighbours(walled);
    let wells = left.and(right).without(walled);
    let [ones, twos, fours, deep] = depths(wells, cells);
    let mut depth = ones.tally().add(twos.tally().up(1)).add(fours.tally().up(2));
    if !deep.is_zero() {
        depth = depth_sum(wells, cells);
    }
    let (covered, height) = cells.fill_down();
    let (holes, next) = (covered.xor(cells), neighbours(height).1);
    let no_step = neighbours(outside).1.or(outside);
    let step = next.sub(height);
    let steps = step.add(Avx2::splat(2)).low_power_of_two().without(no_step);
    let bumps = Avx2(_mm256_abs_epi16(step.0)).without(no_step);
    let buried = cells.and(cells.add(Avx2::splat(1)));

    let [across, roofs, wells, buried] =
        sums([walled.xor(left).tally(), roofs(cells).tally(), depth, buried.tally()]);
    [found.holes, found.aggregate_height, found.bumpiness, _] =
        sums([holes.tally(), height, bumps, Avx2::splat(0)]);
    found.row_transitions = across + 2 * (board.height() - rows) as u32;
    found.column_transitions = 2 * roofs + width;
    (found.wells, found.hole_depth) = (wells, buried);
    found.rows_with_holes = first(across!(holes, or)).count_ones();
    found.diversity = (first(across!(steps, or)) & 0b11111).count_ones();
    found.max_height = first(across!(height, max));
    (found, height)
}

#[inline]
#[target_feature(enable = "avx2")]
fn load(board: &Board) -> Avx2 {
    let quad = |at: usize| {
        let [a, b, c, d] =
            board.quads().get(at).map_or([0; 4], |quad| quad.map(|word| word as i64));
        _mm256_setr_epi64x(a, b, c, d)
    };
    let pairs = _mm256_packus_epi32(
        _mm256_packus_epi32(quad(0), quad(1)),
        _mm256_packus_epi32(quad(2), quad(3)),
    );
    Avx2(_mm256_permutevar8x32_epi32(pairs, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)))
}

/// In each lane, the lane to its left and the lane to its right. The ends wrap round.
#[inline]
#[target_feature(enable = "avx2")]
fn neighbours(Avx2(lanes): Avx2) -> (Avx2, Avx2) {
    let swapped = _mm256_permute2x128_si256::<1>(lanes, lanes);
    (Avx2(_mm256_alignr_epi8::<14>(lanes, swapped)), Avx2(_mm256_alignr_epi8::<2>(swapped, lanes)))
}

#[inline]
#[target_feature(enable = "avx2")]
fn first(lanes: Avx2) -> u32 {
    _mm256_extract_epi16::<0>(lanes.0) as u32
}

/// The sum of all bytes of each vector.
#[inline]
#[target_feature(enable = "avx2")]
fn sums(vectors: [Avx2; 4]) -> [u32; 4] {
    let sum = |at: usize| _mm256_sad_epu8(vectors[at].0, _mm256_setzero_si256());
    let low = _mm256_or_si256(sum(0), _mm256_slli_epi64::<16>(sum(1)));
    let high = _mm256_or_si256(_mm256_slli_epi64::<32>(sum(2)), _mm256_slli_epi64::<48>(sum(3)));
    let all = _mm256_or_si256(low, high);
    let all = _mm_add_epi64(_mm256_castsi256_si128(all), _mm256_extracti128_si256::<1>(all));
    let all = _mm_cvtsi128_si64(_mm_add_epi64(all, _mm_srli_si128::<8>(all)));
    [0, 16, 32, 48].map(|bits| u32::from((all >> bits) as u16))
}
