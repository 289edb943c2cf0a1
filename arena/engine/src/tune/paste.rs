//! Params in the forms that a manifest and a command line take.

use tetris_common::text::{self, shell_word, yaml_scalar};
use tetris_player::Params;

/// A manifest's `params` key.
pub fn yaml(params: &Params) -> String {
    let line =
        |(key, value): &(String, String)| format!("  {}: {}", yaml_scalar(key), yaml_scalar(value));
    let lines: Vec<_> = params.iter().map(line).collect();
    text::printable_lines(&format!("params:\n{}", lines.join("\n"))).into_owned()
}

/// `--params` flags, quoted for a shell. Plain params share one.
pub fn flags(params: &Params) -> String {
    let words = params.iter().map(|(key, value)| format!("{key}={value}"));
    let is_plain =
        |word: &String| word.matches([',', '=']).count() == 1 && shell_word(word) == *word;
    let (plain, odd): (Vec<_>, Vec<_>) = words.partition(is_plain);
    let words = (!plain.is_empty()).then(|| plain.join(",")).into_iter().chain(odd);
    let flag = |word: String| format!("--params {}", shell_word(&text::printable(&word)));
    words.map(flag).collect::<Vec<_>>().join(" ")
}
