//! The arrays that a [`Batch`](crate::Batch) is a view of.

use super::table::GROUP;
use crate::{Board, Feature, FeatureSet, Features, Position, Shape};

/// The values that fill a cache line.
const LINE: usize = 16;

/// A row for each feature and then for each column's height, with a value for each placement.
#[derive(Clone, Debug, Default)]
pub(super) struct Counts {
    /// The rows start at the first cache line in here.
    storage: Vec<u32>,
    pub(super) stride: usize,
}

impl Counts {
    /// The length of a row: room for four turns in every column, and for a vector that starts at
    /// the last of them, in whole groups.
    pub(super) const fn stride(width: usize) -> usize {
        (4 * width + LINE).next_multiple_of(GROUP)
    }

    /// Allocates the rows, unless that has been done.
    #[inline]
    pub(super) fn reserve(&mut self, width: usize) {
        if self.storage.is_empty() {
            self.stride = Self::stride(width);
            self.storage = vec![0; (Feature::ALL.len() + width) * self.stride + LINE];
        }
    }

    #[inline]
    fn range(&self) -> std::ops::Range<usize> {
        let start = self.storage.as_ptr().addr().wrapping_neg() / size_of::<u32>() % LINE;
        start..start + self.storage.len() - LINE
    }

    #[inline]
    pub(super) fn values(&self) -> &[u32] {
        &self.storage[self.range()]
    }

    #[inline]
    pub(super) fn values_mut(&mut self) -> &mut [u32] {
        let range = self.range();
        &mut self.storage[range]
    }

    /// A row from the placement `first` on.
    #[inline]
    pub(super) fn row_mut(&mut self, row: usize, first: usize) -> &mut [u32] {
        let start = row * self.stride + first;
        &mut self.values_mut()[start..]
    }

    /// Writes the features of one placement.
    #[inline]
    pub(super) fn set(&mut self, index: usize, features: &Features) {
        let stride = self.stride;
        let values = &mut self.values_mut()[index..];
        for &feature in Feature::ALL {
            values[feature as usize * stride] = features.count_of(feature);
        }
    }

    /// Measures one placement on the whole board.
    pub(super) fn measure(
        &mut self,
        index: usize,
        board: &Board,
        shape: &Shape,
        landing: Position,
        wanted: FeatureSet,
    ) {
        self.set(index, &Features::after(board, shape, landing));
        if wanted.has_heights() {
            let mut after = board.clone();
            after.lock(shape, landing);
            self.set_heights(index, after.heights().map(|height| height as u32));
        }
    }

    /// Writes the heights of the board that one placement leaves.
    pub(super) fn set_heights(&mut self, index: usize, heights: impl Iterator<Item = u32>) {
        for (height, row) in heights.zip(Feature::ALL.len()..) {
            self.row_mut(row, index)[0] = height;
        }
    }

    /// Copies the wanted values of one placement over those of another.
    pub(super) fn copy(&mut self, from: usize, to: usize, wanted: FeatureSet) {
        let (stride, rows) =
            (self.stride, if wanted.has_heights() { !0 } else { Feature::ALL.len() });
        for row in self.values_mut().chunks_exact_mut(stride).take(rows) {
            row[to] = row[from];
        }
    }
}
