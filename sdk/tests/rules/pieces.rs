//! Drawings, turns, the named sets, the limits of a setup, and the orders.

use tetris_sdk::{
    Board, BoardError, End, Feature, Game, Order, Piece, PieceError, PieceIndex, Placement, Rules,
    Setup, SetupError, Turn,
};

use crate::arbitrary::{self, for_seeds};
use crate::plain::Active;

fn piece(drawing: &str) -> Piece {
    drawing.parse().unwrap()
}

fn cells_in_box(drawing: &str) -> Vec<(usize, usize)> {
    let cells = piece(drawing).to_box();
    (0..49).map(|at| (at / 7, at % 7)).filter(|&(row, column)| cells[row][column]).collect()
}

#[test]
fn a_drawing_is_centred_in_its_box_rounding_down() {
    assert_eq!(cells_in_box("#"), [(3, 3)]);
    assert_eq!(cells_in_box("####"), [(3, 1), (3, 2), (3, 3), (3, 4)]);
    assert_eq!(cells_in_box("#./.#"), [(2, 2), (3, 3)]);
    assert_eq!(cells_in_box("#.....#"), [(3, 0), (3, 6)]);
}

#[test]
fn blank_rows_and_columns_move_a_drawing() {
    assert_eq!(cells_in_box("..#/.../..."), [(2, 4)]);
    assert_ne!(piece("#.."), piece("#"));
}

#[test]
fn any_other_drawing_is_refused() {
    for (drawing, error) in [
        ("", PieceError::Empty),
        ("../..", PieceError::Empty),
        ("########", PieceError::TooLarge),
        ("#.......", PieceError::TooLarge),
        ("#/././././././.", PieceError::TooLarge),
        ("##/#", PieceError::Ragged),
        ("##/", PieceError::Ragged),
        ("#x", PieceError::Character('x')),
        ("# #", PieceError::Character(' ')),
    ] {
        assert_eq!(drawing.parse::<Piece>(), Err(error), "{drawing}");
    }
}

#[test]
fn a_piece_turns_clockwise() {
    let shapes = Turn::ALL.map(|turns| piece("#../###").shape(turns).to_string());
    assert_eq!(shapes, ["#../###", "##/#./#.", "###/..#", ".#/.#/##"]);
    assert_eq!(Turn::NONE.counter_clockwise(), Turn::ALL[3]);
    assert_eq!((Turn::new(3), Turn::new(4)), (Some(Turn::ALL[3]), None));
}

#[test]
fn every_turn_of_any_piece_has_the_plain_cells() {
    for_seeds(500, |rng| {
        let piece = arbitrary::piece(rng, 7);
        for turns in Turn::ALL {
            let (shape, plain) =
                (piece.shape(turns), Active::of(&piece).turned(turns.get()).at(0, 0));
            let mut expected: Vec<_> =
                plain.cells().map(|(row, column)| (row as usize, column as usize)).collect();
            let mut found: Vec<_> = shape.cells().collect();
            expected.sort();
            found.sort();
            assert_eq!(found, expected);
            let all = (0..64).map(|at| (at / 8, at % 8));
            assert!(all.filter(|&(row, column)| shape.is_filled(row, column)).eq(expected));
            assert_eq!(
                [shape.height(), shape.width()],
                [plain.bottom(), plain.right()].map(|last| last as usize + 1)
            );
        }
    });
}

#[test]
fn a_piece_reads_back_from_its_text_in_the_same_place_in_its_box() {
    for_seeds(2000, |rng| {
        let original = arbitrary::piece(rng, 7);
        assert_eq!(piece(&original.to_string()).to_box(), original.to_box());
        assert_eq!(piece(&original.to_string().replace('/', "\r\n")), original);
    });
}

