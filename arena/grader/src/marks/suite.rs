//! The generated trials, which are the same for every solution and in every run.

use std::collections::HashMap;

use tetris_sdk::{Piece, Position, Turn};

use super::generate::Generator;
use super::property::{Outcome, Property};
use crate::case::{Case, Method, STANDARD_SIZE, board_of, cells, full_rows};
use crate::solution::Value;

/// Widths and heights. A method that swaps the two is correct on the square ones.
const OTHER_SIZES: [(usize, usize); 11] = [
    (1, 4),
    (2, 2),
    (3, 5),
    (4, 4),
    (7, 3),
    (5, 8),
    (6, 12),
    (12, 12),
    (10, 14),
    (8, 20),
    (13, 24),
];
/// How many times as many trials the standard board gets as each other size.
const STANDARD_SHARE: usize = 14;

pub struct TestSuite([Tests; 3]);

/// The trials of one method.
#[derive(Default)]
pub struct Tests {
    pub cases: Vec<Case>,
    /// The text form of each case.
    pub questions: Vec<String>,
    /// In random order, so that the first of them are a fair sample.
    pub trials: Vec<Trial>,
}

pub struct Trial {
    /// Indices into [`Tests::cases`].
    pub cases: Vec<usize>,
    /// The property that the trial would count towards on the standard board.
    pub topic: Property,
    pub size: (usize, usize),
    pub correct: Outcome,
    /// A property's trials fall on two sides, and a constant answer fails all of one side.
    pub side: bool,
}

impl Trial {
    pub fn property(&self) -> Property {
        if self.size == STANDARD_SIZE { self.topic } else { Property::AnySize }
    }
}

impl TestSuite {
    pub fn new() -> Self {
        let (mut generator, tetrominoes) = (Generator::new(), Piece::tetrominoes());
        let mut trials: Vec<Vec<Case>> =
            single_overlaps().chain(edges()).map(|case| vec![case]).collect();
        let sizes =
            OTHER_SIZES.map(|size| (size, 1)).into_iter().chain([(STANDARD_SIZE, STANDARD_SHARE)]);
        for (((width, height), share), &next) in sizes.zip(tetrominoes.iter().cycle()) {
            trials.extend((0..26 * share).map(|_| vec![generator.position(width, height)]));
            trials.extend((0..14 * share).map(|_| vec![generator.rows(width, height)]));
            let moves: Vec<_> =
                (0..8 * share).flat_map(|_| generator.moves(width, height, next)).collect();
            // The next piece has no bearing on h.
            let others = moves
                .iter()
                .step_by(16)
                .zip(tetrominoes.iter().cycle())
                .filter(|pair| *pair.1 != next);
            trials.extend(others.map(|(case, &other)| {
                vec![case.clone(), Case { next: Some(other), ..case.clone() }]
            }));
            trials.extend(comparisons(moves));
        }
        generator.shuffle(&mut trials);
        let (mut all, mut indices) = (<[Tests; 3]>::default(), HashMap::new());
        for trial in trials {
            all[trial[0].method() as usize].add(&trial, &mut indices);
        }
        Self(all)
    }

    pub fn of(&self, method: Method) -> &Tests {
        &self.0[method as usize]
    }
}

impl Tests {
    fn add(&mut self, trial: &[Case], indices: &mut HashMap<String, usize>) {
        let Some(topic) = Property::of(trial) else { return };
        let index = |case: &Case| {
            *indices.entry(case.to_string()).or_insert_with_key(|question| {
                self.questions.push(question.clone());
                self.cases.push(case.clone());
                self.cases.len() - 1
            })
        };
        let (cases, correct) = (trial.iter().map(index).collect(), Outcome::correct(trial));
        let side = match correct {
            Outcome::Value(Value::Legal(is_legal)) => is_legal,
            Outcome::Value(_) => full_rows(&trial[0].board).is_empty(),
            Outcome::Order(order) => order.is_eq(),
        };
        self.trials.push(Trial { cases, topic, size: trial[0].size(), correct, side });
    }

    pub fn cases_of(&self, trial: &Trial) -> Vec<Case> {
        trial.cases.iter().map(|&index| self.cases[index].clone()).collect()
    }
}

/// Every tetromino, lying and standing, on an empty board: at each edge and corner, and one cell past it.
fn edges() -> impl Iterator<Item = Case> {
    let (width, height) = STANDARD_SIZE;
    let turns = [Turn::NONE, Turn::NONE.clockwise()];
    let shapes = Piece::tetrominoes()
        .into_iter()
        .flat_map(move |piece| turns.map(|turns| *piece.shape(turns)));
    shapes.flat_map(|shape| [(shape, 0), (shape, 1)]).flat_map(move |(shape, past)| {
        let places = |last: usize| [-past, 3, last as i32 + past];
        let (rows, columns) = (places(height - shape.height()), places(width - shape.width()));
        cells(3, 3).filter(|&cell| cell != (1, 1)).map(move |(row, column)| Case {
            board: board_of(width, height, |_, _| false),
            piece: Some((shape, Position::new(rows[row], columns[column]))),
            next: None,
        })
    })
}

/// Every cell of every tetromino, in every turn, on the one filled cell of a board.
fn single_overlaps() -> impl Iterator<Item = Case> {
    let shapes = Piece::tetrominoes()
        .into_iter()
        .flat_map(|piece| Turn::ALL.map(|turns| *piece.shape(turns)));
    shapes.flat_map(|shape| {
        shape.cells().map(move |(row, column)| Case {
            board: board_of(STANDARD_SIZE.0, STANDARD_SIZE.1, |down, across| {
                (down, across) == (row + 2, column + 1)
            }),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_property_has_many_trials_and_positions_have_both_answers() {
        let suite = TestSuite::new();
        for method in Method::ALL {
            for &property in
                Property::of_method(method).iter().filter(|property| !property.is_conduct())
            {
                let trials = || {
                    suite.of(method).trials.iter().filter(move |trial| trial.property() == property)
                };
                assert!(trials().count() >= 20, "{property:?} has {}", trials().count());
                let count = |side| trials().filter(|trial| trial.side == side).count();
                assert!(
                    method != Method::IsLegalPosition || count(true).min(count(false)) >= 5,
                    "{property:?}"
                );
            }
        }
    }

    #[test]
    fn moves_empty_the_standard_board_and_fill_it_to_the_top() {
        let suite = TestSuite::new();
        let cases = suite.of(Method::ComputeMoveQuality).cases.iter();
        let outcomes: Vec<_> =
            cases.filter(|case| case.size() == STANDARD_SIZE).map(Case::outcome).collect();
        for h in 0..=20 {
            assert!(outcomes.iter().any(|outcome| outcome.0 == h), "no move leaves h = {h}");
        }
        assert!(outcomes.iter().any(|outcome| outcome.1 >= 3));
    }

    #[test]
    fn every_case_reads_back_from_its_text() {
        for tests in TestSuite::new().0 {
            for (case, question) in tests.cases.iter().zip(&tests.questions) {
                assert_eq!(Case::read(question).as_ref(), Some(case));
            }
        }
    }
}
