//! The IR's types.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Float {
    Half,
    BFloat,
    Single,
    Double,
    Quad,
}

impl Float {
    pub const ALL: [Float; 5] = [Float::Half, Float::BFloat, Float::Single, Float::Double, Float::Quad];

    pub fn bits(self) -> u32 {
        match self {
            Float::Half | Float::BFloat => 16,
            Float::Single => 32,
            Float::Double => 64,
            Float::Quad => 128,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int(u32),
    Float(Float),
    /// With its address space. It is 64 bits wide.
    Pointer(u32),
    /// The same, where the data layout gives it 32 bits.
    ShortPointer(u32),
}

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Scalar::Int(bits) => bits,
            Scalar::Float(format) => format.bits(),
            Scalar::Pointer(_) => 64,
            Scalar::ShortPointer(_) => 32,
        }
    }
}

/// A first-class type. It displays as it is written in the IR.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Scalar(Scalar),
    Vector(u32, Scalar),
    Array(u32, Box<Type>),
    Struct { fields: Vec<Type>, is_packed: bool },
}

impl Type {
    pub const fn int(bits: u32) -> Type {
        Type::Scalar(Scalar::Int(bits))
    }

    pub const fn pointer(space: u32) -> Type {
        Type::Scalar(Scalar::Pointer(space))
    }

    pub fn pair(first: Type, second: Type) -> Type {
        Type::Struct { fields: vec![first, second], is_packed: false }
    }

    /// A scalar itself, or a vector's element.
    pub fn scalar(&self) -> Option<Scalar> {
        match *self {
            Type::Scalar(scalar) | Type::Vector(_, scalar) => Some(scalar),
            _ => None,
        }
    }

    /// A vector of as many lanes as this one, or else the scalar.
    pub fn with_scalar(&self, scalar: Scalar) -> Type {
        if let Type::Vector(length, _) = *self { Type::Vector(length, scalar) } else { Type::Scalar(scalar) }
    }

    /// The types that an index can select.
    pub fn members(&self) -> Vec<Type> {
        match self {
            Type::Scalar(_) => Vec::new(),
            Type::Vector(length, scalar) => vec![Type::Scalar(*scalar); *length as usize],
            Type::Array(length, element) => vec![(**element).clone(); *length as usize],
            Type::Struct { fields, .. } => fields.clone(),
        }
    }

    /// The type of each lane of a value, in order.
    pub fn scalars(&self) -> Vec<Scalar> {
        match *self {
            Type::Scalar(scalar) => vec![scalar],
            Type::Vector(length, scalar) => vec![scalar; length as usize],
            _ => self.members().iter().flat_map(Type::scalars).collect(),
        }
    }

    /// The bits of all lanes, without padding.
    pub fn bits(&self) -> u32 {
        match *self {
            Type::Scalar(scalar) => scalar.bits(),
            Type::Vector(length, scalar) => length * scalar.bits(),
            _ => self.members().iter().map(Type::bits).sum(),
        }
    }

    pub fn bytes(&self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// As in the name of an overloaded intrinsic.
    pub fn mangled(&self) -> String {
        match *self {
            Type::Scalar(Scalar::Float(Float::BFloat)) => "bf16".into(),
            Type::Scalar(Scalar::Float(format)) => format!("f{}", format.bits()),
            Type::Scalar(Scalar::Pointer(space) | Scalar::ShortPointer(space)) => format!("p{space}"),
            Type::Vector(length, scalar) => format!("v{length}{}", Type::Scalar(scalar).mangled()),
            _ => self.to_string(),
        }
    }

    /// Puts members between the brackets of this kind of type.
    pub(super) fn enclose(&self, members: impl Iterator<Item = String>) -> String {
        let members = members.collect::<Vec<_>>().join(", ");
        match self {
            Type::Scalar(_) => members,
            Type::Vector(..) => format!("<{members}>"),
            Type::Array(..) => format!("[{members}]"),
            Type::Struct { is_packed: false, .. } => format!("{{ {members} }}"),
            Type::Struct { is_packed: true, .. } => format!("<{{ {members} }}>"),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Scalar::Int(bits) => write!(f, "i{bits}"),
            Scalar::Float(format) => f.write_str(["half", "bfloat", "float", "double", "fp128"][format as usize]),
            Scalar::Pointer(0) | Scalar::ShortPointer(0) => f.write_str("ptr"),
            Scalar::Pointer(space) | Scalar::ShortPointer(space) => write!(f, "ptr addrspace({space})"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Scalar(scalar) => scalar.fmt(f),
            Type::Vector(length, scalar) => write!(f, "<{length} x {scalar}>"),
            Type::Array(length, element) => write!(f, "[{length} x {element}]"),
            Type::Struct { fields, .. } => f.write_str(&self.enclose(fields.iter().map(Type::to_string))),
        }
    }
}
