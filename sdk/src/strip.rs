//! Turns the C prototype's rows of bytes into column bitboards, a strip of columns at a time.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
use std::{arch::x86_64::*, mem::transmute};

#[cfg(not(target_arch = "x86_64"))]
pub(crate) use self::read_strip_portably as read_strip;

/// So many cells of a row fill a vector on any processor.
pub(crate) const STRIP: usize = 16;

/// Up to 64 rows of a strip's first `width` columns, as bits. The last row is bit 0.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn read_strip<const SIDE: usize>(
    rows: &[[i8; SIDE]],
    strip: usize,
    width: usize,
) -> [u64; STRIP] {
    // SAFETY: every x86-64 processor has SSE2, and the arrays that become vectors, or the vectors
    // that become arrays, are plain numbers of the same size.
    unsafe {
        let gather = |rows: &[[i8; SIDE]]| {
            rows.iter().fold(_mm_setzero_si128(), |bits, row| {
                let cells = transmute::<[i8; STRIP], __m128i>(row.as_chunks().0[strip]);
                _mm_sub_epi8(_mm_add_epi8(bits, bits), _mm_cmpgt_epi8(cells, _mm_set1_epi8(-1)))
            })
        };
        let lanes = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        let wanted = _mm_cmplt_epi8(lanes, _mm_set1_epi8(width as i8));
        // Each band of eight rows gives a byte a column.
        let (top, whole) = rows.as_rchunks::<8>();
        let mut bands = [_mm_and_si128(gather(top), wanted); 8];
        for (at, band) in bands.iter_mut().enumerate() {
            if at < whole.len() {
                *band = _mm_and_si128(gather(&whole[whole.len() - 1 - at]), wanted);
            } else if at > whole.len() {
                *band = _mm_setzero_si128();
            }
        }
        // Interleaving three times turns 8 bands of 16 columns into 16 columns of 8 bands.
        for _ in 0..3 {
            bands = std::array::from_fn(|at| match at % 2 {
                0 => _mm_unpacklo_epi8(bands[at / 2], bands[at / 2 + 4]),
                _ => _mm_unpackhi_epi8(bands[at / 2], bands[at / 2 + 4]),
            });
        }
        transmute::<[__m128i; 8], [u64; STRIP]>(bands)
    }
}

/// Up to 64 rows of a strip's first `width` columns, as bits. The last row is bit 0.
#[cfg(any(test, not(target_arch = "x86_64")))]
pub(crate) fn read_strip_portably<const SIDE: usize>(
    rows: &[[i8; SIDE]],
    strip: usize,
    width: usize,
) -> [u64; STRIP] {
    let mut columns = [0; STRIP];
    for row in rows {
        for (bits, &cell) in columns[..width].iter_mut().zip(&row.as_chunks::<STRIP>().0[strip]) {
            *bits = *bits << 1 | u64::from(cell >= 0);
        }
    }
    columns
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    #[test]
    fn a_strip_reads_alike_on_every_processor() {
        const SIDE: usize = 256;
        let mut rng = Rng::new(1);
        let rows = [(); 64].map(|()| [(); SIDE].map(|()| (rng.below(4) as i8 - 1).min(1) * 127));
        for height in 1..=rows.len() {
            let (rows, strip) = (&rows[..height], height % (SIDE / STRIP));
            let width = 1 + rng.below(STRIP);
            assert_eq!(read_strip(rows, strip, width), read_strip_portably(rows, strip, width));
        }
    }
}
