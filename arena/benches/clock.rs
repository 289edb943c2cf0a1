//! What it costs to put one empty call on the clock, beside the system's own clock.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use tetris_player::{Clock, Counter};

fn empty_call(criterion: &mut Criterion) {
    let call: fn() -> u8 = black_box(|| 3);
    let mut group = criterion.benchmark_group("timing an empty call");
    let budget = tetris_player::Budget { game: Some(Duration::from_secs(3600)), piece: None };
    let mut clock = Clock::new(Counter::of_this_machine(), budget);
    group.bench_function("the arena's clock", |bencher| bencher.iter(|| clock.charge(call)));
    group.bench_function("clock_gettime", |bencher| {
        bencher.iter(|| {
            let start = Instant::now();
            (call(), start.elapsed())
        })
    });
}

criterion_group!(benches, empty_call);
criterion_main!(benches);
