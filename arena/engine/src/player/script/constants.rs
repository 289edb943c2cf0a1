//! Runs a script's top level, and lets its functions see the constants, which in Rhai they do not.

use std::collections::HashSet;

use rhai::{
    AST, ASTNode, Dynamic, Engine, ImmutableString, Map, Module, OptimizationLevel, Scope, Shared,
    Stmt,
};

use super::engine::{self, RhaiResult};
use super::{memory, params, trace};

/// What the top level leaves behind.
pub struct TopLevel {
    pub constants: Module,
    pub variables: Map,
}

/// The functions that the top level calls see the constants defined so far. That costs time at
/// every use of a variable, so the engine is not used again.
pub fn run_top_level(mut engine: Engine, ast: &AST, params: Map) -> RhaiResult<TopLevel> {
    let mut left = TopLevel { constants: Module::new(), variables: Map::new() };
    left.constants.set_var(params::NAME, shared(params.clone().into()));
    resolve_with(&mut engine, move |name, context| {
        let constants = context.global_runtime_state().constants.as_ref();
        let constant = constants.and_then(|constants| constants.borrow().get(name).cloned());
        constant.or_else(|| (name == params::NAME).then(|| params.clone().into()))
    });
    let functions = trace::functions(&mut engine, ast);
    let mut scope = Scope::new();
    memory::enter();
    engine.run_ast_with_scope(&mut scope, &AST::new(ast.statements().to_vec(), functions))?;
    for (name, is_constant, value) in scope.iter() {
        if is_constant {
            left.constants.set_var(name, shared(value));
        } else {
            left.variables.insert(name.into(), value);
        }
    }
    Ok(left)
}

/// Gives the engine the constants, and returns the script's functions, ready to run on it.
pub fn install(engine: &mut Engine, ast: &AST, mut constants: Module) -> Module {
    // The optimiser takes no notice of a parameter or a loop's variable that hides a constant.
    let (hidden, mut folded) = (bound_names(ast), Scope::new());
    for (name, value) in constants.iter_var() {
        if !value.is_shared() && !hidden.contains(name) {
            folded.push_constant_dynamic(name, value.clone());
        }
    }
    let functions = ast.clone_functions_only();
    let optimised = engine::parser().optimize_ast(&folded, functions, OptimizationLevel::Simple);

    constants.build_index();
    let constants = Shared::new(constants);
    engine.register_global_module(constants.clone());
    engine.register_static_module("global", constants.clone());
    // A closure takes what it captures as parameters, and does not look for that in modules.
    if ast.iter_fn_def().flat_map(|it| &it.params).any(|name| constants.contains_var(name)) {
        resolve_with(engine, move |name, _| constants.get_var(name));
    }
    trace::functions(engine, &optimised)
}

/// Asks `find` for each variable that is not in scope.
fn resolve_with(
    engine: &mut Engine,
    find: impl Fn(&str, &rhai::EvalContext) -> Option<Dynamic> + 'static,
) {
    #[allow(deprecated, reason = "that is how Rhai marks the functions that it may still change")]
    engine.on_var(move |name, slot, context| {
        let is_in_scope = slot > 0 || context.scope().contains(name);
        Ok(if is_in_scope { None } else { find(name, &context) })
    });
}

/// Rhai copies a module's constant at each use, so a table is shared instead.
fn shared(value: Dynamic) -> Dynamic {
    let is_table = value.is_array() || value.is_map();
    if is_table { value.into_read_only().into_shared() } else { value }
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
                if let rhai::Expr::Variable(variable, ..) = &parts.expr {
                    names.push(variable.1.clone());
                }
            }
            _ => {}
        }
        true
    });
    names.iter().map(ToString::to_string).collect()
}
