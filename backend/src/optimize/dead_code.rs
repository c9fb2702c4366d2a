//! Dead code elimination, by marking from the observable instructions. It also counts the uses of what is left.

use crate::analysis::effects::is_observable;
use crate::ir::Function;

pub fn remove_dead_code(function: &mut Function, uses: &mut Vec<u32>) {
    uses.clear();
    uses.resize(function.value_count(), 0);
    let mut pending = function.find_all(|value| is_observable(function, value));
    let mut is_live = vec![false; function.value_count()];
    pending.iter().for_each(|value| is_live[value.index()] = true);
    while let Some(value) = pending.pop() {
        for &operand in function.operands(value) {
            uses[operand.index()] += 1;
            if !std::mem::replace(&mut is_live[operand.index()], true) {
                pending.push(operand);
            }
        }
    }
    for index in 0..function.layout.len() {
        function.retain(function.layout[index], |value| is_live[value.index()]);
    }
}
