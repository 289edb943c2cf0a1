//! An evolution strategy: it tries random changes and their opposites in short games, and moves
//! towards whichever earned more.

use tetris_sdk::{Rng, Rules, Setup, Simd};

use crate::curves;
use crate::tables::Policy;
use crate::tables::costs::{Costs, MODES};
use crate::tables::field::{Field, MAX_HEIGHT};

/// The points that the champion could earn in the time of one tick.
const TICK_COST: f32 = 6.0;
/// The points that are charged for a piece that leaves the stack at each height. They stand for
/// the time that looking ahead takes, and for the risk of topping out.
const HEIGHT_COSTS: [f32; 16] =
    [0., 0., 0., 0., 1., 4., 12., 35., 90., 220., 450., 750., 2500., 2500., 2500., 2500.];
const PIECES_PER_TRIAL: u64 = 5000;
const REPORTS: u64 = 10;

pub struct Settings {
    pub seed: u64,
    /// The number of pairs of trials.
    pub steps: u64,
    /// The size of a trial's change to each number.
    pub spread: f32,
    pub rate: f32,
    /// A factor on the costs of a high stack.
    pub caution: f32,
}

/// The totals of a game. A stack that outgrows the tables is replaced by an empty one.
#[derive(Default)]
pub struct Tally {
    pub pieces: u64,
    pub points: u64,
    pub ticks: u64,
    /// The pieces that left the stack at each height.
    pub heights: [u64; 16],
}

impl Tally {
    fn fitness(&self, caution: f32) -> f32 {
        let costs = self.heights.iter().zip(HEIGHT_COSTS).map(|(&count, cost)| count as f32 * cost);
        let cost = TICK_COST * self.ticks as f32 + caution * costs.sum::<f32>();
        (self.points as f32 - cost) / self.pieces as f32
    }
}

fn play(policy: &Policy, costs: &[Costs; MODES], pieces: u64, seed: u64) -> Tally {
    // The two games are independent, so the processor overlaps them.
    let mut games = [(Field::default(), 0); 2];
    let (mut rng, mut tally) = (Rng::new(seed), Tally { pieces, ..Tally::default() });
    for count in 0..pieces as usize {
        let (field, next) = &mut games[count % 2];
        let piece = std::mem::replace(next, rng.below(policy.moves.len()));
        let played = policy.play(costs, field, [piece, *next]);
        let (cleared, ticks) = (u64::from(played.cleared), policy.moves[piece].ticks[played.lane]);
        // The piece falls a row in every tick but the last two, and only the rest is its drop.
        let drop = 22_u8.saturating_sub(ticks + played.rest);
        tally.points += 50 * cleared * (cleared + 1) + u64::from(drop);
        tally.ticks += u64::from(ticks);
        tally.heights[usize::from(field.max_height)] += 1;
        if field.max_height > MAX_HEIGHT {
            *field = Field::default();
        }
    }
    tally
}

/// The tables whose numbers differ from the initial ones by `changes`, a third for each mode.
fn tables(changes: &[f32]) -> [Costs; MODES] {
    let mut changes = changes.iter();
    std::array::from_fn(|_| curves::costs(|initial| initial + changes.next().unwrap_or(&0.0)))
}

pub fn train(settings: &Settings, mut report: impl FnMut(u64, &Tally)) -> [Costs; MODES] {
    let policy = Policy::new(&Setup::standard(Rules::Challenge), Simd::current());
    let mut count = 0;
    curves::costs(|initial| {
        count += 1;
        initial
    });
    let (mut rng, mut changes) = (Rng::new(settings.seed), vec![0.0; MODES * count]);
    let mut usual_gain = 10.0;
    for step in 1..=settings.steps {
        // A direction has a part that all modes share, because most of what is good holds in each.
        let mut sign = || if rng.below(2) == 0 { 1.0 } else { -1.0 };
        let shared: Vec<f32> = (0..count).map(|_| sign()).collect();
        let direction = shared.iter().cycle().take(changes.len());
        let direction: Vec<f32> = direction.map(|shared| 0.6 * shared + 0.8 * sign()).collect();
        let moved = |by: f32| -> Vec<f32> {
            changes.iter().zip(&direction).map(|(change, step)| change + by * step).collect()
        };
        let seed = rng.next_u64();
        let [forward, back] = [settings.spread, -settings.spread].map(|by| {
            play(&policy, &tables(&moved(by)), PIECES_PER_TRIAL, seed).fitness(settings.caution)
        });
        usual_gain += 0.01 * ((forward - back).abs() - usual_gain);
        let rate = settings.rate * (1.02 - step as f32 / settings.steps as f32);
        changes = moved(rate * ((forward - back) / usual_gain).clamp(-2.0, 2.0));
        if step % settings.steps.div_ceil(REPORTS) == 0 {
            report(step, &play(&policy, &tables(&changes), 25 * settings.steps, 0));
        }
    }
    tables(&changes)
}
