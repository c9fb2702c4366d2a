//! Where NVPTX's data layout puts the members of a value.

use super::{Scalar, Type, Value};

impl Type {
    pub fn alignment(&self) -> usize {
        let natural = (self.bytes() as usize).next_power_of_two();
        match self {
            Type::Scalar(Scalar::Int(_)) => natural.min(32),
            Type::Scalar(_) | Type::Vector(..) => natural,
            Type::Array(_, element) => element.alignment(),
            Type::Struct { is_packed: true, .. } => 1,
            Type::Struct { fields, .. } => fields.iter().map(Type::alignment).max().unwrap_or(1),
        }
    }

    /// With the padding at its end.
    pub fn size(&self) -> usize {
        let end = match self.scalar() {
            Some(_) => self.bytes() as usize,
            None => self.placed_members().last().map_or(0, |(offset, member)| offset + member.size()),
        };
        end.next_multiple_of(self.alignment())
    }

    fn placed_members(&self) -> Vec<(usize, Type)> {
        let (mut end, is_packed) = (0usize, matches!(self, Type::Struct { is_packed: true, .. }));
        let place = |member: Type| {
            let offset = if is_packed { end } else { end.next_multiple_of(member.alignment()) };
            end = offset + member.size();
            (offset, member)
        };
        self.members().into_iter().map(place).collect()
    }

    /// The scalars and vectors in it, each with its offset.
    fn leaves(&self) -> Vec<(usize, Type)> {
        if self.scalar().is_some() {
            return vec![(0, self.clone())];
        }
        let within = |(start, member): (usize, Type)| {
            member.leaves().into_iter().map(move |(offset, leaf)| (start + offset, leaf))
        };
        self.placed_members().into_iter().flat_map(within).collect()
    }
}

impl Value {
    /// Reads a value from the start of some memory.
    pub fn load(ty: &Type, memory: &[u8]) -> Value {
        let read =
            |(offset, leaf): (usize, Type)| Value::from_bytes(&leaf, &memory[offset..][..leaf.bytes() as usize]).lanes;
        Value { ty: ty.clone(), lanes: ty.leaves().into_iter().flat_map(read).collect() }
    }

    /// Writes it at the start of some memory, and leaves the padding as it is.
    pub fn store(&self, memory: &mut [u8]) {
        let mut lanes = self.lanes.iter().cloned();
        for (offset, ty) in self.ty.leaves() {
            let bytes = Value { lanes: lanes.by_ref().take(ty.scalars().len()).collect(), ty }.to_bytes();
            memory[offset..][..bytes.len()].copy_from_slice(&bytes);
        }
    }
}
