//! `arena history`.

use std::collections::{HashMap, HashSet};
use std::process::ExitCode;

use anyhow::Result;
use tetris_common::bad_input;
use tetris_common::table::{Cell, Table};
use tetris_common::text::printable;
use tetris_engine::standings::Estimate;
use tetris_engine::store::{PastVersion, SHORT_HASH, ScenarioScore, Store};
use tetris_engine::words;

use crate::flags::DbFlag;
use crate::output::{Format, FormatFlags};

/// List a contestant's versions with their scores, oldest first
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena history mine")]
pub struct Args {
    /// The contestant's name, or its path
    #[arg(value_name = "BOT")]
    contestant: String,

    /// Only scores in this scenario
    #[arg(long, value_name = "NAME")]
    scenario: Option<String>,

    /// Only this many of the newest versions
    #[arg(short = 'n', long, value_name = "N")]
    #[arg(value_parser = |text: &str| tetris_common::numbers::count(text, 1..=1_000_000_000))]
    limit: Option<u64>,

    #[command(flatten)]
    db: DbFlag,

    #[command(flatten)]
    format: FormatFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = Store::open_existing(&args.db.path)?;
    let mut versions = store.history(&args.contestant)?;
    // A scenario answers to the name that it was played under, and to the one that is shown.
    let is_asked = |score: &ScenarioScore| {
        args.scenario.as_ref().is_some_and(|name| score.scenario.name.eq_ignore_ascii_case(name))
    };
    let scores = versions.iter().flat_map(|past| &past.scores);
    let asked: HashSet<_> =
        scores.filter(|it| is_asked(it)).map(|it| it.settings.clone()).collect();
    name_scenarios(&mut versions);
    if let Some(name) = &args.scenario {
        versions.retain_mut(|past| {
            past.scores.retain(|score| is_asked(score) || asked.contains(&score.settings));
            !past.scores.is_empty()
        });
        if versions.is_empty() {
            let (contestant, name) = (printable(&args.contestant), printable(name));
            return Err(bad_input!(
                "`{contestant}` has no game in a scenario `{name}`; leave out --scenario to see \
                 those that it has"
            ));
        }
    }
    let skipped = args.limit.map_or(0, |limit| versions.len().saturating_sub(limit as usize));
    let format = args.format.format();
    let keys = ["version", "first_run", "scenario", "games", "mean", "ci95", "settings", "params"];
    let mut table = Table::new(keys);
    for past in &versions[skipped..] {
        if past.scores.is_empty() {
            table.row(row(past, None, format));
        }
        for score in &past.scores {
            table.row(row(past, Some(score), format));
        }
    }
    crate::output::print_table(&table, format)?;
    Ok(ExitCode::SUCCESS)
}

/// Gives each scenario a name that no other has. Those that were played without one are all `classic`.
fn name_scenarios(versions: &mut [PastVersion]) {
    let mut known = HashMap::<String, Vec<String>>::new();
    for score in versions.iter_mut().flat_map(|past| &mut past.scores) {
        let (label, key) = (words::scenario_label(&score.scenario), &score.settings);
        let others = known.entry(label.clone()).or_default();
        let index = others.iter().position(|it| it == key).unwrap_or_else(|| {
            others.push(key.clone());
            others.len() - 1
        });
        score.scenario.name = if index == 0 { label } else { format!("{label}-{}", index + 1) };
    }
}

fn row(past: &PastVersion, score: Option<&ScenarioScore>, format: Format) -> [Cell; 8] {
    let digits = match format {
        Format::Table | Format::Markdown => SHORT_HASH,
        Format::Json | Format::Csv => usize::MAX,
    };
    let points = score.iter().flat_map(|score| &score.points).map(|&points| points as f64);
    let points: Vec<f64> = points.collect();
    let Estimate { mean, ci95 } = Estimate::from_values(&points);
    let number = |value: Option<f64>| value.map_or(Cell::Empty, |value| Cell::Number(value, 1));
    let params: Vec<_> = past.params.iter().map(|(key, value)| format!("{key}={value}")).collect();
    [
        past.version.chars().take(digits).collect::<String>().into(),
        humantime::format_rfc3339_seconds(past.first_run).to_string().into(),
        score.map(|score| &score.scenario.name).into(),
        points.len().into(),
        number(mean),
        number(ci95),
        score.map(settings).into(),
        params.join(" ").into(),
    ]
}

fn settings(score: &ScenarioScore) -> String {
    let origin = if score.is_outdated { ", played by arena 0.1.0" } else { "" };
    format!("{}{origin}", words::settings(&score.scenario))
}
