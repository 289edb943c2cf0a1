//! Generates code that rates four candidates at a time, and returns the index of the first best.
//!
//! Both arms of a branch run, each under a mask of the lanes that took it, so no candidate costs a
//! mispredicted jump. A value that is the same in all lanes, such as a loop's counter, stays scalar.
//! Lanes that are masked off compute nonsense, so every index and divisor is made harmless first.

mod flow;
mod sort;

use std::collections::HashMap;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use cranelift_frontend::Variable;

use super::ir::{
    Bounds, Edge, Input, IntOp, Kind, Label, MAX_NARROW_ROUNDS, Op, Program, Step, UnaryOp, Value,
    visit,
};
use super::layout::LANES;
use super::scalar::{Emitter, float_condition, int_condition, memory};

/// One scalar, one vector of integers or masks, or two vectors of floats.
type Parts = Vec<clif::Value>;

/// Whether a narrow program with these live values can run on vectors.
pub fn can_run(program: &Program, live: &[Value]) -> bool {
    !program.results.is_empty()
        && live.iter().all(|&value| match (&program[value].op, program[value].kind) {
            (Op::Call(..) | Op::Load(..) | Op::Store(..), _) => false,
            (op, Kind::List) => matches!(op, Op::Input(_)),
            (_, Kind::Int) => program[value].bounds.is_within(Bounds::I32),
            (_, Kind::Bool | Kind::Float) => true,
        })
}

/// Which values can differ between lanes.
fn varying_values(program: &Program) -> Vec<bool> {
    let (mut varies, mut loops) = (vec![false; program.values.len()], Vec::new());
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        visit(&program.body, &mut |step| match *step {
            Step::Define(value) => {
                let op = &program[value].op;
                varies[value.0] = matches!(op, Op::Lane | Op::Sorted(_))
                    || op.operands().iter().any(|it| varies[it.0]);
            }
            Step::Loop(edge, _) | Step::Jump(edge) => {
                let Edge { label, moves } = &program.edges[edge];
                if matches!(step, Step::Loop(..)) {
                    loops.push(*label);
                }
                // The lanes that are still in a loop have all gone round it equally often.
                for (phi, from) in moves {
                    if !varies[phi.0] && (varies[from.0] || !loops.contains(label)) {
                        (varies[phi.0], has_changed) = (true, true);
                    }
                }
            }
            _ => {}
        });
    }
    varies
}

struct Generator<'a, 'f> {
    e: Emitter<'a, 'f>,
    varies: Vec<bool>,
    values: HashMap<Value, Parts>,
    /// The results of comparing floats, before they were packed into one mask.
    wide_masks: HashMap<Value, Parts>,
    phis: HashMap<Value, Vec<Variable>>,
    /// The lanes that have jumped to each label.
    arrived: HashMap<Label, Variable>,
    /// The index of the first lane's candidate, and of each lane's.
    first: clif::Value,
    indexes: clif::Value,
    /// The lanes that have bailed out.
    failed: Variable,
    fuel: Variable,
}

