//! Chains of properties, indexes and methods, such as `a.b[c].d(e)`, and assignments to them.
//!
//! Each part along a chain becomes a hidden variable. If the rest of the chain changes that, the
//! part is put back into the one before it.

use rhai::{ASTFlags, BinaryExpr, Expr, ImmutableString, Position};

use super::super::typed::{Type, Typed};
use super::calls::capturing_closure;
use super::fallbacks::{Operation, operand_names};
use super::methods::{CHANGING, WITH_CLOSURE};
use super::variables::Owner;
use super::{Flow, Lowerer};

/// One step of a chain, with its arguments already lowered.
#[derive(Clone)]
pub struct Link {
    kind: LinkKind,
    /// Written with `?.` or `?[`.
    is_optional: bool,
    position: Position,
}

#[derive(Clone)]
enum LinkKind {
    Property(ImmutableString),
    Index(Typed),
    Method(ImmutableString, Vec<Typed>),
}

impl Link {
    pub fn method(name: &str, arguments: &[Typed]) -> Self {
        Self {
            kind: LinkKind::Method(name.into(), arguments.into()),
            is_optional: false,
            position: Position::NONE,
        }
    }
}

/// What happens at the end of a chain.
#[derive(Clone, Copy)]
pub enum Action<'a> {
    Borrow,
    Copy,
    /// With the operator of an assignment such as `+=`.
    Assign(Option<&'a str>, &'a Typed),
}

/// The Rhai code of a chain from `root`, and its operands.
fn spell(
    root: &str,
    mut operands: Vec<Typed>,
    links: &[Link],
    action: Action,
) -> (String, Vec<Typed>) {
    let mut code = root.to_owned();
    for Link { kind, is_optional, .. } in links {
        let next = operands.len();
        code += if *is_optional { "?" } else { "" };
        code += &match kind {
            LinkKind::Property(name) => format!(".{name}"),
            LinkKind::Index(index) => {
                operands.push(index.clone());
                format!("[a{next}]")
            }
            LinkKind::Method(name, arguments) => {
                operands.extend_from_slice(arguments);
                format!(".{name}({})", operand_names(next, arguments.len()))
            }
        };
    }
    if let Action::Assign(operator, value) = action {
        code += &format!(" {}= a{};", operator.unwrap_or_default(), operands.len());
        operands.push(value.clone());
    }
    (code, operands)
}

