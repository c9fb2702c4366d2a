//! How large the expression for a value is, in terms of what a pattern matched.

/// So many operations, over the expressions that some of the pattern's names stand for. Constants count for nothing.
#[derive(Clone, Copy, PartialEq)]
pub struct Size {
    operations: u32,
    /// A bit for each name.
    names: u64,
}

impl Size {
    pub const CONSTANT: Size = Size { operations: 0, names: 0 };
    pub const OPERATION: Size = Size { operations: 1, names: 0 };
    pub const UNBOUNDED: Size = Size { operations: u32::MAX, names: 0 };

    pub fn of_name(index: usize) -> Size {
        if index < u64::BITS as usize { Size { operations: 0, names: 1 << index } } else { Size::UNBOUNDED }
    }

    /// A name may stand for an expression of any size, so one that is used twice leaves no bound.
    pub fn plus(self, other: Size) -> Size {
        match self.names & other.names {
            0 => Size { operations: self.operations.saturating_add(other.operations), names: self.names | other.names },
            _ => Size::UNBOUNDED,
        }
    }

    /// A bound on whichever is chosen.
    pub fn or(self, other: Size) -> Size {
        Size { operations: self.operations.max(other.operations), names: self.names | other.names }
    }

    pub fn operations(self) -> usize {
        self.operations as usize
    }
}
