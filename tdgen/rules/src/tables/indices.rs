//! How rows refer to each other.

use std::ops::Range;

use serde::{Deserialize, Serialize};

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug, Default, Serialize, Deserialize)]
        pub struct $name(pub u16);

        impl $name {
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

indices! {
    /// A generic operation or an intrinsic.
    Op,
    RuleId,
    /// Types that no rule tells apart.
    Class,
    /// A set of classes. Set 0 holds every type.
    SetId,
    /// A condition on the processor and version. Condition 0 always holds.
    FeatureId,
    /// A [`TraitTest`](crate::TraitTest). Test 0 always passes.
    TestId,
    /// A node of a decision tree. Node 0 is a leaf without rules.
    DecisionId,
    TypeId,
    NodeId
}

impl Op {
    /// Its place in a rough set of operations.
    #[inline]
    pub const fn bit(self) -> u64 {
        1 << (self.0 % 64)
    }
}

/// The start and length of a run of rows, or of text.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
pub struct Span(pub u32, pub u16);

impl Span {
    #[inline]
    pub const fn range(self) -> Range<usize> {
        self.0 as usize..self.0 as usize + self.1 as usize
    }

    pub const fn is_empty(self) -> bool {
        self.1 == 0
    }
}
