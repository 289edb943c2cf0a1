//! Awkward boards, pieces and orders, made from a seed.

use tetris_sdk::{Board, Order, Piece, PieceIndex, Rng, Rules, Setup, Turn};

/// Tries a property on the seeds below `cases`, and names the one on which it fails.
pub fn for_seeds(cases: u64, property: impl Fn(&mut Rng)) {
    struct Named(u64);
    impl Drop for Named {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("the property failed on the seed {}", self.0);
            }
        }
    }
    for seed in 0..cases {
        let _named = Named(seed);
        property(&mut Rng::new(seed));
    }
}

pub fn pick<T: Copy>(rng: &mut Rng, from: &[T]) -> T {
    from[rng.below(from.len())]
}

/// Width and height. Mostly small, and else near the end of a 16-, 32- or 64-bit word.
pub fn size(rng: &mut Rng) -> (usize, usize) {
    let edge = |rng: &mut Rng| {
        (pick(rng, &[16, 32, 58, 64, 64, 128, 192, 256]) - 2 + rng.below(5)).min(256)
    };
    match rng.below(200) {
        0 => (256, 256),
        1..15 => (edge(rng), 1 + rng.below(12)),
        15..75 => (1 + rng.below(9), edge(rng)),
        _ => (1 + rng.below(12), 1 + rng.below(24)),
    }
}

/// A ragged stack with no full row. Its top is often at the board's top, or at a word's end, and
/// a shaft down its whole height often makes rows easy to fill.
pub fn board(rng: &mut Rng, (width, height): (usize, usize)) -> Board {
    let mut board = Board::new(width, height).unwrap();
    let tops = [rng.below(height + 1), height, height / 64 * 64, height / 64 * 64];
    let top = pick(rng, &tops).saturating_sub(rng.below(6));
    let (percent, shaft) = (pick(rng, &[10, 40, 80, 100, 100]), rng.below(2 * width));
    let heights: Vec<_> = (0..width).map(|_| top.saturating_sub(rng.below(3))).collect();
    for level in 0..top {
        let gap = if shaft < width { shaft } else { rng.below(width) };
        for column in (0..width).filter(|&column| column != gap && level < heights[column]) {
            board.set(height - 1 - level, column, rng.below(100) < percent);
        }
    }
    board
}

/// Often disconnected or off centre, and never wider than `width` unturned.
pub fn piece(rng: &mut Rng, width: usize) -> Piece {
    loop {
        let piece = match rng.below(5) {
            0 => pick(rng, &Piece::tetrominoes()),
            1 => pick(rng, &["#", "##", "#/#/#", "#/#/#/#/#/#/#"]).parse().unwrap(),
            _ => {
                let (mut cells, side) = ([[false; 7]; 7], 1 + rng.below(7));
                let (top, left) = (rng.below(8 - side), rng.below(8 - side));
                for _ in 0..1 + rng.below(7) {
                    cells[top + rng.below(side)][left + rng.below(side)] = true;
                }
                Piece::from_box(cells).unwrap()
            }
        };
        if piece.shape(Turn::NONE).width() <= width {
            return piece;
        }
    }
}

pub fn setup(rng: &mut Rng, rules: Rules) -> Setup {
    let ((width, height), types) = (size(rng), pick(rng, &[1, 2, 2, 3, 3, 5, 7, 7, 18, 128]));
    Setup::new(rules, width, height, (0..types).map(|_| piece(rng, width)).collect()).unwrap()
}

pub fn order(rng: &mut Rng, types: usize) -> Order {
    match rng.below(3) {
        0 => Order::Uniform,
        1 => Order::Bag,
        _ => {
            let length = 1 + rng.below(9);
            Order::List((0..length).filter_map(|_| PieceIndex::new(rng.below(types))).collect())
        }
    }
}
