//! The typed form of a script that code is generated from: single assignment, with structured
//! control flow.
//!
//! It has no errors. Where the interpreter would raise one, a program bails out, and the
//! interpreter repeats the call.

use std::rc::Rc;
use tetris_sdk::Feature;

pub const HELPER_ARGUMENTS: usize = 5;

/// A row of a list of boards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    /// The landing height is doubled.
    Feature(Feature),
    /// A row for each column.
    Heights,
    /// These two have one number: the list's index in the runtime, and its length.
    Id,
    Length,
    /// These describe a candidate. `Start` and `Landing` are the rows of its two positions.
    Turns,
    Column,
    Shape,
    Start,
    Landing,
    /// [`words`] rows for each column. Bit 0 of the first is on the floor.
    Cells,
}

pub use crate::comparison::Comparison;

/// A narrow program bails out after this many rounds of all its loops. Otherwise one lane's endless
/// loop could hide the error of an earlier lane.
pub const MAX_NARROW_ROUNDS: i64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bool,
    Int,
    Float,
    /// The address of a list of boards.
    List,
}

/// The lowest and the highest value that an integer can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds(pub i64, pub i64);

impl Bounds {
    pub const I64: Self = Self(i64::MIN, i64::MAX);
    pub const I32: Self = Self(i32::MIN as i64, i32::MAX as i64);

    pub fn is_within(self, outer: Self) -> bool {
        outer.0 <= self.0 && self.1 <= outer.1
    }

    pub fn hull(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    pub fn magnitude(self) -> i64 {
        self.0.saturating_abs().max(self.1.saturating_abs())
    }
}

/// What a program is called with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// A list that holds only the game's board.
    Board,
    /// The list of the current piece's candidates, and its length.
    Candidates,
    Count,
    Piece,
    NextPiece,
    Points,
    TimeToGo,
}

impl Input {
    pub const COUNT: usize = Self::TimeToGo as usize + 1;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Min,
    Max,
    /// Shifts are by 0 to 63 bits.
    Shl,
    Shr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Neg,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
}

pub type MathFunction = extern "C" fn(f64, f64) -> f64;

/// Work that generated code leaves to the runtime. Arguments and results are 64-bit words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Helper {
    /// `(list, index, shape, row, column)`: the first two are a board. These return a list.
    After,
    AddPiece,
    /// `(list, index, row, column, filled)`.
    Set,
    /// `(list, index)`.
    CollapseRows,
    /// `(list, index, piece)`.
    Candidates,
    /// `(list, index, shape, row, column)`.
    LandingRow,
    Fits,
    IsLegalPosition,
    /// How many lists and arrays exist, and `(mark)`, which frees those made since.
    Mark,
    Release,
    /// `(base, exponent)`. It returns `i64::MIN` if the power is an error.
    Power,
    /// Arrays are numbered. An element is three words: its type, and two slots.
    NewArray,
    /// `(array)`.
    CopyArray,
    Length,
    /// `(array, index, word)`.
    Element,
    /// `(array, index, word, word, word)`. The index may be the length.
    Store,
    /// `(array, length, word, word, word)`.
    Pad,
}

impl Helper {
    /// These return 0 if there is no memory left, and the program must then bail out.
    pub fn allocates(self) -> bool {
        use Helper::*;
        matches!(self, After | AddPiece | Set | CollapseRows | Candidates)
            || matches!(self, NewArray | CopyArray | Store | Pad)
    }
}

#[derive(Clone, Debug)]
pub enum Op {
    /// The bits of a constant of any kind.
    Constant(i64),
    Input(Input),
    /// In a vector program, the index of the candidate that each lane rates.
    Lane,
    /// Set by the edges that lead to a label.
    Phi,
    /// It does not overflow. `And`, `Or` and `Xor` also take booleans.
    Int(IntOp, Value, Value),
    /// `Add`, `Sub` or `Mul`, which bails out on overflow.
    Checked(IntOp, Value, Value),
    /// Its operand, which is known to be within this value's bounds.
    Assume(Value),
    /// Its operand. It bails out unless that is within this value's bounds.
    Narrow(Value),
    /// Whether bit 0 to 31 of a word is set.
    Bit(Value, Value),
    Float(FloatOp, Value, Value),
    Unary(UnaryOp, Value),
    Math(MathFunction, Value, Value),
    ToFloat(Value),
    ToInt(Value),
    Compare(Comparison, Value, Value),
    Not(Value),
    Select(Value, Value, Value),
    /// A number from a list: `offset` rows below `row`, at `index`.
    Entry {
        list: Value,
        row: Row,
        offset: Value,
        index: Value,
    },
    /// The bits of a constant table, at an index within it.
    Lookup(Rc<[i64]>, Value),
    Call(Helper, Vec<Value>),
}

