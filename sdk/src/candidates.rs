//! The placements that a place-level player can choose from.

use std::ops::Range;

use crate::{Board, Falling, Move, Piece, Placement, Position, Rules, Shape, Turn, View};

/// A legal placement, and where it leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Candidate {
    /// The answer that plays it.
    pub placement: Placement,
    /// The turned piece.
    pub shape: Shape,
    /// Where its straight fall begins: in row 0, or lower if the pilot gets there later. It is
    /// above the board only if the candidate tops out.
    pub position: Position,
    /// Where it locks.
    pub landing: Position,
    /// Whether it takes a route of its own, such as a slide under an overhang. Only
    /// [`View::reachable`] lists these. Their `position` is their `landing`, and `placement` alone
    /// does not play them.
    pub slides: bool,
}

impl Candidate {
    /// For compiled scripts, which keep candidates in a form of their own.
    #[doc(hidden)]
    #[inline]
    pub fn from_parts(
        placement: Placement,
        shape: Shape,
        [position, landing]: [Position; 2],
        slides: bool,
    ) -> Self {
        Self { placement, shape, position, landing, slides }
    }

    /// Whether playing it ends the game.
    #[inline]
    pub fn tops_out(&self) -> bool {
        self.landing.row < 0
    }
}

impl<'a> View<'a> {
    /// The legal placements of the active piece, by turn and then by column. There is always one.
    ///
    /// Under `challenge` they are those that the pilot reaches from where the piece appears. Of
    /// turns that look alike only the first is listed, except under `homework`, whose rules rate
    /// all four.
    #[inline]
    pub fn candidates(&self) -> impl Iterator<Item = Candidate> + use<'a> {
        self.board().candidates(self.setup().rules(), self.piece())
    }
}

impl Board {
    /// What [`View::candidates`] would list for this piece on this board: the step of a search.
    ///
    /// ```
    /// use tetris_sdk::{Board, Piece, Rules};
    ///
    /// let bar: Piece = "####".parse()?;
    /// assert_eq!(Board::new(10, 20)?.candidates(Rules::Challenge, &bar).count(), 7 + 10);
    /// // A bar that is stood on end falls a row with each shift, and soon meets the floor.
    /// assert!(Board::new(10, 4)?.candidates(Rules::Challenge, &bar).count() < 7 + 10);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn candidates<'a>(
        &'a self,
        rules: Rules,
        piece: &'a Piece,
    ) -> impl Iterator<Item = Candidate> + 'a {
        Candidates {
            board: self,
            rules,
            piece,
            begun: 0,
            turns: Turn::NONE,
            columns: 0..0,
            twins: [const { 0..0 }; 3],
            reached: [const { 0..0 }; 4],
            rows: [0; Self::MAX_SIDE],
        }
    }

    /// Where one placement leads; `None` if it is illegal, or if the pilot does not get there.
    #[inline]
    pub fn candidate(
        &self,
        rules: Rules,
        piece: &Piece,
        placement: Placement,
    ) -> Option<Candidate> {
        let shape = piece.shape(placement.turns);
        let row = match rules {
            Rules::Challenge => self.piloted(piece, placement)?,
            Rules::Homework => 0,
            Rules::Research => -i32::from(shape.height),
        };
        self.dropped(shape, placement, row)
    }

    #[inline]
    fn dropped(&self, shape: &Shape, placement: Placement, row: i32) -> Option<Candidate> {
        let start = Position::new(row, placement.column.try_into().ok()?);
        let landing = self.rest(shape, start)?;
        let position = Position::new(row.max(0).min(landing.row), start.column);
        Some(Candidate { placement, shape: *shape, position, landing, slides: false })
    }

    /// The row in which the pilot first has the piece turned as asked and in the column.
    fn piloted(&self, piece: &Piece, goal: Placement) -> Option<i32> {
        let arrived =
            |at: Falling| at.turns == goal.turns && at.position.column as usize == goal.column;
        let mut falling = Falling::spawn(self, piece);
        while !arrived(falling) {
            match falling.step(self, piece, falling.steer(goal)) {
                Ok(next) => falling = next,
                Err(locked) => return arrived(locked).then_some(locked.position.row),
            }
        }
        Some(falling.position.row)
    }

    /// The columns that the pilot reaches with these turns; `rows` gets what `piloted` would say
    /// of each. The way to a column leads through all nearer ones, so two flights find them all.
    fn sweep(&self, piece: &Piece, turns: Turn, rows: &mut [i16; Self::MAX_SIDE]) -> Range<usize> {
        let mut turned = Falling::spawn(self, piece);
        while turned.turns != turns {
            match turned.step(self, piece, turned.steer(Placement::new(turns, 0))) {
                Ok(next) => turned = next,
                Err(_) => return 0..0,
            }
        }
        rows[turned.position.column as usize] = turned.position.row as i16;
        let mut fly = |shift: Move, edge: usize| {
            let (mut at, mut is_locked) = (turned, false);
            while !is_locked && at.position.column as usize != edge {
                let stepped = at.step(self, piece, shift);
                let (Ok(next) | Err(next)) = stepped;
                if next.position.column != at.position.column {
                    rows[next.position.column as usize] = next.position.row as i16;
                }
                (at, is_locked) = (next, stepped.is_err());
            }
            at.position.column as usize
        };
        fly(Move::Left, 0)..fly(Move::Right, self.width() - piece.shape(turns).width()) + 1
    }
}

