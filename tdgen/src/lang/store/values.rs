//! Interned values. An expression that cannot be computed yet is a value too.
//!
//! Equal values have equal ids, and each value carries a summary of what is inside it ([`Traits`]), so that
//! substitution can pass over the parts that it would leave unchanged.

use std::hash::{Hash, Hasher};
use std::ops::{BitOr, BitOrAssign};

use rustc_hash::{FxHashSet, FxHasher};

use super::{RecordId, TypeId};
use crate::lang::limits::{Limit, VALUE_DEPTH, VALUE_SIZE};
use crate::lang::source::Span;
use crate::lang::symbol::{IndexSet, Symbol, Symbols};
use crate::lang::syntax::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueId(u32);

impl ValueId {
    pub const UNSET: Self = Self(0);

    pub const fn bit(set: bool) -> Self {
        Self(1 + set as u32)
    }
}

/// An `i64` that does not force eight-byte alignment on every value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(Rust, packed(4))]
pub struct Int(pub i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Unset,
    Bit(bool),
    Int(Int),
    String(Symbol),
    Code(Symbol),
    Def(RecordId),
    /// Parts: the bits, lowest first.
    Bits,
    List,
    /// Parts: the operator and each argument, each followed by its name or `?`.
    Dag,
    Variable(Symbol),
    /// The provisional name of an anonymous def, which changes if a loop makes several.
    AnonymousName(Symbol),
    BitOf(u32),
    FieldOf(Symbol),
    /// `Class<...>`. Parts: the arguments.
    Instance(RecordId),
    /// An argument given by name, with the index of its parameter.
    NamedArgument(u32),
    /// Parts: the operands. A variable that the operator binds appears as a string.
    Operation(Op),
    /// The `<type>` of an operator whose result has another type.
    TypeOperand,
}

/// A set of facts that hold for a value if they hold for any part of it.
#[derive(Clone, Copy, PartialEq)]
pub struct Traits(u32);

impl Traits {
    const VARIABLE_BITS: u32 = 28;
    pub const NONE: Self = Self(0);
    pub const ANY_VARIABLE: Self = Self((1 << Self::VARIABLE_BITS) - 1);
    /// Not a constant.
    pub const PENDING: Self = Self(1 << 28);
    /// May change on any substitution, even of nothing.
    pub const RESTLESS: Self = Self(1 << 29);
    /// May change when its record is completed.
    pub const AWAITS_COMPLETION: Self = Self(1 << 30);
    /// An instance of a class that has one in its own body.
    pub const RECURSIVE: Self = Self(1 << 31);

