//! Draws the two sides of a versus game: each board with its hold, garbage meter and queue.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::Line;
use tetris_common::text::printable;
use tetris_engine::model::versus;
use tetris_sdk::versus::{Location, Orientation, Piece, VISIBLE_HEIGHT, WIDTH};

use super::cells::{Canvas, Ink, Scale};
use super::{Drawable, footer, help, notice, too_small};
use crate::tui::scene::Cell;
use crate::tui::versus::VersusPage;

/// A piece appears with a cell in the row above the visible ones.
const ROWS: u16 = VISIBLE_HEIGHT as u16 + 1;
const SIDE_WIDTH: u16 = 40;
/// A name above the board, and the attack and the footer below it.
const PAGE_HEIGHT: u16 = ROWS + 3;

impl Drawable for VersusPage<'_> {
    fn title(&self) -> &str {
        &self.title
    }

    fn draw(&self, buffer: &mut Buffer, has_colour: bool) -> bool {
        let (screen, canvas) = (buffer.area, &mut Canvas { buffer, has_colour });
        if screen.width < 2 * SIDE_WIDTH || screen.height < PAGE_HEIGHT {
            too_small(canvas, 2 * SIDE_WIDTH, PAGE_HEIGHT);
            return false;
        }
        let both =
            screen.centered(Constraint::Length(2 * SIDE_WIDTH), Constraint::Length(PAGE_HEIGHT));
        for seat in 0..2 {
            let area = Rect { x: both.x + SIDE_WIDTH * seat as u16, width: SIDE_WIDTH, ..both };
            side(canvas, area, self, seat);
        }
        footer(canvas, &self.status, self.hints, 0);
        self.notice.iter().for_each(|text| notice(canvas, text));
        self.shows_help.then(|| help(canvas, self.hints));
        true
    }
}

fn side(canvas: &mut Canvas, area: Rect, page: &VersusPage, seat: usize) {
    let (scene, accent) = (page.scene, canvas.accent());
    let (view, totals) = (scene.game.view(seat), scene.game.totals(seat));
    let column = |x, width| Rect::new(area.x + x, area.y + 1, width, ROWS);
    let [left, meter, board, right] = [column(0, 8), column(9, 1), column(10, 20), column(31, 8)];
    let name = Line::from(printable(&page.names[seat]).into_owned()).bold().centered();
    canvas.line(area, area.y, name);

    let active = page.active.filter(|_| seat == 0);
    let covers = |at: Option<Location>, cell| at.filter(|at| at.cells().contains(&cell));
    let landing = active.map(|at| view.field.board.landing(at));
    canvas.cells(board, Scale::Normal, |row, x| {
        let y = i32::from(ROWS) - 1 - row;
        let cell = scene.rows[seat].get(y as usize).map(|row| row[x as usize % WIDTH]);
        match (cell, covers(active, (x as i8, y as i8)), covers(landing, (x as i8, y as i8))) {
            (_, Some(at), _) => Ink::Active(at.piece.index()),
            (_, _, Some(at)) => Ink::Landing(at.piece.index()),
            (Some(versus::Cell::Of(piece)), ..) => Ink::Settled(Cell::Of(piece.index())),
            (Some(versus::Cell::Garbage), ..) => Ink::Settled(Cell::Unknown),
            _ if row == 0 => Ink::Nothing,
            _ => Ink::Settled(Cell::Empty),
        }
    });
    let red = if canvas.has_colour { Style::new().fg(Color::Indexed(203)) } else { Style::new() };
    for row in 0..view.pending.min(ROWS.into()) as u16 {
        canvas.line(meter, meter.bottom() - 1 - row, Line::styled("█", red));
    }

    // A person sees the current piece on the board, and with it any piece that was taken from the queue.
    let holds = active.is_some_and(|at| at.piece != view.piece);
    let taken = usize::from(active.is_some()) + usize::from(holds && view.hold.is_none());
    canvas.line(left, left.y + 1, Line::from("hold").dim());
    pieces(canvas, left, if holds { Some(view.piece) } else { view.hold });
    canvas.line(right, right.y + 1, Line::from("next").dim());
    pieces(canvas, right, [view.piece].into_iter().chain(view.queue).skip(taken));
    let counts = [
        ("attack", totals.attack),
        ("garbage", view.pending.into()),
        ("combo", view.field.combo.into()),
    ];
    for (y, (label, count)) in (left.y + 7..).step_by(3).zip(counts) {
        canvas.line(left, y, Line::from(label).dim());
        canvas.line(left, y + 1, Line::from(count.to_string()).bold());
    }
    if view.field.back_to_back {
        canvas.line(left, left.y + 16, Line::styled("B2B", accent));
    }
    let words = scene.verdict(seat).unwrap_or(&scene.attacks[seat]);
    canvas.line(area, board.bottom(), Line::styled(words, accent).centered());
}

fn pieces(canvas: &mut Canvas, column: Rect, pieces: impl IntoIterator<Item = Piece>) {
    for (y, piece) in (column.y + 3..).step_by(3).zip(pieces) {
        let cells = piece.cells(Orientation::North);
        canvas.cells(Rect { y, height: 2, ..column }, Scale::Normal, |row, x| {
            match cells.contains(&(x as i8 - 1, 1 - row as i8)) {
                true => Ink::Settled(Cell::Of(piece.index())),
                false => Ink::Nothing,
            }
        });
    }
}
