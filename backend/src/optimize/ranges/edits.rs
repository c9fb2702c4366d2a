//! Changes the instructions that ranges have shown to be simpler.

use smallvec::SmallVec;
use tdgen_rules::Type;

use super::transfer::{Edit, WORD};
use crate::ir::{Function, Insertions, Value};
use crate::target::{op, traits};

/// Returns whether more than flags changed.
pub fn apply(function: &mut Function, edits: &[(Value, Edit)]) -> bool {
    let (mut added, mut at_ends, mut has_changed) = (Insertions::default(), Vec::new(), false);
    // A narrow phi's extension goes after all phis, so those of one block are found by their last.
    let mut after_phis = rustc_hash::FxHashMap::default();
    if edits.iter().any(|(_, edit)| matches!(edit, Edit::Narrow(op::PHI, ..))) {
        for &block in &function.layout {
            let phis = function.phis(block);
            after_phis.extend(phis.iter().map(|&phi| (phi, function.body(block)[phis.len()])));
        }
    }
    for &(value, edit) in edits {
        let (inst, mut operands) = (function[value], function.copy_operands(value));
        function.stand_at(value);
        has_changed |= !matches!(edit, Edit::Become(op, _) if op == inst.op);
        match edit {
            Edit::Constant(bits) if inst.op == op::BR_IF => {
                function.operands_mut(value)[0] = function.small_constant(Type::I1, bits)
            }
            Edit::Constant(bits) => {
                let constant = function.small_constant(inst.ty, bits);
                function.replace(value, constant);
            }
            Edit::Same(other) => function.replace(value, other),
            Edit::Become(op, traits) => function.redefine(value, op, &operands, traits.0),
            Edit::Narrow(op::PHI, _, extension) => {
                for pair in operands.chunks_exact_mut(2) {
                    let end = function.terminator(function.block_of(pair[1]));
                    pair[0] = function.create(op::TRUNC, WORD, &pair[..1], 0);
                    at_ends.push((end, pair[0]));
                }
                let narrow = added.before(value, function.create(op::PHI, WORD, &operands, 0));
                let wide = added.before(after_phis[&value], function.create(extension, inst.ty, &[narrow], 0));
                function.replace(value, wide);
            }
            Edit::Narrow(op, traits, extension) => {
                for operand in &mut operands[usize::from(op == op::SELECT)..] {
                    *operand = added.before(value, function.create(op::TRUNC, WORD, &[*operand], 0));
                }
                if inst.ty == Type::I1 {
                    function.redefine(value, op, &operands, traits.0);
                } else {
                    let narrow = added.before(value, function.create(op, WORD, &operands, traits.0));
                    function.redefine(value, extension, &[narrow], 0);
                }
            }
            Edit::Unchecked(op, traits) => {
                let results: SmallVec<[Value; 2]> = function.results(value).collect();
                let exact = added.before(value, function.create(op, function[results[0]].ty, &operands, traits.0));
                let never = function.small_constant(Type::I1, 0);
                results.into_iter().zip([exact, never]).for_each(|(result, new)| function.replace(result, new));
            }
            Edit::Recount { rising, starts } => {
                let end =
                    added.before(value, function.create(op::ADD, function[operands[0]].ty, &starts, traits::NSW.0));
                function.redefine(value, op::SLT, &[rising, end], 0);
            }
        }
    }
    if has_changed {
        // These come last, as a block may have nothing between its own phis' extensions and its end.
        at_ends.into_iter().for_each(|(end, narrowed)| _ = added.before(end, narrowed));
        added.apply(function);
    }
    has_changed
}
