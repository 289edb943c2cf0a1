//! The manifest's JSON Schema, for editors.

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

/// Some editors check a map before they merge it.
fn allow_merge(schema: &mut Schema) {
    if let Some(Value::Object(keys)) = schema.get_mut("properties") {
        keys.insert("<<".into(), json!({"description": "Merges the keys of another map"}));
    }
}
