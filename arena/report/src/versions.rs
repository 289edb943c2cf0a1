//! The plots of a contestant's mean over its stored versions, one for each scenario.

use anyhow::Result;
use serde_json::{Value, json};
use tetris_common::table::Cell;
use tetris_engine::model::spec::{Contestant, Scenario};
use tetris_engine::standings::{Estimate, Standings};
use tetris_engine::store::{PastVersion, Store};

use super::axis::Axis;

const MAX_PLOTS: usize = 60;
/// The latest are shown.
const MAX_VERSIONS: usize = 20;
const HASH_DIGITS: usize = 8;

pub fn view(store: &Store, standings: &Standings<'_>) -> Result<Value> {
    let mut plots = Vec::new();
    for row in &standings.overall.rows {
        if plots.len() > MAX_PLOTS {
            break;
        }
        let history = store.history(&row.contestant.name)?;
        let scenarios = standings.results.of.scenarios.iter();
        plots.extend(scenarios.filter_map(|scenario| plot(row.contestant, &history, scenario)));
    }
    let is_cut = plots.len() > MAX_PLOTS;
    plots.truncate(MAX_PLOTS);
    Ok(json!({"plots": plots, "is_cut": is_cut}))
}

/// `None` unless two versions have played with the scenario's settings, under whatever name.
fn plot(contestant: &Contestant, history: &[PastVersion], scenario: &Scenario) -> Option<Value> {
    let played = |(at, past): (usize, &'_ PastVersion)| {
        let alike = past.scores.iter().filter(|score| {
            Scenario { name: scenario.name.clone(), ..score.scenario.clone() } == *scenario
        });
        let points = &alike.max_by_key(|score| score.points.len())?.points;
        let values: Vec<_> = points.iter().map(|&points| points as f64).collect();
        Some((at, values.len(), Estimate::from_values(&values)))
    };
    let played: Vec<_> = history.iter().enumerate().filter_map(played).collect();
    let played = &played[played.len().saturating_sub(MAX_VERSIONS)..];
    if played.len() < 2 {
        return None;
    }
    let axis = Axis::linear(played.iter().map(|(.., score)| score.bounds()[2]).fold(0.0, f64::max));
    let point = |(place, (at, games, score)): (usize, &(usize, usize, Estimate))| {
        let past = &history[*at];
        let shown = |value: Option<f64>| value.map(|value| Cell::Number(value, 1).shown());
        json!({
            "number": at + 1,
            "hash": past.version.chars().take(HASH_DIGITS).collect::<String>(),
            "first_run": super::date(past.first_run),
            "is_current": past.version == contestant.version,
            "games": Cell::from(*games).shown(),
            "mean": shown(score.mean),
            "ci95": shown(score.ci95),
            "x": ((place as f64 + 0.5) / played.len() as f64 * 1000.0).round() / 10.0,
            "y": score.bounds().map(|bound| axis.place(bound)),
        })
    };
    Some(json!({
        "contestant": contestant.name,
        "scenario": scenario.name,
        "up": axis.view(),
        "points": played.iter().enumerate().map(point).collect::<Vec<_>>(),
    }))
}
