//! Generates code that runs a program on one value at a time. It can run every program.

use std::collections::HashMap;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, AbiParam, Block, BlockArg, InstBuilder, types};
use cranelift_frontend::FunctionBuilder;

use super::ir::{
    Comparison, Edge, FloatOp, Input, IntOp, Kind, Label, Op, Program, Step, UnaryOp, Value,
};
use super::layout::Layout;
use crate::compile::frame::Frame;

/// Loads and stores of memory that is known to be there.
pub fn memory() -> clif::MemFlagsData {
    clif::MemFlagsData::new().with_notrap()
}

pub fn type_of(kind: Kind) -> clif::Type {
    match kind {
        Kind::Bool => types::I8,
        Kind::Int | Kind::List => types::I64,
        Kind::Float => types::F64,
    }
}

pub fn int_condition(test: Comparison) -> IntCC {
    match test {
        Comparison::Eq => IntCC::Equal,
        Comparison::Ne => IntCC::NotEqual,
        Comparison::Lt => IntCC::SignedLessThan,
        Comparison::Le => IntCC::SignedLessThanOrEqual,
        Comparison::Gt => IntCC::SignedGreaterThan,
        Comparison::Ge => IntCC::SignedGreaterThanOrEqual,
    }
}

pub fn float_condition(test: Comparison) -> FloatCC {
    match test {
        Comparison::Eq => FloatCC::Equal,
        Comparison::Ne => FloatCC::NotEqual,
        Comparison::Lt => FloatCC::LessThan,
        Comparison::Le => FloatCC::LessThanOrEqual,
        Comparison::Gt => FloatCC::GreaterThan,
        Comparison::Ge => FloatCC::GreaterThanOrEqual,
    }
}

/// What both generators share: the frame, the exits, and the instructions of single operations.
pub struct Emitter<'a, 'f> {
    pub f: &'a mut FunctionBuilder<'f>,
    pub program: &'a Program,
    pub layout: &'a Layout,
    pub bail: Block,
    /// The tables that the code reads, beside those of the program.
    tables: &'a mut Vec<Vec<i64>>,
    frame: clif::Value,
    inputs: [clif::Value; Input::COUNT],
}

impl<'a, 'f> Emitter<'a, 'f> {
    pub fn new(
        f: &'a mut FunctionBuilder<'f>,
        program: &'a Program,
        layout: &'a Layout,
        tables: &'a mut Vec<Vec<i64>>,
    ) -> Self {
        let (entry, bail) = (f.create_block(), f.create_block());
        f.append_block_params_for_function_params(entry);
        f.switch_to_block(entry);
        f.set_cold_block(bail);
        let frame = f.block_params(entry)[0];
        let constant = memory().with_readonly().with_can_move();
        let inputs = std::array::from_fn(|index| {
            f.ins().load(types::I64, constant, frame, Frame::INPUTS + 8 * index as i32)
        });
        Self { f, program, layout, bail, tables, frame, inputs }
    }

    /// Returns the results, if this point is reached, and writes the code that bails out.
    pub fn finish(&mut self, results: Option<&[clif::Value]>) {
        if let Some(results) = results {
            for (&result, index) in results.iter().zip(0..) {
                self.f.ins().store(memory(), result, self.frame, Frame::RESULTS + 8 * index);
            }
            let done = self.f.ins().iconst(types::I8, 1);
            self.f.ins().return_(&[done]);
        }
        self.f.switch_to_block(self.bail);
        let failed = self.f.ins().iconst(types::I8, 0);
        self.f.ins().return_(&[failed]);
    }

    pub fn input(&self, input: Input) -> clif::Value {
        self.inputs[input as usize]
    }

    pub fn int(&mut self, number: i64) -> clif::Value {
        self.f.ins().iconst(types::I64, number)
    }

    /// The address of these words, for as long as the code exists.
    pub fn table(&mut self, words: Vec<i64>) -> i64 {
        self.tables.push_mut(words).as_ptr().expose_provenance() as i64
    }

    /// A constant or an input.
    pub fn leaf(&mut self, value: Value) -> Option<clif::Value> {
        match (&self.program[value].op, self.program[value].kind) {
            (&Op::Constant(bits), Kind::Float) => {
                Some(self.f.ins().f64const(f64::from_bits(bits as u64)))
            }
            (&Op::Constant(bits), kind) => Some(self.f.ins().iconst(type_of(kind), bits)),
            (&Op::Input(input), _) => Some(self.input(input)),
            _ => None,
        }
    }

    pub fn bail_if(&mut self, condition: clif::Value) {
        let next = self.f.create_block();
        self.f.ins().brif(condition, self.bail, &[], next, &[]);
        self.f.switch_to_block(next);
    }

    /// The address of a number in a list, as a base and a constant.
    pub fn address(
        &mut self,
        first_row: usize,
        [list, offset, index]: [clif::Value; 3],
    ) -> (clif::Value, i32) {
        let row_bytes = 4 * self.layout.stride as i64;
        let (four, row) = (self.int(4), self.int(row_bytes));
        let (across, down) = (self.f.ins().imul(index, four), self.f.ins().imul(offset, row));
        let start = self.f.ins().iadd(list, across);
        (self.f.ins().iadd(start, down), (first_row as i64 * row_bytes) as i32)
    }

