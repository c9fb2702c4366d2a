//! Operations and their signatures.

use serde::{Deserialize, Serialize};

use super::{DecisionId, Op, SetId, Span, Tables, TypeId};
use crate::{Traits, Type};

/// An operand or result of an operation.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct Slot {
    pub ty: TypeId,
    /// The conversion that takes an operand to a wider type, or a result back.
    pub widen_by: Option<Op>,
}

/// How `T` must relate to `U`.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Relation {
    Unrelated,
    SameLanes,
    Wider,
    Narrower,
    SameBits,
}

impl Relation {
    pub fn holds(self, [t, u]: [Type; 2]) -> bool {
        match self {
            Relation::Unrelated => true,
            Relation::SameBits => t.bits() == u.bits() && t != u,
            _ if t.lanes() != u.lanes() => false,
            Relation::SameLanes => true,
            Relation::Wider => t.element_bits() > u.element_bits(),
            Relation::Narrower => t.element_bits() < u.element_bits(),
        }
    }
}

/// Who gives an operation its meaning.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Role {
    /// The back end itself: it shapes programs and computes nothing.
    Structural,
    /// Rules, which cover its whole domain.
    Generic,
    /// Rules, where there are any. Its users ask first.
    Optional,
    /// Rules, each with a signature of its own.
    Intrinsic,
    /// The back end, which always folds it to a constant.
    Folded,
    /// Nobody: the reader drops the call.
    Hint,
}

/// Facts about an operation that passes rely on.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Properties(pub u8);

impl Properties {
    pub const READS: Properties = Properties(1);
    pub const WRITES: Properties = Properties(2);
    /// It must run even if its result is unused.
    pub const OBSERVABLE: Properties = Properties(4);
    pub const CONVERGENT: Properties = Properties(8);
    pub const SPECULATABLE: Properties = Properties(16);
    pub const COMMUTATIVE: Properties = Properties(32);
    /// It treats all NaN operands alike.
    pub const ARITHMETIC: Properties = Properties(64);
    /// It is speculatable, and worth computing once before several branches that need it.
    pub const HOISTED: Properties = Properties(128);

    #[inline]
    pub const fn has(self, any: Properties) -> bool {
        self.0 & any.0 != 0
    }

    /// Whether equal operands give equal results anywhere.
    #[inline]
    pub const fn is_pure(self) -> bool {
        !self.has(Properties(Self::READS.0 | Self::WRITES.0 | Self::OBSERVABLE.0 | Self::CONVERGENT.0))
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Operation {
    /// Its spelling in LLVM IR, or else its record's name.
    pub name: Span,
    pub role: Role,
    pub properties: Properties,
    /// Runs of `rules`, highest priority first: optional rewrites, the rules that cover the operation, and optional
    /// instructions that take in their operands.
    pub combines: Span,
    pub lowerings: Span,
    pub fusions: Span,
    pub combine_tree: DecisionId,
    pub fusion_tree: DecisionId,
    pub signature: u16,
    /// Only so many low bits of its result can be one. 64 says nothing.
    pub result_bits: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Signature {
    pub results: Span,
    pub operands: Span,
    pub domain: [SetId; 2],
    /// Which operand has each type variable, or else `FROM_RESULT` or `UNUSED`.
    pub sources: [u8; 2],
    pub relation: Relation,
    /// The conversion that stands in when the types relate the other way round.
    pub opposite: Option<Op>,
    /// The traits that it can have.
    pub traits: Traits,
    /// The trait that a last `i1` argument sets, in place of being an operand.
    pub flag_argument: Traits,
}

impl Signature {
    pub const FROM_RESULT: u8 = 254;
    pub const UNUSED: u8 = 255;
}

macro_rules! builtins {
    ($($name:ident),*) => {
        /// The operations that actions are made of, by their record names.
        #[derive(Clone, Copy, Debug, Serialize, Deserialize)]
        pub struct Builtins {
            $(pub $name: Op),*
        }

        impl Builtins {
            pub const NAMES: &'static [&'static str] = &[$(stringify!($name)),*];

            pub fn find<E>(mut op: impl FnMut(&str) -> Result<Op, E>) -> Result<Builtins, E> {
                Ok(Builtins { $($name: op(stringify!($name))?),* })
            }
        }
    };
}

builtins! {
    anyext, zext, trunc, add, shl, lshr, or, join, high_half, extract_byte, reinterpret, select, ptradd,
    load, load2, load4, load8, store, store2, store4, store8
}

impl<'a> Tables<'a> {
    #[inline]
    pub fn operation(&self, op: Op) -> &'a Operation {
        &self.operations[op.index()]
    }

    #[inline]
    pub fn signature(&self, op: Op) -> &'a Signature {
        &self.signatures[self.operation(op).signature as usize]
    }

    pub fn name(&self, op: Op) -> &'a str {
        self.str(self.operation(op).name)
    }

    #[inline]
    pub fn find(&self, spelling: &[u8]) -> Option<Op> {
        let mut candidates = probes(spelling, self.spelled.len()).map_while(|place| self.spelled[place]);
        candidates.find(|&op| self.bytes(self.operation(op).name) == spelling)
    }

    #[inline]
    pub fn results(&self, op: Op) -> &'a [Slot] {
        &self.slots[self.signature(op).results.range()]
    }

    #[inline]
    pub fn operands(&self, op: Op) -> &'a [Slot] {
        &self.slots[self.signature(op).operands.range()]
    }

    /// Which type variable a slot is, if it is one.
    #[inline]
    pub fn variable(&self, slot: &Slot) -> Option<usize> {
        // The generator puts the variables first among the type expressions.
        Some(slot.ty.index()).filter(|&index| index < 2)
    }

    /// Reads `T` and `U` off an operation's operands, or where none has one, off its first result.
    #[inline]
    pub fn bind(&self, op: Op, result: Type, mut operand: impl FnMut(usize) -> Type) -> [Type; 2] {
        let mut read = |source| match source {
            Signature::UNUSED => Type::VOID,
            Signature::FROM_RESULT => result,
            index => operand(index as usize),
        };
        let [t, u] = self.signature(op).sources;
        [read(t), read(u)]
    }

    /// Whether the operation is defined on these types.
    #[inline]
    pub fn accepts(&self, op: Op, types: [Type; 2]) -> bool {
        let signature = self.signature(op);
        self.holds_both(signature.domain, types) && signature.relation.holds(types)
    }
}

/// Where to look for a spelling in a hash table whose length is a power of two. It is the same on every machine.
#[inline]
pub fn probes(spelling: &[u8], length: usize) -> impl Iterator<Item = usize> {
    let mix = |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (words, rest) = spelling.as_chunks();
    let last = rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let hash = mix(words.iter().map(|&word| u64::from_le_bytes(word)).fold(0, mix), last);
    ((hash >> 40) as usize..).map(move |place| place & (length - 1))
}
