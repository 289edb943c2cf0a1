//! The referee: one game's state, moved on by answers. It knows nothing of the clock.

use crate::order::Dealer;
use crate::rules::named;
use crate::view::spawn;
use crate::{
    Board, Cells, Falling, Move, Order, PieceIndex, PlacePlayer, Placement, Position, Rules, Setup,
    Shape, TickPlayer, View, abi,
};

const EMPTY_BOARD_BONUS: u64 = 1000;

/// Why a game ended. The referee finds `ToppedOut`, `PieceLimit` and `IllegalPlacement`; the other
/// ends take a host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum End {
    /// The budget was spent.
    OutOfTime,
    /// The stack reached the top.
    ToppedOut,
    /// `max_pieces` pieces locked.
    PieceLimit,
    /// The contestant named a placement that the rules forbid.
    IllegalPlacement,
    /// The contestant died, or gave up with an error.
    Crashed,
    /// The contestant had to be stopped.
    Hung,
    /// In [versus](crate::versus), the opponent lost.
    Won,
}

impl End {
    /// Every kind of end.
    pub const ALL: &[Self] = &[
        Self::OutOfTime,
        Self::ToppedOut,
        Self::PieceLimit,
        Self::IllegalPlacement,
        Self::Crashed,
        Self::Hung,
        Self::Won,
    ];

    /// The name that results use.
    pub const fn name(self) -> &'static str {
        match self {
            Self::OutOfTime => "out_of_time",
            Self::ToppedOut => "topped_out",
            Self::PieceLimit => "piece_limit",
            Self::IllegalPlacement => "illegal_placement",
            Self::Crashed => "crashed",
            Self::Hung => "hung",
            Self::Won => "won",
        }
    }
}

named!(End, "an end");

/// A game's counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Score {
    /// Points earned.
    pub points: u64,
    /// Pieces locked.
    pub pieces: u64,
    /// Rows cleared.
    pub rows: u64,
    /// Answers applied.
    pub ticks: u64,
}

/// A piece that has just become part of the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lock {
    /// Its type.
    pub piece: PieceIndex,
    /// How it was turned.
    pub shape: Shape,
    /// Where it locked, before any row collapsed.
    pub position: Position,
    /// Bit 0 is the shape's lowest row.
    full: u8,
}

impl Lock {
    /// How many rows it cleared.
    #[inline]
    pub fn rows_cleared(&self) -> usize {
        self.full.count_ones() as usize
    }

    /// The rows that it cleared, from the top, numbered as they were before they collapsed.
    #[inline]
    pub fn cleared_rows(&self) -> impl Iterator<Item = usize> + use<> {
        let (mut full, bottom) = (self.full, self.position.row as usize + self.shape.height() - 1);
        std::iter::from_fn(move || {
            let highest = full.checked_ilog2()?;
            full ^= 1 << highest;
            Some(bottom - highest as usize)
        })
    }
}

/// One game under any rule set. Once it has [ended](Self::end), answers change nothing.
///
/// ```
/// use tetris_sdk::{Game, Move, Order, Rules, Setup};
///
/// let mut game = Game::new(&Setup::standard(Rules::Challenge), &Order::Uniform, 1);
/// assert!(game.tick(Move::Drop).is_none());
/// assert!(game.tick(Move::None).is_some(), "a resting piece locks");
/// assert_eq!((game.score().points, game.score().pieces), (20, 1));
/// ```
#[derive(Clone, Debug)]
pub struct Game {
    setup: Setup,
    board: Board,
    dealer: Dealer,
    piece: PieceIndex,
    next: PieceIndex,
    falling: Falling,
    is_new_piece: bool,
    score: Score,
    max_pieces: u64,
    end: Option<End>,
}

impl Game {
    /// A game on an empty board, with its first piece dealt.
    ///
    /// # Panics
    /// If `order` is a list that is empty, or names a type that `setup` lacks.
    pub fn new(setup: &Setup, order: &Order, seed: u64) -> Self {
        let game = Self {
            setup: setup.clone(),
            board: setup.empty_board(),
            dealer: Dealer::new(order, setup.pieces().len(), seed),
            piece: PieceIndex::default(),
            next: PieceIndex::default(),
            falling: Falling::default(),
            is_new_piece: true,
            score: Score::default(),
            max_pieces: u64::MAX,
            end: None,
        };
        game.resumed(setup.empty_board(), Score::default())
    }

    /// The same game, which ends once this many pieces have locked.
    pub fn with_max_pieces(mut self, max_pieces: u64) -> Self {
        self.max_pieces = max_pieces;
        if self.score.pieces >= max_pieces {
            self.end = Some(End::PieceLimit);
        }
        self
    }

