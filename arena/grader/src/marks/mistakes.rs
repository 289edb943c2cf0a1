//! Common mistakes, each as a model that answers like a solution with that mistake.

use tetris_sdk::{Board, Position, Shape, collapse_rows, is_legal_position};

use super::property::room;
use crate::case::{Case, Method, board_of, cells, full_rows};
use crate::solution::Value;

type Model = dyn Fn(&Case) -> Option<Value>;

pub struct Mistake {
    /// To be read after "Likely cause:".
    pub text: String,
    /// `None` where the mistake probably leads to an error, or to an answer that cannot be foreseen.
    pub answer: Box<Model>,
}

/// Where two mistakes explain the same failures, the earlier is named.
pub fn for_method(method: Method) -> Vec<Mistake> {
    match method {
        Method::IsLegalPosition => edge_mistakes().into_iter().chain(index_mistakes()).collect(),
        Method::CollapseRows => collapse_mistakes(),
        Method::ComputeMoveQuality => quality_mistakes(),
    }
}

fn legal(
    text: impl Into<String>,
    model: impl Fn(&Board, &Shape, Position) -> Option<bool> + 'static,
) -> Mistake {
    let answer = move |case: &Case| {
        let (shape, at) = case.piece?;
        model(&case.board, &shape, at).map(Value::Legal)
    };
    Mistake { text: text.into(), answer: Box::new(answer) }
}

fn edge_mistakes() -> Vec<Mistake> {
    let mut mistakes = Vec::new();
    for (edge, name) in ["left edge", "right edge", "top", "floor"].into_iter().enumerate() {
        let is_past = move |room: [i32; 4], most: i32| {
            (-most..0).contains(&room[edge])
                && (0..4).all(|other| other == edge || room[other] >= 0)
        };
        mistakes.extend([
            legal(
                format!("an off-by-one at the {name}. A piece that touches it is legal."),
                move |board, shape, at| {
                    Some(room(board, shape, at)[edge] > 0 && is_legal_position(board, shape, at))
                },
            ),
            legal(
                format!(
                    "an off-by-one at the {name}. A piece that is one cell past it is not legal."
                ),
                move |board, shape, at| {
                    (!is_past(room(board, shape, at), 1))
                        .then(|| is_legal_position(board, shape, at))
                },
            ),
            legal(format!("the {name} is not checked."), move |board, shape, at| {
                (!is_past(room(board, shape, at), i32::MAX))
                    .then(|| is_legal_position(board, shape, at))
            }),
        ]);
    }
    for (edges, names) in [([0, 1], "left and right edges"), ([2, 3], "top and the floor")] {
        mistakes.push(legal(format!("the {names} are not checked."), move |board, shape, at| {
            let room = room(board, shape, at);
            edges.iter().all(|&edge| room[edge] >= 0).then(|| is_legal_position(board, shape, at))
        }));
    }
    mistakes
}

