//! The types that a place in memory can hold, and their layout as 64-bit words.

use std::collections::BTreeSet;

use rhai::ImmutableString;

use super::ir::Kind;
use super::typed::{Family, Type, Typed};

/// Past these limits a value is boxed, so that widening always ends.
const MAX_DEPTH: usize = 6;
const MAX_CASES: usize = 32;
const MAX_RECORD_CASES: usize = 4;
pub const MAX_FIELDS: usize = 40;

/// The words are a tag, if there are several cases, and then those of every case. The words of the
/// cases that do not apply own nothing. A schema without cases has held no value yet.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema(pub Vec<Case>);

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub ty: Type,
    pub parts: Vec<Schema>,
}

/// What a word holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Plain,
    List,
    Array,
    /// An array that copies share.
    Cell,
    Boxed,
}

impl Word {
    pub const ALL: [Self; 5] = [Self::Plain, Self::List, Self::Array, Self::Cell, Self::Boxed];

    /// For a slot of this type.
    pub fn new(ty: &Type, kind: Kind) -> Self {
        match ty {
            Type::Array(_) => Self::Array,
            Type::Cell(_) => Self::Cell,
            Type::Boxed => Self::Boxed,
            _ if kind == Kind::List => Self::List,
            _ => Self::Plain,
        }
    }
}

impl From<Type> for Schema {
    fn from(ty: Type) -> Self {
        Self(vec![Case { ty, parts: Vec::new() }])
    }
}

impl From<&Typed> for Schema {
    fn from(value: &Typed) -> Self {
        let case = |it: &Typed| Case {
            ty: it.ty.clone(),
            parts: it.parts.iter().map(Self::from).collect(),
        };
        Self(value.cases().iter().map(case).collect())
    }
}

impl Schema {
    pub fn words(&self) -> Vec<(Kind, Word)> {
        let tag = (self.0.len() > 1).then_some((Kind::Int, Word::Plain));
        tag.into_iter().chain(self.0.iter().flat_map(Case::words)).collect()
    }

    pub fn word_count(&self) -> usize {
        usize::from(self.0.len() > 1) + self.0.iter().map(Case::word_count).sum::<usize>()
    }

    pub fn has_references(&self) -> bool {
        self.words().iter().any(|word| word.1 != Word::Plain)
    }

    /// The index of the case that holds a value of this type without boxing it.
    pub fn find(&self, ty: &Type) -> Option<usize> {
        self.0.iter().position(|case| case.ty == *ty).or_else(|| {
            self.0.iter().position(|case| match (&case.ty, ty) {
                (Type::Array(_), ty) => ty.is_array(),
                (Type::Record(all), Type::Record(keys)) => keys.iter().all(|key| all.contains(key)),
                _ => false,
            })
        })
    }

    pub fn is(&self, ty: &Type) -> bool {
        matches!(&self.0[..], [only] if only.ty == *ty)
    }
}

impl Case {
    pub fn words(&self) -> Vec<(Kind, Word)> {
        let own = self.ty.slots().iter().map(|&kind| (kind, Word::new(&self.ty, kind)));
        own.chain(self.parts.iter().flat_map(Schema::words)).collect()
    }

    pub fn word_count(&self) -> usize {
        self.ty.slots().len() + self.parts.iter().map(Schema::word_count).sum::<usize>()
    }

    fn field(&self, key: &ImmutableString) -> Schema {
        let Type::Record(keys) = &self.ty else { unreachable!("it is a map") };
        let found = keys.iter().position(|it| it == key);
        found.map_or_else(|| Type::Absent.into(), |at| self.parts[at].clone())
    }

    /// What the elements of an array can be.
    fn elements(&self) -> Vec<Schema> {
        match &self.ty {
            Type::Heights => vec![Type::Int.into()],
            Type::Candidates => vec![Type::Candidate.into()],
            Type::Cells => vec![Type::Position.into()],
            Type::Table(table, depth) if depth + 1 < table.0.lengths.len() => {
                vec![Type::Table(table.clone(), depth + 1).into()]
            }
            Type::Table(table, _) => {
                table.0.types.iter().map(|&it| Type::from(it).into()).collect()
            }
            _ => self.parts.clone(),
        }
    }
}

/// The schema of the elements of each family of arrays. Families that meet become one.
#[derive(Clone, Default)]
pub struct Families {
    parents: Vec<Family>,
    elements: Vec<Schema>,
    pending: Vec<(Family, Schema)>,
    /// Whether a family has been widened or joined to another since this was cleared.
    pub has_changed: bool,
}

impl Families {
    pub fn add(&mut self) -> Family {
        self.parents.push(self.parents.len());
        self.elements.push(Schema::default());
        self.parents.len() - 1
    }

