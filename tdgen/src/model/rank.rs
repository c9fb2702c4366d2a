//! Which of two rules applies where both match.

use super::Result;
use crate::extension::is_shipped;
use crate::lang::Record;

/// That of the schema's `Combine`, which all shipped combines have.
const COMBINE_PRIORITY: i64 = 40;

/// The greater one applies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// A user's rule that goes before all shipped ones.
    is_above: bool,
    pub priority: i64,
    pub author: Author,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Author {
    /// From the target that a user's file includes. It need not be live, as the user's rules may hide it.
    Shipped,
    /// The user's, in the place of a shipped rule.
    Replacement,
    /// Any rule of a target's own main file too.
    User,
}

impl Rank {
    /// `by_priority` says that a `RankByPriority` came before the rule.
    pub fn of(rule: Record, by_priority: bool) -> Result<Rank> {
        let author = match rule {
            _ if rule.is_replaced() => Author::Replacement,
            _ if is_shipped(rule) => Author::Shipped,
            _ => Author::User,
        };
        // Shipped combines have no priorities for a user's to go between. Those of older releases had, and their
        // replacements still say them.
        let is_combine = rule.is_a("Combine");
        let is_above = author == Author::User && (!by_priority || is_combine);
        let priority =
            if is_combine && author == Author::Replacement { COMBINE_PRIORITY } else { rule.get("Priority")? };
        Ok(Rank { is_above, priority, author })
    }

    /// Among combines, a replacement has its place by what it builds, as the shipped one had.
    pub fn among_combines(self) -> Rank {
        Rank { author: if self.author == Author::User { Author::User } else { Author::Shipped }, ..self }
    }
}
