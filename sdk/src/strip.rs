//! Turns the C prototype's rows of bytes into column bitboards, a strip of columns at a time.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
use std::{arch::x86_64::*, mem::transmute};

#[cfg(not(target_arch = "x86_64"))]
pub(crate) use self::read_strip_portably as read_strip;

/// This many cells of a row fill a vector on any processor.
pub(crate) const STRIP: usize = 16;

/// This many rows are read at a time.
pub(crate) const BAND: usize = 32;

/// Some columns as bits.
#[derive(Debug, PartialEq)]
pub(crate) struct Strip {
    pub(crate) columns: [u64; STRIP],
    /// The rows in which any of them has a filled cell.
    pub(crate) used_rows: u64,
}

/// Up to [`BAND`] rows of a strip's first `width` columns. The last row is bit 0.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn read_strip<const SIDE: usize>(
    rows: &[[i8; SIDE]],
    strip: usize,
    width: usize,
) -> Strip {
    // SAFETY: every x86-64 processor has SSE2, and the arrays that become vectors, or the vectors
    // that become arrays, are plain numbers of the same size.
    unsafe {
        let zero = _mm_setzero_si128();
        let lanes = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        // A cell is filled if it is above this. Beyond the width none can be.
        let beyond = _mm_cmpgt_epi8(lanes, _mm_set1_epi8(width as i8 - 1));
        let empty = _mm_xor_si128(_mm_set1_epi8(-1), _mm_and_si128(beyond, _mm_set1_epi8(-128)));
        // The mean of a byte and a mask shifts one bit in from the top.
        let gather = |rows: &[[i8; SIDE]]| {
            rows.iter().rfold(zero, |bits, row| {
                let cells = transmute::<[i8; STRIP], __m128i>(row.as_chunks().0[strip]);
                _mm_avg_epu8(bits, _mm_cmpgt_epi8(cells, empty))
            })
        };
        let (top, whole) = rows.as_rchunks::<8>();
        let top = _mm_srl_epi16(gather(top), _mm_cvtsi32_si128(8 - top.len() as i32));
        let [a, b, c, d] = match whole {
            [] => [top, zero, zero, zero],
            [a] => [gather(a), top, zero, zero],
            [b, a] => [gather(a), gather(b), top, zero],
            [c, b, a] => [gather(a), gather(b), gather(c), top],
            [.., d, c, b, a] => [gather(a), gather(b), gather(c), gather(d)],
        };
        // Interleaving turns the four bytes of each column into one number.
        let left = [_mm_unpacklo_epi8(a, b), _mm_unpacklo_epi8(c, d)];
        let right = [_mm_unpackhi_epi8(a, b), _mm_unpackhi_epi8(c, d)];
        let quads = [
            _mm_unpacklo_epi16(left[0], left[1]),
            _mm_unpackhi_epi16(left[0], left[1]),
            _mm_unpacklo_epi16(right[0], right[1]),
            _mm_unpackhi_epi16(right[0], right[1]),
        ];
        let (mut pairs, mut used) = ([[zero; 2]; 4], zero);
        for (pairs, quad) in pairs.iter_mut().zip(quads) {
            *pairs = [_mm_unpacklo_epi32(quad, zero), _mm_unpackhi_epi32(quad, zero)];
            used = _mm_or_si128(used, quad);
        }
        let used = _mm_cvtsi128_si64(_mm_or_si128(used, _mm_srli_si128::<8>(used))) as u64;
        Strip {
            columns: transmute::<[[__m128i; 2]; 4], [u64; STRIP]>(pairs),
            used_rows: u64::from(used as u32) | used >> 32,
        }
    }
}

/// The same for any processor.
#[cfg(any(test, not(target_arch = "x86_64")))]
pub(crate) fn read_strip_portably<const SIDE: usize>(
    rows: &[[i8; SIDE]],
    strip: usize,
    width: usize,
) -> Strip {
    let mut columns = [0; STRIP];
    for row in rows {
        for (bits, &cell) in columns[..width].iter_mut().zip(&row.as_chunks::<STRIP>().0[strip]) {
            *bits = *bits << 1 | u64::from(cell >= 0);
        }
    }
    Strip { columns, used_rows: columns.iter().fold(0, |used, bits| used | bits) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    #[test]
    fn a_strip_reads_alike_on_every_processor() {
        const SIDE: usize = 256;
        let mut rng = Rng::new(1);
        let rows = [(); BAND].map(|()| [(); SIDE].map(|()| (rng.below(4) as i8 - 1).min(1) * 127));
        for height in 1..=rows.len() {
            let (rows, strip) = (&rows[..height], height % (SIDE / STRIP));
            let width = 1 + rng.below(STRIP);
            assert_eq!(read_strip(rows, strip, width), read_strip_portably(rows, strip, width));
        }
    }
}
