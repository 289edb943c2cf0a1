//! The helpers that generated code calls, and the lists of boards that they make.

use tetris_sdk::{
    Board, Candidate, Evaluator, Features, Piece, PieceIndex, Position, Setup, Shape, Turn,
};

use super::heap::Heap;
use super::ir::{HELPER_ARGUMENTS, Helper};
use super::layout::{self, Demand, Layout, Needs};
use super::lists::List;
use super::schema::{Families, Word};
use super::typed::Family;

pub struct Runtime {
    pub setup: Setup,
    pub layout: Layout,
    pub demand: Demand,
    pub evaluator: Evaluator,
    pub heap: Heap,
    /// The ids of the lists of the game's board and of its candidates.
    pub game_board: usize,
    pub game_candidates: usize,
    scratch: Board,
}

impl Runtime {
    /// `bytes` is what the interpreter allows a script.
    pub fn new(setup: &Setup, demand: Demand, families: &Families, bytes: usize) -> Self {
        let evaluator = Evaluator::new(setup);
        let (stride, width) = (evaluator.batch_stride(), setup.width());
        assert!(stride >= layout::max_candidates(setup) && stride.is_multiple_of(layout::LANES));
        // On a large board the cells would be most of a list.
        let words = if demand.reads_cells() { layout::words(setup) } else { 0 };
        let layout = Layout { stride, width, words };
        let mut heap = Heap::new(families, size_of::<u32>() * layout.size(), bytes);
        let [game_board, game_candidates] = [(); 2].map(|()| {
            heap.permanent_list(|id| List::new(layout, setup, id)).expect("there is room for two")
        });
        let (setup, scratch) = (setup.clone(), setup.empty_board());
        Self { setup, layout, demand, evaluator, heap, game_board, game_candidates, scratch }
    }

    #[inline]
    pub fn new_list(&mut self) -> Option<usize> {
        self.heap.new_list(|id| List::new(self.layout, &self.setup, id))
    }

    /// Fills a list with the candidates on its board. `is_whole` asks for those of
    /// `Board::candidates`, rather than only the ones that are worth rating.
    pub fn list_candidates(&mut self, id: usize, piece: PieceIndex, needs: Needs, is_whole: bool) {
        let (list, setup) = (&mut self.heap.lists()[id], &self.setup);
        let shape = setup.piece(piece).shape(Turn::NONE);
        let has_room =
            list.board.max_height() + shape.width().max(shape.height()) <= setup.height();
        if list.may_have_full_rows || is_whole && !has_room {
            let before = list.board.clone();
            let all = before.candidates(setup.rules(), setup.piece(piece));
            return list.fill_plainly(piece, needs, all.filter(|it| is_whole || !it.tops_out()));
        }
        let batch = self.evaluator.batch(&list.board, piece, List::wanted(needs));
        list.fill_from(
            setup,
            piece,
            &batch,
            needs,
            (is_whole || self.demand.rates_repeats) && setup.rules().lists_repeated_turns(),
        );
    }

    /// A new list of these candidates on this board. There are no more than a list has room for.
    pub fn list_of(
        &mut self,
        board: &Board,
        piece: PieceIndex,
        candidates: &[Candidate],
    ) -> Option<i64> {
        let id = self.new_list()?;
        let list = &mut self.heap.lists()[id];
        list.board.clone_from(board);
        list.fill_plainly(piece, self.demand.candidates, candidates.iter().copied());
        Some(list.address())
    }

    /// A new list, whose board is a copy of this one. Returns its id.
    fn copy(&mut self, list: i64, index: i64) -> Option<usize> {
        let id = self.new_list()?;
        let [old, new] = self.heap.lists().get_disjoint_mut([list as usize, id]).ok()?;
        new.may_have_full_rows = old.copy_board(&self.setup, index as usize, &mut new.board);
        Some(id)
    }

    pub fn board(&mut self, list: i64, index: i64) -> &Board {
        let list = self.heap.list(list as usize);
        if list.piece.is_none() {
            return &list.board;
        }
        list.copy_board(&self.setup, index as usize, &mut self.scratch);
        &self.scratch
    }

    pub fn shape(&self, shape: i64) -> Shape {
        let piece: &Piece = &self.setup.pieces()[shape as usize / 4];
        *piece.shape(Turn::ALL[shape as usize % 4])
    }

    fn placed(&self, shape: i64, row: i64, column: i64) -> (Shape, Position) {
        (self.shape(shape), Position::new(row as i32, column as i32))
    }

