//! Keeps the line at which a script broke a limit.
//!
//! As such an error leaves a function, Rhai overwrites its position with the caller's, and the
//! outermost caller has none. So each function's body is run by a keyword of our own, which moves
//! the position to where Rhai leaves it alone.

use rhai::{
    AST, ASTNode, Dynamic, Engine, EvalAltResult, Expr, Module, Position, ScriptFuncDef, StmtBlock,
};

use super::message;

const KEYWORD: &str = "arena_traced";

/// A broken limit, and where. It travels as the token of `ErrorTerminated`, which no script catches.
#[derive(Clone, Debug)]
pub struct Traced(pub String, pub Position);

impl Traced {
    pub fn of(error: &EvalAltResult) -> Option<Self> {
        let EvalAltResult::ErrorTerminated(token, _) = error else { return None };
        token.clone().try_cast()
    }
}

/// The functions of `ast`, traced. They run only on this engine.
pub fn functions(engine: &mut Engine, ast: &AST) -> Module {
    let bodies: Vec<Expr> = ast.iter_fn_def().map(body).collect();
    engine
        .register_custom_syntax([KEYWORD, "$int$"], false, move |context, inputs| {
            let number = inputs[0].get_literal_value::<i64>().unwrap_or_default();
            let body = &bodies[number as usize];
            context.eval_expression_tree(&body.into()).map_err(|error| keep(error, body.position()))
        })
        .expect("the syntax is valid");
    let mut traced = Module::new();
    for (number, function) in ast.iter_fn_def().enumerate() {
        // Rhai's type for a body has no public name, so one can only be made by compiling it.
        let stub = engine.compile(format!("fn f() {{ {KEYWORD} {number} }}")).expect("it is valid");
        let body = stub.iter_fn_def().next().expect("it has a function").body.clone();
        traced.set_script_fn(ScriptFuncDef { body, ..ScriptFuncDef::clone(function) });
    }
    traced
}

fn body(function: &rhai::Shared<ScriptFuncDef>) -> Expr {
    let mut statements = Vec::new();
    AST::new_from_module(Module::from([function.clone()])).walk(&mut |path| {
        if let [ASTNode::Stmt(statement)] = path {
            statements.push((*statement).clone());
        }
        true
    });
    let (start, end) = (function.body.start_position(), function.body.end_position());
    Expr::Stmt(StmtBlock::new(statements, start, end).into())
}

fn keep(error: Box<EvalAltResult>, body: Position) -> Box<EvalAltResult> {
    if !error.is_system_exception() || Traced::of(&error).is_some() {
        return error;
    }
    let traced = Traced(message::cause(&error), error.position().or_else(body));
    EvalAltResult::ErrorTerminated(Dynamic::from(traced), Position::NONE).into()
}
