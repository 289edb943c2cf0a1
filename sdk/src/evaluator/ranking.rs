//! Finds the first best of some ratings.

use std::hint::select_unpredictable;

/// Rates the indices below `count` in order. NaN ranks below every number.
#[inline]
pub(super) fn first_best(count: usize, rate: &mut impl FnMut(usize) -> f64) -> Option<usize> {
    let mut best = (f64::NAN, 0);
    let mut indices = 0..count;
    for index in indices.by_ref() {
        let rating = rate(index);
        if !rating.is_nan() {
            best = (rating, index);
            break;
        }
    }
    for index in indices {
        let rating = rate(index);
        best.1 = select_unpredictable(rating > best.0, index, best.1);
        best.0 = if rating > best.0 { rating } else { best.0 };
    }
    (count > 0).then_some(best.1)
}
