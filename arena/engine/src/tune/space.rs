//! Which params are searched, and how a point of the optimiser's becomes their values.

use std::str::FromStr;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tetris_common::{bad_input, text};
use tetris_player::Params;
use tetris_sdk::Feature;

const MAX_AXES: usize = 200;
/// Larger numbers are past what a 64-bit float counts exactly.
const LARGEST: f64 = 1e15;

/// One `--range`: `KEY`, or `KEY=LOW..HIGH`.
#[derive(Clone, Debug, PartialEq)]
pub struct Range {
    key: String,
    ends: Option<(f64, f64)>,
}

impl Range {
    pub fn is_for(&self, key: &str) -> bool {
        self.key.eq_ignore_ascii_case(key)
    }
}

impl FromStr for Range {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        const FORM: &str = "write KEY=LOW..HIGH, as in holes=-10..0, or KEY alone for any number";
        let (key, ends) = typed.split_once('=').map_or((typed, None), |(k, e)| (k, Some(e)));
        let read = |ends: &str| {
            // `0...5` could be up to 5 or up to .5.
            let (low, high) = ends.split_once("..").filter(|_| !ends.contains("..."))?;
            number(low).zip(number(high))
        };
        match (key.trim(), ends.map(|ends| read(ends).ok_or(FORM)).transpose()?) {
            ("", _) => Err(FORM.into()),
            (key, _) if key.starts_with("arena.") => Err("keys under `arena.` are reserved".into()),
            (_, Some((low, high))) if low >= high => Err("LOW must be less than HIGH".into()),
            (key, ends) => Ok(Self { key: key.into(), ends }),
        }
    }
}

/// What the user says of the space.
#[derive(Clone, Debug)]
pub struct SpaceOptions {
    /// If there are any, only these params are searched.
    pub ranges: Vec<Range>,
    /// The params that are left as they are.
    pub hold: Vec<String>,
    /// The params that get only whole numbers.
    pub whole: Vec<String>,
    /// The size of the first steps, as a share of a param's range or else of its value.
    pub spread: f64,
}

pub fn number(typed: &str) -> Option<f64> {
    typed.trim().parse().ok().filter(|number: &f64| number.abs() <= LARGEST)
}

/// One searched param. The optimiser's 0 is its start, and the optimiser's 1 is a step further.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    pub key: String,
    pub start: f64,
    step: f64,
    pub ends: Option<(f64, f64)>,
    pub is_whole: bool,
}

impl Axis {
    fn is_free_weight(&self) -> bool {
        self.key.parse::<Feature>().is_ok() && self.ends.is_none() && !self.is_whole
    }

    pub fn make_whole(&mut self) -> Result<()> {
        self.ends = self.ends.map(|(low, high)| (low.ceil(), high.floor()));
        if self.ends.is_some_and(|(low, high)| low > high) {
            return Err(bad_input!("the range of `{}` has no whole number; widen it", self.key));
        }
        // Smaller steps would all round to the start.
        (self.is_whole, self.step) = (true, self.step.max(1.0));
        Ok(())
    }

    /// A value as the contestant is given it, and as it is printed: what is pasted is what played.
    pub fn text(&self, value: f64) -> String {
        let (low, high) = self.ends.unwrap_or((-LARGEST, LARGEST));
        let decimals = if self.is_whole { 0.0 } else { (3.0 - self.step.log10().floor()).max(1.0) };
        let rounded = format!("{value:.*}", decimals as usize).parse().unwrap_or(value);
        // Adding zero turns -0 into 0. A script tells 2.0 from 2, so a fraction keeps its point.
        let value = rounded.clamp(low, high) + 0.0;
        if self.is_whole || value.fract() != 0.0 {
            value.to_string()
        } else {
            format!("{value:.1}")
        }
    }
}

/// The params that are searched, and those that every candidate is given as they are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Space {
    pub axes: Vec<Axis>,
    held: Params,
    /// Whether the axes are all of a linear controller's weights, so that only their ratios count.
    is_linear: bool,
}

