//! Expressions: literals, variables, calls, and chains of properties, methods and indexes.

use std::mem::replace;

use rhai::{ASTFlags, BinaryExpr, Dynamic, Expr, FnCallExpr, ImmutableString, Position};

use super::super::ir::{Bounds, Op};
use super::super::typed::{self, Type, Typed};
use super::library::{CHANGING, NO_CLOSURES};
use super::{Flow, Lowerer, MAX_PARTS};

const NO_STATE: &str = "changing `this` is not compiled; \
    use local variables, and set fields of `this` only in `init`";

/// One step of a chain such as `a.b[c].d(e)`, with its arguments already lowered.
pub struct Link {
    kind: LinkKind,
    /// Written with `?.` or `?[`.
    is_optional: bool,
    position: Position,
}

enum LinkKind {
    Property(ImmutableString),
    Index(Typed),
    Method(ImmutableString, Vec<Typed>),
}

type Change<'a, 'b> = dyn FnMut(&mut Lowerer<'b>, &Typed) -> Flow + 'a;

impl<'s> Lowerer<'s> {
    pub(super) fn expression(&mut self, expression: &Expr) -> Flow {
        self.node(expression.position(), |this| match expression {
            Expr::FnCall(call, _) => this.call(call),
            Expr::Stmt(block) => this.block(block.statements()),
            _ => this.other_expression(expression),
        })
    }

    // Apart from `expression`, so that a long sum nests only small stack frames.
    #[inline(never)]
    fn other_expression(&mut self, expression: &Expr) -> Flow {
        match expression {
            Expr::Variable(..) | Expr::ThisPtr(_) | Expr::Dot(..) | Expr::Index(..) => {
                self.read(expression)
            }
            Expr::Array(items, _) if !expression.is_constant() => {
                self.operands(items.iter()).map(Typed::tuple)
            }
            Expr::Map(map, _) => {
                let mut fields: Vec<_> = map.0.iter().collect();
                fields.sort_by_key(|(key, _)| &key.name);
                let keys = fields.iter().map(|(key, _)| key.name.clone()).collect();
                let parts = self.operands(fields.iter().map(|(_, value)| value))?;
                Ok(Typed::with_parts(Type::Record(keys), Vec::new(), parts))
            }
            Expr::And(terms, _) => self.short_circuit(terms, false),
            Expr::Or(terms, _) => self.short_circuit(terms, true),
            Expr::Coalesce(terms, _) => self.coalesce(terms),
            Expr::InterpolatedString(..) => {
                self.unsupported("building a string is not compiled; use numbers")
            }
            _ => match expression.get_literal_value(None) {
                Some(literal) if !literal.is_fnptr() => Ok(self.constant(&literal)),
                _ => self.unsupported(NO_CLOSURES),
            },
        }
    }

    /// Rhai evaluates operands in several orders. As long as none changes a variable or jumps, the
    /// order shows only in which error is raised, and the interpreter decides that.
    pub(super) fn operands<'e>(
        &mut self,
        operands: impl Iterator<Item = &'e Expr>,
    ) -> Flow<Vec<Typed>> {
        let here = (self.frame.variables.len(), self.labels.len());
        let outer = replace(&mut self.frame.before_operand, here);
        let values = operands.map(|operand| self.expression(operand)).collect();
        self.frame.before_operand = outer;
        values
    }

    fn short_circuit(&mut self, terms: &[Expr], decisive: bool) -> Flow {
        let Some((first, rest)) = terms.split_first() else { return Ok(self.bool(!decisive)) };
        let truth = self.condition(first)?;
        if rest.is_empty() {
            return Ok(self.scalar(truth));
        }
        self.branch(truth, &mut |this, truth| match truth == decisive {
            true => Ok(this.bool(decisive)),
            false => this.node(this.position, |this| this.short_circuit(rest, decisive)),
        })
    }

    fn coalesce(&mut self, terms: &[Expr]) -> Flow {
        let Some((first, rest)) = terms.split_first() else { return Ok(Typed::unit()) };
        let value = self.expression(first)?;
        self.each(&value, &mut |this, value| match value.ty {
            Type::Unit => this.node(this.position, |this| this.coalesce(rest)),
            _ => Ok(value.clone()),
        })
    }

    pub(super) fn call(&mut self, call: &FnCallExpr) -> Flow {
        if call.capture_parent_scope || !call.namespace.is_empty() {
            return self.unsupported(format!("call `{}` by its plain name", call.name));
        }
        let function = self.function(&call.name, call.args.len());
        if function.is_none() && ["print", "debug"].contains(&call.name.as_str()) {
            return self.unsupported(format!(
                "`{}` is not compiled; remove it, or put it under `if` with a constant \
                such as `params.verbose ?? false`",
                call.name
            ));
        }
        let arguments = self.operands(call.args.iter())?;
        match function {
            Some(function) => self.inline(function, None, arguments),
            None => self.builtin(&call.name, &arguments),
        }
    }

    pub(super) fn constant(&mut self, value: &Dynamic) -> Typed {
        self.constant_within(value, &mut MAX_PARTS.div_ceil(2))
    }

    /// `room` is how many parts may still be made.
    fn constant_within(&mut self, value: &Dynamic, room: &mut usize) -> Typed {
        if let Some((ty, bits)) = typed::scalar(value) {
            let slot = self.b.declare(Op::Constant(bits), ty.slots()[0], Bounds(bits, bits));
            return Typed::new(ty, &[slot]);
        }
        let mut take = |parts: usize| room.checked_sub(parts).map(|left| *room = left).is_some();
        if let Ok(array) = value.as_array_ref() {
            if let Some(table) = self.script.table(value, &array) {
                self.work += if value.is_shared() { 0 } else { table.0.tags.len() / 8 };
                return Typed::new(Type::Table(table, 0), &[self.b.int(0)]);
            }
            if take(array.len()) {
                return Typed::tuple(
                    array.iter().map(|it| self.constant_within(it, room)).collect(),
                );
            }
        } else if let Ok(map) = value.as_map_ref() {
            if take(map.len()) {
                let keys = map.keys().map(|key| key.as_str().into()).collect();
                let parts = map.values().map(|it| self.constant_within(it, room)).collect();
                return Typed::with_parts(Type::Record(keys), Vec::new(), parts);
            }
        } else if let Ok(text) = value.as_immutable_string_ref() {
            return Typed::new(Type::Text(text.clone()), &[]);
        } else if let Some(range) = value.read_lock::<std::ops::Range<i64>>() {
            return Typed::new(Type::Range, &[self.b.int(range.start), self.b.int(range.end)]);
        } else if let Some(range) = value.read_lock::<std::ops::RangeInclusive<i64>>()
            && let Some(end) = range.end().checked_add(1)
        {
            return Typed::new(Type::Range, &[self.b.int(*range.start()), self.b.int(end)]);
        }
        Typed::new(if value.is_unit() { Type::Unit } else { Type::Opaque }, &[])
    }

    /// The index of the local variable that this expression names.
    pub(super) fn local(&self, expression: &Expr) -> Option<usize> {
        let Expr::Variable(variable, ..) = expression else { return None };
        let local = self.frame.variables.iter().rposition(|local| local.name == variable.1);
        local.filter(|_| variable.2.is_empty())
    }

    /// The value that a chain starts from. A runtime array in it is not copied.
    fn root(&mut self, root: &Expr) -> Flow {
        if let Some(index) = self.local(root) {
            return Ok(self.frame.variables[index].value.clone());
        }
        match root {
            Expr::Variable(variable, ..) => {
                let (_, name, namespace, _) = &**variable;
                let path = match namespace.is_empty() {
                    true => name.clone(),
                    false => format!("{namespace}::{name}").into(),
                };
                if let Some(constant) = self.constants.get(&path) {
                    return Ok(constant.clone());
                }
                let Some(value) = self.script.constant(&path) else {
                    return self.unsupported(format!("`{path}` is not a variable or a constant"));
                };
                let mut constant = self.constant(&value);
                constant.may_be_read_only = !namespace.is_empty() || self.script.resolves_constants;
                self.constants.insert(path, constant.clone());
                Ok(constant)
            }
            Expr::ThisPtr(_) => match &self.frame.this {
                Some(this) => Ok(this.clone()),
                None => self.bail(),
            },
            _ => Ok(self.operands([root].into_iter())?.remove(0)),
        }
    }

    /// Takes a chain apart. Rhai nests it to the right.
    pub(super) fn chain<'e>(&mut self, chain: &'e Expr) -> Flow<(&'e Expr, Vec<Link>)> {
        let (Expr::Dot(sides, ..) | Expr::Index(sides, ..)) = chain else {
            return Ok((chain, Vec::new()));
        };
        let (mut links, mut parent, mut rest) = (Vec::new(), chain, &sides.rhs);
        loop {
            let (Expr::Dot(_, flags, _) | Expr::Index(_, flags, _)) = parent else {
                unreachable!()
            };
            let (step, next) = match rest {
                Expr::Dot(sides, ..) | Expr::Index(sides, ..)
                    if !flags.contains(ASTFlags::BREAK) =>
                {
                    let BinaryExpr { lhs, rhs } = &**sides;
                    (lhs, Some(rhs))
                }
                _ => (rest, None),
            };
            let kind = match (parent, step) {
                (Expr::Dot(..), Expr::Property(names, _)) => LinkKind::Property(names.2.clone()),
                (Expr::Dot(..), Expr::MethodCall(call, _)) => {
                    let arguments = self.method_arguments(&sides.lhs, &call.name, &call.args)?;
                    LinkKind::Method(call.name.clone(), arguments)
                }
                (Expr::Index(..), _) => {
                    LinkKind::Index(self.operands([step].into_iter())?.remove(0))
                }
                _ => return self.unsupported("split this expression up with `let`"),
            };
            let is_optional = flags.contains(ASTFlags::NEGATED);
            links.push(Link { kind, is_optional, position: step.position() });
            let Some(next) = next else { return Ok((&sides.lhs, links)) };
            (parent, rest) = (rest, next);
        }
    }

    fn read(&mut self, chain: &Expr) -> Flow {
        let (root, links) = self.chain(chain)?;
        if let [path @ .., Link { kind: LinkKind::Method(name, arguments), is_optional, .. }] =
            &links[..]
            && ["push", "pad", "set", "add_piece"].iter().chain(&CHANGING).any(|it| it == name)
            && !is_optional
            && self.function(name, arguments.len()).is_none()
        {
            if arguments.iter().any(|it| it.may_be_read_only) && (name == "push" || name == "pad") {
                return self
                    .unsupported("copy the constant with `let` before adding it to an array");
            }
            return self.change(root, path, &mut |this, old| {
                let all = [std::slice::from_ref(old), arguments].concat();
                this.each_of(&all, &mut |this, all| match all[0].ty.is_array() {
                    true if CHANGING.contains(&name.as_str()) => this.library_call(name, all),
                    true => this.changed_array(name, all, this.is_in_its_loop(root)),
                    false => this.changed_board(name, all),
                })
            });
        }
        let extracts =
            |link: &Link| matches!(&link.kind, LinkKind::Method(name, _) if name == "extract");
        let is_variable = self.local(root).is_some_and(|at| !self.frame.variables[at].is_constant);
        if links.iter().any(extracts) && !is_variable {
            return self.unsupported(
                "Rhai refuses `extract` on a constant; copy the array with `let` first",
            );
        }
        let value = self.root(root)?;
        let value = self.follow(&value, &links)?;
        self.copied(&value)
    }

    /// Whether a variable is declared again in each round of the loop around here.
    fn is_in_its_loop(&self, variable: &Expr) -> bool {
        self.local(variable).is_some_and(|index| index >= self.frame.before_loop)
    }

    fn follow(&mut self, value: &Typed, links: &[Link]) -> Flow {
        let Some((link, rest)) = links.split_first() else { return Ok(value.clone()) };
        self.node(link.position, |this| {
            if link.is_optional {
                return this.each(value, &mut |this, value| match value.ty {
                    Type::Unit => Ok(Typed::unit()),
                    _ => this.step(value, &link.kind).and_then(|next| this.follow(&next, rest)),
                });
            }
            let next = this.step(value, &link.kind)?;
            this.follow(&next, rest)
        })
    }

    fn step(&mut self, value: &Typed, link: &LinkKind) -> Flow {
        match link {
            LinkKind::Property(name) => self.each(value, &mut |this, it| this.property(it, name)),
            LinkKind::Index(index) => {
                let both = [value.clone(), index.clone()];
                self.each_of(&both, &mut |this, both| this.element(&both[0], &both[1]))
            }
            LinkKind::Method(name, arguments) => match self.function(name, arguments.len()) {
                Some(function) => self.inline(function, Some(value.clone()), arguments.clone()),
                None => self.method(name, &[std::slice::from_ref(value), arguments].concat()),
            },
        }
    }

    /// Replaces what `links` lead to from the variable `root`.
    pub(super) fn change(&mut self, root: &Expr, links: &[Link], new: &mut Change<'_, 's>) -> Flow {
        let index = match self.local(root) {
            _ if matches!(root, Expr::ThisPtr(_)) => return self.unsupported(NO_STATE),
            Some(index) if index < self.frame.before_operand.0 => {
                return self.unsupported(
                    "changing a variable inside an operand is not compiled; \
                    do it in a statement of its own",
                );
            }
            Some(index) if !self.frame.variables[index].is_constant => index,
            _ => {
                return self.unsupported(
                    "this changes a constant, or a variable that a closure captures; \
                copy it with `let` first, or write a `for` loop",
                );
            }
        };
        let old = self.frame.variables[index].value.clone();
        self.frame.variables[index].value = self.changed(&old, links, new)?;
        Ok(Typed::unit())
    }

    fn changed(&mut self, old: &Typed, links: &[Link], new: &mut Change<'_, 's>) -> Flow {
        let Some((link, rest)) = links.split_first() else { return new(self, old) };
        let mut inner = |this: &mut Self, old: &Typed| this.changed(old, rest, new);
        self.each(old, &mut |this, old| match (&old.ty, &link.kind) {
            (ty, LinkKind::Index(index)) if ty.is_array() && !link.is_optional => {
                let index = this.expect(Type::Int, index)?;
                this.with_element(old, index, &mut inner)
            }
            (Type::Record(keys), LinkKind::Property(name)) if keys.contains(name) => {
                let mut parts = old.parts.clone();
                for (_, part) in keys.iter().zip(&mut parts).filter(|(key, _)| *key == name) {
                    *part = inner(this, part)?;
                }
                Ok(Typed::with_parts(old.ty.clone(), Vec::new(), parts))
            }
            (Type::Position, LinkKind::Property(name)) if name == "row" || name == "column" => {
                let (mut slots, slot) = (old.slots.clone(), usize::from(name == "column"));
                let number = inner(this, &this.scalar(slots[slot]))?;
                let number = this.expect(Type::Int, &number)?;
                slots[slot] = this.coordinate(number);
                Ok(Typed::new(Type::Position, &slots))
            }
            (Type::Record(_), _) => this.unsupported(
                "adding a field to a map is not compiled; list every field where the map is made",
            ),
            (ty, _) => this.unsupported(format!(
                "changing a part of this {} is not compiled; copy the part to a variable first",
                ty.name()
            )),
        })
    }
}
