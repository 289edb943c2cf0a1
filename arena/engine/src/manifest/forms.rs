//! The forms that each kind of value takes, for the JSON Schema.
//!
//! It offers each word in its usual spelling, though the reader takes any letter case.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::{bounds, values};
use crate::model::spec::SEED_LIMIT;

pub fn one_source(schema: &mut Schema) {
    let with = |key| json!({"required": [key]});
    let sources = ["builtin", "path", "command"].map(with);
    schema.insert("anyOf".into(), json!([{"oneOf": sources}, with("<<")]));
}

fn names<T>(choices: &[(&'static str, T)]) -> Value {
    json!({"type": "string", "enum": choices.iter().map(|(name, _)| name).collect::<Vec<_>>()})
}

/// YAML takes `1_000` for text.
fn count(least: u64, most: u64) -> Value {
    json!({"type": ["integer", "string"], "minimum": least, "maximum": most, "pattern": "^[0-9]"})
}

fn quantity(examples: &[&str]) -> Value {
    let (kinds, pattern) = (["number", "string"], "^[0-9.]");
    json!({"type": kinds, "exclusiveMinimum": 0, "pattern": pattern, "examples": examples})
}

fn list(items: Value, most: usize) -> Value {
    json!({"type": "array", "items": items, "minItems": 1, "maxItems": most})
}

fn scalar() -> Value {
    json!({"type": ["string", "number", "boolean"]})
}

fn drawing() -> Value {
    json!({"type": "string", "pattern": "^[#./,\\s]+$"})
}

macro_rules! forms {
    ($($name:ident: $($form:expr),+;)*) => {$(
        pub struct $name;

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                match [$($form),+].as_slice() {
                    [Value::Object(only)] => only.clone().into(),
                    several => json_schema!({"anyOf": several}),
                }
            }
        }
    )*};
}

forms! {
    Text: scalar();
    Words: json!({"type": ["array", "string"], "items": scalar()});
    Boolean: json!({"enum": [true, false, "yes", "no", "on", "off"]});
    Packages: json!({"type": ["array", "string", "boolean"], "items": {"type": "string"}, "examples": ["any", "none"]});
    Games: count(1, bounds::PLANNED_GAMES);
    Seed: count(0, SEED_LIMIT - 1), json!({"enum": ["random", "sealed"]});
    Ranking: names(values::RANKINGS);
    Record: names(values::RECORDS);
    // Not a closed list, as a later arena may have more.
    Builtin: json!({"type": "string", "examples": ["dellacherie", "lowest", "random"]});
    Params: json!({
        "type": "object",
        "additionalProperties": scalar(),
        "propertyNames": {"not": {"pattern": "^arena\\."}},
        "patternProperties": {"^<<$": true},
    });
    Rules: names(&Vec::from_iter(tetris_player::RuleSet::all().map(|rules| (rules.name(), ()))));
    Protocol: names(tetris_entry::program::Protocol::NAMES);
    Side: count(1, bounds::SIDE);
    Pieces: names(values::PIECE_SETS), drawing(), list(drawing(), bounds::PIECE_TYPES);
    Order: names(values::ORDERS), list(count(0, bounds::PIECE_TYPES as u64 - 1), bounds::ORDER_LENGTH);
    Time: quantity(&["500ms", "1s"]), json!({"const": "none"});
    MaxPieces: count(1, SEED_LIMIT - 1), json!({"const": "none"});
    Size: quantity(&["512MiB", "1GiB"]);
    Duration: quantity(&["500ms", "5s"]);
}
