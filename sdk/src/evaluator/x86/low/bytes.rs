//! Thirty-two lanes of 8 bits, in an AVX2 register.

use std::arch::x86_64::*;
use std::mem::transmute;

use crate::evaluator::x86::{intrinsics, pin};

/// Unsigned bytes side by side. Arithmetic wraps.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bytes(pub(super) __m256i);

/// Makes the table of a function of half a byte, at compile time.
macro_rules! table {
    (|$index:ident| $entry:expr) => {
        const {
            let (mut entries, mut $index) = ([0u8; 32], 0u8);
            while $index < 16 {
                entries[$index as usize] = $entry as u8;
                entries[$index as usize + 16] = $entry as u8;
                $index += 1;
            }
            Bytes::new(entries)
        }
    };
}
pub(super) use table;

/// Combines the 16 lanes of each half with a method, and leaves the result in all of them.
macro_rules! across {
    ($bytes:expr, $method:ident) => {{
        let all = $bytes;
        let all = all.$method(all.rotate::<8>());
        let all = all.$method(all.rotate::<4>());
        let all = all.$method(all.rotate::<2>());
        all.$method(all.rotate::<1>())
    }};
}
pub(super) use across;

macro_rules! binary {
    ($($name:ident $intrinsic:ident,)*) => {
        intrinsics! {$(
            pub(super) fn $name(self, other: Self) -> Self { Self($intrinsic(self.0, other.0)) }
        )*}
    };
}

impl Bytes {
    pub(super) const fn new(lanes: [u8; 32]) -> Self {
        // SAFETY: both types are 32 bytes of plain numbers.
        Self(unsafe { transmute::<[u8; 32], __m256i>(lanes) })
    }

    binary! {
        and _mm256_and_si256,
        or _mm256_or_si256,
        xor _mm256_xor_si256,
        add _mm256_add_epi8,
        sub _mm256_sub_epi8,
        saturating_sub _mm256_subs_epu8,
        equals _mm256_cmpeq_epi8,
        min _mm256_min_epu8,
        max _mm256_max_epu8,
        mean_rounded_up _mm256_avg_epu8,
        add_words _mm256_add_epi16,
        mul_words _mm256_mullo_epi16,
    }

    intrinsics! {
        pub(super) fn splat(value: u8) -> Self { Self(_mm256_set1_epi8(value as i8)) }
        pub(super) fn without(self, other: Self) -> Self {
            Self(_mm256_andnot_si256(other.0, self.0))
        }
        pub(super) fn pin(self) -> Self { Self(pin(self.0)) }
        pub(super) fn is_zero(self) -> bool { _mm256_testz_si256(self.0, self.0) != 0 }
        pub(super) fn abs(self) -> Self { Self(_mm256_abs_epi8(self.0)) }
        /// Each lane picks from the same half of `table`. A negative lane gives 0.
        pub(super) fn look_up(self, table: Self) -> Self {
            Self(_mm256_shuffle_epi8(table.0, self.0))
        }
        pub(super) fn high_nibbles(self) -> Self {
            Self(_mm256_srli_epi16::<4>(self.0)).low_nibbles()
        }
        /// The even lanes, as words.
        pub(super) fn even(self) -> Self { self.and(Self(_mm256_set1_epi16(0xff))) }
        /// The odd lanes, as words.
        pub(super) fn odd(self) -> Self { Self(_mm256_srli_epi16::<8>(self.0)) }
        /// In each lane, the lane before it in the same half, or 0.
        pub(super) fn previous(self) -> Self { Self(_mm256_bslli_epi128::<1>(self.0)) }
        /// In each lane, the lane after it in the same half, or 0.
        pub(super) fn next(self) -> Self { Self(_mm256_bsrli_epi128::<1>(self.0)) }
        /// The sum of each half, in its first lane. The other lanes mean nothing.
        pub(super) fn sum_halves(self) -> Self {
            let sums = Self(_mm256_sad_epu8(self.0, _mm256_setzero_si256()));
            sums.add(sums.rotate::<8>())
        }
        /// Lanes `part`, `part + 4`, `part + 8` and so on, as 32-bit numbers.
        pub(super) fn widen(self, part: usize) -> __m256i {
            _mm256_and_si256(
                _mm256_srl_epi32(self.0, _mm_cvtsi32_si128(8 * part as i32)),
                _mm256_set1_epi32(0xff),
            )
        }
    }

    #[inline(always)]
    pub(super) fn rotate<const LANES: i32>(self) -> Self {
        // SAFETY: the processor has AVX2, as the head of `x86` explains.
        Self(unsafe { _mm256_alignr_epi8::<LANES>(self.0, self.0) })
    }

    #[inline(always)]
    pub(super) fn low_nibbles(self) -> Self {
        self.and(Self::splat(15))
    }

    #[inline(always)]
    pub(super) fn double(self) -> Self {
        self.add(self)
    }

    #[inline(always)]
    pub(super) fn mul(self, other: Self) -> Self {
        self.mul_words(other).even().or(self.xor(self.even()).mul_words(other.odd()))
    }

    /// `self >> bits`, for `bits` from 0 to 7.
    #[inline(always)]
    pub(super) fn down(self, bits: Self) -> Self {
        // Multiplying a doubled lane by `128 >> bits` leaves the result in the word's high byte.
        let factor = bits.look_up(table!(|bits| 128u32 >> bits));
        let even = self.even().mul_words(factor.even());
        let odd = self.odd().mul_words(factor.odd());
        let (even, odd) = (even.add_words(even), odd.add_words(odd));
        even.odd().or(odd.xor(odd.even()))
    }

    /// A mask of as many low bits as the lane says, up to 8.
    #[inline(always)]
    pub(super) fn mask(self) -> Self {
        self.look_up(table!(|bits| (1u32 << bits) - 1))
    }

    #[inline(always)]
    pub(super) fn count_ones(self) -> Self {
        self.low_nibbles().count_nibble().add(self.high_nibbles().count_nibble())
    }

    /// [`Self::count_ones`] for lanes below 16.
    #[inline(always)]
    pub(super) fn count_nibble(self) -> Self {
        self.look_up(table!(|bits| bits.count_ones()))
    }
}
