//! What the printing of one function has shown of its scopes and variables.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::scopes::SourceLine;
use crate::ir::debug::{Fragment, Offsets};
use crate::ir::{NodeRef, Symbol};

/// A place in a function's text. They are numbered in order, and the first is the function's start.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub struct Label(pub u32);

/// From one label up to another.
pub type Span = [Label; 2];

/// A node, within the inlined call that is at this index of `Description::places`.
pub type Instance = (NodeRef, Option<u32>);

pub struct Description {
    /// It sets the names of this function's labels and stack variables apart from those of all others.
    pub number: u32,
    /// Each after its parent. The first is the function's own subprogram.
    pub scopes: IndexMap<Instance, Scope, FxBuildHasher>,
    pub places: Vec<Place>,
    pub variables: Vec<(Instance, Whereabouts)>,
}

pub struct Scope {
    pub parent: u32,
    pub is_subprogram: bool,
    /// It is an inlined call, or lies in one.
    pub is_inlined: bool,
    /// From its first instruction to its last, as the CUDA tools have no lists of ranges. It may have none.
    pub span: Option<Span>,
}

/// A decoded `DILocation`.
#[derive(Clone, Copy)]
pub struct Place {
    pub source: SourceLine,
    pub scope: u32,
    pub call: Option<u32>,
}

pub enum Whereabouts {
    Label(Label),
    /// In all of its scope.
    Fixed(Vec<Piece>),
    Ranges(Vec<(Span, Vec<Piece>)>),
}

/// A fragment of a variable in memory. Those of one variable are sorted, and do not overlap.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Piece {
    pub fragment: Fragment,
    pub base: Base,
    pub offsets: Offsets,
    /// Of the address at the end of the offsets.
    pub space: u32,
}

impl Piece {
    /// Whether another is a part of this one, in the same memory.
    pub fn holds(&self, other: &Piece) -> bool {
        let (&[start], &[other_start]) = (&self.offsets[..], &other.offsets[..]) else { return self == other };
        let skipped = u64::try_from(other_start.wrapping_sub(start)).ok().and_then(|bytes| bytes.checked_mul(8));
        self.base == other.base
            && skipped.is_some_and(|bits| other.fragment.start.checked_sub(self.fragment.start) == Some(bits))
            && other.fragment.end <= self.fragment.end
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Base {
    Slot {
        function: u32,
        index: u32,
    },
    Parameter {
        kernel: Symbol,
        index: u32,
    },
    Variable(Symbol),
    /// The letters of its name, as one big-endian number.
    Register(u64),
}
