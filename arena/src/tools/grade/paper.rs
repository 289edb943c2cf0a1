//! The exam paper: generated trials, the same for every submission and in every run.

use tetris_sdk::{Piece, Position, Rng, Shape, Turn};

use super::case::{Case, Method, board_of, covers};
use super::rubric::{Property, is_playable};
use super::shrink::size;

/// Widths and heights.
const SIZES: [(usize, usize); 9] =
    [(1, 4), (2, 2), (3, 5), (4, 4), (7, 3), (5, 8), (6, 12), (10, 20), (13, 24)];

pub struct Paper {
    /// The smallest first.
    trials: Vec<(Property, Vec<Case>)>,
}

impl Paper {
    pub fn new() -> Self {
        let mut setter = Setter {
            rng: Rng::new(1),
            tetrominoes: Piece::tetrominoes(),
            others: Piece::pentominoes(),
        };
        setter.others.extend(
            ["#", "##", "#./##"]
                .iter()
                .cycle()
                .take(18)
                .flat_map(|drawing| drawing.parse::<Piece>()),
        );
        let mut trials: Vec<Vec<Case>> = Vec::new();
        for (width, height) in SIZES {
            let share = if width >= 5 { 2 } else { 1 };
            trials.extend((0..45 * share).map(|_| vec![setter.position(width, height)]));
            trials.extend((0..20 * share).map(|_| vec![setter.rows(width, height)]));
            let moves = (0..12 * share).flat_map(|_| setter.moves(width, height)).collect();
            trials.extend(comparisons(moves));
        }
        trials.extend(single_overlaps().map(|case| vec![case]));
        trials.sort_by_cached_key(|trial| size(trial));
        trials.dedup();
        let sorted = trials.into_iter().filter_map(|trial| Some((Property::of(&trial)?, trial)));
        Self { trials: sorted.collect() }
    }

    pub fn trials(&self, property: Property) -> impl Iterator<Item = &[Case]> {
        self.trials.iter().filter(move |trial| trial.0 == property).map(|trial| &trial.1[..])
    }

    /// The cases of all of a method's trials.
    pub fn cases(&self, method: Method) -> impl DoubleEndedIterator<Item = &Case> {
        self.trials.iter().flat_map(|trial| &trial.1).filter(move |case| case.method() == method)
    }
}

/// Every cell of every tetromino, in every turn, on the one filled cell of a board.
fn single_overlaps() -> impl Iterator<Item = Case> {
    let shapes = Piece::tetrominoes()
        .into_iter()
        .flat_map(|piece| Turn::ALL.map(|turns| *piece.shape(turns)));
    shapes.flat_map(|shape| {
        shape.cells().map(move |(row, column)| Case {
            board: board_of(6, 7, |down, across| (down, across) == (row + 2, column + 1)),
            piece: Some((shape, Position::new(2, 1))),
            next: None,
        })
    })
}

/// Compares each move with one of the same h, which joins all of that h in a chain, and with one of
/// the next higher h. Moves on boards of different sizes are never compared, as a right quality may
/// be counted from the top.
fn comparisons(mut moves: Vec<Case>) -> Vec<Vec<Case>> {
    moves.sort_by_key(|case| case.outcome().0);
    let levels: Vec<_> = moves.chunk_by(|a, b| a.outcome().0 == b.outcome().0).collect();
    let equal = levels.iter().flat_map(|level| level.windows(2)).map(<[Case]>::to_vec);
    let unequal = levels.windows(2).flat_map(|pair| {
        let most = pair[0].len().max(pair[1].len());
        let pairs = pair[0].iter().cycle().zip(pair[1].iter().cycle()).take(most);
        pairs.map(|(lower, higher)| vec![lower.clone(), higher.clone()])
    });
    equal.chain(unequal).collect()
}

struct Setter {
    rng: Rng,
    tetrominoes: Vec<Piece>,
    others: Vec<Piece>,
}

fn pick<T: Copy>(rng: &mut Rng, from: &[T]) -> T {
    from[rng.below(from.len())]
}

impl Setter {
    fn shape(&mut self) -> Shape {
        let pieces = if self.rng.below(3) == 0 { &self.others } else { &self.tetrominoes };
        *pick(&mut self.rng, pieces).shape(pick(&mut self.rng, &Turn::ALL))
    }

