//! The programs that the arena calls, each built around one of a script's functions, and the passes
//! that lower them until their types have settled.

use rhai::{ImmutableString, Map};
use tetris_sdk::Setup;

use super::super::boxing;
use super::super::builder::Width;
use super::super::fallback::Fallback;
use super::super::inference::Inference;
use super::super::ir::{Bounds, Comparison, Input, IntOp, Kind, Op, Program, Register, Row, Value};
use super::super::layout;
use super::super::script::{FunctionBody, Script};
use super::super::typed::{Type, Typed};
use super::{Flow, Lowerer, Shared, Stop, Unsupported};
use crate::forms::{COLLAPSE_ROWS, IS_LEGAL_POSITION, PLACE, QUALITY, TETRIS, VERSUS};

/// These bound the time that Cranelift takes. Vector code may have more for each column.
const MAX_SCALAR_VALUES: usize = 12_000;
const MAX_VECTOR_VALUES: (usize, usize) = (3_000, 40);
const MAX_PASSES: usize = 100;
/// The landing row of a placement that has none.
pub const NO_ROW: i64 = i64::MIN;
/// `this` is the first variable of an entry.
const THIS: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// `tetris`. Its result is the number of the move.
    Tick,
    /// `place`. Its results are the turns, the column and the landing row.
    Place,
    /// `compute_move_quality` for each candidate. The result is the index of the first best.
    Choose,
    /// `compute_move_quality` for the candidate in each lane, as a narrow program. The result is
    /// the rating, or an integer that is ordered in the same way.
    RateLanes,
    /// The homework's functions, for one shape and position.
    IsLegalPosition,
    Quality,
    /// Its results are a board: the id of a list, and an index.
    CollapseRows,
    /// `versus`. Its result is the index of the candidate.
    Versus,
}

impl Entry {
    pub const HOMEWORK: [Self; 3] = [Self::IsLegalPosition, Self::Quality, Self::CollapseRows];
}

/// Programs come with their live values.
pub struct Lowered {
    pub entries: Vec<(Program, Vec<Value>)>,
    pub functions: Vec<(Program, Vec<Value>)>,
    pub fallbacks: Vec<Fallback>,
    pub reasons: Vec<Unsupported>,
}

pub fn lower(
    script: &Script,
    entries: &[Entry],
    this: &Map,
    setup: &Setup,
    inference: &mut Inference,
) -> Result<Lowered, Unsupported> {
    for key in Vec::from_iter(inference.state.keys().cloned()) {
        widen_state(inference, &key, this, setup);
    }
    for _ in 0..MAX_PASSES {
        inference.take_news();
        match pass(script, entries, this, setup, inference) {
            Ok(lowered) if !inference.take_news() => {
                let cannot_outlive_call =
                    |ty: &Type| matches!(ty, Type::Game | Type::Cell(_) | Type::Stepped(_));
                return match inference
                    .state
                    .values()
                    .any(|it| inference.families.reaches(it, cannot_outlive_call))
                {
                    true => Err(Unsupported::new(Unsupported::STATE)),
                    false => Ok(lowered),
                };
            }
            Err(Stop::TooLarge) if inference.calls_all || entries == [Entry::RateLanes] => break,
            Err(Stop::TooLarge) => inference.calls_all = true,
            _ => {}
        }
    }
    Err(Unsupported::new(Unsupported::TOO_LARGE))
}

/// Puts a field of `this` in memory, with a schema that holds its present value.
fn widen_state(inference: &mut Inference, key: &ImmutableString, this: &Map, setup: &Setup) {
    let schema =
        this.get(key.as_str()).map(|value| boxing::schema_of(value, setup, inference, true));
    inference.widen_state(key, &schema.unwrap_or_else(|| Type::Absent.into()));
}

fn pass(
    script: &Script,
    entries: &[Entry],
    this: &Map,
    setup: &Setup,
    inference: &mut Inference,
) -> Flow<Lowered> {
    let (mut shared, mut programs) = (Shared::default(), Vec::new());
    while programs.len() < entries.len() + shared.callees.len() {
        let entry = entries.get(programs.len()).copied();
        let callee =
            programs.len().checked_sub(entries.len()).map(|index| shared.callees[index].clone());
        let (width, limit) = match entry {
            Some(Entry::RateLanes) => {
                (Width::Narrow, MAX_VECTOR_VALUES.0 + MAX_VECTOR_VALUES.1 * setup.width())
            }
            _ => (Width::Wide, MAX_SCALAR_VALUES),
        };
        let mut lowerer = Lowerer::new(script, setup, inference, &mut shared, width);
        let results = match callee {
            Some(callee) => lowerer.called_function(&callee).map(|()| Vec::new()),
            None => lowerer.entry_program(entries[programs.len()], this),
        };
        let mut program = lowerer.b.program;
        match results {
            Ok(results) => program.results = results,
            Err(Stop::Unreachable) => {}
            Err(stop) => return Err(stop),
        }
        let live = program.prune();
        if live.iter().filter(|&&value| !matches!(program[value].op, Op::Constant(_))).count()
            > limit
        {
            return Err(Stop::TooLarge);
        }
        programs.push((program, live));
    }
    let (functions, Shared { fallbacks, reasons, .. }) =
        (programs.split_off(entries.len()), shared);
    Ok(Lowered { entries: programs, functions, fallbacks, reasons })
}

