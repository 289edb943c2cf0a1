//! Expands patterns such as `entries/*`, and gives each entry the name and author that it carries.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tetris_common::problem::quoted;
use tetris_common::text::grouped;
use tetris_entry::{Package, inspect};

use super::bounds;
use super::draft::EntryDraft;
use super::resolve::{self, Mistake};

/// The drafts, with one for each match of a pattern.
pub fn open(drafts: Vec<EntryDraft>) -> Result<Vec<EntryDraft>, Mistake> {
    let mut opened = Vec::new();
    for draft in drafts {
        let room = bounds::CONTESTANTS.saturating_sub(opened.len());
        opened
            .extend(expand(&draft, room).map_err(|why| Mistake(draft.locations.get("path"), why))?);
    }
    // An entrant cannot stop a contest, or pose as somebody else, by taking a name that is in use.
    while drop_shared_names(&mut opened) {}
    let named = |(draft, mut names): Opened| EntryDraft {
        name: names.pop().or(draft.name.clone()),
        ..draft
    };
    Ok(opened.into_iter().map(named).collect())
}

/// A draft, and the names that it may take. The last is its first choice.
type Opened = (EntryDraft, Vec<String>);

/// Whether this path would be expanded, given that it does not exist.
pub fn is_pattern(path: &str) -> bool {
    path.contains(['*', '?', '['])
}

fn expand(draft: &EntryDraft, room: usize) -> Result<Vec<Opened>, String> {
    let Some(typed) = &draft.path else { return Ok(vec![(draft.clone(), Vec::new())]) };
    let path = draft.folder.join(resolve::as_it_exists(&draft.folder, typed));
    let shown = quoted(&typed.to_string_lossy());
    if path.symlink_metadata().is_ok() || !typed.to_str().is_some_and(is_pattern) {
        return Ok(vec![describe(draft.clone(), inspect(&path), None)]);
    }
    let found = matches(&path, room + 1)
        .map_err(|why| format!("{shown} is not a file or a pattern: {why}"))?;
    if found.len() > room {
        let limit = grouped(bounds::CONTESTANTS as u64);
        return Err(format!("{shown} takes the contestants past the limit of {limit}; narrow it"));
    }
    let pattern = path;
    let entry = |path: PathBuf| {
        let package = Some(inspect(&path)).filter(|package| !package.is_junk)?;
        let (folder, pattern) = (PathBuf::new(), Some(pattern.clone()));
        let draft = EntryDraft { path: Some(path.clone()), folder, pattern, ..draft.clone() };
        Some(describe(draft, package, Some(&path)))
    };
    match (Vec::from_iter(found.into_iter().filter_map(entry)), &draft.name) {
        // A lone `[` is more likely a part of a missing file's name, which admission reports.
        (entries, _) if entries.is_empty() && !shown.contains(['*', '?']) => {
            Ok(vec![(draft.clone(), Vec::new())])
        }
        (entries, _) if entries.is_empty() => {
            Err(format!("the pattern {shown} matches no entry; check the path"))
        }
        (_, Some(_)) => {
            Err(format!("each match of the pattern {shown} has its own name; remove `name`"))
        }
        (entries, None) => Ok(entries),
    }
}

/// In the order of their bytes, which is the same on every machine.
pub fn matches(pattern: &Path, limit: usize) -> Result<Vec<PathBuf>, String> {
    // Brackets in the name of a folder that exists are no part of the pattern.
    let base = pattern.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new(""));
    let rest = pattern.strip_prefix(base).unwrap_or(pattern);
    let pattern = Path::new(&glob::Pattern::escape(&base.to_string_lossy())).join(rest);
    let options = glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() };
    let paths = glob::glob_with(&pattern.to_string_lossy(), options).map_err(|error| error.msg)?;
    let mut paths =
        paths.take(limit).collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
    paths.sort();
    Ok(paths)
}

/// `matched` is the path, if a pattern found it.
fn describe(mut draft: EntryDraft, package: Package, matched: Option<&Path>) -> Opened {
    draft.author = draft.author.or(package.author);
    draft.note = package.note;
    draft.is_received = matched.is_some() || package.is_archive;
    if draft.name.is_some() {
        return (draft, Vec::new());
    }
    let longer = matched
        .into_iter()
        .flat_map(|path| [path.as_os_str(), path.file_name().unwrap_or_default()]);
    let longer = longer.map(|name| name.to_string_lossy().into_owned());
    let stem = Some(package.stem).filter(|stem| !stem.is_empty());
    let names = longer.chain(stem).chain(package.name).collect();
    (draft, names)
}

/// Moves each entry whose name is shared on to its next choice, those with the most choices first.
/// Says whether any moved.
fn drop_shared_names(opened: &mut [Opened]) -> bool {
    let name = |(draft, names): &Opened| {
        names.last().cloned().or_else(|| Some(resolve::entry(draft).ok()?.name))
    };
    let mut sharers: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, entry) in opened.iter().enumerate() {
        sharers.entry(name(entry)).or_default().push(index);
    }
    let mut has_moved = false;
    for group in sharers.into_values().filter(|group| group.len() > 1) {
        let most = group.iter().map(|&index| opened[index].1.len()).max().unwrap_or(0);
        for index in group {
            if most > 1 && opened[index].1.len() == most {
                has_moved |= opened[index].1.pop().is_some();
            }
        }
    }
    has_moved
}