    /// The same game, taken up at this board and score, as piece number `score.pieces` appears.
    ///
    /// # Panics
    /// If the board is not of this game's size.
    pub fn resumed(mut self, board: Board, score: Score) -> Self {
        assert_eq!(
            (board.width(), board.height()),
            (self.setup.width(), self.setup.height()),
            "the board's size"
        );
        (self.board, self.score, self.end) = (board, score, None);
        self.dealer.seek(score.pieces);
        self.next = self.dealer.deal();
        self.bring_next_piece();
        self
    }

    /// Replaces the piece that has just appeared, and the next one if it is given. This is for a
    /// host that deals the pieces itself, so that this game never holds the seed.
    ///
    /// ```
    /// use tetris_sdk::{Game, Order, PieceIndex, Rules, Setup};
    ///
    /// let mut game = Game::new(&Setup::standard(Rules::Challenge), &Order::Uniform, 0);
    /// game.deal(PieceIndex::new(1).unwrap(), PieceIndex::new(0));
    /// assert_eq!(game.view().piece().to_string(), "##/##");
    /// ```
    ///
    /// # Panics
    /// If the game lacks such a type.
    #[doc(hidden)]
    pub fn deal(&mut self, piece: PieceIndex, next: Option<PieceIndex>) {
        (self.piece, self.next, self.end) = (piece, next.unwrap_or(self.next), None);
        self.spawn_piece();
    }

    /// The settled cells.
    #[inline]
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The counts so far.
    #[inline]
    pub fn score(&self) -> Score {
        self.score
    }

    /// Why the game ended, if it has.
    #[inline]
    pub fn end(&self) -> Option<End> {
        self.end
    }

