//! Contestants as a command line names them, and the names that they and their match get.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use tetris_common::problem::{quoted, suggestion};
use tetris_common::{bad_input, text};

use super::draft::EntryDraft;
use super::{packages, resolve};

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

/// A path, a builtin's name, `name@prev` or `name@HASH`. A path that exists comes first.
pub fn contestant(argument: &str) -> Result<EntryDraft> {
    let (path, blank) = (Path::new(argument), EntryDraft::default());
    if path.exists() {
        if is_manifest(path) {
            return Err(bad_input!(
                "{} is a manifest, not a contestant; give `arena run` one manifest, or contestants",
                quoted(argument)
            ));
        }
        return Ok(EntryDraft { path: Some(path.to_owned()), ..blank });
    }
    if let Some(builtin) = tetris_bots::find(argument.strip_prefix("builtin:").unwrap_or(argument))
    {
        return Ok(EntryDraft { builtin: Some(builtin.name.to_owned()), ..blank });
    }
    let Some((name, selector)) = argument.rsplit_once('@').filter(|(name, _)| !name.is_empty())
    else {
        return Err(unknown(argument));
    };
    let selector = selector.to_lowercase();
    let is_hash = !selector.is_empty() && selector.bytes().all(|byte| byte.is_ascii_hexdigit());
    if selector != "prev" && !is_hash {
        return Err(bad_input!(
            "{} is not a file, and after `@` comes `prev` or a hash that `arena history` lists",
            quoted(argument)
        ));
    }
    // `bots/mine.rhai@prev` is `mine@prev`.
    let path = Path::new(name);
    let name = if path.exists() { resolve::stem(path) } else { name.to_owned() };
    Ok(EntryDraft { stored: Some((name, selector)), ..blank })
}

/// The same, or else a pattern that the shell did not expand.
pub fn contestant_or_pattern(argument: &str) -> Result<EntryDraft> {
    contestant(argument).or_else(|unknown| {
        match packages::is_pattern(argument) && !Path::new(argument).exists() {
            true => Ok(EntryDraft { path: Some(argument.into()), ..EntryDraft::default() }),
            false => Err(unknown),
        }
    })
}

/// For an argument that names nothing: suggests the nearest file beside it, or builtin.
pub fn unknown(argument: &str) -> anyhow::Error {
    let (folder, typed) = argument.split_at(argument.rfind('/').map_or(0, |slash| slash + 1));
    let listing = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let files: Vec<String> =
        listing.take(10_000).filter_map(|file| file.file_name().into_string().ok()).collect();
    let builtins = builtin_names();

    let is_path = argument.contains(['/', '.']);
    let known = files.iter().map(String::as_str);
    let nearest = text::nearest(typed, known.chain(builtins.iter().copied().filter(|_| !is_path)));
    let fix = match nearest {
        Some(name) => format!("did you mean `{}`?", text::printable(&format!("{folder}{name}"))),
        None if is_path => "check the path".to_owned(),
        None => format!("the builtins are {}", builtins.join(", ")),
    };
    let kind = if is_path { "file" } else { "file or builtin" };
    bad_input!("there is no {kind} `{}`; {fix}", text::printable(argument))
}

/// What to say of a manifest's `builtin` that does not exist.
pub fn no_builtin(name: &str) -> String {
    format!("there is no builtin {}; {}", quoted(name), suggestion(name, &builtin_names()))
}

fn builtin_names() -> Vec<&'static str> {
    tetris_bots::BUILTINS.iter().map(|builtin| builtin.name).collect()
}

/// Names each of `added` so that no two contestants share a name: by its stem, or else by its
/// path, or else with a number.
pub fn name_apart(added: &mut [EntryDraft], written: &[EntryDraft]) {
    let name = |draft| resolve::entry(draft).map(|entry| entry.name).unwrap_or_default();
    let mut taken: HashSet<String> = written.iter().map(name).collect();
    let stems: Vec<String> = added.iter().map(name).collect();
    let mut sharers: HashMap<&str, HashSet<_>> = HashMap::new();
    for (draft, stem) in added.iter().zip(&stems) {
        sharers.entry(stem).or_default().insert(draft.path.clone());
    }
    for (draft, stem) in added.iter_mut().zip(&stems) {
        let is_shared =
            sharers[stem.as_str()].len() > 1 || !written.is_empty() && taken.contains(stem);
        let name = match &draft.path {
            Some(path) if is_shared => path.to_string_lossy().into_owned(),
            _ => stem.clone(),
        };
        draft.name = Some(resolve::free_name(&name, &mut taken));
    }
}

/// `mine-vs-dellacherie`, or `mine-and-5-others`.
pub fn match_name(contestants: &[EntryDraft]) -> String {
    let names: Vec<&str> = contestants.iter().filter_map(|draft| draft.name.as_deref()).collect();
    match names.as_slice() {
        [first, others @ ..] if others.len() > 2 => format!("{first}-and-{}-others", others.len()),
        few => few.join("-vs-"),
    }
}
