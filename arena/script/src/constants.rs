//! Runs a script's top level, and lets its functions see the constants, which in Rhai they do not.

use std::cell::Cell;
use std::collections::HashSet;

use rhai::{
    AST, ASTFlags, ASTNode, Dynamic, Engine, Expr, ImmutableString, Map, Module, OptimizationLevel,
    Scope, Shared, Stmt,
};
use tetris_player::Refusal;

use super::cases::Literals;
use super::source::ScriptSource;
use super::{engine, memory, message, nesting, params, reentry, trace};
use crate::values::RhaiResult;

/// What the top level leaves behind.
pub struct TopLevel {
    pub constants: Module,
    pub variables: Map,
}

pub fn run_top_level(engine: Engine, ast: &AST, params: Map) -> RhaiResult<TopLevel> {
    let mut left = TopLevel { constants: Module::new(), variables: Map::new() };
    let reentered = reentry::tables(ast);
    // Rhai copies a module's constant at each use, so a table is shared instead.
    let stored = |name: &str, mut value: Dynamic| {
        if is_table(&value) && !reentered.contains(name) && !reentry::holds_function(&mut value) {
            value.into_read_only().into_shared()
        } else {
            value
        }
    };
    left.constants.set_var(params::NAME, stored(params::NAME, params.clone().into()));
    let mut scope = Scope::new();
    run(engine, ast, ast.statements(), params, &mut scope)?;
    for (name, is_constant, value) in scope.iter() {
        if is_constant {
            left.constants.set_var(name, stored(name, value));
        } else {
            left.variables.insert(name.into(), value);
        }
    }
    Ok(left)
}

/// The functions that the statements call see the constants defined so far. That costs time at
/// every use of a variable, so the engine is not used again.
fn run(
    mut engine: Engine,
    ast: &AST,
    statements: &[Stmt],
    params: Map,
    scope: &mut Scope,
) -> RhaiResult<()> {
    let statements = params::overrule(statements, &params);
    watch_variables(
        &mut engine,
        Some(Box::new(move |name, context| {
            let constants = context.global_runtime_state().constants.as_ref();
            let constant = constants.and_then(|constants| constants.borrow().get(name).cloned());
            constant.or_else(|| (name == params::NAME).then(|| params.clone().into()))
        })),
    );
    let functions = trace::functions(&mut engine, ast);
    memory::enter();
    engine.run_ast_with_scope(scope, &AST::new(statements, functions))
}

/// Parses a script again with the values of the constants that are cases of a `switch`. To learn
/// them it runs the top level as far as they are, silently. One may come from a `switch` on another.
pub fn resolve_cases(
    mut source: ScriptSource,
    new_engine: impl Fn() -> Engine,
    params: &Map,
) -> Result<ScriptSource, Refusal> {
    let (wanted, mut literals) = (source.case_constants.clone(), Literals::new());
    let mut needed = 0;
    for (name, position) in &wanted {
        let declares = |statement: &Stmt| {
            matches!(statement, Stmt::Var(parts, flags, _)
                if parts.0.name == name && flags.contains(ASTFlags::CONSTANT))
        };
        let Some(index) = source.ast.statements().iter().rposition(declares) else {
            return Err(
                source.refusal(*position, &format!("{}, and `{name}` is not", message::CASES))
            );
        };
        needed = needed.max(index + 1);
    }
    for _ in &wanted {
        let (mut engine, mut scope) = (new_engine(), Scope::new());
        engine::mute(&mut engine);
        // An error that the right values do not cure is reported when the whole top level runs.
        let _ = run(
            engine,
            &source.ast,
            &source.ast.statements()[..needed],
            params.clone(),
            &mut scope,
        );
        let literal =
            |(name, _): &(String, _)| Some((name.clone(), format!("{:?}", scope.get(name)?)));
        let found: Literals = wanted.iter().filter_map(literal).collect();
        if found == literals {
            break;
        }
        literals = found;
        source = source.with_cases(&literals)?;
    }
    Ok(source)
}

/// Gives the engine the constants. Returns the script's functions, optimised, and the constants.
pub fn install(engine: &mut Engine, ast: &AST, mut constants: Module) -> (AST, Shared<Module>) {
    // The optimiser takes no notice of a parameter or a loop's variable that hides a constant.
    let (hidden, mut folded) = (bound_names(ast), Scope::new());
    for (name, value) in constants.iter_var() {
        if !value.is_shared() && !is_table(value) && !hidden.contains(name) {
            folded.push_constant_dynamic(name, value.clone());
        }
    }
    let functions =
        engine.optimize_ast(&folded, ast.clone_functions_only(), OptimizationLevel::Simple);

    constants.build_index();
    let constants = Shared::new(constants);
    engine.register_global_module(constants.clone());
    engine.register_static_module("global", constants.clone());
    let module = constants.clone();
    let find: Resolver = Box::new(move |name, _| module.get_var(name));
    watch_variables(engine, are_resolved(ast, &constants).then_some(find));
    (functions, constants)
}

/// Whether constants are looked up by a callback. A closure takes what it captures as parameters,
/// and does not look for that in modules; and only the callback makes a table's copy read-only.
pub fn are_resolved(ast: &AST, constants: &Module) -> bool {
    let mut parameters = ast.iter_fn_def().flat_map(|function| &function.params);
    parameters.any(|name| constants.contains_var(name))
        || constants.iter_var().any(|(_, value)| !value.is_shared() && is_table(value))
}

type Resolver = Box<dyn Fn(&str, &rhai::EvalContext) -> Option<Dynamic>>;

/// Asks `find` for each variable that is not in scope, and limits how deeply data is nested.
fn watch_variables(engine: &mut Engine, find: Option<Resolver>) {
    let uses = Cell::new(0);
    #[allow(deprecated, reason = "that is how Rhai marks the functions that it may still change")]
    engine.on_var(move |name, slot, context| {
        uses.set((uses.get() + 1) % nesting::INTERVAL);
        if uses.get() == 0 && nesting::is_too_deep(&context) {
            return Err(memory::Excess::Nesting.into());
        }
        let find = find.as_ref().filter(|_| slot == 0 && !context.scope().contains(name));
        Ok(find.and_then(|find| find(name, &context)))
    });
}

fn is_table(value: &Dynamic) -> bool {
    value.is_array() || value.is_map()
}

/// The names of all parameters, and of the variables of `for` and `catch`.
fn bound_names(ast: &AST) -> HashSet<String> {
    let mut names: Vec<ImmutableString> =
        ast.iter_fn_def().flat_map(|function| function.params.clone()).collect();
    ast.walk(&mut |path| {
        match path.last() {
            Some(ASTNode::Stmt(Stmt::For(parts, _))) => {
                let (item, counter, _) = &**parts;
                names.extend(counter.iter().chain([item]).map(|variable| variable.name.clone()));
            }
            Some(ASTNode::Stmt(Stmt::TryCatch(parts, _))) => {
                if let Expr::Variable(variable, ..) = &parts.expr {
                    names.push(variable.1.clone());
                }
            }
            _ => {}
        }
        true
    });
    names.iter().map(ToString::to_string).collect()
}
