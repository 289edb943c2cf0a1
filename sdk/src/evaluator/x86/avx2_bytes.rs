//! Thirty-two lanes of 8 bits, in an AVX2 register: twice the placements while the stack is low.

use std::arch::x86_64::*;

use super::avx2::{Avx2, POWERS};
use super::{binary, intrinsics};
use crate::evaluator::lanes::Lanes;
use crate::evaluator::table::GROUP;

/// Both halves of a group, in the order that packing leaves and unpacking undoes.
#[derive(Clone, Copy)]
pub(super) struct Avx2Bytes(__m256i);

/// By the value of half a byte: its bit length as the low half and as the high half.
const LENGTHS: [[u8; 16]; 2] = [
    [0, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4],
    [0, 5, 6, 6, 7, 7, 7, 7, 8, 8, 8, 8, 8, 8, 8, 8],
];
/// Likewise, the most trailing ones that it allows.
const TRAILING_ONES: [[u8; 16]; 2] = [
    [0, 1, 0, 2, 0, 1, 0, 3, 0, 1, 0, 2, 0, 1, 0, 8],
    [4, 5, 4, 6, 4, 5, 4, 7, 4, 5, 4, 6, 4, 5, 4, 8],
];
const MASKS: [u8; 16] = [0, 1, 3, 7, 15, 31, 63, 127, 255, 0, 0, 0, 0, 0, 0, 0];

impl Avx2Bytes {
    intrinsics! {
        fn pack(halves: [Avx2; 2]) -> Self { Self(_mm256_packus_epi16(halves[0].0, halves[1].0)) }
        fn unpack(self) -> [Avx2; 2] {
            let zero = _mm256_setzero_si256();
            [Avx2(_mm256_unpacklo_epi8(self.0, zero)), Avx2(_mm256_unpackhi_epi8(self.0, zero))]
        }
        fn min(self, other: Self) -> Self { Self(_mm256_min_epu8(self.0, other.0)) }
    }

    #[inline(always)]
    fn look_up(self, table: [u8; 16]) -> Self {
        Self(Avx2(self.0).look_up(table).0)
    }

    #[inline(always)]
    fn look_up_halves(self, [low, high]: [[u8; 16]; 2]) -> (Self, Self) {
        (self.and(Self::splat(15)).look_up(low), self.down(4).look_up(high))
    }
}

/// Writes methods that are made of other methods.
macro_rules! inlined {
    ($($method:item)*) => {$(#[inline(always)] $method)*};
}

impl Lanes for Avx2Bytes {
    const COUNT: usize = 32;
    const BITS: usize = 8;
    type Ratings = [<Avx2 as Lanes>::Ratings; 2];
    type Lift = [Avx2; 2];

    binary! {
        and _mm256_and_si256,
        or _mm256_or_si256,
        xor _mm256_xor_si256,
        add _mm256_add_epi8,
        sub _mm256_sub_epi8,
        saturating_sub _mm256_subs_epu8,
        max _mm256_max_epu8,
    }

    intrinsics! {
        fn splat(value: u64) -> Self { Self(_mm256_set1_epi8(value as i8)) }
    }

    inlined! {
        fn load(from: &[u16; GROUP], _: usize) -> Self {
            Self::pack([Avx2::load(from, 0), Avx2::load(from, 1)])
        }
        fn store(self, into: &mut [u16; GROUP], _: usize) {
            self.unpack()[0].store(into, 0);
            self.unpack()[1].store(into, 1);
        }
        fn without(self, other: Self) -> Self { Self(Avx2(self.0).without(Avx2(other.0)).0) }
        fn mul(self, other: Self) -> Self {
            let (one, other) = (self.unpack(), other.unpack());
            Self::pack([one[0].mul(other[0]), one[1].mul(other[1])])
        }
        fn up(self, bits: u32) -> Self {
            Self(Avx2(self.0).up(bits).0).and(Self::splat(0xff << bits))
        }
        fn down(self, bits: u32) -> Self {
            Self(Avx2(self.0).down(bits).0).and(Self::splat(0xff >> bits))
        }
        fn is_zero(self) -> bool { Avx2(self.0).is_zero() }
        fn lift(self) -> [Avx2; 2] { self.look_up(POWERS).unpack() }
        fn load_lifted(from: &[u16; GROUP], _: usize, lift: [Avx2; 2]) -> Self {
            Self::pack([Avx2::load_lifted(from, 0, lift[0]), Avx2::load_lifted(from, 1, lift[1])])
        }
        /// Steps are from -8 to 8 here, and looking up a negative one gives 0.
        fn low_power_of_two(self) -> Self { self.look_up(POWERS) }
        fn tally(self) -> Self { Self(Avx2(self.0).tally().0) }
        fn tally_trailing_ones(self) -> Self {
            let (low, high) = self.look_up_halves(TRAILING_ONES);
            low.min(high)
        }
        fn fill_down(self) -> (Self, Self) {
            let (low, high) = self.look_up_halves(LENGTHS);
            (low.max(high).look_up(MASKS), low.max(high))
        }
        fn no_ratings() -> Self::Ratings { [Avx2::no_ratings(); 2] }
        fn weigh(self, weight: f32, ratings: Self::Ratings) -> Self::Ratings {
            let [first, second] = self.unpack();
            [first.weigh(weight, ratings[0]), second.weigh(weight, ratings[1])]
        }
        fn rank(self, ratings: Self::Ratings, into: &mut [f32; GROUP], _: usize) -> (f32, usize) {
            let first = self.unpack()[0].rank(ratings[0], into, 0);
            let (rating, lane) = self.unpack()[1].rank(ratings[1], into, 1);
            std::hint::select_unpredictable(rating > first.0, (rating, Avx2::COUNT + lane), first)
        }
    }
}
