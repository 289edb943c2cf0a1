//! Users' text on its way in from files, and on its way out to a terminal.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Result;

use crate::bad_input;

/// Reads a text file of at most `max_bytes`. See [`decode`].
pub fn read(path: &Path, max_bytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes))
        .map_err(|error| bad_input!("cannot read {}: {error}", path.display()))?;
    if bytes.len() as u64 > max_bytes {
        return Err(bad_input!(
            "{} is larger than the limit of {} KiB",
            path.display(),
            max_bytes >> 10
        ));
    }
    Ok(decode(&bytes))
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark. Every line then ends in `\n`.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// One line that cannot steer a terminal: control characters are written as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, |_| false)
}

/// Like [`printable`], but line breaks and tabs stay.
pub fn printable_lines(text: &str) -> Cow<'_, str> {
    escape(text, |character| matches!(character, '\n' | '\t'))
}

fn escape(text: &str, stays: impl Fn(char) -> bool) -> Cow<'_, str> {
    let reorders =
        |character| matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let steers =
        |character: char| (character.is_control() || reorders(character)) && !stays(character);
    if !text.contains(steers) {
        return text.into();
    }
    let mut safe = String::new();
    for character in text.chars() {
        if steers(character) {
            safe.extend(character.escape_default())
        } else {
            safe.push(character)
        }
    }
    safe.into()
}

/// The known word that `typed` is most likely a typing mistake for.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = typed.to_lowercase().chars().take(64).collect();
    let likeness = |word: &'a str| (strsim::jaro_winkler(&typed, &word.to_lowercase()), word);
    let best = known.into_iter().map(likeness).max_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|(likeness, _)| *likeness > 0.75).map(|(_, word)| word)
}

/// A count with commas between its thousands.
pub fn grouped(count: u64) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// As in "1 game" and "1,000 games".
pub fn counted(count: u64, thing: &str) -> String {
    format!("{} {thing}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// An apostrophe makes text of a formula. In many locales a spreadsheet also starts a cell after a
/// semicolon, whatever the quotes.
pub fn inert(text: &str) -> String {
    let guard = |part: &str| {
        let start = part.trim_start_matches(|first: char| first.is_whitespace() || first == '"');
        let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    printable(text).split(';').map(guard).collect::<Vec<_>>().join(";")
}

/// One word of a command that the user may paste into a shell.
pub fn shell_word(text: &str) -> String {
    let is_plain = |one: char| one.is_alphanumeric() || "-_./:@+,=".contains(one);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.into();
    }
    // Only a NUL cannot be quoted, and no argument has one.
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

/// A whole command that the user may paste into a shell.
pub fn shell_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| shell_word(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// A key or value that a manifest reads back as this text.
pub fn yaml_scalar(text: &str) -> String {
    let is_plain = text.chars().all(|one| one.is_ascii_alphanumeric() || "_-.".contains(one))
        && text.contains(char::is_alphanumeric)
        && !text.eq_ignore_ascii_case("null");
    if is_plain { text.into() } else { serde_json::Value::from(text).to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
            text.encode_utf16().flat_map(bytes).collect::<Vec<_>>()
        };
        let forms = [
            "a: é\nb\n".into(),
            "\u{feff}a: é\r\nb\r\n".into(),
            "a: é\rb\r".into(),
            utf16("\u{feff}a: é\r\nb\r\n", u16::to_le_bytes),
            utf16("\u{feff}a: é\nb\n", u16::to_be_bytes),
        ];
        for bytes in forms {
            assert_eq!(decode(&bytes), "a: é\nb\n", "{bytes:?}");
        }
    }

    #[test]
    fn printable_text_cannot_steer_a_terminal() {
        assert_eq!(printable("é\x1b[2J\r\n\u{9b}\u{202e}"), r"é\u{1b}[2J\r\n\u{9b}\u{202e}");
        assert_eq!(printable_lines("a\n\tb\x07"), "a\n\tb\\u{7}");
    }

    #[test]
    fn counts_are_grouped_by_thousands() {
        assert_eq!([0, 999, 1000, 1_234_567].map(grouped), ["0", "999", "1,000", "1,234,567"]);
    }
}
