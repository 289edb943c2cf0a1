//! What a search says as it goes, and when it ends.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};
use tetris_common::table::Cell;
use tetris_common::text::printable;
use tetris_engine::model::spec::Scenario;
use tetris_engine::standings::Estimate;
use tetris_engine::tune::{Found, State, Validation, paste};
use tetris_engine::words;

/// One generation's means are mostly noise, so progress shows those of this many.
const SMOOTHED: usize = 10;

pub fn progress(state: &State) -> String {
    let last = &state.generations[state.generations.len().saturating_sub(SMOOTHED)..];
    let training = last.iter().map(|one| one.training_mean / last.len() as f64).sum();
    let validation = last.iter().map(|one| one.validation_mean / last.len() as f64).sum();
    format!(
        "generation {}, {}, {:.0}s: lately {} in training, {} in validation",
        state.generations.len(),
        tetris_common::text::counted(state.games(), "game"),
        state.seconds(),
        Cell::Number(training, 0).shown(),
        Cell::Number(validation, 0).shown(),
    )
}

pub fn text(
    out: &mut impl Write,
    state: &State,
    found: &Found,
    scenarios: &[Scenario],
) -> Result<()> {
    let generations = tetris_common::text::counted(state.generations.len() as u64, "generation");
    let games = tetris_common::text::counted(state.games(), "game");
    writeln!(out, "Searched for {generations} ({games}) in {:.1}s.", state.seconds())?;
    if let Some(&Validation { games, start, tuned, scenarios: ref points }) =
        found.validation.as_ref()
    {
        let shown = |estimate: Estimate| {
            let number = |value| Cell::Number(value, 1).shown();
            let interval = estimate.ci95.map(|ci95| format!(" ± {}", number(ci95)));
            estimate.mean.map(number).into_iter().chain(interval).collect::<String>()
        };
        let seeds = tetris_common::text::counted(games as u64, "validation seed");
        let unit = if scenarios.len() > 1 { "relative score in percent" } else { "points" };
        writeln!(out, "Mean {unit} on {seeds}, with 95% intervals:")?;
        writeln!(out, "  start  {}\n  tuned  {}", shown(start), shown(tuned))?;
        for (scenario, &[start, tuned]) in
            scenarios.iter().zip(points).filter(|_| scenarios.len() > 1)
        {
            writeln!(
                out,
                "In {}: from {} to {} points",
                printable(&scenario.name),
                shown(start),
                shown(tuned)
            )?;
        }
    } else {
        writeln!(out, "The params have not been validated.")?;
    }
    if found.is_start {
        writeln!(out, "Nothing better than the start was found.")?;
    }
    Ok(writeln!(out, "\n{}\n\n{}", paste::yaml(&found.params), paste::flags(&found.params))?)
}

pub fn json(name: &str, log: &Path, state: &State, found: &Found, scenarios: &[Scenario]) -> Value {
    let params: Map<_, _> =
        found.params.iter().map(|(key, value)| (key.clone(), value.as_str().into())).collect();
    let estimate = |Estimate { mean, ci95 }| json!({"mean": mean, "ci95": ci95});
    let scenario = |(index, scenario): (usize, &Scenario)| {
        let points =
            |side: usize| found.validation.as_ref().map(|it| estimate(it.scenarios[index][side]));
        json!({"scenario": scenario.name, "settings": words::settings(scenario), "start": points(0), "tuned": points(1)})
    };
    let validation = |&Validation { games, start, tuned, .. }| json!({"games": games, "start": estimate(start), "tuned": estimate(tuned)});
    json!({
        "contestant": name,
        "params": params,
        "generations": state.generations.len(),
        "games": state.games(),
        "seconds": state.seconds(),
        "validation": found.validation.as_ref().map(validation),
        "scenarios": scenarios.iter().enumerate().map(scenario).collect::<Vec<_>>(),
        "log": log.to_string_lossy(),
    })
}