fn index_mistakes() -> Vec<Mistake> {
    const SWAPPED: &str = "swapped rows and columns";
    let is_inside =
        |board: &Board, shape: &Shape, at| room(board, shape, at).iter().all(|&room| room >= 0);
    let mut mistakes = vec![
        legal(format!("{SWAPPED} in the position. The row comes first."), |board, shape, at| {
            Some(is_legal_position(board, shape, Position::new(at.column, at.row)))
        }),
        legal(
            format!("{SWAPPED} in an index of the board. The row comes first."),
            move |board, shape, at| {
                let mut cells = shape
                    .cells()
                    .map(|(row, column)| (at.column as usize + column, at.row as usize + row));
                let overlaps = |(row, column)| board.is_filled(row, column);
                match is_inside(board, shape, at) {
                    true if at.row as usize + shape.height() > board.width() => None,
                    is_inside => Some(is_inside && !cells.any(overlaps)),
                }
            },
        ),
        legal(
            format!("{SWAPPED} in an index of the piece. The row comes first."),
            move |board, shape, at| {
                let overlaps = |(column, row)| {
                    board.is_filled(at.row as usize + row, at.column as usize + column)
                };
                match is_inside(board, shape, at) {
                    true if shape.width() != shape.height() => None,
                    is_inside => Some(is_inside && !shape.cells().any(overlaps)),
                }
            },
        ),
        legal(
            "the piece's empty cells are treated as filled. They may lie on filled cells.",
            move |board, shape, at| {
                let overlaps = |(row, column)| {
                    board.is_filled(at.row as usize + row, at.column as usize + column)
                };
                Some(
                    is_inside(board, shape, at)
                        && !cells(shape.width(), shape.height()).any(overlaps),
                )
            },
        ),
        legal(
            "only the piece's first cell is checked. Return true after the loops, and not inside them.",
            move |board, shape, at| {
                let overlaps = || {
                    shape.is_filled(0, 0) && board.is_filled(at.row as usize, at.column as usize)
                };
                Some(is_inside(board, shape, at) && !overlaps())
            },
        ),
        legal(
            "only the edges are checked, and not the cells under the piece.",
            move |board, shape, at| Some(is_inside(board, shape, at)),
        ),
    ];
    for (what, is_board) in [("piece", false), ("board", true)] {
        for swaps in [(true, true), (true, false), (false, true)] {
            let text = format!(
                "{SWAPPED}. The {what}'s width and height are mixed up in the check of the edges."
            );
            mistakes.push(legal(text, move |board, shape, at| {
                let (width, height) = if is_board {
                    (board.width(), board.height())
                } else {
                    (shape.width(), shape.height())
                };
                let gain = (height as i32 - width as i32) * if is_board { 1 } else { -1 };
                let [left, right, top, floor] = room(board, shape, at);
                let seen = [
                    left,
                    right + gain * i32::from(swaps.0),
                    top,
                    floor - gain * i32::from(swaps.1),
                ];
                if seen.iter().any(|&room| room < 0) {
                    return Some(false);
                }
                is_inside(board, shape, at).then(|| is_legal_position(board, shape, at))
            }));
        }
    }
    mistakes
}

fn collapse_mistakes() -> Vec<Mistake> {
    let mistake = |text: &str, model: fn(&Board) -> Board| Mistake {
        text: text.into(),
        answer: Box::new(move |case| Some(Value::Board(model(&case.board)))),
    };
    vec![
        mistake("an off-by-one at the top. Row 0 is never checked.", |board| {
            without(board, full_rows(board).into_iter().filter(|&row| row > 0))
        }),
        mistake("an off-by-one at the top. Row 0 is not copied.", |board| {
            collapse_rows(&changed(board, |row, _| (row == 0).then_some(false)))
        }),
        mistake(
            "an off-by-one at the top. Row 0 does not move down, or is shared with row 1.",
            |board| {
                let has_full_row = !full_rows(board).is_empty();
                collapse_rows(&changed(board, |row, _| (has_full_row && row == 0).then_some(false)))
            },
        ),
        mistake("the top row is not emptied after the rows have moved down.", |board| {
            let count = full_rows(board).len();
            changed(&collapse_rows(board), |row, column| {
                (row < count).then(|| board.is_filled(0, column))
            })
        }),
        mistake("an off-by-one at the floor. The last row is never checked.", |board| {
            without(board, full_rows(board).into_iter().filter(|&row| row + 1 < board.height()))
        }),
        mistake(
            "an off-by-one at the left edge. A row counts as full without its first cell.",
            |board| {
                without(
                    board,
                    full_rows(&changed(board, |_, column| (column == 0).then_some(true))),
                )
            },
        ),
        mistake(
            "an off-by-one at the right edge. A row counts as full without its last cell.",
            |board| {
                without(
                    board,
                    full_rows(&changed(board, |_, column| {
                        (column + 1 == board.width()).then_some(true)
                    })),
                )
            },
        ),
        mistake("an off-by-one at the left edge. The first column is not copied.", |board| {
            changed(&collapse_rows(board), |_, column| (column == 0).then_some(false))
        }),
        mistake("an off-by-one at the right edge. The last column is not copied.", |board| {
            changed(&collapse_rows(board), |_, column| {
                (column + 1 == board.width()).then_some(false)
            })
        }),
        mistake(
            "no row below one with a gap counts as full. Set the flag again for each row.",
            |board| {
                without(
                    board,
                    full_rows(board)
                        .into_iter()
                        .zip(0..)
                        .take_while(|(row, count)| row == count)
                        .map(|(row, _)| row),
                )
            },
        ),
        mistake("only the lowest full row is removed.", |board| {
            without(board, full_rows(board).pop())
        }),
        mistake("only the highest full row is removed.", |board| {
            without(board, full_rows(board).into_iter().take(1))
        }),
        mistake("the row that moves into a removed row's place is not checked.", |board| {
            let mut removed = Vec::new();
            for row in full_rows(board).into_iter().rev() {
                if removed.last() != Some(&(row + 1)) {
                    removed.push(row);
                }
            }
            without(board, removed)
        }),
        mistake("full rows are emptied, but the rows above them do not move down.", |board| {
            let full = full_rows(board);
            changed(board, |row, _| full.contains(&row).then_some(false))
        }),
    ]
}

