//! The height of the stack over a game: its graph, and where it started to go wrong.

/// More than any window has columns.
const MAX_BUCKETS: usize = 1024;

/// The peak of each stretch of pieces. The stretches double in length as the game goes on, so that
/// a game of any length takes the same memory.
#[derive(Clone, Debug)]
pub struct HeightGraph {
    pieces_per_bucket: u64,
    /// `None` where the record has a gap.
    peaks: Vec<Option<u16>>,
}

impl Default for HeightGraph {
    fn default() -> Self {
        Self { pieces_per_bucket: 1, peaks: Vec::new() }
    }
}

impl HeightGraph {
    /// `height` is that of the stack as this piece appears.
    pub fn record(&mut self, piece: u64, height: u16) {
        while self.bucket(piece) >= MAX_BUCKETS {
            self.peaks = self.peaks.chunks(2).map(peak).collect();
            self.pieces_per_bucket *= 2;
        }
        let bucket = self.bucket(piece);
        self.peaks.resize(self.peaks.len().max(bucket + 1), None);
        self.peaks[bucket] = self.peaks[bucket].max(Some(height));
    }

    /// Forgets the stretches after the one that has this piece.
    pub fn truncate(&mut self, piece: u64) {
        self.peaks.truncate(self.bucket(piece) + 1);
    }

    /// The peaks in at most `width` columns, and the column that has this piece.
    pub fn columns(&self, width: usize, piece: u64) -> (Vec<Option<u16>>, usize) {
        let (buckets, columns) = (self.peaks.len(), self.peaks.len().min(width));
        let first = |column: usize| (column * buckets).div_ceil(columns);
        let peaks = (0..columns).map(|column| peak(&self.peaks[first(column)..first(column + 1)]));
        (peaks.collect(), self.bucket(piece) * columns / buckets.max(1))
    }

    fn bucket(&self, piece: u64) -> usize {
        (piece / self.pieces_per_bucket) as usize
    }
}

fn peak(heights: &[Option<u16>]) -> Option<u16> {
    heights.iter().copied().max().flatten()
}

/// The last piece before the highest stack at which the stack was still low: no higher than its
/// median, nor than half of that peak. `heights` has each piece with the height as it appears.
pub fn start_of_trouble(heights: &[(u64, u16)], has_topped_out: bool) -> Option<u64> {
    let (highest, &(_, peak)) = heights.iter().enumerate().max_by_key(|(_, (_, height))| height)?;
    let heights = if has_topped_out { heights } else { &heights[..=highest] };
    let mut sorted: Vec<_> = heights.iter().map(|&(_, height)| height).collect();
    sorted.sort_unstable();
    let low = sorted[(sorted.len() - 1) / 2].min(peak / 2);
    // Nothing is known of the pieces in a gap, so the search stops just after one.
    let is_start = |pair: &&[(u64, u16)]| pair[1].1 <= low || pair[0].0 + 1 < pair[1].0;
    Some(heights.windows(2).rfind(is_start).map_or(heights[0].0, |pair| pair[1].0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(heights: &[u16]) -> Vec<(u64, u16)> {
        (0..).zip(heights.iter().copied()).collect()
    }

    #[test]
    fn trouble_starts_where_the_stack_was_last_at_its_usual_height() {
        let game = numbered(&[0, 2, 3, 9, 3, 2, 3, 2, 3, 3, 5, 8, 7, 12, 16]);
        assert_eq!(start_of_trouble(&game, true), Some(9));
        assert_eq!(start_of_trouble(&[], true), None);
        assert_eq!(start_of_trouble(&numbered(&[0]), true), Some(0));
    }

    #[test]
    fn a_game_that_recovered_is_judged_by_its_peak_unless_it_topped_out_later() {
        let game = numbered(&[0, 2, 2, 2, 9, 19, 9, 2, 2, 2, 2, 10, 18]);
        assert_eq!([false, true].map(|lost| start_of_trouble(&game, lost)), [Some(3), Some(10)]);
    }

    #[test]
    fn trouble_that_began_in_a_gap_starts_after_the_gap() {
        let game = [(0, 0), (1, 2), (2, 2), (3, 2), (500, 14), (501, 18)];
        assert_eq!(start_of_trouble(&game, true), Some(500));
    }

    #[test]
    fn the_graph_of_a_long_game_keeps_its_peak_and_its_gap_in_bounded_memory() {
        let mut graph = HeightGraph::default();
        for piece in (0..40_000).chain(80_000..100_000) {
            graph.record(piece, if piece == 25_000 { 17 } else { 3 });
        }
        assert!(graph.peaks.len() <= MAX_BUCKETS);
        let (columns, cursor) = graph.columns(4, 30_000);
        assert_eq!((&columns[2..], cursor), (&[None, Some(3)][..], 1));
        assert_eq!(columns[..2].iter().max(), Some(&Some(17)));
        graph.truncate(10_000);
        assert_eq!(graph.columns(1, 0).0, [Some(3)]);
    }
}
