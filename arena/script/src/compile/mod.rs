//! Compiles the functions that a script plays with to machine code.
//!
//! The interpreter defines what a script means. An operation that the compiler has no instructions
//! for is a *fallback*: Rhai evaluates that operation alone, and the code goes on with its result.
//! At an error, or anything else that it cannot do exactly, the code *bails out*. The call's effects
//! are undone and the interpreter repeats it, so errors and their lines are the interpreter's.
//!
//! `lower` turns Rhai's syntax tree into the typed form of `ir`. `scalar` and `vector` generate code
//! from that, and `runtime` and `heap` give the code its boards and arrays.

mod boxing;
mod builder;
mod call;
mod fallback;
mod frame;
#[cfg(test)]
mod generate;
mod heap;
mod inference;
mod ir;
mod jit;
mod layout;
mod lists;
mod lower;
mod runtime;
mod scalar;
mod schema;
mod script;
mod state;
mod strings;
mod table;
#[cfg(test)]
mod tests;
mod typed;
mod unit;
mod vector;
mod versus;

use rhai::{Dynamic, Map};
use tetris_sdk::{Board, Setup, View};

use self::inference::Inference;
use self::ir::Register;
pub use self::lower::Unsupported;
use self::script::Script;
use self::typed::Type;
use self::unit::Unit;
use crate::forms::Form;
use crate::game::{Moment, Reply};
use crate::instance::Instance;
use crate::memory::uncounted;
use crate::output;

/// Each compilation takes wall time, so a script whose types never settle is left to the interpreter.
const MAX_COMPILATIONS: usize = 200;

/// A compiled script. It owns the fields of `this` that change, except between `recover` and `resume`.
pub struct Compiled {
    script: Script,
    form: Form,
    setup: Setup,
    unit: Unit,
    /// The other fields, which the code has as constants.
    constants: Map,
    /// Only a game that starts from a drawn position can have full rows.
    has_full_rows: bool,
    compilations: usize,
}

/// What to do about a call that compiled code could not answer.
pub enum Recovery {
    /// There is new code to try it with.
    Retry,
    /// The interpreter must answer, and then `resume` must be called.
    Interpret(Unsupported),
    /// The interpreter must play the rest of the game.
    GiveUp(Unsupported),
}

/// The map that `this` is, if compiled code can own it.
fn fields(this: &Dynamic) -> Result<Map, Unsupported> {
    let map = this.as_map_ref().ok().filter(|_| !state::has_shared_part(this, 0));
    map.map(|map| map.clone()).ok_or_else(|| Unsupported::new(Unsupported::STATE))
}

impl Compiled {
    pub fn new(instance: &mut Instance, form: Form, view: &View) -> Result<Self, Unsupported> {
        let (script, setup) = (uncounted(|| Script::new(instance)), view.setup().clone());
        let unit = compile(&script, form, &setup, Inference::default(), instance)?;
        let has_full_rows = view.board().clone().collapse_rows() > 0;
        let mut compiled = Self {
            script,
            form,
            setup,
            unit,
            constants: Map::new(),
            has_full_rows,
            compilations: 1,
        };
        compiled.take_state(instance).map(|()| compiled)
    }

    fn recompile(&mut self, instance: &mut Instance) -> Result<(), Unsupported> {
        self.compilations += 1;
        if self.compilations > MAX_COMPILATIONS {
            return Err(Unsupported::new("the types of this script's values keep changing"));
        }
        let inference = self.unit.fallbacks.inference.clone();
        let unit = compile(&self.script, self.form, &self.setup, inference, instance)?;
        uncounted(|| self.unit = unit);
        self.take_state(instance)
    }

    fn take_state(&mut self, instance: &mut Instance) -> Result<(), Unsupported> {
        self.try_take_state(instance).ok_or_else(|| {
            self.unit.runtime.heap.collect(0);
            Unsupported::new("`this` is too large for compiled code")
        })
    }

    fn try_take_state(&mut self, instance: &mut Instance) -> Option<()> {
        let mut this = instance.state.as_map_mut().ok()?;
        let (state, mut converter) = self.unit.state_and_converter();
        state.take_from(&mut this, &mut converter)?;
        self.constants = this.clone();
        self.unit.has_lists = false;
        self.unit.may_have_full_rows |= self.has_full_rows;
        Some(())
    }

