//! Statements other than loops.

use rhai::{
    ASTFlags, BinaryExpr, Dynamic, Expr, OpAssignment, RangeCase, Stmt, SwitchCasesCollection,
};

use super::super::ir::{Bounds, Value};
use super::super::typed::{Type, Typed};
use super::calls::closure_statements;
use super::chains::Action;
use super::fallbacks::Operation;
use super::{Flow, Lowerer};

impl Lowerer<'_, '_> {
    pub(super) fn block(&mut self, statements: &[Stmt]) -> Flow {
        let variables = self.frame.variables.len();
        let result = statements.iter().enumerate().try_fold(Typed::unit(), |_, (at, statement)| {
            self.node(statement.position(), |this| {
                match closure_statements(&statements[at.saturating_sub(1)..=at]) {
                    Some((pointer, variables)) => this.closure(pointer, variables, false),
                    None => this.statement(statement),
                }
            })
        });
        self.frame.variables.truncate(variables);
        result
    }

    fn statement(&mut self, statement: &Stmt) -> Flow {
        match statement {
            Stmt::Noop(_) | Stmt::Share(_) => Ok(Typed::unit()),
            Stmt::Expr(expression) => self.expression(expression),
            Stmt::FnCall(call, _) => self.call(call),
            Stmt::Block(block) => self.block(block.statements()),
            Stmt::Var(parts, flags, _) => {
                let value = self.expression(&parts.1)?.writable();
                self.declare(&parts.0.name, value, flags.contains(ASTFlags::CONSTANT))?;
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
            // At an error the interpreter repeats the call, and catches it.
            Stmt::TryCatch(flow, _) => self.block(flow.body.statements()).map(|_| Typed::unit()),
            _ => self.unsupported("this kind of statement is not compiled"),
        }
    }

    fn leave(&mut self, label: usize, value: Option<&Expr>) -> Flow {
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
        self.follow(&sides.lhs, Action::Assign(operator, &new))
    }

    fn switch(&mut self, subject: &Expr, switch: &SwitchCasesCollection) -> Flow {
        let subject = self.expression(subject)?;
        // Each test is a literal or a range, with the index of its guard and its action.
        let mut tests = Vec::new();
        for (hash, case) in &switch.cases {
            let is_range = |arm: &usize| switch.ranges.iter().any(|range| range.index() == *arm);
            match self.script.case_value(*hash) {
                Some(literal) => {
                    tests.extend(case.blocks.iter().map(|&arm| (arm, Ok(literal.clone()))))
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
        tests: &[(usize, Result<Dynamic, Bounds>)],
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
            (Type::Boxed, Ok(literal)) => {
                let operands = [subject.clone(), this.literal(literal)?];
                let same = Operation::new(
                    "type_of(a0) == type_of(a1) && a0 == a1",
                    "`switch` on this value",
                );
                this.evaluate(same.returning(Type::Bool), &operands)
            }
            (Type::Float, _) => {
                this.unsupported("`switch` on a float is not compiled; use `if` and `else`")
            }
            (ty, Ok(literal))
                if let Some(literal) = this.constant(literal)
                    && literal.ty == *ty =>
            {
                this.builtin("==", &[subject.clone(), literal])
            }
            _ => Ok(this.bool(false)),
        })?;
        let is_taken = self.branch(fits.slots[0], &mut |this, fits| match fits {
            true => this.condition(guard).map(|truth| this.scalar(truth)),
            false => Ok(this.bool(false)),
        })?;
        self.nested(|this| {
            this.branch(is_taken.slots[0], &mut |this, is_taken| match is_taken {
                true => this.expression(action),
                false => this.cases(subject, rest, switch),
            })
        })
    }
}
