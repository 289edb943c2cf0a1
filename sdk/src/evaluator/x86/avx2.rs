//! Sixteen lanes of 16 bits, in an AVX2 register.

use std::arch::x86_64::*;

use super::{binary, intrinsics, pin};
use crate::evaluator::lanes::Lanes;
use crate::evaluator::strips::StripLanes;
use crate::evaluator::table::GROUP;

#[derive(Clone, Copy)]
pub(super) struct Avx2(pub(super) __m256i);

impl Avx2 {
    intrinsics! {
        pub(super) fn look_up(self, table: [u8; 16]) -> Self {
            let table = _mm256_broadcastsi128_si256(_mm_loadu_si128(table.as_ptr().cast()));
            Self(_mm256_shuffle_epi8(table, self.0))
        }
    }
}

const POWERS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];
const ONES: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];

impl Lanes for Avx2 {
    const COUNT: usize = 16;
    const BITS: usize = 16;
    /// Lanes 0-3 and 8-11, then 4-7 and 12-15: the order in which unpacking leaves them.
    type Ratings = [__m256; 2];
    /// A power of two to multiply by.
    type Lift = Self;

    binary! {
        and _mm256_and_si256,
        or _mm256_or_si256,
        xor _mm256_xor_si256,
        add _mm256_add_epi16,
        sub _mm256_sub_epi16,
        saturating_sub _mm256_subs_epu16,
        mul _mm256_mullo_epi16,
        max _mm256_max_epu16,
    }

    intrinsics! {
        fn splat(value: u64) -> Self { Self(_mm256_set1_epi16(value as i16)) }
        fn load(from: &[u16; GROUP], part: usize) -> Self {
            Self(_mm256_loadu_si256(from.as_chunks::<16>().0[part].as_ptr().cast()))
        }
        fn store(self, into: &mut [u16; GROUP], part: usize) {
            _mm256_storeu_si256(into.as_chunks_mut::<16>().0[part].as_mut_ptr().cast(), self.0)
        }
        fn store_counts(self, into: &mut [u32]) {
            let (first, second) = into[..16].split_at_mut(8);
            let (low, high) = (_mm256_castsi256_si128(self.0), _mm256_extracti128_si256::<1>(self.0));
            _mm256_storeu_si256(first.as_mut_ptr().cast(), _mm256_cvtepu16_epi32(low));
            _mm256_storeu_si256(second.as_mut_ptr().cast(), _mm256_cvtepu16_epi32(high));
        }
        fn without(self, other: Self) -> Self { Self(_mm256_andnot_si256(other.0, self.0)) }
        fn up(self, bits: u32) -> Self {
            Self(_mm256_sll_epi16(self.0, _mm_cvtsi32_si128(bits as i32)))
        }
        fn down(self, bits: u32) -> Self {
            Self(_mm256_srl_epi16(self.0, _mm_cvtsi32_si128(bits as i32)))
        }
        fn pin(self) -> Self { Self(pin(self.0)) }
        fn is_zero(self) -> bool { _mm256_testz_si256(self.0, self.0) != 0 }
        fn load_lifted(from: &[u16; GROUP], part: usize, lift: Self) -> Self {
            Self(_mm256_mullo_epi16(Self::load(from, part).0, lift.0))
        }
        fn lift(self) -> Self {
            // The high byte looks up `self - 8`, and a negative index gives 0.
            Self(_mm256_add_epi8(self.or(self.up(8)).0, Self::splat(0xf800).0)).look_up(POWERS)
        }
        fn low_power_of_two(self) -> Self {
            Self(_mm256_min_epu16(self.0, Self::splat(5).0)).look_up(POWERS)
        }
        fn total(self) -> Self { Self(_mm256_maddubs_epi16(self.0, _mm256_set1_epi8(1))) }
        fn no_ratings() -> Self::Ratings { [_mm256_setzero_ps(); 2] }
        fn weigh(self, weight: f32, ratings: Self::Ratings) -> Self::Ratings {
            let (weight, zero) = (_mm256_set1_ps(weight), _mm256_setzero_si256());
            let low = _mm256_cvtepi32_ps(_mm256_unpacklo_epi16(self.0, zero));
            let high = _mm256_cvtepi32_ps(_mm256_unpackhi_epi16(self.0, zero));
            [
                _mm256_add_ps(ratings[0], _mm256_mul_ps(weight, low)),
                _mm256_add_ps(ratings[1], _mm256_mul_ps(weight, high)),
            ]
        }
        fn rank(self, ratings: Self::Ratings, into: &mut [f32; GROUP], part: usize) -> (f32, usize) {
            let keep = _mm256_cmpeq_epi16(self.0, _mm256_setzero_si256());
            let lost = _mm256_set1_ps(f32::NEG_INFINITY);
            let low = _mm256_castsi256_ps(_mm256_unpacklo_epi16(keep, keep));
            let high = _mm256_castsi256_ps(_mm256_unpackhi_epi16(keep, keep));
            let low = _mm256_blendv_ps(lost, ratings[0], low);
            let high = _mm256_blendv_ps(lost, ratings[1], high);
            let (first, second) = into.as_chunks_mut::<16>().0[part].split_at_mut(8);
            _mm256_storeu_ps(first.as_mut_ptr(), _mm256_permute2f128_ps::<0x20>(low, high));
            _mm256_storeu_ps(second.as_mut_ptr(), _mm256_permute2f128_ps::<0x31>(low, high));
            let most = _mm256_max_ps(low, high);
            let most = _mm256_max_ps(most, _mm256_permute2f128_ps::<1>(most, most));
            let most = _mm256_max_ps(most, _mm256_permute_ps::<0b01_00_11_10>(most));
            let most = _mm256_max_ps(most, _mm256_permute_ps::<0b10_11_00_01>(most));
            let best = _mm256_packs_epi32(
                _mm256_castps_si256(_mm256_cmp_ps::<_CMP_EQ_OQ>(low, most)),
                _mm256_castps_si256(_mm256_cmp_ps::<_CMP_EQ_OQ>(high, most)),
            );
            (_mm256_cvtss_f32(most), _mm256_movemask_epi8(best).trailing_zeros() as usize / 2)
        }
    }

    /// Counts each byte apart, by its two halves.
    #[inline(always)]
    fn tally(self) -> Self {
        let halves = Self::splat(0x0f0f);
        self.and(halves).look_up(ONES).add(self.down(4).and(halves).look_up(ONES))
    }
}

impl StripLanes for Avx2 {
    type Word = u16;

    #[inline(always)]
    fn word(bits: u64) -> u16 {
        bits as u16
    }

    intrinsics! {
        fn load_words(from: &[u16]) -> Self { Self(_mm256_loadu_si256(from[..16].as_ptr().cast())) }
        fn lifted(cells: u8, lift: Self) -> Self { Self(_mm256_mullo_epi16(Self::splat(cells.into()).0, lift.0)) }
    }
}
