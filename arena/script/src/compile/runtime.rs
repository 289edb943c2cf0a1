//! The lists and the arrays of one call of generated code, and the helpers that make them.

use tetris_sdk::{Board, Evaluator, Features, Piece, PieceIndex, Position, Setup, Shape, Turn};

use super::ir::Helper;
use super::layout::{self, Demand, Layout, Needs};
use super::lists::List;
use crate::compile::ir::HELPER_ARGUMENTS;

const MAX_ARRAYS: usize = 4096;
/// An array that has been freed keeps this much of its room, for the next.
const KEPT_ELEMENTS: usize = 256;
/// The ids of the game's board and of its candidates.
pub const GAME_BOARD: usize = 0;
pub const GAME_CANDIDATES: usize = 1;

pub struct Runtime {
    pub setup: Setup,
    pub layout: Layout,
    pub demand: Demand,
    pub evaluator: Evaluator,
    /// A list is never dropped, so generated code may read through an address that is out of date.
    pub lists: Vec<List>,
    list_count: usize,
    max_lists: usize,
    arrays: Vec<Vec<[i64; 3]>>,
    array_count: usize,
    /// How many more elements the arrays may have.
    room: usize,
    scratch: Board,
}

impl Runtime {
    /// `bytes` is what the interpreter allows a script. Compiled code stops well short of that, and
    /// leaves it to the interpreter to find a script that has too much data.
    pub fn new(setup: &Setup, demand: Demand, bytes: usize) -> Self {
        let evaluator = Evaluator::new(setup);
        let (stride, width) = (evaluator.batch_stride(), setup.width());
        assert!(stride >= layout::max_candidates(setup) && stride.is_multiple_of(layout::LANES));
        // On a large board the cells would be most of a list.
        let words = if demand.reads_cells() { layout::words(setup) } else { 0 };
        let layout = Layout { stride, width, words };
        Self {
            setup: setup.clone(),
            layout,
            demand,
            evaluator,
            lists: [GAME_BOARD, GAME_CANDIDATES].map(|id| List::new(layout, setup, id)).into(),
            list_count: 2,
            max_lists: bytes / 2 / (size_of::<u32>() * layout.size()),
            arrays: Vec::new(),
            array_count: 0,
            room: bytes / 256,
            scratch: setup.empty_board(),
        }
    }

    /// Frees what the last call made.
    #[inline]
    pub fn reset(&mut self) {
        self.release(2, 0);
    }

    #[inline]
    fn release(&mut self, lists: usize, arrays: usize) {
        for array in &mut self.arrays[arrays..self.array_count] {
            self.room += array.len();
            array.clear();
            array.shrink_to(KEPT_ELEMENTS);
        }
        (self.list_count, self.array_count) = (lists, arrays);
    }

    /// Fills a list with the candidates on its board. `is_whole` asks for those of
    /// `Board::candidates`, rather than only the ones that are worth rating.
    pub fn list_candidates(&mut self, id: usize, piece: PieceIndex, needs: Needs, is_whole: bool) {
        let (list, setup) = (&mut self.lists[id], &self.setup);
        let shape = setup.piece(piece).shape(Turn::NONE);
        let has_room =
            list.board.max_height() + shape.width().max(shape.height()) <= setup.height();
        if list.may_have_full_rows || is_whole && !has_room {
            return list.fill_plainly(setup, piece, needs, is_whole);
        }
        let batch = self.evaluator.batch(&list.board, piece, List::wanted(needs));
        list.fill_from(
            setup,
            piece,
            &batch,
            needs,
            is_whole && setup.rules().lists_repeated_turns(),
        );
    }

    /// A new list, whose board is a copy of this one.
    fn copy(&mut self, list: i64, index: i64) -> Option<&mut List> {
        let id = self.list_count;
        if id == self.lists.len() {
            if id >= self.max_lists {
                return None;
            }
            self.lists.push(List::new(self.layout, &self.setup, id));
        }
        self.list_count += 1;
        let (old, new) = self.lists.split_at_mut(id);
        let new = &mut new[0];
        new.may_have_full_rows =
            old[list as usize].copy_board(&self.setup, index as usize, &mut new.board);
        Some(new)
    }

    fn board(&mut self, list: i64, index: i64) -> &Board {
        let list = &self.lists[list as usize];
        if list.piece.is_none() {
            return &list.board;
        }
        list.copy_board(&self.setup, index as usize, &mut self.scratch);
        &self.scratch
    }

