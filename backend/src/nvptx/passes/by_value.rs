//! Gives each `byval` parameter an address: its own if it is only read, and otherwise one on the stack.

use rustc_hash::FxHashMap;
use tdgen_rules::{Traits, Type};

use crate::analysis::pointers::Bases;
use crate::ir::{Block, Cfg, Function, StackSlot, Value};
use crate::nvptx::abi::Parameter;
use crate::rules::Context;
use crate::support::diagnostic::Result;
use crate::target::{capability, op};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    ReadAtFixedOffsets,
    Read,
    /// Through a pointer that may also lead elsewhere.
    ReadGeneric,
    Any,
}

/// Returns whether any was copied to a new stack variable.
pub fn place_by_value_parameters(context: Context, function: &mut Function, cfg: &Cfg) -> Result<bool> {
    let header = context.header();
    if header.parameters.iter().all(|parameter| parameter.attributes.by_value.is_none()) {
        return Ok(false);
    }
    let (uses, slot_count) = (find_uses(function, cfg, header.parameters.len()), function.slots.len());
    for place in function.open(Block::ENTRY) {
        let (value, inst) = (function.at(place), function[function.at(place)]);
        let index = inst.data as usize;
        let Some(attributes) = (inst.op == op::ARGUMENT)
            .then(|| &header.parameters[index].attributes)
            .filter(|attributes| attributes.by_value.is_some())
        else {
            function.place(value);
            continue;
        };
        function.stand_at(value);
        let slot = Parameter::new(&context.module.types, header.is_kernel, inst.ty, attributes, inst.position)?;
        let (local, parameter) =
            (context.pointer(context.target.conventions.local), context.pointer(context.target.conventions.parameter));
        let in_place = if header.is_kernel {
            let is_only_read = uses[index] == Use::ReadGeneric || attributes.read_only;
            uses[index] <= Use::Read
                || attributes.grid_constant
                || is_only_read && context.subtarget.has(capability::PARAMETER_ADDRESSES)
        } else {
            uses[index] < Use::Read
        };
        // A parameter may be declared with less alignment than its pointer promises.
        let alignment = slot.alignment.max(attributes.alignment.unwrap_or(1));
        let is_usable = slot.size > 0 && alignment == slot.alignment;
        let address = if is_usable && in_place {
            function.create(op::PARAMETER, parameter, &[], inst.data)
        } else if is_usable && !header.is_kernel && uses[index] == Use::Read {
            // Taking the address of a function's parameter moves it to the stack. If that address can meet another in
            // a phi or a select, ptxas 13.5 may drop the guard of the move.
            let name = function.create(op::PARAMETER, local, &[], inst.data);
            function.append(op::COPY, local, &[name], 0)
        } else {
            let copy = function.add_slot(StackSlot { size: slot.size, alignment }, local);
            let operands = [
                copy,
                function.create(op::PARAMETER, parameter, &[], inst.data),
                function.int(Type::I64, slot.size as i64),
            ];
            function.append(op::MEMCPY, Type::VOID, &operands, Traits::NONE.with_alignment(slot.alignment).0);
            copy
        };
        if function[address].ty == inst.ty {
            function.replace(value, address);
        } else {
            function.redefine(value, op::ADDRSPACECAST, &[address], 0);
            function.place(value);
        }
    }
    function.close(Block::ENTRY);
    function.resolve_all();
    Ok(function.slots.len() > slot_count)
}

/// The strongest use of each argument, through any offsets.
fn find_uses(function: &Function, cfg: &Cfg, count: usize) -> Vec<Use> {
    let (mut uses, bases) = (vec![Use::ReadAtFixedOffsets; count], Bases::new(function, cfg.instructions(function)));
    // The argument that each `select` may lead to.
    let mut choices = FxHashMap::<Value, usize>::default();
    for value in cfg.instructions(function) {
        let root_of = |operand: Value| match bases.of(operand).base {
            base if function[base].op == op::ARGUMENT => Some(function[base].data as usize),
            base if function[base].op == op::SELECT => choices.get(&base).copied(),
            _ => None,
        };
        let chosen = (function[value].op == op::SELECT)
            .then(|| function.operands(value)[1..].iter().find_map(|&arm| root_of(arm)))
            .flatten();
        let operands = function.operands(value);
        for (position, root) in
            operands.iter().enumerate().filter_map(|(position, operand)| Some((position, root_of(*operand)?)))
        {
            let is_below = |operand: Value, bound| function.known(operand).is_some_and(|number| number <= bound);
            let fixed_if = |is_fixed| if is_fixed { Use::ReadAtFixedOffsets } else { Use::Read };
            let is_in_place = |pointer: Value| function[pointer].ty.space() == function.target.conventions.parameter;
            let usage = match (function[value].op, position) {
                (op::ADDRSPACECAST, _) if is_in_place(value) => Use::ReadAtFixedOffsets,
                (op::LOAD, 0) => Use::ReadAtFixedOffsets,
                (op::SELECT, _) if chosen == Some(root) => Use::ReadGeneric,
                (op::PTRADD, 0) => fixed_if(is_below(operands[1], i32::MAX as u64)),
                (op::MEMCPY, 1) => fixed_if(is_below(operands[2], function.target.conventions.unrolled_copy_bytes)),
                (op::CALL, 1..)
                    if function.calls[function[value].data as usize].arguments[position - 1].by_value.is_some() =>
                {
                    Use::ReadAtFixedOffsets
                }
                _ => Use::Any,
            };
            // Such a pointer can only lead to the parameter itself, whatever is done with it.
            uses[root] = uses[root].max(if is_in_place(operands[position]) { usage.min(Use::Read) } else { usage });
        }
        choices.extend(chosen.map(|root| (value, root)));
    }
    uses
}
