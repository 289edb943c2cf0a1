//! Lanes in AVX2 and AVX-512 registers, and the choice between them at run time.
//!
//! The vector types are private, and only functions that enable their instructions use them.
//! Those functions are reached only through a [`CpuFeatures`]. Every `SAFETY` below rests on that.

#![allow(unsafe_code)]

mod avx2;
mod avx512;
pub(super) mod low;
mod single;
mod tall;

use std::arch::asm;
use std::arch::x86_64::__m256i;

use avx2::Avx2;
use avx512::Avx512;
use tall::Tall;

use super::kernel::{Best, Goal, Work};
use super::lanes::Lanes;
use super::strips::{StripLanes, Strips};
use crate::{Board, Feature, Features, Shape, Simd};

/// Exists only on a processor that has AVX2, and says whether it has AVX-512 too.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CpuFeatures {
    avx512: bool,
}

impl CpuFeatures {
    /// The instructions that [`Simd::current`] allows.
    #[inline]
    pub(crate) fn detect() -> Option<Self> {
        match Simd::current() {
            Simd::Portable => None,
            Simd::Avx2 => Some(Self { avx512: false }),
            Simd::Avx512 => Some(Self { avx512: true }),
        }
    }

    /// The next narrower instructions, if there are any.
    pub(super) fn narrower(self) -> Option<Self> {
        self.avx512.then_some(Self { avx512: false })
    }

    /// Whether the byte kernel is the fastest for a low stack. AVX-512 has as many lanes of 16 bits.
    pub(super) fn prefers_bytes(self) -> bool {
        !self.avx512
    }

    pub(super) fn name(self) -> &'static str {
        if self.avx512 { "avx512" } else { "avx2" }
    }

    #[inline]
    pub(crate) fn features(self, board: &Board) -> Features {
        // SAFETY: `detect` found every feature that this function enables.
        unsafe { features(board) }
    }

    /// For a shape that locks wholly on the board; `None` if the board is too large.
    #[inline]
    pub(crate) fn features_after(
        self,
        board: &Board,
        shape: &Shape,
        column: usize,
        level: usize,
    ) -> Option<Features> {
        let fits = single::fits(board, board.max_height().max(level + shape.height()));
        // SAFETY: `detect` found every feature that this function enables.
        fits.then(|| unsafe { features_after(board, shape, column, level) })
    }

    pub(super) fn run_strips(self, work: &mut Strips) -> usize {
        // SAFETY: `detect` found every feature that this function enables.
        unsafe {
            match work.rows {
                ..=16 => strips::<Avx2>(work),
                17..=32 => strips::<Tall>(work),
                _ => work.run_portably(),
            }
        }
    }

    #[inline]
    pub(super) fn run(self, work: &mut Work) -> Best {
        // SAFETY: `detect` found every feature that these functions enable.
        unsafe {
            match (work.rows <= 16, self.avx512, work.stack.len()) {
                (true, true, 9) => avx512::<9>(work),
                (true, true, 10) => avx512::<10>(work),
                (true, true, _) => avx512::<0>(work),
                (true, false, 9) => avx2::<9>(work),
                (true, false, 10) => avx2::<10>(work),
                (true, false, _) => avx2::<0>(work),
                (false, _, 10) => tall::<10>(work),
                (false, ..) => tall::<0>(work),
            }
        }
    }
}

/// Most tetrominoes have 17 or 34 placements on the standard board. A vector for the odd one or two
/// would cost three times what they cost alone.
#[inline(always)]
fn run<V: Lanes, const WIDTH: usize>(work: &mut Work) -> Best {
    let count = work.table.entries.len();
    let is_odd = count % V::COUNT <= 2 && single::fits(work.board, work.rows);
    let together = if is_odd { count - count % V::COUNT } else { count };
    let mut best = work.run::<V, WIDTH>(together);
    for index in together..count {
        let entry = &work.table.entries[index];
        let (board, shape) = (work.board, &entry.shape);
        let level = entry.level_on(board);
        // SAFETY: only functions that enable AVX2 call this one.
        let single = (level + shape.height() <= board.height())
            .then(|| unsafe { single::measure(board, shape, entry.placement.column, level) });
        match (&mut work.goal, &single) {
            (Goal::Rate(weights), _) => {
                let rating = single.map_or(f32::NEG_INFINITY, |(found, _)| weights.rate(&found));
                work.table.record(index, level, rating);
                best = std::hint::select_unpredictable(rating > best.0, (rating, index), best);
            }
            (Goal::Count(wanted, counts), Some((features, heights))) => {
                counts.set(index, features);
                if wanted.has_heights() {
                    let mut lanes = [0; Avx2::COUNT];
                    heights.store_counts(&mut lanes);
                    counts.set_heights(index, lanes[..board.width()].iter().copied());
                }
            }
            (Goal::Count(_, counts), None) => {
                counts.row_mut(Feature::LandingHeight as usize, index)[0] =
                    entry.twice_landing_height(level);
            }
        }
    }
    best
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn features_after(board: &Board, shape: &Shape, column: usize, level: usize) -> Features {
    single::measure(board, shape, column, level).0
}

#[target_feature(enable = "avx512bw,avx512vl,avx512bitalg,lzcnt,popcnt")]
fn avx512<const WIDTH: usize>(work: &mut Work) -> Best {
    run::<Avx512, WIDTH>(work)
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn avx2<const WIDTH: usize>(work: &mut Work) -> Best {
    run::<Avx2, WIDTH>(work)
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn tall<const WIDTH: usize>(work: &mut Work) -> Best {
    run::<Tall, WIDTH>(work)
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn strips<V: StripLanes>(strips: &mut Strips) -> usize {
    strips.run::<V>()
}

#[target_feature(enable = "lzcnt,popcnt")]
fn features(board: &Board) -> Features {
    Features::count(board)
}

/// Makes the compiler compute a vector here and now, at no cost. Left alone, it puts off the sums
/// over the columns, and has to keep all their terms on the stack.
#[inline]
#[target_feature(enable = "avx2")]
fn pin(mut vector: __m256i) -> __m256i {
    // SAFETY: there is no instruction.
    unsafe { asm!("/* {} */", inout(ymm_reg) vector, options(nomem, nostack, preserves_flags)) };
    vector
}

/// Writes methods whose bodies are intrinsics.
macro_rules! intrinsics {
    ($($(#[$doc:meta])* $visibility:vis fn $name:ident($($argument:tt)*) $(-> $answer:ty)? $body:block)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        $visibility fn $name($($argument)*) $(-> $answer)? {
            // SAFETY: the processor has these instructions, as the module's head explains. Each
            // pointer comes from a reference to as many bytes as are read or written through it.
            unsafe { $body }
        }
    )*};
}

/// Writes methods that are one instruction on two vectors.
macro_rules! binary {
    ($($name:ident $intrinsic:ident,)*) => {
        intrinsics! {$(fn $name(self, other: Self) -> Self { Self($intrinsic(self.0, other.0)) })*}
    };
}

use {binary, intrinsics};
