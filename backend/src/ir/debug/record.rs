//! The `debug_record` instruction. All that it says is in its operands and data, so it is copied like any other.

use smallvec::{SmallVec, smallvec};
use tdgen_rules::Type;

use super::{Fragment, Offsets};
use crate::ir::{Function, NodeRef, Value};
use crate::target::op;

/// From here on, a fragment of a variable is in memory at some offsets from a pointer. If that is undefined, it is nowhere.
pub struct DebugRecord {
    /// A `DILocalVariable`, or a `DILabel`, which has no pointer.
    pub subject: NodeRef,
    pub pointer: Option<Value>,
    pub fragment: Fragment,
    pub offsets: Offsets,
}

impl DebugRecord {
    /// Puts it at the end of the block being filled.
    pub fn append(&self, function: &mut Function) {
        let mut operands: SmallVec<[Value; 8]> = self.pointer.into_iter().collect();
        if self.fragment != Fragment::WHOLE || self.offsets[..] != [0] {
            let numbers = [self.fragment.start, self.fragment.end].into_iter();
            let numbers = numbers.chain(self.offsets.iter().map(|&offset| offset as u64));
            operands.extend(numbers.map(|number| function.small_constant(Type::I64, number)));
        }
        function.append(
            op::DEBUG_RECORD,
            Type::VOID,
            &operands,
            u64::from(self.subject.source) << 32 | u64::from(self.subject.id),
        );
    }

    pub fn of(function: &Function, record: Value) -> DebugRecord {
        let (data, operands) = (function[record].data, function.operands(record));
        let (fragment, offsets) = match *operands {
            [_, start, end, ref offsets @ ..] => (
                Fragment { start: function[start].data, end: function[end].data },
                offsets.iter().map(|&offset| function[offset].data as i64).collect(),
            ),
            _ => (Fragment::WHOLE, smallvec![0]),
        };
        let subject = NodeRef { source: (data >> 32) as u16, id: data as u32 };
        DebugRecord { subject, pointer: operands.first().copied(), fragment, offsets }
    }
}
