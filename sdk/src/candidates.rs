//! The placements that a place-level player can choose from.

use crate::{Board, Falling, Piece, Placement, Position, Rules, Shape, Turn, View};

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
}

impl Candidate {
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
    pub fn candidates<'a>(
        &'a self,
        rules: Rules,
        piece: &'a Piece,
    ) -> impl Iterator<Item = Candidate> + 'a {
        Turn::ALL.into_iter().flat_map(move |turns| {
            let shape = piece.shape(turns);
            let twins = Turn::ALL[..turns.get()]
                .iter()
                .filter(move |&&earlier| piece.shape(earlier) == shape);
            (0..(self.width() + 1).saturating_sub(shape.width())).filter_map(move |column| {
                let at = |turns| self.candidate(rules, piece, Placement::new(turns, column));
                let repeats =
                    rules != Rules::Homework && twins.clone().any(|&earlier| at(earlier).is_some());
                if repeats { None } else { at(turns) }
            })
        })
    }

    /// Where one placement leads; `None` if it is illegal, or if the pilot does not get there.
    #[inline]
    pub fn candidate(
        &self,
        rules: Rules,
        piece: &Piece,
        placement: Placement,
    ) -> Option<Candidate> {
        let shape = *piece.shape(placement.turns);
        let column = i32::try_from(placement.column).ok()?;
        let start = match rules {
            Rules::Challenge => self.piloted(piece, placement)?,
            Rules::Homework => Position::new(0, column),
            Rules::Research => Position::new(-i32::from(shape.height), column),
        };
        self.fits(&shape, start).then(|| {
            let landing = self.landing(&shape, start);
            let position = Position::new(start.row.max(0).min(landing.row), column);
            Candidate { placement, shape, position, landing }
        })
    }

    /// Where the pilot first has the piece turned as asked and in the column.
    fn piloted(&self, piece: &Piece, goal: Placement) -> Option<Position> {
        let arrived =
            |at: Falling| at.turns == goal.turns && at.position.column as usize == goal.column;
        let mut falling = Falling::spawn(self, piece);
        while !arrived(falling) {
            match falling.step(self, piece, falling.steer(goal)) {
                Ok(next) => falling = next,
                Err(locked) => return arrived(locked).then_some(locked.position),
            }
        }
        Some(falling.position)
    }
}
