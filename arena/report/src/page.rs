//! Fills the templates, which escape all text, and puts the styles and scripts inside the page.

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use include_dir::{Dir, include_dir};
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use serde_json::Value as Json;
use sha2::{Digest, Sha256};
use tetris_common::text;

pub static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/templates");
pub const STYLES: [&str; 3] = [
    include_str!("../assets/page.css"),
    include_str!("../assets/plots.css"),
    include_str!("../assets/player.css"),
];
macro_rules! scripts {
    ($($file:literal),+) => { concat!($(include_str!(concat!("../assets/", $file))),+) };
}
const PAGE_SCRIPT: &str = scripts!("address.js", "page.js");
/// A page with a player loads one of these as a module.
pub const PLAYER_SCRIPT: &str =
    scripts!("address.js", "dom.js", "board.js", "player.js", "links.js");
pub const VERSUS_SCRIPT: &str = scripts!("address.js", "dom.js", "board.js", "versus.js");

/// The templates in a folder, ready to fill.
pub fn templates(folder: &Dir<'static>) -> Result<Environment<'static>> {
    let mut templates = Environment::new();
    templates.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    for file in folder.files() {
        let (name, source) =
            file.path().to_str().zip(file.contents_utf8()).context("a template is not UTF-8")?;
        // Indentation would be repeated with every row.
        let lines: Vec<_> = source.lines().map(str::trim_start).collect();
        templates.add_template_owned(name, lines.join("\n"))?;
    }
    Ok(templates)
}

/// The replays' data, as the content of a script element. Within that, only `<` can start anything.
pub fn script_data(replays: &Json) -> String {
    replays.to_string().replace('<', "\\u003c")
}

/// `content` is for the templates, and `replays` for the player's script.
pub fn render(content: &Json, replays: &Json, is_versus: bool) -> Result<String> {
    let scripts = [PAGE_SCRIPT, if is_versus { VERSUS_SCRIPT } else { PLAYER_SCRIPT }];
    let templates = templates(&TEMPLATES)?;
    // Were any text to escape all the same, the browser would neither run it nor fetch anything.
    let hashes = scripts
        .map(|script| format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(script))));
    let policy = format!(
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src {}",
        hashes.join(" ")
    );
    let safe = |text: &str| Value::from_safe_string(text.to_owned());
    Ok(templates.get_template("page.html")?.render(context! {
        report => value(content),
        policy => safe(&policy),
        styles => safe(&STYLES.concat()),
        scripts => scripts.into_iter().map(safe).collect::<Value>(),
        replays => safe(&script_data(replays)),
    })?)
}

/// Plain data for a template.
pub fn value(json: &Json) -> Value {
    match json {
        Json::Null => ().into(),
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => number.as_u64().map_or_else(|| number.as_f64().into(), Value::from),
        // Control characters and those that reverse the text around them are shown as escapes.
        Json::String(text) => text::printable_lines(text).into(),
        Json::Array(items) => items.iter().map(value).collect(),
        Json::Object(entries) => {
            Value::from_pairs(entries.iter().map(|(key, json)| (key, value(json))))
        }
    }
}
