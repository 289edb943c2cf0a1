//! A game that a person plays.

use std::time::Duration;

use tetris_engine::position::Pose;
use tetris_sdk::{Board, End, Falling, Game, Lock, Move, Position, Score};

use super::scene::{Picture, Scene};

/// The time for a row starts at the first of these, and approaches the second.
const SLOWEST: Duration = Duration::from_millis(700);
const FASTEST: Duration = Duration::from_millis(70);
const SPEED_UP: f64 = 0.99;

/// A question that the homework's game has for one of the student's methods.
#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    IsLegalPosition(Board, Pose),
    CollapseRows(Board),
}

pub struct ManualGame {
    /// As the active piece appeared, which is where a contestant takes over.
    scene: Scene,
    /// Ahead of `scene` by this piece's ticks.
    game: Game,
    falling: Falling,
    /// Those of the last move.
    calls: Vec<Call>,
}

impl ManualGame {
    pub fn new(scene: Scene) -> Self {
        Self::in_mid_fall(scene.game.clone(), scene)
    }

    /// `game` is the scene's, some ticks later.
    pub fn in_mid_fall(game: Game, scene: Scene) -> Self {
        Self { scene, falling: game.view().falling(), game, calls: Vec::new() }
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn calls(&self) -> &[Call] {
        &self.calls
    }

    pub fn score(&self) -> Score {
        self.game.score()
    }

    pub fn end(&self) -> Option<End> {
        self.game.end()
    }

    /// How long the active piece takes to fall a row.
    pub fn row_time(&self) -> Duration {
        FASTEST + (SLOWEST - FASTEST).mul_f64(SPEED_UP.powf(self.score().pieces as f64))
    }

    /// `Move::None` lets the piece fall a row. Says whether the wait for the next row starts again.
    pub fn make(&mut self, wanted: Move) -> bool {
        self.calls.clear();
        if self.end().is_some() {
            return false;
        }
        if self.game.view().setup().rules().is_played_by_ticks() {
            let lock = self.game.tick(wanted);
            self.follow_referee(lock);
            return true;
        }
        let Falling { mut turns, position } = self.falling;
        match wanted {
            Move::Left => _ = self.try_shift(0, -1),
            Move::Right => _ = self.try_shift(0, 1),
            // At worst, the fourth turn brings it back to where it is.
            Move::Clockwise | Move::CounterClockwise => loop {
                let is_clockwise = wanted == Move::Clockwise;
                turns = if is_clockwise { turns.clockwise() } else { turns.counter_clockwise() };
                if self.try_move(Falling { turns, position }) {
                    break;
                }
            },
            Move::None if self.try_shift(1, 0) => {}
            Move::None => self.lock(),
            Move::Drop => {
                while self.try_shift(1, 0) {}
                self.lock();
            }
        }
        matches!(wanted, Move::None | Move::Drop)
    }

    pub fn picture(&self) -> Picture<'_> {
        let piece = Pose::new(&self.game, self.falling);
        Picture {
            stack: &self.scene.stack,
            game: self.game.clone(),
            piece: (self.end() != Some(End::PieceLimit)).then_some(piece),
            landing: self.end().is_none().then(|| self.landing()),
        }
    }

    /// Brings the scene and the piece up to date after an answer.
    fn follow_referee(&mut self, lock: Option<Lock>) {
        if let Some(lock) = lock {
            self.scene.stack.settle(lock.piece, lock.into());
            self.scene.game = self.game.clone();
        }
        self.falling = self.game.view().falling();
    }

    fn lock(&mut self) {
        let mut filled = self.game.board().clone();
        let lock = self.game.drop_from(self.falling);
        self.follow_referee(lock);
        if let Some(Lock { shape, position, .. }) = lock {
            filled.add_piece(&shape, position);
            self.calls.push(Call::CollapseRows(filled));
            // The game goes on only if the new piece is legal where it appears.
            self.try_move(self.falling);
        }
    }

    fn try_shift(&mut self, rows: i32, columns: i32) -> bool {
        let Position { row, column } = self.falling.position;
        let position = Position::new(row + rows, column + columns);
        self.try_move(Falling { position, ..self.falling })
    }

    /// Says whether the piece fits there.
    fn try_move(&mut self, to: Falling) -> bool {
        let (board, pose) = (self.game.board(), Pose::new(&self.game, to));
        self.calls.push(Call::IsLegalPosition(board.clone(), pose));
        let fits = board.fits(&pose.shape, pose.position);
        if fits {
            self.falling = to;
        }
        fits
    }

