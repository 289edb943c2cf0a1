//! The matrix of how often each contestant outscores each other one on the same game.

use serde_json::{Value, json};
use tetris_engine::model::spec::Ranking;
use tetris_engine::standings::{Sample, Standing};

use super::labels;

const MAX_CONTESTANTS: usize = 40;
const MAX_LABEL_COLUMNS: usize = 18;
/// The stylesheet has this many shades on either side of an even result.
const SHADES: f64 = 3.0;

/// `None` for a lone contestant. `sample` is not empty.
pub fn view(rows: &[Standing<'_>], sample: &Sample, ranking: Ranking) -> Option<Value> {
    let leaders = &rows[..rows.len().min(MAX_CONTESTANTS)];
    let cell = |a: usize, b: usize| {
        let pairs = sample.values(a, Ranking::Total).zip(sample.values(b, Ranking::Total));
        let halves: u64 = pairs.map(|(a, b)| u64::from(a > b) + u64::from(a >= b)).sum();
        let share = halves as f64 / (2 * sample.games()) as f64;
        json!({
            "percent": (share * 100.0).round() as u64,
            "shade": (((share - 0.5) * 2.0 * SHADES).round() + SHADES) as u64,
            "is_significant": sample.lead(a, b, ranking).is_significant(),
        })
    };
    let row = |(a, label): (&Standing<'_>, String)| {
        let cells = leaders.iter().map(|b| (a.index != b.index).then(|| cell(a.index, b.index)));
        json!({"name": a.contestant.name, "label": label, "cells": cells.collect::<Vec<_>>()})
    };
    (leaders.len() > 1).then(|| {
        json!({"rows": leaders.iter().zip(labels::of_rows(leaders, MAX_LABEL_COLUMNS)).map(row).collect::<Vec<_>>(), "is_cut": leaders.len() < rows.len()})
    })
}
