//! Rates all of a piece's placements at once, one in each lane of the processor's vectors.

mod kernel;
mod lanes;
mod measures;
mod table;
#[cfg(target_arch = "x86_64")]
mod x86;

use kernel::{Best, Work};
use table::{Entry, Table};
#[cfg(target_arch = "x86_64")]
pub(crate) use x86::{CpuFeatures, read_strip};

use crate::candidates::clearance;
use crate::{Board, Features, Piece, PieceIndex, Placement, Position, Setup, Turn, Weights};

/// A placement that does not top out, and what some [`Weights`] make of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rated {
    /// The answer that plays it.
    pub placement: Placement,
    /// Where it locks.
    pub landing: Position,
    /// Exactly what [`Weights::rate`] gives for [`Features::after`].
    pub rating: f32,
}

/// Rates [candidates](Board::candidates) by a weighted sum of their features, many at a time.
///
/// It picks the widest vector instructions that the processor has, and gives the same ratings on
/// every machine. Make one in `init` and keep it:
/// it builds a table for each piece type when it first meets that type.
///
/// ```
/// use tetris_sdk::{Evaluator, Feature, PieceIndex, Rules, Setup, Weights};
///
/// let setup = Setup::new(Rules::Research, 4, 3, vec!["##/##".parse()?])?;
/// let (board, square) = ("..../..../#..#".parse()?, PieceIndex::default());
/// let weights = Weights::new([(Feature::RowsCleared, 10.0), (Feature::Holes, -4.0)]);
///
/// let mut evaluator = Evaluator::new(&setup);
/// let ratings = evaluator.rate_all(&board, square, &weights).map(|rated| rated.rating);
/// assert_eq!(ratings.collect::<Vec<_>>(), [-4.0, 10.0, -4.0]);
/// assert_eq!(evaluator.best(&board, square, &weights).unwrap().placement.column, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Evaluator {
    setup: Setup,
    /// One for each piece type.
    known: Vec<Known>,
    /// The candidates on a board so full that some placements are out of reach.
    crowded: Table,
    low_words: Vec<u64>,
    #[cfg(target_arch = "x86_64")]
    x86: Option<x86::CpuFeatures>,
}

#[derive(Clone, Debug)]
struct Known {
    /// Up to this stack height, the candidates are those of an empty board.
    clearance: usize,
    /// The height of the tallest shape.
    tallest: usize,
    /// Those candidates. Empty until they are needed.
    table: Table,
}

impl Evaluator {
    /// An evaluator for this game's rules, size and pieces.
    pub fn new(setup: &Setup) -> Self {
        let empty = setup.empty_board();
        let know = |piece: &Piece| Known {
            clearance: clearance(setup.rules(), &empty, piece),
            tallest: piece.shape(Turn::NONE).height().max(piece.shape(Turn::NONE).width()),
            table: Table::default(),
        };
        Self {
            setup: setup.clone(),
            known: setup.pieces().iter().map(know).collect(),
            crowded: Table::default(),
            low_words: Vec::new(),
            #[cfg(target_arch = "x86_64")]
            x86: x86::CpuFeatures::detect(),
        }
    }

    /// The first best candidate, by turn and then by column. NaN ranks below every number. `None`
    /// if all candidates top out.
    ///
    /// # Panics
    /// If the board is not of the setup's size, or the setup has no such piece type.
    #[inline]
    pub fn best(&mut self, board: &Board, piece: PieceIndex, weights: &Weights) -> Option<Rated> {
        let (table, (_, index)) = self.run(board, piece, weights);
        table.rated(index, board.height())
    }

