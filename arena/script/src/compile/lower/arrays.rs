//! Arrays. Column heights, candidates and constant tables are read where they are, and an array of
//! known length is only its elements. The runtime holds the others.

use tetris_sdk::{Piece, Turn};

use super::super::ir::{Bounds, Comparison, Helper, IntOp, Kind, Op, Value};
use super::super::typed::{TableRef, Type, Typed};
use super::{Flow, Lowerer};
use crate::compile::ir::Row;

/// An array of known length grows no longer than this before the runtime takes it over.
const MAX_TUPLE: usize = 64;

impl Lowerer<'_> {
    pub(super) fn length(&mut self, array: &Typed) -> Value {
        match &array.ty {
            Type::Heights => self.b.int(self.setup.width() as i64),
            Type::Candidates => array.slots[1],
            Type::Cells => {
                let count = |piece: &Piece| piece.shape(Turn::NONE).cells().count();
                let pieces = self.setup.pieces();
                match pieces.iter().all(|piece| count(piece) == count(&pieces[0])) {
                    true => self.b.int(count(&pieces[0]) as i64),
                    false => self.of_shape(array.slots[0], |shape| shape.cells().count()),
                }
            }
            Type::Table(table, depth) => self.b.int(table.0.lengths[*depth] as i64),
            Type::Array(_) => {
                let length = Op::Call(Helper::Length, array.slots.clone());
                self.b.bounded(length, Kind::Int, Bounds(0, Bounds::I32.1))
            }
            _ => self.b.int(array.parts.len() as i64),
        }
    }

    /// `container[index]`.
    pub(super) fn element(&mut self, container: &Typed, index: &Typed) -> Flow {
        match (&container.ty, &index.ty) {
            (ty, Type::Int) if ty.is_array() => {
                let index = self.checked_index(container, index.slots[0])?;
                self.element_within(container, index)
            }
            (Type::Record(_), Type::Text(key)) => self.property(container, key),
            (Type::Unit, _) | (_, Type::Unit | Type::Float) => self.bail(),
            (Type::Opaque, _) => self.unsupported(
                "this constant is not compiled; a large table must hold only numbers, \
                in rows of equal length",
            ),
            (container, index) => self.unsupported(format!(
                "indexing a {} with a {} is not compiled; index an array with an integer",
                container.name(),
                index.name()
            )),
        }
    }

    /// A negative index counts from the end.
    fn checked_index(&mut self, array: &Typed, index: Value) -> Flow<Value> {
        let length = self.length(array);
        let longest = self.b.bounds(length).1;
        if longest <= 0 {
            return self.bail();
        }
        let index = self.b.require(index, Bounds(-longest, longest - 1));
        let is_negative = self.b.compare_with(Comparison::Lt, index, 0);
        let from_end = self.b.arithmetic(IntOp::Add, index, length);
        let index = self.b.select(is_negative, from_end, index);
        if self.b.known(length).is_some() {
            return Ok(self.b.clamp(index, Bounds(0, longest - 1)));
        }
        let is_past_end = self.b.compare(Comparison::Ge, index, length);
        self.b.bail_if(is_past_end);
        Ok(self.b.require(index, Bounds(0, longest - 1)))
    }

    /// An element at an index that is known to be within the array.
    pub(super) fn element_within(&mut self, array: &Typed, index: Value) -> Flow {
        match &array.ty {
            Type::Heights => {
                let height = self.entry_at(array, Row::Heights, index);
                Ok(self.scalar(height))
            }
            Type::Candidates => Ok(Typed::new(Type::Candidate, &[array.slots[0], index])),
            Type::Cells => Ok(self.cell(array.slots[0], index)),
            Type::Table(table, depth) => Ok(self.table_element(table, *depth, array, index)),
            Type::Array(types) => self.stored_element(array.slots[0], *types, index),
            _ => {
                self.spend(array.size())?;
                let Some(mut found) = array.parts.last().cloned() else { return self.bail() };
                for (at, part) in array.parts.iter().enumerate().rev().skip(1) {
                    let is_here = self.b.compare_with(Comparison::Eq, index, at as i64);
                    found = match self.b.known(is_here) {
                        Some(0) => found,
                        Some(_) => part.clone(),
                        None => self.select(is_here, part, &found),
                    };
                }
                Ok(found)
            }
        }
    }

    fn table_element(&mut self, of: &TableRef, depth: usize, array: &Typed, index: Value) -> Typed {
        let table = &of.0;
        let stride = table.lengths[depth + 1..].iter().product::<usize>();
        let offset = self.b.arithmetic_with(IntOp::Mul, index, stride as i64);
        let at = self.b.arithmetic(IntOp::Add, array.slots[0], offset);
        if depth + 1 < table.lengths.len() {
            return Typed::new(Type::Table(of.clone(), depth + 1), &[at]);
        }
        let tag = self.b.lookup(&table.tags, Kind::Int, Bounds(1, 3), at);
        let mut cases = Vec::new();
        for ty in &table.types {
            if self.b.known(tag).is_none_or(|tag| tag == self.tags.tag(ty)) {
                let bits = if *ty == Type::Float { &table.floats } else { &table.integers };
                let bounds = if *ty == Type::Int { table.bounds } else { Bounds::I64 };
                let slot = match ty {
                    Type::Bool => {
                        let number = self.b.lookup(bits, Kind::Int, table.bounds, at);
                        self.b.compare_with(Comparison::Ne, number, 0)
                    }
                    _ => self.b.lookup(bits, ty.slots()[0], bounds, at),
                };
                cases.push(Typed::new(ty.clone(), &[slot]));
            }
        }
        union(tag, cases)
    }

    fn stored_element(&mut self, array: Value, types: u16, index: Value) -> Flow {
        let types = (0..Type::ELEMENTS.len()).filter(|tag| types >> tag & 1 == 1);
        let types: Vec<_> = types.map(|tag| Type::ELEMENTS[tag].clone()).collect();
        let word = |this: &mut Self, word: usize, kind: Kind| {
            let word = this.b.int(word as i64);
            this.b.define(Op::Call(Helper::Element, vec![array, index, word]), kind)
        };
        let tag = if types.len() > 1 { word(self, 0, Kind::Int) } else { index };
        let cases = types.iter().map(|ty| Typed::new(ty.clone(), &[])).collect::<Vec<_>>();
        if cases.is_empty() {
            return self.bail();
        }
        // Slots are read only for the type that the element has: those of a board are an address.
        self.each(&union(tag, cases), &mut |this, case| {
            let slots = case.ty.slots().iter().zip(1..).map(|(&kind, at)| word(this, at, kind));
            Ok(Typed::new(case.ty.clone(), &slots.collect::<Vec<_>>()))
        })
    }

    fn allocate(&mut self, helper: Helper, arguments: Vec<Value>) -> Value {
        self.b.define(Op::Call(helper, arguments), Kind::Int)
    }

    /// The value for a second holder: Rhai copies arrays.
    pub(super) fn copied(&mut self, value: &Typed) -> Flow {
        if !value.holds_runtime_array() {
            return Ok(value.clone());
        }
        self.each(value, &mut |this, value| {
            if let Type::Array(_) = value.ty {
                let copy = this.allocate(Helper::CopyArray, value.slots.clone());
                return Ok(Typed::new(value.ty.clone(), &[copy]));
            }
            let parts = value.parts.iter().map(|part| this.copied(part)).collect::<Flow<_>>()?;
            Ok(Typed::with_parts(value.ty.clone(), value.slots.clone(), parts))
        })
    }

    /// The elements of a short array of known length.
    fn elements(&mut self, array: &Typed) -> Flow<Option<Vec<Typed>>> {
        if let Type::Tuple(_) = array.ty {
            return Ok(Some(array.parts.clone()));
        }
        let length = self.length(array);
        let Some(length) = self.b.known(length).filter(|&it| it <= MAX_TUPLE as i64) else {
            return Ok(None);
        };
        let element = |index| {
            let index = self.b.int(index);
            self.element_within(array, index)
        };
        (0..length).map(element).collect::<Flow<_>>().map(Some)
    }

    fn in_runtime(&mut self, array: &Typed) -> Flow {
        if let Type::Array(_) = array.ty {
            return Ok(array.clone());
        }
        let Some(elements) = self.elements(array)? else {
            return self.unsupported(
                "changing a copy of this array is not compiled; \
                start from `[]`, and `push` the elements that you need",
            );
        };
        let new = self.allocate(Helper::NewArray, Vec::new());
        elements.iter().zip(0..).try_fold(Typed::new(Type::Array(0), &[new]), |array, (it, at)| {
            let at = self.b.int(at);
            self.store(Helper::Store, &array, at, it)
        })
    }

    /// Stores or pads. Returns the array, with a type that allows for the new element.
    fn store(&mut self, helper: Helper, array: &Typed, at: Value, element: &Typed) -> Flow {
        let Type::Array(mut types) = array.ty else { unreachable!("it is in the runtime") };
        self.each(element, &mut |this, element| {
            let Some(tag) = Type::ELEMENTS.iter().position(|ty| *ty == element.ty) else {
                return this.unsupported(format!(
                    "an array that changes in a loop cannot hold a {} in compiled code; \
                    use one flat array of numbers for each part",
                    element.ty.name()
                ));
            };
            types |= 1 << tag;
            this.stored_lists += usize::from(element.ty.slots().contains(&Kind::List));
            let mut arguments = vec![array.slots[0], at, this.b.int(tag as i64)];
            arguments.extend(&element.slots);
            this.allocate(helper, arguments);
            Ok(Typed::unit())
        })?;
        Ok(Typed::new(Type::Array(types), &array.slots))
    }

    /// The array, with one element replaced.
    pub(super) fn with_element(
        &mut self,
        array: &Typed,
        index: Value,
        new: &mut dyn FnMut(&mut Self, &Typed) -> Flow,
    ) -> Flow {
        let index = self.checked_index(array, index)?;
        if let Some(at) = self.b.known(index)
            && let Some(mut elements) = self.elements(array)?
        {
            elements[at as usize] = new(self, &elements[at as usize])?;
            return Ok(Typed::tuple(elements));
        }
        let array = self.in_runtime(array)?;
        let old = self.element_within(&array, index)?;
        let element = new(self, &old)?;
        self.store(Helper::Store, &array, index, &element)
    }

    /// The array after `push` or `pad`. Its length can stay a part of its type only if no loop
    /// repeats the change.
    pub(super) fn changed_array(&mut self, name: &str, all: &[Typed], is_once: bool) -> Flow {
        let (array, length, element) = match (name, all) {
            ("push", [array, element]) => (array, None, element),
            ("pad", [array, length, element]) if length.ty == Type::Int => {
                (array, Some(length.slots[0]), element)
            }
            _ => return self.no_function(name, all),
        };
        if is_once && let Some(mut elements) = self.elements(array)? {
            let pushed = Some(elements.len() as i64 + 1);
            let wanted = length.map_or(pushed, |length| self.b.known(length));
            if let Some(wanted) = wanted.filter(|&wanted| wanted <= MAX_TUPLE as i64) {
                for _ in elements.len() as i64..wanted {
                    elements.push(self.copied(element)?);
                }
                return Ok(Typed::tuple(elements));
            }
        }
        let array = self.in_runtime(array)?;
        match length {
            Some(length) => self.store(Helper::Pad, &array, length, element),
            None => {
                let end = self.length(&array);
                self.store(Helper::Store, &array, end, element)
            }
        }
    }

    pub(super) fn array_function(&mut self, name: &str, arguments: &[Typed]) -> Flow {
        let value = match (name, arguments) {
            ("len", [array]) => self.length(array),
            ("is_empty", [array]) => {
                let length = self.length(array);
                self.b.compare_with(Comparison::Eq, length, 0)
            }
            ("contains", [array, wanted]) if wanted.ty.is_number() => {
                let Some(elements) = self.elements(array)? else {
                    return self.no_function(name, arguments);
                };
                let mut is_found = self.b.bool(false);
                for element in elements {
                    let is_here = self.builtin("==", &[wanted.clone(), element])?;
                    is_found = self.b.logic(IntOp::Or, is_found, is_here.slots[0]);
                }
                is_found
            }
            _ => return self.no_function(name, arguments),
        };
        Ok(self.scalar(value))
    }
}

fn union(tag: Value, mut cases: Vec<Typed>) -> Typed {
    if cases.len() == 1 {
        cases.remove(0)
    } else {
        Typed::with_parts(Type::Union, vec![tag], cases)
    }
}
