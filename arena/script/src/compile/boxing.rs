//! Converts between the words of generated code and Rhai's values.

use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use rhai::{Array, Dynamic, FnPtr, ImmutableString, Map};
use tetris_sdk::{Falling, Piece, PieceIndex, Position, Setup, Shape, Turn};

use super::heap::MAX_NESTING;
use super::inference::Inference;
use super::runtime::Runtime;
use super::schema::{Case, MAX_FIELDS, Schema, Word};
use super::table;
use super::typed::{Closure, Type};
use crate::board::ScriptBoard;
use crate::game::{self, Moment, ScriptCandidate, ScriptGame};

/// A longer array is expected to change its length.
const MAX_TUPLE: usize = 4;

pub struct Converter<'a> {
    pub runtime: &'a mut Runtime,
    pub inference: &'a mut Inference,
}

/// The type of a value that has no parts, unless it must be boxed.
fn leaf_type(value: &Dynamic, setup: &Setup) -> Option<Type> {
    let is_of_game = |board: &ScriptBoard| board.size() == (setup.width(), setup.height());
    let has_shape = |shape: &Shape| {
        setup.pieces().iter().any(|it| Turn::ALL.iter().any(|&turns| it.shape(turns) == shape))
    };
    Some(match value {
        _ if let Some((scalar, _)) = table::scalar(value) => scalar.into(),
        _ if value.is_unit() => Type::Unit,
        _ if let Ok(text) = value.as_immutable_string_ref() => Type::Text(text.clone()),
        _ if value.is::<Position>() => Type::Position,
        _ if value.is::<Falling>() => Type::Falling,
        _ if value.is::<Setup>() => Type::Setup,
        _ if value.is::<Range<i64>>() => Type::Range { is_inclusive: false },
        _ if value.read_lock::<RangeInclusive<i64>>().is_some_and(|it| *it.end() < i64::MAX) => {
            Type::Range { is_inclusive: true }
        }
        _ if value.read_lock::<Piece>().is_some_and(|it| setup.pieces().contains(&it)) => {
            Type::Piece
        }
        _ if value.read_lock::<Shape>().is_some_and(|it| has_shape(&it)) => Type::Shape,
        _ if value.read_lock::<ScriptBoard>().is_some_and(|it| is_of_game(&it)) => Type::Board,
        _ if value.read_lock::<ScriptCandidate>().is_some_and(|it| is_of_game(it.after())) => {
            Type::Candidate
        }
        _ => {
            let pointer = value.read_lock::<FnPtr>().filter(|it| !it.is_curried())?.clone();
            Type::Closure(Rc::new(Closure { pointer, captured: Vec::new(), cells: 0 }))
        }
    })
}

/// The type and the slots of a value that has no parts, and that needs no memory.
pub fn immediate(value: &Dynamic, setup: &Setup) -> Option<(Type, Vec<i64>)> {
    let ty = leaf_type(value, setup)?;
    let pair = |at: Position| vec![at.row.into(), at.column.into()];
    let slots = match ty {
        Type::Bool | Type::Int | Type::Float => vec![table::scalar(value)?.1],
        Type::Position => pair(value.clone_cast()),
        Type::Falling => {
            let Falling { turns, position } = value.clone_cast();
            [vec![turns.get() as i64], pair(position)].concat()
        }
        Type::Range { is_inclusive: false } => {
            value.read_lock::<Range<i64>>().map(|it| vec![it.start, it.end])?
        }
        Type::Range { .. } => {
            value.read_lock::<RangeInclusive<i64>>().map(|it| vec![*it.start(), it.end() + 1])?
        }
        Type::Piece => {
            let piece = value.clone_cast::<Piece>();
            vec![setup.pieces().iter().position(|it| *it == piece)? as i64]
        }
        Type::Shape => {
            let (shape, all) = (value.clone_cast::<Shape>(), setup.pieces().iter());
            vec![
                all.flat_map(|it| Turn::ALL.map(|turns| it.shape(turns)))
                    .position(|it| *it == shape)? as i64,
            ]
        }
        Type::Board | Type::Candidate => return None,
        _ => Vec::new(),
    };
    Some((ty, slots))
}

