//! Which game a contestant is loaded for.

use std::fmt;

use tetris_sdk::{Rules, versus};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleSet {
    Solo(Rules),
    Versus,
}

impl RuleSet {
    pub fn all() -> impl Iterator<Item = Self> {
        Rules::ALL.iter().copied().map(Self::Solo).chain([Self::Versus])
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Solo(rules) => rules.name(),
            Self::Versus => versus::NAME,
        }
    }

    /// The rules that a contestant which only names placements is told. Those of the homework show
    /// the next piece, and let each piece fall straight down.
    pub fn solo(self) -> Rules {
        match self {
            Self::Solo(rules) => rules,
            Self::Versus => Rules::Homework,
        }
    }
}

impl Default for RuleSet {
    fn default() -> Self {
        Self::Solo(Rules::default())
    }
}

impl From<Rules> for RuleSet {
    fn from(rules: Rules) -> Self {
        Self::Solo(rules)
    }
}

impl fmt::Display for RuleSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
