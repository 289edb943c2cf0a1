//! The referee: two players' state, moved on a turn at a time. It knows nothing of the clock.

use std::collections::VecDeque;
use std::time::Duration;

use super::{Clear, Field, Move, PREVIEWS, Piece, VersusPlayer, View, WIDTH};
use crate::order::Dealer;
use crate::{End, Order, Rng, abi};

/// One game. Once it [is over](Self::is_over), turns change nothing.
///
/// ```
/// use tetris_sdk::End;
/// use tetris_sdk::versus::Game;
///
/// let mut game = Game::new(1);
/// game.turn([game.view(0).moves().first().copied(), None]);
/// assert_eq!((game.winner(), game.end(1)), (Some(0), Some(End::IllegalPlacement)));
/// ```
#[derive(Clone, Debug)]
pub struct Game {
    sides: [Side; 2],
    turns: u64,
    max_turns: u64,
}

/// One player's counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    /// Pieces locked.
    pub pieces: u64,
    /// Rows cleared.
    pub rows: u64,
    /// The sum of its attacks, whether they cancelled garbage or sent it.
    pub attack: u64,
}

/// What one player's move has done in a turn.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lock {
    /// The move, as it was played.
    pub played: Move,
    /// Its rows and its attack.
    pub clear: Clear,
    /// The part of the attack that became the opponent's pending garbage.
    pub sent: u32,
    /// The hole of each garbage row that then rose. The last is the lowest row's.
    pub garbage: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Side {
    field: Field,
    dealer: Dealer,
    /// The current piece, and the previews.
    queue: VecDeque<Piece>,
    bag: Vec<Piece>,
    hold: Option<Piece>,
    /// The attacks that wait, the oldest first.
    pending: VecDeque<u32>,
    holes: Rng,
    totals: Totals,
    loss: Option<End>,
}

impl Side {
    fn refill(&mut self) {
        while self.queue.len() <= PREVIEWS {
            let piece = Piece::ALL[self.dealer.deal().get()];
            self.queue.push_back(piece);
            self.bag.retain(|&left| left != piece);
            if self.bag.is_empty() {
                self.bag = Piece::ALL.into();
            }
        }
    }

    fn lock(&mut self, played: Move) -> Lock {
        let current = self.queue.pop_front();
        if current != Some(played.location.piece)
            && std::mem::replace(&mut self.hold, current).is_none()
        {
            self.queue.pop_front();
        }
        self.refill();
        let clear = self.field.play(played);
        self.totals.pieces += 1;
        self.totals.rows += u64::from(clear.rows);
        self.totals.attack += u64::from(clear.attack);

        let mut sent = clear.attack;
        self.pending.retain_mut(|rows| {
            let cancelled = sent.min(*rows);
            (sent, *rows) = (sent - cancelled, *rows - cancelled);
            *rows > 0
        });
        let garbage = if clear.rows == 0 { self.draw_garbage() } else { Vec::new() };
        let overflowing = garbage.iter().filter(|&&hole| self.field.board.raise(hole)).count();
        if clear.tops_out || overflowing > 0 || self.field.board.spawn(self.queue[0]).is_none() {
            self.loss = Some(End::ToppedOut);
        }
        Lock { played, clear, sent, garbage }
    }

    fn draw_garbage(&mut self) -> Vec<usize> {
        let mut holes = Vec::new();
        for rows in self.pending.drain(..) {
            let mut hole = self.holes.below(WIDTH);
            for row in 0..rows {
                if row > 0 && self.holes.below(10) < 3 {
                    hole = (hole + 1 + self.holes.below(WIDTH - 1)) % WIDTH;
                }
                holes.push(hole);
            }
        }
        holes
    }
}

impl Game {
    /// The turns after which a game is a draw, unless another limit is set.
    pub const DEFAULT_MAX_TURNS: u64 = 1000;

    /// A game on two empty boards, whose seats are 0 and 1.
    pub fn new(seed: u64) -> Self {
        let mut streams = Rng::new(!seed);
        let side = |_| {
            let mut side = Side {
                field: Field::default(),
                dealer: Dealer::new(&Order::Bag, Piece::ALL.len(), seed),
                queue: VecDeque::new(),
                bag: Piece::ALL.into(),
                hold: None,
                pending: VecDeque::new(),
                holes: Rng::new(streams.next_u64()),
                totals: Totals::default(),
                loss: None,
            };
            side.refill();
            side
        };
        Self { sides: [0, 1].map(side), turns: 0, max_turns: Self::DEFAULT_MAX_TURNS }
    }

    /// The same game, which is a draw after this many turns.
    pub fn with_max_turns(self, max_turns: u64) -> Self {
        Self { max_turns, ..self }
    }

    /// What the player in this seat sees.
    pub fn view(&self, seat: usize) -> View {
        let (own, other) = (&self.sides[seat], &self.sides[1 - seat]);
        View {
            field: own.field,
            piece: own.queue[0],
            queue: own.queue.iter().skip(1).copied().collect(),
            hold: own.hold,
            bag: own.bag.clone(),
            pending: own.pending.iter().sum(),
            opponent: other.field,
            opponent_pending: other.pending.iter().sum(),
            time_to_go: Duration::from_millis(abi::UNTIMED as u64),
        }
    }

    /// Plays both seats' answers. A player with no answer, or with an illegal one, forfeits.
    pub fn turn(&mut self, answers: [Option<Move>; 2]) -> [Option<Lock>; 2] {
        if self.is_over() {
            return [None, None];
        }
        let locks = [0, 1].map(|seat| {
            let played = answers[seat].and_then(|answer| self.view(seat).legal(answer));
            if played.is_none() {
                self.sides[seat].loss = Some(End::IllegalPlacement);
            }
            played.map(|played| self.sides[seat].lock(played))
        });
        for (target, lock) in self.sides.iter_mut().rev().zip(&locks) {
            target.pending.extend(lock.iter().map(|lock| lock.sent).filter(|&sent| sent > 0));
        }
        self.turns += 1;
        locks
    }

    /// Plays to the end, with no clock.
    pub fn play(&mut self, mut players: [&mut dyn VersusPlayer; 2]) {
        while !self.is_over() {
            let answers = [0, 1].map(|seat| Some(players[seat].versus(&self.view(seat))));
            self.turn(answers);
        }
    }

    /// The number of turns played.
    pub fn turns(&self) -> u64 {
        self.turns
    }

    /// The counts of the player in this seat.
    pub fn totals(&self, seat: usize) -> Totals {
        self.sides[seat].totals
    }

    /// Whether a player has lost, or the last turn has been played.
    pub fn is_over(&self) -> bool {
        self.end(0).is_some()
    }

    /// How the game has ended for this seat. Any forfeit is an `IllegalPlacement` to the referee.
    pub fn end(&self, seat: usize) -> Option<End> {
        let won = self.sides[1 - seat].loss.map(|_| End::Won);
        self.sides[seat].loss.or(won).or((self.turns >= self.max_turns).then_some(End::PieceLimit))
    }

    /// The winner's seat. `None` for a draw, and for a game that goes on.
    pub fn winner(&self) -> Option<usize> {
        (0..2).find(|&seat| self.end(seat) == Some(End::Won))
    }
}
