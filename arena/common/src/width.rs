//! Fits text into the columns of a terminal.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// At most this many columns. It leaves out the middle, as similar names mostly differ at an end.
pub fn shortened(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let (start, end) =
        (fitting(text.chars(), width / 2), fitting(text.chars().rev(), (width - 1) / 2));
    format!("{}…{}", &text[..start], &text[text.len().saturating_sub(end).max(start)..])
}

/// How many bytes of these characters fit in this many columns.
pub fn fitting(characters: impl Iterator<Item = char>, width: usize) -> usize {
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used <= width
    };
    characters.take_while(fits).map(char::len_utf8).sum()
}