/// The board, with the cells for which `cell` has a value set to it.
fn changed(board: &Board, cell: impl Fn(usize, usize) -> Option<bool>) -> Board {
    board_of(board.width(), board.height(), |row, column| {
        cell(row, column).unwrap_or_else(|| board.is_filled(row, column))
    })
}

/// The board without these rows, and with empty rows at the top in their place.
fn without(board: &Board, rows: impl IntoIterator<Item = usize>) -> Board {
    let rows: Vec<_> = rows.into_iter().collect();
    let kept: Vec<_> = (0..board.height()).filter(|row| !rows.contains(row)).collect();
    board_of(board.width(), board.height(), |row, column| {
        row >= rows.len() && board.is_filled(kept[row - rows.len()], column)
    })
}

fn quality_mistakes() -> Vec<Mistake> {
    // A model gives the height that the solution finds, from the board and the piece as it lands.
    let mistake = |text: &str, model: fn(&Board, &Shape, Position) -> Option<usize>| Mistake {
        text: text.into(),
        answer: Box::new(move |case| {
            let (shape, at) = case.piece?;
            model(&case.board, &shape, case.board.landing(&shape, at))
                .map(|h| Value::Quality(-(h as f64)))
        }),
    };
    vec![
        mistake(
            "the order is reversed. A lower stack must get the higher rating.",
            |board, shape, at| Some(board.height() - after(board, shape, at).max_height()),
        ),
        mistake(
            "an off-by-one at the top. Row 0 is left out when the height is measured.",
            |board, shape, at| {
                Some(
                    changed(&after(board, shape, at), |row, _| (row == 0).then_some(false))
                        .max_height(),
                )
            },
        ),
        mistake(
            "an off-by-one at the floor. The last row is left out when the height is measured.",
            |board, shape, at| Some(after(board, shape, at).max_height().max(1)),
        ),
        mistake(
            "an off-by-one at the left edge. The first column is left out of the height.",
            |board, shape, at| Some(after(board, shape, at).heights().skip(1).max().unwrap_or(0)),
        ),
        mistake(
            "an off-by-one at the right edge. The last column is left out of the height.",
            |board, shape, at| {
                Some(after(board, shape, at).heights().take(board.width() - 1).max().unwrap_or(0))
            },
        ),
        mistake(
            "an empty board is not handled. Its h is 0, which must get the highest rating.",
            |board, shape, at| Some(after(board, shape, at).max_height()).filter(|&h| h > 0),
        ),
        mistake("the height is measured before the full rows have collapsed.", |board, _, at| {
            Some(board.max_height().max(board.height() - at.row as usize))
        }),
        mistake(
            "an off-by-one in the fall. The piece stops one row too early.",
            |board, shape, at| {
                Some(
                    after(board, shape, Position::new((at.row - 1).max(0), at.column)).max_height(),
                )
            },
        ),
        mistake("the piece does not fall before the height is measured.", |board, shape, at| {
            Some(after(board, shape, Position::new(0, at.column)).max_height())
        }),
        mistake(
            "the piece falls only one row. It must fall for as long as it can.",
            |board, shape, at| {
                Some(after(board, shape, Position::new(at.row.min(1), at.column)).max_height())
            },
        ),
    ]
}

fn after(board: &Board, shape: &Shape, at: Position) -> Board {
    let mut board = board.clone();
    board.add_piece(shape, at);
    board.collapse_rows();
    board
}
