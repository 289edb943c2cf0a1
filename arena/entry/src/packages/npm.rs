//! Installs a `package.json`'s dependencies with npm, without their install scripts.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};
use tetris_common::bad_input;

use super::{Manager, PACKAGE_LINKS, download};
use crate::cache::Key;
use crate::program::File;
use crate::support;
use crate::tool::Need;
use crate::tree::SourceTree;

pub(super) const MANAGER: Manager = Manager { lock: ".node-lock", link: PACKAGE_LINKS[1], install };
const MANIFEST: &str = "package.json";
const LOCK: &str = "package-lock.json";
const NPM: Need = Need {
    names: &["npm"],
    variable: None,
    what: "npm",
    install: "it (Debian and Ubuntu: `apt install npm`)",
};
/// Versions of npm that do not know the `allow` flags ignore them, so the lock is checked too.
const FLAGS: &str = "--ignore-scripts --no-bin-links --no-audit --no-fund --no-update-notifier --loglevel=error --logs-max=0 \
    --fetch-retries=1 --fetch-retry-mintimeout=1000 --cache=cache --prefix=. --git=false --omit-lockfile-registry-resolved --package-lock \
    --lockfile-version=3 --allow-git=none --allow-remote=none --allow-file=none --allow-directory=none";

/// The lock for the entry's `package.json`; `None` if there is nothing to download.
pub fn lock(tree: &SourceTree) -> Result<Option<File>> {
    let (allowed, shown) = (&tree.reach().packages, tree.shown(MANIFEST));
    if !tree.contains(MANIFEST) || allowed.is_off() {
        return Ok(None);
    }
    let manifest: Value = serde_json::from_str(&tree.text(MANIFEST)?)
        .map_err(|error| bad_input!("{shown}: {error}"))?;
    let theirs = if tree.contains(LOCK) { tree.text(LOCK)? } else { String::new() };
    let theirs: Value = serde_json::from_str(&theirs).unwrap_or_default();
    let mut wanted = manifest["dependencies"].as_object().cloned().unwrap_or_default();
    require_plain(&wanted, &shown)?;
    for (name, range) in &mut wanted {
        allowed.require(name, &shown)?;
        let locked = &theirs["packages"][format!("node_modules/{name}")]["version"];
        *range = if is_range(locked) { locked.clone() } else { range.take() };
    }
    if wanted.is_empty() {
        return Ok(None);
    }
    let manifest = json!({"name": "entry", "dependencies": wanted}).to_string();
    let bytes = Key::new([MANAGER.lock, &manifest]).get_or_make(|workshop| {
        support::write(
            &[File { name: MANIFEST.into(), bytes: manifest.clone().into() }],
            workshop,
        )?;
        npm("install --package-lock-only", workshop, &shown)?;
        Ok(fs::read(workshop.join(LOCK))?)
    })?;
    Ok(Some(File { name: MANAGER.lock.into(), bytes }))
}

fn is_range(value: &Value) -> bool {
    let is_allowed = |sign: char| sign.is_ascii_alphanumeric() || " .-+^~*<>=|".contains(sign);
    let is_file = |range: &str| {
        range.trim_start().starts_with('.')
            || [".tgz", ".gz", ".tar"]
                .iter()
                .any(|it| range.to_lowercase().trim_end().ends_with(it))
    };
    value.as_str().is_some_and(|range| range.chars().all(is_allowed) && !is_file(range))
}

fn require_plain(dependencies: &Map<String, Value>, shown: &str) -> Result<()> {
    let is_word = |word: &str| {
        word.starts_with(|first: char| first.is_ascii_alphanumeric())
            && word.chars().all(|sign| sign.is_ascii_alphanumeric() || "._-".contains(sign))
    };
    let is_name = |name: &str| match name.strip_prefix('@').and_then(|rest| rest.split_once('/')) {
        Some((scope, name)) => is_word(scope) && is_word(name),
        None => is_word(name),
    };
    match dependencies.iter().find(|(name, range)| !is_name(name) || !is_range(range)) {
        Some((name, range)) => Err(bad_input!(
            "{shown}: \"{name}\": {range} is not a package's name with its versions, such as \"lodash\": \"^4\"; an entry cannot choose a URL, a path or a registry"
        )),
        None => Ok(()),
    }
}

fn install(lock: &str, workshop: &Path) -> Result<()> {
    let parsed: Value =
        serde_json::from_str(lock).map_err(|error| bad_input!("its {LOCK}: {error}"))?;
    for (path, package) in parsed["packages"].as_object().into_iter().flatten() {
        let is_inside = path.is_empty()
            || path.starts_with("node_modules/")
                && !path.contains("..")
                && is_range(&package["version"]);
        if !is_inside
            || ["resolved", "link", "hasShrinkwrap"].iter().any(|key| !package[key].is_null())
        {
            return Err(bad_input!(
                "its dependency {path} does not come from the registry alone; use another package"
            ));
        }
    }
    let wanted = parsed["packages"][""]["dependencies"].as_object().cloned().unwrap_or_default();
    require_plain(&wanted, MANIFEST)?;
    let lock = json!({"name": "entry", "lockfileVersion": 3, "packages": parsed["packages"]});
    let files = [(MANIFEST, json!({"name": "entry", "dependencies": wanted})), (LOCK, lock)];
    support::write(
        &files.map(|(name, value)| File { name: name.into(), bytes: value.to_string().into() }),
        workshop,
    )?;
    npm("ci", workshop, MANIFEST)
}

/// npm reads the user's own settings, and not the entry's.
fn npm(words: &str, workshop: &Path, shown: &str) -> Result<()> {
    let npm = NPM.find()?;
    let command = |folder: &Path, words: &str| {
        let mut command = npm.command(folder);
        command.args(words.split(' ')).args(FLAGS.split_whitespace());
        command
    };
    download::fetch(
        |folder| command(folder, words),
        |folder| command(folder, "view ms version"),
        workshop,
        shown,
    )
}
