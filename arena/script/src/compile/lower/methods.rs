//! Finds what a method call means: the script's function, a function pointer, or a built-in method.

use super::super::ir::{Helper, Kind};
use super::super::typed::{Type, Typed};
use super::chains::{Action, Link};
use super::{Flow, Lowerer};

/// Rhai's methods that change their object.
pub const CHANGING: [&str; 31] = [
    "push",
    "pad",
    "append",
    "insert",
    "pop",
    "shift",
    "remove",
    "clear",
    "truncate",
    "chop",
    "reverse",
    "splice",
    "split",
    "sort",
    "sort_by",
    "sort_desc",
    "dedup",
    "drain",
    "retain",
    "for_each",
    "set",
    "add_piece",
    "mixin",
    "fill_with",
    "trim",
    "make_upper",
    "make_lower",
    "crop",
    "replace",
    "set_bit",
    "set_bits",
];

/// The library's methods that take a closure, which they do not keep.
pub const WITH_CLOSURE: [&str; 17] = [
    "map",
    "filter",
    "reduce",
    "reduce_rev",
    "some",
    "all",
    "index_of",
    "find",
    "find_map",
    "for_each",
    "zip",
    "sort",
    "sort_by",
    "order",
    "order_by",
    "drain",
    "retain",
];
/// The rest of the library that scripts can call.
const WITHOUT_CLOSURE: [&str; 14] = [
    "contains", "get", "set", "extract", "append", "insert", "pop", "shift", "remove", "clear",
    "chop", "split", "reverse", "dedup",
];

impl Lowerer<'_, '_> {
    /// A method of a variable that has one type.
    pub(super) fn method(&mut self, variable: usize, name: &str, arguments: &[Typed]) -> Flow {
        let object = self.value(variable);
        match (name, &object.ty, arguments) {
            ("call", Type::Closure(_), _) => return self.call_pointer(&object, None, arguments),
            ("call", _, [pointer, rest @ ..]) => {
                return self.each(pointer, &mut |this, pointer| {
                    this.call_pointer(pointer, Some(variable), rest)
                });
            }
            ("arity", _, [least]) if self.frame.is_library => {
                let least = self.b.known(least.slots[0]).unwrap_or_default() as usize;
                return match self.arity(&object, least) {
                    Some(count) => Ok(self.int(count)),
                    None => self.bail(),
                };
            }
            _ => {}
        }
        // Rhai calls a function that a map holds under that name.
        self.each(&object.field(name), &mut |this, field| match field.ty {
            Type::Closure(_) | Type::Boxed => this.call_pointer(field, Some(variable), arguments),
            _ if this.frame.is_library => this.builtin_method(variable, name, arguments),
            _ => {
                let all = this
                    .script
                    .functions(name)
                    .iter()
                    .filter(|it| it.parameters.len() == arguments.len());
                let mut typed = all.filter(|it| it.this_type.is_some()).peekable();
                if typed.peek().is_some() && !object.ty.has_rhais_name() {
                    return this.unsupported(
                        "the type of this value is not known, and the method depends on it",
                    );
                }
                let own = typed.find(|it| it.this_type.as_deref() == Some(object.ty.name()));
                match own.or_else(|| this.function(name, arguments.len())) {
                    Some(function) => this.invoke(function, Some(variable), &[], arguments.into()),
                    None => this.builtin_method(variable, name, arguments),
                }
            }
        })
    }

    /// The arguments are owned.
    pub(super) fn builtin_method(
        &mut self,
        variable: usize,
        name: &str,
        arguments: &[Typed],
    ) -> Flow {
        let object = self.value(variable);
        let is_change = CHANGING.contains(&name) || name == "move_element" && self.frame.is_library;
        // Rhai takes these two to change their object, and so refuses them on a constant.
        if is_change
            || ["get", "extract"].contains(&name)
                && object.ty.is_array()
                && self.frame.variables[variable].owner.is_constant
        {
            self.allow_change(variable)?;
        }
        if object.ty.is_array() {
            if let Some(new) =
                self.changed_array(&object, name, arguments, variable >= self.frame.before_loop)?
            {
                return self.set_value(variable, new).map(|()| Typed::unit());
            }
            if let Some(function) = self.script.library_function(name, arguments.len())
                && (self.frame.is_library || self.suits_library(name, arguments))
            {
                return self.invoke(function, Some(variable), &[], arguments.into());
            }
        }
        if !is_change {
            return self.builtin(name, &[std::slice::from_ref(&object), arguments].concat());
        }
        self.each_of(arguments, &mut |this, arguments| {
            let types: Vec<_> = arguments.iter().map(|argument| &argument.ty).collect();
            let helper = match (&object.ty, name, &types[..]) {
                (Type::Board | Type::Draft, "set", [Type::Int, Type::Int, Type::Bool]) => {
                    Helper::Set
                }
                (Type::Board | Type::Draft, "add_piece", [Type::Shape, Type::Position]) => {
                    Helper::AddPiece
                }
                (Type::Record(_), ..)
                    if let Some(result) = this.change_map(variable, name, arguments) =>
                {
                    return result;
                }
                _ => {
                    return this.evaluate_chain(
                        variable,
                        &[Link::method(name, arguments)],
                        Action::Copy,
                    );
                }
            };
            if helper == Helper::Set {
                this.require_on_board(arguments[0].slots[0], arguments[1].slots[0]);
            }
            let draft = this.draft(&object);
            this.ask(helper, &[std::slice::from_ref(&draft), arguments].concat(), Kind::Int);
            this.set_value(variable, draft).map(|()| Typed::unit())
        })
    }

    /// Rhai's methods have other forms too, such as one that takes the name of a function.
    fn suits_library(&self, name: &str, arguments: &[Typed]) -> bool {
        let is_known = |it: &Typed| self.arity(it, 0).is_some();
        match (name, arguments) {
            ("order", []) => true,
            ("index_of", [wanted]) => wanted.cases().iter().all(|it| {
                is_known(it) || !matches!(it.ty, Type::Closure(_) | Type::Text(_) | Type::Boxed)
            }),
            ("zip", [others, function]) => {
                others.ty != Type::Boxed && function.cases().iter().all(is_known)
            }
            (_, [function, ..]) if WITH_CLOSURE.contains(&name) => {
                function.cases().iter().all(is_known)
            }
            ("append", [more]) => more.cases().iter().all(|it| it.ty != Type::Boxed),
            _ => WITHOUT_CLOSURE.contains(&name),
        }
    }

    /// Calls a method of the library that changes neither the array nor the arguments.
    pub(super) fn library_call(&mut self, name: &str, arguments: &[Typed]) -> Flow {
        let function =
            self.script.library_function(name, arguments.len() - 1).expect("the library has it");
        let call =
            |this: &mut Self, own| this.invoke(function, Some(own), &[], arguments[1..].into());
        Ok(self.with_variable(arguments[0].clone(), self.no_owner(), call)?.0)
    }
}
