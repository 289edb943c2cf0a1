//! Keeps the line at which a script broke a limit.
//!
//! As such an error leaves a function, Rhai overwrites its position with the caller's, and the
//! outermost caller has none. So each function's body is run by a keyword of our own, which moves
//! the position to where Rhai leaves it alone.

use rhai::{
    AST, ASTNode, Dynamic, Engine, EvalAltResult, Expr, FlowControl, Module, Position,
    ScriptFuncDef, Stmt, StmtBlock,
};

use super::memory;
use super::message::{self, Traced};

const KEYWORD: &str = "arena_traced";

/// The functions of `ast`, traced. They run only on this engine.
pub fn functions(engine: &mut Engine, ast: &AST) -> Module {
    let bodies: Vec<Expr> = ast.iter_fn_def().map(body).collect();
    engine
        .register_custom_syntax([KEYWORD, "$int$"], false, move |context, inputs| {
            let number = inputs[0].get_literal_value::<i64>().unwrap_or_default();
            let body = &bodies[number as usize];
            if memory::stack_is_full() {
                return Err(EvalAltResult::ErrorStackOverflow(body.position()).into());
            }
            context.eval_expression_tree(&body.into()).map_err(|error| keep(error, body))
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

/// Rhai's type for a function's body has no public name, so the statements are found by a walk.
pub fn statements(function: &rhai::Shared<ScriptFuncDef>) -> Vec<Stmt> {
    let mut statements = Vec::new();
    AST::new_from_module(Module::from([function.clone()])).walk(&mut |path| {
        if let [ASTNode::Stmt(statement)] = path {
            statements.push((*statement).clone());
        }
        true
    });
    statements
}

fn body(function: &rhai::Shared<ScriptFuncDef>) -> Expr {
    let (start, end) = (function.body.start_position(), function.body.end_position());
    Expr::Stmt(StmtBlock::new(statements(function), start, end).into())
}

fn keep(error: Box<EvalAltResult>, body: &Expr) -> Box<EvalAltResult> {
    if !error.is_system_exception() || Traced::find(&error).is_some() {
        return error;
    }
    let is_noticed_late =
        matches!(&*error, EvalAltResult::ErrorTerminated(token, _) if token.is::<memory::Excess>());
    let earlier = is_noticed_late.then(|| statement_before(error.position(), body)).flatten();
    let position = earlier.unwrap_or(error.position()).or_else(body.position());
    let traced = Traced(message::cause(&error), position);
    EvalAltResult::ErrorTerminated(Dynamic::from(traced), Position::NONE).into()
}

/// Growth is noticed at the next step. If that begins a statement or a loop's round, this is the
/// statement that ran before it.
fn statement_before(next: Position, body: &Expr) -> Option<Position> {
    let within = |block: &[Stmt]| {
        block.windows(2).find(|pair| pair[1].position() == next).map(|pair| pair[0].position())
    };
    let around = |FlowControl { expr, body, .. }: &FlowControl| {
        let starts = [expr.position(), body.position(), body.statements().first()?.position()];
        body.statements().last().filter(|_| starts.contains(&next)).map(Stmt::position)
    };
    let mut found = None;
    body.walk(&mut Vec::new(), &mut |path| {
        found = match path.last() {
            Some(ASTNode::Expr(Expr::Stmt(block)) | ASTNode::Stmt(Stmt::Block(block))) => {
                within(block.statements())
            }
            Some(ASTNode::Stmt(Stmt::If(flow, _) | Stmt::TryCatch(flow, _))) => {
                within(flow.body.statements()).or_else(|| within(flow.branch.statements()))
            }
            Some(ASTNode::Stmt(Stmt::While(flow, _) | Stmt::Do(flow, ..))) => {
                within(flow.body.statements()).or_else(|| around(flow))
            }
            Some(ASTNode::Stmt(Stmt::For(parts, _))) => {
                within(parts.2.body.statements()).or_else(|| around(&parts.2))
            }
            _ => None,
        };
        found.is_none()
    });
    found
}
