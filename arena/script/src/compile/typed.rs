//! A script's value as the compiler knows it: a type, and the machine values that hold it.

use std::rc::Rc;

use rhai::{Dynamic, ImmutableString};

use super::builder::Builder;
use super::ir::{Bounds, Kind, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Unit,
    Bool,
    Int,
    Float,
    /// A list, and an index in it.
    Board,
    Candidate,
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
    Game,
    Setup,
    Text(ImmutableString),
    /// From the first slot up to the second, without it; and the same by this step.
    Range,
    Stepped(i64),
    /// An array of this length, whose elements are the parts.
    Tuple(usize),
    /// A map with these keys, whose values are the parts.
    Record(Rc<[ImmutableString]>),
    /// A constant table, after this many indexes. The slot is where the rest of it starts.
    Table(TableRef, usize),
    /// An array in the runtime, with a bit for each of [`Type::ELEMENTS`] that it may hold. Only
    /// one value refers to it.
    Array(u16),
    /// A closure with this function. The parts are what it captures.
    Closure(ImmutableString),
    /// One of the parts. The slot is the tag of its type.
    Union,
    /// A constant that compiled code can pass around, but not use.
    Opaque,
}

impl Type {
    /// What a runtime array can hold. The tag of each is its index here.
    pub const ELEMENTS: [Self; 9] = [
        Self::Unit,
        Self::Bool,
        Self::Int,
        Self::Float,
        Self::Board,
        Self::Candidate,
        Self::Piece,
        Self::Shape,
        Self::Position,
    ];

    pub fn slots(&self) -> &'static [Kind] {
        match self {
            Self::Unit | Self::Game | Self::Setup | Self::Opaque => &[],
            Self::Text(_) | Self::Tuple(_) | Self::Record(_) | Self::Closure(_) => &[],
            Self::Bool => &[Kind::Bool],
            Self::Float => &[Kind::Float],
            Self::Int | Self::Piece | Self::Shape | Self::Cells | Self::Union => &[Kind::Int],
            Self::Table(..) | Self::Array(_) => &[Kind::Int],
            Self::Board | Self::Candidate | Self::Heights | Self::Candidates => {
                &[Kind::List, Kind::Int]
            }
            Self::Position | Self::Range | Self::Stepped(_) => &[Kind::Int, Kind::Int],
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int | Self::Float)
    }

    pub fn is_array(&self) -> bool {
        use Type::*;
        matches!(self, Heights | Candidates | Cells | Tuple(_) | Table(..) | Array(_))
    }

    /// Whether `type_of` gives its [name](Self::name).
    pub fn has_rhais_name(&self) -> bool {
        !matches!(self, Self::Range | Self::Stepped(_) | Self::Union | Self::Opaque)
    }

    /// Its name in a message.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Unit => "()",
            Self::Bool => "bool",
            Self::Int => "i64",
            Self::Float => "f64",
            Self::Board => "Board",
            Self::Candidate => "Candidate",
            Self::Piece => "Piece",
            Self::Shape => "Shape",
            Self::Position => "Position",
            Self::Game => "Game",
            Self::Setup => "Setup",
            Self::Text(_) => "string",
            Self::Range | Self::Stepped(_) => "range",
            Self::Record(_) => "map",
            Self::Closure(_) => "Fn",
            Self::Heights | Self::Candidates | Self::Cells => "array",
            Self::Tuple(_) | Self::Table(..) | Self::Array(_) => "array",
            Self::Union | Self::Opaque => "constant",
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

    pub fn holds_runtime_array(&self) -> bool {
        matches!(self.ty, Type::Array(_)) || self.parts.iter().any(Self::holds_runtime_array)
    }

    /// Calls `look` for each slot, with the type that has it.
    pub fn visit(&self, look: &mut impl FnMut(&Type, Value)) {
        self.slots.iter().for_each(|&slot| look(&self.ty, slot));
        self.parts.iter().for_each(|part| part.visit(look));
    }
}

/// Numbers the types, for the tags of unions.
pub struct Tags(Vec<Type>);

/// Makes one slot of a merged value from that slot of each input that has it.
pub type MergeSlot<'a> = dyn FnMut(&mut Builder, Kind, &[Option<Value>]) -> Value + 'a;

impl Tags {
    pub fn new() -> Self {
        Self(Type::ELEMENTS.into())
    }

    pub fn tag(&mut self, ty: &Type) -> i64 {
        self.0.iter().position(|known| known == ty).unwrap_or_else(|| {
            self.0.push(ty.clone());
            self.0.len() - 1
        }) as i64
    }

