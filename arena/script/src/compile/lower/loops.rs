//! Loops: unrolling them, finding what they carry from round to round, and collecting their garbage.

use std::mem::replace;

use rhai::{Expr, FlowControl, Ident};

use super::super::builder::{Builder, Width};
use super::super::heap::SLACK;
use super::super::inference::Carried;
use super::super::ir::{
    Bounds, Comparison, Edge, Helper, Input, IntOp, Kind, MAX_NARROW_ROUNDS, Op, Register, Step,
    Value, visit,
};
use super::super::schema::{Schema, Word};
use super::super::typed::{Type, Typed};
use super::arrays::MAX_ELEMENTS;
use super::fallbacks::Operation;
use super::flow::Arm;
use super::variables::{Owner, Variable};
use super::{Counts, Flow, Lowerer, Stop};

/// A loop with a known number of rounds is unrolled if it stays within these. In vector code, loops
/// are also unrolled to keep arrays out of memory.
const MAX_UNROLLED_ROUNDS: i64 = 32;
const MAX_UNROLLED_STEPS: usize = 320;
/// In a narrow program, the integers that a loop carries stay within this. That leaves room to add.
const MAX_CARRIED: i64 = 1 << 30;

/// Lowers one round. It is given the counter, and the label of the loop's end.
type Round<'r, L> = dyn FnMut(&mut L, Value, usize) -> Flow + 'r;

impl Lowerer<'_, '_> {
    /// Leaves the loop unless the condition holds.
    fn go_on_if(&mut self, condition: Value, end: usize) -> Flow {
        self.branch(condition, &mut |this, goes_on| match goes_on {
            true => Ok(Typed::unit()),
            false => this.jump(end, Typed::unit()),
        })
    }

    fn loop_body(&mut self, flow: &FlowControl, end: usize, next: usize) -> Flow {
        self.frame.loops.push((end, next));
        let result = self.block(flow.body.statements());
        self.frame.loops.pop();
        result.map(|_| Typed::unit())
    }

    pub(super) fn while_loop(&mut self, flow: &FlowControl) -> Flow {
        self.scope(|this, end| {
            this.repeat(&mut |this| {
                if !matches!(flow.expr, Expr::Unit(_)) {
                    let condition = this.condition(&flow.expr)?;
                    this.go_on_if(condition, end)?;
                }
                this.scope(|this, next| this.loop_body(flow, end, next))
            })
        })
    }

    pub(super) fn do_loop(&mut self, flow: &FlowControl, is_until: bool) -> Flow {
        self.scope(|this, end| {
            this.repeat(&mut |this| {
                // In Rhai, `continue` skips the condition of a `do` loop.
                this.scope(|this, next| {
                    this.loop_body(flow, end, next)?;
                    let condition = this.condition(&flow.expr)?;
                    let goes_on = if is_until { this.b.not(condition) } else { condition };
                    this.go_on_if(goes_on, end)
                })
            })
        })
    }

    pub(super) fn for_loop(
        &mut self,
        item: &Ident,
        counter: Option<&Ident>,
        flow: &FlowControl,
    ) -> Flow {
        let mut sequence = self.expression(&flow.expr)?;
        if sequence.cases().iter().any(|case| matches!(case.ty, Type::Boxed | Type::Text(_))) {
            let all = Operation::new(
                "let all = []; for item in a0 { all.push(item); } all",
                "a loop over this value",
            );
            sequence = self.evaluate(all, &[sequence])?;
        }
        if sequence.cases().iter().filter(|case| case.ty.is_array()).count() > 1 {
            // This spares a copy of the body for each kind of array.
            let (mut schema, family) = (Schema::default(), self.inference.family(self.site()));
            self.inference.families.widen(&mut schema, &Type::Array(family).into());
            self.inference.families.widen(&mut schema, &(&sequence).into());
            sequence = self.conform(&sequence, &schema)?;
        }
        self.each(&sequence, &mut |this, sequence| {
            this.scope(|this, _| {
                // This keeps the array from being collected.
                this.declare_hidden(sequence.clone(), this.no_owner());
                this.for_each(sequence, [counter, Some(item)], flow)
            })
        })
    }

