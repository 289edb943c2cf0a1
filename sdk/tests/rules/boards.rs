//! Bitboards, the homework's three functions and the features, against their plain definitions.

use tetris_sdk::{
    Board, Feature, Features, Piece, Position, Rng, Turn, collapse_rows, compute_move_quality,
    is_legal_position,
};

use crate::arbitrary::{self, for_seeds, pick};
use crate::plain::{Active, Grid};

fn any_board(rng: &mut Rng) -> Board {
    let size = arbitrary::size(rng);
    arbitrary::board(rng, size)
}

#[test]
fn fitting_and_falling_agree_on_and_off_the_board() {
    for_seeds(600, |rng| {
        let board = any_board(rng);
        let (grid, piece) = (Grid::of(&board), arbitrary::piece(rng, 7));
        for _ in 0..60 {
            let turns = pick(rng, &Turn::ALL);
            let row = rng.below(board.height() + 12) as i32 - 9;
            let column = rng.below(board.width() + 3) as i32 - 2;
            let (shape, position) = (piece.shape(turns), Position::new(row, column));
            let active = Active::of(&piece).turned(turns.get()).at(row, column);
            let fits = grid.fits(&active);
            assert_eq!(board.fits(shape, position), fits);
            assert_eq!(is_legal_position(&board, shape, position), fits && row >= 0);
            let landing = if fits { grid.fall(active) } else { active };
            assert_eq!(board.landing(shape, position), landing.to_falling().position);
        }
    });
}

#[test]
fn positions_at_the_ends_of_their_range_are_illegal() {
    let (board, dot) = (Board::new(3, 3).unwrap(), "#".parse::<Piece>().unwrap());
    for far in [i32::MIN, i32::MAX] {
        for position in [Position::new(far, 0), Position::new(0, far), Position::new(far, far)] {
            assert!(!is_legal_position(&board, dot.shape(Turn::NONE), position));
        }
    }
}

#[test]
fn collapsing_agrees_for_any_set_of_full_rows() {
    for_seeds(500, |rng| {
        let mut grid = Grid::of(&any_board(rng));
        let percent = pick(rng, &[0, 5, 50, 100]);
        grid.0.iter_mut().filter(|_| rng.below(100) < percent).for_each(|row| row.fill(Some(0)));
        let mut board = grid.to_board();
        let (collapsed, full) = (collapse_rows(&board), grid.collapse());
        assert_eq!(collapsed, grid.to_board());
        assert_eq!(collapsed.max_height() as i32, grid.max_height());
        assert!(
            collapsed.heights().eq((0..grid.width()).map(|at| grid.column_height(at) as usize))
        );
        assert_eq!(board.collapse_rows(), full.len());
    });
}

#[test]
fn a_board_reads_back_from_its_text() {
    for_seeds(100, |rng| {
        let board = any_board(rng);
        for between_rows in ["\n", "/", "\r\n", " \n  "] {
            assert_eq!(board.to_string().replace('\n', between_rows).parse(), Ok(board.clone()));
        }
    });
}

/// A feature of the board alone, as its definition words it.
fn of_grid(grid: &Grid, feature: Feature) -> i32 {
    let (rows, columns) = (0..grid.height(), 0..grid.width());
    let filled = |row, column| grid.is_solid(row, column);
    let sum = |of_cell: &dyn Fn(i32, i32) -> i32| -> i32 {
        rows.clone().flat_map(|row| columns.clone().map(move |column| of_cell(row, column))).sum()
    };
    let count = |holds: &dyn Fn(i32, i32) -> bool| sum(&|row, column| holds(row, column).into());
    let heights: Vec<_> = columns.clone().map(|column| grid.column_height(column)).collect();
    let is_hole =
        |row, column| !filled(row, column) && grid.height() - row < heights[column as usize];
    let steps = || heights.windows(2).map(|pair| pair[1] - pair[0]);
    match feature {
        Feature::RowTransitions => {
            count(&|row, column| filled(row, column) != filled(row, column + 1))
                + count(&|row, column| column == 0 && !filled(row, column))
        }
        Feature::ColumnTransitions => {
            count(&|row, column| filled(row, column) != filled(row + 1, column))
                + count(&|row, column| row == 0 && filled(row, column))
        }
        Feature::Holes => count(&is_hole),
        Feature::Wells => sum(&|row, column| {
            let is_between = filled(row, column - 1) && filled(row, column + 1);
            (row..).take_while(|&row| is_between && !filled(row, column)).count() as i32
        }),
        Feature::HoleDepth => {
            let lowest_hole = |column| rows.clone().rfind(|&row| is_hole(row, column)).unwrap_or(0);
            let above =
                |column| (0..lowest_hole(column)).filter(|&row| filled(row, column)).count();
            columns.clone().map(above).sum::<usize>() as i32
        }
        Feature::RowsWithHoles => {
            rows.clone().filter(|&row| columns.clone().any(|column| is_hole(row, column))).count()
                as i32
        }
        Feature::Diversity => {
            (-2..=2).filter(|&step| steps().any(|one| one == step)).count() as i32
        }
        Feature::MaxHeight => grid.max_height(),
        Feature::AggregateHeight => heights.iter().sum(),
        Feature::Bumpiness => steps().map(i32::abs).sum(),
        Feature::LandingHeight | Feature::ErodedCells | Feature::RowsCleared => 0,
        other => panic!("{other} has no plain definition yet"),
    }
}

