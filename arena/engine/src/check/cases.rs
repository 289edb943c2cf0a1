//! The awkward scenarios, each written as the flags of `arena run` that play it.

use crate::manifest::ScenarioKeys;
use crate::manifest::values;
use crate::model::spec::Scenario;
use anyhow::Result;
use tetris_player::RuleSet;

/// One cell, cells that do not touch, a piece far from its centre of turning, and a ring that fills
/// the whole box.
const ODD_PIECES: &str = "#,#.#,#../.../..#,##...../......./......./......./.......,\
                          #######/#.....#/#.....#/#.....#/#.....#/#.....#/#######";

/// A name, and how the case differs from the standard scenario.
const AWKWARD: &[(&str, &[&str])] = &[
    ("standard", &[]),
    ("narrow", &["--width", "4"]),
    ("one column", &["--width", "1", "--pieces", "#,#/#,#/./#"]),
    ("wide", &["--width", "256"]),
    ("short", &["--height", "4"]),
    ("one row", &["--height", "1"]),
    ("tall", &["--height", "256"]),
    ("huge", &["--width", "256", "--height", "256"]),
    ("pentominoes", &["--pieces", "pentominoes"]),
    ("odd pieces", &["--height", "60", "--pieces", ODD_PIECES, "--order", "bag"]),
];

/// Enough to clear rows on the widest board. A slow contestant runs out of time first.
const SHORT_GAME: &[&str] = &["--time", "1s", "--max-pieces", "300"];

#[derive(Clone, Debug)]
pub struct Case {
    pub name: &'static str,
    pub flags: Vec<&'static str>,
}

impl Case {
    fn new(name: &'static str, rules: RuleSet, flags: &[&[&'static str]]) -> Self {
        Self { name, flags: [&["--rules", rules.name()], &flags.concat()[..]].concat() }
    }

    /// The awkward boards, pieces and clock under one rule set.
    pub fn awkward(rules: RuleSet) -> impl Iterator<Item = Self> {
        let tiny_budget = Self::new("tiny budget", rules, &[&["--time", "1ms"]]);
        let case = move |&(name, flags)| Self::new(name, rules, &[flags, SHORT_GAME]);
        AWKWARD.iter().map(case).chain([tiny_budget])
    }

    /// A game against a builtin that sends little garbage, and one against a builtin that sends much.
    pub fn versus() -> [Self; 2] {
        [("versus", "dellacherie"), ("garbage", "champion")].map(|(name, opponent)| {
            Self::new(name, RuleSet::Versus, &[&["--builtin", opponent, "--max-pieces", "60"]])
        })
    }

    pub fn opponent(&self) -> Option<&'static str> {
        self.flags
            .as_chunks()
            .0
            .iter()
            .find(|[flag, _]| *flag == "--builtin")
            .map(|[_, name]| *name)
    }

    /// A game of another rule set, on a board so low that it will most likely fill up.
    pub fn under(rules: RuleSet) -> Self {
        Self::new(rules.name(), rules, &[&["--height", "6"], SHORT_GAME])
    }

    /// The game that is played twice. With no clock, the contestant is shown the same both times.
    pub fn repeated(rules: RuleSet) -> Self {
        Self::new("deterministic", rules, &[&["--time", "none", "--max-pieces", "50"]])
    }

    /// Read from its flags, so that the command shown for a failure plays this game.
    pub fn scenario(&self) -> Result<Scenario> {
        let mut keys = ScenarioKeys::default();
        for &[flag, text] in self.flags.as_chunks().0 {
            match flag {
                "--rules" => values::rules(text).map(|value| keys.rules = Some(value)),
                "--width" => values::side(text).map(|value| keys.width = Some(value)),
                "--height" => values::side(text).map(|value| keys.height = Some(value)),
                "--pieces" => values::pieces(text).map(|value| keys.pieces = Some(value)),
                "--order" => values::order(text).map(|value| keys.order = Some(value)),
                "--time" => values::time(text).map(|value| keys.time = Some(value)),
                "--max-pieces" => {
                    values::max_pieces(text).map(|value| keys.max_pieces = Some(value))
                }
                "--builtin" => Ok(()),
                _ => Err(format!("{flag} is not a flag of a scenario")),
            }
            .map_err(anyhow::Error::msg)?;
        }
        keys.scenario(RuleSet::default())
    }
}
