//! Operators, and Rhai's functions of numbers.

use super::super::builder::Width;
use super::super::ir::{
    Bounds, Comparison, FloatOp, Helper, IntOp, Kind, MathFunction, Op, UnaryOp, Value,
};
use super::super::typed::{Type, Typed};
use super::calls::function_pointer;
use super::{Flow, Lowerer};

/// An integer power with a constant exponent up to this is a chain of multiplications.
const MAX_MULTIPLIED: i64 = 8;

/// Wraps a function of floats, for generated code to call.
macro_rules! math {
    (|$a:ident, $b:pat_param| $body:expr) => {{
        extern "C" fn function($a: f64, $b: f64) -> f64 {
            $body
        }
        function as MathFunction
    }};
}

impl Lowerer<'_, '_> {
    /// An operator, or a function that the script does not define.
    pub(super) fn builtin(&mut self, name: &str, arguments: &[Typed]) -> Flow {
        if name == "print" || name == "debug" {
            return self.fall_back(name, arguments);
        }
        self.each_of(arguments, &mut |this, arguments| {
            if let Some(value) = this.of_scalars(name, arguments) {
                return Ok(this.scalar(value));
            }
            if let Some(result) = this.range(name, arguments) {
                return Ok(result);
            }
            match arguments {
                [a, b] if Comparison::ALL.iter().any(|(symbol, _)| *symbol == name) => {
                    this.compare_others(name, a, b)
                }
                [value] if name == "type_of" && value.ty.has_rhais_name() => {
                    Ok(Typed::new(Type::Text(value.ty.name().into()), &[]))
                }
                [text]
                    if name == "Fn"
                        && let Type::Text(text) = &text.ty
                        && let Ok(pointer) = rhai::FnPtr::new(text.clone()) =>
                {
                    Ok(function_pointer(pointer))
                }
                [first, ..] if first.ty.is_array() => this.array_function(name, arguments),
                [first, ..] if matches!(first.ty, Type::Record(_)) => {
                    this.map_function(name, arguments)
                }
                _ => this.board_function(name, arguments),
            }
        })
    }

    pub(super) fn no_function(&mut self, name: &str, arguments: &[Typed]) -> Flow {
        // A variable often holds `()` only on paths that are not taken, so these errors get no code.
        let is_arithmetic =
            !rhai::is_valid_identifier(name) || ["min", "max", "abs"].contains(&name);
        let mut types = arguments.iter().map(|argument| &argument.ty);
        if is_arithmetic && types.clone().all(Type::is_scalar) && types.any(|ty| *ty == Type::Unit)
        {
            return self.bail();
        }
        self.fall_back(name, arguments)
    }

    fn compare_others(&mut self, name: &str, a: &Typed, b: &Typed) -> Flow {
        let is_ordering = name != "==" && name != "!=";
        let is_equal = match (&a.ty, &b.ty) {
            (Type::Boxed, Type::Unit) | (Type::Unit, Type::Boxed) => {
                return Ok(self.bool(name == "!="));
            }
            (Type::Boxed, _) | (_, Type::Boxed) => None,
            (a, b) if a.name() != b.name() => return Ok(self.bool(name == "!=")),
            (Type::Unit, _) if is_ordering => return Ok(self.bool(false)),
            _ if is_ordering => None,
            (Type::Unit | Type::Text(_), _) => Some(self.b.bool(a.ty == b.ty)),
            (ty, _) if ty.is_array() => {
                Some(self.library_call("equals", &[a.clone(), b.clone()])?.slots[0])
            }
            _ => self.are_equal(a, b)?,
        };
        let Some(is_equal) = is_equal else {
            return self.fall_back(name, &[a.clone(), b.clone()]);
        };
        let truth = if name == "==" { is_equal } else { self.b.not(is_equal) };
        Ok(self.scalar(truth))
    }

