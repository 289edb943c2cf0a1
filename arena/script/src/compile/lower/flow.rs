//! Branches, jumps and loops, and the merging of the variables' values and types where paths meet.

use std::collections::HashSet;
use std::mem::{replace, take};

use super::super::builder::{Builder, Width};
use super::super::ir::{
    Bounds, Comparison, Edge, Helper, IntOp, Kind, Label, MAX_NARROW_ROUNDS, Op, Step, Value, visit,
};
use super::super::typed::{Type, Typed};
use super::{Flow, Lowerer, Stop, Variable};

/// Both arms of a branch are computed, and one result is selected, if they have no more steps.
const MAX_SELECTED_STEPS: usize = 32;
/// In a narrow program, the integers that a loop carries stay within this. That leaves room to add.
const MAX_CARRIED: i64 = 1 << 30;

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
struct Arm {
    steps: Vec<Step>,
    variables: Vec<Variable>,
    /// `None` if it does not run to its end.
    result: Option<Typed>,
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
        Err(unsupported) => Err(unsupported),
    }
}

impl Lowerer<'_> {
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

    fn arm(&mut self, lower: impl FnOnce(&mut Self) -> Flow) -> Flow<Arm> {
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
            Step::Define(value) => !matches!(self.b.program[value].op, Op::Call(..) | Op::Math(..)),
            _ => false,
        };
        // A vector runs both arms anyway.
        (self.b.width == Width::Narrow || yes.steps.len() + no.steps.len() <= MAX_SELECTED_STEPS)
            && yes.steps.iter().chain(&no.steps).all(is_harmless)
    }

    pub(super) fn select(&mut self, condition: Value, yes: &Typed, no: &Typed) -> Typed {
        if yes == no {
            return yes.clone();
        }
        self.work += yes.size();
        self.tags.merge(&mut self.b, &[Some(yes), Some(no)], &mut |b, kind, slots| match *slots {
            [Some(yes), Some(no)] => b.select(condition, yes, no),
            _ => slots.iter().find_map(|slot| *slot).unwrap_or_else(|| b.filler(kind)),
        })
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
        let tag = self.tags.tag(&first.ty);
        let is_first = self.b.compare_with(Comparison::Eq, union.slots[0], tag);
        self.node(self.position, |this| {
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

    fn new_label(&mut self) -> Label {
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
        self.work += inputs.len() * arrivals[0].values[index].size() / 4;
        self.tags.merge(&mut self.b, &inputs, &mut |b, kind, slots| {
            if let Some(common) = slots[0]
                && slots.iter().all(|slot| slot.is_some_and(|slot| b.same(slot, common)))
                && (!leaves_loop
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

    /// Lowers a loop that only a jump ends. `key` tells it from the script's other loops.
    ///
    /// What a round does to the variables depends on their types, so the body is lowered again
    /// until it changes no further variable, and gives none a further type.
    pub(super) fn repeat(&mut self, key: usize, round: &mut dyn FnMut(&mut Self) -> Flow) -> Flow {
        let start = self.checkpoint();
        let key = (key, start.variables.len());
        let mut carried: Vec<Option<Typed>> = vec![None; start.variables.len()];
        for &index in self.changed_by.get(&key).into_iter().flatten() {
            if let Some(variable) = start.variables.get(index) {
                carried[index] = Some(variable.value.clone());
            }
        }
        loop {
            let (label, entry) = (self.new_label(), self.b.program.edges.len());
            let moves = self.enter_loop(&carried);
            self.b.program.edges.push(Edge { label, moves });
            let mut is_stable = true;
            let outer = replace(&mut self.frame.before_loop, start.variables.len());
            self.loop_depth += 1;
            let body = self.arm(|this| {
                let (heads, stored_lists) = (this.frame.variables.clone(), this.stored_lists);
                round(this)?;
                is_stable = this.widen(&heads, &mut carried);
                if is_stable {
                    let moves = this.leave_round(&heads, &carried);
                    let is_tidy = stored_lists == this.stored_lists
                        && !this.carries_new_memory(carried.len(), entry, start.first_value);
                    this.b.program.edges.push(Edge { label, moves });
                    return Ok(this.bool(is_tidy));
                }
                Err(Stop::Unreachable)
            });
            self.loop_depth -= 1;
            self.frame.before_loop = outer;
            let Arm { mut steps, result, .. } = body?;
            if !is_stable {
                self.restore(&start);
                continue;
            }
            if let Some(is_tidy) = result {
                if self.b.known(is_tidy.slots[0]) == Some(1) {
                    self.release_each_round(&mut steps);
                }
                steps.push(Step::Jump(self.b.program.edges.len() - 1));
            }
            let changed = (0..carried.len()).filter(|&index| carried[index].is_some());
            self.changed_by.insert(key, changed.collect());
            self.b.program.body.push(Step::Loop(entry, steps));
            return Err(Stop::Unreachable);
        }
    }

    /// Gives each carried variable phis for all its types, and returns the moves that set them.
    fn enter_loop(&mut self, carried: &[Option<Typed>]) -> Vec<(Value, Value)> {
        let mut moves = Vec::new();
        let bounds = match self.b.width {
            Width::Wide => Bounds::I64,
            Width::Narrow => Bounds(-MAX_CARRIED, MAX_CARRIED),
        };
        for (variable, types) in self.frame.variables.iter_mut().zip(carried) {
            let Some(types) = types else { continue };
            let inputs = [Some(types), Some(&variable.value)];
            variable.value = self.tags.merge(&mut self.b, &inputs, &mut |b, kind, slots| {
                let phi = b.declare(Op::Phi, kind, bounds);
                moves.push((phi, first_value(b, kind, slots[1])));
                phi
            });
        }
        moves
    }

    /// Adds what a round did to `carried`. Returns whether that was there already.
    fn widen(&mut self, heads: &[Variable], carried: &mut [Option<Typed>]) -> bool {
        let mut is_stable = true;
        for ((head, end), types) in heads.iter().zip(&self.frame.variables).zip(carried) {
            if head.value != end.value {
                let inputs = [Some(&head.value), Some(&end.value)];
                let both = self.tags.merge(&mut self.b, &inputs, &mut |b, kind, _| b.filler(kind));
                self.work += both.size();
                is_stable &= types.is_some() && both.size() == head.value.size();
                *types = Some(both);
            }
        }
        is_stable
    }

    fn leave_round(
        &mut self,
        heads: &[Variable],
        carried: &[Option<Typed>],
    ) -> Vec<(Value, Value)> {
        let mut moves = Vec::new();
        for index in (0..carried.len()).filter(|&index| carried[index].is_some()) {
            let inputs = [Some(&heads[index].value), Some(&self.frame.variables[index].value)];
            self.tags.merge(&mut self.b, &inputs, &mut |b, _, slots| {
                let phi = slots[0].expect("the head of a stable loop has every type");
                moves.push((phi, next_value(b, phi, slots[1])));
                phi
            });
        }
        moves
    }

    /// Whether one of the first variables may refer to a list or an array made in this round.
    fn carries_new_memory(&self, variables: usize, entry: usize, first: Value) -> bool {
        let (mut pending, mut seen) = (Vec::new(), HashSet::new());
        for variable in &self.frame.variables[..variables] {
            variable.value.visit(&mut |ty, slot| {
                if matches!(ty, Type::Array(_)) || self.b.kind(slot) == Kind::List {
                    pending.push(slot);
                }
            });
        }
        while let Some(value) = pending.pop() {
            match self.b.program[value].op {
                _ if value < first || !seen.insert(value) => {}
                Op::Call(..) => return true,
                Op::Select(_, yes, no) => pending.extend([yes, no]),
                Op::Phi => {
                    let moves = self.b.program.edges[entry..].iter().flat_map(|edge| &edge.moves);
                    pending.extend(moves.filter(|(phi, _)| *phi == value).map(|(_, from)| from));
                }
                ref other => pending.extend(other.operands()),
            }
        }
        false
    }

    /// Makes each round free what it made, so that a search stays in the processor's cache.
    fn release_each_round(&mut self, round: &mut Vec<Step>) {
        let mut allocates = false;
        visit(round, &mut |step| {
            if let Step::Define(value) = *step {
                let op = &self.b.program[value].op;
                allocates |= matches!(op, Op::Call(helper, _) if helper.allocates());
            }
        });
        if allocates {
            let mark = self.b.define(Op::Call(Helper::Mark, Vec::new()), Kind::Int);
            let release = Op::Call(Helper::Release, vec![mark]);
            round.push(Step::Define(self.b.declare(release, Kind::Int, Bounds::I64)));
        }
    }
}

/// The value that the entry of a loop gives to a phi. It leaves the other half for slow growth.
fn first_value(b: &mut Builder, kind: Kind, slot: Option<Value>) -> Value {
    match slot {
        Some(slot) if kind == Kind::Int && b.width == Width::Narrow => {
            b.narrow(slot, MAX_CARRIED / 2)
        }
        slot => slot.unwrap_or_else(|| b.filler(kind)),
    }
}

/// The value that a round gives to a phi. A count needs no check, as the rounds are limited.
fn next_value(b: &mut Builder, phi: Value, slot: Option<Value>) -> Value {
    let Some(slot) = slot else { return b.filler(b.kind(phi)) };
    if b.kind(phi) != Kind::Int || b.width == Width::Wide {
        return slot;
    }
    let (mut rest, mut growth) = (slot, 0_i64);
    while let Op::Int(IntOp::Add | IntOp::Sub, sum, term) = b.program[rest].op {
        (rest, growth) = (sum, growth.saturating_add(b.bounds(term).magnitude()));
    }
    let is_slow = rest == phi && growth <= MAX_CARRIED / 2 / MAX_NARROW_ROUNDS;
    if is_slow { slot } else { b.narrow(slot, MAX_CARRIED) }
}
