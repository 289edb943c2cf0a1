//! Arrays. Column heights, candidates and constant tables are read where they are, and a literal is
//! only its elements. The others are in the heap, except in vector code, which has only elements.

use tetris_sdk::{Piece, Turn};

use super::super::ir::{
    Bounds, Comparison, Header, Helper, IntOp, Kind, Op, Row, Value, sorting_network,
};
use super::super::table::TableRef;
use super::super::typed::{Family, Type, Typed};
use super::{Flow, Lowerer};

/// In vector code an array has no more elements than this, which allows a few more than the columns.
pub const MAX_ELEMENTS: i64 = 300;
/// Vector code sorts more elements than this with a loop.
const MAX_SORTED_INLINE: usize = 20;

impl Lowerer<'_, '_> {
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
                self.load_word(array.slots[0], Header::LENGTH, Bounds(0, Header::MAX_LENGTH))
            }
            _ => self.indexes(array).pop().expect("the last is the length"),
        }
    }

    /// Whether a part of a tuple is there.
    fn presence(&mut self, part: &Typed) -> Value {
        if part.ty != Type::Union || !part.may_be_absent() {
            return self.b.bool(part.ty != Type::Absent);
        }
        let absent = self.tag(&Type::Absent);
        self.b.compare_with(Comparison::Ne, part.slots[0], absent)
    }

    /// The index that each part of a tuple has if it is there, and then the tuple's length.
    pub(super) fn indexes(&mut self, tuple: &Typed) -> Vec<Value> {
        let (zero, one) = (self.b.int(0), self.b.int(1));
        let mut indexes = vec![zero];
        for part in &tuple.parts {
            let is_there = self.presence(part);
            let step = self.b.select(is_there, one, zero);
            indexes.push(self.b.arithmetic(IntOp::Add, indexes[indexes.len() - 1], step));
        }
        indexes
    }

    /// A negative index counts from the end.
    pub(super) fn checked_index(&mut self, array: &Typed, index: Value) -> Flow<Value> {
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

    /// An element at an index that is known to be within the array. It is borrowed.
    pub(super) fn element_within(&mut self, array: &Typed, index: Value) -> Flow {
        match &array.ty {
            Type::Heights => {
                let height = self.entry_at(array, Row::Heights, index);
                Ok(self.scalar(height))
            }
            Type::Candidates => Ok(Typed::new(Type::Candidate, &[array.slots[0], index])),
            Type::Cells => Ok(self.cell(array.slots[0], index)),
            Type::Table(table, depth) => Ok(self.table_element(table, *depth, array, index)),
            Type::Array(family) => self.load_element(array.slots[0], *family, index),
            _ if let Some(at) = self.b.known(index)
                && !array.parts.iter().any(Typed::may_be_absent) =>
            {
                array.parts.get(at as usize).cloned().map_or_else(|| self.bail(), Ok)
            }
            _ => {
                self.spend(array.size())?;
                let mut found: Option<Typed> = None;
                // The last part with this index is the one that is there.
                for (part, at) in array.parts.iter().zip(self.indexes(array)) {
                    let cases = Vec::from_iter(
                        part.cases().iter().filter(|it| it.ty != Type::Absent).cloned(),
                    );
                    if cases.is_empty() {
                        continue;
                    }
                    let part = if part.may_be_absent() {
                        Typed::union(part.slots[0], cases)
                    } else {
                        part.clone()
                    };
                    let is_here = self.b.compare(Comparison::Eq, index, at);
                    found = Some(
                        found.map_or(part.clone(), |found| self.select(is_here, &part, &found)),
                    );
                }
                found.map_or_else(|| self.bail(), Ok)
            }
        }
    }

    fn table_element(&mut self, of: &TableRef, depth: usize, array: &Typed, index: Value) -> Typed {
        let table = &of.0;
        let stride = table.stride(depth);
        let offset = self.b.arithmetic_with(IntOp::Mul, index, stride as i64);
        let at = self.b.arithmetic(IntOp::Add, array.slots[0], offset);
        if depth + 1 < table.lengths.len() {
            return Typed::new(Type::Table(of.clone(), depth + 1), &[at]);
        }
        let tag = self.b.lookup(&table.tags, Kind::Int, Bounds(0, 2), at);
        let mut cases = Vec::new();
        for &scalar in &table.types {
            let ty = &Type::from(scalar);
            if self.b.known(tag).is_none_or(|tag| tag == scalar as i64) {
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
        Typed::union(tag, cases)
    }

    fn element_address(&mut self, array: Value, stride: usize, index: Value) -> Value {
        let (data, bytes) =
            (self.load_word(array, Header::DATA, Bounds::I64), self.b.int(8 * stride as i64));
        let offset = self.b.define(Op::Int(IntOp::Mul, index, bytes), Kind::Int);
        self.b.define(Op::Int(IntOp::Add, data, offset), Kind::Int)
    }

    pub(super) fn load_element(&mut self, array: Value, family: Family, index: Value) -> Flow {
        let schema = self.inference.families.elements(family).clone();
        let address = self.element_address(array, schema.word_count(), index);
        self.load(address, 0, &schema)
    }

    pub(super) fn new_array(&mut self, family: Family, capacity: Value) -> Flow {
        self.require_scalar()?;
        let family = self.inference.families.root(family);
        let arguments = vec![self.b.int(family as i64), capacity];
        Ok(Typed::new(Type::Array(family), &[self.help(Helper::NewArray, arguments, Kind::Int)]))
    }

    /// Moves an element into an array of the heap, which has room for it.
    pub(super) fn store(&mut self, array: &Typed, index: Value, element: &Typed) -> Flow<()> {
        let Type::Array(family) = array.ty else { unreachable!("it is in the heap") };
        let element = self.without_drafts(element)?;
        self.inference.families.widen_elements(family, (&element).into());
        let schema = self.inference.families.elements(family).clone();
        let words = self.words(&element, &schema)?;
        self.counts.references += usize::from(schema.has_references());
        let address = self.element_address(array.slots[0], words.len(), index);
        words.into_iter().enumerate().for_each(|(at, word)| self.store_word(address, at, word));
        Ok(())
    }

    pub(super) fn push(&mut self, array: &Typed, element: &Typed) -> Flow<()> {
        let (header, length) = (array.slots[0], self.length(array));
        let (capacity, longer) = (
            self.load_word(header, Header::CAPACITY, Bounds::I64),
            self.b.arithmetic_with(IntOp::Add, length, 1),
        );
        let is_full = self.b.compare(Comparison::Gt, longer, capacity);
        self.branch(is_full, &mut |this, is_full| {
            if is_full {
                this.help(Helper::Reserve, vec![header, longer], Kind::Int);
            }
            Ok(Typed::unit())
        })?;
        self.store(array, length, element)?;
        self.store_word(header, Header::LENGTH, longer);
        Ok(())
    }

    /// The array, in the heap. Its elements are moved there.
    pub(super) fn in_family(&mut self, array: &Typed, family: Family) -> Flow {
        if let Type::Array(own) = array.ty {
            return Ok(Typed::new(Type::Array(self.inference.families.root(own)), &array.slots));
        }
        let (zero, length) = (self.b.int(0), self.length(array));
        let new = self.new_array(family, length)?;
        let mut fill = |this: &mut Self, at: Value, _| {
            let element = this.element_within(array, at)?;
            this.store(&new, at, &element).map(|()| Typed::unit())
        };
        if let Type::Tuple(count) = array.ty {
            for at in 0..count {
                let at = self.b.int(at as i64);
                fill(self, at, 0)?;
            }
        } else {
            self.counted((zero, length, 1), &mut fill)?;
        }
        self.store_word(new.slots[0], Header::LENGTH, length);
        Ok(new)
    }

    fn in_heap(&mut self, array: &Typed) -> Flow {
        let family = self.inference.family(self.site());
        self.in_family(array, family)
    }

    /// The parts of an array that has a tuple's form, or can be given it.
    fn parts(&mut self, array: &Typed) -> Flow<Option<Vec<Typed>>> {
        if let Type::Tuple(_) = array.ty {
            return Ok(Some(array.parts.clone()));
        }
        let length = self.length(array);
        let Some(length) =
            self.b.known(length).filter(|&it| self.is_vector() && it <= MAX_ELEMENTS)
        else {
            return Ok(None);
        };
        let element = |index| {
            let index = self.b.int(index);
            self.element_within(array, index)
        };
        (0..length).map(element).collect::<Flow<_>>().map(Some)
    }

    /// The array, with the element at an index within it replaced.
    pub(super) fn with_element(&mut self, array: &Typed, index: Value, element: &Typed) -> Flow {
        if let Some(at) = self.b.known(index)
            && let Some(mut parts) = self.parts(array)?
            && !parts.iter().any(Typed::may_be_absent)
        {
            parts[at as usize] = self.without_drafts(element)?;
            return Ok(Typed::tuple(parts));
        }
        let array = self.in_heap(array)?;
        self.store(&array, index, element).map(|()| array)
    }

    /// The array after one of the changes that the library builds on, or `None` for another method.
    /// `is_once` says that no loop repeats the change.
    pub(super) fn changed_array(
        &mut self,
        array: &Typed,
        name: &str,
        arguments: &[Typed],
        is_once: bool,
    ) -> Flow<Option<Typed>> {
        let numbers = match (name, arguments.len()) {
            ("push", 1) | ("sort", 0) => 0,
            ("pad", 2) | ("truncate", 1) => 1,
            ("move_element", 2) if self.frame.is_library => 2,
            _ => return Ok(None),
        };
        let numbers = arguments[..numbers]
            .iter()
            .map(|it| self.expect(Type::Int, it))
            .collect::<Flow<Vec<_>>>()?;
        if self.is_vector() {
            let parts = self.parts(array)?.filter(|_| is_once || name == "sort");
            let parts =
                parts.and_then(|parts| self.changed_parts(parts, name, &numbers, arguments.last()));
            self.counts.growth += 1;
            return parts.map_or_else(|| self.bail(), |parts| Ok(Some(Typed::tuple(parts))));
        }
        let array = self.in_heap(array)?;
        let (header, length) = (array.slots[0], self.length(&array));
        match name {
            "push" => self.push(&array, &arguments[0])?,
            "pad" => {
                let is_short = self.b.compare(Comparison::Lt, length, numbers[0]);
                self.branch(is_short, &mut |this, is_short| {
                    if is_short {
                        this.push(&array, &arguments[1])?;
                        this.help(Helper::Pad, vec![header, numbers[0]], Kind::Int);
                    }
                    Ok(Typed::unit())
                })?;
            }
            "truncate" => {
                let wanted = self.b.arithmetic_with(IntOp::Max, numbers[0], 0);
                let kept = self.b.arithmetic(IntOp::Min, wanted, length);
                self.store_word(header, Header::LENGTH, kept);
            }
            "move_element" => {
                _ = self.help(Helper::Move, vec![header, numbers[0], numbers[1]], Kind::Int)
            }
            _ => {
                let Type::Array(family) = array.ty else { unreachable!("it is in the heap") };
                let schema = self.inference.families.elements(family);
                if !(schema.0.is_empty() || schema.is(&Type::Int) || schema.is(&Type::Float)) {
                    return Ok(None);
                }
                let has_floats = self.b.bool(schema.is(&Type::Float));
                self.help(Helper::Sort, vec![header, has_floats], Kind::Int);
            }
        }
        Ok(Some(array))
    }

    /// The same changes in vector code. `None` if the result would not be a tuple.
    fn changed_parts(
        &mut self,
        mut parts: Vec<Typed>,
        name: &str,
        numbers: &[Value],
        element: Option<&Typed>,
    ) -> Option<Vec<Typed>> {
        let known = |number: &Value| {
            self.b.known(*number).filter(|&it| it <= MAX_ELEMENTS).map(|it| it.max(0) as usize)
        };
        let numbers = numbers.iter().map(known).collect::<Option<Vec<_>>>()?;
        match name {
            "push" if parts.len() < MAX_ELEMENTS as usize => parts.extend(element.cloned()),
            _ if parts.iter().any(Typed::may_be_absent) => return None,
            "pad" => parts.resize(parts.len().max(numbers[0]), element?.clone()),
            "truncate" => parts.truncate(numbers[0]),
            "move_element" if numbers.iter().all(|&at| at < parts.len()) => {
                let moved = parts.remove(numbers[0]);
                parts.insert(numbers[1], moved);
            }
            "sort" if parts.iter().all(|part| part.ty == Type::Int) => {
                let sorted = self.sorted(parts.iter().map(|part| part.slots[0]).collect());
                parts = sorted.into_iter().map(|item| self.scalar(item)).collect();
            }
            _ => return None,
        }
        Some(parts)
    }

    fn sorted(&mut self, mut items: Vec<Value>) -> Vec<Value> {
        if items.len() > MAX_SORTED_INLINE {
            let bounds = items
                .iter()
                .fold(self.b.bounds(items[0]), |all, &item| all.hull(self.b.bounds(item)));
            let sorted = self.b.bounded(Op::Sorted(items.clone()), Kind::Int, bounds);
            return (0..items.len())
                .map(|at| self.b.bounded(Op::Nth(sorted, at), Kind::Int, bounds))
                .collect();
        }
        for (low, high) in sorting_network(items.len()) {
            [items[low], items[high]] =
                [IntOp::Min, IntOp::Max].map(|op| self.b.arithmetic(op, items[low], items[high]));
        }
        items
    }

    /// A function whose first argument is an array, and which changes nothing.
    pub(super) fn array_function(&mut self, name: &str, arguments: &[Typed]) -> Flow {
        let value = match (name, arguments) {
            ("len", [array]) => self.length(array),
            ("is_empty", [array]) => {
                let length = self.length(array);
                self.b.compare_with(Comparison::Eq, length, 0)
            }
            ("contains", [_, _]) => return self.library_call(name, arguments),
            ("+", [_, other]) if other.ty.is_array() => {
                return self.library_call("concat", arguments);
            }
            _ => return self.no_function(name, arguments),
        };
        Ok(self.scalar(value))
    }
}
