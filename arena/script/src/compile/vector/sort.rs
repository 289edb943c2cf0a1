//! Sorts many vectors, lane by lane, with a loop over the exchanges of a sorting network.

use cranelift_codegen::ir::{self as clif, InstBuilder, StackSlotData, StackSlotKind, types};

use super::super::ir::{Value, sorting_network};
use super::super::scalar::memory;
use super::Generator;

const BYTES: usize = 16;

impl Generator<'_, '_> {
    /// Returns the address of the sorted vectors. There are at least two.
    pub(super) fn sorted(&mut self, items: &[Value]) -> clif::Value {
        let pairs = sorting_network(items.len());
        let offsets =
            pairs.iter().flat_map(|&(low, high)| [low, high]).map(|at| (BYTES * at) as i64);
        let table = self.e.table(offsets.collect());
        let size = (BYTES * items.len()) as u32;
        let slot = self.e.f.create_sized_stack_slot(StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            size,
            4,
        ));
        let start = self.e.f.ins().stack_addr(types::I64, slot, 0);
        for (index, &item) in items.iter().enumerate() {
            let lanes = self.vector(item)[0];
            self.e.f.ins().store(memory(), lanes, start, (BYTES * index) as i32);
        }
        let (first, step) = (self.e.int(table), self.e.int(16));
        let last = self.e.int(table + 16 * pairs.len() as i64);
        let f = &mut *self.e.f;
        let (head, end) = (f.create_block(), f.create_block());
        let pair = f.append_block_param(head, types::I64);
        f.ins().jump(head, &[first.into()]);
        f.switch_to_block(head);
        let places = [0, 8].map(|side| {
            let offset = f.ins().load(types::I64, memory(), pair, side);
            f.ins().iadd(start, offset)
        });
        let [a, b] = places.map(|place| f.ins().load(types::I32X4, memory(), place, 0));
        let ordered = [f.ins().smin(a, b), f.ins().smax(a, b)];
        for (lanes, place) in ordered.into_iter().zip(places) {
            f.ins().store(memory(), lanes, place, 0);
        }
        let next = f.ins().iadd(pair, step);
        let goes_on = f.ins().bxor(next, last);
        f.ins().brif(goes_on, head, &[next.into()], end, &[]);
        f.switch_to_block(end);
        start
    }
}
