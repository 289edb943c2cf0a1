//! Arithmetic on floats, which is done with integers or by a table where that is exact.

use super::super::ir::{Bounds, FloatOp, IntOp, Kind, MathFunction, Op, UnaryOp, Value};
use super::{Builder, result_bounds};

/// A function of an integer with no more values than this is computed ahead, into a table.
const MAX_TABULATED: i64 = 4096;
/// The most binary places of a [`Fixed`].
const MAX_PLACES: u32 = 8;

/// A float that is exactly `whole / 2^places`. Sums of features and short binary fractions never
/// round, so they can be computed with integers, which is faster.
#[derive(Clone, Copy)]
pub(super) struct Fixed {
    pub whole: Value,
    pub places: u32,
    pub may_be_negative_zero: bool,
}

impl Builder {
    /// An integer or a float, as a float.
    pub fn as_float(&mut self, a: Value) -> Value {
        if self.kind(a) == Kind::Float { a } else { self.scaled(a, 0) }
    }

    /// The float `whole / 2^places`.
    pub fn scaled(&mut self, whole: Value, places: u32) -> Value {
        let unit = 1.0 / f64::from(1 << places);
        if let Some(whole) = self.known(whole) {
            return self.float(whole as f64 * unit);
        }
        let mut value = self.define(Op::ToFloat(whole), Kind::Float);
        if places > 0 {
            let unit = self.float(unit);
            value = self.define(Op::Float(FloatOp::Mul, value, unit), Kind::Float);
        }
        if self.bounds(whole).is_within(Bounds::I32) {
            self.fixed.insert(value, Fixed { whole, places, may_be_negative_zero: false });
        }
        value
    }

    /// An integer that is ordered as this float is, if there is one.
    pub fn ordinal(&mut self, a: Value) -> Option<Value> {
        self.as_fixed(a).map(|fixed| fixed.whole)
    }

    fn as_fixed(&mut self, a: Value) -> Option<Fixed> {
        let Some(number) = self.known_float(a) else { return self.fixed.get(&a).copied() };
        let whole = |places: u32| number * f64::from(1 << places);
        let places = (0..=MAX_PLACES).find(|&places| whole(places).fract() == 0.0)?;
        let may_be_negative_zero = number == 0.0 && number.is_sign_negative();
        (whole(places).abs() < f64::from(i32::MAX)).then(|| Fixed {
            whole: self.int(whole(places) as i64),
            places,
            may_be_negative_zero,
        })
    }

    /// An operation on integers, if its result is certain to have 32 bits.
    fn small(&mut self, op: IntOp, a: Value, b: Value) -> Option<Value> {
        let bounds = result_bounds(op, self.bounds(a), self.bounds(b))?;
        bounds.is_within(Bounds::I32).then(|| self.arithmetic(op, a, b))
    }

    /// Both floats with the same number of places.
    pub(super) fn aligned(&mut self, a: Value, b: Value) -> Option<(Fixed, Fixed)> {
        let (a, b) = (self.as_fixed(a)?, self.as_fixed(b)?);
        let places = a.places.max(b.places);
        let mut align = |fixed: Fixed| {
            let factor = self.int(1 << (places - fixed.places));
            Some(Fixed { whole: self.small(IntOp::Mul, fixed.whole, factor)?, places, ..fixed })
        };
        Some((align(a)?, align(b)?))
    }

    pub fn float_arithmetic(&mut self, op: FloatOp, a: Value, b: Value) -> Value {
        if let Some((a, b)) = self.known_float(a).zip(self.known_float(b)) {
            return self.float(match op {
                FloatOp::Add => a + b,
                FloatOp::Sub => a - b,
                FloatOp::Mul => a * b,
                FloatOp::Div => a / b,
            });
        }
        match self.fixed_arithmetic(op, a, b) {
            Some(fixed) if !fixed.may_be_negative_zero => self.scaled(fixed.whole, fixed.places),
            fixed => {
                let value = self.define(Op::Float(op, a, b), Kind::Float);
                self.fixed.extend(fixed.map(|fixed| (value, fixed)));
                value
            }
        }
    }

    fn fixed_arithmetic(&mut self, op: FloatOp, a: Value, b: Value) -> Option<Fixed> {
        if op == FloatOp::Mul {
            let (a, b) = (self.as_fixed(a)?, self.as_fixed(b)?);
            let places = Some(a.places + b.places).filter(|&places| places <= MAX_PLACES)?;
            let whole = self.small(IntOp::Mul, a.whole, b.whole)?;
            return Some(Fixed { whole, places, may_be_negative_zero: true });
        }
        let op = match op {
            FloatOp::Add => IntOp::Add,
            FloatOp::Sub => IntOp::Sub,
            FloatOp::Mul | FloatOp::Div => return None,
        };
        let (a, b) = self.aligned(a, b)?;
        let may_be_negative_zero =
            a.may_be_negative_zero && (op == IntOp::Sub || b.may_be_negative_zero);
        Some(Fixed { whole: self.small(op, a.whole, b.whole)?, may_be_negative_zero, ..a })
    }

    pub fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        if let Some(a) = self.known_float(a) {
            return self.float(match op {
                UnaryOp::Neg => -a,
                UnaryOp::Abs => a.abs(),
                UnaryOp::Sqrt => a.sqrt(),
                UnaryOp::Floor => a.floor(),
                UnaryOp::Ceil => a.ceil(),
                UnaryOp::Trunc => a.trunc(),
            });
        }
        let value = self.define(Op::Unary(op, a), Kind::Float);
        if let (UnaryOp::Neg, Some(fixed)) = (op, self.as_fixed(a)) {
            let zero = self.int(0);
            if let Some(whole) = self.small(IntOp::Sub, zero, fixed.whole) {
                self.fixed.insert(value, Fixed { whole, may_be_negative_zero: true, ..fixed });
            }
        }
        value
    }

    pub fn math(&mut self, function: MathFunction, a: Value, b: Value) -> Value {
        let tabulated = match (self.known_float(a), self.known_float(b)) {
            (Some(a), Some(b)) => Some(self.float(function(a, b))),
            (None, Some(b)) => self.tabulate(a, |a| function(a, b)),
            (Some(a), None) => self.tabulate(b, |b| function(a, b)),
            (None, None) => None,
        };
        tabulated.unwrap_or_else(|| self.define(Op::Math(function, a, b), Kind::Float))
    }

    fn tabulate(&mut self, argument: Value, function: impl Fn(f64) -> f64) -> Option<Value> {
        let fixed = self.as_fixed(argument).filter(|fixed| !fixed.may_be_negative_zero)?;
        let Bounds(low, high) = self.bounds(fixed.whole);
        if high - low >= MAX_TABULATED {
            return None;
        }
        let at = |whole: i64| function(whole as f64 / f64::from(1 << fixed.places));
        let table = (low..=high).map(|whole| at(whole).to_bits() as i64).collect();
        let index = self.arithmetic_with(IntOp::Sub, fixed.whole, low);
        Some(self.lookup(&table, Kind::Float, Bounds::I64, index))
    }
}
