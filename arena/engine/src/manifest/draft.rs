//! A match as it was written: what was given, with no default filled in.
//!
//! These types are the source of the manifest's JSON Schema, so editors show their comments.

use std::path::PathBuf;

use schemars::JsonSchema;

use super::forms;
use super::keys::{LimitFlags, ScenarioFlags, Settings};
use super::problem::Place;
use crate::model::spec::Params;

/// Who plays, in which scenarios, and for how many games.
#[derive(Debug, Default, JsonSchema)]
#[schemars(title = "Tetris Arena manifest", deny_unknown_fields)]
pub struct Draft {
    #[schemars(flatten)]
    pub settings: Settings,
    /// Who plays. Each has one of `builtin`, `path` and `command`
    #[schemars(length(min = 1, max = super::bounds::CONTESTANTS))]
    pub contestants: Vec<EntryDraft>,
    /// What they play [default: one scenario, with every default]
    #[schemars(default, length(max = super::bounds::SCENARIOS))]
    pub scenarios: Vec<ScenarioDraft>,
    /// For one contestant in one game
    #[schemars(default)]
    pub limits: LimitFlags,
    #[schemars(skip)]
    pub places: Places,
}

#[derive(Clone, Debug, Default, JsonSchema)]
#[schemars(deny_unknown_fields, transform = forms::one_source)]
pub struct EntryDraft {
    /// Its name in the standings [default: the builtin's name, or the file's stem]
    #[schemars(with = "Option<forms::Text>")]
    pub name: Option<String>,
    /// A contestant that is built into the arena
    #[schemars(with = "Option<forms::Builtin>")]
    pub builtin: Option<String>,
    /// A file, folder or archive, relative to the manifest. Each match of a pattern such as `entries/*` is one contestant
    pub path: Option<PathBuf>,
    /// A program that speaks the arena's protocol, and its arguments
    #[schemars(with = "Option<forms::Words>")]
    pub command: Option<Vec<String>>,
    /// What the command reads, besides the files that it names
    #[schemars(with = "Option<forms::Words>")]
    pub files: Vec<PathBuf>,
    /// Settings that the contestant is given as they are typed
    #[schemars(with = "Option<forms::Params>")]
    pub params: Params,
    /// Whose it is; the two prizes go to different authors [default: its name]
    #[schemars(with = "Option<forms::Text>")]
    pub author: Option<String>,
    /// A recent winner cannot take the second prize [default: false]
    #[schemars(with = "Option<forms::Boolean>")]
    pub recent_winner: Option<bool>,
    /// Its build may touch only its own files, `build_files` and the toolchain [default: true]
    #[schemars(with = "Option<forms::Boolean>")]
    pub confine_build: Option<bool>,
    /// Other files and folders that its build may read, such as a shared header or crate
    #[schemars(with = "Option<forms::Words>")]
    pub build_files: Vec<PathBuf>,
    /// The pattern that found it, if one did.
    #[schemars(skip)]
    pub pattern: Option<PathBuf>,
    /// Whether it comes from a pattern or an archive.
    #[schemars(skip)]
    pub is_received: bool,
    /// The name and selector of `name@prev` or `name@HASH`, which only a command line can give.
    #[schemars(skip)]
    pub stored: Option<(String, String)>,
    /// The flag that added it, if one did.
    #[schemars(skip)]
    pub flag: Option<&'static str>,
    /// Where relative paths start.
    #[schemars(skip)]
    pub folder: PathBuf,
    #[schemars(skip)]
    pub places: Places,
}

#[derive(Clone, Debug, Default, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct ScenarioDraft {
    /// Its name in the standings [default: classic; among several, its rules and size]
    #[schemars(with = "Option<forms::Text>")]
    pub name: Option<String>,
    #[schemars(flatten)]
    pub keys: ScenarioFlags,
    #[schemars(skip)]
    pub places: Places,
}

/// Where a map and its values were written. Empty for what came from a command line.
#[derive(Clone, Debug, Default)]
pub struct Places {
    pub whole: Option<Place>,
    pub values: Vec<(&'static str, Place)>,
    pub params: Vec<(String, Place)>,
    /// Whether a part could not be read, so that checks across parts would only mislead.
    pub has_fault: bool,
}

impl Places {
    /// The value of the first of these keys that was given, or else the whole map.
    pub fn of(&self, keys: &[&str]) -> Option<Place> {
        let given = |key: &&str| self.values.iter().find(|(known, _)| known == key);
        keys.iter().find_map(given).map(|&(_, place)| place).or(self.whole)
    }
}
