//! How many marks each property is worth, and the file in which a teacher changes that.

use std::fmt::{self, Write};
use std::path::Path;

use anyhow::Result;
use tetris_engine::common::spaces::with_plain_spaces;
use tetris_engine::common::text;
use tetris_engine::manifest::problem::{Page, Problem, quoted, suggestion};
use tetris_engine::manifest::yaml::{self, Node, Pair, Value};

use super::Property;
use crate::output::Cell;
use crate::tools::grade::case::Method;

const MAX_BYTES: u64 = 64 << 10;
const MAX_MARKS: f64 = 10_000.0;
const STEP: &str = "step";
const GOOD_PLAY: &str = "good_play_percent";

/// In the order of [`Property::of_method`].
const DEFAULT: [&[u64]; 3] = [&[4, 4, 2, 4, 2, 2, 2], &[5, 4, 4, 2, 2, 3, 3, 2], &[10, 6, 7, 4, 3]];

/// A number of marks, in hundredths, so that sums are exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Marks(u64);

impl Marks {
    pub fn get(self) -> f64 {
        self.0 as f64 / 100.0
    }

    fn whole(self) -> Option<u64> {
        self.0.is_multiple_of(100).then_some(self.0 / 100)
    }

    pub fn to_json(self) -> serde_json::Value {
        self.whole().map_or_else(|| self.get().into(), Into::into)
    }
}

impl From<Marks> for Cell {
    fn from(marks: Marks) -> Self {
        marks.whole().map_or(Self::Number(marks.get(), 2), Self::Count)
    }
}

impl fmt::Display for Marks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

impl std::iter::Sum for Marks {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        Self(all.map(|marks| marks.0).sum())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rubric {
    worth: [Vec<Marks>; 3],
    step: Marks,
    good_play_percent: Marks,
}

impl Default for Rubric {
    fn default() -> Self {
        let worth = DEFAULT.map(|marks| marks.iter().map(|whole| Marks(100 * whole)).collect());
        Self { worth, step: Marks(100), good_play_percent: Marks(8000) }
    }
}

impl Rubric {
    pub fn properties(&self, method: Method) -> impl Iterator<Item = (Property, Marks)> {
        Property::of_method(method).iter().copied().zip(self.worth[method as usize].iter().copied())
    }

    pub fn total(&self) -> Marks {
        self.worth.iter().flatten().copied().sum()
    }

    /// The marks for this share of a property. Any failure costs at least one step.
    pub fn earned(&self, worth: Marks, share: f64) -> Marks {
        let steps = (worth.0 as f64 * (1.0 - share) / self.step.0 as f64 - 1e-9).ceil();
        Marks(worth.0.saturating_sub(steps as u64 * self.step.0))
    }

    /// The share of the order's marks for playing well without the next piece.
    pub fn good_play_share(&self) -> f64 {
        self.good_play_percent.get() / 100.0
    }

    pub fn read(path: &Path) -> Result<Self> {
        let page = Page { name: path.display().to_string(), text: text::read(path, MAX_BYTES)? };
        Self::parse(&page.text).map_err(|problems| page.refuse(problems))
    }

    /// A key that is left out keeps its default.
    fn parse(text: &str) -> Result<Self, Vec<Problem>> {
        let (mut rubric, mut problems) = (Self::default(), Vec::new());
        let root =
            yaml::read(&with_plain_spaces(text), &mut problems).map_err(|problem| vec![problem])?;
        let sections: Vec<_> =
            Method::ALL.map(Method::name).into_iter().chain([STEP, GOOD_PLAY]).collect();
        for (index, pair) in root
            .iter()
            .flat_map(|root| known_pairs(root, &sections, &mut problems))
            .collect::<Vec<_>>()
        {
            match (Method::ALL.get(index), sections[index]) {
                (Some(&method), _) => {
                    let keys: Vec<_> =
                        Property::of_method(method).iter().map(|property| property.key()).collect();
                    for (at, pair) in known_pairs(&pair.node, &keys, &mut problems) {
                        rubric.worth[index][at] = number(pair, 0.0, MAX_MARKS, &mut problems);
                    }
                }
                (None, STEP) => rubric.step = number(pair, 0.01, MAX_MARKS, &mut problems),
                (None, _) => rubric.good_play_percent = number(pair, 0.0, 100.0, &mut problems),
            }
        }
        if problems.is_empty() { Ok(rubric) } else { Err(problems) }
    }

