//! The plot of each contestant's scores: a dot a game, over a box from quartile to quartile.

use serde_json::{Value, json};
use tetris_engine::model::spec::Ranking;
use tetris_engine::standings::{Sample, Standing};

use super::axis::{Axis, brief};
use super::labels;

/// Beyond this, the dots are evenly spaced quantiles.
const MAX_DOTS: usize = 100;
const MAX_LABEL_COLUMNS: usize = 60;

/// `sample` is not empty. `scale` chooses between points and shares of the best.
pub fn view(rows: &[Standing<'_>], sample: &Sample, scale: Ranking) -> Value {
    let unit = if scale == Ranking::Relative { 100.0 } else { 1.0 };
    let sorted = |row: &Standing<'_>| {
        let mut values: Vec<_> =
            sample.values(row.index, scale).map(|value| value * unit).collect();
        values.sort_unstable_by(f64::total_cmp);
        values
    };
    let all: Vec<_> = rows.iter().map(sorted).collect();
    let most = all.iter().map(|values| quantile(values, 1.0)).fold(0.0, f64::max);
    let least_median = all.iter().map(|values| quantile(values, 0.5)).fold(most, f64::min);
    let least = all.iter().map(|values| values[0]).fold(most, f64::min);
    // One early crash should not bend the axis of a close match.
    let axis = match scale {
        Ranking::Total if most > 50.0 * least_median.max(1.0) => {
            Axis::spanning(least.max(1.0), most)
        }
        _ => Axis::linear(most),
    };

    let strip = |(label, values): (String, &Vec<f64>)| {
        let five = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| quantile(values, share));
        let count = values.len().min(MAX_DOTS);
        let dot = |at: usize| {
            let value = values[at * (values.len() - 1) / (count - 1).max(1)];
            // Neighbours get heights far apart, so that they do not hide each other.
            format!("M{} {}h0", axis.place(value), 4 + (at * 8 + 6) % 13)
        };
        json!({
            "name": label,
            "places": five.map(|value| axis.place(value)),
            "labels": five.map(brief),
            "dots": (0..count).map(dot).collect::<String>(),
        })
    };
    json!({
        "is_share": scale == Ranking::Relative,
        "max_dots": (sample.games() > MAX_DOTS as u64).then_some(MAX_DOTS),
        "axis": axis.view(),
        "strips": labels::of_rows(rows, MAX_LABEL_COLUMNS).into_iter().zip(&all).map(strip).collect::<Vec<_>>(),
    })
}

fn quantile(sorted: &[f64], share: f64) -> f64 {
    let at = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[at.floor() as usize], sorted[at.ceil() as usize]);
    below + (above - below) * at.fract()
}
