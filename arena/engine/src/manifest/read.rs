//! From a manifest's text to its draft, key by key.

use std::path::{Path, PathBuf};

use super::draft::{Draft, EntryDraft, ScenarioDraft};
use super::fields::{self, Fields, Homes};
use super::keys::{LimitFlags, ScenarioFlags, Settings};
use super::problem::{Place, Problem, quoted};
use super::yaml::{self, Node, Value};
use super::{bounds, hints, resolve, schema, values};
use crate::common::text::grouped;
use crate::model::spec::Params;

const NO_MANIFEST: &str = "a manifest is a map of keys such as `games: 10` and `contestants:`";

/// Faults that leave the rest readable go to `problems`. Paths start at `folder`.
pub fn draft(text: &str, folder: &Path, problems: &mut Vec<Problem>) -> Result<Draft, Problem> {
    let Some(root) = yaml::read(text, problems)?.filter(|root| !root.is_null()) else {
        let message = "the manifest is empty; start with `contestants: [{builtin: dellacherie}]`";
        return Err(Problem::new(Place { line: 1, column: 0, length: 1 }, message));
    };
    let lines: Vec<&str> = text.lines().collect();
    let mut fields = Fields::new(&root, NO_MANIFEST, problems);
    let (settings, homes) = (Settings::read(&mut fields), &Homes::new(schema::homes));
    let contestants = items(&mut fields, "contestants", bounds::CONTESTANTS);
    let contestants =
        contestants.iter().map(|node| entry(node, folder, homes, fields.problems)).collect();
    let scenarios = items(&mut fields, "scenarios", bounds::SCENARIOS);
    let scenarios =
        scenarios.iter().map(|node| scenario(node, &lines, homes, fields.problems)).collect();
    let limits = fields.node("limits").map(|node| limits(node, homes, fields.problems));
    let places = fields.finish(homes);
    Ok(Draft { settings, contestants, scenarios, limits: limits.unwrap_or_default(), places })
}

/// A name is text as typed, even `null`.
fn name(fields: &mut Fields) -> Option<String> {
    fields.get("name", values::name)
}

fn items<'n>(fields: &mut Fields<'n, '_>, key: &'static str, most: usize) -> &'n [Node] {
    let Some(node) = fields.node(key) else { return &[] };
    let items = match &node.value {
        Value::List(items) if items.len() <= most => Ok(items.as_slice()),
        Value::List(items) => Err(format!(
            "{} are past the limit of {}; split the match",
            grouped(items.len() as u64),
            grouped(most as u64)
        )),
        _ => Err("give a list, with a dash and a space before each item".into()),
    };
    fields.accept(key, node, items).unwrap_or_default()
}

fn entry(node: &Node, folder: &Path, homes: &Homes, problems: &mut Vec<Problem>) -> EntryDraft {
    let expected = match &node.value {
        Value::Text { text, .. } if tetris_bots::find(text).is_some() => {
            format!("a contestant is a map; write `builtin: {text}`")
        }
        Value::Text { text, .. } if text.contains(':') => hints::SPACE_AFTER_COLON.into(),
        _ => "a contestant is a map, such as `builtin: dellacherie` or `path: bot.rhai`".into(),
    };
    let mut fields = Fields::new(node, &expected, problems);
    let (name, builtin) = (name(&mut fields), fields.text("builtin", values::builtin));
    let path = fields.text("path", values::path).map(PathBuf::from);
    let command = fields.node("command").and_then(|node| {
        fields.list_or_text(("command", node), values::word, values::command_list, values::command)
    });
    let files = paths(&mut fields, "files");
    // A pattern's matches lose the manifest's folder, so it is joined here.
    let in_folder = |path: PathBuf| folder.join(resolve::as_it_exists(folder, &path));
    let build_files = paths(&mut fields, "build_files").into_iter().map(in_folder).collect();
    EntryDraft {
        name,
        builtin,
        path,
        command,
        files,
        params: params(&mut fields),
        author: fields.text("author", values::name),
        recent_winner: fields.get("recent_winner", values::boolean),
        confine_build: fields.get("confine_build", values::boolean),
        build_files,
        pattern: None,
        is_received: false,
        stored: None,
        flag: None,
        folder: folder.to_owned(),
        places: fields.finish(homes),
    }
}

/// One path, or a list of them.
fn paths(fields: &mut Fields, key: &'static str) -> Vec<PathBuf> {
    let paths = fields.node(key).and_then(|node| {
        fields.list_or_text((key, node), values::path, Ok, |one| Ok(vec![values::path(one)?]))
    });
    paths.into_iter().flatten().map(PathBuf::from).collect()
}

fn params(fields: &mut Fields) -> Params {
    let mut params = Params::new();
    let Some(node) = fields.node("params") else { return params };
    let Value::Map(pairs) = &node.value else {
        fields.fault(Problem::new(node.place, "params: give a map, such as `{holes: -4.0}`"));
        return params;
    };
    for pair in pairs {
        let label = format!("param {}", quoted(&pair.key));
        if let Err(fault) = values::param_key(&pair.key) {
            fields.fault(Problem::new(pair.place, fault));
        } else if pair.node.bare_text() == Some("") {
            let fix =
                fields::stray(&pair.key, &pair.node).unwrap_or("give one, or \"\" for no text");
            fields.fault(Problem::new(pair.place, format!("{label} has no value; {fix}")));
        } else if let Some(value) = fields.parse(&label, &pair.node, values::word) {
            fields.places.params.push((pair.key.clone(), pair.place));
            params.push((pair.key.clone(), value));
        }
    }
    params
}

fn scenario(
    node: &Node,
    lines: &[&str],
    homes: &Homes,
    problems: &mut Vec<Problem>,
) -> ScenarioDraft {
    let mut fields = Fields::new(node, "a scenario is a map, such as `rules: homework`", problems);
    let name = name(&mut fields);
    fields.lines = lines;
    let keys = ScenarioFlags::read(&mut fields);
    ScenarioDraft { name, keys, places: fields.finish(homes) }
}

fn limits(node: &Node, homes: &Homes, problems: &mut Vec<Problem>) -> LimitFlags {
    let mut fields = Fields::new(node, "limits: give a map, such as `{memory: 1GiB}`", problems);
    let limits = LimitFlags::read(&mut fields);
    fields.finish(homes);
    limits
}
