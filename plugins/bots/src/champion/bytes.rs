//! Thirty-two bytes side by side, in an AVX2 register or in a plain array.

#![allow(unsafe_code)]

use std::array::from_fn;

pub const LANES: usize = 32;
/// A cost for each number below 16.
pub type Table = [u8; 16];
/// For each lane, in any order, its cost times [`LANES`] plus its number. `NO_KEY` is an unused lane.
pub type Keys = [u16; LANES];
pub const NO_KEY: u16 = u16::MAX;

/// Arithmetic stops at 0 and at 255.
pub trait Bytes: Copy {
    fn load(from: &[u8]) -> Self;
    fn splat(value: u8) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    /// Each lane is below 16.
    fn look_up(self, table: &Table) -> Self;
    /// A bit for each lane that is 0.
    fn zeros(self) -> u32;
    /// The cost is `new + 255 - old + 4 * holes + 2 * height`. A lane is used if `unused` is 0 there.
    fn keys(costs: [Self; 4], unused: Self) -> Keys;
}

impl Bytes for [u8; LANES] {
    #[inline(always)]
    fn load(from: &[u8]) -> Self {
        *from.first_chunk().expect("the row is padded")
    }

    #[inline(always)]
    fn splat(value: u8) -> Self {
        [value; LANES]
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        from_fn(|lane| self[lane].saturating_add(other[lane]))
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        from_fn(|lane| self[lane].saturating_sub(other[lane]))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        from_fn(|lane| Ord::min(self[lane], other[lane]))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        from_fn(|lane| Ord::max(self[lane], other[lane]))
    }

    #[inline(always)]
    fn look_up(self, table: &Table) -> Self {
        self.map(|index| table[usize::from(index % 16)])
    }

    #[inline(always)]
    fn zeros(self) -> u32 {
        (0..LANES).map(|lane| u32::from(self[lane] == 0) << lane).sum()
    }

    #[inline(always)]
    fn keys(costs: [Self; 4], unused: Self) -> Keys {
        from_fn(|lane| {
            let [new, old, holes, height] = costs.map(|cost| u16::from(cost[lane]));
            let cost = new + 255 - old + 4 * holes + 2 * height;
            if unused[lane] == 0 { cost * LANES as u16 + lane as u16 } else { NO_KEY }
        })
    }
}

/// The instructions that the hot loops are compiled for.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    has_avx2: bool,
}

/// Work that can be done with either kind of bytes. Its `run` must be inlined.
pub trait Task {
    type Output;

    fn run<B: Bytes>(self) -> Self::Output;
}

impl Cpu {
    pub fn new(allowed: tetris_sdk::Simd) -> Self {
        Self {
            has_avx2: Ord::min(allowed, tetris_sdk::Simd::available()) >= tetris_sdk::Simd::Avx2,
        }
    }

    #[inline(always)]
    pub fn run<T: Task>(self, task: T) -> T::Output {
        #[cfg(target_arch = "x86_64")]
        if self.has_avx2 {
            // SAFETY: `new` found `Simd::Avx2`, which includes every feature that this enables.
            return unsafe { x86::run(task) };
        }
        portably(task)
    }
}

#[inline(never)]
fn portably<T: Task>(task: T) -> T::Output {
    task.run::<[u8; LANES]>()
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{Bytes, Keys, LANES, Table, Task};

    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    pub fn run<T: Task>(task: T) -> T::Output {
        task.run::<Avx2>()
    }

    /// Only `run` uses this type.
    #[derive(Clone, Copy)]
    struct Avx2(__m256i);

    macro_rules! intrinsics {
        ($(fn $name:ident($($argument:tt)*) -> $answer:ty $body:block)*) => {$(
            #[inline(always)]
            fn $name($($argument)*) -> $answer {
                // SAFETY: `run` is called only where these instructions exist. Each pointer comes from
                // a reference to as many bytes as are read, and any bits are valid as `Keys`.
                unsafe { $body }
            }
        )*};
    }

    impl Bytes for Avx2 {
        intrinsics! {
            fn load(from: &[u8]) -> Self { Self(_mm256_loadu_si256(from[..LANES].as_ptr().cast())) }
            fn splat(value: u8) -> Self { Self(_mm256_set1_epi8(value as i8)) }
            fn add(self, other: Self) -> Self { Self(_mm256_adds_epu8(self.0, other.0)) }
            fn sub(self, other: Self) -> Self { Self(_mm256_subs_epu8(self.0, other.0)) }
            fn min(self, other: Self) -> Self { Self(_mm256_min_epu8(self.0, other.0)) }
            fn max(self, other: Self) -> Self { Self(_mm256_max_epu8(self.0, other.0)) }
            fn look_up(self, table: &Table) -> Self {
                let table = _mm256_broadcastsi128_si256(_mm_loadu_si128(table.as_ptr().cast()));
                Self(_mm256_shuffle_epi8(table, self.0))
            }
            fn zeros(self) -> u32 {
                _mm256_movemask_epi8(_mm256_cmpeq_epi8(self.0, _mm256_setzero_si256())) as u32
            }
            fn keys(costs: [Self; 4], unused: Self) -> Keys {
                let [new, old, holes, height] = [costs[0].0, costs[1].0, costs[2].0, costs[3].0];
                let (zero, all) = (_mm256_setzero_si256(), _mm256_set1_epi8(-1));
                let old = _mm256_xor_si256(old, all);
                let unused = _mm256_xor_si256(_mm256_cmpeq_epi8(unused.0, zero), all);
                let (even, uneven) = (_mm256_set1_epi16(0x0101), _mm256_set1_epi16(0x0204));
                let low = _mm256_add_epi16(
                    _mm256_maddubs_epi16(_mm256_unpacklo_epi8(new, old), even),
                    _mm256_maddubs_epi16(_mm256_unpacklo_epi8(holes, height), uneven),
                );
                let high = _mm256_add_epi16(
                    _mm256_maddubs_epi16(_mm256_unpackhi_epi8(new, old), even),
                    _mm256_maddubs_epi16(_mm256_unpackhi_epi8(holes, height), uneven),
                );
                let lanes = _mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23);
                let low = _mm256_or_si256(_mm256_slli_epi16::<5>(low), lanes);
                let high = _mm256_or_si256(_mm256_slli_epi16::<5>(high), _mm256_add_epi16(lanes, _mm256_set1_epi16(8)));
                std::mem::transmute::<[__m256i; 2], Keys>([
                    _mm256_or_si256(low, _mm256_unpacklo_epi8(unused, unused)),
                    _mm256_or_si256(high, _mm256_unpackhi_epi8(unused, unused)),
                ])
            }
        }
    }
}
