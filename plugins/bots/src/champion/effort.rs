//! How long to think about a piece.
//!
//! The score is the pieces that are played before either the time or the room runs out. So the work
//! grows geometrically with the stack: from one ranking on a low stack, to a fixed share of the time
//! that is left on a full one. The stack then settles at the height whose work just holds it. Pieces
//! that no work can hold get an even share of the time from the start.

use tetris_sdk::{Rng, Setup};

use super::params::Params;
use super::search::Search;
use super::stack::Stack;

/// A game without a clock is played as if it always had this many milliseconds left.
const UNTIMED_MS: u64 = 100;
/// Nor does more time than this make the search any deeper.
const MAX_MS: u64 = 20_000;
/// A piece may take this long even at the very end, so that the time runs out before the room.
const LAST_WORK: f32 = 50_000.0;
/// A taller board is no reason to let the stack grow: every row of it costs a point a piece.
const MAX_ROOM: f32 = 36.0;
/// The trial games stop after filling the board this often.
const TRIAL_BOARDS: f32 = 6.0;

#[derive(Clone, Debug)]
pub struct Effort {
    params: Params,
    /// The heights at which the work starts to grow, and at which it is greatest.
    calm: f32,
    full: f32,
    room: f32,
    least_work: f32,
    /// How many pieces the best play is expected to last, once that has been estimated.
    lifetime: Option<f32>,
    /// Below this danger the cheapest drop is played at once.
    greedy_below: f32,
}

/// About how high the stack can be before pieces no longer get to the walls.
pub fn room(setup: &Setup) -> usize {
    let lost = if setup.rules().is_played_by_ticks() { setup.width() / 2 } else { 2 };
    setup.height().saturating_sub(lost).max(setup.height() / 3)
}

impl Effort {
    pub fn new(setup: &Setup, params: &Params, search: &Search) -> Self {
        let full = (room(setup) as f32).min(MAX_ROOM) * params.full_height;
        Self {
            params: params.clone(),
            calm: full * params.calm_height,
            full,
            room: room(setup) as f32,
            least_work: search.least_work(),
            lifetime: None,
            greedy_below: f32::MIN,
        }
    }

    /// Holes count beside the height, because they keep the stack from coming down.
    #[inline(always)]
    fn danger(&self, stack: &Stack) -> f32 {
        let holed_rows =
            if stack.holed_rows == 0 { 0.0 } else { stack.holed_rows.count_ones() as f32 };
        let (height, p) = ((stack.base + stack.max_height) as f32, &self.params);
        let of_ceiling = self.full - (self.full - self.calm) * (self.room - height) / p.headroom;
        of_ceiling.max(height * (1.0 - p.hole_danger) + holed_rows * p.hole_danger)
    }

    #[inline(always)]
    pub fn is_calm(&self, stack: &Stack) -> bool {
        self.danger(stack) <= self.greedy_below
    }

    /// In nanoseconds. `pieces` have been played so far.
    pub fn work(
        &mut self,
        stack: &Stack,
        search: &mut Search,
        time_to_go_ms: u64,
        pieces: u64,
    ) -> f32 {
        if self.params.work > 0.0 {
            return self.params.work.min(1e9);
        }
        let is_timed = time_to_go_ms != tetris_sdk::abi::UNTIMED as u64;
        let left = 1e6
            * (if is_timed { time_to_go_ms.min(MAX_MS) } else { UNTIMED_MS } as f32 - 0.9).max(0.0);
        let lifetime = *self.lifetime.get_or_insert_with(|| {
            let (lifetime, holed_rows) =
                try_cheapest_drops(search, stack.columns.len(), self.full, left, &self.params);
            self.calm = (self.calm + self.params.ease / (1.0 + holed_rows * holed_rows / 4.0))
                .min(0.6 * self.full);
            lifetime
        });
        // The longer a game has gone, the more often it will be in danger again.
        let reserve = self.params.reserve + self.params.reserve_per_piece * pieces as f32;
        let most = (left / reserve.max(4.0)).max(LAST_WORK.min(left / 2.0));
        let danger = ((self.danger(stack) - self.calm) / (self.full - self.calm)).clamp(0.0, 1.0);
        let for_danger =
            self.least_work * (most / self.least_work).powf(danger.powf(self.params.steepness));
        // A game that has outlived the estimate is likely to go on for a good while.
        let even_share = left
            / lifetime
                .max(self.params.outliving * pieces as f32 * (1.0 + pieces as f32 / lifetime));
        self.greedy_below = if even_share < 2.0 * self.least_work { self.calm } else { f32::MIN };
        let upkeep =
            self.least_work * (1.0 + self.params.upkeep * (self.danger(stack) - self.calm));
        for_danger.max(even_share).max(upkeep).min(most)
    }
}

/// Plays the cheapest drops on an empty board. The more boards of cells that takes to top out, the
/// more thinking gains, and the gain is geometric. Returns how many pieces the best play is expected to
/// last, and the mean number of rows with holes.
fn try_cheapest_drops(
    search: &mut Search,
    width: usize,
    height: f32,
    time: f32,
    params: &Params,
) -> (f32, f32) {
    let types = search.forms.len();
    let cells = search.forms.iter().map(|forms| forms[0].shape.cells().count()).sum::<usize>()
        as f32
        / types as f32;
    let per_board = (width as f32 * height / cells).max(1.0);
    let (mut rng, mut stack, mut games) = (Rng::new(1), Stack::new(width), 0);
    let pieces = (8.0 * TRIAL_BOARDS * per_board).min(time / 500.0 / search.least_work()) as usize;
    let mut holed_rows = 0;
    for _ in 0..pieces {
        holed_rows += stack.holed_rows.count_ones();
        if search.play_greedily(&mut stack, rng.below(types), 0, u16::MAX).is_none()
            || stack.max_height as f32 > height + 4.0
        {
            (stack, games) = (Stack::new(width), games + 1);
        }
    }
    let mean = pieces as f32 / games as f32;
    let lifetime =
        if games == 0 { f32::MAX } else { mean * (params.gain * mean / per_board).min(40.0).exp() };
    (lifetime, holed_rows as f32 / pieces.max(1) as f32)
}