    /// Every candidate that does not top out, by turn and then by column. Of turns that look alike
    /// only the first is listed, under `homework` too.
    ///
    /// # Panics
    /// As [`best`](Self::best) does.
    #[inline]
    pub fn rate_all<'a>(
        &'a mut self,
        board: &Board,
        piece: PieceIndex,
        weights: &Weights,
    ) -> impl Iterator<Item = Rated> + use<'a> {
        let (table, height) = (self.run(board, piece, weights).0, board.height());
        (0..table.entries.len()).filter_map(move |index| table.rated(index, height))
    }

    /// One evaluator for each set of instructions that this processor has, with its name. For the
    /// SDK's own tests and benchmarks; not part of the interface.
    #[doc(hidden)]
    pub fn each_path(setup: &Setup) -> Vec<(&'static str, Self)> {
        #[cfg_attr(not(target_arch = "x86_64"), allow(unused_mut))]
        let (mut paths, mut evaluator) = (Vec::new(), Self::new(setup));
        #[cfg(target_arch = "x86_64")]
        while let Some(cpu) = evaluator.x86 {
            paths.push((cpu.name(), evaluator.clone()));
            evaluator.x86 = cpu.narrower();
        }
        paths.push(("portable", evaluator));
        paths
    }

    /// Whether it was made for this setup, or for a clone of it.
    #[inline]
    pub(crate) fn serves(&self, setup: &Setup) -> bool {
        let size = |setup: &Setup| (setup.rules(), setup.width(), setup.height());
        std::ptr::eq(self.setup.pieces(), setup.pieces()) && size(&self.setup) == size(setup)
    }

    #[inline]
    fn run(&mut self, board: &Board, piece: PieceIndex, weights: &Weights) -> (&Table, Best) {
        assert!(
            (board.width(), board.height()) == (self.setup.width(), self.setup.height()),
            "the board is not of the size that the evaluator was made for"
        );
        let known = &self.known[piece.get()];
        let rows = board.height().min(board.max_height() + known.tallest);
        // Between two walls even the empty rows, which the lanes leave out, are wells.
        if rows > 64 || board.width() == 1 || !weights.are_tame() {
            return self.run_plainly(board, piece, weights);
        }
        let table = if board.max_height() > known.clearance {
            self.list_crowded(board, piece);
            &mut self.crowded
        } else {
            if known.table.groups.is_empty() {
                self.list_open(piece);
            }
            &mut self.known[piece.get()].table
        };
        let mut stack = board.columns();
        if board.words > 1 {
            self.low_words.clear();
            self.low_words.extend(stack.iter().step_by(board.words));
            stack = &self.low_words;
        }
        let mut work = Work { board, stack, table, weights, rows };
        #[cfg(target_arch = "x86_64")]
        if let Some(cpu) = self.x86 {
            let best = cpu.run(&mut work);
            return (table, best);
        }
        let best = work.run_portably();
        (table, best)
    }

    #[cold]
    fn list_open(&mut self, piece: PieceIndex) {
        let table = &mut self.known[piece.get()].table;
        list(&self.setup, &self.setup.empty_board(), piece, &mut table.entries);
        table.entries.iter_mut().for_each(|entry| entry.level = None);
        table.lay_out(self.setup.width());
    }

    fn list_crowded(&mut self, board: &Board, piece: PieceIndex) {
        list(&self.setup, board, piece, &mut self.crowded.entries);
        self.crowded.lay_out(board.width());
    }

    /// One candidate at a time, for what the lanes cannot hold.
    #[cold]
    fn run_plainly(
        &mut self,
        board: &Board,
        piece: PieceIndex,
        weights: &Weights,
    ) -> (&Table, Best) {
        self.list_crowded(board, piece);
        let mut best = (f32::NAN, 0);
        for index in 0..self.crowded.entries.len() {
            let entry = self.crowded.entries[index];
            let level = entry.level_on(board);
            let row = board.height() - level - entry.shape.height();
            let landing = Position::new(row as i32, entry.placement.column as i32);
            let rating = weights.rate(&Features::after(board, &entry.shape, landing));
            self.crowded.record(index, level, rating);
            if rating > best.0 || best.0.is_nan() && !rating.is_nan() {
                best = (rating, index);
            }
        }
        (&self.crowded, best)
    }
}

/// Makes `entries` the candidates that do not top out.
fn list(setup: &Setup, board: &Board, piece: PieceIndex, entries: &mut Vec<Entry>) {
    let (rules, piece) = (setup.rules(), setup.piece(piece));
    // Under `homework` a twin is legal where the first is, and cannot rate higher.
    let repeats = Turn::ALL.map(|turns| {
        let is_twin = |&earlier: &Turn| piece.shape(earlier) == piece.shape(turns);
        rules.lists_repeated_turns() && Turn::ALL[..turns.get()].iter().any(is_twin)
    });
    entries.clear();
    for candidate in board.candidates(rules, piece) {
        let (placement, shape) = (candidate.placement, candidate.shape);
        if !candidate.tops_out() && !repeats[placement.turns.get()] {
            let level = board.height() - candidate.landing.row as usize - shape.height();
            entries.push(Entry { placement, shape, level: Some(level as u16) });
        }
    }
}
