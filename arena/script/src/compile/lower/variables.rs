//! Variables: who owns their values, and which of them closures share.

use rhai::{Expr, ImmutableString};

use super::super::ir::{Header, Helper, Kind};
use super::super::typed::{Site, Type, Typed};
use super::{Flow, Lowerer, site};

pub const THIS: &str = "this";

#[derive(Clone)]
pub struct Variable {
    pub name: ImmutableString,
    pub value: Typed,
    pub owner: Owner,
}

/// The variable that a value belongs to. A part of it, and `this` in its methods, have the same.
#[derive(Clone, Copy)]
pub struct Owner {
    pub site: Site,
    pub is_constant: bool,
    /// It is reached through a closure.
    pub is_captured: bool,
}

impl Owner {
    pub fn new(site: Site, is_constant: bool) -> Self {
        Self { site, is_constant, is_captured: false }
    }
}

impl Lowerer<'_, '_> {
    /// The index of the variable, or of `this`, that this expression names.
    pub(super) fn local(&self, expression: &Expr) -> Option<usize> {
        let name = match expression {
            Expr::Variable(variable, ..) if variable.2.is_empty() => variable.1.as_str(),
            Expr::ThisPtr(_) => THIS,
            _ => return None,
        };
        self.frame.variables.iter().rposition(|local| local.name == name)
    }

    pub(super) fn site_of(&self, name: &str) -> Site {
        site((self.site(), name))
    }

    /// Declares a variable that owns the value.
    pub(super) fn declare(
        &mut self,
        name: &ImmutableString,
        value: Typed,
        is_constant: bool,
    ) -> Flow<()> {
        let owner = Owner::new(self.site_of(name), is_constant || value.may_be_read_only);
        let mut value = value.writable();
        if self.inference.cells.contains(&owner.site) {
            value = self.new_cell(owner.site, Some(&value))?;
        }
        self.frame.variables.push(Variable { name: name.clone(), value, owner });
        Ok(())
    }

    /// Declares a variable for a value that another owns. It gets a copy only if it is ever changed.
    pub(super) fn declare_borrowed(
        &mut self,
        name: &ImmutableString,
        mut value: Typed,
    ) -> Flow<()> {
        if value.owns_memory() && self.inference.is_changed(self.site_of(name)) {
            value = self.copied(&value)?;
        }
        self.declare(name, value, false)
    }

    /// Declares a variable that the script cannot name. Returns its index.
    pub(super) fn declare_hidden(&mut self, value: Typed, owner: Owner) -> usize {
        let owner = Owner { is_constant: owner.is_constant || value.may_be_read_only, ..owner };
        self.frame.variables.push(Variable {
            name: ImmutableString::new(),
            value: value.writable(),
            owner,
        });
        self.frame.variables.len() - 1
    }

    /// The owner of a value that belongs to no variable.
    pub(super) fn no_owner(&self) -> Owner {
        Owner::new(self.site(), false)
    }

    pub(super) fn value(&self, variable: usize) -> Typed {
        self.frame.variables[variable].value.clone()
    }

    /// Lowers code that works on a value as on a variable. Also returns the value if that changed it.
    pub(super) fn with_variable(
        &mut self,
        value: Typed,
        owner: Owner,
        lower: impl FnOnce(&mut Self, usize) -> Flow,
    ) -> Flow<(Typed, Option<Typed>)> {
        let variable = self.declare_hidden(value.clone(), owner);
        let result = lower(self, variable)
            .map(|result| (result, Some(self.value(variable)).filter(|new| *new != value)));
        self.frame.variables.truncate(variable);
        result
    }

    /// Calls `lower` for each type that a variable can have, with a variable of just that type.
    pub(super) fn each_variable(
        &mut self,
        variable: usize,
        lower: &mut dyn FnMut(&mut Self, usize) -> Flow,
    ) -> Flow {
        let Variable { value, owner, .. } = self.frame.variables[variable].clone();
        match value.ty {
            Type::Cell(_) => {
                let content = self.content(&value)?;
                let (result, new) =
                    self.with_variable(content, owner, |this, own| this.each_variable(own, lower))?;
                new.map_or(Ok(()), |new| self.set_value(variable, new))?;
                Ok(result)
            }
            Type::Union => self.each(&value, &mut |this, case| {
                let (result, new) = this.with_variable(case.clone(), owner, &mut *lower)?;
                new.map_or(Ok(()), |new| this.set_value(variable, new))?;
                Ok(result)
            }),
            _ => lower(self, variable),
        }
    }

    /// This must come before any change to a variable or to a part of it.
    pub(super) fn allow_change(&mut self, variable: usize) -> Flow<()> {
        let Owner { site, is_constant, is_captured } = self.frame.variables[variable].owner;
        if is_constant {
            return self.unsupported("this changes a constant; copy the constant with `let` first");
        }
        self.counts.changes += 1;
        self.inference.note_change(site);
        if is_captured || self.inference.captured.contains(&site) {
            self.inference.put_in_cell(site);
        }
        Ok(())
    }

    pub(super) fn set_value(&mut self, variable: usize, new: Typed) -> Flow<()> {
        let old = self.value(variable);
        if let Type::Cell(family) = old.ty {
            let first = self.b.int(0);
            return self.store(&Typed::new(Type::Array(family), &old.slots), first, &new);
        }
        self.frame.variables[variable].value = new.writable();
        Ok(())
    }

    pub(super) fn new_cell(&mut self, site: Site, value: Option<&Typed>) -> Flow {
        let (family, one) = (self.inference.family(site), self.b.int(1));
        let array = self.new_array(family, one)?;
        if let Some(value) = value {
            self.push(&array, value)?;
        }
        Ok(Typed::new(Type::Cell(family), &array.slots))
    }

    /// Stores a value in a cell that may be empty.
    pub(super) fn refill_cell(&mut self, variable: usize, value: &Typed) -> Flow<()> {
        self.set_value(variable, value.clone())?;
        let one = self.b.int(1);
        self.store_word(self.value(variable).slots[0], Header::LENGTH, one);
        Ok(())
    }

    /// What a variable with this value holds.
    pub(super) fn content(&mut self, value: &Typed) -> Flow {
        let Type::Cell(family) = value.ty else { return Ok(value.clone()) };
        let first = self.b.int(0);
        self.load_element(value.slots[0], family, first)
    }

    /// The value for a second owner: Rhai copies arrays, maps and boards.
    pub(super) fn copied(&mut self, value: &Typed) -> Flow {
        if !value.owns_memory() {
            return Ok(value.clone());
        }
        self.each(value, &mut |this, value| {
            let helper = match value.ty {
                Type::Array(_) => Helper::CopyArray,
                Type::Boxed => Helper::CopyBox,
                Type::Draft => return Ok(this.finished(value)),
                _ if !value.owns_memory() => return Ok(value.clone()),
                _ => {
                    let parts =
                        value.parts.iter().map(|part| this.copied(part)).collect::<Flow<_>>()?;
                    return Ok(Typed::with_parts(value.ty.clone(), Vec::new(), parts));
                }
            };
            Ok(Typed::new(value.ty.clone(), &[this.help(helper, value.slots.clone(), Kind::Int)]))
        })
    }
}
