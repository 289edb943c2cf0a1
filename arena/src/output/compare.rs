//! What a comparison says as it goes, and when it ends.

use std::io::{self, Write};

use anyhow::Result;
use serde_json::{Map, Value, json};
use tetris_common::table::{Cell, Table};
use tetris_common::text;
use tetris_engine::compare::{Comparison, Conclusion, Judge, Margin, Sprt, elo};
use tetris_engine::model::results::Results;
use tetris_engine::model::spec::{Ranking, Scenario};
use tetris_engine::standings::{Estimate, Sample, Standings, Tally};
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
    if let Some([low, lead, high]) = elo_difference(judge) {
        let interval =
            judge.ci95().map(|_| format!(" ({low:+.0} to {high:+.0})")).unwrap_or_default();
        let ratio = judge.sprt.filter(|_| judge.fixed_pairs.is_none()).map(|test| {
            let ([first, second], [low, high]) = (test.log_ratios(), Sprt::bounds());
            format!(", LLR {:.2} ({low:.2}, {high:.2})", first.max(second))
        });
        return format!("{lead:+.0} Elo{interval}{}", ratio.unwrap_or_default());
    }
    if judge.is_relative() {
        return format!("{} of relative score", range(1.0, 1, "%"));
    }
    let share = if base > 0.0 { format!(" ({})", range(100.0 / base, 1, "%")) } else { "".into() };
    format!("{} points per game{share}", range(1.0, decimals(judge), ""))
}

/// In versus: the interval's low end, the first contestant's lead and the high end.
fn elo_difference(judge: &Judge) -> Option<[f64; 3]> {
    let (evidence, half_width) = (judge.evidence(), judge.ci95().unwrap_or(0.0) / 2.0);
    // A score of all or nothing counts as half a game less, so that it has a finite rating.
    let margin = 0.25 / evidence.pairs().max(1) as f64;
    let rating = |shift: f64| elo(((evidence.mean(0) + shift) / 100.0).clamp(margin, 1.0 - margin));
    judge.sprt.map(|_| [-half_width, 0.0, half_width].map(rating))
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
            text::counted(evidence.pairs(), "pair"),
            match &of.scenarios[..] {
                [only] => words::settings(only),
                several => text::counted(several.len() as u64, "scenario"),
            },
        );
        let mean = match judge.sprt {
            Some(_) => "score %",
            None if judge.is_relative() => "share %",
            None => "mean",
        };
        writeln!(out, "{settings}: {pairs} from seed {}{stored}\n", of.seed)?;
        let (mut table, tallies) =
            (Table::new(["contestant", "version", mean, "ends"]), tallies(results));
        for (side, contestant) in of.contestants.iter().enumerate() {
            table.row([
                Cell::from(&contestant.name),
                contestant.version[..SHORT_HASH].into(),
                Cell::Number(evidence.mean(side), decimals(judge)),
                words::ends(&tallies[side]).join(", ").into(),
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
            Some(_) if judge.sprt.is_some() => "with a 95% interval",
            Some(_) => "at 95% confidence",
            None => "with too few pairs for an interval",
        };
        writeln!(out, "\nDifference: {}, {confidence}", difference(judge))?;
    }
    let [a, b] = [0, 1].map(|side| text::printable(&of.contestants[side].name));
    let margin = match judge.margin {
        _ if of.is_versus() => format!("{:.0} Elo", judge.margin_elo()),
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

fn tallies(results: &Results) -> [Tally; 2] {
    let mut rows = Standings::new(results).overall.rows;
    rows.sort_by_key(|row| row.index);
    [0, 1].map(|side| rows[side].tally)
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
    (judge.is_decided() && judge.sprt.is_none()).then(|| {
        format!("This assumes that neither has a rare score far outside those of its {games}.")
    })
}

pub fn json(Comparison { judge, results, .. }: &Comparison) -> Value {
    let (of, evidence, tallies) = (&results.of, judge.evidence(), tallies(results));
    let known = |value: f64| (of.games > 0).then_some(value);
    let contestant = |side: usize| {
        let ends: Map<_, _> =
            tallies[side].ends().map(|(end, count)| (end.to_string(), count.into())).collect();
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
        "unit": match judge.sprt {
            Some(_) => "score_percent",
            None if judge.is_relative() => "relative_percent",
            None => "points",
        },
        "elo": elo_difference(judge).filter(|_| of.games > 0).map(|[low, lead, high]| json!({"difference": lead, "low": low, "high": high})),
        "llr": judge.sprt.map(|test| test.log_ratios()),
        "scenarios": by_scenario(results).map(scenario).collect::<Vec<_>>(),
    })
}
