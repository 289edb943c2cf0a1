//! What each part of the SDK costs, on positions from real games.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use tetris_sdk::reach::Reach;
use tetris_sdk::{
    Cells, Evaluator, Feature, Features, Game, Linear, Order, Piece, PieceIndex, PlacePlayer,
    Placement, Rules, Setup, Weights, versus,
};

fn dt10() -> Weights {
    let weights = [-2.18, 2.42, -2.17, -3.31, 0.95, -2.22, -0.81, -9.65, 1.27];
    Weights::new(Feature::ALL.iter().copied().zip(weights))
}

fn setup(rules: Rules, width: usize, height: usize) -> Setup {
    Setup::new(rules, width, height, Piece::tetrominoes()).unwrap()
}

/// A game as each piece appears, with the answer of `dt10`. Thousands of positions are too many
/// for the branch predictor to learn.
fn positions(setup: &Setup, pieces: u64) -> Vec<(Game, Placement)> {
    let mut game = Game::new(setup, &Order::Uniform, 2).with_max_pieces(pieces);
    let (mut player, mut positions) = (Linear::new(dt10()), Vec::new());
    while game.end().is_none() {
        let placement = player.place(&game.view());
        positions.push((game.clone(), placement));
        game.place(placement);
    }
    positions
}

/// Times `work` on one position after another.
fn cycle<T>(
    bencher: &mut criterion::Bencher,
    positions: &[(Game, Placement)],
    mut work: impl FnMut(&Game) -> T,
) {
    let mut positions = positions.iter().cycle();
    bencher.iter(|| positions.next().map(|(game, _)| work(game)));
}

fn evaluator(criterion: &mut Criterion) {
    let (mut group, weights) = (criterion.benchmark_group("evaluator"), dt10());
    for (rules, width, height) in
        [(Rules::Research, 10, 10), (Rules::Research, 10, 20), (Rules::Challenge, 10, 10)]
    {
        let (setup, name) = (setup(rules, width, height), format!("{rules} {width}x{height}"));
        let positions = positions(&setup, 8000);
        for (path, mut evaluator) in Evaluator::each_path(&setup) {
            group.bench_function(BenchmarkId::new(path, &name), |bencher| {
                cycle(bencher, &positions, |game| {
                    evaluator.best(game.board(), game.view().piece_index(), &weights)
                });
            });
        }
        group.bench_function(BenchmarkId::new("one at a time", &name), |bencher| {
            cycle(bencher, &positions, |game| {
                game.view().choose(|it| {
                    weights.rate(&Features::after(game.board(), &it.shape, it.landing)).into()
                })
            });
        });
    }
    let standard = Setup::standard(Rules::Challenge);
    group.bench_function("first piece", |bencher| {
        let board = standard.empty_board();
        bencher.iter(|| Evaluator::new(&standard).best(&board, PieceIndex::default(), &weights));
    });
}

/// An element is one column of one placement, so a throughput that does not fall with the size
/// shows that a piece costs no more than its placements times the width.
fn growth(criterion: &mut Criterion) {
    let (mut group, weights) = (criterion.benchmark_group("growth"), dt10());
    for side in [16, 32, 64, 128, 256] {
        let setup = setup(Rules::Research, side, side);
        let positions = positions(&setup, 1000);
        let placements: usize =
            positions.iter().map(|(game, _)| game.view().candidates().count()).sum();
        group.throughput(Throughput::Elements((placements * side / positions.len()) as u64));
        for (path, mut evaluator) in Evaluator::each_path(&setup) {
            group.bench_function(BenchmarkId::new(path, side), |bencher| {
                cycle(bencher, &positions, |game| {
                    evaluator.best(game.board(), game.view().piece_index(), &weights)
                });
            });
        }
    }
}

/// An element is a piece.
fn referee(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("referee");
    for &rules in Rules::ALL {
        let positions = positions(&Setup::standard(rules), 20_000);
        group.throughput(Throughput::Elements(positions.len() as u64));
        group.bench_function(BenchmarkId::new("place", rules), |bencher| {
            bencher.iter(|| {
                let mut game = positions[0].0.clone();
                positions.iter().for_each(|&(_, placement)| _ = black_box(game.place(placement)));
            });
        });
    }
    let positions = positions(&Setup::standard(Rules::Challenge), 20_000);
    group.bench_function("tick with cells", |bencher| {
        bencher.iter(|| {
            let (mut game, mut cells) = (positions[0].0.clone(), Cells::empty());
            while let Some(&(_, goal)) = positions.get(game.score().pieces as usize) {
                let (view, at) = (game.view(), game.view().falling());
                let shape = view.piece().shape(at.turns);
                cells.draw(shape, at.position, Some(view.piece_index()));
                black_box(&mut cells).draw(shape, at.position, None);
                if let Some(lock) = game.tick(at.steer(goal)) {
                    cells.settle(&lock, game.board());
                }
            }
        });
    });
}

fn board(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("board");
    let positions = positions(&Setup::standard(Rules::Challenge), 8000);
    for &rules in Rules::ALL {
        group.bench_function(BenchmarkId::new("candidates", rules), |bencher| {
            cycle(bencher, &positions, |game| {
                game.board().candidates(rules, game.view().piece()).map(black_box).count()
            });
        });
    }
    group.bench_function("reach", |bencher| {
        cycle(bencher, &positions, |game| {
            Reach::new(game.board(), game.view().piece(), game.view().falling()).landings().len()
        })
    });
    group.bench_function("features", |bencher| {
        cycle(bencher, &positions, |game| Features::of(game.board()))
    });
    group.bench_function("read cells", |bencher| {
        let (mut board, mut cells) = (positions[100].0.board().clone(), Cells::empty());
        cells.fill(&board, PieceIndex::default());
        bencher.iter(|| black_box(&cells).read_into(black_box(&mut board)));
    });
}

/// All moves of one piece, on boards with holes and overhangs.
fn versus_moves(criterion: &mut Criterion) {
    let mut views = Vec::new();
    for seed in 0..100 {
        let mut game = versus::Game::new(seed);
        while !game.is_over() {
            let view = game.view(0);
            let lowest = view.choose(|it| -it.features.landing_height);
            game.turn([Some(lowest); 2]);
            views.push(view);
        }
    }
    criterion.bench_function("versus moves", |bencher| {
        let mut views = views.iter().cycle();
        bencher.iter(|| views.next().map(|view| view.field.board.moves(view.piece)));
    });
}

criterion_group!(benches, evaluator, growth, referee, board, versus_moves);
criterion_main!(benches);
