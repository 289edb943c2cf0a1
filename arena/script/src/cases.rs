//! Lets `Move::Left` or a top-level constant be a case of `switch`.
//!
//! Rhai takes only literals there. So each name that it refuses is replaced by its value, and the
//! script is parsed again. Lines keep their numbers.

use std::collections::BTreeMap;
use std::ops::Range;

use rhai::{ParseError, ParseErrorType, Position};

use super::game;

/// The most bytes that are parsed, over all attempts.
const MAX_PARSED_BYTES: usize = 64 << 20;

/// The value of each constant, as Rhai code.
pub type Literals = BTreeMap<String, String>;

pub fn is_refused_case(ParseError(kind, _): &ParseError) -> bool {
    matches!(&**kind, ParseErrorType::ExprExpected(what) if what == "a literal")
}

/// Also returns the constants that are cases. One that `literals` lacks is parsed as 0.
pub fn parse<T>(
    mut code: String,
    literals: &Literals,
    parse: fn(&str) -> Result<T, ParseError>,
) -> Result<(T, Vec<(String, Position)>), ParseError> {
    let (mut constants, mut parsed_bytes) = (Vec::<(String, Position)>::new(), 0);
    loop {
        let error = match parse(&code) {
            Ok(parsed) => return Ok((parsed, constants)),
            Err(error) => error,
        };
        parsed_bytes += code.len();
        let may_retry = is_refused_case(&error) && parsed_bytes < MAX_PARSED_BYTES;
        let Some(span) = name_at(&code, error.1).filter(|_| may_retry) else { return Err(error) };
        let path = &code[span.clone()];
        let name = path.strip_prefix("global::").unwrap_or(path);
        let literal =
            game::move_named(path).map(|number| number.to_string()).unwrap_or_else(|| {
                if constants.iter().all(|(known, _)| known != name) {
                    constants.push((name.into(), error.1));
                }
                literals.get(name).map_or("0", String::as_str).into()
            });
        code.replace_range(span, &format!("({literal})"));
    }
}

/// The first name in the case that Rhai refused here. For a range, the position is its `..`.
fn name_at(code: &str, position: Position) -> Option<Range<usize>> {
    let line_start: usize =
        code.split_inclusive('\n').take(position.line()? - 1).map(str::len).sum();
    let mut start = line_start + code[line_start..].char_indices().nth(position.position()? - 1)?.0;
    let is_in_name = |one: char| one.is_ascii_alphanumeric() || one == '_' || one == ':';
    if code[start..].starts_with("..") {
        start = code[..start].trim_end().trim_end_matches(is_in_name).len();
    }
    loop {
        start = code.len() - code[start..].trim_start_matches(['-', '.', '=', '(', ')', ' ']).len();
        let rest = code[start..].trim_start_matches(is_in_name);
        let end = code.len() - rest.len();
        if !code[start..].starts_with(|one: char| one.is_ascii_digit()) {
            let ends_case =
                ["=>", "|", "..", "if"].iter().any(|it| rest.trim_start().starts_with(it));
            return (start < end && ends_case).then_some(start..end);
        }
        start = end;
    }
}
