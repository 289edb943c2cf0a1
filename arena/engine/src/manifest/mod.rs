//! Reads a manifest, or makes one of a command line.
//!
//! Text becomes a tree (`yaml`, `events`, `tree`), then a draft of what was given (`read`). Flags overrule
//! the draft (`flags`), and then it gets its defaults and its checks (`resolve`).

mod arguments;
pub mod bounds;
mod draft;
mod events;
mod fields;
mod flags;
mod forms;
mod hints;
mod keys;
mod lists;
mod numbers;
mod packages;
pub mod problem;
mod read;
mod resolve;
mod schema;
#[cfg(test)]
mod tests;
mod tree;
pub mod values;
pub mod yaml;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use arguments::no_builtin;
pub use flags::{BuildFlags, MatchFlags, POSITIONAL, ParamFlags};
pub use keys::{LimitFlags, ScenarioFlags};
pub use numbers::{count, duration, size};
pub use packages::{Inspect, Package, matches};
pub use problem::{Page, Place, Problem, quoted, suggestion};
pub use schema::json as schema;

use self::draft::{Draft, EntryDraft, Places};
use crate::bad_input;
use crate::common::spaces::with_plain_spaces;
use crate::common::text;
use crate::model::spec::{Entry, Manifest};

/// A manifest, and where its parts were written.
#[derive(Debug)]
pub struct Loaded {
    pub manifest: Manifest,
    /// Each pattern with each path that it matched.
    pub matched: Vec<(PathBuf, PathBuf)>,
    page: Page,
    /// One for each contestant.
    places: Vec<Places>,
}

impl Loaded {
    /// `message`, shown at the line of this contestant's source, or of its param. It starts with
    /// the contestant's name, and has no `error: ` before it.
    pub fn at_contestant(&self, index: usize, param: Option<&str>, message: &str) -> String {
        let places = &self.places[index];
        let of_param = places.params.iter().find(|(key, _)| Some(key.as_str()) == param);
        let of_source = || places.of(&["builtin", "path", "command"]);
        let name = text::printable(&self.manifest.contestants[index].name);
        self.page
            .show(of_param.map(|found| found.1).or_else(of_source), &format!("{name}: {message}"))
    }
}

/// What `arena run` was given: nothing, one manifest, or contestants. Flags overrule a manifest.
pub fn load(arguments: &[String], flags: &MatchFlags, inspect: Inspect) -> Result<Loaded> {
    let mut added = flags.contestants()?;
    match arguments {
        [] if added.is_empty() => {
            let page = Page { name: "demo".into(), text: include_str!("demo.yaml").into() };
            load_page(page, added, flags, inspect)
        }
        [only] if is_manifest(Path::new(only)) => {
            if !Path::new(only).exists() {
                return Err(arguments::unknown(only));
            }
            let text = text::read(Path::new(only), bounds::FILE_BYTES)?;
            load_page(Page { name: only.clone(), text }, added, flags, inspect)
        }
        _ => {
            if arguments.len() > bounds::CONTESTANTS {
                let most = text::grouped(bounds::CONTESTANTS as u64);
                return Err(bad_input!("the contestants are past the limit of {most}"));
            }
            let named = arguments.iter().map(|argument| arguments::contestant_or_pattern(argument));
            added.splice(..0, named.collect::<Result<Vec<_>>>()?);
            let mut problems = Vec::new();
            let mut added = packages::open(added, inspect, &mut problems);
            arguments::name_apart(&mut added, &[]);
            let name = arguments::match_name(&added);
            let draft = Draft { contestants: added, ..Draft::default() };
            finish(draft, &name, flags, Page::default(), problems)
        }
    }
}

fn load_page(
    mut page: Page,
    added: Vec<EntryDraft>,
    flags: &MatchFlags,
    inspect: Inspect,
) -> Result<Loaded> {
    page.text = with_plain_spaces(&page.text);
    let (path, mut problems) = (Path::new(&page.name), Vec::new());
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut draft =
        read::draft(&page.text, folder, &mut problems).map_err(|fatal| page.refuse(vec![fatal]))?;
    draft.contestants = packages::open(draft.contestants, inspect, &mut problems);
    if !added.is_empty() {
        let mut added = packages::open(added, inspect, &mut problems);
        arguments::name_apart(&mut added, &draft.contestants);
        draft.contestants.extend(added);
    }
    finish(draft, &resolve::stem(path), flags, page, problems)
}

fn finish(
    mut draft: Draft,
    default_name: &str,
    flags: &MatchFlags,
    page: Page,
    mut problems: Vec<Problem>,
) -> Result<Loaded> {
    if let Err(error) = flags.overrule(&mut draft) {
        problems.push(Problem::new(None, error.to_string()));
    }
    let manifest = resolve::manifest(&draft, default_name, &mut problems);
    if !problems.is_empty() {
        return Err(page.refuse(problems));
    }
    let found = |draft: &EntryDraft| draft.pattern.clone().zip(draft.path.clone());
    let matched = draft.contestants.iter().filter_map(found).collect();
    let places = draft.contestants.into_iter().map(|draft| draft.places).collect();
    Ok(Loaded { manifest, matched, page, places })
}

/// Whether this argument names a manifest rather than a contestant: by its extension, or by being
/// a pipe, as `/dev/stdin` and `<(make-manifest)` are.
pub fn is_manifest(path: &Path) -> bool {
    let Ok(found) = path.metadata() else { return has_manifest_extension(path) };
    let is_stream = !found.is_file() || path.starts_with("/dev");
    !found.is_dir() && (is_stream || has_manifest_extension(path))
}

/// Notepad saves `cup.yaml` as `cup.yaml.txt`.
fn has_manifest_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json", "txt"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// A contestant on a command line: a path, a builtin's name, `name@prev` or `name@HASH`.
pub fn entry(argument: &str, flags: &BuildFlags, inspect: Inspect) -> Result<Entry> {
    let mut drafts =
        packages::open(vec![arguments::contestant(argument)?], inspect, &mut Vec::new());
    flags.overrule(&mut drafts[0]);
    resolve::entry(&drafts[0]).map_err(|problem| bad_input!("{}", problem.message))
}
