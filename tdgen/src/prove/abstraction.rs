//! Takes the costly functions out of a condition, by Ackermann's reduction.
//!
//! Each becomes a variable, of which only the lemmas are known, and that equal operands give equal results. The true
//! values meet all that, so if the abstraction cannot be satisfied, neither can the condition.

use super::terms::{Head, Sort, Substitution, Term, Terms, is_commutative};

/// Narrower integers cost little.
const NARROWEST: u32 = 16;
/// Wider integers are related to their halves.
const WORD: u32 = 32;
/// They are compared in pairs.
const MOST_FUNCTIONS: usize = 32;

impl Terms {
    /// A lemma has further functions, which get lemmas in their turn, for so many rounds. Gives nothing if the last round
    /// has no costly function, or if there are too many.
    pub(super) fn abstraction(&mut self, mut condition: Term, rounds: usize) -> Option<Term> {
        let mut functions = Vec::new();
        for round in 0..=rounds {
            let is_new = |&part: &Term| self.is_costly(part) && !functions.contains(&part);
            let new: Vec<Term> = self.parts(condition).into_iter().filter(is_new).collect();
            functions.extend(&new);
            if new.is_empty() && round < rounds || functions.len() > MOST_FUNCTIONS {
                return None;
            }
            for function in new.into_iter().filter(|_| round < rounds) {
                condition = self.lemmas(function, WORD).into_iter().fold(condition, |all, lemma| self.and(all, lemma));
            }
        }
        for (index, &first) in functions.iter().enumerate() {
            for &second in &functions[..index] {
                condition = self.congruences(first, second).into_iter().fold(condition, |all, one| self.and(all, one));
            }
        }
        let variables: Substitution =
            functions.into_iter().map(|function| (function, self.stand_in(function))).collect();
        Some(self.substitute(condition, &variables))
    }

    fn is_costly(&self, term: Term) -> bool {
        let node = self.node(term);
        let Head::Function(name) = &node.head else { return false };
        let is_variable = |&operand: &Term| self.value(operand).is_none();
        let is_wide_integer = |&term: &Term| matches!(self.node(term).sort, Sort::Bits(NARROWEST..));
        match name.split(' ').next() {
            Some("bvmul") => is_wide_integer(&term) && node.operands.iter().all(is_variable),
            Some("bvudiv" | "bvurem" | "bvsdiv" | "bvsrem") => is_wide_integer(&term),
            Some("fp.add" | "fp.sub" | "fp.mul" | "fp.div" | "fp.fma" | "fp.sqrt" | "fp.rem") => true,
            _ => {
                name.starts_with("(_ to_fp")
                    && node.operands.iter().all(|from| is_wide_integer(from) || self.is_costly(*from))
            }
        }
    }

    fn congruences(&mut self, first: Term, second: Term) -> Vec<Term> {
        let [a, b] = [first, second].map(|term| self.node(term).clone());
        let sorts = |operands: &[Term]| Vec::from_iter(operands.iter().map(|&operand| self.node(operand).sort));
        if (&a.head, a.sort, sorts(&a.operands)) != (&b.head, b.sort, sorts(&b.operands)) {
            return Vec::new();
        }
        let reversed = is_commutative(&a.head).then(|| b.operands.iter().rev().copied().collect());
        let congruence = |operands: smallvec::SmallVec<_>| {
            let premise = a.operands.iter().zip(operands).fold(self.truth(true), |all, (&mine, theirs)| {
                let is_equal = self.equal(mine, theirs);
                self.and(all, is_equal)
            });
            let conclusion = self.equal(first, second);
            self.implies(premise, conclusion)
        };
        [b.operands].into_iter().chain(reversed).map(congruence).collect()
    }

    fn stand_in(&mut self, function: Term) -> Term {
        let bits = self.variable(self.width(function));
        match self.node(function).sort {
            Sort::Bits(_) => bits,
            float => self.make(Head::Decode, float, &[bits]),
        }
    }
}
