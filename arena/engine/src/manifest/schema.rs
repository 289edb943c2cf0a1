//! The manifest's JSON Schema, for editors.

use std::collections::HashMap;

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::{Value, json};

use super::draft::Draft;

/// Draft 7, which every editor reads.
fn schema() -> Schema {
    let settings = SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RecursiveTransform(allow_merge));
    settings.into_generator().into_root_schema_for::<Draft>()
}

pub fn json() -> String {
    format!("{:#}\n", schema().as_value())
}

/// Where each key belongs, for one that is found elsewhere. `name` has several homes, and so none.
pub fn homes() -> HashMap<String, &'static str> {
    let maps = [
        ("", "at the top, not indented"),
        ("/properties/contestants/items", "in a contestant"),
        ("/properties/scenarios/items", "in a scenario, under `scenarios`"),
        ("/properties/limits", "under `limits`"),
    ];
    let (schema, mut homes) = (schema().to_value(), HashMap::new());
    for (map, home) in maps {
        let keys = schema.pointer(&format!("{map}/properties")).and_then(Value::as_object);
        homes.extend(keys.into_iter().flatten().map(|(key, _)| (key.clone(), home)));
    }
    homes.retain(|key, _| key != "name" && key != "<<");
    homes
}

/// Some editors check a map before they merge it.
fn allow_merge(schema: &mut Schema) {
    if let Some(Value::Object(keys)) = schema.get_mut("properties") {
        keys.insert("<<".into(), json!({"description": "Merges the keys of another map"}));
    }
}
