//! The awkward scenarios, each written as the flags of `arena run` that play it.

use anyhow::Result;
use clap::Parser;
use tetris_engine::manifest::ScenarioFlags;
use tetris_engine::model::spec::Scenario;
use tetris_sdk::Rules;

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
    fn new(name: &'static str, rules: Rules, flags: &[&[&'static str]]) -> Self {
        Self { name, flags: [&["--rules", rules.name()], &flags.concat()[..]].concat() }
    }

    /// The awkward boards, pieces and clock under one rule set.
    pub fn awkward(rules: Rules) -> impl Iterator<Item = Self> {
        let tiny_budget = Self::new("tiny budget", rules, &[&["--time", "1ms"]]);
        let case = move |&(name, flags)| Self::new(name, rules, &[flags, SHORT_GAME]);
        AWKWARD.iter().map(case).chain([tiny_budget])
    }

    /// A game of another rule set, on a board so low that it will most likely fill up.
    pub fn under(rules: Rules) -> Self {
        Self::new(rules.name(), rules, &[&["--height", "6"], SHORT_GAME])
    }

    /// The game that is played twice. With no clock, the contestant is shown the same both times.
    pub fn repeated(rules: Rules) -> Self {
        Self::new("deterministic", rules, &[&["--time", "none", "--max-pieces", "50"]])
    }

    /// Read by the parser of `arena run`, so that the command shown for a failure plays this game.
    pub fn scenario(&self) -> Result<Scenario> {
        #[derive(Parser)]
        #[command(no_binary_name = true)]
        struct Flags {
            #[command(flatten)]
            scenario: ScenarioFlags,
        }
        Flags::try_parse_from(&self.flags)?.scenario.scenario(Rules::default())
    }
}
