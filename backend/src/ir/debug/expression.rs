//! A `DIExpression`, which leads from the operands of a record to a variable.

use gimli::constants as dw;
use smallvec::{SmallVec, smallvec};

use crate::ir::Node;
use crate::support::diagnostic::Result;

/// The operators that LLVM adds to DWARF's.
pub mod llvm_op {
    pub const FRAGMENT: u64 = 0x1000;
    pub const CONVERT: u64 = 0x1001;
    pub const TAG_OFFSET: u64 = 0x1002;
    pub const ENTRY_VALUE: u64 = 0x1003;
    pub const ARGUMENT: u64 = 0x1005;
    pub const EXTRACT_SIGNED: u64 = 0x1006;
    pub const EXTRACT_UNSIGNED: u64 = 0x1007;

    pub fn named(word: &[u8]) -> Option<u64> {
        const NAMES: &str =
            "fragment convert tag_offset entry_value implicit_pointer arg extract_bits_sext extract_bits_zext";
        let name = word.strip_prefix(b"DW_OP_LLVM_")?;
        NAMES.split(' ').zip(FRAGMENT..).find(|(known, _)| known.as_bytes() == name).map(|(_, op)| op)
    }
}

/// A part of a variable, in bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Fragment {
    pub start: u64,
    pub end: u64,
}

impl Fragment {
    pub const WHOLE: Fragment = Fragment { start: 0, end: u64::MAX };

    pub fn overlaps(self, other: Fragment) -> bool {
        self.start < other.end && other.start < self.end
    }
}

/// The way from a base to an address. The first is added to the base, and each other to the pointer that is found there.
pub type Offsets = SmallVec<[i64; 2]>;
const MOST_OFFSETS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Constant(u64),
    /// One of the record's operands.
    Argument(u64),
    Convert {
        bits: u64,
        is_signed: bool,
    },
    /// It takes all its operands from the stack.
    Operator(gimli::DwOp),
    Unknown,
}

pub struct DebugExpression {
    pub steps: SmallVec<[Step; 4]>,
    pub fragment: Fragment,
    /// The steps give the variable's value, and not its address.
    pub is_value: bool,
}

impl DebugExpression {
    pub const EMPTY: DebugExpression =
        DebugExpression { steps: SmallVec::new_const(), fragment: Fragment::WHOLE, is_value: false };

    pub fn of(node: &Node) -> Result<DebugExpression> {
        node.expect_kind("DIExpression")?;
        let mut expression = DebugExpression::EMPTY;
        let mut rest = node.operands.iter();
        while rest.len() > 0 {
            let mut next = || match rest.next().map(|(_, operand)| node.integer_in(operand)).transpose()?.flatten() {
                Some(number) => Ok(number),
                None => node.position.fail("an operator of this expression lacks a number"),
            };
            let op = next()?;
            let step = match (op, gimli::DwOp(op.try_into().unwrap_or(0))) {
                (llvm_op::FRAGMENT, _) => {
                    let (start, size) = (next()?, next()?);
                    let Some(end) = start.checked_add(size).filter(|_| size > 0) else {
                        return node.position.fail("this fragment is empty, or ends past 2^64 bits");
                    };
                    expression.fragment = Fragment { start, end };
                    continue;
                }
                (llvm_op::TAG_OFFSET, _) => {
                    next()?;
                    continue;
                }
                (_, dw::DW_OP_stack_value) => {
                    expression.is_value = true;
                    continue;
                }
                (llvm_op::ARGUMENT, _) => Step::Argument(next()?),
                (llvm_op::CONVERT, _) => {
                    Step::Convert { bits: next()?, is_signed: next()? == u64::from(dw::DW_ATE_signed.0) }
                }
                (llvm_op::EXTRACT_SIGNED | llvm_op::EXTRACT_UNSIGNED, _) | (_, dw::DW_OP_bregx) => {
                    next().and(next()).map(|_| Step::Unknown)?
                }
                (llvm_op::ENTRY_VALUE, _) | (_, dw::DW_OP_deref_size | dw::DW_OP_xderef_size | dw::DW_OP_regx) => {
                    next().map(|_| Step::Unknown)?
                }
                (_, dw::DW_OP_constu | dw::DW_OP_consts) => Step::Constant(next()?),
                (_, dw::DW_OP_plus_uconst) => {
                    expression.steps.push(Step::Constant(next()?));
                    Step::Operator(dw::DW_OP_plus)
                }
                (_, op) if (dw::DW_OP_lit0..=dw::DW_OP_lit31).contains(&op) => {
                    Step::Constant((op.0 - dw::DW_OP_lit0.0).into())
                }
                (_, op) => Step::Operator(op),
            };
            expression.steps.push(step);
        }
        Ok(expression)
    }

    /// If all that it does is to move and follow one pointer.
    pub fn offsets(&self) -> Option<Offsets> {
        use Step::*;
        let (mut offsets, mut rest): (Offsets, _) = (smallvec![0], &self.steps[..]);
        rest = rest.strip_prefix(&[Argument(0)]).unwrap_or(rest);
        loop {
            let last = offsets.last_mut()?;
            rest = match *rest {
                [] => return (!self.is_value).then_some(offsets),
                [Constant(bytes), Operator(sign @ (dw::DW_OP_plus | dw::DW_OP_minus)), ref rest @ ..] => {
                    *last =
                        last.wrapping_add_unsigned(if sign == dw::DW_OP_plus { bytes } else { bytes.wrapping_neg() });
                    rest
                }
                // Clang's way of naming the address class, which follows from the pointer too.
                [Constant(_), Operator(dw::DW_OP_swap), Operator(dw::DW_OP_xderef), ref rest @ ..] => rest,
                [Operator(dw::DW_OP_deref), ref rest @ ..] if offsets.len() < MOST_OFFSETS => {
                    offsets.push(0);
                    rest
                }
                _ => return None,
            };
        }
    }
}
