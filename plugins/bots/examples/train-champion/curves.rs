//! Makes the cost tables from a short list of numbers, which is what the search changes.

use std::array::from_fn;

use crate::tables::costs::{Costs, LEVEL, MEASURES, Measure, Table};

/// The numbers behind one set of tables, read in order.
struct Reader<F>(F);

impl<F: FnMut(f32) -> f32> Reader<F> {
    /// A curve from 0 with these initial rises, the last of which repeats.
    fn rising(&mut self, initial: &[f32]) -> [f32; 16] {
        let (mut rises, mut rise, mut sum) = (initial.iter(), 0.0, 0.0);
        from_fn(|_| {
            let before = sum;
            rise = rises.next().map_or(rise, |&initial| self.0(initial));
            sum += rise;
            before
        })
    }

    /// A straight line. Its number counts for less, because it is multiplied by the index.
    fn line(&mut self, initial: f32) -> [f32; 16] {
        let slope = self.0(2.0 * initial) / 2.0;
        from_fn(|index| slope * index as f32)
    }

    fn offset(&mut self, curve: [f32; 16], initial: f32) -> [f32; 16] {
        let offset = self.0(initial);
        curve.map(|cost| cost + offset)
    }

    /// A curve over a step beside a wall: down into the wall's column, then up to it.
    fn wall(&mut self, is_left: bool) -> [f32; 16] {
        let (down, up) =
            (self.rising(&[4.0, 16.0, 22.0, 14.0, 14.0]), self.rising(&[0.0, 4.0, 6.0]));
        if is_left { by_step(up, down) } else { by_step(down, up) }
    }
}

fn by_step(falling: [f32; 16], rising: [f32; 16]) -> [f32; 16] {
    let level = usize::from(LEVEL);
    from_fn(|step| if step < level { falling[level - step] } else { rising[step - level] })
}

/// Only differences matter, so the lowest of the first `used` costs becomes 0.
fn table(curve: [f32; 16], used: usize) -> Table {
    let lowest = curve[..used].iter().copied().fold(f32::INFINITY, f32::min);
    curve.map(|cost| (cost - lowest + 0.5) as u8)
}

/// One set of tables. `number` is given each number's initial value, and returns the value to use.
pub fn costs(number: impl FnMut(f32) -> f32) -> Costs {
    let (mut read, mut costs) = (Reader(number), [[0; 16]; MEASURES]);
    let mut set = |measure: Measure, table: Table| costs[measure as usize] = table;

    let step = read.rising(&[5.0, 7.0, 8.0, 6.0]);
    set(Measure::Step, table(by_step(step, step), 12));
    for [left, right, well] in [
        [Measure::LeftStep, Measure::RightStep, Measure::Well],
        [Measure::LeftStepBeforeBar, Measure::RightStepBeforeBar, Measure::WellBeforeBar],
    ] {
        set(left, table(read.wall(true), 15));
        set(right, table(read.wall(false), 15));
        set(well, table(read.rising(&[2.0, 12.0, 20.0, 14.0]), 4));
    }
    let [flat, one, both, two] = [12.0, 6.0, 0.0, 2.0].map(&mut read.0);
    let variety = from_fn(|steps| {
        let has = |bits: usize| f32::from(steps & bits == bits);
        -(flat * has(1) + one * (has(2) + has(4)) + both * has(6) + two * has(8))
    });
    set(Measure::Variety, table(variety, 16));
    let mut next_fit = read.rising(&[2.0, 2.0, 2.0]);
    next_fit[15] = 2.0 * read.0(20.0);
    set(Measure::NextFit, table(next_fit, 6));

    set(Measure::Rest, table(read.rising(&[10.0, 10.0, 10.0, 10.0]), 6));
    set(Measure::ShapeHeight, table(read.line(4.0), 5));
    set(Measure::Ticks, table(read.line(1.0), 10));
    let (linear, square) = (read.line(0.0), read.line(0.0));
    set(Measure::Top, table(from_fn(|top| linear[top] + square[top] * top as f32 / 16.0), 12));
    set(Measure::Cleared, table(read.rising(&[-2.0, -8.0, -16.0, -24.0]), 5));
    set(Measure::GapCells, table(read.rising(&[20.0, 5.0, 5.0]), 1));
    let gap_rows = read.rising(&[25.0, 20.0]).map(|cost| 2.0 * cost);
    set(Measure::GapRows, table(gap_rows, 1));
    let [depth, rank] = [(); 2].map(|()| read.rising(&[-1.0, -1.0, 0.0]));
    for (measure, curve) in [(Measure::HoleDepth, depth), (Measure::HoleRank, rank)] {
        set(measure, read.offset(curve, 5.0).map(|cost| (cost + 0.5) as u8));
    }
    costs
}
