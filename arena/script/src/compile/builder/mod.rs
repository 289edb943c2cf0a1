//! Appends arithmetic to a program. It folds constants, and tracks the bounds of integers so that
//! most checks for overflow and bad indexes can be left out.

mod floats;

use std::collections::BTreeMap;
use std::rc::Rc;

use self::floats::Fixed;
use super::ir::{
    Bounds, Comparison, Definition, FloatOp, Input, IntOp, Kind, Op, Program, Step, UnaryOp, Value,
};

/// How many bits integers have. Narrow programs bail out where a number needs more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Wide,
    Narrow,
}

pub struct Builder {
    pub program: Program,
    pub width: Width,
    fixed: BTreeMap<Value, Fixed>,
}

impl Builder {
    pub fn new(width: Width) -> Self {
        Self { program: Program::default(), width, fixed: BTreeMap::new() }
    }

    /// Forgets the values from `first` on.
    pub fn truncate(&mut self, first: Value) {
        self.program.values.truncate(first.0);
        self.fixed.split_off(&first);
    }

    pub fn next_value(&self) -> Value {
        Value(self.program.values.len())
    }

    /// A value that needs no step.
    pub fn declare(&mut self, op: Op, kind: Kind, bounds: Bounds) -> Value {
        self.program.values.push(Definition { op, kind, bounds });
        Value(self.program.values.len() - 1)
    }

    pub fn bounded(&mut self, op: Op, kind: Kind, bounds: Bounds) -> Value {
        let value = self.declare(op, kind, bounds);
        self.program.body.push(Step::Define(value));
        value
    }

    pub fn define(&mut self, op: Op, kind: Kind) -> Value {
        self.bounded(op, kind, Bounds::I64)
    }

    fn define_int(&mut self, op: Op, bounds: Bounds) -> Value {
        if bounds.0 == bounds.1 { self.int(bounds.0) } else { self.bounded(op, Kind::Int, bounds) }
    }

    pub fn int(&mut self, number: i64) -> Value {
        self.declare(Op::Constant(number), Kind::Int, Bounds(number, number))
    }

    pub fn float(&mut self, number: f64) -> Value {
        self.declare(Op::Constant(number.to_bits() as i64), Kind::Float, Bounds::I64)
    }

    pub fn bool(&mut self, truth: bool) -> Value {
        self.declare(Op::Constant(truth.into()), Kind::Bool, Bounds::I64)
    }

    /// A value for a slot that is not in use. Reading through it is harmless.
    pub fn filler(&mut self, kind: Kind) -> Value {
        let op = if kind == Kind::List { Op::Input(Input::Board) } else { Op::Constant(0) };
        self.declare(op, kind, Bounds(0, 0))
    }

    pub fn kind(&self, value: Value) -> Kind {
        self.program[value].kind
    }

    pub fn bounds(&self, value: Value) -> Bounds {
        self.program[value].bounds
    }

    /// The bits of a constant.
    pub fn known(&self, value: Value) -> Option<i64> {
        if let Op::Constant(bits) = self.program[value].op { Some(bits) } else { None }
    }

    pub fn known_float(&self, value: Value) -> Option<f64> {
        self.known(value).map(|bits| f64::from_bits(bits as u64))
    }

    /// Whether two values are certain to be equal.
    pub fn same(&self, a: Value, b: Value) -> bool {
        a == b
            || match (&self.program[a].op, &self.program[b].op) {
                (Op::Constant(a), Op::Constant(b)) => a == b,
                (Op::Input(a), Op::Input(b)) => a == b,
                _ => false,
            }
    }

    pub fn bail_if(&mut self, condition: Value) {
        if self.known(condition) != Some(0) {
            self.program.body.push(Step::BailIf(condition));
        }
    }

    pub fn assume(&mut self, value: Value, bounds: Bounds) -> Value {
        let own = self.bounds(value);
        let both = Bounds(own.0.max(bounds.0), own.1.min(bounds.1));
        match both {
            _ if both == own => value,
            // This code is never reached.
            Bounds(low, high) if low > high => self.int(bounds.0),
            _ => self.define_int(Op::Assume(value), both),
        }
    }