impl<'s> Lowerer<'_, 's> {
    fn entry_program(&mut self, entry: Entry, this: &Map) -> Flow<Vec<Value>> {
        let function = match entry {
            Entry::Tick => TETRIS,
            Entry::Place => PLACE,
            Entry::Versus => VERSUS,
            Entry::Choose | Entry::RateLanes | Entry::Quality => QUALITY,
            Entry::IsLegalPosition => IS_LEGAL_POSITION,
            Entry::CollapseRows => COLLAPSE_ROWS,
        };
        let function = self.script.function(function.name, function.parameters.len());
        let function = function.expect("the player has checked that it is defined");
        (self.frame.path, self.position) = (entry as u64, function.position);
        let before = self.load_state(this)?;
        self.declare_hidden(before.clone(), self.no_owner());
        let results = self.results(entry, function)?;
        self.store_state(&before, this).map(|()| results)
    }

    fn results(&mut self, entry: Entry, function: &'s FunctionBody) -> Flow<Vec<Value>> {
        let game = vec![Typed::new(Type::Game, &[])];
        let placed = vec![
            self.game_board(),
            Typed::new(Type::Shape, &[self.input(Input::Shape)]),
            Typed::new(Type::Position, &[self.input(Input::Row), self.input(Input::Column)]),
        ];
        let call = |this: &mut Self, arguments| this.invoke(function, Some(THIS), &[], arguments);
        Ok(match entry {
            Entry::Tick => call(self, game)
                .and_then(|answer| self.expect(Type::Int, &answer))
                .map(|it| vec![it])?,
            Entry::Place => call(self, game).and_then(|answer| self.placement(&answer))?.into(),
            Entry::Versus => {
                let schema = super::super::versus::schema(self.inference);
                let game = self.registers(Register::TRANSFER, [&schema])?;
                let answer = call(self, game)?;
                let index = self.each(&answer, &mut |this, answer| match answer.ty {
                    Type::Boxed => {
                        this.unsupported("a map with computed keys is not compiled as an answer")
                    }
                    _ => Ok(answer.field("index")),
                })?;
                vec![self.expect(Type::Int, &index)?]
            }
            Entry::Choose => self.choose(function)?,
            Entry::RateLanes => {
                let last = layout::max_candidates(self.setup).next_multiple_of(layout::LANES) - 1;
                let lane = self.b.bounded(Op::Lane, Kind::Int, Bounds(0, last as i64));
                let rating = self.rate_candidate(function, lane)?;
                vec![self.b.ordinal(rating).unwrap_or(rating)]
            }
            Entry::Quality => vec![self.rating(function, placed)?],
            Entry::IsLegalPosition => {
                let is_legal =
                    call(self, placed).and_then(|answer| self.expect(Type::Bool, &answer))?;
                let [one, zero] = [1, 0].map(|number| self.b.int(number));
                vec![self.b.select(is_legal, one, zero)]
            }
            Entry::CollapseRows => {
                let answer = call(self, placed[..1].into())?;
                let board = self.each(&answer, &mut |this, answer| match answer.ty {
                    Type::Board | Type::Draft => Ok(Typed::new(
                        Type::Position,
                        &[this.entry(answer, Row::Id), answer.slots[1]],
                    )),
                    _ => this.bail(),
                })?;
                board.slots.clone()
            }
        })
    }

    fn load_state(&mut self, this: &Map) -> Flow {
        let mut fields = Vec::new();
        for (key, value) in this {
            let key = ImmutableString::from(key.as_str());
            if !self.inference.state.contains_key(&key) {
                match self.constant(value) {
                    Some(constant) => fields.push((key, constant)),
                    None => widen_state(self.inference, &key, this, self.setup),
                }
            }
        }
        let state = self.inference.state.clone();
        let values = self.registers(Register::STATE, state.values())?;
        Ok(Typed::record(fields.into_iter().chain(state.into_keys().zip(values))))
    }

    fn store_state(&mut self, before: &Typed, this: &Map) -> Flow<()> {
        let after = self.value(THIS);
        if after == *before {
            return Ok(());
        }
        self.each(&after, &mut |lowerer, after| {
            if !matches!(after.ty, Type::Record(_)) {
                return lowerer.unsupported("`this` itself has a key that is computed; keep such a map in one of its fields");
            }
            for (key, _) in after.fields().chain(before.fields()) {
                let value = after.field(&key);
                if value != before.field(&key) {
                    if !lowerer.inference.state.contains_key(&key) {
                        widen_state(lowerer.inference, &key, this, lowerer.setup);
                    }
                    lowerer.inference.widen_state(&key, &(&value).into());
                }
            }
            let state = lowerer.inference.state.clone();
            let values: Vec<_> = state.keys().map(|key| after.field(key)).collect();
            lowerer.put_in_registers(Register::STATE, &values, state.values()).map(|()| Typed::unit())
        })
        .map(drop)
    }

    /// The turns, the column and the landing row of an answer.
    pub(super) fn placement(&mut self, answer: &Typed) -> Flow<[Value; 3]> {
        let no_row = self.b.int(NO_ROW);
        let all = self.each(answer, &mut |this, answer| {
            let (both, row) = match &answer.ty {
                Type::Candidate => {
                    let [turns, column, slides, row] =
                        [Row::Turns, Row::Column, Row::Slides, Row::Landing]
                            .map(|it| this.entry(answer, it));
                    let slides = this.b.compare_with(Comparison::Ne, slides, 0);
                    return Ok(Typed::new(
                        Type::Falling,
                        &[turns, column, this.b.select(slides, row, no_row)],
                    ));
                }
                Type::Record(_) => {
                    (["turns", "column"].map(|key| answer.field(key)), answer.field("landing_row"))
                }
                ty if ty.is_array() => {
                    let length = this.length(answer);
                    this.b.require(length, Bounds(2, 2));
                    let [turns, column] = [0, 1].map(|at| this.b.int(at));
                    (
                        [this.element_within(answer, turns)?, this.element_within(answer, column)?],
                        Typed::unit(),
                    )
                }
                Type::Boxed => {
                    return this
                        .unsupported("a map with computed keys is not compiled as an answer");
                }
                _ => return this.bail(),
            };
            let row = this.each(&row, &mut |this, row| {
                Ok(if matches!(row.ty, Type::Absent | Type::Unit) {
                    this.scalar(no_row)
                } else {
                    row.clone()
                })
            })?;
            let slots = [
                this.expect(Type::Int, &both[0])?,
                this.expect(Type::Int, &both[1])?,
                this.expect(Type::Int, &row)?,
            ];
            Ok(Typed::new(Type::Falling, &slots))
        })?;
        Ok([all.slots[0], all.slots[1], all.slots[2]])
    }

    fn rate_candidate(&mut self, function: &'s FunctionBody, index: Value) -> Flow<Value> {
        let candidate = Typed::new(Type::Candidate, &[self.input(Input::Candidates), index]);
        let position = [Row::Start, Row::Column].map(|row| self.entry(&candidate, row));
        let shape = Typed::new(Type::Shape, &[self.entry(&candidate, Row::Shape)]);
        let arguments = vec![self.game_board(), shape, Typed::new(Type::Position, &position)];
        self.rating(function, arguments)
    }

    fn rating(&mut self, function: &'s FunctionBody, mut arguments: Vec<Typed>) -> Flow<Value> {
        arguments.push(self.next_piece(Type::Piece));
        let answer = self.invoke(function, Some(THIS), &[], arguments)?;
        let rating = self.each(&answer, &mut |this, answer| match answer.ty {
            Type::Int | Type::Float => {
                Ok(Typed::new(Type::Float, &[this.b.as_float(answer.slots[0])]))
            }
            _ => this.bail(),
        })?;
        Ok(rating.slots[0])
    }

    /// The rule of `View::choose`: the first best wins, and NaN ranks below every number.
    fn choose(&mut self, function: &'s FunctionBody) -> Flow<Vec<Value>> {
        let (zero, count) = (self.b.int(0), self.input(Input::Count));
        for value in [zero, self.b.float(f64::NAN)] {
            self.declare_hidden(self.scalar(value), self.no_owner());
        }
        self.counted((zero, count, 1), &mut |this, index, _| {
            let rating = this.rate_candidate(function, index)?;
            let [chosen, best] = [1, 2].map(|at| this.frame.variables[at].value.slots[0]);
            let is_no_better = this.b.compare(Comparison::Le, rating, best);
            let may_be_better = this.b.not(is_no_better);
            let is_number = this.b.compare(Comparison::Eq, rating, rating);
            let is_better = this.b.logic(IntOp::And, may_be_better, is_number);
            for (at, (new, old)) in [(index, chosen), (rating, best)].into_iter().enumerate() {
                let kept = this.b.select(is_better, new, old);
                this.frame.variables[1 + at].value = this.scalar(kept);
            }
            Ok(Typed::unit())
        })?;
        Ok(vec![self.frame.variables[1].value.slots[0]])
    }
}
