//! Raises the alignment of an access to what its variable and the known bits of its offsets guarantee.

use smallvec::SmallVec;

use super::Simplifier;
use crate::analysis::known_bits::possible_ones;
use crate::analysis::pointers::extent_of;
use crate::ir::Value;
use crate::target::op;

const STEPS: usize = 8;

impl Simplifier<'_, '_> {
    /// A stack variable is aligned as far as suits the access, where that adds no padding.
    #[inline]
    pub(super) fn infer_alignment(&mut self, access: Value) {
        let (inst, operands) = (&self.function[access], self.function.operands(access));
        let (pointers, wanted) = match inst.op {
            op::LOAD => (operands, inst.ty.bytes().into()),
            op::STORE => (&operands[1..], self.function[operands[0]].ty.bytes().into()),
            op::MEMSET => (&operands[..1], u64::MAX),
            op::MEMCPY | op::MEMMOVE => (&operands[..2], u64::MAX),
            _ => return,
        };
        let (traits, most) = (inst.traits(), self.target.conventions.stack_alignment);
        let is_short = u64::from(traits.alignment()) < wanted;
        let places =
            || pointers.iter().map(|&pointer| self.variable_and_bits(pointer)).collect::<Option<SmallVec<[_; 2]>>>();
        let Some(places) = is_short.then(places).flatten() else { return };
        let bits = places.iter().fold(most, |all, &(_, bits)| all | bits);
        let alignment = 1 << (1 << bits.trailing_zeros()).min(wanted).ilog2();
        if alignment > u64::from(traits.alignment()) {
            for (variable, _) in places {
                if self.function[variable].op == op::STACK_SLOT {
                    let index = self.function[variable].data as usize;
                    self.function.slots[index].alignment = self.function.slots[index].alignment.max(alignment);
                }
            }
            self.function[access].data = traits.with_alignment(alignment).0;
        }
    }

    /// The variable that a pointer leads into, and bits of which the lowest is the alignment that it can be given.
    fn variable_and_bits(&self, mut pointer: Value) -> Option<(Value, u64)> {
        let (function, mut bits) = (&*self.function, 0);
        for _ in 0..STEPS {
            match (function[pointer].op, function.operands(pointer)) {
                (op::PTRADD, &[base, offset]) => (pointer, bits) = (base, bits | possible_ones(function, offset)),
                (op::ADDRSPACECAST, &[base]) => pointer = base,
                _ => break,
            }
        }
        let extent = extent_of(self.context.module, function, pointer)?;
        let free = if function[pointer].op == op::STACK_SLOT { extent.size & extent.size.wrapping_neg() } else { 0 };
        Some((pointer, bits | extent.alignment.max(free)))
    }
}