    /// Bails out unless the value is within the bounds.
    pub fn require(&mut self, value: Value, bounds: Bounds) -> Value {
        let inside = self.is_within(value, bounds);
        let outside = self.not(inside);
        self.bail_if(outside);
        self.assume(value, bounds)
    }

    pub fn is_within(&mut self, value: Value, Bounds(low, high): Bounds) -> Value {
        let above = self.compare_with(Comparison::Ge, value, low);
        let below = self.compare_with(Comparison::Le, value, high);
        self.logic(IntOp::And, above, below)
    }

    pub fn clamp(&mut self, value: Value, Bounds(low, high): Bounds) -> Value {
        let value = self.arithmetic_with(IntOp::Max, value, low);
        self.arithmetic_with(IntOp::Min, value, high)
    }

    /// Like `require`, for a check that is expected to pass even in a branch that is not taken.
    pub fn narrow(&mut self, value: Value, magnitude: i64) -> Value {
        let bounds = Bounds(-magnitude, magnitude);
        if self.bounds(value).is_within(bounds) {
            return value;
        }
        self.bounded(Op::Narrow(value), Kind::Int, bounds)
    }

    pub fn arithmetic_with(&mut self, op: IntOp, a: Value, b: i64) -> Value {
        let b = self.int(b);
        self.arithmetic(op, a, b)
    }

    /// An operation on integers, which bails out where Rhai's raises an error.
    pub fn arithmetic(&mut self, op: IntOp, a: Value, b: Value) -> Value {
        let (x, y) = (self.bounds(a), self.bounds(b));
        match (op, self.known(a), self.known(b)) {
            (IntOp::Add | IntOp::Sub | IntOp::Shl | IntOp::Shr, _, Some(0))
            | (IntOp::Mul | IntOp::Div, _, Some(1)) => return a,
            (IntOp::Add, Some(0), _) | (IntOp::Mul, Some(1), _) => return b,
            (IntOp::Min, ..) if x.1 <= y.0 => return a,
            (IntOp::Min, ..) if y.1 <= x.0 => return b,
            (IntOp::Max, ..) if x.0 >= y.1 => return a,
            (IntOp::Max, ..) if y.0 >= x.1 => return b,
            (IntOp::Div | IntOp::Rem, ..) => return self.divide(op, a, b),
            (IntOp::And, Some(a), Some(b)) => return self.int(a & b),
            (IntOp::Or, Some(a), Some(b)) => return self.int(a | b),
            (IntOp::Xor, Some(a), Some(b)) => return self.int(a ^ b),
            (IntOp::Shl, Some(a), Some(b)) => return self.int(a << b),
            _ => {}
        }
        let exact = result_bounds(op, x, y);
        if !matches!(op, IntOp::Add | IntOp::Sub | IntOp::Mul) {
            return self.define_int(Op::Int(op, a, b), exact.unwrap_or(Bounds::I64));
        }
        match exact {
            Some(bounds) if self.width == Width::Wide || bounds.is_within(Bounds::I32) => {
                self.define_int(Op::Int(op, a, b), bounds)
            }
            Some(Bounds(low, high)) if low == high => self.int(low),
            _ if self.width == Width::Wide => self.define(Op::Checked(op, a, b), Kind::Int),
            _ => {
                let smaller = x.magnitude().min(y.magnitude());
                let root = Bounds::I32.1.isqrt();
                let limit = match op {
                    IntOp::Mul => Bounds::I32.1 / smaller.clamp(1, root) / 2,
                    _ => 1 << 29,
                };
                let (a, b) = (self.narrow(a, limit), self.narrow(b, limit));
                let bounds = result_bounds(op, self.bounds(a), self.bounds(b));
                self.define_int(Op::Int(op, a, b), bounds.unwrap_or(Bounds::I64))
            }
        }
    }

