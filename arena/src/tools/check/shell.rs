//! Words for a command that the user is to paste into a shell.

pub fn word(text: &str) -> String {
    let is_plain = |one: char| one.is_alphanumeric() || "-_./:@+,=".contains(one);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.into();
    }
    // Only a NUL cannot be quoted, and no argument has one.
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

/// A contestant's path or name, which must not read as a flag.
pub fn contestant(argument: &str) -> String {
    word(&format!("{}{argument}", if argument.starts_with('-') { "./" } else { "" }))
}
