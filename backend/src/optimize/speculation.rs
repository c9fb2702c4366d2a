//! Turns a load through a choice of pointers into a choice of loads, so that SROA can promote what they point to.
//!
//! `std::min` and its like make such pointers. A load from within a stack variable cannot fail, so it may run where it
//! did not. Any other moves only to a predecessor that leads nowhere else, and none passes a write or a wait.

use tdgen_rules::Properties;

use crate::analysis::effects::is_observable;
use crate::analysis::pointers::{Derived, is_always_loadable};
use crate::ir::{Block, Function, Insertions, Module, Value};
use crate::target::{ORDERED, op};

/// These keep the time linear.
const MOST_PREDECESSORS: usize = 4;
const PHIS_SEARCHED: usize = 32;

/// Returns whether any load was turned.
pub fn speculate_loads(module: &Module, function: &mut Function) -> bool {
    if function.slots.is_empty() {
        return false;
    }
    let (mut added, mut replaced) = (Insertions::default(), Vec::new());
    for index in 0..function.layout.len() {
        let (block, mut is_undisturbed) = (function.layout[index], true);
        for place in function.places(block) {
            let value = function.at(place);
            if function[value].op == op::LOAD && !function[value].traits().has(ORDERED) {
                let pointer = function.operands(value)[0];
                match function[pointer].op {
                    op::SELECT => replaced.extend(through_select(module, function, value, pointer, &mut added)),
                    op::PHI if is_undisturbed => {
                        replaced.extend(through_phi(module, function, block, value, pointer, &mut added))
                    }
                    _ => {}
                }
            } else if !matches!(function[value].op, op::LIFETIME_START | op::LIFETIME_END) {
                is_undisturbed &= !is_observable(function, value)
                    && !function.target.properties(function[value].op).has(Properties::WRITES);
            }
        }
    }
    if added.is_empty() {
        return false;
    }
    replaced.into_iter().for_each(|(load, phi)| function.replace(load, phi));
    added.apply(function);
    true
}

fn is_safe(module: &Module, function: &Function, load: Value, pointer: Value) -> bool {
    Derived::on_stack(function, pointer, 0).is_some() && is_always_loadable(module, function, load, pointer)
}

fn load_before(function: &mut Function, load: Value, pointer: Value, before: Value, added: &mut Insertions) -> Value {
    function.stand_at(load);
    let new = function.create(op::LOAD, function[load].ty, &[pointer], function[load].data);
    added.before(before, new)
}

/// This and the next give the load, and what stands for it.
fn through_select(
    module: &Module,
    function: &mut Function,
    load: Value,
    select: Value,
    added: &mut Insertions,
) -> Option<(Value, Value)> {
    if let &[condition, then, otherwise] = function.operands(select)
        && [then, otherwise].iter().all(|&pointer| is_safe(module, function, load, pointer))
    {
        let [then, otherwise] = [then, otherwise].map(|pointer| load_before(function, load, pointer, load, added));
        let choice = function.create(op::SELECT, function[load].ty, &[condition, then, otherwise], 0);
        return Some((load, added.before(load, choice)));
    }
    None
}

fn through_phi(
    module: &Module,
    function: &mut Function,
    block: Block,
    load: Value,
    phi: Value,
    added: &mut Insertions,
) -> Option<(Value, Value)> {
    let incoming: Vec<(Value, Block)> = function.incoming(phi).take(MOST_PREDECESSORS + 1).collect();
    let can_move = |&(pointer, from): &(Value, Block)| {
        is_safe(module, function, load, pointer) || function[function.terminator(from)].op == op::BR
    };
    let is_worth_it = incoming.len() <= MOST_PREDECESSORS
        && incoming.iter().any(|&(pointer, _)| is_safe(module, function, load, pointer))
        && incoming.iter().all(can_move)
        && function.body(block).iter().take(PHIS_SEARCHED).any(|&own| own == phi);
    if !is_worth_it {
        return None;
    }
    let operands = incoming.into_iter().flat_map(|(pointer, from)| {
        [load_before(function, load, pointer, function.terminator(from), added), function.label(from)]
    });
    let operands: Vec<Value> = operands.collect();
    let new = function.create(op::PHI, function[load].ty, &operands, 0);
    Some((load, added.before(phi, new)))
}
