//! Learns the champion's costs and weights by an evolution strategy, and prints them.
//!
//! Games that are lost are too few to learn from. So the stack here never tops out: a row that
//! passes the limit pushes the lowest row out, and the number of such rows is minimised.

// The champion's private modules are included whole, and only their search is used here.
#![allow(dead_code)]

#[path = "../src/champion/bytes.rs"]
mod bytes;
#[path = "../src/params.rs"]
mod macros;
#[path = "../src/champion/params.rs"]
mod params;
#[path = "../src/champion/ranking.rs"]
mod ranking;
#[path = "../src/champion/search.rs"]
mod search;
#[path = "../src/champion/shapes.rs"]
mod shapes;
#[path = "../src/champion/stack.rs"]
mod stack;
#[path = "../src/champion/value.rs"]
mod value;

use macros::params;
use params::Params;
use search::Search;
use stack::Stack;
use tetris_sdk::{Piece, Rng, Rules, Setup, Simd};

/// The first param that is learned. Those before it trade time for points, which this cannot see.
const FIRST: &str = "drop_step_1";
const PAIRS: usize = 12;
/// The width, the height limit, the pieces, the work for each piece and the number of pieces. A
/// number stands for a random set with that seed.
const SCENARIOS: [(usize, usize, &str, f32, usize); 15] = [
    (7, 10, "tetrominoes", 0.0, 3000),
    (11, 7, "tetrominoes", 0.0, 3000),
    (30, 6, "tetrominoes", 0.0, 3000),
    (28, 16, "pentominoes", 0.0, 3000),
    (14, 14, "1", 0.0, 3000),
    (18, 16, "2", 0.0, 3000),
    (5, 10, "tetrominoes", 1200.0, 1000),
    (8, 7, "tetrominoes", 1200.0, 1000),
    (12, 16, "pentominoes", 1500.0, 1000),
    (15, 18, "pentominoes", 2500.0, 1000),
    (22, 14, "pentominoes", 1000.0, 1000),
    (10, 14, "3", 1500.0, 800),
    (14, 18, "4", 1500.0, 800),
    (19, 20, "5", 1500.0, 800),
    (12, 16, "6", 1500.0, 800),
];

fn pieces(name: &str) -> Vec<Piece> {
    let Ok(seed) = name.parse::<u64>() else {
        return if name == "tetrominoes" { Piece::tetrominoes() } else { Piece::pentominoes() };
    };
    let mut rng = Rng::new(seed);
    let piece = |index| {
        // In every second set, some pieces have cells that do not touch.
        let (mut cells, stride) =
            (vec![(3_usize, 3_usize)], if seed % 2 == 0 && index % 4 == 0 { 2 } else { 1 });
        let count = 3 + rng.below(4) - 2 * (stride - 1);
        while cells.len() < count.max(2) {
            let (row, column) = cells[rng.below(cells.len())];
            let cell = [
                (row + stride, column),
                (row.wrapping_sub(1), column),
                (row, column + stride),
                (row, column.wrapping_sub(stride)),
            ][rng.below(4)];
            cells.extend(
                Some(cell).filter(|cell| cell.0 < 7 && cell.1 < 7 && !cells.contains(cell)),
            );
        }
        Piece::from_box(std::array::from_fn(|row| {
            std::array::from_fn(|column| cells.contains(&(row, column)))
        }))
        .expect("it has cells")
    };
    (0..8).map(piece).collect()
}