    fn divide(&mut self, op: IntOp, a: Value, b: Value) -> Value {
        let is_zero = self.compare_with(Comparison::Eq, b, 0);
        let is_lowest = self.compare_with(Comparison::Eq, a, i64::MIN);
        let is_minus_one = self.compare_with(Comparison::Eq, b, -1);
        let overflows = self.logic(IntOp::And, is_lowest, is_minus_one);
        let fails = self.logic(IntOp::Or, is_zero, overflows);
        self.bail_if(fails);
        let (x, y) = (self.bounds(a), self.bounds(b));
        match (self.known(a), self.known(b)) {
            _ if self.known(fails) == Some(1) => self.int(0),
            (Some(a), Some(b)) => self.int(if op == IntOp::Div { a / b } else { a % b }),
            (_, Some(b)) if x.0 >= 0 && b > 0 && b.count_ones() == 1 => match op {
                IntOp::Div => self.arithmetic_with(IntOp::Shr, a, b.ilog2().into()),
                _ => self.arithmetic_with(IntOp::And, a, b - 1),
            },
            _ => {
                let most = match op {
                    IntOp::Div => x.magnitude(),
                    _ if y.0 == i64::MIN => x.magnitude(),
                    _ => x.magnitude().min(y.magnitude() - 1),
                };
                let is_natural = x.0 >= 0 && (y.0 >= 0 || op == IntOp::Rem);
                let least = if x.0 == i64::MIN && most == i64::MAX { i64::MIN } else { -most };
                self.define_int(Op::Int(op, a, b), Bounds(if is_natural { 0 } else { least }, most))
            }
        }
    }

    pub fn abs(&mut self, a: Value) -> Value {
        let zero = self.int(0);
        let negated = self.arithmetic(IntOp::Sub, zero, a);
        let larger = self.arithmetic(IntOp::Max, a, negated);
        self.assume(larger, Bounds(0, i64::MAX))
    }

    /// `And`, `Or` or `Xor` of booleans.
    pub fn logic(&mut self, op: IntOp, a: Value, b: Value) -> Value {
        let (constant, other) = if self.known(a).is_some() { (a, b) } else { (b, a) };
        match (op, self.known(constant)) {
            (_, None) => self.define(Op::Int(op, a, b), Kind::Bool),
            (IntOp::And, Some(0)) | (IntOp::Or, Some(1)) => constant,
            (IntOp::Xor, Some(1)) => self.not(other),
            _ => other,
        }
    }

    pub fn not(&mut self, a: Value) -> Value {
        match self.program[a].op {
            Op::Constant(truth) => self.bool(truth == 0),
            Op::Not(inner) => inner,
            _ => self.define(Op::Not(a), Kind::Bool),
        }
    }

    pub fn compare_with(&mut self, test: Comparison, a: Value, b: i64) -> Value {
        let b = self.int(b);
        self.compare(test, a, b)
    }

    /// Compares two integers, or two floats.
    pub fn compare(&mut self, test: Comparison, a: Value, b: Value) -> Value {
        if self.kind(a) == Kind::Float {
            if let Some((a, b)) = self.known_float(a).zip(self.known_float(b)) {
                return self.bool(test.holds(a, b));
            }
            if let Some((a, b)) = self.aligned(a, b) {
                return self.compare(test, a.whole, b.whole);
            }
            return self.define(Op::Compare(test, a, b), Kind::Bool);
        }
        let (x, y) = (self.bounds(a), self.bounds(b));
        let at_extremes = [test.holds(x.0, y.1), test.holds(x.1, y.0)];
        let is_decided = match test {
            Comparison::Eq | Comparison::Ne => x.1 < y.0 || y.1 < x.0 || x.0 == x.1 && x == y,
            _ => at_extremes[0] == at_extremes[1],
        };
        if is_decided {
            return self.bool(at_extremes[0]);
        }
        self.define(Op::Compare(test, a, b), Kind::Bool)
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        match (self.known(condition), self.kind(a)) {
            (Some(0), _) => return b,
            (Some(_), _) => return a,
            _ if self.same(a, b) => return a,
            (_, Kind::Bool) if self.known(b) == Some(0) => {
                return self.logic(IntOp::And, condition, a);
            }
            (_, Kind::Bool) if self.known(a) == Some(1) => {
                return self.logic(IntOp::Or, condition, b);
            }
            (_, Kind::Float) => {
                if let Some((x, y)) = self.aligned(a, b)
                    && !(x.may_be_negative_zero || y.may_be_negative_zero)
                {
                    let whole = self.select(condition, x.whole, y.whole);
                    return self.scaled(whole, x.places);
                }
            }
            _ => {}
        }
        let (kind, bounds) = (self.kind(a), self.bounds(a).hull(self.bounds(b)));
        if let Some(sum) = self.conditional_sum(condition, a, b, bounds) {
            return sum;
        }
        if self.added_term(b, a).is_some() {
            let opposite = self.not(condition);
            return self.select(opposite, b, a);
        }
        self.bounded(Op::Select(condition, a, b), kind, bounds)
    }

