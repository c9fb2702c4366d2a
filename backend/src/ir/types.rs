//! A module's aggregate and function types, interned by structure. Threads that read bodies may add to them.

use std::sync::Mutex;

use rustc_hash::FxHashMap;
use tdgen_rules::{Kind, Type};

use super::DataLayout;
use crate::support::diagnostic::show;
use crate::support::limits;
use crate::target::Target;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Signature {
    pub result: Type,
    pub parameters: Box<[Type]>,
    pub is_variadic: bool,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Aggregate {
    Struct {
        fields: Box<[Type]>,
        is_packed: bool,
    },
    Array {
        element: Type,
        count: u64,
    },
    Function(Signature),
    /// An opaque struct, or a type that the target lacks, as it is spelled.
    Unsized(String),
}

struct Entry {
    aggregate: Aggregate,
    size: Option<u64>,
    alignment: u64,
    offsets: Box<[u64]>,
    /// Counts itself and all that it holds, at any depth.
    members: u64,
    depth: u32,
    /// An address space that NVPTX lacks, if it holds a pointer into one.
    foreign_space: Option<u32>,
}

pub struct Types {
    pub target: &'static Target,
    pub layout: DataLayout,
    entries: boxcar::Vec<Entry>,
    interned: Mutex<FxHashMap<Aggregate, Type>>,
}

impl Types {
    pub fn new(target: &'static Target, layout: DataLayout) -> Types {
        Types { target, layout, entries: boxcar::Vec::new(), interned: Mutex::default() }
    }

    pub fn integer(bits: u64) -> Result<Type, String> {
        match (1..=Type::MAX_SOURCE_BITS.into()).contains(&bits) {
            true => Ok(Type::int(bits as u32)),
            false => Err(format!("an integer must have from 1 to {} bits", Type::MAX_SOURCE_BITS)),
        }
    }

    pub fn vector(lanes: u64, lane: Type) -> Result<Type, String> {
        let is_lane = matches!(lane.kind(), Kind::Int | Kind::Float | Kind::Pointer) && !lane.is_vector();
        match is_lane && (1..=Type::MAX_LANES.into()).contains(&lanes) {
            true => Ok(lane.with_lanes(lanes as u32)),
            false => Err(format!("a vector must have from 1 to {} integers, floats or pointers", Type::MAX_LANES)),
        }
    }

    #[inline]
    pub fn address_space(number: u64) -> Result<u32, String> {
        match number <= Type::MAX_SPACE.into() {
            true => Ok(number as u32),
            false => Err(format!("an address space can be at most {}", Type::MAX_SPACE)),
        }
    }

    /// `target("name")`, which has no size unless the target has it.
    pub fn target_type(&self, name: &[u8]) -> Result<Type, String> {
        match self.target.opaque_types.iter().find(|(known, _)| known.as_bytes() == name) {
            Some(&(_, ty)) => Ok(ty),
            None => self.intern(Aggregate::Unsized(format!("target(\"{}\")", show(name)))),
        }
    }

    pub fn intern(&self, aggregate: Aggregate) -> Result<Type, String> {
        let mut interned = self.interned.lock().expect("interning does not panic");
        if let Some(&ty) = interned.get(&aggregate) {
            return Ok(ty);
        }
        let ty = Type::aggregate(self.entries.push(self.lay_out(aggregate.clone())?) as u32);
        interned.insert(aggregate, ty);
        Ok(ty)
    }

    fn lay_out(&self, aggregate: Aggregate) -> Result<Entry, String> {
        let (fields, count, is_packed) = match &aggregate {
            Aggregate::Struct { fields, is_packed } => (&fields[..], 1, *is_packed),
            Aggregate::Array { element, count } => (std::slice::from_ref(element), *count, false),
            _ => {
                return Ok(Entry {
                    aggregate,
                    size: None,
                    alignment: 1,
                    offsets: Box::default(),
                    members: 1,
                    depth: 0,
                    foreign_space: None,
                });
            }
        };
        let (mut end, mut alignment, mut offsets, mut members, mut depth) = (0u64, 1, Vec::new(), 0u64, 0);
        for &field in fields {
            if field.kind() == Kind::Empty || self.signature(field).is_some() {
                return Err(format!("an aggregate cannot hold `{}`", self.show(field)));
            }
            let field_alignment = if is_packed { 1 } else { self.alignment(field) };
            offsets.push(end.next_multiple_of(field_alignment));
            end = (end.next_multiple_of(field_alignment) + self.size(field)).min(2 * limits::TYPE_BYTES);
            alignment = alignment.max(field_alignment);
            members = members.saturating_add(self.member_count(field));
            depth = depth.max(self.entry(field).map_or(0, |entry| entry.depth) + 1);
        }
        if matches!(aggregate, Aggregate::Struct { is_packed: false, .. }) {
            alignment = alignment.max(self.layout.structs.required);
        }
        let size = end.next_multiple_of(alignment).saturating_mul(count);
        if size > limits::TYPE_BYTES || depth > limits::NESTING {
            return Err(format!("a type can have at most 2^47 bytes and {} levels", limits::NESTING));
        }
        let size = fields.iter().all(|&field| self.is_sized(field)).then_some(size);
        let foreign_space = fields.iter().find_map(|&field| self.foreign_space(field));
        Ok(Entry {
            aggregate,
            size,
            alignment,
            offsets: offsets.into(),
            members: members.saturating_mul(count).saturating_add(1),
            depth,
            foreign_space,
        })
    }

    #[inline]
    fn entry(&self, ty: Type) -> Option<&Entry> {
        ty.is_aggregate().then(|| &self.entries[ty.index() as usize])
    }

    pub fn aggregate(&self, ty: Type) -> Option<&Aggregate> {
        self.entry(ty).map(|entry| &entry.aggregate)
    }

    pub fn signature(&self, ty: Type) -> Option<&Signature> {
        if let Some(Aggregate::Function(signature)) = self.aggregate(ty) { Some(signature) } else { None }
    }

    pub fn is_sized(&self, ty: Type) -> bool {
        self.entry(ty).map_or(ty.kind() != Kind::Empty, |entry| entry.size.is_some())
    }

    /// The distance between neighbours in an array.
    pub fn size(&self, ty: Type) -> u64 {
        self.entry(ty).map_or_else(|| self.layout.size(ty), |entry| entry.size.unwrap_or(0))
    }

    pub fn alignment(&self, ty: Type) -> u64 {
        self.entry(ty).map_or_else(|| self.layout.alignment(ty).required, |entry| entry.alignment)
    }

    /// Of a variable whose definition gives none. LLVM's optimizer counts on this much, and says so on its accesses.
    pub fn preferred_alignment(&self, ty: Type) -> u64 {
        let mut innermost = ty;
        while let Some(&Aggregate::Array { element, .. }) = self.aggregate(innermost) {
            innermost = element;
        }
        let least = match innermost.is_aggregate() {
            _ if self.size(ty) > 16 => 16,
            true => self.layout.structs.preferred,
            false => self.layout.alignment(innermost).preferred,
        };
        self.alignment(ty).max(least)
    }

    /// A type's alignment in another layout, if its size and all offsets in it are the same there.
    pub fn alignment_if_alike(&self, other: &DataLayout, ty: Type, known: &mut FxHashMap<Type, u64>) -> Option<u64> {
        let alignment = match self.aggregate(ty) {
            _ if known.contains_key(&ty) => return Some(known[&ty]),
            None => return (other.size(ty) == self.size(ty)).then(|| other.alignment(ty).required),
            Some(&Aggregate::Array { element, .. }) => self.alignment_if_alike(other, element, known)?,
            Some(&Aggregate::Struct { is_packed, .. }) => {
                let (mut end, mut alignment) = (0u64, if is_packed { 1 } else { other.structs.required });
                for (offset, field) in self.fields(ty) {
                    let own =
                        self.alignment_if_alike(other, field, known).map(|own| if is_packed { 1 } else { own })?;
                    (end.next_multiple_of(own) == offset).then_some(())?;
                    (end, alignment) = (offset + self.size(field), alignment.max(own));
                }
                (end.next_multiple_of(alignment) == self.size(ty)).then_some(alignment)?
            }
            Some(_) => 1,
        };
        known.insert(ty, alignment);
        Some(alignment)
    }

    fn member_count(&self, ty: Type) -> u64 {
        self.entry(ty).map_or(1, |entry| entry.members)
    }

    /// The readers take pointers into any space, as they also serve AMDGPU.
    #[inline]
    pub fn foreign_space(&self, ty: Type) -> Option<u32> {
        match ty.kind() {
            Kind::Pointer => Some(ty.space()).filter(|&space| self.target.space(space).is_none()),
            _ => self.entry(ty)?.foreign_space,
        }
    }

    /// Whether values of the type can be computed with.
    pub fn check_value(&self, ty: Type) -> Result<(), String> {
        match self.foreign_space(ty) {
            Some(space) => Err(format!("the target has no address space {space}")),
            _ if !self.is_sized(ty) => Err(format!("`{}` has no size, so it cannot be a value", self.show(ty))),
            _ if self.member_count(ty) > limits::VALUE_MEMBERS || self.size(ty) > limits::VALUE_BYTES => Err(format!(
                "a value can have at most {} members and {} bytes",
                limits::VALUE_MEMBERS,
                limits::VALUE_BYTES
            )),
            _ => Ok(()),
        }
    }

    /// The offset and type of a struct's field or an array's element.
    pub fn field(&self, ty: Type, index: u64) -> Option<(u64, Type)> {
        let entry = self.entry(ty)?;
        match entry.aggregate {
            Aggregate::Struct { ref fields, .. } => Some((*entry.offsets.get(index as usize)?, fields[index as usize])),
            Aggregate::Array { element, count } => (index < count).then(|| (index * self.size(element), element)),
            _ => None,
        }
    }

    /// The stride and the element of an array or vector. The lanes of a vector have no padding between them.
    #[inline]
    pub fn element(&self, ty: Type) -> Option<(u64, Type)> {
        match self.aggregate(ty) {
            Some(&Aggregate::Array { element, .. }) => Some((self.size(element), element)),
            _ => ty.is_vector().then(|| (ty.element().bytes().into(), ty.element())),
        }
    }

    pub fn fields(&self, ty: Type) -> impl Iterator<Item = (u64, Type)> {
        (0..).map_while(move |index| self.field(ty, index))
    }
}
