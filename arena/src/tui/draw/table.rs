//! The best candidates side by side: where each lands, its rating and its features.

use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use tetris_engine::position::ranking::{Rated, number};
use tetris_sdk::Feature;

use super::cells::{Canvas, Ink, Scale};
use crate::tui::follower::Analysis;
use crate::tui::page::Pane;
use crate::tui::scene::Cell;

const LABEL_WIDTH: u16 = 18;
/// A candidate's sketch shows this many cells each way, and its figures have as many characters.
const SKETCH: u16 = 8;

pub fn width(candidates: usize) -> u16 {
    LABEL_WIDTH + candidates as u16 * (1 + SKETCH)
}

pub fn draw(canvas: &mut Canvas, area: Rect, pane: &Pane, count: usize) {
    canvas.line(area, area.y + 2, "best candidates".dim().into());
    let best = pane.ranking.map(|ranked| ranked.ranking.best(count)).unwrap_or_default();
    let Some(ranking) = pane.ranking.filter(|_| !best.is_empty()) else {
        return canvas.line(area, area.y + 3, "none is rated".dim().into());
    };
    let column = |index: usize| Rect { x: area.x + width(index) + 1, width: SKETCH, ..area };
    let accent = canvas.accent();
    let style = |rated: &Rated| if rated.is_played { accent } else { Style::new() };
    for (index, rated) in best.iter().enumerate() {
        let heading = format!("{}#{}", if rated.is_played { "✓ " } else { "" }, rated.rank);
        canvas.line(column(index), area.y, Line::styled(heading, style(rated)).right_aligned());
        sketch(canvas, Rect { y: area.y + 1, height: SKETCH / 2, ..column(index) }, ranking, rated);
    }

    let mut y = area.y + 1 + SKETCH / 2;
    let mut row = |label: &str, value: &dyn Fn(&Rated) -> f64, style: &dyn Fn(&Rated) -> Style| {
        // What tells the candidates apart stands out.
        let is_telling = best.iter().any(|rated| value(rated) != value(best[0]));
        let base = if is_telling || label == "rating" { Style::new() } else { Style::new().dim() };
        canvas.line(area, y, Line::styled(label, base));
        for (index, rated) in best.iter().enumerate() {
            let figure =
                Line::styled(number(value(rated), SKETCH.into()), base.patch(style(rated)));
            canvas.line(column(index), y, figure.right_aligned());
        }
        y += 1 + u16::from(label == "column");
    };
    let plain = &|_: &Rated| Style::new();
    row("rating", &|rated| rated.rating, &|rated| style(rated).bold());
    row("turns", &|rated| rated.landing.turns.get() as f64, plain);
    row("column", &|rated| rated.landing.pose.position.column as f64, plain);
    for &feature in Feature::ALL {
        row(feature.name(), &|rated| rated.features.get(feature), plain);
    }
    if !pane.is_ranking_current {
        canvas.buffer.set_style(area, Style::new().dim());
    }
}

/// The cells around the place where a candidate lands.
fn sketch(canvas: &mut Canvas, area: Rect, ranking: &Analysis, rated: &Rated) {
    let (view, landing, side) = (ranking.scene.game.view(), rated.landing.pose, i32::from(SKETCH));
    let first = |start: i32, length: usize, whole: usize| {
        (start - (side - length as i32) / 2).min(whole as i32 - side).max(0)
    };
    let top = first(landing.position.row, landing.shape.height(), view.board().height());
    let left = first(landing.position.column, landing.shape.width(), view.board().width());
    canvas.cells(area, Scale::Half, |down, across| {
        match ranking.scene.stack.get(top + down, left + across) {
            None => Ink::Nothing,
            _ if landing.covers(top + down, left + across) => Ink::Active(view.piece_index()),
            Some(Cell::Empty) => Ink::Settled(Cell::Empty),
            Some(_) => Ink::Landing(view.piece_index()),
        }
    });
}

/// Where there is no room for the table: each candidate's column and rating.
pub fn brief(canvas: &Canvas, pane: &Pane, count: usize) -> Option<Vec<Line<'static>>> {
    let best = pane.ranking.filter(|_| count > 0)?.ranking.best(count);
    let line = |rated: &Rated| {
        let style = if rated.is_played { canvas.accent() } else { Style::new() };
        let style = if pane.is_ranking_current { style } else { style.dim() };
        Line::styled(
            format!("{:<4}{:>7}", rated.landing.pose.position.column, number(rated.rating, 7)),
            style,
        )
    };
    let heading = [Line::default(), "col  rating".dim().into()];
    Some(heading.into_iter().chain(best.into_iter().map(line)).collect())
}
