//! Calls of the script's functions and closures. A function is inlined unless it is recursive.

use std::mem::replace;
use std::rc::Rc;

use rhai::{Expr, FnCallExpr, FnPtr, Stmt};

use super::super::inference::Signature;
use super::super::ir::{Helper, Kind, Register};
use super::super::schema::Schema;
use super::super::script::FunctionBody;
use super::super::typed::{Closure, Site, Type, Typed};
use super::methods::CHANGING;
use super::variables::{Owner, THIS, Variable};
use super::{Flow, Frame, Lowerer, Stop, site};

/// How many calls one program inlines inside each other.
pub const MAX_CALL_DEPTH: usize = 24;
/// Recursion with a constant argument that changes is inlined this deep.
const MAX_INLINED_RECURSION: usize = 4;

/// A function as it is called.
#[derive(Clone)]
pub struct Callee<'s> {
    pub body: &'s FunctionBody,
    has_this: bool,
    /// Its first parameters are these variables.
    captured: Vec<Option<Site>>,
}

impl Callee<'_> {
    fn site(&self) -> Site {
        site((&self.body.name, self.body.position, self.has_this, &self.captured))
    }
}

/// Whether evaluating this cannot change a variable.
fn changes_nothing(expression: &Expr) -> bool {
    expression.walk(&mut Vec::new(), &mut |path| {
        !matches!(path.last(), Some(rhai::ASTNode::Stmt(_) | rhai::ASTNode::Expr(Expr::MethodCall(..) | Expr::Stmt(_))))
            && !matches!(path.last(), Some(rhai::ASTNode::Expr(Expr::FnCall(call, _))) if call.name == "call")
    })
}

/// The function of a closure that captures variables, and those variables.
pub fn capturing_closure(expression: &Expr) -> Option<(FnPtr, &[Expr])> {
    let Expr::Stmt(block) = expression else { return None };
    closure_statements(block.statements())
}

/// The same for the two statements that such a closure consists of.
pub fn closure_statements(statements: &[Stmt]) -> Option<(FnPtr, &[Expr])> {
    let curry = match statements {
        [Stmt::Share(_), Stmt::FnCall(call, _)] => call,
        [Stmt::Share(_), Stmt::Expr(inner)] if let Expr::FnCall(call, _) = &**inner => call,
        _ => return None,
    };
    let (pointer, captured) = curry.args.split_first()?;
    Some((pointer.get_literal_value(None)?.try_cast()?, captured))
}

pub fn function_pointer(pointer: FnPtr) -> Typed {
    Typed::new(Type::Closure(Rc::new(Closure { pointer, captured: Vec::new(), cells: 0 })), &[])
}

