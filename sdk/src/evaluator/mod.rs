//! Measures all of a piece's placements at once, one in each lane of the processor's vectors.

mod batch;
mod counts;
mod kernel;
mod lanes;
mod measures;
mod ranking;
mod strips;
mod table;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use batch::{Batch, FeatureSet};
use counts::Counts;
use kernel::{Goal, Work};
pub(crate) use ranking::first_best;
use strips::Strips;
use table::{Entry, NARROW, Table};
#[cfg(target_arch = "x86_64")]
pub(crate) use x86::CpuFeatures;
#[cfg(target_arch = "x86_64")]
use x86::low;

use crate::candidates::clearance;
use crate::{Board, Feature, Piece, PieceIndex, Placement, Position, Setup, Turn, Weights};

/// A placement that does not top out, and what some [`Weights`] make of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rated {
    /// The answer that plays it.
    pub placement: Placement,
    /// Where it locks.
    pub landing: Position,
    /// Exactly what [`Weights::rate`] gives for [`crate::Features::after`].
    pub rating: f32,
}

/// Computes the features of all of a piece's [candidates](Board::candidates) at once. It rates them
/// by a weighted sum, or returns them as a [`Batch`].
///
/// It uses the vector instructions of [`Simd::current`](crate::Simd::current), and gives the same
/// results on every machine. Make one in `init` and keep it:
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
    pieces: Vec<PieceTables>,
    /// The candidates on a board so full that some placements are out of reach.
    crowded: Table,
    low_words: Vec<u64>,
    counts: Counts,
    /// Those of the last piece that was measured in strips.
    ratings: Vec<f32>,
    /// The candidates of the last batch, if some placements topped out.
    survivors: Vec<Entry>,
    #[cfg(target_arch = "x86_64")]
    x86: Option<CpuFeatures>,
    #[cfg(target_arch = "x86_64")]
    low_ratings: low::Ratings,
}

#[derive(Clone, Debug)]
struct PieceTables {
    /// Up to this stack height, the candidates are those of an empty board.
    clearance: usize,
    /// The height of the tallest shape.
    tallest: usize,
    /// Those candidates. They are listed, and then laid out, when that is first needed.
    table: Table,
    /// Below this stack height the byte kernel is used. It may fall once the piece is laid out.
    #[cfg(target_arch = "x86_64")]
    low_limit: usize,
    #[cfg(target_arch = "x86_64")]
    low: Option<Box<low::Layout>>,
}

/// Where the results of a call are.
#[derive(Clone, Copy)]
enum Found {
    /// In the piece's own table.
    Open,
    Crowded,
    /// In `counts` and `ratings`, for the entries of one of those two tables.
    Strips {
        is_crowded: bool,
    },
    /// In `low_ratings`, for the entries of the piece's own table.
    #[cfg(target_arch = "x86_64")]
    Low,
}

impl Evaluator {
    /// An evaluator for this game's rules, size and pieces.
    pub fn new(setup: &Setup) -> Self {
        let empty = setup.empty_board();
        let prepare = |piece: &Piece| {
            let clearance = clearance(setup.rules(), &empty, piece);
            let tallest = piece.shape(Turn::NONE).height().max(piece.shape(Turn::NONE).width());
            PieceTables {
                clearance,
                tallest,
                table: Table::default(),
                #[cfg(target_arch = "x86_64")]
                low_limit: low::limit(&empty, tallest).min(clearance + 1),
                #[cfg(target_arch = "x86_64")]
                low: None,
            }
        };
        Self {
            setup: setup.clone(),
            pieces: setup.pieces().iter().map(prepare).collect(),
            crowded: Table::default(),
            low_words: Vec::new(),
            counts: Counts::default(),
            ratings: Vec::new(),
            survivors: Vec::new(),
            #[cfg(target_arch = "x86_64")]
            x86: CpuFeatures::detect(),
            #[cfg(target_arch = "x86_64")]
            low_ratings: low::Ratings::default(),
        }
    }

    /// The first best candidate, by turn and then by column. NaN ranks below every number. `None`
    /// if all candidates top out.
    ///
    /// # Panics
    /// If the board is not of the setup's size, or the setup has no such piece type.
    #[inline]
    pub fn best(&mut self, board: &Board, piece: PieceIndex, weights: &Weights) -> Option<Rated> {
        let (found, index) = self.rate(board, piece, weights);
        self.rated(found, piece, index)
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
        let (found, _) = self.rate(board, piece, weights);
        let indices = 0..self.table(found, piece).entries.len();
        indices.filter_map(move |index| self.rated(found, piece, index))
    }