    /// What a contestant sees now, in an untimed game.
    #[inline]
    pub fn view(&self) -> View<'_> {
        View {
            setup: &self.setup,
            board: &self.board,
            piece: self.piece,
            next: self.setup.rules().shows_next_piece().then_some(self.next),
            falling: self.falling,
            is_new_piece: self.is_new_piece,
            points: self.score.points,
            time_to_go_ms: abi::UNTIMED as u64,
        }
    }

    /// Applies one move, and returns the lock if it brought one.
    ///
    /// # Panics
    /// Under any rules but `challenge`.
    #[inline]
    pub fn tick(&mut self, answer: Move) -> Option<Lock> {
        assert!(self.setup.rules().is_played_by_ticks(), "only the challenge is played by ticks");
        if self.end.is_some() {
            return None;
        }
        self.score.ticks += 1;
        self.is_new_piece = false;
        match self.falling.step(&self.board, self.setup.piece(self.piece), answer) {
            Ok(moved) => {
                if answer == Move::Drop {
                    self.score.points += (moved.position.row - self.falling.position.row) as u64;
                }
                self.falling = moved;
                None
            }
            Err(resting) => self.lock(resting),
        }
    }

    /// Whether a contestant may name this placement now. Under `challenge` the pilot may still
    /// fail to get there.
    #[inline]
    pub fn allows(&self, placement: Placement) -> bool {
        let shape = self.setup.piece(self.piece).shape(placement.turns);
        placement.column.saturating_add(shape.width()) <= self.board.width()
            && (!self.setup.rules().starts_on_board()
                || self.board.fits(shape, Position::new(0, placement.column as i32)))
    }

    /// Applies one placement; under `challenge`, as the pilot's ticks. Returns `None` if the piece
    /// did not lock, which ends the game.
    #[inline]
    pub fn place(&mut self, placement: Placement) -> Option<Lock> {
        if self.end.is_some() {
            return None;
        }
        if !self.allows(placement) {
            self.end = Some(End::IllegalPlacement);
            return None;
        }
        let shape = self.setup.piece(self.piece).shape(placement.turns);
        let row = match self.setup.rules() {
            Rules::Challenge => return self.pilot(placement),
            Rules::Homework => 0,
            Rules::Research => -i32::from(shape.height),
        };
        self.score.ticks += 1;
        let position = self.board.landing(shape, Position::new(row, placement.column as i32));
        self.lock(Falling { turns: placement.turns, position })
    }

    /// Drops the piece straight down from `start` and locks it, as one answer. This is for a person
    /// at the keyboard, who may slide a piece under an overhang; contestants cannot. Returns `None`
    /// if the piece did not lock, which ends the game.
    ///
    /// ```
    /// use tetris_sdk::{Falling, Game, Order, Position, Rules, Score, Setup, Turn};
    ///
    /// let setup = Setup::new(Rules::Research, 2, 3, vec!["#".parse()?])?;
    /// let mut game = Game::new(&setup, &Order::Bag, 1).resumed("#./../.#".parse()?, Score::default());
    /// game.drop_from(Falling { turns: Turn::NONE, position: Position::new(1, 0) });
    /// assert_eq!(game.score(), Score { points: 1, pieces: 1, rows: 1, ticks: 1 });
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    /// Under rules that are [played by ticks](Rules::is_played_by_ticks).
    #[doc(hidden)]
    pub fn drop_from(&mut self, start: Falling) -> Option<Lock> {
        assert!(!self.setup.rules().is_played_by_ticks(), "the challenge is played by ticks");
        if self.end.is_some() {
            return None;
        }
        let shape = self.setup.piece(self.piece).shape(start.turns);
        let Some(position) = self.board.rest(shape, start.position) else {
            self.end = Some(End::IllegalPlacement);
            return None;
        };
        self.score.ticks += 1;
        self.lock(Falling { turns: start.turns, position })
    }

    /// Lets a place-level player play to the end, untimed.
    pub fn play(&mut self, player: &mut impl PlacePlayer) -> Score {
        player.init(&self.setup);
        while self.end.is_none() {
            self.place(player.place(&self.view()));
        }
        self.score
    }

    /// Lets a tick-level player play to the end, untimed.
    ///
    /// # Panics
    /// Under any rules but `challenge`.
    pub fn play_ticks(&mut self, player: &mut impl TickPlayer) -> Score {
        player.init(&self.setup);
        while self.end.is_none() {
            self.tick(player.tetris(&self.view()));
        }
        self.score
    }

    /// Lets a [raw](abi::RawPlayer) player play to the end, untimed, and shows it what a host would.
    pub fn play_raw(&mut self, player: &mut impl abi::RawPlayer) -> Score {
        let mut cells = Cells::empty();
        cells.fill(&self.board, PieceIndex::default());
        player.init(&self.setup);
        while self.end.is_none() {
            let lock = if self.setup.rules().is_played_by_ticks() {
                let Falling { turns, position } = self.falling;
                let shape = self.setup.piece(self.piece).shape(turns);
                cells.draw(shape, position, Some(self.piece));
                let answer = player.tetris(&self.call(&cells));
                cells.draw(shape, position, None);
                self.tick(answer)
            } else {
                self.place(player.place(&self.call(&cells)))
            };
            if let Some(lock) = lock {
                cells.settle(&lock, &self.board);
            }
        }
        self.score
    }

    #[inline]
    fn call<'a>(&self, cells: &'a Cells) -> abi::Call<'a> {
        let View { piece, next, points, time_to_go_ms, .. } = self.view();
        abi::Call { cells, piece, next_piece: next, points, time_to_go_ms }
    }

    fn pilot(&mut self, goal: Placement) -> Option<Lock> {
        loop {
            let lock = self.tick(self.falling.steer(goal));
            if lock.is_some() || self.end.is_some() {
                return lock;
            }
        }
    }

    #[inline]
    fn lock(&mut self, resting: Falling) -> Option<Lock> {
        let Falling { turns, position } = resting;
        if position.row < 0 {
            (self.falling, self.end) = (resting, Some(End::ToppedOut));
            return None;
        }
        let shape = *self.setup.piece(self.piece).shape(turns);
        let lock =
            Lock { piece: self.piece, shape, position, full: self.board.lock(&shape, position) };
        let rows = lock.rows_cleared() as u64;
        self.score.pieces += 1;
        self.score.rows += rows;
        self.score.points += match self.setup.rules() {
            Rules::Challenge => {
                50 * rows * (rows + 1) + EMPTY_BOARD_BONUS * u64::from(self.board.max_height() == 0)
            }
            Rules::Homework => 1,
            Rules::Research => rows,
        };
        self.bring_next_piece();
        Some(lock)
    }

    #[inline]
    fn bring_next_piece(&mut self) {
        (self.piece, self.next) = (self.next, self.dealer.deal());
        self.spawn_piece();
    }

    #[inline]
    fn spawn_piece(&mut self) {
        let (rules, piece) = (self.setup.rules(), self.setup.piece(self.piece));
        (self.falling, self.is_new_piece) = (spawn(rules, &self.board, piece), true);
        if self.score.pieces >= self.max_pieces {
            self.end = Some(End::PieceLimit);
        } else if rules.starts_on_board()
            && !self.board.fits(piece.shape(self.falling.turns), self.falling.position)
        {
            self.end = Some(End::ToppedOut);
        }
    }
}
