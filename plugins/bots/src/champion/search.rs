//! Looks as far ahead as a given amount of work allows.
//!
//! The ranking proposes drops, and the valuer judges the stacks that they leave. With more work the
//! search tries the next piece too, and then plays on with pieces that could follow. Those trials
//! are the same for every line of play, and after each round the worse half of the lines is dropped.

use tetris_sdk::{Rng, Setup};

use super::bytes::{Bytes, Cpu, LANES, Task};
use super::params::Params;
use super::ranking::{Costs, Ranking};
use super::shapes::{self, Form, Spot};
use super::stack::{self, Cleared, Stack};
use super::value::Valuer;

const MAX_DROPS: usize = 24;
const MAX_LINES: usize = 24;

/// A placement, with its worth as the last move of a line and as an earlier one.
#[derive(Clone, Copy, Debug)]
struct Choice {
    spot: Spot,
    value: f32,
    played: f32,
}

/// This piece's placement, and the next one's if that is known.
#[derive(Clone, Copy, Debug)]
struct Line {
    first: Spot,
    second: Option<Spot>,
    played: f32,
    value: f32,
    /// The sum of its trials.
    total: f32,
}

#[derive(Clone, Debug)]
pub struct Search {
    /// For each piece type.
    pub forms: Vec<Vec<Form>>,
    cpu: Cpu,
    costs: Costs,
    valuer: Valuer,
    ranking: Ranking,
    params: Params,
    rng: Rng,
    /// About how many nanoseconds it takes to rank a piece's drops, and to judge one.
    rank_work: f32,
    judge_work: f32,
    /// Scratch space.
    columns: Vec<u64>,
    choices: Vec<Choice>,
}

/// Plays the cheapest drop, if it costs no more than this. The last `spared` columns are left alone.
/// With a limit on the cost, only the drops near the lowest column are tried.
pub struct Greedy<'a> {
    pub search: &'a mut Search,
    pub stack: &'a mut Stack,
    pub piece: usize,
    pub spared: usize,
    pub max_cost: u16,
}

impl Task for Greedy<'_> {
    type Output = Option<Spot>;

    #[inline(always)]
    fn run<B: Bytes>(self) -> Option<Spot> {
        let Self { search: Search { forms, costs, ranking, .. }, stack, piece, spared, max_cost } =
            self;
        ranking.fill::<B>(
            costs,
            stack,
            &forms[piece],
            stack.columns.len() - spared,
            max_cost < u16::MAX,
        );
        let (spot, cost) = ranking.peek(stack, &forms[piece])?;
        if cost > max_cost {
            return None;
        }
        stack.play(&forms[piece][usize::from(spot.form)], spot);
        Some(spot)
    }
}

/// Leaves in `choices` the given spots, or else the cheapest drops, each with its worth.
struct Judge<'a> {
    search: &'a mut Search,
    stack: &'a Stack,
    piece: usize,
    spots: Option<&'a [Spot]>,
    count: usize,
}

impl Task for Judge<'_> {
    type Output = ();

    #[inline(always)]
    fn run<B: Bytes>(self) {
        let Self { search, stack, piece, spots, count } = self;
        let Search { forms, costs, ranking, valuer, columns, choices, params, .. } = search;
        let (forms, mut limit) = (&forms[piece], f32::INFINITY);
        choices.clear();
        if spots.is_none() {
            ranking.fill::<B>(costs, stack, forms, stack.columns.len(), false);
        }
        for index in 0..count {
            let spot = match spots {
                Some(spots) => spots[index],
                None => match ranking.peek(stack, forms) {
                    Some((spot, cost)) if f32::from(cost) <= limit => {
                        limit = limit.min(f32::from(cost) + params.drop_margin * count as f32);
                        ranking.take(spot);
                        spot
                    }
                    _ => break,
                },
            };
            let form = &forms[usize::from(spot.form)];
            columns.copy_from_slice(&stack.columns);
            let [last, played] = valuer.of_move(form, spot, stack::lock(columns, form, spot));
            choices.push(Choice {
                spot,
                value: last + valuer.of_stack(columns, stack.base),
                played,
            });
        }
    }
}

struct Play<'a>(&'a mut Stack, &'a Form, Spot);

impl Task for Play<'_> {
    type Output = Cleared;

    #[inline(always)]
    fn run<B: Bytes>(self) -> Cleared {
        self.0.play(self.1, self.2)
    }
}

impl Search {
    /// `room` is the height at which pieces stop reaching the walls.
    pub fn new(setup: &Setup, params: &Params, room: usize, cpu: Cpu) -> Self {
        let (forms, width) = (
            Vec::from_iter(setup.pieces().iter().map(|it| shapes::forms(setup, it))),
            setup.width(),
        );
        Self {
            cpu,
            costs: Costs::new(params, &forms),
            valuer: Valuer::new(params, &forms, room),
            ranking: Ranking::new(width),
            params: params.clone(),
            rng: Rng::new(1),
            rank_work: 20.0 + 60.0 * width.div_ceil(LANES) as f32,
            judge_work: 30.0 + 4.0 * width as f32,
            forms,
            columns: vec![0; width],
            choices: Vec::new(),
        }
    }

    /// The work of playing the cheapest drop.
    pub fn least_work(&self) -> f32 {
        self.rank_work
    }

    #[inline(always)]
    pub fn play_greedily(
        &mut self,
        stack: &mut Stack,
        piece: usize,
        spared: usize,
        max_cost: u16,
    ) -> Option<Spot> {
        self.cpu.run(Greedy { search: self, stack, piece, spared, max_cost })
    }

    pub fn play(&self, stack: &mut Stack, piece: usize, spot: Spot) {
        self.cpu.run(Play(stack, &self.forms[piece][usize::from(spot.form)], spot));
    }

