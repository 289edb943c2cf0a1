//! A script whose top level has run: its state, its calls, and errors that name a line.

use rhai::{
    AST, Caches, Dynamic, Engine, EvalAltResult, EvalContext, Expr, GlobalRuntimeState, Module,
    Position, Scope, Shared,
};
use tetris_player::{Fault, Params, Refusal};

use super::constants::{self, TopLevel};
use super::engine::{self, Api};
use super::memory::{self, Allowance};
use super::profile::Profile;
use super::source::ScriptSource;
use super::values::RhaiResult;
use super::{board, message, params, trace};
use crate::forms::Function;

/// Where a call went wrong, and why.
pub type Failure = (Position, String);

pub struct Instance {
    source: ScriptSource,
    pub api: Api,
    engine: Engine,
    /// The functions as they are run, with the constants folded in.
    pub functions: AST,
    pub constants: Shared<Module>,
    pub allowance: Allowance,
    /// `this`.
    pub state: Dynamic,
    pub profile: Profile,
    // Kept from call to call, so that each function is looked up once.
    global: GlobalRuntimeState,
    caches: Caches,
    scope: Scope<'static>,
}

impl Instance {
    pub fn start(
        source: ScriptSource,
        params: &Params,
        api: Api,
        memory: u64,
    ) -> Result<Self, Refusal> {
        let (allowance, params) = (Allowance::within(memory), params::map(params));
        let new_engine = || engine::new(api, allowance);
        let source = constants::resolve_cases(source, new_engine, &params)?;
        let top_level = constants::run_top_level(new_engine(), &source.ast, params);
        let TopLevel { constants, variables } = top_level.map_err(|error| {
            let (error, position) = message::innermost(&error);
            source.refusal(position, &message::cause(error))
        })?;
        let mut engine = new_engine();
        let (functions, constants) = constants::install(&mut engine, &source.ast, constants);
        let mut global = engine.new_global_runtime_state();
        global.lib.push(trace::functions(&mut engine, &functions).into());
        let (state, caches, scope) = (variables.into(), Caches::new(), Scope::new());
        Ok(Self {
            source,
            api,
            engine,
            functions,
            constants,
            allowance,
            state,
            profile: Profile::default(),
            global,
            caches,
            scope,
        })
    }

    pub fn source(&self) -> &ScriptSource {
        &self.source
    }

    /// The params that the script reads, with their defaults. `None` if they cannot be known.
    pub fn params(&self) -> params::Read {
        params::read_by(&self.source.tokens, &self.constants)
    }

    /// Calls a function with `this` bound. `read` hands back an answer that is not what is `wanted`.
    pub fn call<T, const N: usize>(
        &mut self,
        function: Function,
        arguments: [Dynamic; N],
        wanted: &str,
        read: impl FnOnce(Dynamic) -> Result<T, Dynamic>,
    ) -> Result<T, Fault> {
        self.try_call(function, arguments, wanted, read)
            .map_err(|(position, cause)| Fault(self.source.at(position, &cause)))
    }

    pub fn try_call<T, const N: usize>(
        &mut self,
        function: Function,
        mut arguments: [Dynamic; N],
        wanted: &str,
        read: impl FnOnce(Dynamic) -> Result<T, Dynamic>,
    ) -> Result<T, Failure> {
        let answer = self
            .evaluate(function, &mut arguments)
            .map_err(|error| self.explain(&error, self.source.start_of(function)))?;
        read(answer.flatten()).map_err(|answer| {
            let found = message::describe(&self.engine, &answer);
            let cause = format!("`{}` must return {wanted}, but returned {found}", function.name);
            (self.source.start_of(function), cause)
        })
    }

    /// Evaluates code for a compiled function, inside this many calls.
    pub fn evaluate_part(
        &mut self,
        code: &Expr,
        scope: &mut Scope<'static>,
        level: usize,
    ) -> RhaiResult<Dynamic> {
        let outer = std::mem::replace(&mut self.global.level, level);
        memory::enter();
        let mut context =
            EvalContext::new(&self.engine, &mut self.global, &mut self.caches, scope, None);
        let value = context.eval_expression_tree(&code.into());
        self.global.level = outer;
        value.map(Dynamic::flatten)
    }

    fn evaluate(&mut self, function: Function, arguments: &mut [Dynamic]) -> RhaiResult<Dynamic> {
        let mut all: Vec<_> = std::iter::once(&mut self.state).chain(arguments).collect();
        memory::enter();
        EvalContext::new(&self.engine, &mut self.global, &mut self.caches, &mut self.scope, None)
            .call_fn_raw(function.name, true, true, &mut all)
            .or_else(|error| match *error {
                EvalAltResult::Exit(answer, _) => Ok(answer),
                _ => Err(error),
            })
    }

    #[cold]
    fn explain(&self, error: &EvalAltResult, function: Position) -> Failure {
        let (error, position) = message::innermost(error);
        let is_state = |name: &str| self.state.as_map_ref().is_ok_and(|map| map.contains_key(name));
        let hint = match error {
            EvalAltResult::ErrorVariableNotFound(name, _) if is_state(name) => {
                Some(format!("in a function, a top-level `let` is `this.{name}`"))
            }
            EvalAltResult::ErrorFunctionNotFound(call, _)
                if self.api == Api::Homework && board::is_move(call) =>
            {
                Some("in the homework, moving pieces and collapsing rows is yours to write".into())
            }
            _ => message::hint(&self.engine, error),
        };
        let cause = [message::cause(error)].into_iter().chain(hint).collect::<Vec<_>>().join("; ");
        (position.or_else(function), cause)
    }
}
