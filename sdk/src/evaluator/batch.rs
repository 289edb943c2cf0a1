//! The features of all of a piece's candidates, as arrays.

use super::table::Entry;
use crate::features::for_each_feature;
use crate::{Candidate, Feature, Features, Placement, Position, Shape};

/// Which values a [`Batch`] should hold. Asking for fewer is a little faster.
///
/// ```
/// use tetris_sdk::{Feature, FeatureSet};
///
/// let wanted = FeatureSet::NONE.with(Feature::Holes).with_heights();
/// assert!(wanted.contains(Feature::Holes) && !wanted.contains(Feature::Wells));
/// assert!(!FeatureSet::ALL.has_heights());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FeatureSet(u32);

impl FeatureSet {
    /// Nothing.
    pub const NONE: Self = Self(0);
    /// Every [`Feature`], but not the columns' heights.
    pub const ALL: Self = Self((1 << Feature::ALL.len()) - 1);
    const HEIGHTS: u32 = 1 << 31;

    /// This set and one more feature.
    #[inline]
    pub const fn with(self, feature: Feature) -> Self {
        Self(self.0 | 1 << feature as u32)
    }

    /// This set and the height of every column.
    #[inline]
    pub const fn with_heights(self) -> Self {
        Self(self.0 | Self::HEIGHTS)
    }

    /// Whether the set has this feature.
    #[inline]
    pub const fn contains(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 == 1
    }

    /// Whether the set has the columns' heights.
    #[inline]
    pub const fn has_heights(self) -> bool {
        self.0 & Self::HEIGHTS != 0
    }
}

impl FromIterator<Feature> for FeatureSet {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        features.into_iter().fold(Self::NONE, Self::with)
    }
}

/// The candidates that do not top out, by turn and then by column, with an array for each feature.
/// Turns that look alike are listed once, under `homework` too.
///
/// [`Evaluator::batch`](crate::Evaluator::batch) makes one. A method that takes an index panics if
/// the index is not below [`len`](Self::len).
///
/// ```
/// use tetris_sdk::{Evaluator, Feature, FeatureSet, PieceIndex, Rules, Setup};
///
/// let setup = Setup::new(Rules::Research, 4, 3, vec!["##/##".parse()?])?;
/// let (board, square) = ("..../..../#..#".parse()?, PieceIndex::default());
/// let mut evaluator = Evaluator::new(&setup);
///
/// let batch = evaluator.batch(&board, square, FeatureSet::ALL.with_heights());
/// let (holes, left_edge) = (batch.counts(Feature::Holes), batch.heights(0));
/// assert_eq!((holes, left_edge), (&[1, 0, 1][..], &[3, 0, 1][..]));
/// let best = batch.best(|index| -f64::from(4 * holes[index] + left_edge[index]));
/// assert_eq!(batch.placement(best.unwrap()).column, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    pub(super) entries: &'a [Entry],
    pub(super) values: &'a [u32],
    pub(super) stride: usize,
    pub(super) wanted: FeatureSet,
    pub(super) board_height: usize,
}

impl<'a> Batch<'a> {
    /// The number of candidates.
    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether every placement tops out.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// One feature of every candidate. [`Feature::LandingHeight`] is doubled, which makes it a
    /// whole number.
    ///
    /// # Panics
    /// If the feature was not asked for.
    #[inline]
    pub fn counts(&self, feature: Feature) -> &'a [u32] {
        assert!(self.wanted.contains(feature), "the batch was made without `{feature}`");
        self.row(feature as usize)
    }

    /// The height of one column after every candidate, once full rows have collapsed.
    ///
    /// # Panics
    /// If the heights were not asked for, or there is no such column.
    #[inline]
    pub fn heights(&self, column: usize) -> &'a [u32] {
        assert!(self.wanted.has_heights(), "the batch was made without heights");
        assert!(
            column < self.values.len() / self.stride - Feature::ALL.len(),
            "no column {column}"
        );
        self.row(Feature::ALL.len() + column)
    }

    /// All features of one candidate.
    ///
    /// # Panics
    /// If they were not all asked for.
    #[inline]
    pub fn features(&self, index: usize) -> Features {
        Features::from_counts(|feature| self.counts(feature)[index])
    }

    /// The answer that plays a candidate.
    #[inline]
    pub fn placement(&self, index: usize) -> Placement {
        self.entries[index].placement
    }

    #[inline]
    pub(crate) fn placements(&self) -> impl Iterator<Item = Placement> {
        self.entries.iter().map(|entry| entry.placement)
    }

    /// A candidate's shape, and where its fall begins.
    #[inline(always)]
    pub(crate) fn start(&self, index: usize) -> (Shape, Position) {
        let entry = &self.entries[index];
        (entry.shape, Position::new(entry.start_row.into(), entry.placement.column as i32))
    }

    /// A candidate's shape and positions.
    #[inline]
    pub fn candidate(&self, index: usize) -> Candidate {
        self.candidate_of(&self.entries[index], self.row(Feature::LandingHeight as usize)[index])
    }

    /// All candidates, in order.
    #[inline]
    pub fn candidates(&self) -> impl Iterator<Item = Candidate> {
        let all = self.entries.iter().zip(self.row(Feature::LandingHeight as usize));
        all.map(|(entry, &landing_height)| self.candidate_of(entry, landing_height))
    }

    #[inline(always)]
    fn candidate_of(&self, entry: &Entry, landing_height: u32) -> Candidate {
        let top = entry.top(landing_height);
        let at = |row: i32| Position::new(row, entry.placement.column as i32);
        Candidate {
            placement: entry.placement,
            shape: entry.shape,
            position: at(entry.start_row.into()),
            landing: at((self.board_height - top) as i32),
            slides: false,
        }
    }

    /// Rates each index in order, and returns the first with the highest rating. NaN ranks below
    /// every number. `None` if the batch is empty.
    #[inline]
    pub fn best(&self, rate: impl FnMut(usize) -> f64) -> Option<usize> {
        super::ranking::first_best(self.len(), rate)
    }

    /// [`best`](Self::best) for a function of all the features.
    #[inline]
    pub(crate) fn best_by_features(
        &self,
        mut rate: impl FnMut(usize, &Features) -> f64,
    ) -> Option<usize> {
        assert!(self.wanted.0 & FeatureSet::ALL.0 == FeatureSet::ALL.0, "all features are needed");
        // With rows of one known length, the loop needs no bounds checks.
        let mut rows = [&self.values[..self.len()]; Feature::ALL.len()];
        for_each_feature!(|feature| rows[feature as usize] = self.row(feature as usize));
        self.best(
            #[inline(always)]
            move |index| {
                rate(index, &Features::from_counts(|feature| rows[feature as usize][index]))
            },
        )
    }

    /// All arrays and their stride, for compiled scripts. The value of feature `f` for candidate
    /// `i` is at `f * stride + i`, and the columns' heights follow the features. The stride is a
    /// multiple of 32. Values that were not asked for, or are beyond `len`, mean nothing.
    #[doc(hidden)]
    #[inline]
    pub fn raw(&self) -> (&'a [u32], usize) {
        (self.values, self.stride)
    }

    #[inline]
    fn row(&self, row: usize) -> &'a [u32] {
        &self.values[row * self.stride..][..self.len()]
    }
}