pub fn generate(mut e: Emitter) {
    let (program, rating) = (e.program, e.program.results[0]);
    let kind = program[rating].kind;
    let [first, fuel] = [0, MAX_NARROW_ROUNDS].map(|number| {
        let (variable, number) = (e.f.declare_var(types::I64), e.int(number));
        e.f.def_var(variable, number);
        variable
    });
    let (zero, lanes) = (constant(&mut e, [0; LANES]), constant(&mut e, [0, 1, 2, 3]));
    let [failed, chosen, indexes] = [zero, zero, lanes].map(|start| variable(&mut e, start));
    let lowest = match kind {
        Kind::Float => e.f.ins().f64const(f64::NEG_INFINITY),
        _ => e.int(i32::MIN.into()),
    };
    let lowest = splat(&mut e, lowest);
    let best: Vec<_> = lowest.iter().map(|&part| variable(&mut e, part)).collect();
    let count = e.input(Input::Count);
    let counts = splat(&mut e, count)[0];

    let (head, end) = (e.f.create_block(), e.f.create_block());
    e.f.ins().jump(head, &[]);
    e.f.switch_to_block(head);
    let mut g = Generator {
        first: e.f.use_var(first),
        indexes: e.f.use_var(indexes),
        e,
        varies: varying_values(program),
        values: HashMap::new(),
        wide_masks: HashMap::new(),
        phis: HashMap::new(),
        arrived: HashMap::new(),
        failed,
        fuel,
    };
    let exists = g.e.f.ins().icmp(IntCC::SignedGreaterThan, counts, g.indexes);
    g.body(&program.body, exists, None);
    let (ratings, old) = (g.vector(rating), g.read(&best));
    let ratings = g.blend(exists, &ratings, &lowest);
    let (is_better, new) = g.higher(&ratings, &old);
    g.write(&best, &new);
    let old = g.e.f.use_var(chosen);
    let new = g.e.f.ins().bitselect(is_better, g.indexes, old);
    g.e.f.def_var(chosen, new);

    let (step, steps) = (g.e.int(LANES as i64), constant(&mut g.e, [LANES as i32; LANES]));
    let next = [g.e.f.ins().iadd(g.first, step), g.e.f.ins().iadd(g.indexes, steps)];
    g.write(&[first, indexes], &next);
    let goes_on = g.e.f.ins().icmp(IntCC::SignedLessThan, next[0], count);
    g.e.f.ins().brif(goes_on, head, &[], end, &[]);
    g.e.f.switch_to_block(end);
    let (best, chosen) = (g.read(&best), g.e.f.use_var(chosen));
    let index = g.first_best(&best, chosen, &lowest);
    g.e.finish(Some(&[index]));
}

fn constant(e: &mut Emitter, lanes: [i32; LANES]) -> clif::Value {
    let bytes = lanes.map(i32::to_le_bytes);
    let handle = e.f.func.dfg.constants.insert(bytes.as_flattened().into());
    e.f.ins().vconst(types::I32X4, handle)
}

fn variable(e: &mut Emitter, start: clif::Value) -> Variable {
    let variable = e.f.declare_var(e.f.func.dfg.value_type(start));
    e.f.def_var(variable, start);
    variable
}

/// A scalar as one lane of a vector.
fn as_lane(e: &mut Emitter, scalar: clif::Value) -> clif::Value {
    match e.f.func.dfg.value_type(scalar) {
        types::I8 => e.f.ins().bmask(types::I32, scalar),
        types::I64 => e.f.ins().ireduce(types::I32, scalar),
        _ => scalar,
    }
}

fn splat(e: &mut Emitter, scalar: clif::Value) -> Parts {
    let lane = as_lane(e, scalar);
    match e.f.func.dfg.value_type(lane) {
        types::F64 => vec![e.f.ins().splat(types::F64X2, lane); 2],
        _ => vec![e.f.ins().splat(types::I32X4, lane)],
    }
}

impl Generator<'_, '_> {
    fn read(&mut self, variables: &[Variable]) -> Parts {
        variables.iter().map(|&variable| self.e.f.use_var(variable)).collect()
    }

    fn write(&mut self, variables: &[Variable], parts: &[clif::Value]) {
        variables.iter().zip(parts).for_each(|(&variable, &part)| self.e.f.def_var(variable, part));
    }

    /// A value that does not vary.
    fn uniform(&mut self, value: Value) -> clif::Value {
        self.e.leaf(value).unwrap_or_else(|| self.values[&value][0])
    }

    fn vector(&mut self, value: Value) -> Parts {
        if self.varies[value.0] {
            return self.values[&value].clone();
        }
        let scalar = self.uniform(value);
        splat(&mut self.e, scalar)
    }

