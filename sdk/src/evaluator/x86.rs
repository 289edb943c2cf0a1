//! Lanes in AVX2 and AVX-512 registers, and the choice between them at run time.
//!
//! The two vector types are private, and only functions that enable their instructions name them.
//! Those functions are reached only through a [`Proof`]. Every `SAFETY` below rests on that.

#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::kernel::{Best, Work};
use super::lanes::Lanes;
use super::table::GROUP;
use crate::{Board, Features};

/// Exists only on a processor that has AVX2, and says whether it has AVX-512 too.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Proof {
    avx512: bool,
}

impl Proof {
    /// The widest instructions that this processor has.
    #[inline]
    pub(crate) fn detect() -> Option<Self> {
        let avx2 = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        let avx512 = is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512bitalg");
        avx2.then_some(Self { avx512 })
    }

    /// The next narrower instructions, if there are any.
    pub(super) fn narrower(self) -> Option<Self> {
        self.avx512.then_some(Self { avx512: false })
    }

    pub(super) fn name(self) -> &'static str {
        if self.avx512 { "avx512" } else { "avx2" }
    }

    #[inline]
    pub(crate) fn features(self, board: &Board) -> Features {
        // SAFETY: `detect` found every feature that this function enables.
        unsafe { features(board) }
    }

    #[inline]
    pub(super) fn run(self, work: &mut Work) -> Best {
        // SAFETY: `detect` found every feature that these functions enable.
        unsafe {
            match (work.rows < 16, self.avx512, work.board.width()) {
                (true, true, 9) => avx512::<9>(work),
                (true, true, 10) => avx512::<10>(work),
                (true, true, _) => avx512::<0>(work),
                (true, false, 9) => avx2::<9>(work),
                (true, false, 10) => avx2::<10>(work),
                (true, false, _) => avx2::<0>(work),
                (false, ..) => avx2_tall(work),
            }
        }
    }
}

#[target_feature(enable = "avx512bw,avx512vl,avx512bitalg,lzcnt,popcnt")]
fn avx512<const WIDTH: usize>(work: &mut Work) -> Best {
    work.run::<Avx512, WIDTH>()
}

#[target_feature(enable = "avx2,lzcnt,popcnt")]
fn avx2<const WIDTH: usize>(work: &mut Work) -> Best {
    work.run::<Avx2, WIDTH>()
}

#[target_feature(enable = "avx2,lzcnt,popcnt")]
fn avx2_tall(work: &mut Work) -> Best {
    work.run_tall()
}

#[target_feature(enable = "lzcnt,popcnt")]
fn features(board: &Board) -> Features {
    Features::count(board)
}

/// Writes methods whose bodies are intrinsics.
macro_rules! intrinsics {
    ($(fn $name:ident($($argument:tt)*) $(-> $answer:ty)? $body:block)*) => {$(
        #[inline(always)]
        fn $name($($argument)*) $(-> $answer)? {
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

#[derive(Clone, Copy)]
struct Avx2(__m256i);

impl Avx2 {
    intrinsics! {
        fn look_up(self, table: [u8; 16]) -> Self {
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
        fn without(self, other: Self) -> Self { Self(_mm256_andnot_si256(other.0, self.0)) }
        fn up(self, bits: u32) -> Self {
            Self(_mm256_sll_epi16(self.0, _mm_cvtsi32_si128(bits as i32)))
        }
        fn down(self, bits: u32) -> Self {
            Self(_mm256_srl_epi16(self.0, _mm_cvtsi32_si128(bits as i32)))
        }
        fn is_zero(self) -> bool { _mm256_testz_si256(self.0, self.0) != 0 }
        fn power_of_two(self) -> Self {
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

#[derive(Clone, Copy)]
struct Avx512(__m512i);

impl Lanes for Avx512 {
    const COUNT: usize = 32;
    const BITS: usize = 16;
    type Ratings = [__m512; 2];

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
        fn without(self, other: Self) -> Self { Self(_mm512_andnot_si512(other.0, self.0)) }
        fn up(self, bits: u32) -> Self {
            Self(_mm512_sll_epi16(self.0, _mm_cvtsi32_si128(bits as i32)))
        }
        fn down(self, bits: u32) -> Self {
            Self(_mm512_srl_epi16(self.0, _mm_cvtsi32_si128(bits as i32)))
        }
        fn is_zero(self) -> bool { _mm512_test_epi16_mask(self.0, self.0) == 0 }
        fn power_of_two(self) -> Self { Self(_mm512_sllv_epi16(Self::splat(1).0, self.0)) }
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

    /// A shift by 16 or more gives 0 here.
    #[inline(always)]
    fn low_power_of_two(self) -> Self {
        self.power_of_two()
    }
}
