//! Redundant load elimination over extended basic blocks: a load takes the value that was last loaded or stored there.
//!
//! Only plain accesses take part. Whatever else touches memory in a way that others could see, such as an atomic, a
//! barrier or a call, makes it forget everything. So another thread can have written in between only in a data race.

use tdgen_rules::{Properties, Type};

use crate::analysis::aliasing::Pointee;
use crate::analysis::effects::is_observable;
use crate::ir::{Function, Value};
use crate::rules::{Context, RuleSet, Workspace};
use crate::support::diagnostic::Result;
use crate::target::{ORDERED, op};

/// It keeps the time linear, and live ranges short.
const MOST_KNOWN: usize = 24;

#[derive(Clone, Copy)]
struct Known {
    base: Value,
    offset: i64,
    ty: Type,
    pointee: Pointee,
    value: Value,
}

/// Returns whether any load went.
pub fn forward_loads(context: Context, work: &mut Workspace, applied: &mut RuleSet) -> Result<bool> {
    let (function, cfg) = (&mut work.function, &work.cfg);
    let (mut at_ends, mut forwarded) = (vec![Vec::<Known>::new(); function.block_count()], Vec::new());
    for &block in &cfg.order {
        let mut known = if let [only] = cfg.predecessors(block) { at_ends[only.index()].clone() } else { Vec::new() };
        for place in function.places(block) {
            let value = function.at(place);
            function.resolve_operands(value);
            if let Some(earlier) = visit(context, function, &mut known, value) {
                function.replace(value, earlier);
                forwarded.push(value);
            }
        }
        at_ends[block.index()] = known;
    }
    if !forwarded.is_empty() {
        function.remove(&forwarded);
        function.resolve_all();
        // A pointer that went through memory may have been all that kept a variable there.
        super::promote_in_rounds(context, work, applied, true)?;
    }
    Ok(!forwarded.is_empty())
}

/// Gives the value of a load that need not be done.
fn visit(context: Context, function: &Function, known: &mut Vec<Known>, access: Value) -> Option<Value> {
    let inst = &function[access];
    let (pointer, value) = match (inst.op, function.operands(access)) {
        (op::LOAD, &[pointer]) if !inst.traits().has(ORDERED) => (pointer, access),
        (op::STORE, &[value, pointer]) if !inst.traits().has(ORDERED) => (pointer, value),
        _ => {
            let effects = context.target.properties(inst.op);
            if effects.has(Properties::WRITES) || effects.has(Properties::READS) && is_observable(function, access) {
                known.clear();
            }
            return None;
        }
    };
    let ((base, offset), ty) = (function.base_and_offset(pointer), function[value].ty);
    let new = Known { base, offset, ty, pointee: Pointee::of(context.module, context.header(), function, base), value };
    if inst.op == op::STORE {
        let end = |each: &Known| each.offset.saturating_add(each.ty.bytes().into());
        known.retain(|old| match old.base == base {
            true => end(old) <= offset || end(&new) <= old.offset,
            false => !old.pointee.may_alias(new.pointee, context.target),
        });
    } else if let Some(old) = known.iter().find(|old| (old.base, old.offset, old.ty) == (base, offset, ty)) {
        return Some(old.value);
    }
    if known.len() == MOST_KNOWN {
        known.remove(0);
    }
    known.push(new);
    None
}
