//! What a comparison says as it goes, and when it ends.

use std::io::{self, Write};

use anyhow::Result;
use serde_json::{Map, Value, json};
use tetris_common::table::{Cell, Table};
use tetris_common::text;
use tetris_engine::compare::{Comparison, Conclusion, Judge, Margin};
use tetris_engine::standings::{Sample, Standings};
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
        let interval = evidence.ci95().map_or(String::new(), |ci95| format!(" ± {}", number(ci95)));
        format!("{}{}{interval}", if lead > 0.0 { "+" } else { "" }, number(lead))
    };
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
        let (pairs, settings) =
            (tetris_common::text::counted(of.games, "pair"), words::settings(&of.scenarios[0]));
        writeln!(out, "{settings}: {pairs} from seed {}{stored}\n", of.seed)?;
        let (mut table, sample) =
            (Table::new(["contestant", "version", "mean", "ends"]), Sample::overall(results));
        for (side, contestant) in of.contestants.iter().enumerate() {
            table.row([
                Cell::from(&contestant.name),
                contestant.version[..SHORT_HASH].into(),
                Cell::Number(evidence.mean(side), decimals(judge)),
                words::ends(&sample.tally(side)).join(", ").into(),
            ]);
        }
        crate::output::print_table(&table, Format::Table)?;
        let confidence = match evidence.ci95() {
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
        Conclusion::Undecided => "undecided; raise --max-games to go on from here".into(),
    };
    writeln!(out, "Verdict: {verdict}.")?;
    if let Some(assumption) = assumption(judge) {
        writeln!(out, "{assumption}")?;
    }
    Ok(())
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
    json!({
        "verdict": judge.verdict(),
        "difference": known(evidence.difference()),
        "ci95": evidence.ci95(),
        "margin": known(judge.margin_points()),
        "assumption": assumption(judge),
        "games": of.games,
        "seed": of.seed,
        "contestants": [contestant(0), contestant(1)],
    })
}
