//! Runs the network on AVX2 where that is available. The results are the same either way.

#![allow(unsafe_code)]

use tetris_sdk::Simd;

use super::inputs::Group;
use super::network::Network;

/// Whether AVX2 is used. It can only be true on a processor that has AVX2.
#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    avx2: bool,
}

impl Kernel {
    /// AVX2 if it is allowed and the processor has it, or else portable code.
    pub fn new(allowed: Simd) -> Self {
        Self { avx2: allowed.min(Simd::available()) >= Simd::Avx2 }
    }

    /// Calls `work`. What is inlined into it is compiled for this instruction set.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: `new` found `Simd::Avx2`, which includes every feature that `run` enables.
            return unsafe { avx2::run(work) };
        }
        work()
    }

    /// The log risk of one board of a described group.
    #[inline(always)]
    pub fn log_risk(self, network: &Network, group: &Group, lane: usize) -> i32 {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: `new` found AVX2 on this processor.
            return unsafe { avx2::log_risk(network, group, lane) };
        }
        network.log_risk(group, lane)
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::super::inputs::{Group, HALF, INPUTS, LANES};
    use super::super::network::{HIDDEN, Network, Row, TABLE_ONE, UNITS};

    const VECTORS: usize = UNITS / 32;

    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    pub fn run<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    /// The sums of the even bytes and of the odd bytes of these inputs' rows.
    ///
    /// Bytes are never widened. Whole 16-bit words are added, and the sum of their high bytes,
    /// which is kept separately, is taken out again at the end.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn sum(network: &Network, inputs: &[[u16; LANES]], lane: usize) -> [[__m256i; VECTORS]; 2] {
        let [mut even, mut odd] = [[_mm256_setzero_si256(); VECTORS]; 2];
        for rows in inputs {
            let row = network.rows[usize::from(rows[lane % LANES])];
            // SAFETY: both types are plain integers of the same total size.
            let row = unsafe { transmute::<Row, [__m256i; VECTORS]>(row) };
            for v in 0..VECTORS {
                even[v] = _mm256_add_epi16(even[v], row[v]);
                odd[v] = _mm256_add_epi16(odd[v], _mm256_srli_epi16::<8>(row[v]));
            }
        }
        for v in 0..VECTORS {
            even[v] = _mm256_sub_epi16(even[v], _mm256_slli_epi16::<8>(odd[v]));
        }
        [even, odd]
    }

    #[target_feature(enable = "avx2")]
    pub fn log_risk(network: &Network, group: &Group, lane: usize) -> i32 {
        let (left, right) = group.inputs.split_at(INPUTS - HALF);
        let (mut units, right) = (sum(network, left, lane), sum(network, right, lane));
        let offset = _mm256_set1_epi16((INPUTS as i32 * TABLE_ONE) as i16);
        for (half, mirrored) in units.iter_mut().zip(right.iter().rev()) {
            for v in 0..VECTORS {
                // Subtracting with saturation is also the rectifier.
                half[v] = _mm256_subs_epu16(_mm256_add_epi16(half[v], mirrored[v]), offset);
            }
        }
        // SAFETY: both types are plain integers of the same total size.
        let pairs = unsafe { transmute::<[[__m256i; VECTORS]; 2], [i32; UNITS / 2]>(units) };
        // Broadcasts from memory are free, and the compiler would otherwise shuffle registers.
        let pairs = std::hint::black_box(&pairs);
        // SAFETY: as above.
        let mut hidden =
            unsafe { transmute::<[i32; HIDDEN], [__m256i; HIDDEN / 8]>(network.dense.biases) };
        for (&pair, &weights) in pairs.iter().zip(&network.dense.weights) {
            // SAFETY: as above.
            let weights =
                unsafe { transmute::<[[i16; 2]; HIDDEN], [__m256i; HIDDEN / 8]>(weights) };
            for (sum, weights) in hidden.iter_mut().zip(weights) {
                *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(_mm256_set1_epi32(pair), weights));
            }
        }
        // SAFETY: as above.
        network.output(unsafe { transmute::<[__m256i; HIDDEN / 8], [i32; HIDDEN]>(hidden) })
    }
}