#[test]
fn names_read_back_in_any_letter_case() {
    Rules::ALL.iter().for_each(|one| assert_eq!(one.name().to_uppercase().parse(), Ok(*one)));
    End::ALL.iter().for_each(|one| assert_eq!(one.to_string().parse(), Ok(*one)));
    Feature::ALL.iter().for_each(|one| assert_eq!(one.to_string().parse(), Ok(*one)));
    let ends: Vec<_> = End::ALL.iter().map(|end| end.name()).collect();
    assert_eq!(
        ends.join(" "),
        "out_of_time topped_out piece_limit illegal_placement crashed hung won"
    );
    let refusal = "tetris".parse::<Rules>().unwrap_err().to_string();
    assert!(refusal.ends_with("challenge, homework, research"), "{refusal}");
}

fn drawings(pieces: Vec<Piece>) -> String {
    pieces.iter().map(Piece::to_string).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_named_sets_are_in_the_order_of_the_rules() {
    assert_eq!(
        drawings(Piece::tetrominoes()),
        "#### ##/## .#./### .##/##. ##./.## #../### ..#/###"
    );
    assert_eq!(
        drawings(Piece::pentominoes()),
        ".##/##./.#. ##./.##/.#. ##### ...#/#### #.../#### ##../.### ..##/###. ##./### .##/### \
         ###/.#./.#. #.#/### #../#../### #../##./.## .#./###/.#. ..#./#### .#../#### ##./.#./.## \
         .##/.#./##."
    );
}

#[test]
fn no_pentomino_is_a_turn_of_another() {
    let pieces = Piece::pentominoes();
    for piece in &pieces {
        let shape = piece.shape(Turn::NONE);
        let is_turn_of =
            |other: &&Piece| Turn::ALL.iter().any(|&turns| other.shape(turns) == shape);
        assert_eq!((shape.cells().count(), pieces.iter().filter(is_turn_of).count()), (5, 1));
    }
}

#[test]
fn a_board_is_1_to_256_cells_each_way() {
    assert!(Board::new(1, 256).is_ok() && Board::new(256, 1).is_ok());
    for side in [0, 257] {
        assert_eq!(Board::new(side, 5), Err(BoardError::Width(side)));
        assert_eq!(Board::new(5, side), Err(BoardError::Height(side)));
    }
}

#[test]
fn a_game_has_1_to_128_types() {
    let error = |types| Setup::new(Rules::Challenge, 4, 4, vec![piece("#"); types]).err();
    assert_eq!([1, 128].map(error), [None, None]);
    assert_eq!([0, 129].map(error), [Some(SetupError::Types(0)), Some(SetupError::Types(129))]);
    assert_eq!(
        (PieceIndex::new(127).map(PieceIndex::get), PieceIndex::new(128)),
        (Some(127), None)
    );
}

#[test]
fn only_a_type_that_is_too_wide_unturned_is_refused() {
    let error =
        |drawing| Setup::new(Rules::Challenge, 2, 2, vec![piece("#"), piece(drawing)]).err();
    assert_eq!(error("#.#"), PieceIndex::new(1).map(SetupError::TooWide));
    assert_eq!(error("##....."), None, "blank columns take no room");
    assert_eq!(error("#/#/#"), None, "taller than the board, and too wide once turned");
}

fn first_pieces(order: &Order, count: usize) -> Vec<usize> {
    let setup = Setup::new(Rules::Research, 1, 1, vec![piece("#"); 7]).unwrap();
    let mut game = Game::new(&setup, order, 1);
    (0..count).map(|_| game.place(Placement::default()).unwrap().piece.get()).collect()
}

#[test]
fn the_orders_begin_as_the_rules_say() {
    assert_eq!(first_pieces(&Order::default(), 7), [3, 5, 6, 3, 3, 5, 6]);
    assert_eq!(first_pieces(&Order::Bag, 7), [0, 2, 6, 1, 5, 4, 3]);
    let list = Order::List([4, 4, 1].into_iter().filter_map(PieceIndex::new).collect());
    assert_eq!(first_pieces(&list, 7), [4, 4, 1, 4, 4, 1, 4]);
}

#[test]
fn every_bag_holds_each_type_once() {
    for bag in first_pieces(&Order::Bag, 700).chunks_mut(7) {
        bag.sort();
        assert_eq!(bag, [0, 1, 2, 3, 4, 5, 6]);
    }
}
