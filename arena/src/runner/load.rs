//! Makes a player of a version, whatever kind of program it is.

use std::process::Stdio;

use tetris_sdk::Rules;

use super::channel::Screen;
use super::library::Library;
use super::native::Native;
use super::{Abilities, Player, Refusal};
use crate::contestant::{Kind, Version};
use crate::sandbox::Confined;
use crate::spec::Limits;
use crate::{protocol, script};

/// Native code has its own variant, so that its game loop is compiled with no indirection.
pub enum Loaded {
    Native(Native),
    Other(Box<dyn Player>),
}

/// `library` is the version's, opened, if it is a library. It must outlive the player.
pub fn load(
    version: &Version,
    library: Option<&Library>,
    rules: Rules,
    limits: Limits,
    screen: Screen,
) -> Result<(Loaded, Abilities), Refusal> {
    let (program, params) = (&version.program, &version.params);
    let mut weighted = None;
    let loaded = match &program.kind {
        Kind::Builtin { name, revision } => {
            let builtin = tetris_bots::find(name).filter(|builtin| builtin.revision == *revision);
            let builtin = builtin.ok_or_else(|| {
                Refusal::new(format!("this arena lacks revision {revision} of `{name}`"))
            })?;
            Loaded::Native(Native::new((builtin.table)(), screen, rules, params)?)
        }
        Kind::Library => {
            let library = library.expect("the caller opens the library");
            Loaded::Native(Native::new(library.table()?, screen, rules, params)?)
        }
        Kind::Script => {
            let source = std::fs::read_to_string(program.main_file());
            let source =
                source.map_err(|error| Refusal::new(format!("cannot read the script: {error}")))?;
            match script::load(&program.files[0], &source, params, rules, limits.memory)? {
                script::Loaded::Player(player) => Loaded::Other(player),
                script::Loaded::Weights(weights) => {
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
                    Loaded::Native(Native::new((linear.table)(), screen, rules, &params)?)
                }
            }
        }
        Kind::Command { words } => {
            let confined = Confined::spawn(words, &program.folder, limits.memory, Stdio::inherit());
            let confined = confined.map_err(|error| Refusal::new(format!("{error:#}")))?;
            Loaded::Other(protocol::start(confined, params, rules)?)
        }
    };
    let abilities = match &loaded {
        Loaded::Native(native) => Abilities { weights: weighted, ..native.abilities() },
        Loaded::Other(player) => player.abilities(),
    };
    if rules != Rules::Challenge && !abilities.place {
        return Err(Refusal::new(format!(
            "it only answers ticks, and the `{rules}` rules need a placement once a piece; play it under \
             `challenge`, or give it `PlaceTetris` (`place` in a script or command)"
        )));
    }
    Ok((loaded, abilities))
}
