//! What the marks are given for.
//!
//! A *trial* is one case, or two moves whose qualities are compared. Each trial belongs to one
//! property, and each property has trials on both sides of its line, so no constant answer passes.

use tetris_sdk::{Board, Position, Shape, collapse_rows, is_legal_position};

use super::case::{Case, Method, cells, full_rows};
use super::examinee::{Answer, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Sides,
    TopAndFloor,
    Corners,
    Overlaps,
    Gaps,
    OneRow,
    AdjacentRows,
    SeparateRows,
    TopRow,
    Lower,
    Collapsed,
    Equal,
    Unchanged,
    NewBoard,
}

use Property::*;

/// Each property of a method, with its marks.
pub fn rubric(method: Method) -> &'static [(Property, u64)] {
    match method {
        Method::IsLegalPosition => {
            &[(Sides, 4), (TopAndFloor, 4), (Corners, 2), (Overlaps, 4), (Gaps, 3), (Unchanged, 3)]
        }
        Method::CollapseRows => &[
            (OneRow, 6),
            (AdjacentRows, 5),
            (SeparateRows, 5),
            (TopRow, 3),
            (Unchanged, 3),
            (NewBoard, 3),
        ],
        Method::ComputeMoveQuality => &[(Lower, 10), (Collapsed, 8), (Equal, 8), (Unchanged, 4)],
    }
}

impl Property {
    pub fn name(self) -> &'static str {
        match self {
            Sides => "left and right edges",
            TopAndFloor => "top and floor",
            Corners => "corners of the board",
            Overlaps => "overlaps",
            Gaps => "empty cells of the piece",
            OneRow => "one full row or none",
            AdjacentRows => "adjacent full rows",
            SeparateRows => "non-adjacent full rows",
            TopRow => "the top row",
            Lower => "a lower stack rated higher",
            Collapsed => "height after collapsing",
            Equal => "equal heights rated equally",
            Unchanged => "arguments left unchanged",
            NewBoard => "a new board returned",
        }
    }

    /// Whether it is about how a method behaves, whatever it answers.
    pub fn is_conduct(self) -> bool {
        matches!(self, Unchanged | NewBoard)
    }

    /// Whether a method that does nothing has it. Such a property earns marks only beside another.
    pub fn is_trivial(self) -> bool {
        self.is_conduct() || self == Equal
    }

    /// The property that a trial's answers decide; `None` if no game could ask it.
    pub fn of(trial: &[Case]) -> Option<Self> {
        match trial {
            [Case { board, piece: None, .. }] => Some(Self::of_collapse(board)),
            [Case { board, piece: Some((shape, at)), next: None }] => {
                Some(Self::of_position(board, shape, *at))
            }
            [first, second] if is_playable(first) && is_playable(second) => {
                let (first, second) = (first.outcome(), second.outcome());
                Some(match (first.0 == second.0, first.1 + second.1) {
                    (true, _) => Equal,
                    (false, 0) => Lower,
                    (false, _) => Collapsed,
                })
            }
            _ => None,
        }
    }

    /// Whether a trial says anything of this property.
    pub fn is_tried_by(self, trial: &[Case]) -> bool {
        match trial {
            [case] if case.next.is_some() => is_playable(case),
            [_] if self.is_conduct() => true,
            _ => Self::of(trial) == Some(self),
        }
    }

    fn of_position(board: &Board, shape: &Shape, at: Position) -> Self {
        // The room between the piece and the nearer edge; negative if it sticks out.
        let room = |at: i32, size: usize, side: usize| at.min(side as i32 - size as i32 - at);
        let across = room(at.column, shape.width(), board.width());
        let down = room(at.row, shape.height(), board.height());
        let edge = if across.min(down) < 0 { -1 } else { 0 };
        let lies_over = |is_own: bool| {
            cells(shape.width(), shape.height()).any(|(row, column)| {
                shape.is_filled(row, column) == is_own
                    && board.is_filled(at.row as usize + row, at.column as usize + column)
            })
        };
        match (across <= edge, down <= edge) {
            _ if edge == 0 && lies_over(false) => Gaps,
            _ if edge == 0 && lies_over(true) => Overlaps,
            (false, false) => Overlaps,
            (true, false) => Sides,
            (false, true) => TopAndFloor,
            (true, true) => Corners,
        }
    }

    fn of_collapse(board: &Board) -> Self {
        match full_rows(board)[..] {
            [_, ..] if board.max_height() == board.height() => TopRow,
            [] | [_] => OneRow,
            ref rows if rows.windows(2).all(|pair| pair[1] == pair[0] + 1) => AdjacentRows,
            _ => SeparateRows,
        }
    }

    /// Whether these answers to a trial are right, as far as this property goes.
    pub fn holds(self, trial: &[Case], answers: &[Answer]) -> bool {
        match (self, trial, answers) {
            (Unchanged, _, [answer]) => !answer.changed_arguments,
            (NewBoard, _, [answer]) => !answer.shares_rows,
            (_, [case], [answer]) if case.next.is_some() => answer.value.is_ok(),
            (_, [case], [answer]) => answer.value == Ok(right_answer(case)),
            (_, [first, second], [one, other]) => match (&one.value, &other.value) {
                (Ok(Value::Quality(one)), Ok(Value::Quality(other))) => {
                    one.partial_cmp(other) == Some(second.outcome().0.cmp(&first.outcome().0))
                }
                _ => false,
            },
            _ => false,
        }
    }
}

/// For a case of the first two methods.
pub fn right_answer(case: &Case) -> Value {
    match &case.piece {
        Some((shape, at)) => Value::Legal(is_legal_position(&case.board, shape, *at)),
        None => Value::Board(collapse_rows(&case.board)),
    }
}

/// Whether automatic play could ask for this move's quality.
pub fn is_playable(case: &Case) -> bool {
    let is_legal =
        |(shape, at): (Shape, Position)| at.row == 0 && is_legal_position(&case.board, &shape, at);
    case.piece.is_some_and(is_legal) && full_rows(&case.board).is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_methods_are_worth_20_25_and_30() {
        let worth = |method| rubric(method).iter().map(|(_, marks)| marks).sum::<u64>();
        assert_eq!(Method::ALL.map(worth), [20, 25, 30]);
    }

    #[test]
    fn the_manual_gives_each_property_its_marks() {
        let manual =
            std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/homework.md"));
        for (property, marks) in Method::ALL.into_iter().flat_map(rubric) {
            let row = format!("| {} | {marks} |", property.name());
            assert!(manual.as_ref().unwrap().contains(&row), "{row}");
        }
    }
}
