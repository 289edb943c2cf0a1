//! The moves that take a piece to its place, kept so that a tick only has to read the next one.

use tetris_sdk::{Board, Falling, Move, Piece, PieceIndex, Placement, Setup, Turn};

#[derive(Clone, Debug, Default)]
pub(super) struct Routes {
    /// Lists of moves, each closed by `None`: those of `known`, and then one for this piece alone.
    moves: Vec<Option<Move>>,
    kept: usize,
    /// The next move to give.
    at: usize,
    /// By piece type, column and turns; worked out when first wanted.
    known: Vec<Option<Route>>,
    width: usize,
}

/// A way to a placement through open air.
#[derive(Clone, Copy, Debug, Default)]
struct Route {
    start: u32,
    /// It holds for any stack that is lower than this.
    altitude: u16,
}

impl Routes {
    pub(super) fn new(setup: &Setup) -> Self {
        let width = setup.width();
        Self {
            known: vec![None; setup.pieces().len() * width * Turn::ALL.len()],
            width,
            ..Self::default()
        }
    }

    /// `None` once the piece has locked.
    #[inline]
    pub(super) fn next_move(&mut self) -> Option<Move> {
        let answer = (*self.moves.get(self.at)?)?;
        self.at += 1;
        Some(answer)
    }

    /// Sets off above a stack this high, if that is sure to get there.
    #[inline]
    pub(super) fn fly(
        &mut self,
        setup: &Setup,
        piece: PieceIndex,
        goal: Placement,
        stack: usize,
    ) -> bool {
        let index = (piece.get() * self.width + goal.column) * Turn::ALL.len() + goal.turns.get();
        let route = self.known[index].unwrap_or_else(|| self.learn(setup, piece, goal, index));
        let is_clear = stack < route.altitude.into();
        if is_clear {
            self.at = route.start as usize;
        }
        is_clear
    }

    /// Sets off as the pilot would.
    pub(super) fn steer(&mut self, board: &Board, piece: &Piece, goal: Placement) {
        self.follow(flight(board, piece, goal).map(|(_, answer)| answer));
    }

    /// Sets off by these moves, the last of which locks the piece.
    pub(super) fn follow(&mut self, moves: impl IntoIterator<Item = Move>) {
        self.moves.truncate(self.kept);
        self.moves.extend(moves.into_iter().map(Some).chain([None]));
        self.at = self.kept;
    }

    /// Of turns that look alike, one may leave the piece nearer to its column and save a tick.
    #[cold]
    fn learn(&mut self, setup: &Setup, piece: PieceIndex, goal: Placement, index: usize) -> Route {
        let (empty, piece) = (setup.empty_board(), setup.piece(piece));
        let twins =
            Turn::ALL.into_iter().filter(|&turns| piece.shape(turns) == piece.shape(goal.turns));
        let flights = twins.filter_map(|turns| {
            let flight: Vec<_> =
                flight(&empty, piece, Placement::new(turns, goal.column)).collect();
            let drop = flight.iter().position(|&(_, answer)| answer == Move::Drop)?;
            let bottom =
                |(at, _): &(Falling, Move)| at.position.row + piece.shape(at.turns).height() as i32;
            let lowest = flight[..=drop].iter().map(bottom).fold(0, i32::max);
            Some((flight, empty.height() as u16 - lowest as u16))
        });
        let mut route = Route::default();
        if let Some((flight, altitude)) = flights.min_by_key(|(flight, _)| flight.len()) {
            route = Route { start: self.kept as u32, altitude };
            self.follow(flight.into_iter().map(|(_, answer)| answer));
            self.kept = self.moves.len();
        }
        *self.known[index].insert(route)
    }
}

/// Where the pilot has the piece at each tick, and what it answers.
fn flight(board: &Board, piece: &Piece, goal: Placement) -> impl Iterator<Item = (Falling, Move)> {
    let step = move |at: &Falling| at.step(board, piece, at.steer(goal)).ok();
    std::iter::successors(Some(Falling::spawn(board, piece)), step)
        .map(move |at| (at, at.steer(goal)))
}