    pub fn count(&self) -> usize {
        self.parents.len()
    }

    /// The one number that stands for all families that have met this one.
    pub fn root(&self, mut family: Family) -> Family {
        while self.parents[family] != family {
            family = self.parents[family];
        }
        family
    }

    pub fn canonical(&self, ty: &Type) -> Type {
        match *ty {
            Type::Array(family) => Type::Array(self.root(family)),
            _ => ty.clone(),
        }
    }

    pub fn elements(&self, family: Family) -> &Schema {
        &self.elements[self.root(family)]
    }

    /// Whether a value of the schema can hold, at any depth, a type that passes the test.
    pub fn reaches(&self, schema: &Schema, test: fn(&Type) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![schema], BTreeSet::new());
        while let Some(schema) = pending.pop() {
            for case in &schema.0 {
                match case.ty {
                    ref ty if test(ty) => return true,
                    Type::Array(family) if seen.insert(self.root(family)) => {
                        pending.push(self.elements(family))
                    }
                    _ => pending.extend(&case.parts),
                }
            }
        }
        false
    }

    /// Makes the schema hold the other's values too. Returns whether that changed it.
    pub fn widen(&mut self, schema: &mut Schema, other: &Schema) -> bool {
        let before = schema.clone();
        self.widen_at(schema, other, 0);
        self.settle();
        *schema != before
    }

    pub fn widen_elements(&mut self, family: Family, other: Schema) {
        self.pending.push((family, other));
        self.settle();
    }

    fn settle(&mut self) {
        while let Some((family, other)) = self.pending.pop() {
            let family = self.root(family);
            let mut schema = self.elements[family].clone();
            self.widen_at(&mut schema, &other, 0);
            if self.root(family) != family {
                self.pending.push((family, schema));
            } else if schema != self.elements[family] {
                (self.elements[family], self.has_changed) = (schema, true);
            }
        }
    }

    fn widen_at(&mut self, schema: &mut Schema, other: &Schema, depth: usize) {
        for case in &other.0 {
            let partner = schema.find(&case.ty).or_else(|| {
                schema.0.iter().position(|own| match (&own.ty, &case.ty) {
                    (Type::Record(a), Type::Record(b)) => {
                        let shared = a.iter().filter(|key| b.contains(key)).count();
                        (shared > 0 || a.is_empty()) && a.len() + b.len() - shared <= MAX_FIELDS
                    }
                    (a, b) => a.is_array() && b.is_array(),
                })
            });
            let is_record = |it: &&Case| matches!(it.ty, Type::Record(_));
            let has_room = schema.0.len() < MAX_CASES
                && (case.parts.is_empty() || depth < MAX_DEPTH)
                && (!is_record(&case)
                    || schema.0.iter().filter(is_record).count() < MAX_RECORD_CASES);
            let own = match partner {
                Some(partner) => &mut schema.0[partner],
                None if has_room
                    || case.ty.is_scalar()
                    || matches!(case.ty, Type::Absent | Type::Boxed) =>
                {
                    let parts = vec![Schema::default(); case.parts.len()];
                    schema.0.push_mut(Case { ty: case.ty.clone(), parts })
                }
                None => {
                    self.widen_at(schema, &Type::Boxed.into(), depth);
                    continue;
                }
            };
            self.widen_case(own, case, depth);
        }
    }

    fn widen_case(&mut self, own: &mut Case, other: &Case, depth: usize) {
        if let (Type::Record(a), Type::Record(b)) = (&own.ty, &other.ty) {
            let keys = BTreeSet::from_iter(a.iter().chain(b.iter()).cloned());
            let mut parts: Vec<_> = keys.iter().map(|key| own.field(key)).collect();
            for (part, key) in parts.iter_mut().zip(&keys) {
                self.widen_at(part, &other.field(key), depth + 1);
            }
            *own = Case { ty: Type::Record(keys.into_iter().collect()), parts };
        } else if own.ty == other.ty {
            for (part, other) in own.parts.iter_mut().zip(&other.parts) {
                self.widen_at(part, other, depth + 1);
            }
        } else {
            let family = match (&own.ty, &other.ty) {
                (&Type::Array(a), &Type::Array(b)) => return self.join(a, b),
                (&Type::Array(family), _) | (_, &Type::Array(family)) => family,
                _ => self.add(),
            };
            let elements = own.elements().into_iter().chain(other.elements());
            self.pending.extend(elements.map(|element| (family, element)));
            *own = Case { ty: Type::Array(family), parts: Vec::new() };
        }
    }

    fn join(&mut self, a: Family, b: Family) {
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            let (kept, joined) = (a.min(b), a.max(b));
            (self.parents[joined], self.has_changed) = (kept, true);
            self.pending.push((kept, std::mem::take(&mut self.elements[joined])));
        }
    }
}
