//! Redundant load elimination over extended basic blocks: a load takes the value that was last loaded or stored there.
//! Within a block, a store goes if another overwrites it before anything may read it.
//!
//! Only plain accesses take part. Whatever else touches memory in a way that others could see, such as an atomic, a
//! barrier or a call, makes it forget all but private variables. So another thread could tell only in a data race.

use tdgen_rules::Properties;

use crate::analysis::aliasing::{Aliasing, Location};
use crate::analysis::effects::is_barrier;
use crate::ir::{Cfg, Function, Value};
use crate::rules::Context;
use crate::target::op;

/// It keeps the time linear, and live ranges short.
const MOST_KNOWN: usize = 24;

#[derive(Clone, Copy)]
struct Known {
    location: Location,
    value: Value,
    /// The store that put it there, if nothing can have read that yet.
    unread: Option<Value>,
}

/// Returns whether any load went.
pub fn forward_loads(context: Context, function: &mut Function, cfg: &Cfg) -> bool {
    if !function.may_have(&[op::LOAD]) {
        return false;
    }
    let aliasing = Aliasing::new(context.module, context.header(), function, cfg);
    let (mut at_ends, mut gone) = (vec![Vec::<Known>::new(); function.block_count()], Vec::new());
    for &block in &cfg.order {
        let mut known = if let [only] = cfg.predecessors(block) { at_ends[only.index()].clone() } else { Vec::new() };
        for place in function.places(block) {
            let value = function.at(place);
            function.resolve_operands(value);
            match aliasing.location(function, value) {
                Some(location) => gone.extend(access(function, &mut known, value, location)),
                None if is_barrier(function, value) => {
                    let takes_private = aliasing.takes_private(function, value);
                    known.retain(|each| each.location.is_private && !takes_private);
                }
                None if context.target.properties(function[value].op).has(Properties::READS) => {
                    known.iter_mut().for_each(|each| each.unread = None)
                }
                None => {}
            }
        }
        known.iter_mut().for_each(|each| each.unread = None);
        at_ends[block.index()] = known;
    }
    if !gone.is_empty() {
        function.remove(&gone);
        function.resolve_all();
    }
    gone.iter().any(|&value| function[value].op != op::STORE)
}

/// Gives an access that need not be done: this load, which has been replaced, or an earlier store.
fn access(function: &mut Function, known: &mut Vec<Known>, access: Value, location: Location) -> Option<Value> {
    let same = known.iter().find(|old| old.location.is_same(&location)).copied();
    let may_alias = |old: &Known| old.location.may_alias(&location, function.target);
    let (new, needless) = if function[access].op == op::STORE {
        known.retain(|old| !may_alias(old));
        (Known { location, value: function.operands(access)[0], unread: Some(access) }, same.and_then(|old| old.unread))
    } else if let Some(old) = same {
        function.replace(access, old.value);
        return Some(access);
    } else {
        known.iter_mut().filter(|old| old.unread.is_some() && may_alias(old)).for_each(|old| old.unread = None);
        (Known { location, value: access, unread: None }, None)
    };
    if known.len() >= MOST_KNOWN {
        known.remove(0);
    }
    known.push(new);
    needless
}