    /// `names` are those of the counter and of the item.
    fn for_each(
        &mut self,
        sequence: &Typed,
        names: [Option<&Ident>; 2],
        flow: &FlowControl,
    ) -> Flow {
        let has_gaps = sequence.parts.iter().any(Typed::may_be_absent);
        let (from, to, step) = match sequence.ty {
            Type::Range { .. } => (sequence.slots[0], sequence.slots[1], 1),
            Type::Stepped(step) => (sequence.slots[0], sequence.slots[1], step),
            Type::Tuple(parts) => (self.b.int(0), self.b.int(parts as i64), 1),
            ref ty if ty.is_array() => (self.b.int(0), self.length(sequence), 1),
            _ => return self.unsupported("a loop over this value is not compiled"),
        };
        // Rhai has one variable for all rounds, which the closures of earlier rounds see change.
        let mut cells = [None; 2];
        for (name, cell) in names.iter().zip(&mut cells) {
            let Some(Ident { name, .. }) = name else { continue };
            let site = self.site_of(name);
            if self.inference.captured.contains(&site) {
                self.inference.put_in_cell(site);
            }
            if self.inference.cells.contains(&site) {
                let value = self.new_cell(site, None)?;
                *cell = Some(self.frame.variables.len());
                self.frame.variables.push(Variable {
                    name: name.clone(),
                    value,
                    owner: Owner::new(site, false),
                });
            }
        }
        let indexes = has_gaps.then(|| self.indexes(sequence));
        let mut round = |this: &mut Self, at: Value, end: usize| {
            let distance = this.b.arithmetic(IntOp::Sub, at, from);
            let (count, item) = match (&indexes, this.b.known(at)) {
                (Some(indexes), Some(at)) => {
                    (indexes[at as usize], sequence.parts[at as usize].clone())
                }
                (Some(_), None) => return this.bail(),
                _ if sequence.ty.is_array() => (at, this.element_within(sequence, at)?),
                _ => (this.b.arithmetic_with(IntOp::Div, distance, step), this.scalar(at)),
            };
            this.each_present(&item, &mut |this, mut item| {
                item.may_be_read_only |= sequence.may_be_read_only && sequence.ty.is_array();
                this.scope(|this, next| {
                    for ((name, cell), value) in
                        names.iter().zip(cells).zip([this.scalar(count), item])
                    {
                        match (name, cell) {
                            (_, Some(cell)) => this.refill_cell(cell, &value)?,
                            (Some(name), _) => this.declare(&name.name, value, false)?,
                            _ => {}
                        }
                    }
                    this.loop_body(flow, end, next)
                })
            })
        };
        let start = self.checkpoint();
        if let Some(result) = self.unrolled((from, to, step), &mut round) {
            return result;
        }
        self.restore(&start);
        self.counted((from, to, step), &mut round)
    }

    /// Calls `lower` with the item, unless that is absent.
    fn each_present(
        &mut self,
        item: &Typed,
        lower: &mut dyn FnMut(&mut Self, Typed) -> Flow,
    ) -> Flow {
        if !item.may_be_absent() {
            return lower(self, item.clone());
        }
        self.each(item, &mut |this, item| {
            if item.ty == Type::Absent { Ok(Typed::unit()) } else { lower(this, item.clone()) }
        })
    }

    /// `None` if the loop is not worth unrolling. What was lowered must then be discarded.
    fn unrolled(
        &mut self,
        (from, to, step): (Value, Value, i64),
        round: &mut Round<Self>,
    ) -> Option<Flow> {
        let (from, to) = (self.b.known(from)?, self.b.known(to)?);
        let distance = to.checked_sub(from)?.checked_add(step - step.signum())?;
        let most = if self.is_vector() { MAX_ELEMENTS } else { MAX_UNROLLED_ROUNDS };
        let rounds = distance.checked_div(step).filter(|&rounds| rounds <= most)?;
        let (mut is_too_long, mut steps, mut has_loop, growth) =
            (false, 0, false, self.counts.growth);
        let result = self.scope(|this, end| {
            for done in 1..=rounds {
                let (at, first) = (this.b.int(from + (done - 1) * step), this.b.program.body.len());
                round(this, at, end)?;
                visit(&this.b.program.body[first..], &mut |step| {
                    (steps, has_loop) = (steps + 1, has_loop || matches!(step, Step::Loop(..)));
                });
                let is_short = rounds <= MAX_UNROLLED_ROUNDS
                    && steps * rounds as usize <= MAX_UNROLLED_STEPS * done as usize;
                let is_needed = this.counts.growth > growth || growth > 0 && !has_loop;
                is_too_long = !(is_short && !has_loop || is_needed);
                if is_too_long {
                    return Err(Stop::Unreachable);
                }
            }
            Ok(Typed::unit())
        });
        (!is_too_long).then_some(result)
    }

