//! Sends values to the output.

use super::Generator;
use super::emit::{I32, constant};
use super::types::is_pointer;
use crate::random::program::Operand;
use crate::reference::Scalar;

impl Generator<'_> {
    /// Replaces NaNs, whose bits are not specified.
    pub fn settled(&mut self, value: &Operand) -> Operand {
        let Some(Scalar::Float(format)) = value.ty().scalar() else { return value.clone() };
        let is_nan = self.compare("fcmp uno", value, value);
        self.select(&is_nan, &constant(value.ty(), format.nearest(-77.0)), value)
    }

    pub fn reserve_output(&mut self, size: u32, name: String) -> u32 {
        let start = self.program.output_size.next_multiple_of(size.next_power_of_two().min(16));
        self.program.output_size = start + size;
        self.program.observations.push((start, name));
        start
    }

    /// A new place in the output, with its alignment.
    pub fn output_for(&mut self, observed: &Operand, size: u32) -> (Operand, u32) {
        let name = match observed {
            Operand::Local(local) => format!("%v{}", local.id),
            Operand::Global(index, _) => format!("g{index}"),
            _ => "constant".into(),
        };
        let is_kernel = self.function.linkage.contains("kernel");
        let function = if is_kernel { "the kernel".into() } else { format!("f{}", self.program.functions.len()) };
        let start = self.reserve_output(size, format!("{} {name} of {function}", observed.ty()));
        (self.offset(&self.output.clone(), start), size.next_power_of_two().min(16))
    }

    pub fn observe(&mut self, value: &Operand) {
        if is_pointer(value.ty()) {
            let loaded = self.load(value, &I32, 4);
            return self.observe(&loaded);
        }
        if value.ty().scalar().is_none() {
            return (0..value.ty().members().len()).for_each(|index| {
                let member = self.member(value, index);
                self.observe(&member);
            });
        }
        let (settled, carrier) = (self.settled(value), self.carrier(value.ty()));
        let extension = self.word("zext sext");
        let carried = self.resize(&settled, extension, &carrier);
        let (pointer, align) = self.output_for(value, carrier.bytes());
        self.store(&carried, &pointer, align);
    }

    /// Observes the values in scope from a position on that nothing uses, and some that something does.
    pub fn observe_unused(&mut self, first: usize) {
        for value in self.scope.values.clone().into_iter().skip(first) {
            if matches!(&value, Operand::Local(local) if !self.is_used[local.id] || self.one_in(10)) {
                self.observe(&value);
            }
        }
    }
}
