//! Branches and jumps, and the merging of the variables' values and types where paths meet.

use std::mem::{replace, take};

use super::super::builder::Width;
use super::super::ir::{Bounds, Comparison, Edge, Label, Op, Step, Value};
use super::super::typed::{Type, Typed};
use super::variables::Variable;
use super::{Flow, Lowerer, Stop};

/// Both arms of a branch are computed, and one result is selected, if they have no more steps.
const MAX_SELECTED_STEPS: usize = 32;

pub struct OpenLabel {
    label: Label,
    variables: usize,
    loop_depth: usize,
    arrivals: Vec<Arrival>,
}

struct Arrival {
    edge: usize,
    /// Those of the variables, and then the result.
    values: Vec<Typed>,
    leaves_loop: bool,
}

/// Code that has been lowered, and not yet placed.
pub struct Arm {
    pub steps: Vec<Step>,
    variables: Vec<Variable>,
    /// `None` if it does not run to its end.
    pub result: Option<Typed>,
}

/// A state of the lowering to go back to.
pub struct Checkpoint {
    first_value: Value,
    edges: usize,
    steps: usize,
    variables: Vec<Variable>,
}

fn reachable<T>(flow: Flow<T>) -> Flow<Option<T>> {
    match flow {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Unreachable) => Ok(None),
        Err(stop) => Err(stop),
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            first_value: self.b.next_value(),
            edges: self.b.program.edges.len(),
            steps: self.b.program.body.len(),
            variables: self.frame.variables.clone(),
        }
    }

    pub(super) fn restore(&mut self, checkpoint: &Checkpoint) {
        self.b.truncate(checkpoint.first_value);
        self.b.program.edges.truncate(checkpoint.edges);
        self.b.program.body.truncate(checkpoint.steps);
        self.frame.variables.clone_from(&checkpoint.variables);
        for label in &mut self.labels {
            label.arrivals.retain(|arrival| arrival.edge < checkpoint.edges);
        }
        self.constants.retain(|_, constant| {
            let mut is_kept = true;
            constant.visit(&mut |_, slot| is_kept &= slot < checkpoint.first_value);
            is_kept
        });
    }

    pub(super) fn arm(&mut self, lower: impl FnOnce(&mut Self) -> Flow) -> Flow<Arm> {
        self.spend(self.frame.variables.len() / 8)?;
        let (outer, variables) = (take(&mut self.b.program.body), self.frame.variables.clone());
        let result = reachable(lower(self));
        let steps = replace(&mut self.b.program.body, outer);
        Ok(Arm { steps, variables: replace(&mut self.frame.variables, variables), result: result? })
    }

    fn place(&mut self, arm: Arm) -> Flow {
        self.b.program.body.extend(arm.steps);
        self.frame.variables = arm.variables;
        arm.result.ok_or(Stop::Unreachable)
    }

    fn when(&mut self, condition: Value, steps: Vec<Step>) {
        self.b.program.body.push(match steps[..] {
            [Step::Bail] => Step::BailIf(condition),
            _ => Step::When(condition, steps),
        });
    }

    /// Calls `lower` with each truth that the condition can have.
    pub(super) fn branch(
        &mut self,
        condition: Value,
        lower: &mut dyn FnMut(&mut Self, bool) -> Flow,
    ) -> Flow {
        if let Some(truth) = self.b.known(condition) {
            return lower(self, truth != 0);
        }
        let first = self.b.next_value();
        let yes = self.arm(|this| lower(this, true))?;
        let no = self.arm(|this| lower(this, false))?;
        let (Some(yes_result), Some(no_result)) = (&yes.result, &no.result) else {
            let (condition, leaving, staying) = match yes.result {
                None => (condition, yes, no),
                Some(_) => (self.b.not(condition), no, yes),
            };
            self.when(condition, leaving.steps);
            return self.place(staying);
        };
        if !self.can_select(&yes, &no) {
            return self.scope_since(first, |this, label| {
                let yes = this.arm(|this| this.place(yes).and_then(|it| this.jump(label, it)))?;
                this.when(condition, yes.steps);
                this.place(no)
            });
        }
        self.b.program.body.extend(yes.steps.into_iter().chain(no.steps));
        for (index, (yes, no)) in yes.variables.iter().zip(&no.variables).enumerate() {
            self.frame.variables[index].value = self.select(condition, &yes.value, &no.value);
        }
        Ok(self.select(condition, yes_result, no_result))
    }

    fn can_select(&self, yes: &Arm, no: &Arm) -> bool {
        let is_harmless = |step: &Step| match *step {
            Step::Define(value) => match self.b.program[value].op {
                Op::Call(..) | Op::Math(..) | Op::Load(..) | Op::Store(..) => false,
                // The other arm may have no list, or an index that is not within it.
                Op::Entry { list, .. } => {
                    matches!(self.b.program[list].op, Op::Input(_) | Op::Call(..))
                }
                _ => true,
            },
            _ => false,
        };
        // A vector runs both arms anyway.
        (self.b.width == Width::Narrow || yes.steps.len() + no.steps.len() <= MAX_SELECTED_STEPS)
            && yes.steps.iter().chain(&no.steps).all(is_harmless)
    }

    pub(super) fn select(&mut self, condition: Value, yes: &Typed, no: &Typed) -> Typed {
        match self.b.known(condition) {
            Some(0) => return no.clone(),
            None if yes != no => self.work += yes.size() / 4,
            _ => return yes.clone(),
        }
        self.inference.tags.merge(
            &mut self.b,
            &[Some(yes), Some(no)],
            true,
            &mut |b, kind, slots| match *slots {
                [Some(yes), Some(no)] => b.select(condition, yes, no),
                _ => slots.iter().find_map(|slot| *slot).unwrap_or_else(|| b.filler(kind)),
            },
        )
    }

    /// Calls `lower` with each type that the value can have.
    pub(super) fn each(
        &mut self,
        value: &Typed,
        lower: &mut dyn FnMut(&mut Self, &Typed) -> Flow,
    ) -> Flow {
        self.each_case(value, value.cases(), lower)
    }

    fn each_case(
        &mut self,
        union: &Typed,
        cases: &[Typed],
        lower: &mut dyn FnMut(&mut Self, &Typed) -> Flow,
    ) -> Flow {
        let (first, rest) = (&cases[0], &cases[1..]);
        if rest.is_empty() {
            return lower(self, first);
        }
        let tag = self.tag(&first.ty);
        let is_first = self.b.compare_with(Comparison::Eq, union.slots[0], tag);
        self.nested(|this| {
            this.branch(is_first, &mut |this, is_first| match is_first {
                true => lower(this, first),
                false => this.each_case(union, rest, lower),
            })
        })
    }

    /// Calls `lower` with each combination of types that the values can have.
    pub(super) fn each_of(
        &mut self,
        values: &[Typed],
        lower: &mut dyn FnMut(&mut Self, &[Typed]) -> Flow,
    ) -> Flow {
        let Some(index) = values.iter().position(|value| value.ty == Type::Union) else {
            return lower(self, values);
        };
        self.each(&values[index], &mut |this, case| {
            let mut values = values.to_vec();
            values[index] = case.clone();
            this.each_of(&values, lower)
        })
    }

    pub(super) fn jump<T>(&mut self, label: usize, result: Typed) -> Flow<T> {
        let (open, edges) = (&mut self.labels[label], &mut self.b.program.edges);
        let variables = self.frame.variables[..open.variables].iter();
        self.work += open.variables / 4;
        open.arrivals.push(Arrival {
            edge: edges.len(),
            values: variables.map(|variable| variable.value.clone()).chain([result]).collect(),
            leaves_loop: self.loop_depth > open.loop_depth,
        });
        self.b.program.body.push(Step::Jump(edges.len()));
        edges.push(Edge { label: open.label, moves: Vec::new() });
        Err(Stop::Unreachable)
    }

    pub(super) fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count)
    }

    /// Lowers code that can jump to its own end. Its variables end with it.
    pub(super) fn scope(&mut self, lower: impl FnOnce(&mut Self, usize) -> Flow) -> Flow {
        self.scope_since(self.b.next_value(), lower)
    }

    fn scope_since(&mut self, first: Value, lower: impl FnOnce(&mut Self, usize) -> Flow) -> Flow {
        let (label, index) = (self.new_label(), self.labels.len());
        let (variables, loop_depth) = (self.frame.variables.len(), self.loop_depth);
        self.labels.push(OpenLabel { label, variables, loop_depth, arrivals: Vec::new() });
        let body = self.arm(|this| match lower(this, index)? {
            result if this.labels[index].arrivals.is_empty() => Ok(result),
            result => this.jump(index, result),
        });
        let arrivals = self.labels.pop().map(|open| open.arrivals).unwrap_or_default();
        let mut body = body?;
        if arrivals.is_empty() {
            body.variables.truncate(variables);
            return self.place(body);
        }
        self.b.program.body.push(Step::Scope(label, body.steps));
        for index in 0..variables {
            self.frame.variables[index].value = self.join(&arrivals, index, first);
        }
        Ok(self.join(&arrivals, variables, first))
    }

    /// Merges one of the values of the arrivals. `first` is the first value of their scope.
    fn join(&mut self, arrivals: &[Arrival], index: usize, first: Value) -> Typed {
        let inputs: Vec<_> = arrivals.iter().map(|arrival| Some(&arrival.values[index])).collect();
        // The lanes of a vector leave a loop at different times, and each must keep what it had.
        let leaves_loop = arrivals.iter().any(|arrival| arrival.leaves_loop);
        self.work += inputs.len() * arrivals[0].values[index].size() / 16;
        let may_share = !(leaves_loop && self.is_vector());
        self.inference.tags.merge(&mut self.b, &inputs, may_share, &mut |b, kind, slots| {
            if let Some(common) = slots[0]
                && slots.iter().all(|slot| slot.is_some_and(|slot| b.same(slot, common)))
                && (may_share
                    || common < first
                    || matches!(b.program[common].op, Op::Constant(_) | Op::Input(_)))
            {
                return common;
            }
            let slots = slots.iter().map(|slot| slot.unwrap_or_else(|| b.filler(kind)));
            let slots: Vec<_> = slots.collect();
            let bounds = slots.iter().map(|&slot| b.bounds(slot)).reduce(Bounds::hull);
            let phi = b.declare(Op::Phi, kind, bounds.unwrap_or(Bounds::I64));
            for (arrival, slot) in arrivals.iter().zip(slots) {
                b.program.edges[arrival.edge].moves.push((phi, slot));
            }
            phi
        })
    }
}
