//! A contestant in a command that the user may paste into a shell.

use tetris_engine::common::text::shell_word;

/// Its path or name, which must not read as a flag.
pub fn contestant(argument: &str) -> String {
    shell_word(&format!("{}{argument}", if argument.starts_with('-') { "./" } else { "" }))
}