    pub fn to_yaml(&self) -> String {
        let mut text = String::from(
            "# The marks for each property. A key that is left out keeps its default.\n",
        );
        for method in Method::ALL {
            let _ = writeln!(text, "{}:", method.name());
            for (property, marks) in self.properties(method) {
                let _ = writeln!(
                    text,
                    "  {:22} # {}",
                    format!("{}: {marks}", property.key()),
                    property.name()
                );
            }
        }
        let _ = write!(
            text,
            "\n# The marks that a property loses are rounded up to a multiple of this.\n{STEP}: {}\n\n\
             # For a quality that does not order moves by height and ignores the next piece, but plays\n\
             # better than the reference: the percentage that it gets of the marks for that order.\n\
             {GOOD_PLAY}: {}\n",
            self.step, self.good_play_percent
        );
        text
    }
}

/// The pairs of a map, each with the index of its key among `keys`.
fn known_pairs<'a>(
    node: &'a Node,
    keys: &[&str],
    problems: &mut Vec<Problem>,
) -> Vec<(usize, &'a Pair)> {
    let Value::Map(pairs) = &node.value else {
        if !node.is_null() {
            let message = format!(
                "expected one `key: value` on each line, with the keys {}",
                keys.join(", ")
            );
            problems.push(Problem::new(node.place, message));
        }
        return Vec::new();
    };
    // Java teachers know the methods as `isLegalPosition`.
    let plain =
        |key: &str| key.replace(['_', '-', ' '], "").to_lowercase().replace("color", "colour");
    let mut known: Vec<(usize, &Pair)> = Vec::new();
    for pair in pairs {
        let key = quoted(&pair.key);
        match keys.iter().position(|key| plain(key) == plain(&pair.key)) {
            Some(index) if known.iter().any(|(earlier, _)| *earlier == index) => {
                problems
                    .push(Problem::new(pair.place, format!("{key} is given twice; remove one")));
            }
            Some(index) => known.push((index, pair)),
            None => {
                let message = format!("unknown key {key}; {}", suggestion(&pair.key, keys));
                problems.push(Problem::new(pair.place, message));
            }
        }
    }
    known
}

fn number(pair: &Pair, least: f64, most: f64, problems: &mut Vec<Problem>) -> Marks {
    let typed = match &pair.node.value {
        Value::Text { text, .. } => text.trim().parse::<f64>().ok(),
        _ => None,
    };
    let is_exact = |number: &f64| (number * 100.0 - (number * 100.0).round()).abs() < 1e-6;
    let number = typed.filter(|number| (least..=most).contains(number)).filter(is_exact);
    if number.is_none() {
        let message = format!(
            "{} must be a number from {least} to {most} with at most two decimals, such as 2.5",
            quoted(&pair.key)
        );
        problems.push(Problem::new(
            if pair.node.is_null() { pair.place } else { pair.node.place },
            message,
        ));
    }
    Marks((number.unwrap_or(least) * 100.0).round() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_methods_are_worth_20_25_and_30() {
        let rubric = Rubric::default();
        let worth = |method| rubric.properties(method).map(|(_, marks)| marks).sum::<Marks>().get();
        assert_eq!(Method::ALL.map(worth), [20.0, 25.0, 30.0]);
    }

    #[test]
    fn a_printed_rubric_reads_back() {
        let changed =
            Rubric::parse("step: 0.25\ncollapseRows: {Colors: 1.5}\ngood_play_percent: 50")
                .unwrap();
        assert_eq!(changed.total().get(), 73.5);
        for rubric in [Rubric::default(), changed] {
            assert_eq!(Rubric::parse(&rubric.to_yaml()), Ok(rubric));
        }
    }

    #[test]
    fn pasted_no_break_spaces_read_as_spaces() {
        let text = "step: 0.25\ncollapse_rows:\n  colors: 1.5";
        let pasted = Rubric::parse(&text.replace(' ', "\u{a0}")).unwrap();
        assert_eq!(pasted.total().get(), 73.5);
    }

    #[test]
    fn a_loss_is_rounded_up_to_a_step() {
        let earned = |share| Rubric::default().earned(Marks(1000), share).get();
        assert_eq!([1.0, 0.999, 0.8, 0.75, 0.05, 0.0].map(earned), [10.0, 9.0, 8.0, 7.0, 0.0, 0.0]);
    }

    #[test]
    fn the_manual_gives_each_property_its_key_and_marks() {
        let manual =
            std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/homework.md"))
                .unwrap();
        let rubric = Rubric::default();
        for (property, marks) in
            Method::ALL.into_iter().flat_map(|method| rubric.properties(method))
        {
            let row = format!("| {} | `{}` | {marks} |", property.name(), property.key());
            assert!(manual.contains(&row), "{row}");
        }
    }
}