    #[inline(never)]
    fn judge(&mut self, stack: &Stack, piece: usize, spots: Option<&[Spot]>, count: usize) {
        self.cpu.run(Judge { search: self, stack, piece, spots, count });
    }

    /// The worth of one placement, without looking ahead.
    pub fn rate(&mut self, stack: &Stack, piece: usize, spot: Spot) -> f32 {
        self.judge(stack, piece, Some(&[spot]), 1);
        self.choices[0].value
    }

    fn best(&self) -> Option<Choice> {
        self.choices
            .iter()
            .copied()
            .reduce(|best, other| if other.value > best.value { other } else { best })
    }

    /// The best of `spots`, or else of the drops, after about `work` nanoseconds. `None` if every
    /// one tops out. `scratch` are stacks of the same width.
    pub fn choose(
        &mut self,
        stack: &Stack,
        [piece, next]: [Option<usize>; 2],
        spots: Option<&[Spot]>,
        work: f32,
        scratch: &mut [Stack; 2],
    ) -> Option<Spot> {
        let (piece, p) = (piece?, &self.params);
        let breadth = (work / self.judge_work).sqrt();
        let drops = ((p.first_drops * breadth) as usize).clamp(2, MAX_DROPS);
        let (kept, replies) = (
            ((p.kept_drops * breadth) as usize).min(12),
            ((p.next_drops * breadth) as usize).clamp(2, 8),
        );
        let margin = p.margin * breadth;
        self.judge(stack, piece, spots, spots.map_or(drops, <[_]>::len));
        let best = self.best()?;
        self.choices.retain(|choice| choice.value >= best.value - margin);
        if kept < 2 || self.choices.len() < 2 {
            return Some(best.spot);
        }
        self.choices.sort_by(|a, b| b.value.total_cmp(&a.value));
        let line = |first: &Choice| Line {
            first: first.spot,
            second: None,
            played: first.played,
            value: first.value,
            total: 0.0,
        };
        let mut lines: Vec<_> = self.choices.iter().take(kept).map(line).collect();
        let mut work = work - drops as f32 * self.judge_work;
        if let Some(next) = next {
            work -= lines.len() as f32 * (self.rank_work + replies as f32 * self.judge_work);
            for first in std::mem::take(&mut lines) {
                scratch[0].copy_from(stack);
                self.play(&mut scratch[0], piece, first.first);
                self.judge(&scratch[0], next, None, replies);
                let with = |reply: &Choice| Line {
                    second: Some(reply.spot),
                    played: first.played + reply.played,
                    value: first.played + reply.value,
                    ..first
                };
                lines.extend(self.choices.iter().map(with));
            }
            lines.sort_by(|a, b| b.value.total_cmp(&a.value));
        }
        let Some(&leader) = lines.first() else { return Some(best.spot) };
        lines.retain(|line| line.value >= leader.value - margin);
        self.try_lines(stack, [piece, next.unwrap_or(piece)], &mut lines, work, scratch);
        Some(lines.first().unwrap_or(&leader).first)
    }

    /// Puts the line that does best with the pieces that could follow first.
    fn try_lines(
        &mut self,
        stack: &Stack,
        pieces: [usize; 2],
        lines: &mut Vec<Line>,
        work: f32,
        [start, trial]: &mut [Stack; 2],
    ) {
        let (types, drops) =
            (self.forms.len(), (self.params.trial_drops as usize).clamp(1, MAX_DROPS));
        // How often a piece of every type can be tried.
        let sweeps =
            work / (self.rank_work + drops as f32 * self.judge_work) / types.min(32) as f32;
        lines.truncate(((self.params.lines * sweeps.max(0.0).sqrt()) as usize).clamp(1, MAX_LINES));
        if sweeps < 2.0 {
            return;
        }
        let depth = (1.0 + self.params.depth * (sweeps / 4.0).log2()).clamp(1.0, 12.0) as usize;
        let (rounds, mut tried) = (lines.len().next_power_of_two().ilog2().max(1) as f32, 0);
        while lines.iter().any(|line| line.first != lines[0].first) {
            let wanted =
                (sweeps / rounds / (lines.len() * depth) as f32).max(1.0) as usize * types.min(32);
            // Without depth, one trial of each type is exact.
            let (trials, seed) = (if depth == 1 { types } else { wanted }, self.rng.next_u64());
            for line in lines.iter_mut() {
                start.copy_from(stack);
                self.play(start, pieces[0], line.first);
                line.second.inspect(|&second| self.play(start, pieces[1], second));
                for index in tried..tried + trials {
                    let rng = &mut Rng::new(seed.wrapping_add(index as u64));
                    line.total +=
                        line.played + self.trial(start, trial, index % types, depth, drops, rng);
                }
            }
            tried += trials;
            lines.sort_by(|a, b| b.total.total_cmp(&a.total));
            lines.truncate(if depth == 1 { 1 } else { lines.len().div_ceil(2) });
        }
    }

    /// Plays `depth` pieces, of which all but the first are random.
    fn trial(
        &mut self,
        start: &Stack,
        stack: &mut Stack,
        mut piece: usize,
        depth: usize,
        drops: usize,
        rng: &mut Rng,
    ) -> f32 {
        let (mut played, mut value) = (0.0, 0.0);
        stack.copy_from(start);
        for done in 1..=depth {
            self.judge(stack, piece, None, drops);
            let Some(best) = self.best() else {
                return self.valuer.of_stack(&stack.columns, stack.base)
                    + played
                    + self.valuer.lost * (2.0 - done as f32 / depth as f32);
            };
            (played, value) = (played + best.played, played + best.value);
            if done < depth {
                self.play(stack, piece, best.spot);
                piece = rng.below(self.forms.len());
            }
        }
        value
    }
}