    /// If `new` is `sum` plus or minus a term: that term, and whether it is subtracted.
    fn added_term(&self, new: Value, sum: Value) -> Option<(Value, bool)> {
        match self.program[new].op {
            Op::Float(FloatOp::Add, a, term) | Op::Int(IntOp::Add, a, term) if a == sum => {
                Some((term, false))
            }
            Op::Float(FloatOp::Sub, a, term) | Op::Int(IntOp::Sub, a, term) if a == sum => {
                Some((term, true))
            }
            _ => None,
        }
    }

    /// In `if c { sum += x }`, masking the term is cheaper than selecting between two sums.
    fn conditional_sum(
        &mut self,
        mut condition: Value,
        new: Value,
        sum: Value,
        bounds: Bounds,
    ) -> Option<Value> {
        let (mut term, is_subtracted) = self.added_term(new, sum)?;
        if let Op::Select(inner, masked, zero) = self.program[term].op
            && self.known(zero) == Some(0)
            && is_subtracted
        {
            (condition, term) = (self.logic(IntOp::And, condition, inner), masked);
        }
        let kind = self.kind(sum);
        let zero = self.filler(kind);
        if kind == Kind::Int {
            let (op, term) = (
                if is_subtracted { IntOp::Sub } else { IntOp::Add },
                self.select(condition, term, zero),
            );
            return Some(self.bounded(Op::Int(op, sum, term), kind, bounds));
        }
        // Adding 0.0 would change -0.0, and subtracting it changes nothing.
        let term = if is_subtracted { term } else { self.unary(UnaryOp::Neg, term) };
        let term = self.define(Op::Select(condition, term, zero), kind);
        Some(self.define(Op::Float(FloatOp::Sub, sum, term), kind))
    }

    /// `bounds` are those of the table's integers.
    pub fn lookup(&mut self, table: &Rc<[i64]>, kind: Kind, bounds: Bounds, index: Value) -> Value {
        let index = self.clamp(index, Bounds(0, table.len() as i64 - 1));
        match self.known(index).map(|index| table[index as usize]) {
            Some(bits) => self.declare(Op::Constant(bits), kind, Bounds(bits, bits)),
            None => self.bounded(Op::Lookup(table.clone(), index), kind, bounds),
        }
    }
}

/// `None` if the result may not have 64 bits, or if nothing is known about it.
fn result_bounds(op: IntOp, a: Bounds, b: Bounds) -> Option<Bounds> {
    let at_corners = |apply: fn(i128, i128) -> i128| {
        let corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)];
        let results = corners.map(|(a, b)| apply(a.into(), b.into()));
        let (low, high) = (results.into_iter().min()?, results.into_iter().max()?);
        Some(Bounds(low.try_into().ok()?, high.try_into().ok()?))
    };
    match op {
        IntOp::Add => at_corners(|a, b| a + b),
        IntOp::Sub => at_corners(|a, b| a - b),
        IntOp::Mul => at_corners(|a, b| a * b),
        IntOp::Min => at_corners(i128::min),
        IntOp::Max => at_corners(i128::max),
        IntOp::Shl => at_corners(|a, b| a << b),
        IntOp::Shr => at_corners(|a, b| a >> b),
        IntOp::And if a.0 >= 0 || b.0 >= 0 => {
            let naturals = [a, b].into_iter().filter(|bounds| bounds.0 >= 0);
            Some(Bounds(0, naturals.map(|bounds| bounds.1).min()?))
        }
        IntOp::And | IntOp::Or | IntOp::Xor => {
            let Bounds(low, high) = a.hull(b);
            let ones = u64::MAX.checked_shr(high.max(!low).leading_zeros()).unwrap_or(0) as i64;
            Some(Bounds(if low >= 0 { 0 } else { !ones }, ones))
        }
        IntOp::Div | IntOp::Rem => None,
    }
}
