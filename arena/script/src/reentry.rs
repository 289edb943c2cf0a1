//! Finds the tables that a function may read while a method of that same table is calling it.
//! Rhai locks a shared table for as long as the method runs, so these cannot be shared.

use std::collections::HashSet;

use rhai::{AST, ASTNode, Dynamic, Expr, FnCallExpr, ImmutableString, Module, Stmt};

type Names = HashSet<ImmutableString>;

/// The methods that call a function and leave their object unchanged.
const CALLING: &str =
    "call map filter reduce reduce_rev some all find find_map index_of for_each zip order order_by";
/// The functions that take another function's name as a string. So does `index_of`; see [`tables`].
const NAMING: &str = "Fn map filter reduce reduce_rev some all sort dedup drain retain";

/// Their names, and perhaps those of some local variables.
pub fn tables(ast: &AST) -> Names {
    let used = used_by_callbacks(ast);
    let may_call = |link: &Expr| {
        matches!(link, Expr::MethodCall(call, _) if is_among(CALLING, call)
            || ast.iter_fn_def().any(|function| function.name == call.name))
    };
    let mut tables = Names::new();
    ast.walk(&mut |path| {
        // Any other expression gives a copy of the table.
        if let Some(ASTNode::Expr(Expr::Dot(chain, ..) | Expr::Index(chain, ..))) = path.last()
            && matches!(chain.lhs, Expr::Variable(..) | Expr::Stmt(..) | Expr::Coalesce(..))
        {
            let mut rest = &chain.rhs;
            while let Expr::Dot(next, ..) | Expr::Index(next, ..) = rest {
                rest = if may_call(&next.lhs) { &next.lhs } else { &next.rhs };
            }
            // It is nearly always given a value to look for, so only the table that it searches is
            // copied, and not every table of the script.
            let may_name_any = matches!(rest, Expr::MethodCall(call, _) if call.name == "index_of"
                && !matches!(call.args.first(), Some(Expr::IntegerConstant(..) | Expr::FloatConstant(..))));
            if may_call(rest) {
                chain.lhs.walk(&mut Vec::new(), &mut |path| {
                    tables.extend(variable(path).filter(|name| may_name_any || used.contains(name)));
                    true
                });
            }
        }
        true
    });
    tables
}

/// Such a table can call its function under any name, as `TABLE.row.key()` does.
pub fn holds_function(table: &mut Dynamic) -> bool {
    let mut found = false;
    table.deep_scan(|value| found |= value.is_fnptr());
    found
}

/// The variables and functions that callbacks name, directly or through the functions that they call.
fn used_by_callbacks(ast: &AST) -> Names {
    let callbacks = callbacks(ast);
    let (mut used, mut unread) = (Names::new(), Vec::from_iter(ast.iter_fn_def()));
    loop {
        let is_reached = |name: &str| callbacks.contains(name) || used.contains(name);
        let reached: Vec<_> = unread.extract_if(.., |it| is_reached(it.name.as_str())).collect();
        if reached.is_empty() {
            return used;
        }
        AST::new_from_module(Module::from(reached.into_iter().cloned())).walk(&mut |path| {
            used.extend(variable(path).or_else(|| Some(call(path)?.name.clone())));
            true
        });
    }
}

/// Includes the name of every function that a method may call: closures, the script's own methods,
/// and functions that are used as values or named by a string.
fn callbacks(ast: &AST) -> Names {
    let (mut names, mut may_compute_name) = (Names::new(), false);
    ast.walk(&mut |path| {
        names.extend(match path.last() {
            Some(ASTNode::Expr(Expr::MethodCall(call, _))) => Some(call.name.clone()),
            Some(ASTNode::Expr(Expr::StringConstant(text, _))) => Some(text.clone()),
            _ => variable(path),
        });
        may_compute_name |= call(path).is_some_and(|call| {
            is_among(NAMING, call) && !call.args.is_empty() && !call.args.iter().any(has_closure)
        });
        true
    });
    let functions = ast.iter_fn_def().map(|function| function.name.clone());
    names.extend(functions.filter(|name| may_compute_name || !rhai::is_valid_function_name(name)));
    names
}

fn is_among(names: &str, call: &FnCallExpr) -> bool {
    names.split(' ').any(|name| name == call.name)
}

/// Until a script is optimised, its only constant function pointers are those of closures.
fn has_closure(expression: &Expr) -> bool {
    let mut found = false;
    expression.walk(&mut Vec::new(), &mut |path| {
        if let Some(ASTNode::Expr(Expr::DynamicConstant(value, _))) = path.last() {
            found |= value.is_fnptr();
        }
        true
    });
    found
}

fn variable(path: &[ASTNode]) -> Option<ImmutableString> {
    let ASTNode::Expr(Expr::Variable(variable, ..)) = path.last()? else { return None };
    Some(variable.1.clone())
}

fn call<'a>(path: &[ASTNode<'a>]) -> Option<&'a FnCallExpr> {
    match path.last()? {
        ASTNode::Expr(Expr::FnCall(call, _) | Expr::MethodCall(call, _))
        | ASTNode::Stmt(Stmt::FnCall(call, _)) => Some(call),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine;

    #[test]
    fn a_table_that_no_callback_reads_stays_shared() {
        let source = "fn inner(x) { READ[x] }
            fn outer(x) { READ.map(|y| inner(y)) + KEPT.map(|y| y) + KEPT.index_of(4) + KEPT[x] }";
        assert_eq!(
            tables(&engine::parser().compile(source).unwrap()),
            Names::from(["READ".into()])
        );
    }
}
