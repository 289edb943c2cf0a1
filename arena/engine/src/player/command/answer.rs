//! The lines that a contestant sends, and what is said of those that are wrong.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::value::RawValue;
use tetris_player::{Fault, Refusal};
use tetris_sdk::Move;

use super::VERSION;

const MAX_CHARACTERS_QUOTED: usize = 80;
const MAX_CHARACTERS_OF_AN_ERROR: usize = 1000;
/// In the order of [`Move::ALL`].
const MOVES: [&str; 6] = ["none", "left", "right", "drop", "clockwise", "counter_clockwise"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Tick,
    Place,
    Quality,
    Versus,
}

/// The answer to `hello`.
#[derive(Debug, Deserialize)]
pub struct Ready {
    pub level: Level,
    /// Whether `tick` and `place` are to carry them.
    #[serde(default = "yes")]
    pub candidates: bool,
    /// Whether a place-level contestant also answers `rate`.
    #[serde(default)]
    pub rates: bool,
    /// Whether `tick` and `place` are to carry `slides`, and an answer may have `landing_row`.
    #[serde(default)]
    pub reachable: bool,
}

fn yes() -> bool {
    true
}

/// What any answer may be instead.
#[derive(Deserialize)]
struct Complaint {
    error: Option<String>,
    param: Option<String>,
}

pub fn ready(line: &[u8]) -> Result<Ready, Refusal> {
    #[derive(Deserialize)]
    struct Versioned {
        protocol: u32,
    }
    if serde_json::from_slice::<serde_json::Value>(line).is_ok_and(|it| it["type"] == "info") {
        return Err(Refusal::new(
            "it speaks the Tetris Bot Protocol; name it with --tbp, or add `protocol: tbp` beside its `command`",
        ));
    }
    let example = r#"{"protocol":1,"level":"place"}"#;
    let refusal = |Fault(message)| match serde_json::from_slice(line) {
        Ok(Complaint { error: Some(_), param: Some(key) }) => Refusal::of_param(&key, &message),
        _ => Refusal::new(message),
    };
    let Versioned { protocol } = read("hello", example, line).map_err(refusal)?;
    if protocol != VERSION {
        return Err(Refusal::new(format!(
            "it speaks version {protocol} of the protocol, and this arena speaks version {VERSION}"
        )));
    }
    read("hello", example, line).map_err(refusal)
}

pub fn nothing(kind: &str, line: &[u8]) -> Result<(), Fault> {
    read::<IgnoredAny>(kind, "{}", line).map(drop)
}