    /// Picks 32-bit lanes from two vectors.
    fn shuffle(&mut self, pair: [clif::Value; 2], lanes: [u8; 4], ty: clif::Type) -> clif::Value {
        let [a, b] = pair.map(|vector| self.e.convert(vector, types::I8X16));
        let bytes = lanes.map(|lane| [0, 1, 2, 3].map(|byte| 4 * lane + byte));
        let pattern = self.e.f.func.dfg.immediates.push(bytes.as_flattened().into());
        let shuffled = self.e.f.ins().shuffle(a, b, pattern);
        self.e.convert(shuffled, ty)
    }

    fn pack(&mut self, wide: &[clif::Value]) -> clif::Value {
        self.shuffle([wide[0], wide[1]], [0, 2, 4, 6], types::I32X4)
    }

    /// A mask for each of so many parts.
    fn spread(&mut self, mask: clif::Value, parts: usize) -> Parts {
        if parts == 1 {
            return vec![mask];
        }
        [[0, 4, 1, 5], [2, 6, 3, 7]].map(|it| self.shuffle([mask; 2], it, types::I64X2)).into()
    }

    fn blend(&mut self, mask: clif::Value, yes: &[clif::Value], no: &[clif::Value]) -> Parts {
        let masks = self.spread(mask, yes.len());
        self.blend_parts(&masks, yes, no)
    }

    fn select(&mut self, condition: Value, yes: Value, no: Value) -> Parts {
        let (mask, parts) = (self.vector(condition)[0], self.vector(yes));
        let wide = self.wide_masks.get(&condition).filter(|_| parts.len() == 2).cloned();
        let masks = wide.unwrap_or_else(|| self.spread(mask, parts.len()));
        if !matches!(self.e.program[no].op, Op::Constant(0)) {
            let no = self.vector(no);
            return self.blend_parts(&masks, &parts, &no);
        }
        let masked = |(part, mask)| {
            let mask = self.e.convert(mask, self.e.f.func.dfg.value_type(part));
            self.e.f.ins().band(part, mask)
        };
        parts.into_iter().zip(masks).map(masked).collect()
    }

    fn blend_parts(
        &mut self,
        masks: &[clif::Value],
        yes: &[clif::Value],
        no: &[clif::Value],
    ) -> Parts {
        let part = |at: usize| {
            let mask = self.e.convert(masks[at], self.e.f.func.dfg.value_type(yes[at]));
            self.e.f.ins().bitselect(mask, yes[at], no[at])
        };
        (0..yes.len()).map(part).collect()
    }

    /// Where `new` is higher than `old`, which is not NaN, and the higher of each pair.
    fn higher(&mut self, new: &[clif::Value], old: &[clif::Value]) -> (clif::Value, Parts) {
        if let ([new], [old]) = (new, old) {
            let is_higher = self.e.f.ins().icmp(IntCC::SignedGreaterThan, *new, *old);
            return (is_higher, vec![self.e.f.ins().smax(*new, *old)]);
        }
        let masks = [0, 1].map(|at| self.e.f.ins().fcmp(FloatCC::LessThan, old[at], new[at]));
        (self.pack(&masks), self.blend_parts(&masks, new, old))
    }

    /// The lowest of `chosen` among the lanes that have the highest of `best`. It bails out if a
    /// lane has, or if no rating was above `lowest`: NaN and minus infinity are told apart there.
    fn first_best(
        &mut self,
        best: &[clif::Value],
        chosen: clif::Value,
        lowest: &[clif::Value],
    ) -> clif::Value {
        let (halves, neighbours) = ([2, 3, 0, 1], [1, 0, 3, 2]);
        let mut highest = best.to_vec();
        for lanes in [halves, neighbours] {
            let swapped = match highest[..] {
                [whole] => vec![self.shuffle([whole; 2], lanes, types::I32X4)],
                [low, high] if lanes == halves => vec![high, low],
                _ => vec![self.shuffle([highest[0]; 2], halves, types::F64X2); 2],
            };
            highest = self.higher(&swapped, &highest).1;
        }
        highest = vec![highest[0]; highest.len()];
        let (is_worse, is_found) = (self.higher(&highest, best).0, self.higher(&highest, lowest).0);
        let failed = self.e.f.use_var(self.failed);
        let is_missing = self.e.f.ins().bnot(is_found);
        let failed = self.e.f.ins().bor(failed, is_missing);
        let failed = self.e.f.ins().vany_true(failed);
        self.e.bail_if(failed);
        let mut index = self.e.f.ins().bor(chosen, is_worse);
        for lanes in [halves, neighbours] {
            let swapped = self.shuffle([index; 2], lanes, types::I32X4);
            index = self.e.f.ins().umin(index, swapped);
        }
        let index = self.e.f.ins().extractlane(index, 0);
        self.e.f.ins().uextend(types::I64, index)
    }