    fn placed(&self, shape: i64, row: i64, column: i64) -> (Shape, Position) {
        let piece: &Piece = &self.setup.pieces()[shape as usize / 4];
        (*piece.shape(Turn::ALL[shape as usize % 4]), Position::new(row as i32, column as i32))
    }

    fn new_array(&mut self) -> Option<i64> {
        if self.array_count == self.arrays.len() {
            self.arrays.extend((self.array_count < MAX_ARRAYS).then(Vec::new));
        }
        self.arrays.get(self.array_count)?;
        self.array_count += 1;
        Some(self.array_count as i64)
    }

    fn grow(&mut self, array: i64, length: i64, element: [i64; 3]) -> Option<()> {
        let array = &mut self.arrays[array as usize - 1];
        let more = usize::try_from(length).unwrap_or(0).saturating_sub(array.len());
        self.room = self.room.checked_sub(more)?;
        array.extend(std::iter::repeat_n(element, more));
        Some(())
    }

    /// Does what [`Helper`] describes. `None` makes the generated code bail out.
    #[inline(always)]
    pub fn help(&mut self, helper: Helper, words: [i64; HELPER_ARGUMENTS]) -> Option<i64> {
        let [a, b, c, d, e] = words;
        Some(match helper {
            Helper::After | Helper::AddPiece | Helper::Set | Helper::CollapseRows => {
                self.changed_board(helper, words)?
            }
            Helper::Candidates => {
                let (id, piece) = (self.list_count, PieceIndex::new(c as usize)?);
                let address = self.copy(a, b)?.address();
                self.list_candidates(id, piece, self.demand.candidates, true);
                address
            }
            Helper::LandingRow | Helper::Fits | Helper::IsLegalPosition => {
                let ((shape, position), board) = (self.placed(c, d, e), self.board(a, b));
                match helper {
                    Helper::LandingRow => board.landing(&shape, position).row.into(),
                    Helper::Fits => board.fits(&shape, position).into(),
                    _ => tetris_sdk::is_legal_position(board, &shape, position).into(),
                }
            }
            Helper::Mark => (self.list_count * (MAX_ARRAYS + 1) + self.array_count) as i64,
            Helper::Release => {
                self.release(a as usize / (MAX_ARRAYS + 1), a as usize % (MAX_ARRAYS + 1));
                0
            }
            Helper::Power => {
                u32::try_from(b).ok().and_then(|b| a.checked_pow(b)).unwrap_or(i64::MIN)
            }
            Helper::NewArray => self.new_array()?,
            Helper::CopyArray => {
                let copy = self.new_array()?;
                let (old, new) = self.arrays.split_at_mut(copy as usize - 1);
                self.room = self.room.checked_sub(old[a as usize - 1].len())?;
                new[0].clone_from(&old[a as usize - 1]);
                copy
            }
            Helper::Length => self.arrays[a as usize - 1].len() as i64,
            Helper::Element => self.arrays[a as usize - 1][b as usize][c as usize],
            Helper::Store => {
                match self.arrays[a as usize - 1].get_mut(b as usize) {
                    Some(element) => *element = [c, d, e],
                    None => self.grow(a, b + 1, [c, d, e])?,
                }
                1
            }
            Helper::Pad => self.grow(a, b, [c, d, e]).map(|()| 1)?,
        })
    }

    fn changed_board(&mut self, helper: Helper, [a, b, c, d, e]: [i64; 5]) -> Option<i64> {
        let placed =
            matches!(helper, Helper::After | Helper::AddPiece).then(|| self.placed(c, d, e));
        let needs = self.demand.boards;
        let list = self.copy(a, b)?;
        let (board, mut features) = (&mut list.board, None);
        match (helper, placed) {
            (Helper::After, Some((shape, position))) => {
                features = Some(Features::after(board, &shape, position));
                board.drop_piece(&shape, position);
            }
            (_, Some((shape, position))) => board.add_piece(&shape, position),
            (Helper::Set, _) => {
                let row = usize::try_from(c).ok().filter(|&row| row < board.height())?;
                let column = usize::try_from(d).ok().filter(|&column| column < board.width())?;
                board.set(row, column, e != 0);
            }
            _ => _ = board.collapse_rows(),
        }
        list.may_have_full_rows = matches!(helper, Helper::AddPiece | Helper::Set);
        list.fill_single(needs, features);
        Some(list.address())
    }
}
