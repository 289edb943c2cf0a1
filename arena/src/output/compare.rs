//! What a comparison says as it goes, and when it ends.

use std::io::{self, Write};

use anyhow::Result;
use serde_json::{Map, Value, json};
use tetris_common::table::{Cell, Table};
use tetris_common::text;
use tetris_engine::compare::{Comparison, Conclusion, Judge, Margin};
use tetris_engine::model::results::Results;
use tetris_engine::model::spec::{Ranking, Scenario};
use tetris_engine::standings::{Estimate, Sample, Standings};
use tetris_engine::store::SHORT_HASH;
use tetris_engine::words;

use crate::output::Format;
use crate::{note, warn};

pub fn progress(judge: &Judge) -> String {
    format!(
        "{}: {}",
        tetris_common::text::counted(judge.evidence().pairs(), "pair"),
        difference(judge)
    )
}

/// As in "+310.5 ± 120.0 points per game (+6.2% ± 2.4%)".
fn difference(judge: &Judge) -> String {
    let evidence = judge.evidence();
    let (lead, base) = (evidence.difference(), evidence.mean(1));
    let range = |scale: f64, decimals, unit: &str| {
        let number =
            |value: f64| format!("{}{unit}", Cell::Number(value * scale, decimals).shown());
        let interval = judge.ci95().map_or(String::new(), |ci95| format!(" ± {}", number(ci95)));
        format!("{}{}{interval}", if lead > 0.0 { "+" } else { "" }, number(lead))
    };
    if judge.is_relative() {
        return format!("{} of relative score", range(1.0, 1, "%"));
    }
    let share = if base > 0.0 { format!(" ({})", range(100.0 / base, 1, "%")) } else { "".into() };
    format!("{} points per game{share}", range(1.0, decimals(judge), ""))
}

fn decimals(judge: &Judge) -> usize {
    usize::from(judge.evidence().mean(0).min(judge.evidence().mean(1)) < 1000.0)
}

/// Writes what a reader must know before trusting the verdict to standard error.
pub fn caveats(comparison: &Comparison) {
    let standings = Standings::new(&comparison.results);
    standings.notes.iter().for_each(|note| note!("{}", note.text));
    for (line, detail) in words::faults(&standings) {
        let detail = detail.map_or(String::new(), |detail| format!(": {detail}"));
        warn!("{}", text::printable(&format!("{line}{detail}")));
    }
}

pub fn print(Comparison { judge, results, reused }: &Comparison) -> Result<()> {
    let (of, evidence, mut out) = (&results.of, judge.evidence(), io::stdout());
    if of.games > 0 {
        let stored = if *reused > 0 {
            format!(" ({} stored before)", tetris_common::text::counted(*reused, "game"))
        } else {
            "".into()
        };
        let (pairs, settings) = (
            text::counted(of.games, "pair"),
            match &of.scenarios[..] {
                [only] => words::settings(only),
                several => text::counted(several.len() as u64, "scenario"),
            },
        );
        let mean = if judge.is_relative() { "share %" } else { "mean" };
        writeln!(out, "{settings}: {pairs} from seed {}{stored}\n", of.seed)?;
        let (mut table, sample) =
            (Table::new(["contestant", "version", mean, "ends"]), Sample::overall(results));
        for (side, contestant) in of.contestants.iter().enumerate() {
            table.row([
                Cell::from(&contestant.name),
                contestant.version[..SHORT_HASH].into(),
                Cell::Number(evidence.mean(side), decimals(judge)),
                words::ends(&sample.tally(side)).join(", ").into(),
            ]);
        }
        crate::output::print_table(&table, Format::Table)?;
        if judge.is_relative() {
            let mut table = Table::new(["scenario", "first", "second", "difference", "±95%"]);
            for (scenario, [first, second, lead]) in by_scenario(results) {
                let [first, second, lead, ci95] = [first.mean, second.mean, lead.mean, lead.ci95]
                    .map(|value| value.map_or(Cell::Empty, |value| Cell::Number(value, 1)));
                table.row([Cell::from(&scenario.name), first, second, lead, ci95]);
            }
            writeln!(out)?;
            crate::output::print_table(&table, Format::Table)?;
        }
        let confidence = match judge.ci95() {
            Some(_) => "at 95% confidence",
            None => "with too few pairs for an interval",
        };
        writeln!(out, "\nDifference: {}, {confidence}", difference(judge))?;
    }
    let [a, b] = [0, 1].map(|side| text::printable(&of.contestants[side].name));
    let margin = match judge.margin {
        Margin::Points(points) => format!("{points} points"),
        Margin::Percent(percent) => format!("{percent}%"),
    };
    let verdict = match judge.verdict() {
        Conclusion::Better => format!("{a} is better than {b}"),
        Conclusion::Worse => format!("{a} is worse than {b}"),
        Conclusion::Same => format!("{a} and {b} are the same, to within {margin}"),
        Conclusion::Undecided if judge.fixed_pairs.is_some() => {
            "undecided; more --games narrow the interval".into()
        }
        Conclusion::Undecided => "undecided; raise --max-games to go on from here".into(),
    };
    writeln!(out, "Verdict: {verdict}.")?;
    if let Some(assumption) = assumption(judge) {
        writeln!(out, "{assumption}")?;
    }
    Ok(())
}

/// The points of each contestant in each scenario, and the first one's lead.
fn by_scenario(results: &Results) -> impl Iterator<Item = (&Scenario, [Estimate; 3])> {
    results.of.scenarios.iter().enumerate().map(|(index, scenario)| {
        let sample = Sample::scenario(results, index);
        let [first, second] = [0, 1].map(|side| sample.score(side, Ranking::Total));
        (scenario, [first, second, sample.lead(0, 1, Ranking::Total)])
    })
}

/// No number of games shows what happens more rarely than that.
fn assumption(judge: &Judge) -> Option<String> {
    let games = tetris_common::text::counted(judge.evidence().pairs(), "game");
    judge.is_decided().then(|| {
        format!("This assumes that neither has a rare score far outside those of its {games}.")
    })
}

pub fn json(Comparison { judge, results, .. }: &Comparison) -> Value {
    let (of, evidence, sample) = (&results.of, judge.evidence(), Sample::overall(results));
    let known = |value: f64| (of.games > 0).then_some(value);
    let contestant = |side: usize| {
        let ends: Map<_, _> =
            sample.tally(side).ends().map(|(end, count)| (end.to_string(), count.into())).collect();
        json!({
            "contestant": of.contestants[side].name,
            "version": of.contestants[side].version,
            "mean": known(evidence.mean(side)),
            "ends": ends,
        })
    };
    let scenario = |(scenario, [first, second, lead]): (&Scenario, [Estimate; 3])| {
        json!({
            "scenario": scenario.name,
            "settings": words::settings(scenario),
            "means": [first.mean, second.mean],
            "difference": lead.mean,
            "ci95": lead.ci95,
        })
    };
    json!({
        "verdict": judge.verdict(),
        "difference": known(evidence.difference()),
        "ci95": judge.ci95(),
        "margin": known(judge.margin_points()),
        "assumption": assumption(judge),
        "games": of.games,
        "seed": of.seed,
        "contestants": [contestant(0), contestant(1)],
        "unit": if judge.is_relative() { "relative_percent" } else { "points" },
        "scenarios": by_scenario(results).map(scenario).collect::<Vec<_>>(),
    })
}