    /// Calls `round` with the counter, and with the label of the loop's end.
    pub(super) fn counted(
        &mut self,
        (from, to, step): (Value, Value, i64),
        round: &mut Round<Self>,
    ) -> Flow {
        let (first, limit) = (self.b.bounds(from), self.b.bounds(to));
        let (test, bounds) = match step > 0 {
            true => (Comparison::Lt, Bounds(first.0, limit.1.saturating_sub(1))),
            false => (Comparison::Gt, Bounds(limit.0.saturating_add(1), first.1)),
        };
        self.scope(|this, end| {
            let counter = this.declare_hidden(this.scalar(from), this.no_owner());
            this.repeat(&mut |this| {
                let at = this.frame.variables[counter].value.slots[0];
                let goes_on = this.b.compare(test, at, to);
                this.go_on_if(goes_on, end)?;
                let at = this.b.assume(at, bounds);
                round(this, at, end)?;
                let next = this.b.arithmetic_with(IntOp::Add, at, step);
                this.frame.variables[counter].value = this.scalar(next);
                Ok(Typed::unit())
            })
        })
    }

    /// Lowers a loop that only a jump ends.
    ///
    /// What a round does to the variables depends on their types, so the body is lowered again
    /// until it changes no further word of a variable, and gives none a further type.
    fn repeat(&mut self, round: &mut dyn FnMut(&mut Self) -> Flow) -> Flow {
        let first_object = if self.is_vector() { self.b.int(0) } else { self.object_count() };
        let limit = self.b.arithmetic_with(IntOp::Add, first_object, SLACK as i64);
        let limit = self.declare_hidden(self.scalar(limit), self.no_owner());
        let (start, key) = (self.checkpoint(), (self.site(), limit));
        let mut carried =
            self.inference.loops.get(&key).cloned().unwrap_or_else(|| vec![None; limit + 1]);
        if !self.is_vector() {
            carried[limit] = Some(Carried { schema: Type::Int.into(), varies: vec![true] });
        }
        loop {
            let (words, moves) = self.enter_loop(&mut carried)?;
            let (label, entry) = (self.new_label(), self.b.program.edges.len());
            self.b.program.edges.push(Edge { label, moves });
            let mut is_stable = true;
            let outer = replace(&mut self.frame.before_loop, limit + 1);
            self.loop_depth += 1;
            let body = self.arm(|this| {
                let (heads, counts) = (this.frame.variables.clone(), this.counts);
                round(this)?;
                is_stable = this.widen(&heads, &mut carried)?;
                if !is_stable {
                    return Err(Stop::Unreachable);
                }
                this.collect_garbage(first_object, limit, &carried, counts)?;
                let moves = this.leave_round(&words, &mut carried);
                is_stable = moves.is_some();
                this.b.program.edges.push(Edge { label, moves: moves.ok_or(Stop::Unreachable)? });
                Ok(Typed::unit())
            });
            self.loop_depth -= 1;
            self.frame.before_loop = outer;
            self.inference.loops.insert(key, carried.clone());
            let Arm { mut steps, result, .. } = body?;
            if !is_stable {
                self.restore(&start);
                continue;
            }
            steps.extend(result.map(|_| Step::Jump(self.b.program.edges.len() - 1)));
            self.b.program.body.push(Step::Loop(entry, steps));
            return Err(Stop::Unreachable);
        }
    }

    /// Widens what is carried to hold the value. Returns whether that changed it.
    fn carry(&mut self, carried: &mut Carried, value: &Typed) -> bool {
        let is_new = self.inference.families.widen(&mut carried.schema, &value.into());
        if is_new {
            // A loop seldom changes all fields of a map, and the others may be constants.
            carried.varies =
                vec![!matches!(value.ty, Type::Record(_)); carried.schema.word_count()];
        }
        is_new
    }

    /// Gives each word that varies a phi. Returns the words of each variable, and the first moves.
    #[expect(clippy::type_complexity, reason = "the comment names both")]
    fn enter_loop(
        &mut self,
        carried: &mut [Option<Carried>],
    ) -> Flow<(Vec<Vec<Value>>, Vec<(Value, Value)>)> {
        let (mut all, mut moves) = (vec![Vec::new(); carried.len()], Vec::new());
        let bounds = if self.is_vector() { Bounds(-MAX_CARRIED, MAX_CARRIED) } else { Bounds::I64 };
        for (variable, carried) in carried.iter_mut().enumerate() {
            let (Some(carried), value) = (carried, self.value(variable)) else { continue };
            self.carry(carried, &value);
            all[variable] = self.words(&value, &carried.schema)?;
        }
        for (variable, (carried, words)) in carried.iter().zip(&mut all).enumerate() {
            let Some(carried) = carried else { continue };
            for (word, _) in words.iter_mut().zip(&carried.varies).filter(|it| *it.1) {
                let phi = self.b.declare(Op::Phi, self.b.kind(*word), bounds);
                moves.push((phi, first_value(&mut self.b, replace(word, phi))));
            }
            self.frame.variables[variable].value =
                self.assemble(&carried.schema, &mut words.iter().copied())?;
        }
        Ok((all, moves))
    }

