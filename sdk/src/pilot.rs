//! The pilot, which makes a tick-level player of a place-level one.

use std::cmp::Ordering;

use crate::{Falling, Move, PlacePlayer, Placement, Setup, TickPlayer, View};

impl Falling {
    /// The pilot's next move toward `goal`: turn first, then shift, then drop.
    ///
    /// ```
    /// use tetris_sdk::{Falling, Move, Placement, Position, Turn};
    ///
    /// let falling = Falling { turns: Turn::NONE, position: Position::new(0, 4) };
    /// assert_eq!(falling.steer(Placement::new(Turn::ALL[3], 0)), Move::CounterClockwise);
    /// assert_eq!(falling.steer(Placement::new(Turn::NONE, 0)), Move::Left);
    /// assert_eq!(falling.steer(Placement::new(Turn::NONE, 4)), Move::Drop);
    /// ```
    #[inline]
    pub fn steer(self, goal: Placement) -> Move {
        if self.turns.counter_clockwise() == goal.turns {
            return Move::CounterClockwise;
        }
        if self.turns != goal.turns {
            return Move::Clockwise;
        }
        match goal.column.cmp(&(self.position.column as usize)) {
            Ordering::Less => Move::Left,
            Ordering::Greater => Move::Right,
            Ordering::Equal => Move::Drop,
        }
    }
}

/// Asks a [`PlacePlayer`] once per piece, and steers the piece there.
///
/// The arena does this by itself for a contestant that has no `Tetris`. Export a `Pilot` for a
/// host that knows only the three functions of 2001.
///
/// ```
/// use tetris_sdk::{Feature, Game, Linear, Order, Pilot, Rules, Setup, Weights};
///
/// let mut player = Linear::new(Weights::new([(Feature::LandingHeight, -1.0)]));
/// let game = Game::new(&Setup::standard(Rules::Challenge), &Order::Bag, 1).with_max_pieces(10);
/// let by_placements = game.clone().play(&mut player);
/// assert_eq!(game.clone().play_ticks(&mut Pilot::new(player)), by_placements);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Pilot<P> {
    player: P,
    goal: Placement,
}

impl<P> Pilot<P> {
    /// A pilot for this player.
    pub fn new(player: P) -> Self {
        Self { player, goal: Placement::default() }
    }
}

impl<P: PlacePlayer> TickPlayer for Pilot<P> {
    fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        self.player.configure(key, value)
    }

    fn init(&mut self, setup: &Setup) {
        self.player.init(setup);
    }

    #[inline]
    fn tetris(&mut self, view: &View) -> Move {
        if view.is_new_piece() {
            self.goal = self.player.place(view);
        }
        view.falling().steer(self.goal)
    }
}
