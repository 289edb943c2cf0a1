//! Fills lists of boards for generated code, with the vector evaluator wherever that can be used.

use tetris_sdk::{
    Batch, Board, Candidate, Feature, FeatureSet, Features, PieceIndex, Placement, Position, Setup,
    Turn,
};

use super::layout::{Layout, Needs};
use crate::compile::ir::Row;

pub struct List {
    layout: Layout,
    numbers: Vec<u32>,
    /// The only board; or, in a list of candidates, the board before them.
    pub board: Board,
    /// Whose candidates these are.
    pub piece: Option<PieceIndex>,
    /// The evaluator clears only the rows that a piece fills, so it cannot be used if this is set.
    pub may_have_full_rows: bool,
    /// Those of the only board, if a move led to it.
    pub features: Option<Features>,
}

impl List {
    pub fn new(layout: Layout, setup: &Setup, id: usize) -> Self {
        let mut numbers = vec![0; layout.size()];
        numbers[layout.start(Row::Id)] = id as u32;
        Self {
            layout,
            numbers,
            board: setup.empty_board(),
            piece: None,
            may_have_full_rows: false,
            features: None,
        }
    }

    pub fn address(&self) -> i64 {
        self.numbers.as_ptr().expose_provenance() as i64
    }

    pub fn len(&self) -> usize {
        self.get(Row::Length, 0) as usize
    }

    fn get(&self, row: Row, index: usize) -> i32 {
        self.numbers[self.layout.start(row) + index] as i32
    }

    fn set(&mut self, row: Row, offset: usize, index: usize, number: i32) {
        self.numbers[self.layout.start(row) + offset * self.layout.stride + index] = number as u32;
    }

    pub fn placement(&self, index: usize) -> Placement {
        let turns = Turn::ALL[self.get(Row::Turns, index) as usize];
        Placement::new(turns, self.get(Row::Column, index) as usize)
    }

    pub fn candidate(&self, setup: &Setup, piece: PieceIndex, index: usize) -> Candidate {
        let placement = self.placement(index);
        let at = |row| Position::new(self.get(row, index), placement.column as i32);
        let (shape, slides) =
            (*setup.piece(piece).shape(placement.turns), self.get(Row::Slides, index) != 0);
        Candidate::from_parts(placement, shape, [Row::Start, Row::Landing].map(at), slides)
    }

    /// Makes `board` one of this list's. Returns whether it may have full rows.
    pub fn copy_board(&self, setup: &Setup, index: usize, board: &mut Board) -> bool {
        board.clone_from(&self.board);
        let Some(piece) = self.piece else { return self.may_have_full_rows };
        let Candidate { shape, landing, .. } = self.candidate(setup, piece, index);
        board.drop_piece(&shape, landing);
        false
    }

    /// Makes this the list of `self.board` alone. `features` are given if a move led to it.
    pub fn fill_single(&mut self, needs: Needs, features: Option<Features>) {
        (self.piece, self.features) = (None, features);
        let is_cheap = |feature| feature == Feature::MaxHeight || !needs.features.contains(feature);
        match features {
            Some(features) => self.write_features(0, &features),
            None if Feature::ALL.iter().copied().all(is_cheap) => {
                self.set(Row::Feature(Feature::MaxHeight), 0, 0, self.board.max_height() as i32);
            }
            None => self.write_features(0, &Features::of(&self.board)),
        }
        write_columns(&self.layout, &mut self.numbers, 0, &self.board, needs);
    }

    fn write_features(&mut self, index: usize, features: &Features) {
        for &feature in Feature::ALL {
            let factor = if feature == Feature::LandingHeight { 2.0 } else { 1.0 };
            self.set(Row::Feature(feature), 0, index, (factor * features.get(feature)) as i32);
        }
    }

    #[inline]
    fn write_candidate(&mut self, index: usize, piece: PieceIndex, candidate: &Candidate) {
        let turns = candidate.placement.turns.get();
        for (row, number) in [
            (Row::Turns, turns as i32),
            (Row::Column, candidate.placement.column as i32),
            (Row::Shape, (4 * piece.get() + turns) as i32),
            (Row::Start, candidate.position.row),
            (Row::Landing, candidate.landing.row),
            (Row::Slides, candidate.slides.into()),
        ] {
            self.set(row, 0, index, number);
        }
    }

    /// Lists these candidates on `self.board`, one at a time.
    pub fn fill_plainly(
        &mut self,
        piece: PieceIndex,
        needs: Needs,
        all: impl Iterator<Item = Candidate>,
    ) {
        let (mut after, mut length) = (self.board.clone(), 0);
        for candidate in all {
            let Candidate { shape, landing, .. } = candidate;
            self.write_candidate(length, piece, &candidate);
            self.write_features(length, &Features::after(&self.board, &shape, landing));
            if needs.cells || needs.features.has_heights() {
                after.clone_from(&self.board);
                after.drop_piece(&shape, landing);
                write_columns(&self.layout, &mut self.numbers, length, &after, needs);
            }
            length += 1;
        }
        self.piece = Some(piece);
        self.set(Row::Length, 0, 0, length as i32);
    }