pub fn tick(line: &[u8]) -> Result<Move, Fault> {
    #[derive(Deserialize)]
    struct Answer {
        r#move: String,
    }
    let Answer { r#move } = read("tick", r#"{"move":"left"}"#, line)?;
    let number = MOVES.iter().position(|name| *name == r#move).ok_or_else(|| {
        Fault(format!("{} is not a move; they are {}", quoted(r#move.as_bytes()), MOVES.join(", ")))
    })?;
    Ok(Move::ALL[number])
}

/// Whether it is in range is for the referee to say.
pub fn place(line: &[u8], may_slide: bool) -> Result<tetris_player::Answer, Fault> {
    #[derive(Deserialize)]
    struct Answer<Row> {
        turns: i64,
        column: i64,
        landing_row: Option<Row>,
    }
    let example = r#"{"turns":1,"column":4}"#;
    if may_slide {
        let Answer { turns, column, landing_row } = read("place", example, line)?;
        return Ok(tetris_player::Answer { turns, column, landing_row });
    }
    let Answer::<IgnoredAny> { turns, column, .. } = read("place", example, line)?;
    Ok(tetris_player::Answer::new(turns, column))
}

pub fn versus(line: &[u8]) -> Result<i64, Fault> {
    #[derive(Deserialize)]
    struct Answer {
        candidate: i64,
    }
    read("versus", r#"{"candidate":0}"#, line).map(|Answer { candidate }| candidate)
}

pub fn ratings(line: &[u8], candidates: usize) -> Result<Vec<f64>, Fault> {
    // Raw, since serde refuses 1e999, which is how JSON says infinity.
    #[derive(Deserialize)]
    struct Answer {
        ratings: Vec<Box<RawValue>>,
    }
    let Answer { ratings } = read("rate", r#"{"ratings":[0.5,-2,null]}"#, line)?;
    if ratings.len() != candidates {
        return Err(Fault(format!(
            "it gave {} ratings for {candidates} candidates",
            ratings.len()
        )));
    }
    let number = |text: &str| match text {
        "null" => Ok(f64::NAN),
        _ => text.parse().map_err(|_| {
            Fault(format!("the rating {} is neither a number nor null", quoted(text.as_bytes())))
        }),
    };
    ratings.iter().map(|rating| number(rating.get())).collect()
}

fn read<T: DeserializeOwned>(kind: &str, example: &str, line: &[u8]) -> Result<T, Fault> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    if !line.starts_with(b"{") {
        let printed = if line.is_empty() { "an empty line".into() } else { quoted(line) };
        return Err(Fault(format!(
            "it printed {printed} where its answer to `{kind}` was due; standard output is for \
             answers, so print anything else to standard error"
        )));
    }
    let malformed = |error: serde_json::Error| {
        let error = error.to_string();
        let cause = error.rsplit_once(" at line ").map_or(&*error, |(cause, _)| cause);
        Fault(format!(
            "its answer to `{kind}` is malformed ({}): {}; a right one is {example}",
            cut(cause, 2 * MAX_CHARACTERS_QUOTED),
            quoted(line)
        ))
    };
    match serde_json::from_slice::<Complaint>(line).map_err(malformed)?.error {
        Some(error) => Err(Fault(cut(&error, MAX_CHARACTERS_OF_AN_ERROR))),
        None => serde_json::from_slice(line).map_err(malformed),
    }
}

/// The start of a line, for a message.
pub fn quoted(line: &[u8]) -> String {
    format!("`{}`", cut(&String::from_utf8_lossy(line.trim_ascii()), MAX_CHARACTERS_QUOTED))
}

fn cut(text: &str, max_characters: usize) -> String {
    match text.char_indices().nth(max_characters) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_answer_may_have_a_mark_spaces_other_keys_and_a_carriage_return() {
        let line = "\u{feff} {\"column\": -3, \"note\": [1], \"turns\": 9}\r\n";
        assert_eq!(place(line.as_bytes(), false), Ok(tetris_player::Answer::new(9, -3)));
    }

    #[test]
    fn each_move_has_the_sdks_name() {
        for (name, expected) in MOVES.iter().zip(Move::ALL) {
            assert_eq!(tick(format!("{{\"move\":\"{name}\"}}").as_bytes()), Ok(expected));
            assert_eq!(name.replace('_', ""), format!("{expected:?}").to_lowercase());
        }
    }

    #[test]
    fn ratings_may_be_infinite_or_missing() {
        let read = ratings(br#"{"ratings": [1e999, -1e999, 0.1, null]}"#, 4).unwrap();
        assert_eq!(read[..3], [f64::INFINITY, f64::NEG_INFINITY, 0.1]);
        assert!(read[3].is_nan());
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(256))]

        #[test]
        fn any_line_is_read_or_gets_a_short_fault(
            line in r#"\{?("(turns|column|move|ratings|error|level|protocol)":(-?[0-9]{1,22}|"\PC{0,1500}"|\[[0-9,e]{0,9}\]|null),?){0,3}\}?"#
        ) {
            let line = line.as_bytes();
            let refused = ready(line).err().map(|refusal| Fault(refusal.message));
            let faults = [place(line, true).err(), tick(line).err(), ratings(line, 2).err(), refused];
            for Fault(text) in faults.into_iter().flatten() {
                prop_assert!(text.chars().count() <= MAX_CHARACTERS_OF_AN_ERROR + 3);
            }
        }

        #[test]
        fn a_rating_arrives_with_every_bit(rating in proptest::num::f64::NORMAL) {
            let line = format!("{{\"ratings\":[{rating:e}]}}");
            prop_assert_eq!(ratings(line.as_bytes(), 1), Ok(vec![rating]));
        }
    }
}
