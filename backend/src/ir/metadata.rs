//! Metadata nodes. They are decoded only when somebody asks.

use super::{Constant, Text};
use crate::support::diagnostic::Position;

/// Which source a node is in, and a number that only that source's reader understands.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct NodeRef {
    pub source: u16,
    pub id: u32,
}

#[derive(Clone, Debug)]
pub enum Operand<'a> {
    Null,
    Node(NodeRef),
    String(Text<'a>),
    Constant(tdgen_rules::Type, Constant),
    /// A field's number.
    Number(u64),
    /// A field's keyword, or several joined by `|`.
    Words(&'a [u8]),
}

#[derive(Clone, Debug)]
pub struct Node<'a> {
    pub position: Position,
    /// Roughly the work of decoding it: its bytes in text, and its fields in bitcode.
    pub weight: usize,
    /// Such as `DILocation`. It is empty for a tuple, as are the names of a tuple's operands.
    pub kind: &'a [u8],
    pub operands: Vec<(&'a [u8], Operand<'a>)>,
}

impl<'a> Node<'a> {
    #[inline]
    pub fn field(&self, name: &str) -> &Operand<'a> {
        self.operands.iter().find(|(key, _)| *key == name.as_bytes()).map_or(&Operand::Null, |(_, value)| value)
    }

    pub fn at(&self, index: usize) -> &Operand<'a> {
        self.operands.get(index).map_or(&Operand::Null, |(_, value)| value)
    }
}

impl Operand<'_> {
    pub fn node(&self) -> Option<NodeRef> {
        if let Operand::Node(node) = self { Some(*node) } else { None }
    }

    pub fn string(&self) -> Option<&[u8]> {
        if let Operand::String(text) = self { Some(text) } else { None }
    }

    pub fn number(&self) -> Option<u64> {
        match self {
            Operand::Number(number) => Some(*number),
            Operand::Constant(ty, constant) if ty.is_int() => constant.as_u64(),
            _ => None,
        }
    }
}