/// The logarithm of each scenario's rows that were pushed out, with a little for a high stack.
fn losses(params: &Params, setups: &[Setup], seed: u64) -> Vec<f64> {
    let loss =
        |(setup, (width, limit, _, work, count)): (&Setup, (usize, usize, &str, f32, usize))| {
            let mut search = Search::new(setup, params, limit, bytes::Cpu::new(Simd::current()));
            let (mut stack, mut rng, mut loss) = (Stack::new(width), Rng::new(seed), 0.5_f64);
            let (mut scratch, mut next) = ([stack.clone(), stack.clone()], 0);
            for _ in 0..count {
                let piece = std::mem::replace(&mut next, rng.below(setup.pieces().len()));
                if work == 0.0 {
                    search.play_greedily(&mut stack, piece, 0, u16::MAX);
                } else if let Some(spot) =
                    search.choose(&stack, [Some(piece), Some(next)], None, work, &mut scratch)
                {
                    search.play(&mut stack, piece, spot);
                }
                let excess = stack.max_height.saturating_sub(limit);
                loss += excess as f64 + 0.05 * (stack.max_height as f64 / limit as f64).powi(4);
                if excess > 0 {
                    let mut board = setup.empty_board();
                    for (column, cells) in stack.columns.iter().enumerate() {
                        (0..limit).for_each(|level| {
                            board.set(
                                setup.height() - 1 - level,
                                column,
                                cells >> (level + excess) & 1 == 1,
                            )
                        });
                    }
                    stack.read(&board);
                }
            }
            f64::ln(loss)
        };
    setups.iter().zip(SCENARIOS).map(loss).collect()
}

fn main() {
    let steps: usize = std::env::args()
        .nth(1)
        .map_or(300, |steps| steps.parse().expect("the argument is a number of steps"));
    let setup = |(width, _, name, _, _)| {
        Setup::new(Rules::Research, width, 50, pieces(name)).expect("the pieces fit")
    };
    let setups = SCENARIOS.map(setup);
    let (names, mut centre): (Vec<&str>, Vec<f64>) =
        params::default_params().into_iter().skip_while(|(name, _)| *name != FIRST).unzip();
    let params = |values: &[f64]| -> Params {
        let mut params = Params::default();
        names
            .iter()
            .zip(values)
            .for_each(|(name, value)| *params.by_name(name).expect("it is listed") = *value as f32);
        params
    };
    let (mut rng, mut momentum) = (Rng::new(1), vec![0.0_f64; centre.len()]);
    for step in 0..steps {
        let scales: Vec<f64> = centre.iter().map(|value: &f64| 0.25 * value.abs() + 0.5).collect();
        let draw = |_: usize| {
            (rng.next_u64(), Vec::from_iter(scales.iter().map(|_| [-1.0, 1.0][rng.below(2)])))
        };
        let pairs: Vec<(u64, Vec<f64>)> = (0..PAIRS).map(draw).collect();
        let side = |sign: f64| {
            let moved = |signs: &[f64]| {
                Vec::from_iter(
                    (0..signs.len()).map(|at| centre[at] + sign * signs[at] * scales[at]),
                )
            };
            Vec::from_iter(
                pairs.iter().map(|(seed, signs)| losses(&params(&moved(signs)), &setups, *seed)),
            )
        };
        let (up, down): (Vec<_>, Vec<_>) = std::thread::scope(|scope| {
            let up = scope.spawn(|| side(1.0));
            let down = side(-1.0);
            (up.join().expect("it does not panic"), down)
        });
        // Costs are learned where they alone choose, as well as where they only propose.
        let gain = |pair: usize, scenarios: usize| {
            (0..scenarios).map(|at| down[pair][at] - up[pair][at]).sum::<f64>()
        };
        let rate = 0.3 * (1.0 - step as f64 / steps as f64);
        for (at, name) in names.iter().enumerate() {
            let is_cost = name.starts_with("drop_");
            let gain =
                |pair| gain(pair, SCENARIOS.len()) - if is_cost { 0.0 } else { gain(pair, 6) };
            let slope =
                (0..PAIRS).map(|pair| gain(pair) * pairs[pair].1[at]).sum::<f64>() / PAIRS as f64;
            momentum[at] = 0.7 * momentum[at] + 0.3 * slope;
            centre[at] += rate * scales[at] * momentum[at].clamp(-2.0, 2.0);
            centre[at] = if is_cost { centre[at].max(0.0) } else { centre[at] };
        }
        if step % 25 == 0 {
            let mean = |at: usize| {
                (up.iter().chain(&down).map(|losses| losses[at]).sum::<f64>() / (2 * PAIRS) as f64)
                    .exp()
            };
            eprintln!("step {step}: {:.0?}", Vec::from_iter((0..SCENARIOS.len()).map(mean)));
        }
    }
    names.iter().zip(centre).for_each(|(name, value)| println!("    {name} = {value:.2},"));
}
