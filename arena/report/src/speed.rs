//! The plot of speed against points per piece. Under a clock, their product is the score.

use serde_json::{Value, json};
use tetris_common::table::Cell;
use tetris_engine::standings::Standing;
use unicode_width::UnicodeWidthStr;

use super::axis::Axis;
use super::labels;

const MAX_LABEL_COLUMNS: usize = 20;
/// Sizes as percentages of the smallest plot that has labels.
const MARKER: (f64, f64) = (2.2, 3.2);
const CHARACTER_WIDTH: f64 = 1.45;

/// Left, right, bottom and top.
type Area = [f64; 4];

/// `None` if no contestant has locked a piece.
pub fn view(rows: &[Standing<'_>]) -> Option<Value> {
    let rates = |row: &Standing<'_>| {
        let (pieces, seconds) = (row.tally.pieces as f64, row.tally.think.as_secs_f64());
        (pieces > 0.0 && seconds > 0.0)
            .then(|| [pieces / seconds, row.tally.points as f64 / pieces])
    };
    let points: Vec<_> = rows.iter().filter_map(|row| Some((row, rates(row)?))).collect();
    let along = |axis: usize| points.iter().map(move |(_, rates)| rates[axis]);
    let across = Axis::spanning(along(0).reduce(f64::min)?, along(0).reduce(f64::max)?);
    let most = along(1).reduce(f64::max)?;
    let (up, decimals) = (Axis::linear(most * 1.05), if most < 10.0 { 3 } else { 1 });

    let place = |rates: &[f64; 2]| (across.place(rates[0]), up.place(rates[1]));
    let marker = |(x, y): (f64, f64)| [x - MARKER.0, x + MARKER.0, y - MARKER.1, y + MARKER.1];
    let mut taken: Vec<Area> = points.iter().map(|(_, rates)| marker(place(rates))).collect();
    let view = |((row, rates), label): (&(&Standing<'_>, [f64; 2]), String)| {
        let (x, y) = place(rates);
        json!({
            "rank": row.rank,
            "name": row.contestant.name,
            "x": x,
            "y": y,
            "side": free_side(marker((x, y)), label.width() as f64 * CHARACTER_WIDTH, &mut taken),
            "label": label,
            "speed": Cell::Number(rates[0], 0).shown(),
            "points": Cell::Number(rates[1], decimals).shown(),
        })
    };
    let names = points.iter().map(|(row, _)| row.contestant.name.as_str());
    let points: Vec<_> =
        points.iter().zip(labels::distinct(names, MAX_LABEL_COLUMNS)).map(view).collect();
    Some(json!({"across": across.view(), "up": up.view(), "points": points}))
}

/// Finds room for a label beside its marker, and takes it. The leaders choose first.
fn free_side(
    [left, right, bottom, top]: Area,
    width: f64,
    taken: &mut Vec<Area>,
) -> Option<&'static str> {
    let (middle, height) = ((left + right) / 2.0, top - bottom);
    let sides = [
        ("right", [right, right + width, bottom, top]),
        ("left", [left - width, left, bottom, top]),
        ("above", [middle - width / 2.0, middle + width / 2.0, top, top + height]),
        ("below", [middle - width / 2.0, middle + width / 2.0, bottom - height, bottom]),
    ];
    let overlap = |a: &Area, b: &Area| a[0] < b[1] && b[0] < a[1] && a[2] < b[3] && b[2] < a[3];
    let is_inside = |area: &Area| area[0] >= 0.0 && area[1] <= 100.0 && area[2] >= -MARKER.1;
    let is_free = |area: &Area| is_inside(area) && !taken.iter().any(|other| overlap(area, other));
    let (side, area) = sides.into_iter().find(|(_, area)| is_free(area))?;
    taken.push(area);
    Some(side)
}
