//! A wrong answer of a student's method, in place of the game.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Text};
use ratatui::widgets::{Block, BorderType, Padding, Paragraph, Widget, Wrap};
use tetris_common::text::printable;
use tetris_grader::Disagreement;

use super::cells::Canvas;
use crate::tui::homework::drawing_lines;

/// The explanation goes beside the drawings if it gets this many columns there, and else above.
const MIN_TEXT_WIDTH: u16 = 24;
const MAX_TEXT_WIDTH: u16 = 60;

pub fn draw(canvas: &mut Canvas, body: Rect, disagreement: &Disagreement) {
    let mut lines = drawing_lines(disagreement);
    // In a low window, empty rows under the captions give way to the floor.
    let is_empty = |line: &String| line.chars().all(|cell| matches!(cell, '.' | ' '));
    while lines.len() + 2 > body.height.into() && lines.get(1).is_some_and(is_empty) {
        lines.remove(1);
    }
    let drawings = Text::from_iter(lines.iter().map(|line| Line::raw(printable(line))));
    let (width, height) = (drawings.width() as u16, drawings.height() as u16);
    let explanation = printable(&disagreement.explanation);
    let is_beside = width + MIN_TEXT_WIDTH + 6 <= body.width;
    let text_width = body.width.saturating_sub(if is_beside { width + 6 } else { 4 });
    // Wrapping at spaces leaves about a quarter of each line empty.
    let text_width = text_width.clamp(1, MAX_TEXT_WIDTH);
    let text_height = (explanation.len() * 4 / 3 / usize::from(text_width) + 1).min(99) as u16;
    let size = match is_beside {
        true => [width + text_width + 6, height.max(text_height) + 2],
        false => [width.max(text_width) + 4, height + text_height + 2],
    };
    let area = body.centered(Constraint::Length(size[0]), Constraint::Length(size[1]));

    let frame = Block::bordered()
        .border_type(BorderType::Rounded)
        .padding(Padding::horizontal(1))
        .title(Line::styled(format!(" {} ", disagreement.title), canvas.accent()))
        .title_bottom(Line::from(" PAUSED: p resumes with the right answer ").centered());
    let (inside, rest) = (frame.inner(area), Constraint::Fill(1));
    let [for_text, for_drawings] = match is_beside {
        true => Layout::horizontal([rest, Constraint::Length(width)]).spacing(2).areas(inside),
        false => Layout::vertical([Constraint::Length(text_height), rest]).areas(inside),
    };
    canvas.wipe(body);
    frame.render(area, canvas.buffer);
    Paragraph::new(explanation).wrap(Wrap { trim: true }).render(for_text, canvas.buffer);
    drawings.render(for_drawings, canvas.buffer);
}