    /// Does what [`Helper`] describes. `None` makes the generated code bail out.
    #[inline(always)]
    pub fn help(&mut self, helper: Helper, words: [i64; HELPER_ARGUMENTS]) -> Option<i64> {
        let [a, b, c, d, e] = words;
        match helper {
            Helper::After
            | Helper::CollapseRows
            | Helper::CopyBoard
            | Helper::Draft
            | Helper::NewBoard => {
                return self.new_board(helper, words);
            }
            Helper::Candidates => {
                return self.candidates(a, b, c).map(|id| self.heap.list(id).address());
            }
            Helper::Reachable => return self.reachable(a, b, c, d as Family),
            Helper::Set => self.heap.lists()[a as usize].board.set(c as usize, d as usize, e != 0),
            Helper::AddPiece => {
                let (shape, position) = self.placed(c, d, e);
                self.heap.lists()[a as usize].board.add_piece(&shape, position);
            }
            Helper::IsFilled => {
                return Some(self.board(a, b).is_filled(c as usize, d as usize).into());
            }
            Helper::LandingRow | Helper::Fits | Helper::IsLegalPosition => {
                let ((shape, position), board) = (self.placed(c, d, e), self.board(a, b));
                return Some(match helper {
                    Helper::LandingRow => board.landing(&shape, position).row.into(),
                    Helper::Fits => board.fits(&shape, position).into(),
                    _ => tetris_sdk::is_legal_position(board, &shape, position).into(),
                });
            }
            Helper::Power => {
                return Some(
                    u32::try_from(b).ok().and_then(|b| a.checked_pow(b)).unwrap_or(i64::MIN),
                );
            }
            Helper::NewArray => return self.heap.new_array(a as Family, b),
            Helper::CopyArray => return self.heap.copy(Word::Array, a, 0),
            Helper::CopyBox => return self.heap.copy(Word::Boxed, a, 0),
            Helper::Reserve => self.heap.reserve(a, b)?,
            Helper::Pad => self.heap.pad(a, b)?,
            Helper::Move => {
                let (words, stride) = self.heap.elements(a);
                let span = &mut words[b.min(c) as usize * stride..(b.max(c) as usize + 1) * stride];
                if b < c { span.rotate_left(stride) } else { span.rotate_right(stride) }
            }
            Helper::Sort if b == 0 => self.heap.elements(a).0.sort_unstable(),
            Helper::Sort => {
                let (words, float) =
                    (self.heap.elements(a).0, |word: &i64| f64::from_bits(*word as u64));
                words.iter().all(|word| !float(word).is_nan()).then_some(())?;
                // The two zeros are equal, and keep their order.
                words.sort_by(|a, b| (float(a) + 0.0).total_cmp(&(float(b) + 0.0)));
            }
            Helper::Keep => self.heap.keep(Word::ALL[a as usize], b),
            Helper::Collect => return Some(self.heap.collect(a as usize) as i64),
            Helper::Function | Helper::Fallback => unreachable!("the frame handles these"),
        }
        Some(1)
    }

    fn candidates(&mut self, list: i64, index: i64, piece: i64) -> Option<usize> {
        let id = self.copy(list, index)?;
        self.list_candidates(id, PieceIndex::new(piece as usize)?, self.demand.candidates, true);
        Some(id)
    }

    fn reachable(&mut self, list: i64, index: i64, piece: i64, family: Family) -> Option<i64> {
        let (id, piece) = (self.candidates(list, index, piece)?, PieceIndex::new(piece as usize)?);
        let (board, array) = (self.heap.list(id).board.clone(), self.heap.new_array(family, 0)?);
        let mut slides = board.reachable(self.setup.rules(), self.setup.piece(piece));
        slides.retain(|candidate| candidate.slides);
        let mut lists = vec![(self.heap.list(id).address(), self.heap.list(id).len())];
        for chunk in slides.chunks(layout::max_candidates(&self.setup)) {
            lists.push((self.list_of(&board, piece, chunk)?, chunk.len()));
        }
        for (address, length) in lists {
            (0..length as i64).try_for_each(|index| self.heap.push(array, &[address, index]))?;
        }
        Some(array)
    }

    fn new_board(&mut self, helper: Helper, [a, b, c, d, e]: [i64; 5]) -> Option<i64> {
        let id = if helper == Helper::NewBoard { self.new_list()? } else { self.copy(a, b)? };
        let placed = (helper == Helper::After).then(|| self.placed(c, d, e));
        let (list, mut features) = (&mut self.heap.lists()[id], None);
        if let Some((shape, position)) = placed {
            features = Some(Features::after(&list.board, &shape, position));
            list.board.drop_piece(&shape, position);
        } else if helper == Helper::CollapseRows {
            list.board.collapse_rows();
        } else if helper == Helper::NewBoard {
            list.board = self.setup.empty_board();
        }
        list.may_have_full_rows = matches!(helper, Helper::Draft | Helper::CopyBoard);
        list.fill_single(
            if helper == Helper::Draft { Needs::default() } else { self.demand.boards },
            features,
        );
        Some(list.address())
    }
}