impl Op {
    pub fn operands(&self) -> Vec<Value> {
        match *self {
            Self::Constant(_) | Self::Input(_) | Self::Lane | Self::Phi => Vec::new(),
            Self::Assume(a)
            | Self::Narrow(a)
            | Self::Unary(_, a)
            | Self::ToFloat(a)
            | Self::ToInt(a)
            | Self::Not(a)
            | Self::Lookup(_, a) => vec![a],
            Self::Int(_, a, b)
            | Self::Checked(_, a, b)
            | Self::Bit(a, b)
            | Self::Float(_, a, b)
            | Self::Math(_, a, b)
            | Self::Compare(_, a, b) => vec![a, b],
            Self::Select(a, b, c) | Self::Entry { list: a, offset: b, index: c, .. } => {
                vec![a, b, c]
            }
            Self::Call(_, ref arguments) => arguments.clone(),
        }
    }

    fn has_effect(&self) -> bool {
        matches!(self, Self::Checked(..) | Self::Narrow(_) | Self::Call(..))
    }
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub op: Op,
    pub kind: Kind,
    pub bounds: Bounds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub usize);

/// A jump, and the values that it gives to the label's phis, as `(phi, value)`.
#[derive(Clone, Debug)]
pub struct Edge {
    pub label: Label,
    pub moves: Vec<(Value, Value)>,
}

/// Each body ends in `Jump`, in `Bail`, or in a step that never finishes. Constants and inputs have
/// no `Define`.
#[derive(Clone, Debug)]
pub enum Step {
    Define(Value),
    When(Value, Vec<Step>),
    /// A jump to the label goes on after the body.
    Scope(Label, Vec<Step>),
    /// It is entered by this edge. One more edge, which ends the body, leads back to the start.
    Loop(usize, Vec<Step>),
    Jump(usize),
    BailIf(Value),
    Bail,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub values: Vec<Definition>,
    pub edges: Vec<Edge>,
    /// Unlike the other bodies, this one may run to its end, and so return `results`.
    pub body: Vec<Step>,
    pub results: Vec<Value>,
}

impl std::ops::Index<Value> for Program {
    type Output = Definition;

    fn index(&self, value: Value) -> &Definition {
        &self.values[value.0]
    }
}

impl Program {
    /// Removes what has no effect on the results, and returns the values that remain.
    pub fn prune(&mut self) -> Vec<Value> {
        let mut pending = self.results.clone();
        let mut sources = vec![Vec::new(); self.values.len()];
        visit(&self.body, &mut |step| match *step {
            Step::Define(value) if self[value].op.has_effect() => pending.push(value),
            Step::When(value, _) | Step::BailIf(value) => pending.push(value),
            Step::Loop(edge, _) | Step::Jump(edge) => {
                self.edges[edge].moves.iter().for_each(|(phi, from)| sources[phi.0].push(*from));
            }
            _ => {}
        });
        let mut is_live = vec![false; self.values.len()];
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut is_live[value.0], true) {
                pending.extend(self[value].op.operands());
                pending.append(&mut sources[value.0]);
            }
        }
        self.edges.iter_mut().for_each(|edge| edge.moves.retain(|(phi, _)| is_live[phi.0]));
        retain_live(&mut self.body, &is_live);
        (0..is_live.len()).filter(|&index| is_live[index]).map(Value).collect()
    }
}

/// Calls `look` for each step, nested ones included.
pub fn visit(body: &[Step], look: &mut impl FnMut(&Step)) {
    for step in body {
        look(step);
        if let Step::When(_, body) | Step::Scope(_, body) | Step::Loop(_, body) = step {
            visit(body, look);
        }
    }
}

fn retain_live(body: &mut Vec<Step>, is_live: &[bool]) {
    body.retain_mut(|step| match step {
        Step::Define(value) => is_live[value.0],
        Step::When(_, body) | Step::Scope(_, body) | Step::Loop(_, body) => {
            retain_live(body, is_live);
            true
        }
        Step::Jump(_) | Step::BailIf(_) | Step::Bail => true,
    });
}
