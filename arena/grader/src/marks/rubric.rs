//! How many marks each property is worth, and the file in which a teacher changes that.

use std::fmt::{self, Write};
use std::path::Path;

use anyhow::Result;
use tetris_common::problem::{Problem, quoted, suggestion};
use tetris_common::table::Cell;
use tetris_common::text;
use tetris_common::yaml::{Document, Keys, Map, Pairs, Span, Text};

use super::Property;
use crate::case::Method;

const MAX_BYTES: u64 = 64 << 10;
const MAX_MARKS: f64 = 10_000.0;
const STEP: &str = "step";
const SEPARATE: &str = "separate_methods";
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
    /// Whether a method that does not compile costs only its own marks.
    pub separate_methods: bool,
}

impl Default for Rubric {
    fn default() -> Self {
        let worth = DEFAULT.map(|marks| marks.iter().map(|whole| Marks(100 * whole)).collect());
        Self { worth, step: Marks(100), good_play_percent: Marks(8000), separate_methods: true }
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
        let file = Document::new(path.display().to_string(), &text::read(path, MAX_BYTES)?);
        Self::parse(&file).map_err(|problem| file.page.refuse(vec![problem]))
    }

    /// A key that is left out keeps its default.
    fn parse(file: &Document) -> Result<Self, Problem> {
        let Map { keys: written, locations } = file.read::<Map<Written>>()?.unwrap_or_default();
        let mut rubric = Self::default();
        let methods =
            [written.is_legal_position, written.collapse_rows, written.compute_move_quality];
        for (method, pairs) in Method::ALL.into_iter().zip(methods) {
            let keys: Vec<_> =
                Property::of_method(method).iter().map(|property| property.key()).collect();
            let mut given = Vec::new();
            for (key, value) in pairs.0 {
                let span = key.span.or(locations.get(method.name()));
                let at_key =
                    |message| Problem::new(span.and_then(|span| file.place(span)), message);
                let (typed, letters) = (quoted(&key.text), plain(&key.text));
                let index =
                    keys.iter().position(|known| plain(known) == letters).ok_or_else(|| {
                        at_key(format!("unknown key {typed}; {}", suggestion(&key.text, &keys)))
                    })?;
                if given.contains(&index) {
                    return Err(at_key(format!("{typed} is given twice; keep one")));
                }
                given.push(index);
                rubric.worth[method as usize][index] =
                    number(file, (&key.text, span), &value, 0.0..=MAX_MARKS)?;
            }
        }
        for (key, value, range, marks) in [
            (STEP, written.step, 0.01..=MAX_MARKS, &mut rubric.step),
            (GOOD_PLAY, written.good_play_percent, 0.0..=100.0, &mut rubric.good_play_percent),
        ] {
            if locations.has(key) {
                *marks = number(file, (key, locations.get(key)), &value, range)?;
            }
        }
        if locations.has(SEPARATE) {
            let place = locations.get(SEPARATE).and_then(|key| file.place_of_value(key));
            rubric.separate_methods =
                tetris_common::numbers::boolean(&written.separate_methods.text)
                    .map_err(|why| Problem::new(place, format!("{SEPARATE}: {why}")))?;
        }
        Ok(rubric)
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
             {GOOD_PLAY}: {}\n\n\
             # Whether a method that does not compile costs only its own marks. If not, it costs all.\n\
             {SEPARATE}: {}\n",
            self.step, self.good_play_percent, self.separate_methods
        );
        text
    }
}

#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Written {
    is_legal_position: Pairs,
    collapse_rows: Pairs,
    compute_move_quality: Pairs,
    step: Text,
    good_play_percent: Text,
    separate_methods: Text,
}

impl Keys for Written {
    tetris_common::keys!(
        is_legal_position,
        collapse_rows,
        compute_move_quality,
        step,
        good_play_percent,
        separate_methods
    );
    const EXPECTED: &str = "one `key: value` on each line, as `arena grade --print-rubric` shows";
}

fn plain(key: &str) -> String {
    key.replace(['_', '-', ' '], "").to_lowercase().replace("color", "colour")
}

fn number(
    file: &Document,
    (key, span): (&str, Option<Span>),
    value: &Text,
    range: std::ops::RangeInclusive<f64>,
) -> Result<Marks, Problem> {
    let is_exact = |number: &f64| (number * 100.0 - (number * 100.0).round()).abs() < 1e-6;
    let number =
        value.text.trim().parse().ok().filter(|number| range.contains(number)).filter(is_exact);
    number.map(|number| Marks((number * 100.0).round() as u64)).ok_or_else(|| {
        let (key, least, most) = (quoted(key), range.start(), range.end());
        let message = format!(
            "{key} must be a number from {least} to {most} with at most two decimals, such as 2.5"
        );
        Problem::new(span.and_then(|key| file.place_of_value(key)), message)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Rubric, Problem> {
        Rubric::parse(&Document::new(String::new(), text))
    }

    #[test]
    fn the_methods_are_worth_20_25_and_30() {
        let rubric = Rubric::default();
        let worth = |method| rubric.properties(method).map(|(_, marks)| marks).sum::<Marks>().get();
        assert_eq!(Method::ALL.map(worth), [20.0, 25.0, 30.0]);
    }

    #[test]
    fn a_printed_rubric_reads_back() {
        let changed =
            parse("step: 0.25\ncollapseRows: {Colors: 1.5}\ngood_play_percent: 50").unwrap();
        assert_eq!(changed.total().get(), 73.5);
        for rubric in [Rubric::default(), changed] {
            assert_eq!(parse(&rubric.to_yaml()), Ok(rubric));
        }
    }

    #[test]
    fn pasted_no_break_spaces_read_as_spaces() {
        let text = "step: 0.25\ncollapse_rows:\n  colors: 1.5";
        let pasted = parse(&text.replace(' ', "\u{a0}")).unwrap();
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
            std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/homework.md"))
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
