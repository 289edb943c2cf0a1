//! Lays a crate out as a workspace of its own, with only the packages that it needs.
//!
//! The copy has no hidden files, so the crate's `.cargo/config.toml` is not read. Each manifest in
//! it stands alone: what it inherited is filled in, and its paths stay inside the copy.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::bad_input;
use toml::{Table, Value};

use crate::program::File;
use crate::sources::{self, below, common_folder, folder_of, relative_path, tidy};
use crate::tree::{Reach, SourceTree, WAYS_OUT};
use crate::{Trust, support};

const SDK: &str = "tetris-sdk";
/// The folder of the copy that holds the author's files.
pub const ENTRY: &str = "entry";
pub const MANIFEST: &str = "Cargo.toml";
pub const LOCK: &str = "Cargo.lock";
const CHECKSUMS: &str = ".cargo-checksum.json";
const SECTIONS: [&str; 3] = ["dependencies", "build-dependencies", "build_dependencies"];
const UNUSED_SECTIONS: [&str; 2] = ["dev-dependencies", "dev_dependencies"];

pub struct Project {
    pub files: Vec<File>,
    /// The name of the contestant's own manifest.
    pub manifest: String,
    /// The crates that its packages ask the registry for.
    pub from_registry: Vec<String>,
    /// The folder of the crates that the author has sent along.
    pub vendor: Option<String>,
}

/// A manifest with a `[workspace]`, or else a package that is its own workspace.
struct Workspace {
    folder: PathBuf,
    table: Table,
}

/// All paths here are absolute and tidy.
struct Gatherer<'a> {
    tree: &'a SourceTree,
    root: PathBuf,
    reach: Reach,
    packages: BTreeMap<PathBuf, Table>,
    from_registry: Vec<String>,
}

impl Project {
    pub fn gather(tree: &SourceTree, manifest: &str) -> Result<Self> {
        let root = tidy(&std::path::absolute(tree.root())?);
        let main = folder_of(&root.join(manifest)).to_owned();
        let (reach, packages) = (tree.reach().clone(), BTreeMap::new());
        let mut gatherer = Gatherer { tree, root, reach, packages, from_registry: Vec::new() };
        let Workspace { folder, mut table } = gatherer.workspace_of(&main)?;
        if !folder.starts_with(&gatherer.root) {
            gatherer.reach = gatherer.reach.with(&folder);
        }
        let patches = table.get("patch").and_then(|patch| patch.get("crates-io")?.as_table());
        let mut patches = patches.cloned().unwrap_or_default();
        gatherer.add_package(&main)?;
        for (name, patch) in &mut patches {
            gatherer.add_dependency(name, patch, &folder)?;
        }

        let mut sources = gatherer.read_files()?;
        let top = common_folder(&gatherer.root, sources.keys());
        let name = |path: &Path| tidy(&Path::new(ENTRY).join(below(&top, path)));
        let vendor = [&main, &folder].map(|folder| folder.join("vendor"));
        let vendor = vendor.into_iter().find(|vendor| add_checksums(&mut sources, vendor));
        // Cargo would take any other manifest above a package for that package's workspace.
        let is_vendored = |path: &Path| vendor.as_ref().is_some_and(|it| path.starts_with(it));
        sources.retain(|path, _| !path.ends_with(MANIFEST) || is_vendored(path));
        let mut uses_sdk = false;
        let mut relocate = |dependency: &mut Value, from: &Path| {
            let Some(Value::String(path)) = dependency.get_mut("path") else { return };
            uses_sdk |= path == SDK;
            let to = if path == SDK { SDK.into() } else { name(path.as_ref()) };
            *path = Path::new(".").join(relative_path(from, &to)).display().to_string();
        };
        for (folder, mut package) in gatherer.packages {
            dependencies(&mut package).for_each(|(_, one)| relocate(one, &name(&folder)));
            sources.insert(folder.join(MANIFEST), package.to_string().into());
        }
        patches.iter_mut().for_each(|(_, patch)| relocate(patch, "".as_ref()));

        let member = name(&main).display().to_string();
        let pattern = glob::Pattern::escape(&member);
        let mut workspace = toml::toml! {
            workspace = { resolver = "3", members = [pattern] }
            patch = { crates-io = patches }
        };
        workspace.extend(table.remove_entry("profile"));
        let mut files = vec![File { name: MANIFEST.into(), bytes: workspace.to_string().into() }];
        let lock = sources.get(&folder.join(LOCK)).cloned().or_else(|| {
            std::fs::read(folder.join(LOCK))
                .ok()
                .filter(|_| gatherer.reach.covers(&folder.join(LOCK)))
        });
        files.extend(lock.map(|bytes| File { name: LOCK.into(), bytes }));
        let in_sdk = |file: File| File { name: format!("{SDK}/{}", file.name), ..file };
        files.extend(support::sdk_files().into_iter().filter(|_| uses_sdk).map(in_sdk));
        let named =
            |(path, bytes): (PathBuf, _)| File { name: name(&path).display().to_string(), bytes };
        files.extend(sources.into_iter().map(named));
        Ok(Self {
            files,
            manifest: format!("{member}/{MANIFEST}"),
            from_registry: gatherer.from_registry,
            vendor: vendor.map(|vendor| name(&vendor).display().to_string()),
        })
    }
}