    fn range(&mut self, name: &str, arguments: &[Typed]) -> Option<Typed> {
        if let ("contains", [range, number]) = (name, arguments)
            && matches!((&range.ty, &number.ty), (Type::Range { .. }, Type::Int))
        {
            let above = self.b.compare(Comparison::Ge, number.slots[0], range.slots[0]);
            let below = self.b.compare(Comparison::Lt, number.slots[0], range.slots[1]);
            let is_within = self.b.logic(IntOp::And, above, below);
            return Some(self.scalar(is_within));
        }
        let int = |it: &Typed| (it.ty == Type::Int).then(|| it.slots[0]);
        let numbers: Vec<_> = arguments.iter().map(int).collect::<Option<_>>()?;
        let (from, to) = match (name, &numbers[..]) {
            (".." | "range", &[from, to]) => (from, to),
            ("..=", &[from, to]) => (from, self.b.arithmetic_with(IntOp::Add, to, 1)),
            ("range", &[from, to, step]) => {
                let step = self.b.known(step).filter(|&step| step != 0)?;
                return Some(Typed::new(Type::Stepped(step), &[from, to]));
            }
            _ => return None,
        };
        Some(Typed::new(Type::Range { is_inclusive: name == "..=" }, &[from, to]))
    }

    /// `None` unless this is a function of numbers or booleans.
    pub(super) fn of_scalars(&mut self, name: &str, arguments: &[Typed]) -> Option<Value> {
        let slot = |index: usize| arguments[index].slots[0];
        let types: Vec<_> = arguments.iter().map(|argument| &argument.ty).collect();
        match types[..] {
            [] if name == "PI" => Some(self.b.float(std::f64::consts::PI)),
            [] if name == "E" => Some(self.b.float(std::f64::consts::E)),
            [Type::Bool] if name == "!" => Some(self.b.not(slot(0))),
            [Type::Int] => self.of_int(name, slot(0)),
            [Type::Float] => self.of_float(name, slot(0)),
            [Type::Bool, Type::Bool] => self.of_bools(name, slot(0), slot(1)),
            [Type::Int, Type::Int] => self.of_ints(name, slot(0), slot(1)),
            [Type::Float, Type::Float] if ["log", "atan", "hypot"].contains(&name) => {
                let function = match name {
                    "log" => math!(|a, b| a.log(b)),
                    "atan" => math!(|a, b| a.atan2(b)),
                    _ => math!(|a, b| a.hypot(b)),
                };
                Some(self.b.math(function, slot(0), slot(1)))
            }
            [a, b] if a.is_number() && b.is_number() => {
                let (a, b) = (self.b.as_float(slot(0)), self.b.as_float(slot(1)));
                self.of_floats(name, a, b)
            }
            _ => None,
        }
    }

    fn of_bools(&mut self, name: &str, a: Value, b: Value) -> Option<Value> {
        Some(match name {
            "&" => self.b.logic(IntOp::And, a, b),
            "|" => self.b.logic(IntOp::Or, a, b),
            "^" | "!=" => self.b.logic(IntOp::Xor, a, b),
            "==" => {
                let differ = self.b.logic(IntOp::Xor, a, b);
                self.b.not(differ)
            }
            _ => return None,
        })
    }

    fn of_int(&mut self, name: &str, a: Value) -> Option<Value> {
        Some(match name {
            "+" | "to_int" => a,
            "-" => {
                let zero = self.b.int(0);
                self.b.arithmetic(IntOp::Sub, zero, a)
            }
            "abs" => self.b.abs(a),
            "sign" => self.b.clamp(a, Bounds(-1, 1)),
            "to_float" => self.b.as_float(a),
            "is_zero" => self.b.compare_with(Comparison::Eq, a, 0),
            "is_odd" | "is_even" => {
                let bit = self.b.arithmetic_with(IntOp::And, a, 1);
                self.b.compare_with(Comparison::Eq, bit, (name == "is_odd").into())
            }
            _ => return None,
        })
    }

    fn of_ints(&mut self, name: &str, a: Value, b: Value) -> Option<Value> {
        let op = match name {
            "+" => IntOp::Add,
            "-" => IntOp::Sub,
            "*" => IntOp::Mul,
            "/" => IntOp::Div,
            "%" => IntOp::Rem,
            "&" => IntOp::And,
            "|" => IntOp::Or,
            "^" => IntOp::Xor,
            "min" => IntOp::Min,
            "max" => IntOp::Max,
            "<<" | ">>" => {
                // Rhai gives other amounts a meaning too, and the interpreter knows it.
                let bits = self.b.require(b, Bounds(0, 63));
                let op = if name == "<<" { IntOp::Shl } else { IntOp::Shr };
                return Some(self.b.arithmetic(op, a, bits));
            }
            "**" => return Some(self.power(a, b)),
            _ => return Some(self.b.compare(comparison(name)?, a, b)),
        };
        Some(self.b.arithmetic(op, a, b))
    }

