//! Tunes the addresses of stack variables for ptxas.

use crate::ir::{Block, Function, Value};
use crate::rules::Context;
use crate::target::op;

/// With short pointers, takes each variable's address in full and cuts it, as llc does. Otherwise ptxas moves small
/// arrays with variable indices into registers, which costs libdevice's `sinf` a third more of them.
pub fn cut_slot_addresses(context: Context, function: &mut Function) {
    let (short, bits) =
        (context.pointer(context.target.conventions.local), context.pointer(context.target.conventions.generic).bits());
    if function.slots.is_empty() || short.bits() == bits {
        return;
    }
    let (full, mut steps) = (tdgen_rules::Type::pointer(context.target.conventions.local, bits), Vec::new());
    for slot in (0..function.value_count() as u32).map(Value) {
        if function[slot].op == op::STACK_SLOT {
            let address = function.create(op::STACK_SLOT, full, &[], function[slot].data);
            let number = function.create(op::BITCAST, full.as_ints(), &[address], 0);
            let low = function.create(op::TRUNC, short.as_ints(), &[number], 0);
            function.redefine(slot, op::BITCAST, &[low], 0);
            steps.extend([number, low, slot]);
        }
    }
    function.prepend(Block::ENTRY, &steps);
}
