//! The rules once more, cell by cell and with no thought of speed. It shares no logic with the SDK.

use tetris_sdk::{Board, End, Falling, Move, Order, Piece, Position, Rules, Score, Setup, Turn};

/// Each cell's piece type, row by row from the top.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid(pub Vec<Vec<Option<usize>>>);

impl Grid {
    /// Every filled cell gets the type 0.
    pub fn of(board: &Board) -> Self {
        let cell = |row, column| board.is_filled(row, column).then_some(0);
        let row = |row| (0..board.width()).map(|column| cell(row, column)).collect();
        Self((0..board.height()).map(row).collect())
    }

    pub fn to_board(&self) -> Board {
        let mut board = Board::new(self.width() as usize, self.height() as usize).unwrap();
        for (row, cells) in self.0.iter().enumerate() {
            for (column, cell) in cells.iter().enumerate() {
                board.set(row, column, cell.is_some());
            }
        }
        board
    }

    pub fn width(&self) -> i32 {
        self.0[0].len() as i32
    }

    pub fn height(&self) -> i32 {
        self.0.len() as i32
    }

    /// Walls and floor are solid; above the board is empty.
    pub fn is_solid(&self, row: i32, column: i32) -> bool {
        !(0..self.width()).contains(&column)
            || row >= self.height()
            || row >= 0 && self.0[row as usize][column as usize].is_some()
    }

    pub fn fits(&self, active: &Active) -> bool {
        active.cells().all(|(row, column)| !self.is_solid(row, column))
    }

    pub fn fall(&self, mut active: Active) -> Active {
        while self.fits(&active.moved(1, 0)) {
            active = active.moved(1, 0);
        }
        active
    }

    /// Leaves out the cells above the board.
    pub fn draw(&mut self, active: &Active, piece: usize) {
        for (row, column) in active.cells().filter(|&(row, _)| row >= 0) {
            self.0[row as usize][column as usize] = Some(piece);
        }
    }

    /// Returns the rows that were full.
    pub fn collapse(&mut self) -> Vec<usize> {
        let full: Vec<_> = (0..self.0.len()).filter(|&row| !self.0[row].contains(&None)).collect();
        for &row in &full {
            let width = self.0.remove(row).len();
            self.0.insert(0, vec![None; width]);
        }
        full
    }

    pub fn column_height(&self, column: i32) -> i32 {
        (0..self.height())
            .find(|&row| self.is_solid(row, column))
            .map_or(0, |row| self.height() - row)
    }

    pub fn max_height(&self) -> i32 {
        (0..self.width()).map(|column| self.column_height(column)).max().unwrap()
    }

    /// One tick of the challenge. Gives the piece afterwards, whether it locks, and the points.
    pub fn tick(&self, active: Active, answer: Move) -> (Active, bool, u64) {
        let resting = !self.fits(&active.moved(1, 0));
        let wanted = match answer {
            Move::Left => active.moved(0, -1),
            Move::Right => active.moved(0, 1),
            Move::Clockwise if !resting => active.turned(1),
            Move::CounterClockwise if !resting => active.turned(3),
            Move::Drop if !resting => {
                let landed = self.fall(active);
                return (landed, false, (landed.row - active.row) as u64);
            }
            _ => active,
        };
        let moved = if self.fits(&wanted) { wanted } else { active };
        if self.fits(&moved.moved(1, 0)) {
            (moved.moved(1, 0), false, 0)
        } else {
            (moved, resting, 0)
        }
    }

    /// Where the pilot has the piece after each tick, the start and the lock included.
    pub fn piloted(&self, piece: &Piece, turns: usize, column: i32) -> Vec<Active> {
        let (mut active, mut locks) = (self.spawn(piece), false);
        let mut path = vec![active];
        while !locks {
            (active, locks, _) = self.tick(active, active.pilot(turns, column));
            path.push(active);
        }
        path
    }

    /// Where a piece appears under the challenge.
    pub fn spawn(&self, piece: &Piece) -> Active {
        let mut active = Active::of(piece).moved(0, self.width() / 2 - 3);
        active = active.moved(-1 - active.bottom(), 0);
        while active.left() < 0 {
            active = active.moved(0, 1);
        }
        while active.right() >= self.width() {
            active = active.moved(0, -1);
        }
        active
    }
}

/// A 7x7 box, and where its top-left cell is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Active {
    /// Bit `7 * row + column`.
    mask: u64,
    pub turns: usize,
    row: i32,
    column: i32,
}

impl Active {
    pub fn of(piece: &Piece) -> Self {
        let cells = piece.to_box();
        let mask = (0..49).filter(|at| cells[at / 7][at % 7]).map(|at| 1 << at).sum();
        Self { mask, turns: 0, row: 0, column: 0 }
    }

    fn in_box(&self) -> impl Iterator<Item = (i32, i32)> + use<> {
        let mut left = self.mask;
        std::iter::from_fn(move || {
            let at = left.checked_ilog2()? as i32;
            left ^= 1 << at;
            Some((at / 7, at % 7))
        })
    }

    pub fn cells(&self) -> impl Iterator<Item = (i32, i32)> {
        self.in_box().map(|(row, column)| (self.row + row, self.column + column))
    }

    pub fn moved(self, rows: i32, columns: i32) -> Self {
        Self { row: self.row + rows, column: self.column + columns, ..self }
    }