#[test]
fn the_features_of_a_board_are_as_defined() {
    for_seeds(400, |rng| {
        let board = any_board(rng);
        let (features, grid) = (Features::of(&board), Grid::of(&board));
        for &feature in Feature::ALL {
            assert_eq!(features.get(feature), f64::from(of_grid(&grid, feature)), "{feature}");
        }
    });
}

#[test]
fn the_features_and_the_quality_of_a_move_are_as_defined() {
    for_seeds(1200, |rng| {
        let board = any_board(rng);
        let (mut grid, piece) = (Grid::of(&board), arbitrary::piece(rng, board.width()));
        let shape = piece.shape(Turn::NONE);
        let (row, starts) = (pick(rng, &[-7, 0]), 0..=(board.width() - shape.width()) as i32);
        let starts = starts.map(|column| Active::of(&piece).at(row, column));
        // The deepest is the likeliest to clear rows.
        let starts = starts.filter(|start| grid.fits(start)).take(12);
        let Some(start) = starts.max_by_key(|&start| grid.fall(start).top()) else { return };
        let (position, landed) = (start.to_falling().position, grid.fall(start));
        grid.draw(&landed, 0);
        let full = if landed.top() < 0 { Vec::new() } else { grid.collapse() };

        let features = Features::after(&board, shape, position);
        let own_cells = landed.cells().filter(|cell| full.contains(&(cell.0 as usize))).count();
        for &feature in Feature::ALL {
            let expected = match feature {
                Feature::LandingHeight => {
                    f64::from(grid.height() - 1 - landed.bottom())
                        + f64::from(landed.bottom() - landed.top()) / 2.0
                }
                Feature::ErodedCells => (full.len() * own_cells) as f64,
                Feature::RowsCleared => full.len() as f64,
                _ => of_grid(&grid, feature).into(),
            };
            assert_eq!(features.get(feature), expected, "{feature}");
        }
        if landed.top() >= 0 {
            let quality = compute_move_quality(&board, shape, position, None);
            assert_eq!(quality, 1.0 / (1.0 + f64::from(grid.max_height())));
            let mut after = board.clone();
            assert_eq!(after.drop_piece(shape, position), full.len());
            assert_eq!(after, grid.to_board());
        }
    });
}

#[test]
fn the_features_of_one_move_worked_by_hand() {
    let board: Board = "...../...../##.../.#.#./###.#/#.###".parse().unwrap();
    let post: Piece = "#/#".parse().unwrap();
    // It lands in rows 2 and 3 of column 2, fills no row, and leaves:
    //   .....
    //   .....
    //   ###..
    //   .###.
    //   ###.#
    //   #.###
    let features = Features::after(&board, post.shape(Turn::NONE), Position::new(0, 2));
    let expected = [2.5, 0.0, 14.0, 11.0, 3.0, 4.0, 5.0, 3.0, 2.0, 4.0, 17.0, 2.0, 0.0];
    let found: Vec<_> = Feature::ALL.iter().map(|&feature| features.get(feature)).collect();
    assert_eq!(found[..13], expected);
}

#[test]
fn the_reference_quality_worked_by_hand() {
    let bar: Piece = "##".parse().unwrap();
    let quality = |board: &str, column| {
        let position = Position::new(0, column);
        compute_move_quality(&board.parse().unwrap(), bar.shape(Turn::NONE), position, Some(&bar))
    };
    assert_eq!(quality("..../..../##..", 2), 1.0, "an empty board");
    assert_eq!(quality("..../..../#...", 2), 0.5);
    assert_eq!(quality("..../..../##..", 0), 1.0 / 3.0);
    assert_eq!(quality("..../##../#.##", 2), 0.5, "the height after the collapse");
}
