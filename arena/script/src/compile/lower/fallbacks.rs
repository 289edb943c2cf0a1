//! Leaves one operation to Rhai.

use super::super::fallback::Fallback;
use super::super::ir::{Helper, Kind, Register};
use super::super::schema::Schema;
use super::super::typed::{Type, Typed};
use super::{Flow, Lowerer, site};

/// An operation, as Rhai code with the operands `a0`, `a1` and so on.
pub struct Operation {
    pub code: String,
    /// What the author knows it as.
    pub what: String,
    /// The type of its value, if that is always the same.
    pub ty: Option<Type>,
}

impl Operation {
    pub fn new(code: impl Into<String>, what: impl Into<String>) -> Self {
        Self { code: code.into(), what: what.into(), ty: None }
    }

    pub fn returning(self, ty: Type) -> Self {
        Self { ty: Some(ty), ..self }
    }
}

/// `count` operands from `first` on, with commas.
pub fn operand_names(first: usize, count: usize) -> String {
    Vec::from_iter((first..first + count).map(|index| format!("a{index}"))).join(", ")
}

impl Lowerer<'_, '_> {
    /// A function or an operator that compiled code does not have for these arguments.
    pub(super) fn fall_back(&mut self, name: &str, arguments: &[Typed]) -> Flow {
        let code = match arguments.len() {
            // `debug` prints its line.
            1 if name == "debug" => {
                format!("{}debug(a0)", "\n".repeat(self.position.line().unwrap_or(1) - 1))
            }
            count if rhai::is_valid_identifier(name) => {
                format!("{name}({})", operand_names(0, count))
            }
            1 => format!("{name}a0"),
            _ => format!("a0 {name} a1"),
        };
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty.name()).collect();
        let ty = match name {
            "print" | "debug" => Some(Type::Unit),
            "==" | "!=" | "<" | "<=" | ">" | ">=" | "contains" => Some(Type::Bool),
            "to_string" | "type_of" => Some(Type::Boxed),
            _ => None,
        };
        self.evaluate(
            Operation { code, what: format!("`{name}({})`", types.join(", ")), ty },
            arguments,
        )
    }

    /// The operands stay as they are, except that a boxed `a0` can be changed in place.
    pub(super) fn evaluate(&mut self, operation: Operation, operands: &[Typed]) -> Flow {
        Ok(self.evaluate_for(1, operation, operands)?.remove(0))
    }

    /// Returns the value and, if two results are wanted, what `a0` has become.
    pub(super) fn evaluate_for(
        &mut self,
        count: usize,
        operation: Operation,
        operands: &[Typed],
    ) -> Flow<Vec<Typed>> {
        self.require_scalar()?;
        let Operation { code, what, ty } = operation;
        let schemas: Vec<_> = operands.iter().map(Schema::from).collect();
        let has_no_value = |ty: &Type| matches!(ty, Type::Cell(_) | Type::Stepped(_));
        if schemas.iter().any(|schema| self.inference.families.reaches(schema, has_no_value)) {
            return self.unsupported(format!("{what} is not compiled for a closure that shares a variable, or for a range with a step"));
        }
        let site = site((self.site(), &code, &what, count));
        let expected = [ty.map(Schema::from).unwrap_or_default(), Schema::default()];
        let (results, _) = self
            .inference
            .fallbacks
            .entry(site)
            .or_insert_with(|| (expected[..count].into(), 0))
            .clone();
        self.put_in_registers(Register::TRANSFER, operands, &schemas)?;
        let arguments =
            [self.shared.fallbacks.len(), self.stack.len()].map(|it| self.b.int(it as i64));
        let fallback = Fallback {
            code,
            operands: schemas,
            results: results.clone(),
            site,
            position: self.position,
            what,
        };
        self.shared.fallbacks.push(fallback);
        self.help(Helper::Fallback, arguments.into(), Kind::Int);
        self.registers(Register::TRANSFER, &results)
    }

    pub(super) fn boxed(&mut self, value: &Typed) -> Flow {
        if value.ty == Type::Boxed {
            return Ok(value.clone());
        }
        let what = format!("a {} whose type keeps changing", value.ty.name());
        self.evaluate(
            Operation::new("a0", what).returning(Type::Boxed),
            std::slice::from_ref(value),
        )
    }
}