    /// What to ask the evaluator for.
    pub fn wanted(needs: Needs) -> FeatureSet {
        if needs.cells { needs.features.with(Feature::RowsCleared) } else { needs.features }
    }

    /// Lists the candidates of a batch for `self.board`. With `repeats`, turns that look alike are
    /// listed each time.
    pub fn fill_from(
        &mut self,
        setup: &Setup,
        piece: PieceIndex,
        batch: &Batch,
        needs: Needs,
        repeats: bool,
    ) {
        let mut length = 0;
        let shape = |turns: Turn| setup.piece(piece).shape(turns);
        // A shape that looks like any other turn of its piece looks like the opposite one.
        if repeats && shape(Turn::NONE) == shape(Turn::ALL[2]) {
            let is_square = shape(Turn::NONE) == shape(Turn::ALL[1]);
            let unturned =
                (0..batch.len()).take_while(|&at| batch.placement(at).turns == Turn::NONE).count();
            for turns in Turn::ALL {
                let run = if is_square || turns.get() % 2 == 0 {
                    0..unturned
                } else {
                    unturned..batch.len()
                };
                self.copy_run(piece, batch, needs, run.clone(), length, Some(turns));
                length += run.len();
            }
        } else {
            length = batch.len();
            self.copy_run(piece, batch, needs, 0..length, 0, None);
        }
        self.piece = Some(piece);
        self.set(Row::Length, 0, 0, length as i32);
        if needs.cells {
            self.fill_cells(setup, piece, needs);
        }
    }

    #[inline]
    fn copy_run(
        &mut self,
        piece: PieceIndex,
        batch: &Batch,
        needs: Needs,
        run: std::ops::Range<usize>,
        to: usize,
        turns: Option<Turn>,
    ) {
        let ((values, stride), wanted) = (batch.raw(), Self::wanted(needs));
        let features = Feature::ALL.iter().filter(|&&feature| wanted.contains(feature));
        let heights = self.layout.first(Row::Heights);
        let columns = if wanted.has_heights() { self.layout.width } else { 0 };
        for row in features.map(|&feature| feature as usize).chain(heights..heights + columns) {
            let from = &values[row * stride..][run.clone()];
            self.numbers[row * stride + to..][..run.len()].copy_from_slice(from);
        }
        let own = &mut self.numbers[self.layout.start(Row::Turns)..self.layout.start(Row::Cells)];
        let mut rows = own.chunks_exact_mut(stride).map(|row| &mut row[to..][..run.len()]);
        let [turn, column, shape, start, landing, slides] =
            std::array::from_fn(|_| rows.next().expect("there are six"));
        slides.fill(0);
        for (at, candidate) in (0..run.len()).zip(batch.candidates().skip(run.start)) {
            let turns = turns.unwrap_or(candidate.placement.turns).get() as u32;
            (turn[at], shape[at]) = (turns, 4 * piece.get() as u32 + turns);
            column[at] = candidate.placement.column as u32;
            (start[at], landing[at]) =
                (candidate.position.row as u32, candidate.landing.row as u32);
        }
    }

    /// Most candidates clear no row, and then only add their cells to the board's.
    fn fill_cells(&mut self, setup: &Setup, piece: PieceIndex, needs: Needs) {
        let (Layout { stride, width, words }, length) = (self.layout, self.len());
        let start = self.layout.start(Row::Cells);
        for column in 0..width {
            let cells = self.board.column_bits(column)[0] as u32;
            self.numbers[start + column * words * stride..][..length].fill(cells);
        }
        let mut after = None;
        for index in 0..length {
            let Candidate { shape, landing, .. } = self.candidate(setup, piece, index);
            if words > 1 || self.get(Row::Feature(Feature::RowsCleared), index) != 0 {
                let after = after.get_or_insert_with(|| self.board.clone());
                self.copy_board(setup, index, after);
                write_columns(&self.layout, &mut self.numbers, index, after, needs);
                continue;
            }
            let level = setup.height() - landing.row as usize - shape.height();
            for (&cells, column) in shape.columns().iter().zip(landing.column as usize..) {
                self.numbers[start + column * stride + index] |= u32::from(cells) << level;
            }
        }
    }
}

fn write_columns(layout: &Layout, numbers: &mut [u32], index: usize, board: &Board, needs: Needs) {
    if needs.features.has_heights() {
        let places =
            numbers[layout.start(Row::Heights) + index..].iter_mut().step_by(layout.stride);
        board.heights().zip(places).for_each(|(height, place)| *place = height as u32);
    }
    if needs.cells {
        for column in 0..layout.width {
            let bits = board.column_bits(column);
            for word in 0..layout.words {
                let row = layout.first(Row::Cells) + column * layout.words + word;
                numbers[row * layout.stride + index] = (bits[word / 2] >> (32 * (word % 2))) as u32;
            }
        }
    }
}
