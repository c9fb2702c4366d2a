//! Hash-consed terms over bit vectors and floats. A condition is a vector of one bit.
//!
//! Construction folds constants and cancels packing against unpacking, so two sides that only move bits about often
//! become the same term, and need no solver.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The widest constant or variable. A wider one is a concatenation.
pub const WORD: u32 = u128::BITS;

/// Operands have lower numbers than their users.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(pub(super) u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sort {
    Bits(u32),
    /// The precision counts the hidden bit.
    Float {
        exponent: u32,
        precision: u32,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Head {
    Constant(u128),
    Variable(u32),
    /// From this bit up.
    Extract(u32),
    /// The high part, and the low part.
    Concat,
    IfThenElse,
    /// The float that has these bits.
    Decode,
    /// The bits of a float. A NaN takes those of the second operand, if they are a NaN's.
    Encode,
    /// As SMT-LIB spells it, with any rounding mode.
    Function(Rc<str>),
    Predicate(Rc<str>),
    Uninterpreted(Rc<str>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Node {
    pub head: Head,
    pub sort: Sort,
    pub operands: SmallVec<[Term; 3]>,
}

/// Terms to put in the place of others, which are mostly variables.
pub type Substitution = FxHashMap<Term, Term>;

#[derive(Default)]
pub struct Terms {
    nodes: Vec<Node>,
    known: FxHashMap<Node, Term>,
}

pub fn ones(width: u32) -> u128 {
    u128::MAX.unbounded_shr(WORD.saturating_sub(width))
}

pub fn is_commutative(head: &Head) -> bool {
    const NAMES: [&str; 8] = ["bvadd", "bvmul", "bvand", "bvor", "bvxor", "=", "fp.add RNE", "fp.mul RNE"];
    matches!(head, Head::Function(name) | Head::Predicate(name) if NAMES.contains(&&**name))
}

impl Terms {
    pub fn node(&self, term: Term) -> &Node {
        &self.nodes[term.0 as usize]
    }

    pub fn width(&self, term: Term) -> u32 {
        match self.node(term).sort {
            Sort::Bits(width) => width,
            Sort::Float { exponent, precision } => exponent + precision,
        }
    }

    pub fn value(&self, term: Term) -> Option<u128> {
        match self.node(term).head {
            Head::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn constant(&mut self, width: u32, value: u128) -> Term {
        if width > WORD {
            let (high, low) = (self.constant(width - WORD, 0), self.constant(WORD, value));
            return self.concat(high, low);
        }
        self.make(Head::Constant(value & ones(width)), Sort::Bits(width), &[])
    }

    pub fn signed_constant(&mut self, width: u32, value: i64) -> Term {
        let low = self.constant(width.min(WORD), value as u128);
        self.sign_extend(low, width)
    }

    pub fn truth(&mut self, value: bool) -> Term {
        self.constant(1, value.into())
    }

    pub fn variable(&mut self, width: u32) -> Term {
        if width > WORD {
            let (high, low) = (self.variable(width - WORD), self.variable(WORD));
            return self.concat(high, low);
        }
        self.make(Head::Variable(self.nodes.len() as u32), Sort::Bits(width), &[])
    }

    pub fn extract(&mut self, term: Term, low: u32, width: u32) -> Term {
        self.make(Head::Extract(low), Sort::Bits(width), &[term])
    }

    pub fn concat(&mut self, high: Term, low: Term) -> Term {
        self.make(Head::Concat, Sort::Bits(self.width(high) + self.width(low)), &[high, low])
    }

    /// Cuts a term that is wider than `width`.
    pub fn zero_extend(&mut self, term: Term, width: u32) -> Term {
        let Some(added @ 1..) = width.checked_sub(self.width(term)) else { return self.extract(term, 0, width) };
        let zeros = self.constant(added, 0);
        self.concat(zeros, term)
    }

    /// Cuts a term that is wider than `width`.
    pub fn sign_extend(&mut self, term: Term, width: u32) -> Term {
        let Some(added @ 1..) = width.checked_sub(self.width(term)) else { return self.extract(term, 0, width) };
        let sign = self.extract(term, self.width(term) - 1, 1);
        let high = self.make(Head::Function(format!("(_ repeat {added})").into()), Sort::Bits(added), &[sign]);
        self.concat(high, term)
    }

    pub fn if_then_else(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        self.make(Head::IfThenElse, self.node(then).sort, &[condition, then, otherwise])
    }

    /// A function whose operands and result have one sort.
    pub fn binary(&mut self, name: &str, a: Term, b: Term) -> Term {
        self.make(Head::Function(name.into()), self.node(a).sort, &[a, b])
    }

    pub fn predicate(&mut self, name: &str, operands: &[Term]) -> Term {
        self.make(Head::Predicate(name.into()), Sort::Bits(1), operands)
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        self.binary("bvand", a, b)
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        self.binary("bvor", a, b)
    }

    pub fn not(&mut self, condition: Term) -> Term {
        let one = self.truth(true);
        self.binary("bvxor", condition, one)
    }

    pub fn equal(&mut self, a: Term, b: Term) -> Term {
        self.predicate("=", &[a, b])
    }

    pub fn implies(&mut self, premise: Term, conclusion: Term) -> Term {
        let is_vacuous = self.not(premise);
        self.or(is_vacuous, conclusion)
    }

    pub fn any_of(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        let none = self.truth(false);
        conditions.into_iter().fold(none, |any, condition| self.or(any, condition))
    }

    pub fn make(&mut self, head: Head, sort: Sort, operands: &[Term]) -> Term {
        let mut node = Node { head, sort, operands: operands.into() };
        if is_commutative(&node.head) {
            node.operands.sort_by_key(|&operand| (self.value(operand).is_some(), operand));
        }
        if let Some(term) = self.known.get(&node).copied().or_else(|| self.simplify(&node)) {
            return term;
        }
        let term = Term(self.nodes.len() as u32);
        self.nodes.push(node.clone());
        self.known.insert(node, term);
        term
    }

    /// A term and all that it is made of, with operands before their users.
    pub fn parts(&self, root: Term) -> Vec<Term> {
        let (mut seen, mut pending) = (FxHashSet::from_iter([root]), vec![root]);
        while let Some(term) = pending.pop() {
            pending.extend(self.node(term).operands.iter().filter(|&&operand| seen.insert(operand)));
        }
        let mut parts = Vec::from_iter(seen);
        parts.sort_unstable();
        parts
    }

    pub fn variables(&self, root: Term) -> Vec<Term> {
        self.parts(root).into_iter().filter(|&term| matches!(self.node(term).head, Head::Variable(_))).collect()
    }

    pub fn all_variables(&self) -> Vec<Term> {
        (0..self.nodes.len() as u32)
            .map(Term)
            .filter(|&term| matches!(self.node(term).head, Head::Variable(_)))
            .collect()
    }

    pub fn substitute(&mut self, root: Term, substitution: &Substitution) -> Term {
        let mut replaced = substitution.clone();
        for term in self.parts(root) {
            let Node { head, sort, operands } = self.node(term).clone();
            if !substitution.contains_key(&term) && operands.iter().any(|operand| replaced.contains_key(operand)) {
                let operands: Vec<Term> = operands.iter().map(|old| *replaced.get(old).unwrap_or(old)).collect();
                replaced.insert(term, self.make(head, sort, &operands));
            }
        }
        *replaced.get(&root).unwrap_or(&root)
    }
}
