//! Lets Rhai evaluate one operation that generated code has no instructions for.

use std::time::Instant;

use rhai::{Dynamic, Expr, Position, Scope, StmtBlock};

use super::boxing::{self, Converter};
use super::inference::Inference;
use super::ir::Register;
use super::runtime::Runtime;
use super::schema::Schema;
use super::strings::Shortcut;
use super::table;
use super::typed::{Site, Type};
use crate::game::Moment;
use crate::instance::Instance;
use crate::{engine, nesting};

/// After this many new types of result, a fallback's other results stay boxed.
const MAX_SURPRISES: usize = 4;

pub struct Fallback {
    /// Rhai code. Its operands are the variables `a0`, `a1` and so on.
    pub code: String,
    pub operands: Vec<Schema>,
    /// That of its value, and that of `a0` afterwards if this is wanted.
    pub results: Vec<Schema>,
    pub site: Site,
    pub position: Position,
    /// What is evaluated, for the author.
    pub what: String,
}

/// The fallbacks of a script, and the types that it was compiled with.
pub struct Fallbacks {
    /// Each with its shortcut, and with its code once that has been parsed.
    all: Vec<(Fallback, Option<Shortcut>, Option<Expr>)>,
    pub inference: Inference,
    /// The results that did not fit the last fallback's schemas.
    surprise: Option<(Site, Vec<Dynamic>)>,
    evaluations: u32,
    /// Scratch space.
    operands: Vec<Dynamic>,
    text: String,
    words: Vec<i64>,
}

impl Fallbacks {
    pub fn new(all: Vec<Fallback>, inference: Inference, may_take_shortcuts: bool) -> Self {
        let prepare = |fallback: Fallback| {
            let shortcut = Shortcut::find(&fallback.code).filter(|_| may_take_shortcuts);
            (fallback, shortcut, None)
        };
        let all = all.into_iter().map(prepare).collect();
        Self {
            all,
            inference,
            surprise: None,
            evaluations: 0,
            operands: Vec::new(),
            text: String::new(),
            words: Vec::new(),
        }
    }

    /// `None` after an error, or a result of a type that the code was not made for.
    pub fn evaluate(
        &mut self,
        index: usize,
        level: usize,
        runtime: &mut Runtime,
        script: &mut Instance,
        moment: &Moment,
    ) -> Option<()> {
        let (fallback, shortcut, parsed) = &mut self.all[index];
        let count: usize = fallback.operands.iter().map(Schema::word_count).sum();
        self.words.clear();
        self.words.extend(&runtime.heap.registers[Register::TRANSFER..][..count]);
        let (mut converter, mut words) =
            (Converter { runtime, inference: &mut self.inference }, &self.words[..]);
        // A boxed first operand is lent, and may be changed in place.
        let is_lent = fallback.operands.first().is_some_and(|it| it.is(&Type::Boxed));
        let lent = if is_lent { words.split_off_first().copied() } else { None };
        self.operands.clear();
        self.operands.resize(is_lent.into(), Dynamic::UNIT);
        let start = shortcut.is_none().then(Instant::now);
        for schema in &fallback.operands[is_lent.into()..] {
            self.operands.push(converter.read(schema, &mut words, moment, 0)??);
        }
        if let Some(handle) = lent {
            self.operands[0] = converter.runtime.heap.boxed(handle).take();
        }
        let quick = shortcut
            .filter(|_| script.allowance.has_room())
            .and_then(|it| it.apply(&mut self.operands, &mut self.text));
        let value = quick.or_else(|| {
            let start = start.unwrap_or_else(Instant::now);
            let value = interpret(&fallback.code, parsed, &mut self.operands, script, level);
            script.profile.add(fallback.position, &fallback.what, start.elapsed());
            value
        })?;
        let first = self.operands.first_mut().map(Dynamic::take).unwrap_or_default();
        self.evaluations = (self.evaluations + 1) % nesting::INTERVAL;
        // Some in a row are inspected, because one turn of a loop may have several.
        if self.evaluations < 8 && [&value, &first].into_iter().any(nesting::is_nested_too_deeply) {
            return None;
        }
        let results = match lent {
            Some(_) if first.is_unit() || table::scalar(&first).is_some() => return None,
            Some(handle) => [value, std::mem::replace(converter.runtime.heap.boxed(handle), first)],
            None => [value, first],
        };
        self.words.clear();
        let mut pairs = fallback.results.iter().zip(&results);
        if pairs
            .try_for_each(|(schema, value)| converter.write(schema, Some(value), &mut self.words))
            .is_none()
        {
            self.surprise = Some((fallback.site, results.into()));
            return None;
        }
        runtime.heap.registers[Register::TRANSFER..][..self.words.len()]
            .copy_from_slice(&self.words);
        Some(())
    }

    pub fn take_surprise(&mut self) -> Option<(Site, Vec<Dynamic>)> {
        self.surprise.take()
    }
}

/// The first operand is left as the code has changed it.
fn interpret(
    code: &str,
    parsed: &mut Option<Expr>,
    operands: &mut [Dynamic],
    script: &mut Instance,
    level: usize,
) -> Option<Dynamic> {
    if parsed.is_none() {
        let statements = engine::parser().compile(code).ok()?.statements().to_vec();
        *parsed =
            Some(Expr::Stmt(StmtBlock::new(statements, Position::NONE, Position::NONE).into()));
    }
    let mut scope = Scope::new();
    for (index, operand) in operands.iter_mut().enumerate() {
        scope.push_dynamic(format!("a{index}"), operand.take());
    }
    let value = script.evaluate_part(parsed.as_ref()?, &mut scope, level).ok()?;
    if let Some(first) = scope.get_mut("a0") {
        operands[0] = first.take();
    }
    Some(value)
}

/// Widens a fallback's results to hold these. Returns whether they were new.
pub fn learn(
    inference: &mut Inference,
    setup: &tetris_sdk::Setup,
    site: Site,
    results: &[Dynamic],
) -> bool {
    let (mut schemas, surprises) = inference.fallbacks.remove(&site).unwrap_or_default();
    let mut is_new = false;
    for (schema, value) in schemas.iter_mut().zip(results) {
        let is_scalar = value.is_unit() || table::scalar(value).is_some();
        let found = match surprises < MAX_SURPRISES || is_scalar {
            true => boxing::schema_of(value, setup, inference, false),
            false => Type::Boxed.into(),
        };
        is_new |= inference.families.widen(schema, &found);
    }
    inference.fallbacks.insert(site, (schemas, surprises + 1));
    inference.take_news() || is_new
}
