//! Rhai contestants. No type of Rhai's leaves this module.

mod board;
mod constants;
mod engine;
mod game;
mod homework;
mod instance;
mod memory;
mod message;
mod params;
mod player;
#[cfg(test)]
mod tests;
mod trace;

use rhai::Map;
use tetris_sdk::{Feature, Rules};

use self::engine::Api;
use self::homework::Homework;
use self::instance::{Function, Instance, Source};
use self::player::ScriptPlayer;
use crate::model::spec::Params;
use crate::player::homework::{Automatic, Logic};
use crate::player::{Fault, Player, Refusal};

const TETRIS: Function = Function { name: "tetris", parameters: &["game"] };
const PLACE: Function = Function { name: "place", parameters: &["game"] };
const QUALITY: Function = Function {
    name: "compute_move_quality",
    parameters: &["board", "piece", "position", "next_piece"],
};
const WEIGHTS: Function = Function { name: "weights", parameters: &[] };
const INIT: Function = Function { name: "init", parameters: &["setup"] };
const IS_LEGAL_POSITION: Function =
    Function { name: "is_legal_position", parameters: &["board", "piece", "position"] };
const COLLAPSE_ROWS: Function = Function { name: "collapse_rows", parameters: &["board"] };

const FORMS: [Function; 4] = [TETRIS, PLACE, QUALITY, WEIGHTS];

pub enum Loaded {
    /// The `weights()` form, which native code plays: each feature that it or a param names.
    Weights(Vec<(Feature, f32)>),
    Player(Box<dyn Player>),
}

/// Compiles a script and runs its top level. `name` is the file's name, for messages; `memory` is
/// `limits.memory`, which a runner also enforces on the whole process.
pub fn load(
    name: &str,
    source: &str,
    params: &Params,
    rules: Rules,
    memory: u64,
) -> Result<Loaded, Refusal> {
    let source = Source::parse(name, source)?;
    let Some(form) = FORMS.into_iter().find(|&form| source.defines(form)) else {
        return Err(no_form(&source));
    };
    if form == WEIGHTS {
        let script = Instance::start(source, params, Api::Weights, memory)?;
        return weights(script, params).map(Loaded::Weights);
    }
    if form == QUALITY && source.defines(IS_LEGAL_POSITION) && source.defines(COLLAPSE_ROWS) {
        let script = Instance::start(source, params, Api::Homework, memory)?;
        return Ok(Loaded::Player(Box::new(Automatic::new(Box::new(Homework(script))))));
    }
    if let Some(fault) = source.misdeclared(INIT) {
        return Err(Refusal::new(fault));
    }
    let script = Instance::start(source, params, Api::Whole(rules), memory)?;
    Ok(Loaded::Player(Box::new(ScriptPlayer::new(script))))
}

/// Loads a submission. A function that it lacks fails when it is called, and nothing stands in.
pub fn load_homework(name: &str, source: &str, memory: u64) -> Result<Box<dyn Logic>, Refusal> {
    let source = Source::parse(name, source)?;
    Ok(Box::new(Homework(Instance::start(source, &Params::new(), Api::Homework, memory)?)))
}

fn no_form(source: &Source) -> Refusal {
    Refusal::new(FORMS.into_iter().find_map(|form| source.misdeclared(form)).unwrap_or_else(|| {
        format!(
            "{} has no function to play with; define one of {}",
            source.name(),
            FORMS.map(|form| format!("`{form}`")).join(", ")
        )
    }))
}

fn weights(mut script: Instance, params: &Params) -> Result<Vec<(Feature, f32)>, Refusal> {
    let wanted = "a map of weights, such as #{ holes: -4.0 }";
    let map = script.call(WEIGHTS, [], wanted, |answer| answer.try_cast_result::<Map>());
    let mut weights = [None; Feature::ALL.len()];
    let finite = |weight: f64| Some(weight as f32).filter(|weight| weight.is_finite());
    for (key, value) in map.map_err(|Fault(why)| Refusal::new(why))? {
        let refuse = |why: String| Refusal::new(script.source().at_function(WEIGHTS, &why));
        let feature = key.parse::<Feature>().map_err(|unknown| refuse(unknown.to_string()))?;
        let weight = instance::number(value.clone()).ok().and_then(finite).ok_or_else(|| {
            refuse(format!("the weight of `{key}` must be a finite number, not {value:?}"))
        })?;
        weights[feature as usize] = Some((feature, weight));
    }
    for (key, text) in params {
        match key.parse::<Feature>() {
            Ok(feature) => {
                let weight = text.trim().parse().ok().and_then(finite).ok_or_else(|| {
                    let why = format!("a weight is a number such as -1.5, not `{text}`");
                    Refusal::of_param(key, &why)
                })?;
                weights[feature as usize] = Some((feature, weight));
            }
            Err(_) if script.source().mentions(params::NAME) => {}
            Err(unknown) => return Err(Refusal::of_param(key, &unknown.to_string())),
        }
    }
    Ok(weights.into_iter().flatten().collect())
}