    fn landing(&self) -> Pose {
        let Pose { shape, position } = Pose::new(&self.game, self.falling);
        Pose { shape, position: self.game.board().landing(&shape, position) }
    }
}

#[cfg(test)]
mod tests {
    use tetris_sdk::{Board, Order, Placement, Rng, Rules, Setup, Turn};

    use super::super::scene::Cell;
    use super::*;

    fn manual(rules: Rules, board: &str, piece: &str) -> ManualGame {
        let board: Board = board.parse().unwrap();
        let setup = Setup::new(rules, board.width(), board.height(), vec![piece.parse().unwrap()]);
        let game = Game::new(&setup.unwrap(), &Order::Uniform, 1);
        ManualGame::new(Scene::new(game.resumed(board, Score::default())))
    }

    fn after(mut manual: ManualGame, moves: &[Move]) -> ManualGame {
        moves.iter().for_each(|&wanted| _ = manual.make(wanted));
        manual
    }

    #[test]
    fn a_turn_keeps_the_top_left_cell_and_goes_on_until_it_is_legal() {
        let free =
            after(manual(Rules::Homework, "...../...../.....", ".#./###"), &[Move::Clockwise]);
        assert_eq!(free.falling, Falling { turns: Turn::ALL[1], position: Position::new(0, 1) });
        let low = after(manual(Rules::Homework, "...../.....", ".#./###"), &[Move::Clockwise]);
        assert_eq!(low.falling, Falling { turns: Turn::ALL[2], position: Position::new(0, 1) });
        let stuck = after(manual(Rules::Homework, "#.#/...", ".#./###"), &[Move::Clockwise]);
        assert_eq!(stuck.falling.turns, Turn::NONE);
    }

    #[test]
    fn a_piece_can_be_slid_under_another_and_clear_its_row() {
        let moves = [Move::None, Move::None, Move::Left, Move::Left, Move::None];
        let manual = after(manual(Rules::Homework, ".../#../..#", "#"), &moves);
        assert_eq!(*manual.game.board(), ".../#../#.#".parse().unwrap());
        let manual = after(manual, &[Move::Drop]);
        assert_eq!(*manual.game.board(), ".../.../#..".parse().unwrap());
        assert_eq!(manual.score(), Score { points: 2, pieces: 2, rows: 1, ticks: 2 });
    }

    #[test]
    fn under_challenge_every_move_is_a_tick() {
        let start = ManualGame::new(Scene::new(
            tetris_engine::model::spec::Scenario::standard(Rules::Challenge).game(1),
        ));
        let manual = after(start, &[Move::Left, Move::Left, Move::Drop]);
        assert_eq!(manual.score(), Score { points: 18, pieces: 0, rows: 0, ticks: 3 });
        assert_eq!(manual.scene().game.score(), Score::default());
        assert_eq!(after(manual, &[Move::None]).scene().game.score().pieces, 1);
    }

    #[test]
    fn straight_drops_score_and_end_as_the_referee_says() {
        for (seed, rules) in (0..60).zip([Rules::Homework, Rules::Research].into_iter().cycle()) {
            let pieces = ["##", "#/#", "##/#."].map(|drawing| drawing.parse().unwrap()).to_vec();
            let setup = Setup::new(rules, 4, 8, pieces).unwrap();
            let mut referee = Game::new(&setup, &Order::Bag, seed).with_max_pieces(25);
            let (mut manual, mut rng) =
                (ManualGame::new(Scene::new(referee.clone())), Rng::new(seed));
            while referee.end().is_none() {
                manual.make([Move::Left, Move::Right, Move::Clockwise][rng.below(3)]);
                let Falling { turns, position } = manual.falling;
                let locked = referee.place(Placement::new(turns, position.column as usize));
                manual.make(Move::Drop);
                assert_eq!((manual.game.board(), manual.end()), (referee.board(), referee.end()));
                assert!(locked.is_none() || manual.score() == referee.score());
                for (row, column) in (0..8).flat_map(|row| (0..4).map(move |column| (row, column)))
                {
                    let is_coloured = manual.scene.stack.get(row, column) != Some(Cell::Empty);
                    assert_eq!(is_coloured, referee.board().is_filled(row as _, column as _));
                }
            }
        }
    }

    #[test]
    fn each_piece_is_slightly_faster_than_the_last() {
        let mut manual = manual(Rules::Homework, "./.", "#");
        for _ in 0..500 {
            let before = manual.row_time();
            manual.make(Move::Drop);
            assert!((before.mul_f64(0.98)..before).contains(&manual.row_time()));
        }
    }
}