    fn power(&mut self, base: Value, exponent: Value) -> Value {
        if let Some(times @ 0..=MAX_MULTIPLIED) = self.b.known(exponent) {
            let one = self.b.int(1);
            return (0..times).fold(one, |power, _| self.b.arithmetic(IntOp::Mul, power, base));
        }
        let power = self.b.define(Op::Call(Helper::Power, vec![base, exponent]), Kind::Int);
        self.b.require(power, Bounds(i64::MIN + 1, i64::MAX))
    }

    fn of_float(&mut self, name: &str, a: Value) -> Option<Value> {
        let zero = self.b.float(0.0);
        let function = match name {
            "+" | "to_float" => return Some(a),
            "-" => return Some(self.b.unary(UnaryOp::Neg, a)),
            "abs" => return Some(self.b.unary(UnaryOp::Abs, a)),
            "sqrt" => return Some(self.b.unary(UnaryOp::Sqrt, a)),
            "floor" => return Some(self.b.unary(UnaryOp::Floor, a)),
            "ceiling" => return Some(self.b.unary(UnaryOp::Ceil, a)),
            "int" => return Some(self.b.unary(UnaryOp::Trunc, a)),
            "is_zero" => return Some(self.b.compare(Comparison::Eq, a, zero)),
            "is_nan" => return Some(self.b.compare(Comparison::Ne, a, a)),
            "is_finite" | "is_infinite" => {
                let (size, infinity) = (self.b.unary(UnaryOp::Abs, a), self.b.float(f64::INFINITY));
                let test = if name == "is_finite" { Comparison::Lt } else { Comparison::Eq };
                return Some(self.b.compare(test, size, infinity));
            }
            "sign" => {
                let is_nan = self.b.compare(Comparison::Ne, a, a);
                self.b.bail_if(is_nan);
                let mut sign = self.b.int(0);
                for (test, number) in [(Comparison::Gt, 1), (Comparison::Lt, -1)] {
                    let (holds, number) = (self.b.compare(test, a, zero), self.b.int(number));
                    sign = self.b.select(holds, number, sign);
                }
                return Some(sign);
            }
            "to_int" => return Some(self.truncated(a)),
            "round" => math!(|a, _| a.round()),
            "fraction" => math!(|a, _| a.fract()),
            "exp" => math!(|a, _| a.exp()),
            "ln" => math!(|a, _| a.ln()),
            "log" => math!(|a, _| a.log10()),
            "sin" => math!(|a, _| a.sin()),
            "cos" => math!(|a, _| a.cos()),
            "tan" => math!(|a, _| a.tan()),
            "atan" => math!(|a, _| a.atan()),
            "tanh" => math!(|a, _| a.tanh()),
            _ => return None,
        };
        Some(self.b.math(function, a, zero))
    }

    fn truncated(&mut self, a: Value) -> Value {
        let limit: i64 = if self.b.width == Width::Narrow { 1 << 30 } else { 1 << 62 };
        let (size, highest) = (self.b.unary(UnaryOp::Abs, a), self.b.float(limit as f64));
        let is_too_large = self.b.compare(Comparison::Gt, size, highest);
        self.b.bail_if(is_too_large);
        match self.b.known_float(a) {
            Some(a) => self.b.int(a as i64),
            None => self.b.bounded(Op::ToInt(a), Kind::Int, Bounds(-limit, limit)),
        }
    }

    fn of_floats(&mut self, name: &str, a: Value, b: Value) -> Option<Value> {
        let op = match name {
            "+" => FloatOp::Add,
            "-" => FloatOp::Sub,
            "*" => FloatOp::Mul,
            "/" => FloatOp::Div,
            "%" => return Some(self.b.math(math!(|a, b| a % b), a, b)),
            "**" if self.b.known_float(b) == Some(2.0) => {
                return Some(self.b.float_arithmetic(FloatOp::Mul, a, a));
            }
            "**" => return Some(self.b.math(math!(|a, b| a.powf(b)), a, b)),
            "min" | "max" => {
                let test = if name == "min" { Comparison::Le } else { Comparison::Ge };
                let is_first = self.b.compare(test, a, b);
                return Some(self.b.select(is_first, a, b));
            }
            _ => return Some(self.b.compare(comparison(name)?, a, b)),
        };
        Some(self.b.float_arithmetic(op, a, b))
    }
}

fn comparison(name: &str) -> Option<Comparison> {
    Comparison::ALL.iter().find(|(symbol, _)| *symbol == name).map(|&(_, test)| test)
}