    /// A value that can hold any of the inputs. Cases keep the order in which they first appear.
    pub fn merge(
        &mut self,
        builder: &mut Builder,
        inputs: &[Option<&Typed>],
        slot: &mut MergeSlot,
    ) -> Typed {
        let mut types: Vec<&Node> = Vec::new();
        for case in inputs.iter().flatten().flat_map(|input| input.cases()) {
            if types.iter().all(|known| known.ty != case.ty) {
                types.push(case);
            }
        }
        let mut cases = Vec::new();
        for Node { ty, parts, .. } in types {
            let of_type = |input: &'_ Typed| input.cases().iter().find(|it| it.ty == *ty).cloned();
            let found: Vec<_> = inputs.iter().map(|input| input.and_then(of_type)).collect();
            let slots = ty.slots().iter().enumerate().map(|(index, &kind)| {
                let each = found.iter().map(|case| case.as_ref().map(|case| case.slots[index]));
                slot(builder, kind, &each.collect::<Vec<_>>())
            });
            let slots = slots.collect();
            let parts = (0..parts.len()).map(|index| {
                let each = found.iter().map(|case| case.as_ref().map(|case| &case.parts[index]));
                self.merge(builder, &each.collect::<Vec<_>>(), slot)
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
            _ => builder.int(self.tag(&input.ty)),
        };
        let tags: Vec<_> = inputs.iter().map(|input| input.map(&mut tag)).collect();
        Typed::with_parts(Type::Union, vec![slot(builder, Kind::Int, &tags)], cases)
    }
}

/// A constant array of numbers or booleans, or a rectangular array of such arrays.
#[derive(Debug, PartialEq)]
pub struct Table {
    pub lengths: Vec<usize>,
    /// The index in [`Type::ELEMENTS`] of each element's type, and those that occur.
    pub tags: Rc<[i64]>,
    pub types: Vec<Type>,
    /// Each has 0 in the places of the other. Booleans count as integers.
    pub floats: Rc<[i64]>,
    pub integers: Rc<[i64]>,
    pub bounds: Bounds,
}

#[derive(Clone, Debug)]
pub struct TableRef(pub Rc<Table>);

impl PartialEq for TableRef {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Table {
    const MAX_DIMENSIONS: usize = 8;

    pub fn from_array(array: &[Dynamic]) -> Option<Self> {
        let (mut lengths, mut elements) = (Vec::new(), Vec::new());
        flatten(array, 0, &mut lengths, &mut elements)?;
        if elements.len() != lengths.iter().product::<usize>() {
            return None;
        }
        let tag = |ty: &Type| Type::ELEMENTS.iter().position(|known| known == ty);
        let occurs = |ty: &Type| elements.iter().any(|(found, _)| found == ty);
        let bits = |of_floats: bool| -> Rc<[i64]> {
            let pick =
                |(ty, bits): &(Type, i64)| i64::from((*ty == Type::Float) == of_floats) * bits;
            elements.iter().map(pick).collect()
        };
        let integers = bits(false);
        Some(Self {
            lengths,
            tags: elements.iter().map(|(ty, _)| Some(tag(ty)? as i64)).collect::<Option<_>>()?,
            types: Type::ELEMENTS.into_iter().filter(occurs).collect(),
            floats: bits(true),
            bounds: integers.iter().map(|&it| Bounds(it, it)).reduce(Bounds::hull)?,
            integers,
        })
    }
}

fn flatten(
    array: &[Dynamic],
    depth: usize,
    lengths: &mut Vec<usize>,
    elements: &mut Vec<(Type, i64)>,
) -> Option<()> {
    if depth == lengths.len() && elements.is_empty() && depth < Table::MAX_DIMENSIONS {
        lengths.push(array.len());
    }
    if array.is_empty() || lengths.get(depth) != Some(&array.len()) {
        return None;
    }
    for element in array {
        match element.as_array_ref() {
            Ok(inner) => flatten(&inner, depth + 1, lengths, elements)?,
            Err(_) if depth + 1 == lengths.len() => elements.push(scalar(element)?),
            Err(_) => return None,
        }
    }
    Some(())
}

/// The type and the bits of a number or a boolean.
pub fn scalar(value: &Dynamic) -> Option<(Type, i64)> {
    let int = value.as_int().map(|number| (Type::Int, number));
    let float = || value.as_float().map(|number| (Type::Float, number.to_bits() as i64));
    let bool = || value.as_bool().map(|truth| (Type::Bool, truth.into()));
    int.or_else(|_| float()).or_else(|_| bool()).ok()
}
