//! The methods of arrays that `library.rhai` defines, and the closures that they are given.

use rhai::{Expr, FnPtr, ImmutableString, Stmt};

use super::super::typed::{Type, Typed};
use super::{Flow, Lowerer};
use crate::compile::script::FunctionBody;

/// The first argument of these may be a closure. A closure goes nowhere else, so what it captures
/// cannot change while it exists.
const WITH_CLOSURE: [&str; 8] =
    ["map", "filter", "reduce", "some", "all", "index_of", "find", "sort"];
/// These give the new value of the array that they are called on.
pub const CHANGING: [&str; 3] = ["append", "reverse", "sort"];

pub const NO_CLOSURES: &str = "a closure is compiled only where it is written as the first argument \
    of `map`, `filter`, `reduce`, `some`, `all`, `index_of`, `find` or `sort`; write a `for` loop";

impl<'s> Lowerer<'s> {
    /// The script's function, or the library's in a call from the library.
    pub(super) fn function(&self, name: &str, parameters: usize) -> Option<&'s FunctionBody> {
        match self.frame.is_library {
            true => self.script.library_function(name, parameters),
            false => self.script.function(name, parameters),
        }
    }

    /// The arguments of a method in a chain that starts from `root`.
    pub(super) fn method_arguments(
        &mut self,
        root: &Expr,
        name: &str,
        arguments: &[Expr],
    ) -> Flow<Vec<Typed>> {
        let takes_closure =
            WITH_CLOSURE.contains(&name) && self.function(name, arguments.len()).is_none();
        let Some((function, captured)) =
            arguments.first().and_then(closure).filter(|_| takes_closure)
        else {
            return self.operands(arguments.iter());
        };
        let root = self.local(root);
        if root.is_some() && captured.iter().any(|variable| self.local(variable) == root) {
            return self.unsupported(
                "a closure cannot use the variable whose method calls it; copy the array with `let` first",
            );
        }
        let captured = self.operands(captured.iter())?;
        let closure = Typed::with_parts(Type::Closure(function), Vec::new(), captured);
        Ok([vec![closure], self.operands(arguments[1..].iter())?].concat())
    }

    /// A method that the script does not define. The first argument is what it is called on.
    pub(super) fn method(&mut self, name: &str, arguments: &[Typed]) -> Flow {
        self.each(&arguments[0], &mut |this, object| {
            let arguments = [std::slice::from_ref(object), &arguments[1..]].concat();
            match &object.ty {
                Type::Closure(function) => this.call_closure(function, name, &arguments),
                // Rhai calls a function that a map holds under that name.
                Type::Record(keys) if keys.iter().any(|key| key == name) => {
                    this.no_function(name, &arguments)
                }
                ty if ty.is_array()
                    && (WITH_CLOSURE.contains(&name) || name == "extract")
                    && !CHANGING.contains(&name) =>
                {
                    this.library_call(name, &arguments)
                }
                _ => this.builtin(name, &arguments),
            }
        })
    }

    pub(super) fn library_call(&mut self, name: &str, arguments: &[Typed]) -> Flow {
        let function = self.script.library_function(name, arguments.len());
        let is_range = |argument: &Typed| argument.ty == Type::Range;
        let Some(function) = function.filter(|_| !arguments.iter().any(is_range)) else {
            return self.no_function(name, arguments);
        };
        let is_closure = |value: &&Typed| matches!(value.ty, Type::Closure(_));
        let mut passed_on =
            arguments[0].parts.iter().chain(&arguments[1..]).filter(|it| !is_closure(it));
        if passed_on.any(|value| value.may_be_read_only) {
            return self
                .unsupported(format!("copy the constant with `let` before `{name}` gets it"));
        }
        self.inline(function, None, arguments.to_vec())
    }

    /// With `call`, the last argument is an index, which the closure need not take.
    fn call_closure(&mut self, function: &str, method: &str, arguments: &[Typed]) -> Flow {
        // The closure has copies of the variables, so it must not change them.
        let mut captured = arguments[0].parts.clone();
        captured.iter_mut().for_each(|value| value.may_be_read_only = true);
        let mut arguments = [&captured, &arguments[1..]].concat();
        if method == "call" && self.script.function(function, arguments.len()).is_none() {
            arguments.pop();
        }
        let Some(function) = self.script.function(function, arguments.len()) else {
            return self
                .unsupported("give the closure a parameter for each value that it is passed");
        };
        let result = self.inline(function, None, arguments)?;
        if result.may_be_read_only {
            return self.unsupported("copy the constant with `let` before the closure returns it");
        }
        Ok(result)
    }
}

/// The name of a closure's function, and the variables that it captures.
fn closure(expression: &Expr) -> Option<(ImmutableString, &[Expr])> {
    let name = |literal: &Expr| {
        let pointer = literal.get_literal_value(None)?.try_cast::<FnPtr>()?;
        (pointer.is_anonymous() && !pointer.is_curried()).then(|| pointer.fn_name().into())
    };
    let Expr::Stmt(block) = expression else { return Some((name(expression)?, &[])) };
    let curry = match block.statements() {
        [Stmt::Share(_), Stmt::FnCall(call, _)] => call,
        [Stmt::Share(_), Stmt::Expr(inner)] if let Expr::FnCall(call, _) = &**inner => call,
        _ => return None,
    };
    let (pointer, captured) = curry.args.split_first()?;
    Some((name(pointer)?, captured))
}