    /// `And` to `Max` also take vectors.
    pub fn int_op(&mut self, op: IntOp, a: clif::Value, b: clif::Value) -> clif::Value {
        let ins = self.f.ins();
        match op {
            IntOp::Add => ins.iadd(a, b),
            IntOp::Sub => ins.isub(a, b),
            IntOp::Mul => ins.imul(a, b),
            IntOp::Div => ins.sdiv(a, b),
            IntOp::Rem => ins.srem(a, b),
            IntOp::And => ins.band(a, b),
            IntOp::Or => ins.bor(a, b),
            IntOp::Xor => ins.bxor(a, b),
            IntOp::Min => ins.smin(a, b),
            IntOp::Max => ins.smax(a, b),
            IntOp::Shl => ins.ishl(a, b),
            IntOp::Shr => ins.sshr(a, b),
        }
    }

    pub fn float_op(&mut self, op: FloatOp, a: clif::Value, b: clif::Value) -> clif::Value {
        let ins = self.f.ins();
        match op {
            FloatOp::Add => ins.fadd(a, b),
            FloatOp::Sub => ins.fsub(a, b),
            FloatOp::Mul => ins.fmul(a, b),
            FloatOp::Div => ins.fdiv(a, b),
        }
    }

    pub fn unary_op(&mut self, op: UnaryOp, a: clif::Value) -> clif::Value {
        let ins = self.f.ins();
        match op {
            UnaryOp::Neg => ins.fneg(a),
            UnaryOp::Abs => ins.fabs(a),
            UnaryOp::Sqrt => ins.sqrt(a),
            UnaryOp::Floor => ins.floor(a),
            UnaryOp::Ceil => ins.ceil(a),
            UnaryOp::Trunc => ins.trunc(a),
        }
    }

    /// Computes `value` from the values of its operands.
    pub fn operation(&mut self, value: Value, operands: &[clif::Value]) -> clif::Value {
        let (program, kind) = (self.program, self.program[value].kind);
        let at = |index: usize| operands[index];
        match program[value].op {
            Op::Int(op, ..) => self.int_op(op, at(0), at(1)),
            Op::Checked(op, ..) => {
                let (result, overflows) = match op {
                    IntOp::Add => self.f.ins().sadd_overflow(at(0), at(1)),
                    IntOp::Sub => self.f.ins().ssub_overflow(at(0), at(1)),
                    _ => self.f.ins().smul_overflow(at(0), at(1)),
                };
                self.bail_if(overflows);
                result
            }
            Op::Assume(_) => at(0),
            Op::Bit(..) => {
                let shifted = self.f.ins().ushr(at(0), at(1));
                let low = self.f.ins().ireduce(types::I8, shifted);
                let one = self.f.ins().iconst(types::I8, 1);
                self.f.ins().band(low, one)
            }
            Op::Float(op, ..) => self.float_op(op, at(0), at(1)),
            Op::Unary(op, _) => self.unary_op(op, at(0)),
            Op::Math(function, ..) => self.call(function as usize, operands, types::F64),
            Op::ToFloat(_) => self.f.ins().fcvt_from_sint(types::F64, at(0)),
            Op::ToInt(_) => self.f.ins().fcvt_to_sint_sat(types::I64, at(0)),
            Op::Compare(test, a, _) if program[a].kind == Kind::Float => {
                self.f.ins().fcmp(float_condition(test), at(0), at(1))
            }
            Op::Compare(test, ..) => self.f.ins().icmp(int_condition(test), at(0), at(1)),
            Op::Not(_) => {
                let zero = self.f.ins().iconst(types::I8, 0);
                self.f.ins().icmp(IntCC::Equal, at(0), zero)
            }
            // Selecting a float is a branch on x86, and these are seldom predictable.
            Op::Select(..) if kind == Kind::Float => {
                let [a, b] = [at(1), at(2)].map(|it| self.convert(it, types::I64));
                let bits = self.f.ins().select(at(0), a, b);
                self.convert(bits, types::F64)
            }
            Op::Select(..) => self.f.ins().select(at(0), at(1), at(2)),
            Op::Entry { row, .. } => {
                let (base, offset) = self.address(self.layout.first(row), [at(0), at(1), at(2)]);
                self.f.ins().sload32(memory(), base, offset)
            }
            Op::Lookup(ref table, _) => {
                let (start, eight) =
                    (self.int(table.as_ptr().expose_provenance() as i64), self.int(8));
                let offset = self.f.ins().imul(at(0), eight);
                let address = self.f.ins().iadd(start, offset);
                self.f.ins().load(type_of(kind), memory(), address, 0)
            }
            Op::Call(helper, _) => {
                let mut words = vec![self.frame];
                words.extend(operands.iter().map(|&operand| self.convert(operand, types::I64)));
                words.resize(1 + super::ir::HELPER_ARGUMENTS, self.int(0));
                let result = self.call(super::frame::address_of(helper), &words, types::I64);
                if helper.can_fail() {
                    let zero = self.int(0);
                    let failed = self.f.ins().icmp(IntCC::Equal, result, zero);
                    self.bail_if(failed);
                }
                self.convert(result, type_of(kind))
            }
            Op::Load(_, index) if kind == Kind::Bool => {
                let word = self.f.ins().load(types::I64, memory(), at(0), 8 * index as i32);
                self.convert(word, types::I8)
            }
            Op::Load(_, index) => {
                self.f.ins().load(type_of(kind), memory(), at(0), 8 * index as i32)
            }
            Op::Store(_, index, stored) => {
                let is_bool = program[stored].kind == Kind::Bool;
                let word = if is_bool { self.convert(at(1), types::I64) } else { at(1) };
                self.f.ins().store(memory(), word, at(0), 8 * index as i32);
                at(0)
            }
            Op::Constant(_)
            | Op::Input(_)
            | Op::Phi
            | Op::Lane
            | Op::Narrow(_)
            | Op::Sorted(_)
            | Op::Nth(..) => {
                unreachable!("the generators handle these themselves")
            }
        }
    }