    fn define(&mut self, value: Value, mask: clif::Value) -> Parts {
        let (program, varies) = (self.e.program, self.varies[value.0]);
        let op = &program[value].op;
        match *op {
            Op::Narrow(a) => self.narrow(a, program[value].bounds, mask),
            _ if !varies => {
                let operands = op.operands().into_iter().map(|it| self.uniform(it)).collect();
                vec![self.harmless(value, operands)]
            }
            Op::Lane => vec![self.indexes],
            Op::Sorted(ref items) => vec![self.sorted(items)],
            Op::Nth(sorted, index) => {
                let start = self.values[&sorted][0];
                vec![self.e.f.ins().load(types::I32X4, memory(), start, 16 * index as i32)]
            }
            Op::Assume(a) => self.vector(a),
            Op::Int(op @ (IntOp::Shl | IntOp::Shr), a, bits) if !self.varies[bits.0] => {
                let (a, bits) = (self.vector(a)[0], self.uniform(bits));
                // A vector is shifted by the amount modulo 32.
                let most = self.e.int(31);
                let bits = self.e.f.ins().smin(bits, most);
                vec![self.e.int_op(op, a, bits)]
            }
            Op::Int(IntOp::Div | IntOp::Rem | IntOp::Shl | IntOp::Shr, ..) => self.by_lane(value),
            Op::Int(op, a, b) => self.pairwise(a, b, |e, a, b| e.int_op(op, a, b)),
            Op::Float(op, a, b) => self.pairwise(a, b, |e, a, b| e.float_op(op, a, b)),
            // Cranelift would build the sign bit again at each use.
            Op::Unary(op @ (UnaryOp::Neg | UnaryOp::Abs), a) => self.pairwise(a, a, |e, a, _| {
                let sign = constant(e, [0, i32::MIN, 0, i32::MIN]);
                let sign = e.convert(sign, types::F64X2);
                let flipped = if op == UnaryOp::Neg { sign } else { e.f.ins().band(a, sign) };
                e.f.ins().bxor(a, flipped)
            }),
            Op::Unary(op, a) => self.pairwise(a, a, |e, a, _| e.unary_op(op, a)),
            Op::Not(a) => self.pairwise(a, a, |e, a, _| e.f.ins().bnot(a)),
            Op::Bit(word, bit) if !self.varies[bit.0] => {
                let (word, bit, top) = (self.vector(word)[0], self.uniform(bit), self.e.int(31));
                let distance = self.e.f.ins().isub(top, bit);
                let at_top = self.e.f.ins().ishl(word, distance);
                vec![self.e.f.ins().sshr(at_top, top)]
            }
            Op::ToFloat(a) => {
                let low = self.vector(a)[0];
                let high = self.shuffle([low; 2], [2, 3, 2, 3], types::I32X4);
                let convert = |half| {
                    let wide = self.e.f.ins().swiden_low(half);
                    self.e.f.ins().fcvt_from_sint(types::F64X2, wide)
                };
                [low, high].map(convert).into()
            }
            Op::Compare(test, a, b) if program[a].kind == Kind::Float => {
                let wide =
                    self.pairwise(a, b, |e, a, b| e.f.ins().fcmp(float_condition(test), a, b));
                let packed = self.pack(&wide);
                self.wide_masks.insert(value, wide);
                vec![packed]
            }
            Op::Compare(test, a, b) => {
                self.pairwise(a, b, |e, a, b| e.f.ins().icmp(int_condition(test), a, b))
            }
            Op::Select(condition, yes, no) => self.select(condition, yes, no),
            Op::Entry { list, row, offset, index }
                if matches!(program[index].op, Op::Lane) && !self.varies[offset.0] =>
            {
                let (list, offset) = (self.uniform(list), self.uniform(offset));
                let offset = self.below(offset, self.e.layout.rows(row));
                let first_row = self.e.layout.first(row);
                let (base, offset) = self.e.address(first_row, [list, offset, self.first]);
                vec![self.e.f.ins().load(types::I32X4, memory(), base, offset)]
            }
            _ => self.by_lane(value),
        }
    }