impl Gatherer<'_> {
    fn is_listed(&self, file: &Path) -> bool {
        file.starts_with(&self.root) && self.tree.contains(&below(&self.root, file))
    }

    fn shown(&self, file: &Path) -> String {
        self.tree.shown(&relative_path(&self.root, file).to_string_lossy())
    }

    fn read_manifest(&self, folder: &Path) -> Result<Table> {
        let (file, shown) = (folder.join(MANIFEST), self.shown(&folder.join(MANIFEST)));
        let text = sources::read_text_as(&file, shown.as_ref())?;
        text.parse().map_err(|error| bad_input!("{shown}: {error}"))
    }

    /// A workspace outside the entry counts only if it lists the package as a member.
    fn workspace_of(&self, package: &Path) -> Result<Workspace> {
        for folder in package.ancestors() {
            let file = folder.join(MANIFEST);
            let is_open = self.is_listed(&file) || self.reach.covers(&file);
            if !is_open && (self.reach.trust == Trust::Received || !file.is_file()) {
                continue;
            }
            let Ok(table) = self.read_manifest(folder) else { continue };
            let Some(workspace) = table.get("workspace") else { continue };
            let members = workspace.get("members").and_then(Value::as_array).into_iter().flatten();
            let mut patterns = members.filter_map(|member| {
                glob::Pattern::new(&tidy(member.as_str()?.as_ref()).to_string_lossy()).ok()
            });
            let options =
                glob::MatchOptions { require_literal_separator: true, ..Default::default() };
            if is_open || patterns.any(|it| it.matches_with(&below(folder, package), options)) {
                return Ok(Workspace { folder: folder.into(), table });
            }
            break;
        }
        Ok(Workspace { folder: package.into(), table: self.read_manifest(package)? })
    }

    /// Adds the package in this folder, and those that it depends on by their paths.
    fn add_package(&mut self, folder: &Path) -> Result<()> {
        if self.packages.contains_key(folder) {
            return Ok(());
        }
        self.packages.insert(folder.into(), Table::new());
        let (mut manifest, workspace) = (self.read_manifest(folder)?, self.workspace_of(folder)?);
        let shown = self.shown(&folder.join(MANIFEST));
        let inherited = |section: &str, key: &str| {
            let found = workspace.table.get("workspace").and_then(|it| it.get(section)?.get(key));
            found.cloned().ok_or_else(|| {
                bad_input!(
                    "{shown} takes `{key}` from a workspace that the entry lacks; send the whole \
                     workspace. {WAYS_OUT}"
                )
            })
        };
        manifest
            .retain(|key, _| !["workspace", "lints", "patch", "replace", "profile"].contains(&key));
        let Some(Value::Table(package)) = manifest.get_mut("package") else {
            return Err(super::is_a_workspace(self.tree.origin()));
        };
        package.retain(|key, _| !["workspace", "resolver"].contains(&key));
        for (key, value) in package
            .iter_mut()
            .filter(|(_, value)| value.get("workspace").is_some_and(Value::is_bool))
        {
            *value = inherited("package", key)?;
        }
        for (name, dependency) in dependencies(&mut manifest) {
            let mut from = folder;
            if let Value::Table(own) = dependency
                && own.remove("workspace").is_some()
            {
                // The arena has the SDK, so an entry need not send the workspace that names it.
                let base = inherited("dependencies", name).or_else(|error| match name == SDK {
                    true => Ok(Table::new().into()),
                    false => Err(error),
                });
                inherit(own, base?);
                from = &workspace.folder;
            }
            self.add_dependency(name, dependency, from)?;
        }
        self.packages.insert(folder.into(), manifest);
        Ok(())
    }

    /// Makes the dependency's path absolute, or [`SDK`] for the arena's copy of the SDK.
    fn add_dependency(&mut self, name: &str, dependency: &mut Value, from: &Path) -> Result<()> {
        let text = |key| dependency.get(key).and_then(Value::as_str);
        let folder = text("path").map(|path| tidy(&from.join(path)));
        let is_sent = folder.as_ref().is_some_and(|folder| self.is_listed(&folder.join(MANIFEST)));
        let shown = self.shown(&from.join(MANIFEST));
        if text("package").unwrap_or(name) == SDK && !is_sent {
            let mut own = Table::from_iter(["package", "path"].map(|key| (key.into(), SDK.into())));
            own.extend(dependency.get("optional").map(|value| ("optional".into(), value.clone())));
            *dependency = own.into();
            return Ok(());
        }
        // Cargo would fetch these with the user's rights, from wherever the entry says.
        if let Some(key) = ["git", "registry", "registry-index"]
            .into_iter()
            .find(|key| dependency.get(key).is_some())
        {
            return Err(bad_input!(
                "{shown}: `{name}` has the key `{key}`, and a confined build gets crates only from \
                 crates.io; send it as a `path` dependency, or build with your own rights: \
                 --confine-build=false"
            ));
        }
        let Some(folder) = folder else {
            self.from_registry.push(text("package").unwrap_or(name).into());
            return Ok(());
        };
        if !is_sent && !self.reach.covers(&folder.join(MANIFEST)) {
            return Err(bad_input!(
                "{shown}: the dependency `{name}` is outside the entry, at {}; put a copy of it \
                 into the entry. {WAYS_OUT}",
                relative_path(from, &folder).display()
            ));
        }
        dependency["path"] = folder.display().to_string().into();
        self.add_package(&folder)
    }

    /// The entry's files, those of the packages outside it, and those in `build_files`.
    fn read_files(&self) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
        let outside = self.packages.keys().filter(|folder| !folder.starts_with(&self.root));
        let others =
            outside.chain(self.tree.reach().named()).flat_map(|path| sources::files_under(path));
        let others = others.take(sources::MAX_FILES + 1).filter(|file| self.reach.covers(file));
        let listed = self.tree.names().iter().map(|name| self.root.join(name));
        let paths: std::collections::BTreeSet<_> = listed.chain(others).collect();
        let files = self.tree.read_all(paths.iter().map(|path| below(&self.root, path)));
        let files = files.map_err(|error| match self.reach.trust {
            Trust::Named if tetris_common::error::is_bad_input(&error) => {
                bad_input!("{error}, or build it where it lies: --confine-build=false")
            }
            _ => error,
        })?;
        Ok(paths.into_iter().zip(files.into_iter().map(|file| file.bytes)).collect())
    }
}