    /// Mentions this variable, or another that shares its bit.
    #[inline]
    pub fn variable(name: Symbol) -> Self {
        Self(1 << (name.index() as u32 % Self::VARIABLE_BITS))
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Traits {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Traits {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Clone)]
struct Node {
    kind: Kind,
    ty: TypeId,
    traits: Traits,
    first_part: u32,
    part_count: u32,
    /// Parts and characters when written out, which sharing can make far more than are stored.
    size: u32,
    depth: u32,
}

#[derive(Clone, Default)]
pub struct Values {
    nodes: Vec<Node>,
    /// After the parts of a value that has an origin come the two ends of that span.
    parts: Vec<ValueId>,
    index: IndexSet,
    /// The string value of each symbol, or `?` if there is none yet. Strings are too common to hash twice.
    strings: Vec<ValueId>,
    pub recursive_classes: FxHashSet<RecordId>,
}

/// These numbers are the values after `?` and the two bits.
const SMALL_INTS: std::ops::Range<i64> = -1..256;

impl Kind {
    fn has_origin(self) -> bool {
        matches!(self, Kind::Operation(_) | Kind::Instance(_) | Kind::FieldOf(_))
    }
}

impl Values {
    pub fn new() -> Self {
        let mut values = Self::default();
        values.unique(Kind::Unset, TypeId::UNKNOWN, 1);
        values.unique(Kind::Bit(false), TypeId::BIT, 1);
        values.unique(Kind::Bit(true), TypeId::BIT, 1);
        for number in SMALL_INTS {
            values.unique(Kind::Int(Int(number)), TypeId::INT, 1);
        }
        values
    }

    #[inline]
    fn node(&self, value: ValueId) -> &Node {
        &self.nodes[value.0 as usize]
    }

    #[inline]
    pub fn kind(&self, value: ValueId) -> Kind {
        self.node(value).kind
    }

    #[inline]
    pub fn ty(&self, value: ValueId) -> TypeId {
        self.node(value).ty
    }

    #[inline]
    pub fn has(&self, value: ValueId, traits: Traits) -> bool {
        self.node(value).traits.meets(traits)
    }

    #[inline]
    pub fn is_constant(&self, value: ValueId) -> bool {
        !self.has(value, Traits::PENDING)
    }

    #[inline]
    pub fn parts(&self, value: ValueId) -> &[ValueId] {
        let node = self.node(value);
        &self.parts[node.first_part as usize..][..node.part_count as usize]
    }

    #[inline]
    pub fn parts_of(&self, kind: Kind, value: ValueId) -> Option<&[ValueId]> {
        (self.kind(value) == kind).then(|| self.parts(value))
    }

    /// Where an operation, instance or field access was first written.
    #[inline]
    pub fn origin(&self, value: ValueId) -> Option<Span> {
        let node = self.node(value);
        let end = (node.first_part + node.part_count) as usize;
        node.kind.has_origin().then(|| Span { start: self.parts[end].0, end: self.parts[end + 1].0 })
    }

    /// The text of a string or code value.
    #[inline]
    pub fn symbol(&self, value: ValueId) -> Option<Symbol> {
        if let Kind::String(symbol) | Kind::Code(symbol) = self.kind(value) { Some(symbol) } else { None }
    }

    /// The number that an int, a bit or fully known bits stand for.
    #[inline]
    pub fn number(&self, value: ValueId) -> Option<i64> {
        match self.kind(value) {
            Kind::Int(Int(number)) => Some(number),
            Kind::Bit(set) => Some(set.into()),
            Kind::Bits => self.parts(value).iter().enumerate().try_fold(0, |number, (index, &bit)| {
                let Kind::Bit(set) = self.kind(bit) else { return None };
                Some(number | i64::from(set).wrapping_shl(index as u32))
            }),
            _ => None,
        }
    }

    #[inline]
    fn find(&self, kind: Kind, ty: TypeId, parts: &[ValueId]) -> Result<ValueId, u32> {
        let mut hasher = FxHasher::default();
        (kind, ty).hash(&mut hasher);
        let (pairs, odd) = parts.as_chunks();
        pairs.iter().for_each(|[low, high]| hasher.write_u64(u64::from(high.0) << 32 | u64::from(low.0)));
        odd.iter().for_each(|part| hasher.write_u32(part.0));
        let hash = hasher.finish() as u32;
        let matches = |index| {
            let node = self.node(ValueId(index));
            node.kind == kind && node.ty == ty && self.parts(ValueId(index)).iter().eq(parts)
        };
        self.index.find(hash, matches).map(ValueId).ok_or(hash)
    }

    fn push(&mut self, node: Node) -> ValueId {
        self.nodes.push(node);
        ValueId(self.nodes.len() as u32 - 1)
    }

    /// A value without parts, which the caller makes only once. It takes about `size` characters to write.
    pub fn unique(&mut self, kind: Kind, ty: TypeId, size: usize) -> ValueId {
        let traits = self.own_traits(kind, &[]);
        self.push(Node { kind, ty, traits, first_part: 0, part_count: 0, size: size as u32, depth: 0 })
    }

    /// A value without parts, other than an int, a string or a def.
    pub fn leaf(&mut self, kind: Kind, ty: TypeId, size: usize) -> ValueId {
        self.find(kind, ty, &[]).unwrap_or_else(|hash| {
            let value = self.unique(kind, ty, size);
            self.index.insert(hash, value.0);
            value
        })
    }

    #[inline]
    pub fn int(&mut self, number: i64) -> ValueId {
        match SMALL_INTS.contains(&number) {
            true => ValueId((number - SMALL_INTS.start) as u32 + 3),
            false => self.leaf(Kind::Int(Int(number)), TypeId::INT, 1),
        }
    }

    #[inline]
    pub fn string(&mut self, text: Symbol, symbols: &Symbols) -> ValueId {
        if self.strings.get(text.index()).is_none_or(|&value| value == ValueId::UNSET) {
            self.strings.resize(symbols.count(), ValueId::UNSET);
            self.strings[text.index()] = self.unique(Kind::String(text), TypeId::STRING, symbols.range(text).len());
        }
        self.strings[text.index()]
    }

    pub fn compound(&mut self, kind: Kind, ty: TypeId, parts: &[ValueId], origin: Span) -> Result<ValueId, Limit> {
        let hash = match self.find(kind, ty, parts) {
            Ok(value) => return Ok(value),
            Err(hash) => hash,
        };
        let (mut traits, mut size, mut depth) = (self.own_traits(kind, parts), 1, 1);
        for &part in parts {
            let part = self.node(part);
            traits |= part.traits;
            size += part.size as usize;
            depth = depth.max(part.depth + 1);
        }
        if size > VALUE_SIZE.most {
            return Err(VALUE_SIZE);
        }
        if depth as usize > VALUE_DEPTH.most {
            return Err(VALUE_DEPTH);
        }
        let (first_part, part_count) = (self.parts.len() as u32, parts.len() as u32);
        self.parts.extend_from_slice(parts);
        if kind.has_origin() {
            self.parts.extend([ValueId(origin.start), ValueId(origin.end)]);
        }
        let value = self.push(Node { kind, ty, traits, first_part, part_count, size: size as u32, depth });
        self.index.insert(hash, value.0);
        Ok(value)
    }

    fn own_traits(&self, kind: Kind, parts: &[ValueId]) -> Traits {
        match kind {
            Kind::Variable(name) => Traits::PENDING | Traits::variable(name),
            Kind::AnonymousName(name) => Traits::PENDING | Traits::variable(name) | Traits::AWAITS_COMPLETION,
            Kind::Operation(Op::Cast | Op::Exists | Op::Instances) => Traits::PENDING | Traits::AWAITS_COMPLETION,
            Kind::Operation(Op::And | Op::Or) if self.is_constant(parts[0]) => Traits::PENDING | Traits::RESTLESS,
            Kind::Instance(class) if self.recursive_classes.contains(&class) => {
                // With all its arguments known, it waits only for its branch to be chosen.
                let is_ready = parts.iter().all(|&part| !self.has(part, Traits::ANY_VARIABLE));
                Traits::PENDING | Traits::RECURSIVE | if is_ready { Traits::RESTLESS } else { Traits::NONE }
            }
            Kind::Operation(_) | Kind::BitOf(_) | Kind::FieldOf(_) | Kind::Instance(_) => Traits::PENDING,
            Kind::Bits if parts.iter().any(|&bit| matches!(self.kind(bit), Kind::Operation(_))) => Traits::RESTLESS,
            _ => Traits::NONE,
        }
    }

    pub fn bytes_used(&self) -> usize {
        size_of_val(self.nodes.as_slice()) + size_of_val(self.parts.as_slice())
    }
}