    fn pairwise(
        &mut self,
        a: Value,
        b: Value,
        operation: impl Fn(&mut Emitter, clif::Value, clif::Value) -> clif::Value,
    ) -> Parts {
        let pairs = self.vector(a).into_iter().zip(self.vector(b));
        pairs.map(|(a, b)| operation(&mut self.e, a, b)).collect()
    }

    fn narrow(&mut self, a: Value, Bounds(low, high): Bounds, mask: clif::Value) -> Parts {
        let (lanes, limit) =
            (self.vector(a)[0], constant(&mut self.e, [high.min(-low) as i32; LANES]));
        let size = self.e.f.ins().iabs(lanes);
        let kept = self.e.f.ins().umin(size, limit);
        let excess = self.e.f.ins().bxor(size, kept);
        let failing = self.e.f.ins().band(mask, excess);
        self.add_lanes(self.failed, failing);
        vec![if self.varies[a.0] { lanes } else { self.uniform(a) }]
    }

    fn below(&mut self, index: clif::Value, count: usize) -> clif::Value {
        let last = self.e.int(count as i64 - 1);
        self.e.f.ins().umin(index, last)
    }

    /// A scalar operation that neither traps nor reads out of bounds, whatever its operands are.
    fn harmless(&mut self, value: Value, mut operands: Parts) -> clif::Value {
        match self.e.program[value].op {
            Op::Int(IntOp::Div | IntOp::Rem, ..) => {
                let low = self.e.f.ins().ireduce(types::I32, operands[0]);
                operands[0] = self.e.f.ins().sextend(types::I64, low);
                let one = self.e.int(1);
                operands[1] = self.e.f.ins().select(operands[1], operands[1], one);
            }
            Op::Entry { row, .. } => {
                operands[1] = self.below(operands[1], self.e.layout.rows(row));
                operands[2] = self.below(operands[2], self.e.layout.stride);
            }
            Op::Lookup(ref table, _) => operands[0] = self.below(operands[0], table.len()),
            _ => {}
        }
        self.e.operation(value, &operands)
    }

    /// For an operation that has no vector instruction.
    fn by_lane(&mut self, value: Value) -> Parts {
        let (operands, mut parts) = (self.e.program[value].op.operands(), Parts::new());
        let per_part = if self.e.program[value].kind == Kind::Float { 2 } else { LANES };
        for lane in 0..LANES {
            let scalars = operands.iter().map(|&operand| self.lane(operand, lane)).collect();
            let result = self.harmless(value, scalars);
            if lane % per_part == 0 {
                parts.push(splat(&mut self.e, result)[0]);
            } else {
                let (result, part) = (as_lane(&mut self.e, result), &mut parts[lane / per_part]);
                *part = self.e.f.ins().insertlane(*part, result, (lane % per_part) as u8);
            }
        }
        parts
    }

    /// One lane of a number.
    fn lane(&mut self, value: Value, lane: usize) -> clif::Value {
        if !self.varies[value.0] {
            return self.uniform(value);
        }
        match self.values[&value][..] {
            [whole] => {
                let number = self.e.f.ins().extractlane(whole, lane as u8);
                self.e.f.ins().sextend(types::I64, number)
            }
            ref halves => self.e.f.ins().extractlane(halves[lane / 2], lane as u8 % 2),
        }
    }
}
