//! A script's value as the compiler knows it: a type, and the machine values that hold it.

use std::rc::Rc;

use rhai::{FnPtr, ImmutableString};

use super::builder::{Builder, Width};
use super::ir::{Kind, Value};
use super::table::{Scalar, TableRef};

/// A place in the script, together with the calls that lead to it.
pub type Site = u64;
/// The arrays that can meet in one variable. Their elements have the same layout.
pub type Family = usize;

#[derive(Clone, Debug)]
pub struct Closure {
    pub pointer: FnPtr,
    /// Where each captured variable was declared. `None` for a constant.
    pub captured: Vec<Option<Site>>,
    /// How many of them are in cells. An earlier pass may have known of fewer.
    pub cells: usize,
}

impl PartialEq for Closure {
    fn eq(&self, other: &Self) -> bool {
        (self.pointer.fn_name(), &self.captured, self.cells)
            == (other.pointer.fn_name(), &other.captured, other.cells)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// A field that a map lacks, or in a vector program an element that was not pushed.
    Absent,
    Unit,
    Bool,
    Int,
    Float,
    /// A list, and an index in it.
    Board,
    Candidate,
    /// A board that one variable owns and changes in place.
    Draft,
    /// The column heights of such a board.
    Heights,
    /// A whole list, and its length.
    Candidates,
    /// The number of a piece, and four times that plus the turns.
    Piece,
    Shape,
    /// The cells of such a shape.
    Cells,
    /// A row and a column.
    Position,
    /// Turns, a row and a column.
    Falling,
    Game,
    Setup,
    Text(ImmutableString),
    /// From the first slot up to the second, without it; and the same by this step.
    Range {
        is_inclusive: bool,
    },
    Stepped(i64),
    /// An array of this length, whose elements are the parts.
    Tuple(usize),
    /// A map with these keys, whose values are the parts.
    Record(Rc<[ImmutableString]>),
    /// A constant table, after this many indexes. The slot is where the rest of it starts.
    Table(TableRef, usize),
    /// An array in the heap. Only one value owns it.
    Array(Family),
    /// A variable that closures share: an array of one element.
    Cell(Family),
    /// The parts are what it captures.
    Closure(Rc<Closure>),
    /// One of the parts. The slot is the tag of its type.
    Union,
    /// A value that only Rhai can work with. It is never `()`, a boolean or a number.
    Boxed,
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Bool => Self::Bool,
            Scalar::Int => Self::Int,
            Scalar::Float => Self::Float,
        }
    }
}

impl Type {
    pub fn slots(&self) -> &'static [Kind] {
        match self {
            Self::Absent | Self::Unit | Self::Game | Self::Setup => &[],
            Self::Text(_) | Self::Tuple(_) | Self::Record(_) | Self::Closure(_) => &[],
            Self::Bool => &[Kind::Bool],
            Self::Float => &[Kind::Float],
            Self::Int | Self::Piece | Self::Shape | Self::Cells | Self::Union => &[Kind::Int],
            Self::Table(..) | Self::Array(_) | Self::Cell(_) | Self::Boxed => &[Kind::Int],
            Self::Falling => &[Kind::Int; 3],
            Self::Board | Self::Draft | Self::Candidate | Self::Heights | Self::Candidates => {
                &[Kind::List, Kind::Int]
            }
            Self::Position | Self::Range { .. } | Self::Stepped(_) => &[Kind::Int, Kind::Int],
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int | Self::Float)
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Unit | Self::Bool | Self::Int | Self::Float)
    }

    pub fn is_array(&self) -> bool {
        use Type::*;
        matches!(self, Heights | Candidates | Cells | Tuple(_) | Table(..) | Array(_))
    }

    /// Whether `type_of` gives its [name](Self::name).
    pub fn has_rhais_name(&self) -> bool {
        !matches!(self, Self::Range { .. } | Self::Stepped(_) | Self::Boxed)
    }

    /// Its name in a message.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Absent | Self::Unit => "()",
            Self::Bool => "bool",
            Self::Int => "i64",
            Self::Float => "f64",
            Self::Board | Self::Draft => "Board",
            Self::Falling => "Falling",
            Self::Candidate => "Candidate",
            Self::Piece => "Piece",
            Self::Shape => "Shape",
            Self::Position => "Position",
            Self::Game => "Game",
            Self::Setup => "Setup",
            Self::Text(_) => "string",
            Self::Range { .. } | Self::Stepped(_) => "range",
            Self::Record(_) => "map",
            Self::Closure(_) => "Fn",
            Self::Heights | Self::Candidates | Self::Cells => "array",
            Self::Tuple(_) | Self::Table(..) | Self::Array(_) => "array",
            Self::Union | Self::Cell(_) | Self::Boxed => "value",
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Node {
    pub ty: Type,
    pub slots: Vec<Value>,
    pub parts: Vec<Typed>,
}