/// A schema that holds this value. With `keeps_text`, each string is a case of its own, as suits a
/// mode; otherwise strings are boxed.
pub fn schema_of(
    value: &Dynamic,
    setup: &Setup,
    inference: &mut Inference,
    keeps_text: bool,
) -> Schema {
    let mut parts = |values: &mut dyn Iterator<Item = &Dynamic>| -> Vec<_> {
        values.map(|it| schema_of(it, setup, inference, keeps_text)).collect()
    };
    let is_record =
        |map: &Map| map.len() <= MAX_FIELDS && map.keys().all(|key| rhai::is_valid_identifier(key));
    if let Ok(array) = value.as_array_ref() {
        let mut parts = parts(&mut array.iter());
        if parts.len() <= MAX_TUPLE {
            return Schema(vec![Case { ty: Type::Tuple(parts.len()), parts }]);
        }
        let family = inference.families.add();
        parts.dedup();
        parts.into_iter().for_each(|part| inference.families.widen_elements(family, part));
        return Type::Array(family).into();
    }
    if let Some(map) = value.as_map_ref().ok().filter(|map| is_record(map)) {
        let ty = Type::Record(map.keys().map(|key| key.as_str().into()).collect());
        return Schema(vec![Case { ty, parts: parts(&mut map.values()) }]);
    }
    leaf_type(value, setup)
        .filter(|_| keeps_text || !value.is_string())
        .unwrap_or(Type::Boxed)
        .into()
}

