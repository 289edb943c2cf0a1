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
    /// 1 for a candidate that the pilot reaches only by a route of its own.
    Slides,
    /// A row for every 32 cells of each column. Bit 0 of the first is on the floor.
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
    IsNewPiece,
    /// The turns of the falling piece, or the shape that a homework function is given.
    Shape,
    /// The position of that piece or shape.
    Row,
    Column,
    /// The address of the [`Register`]s.
    Registers,
}

impl Input {
    pub const COUNT: usize = Self::Registers as usize + 1;
}

/// The indexes of the words that generated code and the runtime share.
pub struct Register;

impl Register {
    /// How many objects the heap has.
    pub const OBJECTS: usize = 0;
    /// One more than the index of the reason for bailing out, or 0 after a failed check.
    pub const REASON: usize = 1;
    /// The arguments and then the results of a function or of a fallback.
    pub const TRANSFER: usize = 2;
    /// The fields of `this` that change.
    pub const STATE: usize = Self::TRANSFER + Self::MAX_WORDS;
    pub const MAX_WORDS: usize = 4096;
}

/// The indexes of the words in an array's header. An array is the address of its header.
pub struct Header;

impl Header {
    pub const DATA: usize = 0;
    pub const LENGTH: usize = 1;
    pub const CAPACITY: usize = 2;
    pub const WORDS: usize = 3;
    /// The interpreter can fail from here on, so a longer array is left to it.
    pub const MAX_LENGTH: i64 = 1 << 19;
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

/// Work that generated code leaves to the runtime. Arguments and results are 64-bit words. A board
/// is two words: the id of a list, and an index in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Helper {
    /// `(board, shape, row, column)`. This helper and the next five return a new list.
    After,
    /// `(board)`.
    CollapseRows,
    CopyBoard,
    /// A copy whose numbers are not filled in, for `Set` and `AddPiece` to change.
    Draft,
    /// `()`.
    NewBoard,
    /// `(board, piece)`.
    Candidates,
    /// `(board, piece, family)`. It returns an array.
    Reachable,
    /// `(draft, row, column, filled)`.
    Set,
    /// `(draft, shape, row, column)`.
    AddPiece,
    /// `(board, row, column)`.
    IsFilled,
    /// `(board, shape, row, column)`.
    LandingRow,
    Fits,
    IsLegalPosition,
    /// `(base, exponent)`. It returns `i64::MIN` if the power is an error.
    Power,
    /// `(family, capacity)`.
    NewArray,
    /// `(array)`, with all that its elements own.
    CopyArray,
    /// `(box)`.
    CopyBox,
    /// `(array, capacity)`.
    Reserve,
    /// `(array, length)`. It repeats the last element.
    Pad,
    /// `(array, from, to)`. It moves one element, and shifts those between.
    Move,
    /// `(array, has_floats)`.
    Sort,
    /// `(kind of word, word)`. The next collection keeps what the word refers to.
    Keep,
    /// `(first)`. It frees the objects from this one on that are not kept, and returns the number
    /// of objects at which to collect again.
    Collect,
    /// `(index, depth)`. These take their arguments from the registers, and leave their results there.
    Function,
    Fallback,
}

impl Helper {
    pub fn allocates(self) -> bool {
        use Helper::*;
        matches!(self, After | CollapseRows | CopyBoard | Draft | NewBoard | Candidates | Reachable)
            || matches!(self, NewArray | CopyArray | CopyBox | Pad | Function | Fallback)
    }

    /// These return 0 if they fail, and the program must then bail out.
    pub fn can_fail(self) -> bool {
        self.allocates() || matches!(self, Self::Reserve | Self::Sort)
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
    /// The word with this index at an address, and `(address, index, value)`.
    Load(Value, usize),
    Store(Value, usize, Value),
    /// In a vector program, these integers in ascending order, and one of them.
    Sorted(Vec<Value>),
    Nth(Value, usize),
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
            | Self::Load(a, _)
            | Self::Nth(a, _)
            | Self::Lookup(_, a) => vec![a],
            Self::Int(_, a, b)
            | Self::Checked(_, a, b)
            | Self::Bit(a, b)
            | Self::Float(_, a, b)
            | Self::Math(_, a, b)
            | Self::Store(a, _, b)
            | Self::Compare(_, a, b) => vec![a, b],
            Self::Select(a, b, c) | Self::Entry { list: a, offset: b, index: c, .. } => {
                vec![a, b, c]
            }
            Self::Call(_, ref arguments) | Self::Sorted(ref arguments) => arguments.clone(),
        }
    }

    fn has_effect(&self) -> bool {
        matches!(self, Self::Checked(..) | Self::Narrow(_) | Self::Call(..) | Self::Store(..))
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

/// The exchanges of Batcher's odd-even merge sort. They do not depend on the values.
pub fn sorting_network(length: usize) -> Vec<(usize, usize)> {
    let (mut pairs, mut run) = (Vec::new(), 1);
    while run < length {
        for gap in (0..=run.ilog2()).rev().map(|power| 1 << power) {
            let starts = (gap % run..length - gap).step_by(2 * gap);
            let lows = starts.flat_map(|start| start..(start + gap).min(length - gap));
            let is_within_merge = |low: &usize| low / (2 * run) == (low + gap) / (2 * run);
            pairs.extend(lows.filter(is_within_merge).map(|low| (low, low + gap)));
        }
        run *= 2;
    }
    pairs
}
