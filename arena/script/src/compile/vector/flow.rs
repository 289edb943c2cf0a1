//! Branches, jumps and loops, as masks of the lanes that take them.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, Block, InstBuilder};
use cranelift_frontend::Variable;

use super::super::ir::{Edge, Label, Step, Value, visit};
use super::super::layout::LANES;
use super::super::scalar::type_of;
use super::{Generator, Parts, constant, splat, variable};

impl Generator<'_, '_> {
    pub(super) fn add_lanes(&mut self, to: Variable, lanes: clif::Value) {
        let old = self.e.f.use_var(to);
        let new = self.e.f.ins().bor(old, lanes);
        self.e.f.def_var(to, new);
    }

    /// Runs steps for the lanes in `mask`, and returns those that reach the end. If the steps are
    /// the body of a loop, `loop_end` is where it goes once no lane is left.
    pub(super) fn body(
        &mut self,
        steps: &[Step],
        mut mask: clif::Value,
        loop_end: Option<Block>,
    ) -> clif::Value {
        let program = self.e.program;
        for step in steps {
            match *step {
                Step::Define(value) => {
                    let parts = self.define(value, mask);
                    self.values.insert(value, parts);
                }
                Step::When(condition, ref body) => match loop_end {
                    Some(end) if !self.varies[condition.0] => {
                        let (taken, next) = (self.e.f.create_block(), self.e.f.create_block());
                        let condition = self.uniform(condition);
                        self.e.f.ins().brif(condition, taken, &[], next, &[]);
                        self.e.f.switch_to_block(taken);
                        self.body(body, mask, None);
                        self.e.f.ins().jump(end, &[]);
                        self.e.f.switch_to_block(next);
                    }
                    _ => {
                        let condition = self.vector(condition)[0];
                        let taken = self.e.f.ins().band(mask, condition);
                        self.body(body, taken, None);
                        mask = self.e.f.ins().bxor(mask, taken);
                    }
                },
                Step::Scope(label, ref body) => mask = self.scope(label, body, mask),
                Step::Loop(entry, ref body) => self.repeat(&program.edges[entry], body, mask),
                Step::Jump(edge) => self.arrive(&program.edges[edge], mask),
                Step::BailIf(condition) => {
                    let condition = self.vector(condition)[0];
                    let failing = self.e.f.ins().band(mask, condition);
                    self.add_lanes(self.failed, failing);
                }
                Step::Bail => self.add_lanes(self.failed, mask),
            }
        }
        mask
    }

    fn scope(&mut self, label: Label, body: &[Step], mask: clif::Value) -> clif::Value {
        let program = self.e.program;
        let (mut inner, mut escapes, mut moves) = (vec![label], false, &[][..]);
        visit(body, &mut |step| match *step {
            Step::Scope(label, _) => inner.push(label),
            Step::Loop(edge, _) => inner.push(program.edges[edge].label),
            Step::Jump(edge) if program.edges[edge].label == label => {
                moves = &program.edges[edge].moves;
            }
            Step::Jump(edge) => escapes |= !inner.contains(&program.edges[edge].label),
            _ => {}
        });
        let none = constant(&mut self.e, [0; LANES]);
        let arrived = variable(&mut self.e, none);
        self.arrived.insert(label, arrived);
        for &(phi, _) in moves {
            let zero = self.e.int(0);
            let zero = self.e.convert(zero, type_of(program[phi].kind));
            let parts = splat(&mut self.e, zero).into_iter();
            self.phis.insert(phi, parts.map(|part| variable(&mut self.e, part)).collect());
        }
        self.body(body, mask, None);
        self.read_phis(moves);
        if escapes { self.e.f.use_var(arrived) } else { mask }
    }

    fn read_phis(&mut self, moves: &[(Value, Value)]) {
        for (phi, _) in moves {
            let parts = self.read(&self.phis[phi].clone());
            self.values.insert(*phi, parts);
        }
    }

    fn arrive(&mut self, edge: &Edge, mask: clif::Value) {
        for (phi, from) in &edge.moves {
            let variables = self.phis[phi].clone();
            let (new, old) = (self.vector(*from), self.read(&variables));
            let parts = self.blend(mask, &new, &old);
            self.write(&variables, &parts);
        }
        self.add_lanes(self.arrived[&edge.label], mask);
    }

    fn carried(&mut self, (phi, from): (Value, Value)) -> Parts {
        if self.varies[phi.0] { self.vector(from) } else { vec![self.uniform(from)] }
    }

    fn repeat(&mut self, entry: &Edge, body: &[Step], mask: clif::Value) {
        let edges = &self.e.program.edges;
        let (body, back) = match body {
            [body @ .., Step::Jump(edge)] if edges[*edge].label == entry.label => {
                (body, Some(*edge))
            }
            _ => (body, None),
        };
        for &one in &entry.moves {
            let parts = self.carried(one).into_iter();
            self.phis.insert(one.0, parts.map(|part| variable(&mut self.e, part)).collect());
        }
        let (head, end) = (self.e.f.create_block(), self.e.f.create_block());
        let active = variable(&mut self.e, mask);
        let has_lanes = self.e.f.ins().vany_true(mask);
        self.e.f.ins().brif(has_lanes, head, &[], end, &[]);
        self.e.f.switch_to_block(head);
        self.read_phis(&entry.moves);
        let at_head = self.e.f.use_var(active);
        let left = self.body(body, at_head, Some(end));
        if let Some(back) = back {
            for &one in &edges[back].moves {
                let parts = self.carried(one);
                self.write(&self.phis[&one.0].clone(), &parts);
            }
            self.e.f.def_var(active, left);
            let (fuel, one) = (self.e.f.use_var(self.fuel), self.e.int(1));
            let is_spent = self.e.f.ins().icmp(IntCC::Equal, fuel, one);
            self.e.bail_if(is_spent);
            let fuel = self.e.f.ins().isub(fuel, one);
            self.e.f.def_var(self.fuel, fuel);
            if left == at_head {
                self.e.f.ins().jump(head, &[]);
            } else {
                let has_lanes = self.e.f.ins().vany_true(left);
                self.e.f.ins().brif(has_lanes, head, &[], end, &[]);
            }
        } else {
            self.e.f.ins().jump(end, &[]);
        }
        self.e.f.switch_to_block(end);
    }
}