impl Space {
    /// `defaults` are the numeric params that the contestant is known to have; `given` overrule them.
    pub fn new(defaults: &[(String, f64)], given: &Params, options: &SpaceOptions) -> Result<Self> {
        let mut starts: Vec<(&str, Option<f64>)> =
            defaults.iter().map(|(key, value)| (key.as_str(), Some(*value))).collect();
        for (key, value) in given {
            match starts.iter_mut().find(|start| start.0.eq_ignore_ascii_case(key)) {
                Some(start) => start.1 = number(value),
                None => starts.push((key, number(value))),
            }
        }
        let typical = typical_size(starts.iter().filter_map(|start| start.1));
        let axis = |key: &str, start: Option<f64>, ends: Option<(f64, f64)>| {
            let (start, size) = match ends {
                Some((low, high)) => {
                    (start.map_or(low.midpoint(high), |start| start.clamp(low, high)), high - low)
                }
                None => (start.unwrap_or(0.0), start.map_or(0.0, f64::abs).max(typical)),
            };
            Axis { key: key.into(), start, step: size * options.spread, ends, is_whole: false }
        };

        let mut axes: Vec<Axis> = Vec::new();
        for Range { key, ends } in &options.ranges {
            if axes.iter().any(|axis| axis.key.eq_ignore_ascii_case(key)) {
                return Err(bad_input!("--range names `{key}` twice; keep one"));
            }
            axes.push(match starts.iter().find(|start| start.0.eq_ignore_ascii_case(key)) {
                Some((_, None)) => return Err(bad_input!("the param `{key}` is not a number")),
                Some(&(key, start)) => axis(key, start, *ends),
                None => axis(key, None, *ends),
            });
        }
        if options.ranges.is_empty() {
            let numeric = starts.iter().filter(|start| start.1.is_some());
            axes.extend(numeric.map(|&(key, start)| axis(key, start, None)));
        }
        for key in &options.whole {
            let index = position(&axes, "--whole", key)?;
            axes[index].make_whole()?;
        }
        for key in &options.hold {
            axes.remove(position(&axes, "--hold", key)?);
        }
        match axes.len() {
            0 => Err(bad_input!(
                "there is no numeric param to search; name one, as in --range depth=1..5 or \
                 --params depth=3"
            )),
            1..=MAX_AXES => {
                let is_searched =
                    |key: &str| axes.iter().any(|axis| axis.key.eq_ignore_ascii_case(key));
                let held = given.iter().filter(|(key, _)| !is_searched(key)).cloned().collect();
                let is_linear = !defaults.is_empty()
                    && starts.iter().all(|&(key, start)| is_searched(key) || start == Some(0.0))
                    && axes.iter().all(Axis::is_free_weight);
                Ok(Self { axes, held, is_linear })
            }
            count => Err(bad_input!("{count} params are too many; search {MAX_AXES} at most")),
        }
    }

    /// For a contestant whose params only share their names with features. Their size then counts.
    pub fn nonlinear(self) -> Self {
        Self { is_linear: false, ..self }
    }

    /// The searched params at this point, then the others.
    pub fn params(&self, point: &[f64]) -> Params {
        let searched = self.axes.iter().zip(point);
        searched
            .map(|(axis, steps)| (axis.key.clone(), axis.text(axis.start + axis.step * steps)))
            .chain(self.held.iter().cloned())
            .collect()
    }

    pub fn start(&self) -> Params {
        self.params(&vec![0.0; self.axes.len()])
    }

    /// The point where every value is 0, if only the values' ratios count.
    pub fn origin(&self) -> Option<Vec<f64>> {
        self.is_linear.then(|| self.axes.iter().map(|axis| -axis.start / axis.step).collect())
    }

    /// Brings a point back within the ranges. Beyond them nothing changes, so nothing would lead it back.
    pub fn confine(&self, point: &mut [f64]) {
        for (axis, steps) in self.axes.iter().zip(point) {
            if let Some((low, high)) = axis.ends {
                *steps =
                    steps.clamp((low - axis.start) / axis.step, (high - axis.start) / axis.step);
            }
        }
    }
}

/// The median size of the values that are not 0, or 1. A param that starts at or near 0 says
/// nothing of its own scale, and that of its fellows is the best guess.
fn typical_size(values: impl Iterator<Item = f64>) -> f64 {
    let mut sizes: Vec<f64> = values.map(f64::abs).filter(|size| size.is_normal()).collect();
    sizes.sort_by(f64::total_cmp);
    sizes.get(sizes.len().saturating_sub(1) / 2).copied().unwrap_or(1.0)
}

