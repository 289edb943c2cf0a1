//! Rhai contestants: the bindings, the interpreter and the compiler. No type of Rhai's leaves this
//! crate, which knows nothing of files or processes, and promises no API.

mod board;
mod cases;
mod comparison;
mod compile;
mod constants;
mod engine;
mod forms;
mod game;
mod homework;
mod instance;
mod memory;
mod message;
mod nesting;
mod output;
mod params;
mod player;
mod profile;
mod reentry;
mod source;
#[cfg(test)]
mod tests;
mod trace;
mod values;
mod versus;

use rhai::Map;
use tetris_player::homework::Logic;
use tetris_player::{Abilities, Params, Player, Refusal, RuleSet};
use tetris_sdk::{Feature, Weights};

use self::engine::Api;
use self::forms::{COLLAPSE_ROWS, FORMS, INIT, IS_LEGAL_POSITION, QUALITY, VERSUS, WEIGHTS};
use self::homework::Homework;
use self::instance::Instance;
use self::player::ScriptPlayer;
use self::source::ScriptSource;

pub use self::forms::Options;
pub use self::memory::CountingAllocator;

pub enum Loaded {
    /// The `weights()` form, which native code plays: each feature that it or a param names.
    Weights(Vec<(Feature, f32)>),
    Player(Box<dyn Player>),
}

/// Parses a script and runs its top level. `name` is the file's name, for messages. The abilities
/// that it returns have only `params` and `constants`.
pub fn load(
    name: &str,
    source: &str,
    params: &Params,
    options: Options,
) -> Result<(Loaded, Abilities), Refusal> {
    let script = start(name, source, params, options)?;
    let constants = params::constants(script.source().ast.statements());
    let is_no_number = |(key, text): &&(String, String)| {
        constants.iter().any(|it| it.0 == *key) && !text.trim().parse().is_ok_and(f64::is_finite)
    };
    if let Some((key, _)) = params.iter().find(is_no_number) {
        return Err(Refusal::of_param(
            key,
            "it stands for a number in a constant map; give a number",
        ));
    }
    let abilities = Abilities { params: script.params(), constants, ..Abilities::default() };
    let loaded = match script.api {
        Api::Weights => Loaded::Weights(weights(script, params)?),
        Api::Homework | Api::Whole(_) => {
            Loaded::Player(Box::new(ScriptPlayer::new(script, options)))
        }
    };
    Ok((loaded, abilities))
}

/// Runs the top level, with the functions that suit the script's form.
fn start(name: &str, source: &str, params: &Params, options: Options) -> Result<Instance, Refusal> {
    let source = ScriptSource::parse(name, source)?;
    let first = (options.rules == RuleSet::Versus).then_some(VERSUS);
    let Some(form) = first.into_iter().chain(FORMS).find(|&form| source.defines(form)) else {
        return Err(no_form(&source));
    };
    let api = if form == WEIGHTS {
        Api::Weights
    } else if form == QUALITY && source.defines(IS_LEGAL_POSITION) && source.defines(COLLAPSE_ROWS)
    {
        Api::Homework
    } else if let Some((position, fix)) = source.misdeclared(INIT) {
        return Err(source.refusal(position, &fix));
    } else {
        Api::Whole(options.rules.solo())
    };
    Instance::start(source, params, api, options.memory)
}

/// Loads a submission. A function that it lacks fails when it is called, and nothing stands in.
pub fn load_homework(name: &str, source: &str, memory: u64) -> Result<Box<dyn Logic>, Refusal> {
    let source = ScriptSource::parse(name, source)?;
    Ok(Box::new(Homework(Instance::start(source, &Params::new(), Api::Homework, memory)?)))
}

fn no_form(source: &ScriptSource) -> Refusal {
    if let Some((position, fix)) = FORMS.into_iter().find_map(|form| source.misdeclared(form)) {
        return source.refusal(position, &fix);
    }
    let forms = FORMS.map(|form| format!("`{form}`")).join(", ");
    Refusal::new(format!("{} has no function to play with; define one of {forms}", source.name()))
}

fn weights(mut script: Instance, params: &Params) -> Result<Vec<(Feature, f32)>, Refusal> {
    let wanted = "a map of weights, such as #{ holes: -4.0 }";
    let map = script.try_call(WEIGHTS, [], wanted, |answer| answer.try_cast_result::<Map>());
    let mut weights = [None; Feature::ALL.len()];
    let finite = |weight: f64| Some(weight as f32).filter(|weight| weight.is_finite());
    let source = script.source();
    for (key, value) in map.map_err(|(position, why)| source.refusal(position, &why))? {
        let refuse = |why: String| source.refusal(source.start_of(WEIGHTS), &why);
        let feature = key.parse::<Feature>().map_err(|unknown| refuse(unknown.to_string()))?;
        let weight =
            crate::values::number(value.clone()).ok().and_then(finite).ok_or_else(|| {
                refuse(format!("the weight of `{key}` must be a finite number, not {value:?}"))
            })?;
        weights[feature as usize] = Some((feature, weight));
    }
    for (key, text) in params {
        match key.parse::<Feature>() {
            Ok(feature) => {
                let weight =
                    Weights::parse_weight(text).map_err(|why| Refusal::of_param(key, &why))?;
                weights[feature as usize] = Some((feature, weight));
            }
            Err(_) if source.mentions(params::NAME) => {}
            Err(unknown) => return Err(Refusal::of_param(key, &unknown.to_string())),
        }
    }
    Ok(weights.into_iter().flatten().collect())
}
