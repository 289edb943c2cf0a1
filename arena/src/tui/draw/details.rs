//! The graph of the stack's height, and what the contestant printed for the piece.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Sparkline, SparklineBar, Widget};
use tetris_common::text::{grouped, printable};

use super::cells::Canvas;
use crate::tui::page::{Details, Pane};

/// From this width on, the graph and the output stand side by side.
const WIDE: u16 = 56;
const MAX_GRAPH_HEIGHT: u16 = 6;

/// An area of one line gets the last line of output, or else the graph.
pub fn draw(canvas: &mut Canvas, area: Rect, pane: &Pane) {
    let Some(details) = &pane.details else { return };
    let output = details.printed.filter(|output| !output.text.trim().is_empty());
    if area.height < 2 {
        return match output {
            Some(output) => printed(canvas, area, &output.text),
            None => graph(canvas, area, pane, details),
        };
    }
    let [mut for_graph, mut for_output] = if area.width >= WIDE && area.height < 12 {
        Layout::horizontal([Constraint::Fill(1); 2]).spacing(2).areas(area)
    } else {
        let height = area.height.div_ceil(2).min(MAX_GRAPH_HEIGHT);
        Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area)
    };
    let (height, number) = (pane.picture.game.board().max_height(), grouped(details.piece + 1));
    title(canvas, &mut for_graph, &format!("height {height} at piece {number}"));
    graph(canvas, for_graph, pane, details);
    if let Some(output) = output {
        let [first, last] = [output.pieces.start(), output.pieces.end()].map(|it| grouped(it + 1));
        let when = if first == last { String::new() } else { format!(" at {first} to {last}") };
        title(canvas, &mut for_output, &format!("printed{when}"));
        printed(canvas, for_output, &output.text);
    }
}

/// Takes the area's first line, if there is more than one.
fn title(canvas: &mut Canvas, area: &mut Rect, text: &str) {
    if area.height > 1 {
        canvas.line(*area, area.y, text.dim().into());
        (area.y, area.height) = (area.y + 1, area.height - 1);
    }
}

/// The top of the area is the top of the board. The current piece stands out.
fn graph(canvas: &mut Canvas, area: Rect, pane: &Pane, details: &Details) {
    let (peaks, cursor) = details.heights.columns(area.width.into(), details.piece);
    let (accent, dim) = (canvas.accent(), Style::new().dim());
    let (top, steps) = (pane.picture.game.board().height() as u64, u64::from(area.height) * 8);
    let bar = |(column, peak): (usize, Option<u16>)| {
        // Even an empty board gets a bar, to tell it from a gap in the record.
        let length = peak.map(|peak| (u64::from(peak) * steps).div_ceil(top).max(1));
        SparklineBar::from(length).style(if column == cursor { accent } else { dim })
    };
    let bars = peaks.into_iter().enumerate().map(bar);
    Sparkline::default().data(bars).max(steps).render(area, canvas.buffer);
}

/// The last lines that fit. Long lines are wrapped, unless there is room for only one.
fn printed(canvas: &mut Canvas, area: Rect, text: &str) {
    let mut lines = Vec::new();
    for line in text.trim_end().lines() {
        let mut rest: Vec<char> = printable(&line.replace('\t', "  ")).chars().collect();
        loop {
            let count =
                tetris_common::width::fitting(rest.iter().copied(), area.width.into()).max(1);
            lines.push(rest.drain(..count.min(rest.len())).collect::<String>());
            if rest.is_empty() || area.height == 1 {
                break;
            }
        }
    }
    let hidden = lines.len().saturating_sub(area.height.into());
    for (y, line) in (area.y..).zip(lines.into_iter().skip(hidden)) {
        canvas.line(area, y, Line::from(line));
    }
}
