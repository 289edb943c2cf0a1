//! One board, and the figures beside it.

use ratatui::layout::{Margin, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Widget};
use tetris_common::text::{grouped, printable};
use tetris_engine::position::Pose;
use tetris_engine::words;
use tetris_sdk::{Position, Turn};

use super::cells::{Canvas, Ink, Scale};
use super::layout::{Plan, SIDE_WIDTH};
use super::table;
use crate::tui::page::{Pane, in_words};
use crate::tui::scene::{Cell, Picture};

/// `candidates` is how many to list beside the board if the plan has no table.
pub fn draw(canvas: &mut Canvas, place: Rect, plan: &Plan, pane: &Pane, candidates: usize) {
    let (top, size) = (place.y + plan.sky, plan.well());
    let frame = Rect::new(place.x, top, size.width, size.height);
    well(canvas, frame, plan, &pane.picture);
    banner(canvas, frame, &pane.banner);
    if let Some(end) = pane.end {
        let label =
            Line::from(Span::styled(format!(" {} ", in_words(end)), canvas.accent().reversed()));
        canvas.line(widened(frame, label.width() as u16), frame.bottom() - 1, label.centered());
    }
    let beside = Rect::new(frame.right() + 1, top, SIDE_WIDTH, place.bottom() - top);
    side(canvas, beside, pane, if plan.candidates == 0 { candidates } else { 0 });
    if plan.candidates > 0 {
        let area = Rect { x: beside.right() + 1, width: table::width(plan.candidates), ..beside };
        table::draw(canvas, area, pane, plan.candidates);
    }
}

fn well(canvas: &mut Canvas, frame: Rect, plan: &Plan, picture: &Picture) {
    let (board, piece) = (picture.game.board(), picture.game.view().piece_index());
    let corner = corner(plan, picture);
    let mut block =
        Block::bordered().border_type(BorderType::Rounded).border_style(Style::new().dim());
    let span =
        |name, first: i32, count: usize| format!(" {name} {first}-{} ", first + count as i32 - 1);
    if plan.rows < board.height() {
        block = block.title_bottom(Line::from(span("rows", corner.row, plan.rows)).centered());
    }
    if plan.columns < board.width() {
        block =
            block.title_top(Line::from(span("columns", corner.column, plan.columns)).centered());
    }
    block.render(frame, canvas.buffer);

    let covers =
        |pose: Option<Pose>, row, column| pose.is_some_and(|pose| pose.covers(row, column));
    let is_active = |row, column| covers(picture.piece, row, column);
    let is_clearing: Vec<_> =
        (0..=plan.rows as i32).map(|row| picture.is_clearing(corner.row + row)).collect();
    let inside = frame.inner(Margin::new(1, 1));
    canvas.cells(inside, plan.scale, |down, across| {
        let (row, column) = (corner.row + down, corner.column + across);
        match picture.stack.get(row, column) {
            None => Ink::Nothing,
            _ if is_clearing[down as usize] => Ink::Clearing,
            _ if is_active(row, column) => Ink::Active(piece),
            _ if covers(picture.landing, row, column) => Ink::Landing(piece),
            Some(cell) => Ink::Settled(cell),
        }
    });
    let above = Rect { y: frame.y - plan.sky, height: plan.sky + 1, ..inside };
    let rows_above = if plan.sky > 0 || plan.scale == Scale::Half { 2 } else { 0 };
    canvas.cells(above, plan.scale, |down, across| {
        let row = corner.row + down - rows_above;
        let is_seen = row < 0 && is_active(row, corner.column + across);
        if is_seen { Ink::Active(piece) } else { Ink::Nothing }
    });
}

/// The top-left cell of the window on a large board. It has the place where the piece will land
/// near its middle, and moves in steps so that the eye can follow.
fn corner(plan: &Plan, picture: &Picture) -> Position {
    let board = picture.game.board();
    let stack_top = Position::new((board.height() - board.max_height()) as i32, 0);
    let focus = picture.landing.or(picture.piece).map_or(stack_top, |pose| pose.position);
    let first = |focus: i32, seen: usize, whole: usize| {
        let step = (seen as i32 / 3).max(1);
        (focus / step * step - step + step / 3).clamp(0, (whole - seen) as i32)
    };
    Position::new(
        first(focus.row, plan.rows, board.height()),
        first(focus.column, plan.columns, board.width()),
    )
}

/// Lays lines over the upper part of a board.
fn banner(canvas: &mut Canvas, frame: Rect, lines: &[String]) {
    let Some(widest) = lines.iter().map(|line| line.len() as u16).max() else { return };
    let height = lines.len() as u16;
    let padding = u16::from(frame.height > 16);
    let top = frame.y + 1 + frame.height.saturating_sub(height + 2) / 3;
    let inside = widened(frame.inner(Margin::new(1, 0)), widest);
    let area = Rect { y: top, height: height + 2 * padding, ..inside };
    canvas.wipe(area);
    for (y, line) in (top + padding..).zip(lines) {
        let style = if y == top + padding { canvas.accent() } else { Style::new() };
        canvas.line(area, y, Line::styled(line, style).centered());
    }
}

/// It grows to the left, since the score on the right must stay in sight.
fn widened(area: Rect, least: u16) -> Rect {
    let width = area.width.max(least);
    Rect { x: area.right().saturating_sub(width), width, ..area }
}

fn side(canvas: &mut Canvas, area: Rect, pane: &Pane, candidates: usize) {
    let (view, score) = (pane.picture.game.view(), pane.picture.game.score());
    let counts = [("points", score.points), ("pieces", score.pieces), ("rows", score.rows)];
    let figures = counts.map(|(label, count)| (label, grouped(count)));
    let mut groups: Vec<Vec<Line>> = (figures.iter().chain(&pane.figures))
        .map(|(label, value)| vec![label.dim().into(), value.clone().bold().into()])
        .collect();
    groups.extend(table::brief(canvas, pane, candidates));

    let shapes = || view.setup().pieces().iter().map(|piece| piece.shape(Turn::NONE));
    let widest = shapes().map(|shape| shape.width()).max().unwrap_or_default();
    let tallest = shapes().map(|shape| shape.height()).max().unwrap_or_default();
    let is_roomy = Scale::Normal.size(widest, 0).width <= area.width && area.height > 16;
    let scale = if is_roomy { Scale::Normal } else { Scale::Half };
    let preview = scale.size(widest, tallest);
    let lines = 2 + preview.height + groups.iter().map(|group| group.len() as u16).sum::<u16>();
    let space = u16::from(candidates == 0 && lines + (groups.len() as u16) < area.height);

    let (name, room) = (printable(pane.name), usize::from(area.width));
    let name = words::cut(&name, room - usize::from(name.chars().count() > room));
    canvas.line(area, area.y, Line::styled(name, canvas.accent()));
    let mut y = area.y + 1 + space;
    if let Some(next) = view.next_piece_index() {
        canvas.line(area, y, "next".dim().into());
        let shape = *view.setup().piece(next).shape(Turn::NONE);
        let pose = Pose { shape, position: Position::default() };
        let place = Rect::new(area.x, y + 1, preview.width, preview.height).intersection(area);
        canvas.cells(place, scale, |row, column| match pose.covers(row, column) {
            true => Ink::Settled(Cell::Of(next)),
            false => Ink::Nothing,
        });
        y += 1 + preview.height + space;
    }
    for group in groups {
        if y + (group.len() as u16).min(3) > area.bottom() {
            break;
        }
        for line in group {
            canvas.line(area, y, line);
            y += 1;
        }
        y += space;
    }
}