#[derive(Clone, Debug)]
pub struct Typed {
    node: Rc<Node>,
    size: usize,
    /// Rhai marks the value of `global::NAME` or `Move::Left` as constant, and the mark stays on it
    /// until `let` or `=` stores it. A parameter or a loop's variable that gets it cannot be changed.
    pub may_be_read_only: bool,
}

impl std::ops::Deref for Typed {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.node
    }
}

impl PartialEq for Typed {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.node, &other.node) || self.node == other.node
    }
}

impl Typed {
    pub fn new(ty: Type, slots: &[Value]) -> Self {
        Self::with_parts(ty, slots.to_vec(), Vec::new())
    }

    pub fn with_parts(ty: Type, slots: Vec<Value>, parts: Vec<Self>) -> Self {
        let size = parts.iter().fold(1, |size: usize, part| size.saturating_add(part.size()));
        let may_be_read_only = parts.iter().any(|part| part.may_be_read_only);
        Self { node: Rc::new(Node { ty, slots, parts }), size, may_be_read_only }
    }

    pub fn unit() -> Self {
        Self::new(Type::Unit, &[])
    }

    pub fn tuple(parts: Vec<Self>) -> Self {
        Self::with_parts(Type::Tuple(parts.len()), Vec::new(), parts)
    }

    /// How many values it is made of, itself included.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn writable(self) -> Self {
        if !self.may_be_read_only {
            return self;
        }
        let parts = self.parts.iter().cloned().map(Self::writable).collect();
        Self::with_parts(self.ty.clone(), self.slots.clone(), parts)
    }

    /// What it can be at run time.
    pub fn cases(&self) -> &[Self] {
        if self.ty == Type::Union { &self.parts } else { std::slice::from_ref(self) }
    }

    pub fn record(fields: impl IntoIterator<Item = (ImmutableString, Self)>) -> Self {
        let mut fields = Vec::from_iter(fields);
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        let (keys, parts): (Vec<_>, _) = fields.into_iter().unzip();
        Self::with_parts(Type::Record(keys.into()), Vec::new(), parts)
    }

    /// Those of a map.
    pub fn fields(&self) -> impl Iterator<Item = (ImmutableString, Self)> {
        let keys = if let Type::Record(keys) = &self.ty { &keys[..] } else { &[] };
        keys.iter().cloned().zip(self.parts.iter().cloned())
    }

    pub fn field(&self, name: &str) -> Self {
        let found = self.fields().find(|(key, _)| key == name);
        found.map_or_else(|| Self::new(Type::Absent, &[]), |(_, part)| part)
    }

    /// One of the cases, as the tag says.
    pub fn union(tag: Value, mut cases: Vec<Self>) -> Self {
        if cases.len() == 1 {
            cases.remove(0)
        } else {
            Self::with_parts(Type::Union, vec![tag], cases)
        }
    }

    pub fn may_be_absent(&self) -> bool {
        self.cases().iter().any(|case| case.ty == Type::Absent)
    }

    /// Whether it owns something that is changed in place, which a second holder must copy.
    pub fn owns_memory(&self) -> bool {
        match self.ty {
            Type::Array(_) | Type::Boxed | Type::Draft => true,
            Type::Closure(_) => false,
            _ => self.parts.iter().any(Self::owns_memory),
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.node, &other.node)
    }

    /// Calls `look` for each slot, with the type that has it.
    pub fn visit(&self, look: &mut impl FnMut(&Type, Value)) {
        self.slots.iter().for_each(|&slot| look(&self.ty, slot));
        self.parts.iter().for_each(|part| part.visit(look));
    }
}

