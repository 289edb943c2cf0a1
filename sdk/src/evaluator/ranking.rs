//! Finds the first best of some ratings.

use std::hint::select_unpredictable;
use std::num::NonZero;

/// Rates the indices below `count` in order. NaN ranks below every number.
#[inline(always)]
pub(crate) fn first_best(count: usize, mut rate: impl FnMut(usize) -> f64) -> Option<usize> {
    // `rate` is called in one place only, so that the compiler inlines it.
    let (mut highest, mut best, mut first_number) = (f64::NEG_INFINITY, None, None);
    for index in 0..count {
        let rating = rate(index);
        if rating == f64::NEG_INFINITY {
            std::hint::cold_path();
            first_number = first_number.or(Some(index));
        }
        best = select_unpredictable(rating > highest, NonZero::new(index + 1), best);
        highest = if rating > highest { rating } else { highest };
    }
    best.map(|best| best.get() - 1).or(first_number).or((count > 0).then_some(0))
}
