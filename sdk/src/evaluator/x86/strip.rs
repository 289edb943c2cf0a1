//! Turns the C prototype's rows of bytes into column bitboards, with SSE2.

use std::arch::x86_64::*;
use std::mem::transmute;

use crate::Board;
use crate::cells::STRIP;

/// Up to 64 rows of one strip of columns, as bits. The last row is bit 0.
#[inline]
pub(crate) fn read_strip(rows: &[[i8; Board::MAX_SIDE]], strip: usize) -> [u64; STRIP] {
    // SAFETY: every x86-64 processor has SSE2, and the arrays that become vectors, or the vectors
    // that become arrays, are plain numbers of the same size.
    unsafe {
        let gather = |rows: &[[i8; Board::MAX_SIDE]]| {
            rows.iter().fold(_mm_setzero_si128(), |bits, row| {
                let cells = transmute::<[i8; STRIP], __m128i>(row.as_chunks().0[strip]);
                _mm_sub_epi8(_mm_add_epi8(bits, bits), _mm_cmpgt_epi8(cells, _mm_set1_epi8(-1)))
            })
        };
        // Each band of eight rows gives a byte a column.
        let mut rest = rows;
        let mut bands = [_mm_setzero_si128(); 8];
        for band in &mut bands {
            let Some((above, rows)) = rest.split_last_chunk::<8>() else {
                *band = gather(rest);
                break;
            };
            (*band, rest) = (gather(rows), above);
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
