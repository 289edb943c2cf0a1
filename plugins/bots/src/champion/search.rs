//! Looking ahead: at the next piece, and then at every piece that may follow it.

use std::hint::select_unpredictable;

use tetris_sdk::reach::Reach;
use tetris_sdk::{
    Board, Evaluator, Falling, Feature, Features, Move, Piece, PieceIndex, Rated, Setup, Weights,
};

/// The number of this piece's placements that are searched in danger.
const IN_DANGER: usize = 4;
/// The same for this piece and the next in peril. A wider search was not measurably safer.
const IN_PERIL: [usize; 2] = [4, 3];
/// A board does not show how it was made. Unless an earlier piece's height counts for more than the
/// last one's, the search puts it high up to leave the low place for the last.
const EARLIER_LANDING: f32 = 3.0;
const EARLIER_ROW: f32 = 5.0;
/// The rating of a top-out: far below any other, but a small risk of it still beats a large one.
const LOST: f32 = -3000.0;

/// Where one piece locks, and how that rates.
#[derive(Clone, Copy, Debug)]
struct Choice {
    at: Falling,
    rating: f32,
}

impl From<Rated> for Choice {
    #[inline]
    fn from(Rated { placement, landing, rating, .. }: Rated) -> Self {
        Self { at: Falling { turns: placement.turns, position: landing }, rating }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Search {
    setup: Setup,
    evaluator: Evaluator,
    /// Scratch space, for this piece and for the next.
    boards: [Board; 2],
    choices: [Vec<Choice>; 2],
}

/// How far to look.
#[derive(Clone, Copy, Debug)]
pub(super) struct Horizon<'a> {
    pub(super) next: Option<PieceIndex>,
    /// Whether the search continues past the next piece.
    pub(super) in_peril: bool,
    /// A placement of this piece that rates this much below the best is not searched.
    pub(super) margin: f32,
    pub(super) weights: &'a Weights,
}

impl Search {
    pub(super) fn new(setup: &Setup) -> Self {
        Self {
            setup: setup.clone(),
            evaluator: Evaluator::new(setup),
            boards: [setup.empty_board(), setup.empty_board()],
            choices: Default::default(),
        }
    }

    /// The best candidate for this piece alone; `None` if all top out.
    #[inline]
    pub(super) fn greedy(
        &mut self,
        board: &Board,
        piece: PieceIndex,
        weights: &Weights,
    ) -> Option<Falling> {
        self.evaluator.best(board, piece, weights).map(|best| Choice::from(best).at)
    }

    /// The candidate that leads to the best; `None` if all top out.
    pub(super) fn place(
        &mut self,
        board: &Board,
        piece: PieceIndex,
        horizon: Horizon,
    ) -> Option<Falling> {
        list(&mut self.evaluator, board, piece, horizon.weights, &mut self.choices[0]);
        self.choose(board, piece, horizon)
    }

    /// The moves to the best of all landings, those under overhangs included.
    pub(super) fn slide(
        &mut self,
        board: &Board,
        index: PieceIndex,
        horizon: Horizon,
    ) -> Option<Vec<Move>> {
        let piece = *self.setup.piece(index);
        let reach = Reach::new(board, &piece, Falling::spawn(board, &piece));
        self.choices[0].clear();
        for &at in reach.landings().iter().filter(|at| at.position.row >= 0) {
            let features = Features::after(board, piece.shape(at.turns), at.position);
            self.choices[0].push(Choice { at, rating: horizon.weights.rate(&features) });
        }
        reach.moves(self.choose(board, index, horizon)?)
    }

    fn choose(&mut self, board: &Board, piece: PieceIndex, horizon: Horizon) -> Option<Falling> {
        keep_close(&mut self.choices[0], horizon.margin);
        if let [only] = self.choices[0][..] {
            return Some(only.at);
        }
        keep_best(&mut self.choices[0], if horizon.in_peril { IN_PERIL[0] } else { IN_DANGER });
        let mut best: Option<Choice> = None;
        for index in 0..self.choices[0].len() {
            let at = self.choices[0][index].at;
            let played =
                play(board, self.setup.piece(piece), at, horizon.weights, &mut self.boards[0]);
            let rating = played + self.future_rating(horizon);
            if best.is_none_or(|best| rating > best.rating) {
                best = Some(Choice { at, rating });
            }
        }
        best.map(|best| best.at)
    }

    /// The best rating that later pieces can reach from the first scratch board.
    fn future_rating(&mut self, horizon: Horizon) -> f32 {
        let Horizon { next, weights, .. } = horizon;
        let Self { setup, evaluator, boards: [board, after], choices: [_, replies] } = self;
        let Some(next) = next else { return average(setup, evaluator, board, weights) };
        if !horizon.in_peril {
            return best_rating(evaluator, board, next, weights);
        }
        list(evaluator, board, next, weights, replies);
        keep_best(replies, IN_PERIL[1]);
        let ratings = replies.iter().map(|reply| {
            play(board, setup.piece(next), reply.at, weights, after)
                + average(setup, evaluator, after, weights)
        });
        ratings.reduce(f32::max).unwrap_or(2.0 * LOST)
    }
}

/// Makes `after` the board that the move leaves, and rates what that board does not show of it.
fn play(board: &Board, piece: &Piece, at: Falling, weights: &Weights, after: &mut Board) -> f32 {
    let shape = piece.shape(at.turns);
    after.clone_from(board);
    let rows = after.drop_piece(shape, at.position) as f32;
    let landing = board.height() as f32 - at.position.row as f32 - shape.height() as f32 / 2.0;
    EARLIER_LANDING * landing * weights.get(Feature::LandingHeight) + EARLIER_ROW * rows
}

fn list(
    evaluator: &mut Evaluator,
    board: &Board,
    piece: PieceIndex,
    weights: &Weights,
    choices: &mut Vec<Choice>,
) {
    choices.clear();
    choices.extend(evaluator.rate_all(board, piece, weights).map(Choice::from));
}

/// Keeps the best choice, and those within the margin of it.
fn keep_close(choices: &mut Vec<Choice>, margin: f32) {
    let higher =
        |most: f32, choice: &Choice| if choice.rating > most { choice.rating } else { most };
    let least = choices.iter().fold(f32::NEG_INFINITY, higher) - margin.max(0.0);
    // Unlike `retain`, this has no branch to mispredict.
    let mut kept = 0;
    for index in 0..choices.len() {
        choices[kept] = choices[index];
        kept += 1 - usize::from(choices[index].rating < least);
    }
    choices.truncate(kept);
}

/// Keeps the `count` best choices, the best first.
fn keep_best(choices: &mut Vec<Choice>, count: usize) {
    for kept in 0..count.min(choices.len()) {
        let mut best = (kept, choices[kept].rating);
        for (index, choice) in choices.iter().enumerate().skip(kept) {
            best = select_unpredictable(choice.rating > best.1, (index, choice.rating), best);
        }
        choices.swap(kept, best.0);
    }
    choices.truncate(count);
}

fn best_rating(
    evaluator: &mut Evaluator,
    board: &Board,
    piece: PieceIndex,
    weights: &Weights,
) -> f32 {
    evaluator.best(board, piece, weights).map_or(LOST, |best| best.rating)
}

/// The mean, over the piece types, of the best that each can do.
fn average(setup: &Setup, evaluator: &mut Evaluator, board: &Board, weights: &Weights) -> f32 {
    let types = (0..setup.pieces().len()).filter_map(PieceIndex::new);
    let total: f32 = types.map(|piece| best_rating(evaluator, board, piece, weights)).sum();
    total / setup.pieces().len() as f32
}
