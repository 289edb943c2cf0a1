//! The programs that the arena calls, each built around one of a script's functions.

use std::collections::HashMap;

use rhai::{Dynamic, Position};
use tetris_sdk::Setup;

use super::super::builder::{Builder, Width};
use super::super::ir::{Bounds, Comparison, Input, IntOp, Kind, Op, Program, Value};
use super::super::layout;
use super::super::typed::{Tags, Type, Typed};
use super::{Flow, Frame, Lowerer, Stop, Unsupported};
use crate::compile::ir::Row;
use crate::compile::script::{FunctionBody, Script};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `place`. Its results are the turns and the column.
    Place,
    /// `compute_move_quality` for each candidate. The result is the index of the first best.
    Choose,
    /// `compute_move_quality` for the candidate in each lane, as a narrow program. The result is
    /// the rating, or an integer that is ordered in the same way.
    RateLanes,
}

/// `state` is the script's `this`.
pub fn lower(
    script: &Script,
    function: &FunctionBody,
    state: &Dynamic,
    setup: &Setup,
    form: Form,
) -> Result<Program, Unsupported> {
    let mut lowerer = Lowerer {
        script,
        setup,
        b: Builder::new(if form == Form::RateLanes { Width::Narrow } else { Width::Wide }),
        tags: Tags::new(),
        frame: Frame::default(),
        labels: Vec::new(),
        label_count: 0,
        loop_depth: 0,
        call_depth: 0,
        nesting: 0,
        work: 0,
        position: Position::NONE,
        changed_by: HashMap::new(),
        constants: HashMap::new(),
        stored_lists: 0,
    };
    let state = lowerer.constant(state);
    let results = match form {
        Form::Place => lowerer.place_form(function, state),
        Form::Choose => lowerer.choose(function, &state),
        Form::RateLanes => lowerer.rate_lanes(function, &state),
    };
    let mut program = lowerer.b.program;
    match results {
        Ok(results) => program.results = results,
        Err(Stop::Unreachable) => {}
        Err(Stop::Unsupported(unsupported)) => return Err(unsupported),
    }
    Ok(program)
}

impl Lowerer<'_> {
    fn place_form(&mut self, function: &FunctionBody, state: Typed) -> Flow<Vec<Value>> {
        let answer = self.inline(function, Some(state), vec![Typed::new(Type::Game, &[])])?;
        let pair = self.each(&answer, &mut |this, answer| {
            let both = match &answer.ty {
                Type::Candidate | Type::Record(_) => {
                    [this.property(answer, "turns")?, this.property(answer, "column")?]
                }
                ty if ty.is_array() => {
                    let length = this.length(answer);
                    this.b.require(length, Bounds(2, 2));
                    let [turns, column] = [this.int(0), this.int(1)];
                    [this.element(answer, &turns)?, this.element(answer, &column)?]
                }
                _ => return this.bail(),
            };
            let slots = [this.expect(Type::Int, &both[0])?, this.expect(Type::Int, &both[1])?];
            Ok(Typed::new(Type::Position, &slots))
        })?;
        Ok(pair.slots.clone())
    }

    fn rating(&mut self, function: &FunctionBody, state: &Typed, index: Value) -> Flow<Value> {
        let candidate = Typed::new(Type::Candidate, &[self.input(Input::Candidates), index]);
        let position = [Row::Start, Row::Column].map(|row| self.entry(&candidate, row));
        let arguments = vec![
            self.game_board(),
            Typed::new(Type::Shape, &[self.entry(&candidate, Row::Shape)]),
            Typed::new(Type::Position, &position),
            self.next_piece(Type::Piece),
        ];
        let answer = self.inline(function, Some(state.clone()), arguments)?;
        let rating = self.each(&answer, &mut |this, answer| match answer.ty {
            Type::Int | Type::Float => {
                Ok(Typed::new(Type::Float, &[this.b.as_float(answer.slots[0])]))
            }
            _ => this.bail(),
        })?;
        Ok(rating.slots[0])
    }

    fn rate_lanes(&mut self, function: &FunctionBody, state: &Typed) -> Flow<Vec<Value>> {
        let last = layout::max_candidates(self.setup).next_multiple_of(layout::LANES) - 1;
        let lane = self.b.bounded(Op::Lane, Kind::Int, Bounds(0, last as i64));
        let rating = self.rating(function, state, lane)?;
        Ok(vec![self.b.ordinal(rating).unwrap_or(rating)])
    }

    /// The rule of `View::choose`: the first best wins, and NaN ranks below every number.
    fn choose(&mut self, function: &FunctionBody, state: &Typed) -> Flow<Vec<Value>> {
        let (zero, count) = (self.b.int(0), self.input(Input::Count));
        for value in [zero, self.b.float(f64::NAN)] {
            self.declare(&"".into(), self.scalar(value), false);
        }
        self.counted(0, (zero, count, 1), &mut |this, index, _| {
            let rating = this.rating(function, state, index)?;
            let [chosen, best] = [0, 1].map(|at| this.frame.variables[at].value.slots[0]);
            let is_no_better = this.b.compare(Comparison::Le, rating, best);
            let may_be_better = this.b.not(is_no_better);
            let is_number = this.b.compare(Comparison::Eq, rating, rating);
            let is_better = this.b.logic(IntOp::And, may_be_better, is_number);
            for (at, (new, old)) in [(index, chosen), (rating, best)].into_iter().enumerate() {
                let kept = this.b.select(is_better, new, old);
                this.frame.variables[at].value = this.scalar(kept);
            }
            Ok(Typed::unit())
        })?;
        Ok(vec![self.frame.variables[0].value.slots[0]])
    }
}
