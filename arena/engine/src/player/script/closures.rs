//! Finds the tables that a closure may read while a method of that same table is calling it.
//! Rhai locks a shared table for as long as the method runs, so these cannot be shared.

use std::collections::HashSet;

use rhai::{AST, ASTNode, Expr, ImmutableString, Module, Stmt};

/// The methods of arrays and maps that call a closure and leave their object unchanged.
const CALLING: &str =
    "map filter reduce reduce_rev some all find find_map index_of for_each zip order order_by";

/// Their names, and perhaps those of some local variables.
pub fn reentered_tables(ast: &AST) -> HashSet<ImmutableString> {
    let used = used_by_closures(ast);
    let may_call = |link: &Expr| {
        matches!(link, Expr::MethodCall(call, _) if CALLING.split(' ').any(|name| name == call.name)
            || ast.iter_fn_def().any(|function| function.name == call.name))
    };
    let mut tables = HashSet::new();
    ast.walk(&mut |path| {
        if let Some(ASTNode::Expr(Expr::Dot(chain, ..) | Expr::Index(chain, ..))) = path.last()
            && let Expr::Variable(variable, ..) = &chain.lhs
            && used.contains(&variable.1)
        {
            let mut rest = &chain.rhs;
            while let Expr::Dot(next, ..) | Expr::Index(next, ..) = rest {
                rest = if may_call(&next.lhs) { &next.lhs } else { &next.rhs };
            }
            tables.extend(may_call(rest).then(|| variable.1.clone()));
        }
        true
    });
    tables
}

/// The variables and functions that closures name, directly or through the functions that they call.
fn used_by_closures(ast: &AST) -> HashSet<ImmutableString> {
    let (mut used, mut unread) =
        (HashSet::<ImmutableString>::new(), Vec::from_iter(ast.iter_fn_def()));
    loop {
        let is_reached = |name: &str| !rhai::is_valid_function_name(name) || used.contains(name);
        let reached: Vec<_> = unread.extract_if(.., |it| is_reached(it.name.as_str())).collect();
        if reached.is_empty() {
            return used;
        }
        AST::new_from_module(Module::from(reached.into_iter().cloned())).walk(&mut |path| {
            used.extend(match path.last() {
                Some(ASTNode::Expr(Expr::Variable(variable, ..))) => Some(variable.1.clone()),
                Some(
                    ASTNode::Expr(Expr::FnCall(call, _) | Expr::MethodCall(call, _))
                    | ASTNode::Stmt(Stmt::FnCall(call, _)),
                ) => Some(call.name.clone()),
                _ => None,
            });
            true
        });
    }
}