impl Lowerer<'_, '_> {
    /// Takes a chain apart. Rhai nests it to the right, and evaluates its arguments first.
    fn chain<'e>(&mut self, chain: &'e Expr) -> Flow<(&'e Expr, Vec<Link>)> {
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
                    let is_brief = WITH_CLOSURE.contains(&call.name.as_str())
                        && self.function(&call.name, call.args.len()).is_none();
                    let argument = |argument| match capturing_closure(argument) {
                        Some((pointer, variables)) if is_brief => {
                            self.closure(pointer, variables, true)
                        }
                        _ => self.expression(argument),
                    };
                    LinkKind::Method(
                        call.name.clone(),
                        call.args.iter().map(argument).collect::<Flow<_>>()?,
                    )
                }
                (Expr::Index(..), _) => LinkKind::Index(self.expression(step)?),
                _ => return self.unsupported("split this expression up with `let`"),
            };
            links.push(Link {
                kind,
                is_optional: flags.contains(ASTFlags::NEGATED),
                position: step.position(),
            });
            let Some(next) = next else { return Ok((&sides.lhs, links)) };
            (parent, rest) = (rest, next);
        }
    }

    /// The library says itself what it copies.
    pub(super) fn read(&mut self, chain: &Expr, is_copied: bool) -> Flow {
        self.follow(
            chain,
            if is_copied && !self.frame.is_library { Action::Copy } else { Action::Borrow },
        )
    }

    pub(super) fn follow(&mut self, chain: &Expr, action: Action) -> Flow {
        let (root, links) = self.chain(chain)?;
        if let Some(variable) = self.local(root) {
            self.refuse_data_race(variable, &links)?;
            return self.walk(variable, &links, action);
        }
        let (value, is_constant) = match root {
            Expr::ThisPtr(_) => return self.bail(),
            Expr::Variable(variable, ..) => {
                let (_, name, namespace, _) = &**variable;
                let path = if namespace.is_empty() {
                    name.clone()
                } else {
                    format!("{namespace}::{name}").into()
                };
                let Some(value) = self.named_constant(&path) else {
                    let (code, operands) = spell(&path, vec![Typed::unit()], &links, action);
                    return self.evaluate(
                        Operation::new(code, format!("the constant `{path}`")),
                        &operands,
                    );
                };
                (value, true)
            }
            _ => (self.expression(root)?, false),
        };
        if links.is_empty() && !matches!(action, Action::Assign(..)) {
            return Ok(value);
        }
        self.walk_from(value, Owner::new(self.site(), is_constant), &links, action)
    }

    /// Rhai locks a variable while its method runs, so a closure that the method calls cannot use it.
    fn refuse_data_race(&mut self, variable: usize, links: &[Link]) -> Flow<()> {
        fn captures(value: &Typed, site: u64) -> bool {
            matches!(&value.ty, Type::Closure(closure) if closure.captured.contains(&Some(site)))
                || value.parts.iter().any(|part| captures(part, site))
        }
        let site = self.frame.variables[variable].owner.site;
        let is_race = |link: &Link| {
            matches!(&link.kind, LinkKind::Method(name, arguments)
                if name != "push" && arguments.iter().any(|it| captures(it, site)))
        };
        match !self.frame.is_library && links.iter().any(is_race) {
            true => self.unsupported("a closure uses the variable whose method calls it"),
            false => Ok(()),
        }
    }

    /// Follows the links from a value that is not put back anywhere.
    pub(super) fn walk_from(
        &mut self,
        value: Typed,
        owner: Owner,
        links: &[Link],
        action: Action,
    ) -> Flow {
        let action = if let Action::Copy = action { Action::Borrow } else { action };
        Ok(self.with_variable(value, owner, |this, own| this.walk(own, links, action))?.0)
    }

    fn walk(&mut self, variable: usize, links: &[Link], action: Action) -> Flow {
        let Some((link, rest)) = links.split_first() else { return self.act(variable, action) };
        self.node(link.position, |this| {
            this.each_variable(variable, &mut |this, variable| match (
                &this.value(variable).ty,
                &link.kind,
            ) {
                (Type::Unit, _) if link.is_optional => Ok(Typed::unit()),
                (Type::Boxed, _) if !this.calls_script(link) => {
                    this.walk_boxed(variable, links, action)
                }
                (_, LinkKind::Method(name, arguments)) => {
                    let result = this.method(variable, name, arguments)?;
                    if rest.is_empty() {
                        Ok(result)
                    } else {
                        this.walk_from(result, this.no_owner(), rest, action)
                    }
                }
                (_, LinkKind::Property(name)) => this.walk_part(
                    variable,
                    &Typed::new(Type::Text(name.clone()), &[]),
                    links,
                    action,
                ),
                (_, LinkKind::Index(index)) => this.each(index, &mut |this, index| {
                    let link = Link { kind: LinkKind::Index(index.clone()), ..link.clone() };
                    this.walk_part(variable, index, &[&[link], rest].concat(), action)
                }),
            })
        })
    }

    fn act(&mut self, variable: usize, action: Action) -> Flow {
        let Action::Assign(operator, new) = action else {
            let value = self.content(&self.value(variable))?;
            return if let Action::Copy = action { self.copied(&value) } else { Ok(value) };
        };
        self.allow_change(variable)?;
        let Some(operator) = operator else {
            return self.set_value(variable, new.clone()).map(|()| Typed::unit());
        };
        self.each_variable(variable, &mut |this, variable| {
            this.each(new, &mut |this, new| {
                let (old, news) = (this.value(variable), std::slice::from_ref(new));
                match (&old.ty, &new.ty) {
                    (a, b) if a.is_scalar() && b.is_scalar() => {
                        let result = this.builtin(operator, &[old, new.clone()])?;
                        this.set_value(variable, result).map(|()| Typed::unit())
                    }
                    (a, b) if a.is_array() && operator == "+" && *b != Type::Boxed => this
                        .builtin_method(
                            variable,
                            if b.is_array() { "append" } else { "push" },
                            news,
                        ),
                    _ => this.evaluate_chain(variable, &[], Action::Assign(Some(operator), new)),
                }
            })
        })
    }

    /// `key` is the name or the index of the first link.
    fn walk_part(&mut self, variable: usize, key: &Typed, links: &[Link], action: Action) -> Flow {
        let (whole, owner, rest) =
            (self.value(variable), self.frame.variables[variable].owner, &links[1..]);
        let is_property = matches!(links[0].kind, LinkKind::Property(_));
        let walk = |this: &mut Self, part| {
            this.with_variable(part, owner, |this, own| this.walk(own, rest, action))
        };
        let (result, new) = match (&whole.ty, &key.ty) {
            (Type::Unit, _) | (_, Type::Unit | Type::Float) => return self.bail(),
            (Type::Record(_), Type::Text(name)) => {
                let part = self.field(&whole, name)?;
                let (result, mut new) = walk(self, part.clone())?;
                if let Action::Assign(..) = action
                    && rest.is_empty()
                    && whole.field(name).may_be_absent()
                {
                    new = new.or(Some(part));
                }
                (result, new.map(|new| self.with_field(&whole, name, &new)))
            }
            (ty, Type::Int) if ty.is_array() => {
                let index = self.checked_index(&whole, key.slots[0])?;
                let part = self.element_within(&whole, index)?;
                let (result, new) = walk(self, part)?;
                (result, new.map(|new| self.with_element(&whole, index, &new)))
            }
            (Type::Position, Type::Text(name))
                if is_property && (name == "row" || name == "column") =>
            {
                let slot = usize::from(name == "column");
                let (result, new) = walk(self, self.scalar(whole.slots[slot]))?;
                let moved = |new| {
                    let (mut slots, number) = (whole.slots.clone(), self.expect(Type::Int, &new)?);
                    slots[slot] = self.coordinate(number);
                    Ok(Typed::new(Type::Position, &slots))
                };
                (result, new.map(moved))
            }
            (_, Type::Text(name)) if is_property && !matches!(action, Action::Assign(..)) => {
                return match self.property(&whole, name)? {
                    Some(part) => self.walk_from(part, self.no_owner(), rest, action),
                    None => self.walk_boxed(variable, links, action),
                };
            }
            _ => return self.walk_boxed(variable, links, action),
        };
        if let Some(new) = new.transpose()? {
            self.set_value(variable, new)?;
        }
        Ok(result)
    }

    fn calls_script(&self, link: &Link) -> bool {
        matches!(&link.kind, LinkKind::Method(name, arguments) if self.function(name, arguments.len()).is_some() && !self.frame.is_library)
    }

    /// Rhai follows the links, as far as a method of the script's own.
    fn walk_boxed(&mut self, variable: usize, links: &[Link], action: Action) -> Flow {
        let Some(end) = links.iter().position(|link| self.calls_script(link)) else {
            return self.evaluate_chain(variable, links, action);
        };
        let (path, rest) = links.split_at(end);
        let (part, changes) =
            (self.evaluate_chain(variable, path, Action::Copy)?, self.counts.changes);
        let owner = self.frame.variables[variable].owner;
        let (result, new) =
            self.with_variable(part.clone(), owner, |this, own| this.walk(own, rest, action))?;
        if changes != self.counts.changes
            && !path.iter().any(|link| matches!(link.kind, LinkKind::Method(..)))
        {
            self.evaluate_chain(variable, path, Action::Assign(None, &new.unwrap_or(part)))?;
        }
        Ok(result)
    }

    /// Rhai follows all the links.
    pub(super) fn evaluate_chain(
        &mut self,
        variable: usize,
        links: &[Link],
        action: Action,
    ) -> Flow {
        let is_assignment = matches!(action, Action::Assign(..));
        let changes = |link: &Link| matches!(&link.kind, LinkKind::Method(name, _) if CHANGING.contains(&name.as_str()));
        let is_change = is_assignment || links.iter().any(changes);
        if is_change {
            self.allow_change(variable)?;
            // A map whose keys are computed stays boxed, so that it is not converted at each use.
            if let Type::Record(_) = self.value(variable).ty {
                let boxed = self.boxed(&self.value(variable))?;
                self.set_value(variable, boxed)?;
            }
        }
        let whole = self.value(variable);
        let (code, operands) = spell("a0", vec![whole.clone()], links, action);
        let what = match links.first().map(|link| &link.kind) {
            Some(LinkKind::Method(name, _) | LinkKind::Property(name)) => {
                format!("`{name}` of this {}", whole.ty.name())
            }
            Some(LinkKind::Index(_)) => format!("indexing this {}", whole.ty.name()),
            None => format!("changing this {}", whole.ty.name()),
        };
        let operation = Operation { code, what, ty: is_assignment.then_some(Type::Unit) };
        let mut results = self.evaluate_for(
            1 + usize::from(is_change && whole.ty != Type::Boxed),
            operation,
            &operands,
        )?;
        if results.len() > 1 {
            self.set_value(variable, results.remove(1))?;
        }
        Ok(results.remove(0))
    }
}
