//! Statements, and the calls of a script's own functions.

use std::mem::replace;

use rhai::{
    ASTFlags, BinaryExpr, Expr, FlowControl, Ident, ImmutableString, OpAssignment, RangeCase, Stmt,
    SwitchCasesCollection,
};

use super::super::ir::{Bounds, Comparison, IntOp, Step, Value, visit};
use super::super::typed::{Type, Typed};
use super::{Flow, Frame, Lowerer, Stop, Variable};
use crate::compile::script::FunctionBody;

/// Well below the interpreter's limit, so that compiled code never goes where that would fail.
const MAX_CALL_DEPTH: usize = 24;
/// A loop with a known number of rounds is unrolled if it stays within these.
const MAX_UNROLLED_ROUNDS: i64 = 32;
const MAX_UNROLLED_STEPS: usize = 320;

impl Lowerer<'_> {
    pub(super) fn inline(
        &mut self,
        function: &FunctionBody,
        this: Option<Typed>,
        arguments: Vec<Typed>,
    ) -> Flow {
        if self.call_depth == MAX_CALL_DEPTH {
            return self.unsupported(
                "recursion is compiled only to a small, constant depth; \
                pass the depth as a constant, or write a loop",
            );
        }
        let frame = Frame { this, is_library: function.is_library, ..Frame::default() };
        let caller = replace(&mut self.frame, frame);
        self.call_depth += 1;
        let result = self.scope(|this, label| {
            this.frame.return_label = label;
            for (name, value) in function.parameters.iter().zip(arguments) {
                this.declare(name, value, false);
            }
            this.block(&function.statements)
        });
        self.call_depth -= 1;
        self.frame = caller;
        result
    }

    pub(super) fn declare(&mut self, name: &ImmutableString, value: Typed, is_constant: bool) {
        let (is_constant, value) = (is_constant || value.may_be_read_only, value.writable());
        self.frame.variables.push(Variable { name: name.clone(), value, is_constant });
    }

    pub(super) fn block(&mut self, statements: &[Stmt]) -> Flow {
        let variables = self.frame.variables.len();
        let result = statements.iter().try_fold(Typed::unit(), |_, statement| {
            self.node(statement.position(), |this| this.statement(statement))
        });
        self.frame.variables.truncate(variables);
        result
    }

    fn statement(&mut self, statement: &Stmt) -> Flow {
        match statement {
            Stmt::Noop(_) => Ok(Typed::unit()),
            Stmt::Expr(expression) => self.expression(expression),
            Stmt::FnCall(call, _) => self.call(call),
            Stmt::Block(block) => self.block(block.statements()),
            Stmt::Var(parts, flags, _) => {
                let value = self.expression(&parts.1)?.writable();
                self.declare(&parts.0.name, value, flags.contains(ASTFlags::CONSTANT));
                Ok(Typed::unit())
            }
            Stmt::Assignment(parts) => self.assignment(&parts.0, &parts.1),
            Stmt::If(flow, _) => {
                let condition = self.condition(&flow.expr)?;
                self.branch(condition, &mut |this, truth| {
                    this.block(if truth { &flow.body } else { &flow.branch }.statements())
                })
            }
            Stmt::Switch(parts, _) => self.switch(&parts.0, &parts.1),
            Stmt::While(flow, _) => self.while_loop(flow),
            Stmt::Do(flow, flags, _) => self.do_loop(flow, flags.contains(ASTFlags::NEGATED)),
            Stmt::For(parts, _) => self.for_loop(&parts.0, parts.1.as_ref(), &parts.2),
            Stmt::BreakLoop(value, flags, _) => {
                let Some(&(end, next)) = self.frame.loops.last() else {
                    return self.unsupported("move this `break` or `continue` into a loop's body");
                };
                let label = if flags.contains(ASTFlags::BREAK) { end } else { next };
                self.leave(label, value.as_deref())
            }
            Stmt::Return(_, flags, _) if flags.contains(ASTFlags::BREAK) => self.bail(),
            Stmt::Return(value, ..) => self.leave(self.frame.return_label, value.as_deref()),
            Stmt::TryCatch(..) => {
                self.unsupported("`try` is not compiled; test for the problem with `if`")
            }
            _ => self.unsupported(super::library::NO_CLOSURES),
        }
    }

    fn leave(&mut self, label: usize, value: Option<&Expr>) -> Flow {
        if label < self.frame.before_operand.1 {
            return self.unsupported(
                "a jump out of an operand is not compiled; compute the operand with `let` first",
            );
        }
        let value = value.map_or(Ok(Typed::unit()), |value| self.expression(value))?;
        self.jump(label, value)
    }

    pub(super) fn condition(&mut self, expression: &Expr) -> Flow<Value> {
        let value = self.expression(expression)?;
        self.expect(Type::Bool, &value)
    }

    fn assignment(&mut self, assignment: &OpAssignment, sides: &BinaryExpr) -> Flow {
        let new = self.expression(&sides.rhs)?.writable();
        let operator = assignment.get_op_assignment_info().map(|info| info.5);
        let (root, links) = self.chain(&sides.lhs)?;
        self.change(root, &links, &mut |this, old| match operator {
            Some(operator) => this.builtin(operator, &[old.clone(), new.clone()]),
            None => Ok(new.clone()),
        })
    }

    fn switch(&mut self, subject: &Expr, switch: &SwitchCasesCollection) -> Flow {
        let subject = self.expression(subject)?;
        // Each test is a literal or a range, with the index of its guard and its action.
        let mut tests = Vec::new();
        for (hash, case) in &switch.cases {
            let is_range = |arm: &usize| switch.ranges.iter().any(|range| range.index() == *arm);
            match self.script.case_value(*hash) {
                Some(literal) => {
                    let literal = self.constant(&literal);
                    tests.extend(case.blocks.iter().map(|&arm| (arm, Ok(literal.clone()))));
                }
                None if case.blocks.iter().all(is_range) => {}
                None => return self.unsupported("write this `switch` with `if` and `else`"),
            }
        }
        tests.sort_by_key(|test| test.0);
        tests.extend(switch.ranges.iter().map(|range| match range {
            RangeCase::ExclusiveInt(range, arm) => (*arm, Err(Bounds(range.start, range.end - 1))),
            RangeCase::InclusiveInt(range, arm) => {
                (*arm, Err(Bounds(*range.start(), *range.end())))
            }
        }));
        self.cases(&subject, &tests, switch)
    }

    fn cases(
        &mut self,
        subject: &Typed,
        tests: &[(usize, Result<Typed, Bounds>)],
        switch: &SwitchCasesCollection,
    ) -> Flow {
        let Some(((arm, test), rest)) = tests.split_first() else {
            let default = switch.def_case.map(|arm| &switch.expressions[arm].rhs);
            return default.map_or(Ok(Typed::unit()), |action| self.expression(action));
        };
        let BinaryExpr { lhs: guard, rhs: action } = &switch.expressions[*arm];
        let fits = self.each(subject, &mut |this, subject| match (&subject.ty, test) {
            (Type::Int, Err(range)) => {
                let is_within = this.b.is_within(subject.slots[0], *range);
                Ok(this.scalar(is_within))
            }
            (Type::Unit | Type::Bool | Type::Int | Type::Text(_), Ok(literal))
                if literal.ty == subject.ty =>
            {
                this.builtin("==", &[subject.clone(), literal.clone()])
            }
            (Type::Unit | Type::Bool | Type::Int | Type::Text(_), _) => Ok(this.bool(false)),
            (ty, _) => this.unsupported(format!(
                "`switch` on a value of type {} is not compiled; use `if` and `else`",
                ty.name()
            )),
        })?;
        let is_taken = self.branch(fits.slots[0], &mut |this, fits| match fits {
            true => this.condition(guard).map(|truth| this.scalar(truth)),
            false => Ok(this.bool(false)),
        })?;
        self.node(self.position, |this| {
            this.branch(is_taken.slots[0], &mut |this, is_taken| match is_taken {
                true => this.expression(action),
                false => this.cases(subject, rest, switch),
            })
        })
    }

    /// Leaves the loop unless the condition holds.
    pub(super) fn go_on_if(&mut self, condition: Value, end: usize) -> Flow {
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

    fn while_loop(&mut self, flow: &FlowControl) -> Flow {
        self.scope(|this, end| {
            this.repeat(std::ptr::from_ref(flow).addr(), &mut |this| {
                if !matches!(flow.expr, Expr::Unit(_)) {
                    let condition = this.condition(&flow.expr)?;
                    this.go_on_if(condition, end)?;
                }
                this.scope(|this, next| this.loop_body(flow, end, next))
            })
        })
    }

    fn do_loop(&mut self, flow: &FlowControl, is_until: bool) -> Flow {
        self.scope(|this, end| {
            this.repeat(std::ptr::from_ref(flow).addr(), &mut |this| {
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

    fn for_loop(&mut self, item: &Ident, counter: Option<&Ident>, flow: &FlowControl) -> Flow {
        let sequence = self.expression(&flow.expr)?;
        self.each(&sequence, &mut |this, sequence| {
            let (from, to, step) = match sequence.ty {
                Type::Range => (sequence.slots[0], sequence.slots[1], 1),
                Type::Stepped(step) => (sequence.slots[0], sequence.slots[1], step),
                ref ty if ty.is_array() => (this.b.int(0), this.length(sequence), 1),
                Type::Unit => return this.bail(),
                _ => return this.unsupported("only loops over ranges and arrays are compiled"),
            };
            let mut round = |this: &mut Self, at: Value, end: usize| {
                this.scope(|this, next| {
                    if let Some(counter) = counter {
                        let distance = this.b.arithmetic(IntOp::Sub, at, from);
                        let count = this.b.arithmetic_with(IntOp::Div, distance, step);
                        this.declare(&counter.name, this.scalar(count), false);
                    }
                    let mut value = match sequence.ty {
                        Type::Range | Type::Stepped(_) => this.scalar(at),
                        _ => this.element_within(sequence, at)?,
                    };
                    value.may_be_read_only |= sequence.may_be_read_only && sequence.ty.is_array();
                    this.declare(&item.name, value, false);
                    this.loop_body(flow, end, next)
                })
            };
            let start = this.checkpoint();
            if let Some(result) = this.unrolled((from, to, step), &mut round) {
                return result;
            }
            this.restore(&start);
            this.counted(std::ptr::from_ref(flow).addr(), (from, to, step), &mut round)
        })
    }

    /// `None` if the loop is not worth unrolling. What was lowered must then be discarded.
    fn unrolled(
        &mut self,
        (from, to, step): (Value, Value, i64),
        round: &mut dyn FnMut(&mut Self, Value, usize) -> Flow,
    ) -> Option<Flow> {
        let (from, to) = (self.b.known(from)?, self.b.known(to)?);
        let distance = to.checked_sub(from)?.checked_add(step - step.signum())?;
        let rounds = distance.checked_div(step).filter(|&rounds| rounds <= MAX_UNROLLED_ROUNDS)?;
        let mut is_too_long = false;
        let result = self.scope(|this, end| {
            for done in 1..=rounds {
                let at = this.b.int(from + (done - 1) * step);
                round(this, at, end)?;
                let mut steps = 0;
                visit(&this.b.program.body, &mut |step| {
                    steps += if matches!(step, Step::Loop(..)) { MAX_UNROLLED_STEPS } else { 1 };
                });
                is_too_long = steps * rounds as usize > MAX_UNROLLED_STEPS * done as usize;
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
        key: usize,
        (from, to, step): (Value, Value, i64),
        round: &mut dyn FnMut(&mut Self, Value, usize) -> Flow,
    ) -> Flow {
        let (first, limit) = (self.b.bounds(from), self.b.bounds(to));
        let (test, bounds) = match step > 0 {
            true => (Comparison::Lt, Bounds(first.0, limit.1.saturating_sub(1))),
            false => (Comparison::Gt, Bounds(limit.0.saturating_add(1), first.1)),
        };
        self.scope(|this, end| {
            let counter = this.frame.variables.len();
            this.declare(&ImmutableString::new(), this.scalar(from), false);
            this.changed_by.entry((key, counter + 1)).or_insert_with(|| vec![counter]);
            this.repeat(key, &mut |this| {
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
}
