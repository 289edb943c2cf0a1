//! Reads a manifest, or makes one of a command line.
//!
//! serde_yaml reads the text into a draft of what was given (`file`, `draft`). The command line
//! overrules the draft (`overrides`), which then gets its defaults and its checks (`resolve`).

mod arguments;
pub mod bounds;
mod draft;
mod drawings;
mod file;
mod forms;
mod overrides;
mod packages;
mod read;
mod resolve;
mod schema;
pub mod values;

use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::problem::{Place, Problem};
use tetris_common::yaml::{Document, Map};
use tetris_common::{bad_input, text};

use self::draft::{Draft, EntryDraft};
use self::resolve::Mistake;
use crate::model::spec::{Entry, Manifest, Scenario};

pub use arguments::{is_manifest, no_builtin};
pub use draft::{LimitKeys, Origin, ScenarioKeys};
pub use overrides::{BuildOverrides, MatchOverrides};
pub use packages::matches;
pub use schema::json as schema;

const DEFAULT_SUBMISSIONS_PER_HOUR: u64 = 20;

/// A manifest, and where its parts were written.
#[derive(Debug)]
pub struct Loaded {
    pub manifest: Manifest,
    /// Each pattern with each path that it matched.
    pub matched: Vec<(PathBuf, PathBuf)>,
    /// These two are for `arena serve`.
    pub deadline: Option<std::time::SystemTime>,
    pub submissions_per_hour: u64,
    file: Document,
    contestants: Vec<EntryDraft>,
}

impl Loaded {
    /// Whether a pattern found this contestant.
    pub fn is_matched(&self, index: usize) -> bool {
        self.contestants[index].pattern.is_some()
    }

    /// `message`, shown at the line of this contestant's source, or of its param. It starts with
    /// the contestant's name, and has no `error: ` before it.
    pub fn at_contestant(&self, index: usize, param: Option<&str>, message: &str) -> String {
        let EntryDraft { params, locations, .. } = &self.contestants[index];
        let key = params.0.iter().find(|(key, _)| Some(key.text.as_str()) == param);
        let place = key.and_then(|(key, _)| self.file.place(key.span?)).or_else(|| {
            self.file.place_of_value(locations.first_of(&["builtin", "path", "command"])?)
        });
        let name = text::printable(&self.manifest.contestants[index].name);
        self.file.page.show(place, &format!("{name}: {message}"))
    }
}

/// What `arena run` was given: nothing, one manifest, or contestants.
pub fn load(arguments: &[String], overrides: &MatchOverrides) -> Result<Loaded> {
    let mut added = overrides.added();
    match arguments {
        [] if added.is_empty() => {
            let demo = match overrides.scenario.rules {
                Some(tetris_player::RuleSet::Versus) => include_str!("demo-versus.yaml"),
                _ => include_str!("demo.yaml"),
            };
            load_file(Document::new("demo".into(), demo), added, overrides)
        }
        [only] if is_manifest(Path::new(only)) => {
            if !Path::new(only).exists() {
                return Err(arguments::unknown(only));
            }
            let text = text::read(Path::new(only), bounds::FILE_BYTES)?;
            load_file(Document::new(only.clone(), &text), added, overrides)
        }
        _ => {
            if arguments.len() > bounds::CONTESTANTS {
                let most = text::grouped(bounds::CONTESTANTS as u64);
                return Err(bad_input!("the contestants are past the limit of {most}"));
            }
            let named = arguments.iter().map(|argument| arguments::contestant_or_pattern(argument));
            added.splice(..0, named.collect::<Result<Vec<_>>>()?);
            let mut draft = Map::<Draft>::default();
            draft.keys.contestants = packages::open(added)?;
            arguments::name_apart(&mut draft.keys.contestants, &[]);
            let name = arguments::match_name(&draft.keys.contestants);
            finish(draft, &name, overrides, Document::default())
        }
    }
}

/// What `arena serve` was given: a manifest, which need have no contestants, or nothing.
pub fn load_contest(path: Option<&Path>) -> Result<Loaded> {
    let file = match path {
        Some(path) => {
            Document::new(path.display().to_string(), &text::read(path, bounds::FILE_BYTES)?)
        }
        None => Document::new("demo-cup".into(), include_str!("demo-cup.yaml")),
    };
    load_file(file, Vec::new(), &MatchOverrides { is_served: true, ..MatchOverrides::default() })
}

/// The scenarios of a manifest, which need have no contestants. `keys` overrule those of each.
pub fn scenarios(path: &Path, keys: &ScenarioKeys) -> Result<Vec<Scenario>> {
    let file = Document::new(path.display().to_string(), &text::read(path, bounds::FILE_BYTES)?);
    let mut draft = file::draft(&file).map_err(|problem| file.page.refuse(vec![problem]))?;
    MatchOverrides { scenario: keys.clone(), ..MatchOverrides::default() }
        .overrule(&mut draft.keys)?;
    resolve::scenarios(&draft.keys.scenarios, Default::default(), &file)
        .map_err(|mistake| refuse(&file, mistake))
}

fn load_file(file: Document, added: Vec<EntryDraft>, overrides: &MatchOverrides) -> Result<Loaded> {
    let mut draft = file::draft(&file).map_err(|problem| file.page.refuse(vec![problem]))?;
    let listed = &mut draft.keys.contestants;
    *listed = packages::open(std::mem::take(listed)).map_err(|mistake| refuse(&file, mistake))?;
    if !added.is_empty() {
        let mut added = packages::open(added)?;
        arguments::name_apart(&mut added, listed);
        listed.extend(added);
    }
    finish(draft, &resolve::stem(file.page.name.as_ref()), overrides, file)
}

fn finish(
    mut draft: Map<Draft>,
    default_name: &str,
    overrides: &MatchOverrides,
    file: Document,
) -> Result<Loaded> {
    overrides.overrule(&mut draft.keys)?;
    if draft.keys.contestants.is_empty() && !overrides.is_served {
        let message = "the match has no contestants; list them under `contestants`, each with \
            one of `builtin`, `path` and `command`";
        return Err(refuse(
            &file,
            Mistake(draft.locations.first_of(&["contestants"]), message.into()),
        ));
    }
    let manifest =
        resolve::manifest(&draft, default_name, &file).map_err(|mistake| refuse(&file, mistake))?;
    let found = |draft: &EntryDraft| draft.pattern.clone().zip(draft.path.clone());
    let contestants = draft.keys.contestants;
    Ok(Loaded {
        manifest,
        deadline: draft.keys.deadline,
        submissions_per_hour: draft
            .keys
            .submissions_per_hour
            .unwrap_or(DEFAULT_SUBMISSIONS_PER_HOUR),
        matched: contestants.iter().filter_map(found).collect(),
        file,
        contestants,
    })
}

fn refuse(file: &Document, Mistake(key, message): Mistake) -> anyhow::Error {
    let start = (!file.page.name.is_empty()).then_some(Place { line: 1, column: 0, length: 1 });
    let place = key.and_then(|key| file.place_of_value(key)).or(start);
    file.page.refuse(vec![Problem::new(place, message)])
}

/// A contestant on a command line: a path, a builtin's name, `name@prev` or `name@HASH`.
pub fn entry(argument: &str, build: &BuildOverrides) -> Result<Entry> {
    let mut drafts = packages::open(vec![arguments::contestant(argument)?])?;
    build.overrule(&mut drafts[0]);
    Ok(Entry {
        packages: build.packages.clone().unwrap_or_default(),
        ..resolve::entry(&drafts[0])?
    })
}