    /// On the clock. After `None`, `recover` must be called.
    #[inline]
    pub fn run(
        &mut self,
        instance: &mut Instance,
        board: &Board,
        moment: &Moment,
    ) -> Option<Reply> {
        self.unit.run(instance, board, moment)
    }

    /// Notes a call that has succeeded. After an error, the interpreter must play the rest of the game.
    #[inline]
    pub fn record(
        &mut self,
        instance: &mut Instance,
        board: &Board,
        moment: &Moment,
    ) -> Result<(), Unsupported> {
        self.unit.state.record(board, moment, &mut self.unit.runtime.heap).ok_or_else(|| {
            self.return_state(instance);
            Unsupported::new("`this` is too large for compiled code")
        })
    }

    /// The whole of `this`, as the interpreter would have it.
    pub fn state(&mut self) -> Dynamic {
        let (mut this, (state, mut converter)) =
            (self.constants.clone(), self.unit.state_and_converter());
        state
            .copy_into(&mut this, &mut converter)
            .expect("a state that could be copied can be read");
        this.into()
    }

    fn return_state(&mut self, instance: &mut Instance) {
        instance.state = self.state();
        self.unit.runtime.heap.collect(0);
    }

    /// Undoes the call that failed, except for what it has printed.
    pub fn recover(&mut self, instance: &mut Instance) -> Recovery {
        if self.unit.deferred.is_some() {
            return uncounted(|| self.unit.complete())
                .map_or_else(Recovery::GiveUp, |()| Recovery::Retry);
        }
        let reason = (self.unit.runtime.heap.registers[Register::REASON] as usize).checked_sub(1);
        let reason = reason.map_or_else(
            || Unsupported::new(Unsupported::REPEATED),
            |at| self.unit.reasons[at].clone(),
        );
        let (surprise, profile) =
            (self.unit.fallbacks.take_surprise(), std::mem::take(&mut instance.profile));
        self.unit.has_lists = false;
        for (board, moment) in self.unit.state.rewind(&mut self.unit.runtime.heap) {
            output::muted(|| self.unit.run(instance, &board, &moment));
        }
        instance.profile = profile;
        self.return_state(instance);
        let inference = &mut self.unit.fallbacks.inference;
        match surprise {
            Some((site, results)) if fallback::learn(inference, &self.setup, site, &results) => {
                self.recompile(instance).map_or_else(Recovery::GiveUp, |()| Recovery::Retry)
            }
            _ => Recovery::Interpret(reason),
        }
    }

    /// Takes `this` back from the interpreter.
    pub fn resume(&mut self, instance: &mut Instance) -> Result<(), Unsupported> {
        let (this, inference) = (fields(&instance.state)?, &mut self.unit.fallbacks.inference);
        for key in this.keys().chain(self.constants.keys()) {
            let (old, new) = (self.constants.get(key), this.get(key));
            let is_constant =
                old.zip(new).is_some_and(|(old, new)| state::is_unchanged(old, new, &self.setup));
            if !is_constant && !inference.state.contains_key(key.as_str()) {
                inference.widen_state(&key.as_str().into(), &Type::Absent.into());
            }
        }
        if !inference.take_news() && self.try_take_state(instance).is_some() {
            return Ok(());
        }
        self.unit.runtime.heap.collect(0);
        self.recompile(instance)
    }

    /// Whether all calls so far were answered by vector code, which is then switched off.
    #[cfg(test)]
    pub fn leave_vectors(&mut self) -> bool {
        self.unit.vector.take().is_some() && self.unit.vector_failures == 0
    }

    /// Frees the memory, which was never counted as the script's.
    pub fn discard(self) {
        uncounted(|| drop(self));
    }
}

fn compile(
    script: &Script,
    form: Form,
    setup: &Setup,
    inference: Inference,
    instance: &Instance,
) -> Result<Unit, Unsupported> {
    let this = fields(&instance.state)?;
    uncounted(|| Unit::new(script, form, &this, setup, inference, instance.allowance.bytes()))
}