impl Converter<'_> {
    fn tag(&mut self, ty: &Type) -> i64 {
        self.inference.tags.tag(&self.inference.families.canonical(ty))
    }

    /// Takes a value's words from the front of `words`. The inner `None` stands for a value that is
    /// absent, and the outer for one that is nested too deeply.
    pub fn read(
        &mut self,
        schema: &Schema,
        words: &mut &[i64],
        moment: &Moment,
        depth: usize,
    ) -> Option<Option<Dynamic>> {
        if let [Case { ty: ty @ (Type::Int | Type::Text(_) | Type::Boxed), .. }] = &schema.0[..] {
            // Strings are mostly made of these, so they take the shortest way.
            return Some(Some(match ty {
                Type::Text(text) => text.clone().into(),
                Type::Int => (*words.split_off_first()?).into(),
                _ => self.runtime.heap.boxed(*words.split_off_first()?).clone(),
            }));
        }
        let tag = if schema.0.len() > 1 { words.split_off_first().copied() } else { None };
        let mut found = None;
        for case in &schema.0 {
            if tag.is_some_and(|tag| tag != self.tag(&case.ty)) {
                *words = &words[case.word_count()..];
            } else if case.ty != Type::Absent {
                found = Some(self.read_case(case, words, moment, depth)?);
            }
        }
        (depth < MAX_NESTING).then_some(found)
    }

    fn read_case(
        &mut self,
        case: &Case,
        words: &mut &[i64],
        moment: &Moment,
        depth: usize,
    ) -> Option<Dynamic> {
        let slots = words.split_off(..case.ty.slots().len()).filter(|_| depth < MAX_NESTING)?;
        let parts = case.parts.iter().map(|part| self.read(part, words, moment, depth + 1));
        let parts = parts.collect::<Option<Vec<_>>>()?;
        let position = |slots: &[i64]| Position::new(slots[0] as i32, slots[1] as i32);
        Some(match &case.ty {
            Type::Unit => Dynamic::UNIT,
            Type::Bool => (slots[0] != 0).into(),
            Type::Int => slots[0].into(),
            Type::Float => f64::from_bits(slots[0] as u64).into(),
            Type::Text(text) => text.clone().into(),
            Type::Boxed => self.runtime.heap.boxed(slots[0]).clone(),
            Type::Tuple(_) => Dynamic::from_array(parts.into_iter().flatten().collect()),
            Type::Record(keys) => {
                let field =
                    |(key, part): (&ImmutableString, Option<_>)| Some((key.as_str().into(), part?));
                Dynamic::from_map(keys.iter().zip(parts).filter_map(field).collect())
            }
            Type::Array(family) => {
                let schema = self.inference.families.elements(*family).clone();
                let mut words = &self.runtime.heap.elements(slots[0]).0.to_vec()[..];
                let elements = 0..self.runtime.heap.length(slots[0]);
                Dynamic::from_array(
                    elements
                        .map(|_| self.read(&schema, &mut words, moment, depth + 1)?)
                        .collect::<Option<_>>()?,
                )
            }
            Type::Table(table, depth) => table.0.to_dynamic(*depth, slots[0] as usize),
            Type::Board | Type::Draft => Dynamic::from(self.board(slots[0], slots[1])?),
            Type::Heights => self.board(slots[0], slots[1])?.heights().into(),
            Type::Candidate => {
                Dynamic::from(self.candidates(slots[0], slots[1]..slots[1] + 1)?.pop()?)
            }
            Type::Candidates => self
                .candidates(slots[0], 0..slots[1])?
                .into_iter()
                .map(Dynamic::from)
                .collect::<Array>()
                .into(),
            Type::Piece => Dynamic::from(self.runtime.setup.pieces()[slots[0] as usize]),
            Type::Shape => Dynamic::from(self.runtime.shape(slots[0])),
            Type::Cells => crate::board::cells(&mut self.runtime.shape(slots[0])).into(),
            Type::Position => Dynamic::from(position(slots)),
            Type::Falling => Dynamic::from(Falling {
                turns: Turn::ALL[slots[0] as usize],
                position: position(&slots[1..]),
            }),
            Type::Setup => Dynamic::from(self.runtime.setup.clone()),
            Type::Game => {
                let board = self.runtime.heap.list(self.runtime.game_board).board.clone();
                ScriptGame::value(&self.runtime.setup, ScriptBoard::new(board), moment.clone())
            }
            Type::Range { is_inclusive: false } => Dynamic::from(slots[0]..slots[1]),
            Type::Range { .. } => Dynamic::from(slots[0]..=slots[1] - 1),
            Type::Closure(closure) => {
                // A change to these copies would be lost, so it must be an error.
                let mut pointer = closure.pointer.clone();
                pointer.extend(
                    parts.into_iter().flatten().map(|it| it.into_read_only().into_shared()),
                );
                pointer.into()
            }
            Type::Absent | Type::Union | Type::Cell(_) | Type::Stepped(_) => return None,
        })
    }

    fn board(&self, address: i64, index: i64) -> Option<ScriptBoard> {
        let list = self.runtime.heap.list(self.runtime.heap.list_at(address)?);
        match list.piece {
            Some(_) => Some(self.candidates(address, index..index + 1)?.pop()?.after().clone()),
            None => Some(ScriptBoard::with_features(list.board.clone(), list.features)),
        }
    }

    fn candidates(&self, address: i64, indexes: Range<i64>) -> Option<Vec<ScriptCandidate>> {
        let list = self.runtime.heap.list(self.runtime.heap.list_at(address)?);
        let (before, piece) = (ScriptBoard::new(list.board.clone()), list.piece?);
        let candidate = |index| {
            game::candidate(&before, list.candidate(&self.runtime.setup, piece, index as usize))
        };
        Some(indexes.map(candidate).collect())
    }

    /// Appends the words of a value, which may be absent. `None` if the schema cannot hold it.
    pub fn write(
        &mut self,
        schema: &Schema,
        value: Option<&Dynamic>,
        words: &mut Vec<i64>,
    ) -> Option<()> {
        if let ([case], Some(value)) = (&schema.0[..], value) {
            match table::scalar(value) {
                Some((scalar, bits)) => {
                    return (case.ty == scalar.into()).then(|| words.push(bits));
                }
                None if value.is_unit() => return (case.ty == Type::Unit).then_some(()),
                None if case.ty == Type::Boxed => return self.write_case(case, value, words),
                None => {}
            }
        }
        let start = words.len();
        let ty = match value {
            None => Some(Type::Absent),
            Some(value) if let Ok(array) = value.as_array_ref() => Some(Type::Tuple(array.len())),
            Some(value) if let Ok(map) = value.as_map_ref() => (map.len() <= MAX_FIELDS)
                .then(|| Type::Record(map.keys().map(|key| key.as_str().into()).collect())),
            Some(value) => leaf_type(value, &self.runtime.setup),
        };
        let may_box = ty.as_ref().is_none_or(|ty| !ty.is_scalar() && *ty != Type::Absent);
        let choices =
            [ty.and_then(|ty| schema.find(&ty)), schema.find(&Type::Boxed).filter(|_| may_box)];
        choices.into_iter().flatten().find_map(|chosen| {
            words.truncate(start);
            if schema.0.len() > 1 {
                words.push(self.tag(&schema.0[chosen].ty));
            }
            for (index, case) in schema.0.iter().enumerate() {
                match value {
                    Some(value) if index == chosen => self.write_case(case, value, words)?,
                    _ => {
                        let filler = |(_, word)| {
                            if word == Word::List { self.runtime.heap.list(0).address() } else { 0 }
                        };
                        words.extend(case.words().into_iter().map(filler));
                    }
                }
            }
            Some(())
        })
    }

    fn write_case(&mut self, case: &Case, value: &Dynamic, words: &mut Vec<i64>) -> Option<()> {
        match &case.ty {
            Type::Boxed => words.push(self.runtime.heap.new_box(value.flatten_clone())?),
            Type::Tuple(_) => {
                let array = value.as_array_ref().ok()?;
                case.parts
                    .iter()
                    .zip(array.iter())
                    .try_for_each(|(part, it)| self.write(part, Some(it), words))?;
            }
            Type::Record(keys) => {
                let map = value.as_map_ref().ok()?;
                case.parts
                    .iter()
                    .zip(keys.iter())
                    .try_for_each(|(part, key)| self.write(part, map.get(key.as_str()), words))?;
            }
            Type::Array(family) => {
                let (items, schema) =
                    (value.as_array_ref().ok()?, self.inference.families.elements(*family).clone());
                let (array, mut element) =
                    (self.runtime.heap.new_array(*family, items.len() as i64)?, Vec::new());
                for item in items.iter() {
                    element.clear();
                    self.write(&schema, Some(item), &mut element)?;
                    self.runtime.heap.push(array, &element)?;
                }
                words.push(array);
            }
            Type::Board => {
                let (board, id) = (value.read_lock::<ScriptBoard>()?, self.runtime.new_list()?);
                let list = &mut self.runtime.heap.lists()[id];
                list.board.clone_from(board.cells());
                list.may_have_full_rows = true;
                list.fill_single(self.runtime.demand.boards, Some(*board.features()));
                words.extend([list.address(), 0]);
            }
            Type::Candidate => {
                let found = value.read_lock::<ScriptCandidate>()?;
                let (candidate, pieces) = (*found.get(), self.runtime.setup.pieces());
                let piece = pieces
                    .iter()
                    .position(|it| *it.shape(candidate.placement.turns) == candidate.shape);
                words.extend([
                    self.runtime.list_of(found.before(), PieceIndex::new(piece?)?, &[candidate])?,
                    0,
                ]);
            }
            _ => words.extend(immediate(value, &self.runtime.setup)?.1),
        }
        Some(())
    }
}
