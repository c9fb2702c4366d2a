//! A module's aggregate and function types, interned by structure. Threads that read bodies may add to them.

use std::fmt::Write;
use std::sync::Mutex;

use rustc_hash::FxHashMap;
use tdgen_rules::{Kind, Type};

use super::DataLayout;
use crate::limits;
use crate::target::{FloatType, OPAQUE_TYPES};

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
}

pub struct Types {
    pub layout: DataLayout,
    entries: boxcar::Vec<Entry>,
    interned: Mutex<FxHashMap<Aggregate, Type>>,
}

impl Types {
    pub fn new(layout: DataLayout) -> Types {
        Types { layout, entries: boxcar::Vec::new(), interned: Mutex::default() }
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
        let size = end.next_multiple_of(alignment).saturating_mul(count);
        if size > limits::TYPE_BYTES || depth > limits::NESTING {
            return Err(format!("a type can have at most 2^47 bytes and {} levels", limits::NESTING));
        }
        let size = fields.iter().all(|&field| self.is_sized(field)).then_some(size);
        Ok(Entry {
            aggregate,
            size,
            alignment,
            offsets: offsets.into(),
            members: members.saturating_mul(count).saturating_add(1),
            depth,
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
        match self.entry(ty) {
            Some(entry) => entry.size.unwrap_or(0),
            None => u64::from(ty.bytes()).next_multiple_of(self.layout.alignment(ty)),
        }
    }

    pub fn alignment(&self, ty: Type) -> u64 {
        self.entry(ty).map_or_else(|| self.layout.alignment(ty), |entry| entry.alignment)
    }

    fn member_count(&self, ty: Type) -> u64 {
        self.entry(ty).map_or(1, |entry| entry.members)
    }

    /// Whether values of the type can be computed with.
    pub fn check_value(&self, ty: Type) -> Result<(), String> {
        match self.entry(ty) {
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

    pub fn fields(&self, ty: Type) -> impl Iterator<Item = (u64, Type)> {
        (0..).map_while(move |index| self.field(ty, index))
    }

    /// The type as LLVM IR spells it, cut short if it is long.
    pub fn show(&self, ty: Type) -> String {
        let mut text = String::new();
        self.write(ty, &mut text);
        text
    }

    fn write(&self, ty: Type, text: &mut String) {
        let list = |text: &mut String, open, types: &[Type], close| {
            text.push_str(open);
            for (index, &ty) in types.iter().enumerate() {
                text.push_str(if index == 0 { "" } else { ", " });
                if text.len() > 120 {
                    text.push_str("...");
                    break;
                }
                self.write(ty, text);
            }
            text.push_str(close);
        };
        let named = FloatType::ALL.iter().find(|float| float.value == ty).map(|float| float.spelling);
        match (self.aggregate(ty), named, OPAQUE_TYPES.iter().find(|opaque| opaque.1 == ty)) {
            (Some(Aggregate::Struct { fields, is_packed: false }), ..) => list(text, "{", fields, "}"),
            (Some(Aggregate::Struct { fields, .. }), ..) => list(text, "<{", fields, "}>"),
            (Some(&Aggregate::Array { element, count }), ..) => list(text, &format!("[{count} x "), &[element], "]"),
            (Some(Aggregate::Function(Signature { result, parameters, is_variadic })), ..) => {
                self.write(*result, text);
                list(text, " (", parameters, if *is_variadic { ", ...)" } else { ")" });
            }
            (Some(Aggregate::Unsized(name)), ..) => text.push_str(name),
            (_, Some(name), _) => text.push_str(name),
            (.., Some((name, _))) => _ = write!(text, "target(\"{name}\")"),
            _ if ty.is_vector() => list(text, &format!("<{} x ", ty.lanes()), &[ty.element()], ">"),
            _ if ty.is_pointer() && ty.space() == 0 => text.push_str("ptr"),
            _ if ty.is_pointer() => _ = write!(text, "ptr addrspace({})", ty.space()),
            _ => _ = write!(text, "{ty:?}"),
        }
    }
}