    /// At an edge, just or far past it, or inside; on a board that leaves no room, or just enough.
    fn position(&mut self, width: usize, height: usize) -> Case {
        let (shape, rng) = (self.shape(), &mut self.rng);
        let mut along = |size: usize, side: usize| {
            let last = side as i32 - size as i32;
            let inside = rng.below(last.max(0) as usize + 1) as i32;
            let edge = pick(rng, &[-8, -1, -1, 0, 0, last, last, last + 1, last + 1, last + 8]);
            pick(rng, &[inside, edge])
        };
        let piece =
            (shape, Position::new(along(shape.height(), height), along(shape.width(), width)));
        let own_cells: Vec<_> = shape.cells().collect();
        let (row, column) = pick(rng, &own_cells);
        let clash = (piece.1.row + row as i32, piece.1.column + column as i32);
        let (percent, clashes) = (pick(rng, &[0, 0, 30, 100]), rng.below(3) == 0);
        let board = board_of(width, height, |row, column| match (row as i32, column as i32) {
            cell if cell == clash => clashes,
            (row, column) => !covers(piece, row, column) && rng.below(100) < percent,
        });
        Case { board, piece: Some(piece), next: None }
    }

    /// Full rows among empty, nearly full and ragged ones.
    fn rows(&mut self, width: usize, height: usize) -> Case {
        let rng = &mut self.rng;
        let top = rng.below(height).min(rng.below(height)) * rng.below(4).min(1);
        let first = top + rng.below(height - top);
        let run = first..first + pick(rng, &[0, 1, 1, 2, 3, 4, 6]);
        let percent_full = pick(rng, &[0, 0, 30]);
        let mut board = board_of(width, height, |_, _| false);
        for row in top..height {
            let is_full = run.contains(&row) || rng.below(100) < percent_full;
            let gaps = [0, width - 1, rng.below(width)];
            let (gap, percent) = (pick(rng, &gaps), pick(rng, &[0, 50, 50, 100, 100]));
            for column in 0..width {
                board.set(row, column, is_full || column != gap && rng.below(100) < percent);
            }
        }
        Case { board, piece: None, next: None }
    }

    /// A few moves on one stack. The first often fills rows, and sometimes empties the board.
    fn moves(&mut self, width: usize, height: usize) -> Vec<Case> {
        let pieces = [(); 3].map(|()| {
            let shape = self.shape();
            (
                shape,
                Position::new(0, self.rng.below(width.saturating_sub(shape.width()) + 1) as i32),
            )
        });
        let rng = &mut self.rng;
        let (stack, percent) =
            (rng.below(height + 1) * rng.below(6).min(1), pick(rng, &[15, 50, 80]));
        let tops: Vec<_> = (0..width).map(|_| height - stack + rng.below(3)).collect();
        let gaps: Vec<_> = (0..height).map(|_| rng.below(width)).collect();
        let mut board = board_of(width, height, |row, column| {
            row >= tops[column] && column != gaps[row] && rng.below(100) < percent
        });
        let (shape, at) = pieces[0];
        let (landed, percent_full) = ((shape, board.landing(&shape, at)), pick(rng, &[0, 60, 100]));
        for row in (landed.1.row..height as i32)
            .take(shape.height())
            .filter(|_| rng.below(100) < percent_full)
        {
            for column in (0..width).filter(|&column| !covers(landed, row, column as i32)) {
                board.set(row as usize, column, true);
            }
        }
        let case = |piece| Case {
            board: board.clone(),
            piece: Some(piece),
            next: Some(pick(rng, &self.tetrominoes)),
        };
        pieces.into_iter().map(case).filter(is_playable).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::examinee::Value;
    use super::super::rubric::{right_answer, rubric};
    use super::*;

    #[test]
    fn every_property_has_many_trials() {
        let paper = Paper::new();
        for (property, _) in
            Method::ALL.into_iter().flat_map(rubric).filter(|one| !one.0.is_conduct())
        {
            let trials = paper.trials(*property).count();
            assert!(trials >= 20, "{property:?} has {trials}");
        }
    }

    #[test]
    fn every_property_of_positions_has_legal_and_illegal_ones() {
        let paper = Paper::new();
        for (property, _) in
            rubric(Method::IsLegalPosition).iter().filter(|one| !one.0.is_conduct())
        {
            for is_legal in [true, false] {
                let is_such = |trial: &&[Case]| right_answer(&trial[0]) == Value::Legal(is_legal);
                assert!(
                    paper.trials(*property).filter(is_such).count() >= 5,
                    "{property:?} {is_legal}"
                );
            }
        }
    }

    #[test]
    fn moves_empty_the_board_and_fill_it_to_the_top() {
        let paper = Paper::new();
        let has = |outcome: fn(&Case) -> bool| paper.cases(Method::ComputeMoveQuality).any(outcome);
        assert!(has(|case| case.outcome().0 == 0));
        assert!(has(|case| case.outcome().0 == 20 && case.board.height() == 20));
        assert!(has(|case| case.outcome().1 >= 3));
    }

    #[test]
    fn every_case_reads_back_from_its_text() {
        let paper = Paper::new();
        for case in Method::ALL.into_iter().flat_map(|method| paper.cases(method)) {
            assert_eq!(Case::read(&case.to_string()).as_ref(), Some(case));
        }
    }
}
