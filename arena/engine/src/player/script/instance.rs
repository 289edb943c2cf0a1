//! A script from its text to its calls, with its state, and errors that name a line.

use std::fmt;

use rhai::{
    AST, Caches, Dynamic, Engine, EvalAltResult, EvalContext, GlobalRuntimeState, Position, Scope,
    ScriptFuncDef, Shared,
};

use super::constants::{self, TopLevel};
use super::engine::{self, Api, RhaiResult};
use super::memory::{self, Allowance};
use super::{board, message, params};
use crate::model::spec::Params;
use crate::player::{Fault, Refusal};

/// A function that the arena calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Function {
    pub name: &'static str,
    pub parameters: &'static [&'static str],
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "fn {}({})", self.name, self.parameters.join(", "))
    }
}

/// A script that has compiled.
pub struct Source {
    name: String,
    text: String,
    ast: AST,
}

impl Source {
    pub fn parse(name: &str, text: &str) -> Result<Self, Refusal> {
        // Rhai skips a `#!` line only in a file that it reads itself.
        let code = text.strip_prefix("#!").map_or(text.to_owned(), |rest| format!("//{rest}"));
        // Text that is pasted from a web page has spaces that Rhai does not know.
        let is_odd_space = |one: char| {
            !one.is_ascii() && one.is_whitespace() || matches!(one, '\u{200b}' | '\u{feff}')
        };
        let parser = engine::parser();
        let ast = parser
            .compile(&code)
            .or_else(|_| parser.compile(code.replace(is_odd_space, " ")))
            .map_err(|error| Refusal::new(message::of_parse_error(name, text, &error)))?;
        Ok(Self { name: name.into(), text: text.into(), ast })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.text
            .lines()
            .any(|line| line.split("//").next().is_some_and(|code| code.contains(word)))
    }

    pub fn defines(&self, function: Function) -> bool {
        self.definition(function).is_some()
    }

    fn definition(&self, function: Function) -> Option<&Shared<ScriptFuncDef>> {
        self.ast.shared_lib().get_script_fn(function.name, function.parameters.len())
    }

    /// What is wrong, if the function is there only with another number of parameters.
    pub fn misdeclared(&self, function: Function) -> Option<String> {
        let found = self.ast.iter_fn_def().find(|found| found.name == function.name)?;
        let fix = format!("`{}` has the wrong parameters; write `{function}`", function.name);
        (!self.defines(function))
            .then(|| message::at(&self.name, found.body.start_position(), &fix))
    }

    /// `cause`, at the line where this function begins.
    pub fn at_function(&self, function: Function, cause: &str) -> String {
        message::at(&self.name, self.start_of(function), cause)
    }

    fn start_of(&self, function: Function) -> Position {
        self.definition(function).map_or(Position::NONE, |found| found.body.start_position())
    }
}

/// A script whose top level has run.
pub struct Instance {
    source: Source,
    api: Api,
    engine: Engine,
    /// `this`.
    pub state: Dynamic,
    // Kept from call to call, so that each function is looked up once.
    global: GlobalRuntimeState,
    caches: Caches,
    scope: Scope<'static>,
}

impl Instance {
    pub fn start(source: Source, params: &Params, api: Api, memory: u64) -> Result<Self, Refusal> {
        let allowance = Allowance::within(memory);
        let mut engine = engine::new(api, allowance);
        let top_level =
            constants::run_top_level(engine::new(api, allowance), &source.ast, params::map(params));
        let TopLevel { constants, variables } = top_level.map_err(|error| {
            let (error, position) = message::innermost(&error);
            Refusal::new(message::at(&source.name, position, &message::cause(error)))
        })?;
        let mut global = engine.new_global_runtime_state();
        global.lib.push(constants::install(&mut engine, &source.ast, constants).into());
        let (caches, scope) = (Caches::new(), Scope::new());
        Ok(Self { source, api, engine, state: variables.into(), global, caches, scope })
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Calls a function with `this` bound. `read` hands back an answer that is not what is `wanted`.
    pub fn call<T, const N: usize>(
        &mut self,
        function: Function,
        mut arguments: [Dynamic; N],
        wanted: &str,
        read: impl FnOnce(Dynamic) -> Result<T, Dynamic>,
    ) -> Result<T, Fault> {
        let answer = self
            .evaluate(function, &mut arguments)
            .map_err(|error| Fault(self.explain(&error, self.source.start_of(function))))?;
        read(answer.flatten()).map_err(|answer| {
            let found = message::describe(&self.engine, &answer);
            let cause = format!("`{}` must return {wanted}, but returned {found}", function.name);
            Fault(self.source.at_function(function, &cause))
        })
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
    fn explain(&self, error: &EvalAltResult, function: Position) -> String {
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
        message::at(&self.source.name, position.or_else(function), &cause)
    }
}

/// An integer or a float.
pub fn number(value: Dynamic) -> Result<f64, Dynamic> {
    value.as_float().or(value.as_int().map(|whole| whole as f64)).map_err(|_| value)
}
