//! Turns a command line into contestants that are ready to play one game.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use clap::Arg;
use tetris_common::{bad_input, text};
use tetris_engine::manifest;
use tetris_engine::model::spec::{Entry, Seed};
use tetris_engine::runner::Job;
use tetris_engine::schedule::{self, Admission};
use tetris_entry::BuildOptions;

use crate::console::Console;
use crate::flags::MatchFlags;

/// Each has a runner or two of its own, all at once.
const MAX_CONTESTANTS: usize = 16;

pub struct Lineup {
    /// At least one.
    pub contenders: Vec<Contender>,
    pub is_seed_fixed: bool,
}

/// A contestant, and the game that it plays.
pub struct Contender {
    pub entry: Entry,
    pub job: Job,
}

impl Lineup {
    /// The flags are those of `arena run`, so that a game is asked for alike wherever it is played.
    /// This hides the ones that speak of a whole match.
    pub fn adapt(flag: Arg) -> Arg {
        match flag.get_id().as_str() {
            "name" | "games" | "ranking" | "gauntlet" | "record" | "author" | "recent_winner" => {
                flag.hide(true)
            }
            "seed" => {
                flag.help("The game's seed, or `random` [default: 1]").help_heading("Scenario")
            }
            _ => flag,
        }
    }

    /// `bots` or `flags` names a contestant.
    pub fn admit(bots: &[String], flags: &MatchFlags, db: &Path) -> Result<Self> {
        if let Some(file) = bots.iter().find(|bot| manifest::is_manifest(Path::new(bot))) {
            return Err(bad_input!(
                "`{}` is a manifest; name contestants, or replay a match's game with `arena watch \
                 --game ID`",
                text::printable(file)
            ));
        }
        let asked = manifest::load(bots, &flags.overrides()?)?.manifest;
        if asked.contestants.len() > MAX_CONTESTANTS {
            return Err(bad_input!("at most {MAX_CONTESTANTS} contestants are shown; name fewer"));
        }
        let seed = match asked.seed {
            Seed::Fixed(seed) => seed,
            Seed::Random => schedule::draw_seed()?,
            Seed::Sealed => return Err(schedule::sealed_is_for_matches()),
        };
        let (scenario, limits) = (Arc::new(asked.scenarios[0].clone()), asked.limits);
        let rules = &[scenario.rules()];
        let admission =
            Admission { rules, limits, build: BuildOptions::default(), db, host: &Console };
        let admit = |entry: &Entry| {
            let (version, scenario) = (admission.admit(entry)?.version, Arc::clone(&scenario));
            let job = Job::new(version, scenario, seed, limits);
            Ok(Contender { entry: entry.clone(), job })
        };
        let contenders = asked.contestants.iter().map(admit).collect::<Result<_>>()?;
        Ok(Self { contenders, is_seed_fixed: asked.seed != Seed::Random })
    }
}
