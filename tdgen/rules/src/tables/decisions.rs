//! Decision trees, which find the few rules whose patterns can match from the operations of the operands.

use serde::{Deserialize, Serialize};

use super::{DecisionId, Op, RuleId, Span};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Decision {
    /// Goes on by the operation of a value.
    Switch(Place, Branches),
    /// A run of `candidates`, in the order in which they are tried.
    Leaf(Span),
}

impl Decision {
    /// The most switches on the way to a leaf.
    pub const DEPTH: usize = 8;
}

/// The second is an operand's index. Its user is the root if the first is 0, and otherwise the value that the switch
/// with that number on the way here looked at.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct Place(pub u8, pub u8);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct Branches {
    /// The `Op::bit` of each that `cases` has.
    pub ops: u64,
    /// A run of `branches`.
    pub cases: Span,
    pub otherwise: DecisionId,
}

/// A rule, with a bit for each operation of its pattern, in prefix order, that takes its two operands in reverse.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct Candidate(pub RuleId, pub u8);

impl<'a> super::Tables<'a> {
    /// Walks a tree. `operand` gives an operand of a value, or of the root, and its operation.
    #[inline]
    pub fn candidates<V: Copy>(
        &self,
        tree: DecisionId,
        operand: impl Fn(Option<V>, usize) -> (V, Op),
    ) -> &'a [Candidate] {
        let (mut next, mut seen, mut depth) = (tree, [None; Decision::DEPTH + 1], 0);
        loop {
            let (Place(user, index), branches) = match &self.decisions[next.index()] {
                Decision::Leaf(run) => return &self.candidates[run.range()],
                Decision::Switch(place, branches) => (*place, branches),
            };
            let (value, op) = operand(seen[user as usize], index.into());
            depth += 1;
            seen[depth] = Some(value);
            next = branches.otherwise;
            if branches.ops & op.bit() != 0 {
                next =
                    self.branches[branches.cases.range()].iter().find(|case| case.0 == op).map_or(next, |case| case.1);
            }
        }
    }
}