    /// The wanted features of the candidates that [`rate_all`](Self::rate_all) lists. See [`Batch`]
    /// for an example.
    ///
    /// # Panics
    /// As [`best`](Self::best) does.
    #[inline]
    pub fn batch(&mut self, board: &Board, piece: PieceIndex, wanted: FeatureSet) -> Batch<'_> {
        self.check_size(board);
        self.counts.reserve(board.width());
        // The landing height also tells where a candidate locks.
        let written = wanted.with(Feature::LandingHeight);
        let found = self.count(board, piece, written);
        let has_room = board.max_height() + self.pieces[piece.get()].tallest <= board.height();
        if !has_room {
            self.keep_survivors(found, piece, written);
        }
        Batch {
            entries: if has_room { &self.table(found, piece).entries } else { &self.survivors },
            values: self.counts.values(),
            stride: self.counts.stride,
            wanted,
            board_height: board.height(),
        }
    }

    /// The stride of [`Batch::raw`], which is the same for every batch of this evaluator.
    #[doc(hidden)]
    pub fn batch_stride(&self) -> usize {
        Counts::stride(self.setup.width())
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

    /// The evaluator in `slot`, which is replaced unless it was made for this setup or a clone of
    /// it. Players do this on demand rather than in `init`, so that a test may ask about any view.
    #[inline]
    pub(crate) fn cached<'a>(slot: &'a mut Option<Self>, setup: &Setup) -> &'a mut Self {
        #[cold]
        fn replace(slot: &mut Option<Evaluator>, setup: &Setup) {
            *slot = Some(Evaluator::new(setup));
        }
        let size = |setup: &Setup| (setup.rules(), setup.width(), setup.height());
        if !slot.as_ref().is_some_and(|Self { setup: own, .. }| {
            std::ptr::eq(own.pieces(), setup.pieces()) && size(own) == size(setup)
        }) {
            replace(slot, setup);
        }
        slot.as_mut().expect("it was just made")
    }

    #[inline]
    fn check_size(&self, board: &Board) {
        assert!(
            (board.width(), board.height()) == (self.setup.width(), self.setup.height()),
            "the board is not of the size that the evaluator was made for"
        );
    }

    #[inline]
    fn table(&self, found: Found, piece: PieceIndex) -> &Table {
        match found {
            Found::Crowded | Found::Strips { is_crowded: true } => &self.crowded,
            _ => &self.pieces[piece.get()].table,
        }
    }

    /// `None` if there is no such entry, or it tops out.
    #[inline]
    fn rated(&self, found: Found, piece: PieceIndex, index: usize) -> Option<Rated> {
        let table = self.table(found, piece);
        let entry = table.entries.get(index)?;
        let (level, rating) = match found {
            #[cfg(target_arch = "x86_64")]
            Found::Low => self.low_ratings.get(index),
            Found::Open | Found::Crowded => table.found(index),
            Found::Strips { .. } => {
                let landing_height = self.counts.values()
                    [Feature::LandingHeight as usize * self.counts.stride + index];
                (entry.top(landing_height) - entry.shape.height(), self.ratings[index])
            }
        };
        let landing = entry.landing(level, self.setup.height())?;
        Some(Rated { placement: entry.placement, landing, rating })
    }

    /// Also returns the index of the first best entry.
    #[inline]
    fn rate(&mut self, board: &Board, piece: PieceIndex, weights: &Weights) -> (Found, usize) {
        self.check_size(board);
        #[cfg(target_arch = "x86_64")]
        if let Some(cpu) = self.x86.filter(|cpu| cpu.prefers_bytes() && weights.are_moderate())
            && let Some(layout) = self.pieces[piece.get()].low_layout(&self.setup, board, piece)
        {
            return (Found::Low, cpu.rate_low(board, layout, weights, &mut self.low_ratings));
        }
        self.run(board, piece, Some(weights), FeatureSet::NONE)
    }

    #[inline]
    fn count(&mut self, board: &Board, piece: PieceIndex, wanted: FeatureSet) -> Found {
        #[cfg(target_arch = "x86_64")]
        if let Some(cpu) = self.x86.filter(|cpu| cpu.prefers_bytes())
            && let Some(layout) = self.pieces[piece.get()].low_layout(&self.setup, board, piece)
        {
            cpu.count_low(board, layout, wanted, &mut self.counts);
            return Found::Low;
        }
        self.run(board, piece, None, wanted).0
    }

    /// Rates the placements if there are weights, and otherwise writes the wanted counts.
    fn run(
        &mut self,
        board: &Board,
        piece: PieceIndex,
        weights: Option<&Weights>,
        wanted: FeatureSet,
    ) -> (Found, usize) {
        let rows = board.height().min(board.max_height() + self.pieces[piece.get()].tallest);
        // Between two walls even the empty rows, which the lanes leave out, are wells.
        let suits_lanes = board.width() > 1 && weights.is_none_or(Weights::are_moderate);
        let fits_lanes = suits_lanes && rows <= 32 && board.width() <= NARROW;
        if suits_lanes
            && !fits_lanes
            && let Some(found) = self.run_strips(board, piece, weights, wanted)
        {
            return found;
        }
        let tables = &mut self.pieces[piece.get()];
        let (found, table) = if !fits_lanes || board.max_height() > tables.clearance {
            list(&self.setup, board, piece, &mut self.crowded.entries);
            if fits_lanes {
                self.crowded.lay_out(board.width())
            } else {
                self.crowded.prepare_results()
            }
            (Found::Crowded, &mut self.crowded)
        } else {
            if tables.table.groups.is_empty() {
                tables.list(&self.setup, piece);
                tables.table.lay_out(board.width());
            }
            (Found::Open, &mut tables.table)
        };
        let mut stack = board.columns();
        if board.words > 1 {
            self.low_words.clear();
            self.low_words.extend(stack.iter().step_by(board.words));
            stack = &self.low_words;
        }
        let goal = weights.map_or(Goal::Count(wanted, &mut self.counts), Goal::Rate);
        let mut work = Work { board, stack, table, goal, rows };
        if !fits_lanes {
            return (found, work.run_one_at_a_time());
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(cpu) = self.x86 {
            return (found, cpu.run(&mut work).1);
        }
        (found, work.run_portably().1)
    }

    /// `None` if the columns differ too much in height.
    #[inline(never)]
    fn run_strips(
        &mut self,
        board: &Board,
        piece: PieceIndex,
        weights: Option<&Weights>,
        wanted: FeatureSet,
    ) -> Option<(Found, usize)> {
        let tables = &mut self.pieces[piece.get()];
        let (base, rows) = Some(strips::rows(board, tables.tallest)).filter(|it| it.1 < 64)?;
        let is_crowded = board.max_height() > tables.clearance;
        if is_crowded {
            list(&self.setup, board, piece, &mut self.crowded.entries);
        } else if tables.table.entries.is_empty() {
            tables.list(&self.setup, piece);
        }
        let used =
            Feature::ALL.iter().filter(|&&feature| weights.is_some_and(|it| it.uses(feature)));
        self.counts.reserve(board.width());
        let mut strips = Strips {
            board,
            entries: if is_crowded { &self.crowded.entries } else { &tables.table.entries },
            wanted: used.copied().fold(wanted.with(Feature::LandingHeight), FeatureSet::with),
            counts: &mut self.counts,
            base,
            rows,
            rating: weights.zip(Some(&mut self.ratings)),
        };
        #[cfg(target_arch = "x86_64")]
        if let Some(cpu) = self.x86 {
            return Some((Found::Strips { is_crowded }, cpu.run_strips(&mut strips)));
        }
        Some((Found::Strips { is_crowded }, strips.run_portably()))
    }

    /// Removes the placements that top out from the counts, and lists the others.
    fn keep_survivors(&mut self, found: Found, piece: PieceIndex, wanted: FeatureSet) {
        let mut survivors = std::mem::take(&mut self.survivors);
        survivors.clone_from(&self.table(found, piece).entries);
        let (mut index, mut kept) = (0, 0);
        survivors.retain(|entry| {
            let landing_height = self.counts.row_mut(Feature::LandingHeight as usize, index)[0];
            let survives = entry.top(landing_height) <= self.setup.height();
            if survives && kept != index {
                self.counts.copy(index, kept, wanted);
            }
            (index, kept) = (index + 1, kept + usize::from(survives));
            survives
        });
        self.survivors = survivors;
    }
}

impl PieceTables {
    #[cold]
    fn list(&mut self, setup: &Setup, piece: PieceIndex) {
        if self.table.entries.is_empty() {
            list(setup, &setup.empty_board(), piece, &mut self.table.entries);
            self.table.entries.iter_mut().for_each(|entry| entry.level = None);
        }
    }

    /// The layout for the byte kernel, if that can take this board.
    #[cfg(target_arch = "x86_64")]
    #[inline]
    fn low_layout(
        &mut self,
        setup: &Setup,
        board: &Board,
        piece: PieceIndex,
    ) -> Option<&low::Layout> {
        if board.max_height() >= self.low_limit {
            return None;
        }
        if self.low.is_none() {
            self.list(setup, piece);
            self.low = low::Layout::new(&self.table.entries, setup.width());
            self.low_limit =
                self.low_limit.min(self.low.as_ref().map_or(0, |low| low.max_stack + 1));
            return self.low.as_deref().filter(|_| board.max_height() < self.low_limit);
        }
        self.low.as_deref()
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
            let start_row = candidate.position.row as u16;
            entries.push(Entry { placement, shape, level: Some(level as u16), start_row });
        }
    }
}