    pub fn turned(mut self, turns: usize) -> Self {
        for _ in 0..turns {
            self.mask = self.in_box().map(|(row, column)| 1 << (7 * column + 6 - row)).sum();
        }
        Self { turns: (self.turns + turns) % 4, ..self }
    }

    /// Moved so that the top-left cell of its tight box is here.
    pub fn at(self, row: i32, column: i32) -> Self {
        self.moved(row - self.top(), column - self.left())
    }

    pub fn top(&self) -> i32 {
        self.cells().map(|cell| cell.0).min().unwrap()
    }

    pub fn bottom(&self) -> i32 {
        self.cells().map(|cell| cell.0).max().unwrap()
    }

    pub fn left(&self) -> i32 {
        self.cells().map(|cell| cell.1).min().unwrap()
    }

    pub fn right(&self) -> i32 {
        self.cells().map(|cell| cell.1).max().unwrap()
    }

    pub fn to_falling(self) -> Falling {
        Falling { turns: Turn::ALL[self.turns], position: Position::new(self.top(), self.left()) }
    }

    pub fn pilot(&self, turns: usize, column: i32) -> Move {
        match ((4 + turns - self.turns) % 4, column - self.left()) {
            (3, _) => Move::CounterClockwise,
            (1 | 2, _) => Move::Clockwise,
            (_, ..0) => Move::Left,
            (_, 0) => Move::Drop,
            (_, 1..) => Move::Right,
        }
    }
}

/// The first `count` pieces of a game.
pub fn deal(order: &Order, types: usize, mut state: u64, count: usize) -> Vec<usize> {
    let mut below = |bound: usize| {
        state = state.wrapping_add(0x9e3779b97f4a7c15);
        let mut z = state;
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58476d1ce4e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d049bb133111eb);
        ((u128::from(z ^ (z >> 31)) * bound as u128) >> 64) as usize
    };
    let mut dealt = Vec::new();
    while dealt.len() < count {
        match order {
            Order::Uniform => dealt.push(below(types)),
            Order::List(list) => dealt.extend(list.iter().map(|piece| piece.get())),
            _ => {
                let mut bag: Vec<_> = (0..types).collect();
                (1..types).rev().for_each(|last| bag.swap(last, below(last + 1)));
                dealt.extend(bag);
            }
        }
    }
    dealt.truncate(count);
    dealt
}

/// A whole game.
pub struct Referee {
    setup: Setup,
    dealt: Vec<usize>,
    max_pieces: u64,
    pub grid: Grid,
    pub active: Active,
    pub score: Score,
    pub end: Option<End>,
    /// By the last piece that locked.
    pub cleared: Vec<usize>,
}

impl Referee {
    pub fn new(setup: &Setup, order: &Order, seed: u64, board: &Board, max_pieces: u64) -> Self {
        let mut referee = Self {
            setup: setup.clone(),
            dealt: deal(order, setup.pieces().len(), seed, max_pieces as usize + 2),
            max_pieces,
            grid: Grid::of(board),
            active: Active::of(&setup.pieces()[0]),
            score: Score::default(),
            end: None,
            cleared: Vec::new(),
        };
        referee.bring_piece();
        referee
    }

    pub fn piece(&self) -> usize {
        self.dealt[self.score.pieces as usize]
    }

    pub fn next_piece(&self) -> Option<usize> {
        (self.setup.rules() != Rules::Research).then(|| self.dealt[self.score.pieces as usize + 1])
    }

    fn bring_piece(&mut self) {
        self.active = self.grid.spawn(&self.setup.pieces()[self.piece()]);
        if self.setup.rules() == Rules::Homework {
            let width = self.active.right() - self.active.left() + 1;
            self.active = self.active.at(0, (self.grid.width() - width) / 2);
        }
        if self.score.pieces == self.max_pieces {
            self.end = Some(End::PieceLimit);
        } else if !self.grid.fits(&self.active) {
            self.end = Some(End::ToppedOut);
        }
    }

    /// Says whether the piece's turn is over.
    pub fn tick(&mut self, answer: Move) -> bool {
        let (active, locks, points) = self.grid.tick(self.active, answer);
        self.active = active;
        self.score.ticks += 1;
        self.score.points += points;
        if locks {
            self.lock();
        }
        locks
    }

    pub fn place(&mut self, turns: usize, column: i32) {
        let row = if self.setup.rules() == Rules::Homework { 0 } else { -7 };
        let start = Active::of(&self.setup.pieces()[self.piece()]).turned(turns).at(row, column);
        if !self.grid.fits(&start) {
            self.end = Some(End::IllegalPlacement);
        } else if self.setup.rules() == Rules::Challenge {
            while !self.tick(self.active.pilot(turns, column)) {}
        } else {
            self.score.ticks += 1;
            self.active = self.grid.fall(start);
            self.lock();
        }
    }

    fn lock(&mut self) {
        if self.active.top() < 0 {
            self.end = Some(End::ToppedOut);
            return;
        }
        let piece = self.piece();
        self.grid.draw(&self.active, piece);
        self.cleared = self.grid.collapse();
        let rows = self.cleared.len() as u64;
        self.score.pieces += 1;
        self.score.rows += rows;
        self.score.points += match self.setup.rules() {
            Rules::Homework => 1,
            Rules::Research => rows,
            _ => {
                let is_empty = self.grid.0.iter().flatten().all(Option::is_none);
                (1..=rows).map(|row| 100 * row).sum::<u64>() + if is_empty { 1000 } else { 0 }
            }
        };
        self.bring_piece();
    }
}
