//! Types, packed into a word so that scalars and vectors need no table.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A scalar or vector type, or an index into a module's aggregates.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Default, Serialize, Deserialize)]
pub struct Type(u32);

/// The kind of a type, or of a vector's lanes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// Void, labels, metadata and tokens, which have no bits.
    Empty,
    Int,
    Float,
    Pointer,
    /// A type that a target adds: `target("name")`.
    Opaque,
    Aggregate,
}

const KIND_SHIFT: u32 = 29;
const LANE_SHIFT: u32 = 16;
const LANE_MASK: u32 = 0x1fff << LANE_SHIFT;

impl Type {
    /// The widest integer in a program.
    pub const MAX_SOURCE_BITS: u32 = 8192;
    /// The widest integer in an expansion, which may double a program's.
    pub const MAX_BITS: u32 = 2 * Self::MAX_SOURCE_BITS;
    pub const MAX_LANES: u32 = 4096;
    pub const MAX_SPACE: u32 = 0x7fff;

    pub const VOID: Type = Type(0);
    pub const LABEL: Type = Type(1);
    pub const METADATA: Type = Type(2);
    pub const TOKEN: Type = Type(3);
    /// The results of an operation that has several.
    pub const TUPLE: Type = Type(4);
    pub const I1: Type = Type::int(1);
    pub const I8: Type = Type::int(8);
    pub const I32: Type = Type::int(32);
    pub const I64: Type = Type::int(64);

    const fn scalar(kind: Kind, payload: u32) -> Type {
        Type((kind as u32) << KIND_SHIFT | payload)
    }

    pub const fn int(bits: u32) -> Type {
        Type::scalar(Kind::Int, bits & 0xffff)
    }

    pub const fn float(bits: u32, exponent_bits: u32) -> Type {
        Type::scalar(Kind::Float, exponent_bits << 8 | bits)
    }

    pub const fn pointer(space: u32, bits: u32) -> Type {
        Type::scalar(Kind::Pointer, space << 1 | (bits == 64) as u32)
    }

    pub const fn opaque(index: u32, bits: u32) -> Type {
        Type::scalar(Kind::Opaque, index << 8 | bits)
    }

    pub const fn aggregate(index: u32) -> Type {
        Type::scalar(Kind::Aggregate, index)
    }

    /// This type's element in `lanes` lanes. Zero lanes gives the element itself.
    pub const fn with_lanes(self, lanes: u32) -> Type {
        Type(self.0 & !LANE_MASK | lanes << LANE_SHIFT)
    }

    #[inline]
    pub const fn kind(self) -> Kind {
        match self.0 >> KIND_SHIFT {
            0 => Kind::Empty,
            1 => Kind::Int,
            2 => Kind::Float,
            3 => Kind::Pointer,
            4 => Kind::Opaque,
            _ => Kind::Aggregate,
        }
    }

    /// The lane count of a vector, and zero for any other type.
    #[inline]
    pub const fn lanes(self) -> u32 {
        if self.is_aggregate() { 0 } else { (self.0 & LANE_MASK) >> LANE_SHIFT }
    }

    #[inline]
    pub const fn element(self) -> Type {
        if self.is_aggregate() { self } else { self.with_lanes(0) }
    }

    #[inline]
    pub const fn element_bits(self) -> u32 {
        match self.kind() {
            Kind::Int => self.0 & 0xffff,
            Kind::Float | Kind::Opaque => self.0 & 0xff,
            Kind::Pointer => 32 << (self.0 & 1),
            Kind::Empty | Kind::Aggregate => 0,
        }
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        self.element_bits() * if self.is_vector() { self.lanes() } else { 1 }
    }

    /// The bytes that a store of this scalar or vector writes.
    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub const fn exponent_bits(self) -> u32 {
        (self.0 & 0xffff) >> 8
    }

    pub const fn fraction_bits(self) -> u32 {
        self.element_bits().saturating_sub(self.exponent_bits() + 1)
    }

    pub const fn space(self) -> u32 {
        (self.0 & 0xffff) >> 1
    }

    /// Which of the target's opaque types, or of the module's aggregates, this is.
    pub const fn index(self) -> u32 {
        if self.is_aggregate() { self.0 & ((1 << KIND_SHIFT) - 1) } else { self.exponent_bits() }
    }

    /// A number below 256.
    #[inline]
    pub const fn hashed(self, factor: u32) -> usize {
        (self.0.wrapping_mul(factor) >> 24) as usize
    }

    /// Integers of the same width and lane count.
    pub const fn as_ints(self) -> Type {
        Type::int(self.element_bits()).with_lanes(self.lanes())
    }

    #[inline]
    pub const fn is_aggregate(self) -> bool {
        self.0 >> KIND_SHIFT == Kind::Aggregate as u32
    }

    #[inline]
    pub const fn is_vector(self) -> bool {
        self.lanes() != 0
    }

    /// Whether this is a scalar integer.
    #[inline]
    pub const fn is_int(self) -> bool {
        self.0 >> LANE_SHIFT == Type::int(0).0 >> LANE_SHIFT
    }

    /// Whether this is a scalar pointer.
    #[inline]
    pub const fn is_pointer(self) -> bool {
        self.0 >> LANE_SHIFT == Type::pointer(0, 32).0 >> LANE_SHIFT
    }
}

/// The short name that target files use, such as `v2f16`.
impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_vector() {
            write!(f, "v{}", self.lanes())?;
        }
        let bits = self.element_bits();
        match self.kind() {
            Kind::Empty => f.write_str(["void", "label", "metadata", "token", "results"][self.0.min(4) as usize]),
            Kind::Int => write!(f, "i{bits}"),
            Kind::Float if 2 * self.exponent_bits() >= bits => write!(f, "bf{bits}"),
            Kind::Float => write!(f, "f{bits}"),
            Kind::Pointer => write!(f, "p{}:{bits}", self.space()),
            Kind::Opaque => write!(f, "opaque{}", self.index()),
            Kind::Aggregate => write!(f, "aggregate{}", self.index()),
        }
    }
}
