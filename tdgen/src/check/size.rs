//! How large the expression for a value is, in terms of what a pattern matched.

const NAMES: usize = 16;

/// Operations of some weight, over the expressions that the pattern's names stand for. Constants count for nothing.
#[derive(Clone, Copy, PartialEq)]
pub struct Size {
    weight: u32,
    /// How often each name occurs.
    names: [u8; NAMES],
}

/// One size beside another, whatever the names stand for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Trend {
    Falls,
    DoesNotRise,
    MayRise,
}

impl Size {
    pub const CONSTANT: Size = Size { weight: 0, names: [0; NAMES] };
    pub const UNBOUNDED: Size = Size { weight: u32::MAX, ..Size::CONSTANT };
    /// It is light enough that `(and $c, (freeze $a))` is no larger than a `select`.
    pub const FREEZE: Size = Size { weight: 1, ..Size::CONSTANT };

    pub fn of_operation(operands: usize) -> Size {
        Size { weight: operands.max(2) as u32, ..Size::CONSTANT }
    }

    pub fn of_name(index: usize) -> Size {
        let mut size = Size::CONSTANT;
        size.names.get_mut(index).map(|count| *count = 1).map_or(Size::UNBOUNDED, |()| size)
    }

    pub fn plus(self, other: Size) -> Size {
        let names = std::array::from_fn(|index| self.names[index].saturating_add(other.names[index]));
        Size { weight: self.weight.saturating_add(other.weight), names }
    }

    /// A bound on whichever is chosen.
    pub fn or(self, other: Size) -> Size {
        let names = std::array::from_fn(|index| self.names[index].max(other.names[index]));
        Size { weight: self.weight.max(other.weight), names }
    }

    pub fn has_operations(self) -> bool {
        self.weight > 0
    }

    /// A name may stand for an expression of any size, so none may occur more often than before.
    pub fn beside(self, before: Size) -> Trend {
        let repeats_a_name = self.names.iter().zip(before.names).any(|(&now, before)| now > before || now == u8::MAX);
        if repeats_a_name || self.weight > before.weight || before.weight == u32::MAX {
            Trend::MayRise
        } else if self.weight < before.weight {
            Trend::Falls
        } else {
            Trend::DoesNotRise
        }
    }
}
