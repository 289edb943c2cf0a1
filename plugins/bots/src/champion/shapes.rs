//! The distinct turns of each piece, and where the pilot can take them.

use tetris_sdk::{Falling, Piece, Setup, Shape, Turn};

use super::bytes::LANES;

/// The underside of a column without cells. It is higher than any stack.
pub const NO_CELL: u8 = 200;

#[derive(Clone, Debug)]
pub struct Form {
    pub turns: Turn,
    pub shape: Shape,
    /// For each of its columns: the cells, the lowest of them, and the height of their top.
    pub cells: [u8; 7],
    pub bottoms: [u8; 7],
    pub tops: [u8; 7],
    /// The empty cells between its own, and the rows that have one.
    pub inner_gaps: (u8, u8),
    /// The columns that it can reach on an empty board, and the one where it appears.
    pub columns: std::ops::Range<usize>,
    pub start: usize,
    /// For each column, the highest level at which it can pass there.
    pub ceilings: Vec<u8>,
    pub lowest_ceiling: usize,
    /// At a higher level it tops out.
    pub highest_level: usize,
}

/// Where a piece locks. `level` is the number of rows beneath it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spot {
    pub form: u8,
    pub column: u8,
    pub level: u8,
}

/// A turn that the pilot reaches nowhere has no columns.
pub fn forms(setup: &Setup, piece: &Piece) -> Vec<Form> {
    let (empty, mut forms) = (setup.empty_board(), Vec::<Form>::new());
    let centre = Falling::spawn(&empty, piece).position.column as usize;
    for turns in Turn::ALL {
        if forms.iter().all(|form| form.shape != *piece.shape(turns)) {
            forms.push(Form::new(turns, *piece.shape(turns), setup.width(), centre));
        }
    }
    for candidate in empty.candidates(setup.rules(), piece).filter(|it| !it.tops_out()) {
        let form = forms
            .iter_mut()
            .find(|form| form.shape == candidate.shape)
            .expect("it is a turn of the piece");
        let (column, ceiling) = (
            candidate.placement.column,
            setup.height() - candidate.position.row as usize - form.shape.height(),
        );
        let first = if form.columns.is_empty() { column } else { form.columns.start.min(column) };
        form.columns = first..form.columns.end.max(column + 1);
        (form.ceilings[column], form.lowest_ceiling) =
            (ceiling as u8, form.lowest_ceiling.min(ceiling));
    }
    for form in &mut forms {
        form.highest_level = setup.height().saturating_sub(form.shape.height());
        if !setup.rules().is_played_by_ticks() {
            // The piece starts in its column, so nothing is in its way.
            form.lowest_ceiling = usize::MAX;
        }
        form.start = centre.min(form.columns.end.saturating_sub(1)).max(form.columns.start);
    }
    forms
}

impl Form {
    fn new(turns: Turn, shape: Shape, width: usize, start: usize) -> Self {
        let cells: [u8; 7] =
            std::array::from_fn(|column| shape.columns().get(column).copied().unwrap_or(0));
        let tops = cells.map(|cells| (8 - cells.leading_zeros()) as u8);
        let bottoms =
            cells.map(|cells| if cells == 0 { NO_CELL } else { cells.trailing_zeros() as u8 });
        let gaps = cells.map(|cells| {
            if cells == 0 {
                0
            } else {
                !cells & ((1 << cells.ilog2()) - (1 << cells.trailing_zeros()))
            }
        });
        let gap_rows = gaps.iter().fold(0, |rows, gaps| rows | gaps);
        let inner_gaps =
            (gaps.iter().map(|gaps| gaps.count_ones() as u8).sum(), gap_rows.count_ones() as u8);
        let ceilings = vec![0; width + LANES];
        Self {
            turns,
            shape,
            cells,
            bottoms,
            tops,
            inner_gaps,
            columns: 0..0,
            start,
            ceilings,
            lowest_ceiling: usize::MAX,
            highest_level: 0,
        }
    }

    /// The rise of its underside from each column to the next, where both have cells.
    pub fn steps(&self) -> [Option<i32>; 6] {
        std::array::from_fn(|at| {
            let (left, right) = (self.bottoms[at], self.bottoms[at + 1]);
            (left != NO_CELL && right != NO_CELL).then(|| i32::from(right) - i32::from(left))
        })
    }
}
