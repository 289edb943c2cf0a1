//! Lays values out as the words of a schema, and moves those words to and from memory.

use super::super::ir::{Bounds, Comparison, Helper, Input, Kind, Op, Register, Value};
use super::super::schema::{Case, Schema, Word};
use super::super::typed::{Type, Typed};
use super::{Flow, Lowerer, Stop};

impl Lowerer<'_, '_> {
    pub(super) fn help(&mut self, helper: Helper, arguments: Vec<Value>, kind: Kind) -> Value {
        self.counts.allocations += usize::from(helper.allocates());
        self.b.define(Op::Call(helper, arguments), kind)
    }

    pub(super) fn tag(&mut self, ty: &Type) -> i64 {
        self.inference.tags.tag_in(self.b.width, ty)
    }

    fn fits(&self, value: &Typed, schema: &Schema) -> bool {
        value.cases().iter().all(|case| {
            let own =
                schema.0.iter().find(|own| self.inference.families.canonical(&own.ty) == case.ty);
            own.is_some_and(|own| {
                case.parts.iter().zip(&own.parts).all(|(part, schema)| self.fits(part, schema))
            })
        })
    }

    /// The same value, with only types that the schema has. The schema has been widened for it.
    pub(super) fn conform(&mut self, value: &Typed, schema: &Schema) -> Flow {
        if self.fits(value, schema) {
            return Ok(value.clone());
        }
        let conformed = self.each(value, &mut |this, value| {
            let Some(case) = schema.find(&value.ty).map(|index| &schema.0[index]) else {
                return this.boxed(value);
            };
            let parts = match &case.ty {
                Type::Array(family) => return this.in_family(value, *family),
                Type::Record(keys) => keys.iter().map(|key| value.field(key)).collect(),
                _ => value.parts.clone(),
            };
            let parts =
                parts.iter().zip(&case.parts).map(|(part, schema)| this.conform(part, schema));
            Ok(Typed::with_parts(case.ty.clone(), value.slots.clone(), parts.collect::<Flow<_>>()?))
        })?;
        // Converting a part can have widened the family that the schema was taken from.
        if self.fits(&conformed, schema) { Ok(conformed) } else { Err(Stop::Restart) }
    }

    /// The words of a value that conforms to the schema.
    pub(super) fn flatten(
        &mut self,
        value: Option<&Typed>,
        schema: &Schema,
        words: &mut Vec<Value>,
    ) {
        let tag = value.filter(|value| value.ty == Type::Union).map(|value| value.slots[0]);
        if schema.0.len() > 1 {
            let known = value.filter(|_| tag.is_none()).map_or(0, |value| self.tag(&value.ty));
            words.push(tag.unwrap_or_else(|| self.b.int(known)));
        }
        for case in &schema.0 {
            let (ty, start) = (self.inference.families.canonical(&case.ty), words.len());
            let found = value.and_then(|value| value.cases().iter().find(|it| it.ty == ty));
            for (index, &kind) in ty.slots().iter().enumerate() {
                words.push(found.map_or_else(|| self.b.filler(kind), |found| found.slots[index]));
            }
            for (index, part) in case.parts.iter().enumerate() {
                self.flatten(found.map(|found| &found.parts[index]), part, words);
            }
            if let Some(tag) = tag.filter(|_| found.is_some()) {
                self.disown(case, tag, &mut words[start..]);
            }
        }
    }

    /// Clears what a case owns unless the tag is its own, so that nothing copies it.
    fn disown(&mut self, case: &Case, tag: Value, words: &mut [Value]) {
        for (word, (_, kind)) in words.iter_mut().zip(case.words()) {
            if matches!(kind, Word::Array | Word::Boxed) {
                let own = self.tag(&self.inference.families.canonical(&case.ty));
                let (applies, none) =
                    (self.b.compare_with(Comparison::Eq, tag, own), self.b.int(0));
                *word = self.b.select(applies, *word, none);
            }
        }
    }

    pub(super) fn words(&mut self, value: &Typed, schema: &Schema) -> Flow<Vec<Value>> {
        let (value, mut words) = (self.conform(value, schema)?, Vec::new());
        self.flatten(Some(&value), schema, &mut words);
        Ok(words)
    }

    /// The value that these words hold. A schema without cases has held none, so nothing gets here.
    pub(super) fn assemble(
        &mut self,
        schema: &Schema,
        words: &mut dyn Iterator<Item = Value>,
    ) -> Flow {
        let tag = if schema.0.len() > 1 { words.next() } else { None };
        let mut cases = Vec::new();
        for Case { ty, parts } in &schema.0 {
            let slots = words.take(ty.slots().len()).collect();
            let parts = parts.iter().map(|part| self.assemble(part, words)).collect::<Flow<_>>()?;
            cases.push(Typed::with_parts(self.inference.families.canonical(ty), slots, parts));
        }
        match tag {
            Some(tag) => Ok(Typed::union(tag, cases)),
            None => cases.pop().map_or_else(|| self.bail(), Ok),
        }
    }

    pub(super) fn load_word(&mut self, address: Value, index: usize, bounds: Bounds) -> Value {
        self.b.bounded(Op::Load(address, index), Kind::Int, bounds)
    }

    pub(super) fn store_word(&mut self, address: Value, index: usize, word: Value) {
        self.b.define(Op::Store(address, index, word), Kind::Int);
    }

    pub(super) fn load(&mut self, address: Value, first: usize, schema: &Schema) -> Flow {
        let word = |((kind, _), index)| self.b.define(Op::Load(address, index), kind);
        let words: Vec<_> = schema.words().into_iter().zip(first..).map(word).collect();
        self.assemble(schema, &mut words.into_iter())
    }

    /// Values that follow each other in the registers.
    pub(super) fn registers<'v>(
        &mut self,
        mut first: usize,
        schemas: impl IntoIterator<Item = &'v Schema>,
    ) -> Flow<Vec<Typed>> {
        let (address, end) = (self.input(Input::Registers), first + Register::MAX_WORDS);
        let load = |schema: &Schema| {
            first += schema.word_count();
            if first > end {
                Err(Stop::TooLarge)
            } else {
                self.load(address, first - schema.word_count(), schema)
            }
        };
        schemas.into_iter().map(load).collect()
    }

    pub(super) fn set_registers(&mut self, first: usize, words: &[Value]) -> Flow<()> {
        if words.len() > Register::MAX_WORDS {
            return Err(Stop::TooLarge);
        }
        let address = self.input(Input::Registers);
        words.iter().zip(first..).for_each(|(&word, index)| self.store_word(address, index, word));
        Ok(())
    }

    /// Converting a value can use the registers, so all are converted before any is stored.
    pub(super) fn put_in_registers<'v>(
        &mut self,
        first: usize,
        values: &[Typed],
        schemas: impl IntoIterator<Item = &'v Schema>,
    ) -> Flow<()> {
        let words = values.iter().zip(schemas).map(|(value, schema)| self.words(value, schema));
        let words = words.collect::<Flow<Vec<_>>>()?.concat();
        self.set_registers(first, &words)
    }
}