struct Candidates<'a> {
    board: &'a Board,
    rules: Rules,
    piece: &'a Piece,
    /// How many turns have been started on; the last of them, and its columns that are left.
    begun: usize,
    turns: Turn,
    columns: Range<usize>,
    /// The columns that earlier turns of the same look have had.
    twins: [Range<usize>; 3],
    /// The columns of each turn so far.
    reached: [Range<usize>; 4],
    /// For each column of this turn, the row from which the piece falls straight.
    rows: [i16; Board::MAX_SIDE],
}

impl Candidates<'_> {
    fn begin(&mut self, turns: Turn) {
        let shape = self.piece.shape(turns);
        self.columns = 0..(self.board.width() + 1).saturating_sub(shape.width());
        match self.rules {
            Rules::Challenge => self.columns = self.board.sweep(self.piece, turns, &mut self.rows),
            Rules::Homework => {}
            Rules::Research => self.rows[self.columns.clone()].fill(-i16::from(shape.height)),
        }
        for earlier in 0..turns.get() {
            let is_twin =
                !self.rules.lists_repeated_turns() && self.piece.shape(Turn::ALL[earlier]) == shape;
            self.twins[earlier] = if is_twin { self.reached[earlier].clone() } else { 0..0 };
        }
        self.reached[turns.get()] = self.columns.clone();
        (self.turns, self.begun) = (turns, self.begun + 1);
    }
}

impl Iterator for Candidates<'_> {
    type Item = Candidate;

    #[inline]
    fn next(&mut self) -> Option<Candidate> {
        loop {
            let Some(column) = self.columns.next() else {
                self.begin(Turn::new(self.begun)?);
                continue;
            };
            if self.twins.iter().any(|columns| columns.contains(&column)) {
                continue;
            }
            let (shape, row) = (self.piece.shape(self.turns), self.rows[column].into());
            if let found @ Some(_) =
                self.board.dropped(shape, Placement::new(self.turns, column), row)
            {
                return found;
            }
        }
    }
}

/// A stack no higher than this is in nobody's way: the piece has the candidates that it has on an
/// empty board of this size, and falls onto the stack from above.
pub(crate) fn clearance(rules: Rules, board: &Board, piece: &Piece) -> usize {
    let start = Falling::spawn(board, piece);
    let depth = |turns: Turn| {
        let (shape, at) = (piece.shape(turns), start.turned(piece, turns).position);
        match rules {
            Rules::Challenge => {
                let shifts =
                    at.column.max(board.width() as i32 - i32::from(shape.width) - at.column);
                // Each move costs a row, and the piece must not be resting before its second turn.
                at.row + i32::from(shape.height) + ([0, 1, 2, 1][turns.get()] + shifts).max(2)
            }
            Rules::Homework => shape.height.into(),
            Rules::Research => 0,
        }
    };
    board.height().saturating_sub(Turn::ALL.into_iter().map(depth).fold(0, i32::max) as usize)
}
