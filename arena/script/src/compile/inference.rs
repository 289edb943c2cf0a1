//! What is known of a script's types. It only ever widens: lowering starts again whenever it has
//! learned something, and so does the whole compiler when a fallback returns a new type.

use std::collections::{BTreeMap, HashMap, HashSet};

use rhai::ImmutableString;

use super::schema::{Families, Schema};
use super::typed::{Family, Site, Tags};

#[derive(Clone, Default)]
pub struct Inference {
    pub tags: Tags,
    pub families: Families,
    families_by_site: HashMap<Site, Family>,
    /// The fields of `this` that are in memory. The others are constants.
    pub state: BTreeMap<ImmutableString, Schema>,
    /// What each loop carries, by its site and the number of variables before it. An outer loop has
    /// fewer variables when it is unrolled.
    pub loops: HashMap<(Site, usize), Vec<Option<Carried>>>,
    /// The results that each fallback has had, and how often they were of a new type.
    pub fallbacks: HashMap<Site, (Vec<Schema>, usize)>,
    pub signatures: HashMap<Site, Signature>,
    /// The functions that are called and not inlined, because they are recursive.
    pub called: HashSet<ImmutableString>,
    /// The script is too large to inline its functions.
    pub calls_all: bool,
    /// The variables that are changed, and those whose code assumes that they are not.
    changed: HashSet<Site>,
    assumed_unchanged: HashSet<Site>,
    /// The variables of closures that may outlive their expression, and those that are in cells.
    pub captured: HashSet<Site>,
    pub cells: HashSet<Site>,
    /// Whether code has been lowered with knowledge that has changed since.
    pub is_stale: bool,
}

/// A variable that a loop changes.
#[derive(Clone, Default)]
pub struct Carried {
    pub schema: Schema,
    /// For each word, whether it changes.
    pub varies: Vec<bool>,
}

/// The types of a function that is called.
#[derive(Clone, Default)]
pub struct Signature {
    /// `this` is the first, if the function has it.
    pub parameters: Vec<Schema>,
    pub result: Schema,
    pub changes_this: bool,
}

impl Inference {
    /// Whether anything has been learned since the last call.
    pub fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.is_stale) | std::mem::take(&mut self.families.has_changed)
    }

    /// The family of the arrays that are made here.
    pub fn family(&mut self, site: Site) -> Family {
        let family = *self.families_by_site.entry(site).or_insert_with(|| self.families.add());
        self.families.root(family)
    }

    pub fn is_changed(&mut self, variable: Site) -> bool {
        self.assumed_unchanged.insert(variable);
        self.changed.contains(&variable)
    }

    pub fn note_change(&mut self, variable: Site) {
        self.is_stale |=
            self.changed.insert(variable) && self.assumed_unchanged.contains(&variable);
    }

    pub fn put_in_cell(&mut self, variable: Site) {
        self.note_change(variable);
        self.is_stale |= self.cells.insert(variable);
    }

    pub fn widen_state(&mut self, key: &ImmutableString, other: &Schema) {
        self.is_stale |= self.families.widen(self.state.entry(key.clone()).or_default(), other);
    }
}
