use crate::model::record::Answer;
use proptest::prelude::*;
use tetris_sdk::{Piece, Placement, Rng, Turn};

use super::*;
use crate::position::Landing;

fn read(text: &str) -> Result<Position> {
    PositionFile::new("p.txt".into(), text.into()).position(&Overrides::default())
}

#[test]
fn a_short_drawing_is_the_bottom_of_the_board() {
    let game = read("piece: T\nwidth: 4\nheight: 4\n#...\n##.#\n").unwrap().game();
    assert_eq!(*game.board(), "..../..../#.../##.#".parse().unwrap());
    assert_eq!(game.view().piece().to_string(), ".#./###");
    assert_eq!(game.view().next_piece_index(), Some(game.view().piece_index()));
}

#[test]
fn case_spacing_order_and_comments_make_no_difference() {
    let plain = read("piece: T\nnext: I\n#####.####").unwrap();
    for text in [
        "  #####.####  \n\nNEXT : i\nPiece:t",
        "# My position: 1\npiece: 2\nnext: 0\n\n..........\n\t#####.####\n\n",
        "piece: '.#./###'\nnext: ####\n#####.####\n",
    ] {
        assert_eq!(read(text).unwrap(), plain, "{text}");
    }
}

#[test]
fn each_mistake_is_reported_at_its_place() {
    let tall = format!("piece: T\n{}", "#.........\n".repeat(21));
    for (text, place, words) in [
        ("piece: T\n#.........\n#........", "3:1", "has 9 cells, but the width is 10"),
        ("piece: T\n #..........", "2:2", "--width 11"),
        (&tall, "22:1", "has 21 rows, but the height is 20"),
        ("piece: T\n#..x......", "2:4", "not 'x'"),
        ("piece: T\n# . . . .", "2:2", "not ' '"),
        ("piece: T\n##########", "2:1", "is full"),
        ("peice: T", "1:1", "did you mean `piece`?"),
        ("piece: T\npiece: I", "2:1", "given twice"),
        ("piece:  Q", "1:9", "one of I, O, T"),
        ("piece:", "1:7", "not a piece"),
        ("piece: 7", "1:8", "from 0 to 6"),
        ("pieces: pentominoes\npiece: T", "2:8", "from 0 to 17"),
        ("piece: T\nwidth: 3", "2:8", "wider than"),
        ("piece: T\nrules: reserch", "2:8", "`research`"),
        ("piece: T\naccept: 1 9", "2:9", "turns 1, column 9"),
        ("piece: T\naccept: turns 4", "2:9", "0 to 3"),
        ("piece: T\nreject: column 10", "2:9", "0 to 9"),
        ("piece: T\naccept: column 1, column 2", "2:9", "a line of its own"),
        ("piece: T\naccept: hols 0", "2:9", "did you mean `holes`?"),
        ("piece: T\nrules: homework\nheight: 2\n....#.....", "4:1", "already over"),
        ("#.........", "", "names no piece"),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains(&format!("p.txt:{place}")) && error.contains(words), "{error}");
    }
}

#[test]
fn a_move_is_right_if_it_is_accepted_and_not_rejected() {
    for (lines, expected) in [
        ("", true),
        ("accept: turns 1, column 9", true),
        ("accept: Turns=3 Column=9", true),
        ("accept: turns 0, column 9", false),
        ("accept: column 0\naccept: column 9, row 16", true),
        ("accept: column 9, row 15", false),
        ("accept: rows_cleared 1, holes 0", true),
        ("accept: rows_cleared 1\nreject: max_height 3", false),
        ("reject: column 8", true),
    ] {
        let position = read(&format!("piece: I\nrules: research\n#########.\n{lines}")).unwrap();
        let (game, upright) = (position.game(), Placement::new(Turn::ALL[1], 9));
        let landing = Landing::after(&game, &[Answer::Placement(upright)]).unwrap();
        assert_eq!(position.expectation.objection(&game, &landing).is_none(), expected, "{lines}");
    }
}

#[test]
fn every_position_of_a_game_reads_back_as_it_was_written() {
    let odd = ["#", "#", "#../.../..#", "##./.../..."].map(|drawing| drawing.parse().unwrap());
    let (mut rng, mut positions) = (Rng::new(1), 0);
    for pieces in [Piece::tetrominoes(), Piece::pentominoes(), odd.to_vec()] {
        for &rules in Rules::ALL {
            let setup = Setup::new(rules, 7, 12, pieces.clone()).unwrap();
            let scenario = Scenario { setup, ..Scenario::standard(rules) };
            let mut game = scenario.game(1).with_max_pieces(40);
            while game.end().is_none() {
                let position = Position::from_game(&scenario, &game);
                assert_eq!(read(&position.to_string()).unwrap(), position);
                let candidates: Vec<_> = game.view().candidates().collect();
                game.place(candidates[rng.below(candidates.len())].placement);
                positions += 1;
            }
        }
    }
    assert!(positions > 50, "{positions}");
}

proptest! {
    #![proptest_config(crate::seeded::cases(256))]

    #[test]
    fn any_text_is_a_position_or_an_error_that_names_the_file(
        text in "(piece: [T9é]\n|(accept|width|é)?:? ?(turns|row)? ?[-0-9]{0,2}\n|[#. é\t]{0,11}\n){0,5}"
    ) {
        if let Err(error) = read(&text) {
            prop_assert!(error.to_string().contains("p.txt"));
        }
    }
}