/// Numbers the types, for the tags of unions.
#[derive(Clone)]
pub struct Tags(Vec<Type>);

/// The tags of a table's elements are those of their types.
impl Default for Tags {
    fn default() -> Self {
        Self([Scalar::Bool, Scalar::Int, Scalar::Float].map(Type::from).into())
    }
}

/// Makes one slot of a merged value from that slot of each input that has it.
pub type MergeSlot<'a> = dyn FnMut(&mut Builder, Kind, &[Option<Value>]) -> Value + 'a;

impl Tags {
    pub fn tag(&mut self, ty: &Type) -> i64 {
        self.0.iter().position(|known| known == ty).unwrap_or_else(|| {
            self.0.push(ty.clone());
            self.0.len() - 1
        }) as i64
    }

    /// In a vector program, arrays of all lengths are one case, and the shorter ones are padded.
    pub fn tag_in(&mut self, width: Width, ty: &Type) -> i64 {
        let is_padded = width == Width::Narrow && matches!(ty, Type::Tuple(_));
        self.tag(if is_padded { &Type::Tuple(0) } else { ty })
    }

    /// A value that can hold any of the inputs. Cases keep the order in which they first appear.
    /// With `may_share`, a part that all inputs have in common is not passed to `slot`.
    pub fn merge(
        &mut self,
        builder: &mut Builder,
        inputs: &[Option<&Typed>],
        may_share: bool,
        slot: &mut MergeSlot,
    ) -> Typed {
        if let Some(first) = inputs[0].filter(|_| may_share)
            && inputs.iter().all(|input| input.is_some_and(|input| input.is_same(first)))
        {
            let may_be_read_only = inputs.iter().flatten().any(|it| it.may_be_read_only);
            return Typed { may_be_read_only, ..first.clone() };
        }
        let mut groups: Vec<(i64, Vec<Option<&Typed>>)> = Vec::new();
        for (index, input) in inputs.iter().enumerate() {
            for case in input.map_or(&[][..], Typed::cases) {
                let tag = self.tag_in(builder.width, &case.ty);
                let group = groups.iter().position(|group| group.0 == tag).unwrap_or_else(|| {
                    groups.push((tag, vec![None; inputs.len()]));
                    groups.len() - 1
                });
                groups[group].1[index] = Some(case);
            }
        }
        let (mut cases, absent) = (Vec::new(), Typed::new(Type::Absent, &[]));
        for (_, found) in groups {
            let longest = found.iter().flatten().max_by_key(|case| case.parts.len());
            let Node { ty, parts, .. } = &***longest.expect("a group has a member");
            let slots = ty.slots().iter().enumerate().map(|(index, &kind)| {
                let each = found.iter().map(|case| case.map(|case| case.slots[index]));
                slot(builder, kind, &each.collect::<Vec<_>>())
            });
            let slots = slots.collect();
            let parts = (0..parts.len()).map(|index| {
                let each =
                    found.iter().map(|case| case.map(|it| it.parts.get(index).unwrap_or(&absent)));
                self.merge(builder, &each.collect::<Vec<_>>(), may_share, slot)
            });
            let mut case = Typed::with_parts(ty.clone(), slots, parts.collect());
            case.may_be_read_only |= found.iter().flatten().any(|it| it.may_be_read_only);
            cases.push(case);
        }
        if cases.len() == 1 {
            return cases.remove(0);
        }
        let mut tag = |input: &Typed| match input.ty {
            Type::Union => input.slots[0],
            _ => builder.int(self.tag_in(builder.width, &input.ty)),
        };
        let tags: Vec<_> = inputs.iter().map(|input| input.map(&mut tag)).collect();
        Typed::union(slot(builder, Kind::Int, &tags), cases)
    }
}
