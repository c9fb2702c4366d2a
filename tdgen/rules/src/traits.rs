//! What a query says besides its operation and types: flags, alignment, ordering, scope and float mode.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use serde::{Deserialize, Serialize};

/// One bit for each flag, and one for each choice of a dimension. A dimension with no bit set has its default.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
pub struct Traits(pub u64);

impl Traits {
    pub const NONE: Traits = Traits(0);
    /// Alignment is the first dimension: bit `n` is 2^n bytes, and its default is the largest.
    pub const ALIGNMENT: Traits = Traits(0x3f);
    pub const MAX_ALIGNMENT: u32 = 32;

    #[inline]
    pub const fn has(self, any: Traits) -> bool {
        self.0 & any.0 != 0
    }

    #[inline]
    pub const fn without(self, removed: Traits) -> Traits {
        Traits(self.0 & !removed.0)
    }

    pub const fn alignment(self) -> u32 {
        1 << (self.0 | Self::MAX_ALIGNMENT as u64).trailing_zeros()
    }

    pub const fn with_alignment(self, bytes: u64) -> Traits {
        Traits(self.without(Self::ALIGNMENT).0 | 1 << (bytes | Self::MAX_ALIGNMENT as u64).trailing_zeros())
    }

    /// The traits of an access `offset` bytes further on.
    pub const fn at_offset(self, offset: u64) -> Traits {
        self.with_alignment(self.alignment() as u64 | offset)
    }
}

impl BitOr for Traits {
    type Output = Traits;
    fn bitor(self, other: Traits) -> Traits {
        Traits(self.0 | other.0)
    }
}

impl BitOrAssign for Traits {
    fn bitor_assign(&mut self, other: Traits) {
        self.0 |= other.0;
    }
}

impl BitAnd for Traits {
    type Output = Traits;
    fn bitand(self, other: Traits) -> Traits {
        Traits(self.0 & other.0)
    }
}

/// A condition on traits whose defaults are filled in.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
pub struct TraitTest {
    pub required: u64,
    pub forbidden: u64,
}

impl TraitTest {
    #[inline]
    pub const fn passes(self, traits: Traits) -> bool {
        (self.required & !traits.0) | (self.forbidden & traits.0) == 0
    }
}
