//! A contestant's params, as the map that its script reads.

use rhai::{Dynamic, Map};

use crate::model::spec::Params;

/// The constant that holds them.
pub const NAME: &str = "params";

pub fn map(params: &Params) -> Map {
    params.iter().map(|(key, text)| (key.into(), value(text))).collect()
}

/// Whatever reads as a number or a boolean is one; the rest is text.
fn value(text: &str) -> Dynamic {
    let word = text.trim().to_ascii_lowercase();
    let float = || word.parse().ok().filter(|number: &f64| number.is_finite()).map(Dynamic::from);
    match word.as_str() {
        "true" | "yes" | "on" => true.into(),
        "false" | "no" | "off" => false.into(),
        _ => word.parse::<i64>().ok().map(Dynamic::from).or_else(float).unwrap_or(text.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_booleans_are_usable_as_such() {
        for (typed, expected) in [
            ("7", "7"),
            ("+007", "7"),
            ("-4.5", "-4.5"),
            (".5", "0.5"),
            ("1E3", "1000.0"),
            ("True", "true"),
            ("no", "false"),
            ("nan", "\"nan\""),
            ("Deep ", "\"Deep \""),
            ("", "\"\""),
        ] {
            assert_eq!(format!("{:?}", value(typed)), expected);
        }
    }
}
