//! Thirty-two lanes of 16 bits, in an AVX-512 register.

use std::arch::x86_64::*;

use super::{binary, intrinsics};
use crate::evaluator::lanes::Lanes;
use crate::evaluator::table::GROUP;

#[derive(Clone, Copy)]
pub(super) struct Avx512(__m512i);

impl Lanes for Avx512 {
    const COUNT: usize = 32;
    const BITS: usize = 16;
    type Ratings = [__m512; 2];
    type Lift = Self;

    binary! {
        and _mm512_and_si512,
        or _mm512_or_si512,
        xor _mm512_xor_si512,
        add _mm512_add_epi16,
        sub _mm512_sub_epi16,
        saturating_sub _mm512_subs_epu16,
        mul _mm512_mullo_epi16,
        max _mm512_max_epu16,
    }

    intrinsics! {
        fn splat(value: u64) -> Self { Self(_mm512_set1_epi16(value as i16)) }
        fn load(from: &[u16; GROUP], _: usize) -> Self {
            Self(_mm512_loadu_si512(from.as_ptr().cast()))
        }
        fn store(self, into: &mut [u16; GROUP], _: usize) {
            _mm512_storeu_si512(into.as_mut_ptr().cast(), self.0)
        }
        fn store_counts(self, into: &mut [u32]) {
            let (first, second) = into[..32].split_at_mut(16);
            let (low, high) = (_mm512_castsi512_si256(self.0), _mm512_extracti64x4_epi64::<1>(self.0));
            _mm512_storeu_si512(first.as_mut_ptr().cast(), _mm512_cvtepu16_epi32(low));
            _mm512_storeu_si512(second.as_mut_ptr().cast(), _mm512_cvtepu16_epi32(high));
        }
        fn without(self, other: Self) -> Self { Self(_mm512_andnot_si512(other.0, self.0)) }
        fn up(self, bits: u32) -> Self {
            Self(_mm512_sll_epi16(self.0, _mm_cvtsi32_si128(bits as i32)))
        }
        fn down(self, bits: u32) -> Self {
            Self(_mm512_srl_epi16(self.0, _mm_cvtsi32_si128(bits as i32)))
        }
        fn is_zero(self) -> bool { _mm512_test_epi16_mask(self.0, self.0) == 0 }
        fn load_lifted(from: &[u16; GROUP], part: usize, lift: Self) -> Self {
            Self(_mm512_sllv_epi16(Self::load(from, part).0, lift.0))
        }
        fn low_power_of_two(self) -> Self { Self(_mm512_sllv_epi16(Self::splat(1).0, self.0)) }
        fn tally(self) -> Self { Self(_mm512_popcnt_epi16(self.0)) }
        fn no_ratings() -> Self::Ratings { [_mm512_setzero_ps(); 2] }
        fn weigh(self, weight: f32, ratings: Self::Ratings) -> Self::Ratings {
            let weight = _mm512_set1_ps(weight);
            let low = _mm512_cvtepu16_epi32(_mm512_castsi512_si256(self.0));
            let high = _mm512_cvtepu16_epi32(_mm512_extracti64x4_epi64::<1>(self.0));
            [
                _mm512_add_ps(ratings[0], _mm512_mul_ps(weight, _mm512_cvtepi32_ps(low))),
                _mm512_add_ps(ratings[1], _mm512_mul_ps(weight, _mm512_cvtepi32_ps(high))),
            ]
        }
        fn rank(self, ratings: Self::Ratings, into: &mut [f32; GROUP], _: usize) -> (f32, usize) {
            let lose = _mm512_test_epi16_mask(self.0, self.0);
            let lost = _mm512_set1_ps(f32::NEG_INFINITY);
            let low = _mm512_mask_blend_ps(lose as u16, ratings[0], lost);
            let high = _mm512_mask_blend_ps((lose >> 16) as u16, ratings[1], lost);
            let (first, second) = into.split_at_mut(16);
            _mm512_storeu_ps(first.as_mut_ptr(), low);
            _mm512_storeu_ps(second.as_mut_ptr(), high);
            let most = _mm512_max_ps(low, high);
            let most = _mm512_max_ps(most, _mm512_shuffle_f32x4::<0b01_00_11_10>(most, most));
            let most = _mm512_max_ps(most, _mm512_shuffle_f32x4::<0b10_11_00_01>(most, most));
            let most = _mm512_max_ps(most, _mm512_permute_ps::<0b01_00_11_10>(most));
            let most = _mm512_max_ps(most, _mm512_permute_ps::<0b10_11_00_01>(most));
            let best = u32::from(_mm512_cmpeq_ps_mask(low, most))
                | u32::from(_mm512_cmpeq_ps_mask(high, most)) << 16;
            (_mm512_cvtss_f32(most), best.trailing_zeros() as usize)
        }
    }

    #[inline(always)]
    fn lift(self) -> Self {
        self
    }
}
