//! How often each value changes, so that the parts of an address that a loop leaves alone can come first.

use crate::analysis::loops::{Loop, Loops};
use crate::ir::{Cfg, Function, Value};
use crate::target::op;

/// For each value, the last loop in preorder whose trips can change it. It is empty if there are no loops.
#[derive(Default)]
pub struct Levels(Vec<Loop>);

impl Levels {
    pub fn new(function: &Function, cfg: &Cfg) -> Levels {
        let Some(loops) = Loops::find(function, cfg).filter(|loops| loops.count() > 1) else {
            return Levels::default();
        };
        let mut levels = Levels(vec![Loop::NONE; function.value_count()]);
        for &block in cfg.order.iter().filter(|&&block| loops.of(block) != Loop::NONE) {
            for &value in function.body(block) {
                let is_derived =
                    function[value].op != op::PHI && function.target.properties(function[value].op).is_pure();
                levels.0[value.index()] =
                    if is_derived { levels.of_operands(function, value) } else { loops.of(block) };
            }
        }
        levels
    }

    fn of_operands(&self, function: &Function, value: Value) -> Loop {
        let known =
            function.operands(value).iter().filter_map(|&operand| self.0.get(function.definer(operand).index()));
        known.copied().max().unwrap_or_default()
    }

    /// Also for the values that have been made since.
    pub fn of(&mut self, function: &Function, value: Value) -> Loop {
        while !self.0.is_empty() && self.0.len() <= value.index() {
            self.0.push(self.of_operands(function, Value(self.0.len() as u32)));
        }
        self.0.get(function.definer(value).index()).copied().unwrap_or_default()
    }
}
