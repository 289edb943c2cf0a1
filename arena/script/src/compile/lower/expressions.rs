//! Expressions: literals, constants, and the operators that do not evaluate all their operands.

use rhai::{Dynamic, Expr, FnPtr, ImmutableString};

use super::super::boxing;
use super::super::ir::{Bounds, Op};
use super::super::typed::{Type, Typed};
use super::calls::{capturing_closure, function_pointer};
use super::fallbacks::Operation;
use super::{Flow, Lowerer, MAX_PARTS};

impl Lowerer<'_, '_> {
    /// The value is owned.
    pub(super) fn expression(&mut self, expression: &Expr) -> Flow {
        self.node(expression.position(), |this| match expression {
            Expr::FnCall(call, _) => this.call(call),
            _ => this.other_expression(expression),
        })
    }

    // Apart from `expression`, so that a long sum nests only small stack frames.
    #[inline(never)]
    fn other_expression(&mut self, expression: &Expr) -> Flow {
        match expression {
            _ if let Some((pointer, variables)) = capturing_closure(expression) => {
                self.closure(pointer, variables, false)
            }
            Expr::Stmt(block) => self.block(block.statements()),
            Expr::Variable(..) | Expr::ThisPtr(_) | Expr::Dot(..) | Expr::Index(..) => {
                self.read(expression, true)
            }
            Expr::Array(items, _) if !expression.is_constant() => {
                self.operands(items.iter()).map(Typed::tuple)
            }
            Expr::Map(map, _) => {
                let values = self.operands(map.0.iter().map(|(_, value)| value))?;
                Ok(Typed::record(map.0.iter().map(|(key, _)| key.name.clone()).zip(values)))
            }
            Expr::And(terms, _) => self.short_circuit(terms, false),
            Expr::Or(terms, _) => self.short_circuit(terms, true),
            Expr::Coalesce(terms, _) => self.coalesce(terms),
            Expr::InterpolatedString(parts, _) => {
                self.require_scalar()?;
                let operands = self.operands(parts.iter())?;
                let code: String =
                    (0..operands.len()).map(|index| format!("${{a{index}}}")).collect();
                self.evaluate(
                    Operation::new(format!("`{code}`"), "building a string").returning(Type::Boxed),
                    &operands,
                )
            }
            _ => match expression.get_literal_value(None) {
                Some(literal) => self.literal(&literal),
                None => self.unsupported("this kind of expression is not compiled"),
            },
        }
    }

    fn operands<'e>(&mut self, operands: impl Iterator<Item = &'e Expr>) -> Flow<Vec<Typed>> {
        operands.map(|operand| self.expression(operand)).collect()
    }

    fn short_circuit(&mut self, terms: &[Expr], decisive: bool) -> Flow {
        let Some((first, rest)) = terms.split_first() else { return Ok(self.bool(!decisive)) };
        let truth = self.condition(first)?;
        if rest.is_empty() {
            return Ok(self.scalar(truth));
        }
        self.branch(truth, &mut |this, truth| match truth == decisive {
            true => Ok(this.bool(decisive)),
            false => this.nested(|this| this.short_circuit(rest, decisive)),
        })
    }

    fn coalesce(&mut self, terms: &[Expr]) -> Flow {
        let Some((first, rest)) = terms.split_first() else { return Ok(Typed::unit()) };
        let value = self.expression(first)?;
        self.each(&value, &mut |this, value| match value.ty {
            Type::Unit => this.nested(|this| this.coalesce(rest)),
            _ => Ok(value.clone()),
        })
    }

    pub(super) fn literal(&mut self, value: &Dynamic) -> Flow {
        if let Some(constant) = self.constant(value) {
            return Ok(constant);
        }
        if let Ok(array) = value.as_array_ref() {
            return array
                .iter()
                .map(|item| self.literal(item))
                .collect::<Flow<_>>()
                .map(Typed::tuple);
        }
        if let Ok(map) = value.as_map_ref() {
            let fields =
                map.iter().map(|(key, value)| Ok((key.as_str().into(), self.literal(value)?)));
            return fields.collect::<Flow<Vec<_>>>().map(Typed::record);
        }
        match value.as_char() {
            Ok(letter) => self.evaluate(
                Operation::new(format!("'\\U{:08x}'", u32::from(letter)), "a character")
                    .returning(Type::Boxed),
                &[],
            ),
            Err(_) => self.unsupported("this constant is not compiled"),
        }
    }

    /// A top-level constant or a function. `None` for one that only Rhai can read, or that is missing.
    pub(super) fn named_constant(&mut self, path: &ImmutableString) -> Option<Typed> {
        if let Some(constant) = self.constants.get(path) {
            return Some(constant.clone());
        }
        let Some(value) = self.script.constant(path) else {
            let is_function = !self.script.functions(path).is_empty();
            return FnPtr::new(path.clone()).ok().filter(|_| is_function).map(function_pointer);
        };
        let mut constant = self.constant(&value)?;
        // A shared table is copied wherever it is passed, and the copy has no mark.
        constant.may_be_read_only =
            !value.is_shared() && (path.contains("::") || self.script.resolves_constants);
        self.constants.insert(path.clone(), constant.clone());
        Some(constant)
    }

    /// `None` for a value that needs memory.
    pub(super) fn constant(&mut self, value: &Dynamic) -> Option<Typed> {
        self.constant_within(value, &mut (MAX_PARTS / 4))
    }

    /// `room` is how many parts may still be made.
    fn constant_within(&mut self, value: &Dynamic, room: &mut usize) -> Option<Typed> {
        if let Ok(array) = value.as_array_ref() {
            if let Some(table) = self.script.table(value, &array) {
                self.work += if value.is_shared() { 0 } else { table.0.tags.len() / 8 };
                return Some(Typed::new(Type::Table(table, 0), &[self.b.int(0)]));
            }
            *room = room.checked_sub(array.len())?;
            return array
                .iter()
                .map(|it| self.constant_within(it, room))
                .collect::<Option<_>>()
                .map(Typed::tuple);
        }
        if let Ok(map) = value.as_map_ref() {
            *room = room.checked_sub(map.len())?;
            let fields = map
                .iter()
                .map(|(key, it)| Some((key.as_str().into(), self.constant_within(it, room)?)));
            return fields.collect::<Option<Vec<_>>>().map(Typed::record);
        }
        let (ty, bits) = boxing::immediate(value, self.setup)?;
        let slot = |(&kind, bits)| self.b.declare(Op::Constant(bits), kind, Bounds(bits, bits));
        let slots: Vec<_> = ty.slots().iter().zip(bits).map(slot).collect();
        Some(Typed::new(ty, &slots))
    }
}