fn position(axes: &[Axis], flag: &str, key: &str) -> Result<usize> {
    axes.iter().position(|axis| axis.key.eq_ignore_ascii_case(key.trim())).ok_or_else(|| {
        let hint = text::nearest(key, axes.iter().map(|axis| axis.key.as_str()))
            .map_or(String::new(), |nearest| format!("; did you mean `{nearest}`?"));
        bad_input!("{flag} names `{key}`, which is not among the searched params{hint}")
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn space(defaults: &[(&str, f64)], ranges: &[&str]) -> Space {
        let defaults: Vec<_> = defaults.iter().map(|&(key, value)| (key.into(), value)).collect();
        let ranges = ranges.iter().map(|range| range.parse().unwrap()).collect();
        let options = SpaceOptions { ranges, hold: Vec::new(), whole: Vec::new(), spread: 0.5 };
        Space::new(&defaults, &Params::new(), &options).unwrap()
    }

    fn values(space: &Space, point: &[f64]) -> Vec<String> {
        space.params(point).into_iter().map(|(_, value)| value).collect()
    }

    #[test]
    fn ranges_read_as_people_type_them() {
        for typed in ["a=-1..2.5", " a = -1 .. +2.5 ", "a=-1.0..25e-1"] {
            assert_eq!(typed.parse(), Ok(Range { key: "a".into(), ends: Some((-1.0, 2.5)) }));
        }
        for bad in ["", "=0..1", "a=", "a=1", "a=1..", "a=2..1", "a=1..1", "a=0...5", "a=0..inf"] {
            assert!(bad.parse::<Range>().is_err(), "{bad}");
        }
    }

    #[test]
    fn a_step_suits_the_range_or_the_value_or_else_its_fellows() {
        let free = space(&[("large", 1000.0), ("usual", -4.0), ("small", 2.0), ("zero", 0.0)], &[]);
        assert_eq!(values(&free, &[1.0; 4]), ["1500.0", "-2.0", "4.0", "2.0"]);
        let ranged = space(&[("known", 9.0), ("unnamed", 1.0)], &["KNOWN=0..4", "new=10..20"]);
        assert_eq!(ranged.start(), [("known".into(), "4.0".into()), ("new".into(), "15.0".into())]);
        assert_eq!(values(&ranged, &[-1.0, 0.2]), ["2.0", "16.0"]);
    }

    #[test]
    fn only_ratios_count_when_every_weight_is_free() {
        let weights = [("holes", -4.0), ("wells", 0.0)];
        assert_eq!(space(&weights, &[]).origin(), Some(vec![2.0, 0.0]));
        assert!(space(&weights, &["holes"]).origin().is_some());
        assert!(space(&weights, &["wells"]).origin().is_none());
        assert!(space(&weights, &["holes=-9..0", "wells"]).origin().is_none());
        assert!(space(&[("holes", -4.0), ("danger", 9.0)], &[]).origin().is_none());
        assert!(space(&[], &["holes"]).origin().is_none());
    }

    #[test]
    fn a_centre_is_brought_back_to_the_end_of_its_range() {
        let mut point = [7.0, -7.0, 7.0];
        space(&[], &["a=0..4", "b=0..4", "c"]).confine(&mut point);
        assert_eq!(point, [1.0, -1.0, 7.0]);
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(256))]

        #[test]
        fn a_value_stays_in_its_range_after_rounding(
            low in -1e3..1e3, power in -9..9, steps in -3.0..3.0
        ) {
            let high = low + 1.2345_f64 * 10_f64.powi(power);
            let value = &values(&space(&[], &[&format!("a={low}..{high}")]), &[steps])[0];
            prop_assert!((low..=high).contains(&value.parse().unwrap()) && value.contains('.'));
        }

        #[test]
        fn any_text_is_a_sound_range_or_is_refused(typed in "[a=.0-9eé -]{0,12}") {
            if let Ok(Range { key, ends }) = typed.parse() {
                prop_assert!(!key.is_empty() && ends.is_none_or(|(low, high)| low < high));
            }
        }
    }
}
