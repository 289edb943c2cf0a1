//! Makes a player of a version, whatever kind of program it is.

use std::process::Stdio;

use anyhow::Context;
use tetris_entry::program::{Kind, Protocol};
use tetris_player::{Abilities, LoadError, Player, Refusal, RuleSet};
use tetris_sandbox::Confined;

use super::SharedBoard;
use super::library::Library;
use super::native::{Code, Native};
use crate::model::spec::Limits;
use crate::model::version::Version;
use crate::player::{command, tbp};

/// Native code has its own variant, so that its game loop is compiled with no indirection.
pub enum Loaded<'a> {
    Native(Native<'a>),
    Other(Box<dyn Player>),
}

impl Loaded<'_> {
    pub fn player(&mut self) -> &mut dyn Player {
        match self {
            Self::Native(player) => player,
            Self::Other(player) => &mut **player,
        }
    }
}

/// `library` is the version's, opened, if it is a library.
pub fn load<'a>(
    version: &Version,
    library: Option<&'a Library>,
    rules: RuleSet,
    limits: Limits,
    board: SharedBoard,
) -> Result<(Loaded<'a>, Abilities), LoadError> {
    let (program, params) = (&version.program, &version.params);
    let (mut weighted, mut of_script) = (None, Abilities::default());
    let loaded = match &program.kind {
        Kind::Builtin { name, revision } => {
            let builtin = tetris_bots::find(name).filter(|builtin| builtin.revision == *revision);
            let builtin = builtin.ok_or_else(|| {
                Refusal::new(format!("this arena lacks revision {revision} of `{name}`"))
            })?;
            Loaded::Native(Native::new(Code::Builtin(builtin), board, rules, params)?)
        }
        Kind::Library => {
            let library = library.expect("the caller opens the library");
            Loaded::Native(Native::new(Code::Library(library), board, rules, params)?)
        }
        Kind::Script | Kind::InterpretedScript => {
            let source = std::fs::read_to_string(program.main_file());
            let source = source.context("cannot read a script from the cache")?;
            let interpret = program.kind == Kind::InterpretedScript;
            let options = tetris_script::Options { rules, memory: limits.memory, interpret };
            let loaded;
            (loaded, of_script) = tetris_script::load(&program.files[0], &source, params, options)?;
            match loaded {
                tetris_script::Loaded::Player(player) => Loaded::Other(player),
                tetris_script::Loaded::Weights(weights) => {
                    // As text, a weight keeps its exact value, and is not blown up to 17 digits.
                    let params: Vec<_> = weights
                        .iter()
                        .map(|(feature, weight)| (feature.to_string(), weight.to_string()))
                        .collect();
                    weighted = params
                        .iter()
                        .map(|(name, weight)| Some((name.clone(), weight.parse().ok()?)))
                        .collect();
                    let linear = tetris_bots::find("linear").expect("it is a builtin");
                    Loaded::Native(Native::new(Code::Builtin(linear), board, rules, &params)?)
                }
            }
        }
        Kind::Command { protocol: Protocol::Tbp, .. } if rules != RuleSet::Versus => {
            return Err(Refusal::versus_only().into());
        }
        Kind::Command { words, protocol } => {
            let confined = Confined::spawn(words, &program.folder, limits.memory, Stdio::inherit());
            Loaded::Other(match protocol {
                Protocol::Arena => command::start(confined?, params, rules)?,
                Protocol::Tbp => tbp::start(confined?, params)?,
            })
        }
    };
    let abilities = match &loaded {
        Loaded::Native(native) => Abilities { weights: weighted, ..native.abilities() },
        Loaded::Other(player) => player.abilities(),
    };
    let Abilities { params, constants, .. } = of_script;
    let abilities = Abilities { params, constants, ..abilities };
    if abilities.versus && rules == RuleSet::Versus {
        return Ok((loaded, abilities));
    }
    if !abilities.tick && !abilities.place {
        return Err(Refusal::versus_only().into());
    }
    if !rules.solo().is_played_by_ticks() && !abilities.place {
        return Err(Refusal::new(format!(
            "it only answers ticks, and the `{rules}` rules need a placement once a piece; play it under \
             `challenge`, or give it `PlaceTetris` (`place` in a script or command)"
        )).into());
    }
    Ok((loaded, abilities))
}
