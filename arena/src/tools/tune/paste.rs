//! Params in the forms that a manifest and a command line take.

use tetris_engine::common::text;
use tetris_engine::model::spec::Params;

/// A manifest's `params` key.
pub fn yaml(params: &Params) -> String {
    let scalar = |text: &str| {
        let is_plain = text.chars().all(is_plain)
            && text.contains(char::is_alphanumeric)
            && !text.eq_ignore_ascii_case("null");
        if is_plain { text.into() } else { serde_json::Value::from(text).to_string() }
    };
    let line = |(key, value): &(String, String)| format!("  {}: {}", scalar(key), scalar(value));
    let lines: Vec<_> = params.iter().map(line).collect();
    text::printable_lines(&format!("params:\n{}", lines.join("\n"))).into_owned()
}

/// `--params` flags, quoted for a shell. Plain params share one.
pub fn flags(params: &Params) -> String {
    let (plain, odd): (Vec<_>, Vec<_>) =
        params.iter().partition(|(key, value)| key.chars().chain(value.chars()).all(is_plain));
    let word = |(key, value): &(String, String)| format!("{key}={value}");
    let list = plain.into_iter().map(word).reduce(|all, one| format!("{all},{one}"));
    let quoted = |param| format!("'{}'", text::printable(&word(param)).replace('\'', r"'\''"));
    let words = list.into_iter().chain(odd.into_iter().map(quoted));
    words.map(|word| format!("--params {word}")).collect::<Vec<_>>().join(" ")
}

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_-.".contains(character)
}
