//! Eight lanes of 32 bits, in an AVX2 register, for stacks that are too high for 16 bits.

use std::arch::x86_64::*;

use super::avx2::Avx2;
use super::{binary, intrinsics, pin};
use crate::evaluator::lanes::Lanes;
use crate::evaluator::strips::StripLanes;
use crate::evaluator::table::GROUP;

#[derive(Clone, Copy)]
pub(super) struct Tall(__m256i);

impl Lanes for Tall {
    const COUNT: usize = 8;
    const BITS: usize = 32;
    type Ratings = __m256;
    type Lift = Self;

    binary! {
        and _mm256_and_si256,
        or _mm256_or_si256,
        xor _mm256_xor_si256,
        add _mm256_add_epi32,
        sub _mm256_sub_epi32,
        mul _mm256_mullo_epi32,
        max _mm256_max_epu32,
    }

    intrinsics! {
        fn splat(value: u64) -> Self { Self(_mm256_set1_epi32(value as i32)) }
        fn load(from: &[u16; GROUP], part: usize) -> Self {
            Self(_mm256_cvtepu16_epi32(_mm_loadu_si128(from.as_chunks::<8>().0[part].as_ptr().cast())))
        }
        fn store(self, into: &mut [u16; GROUP], part: usize) {
            let (low, high) = (_mm256_castsi256_si128(self.0), _mm256_extracti128_si256::<1>(self.0));
            let into = &mut into.as_chunks_mut::<8>().0[part];
            _mm_storeu_si128(into.as_mut_ptr().cast(), _mm_packus_epi32(low, high))
        }
        fn store_counts(self, into: &mut [u32]) {
            _mm256_storeu_si256(into[..8].as_mut_ptr().cast(), self.0)
        }
        fn without(self, other: Self) -> Self { Self(_mm256_andnot_si256(other.0, self.0)) }
        fn up(self, bits: u32) -> Self {
            Self(_mm256_sll_epi32(self.0, _mm_cvtsi32_si128(bits as i32)))
        }
        fn down(self, bits: u32) -> Self {
            Self(_mm256_srl_epi32(self.0, _mm_cvtsi32_si128(bits as i32)))
        }
        fn pin(self) -> Self { Self(pin(self.0)) }
        fn is_zero(self) -> bool { _mm256_testz_si256(self.0, self.0) != 0 }
        fn load_lifted(from: &[u16; GROUP], part: usize, lift: Self) -> Self {
            Self(_mm256_sllv_epi32(Self::load(from, part).0, lift.0))
        }
        fn low_power_of_two(self) -> Self { Self(_mm256_sllv_epi32(Self::splat(1).0, self.0)) }
        fn total(self) -> Self {
            Self(_mm256_madd_epi16(Avx2(self.0).total().0, _mm256_set1_epi16(1)))
        }
        /// Reads the height from the exponent of a float.
        fn fill_down(self) -> (Self, Self) {
            // Without the bit below the highest, the conversion cannot round up to the next power.
            let float = _mm256_cvtepi32_ps(self.without(self.down(1)).0);
            let exponent = Avx2(Self(_mm256_castps_si256(float)).down(23).0);
            // Bit 31 makes the float negative, and its sign makes this more than 32.
            let bits = exponent.saturating_sub(Avx2(Self::splat(126).0));
            let height = Self(_mm256_min_epu32(bits.0, Self::splat(32).0));
            (height.low_power_of_two().sub(Self::splat(1)), height)
        }
        fn no_ratings() -> Self::Ratings { _mm256_setzero_ps() }
        fn weigh(self, weight: f32, ratings: Self::Ratings) -> Self::Ratings {
            _mm256_add_ps(ratings, _mm256_mul_ps(_mm256_set1_ps(weight), _mm256_cvtepi32_ps(self.0)))
        }
        fn rank(self, ratings: Self::Ratings, into: &mut [f32; GROUP], part: usize) -> (f32, usize) {
            let keep = _mm256_castsi256_ps(_mm256_cmpeq_epi32(self.0, _mm256_setzero_si256()));
            let ratings = _mm256_blendv_ps(_mm256_set1_ps(f32::NEG_INFINITY), ratings, keep);
            _mm256_storeu_ps(into.as_chunks_mut::<8>().0[part].as_mut_ptr(), ratings);
            let most = _mm256_max_ps(ratings, _mm256_permute2f128_ps::<1>(ratings, ratings));
            let most = _mm256_max_ps(most, _mm256_permute_ps::<0b01_00_11_10>(most));
            let most = _mm256_max_ps(most, _mm256_permute_ps::<0b10_11_00_01>(most));
            let best = _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_EQ_OQ>(ratings, most));
            (_mm256_cvtss_f32(most), best.trailing_zeros() as usize)
        }
    }

    #[inline(always)]
    fn saturating_sub(self, other: Self) -> Self {
        self.max(other).sub(other)
    }

    #[inline(always)]
    fn lift(self) -> Self {
        self
    }

    #[inline(always)]
    fn tally(self) -> Self {
        Self(Avx2(self.0).tally().0)
    }
}

impl StripLanes for Tall {
    type Word = u32;

    #[inline(always)]
    fn word(bits: u64) -> u32 {
        bits as u32
    }

    intrinsics! {
        fn load_words(from: &[u32]) -> Self { Self(_mm256_loadu_si256(from[..8].as_ptr().cast())) }
        fn lifted(cells: u8, lift: Self) -> Self { Self(_mm256_sllv_epi32(Self::splat(cells.into()).0, lift.0)) }
    }
}
