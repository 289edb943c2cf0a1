//! Draws a page: its panes, and the lines above and below them.

mod cells;
mod details;
mod disagreement;
mod layout;
mod pane;
mod table;
mod versus;

use ratatui::buffer::Buffer;
use ratatui::layout::{Alignment, Constraint, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Padding, Paragraph, Widget, Wrap};
use tetris_common::text::printable;

use self::cells::Canvas;
use super::page::{Hint, Page};

const MAX_NOTICE_LINES: usize = 12;

/// What fills the screen.
pub trait Drawable {
    /// For the window.
    fn title(&self) -> &str;

    /// Says whether there was room.
    fn draw(&self, buffer: &mut Buffer, has_colour: bool) -> bool;
}

impl Drawable for Page<'_> {
    fn title(&self) -> &str {
        &self.title
    }

    fn draw(&self, buffer: &mut Buffer, has_colour: bool) -> bool {
        page(buffer, self, has_colour)
    }
}

fn too_small(canvas: &mut Canvas, width: u16, height: u16) {
    let text = Paragraph::new(format!("Too small: needs {width}x{height}. Paused; q quits."));
    text.centered().wrap(Wrap { trim: true }).render(canvas.buffer.area, canvas.buffer);
}

fn page(buffer: &mut Buffer, page: &Page, has_colour: bool) -> bool {
    let (screen, canvas) = (buffer.area, &mut Canvas { buffer, has_colour });
    let setup = page.panes[0].picture.game.view().setup();
    let is_rated = page.panes.iter().any(|pane| pane.ranking.is_some());
    let candidates = if is_rated { page.candidates } else { 0 };
    let body = Rect { height: screen.height.saturating_sub(1), ..screen };
    let arrangement = if page.panes[0].details.is_some() {
        layout::arrange_with_details(body, setup, page.panes.len(), candidates)
    } else {
        let found = layout::arrange(body, setup, page.panes.len(), candidates);
        found.map(|(plan, places)| (plan, places, Vec::new()))
    };
    let Some((plan, places, for_details)) = arrangement else {
        let least = layout::least(setup);
        too_small(canvas, least.width, least.height + 1);
        return false;
    };
    if places[0].y > 0 {
        let heading = ["Tetris Arena  ".bold(), printable(&page.heading).into_owned().dim()];
        canvas.line(screen, 0, Line::from(heading.to_vec()).centered());
    }
    for (pane, &place) in page.panes.iter().zip(&places) {
        pane::draw(canvas, place, &plan, pane, candidates);
    }
    for (pane, &area) in page.panes.iter().zip(&for_details).filter(|(_, area)| !area.is_empty()) {
        details::draw(canvas, area, pane);
    }
    footer(canvas, &page.status, &page.hints, page.panes.len() - places.len());
    if let Some(found) = page.disagreement {
        disagreement::draw(canvas, body, found);
    }
    if let Some(text) = &page.notice {
        notice(canvas, text);
    }
    if let Some(hints) = page.help {
        help(canvas, hints);
    }
    true
}

fn footer(canvas: &mut Canvas, status: &str, hints: &[Hint], panes_left_out: usize) {
    let (screen, accent) = (canvas.buffer.area, canvas.accent());
    let hint = |&(key, action): &Hint| ["  ".into(), key.bold(), " ".into(), action.dim()];
    let width = |spans: &[Span]| spans.iter().map(Span::width).sum::<usize>();
    let mut spans = vec![Span::styled(format!(" {status} "), accent.reversed())];
    if panes_left_out > 0 {
        spans.push(Span::styled(format!("  {panes_left_out} more by tab"), accent));
    }
    let last = [hint(&("?", "keys")), hint(&("q", "quit"))].concat();
    for next in hints.iter().map(hint) {
        if width(&spans) + width(&next) + width(&last) > screen.width.into() {
            break;
        }
        spans.extend(next);
    }
    let line = Line::from([spans, last].concat());
    let line = if line.width() <= screen.width.into() { line.centered() } else { line };
    canvas.line(screen, screen.bottom() - 1, line);
}

/// One line is centred. Several, such as a compiler's report, keep their columns.
fn notice(canvas: &mut Canvas, text: &str) {
    let screen = canvas.buffer.area;
    let lines: Vec<_> = text.lines().take(MAX_NOTICE_LINES).map(printable).map(Line::raw).collect();
    let rows = lines.iter().map(|line| line.width() / usize::from(screen.width - 2) + 1);
    let area = Rect { height: rows.sum::<usize>().min(MAX_NOTICE_LINES) as u16, ..screen };
    canvas.wipe(area);
    let alignment = if lines.len() == 1 { Alignment::Center } else { Alignment::Left };
    let paragraph = Paragraph::new(lines).alignment(alignment).wrap(Wrap { trim: false });
    paragraph.style(Style::new().reversed()).render(area.intersection(screen), canvas.buffer);
}

fn help(canvas: &mut Canvas, hints: &[Hint]) {
    let keys = hints.iter().map(|(key, _)| key.chars().count()).max().unwrap_or_default();
    let line = |&(key, action): &Hint| {
        Line::from(vec![Span::styled(format!("{key:>keys$}  "), canvas.accent()), action.into()])
    };
    let lines: Vec<_> = hints.iter().map(line).collect();
    let width = lines.iter().map(Line::width).max().unwrap_or_default() as u16 + 6;
    let size = [width, lines.len() as u16 + 2].map(Constraint::Length);
    let area = canvas.buffer.area.centered(size[0], size[1]);
    let frame = Block::bordered().border_type(BorderType::Rounded).title(" Keys ");
    canvas.wipe(area);
    Paragraph::new(lines).block(frame.padding(Padding::horizontal(2))).render(area, canvas.buffer);
}

impl Canvas<'_> {
    /// Writes on the screen's line `y`, if that is within `area`.
    fn line(&mut self, area: Rect, y: u16, line: Line) {
        line.render(Rect { y, height: 1, ..area }.intersection(area), self.buffer);
    }

    fn wipe(&mut self, area: Rect) {
        Clear.render(area.intersection(self.buffer.area), self.buffer);
    }
}
