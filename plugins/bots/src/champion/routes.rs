//! The moves that take a piece to its place, kept so that a tick only has to read the next one.

use tetris_sdk::{Board, Falling, Move, Piece, PieceIndex, Placement, Setup, Turn};

#[derive(Clone, Debug, Default)]
pub(super) struct Routes {
    /// What is left of a packed route. It comes before any listed move.
    packed: Packed,
    /// Lists of moves, each closed by `None`: those of `known`, and then one for this piece alone.
    moves: Vec<Option<Move>>,
    kept: usize,
    /// The next move to give.
    at: usize,
    /// By piece type, column and turns; computed on first use.
    known: Vec<Option<Route>>,
    width: usize,
}

/// A short route in one word, which a tick reads with a single load: four bits for each move, with
/// the top bit set, starting from the lowest.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Packed(u64);

impl Packed {
    #[inline]
    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// A way to a placement through open air.
#[derive(Clone, Copy, Debug, Default)]
struct Route {
    start: u32,
    /// The route is free above any stack that is lower than this.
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
        if !self.packed.is_empty() {
            return Some(self.start_packed(self.packed));
        }
        let answer = (*self.moves.get(self.at)?)?;
        self.at += 1;
        Some(answer)
    }

    /// Starts on a packed route, and returns its first move.
    #[inline(always)]
    pub(super) fn start_packed(&mut self, Packed(moves): Packed) -> Move {
        self.packed = Packed(moves >> 4);
        // Unlike an index into `Move::ALL`, this needs no load.
        match moves % 8 {
            1 => Move::Left,
            2 => Move::Right,
            3 => Move::Drop,
            4 => Move::Clockwise,
            5 => Move::CounterClockwise,
            _ => Move::None,
        }
    }

    /// Takes the whole route that was just started, which must have at most 16 moves.
    pub(super) fn pack(&mut self) -> Packed {
        let moves = std::iter::from_fn(|| self.next_move()).enumerate();
        Packed(moves.map(|(index, answer)| (8 | answer as u64) << (4 * index)).sum())
    }

    /// Starts on the direct route, if a stack of this height cannot block it.
    #[inline]
    pub(super) fn start_direct(
        &mut self,
        setup: &Setup,
        piece: PieceIndex,
        goal: Placement,
        stack: usize,
    ) -> bool {
        let index = (piece.get() * self.width + goal.column) * Turn::ALL.len() + goal.turns.get();
        let route =
            self.known[index].unwrap_or_else(|| self.find_direct(setup, piece, goal, index));
        let is_clear = stack < route.altitude.into();
        if is_clear {
            self.at = route.start as usize;
        }
        is_clear
    }

    /// Starts on the route that the pilot would take.
    pub(super) fn steer(&mut self, board: &Board, piece: &Piece, goal: Placement) {
        self.follow(path(board, piece, goal).map(|(_, answer)| answer));
    }

    /// Starts on these moves, the last of which locks the piece.
    pub(super) fn follow(&mut self, moves: impl IntoIterator<Item = Move>) {
        self.moves.truncate(self.kept);
        self.moves.extend(moves.into_iter().map(Some).chain([None]));
        self.at = self.kept;
    }

    /// Of turns that look alike, one may leave the piece nearer to its column and save a tick.
    #[cold]
    fn find_direct(
        &mut self,
        setup: &Setup,
        piece: PieceIndex,
        goal: Placement,
        index: usize,
    ) -> Route {
        let (empty, piece) = (setup.empty_board(), setup.piece(piece));
        let twins =
            Turn::ALL.into_iter().filter(|&turns| piece.shape(turns) == piece.shape(goal.turns));
        let paths = twins.filter_map(|turns| {
            let path: Vec<_> = path(&empty, piece, Placement::new(turns, goal.column)).collect();
            let drop = path.iter().position(|&(_, answer)| answer == Move::Drop)?;
            let bottom =
                |(at, _): &(Falling, Move)| at.position.row + piece.shape(at.turns).height() as i32;
            let lowest = path[..=drop].iter().map(bottom).fold(0, i32::max);
            Some((path, empty.height() as u16 - lowest as u16))
        });
        let mut route = Route::default();
        if let Some((path, altitude)) = paths.min_by_key(|(path, _)| path.len()) {
            route = Route { start: self.kept as u32, altitude };
            self.follow(path.into_iter().map(|(_, answer)| answer));
            self.kept = self.moves.len();
        }
        *self.known[index].insert(route)
    }
}

/// Where the pilot has the piece at each tick, and what it answers.
fn path(board: &Board, piece: &Piece, goal: Placement) -> impl Iterator<Item = (Falling, Move)> {
    let step = move |at: &Falling| at.step(board, piece, at.steer(goal)).ok();
    std::iter::successors(Some(Falling::spawn(board, piece)), step)
        .map(move |at| (at, at.steer(goal)))
}
