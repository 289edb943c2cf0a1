//! An axis of a plot. Places on it are percentages, so that plots stretch and their text does not.

use serde_json::{Value, json};
use tetris_common::table::Cell;

/// Values that differ by more than this factor get a logarithmic axis.
const WIDE: f64 = 50.0;
const MAX_TICKS: f64 = 6.0;

#[derive(Clone, Debug)]
pub struct Axis {
    is_logarithmic: bool,
    /// Rising, from one end to the other.
    ticks: Vec<f64>,
}

impl Axis {
    /// From zero to a round number at or above `most`.
    pub fn linear(most: f64) -> Self {
        let most = if most > 0.0 { most } else { 1.0 };
        let power = 10f64.powf((most / MAX_TICKS).log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|factor| factor * power);
        let step = steps.into_iter().find(|step| most / step <= MAX_TICKS).unwrap_or(10.0 * power);
        let ticks = (0..=(most / step - 1e-9).ceil() as u32).map(|at| f64::from(at) * step);
        Self { is_logarithmic: false, ticks: ticks.collect() }
    }

    /// Logarithmic from `least` if that is far below `most`, and else linear.
    pub fn spanning(least: f64, most: f64) -> Self {
        if least <= 0.0 || most <= WIDE * least {
            return Self::linear(most);
        }
        let (low, high) = (least.log10().floor(), most.log10().ceil());
        let step = ((high - low) / (MAX_TICKS + 1.0)).ceil();
        let powers = (0..=((high - low) / step).ceil() as u32).map(|at| low + f64::from(at) * step);
        Self { is_logarithmic: true, ticks: powers.map(|power| 10f64.powf(power)).collect() }
    }

    /// From 0 to 100, to one decimal. A value beyond an end is put at that end.
    pub fn place(&self, value: f64) -> f64 {
        let (low, high) = (self.ticks[0], self.ticks[self.ticks.len() - 1]);
        let scaled = |value: f64| if self.is_logarithmic { value.ln() } else { value };
        let share = (scaled(value.clamp(low, high)) - scaled(low)) / (scaled(high) - scaled(low));
        (share * 1000.0).round() / 10.0
    }

    pub fn view(&self) -> Value {
        let ticks =
            self.ticks.iter().map(|&tick| json!({"at": self.place(tick), "label": brief(tick)}));
        json!({"is_logarithmic": self.is_logarithmic, "ticks": ticks.collect::<Vec<_>>()})
    }
}

/// Three significant digits, as in "0.25", "38.1" and "1.5M".
pub fn brief(value: f64) -> String {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (unit, suffix) =
        units.into_iter().find(|(unit, _)| value >= unit * 0.9995).unwrap_or((1.0, ""));
    let decimals = (2.0 - (value / unit).log10().floor()).clamp(0.0, 6.0) as usize;
    let digits = Cell::Number(value / unit, decimals).shown();
    let digits =
        if decimals > 0 { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
    format!("{digits}{suffix}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis) -> String {
        axis.ticks.iter().map(|&tick| brief(tick)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_and_reach_the_values() {
        assert_eq!(labels(&Axis::linear(0.0)), "0 0.2 0.4 0.6 0.8 1");
        assert_eq!(labels(&Axis::linear(100.0)), "0 20 40 60 80 100");
        assert_eq!(labels(&Axis::spanning(900.0, 2300.0)), "0 500 1k 1.5k 2k 2.5k");
        assert_eq!(labels(&Axis::spanning(0.3, 7000.0)), "0.1 1 10 100 1k 10k");
        assert_eq!(labels(&Axis::spanning(1.0, 2e8)), "1 100 10k 1M 100M 10G");
    }

    #[test]
    fn zero_is_at_the_start_of_a_logarithmic_axis() {
        let axis = Axis::spanning(1.0, 10_000.0);
        assert_eq!([0.0, 100.0, 1e9].map(|value| axis.place(value)), [0.0, 50.0, 100.0]);
    }
}
