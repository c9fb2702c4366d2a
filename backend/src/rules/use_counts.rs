//! Keeps count of the uses of values while simplifying, for patterns with `Sole`.
//!
//! Dead users are counted until a pass removes them. No rule's result depends on a count being exact.

use crate::ir::{Function, Value};
use crate::rules::{Builder, Stage};

pub fn count_uses(function: &mut Function) -> Vec<u32> {
    function.resolve_all();
    let mut uses = vec![0; function.value_count()];
    function.instructions().flat_map(|user| function.operands(user)).for_each(|operand| uses[operand.index()] += 1);
    uses
}

impl<S: Stage> Builder<'_, '_, S> {
    /// `new` takes over the users of `old`, and the values that were made since the last time become users.
    pub(super) fn move_uses(&mut self, old: Value, new: Value) {
        let uses = self.uses.to_mut();
        let made = (uses.len()..self.function.value_count()).map(|index| Value(index as u32));
        uses.resize(self.function.value_count(), 0);
        made.flat_map(|user| self.function.operands(user)).for_each(|operand| uses[operand.index()] += 1);
        for operand in self.function.operands(old) {
            uses[operand.index()] = uses[operand.index()].saturating_sub(1);
        }
        uses[new.index()] += std::mem::take(&mut uses[old.index()]);
    }
}
