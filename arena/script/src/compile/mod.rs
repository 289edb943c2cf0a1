//! Compiles a script's `place` or `compute_move_quality` to machine code.
//!
//! The interpreter defines what a script means. Compiled code changes nothing outside itself, so
//! whenever it meets an error, or anything else that it cannot do exactly, it bails out and the
//! interpreter repeats the call. Errors and their lines are therefore always the interpreter's.
//!
//! `lower` turns Rhai's syntax tree into the typed form of `ir`. `scalar` and `vector` generate code
//! from that, and `runtime` gives the code its boards.

mod builder;
mod call;
mod frame;
#[cfg(test)]
mod generate;
mod ir;
mod jit;
mod layout;
mod lists;
mod lower;
mod runtime;
mod scalar;
mod script;
#[cfg(test)]
mod tests;
mod typed;
mod vector;

use rhai::Dynamic;
use tetris_sdk::{Evaluator, FeatureSet, PieceIndex, Setup, View};

use self::ir::{Program, Value};
use self::jit::Code;
use self::layout::Demand;
use self::lower::Form;
pub use self::lower::Unsupported;
use self::runtime::Runtime;
pub use self::script::Script;
use crate::forms::Function;
use crate::forms::PLACE;

/// These bound the time that Cranelift takes.
const MAX_SCALAR_VALUES: usize = 12_000;
const MAX_VECTOR_VALUES: usize = 3_000;
/// Vector code that has bailed out this often, and in one call in eight, is no longer tried.
const MAX_VECTOR_FAILURES: u64 = 16;
const MAX_PREPARED_PIECES: usize = 32;

pub struct Compiled {
    form: Form,
    runtime: Runtime,
    /// Apart from the runtime's, so that a search does not overwrite the batch that is being rated.
    evaluator: Evaluator,
    programs: Programs,
}

struct Programs {
    /// The scalar program, until its code is made.
    deferred: Option<Program>,
    scalar: Option<Code>,
    vector: Option<Code>,
    calls: u64,
    vector_failures: u64,
}

/// A program, and its live values.
fn lowered(
    script: &Script,
    function: Function,
    state: &Dynamic,
    setup: &Setup,
    form: Form,
) -> Result<(Program, Vec<Value>), Unsupported> {
    let body = script.function(function.name, function.parameters.len());
    let body = body.expect("the player has checked that it is defined");
    if let Some(position) = script.typed_method {
        let reason = "a method of one type is not compiled; pass the value as a parameter".into();
        return Err(Unsupported { position, reason });
    }
    let at_start =
        |it: Unsupported| Unsupported { position: it.position.or_else(body.position), ..it };
    let mut program = lower::lower(script, body, state, setup, form).map_err(at_start)?;
    let live = program.prune();
    let size =
        live.iter().filter(|&&value| !matches!(program[value].op, ir::Op::Constant(_))).count();
    if size > if form == Form::RateLanes { MAX_VECTOR_VALUES } else { MAX_SCALAR_VALUES } {
        return Err(Unsupported { position: body.position, reason: Unsupported::TOO_LARGE.into() });
    }
    Ok((program, live))
}

fn form_of(function: Function) -> Form {
    if function == PLACE { Form::Place } else { Form::Choose }
}

fn no_code(why: String) -> Unsupported {
    let reason = format!("code cannot be generated on this machine: {why}");
    Unsupported { position: rhai::Position::NONE, reason }
}

/// Whether [`Compiled::new`] would succeed. This is much quicker, as it generates no code.
pub fn check(
    script: &Script,
    function: Function,
    state: &Dynamic,
    setup: &Setup,
) -> Result<(), Unsupported> {
    jit::target().map_err(no_code)?;
    lowered(script, function, state, setup, form_of(function)).map(drop)
}

impl Compiled {
    /// `state` is `this`, and `bytes` is how much data the script may have.
    pub fn new(
        script: &Script,
        function: Function,
        state: &Dynamic,
        view: &View,
        bytes: usize,
    ) -> Result<Self, Unsupported> {
        let (setup, form) = (view.setup(), form_of(function));
        let (program, live) = lowered(script, function, state, setup, form)?;
        let lanes = (form == Form::Choose)
            .then(|| lowered(script, function, state, setup, Form::RateLanes).ok())
            .flatten()
            .filter(|(program, live)| vector::can_run(program, live));
        let mut demand = Demand::default();
        demand.game_candidates.is_used = form == Form::Choose;
        demand.add(&program, &live);
        lanes.iter().for_each(|(program, live)| demand.add(program, live));
        let mut runtime = Runtime::new(setup, demand, bytes);
        let code = |(program, _)| Code::new(program, &runtime.layout, vector::generate);
        let vector = lanes.map(code).transpose().map_err(no_code)?;
        // Only a game that starts from a drawn position can have full rows.
        let has_full_rows = view.board().clone().collapse_rows() > 0;
        runtime.lists.iter_mut().for_each(|list| list.may_have_full_rows = has_full_rows);
        let programs = Programs {
            deferred: Some(program),
            scalar: None,
            vector,
            calls: 0,
            vector_failures: 0,
        };
        let mut compiled = Self { form, runtime, evaluator: Evaluator::new(setup), programs };
        if compiled.programs.vector.is_none() {
            compiled.complete()?;
        }
        compiled.lay_out_pieces(setup);
        Ok(compiled)
    }

    /// Has the evaluators build their tables and touch their memory now, for stacks up to the top.
    fn lay_out_pieces(&mut self, setup: &Setup) {
        let mut board = setup.empty_board();
        for row in [setup.height() - 1, setup.height() / 2, setup.height() / 4, 0] {
            board.set(row, 0, true);
            for piece in
                (0..setup.pieces().len().min(MAX_PREPARED_PIECES)).filter_map(PieceIndex::new)
            {
                for evaluator in [&mut self.evaluator, &mut self.runtime.evaluator] {
                    evaluator.batch(&board, piece, FeatureSet::NONE);
                }
            }
        }
    }

    /// Beside vector code, scalar code is seldom needed. It is not made until this is called.
    pub fn complete(&mut self) -> Result<(), Unsupported> {
        if let Some(program) = self.programs.deferred.take() {
            let code = Code::new(program, &self.runtime.layout, scalar::generate);
            self.programs.scalar = Some(code.map_err(no_code)?);
        }
        Ok(())
    }

    pub fn is_complete(&self) -> bool {
        self.programs.deferred.is_none()
    }
}
