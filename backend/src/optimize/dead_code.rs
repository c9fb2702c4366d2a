//! Dead code elimination, by marking from the observable instructions. It also counts the uses of what is left.

use crate::analysis::effects::is_observable;
use crate::ir::{Function, Value};

pub fn remove_dead_code(function: &mut Function, uses: &mut Vec<u32>) {
    uses.clear();
    uses.resize(function.value_count(), 0);
    let (mut is_root, mut pending) = (vec![false; function.value_count()], Vec::<Value>::with_capacity(64));
    for root in function.instructions().filter(|&value| is_observable(function, value)) {
        is_root[root.index()] = true;
        pending.extend((uses[root.index()] == 0).then_some(root));
        while let Some(value) = pending.pop() {
            for &operand in function.operands(value) {
                uses[operand.index()] += 1;
                if uses[operand.index()] == 1 && !is_root[operand.index()] {
                    pending.push(operand);
                }
            }
        }
    }
    for index in 0..function.layout.len() {
        function.retain(function.layout[index], |value| uses[value.index()] != 0 || is_root[value.index()]);
    }
}