    /// The same bits as another type.
    pub fn convert(&mut self, value: clif::Value, to: clif::Type) -> clif::Value {
        let little = clif::MemFlagsData::new().with_endianness(clif::Endianness::Little);
        match self.f.func.dfg.value_type(value) {
            from if from == to => value,
            types::I8 => self.f.ins().uextend(to, value),
            _ if to == types::I8 => self.f.ins().ireduce(to, value),
            _ => self.f.ins().bitcast(to, little, value),
        }
    }

    fn call(
        &mut self,
        address: usize,
        arguments: &[clif::Value],
        returns: clif::Type,
    ) -> clif::Value {
        let mut signature = clif::Signature::new(self.f.func.signature.call_conv);
        let parameter = |&argument| AbiParam::new(self.f.func.dfg.value_type(argument));
        signature.params.extend(arguments.iter().map(parameter));
        signature.returns.push(AbiParam::new(returns));
        let (signature, callee) = (self.f.import_signature(signature), self.int(address as i64));
        let call = self.f.ins().call_indirect(signature, callee, arguments);
        self.f.inst_results(call)[0]
    }
}

pub fn generate(emitter: Emitter) {
    let program = emitter.program;
    let mut generator = Generator { e: emitter, values: HashMap::new(), labels: HashMap::new() };
    let results = generator.body(&program.body).then(|| generator.all(&program.results));
    generator.e.finish(results.as_deref());
}

struct Generator<'a, 'f> {
    e: Emitter<'a, 'f>,
    values: HashMap<Value, clif::Value>,
    labels: HashMap<Label, Block>,
}

impl Generator<'_, '_> {
    fn get(&mut self, value: Value) -> clif::Value {
        self.e.leaf(value).unwrap_or_else(|| self.values[&value])
    }

    fn all(&mut self, values: &[Value]) -> Vec<clif::Value> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    /// Returns whether the end of the steps is reached.
    fn body(&mut self, steps: &[Step]) -> bool {
        let program = self.e.program;
        for step in steps {
            match *step {
                Step::Define(value) => {
                    let operands = self.all(&program[value].op.operands());
                    self.values.insert(value, self.e.operation(value, &operands));
                }
                Step::When(condition, ref body) => {
                    let (taken, next) = (self.e.f.create_block(), self.e.f.create_block());
                    let condition = self.get(condition);
                    self.e.f.ins().brif(condition, taken, &[], next, &[]);
                    self.e.f.switch_to_block(taken);
                    self.body(body);
                    self.e.f.switch_to_block(next);
                }
                Step::Scope(label, ref body) => {
                    self.body(body);
                    self.e.f.switch_to_block(self.labels[&label]);
                }
                Step::Loop(entry, ref body) => {
                    let head = self.jump(&program.edges[entry]);
                    self.e.f.switch_to_block(head);
                    return self.body(body);
                }
                Step::Jump(edge) => {
                    self.jump(&program.edges[edge]);
                    return false;
                }
                Step::BailIf(condition) => {
                    let condition = self.get(condition);
                    self.e.bail_if(condition);
                }
                Step::Bail => {
                    self.e.f.ins().jump(self.e.bail, &[]);
                    return false;
                }
            }
        }
        true
    }

    /// All edges to a label list its phis in the same order.
    fn jump(&mut self, Edge { label, moves }: &Edge) -> Block {
        let arguments: Vec<BlockArg> = moves.iter().map(|it| self.get(it.1).into()).collect();
        let block = *self.labels.entry(*label).or_insert_with(|| {
            let block = self.e.f.create_block();
            for &(phi, _) in moves {
                let ty = type_of(self.e.program[phi].kind);
                self.values.insert(phi, self.e.f.append_block_param(block, ty));
            }
            block
        });
        self.e.f.ins().jump(block, &arguments);
        block
    }
}