impl<'s> Lowerer<'_, 's> {
    /// The script's function, or the library's in a call from the library.
    pub(super) fn function(&self, name: &str, parameters: usize) -> Option<&'s FunctionBody> {
        match self.frame.is_library {
            true => self.script.library_function(name, parameters),
            false => self.script.function(name, parameters),
        }
    }

    /// A call that is not a method's.
    pub(super) fn call(&mut self, call: &FnCallExpr) -> Flow {
        let name = call.name.as_str();
        if call.capture_parent_scope || !call.namespace.is_empty() {
            return self.unsupported(format!("call `{name}` by its plain name"));
        }
        let function = self.function(name, call.args.len());
        let is_variable = call.args.first().is_some_and(|first| self.local(first).is_some());
        if function.is_none()
            && (is_variable && CHANGING.contains(&name)
                || ["is_def_var", "is_shared"].contains(&name))
        {
            return self.unsupported(format!("`{name}` is compiled only as a method, if at all"));
        }
        // Rhai reads a first argument that is a variable after the others.
        let late = usize::from(is_variable && !["call", "curry"].contains(&name));
        let mut arguments = Vec::new();
        for (index, argument) in
            call.args.iter().enumerate().cycle().skip(late).take(call.args.len())
        {
            let later = if index < late { &[] } else { &call.args[index + 1..] };
            arguments.push(self.argument(argument, later)?);
        }
        arguments.rotate_right(late);
        match (function, name, &arguments[..]) {
            (Some(function), ..) => self.invoke(function, None, &[], arguments),
            (_, "call", [pointer, rest @ ..]) => {
                self.each(pointer, &mut |this, it| this.call_pointer(it, None, rest))
            }
            _ if self.frame.is_library
                && let Some(result) = self.intrinsic(name, &arguments) =>
            {
                result
            }
            _ => self.builtin(name, &arguments),
        }
    }

    /// An argument is borrowed, unless something could change it during the call.
    fn argument(&mut self, argument: &Expr, later: &[Expr]) -> Flow {
        let mut root = argument;
        while let Expr::Dot(sides, ..) | Expr::Index(sides, ..) = root {
            root = &sides.lhs;
        }
        let Some(variable) = self.local(root) else { return self.expression(argument) };
        let is_shared = self.inference.cells.contains(&self.frame.variables[variable].owner.site);
        let value = self.node(argument.position(), |this| this.read(argument, false))?;
        match value.owns_memory()
            && !self.frame.is_library
            && (is_shared || !later.iter().all(changes_nothing))
        {
            true => self.copied(&value),
            false => Ok(value),
        }
    }

    /// What only the library calls.
    fn intrinsic(&mut self, name: &str, arguments: &[Typed]) -> Option<Flow> {
        let [value] = arguments else { return None };
        Some(match name {
            "copy" => self.copied(value),
            "is_range" => {
                self.each(value, &mut |this, it| Ok(this.bool(matches!(it.ty, Type::Range { .. }))))
            }
            "range_start" | "range_end" => self.each(value, &mut |this, it| match it.ty {
                Type::Range { .. } => Ok(this.scalar(it.slots[usize::from(name == "range_end")])),
                _ => this.bail(),
            }),
            _ => return None,
        })
    }

    /// A closure that captures these variables. One that `is_brief` ends before any of them changes.
    pub(super) fn closure(&mut self, pointer: FnPtr, variables: &[Expr], is_brief: bool) -> Flow {
        let (mut captured, mut parts) = (Vec::new(), Vec::new());
        for variable in variables {
            let Some(index) = self.local(variable) else {
                captured.push(None);
                parts.push(self.expression(variable)?);
                continue;
            };
            let Variable { value, owner, .. } = self.frame.variables[index].clone();
            if !is_brief {
                self.inference.is_stale |= self.inference.captured.insert(owner.site);
                if value.owns_memory() || self.inference.is_changed(owner.site) {
                    self.inference.put_in_cell(owner.site);
                }
            }
            captured.push(Some(owner.site).filter(|_| !owner.is_constant));
            parts.push(value);
        }
        let cells = parts.iter().filter(|part| matches!(part.ty, Type::Cell(_))).count();
        Ok(Typed::with_parts(
            Type::Closure(Rc::new(Closure { pointer, captured, cells })),
            Vec::new(),
            parts,
        ))
    }

    /// The least number of arguments, from `least` on, that a pointer to a script's function takes.
    pub(super) fn arity(&self, pointer: &Typed, least: usize) -> Option<usize> {
        let Type::Closure(closure) = &pointer.ty else { return None };
        let takes = |count: &usize| {
            self.script.function(closure.pointer.fn_name(), pointer.parts.len() + count).is_some()
        };
        (least..=3).find(takes)
    }

    /// Calls a function pointer, with the variable that `this` is to be.
    pub(super) fn call_pointer(
        &mut self,
        pointer: &Typed,
        this: Option<usize>,
        arguments: &[Typed],
    ) -> Flow {
        if let Type::Closure(closure) = &pointer.ty
            && let Some(function) = self
                .script
                .function(closure.pointer.fn_name(), pointer.parts.len() + arguments.len())
        {
            return self.invoke(
                function,
                this,
                &closure.captured,
                [&pointer.parts, arguments].concat(),
            );
        }
        match this {
            None => self.fall_back("call", &[std::slice::from_ref(pointer), arguments].concat()),
            Some(_) => self.unsupported(
                "this function pointer is not known; call a closure or a function of the script",
            ),
        }
    }

    /// Calls a function, with the variable that `this` is to be. The arguments are borrowed.
    pub(super) fn invoke(
        &mut self,
        body: &'s FunctionBody,
        this: Option<usize>,
        captured: &[Option<Site>],
        arguments: Vec<Typed>,
    ) -> Flow {
        let callee = Callee { body, has_this: this.is_some(), captured: captured.into() };
        let is_helper = !body.is_library && !self.stack.is_empty();
        let is_too_large = self.inference.calls_all && rhai::is_valid_identifier(&body.name);
        if is_helper && (is_too_large || self.inference.called.contains(&body.name)) {
            return self.call_function(callee, this, arguments);
        }
        let known: Vec<_> = arguments
            .iter()
            .map(|it| self.b.known(*it.slots.first().filter(|_| it.ty == Type::Int)?))
            .collect();
        let outer = Vec::from_iter(
            self.stack.iter().filter(|it| it.0 == body.name && it.1.len() == known.len()),
        );
        let progresses = outer.last().is_none_or(|last| {
            last.1.iter().zip(&known).any(|(a, b)| a.zip(*b).is_some_and(|(a, b)| a != b))
        });
        // The library's functions nest a few more levels.
        if is_helper
            && (!progresses
                || outer.len() >= MAX_INLINED_RECURSION
                || self.stack.len() + 4 >= MAX_CALL_DEPTH)
        {
            self.inference.called.insert(body.name.clone());
            return Err(Stop::Restart);
        }
        self.stack.push((if body.is_library { "".into() } else { body.name.clone() }, known));
        let bound = this.map(|index| self.frame.variables[index].clone());
        let is_repeated = this.is_some_and(|index| index < self.frame.before_loop);
        let result = self.inline(&callee, bound, is_repeated, arguments);
        self.stack.pop();
        let (result, new) = result?;
        if let Some((index, new)) = this.zip(new) {
            self.frame.variables[index].value = new;
        }
        Ok(result)
    }

    /// Also returns what `this` has become.
    fn inline(
        &mut self,
        callee: &Callee,
        this: Option<Variable>,
        is_repeated: bool,
        arguments: Vec<Typed>,
    ) -> Flow<(Typed, Option<Typed>)> {
        let frame = Frame {
            variables: Vec::from_iter(this.map(|this| Variable { name: THIS.into(), ..this })),
            is_library: callee.body.is_library,
            before_loop: is_repeated.into(),
            path: site((self.site(), &callee.body.name)),
            ..Frame::default()
        };
        let caller = replace(&mut self.frame, frame);
        let result = self.scope(|this, label| {
            this.frame.return_label = label;
            for (index, (name, value)) in callee.body.parameters.iter().zip(arguments).enumerate() {
                let Some(site) = callee.captured.get(index) else {
                    this.declare_borrowed(name, value)?;
                    continue;
                };
                let owner = Owner {
                    site: site.unwrap_or_default(),
                    is_constant: site.is_none(),
                    is_captured: true,
                };
                this.frame.variables.push(Variable {
                    name: name.clone(),
                    value: value.writable(),
                    owner,
                });
            }
            this.block(&callee.body.statements)
        });
        let new = replace(&mut self.frame, caller).variables.into_iter().next();
        Ok((result?, new.filter(|_| callee.has_this).map(|this| this.value)))
    }

    fn call_function(
        &mut self,
        callee: Callee<'s>,
        this: Option<usize>,
        arguments: Vec<Typed>,
    ) -> Flow {
        self.require_scalar()?;
        let (site, values) = (
            callee.site(),
            Vec::from_iter(this.map(|it| self.value(it)).into_iter().chain(arguments)),
        );
        let mut signature = self.inference.signatures.remove(&site).unwrap_or_default();
        signature.parameters.resize(values.len(), Schema::default());
        for (schema, value) in signature.parameters.iter_mut().zip(&values) {
            self.inference.is_stale |= self.inference.families.widen(schema, &value.into());
        }
        self.inference.signatures.insert(site, signature.clone());
        let this = this.filter(|_| signature.changes_this);
        this.map_or(Ok(()), |this| self.allow_change(this))?;
        let callees = &mut self.shared.callees;
        let index = callees.iter().position(|known| known.site() == site).unwrap_or_else(|| {
            callees.push(callee);
            callees.len() - 1
        });
        self.put_in_registers(Register::TRANSFER, &values, &signature.parameters)?;
        let arguments = [index, self.stack.len()].map(|it| self.b.int(it as i64));
        self.help(Helper::Function, arguments.into(), Kind::Int);
        self.counts.references += 1;
        let schemas = [&signature.result].into_iter().chain(this.map(|_| &signature.parameters[0]));
        let mut results = self.registers(Register::TRANSFER, schemas)?;
        if let Some(this) = this {
            self.frame.variables[this].value = results.remove(1);
        }
        Ok(results.remove(0))
    }

    /// The whole program of a function that is called.
    pub(super) fn called_function(&mut self, callee: &Callee<'s>) -> Flow<()> {
        let site = callee.site();
        (self.frame.path, self.position) = (site, callee.body.position);
        self.stack.push((callee.body.name.clone(), Vec::new()));
        let Signature { parameters, .. } = self.inference.signatures[&site].clone();
        let mut arguments = self.registers(Register::TRANSFER, &parameters)?;
        let this = callee.has_this.then(|| Variable {
            name: THIS.into(),
            value: arguments.remove(0),
            owner: Owner::new(site, false),
        });
        let (result, new) = self.inline(callee, this, false, arguments)?;
        let new = new.filter(|_| self.inference.is_changed(site));
        let mut signature = self.inference.signatures[&site].clone();
        self.inference.is_stale |=
            replace(&mut signature.changes_this, new.is_some()) != new.is_some();
        let values = Vec::from_iter([result].into_iter().chain(new));
        for (schema, value) in
            [&mut signature.result].into_iter().chain(&mut signature.parameters).zip(&values)
        {
            self.inference.is_stale |= self.inference.families.widen(schema, &value.into());
        }
        self.inference.signatures.insert(site, signature.clone());
        self.put_in_registers(
            Register::TRANSFER,
            &values,
            [&signature.result].into_iter().chain(&signature.parameters),
        )
    }
}