/// Each dependency that the library's build can need, on any platform. The others are removed.
fn dependencies(manifest: &mut Table) -> impl Iterator<Item = (&String, &mut Value)> {
    manifest.retain(|key, _| !UNUSED_SECTIONS.contains(&key));
    let mut sections = Vec::new();
    for (key, value) in manifest {
        let Value::Table(table) = value else { continue };
        if key == "target" {
            for platform in table.iter_mut().filter_map(|(_, it)| it.as_table_mut()) {
                platform.retain(|key, _| SECTIONS.contains(&key));
                sections.extend(platform.iter_mut().filter_map(|(_, it)| it.as_table_mut()));
            }
        } else if SECTIONS.contains(&key.as_str()) {
            sections.push(table);
        }
    }
    sections.into_iter().flatten()
}

/// Fills in a dependency from the workspace's. The features of both add up.
fn inherit(own: &mut Table, base: Value) {
    let base = match base {
        Value::Table(base) => base,
        version => Table::from_iter([("version".into(), version)]),
    };
    for (key, value) in base {
        match (own.get_mut(&key), value) {
            (Some(Value::Array(features)), Value::Array(more)) => features.extend(more),
            (_, value) => drop(own.insert(key, value)),
        }
    }
}

/// Cargo needs a hidden file in each vendored crate. It lists no files, since the copy lacks the
/// hidden ones, and gives the checksum that `Cargo.lock` expects. Says whether there is any crate.
fn add_checksums(files: &mut BTreeMap<PathBuf, Vec<u8>>, vendor: &Path) -> bool {
    let read = |path: &Path| str::from_utf8(files.get(path)?).ok()?.parse::<Table>().ok();
    let field = |table: &Value, key: &str| table.get(key)?.as_str().map(String::from);
    let lock = read(&vendor.with_file_name(LOCK));
    let checksum = |manifest: &Path| {
        let package = read(manifest)?.remove("package")?;
        let is_same = |locked: &&Value| {
            ["name", "version"].iter().all(|key| field(locked, key) == field(&package, key))
        };
        field(lock.as_ref()?.get("package")?.as_array()?.iter().find(is_same)?, "checksum")
    };
    let is_crate =
        |path: &&PathBuf| path.ends_with(MANIFEST) && path.ancestors().nth(2) == Some(vendor);
    let checksums = |manifest: &PathBuf| {
        let content = serde_json::json!({"files": {}, "package": checksum(manifest)});
        (manifest.with_file_name(CHECKSUMS), content.to_string().into())
    };
    let added: Vec<_> = files.keys().filter(is_crate).map(checksums).collect();
    let has_any = !added.is_empty();
    files.extend(added);
    has_any
}
