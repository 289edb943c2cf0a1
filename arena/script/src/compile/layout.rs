//! Lists of boards, as generated code reads them: rows of 32-bit numbers, with one number in each
//! row for each board. The first rows are those of the SDK's `Batch`, so a batch can be a list.

use tetris_sdk::{Feature, FeatureSet, Setup};

use super::ir::{Bounds, Helper, Input, Kind, Op, Program, Row, Value};
use crate::board::MAX_COORDINATE;

/// How many candidates vector code rates at once. The stride is a multiple of this.
pub const LANES: usize = 4;
/// No shape is wider or higher than this.
pub const SIDE: i64 = 7;

pub fn max_candidates(setup: &Setup) -> usize {
    4 * setup.width()
}

pub fn words(setup: &Setup) -> usize {
    setup.height().div_ceil(32)
}

impl Row {
    pub fn bounds(self, setup: &Setup, is_candidate: bool) -> Bounds {
        let (width, height) = (setup.width() as i64, setup.height() as i64);
        match self {
            Self::Feature(Feature::LandingHeight) if is_candidate => {
                Bounds(0, 2 * height + 8 * SIDE)
            }
            Self::Feature(Feature::LandingHeight) => {
                Bounds(-4 * MAX_COORDINATE, 4 * MAX_COORDINATE)
            }
            Self::Feature(Feature::RowsCleared | Feature::Diversity) => Bounds(0, SIDE),
            Self::Feature(Feature::ErodedCells) => Bounds(0, SIDE.pow(3)),
            Self::Feature(Feature::Wells) => Bounds(0, width * height * (height + 1) / 2),
            Self::Feature(Feature::MaxHeight | Feature::RowsWithHoles) | Self::Heights => {
                Bounds(0, height)
            }
            Self::Feature(_) => Bounds(0, (width + 1) * (height + 1)),
            Self::Id => Bounds(0, Bounds::I32.1),
            Self::Length => Bounds(0, max_candidates(setup) as i64),
            Self::Turns => Bounds(0, 3),
            Self::Slides => Bounds(0, 1),
            Self::Column => Bounds(0, width - 1),
            Self::Shape => Bounds(0, 4 * setup.pieces().len() as i64 - 1),
            Self::Start | Self::Landing => Bounds(-4 * SIDE, height),
            Self::Cells => Bounds::I32,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub stride: usize,
    pub width: usize,
    pub words: usize,
}

impl Layout {
    pub fn first(&self, row: Row) -> usize {
        let own = Feature::ALL.len() + self.width;
        match row {
            Row::Feature(feature) => feature as usize,
            Row::Heights => Feature::ALL.len(),
            Row::Id => own,
            Row::Length => own + 1,
            Row::Turns => own + 2,
            Row::Column => own + 3,
            Row::Shape => own + 4,
            Row::Start => own + 5,
            Row::Landing => own + 6,
            Row::Slides => own + 7,
            Row::Cells => own + 8,
        }
    }

    pub fn rows(&self, row: Row) -> usize {
        match row {
            Row::Heights => self.width,
            Row::Cells => self.width * self.words,
            _ => 1,
        }
    }

    /// The index of the first number of a row.
    pub fn start(&self, row: Row) -> usize {
        self.first(row) * self.stride
    }

    /// How many numbers a list has.
    pub fn size(&self) -> usize {
        self.start(Row::Cells) + self.rows(Row::Cells) * self.stride
    }
}

/// The rows of a list that are read, and so must be filled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    pub features: FeatureSet,
    pub cells: bool,
    /// Any row that a `Batch` lacks.
    pub own_rows: bool,
    /// Whether the list is used at all.
    pub is_used: bool,
}

/// The needs of each kind of list.
#[derive(Clone, Copy, Debug, Default)]
pub struct Demand {
    pub game_board: Needs,
    pub game_candidates: Needs,
    pub boards: Needs,
    pub candidates: Needs,
    /// Whether a rating can print or change `this`, so that it must see every turn that looks alike.
    pub rates_repeats: bool,
}

impl Demand {
    pub fn reads_cells(&self) -> bool {
        [self.game_board, self.game_candidates, self.boards, self.candidates]
            .iter()
            .any(|it| it.cells)
    }

    pub fn add(&mut self, program: &Program, live: &[Value]) {
        for &value in live {
            let (list, row) = match program[value].op {
                Op::Entry { list, row, .. } => (list, row),
                Op::Input(Input::Candidates | Input::Count) => {
                    self.game_candidates.is_used = true;
                    continue;
                }
                // A list that is stored may be boxed, and so may the game.
                Op::Store(_, _, list) if program[list].kind == Kind::List => {
                    (self.game_board.is_used, self.game_candidates.own_rows) = (true, true);
                    continue;
                }
                Op::Call(Helper::Fallback, _) => {
                    self.game_board.is_used = true;
                    continue;
                }
                _ => continue,
            };
            let Self { game_board, game_candidates, boards, candidates, .. } = self;
            let kinds = match program[list].op {
                Op::Input(Input::Board) => vec![game_board],
                Op::Input(_) => vec![game_candidates],
                Op::Call(Helper::Candidates, _) => vec![candidates],
                Op::Call(..) => vec![boards],
                _ => vec![game_board, game_candidates, boards, candidates],
            };
            for needs in kinds {
                needs.is_used = true;
                match row {
                    Row::Feature(feature) => needs.features = needs.features.with(feature),
                    Row::Heights => needs.features = needs.features.with_heights(),
                    _ => needs.own_rows = true,
                }
                needs.cells |= row == Row::Cells;
            }
        }
    }
}
