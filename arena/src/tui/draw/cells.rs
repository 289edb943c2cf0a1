//! Cells as characters: their sizes and colours.

use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};
use ratatui::style::{Color, Style};
use tetris_sdk::PieceIndex;

use crate::tui::scene::Cell;

/// A face and its shaded edge, of the 256 colours that nearly every terminal has. The first seven
/// are the usual ones of I, O, T, S, Z, J and L.
const PIECES: [(u8, u8); 18] = [
    (45, 31),
    (220, 172),
    (135, 91),
    (77, 28),
    (203, 124),
    (69, 26),
    (208, 130),
    (212, 162),
    (43, 30),
    (154, 70),
    (147, 61),
    (223, 137),
    (117, 67),
    (198, 125),
    (157, 71),
    (142, 100),
    (174, 95),
    (99, 55),
];
const UNKNOWN: (u8, u8) = (245, 240);
const CLEARING: (u8, u8) = (231, 250);
const WELL: Color = Color::Indexed(234);
const GRID: Color = Color::Indexed(238);
const ACCENT: Color = Color::Indexed(38);

/// How large a cell is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Four characters by two lines.
    Large,
    /// Two characters by one line.
    Normal,
    /// One character by half a line.
    Half,
}

impl Scale {
    /// The room that so many cells take.
    pub fn size(self, columns: usize, rows: usize) -> Size {
        let (width, height) = match self {
            Self::Large => (columns * 4, rows * 2),
            Self::Normal => (columns * 2, rows),
            Self::Half => (columns, rows.div_ceil(2)),
        };
        Size::new(width as u16, height as u16)
    }
}

/// What a cell is drawn as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    /// Whatever is on the screen stays.
    Nothing,
    Settled(Cell),
    /// Without colour, this is what tells the active piece from the stack.
    Active(PieceIndex),
    Landing(PieceIndex),
    Clearing,
}

impl Ink {
    /// The face and the edge of a solid cell.
    fn colours(self) -> Option<(Color, Color)> {
        let (face, edge) = match self {
            Self::Settled(Cell::Of(piece)) | Self::Active(piece) => colours(piece),
            Self::Settled(Cell::Unknown) => UNKNOWN,
            Self::Clearing => CLEARING,
            _ => return None,
        };
        Some((Color::Indexed(face), Color::Indexed(edge)))
    }
}

fn colours(piece: PieceIndex) -> (u8, u8) {
    PIECES[piece.get() % PIECES.len()]
}

/// A screen to draw on, in colour or not. Whatever does not fit is cut off.
pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub has_colour: bool,
}

impl Canvas<'_> {
    pub fn accent(&self) -> Style {
        if self.has_colour { Style::new().fg(ACCENT).bold() } else { Style::new().bold() }
    }

    /// Fills `area` with cells; `ink` takes a row and a column, counted from its corner.
    pub fn cells(&mut self, area: Rect, scale: Scale, ink: impl Fn(i32, i32) -> Ink) {
        for at in area.intersection(self.buffer.area).positions() {
            let (x, y) = (i32::from(at.x - area.x), i32::from(at.y - area.y));
            let look = match scale {
                Scale::Large => self.part(ink(y / 2, x / 4), 1 + y as usize % 2, x as usize % 4),
                Scale::Normal => self.part(ink(y, x / 2), 0, x as usize % 2),
                Scale::Half => self.halves(ink(y * 2, x), ink(y * 2 + 1, x)),
            };
            if let Some((symbol, style)) = look {
                self.buffer[at].reset();
                self.buffer[at].set_char(symbol).set_style(style);
            }
        }
    }

    /// One character of a cell. Line 0 is a normal cell; 1 and 2 are those of a large one.
    fn part(&self, ink: Ink, line: usize, across: usize) -> Option<(char, Style)> {
        let (plain, well) = (Style::new(), Style::new().bg(WELL));
        let (lines, style) = match (ink, self.has_colour) {
            (Ink::Nothing, _) => return None,
            (Ink::Settled(Cell::Empty), true) => ([" ·", "    ", " ˙  "], well.fg(GRID)),
            (Ink::Settled(Cell::Empty), false) => ([" ·", "    ", " ˙  "], plain.dim()),
            (Ink::Landing(piece), true) => {
                (["░░", "░░░░", "░░░░"], well.fg(Color::Indexed(colours(piece).0)))
            }
            (Ink::Landing(_), false) => (["░░", "░░░░", "░░░░"], plain),
            (Ink::Settled(_), false) => (["[]", "┌──┐", "└──┘"], plain),
            (_, false) => (["██", "████", "████"], plain),
            (_, true) => {
                let (face, edge) = ink.colours()?;
                (["▁▁", "    ", "▂▂▂▂"], plain.bg(face).fg(edge))
            }
        };
        Some((lines[line].chars().nth(across)?, style))
    }

    fn halves(&self, upper: Ink, lower: Ink) -> Option<(char, Style)> {
        let colour = |ink: Ink| match ink {
            Ink::Nothing => None,
            Ink::Landing(_) => Some(Color::Indexed(239)),
            _ => Some(ink.colours().map_or(WELL, |(face, _)| face)),
        };
        let plain = Style::new();
        if self.has_colour {
            return match (colour(upper), colour(lower)) {
                (None, None) => None,
                (Some(upper), Some(lower)) if upper == lower => Some((' ', plain.bg(upper))),
                (Some(upper), Some(lower)) => Some(('▄', plain.bg(upper).fg(lower))),
                (Some(upper), None) => Some(('▀', plain.fg(upper))),
                (None, Some(lower)) => Some(('▄', plain.fg(lower))),
            };
        }
        let symbol = match [upper, lower].map(|ink| ink.colours().is_some()) {
            [true, true] => '█',
            [true, false] => '▀',
            [false, true] => '▄',
            _ if [upper, lower].iter().any(|ink| matches!(ink, Ink::Landing(_))) => '░',
            _ if [upper, lower] == [Ink::Nothing; 2] => return None,
            _ => ' ',
        };
        Some((symbol, plain))
    }
}