    /// Adds the types that a round left to `carried`. If they were there already, it conforms the
    /// variables to them and returns true.
    fn widen(&mut self, heads: &[Variable], carried: &mut [Option<Carried>]) -> Flow<bool> {
        let mut is_stable = true;
        for (variable, (head, carried)) in heads.iter().zip(&mut *carried).enumerate() {
            let end = self.value(variable);
            if head.value != end {
                self.spend(end.size())?;
                let carried = carried.get_or_insert_default();
                is_stable &= !(self.carry(carried, &head.value) | self.carry(carried, &end));
            }
        }
        for (variable, carried) in carried.iter().enumerate().filter(|_| is_stable) {
            if let Some(Carried { schema, .. }) = carried {
                self.frame.variables[variable].value =
                    self.conform(&self.value(variable), schema)?;
            }
        }
        Ok(is_stable)
    }

    /// The moves that start the next round, or `None` if a word has changed that has no phi.
    fn leave_round(
        &mut self,
        heads: &[Vec<Value>],
        carried: &mut [Option<Carried>],
    ) -> Option<Vec<(Value, Value)>> {
        let (mut moves, mut is_stable) = (Vec::new(), true);
        for (variable, (heads, carried)) in heads.iter().zip(carried).enumerate() {
            let (Some(Carried { schema, varies }), mut ends) = (carried, Vec::new()) else {
                continue;
            };
            self.flatten(Some(&self.value(variable)), schema, &mut ends);
            for ((&head, end), varies) in heads.iter().zip(ends).zip(varies) {
                if *varies {
                    moves.push((head, next_value(&mut self.b, head, end)));
                } else if !self.b.same(head, end) {
                    (*varies, is_stable) = (true, false);
                }
            }
        }
        is_stable.then_some(moves)
    }

    fn object_count(&mut self) -> Value {
        let registers = self.input(Input::Registers);
        self.load_word(registers, Register::OBJECTS, Bounds(0, Bounds::I32.1))
    }

    /// Frees what the rounds have made and no longer use, so that a search stays in the processor's
    /// cache. The variable `limit` says when.
    fn collect_garbage(
        &mut self,
        first: Value,
        limit: usize,
        carried: &[Option<Carried>],
        before: Counts,
    ) -> Flow<()> {
        if self.counts.allocations == before.allocations || self.is_vector() {
            return Ok(());
        }
        let mut roots = Vec::new();
        for (variable, carried) in self.frame.variables.iter().zip(carried) {
            if carried.is_some() || self.counts.references > before.references {
                variable
                    .value
                    .visit(&mut |ty, slot| roots.push((Word::new(ty, self.b.kind(slot)), slot)));
            }
        }
        roots.retain(|&(word, slot)| {
            word != Word::Plain && !matches!(self.b.program[slot].op, Op::Input(_))
        });
        let count = self.object_count();
        let is_due = self.b.compare(Comparison::Gt, count, self.value(limit).slots[0]);
        self.branch(is_due, &mut |this, is_due| {
            if is_due {
                for &(word, slot) in &roots {
                    let word = this.b.int(word as i64);
                    this.help(Helper::Keep, vec![word, slot], Kind::Int);
                }
                let next = this.help(Helper::Collect, vec![first], Kind::Int);
                this.frame.variables[limit].value = this.scalar(next);
            }
            Ok(Typed::unit())
        })
        .map(drop)
    }
}

/// The value that the entry of a loop gives to a phi. It leaves the other half for slow growth.
fn first_value(b: &mut Builder, slot: Value) -> Value {
    if b.kind(slot) == Kind::Int && b.width == Width::Narrow {
        b.narrow(slot, MAX_CARRIED / 2)
    } else {
        slot
    }
}

/// The value that a round gives to a phi. A count needs no check, as the rounds are limited.
fn next_value(b: &mut Builder, phi: Value, slot: Value) -> Value {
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
