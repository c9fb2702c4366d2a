//! Addresses, stack variables and accesses.

use smallvec::SmallVec;
use tdgen_rules::{Kind, Op, Traits, Type};

use super::BodyBuilder;
use crate::ir::{Bits, Block, StackSlot, Value, sign_extend};
use crate::support::diagnostic::Result;
use crate::target::{ATOMIC, op, traits};

impl BodyBuilder<'_, '_> {
    /// `getelementptr`, as additions of byte offsets with the constant one last.
    pub fn address(&mut self, element: Type, base: Value, indices: &[Value], flags: Traits) -> Result<Value> {
        if self.type_of(base).kind() != Kind::Pointer || !self.types.is_sized(element) && !indices.is_empty() {
            return self.fail("getelementptr needs a pointer and a sized element type");
        }
        self.module.check_layout(self.source, element, &mut self.alike, self.function.position)?;
        let lanes = indices.iter().chain([&base]).map(|&value| self.type_of(value).lanes()).max().unwrap_or(0);
        let mut pointer = self.splat(base, lanes);
        let offset_type = self.type_of(pointer).as_ints();
        let no_wrap = if flags.has(traits::INBOUNDS | traits::NUSW) { traits::NSW } else { Traits::NONE };
        let (mut outer, mut constant) = (None, 0i64);
        for &index in indices {
            let index_type = self.type_of(index);
            if index_type.kind() != Kind::Int {
                return self.fail("an index must be an integer");
            }
            let width = index_type.element_bits().min(64);
            let first_lane = self.function.limbs(index).map(|limbs| sign_extend(Bits::word(limbs, 0, width), width));
            let (stride, inner) = match outer.map(|outer| (outer, self.types.element(outer))) {
                None => (self.types.size(element), element),
                Some((_, Some(step))) => step,
                Some((ty, None)) => {
                    let Some((offset, field)) = first_lane.and_then(|index| self.types.field(ty, index as u64)) else {
                        return self.fail(format!("this index does not name a field of `{}`", self.types.show(ty)));
                    };
                    (outer, constant) = (Some(field), constant.wrapping_add(offset as i64));
                    continue;
                }
            };
            let stride = stride as i64;
            outer = Some(inner);
            if let Some(index) = first_lane.filter(|_| !index_type.is_vector()) {
                constant = constant.wrapping_add(index.wrapping_mul(stride));
                continue;
            }
            let index = self.splat(index, lanes);
            let mut offset = self.resize(op::SEXT, offset_type, index)?;
            if lanes == 0 && stride > 1 && stride.count_ones() == 1 {
                let distance = self.function.int(Type::I32, stride.ilog2().into());
                offset = self.add(op::SHL_BY, offset_type, &[offset, distance], no_wrap.0);
            } else if stride != 1 {
                let stride = self.function.int(offset_type, stride);
                offset = self.compute(op::MUL, &[offset, stride], no_wrap)?;
            }
            pointer = self.add(op::PTRADD, self.type_of(pointer), &[pointer, offset], (flags & traits::INBOUNDS).0);
        }
        self.offset_with(pointer, constant, flags & traits::INBOUNDS)
    }

    fn offset(&mut self, pointer: Value, bytes: i64) -> Result<Value> {
        self.offset_with(pointer, bytes, Traits::NONE)
    }

    fn offset_with(&mut self, pointer: Value, bytes: i64, flags: Traits) -> Result<Value> {
        if bytes == 0 {
            return Ok(pointer);
        }
        let bytes = self.function.int(self.type_of(pointer).as_ints(), bytes);
        self.compute(op::PTRADD, &[pointer, bytes], flags)
    }

    pub fn alloca(&mut self, element: Type, count: Option<Value>, alignment: Option<u64>, space: u32) -> Result<Value> {
        if !self.types.is_sized(element) || count.is_some_and(|count| !self.type_of(count).is_int()) {
            return self.fail("alloca needs a sized type and an integer count");
        }
        if ![self.target.conventions.generic, self.target.conventions.local].contains(&space) {
            return self.fail(format!("the stack is not in address space {space}"));
        }
        self.module.check_layout(self.source, element, &mut self.alike, self.function.position)?;
        let (local, pointer) =
            (self.types.layout.pointer(self.target.conventions.local), self.types.layout.pointer(space));
        let (size, alignment) = (self.types.size(element), alignment.unwrap_or(self.types.alignment(element)));
        let count = count.unwrap_or_else(|| self.function.int(Type::I32, 1));
        let address = match self.function.known(count).filter(|_| self.block == Some(Block::ENTRY)) {
            Some(count) => match size.checked_mul(count).filter(|&size| size <= u32::MAX.into()) {
                Some(size) => self.function.add_slot(StackSlot { size, alignment }, local),
                None => return self.fail("a stack variable must be smaller than 4 GiB"),
            },
            None => {
                let operands =
                    [self.resize(op::ZEXT, local.as_ints(), count)?, self.function.int(local.as_ints(), size as i64)];
                let operands =
                    [self.compute(op::MUL, &operands, Traits::NONE)?, self.function.int(Type::I32, alignment as i64)];
                self.operation(op::STACK_ALLOCATE, local, &operands, Traits::NONE)?
            }
        };
        if pointer == local {
            Ok(address)
        } else {
            self.operation(op::ADDRSPACECAST, pointer, &[address], Traits::NONE)
        }
    }

    fn access_traits(&self, ty: Type, alignment: Option<u64>, traits: Traits) -> Result<Traits> {
        self.check_value(ty)?;
        if traits.has(ATOMIC) && (ty.is_aggregate() || ty.bits() < 8 || !ty.bits().is_power_of_two()) {
            return self.fail("an atomic access must be a scalar or vector of 2^n bytes");
        }
        let natural = || if traits.has(ATOMIC) { ty.bytes().into() } else { self.types.alignment(ty) };
        Ok(traits.with_alignment(alignment.unwrap_or_else(natural)))
    }

    /// An aggregate is loaded field by field.
    pub fn load(&mut self, ty: Type, pointer: Value, alignment: Option<u64>, traits: Traits) -> Result<Value> {
        if traits.has(traits::RELEASE | traits::ACQ_REL) {
            return self.fail("a load cannot have release ordering");
        }
        let traits = self.access_traits(ty, alignment, traits)?;
        if !ty.is_aggregate() {
            return self.operation(op::LOAD, ty, &[pointer], traits);
        }
        self.module.check_layout(self.source, ty, &mut self.alike, self.function.position)?;
        let mut fields = SmallVec::<[Value; 8]>::new();
        for (offset, field) in self.types.fields(ty) {
            let address = self.offset(pointer, offset as i64)?;
            fields.push(self.load(field, address, Some(traits.at_offset(offset).alignment().into()), traits)?);
        }
        Ok(self.add(op::PARTS, ty, &fields, 0))
    }

    pub fn store(&mut self, value: Value, pointer: Value, alignment: Option<u64>, traits: Traits) -> Result<()> {
        if traits.has(traits::ACQUIRE | traits::ACQ_REL) {
            return self.fail("a store cannot have acquire ordering");
        }
        let ty = self.type_of(value);
        let traits = self.access_traits(ty, alignment, traits)?;
        if !ty.is_aggregate() {
            return self.compute(op::STORE, &[value, pointer], traits).map(drop);
        }
        self.module.check_layout(self.source, ty, &mut self.alike, self.function.position)?;
        for ((offset, _), index) in self.types.fields(ty).zip(0..) {
            let (field, address) = (self.extract_value(value, &[index])?, self.offset(pointer, offset as i64)?);
            self.store(field, address, Some(traits.at_offset(offset).alignment().into()), traits)?;
        }
        Ok(())
    }

    /// `atomicrmw` or `cmpxchg`. `traits` may have two orderings, of which the result has the strength of both.
    pub fn atomic(&mut self, op: Op, operands: &[Value], alignment: Option<u64>, traits: Traits) -> Result<Value> {
        let acquires_and_releases =
            traits.has(traits::ACQ_REL) || traits.has(traits::ACQUIRE) && traits.has(traits::RELEASE);
        let strongest = [traits::SEQ_CST, traits::ACQUIRE, traits::RELEASE, traits::RELAXED]
            .into_iter()
            .find(|&ordering| traits.has(ordering));
        let ordering = strongest
            .filter(|&ordering| ordering == traits::SEQ_CST || !acquires_and_releases)
            .unwrap_or(traits::ACQ_REL);
        let traits = self.access_traits(self.type_of(operands[1]), alignment, traits.without(ATOMIC) | ordering)?;
        let value = self.compute(op, operands, traits)?;
        self.as_struct(value)
    }

    pub fn va_arg(&mut self, ty: Type, list: Value) -> Result<Value> {
        self.check_value(ty)?;
        let pointer = self.types.layout.pointer(self.target.conventions.generic);
        let (ints, alignment) = (pointer.as_ints(), self.types.alignment(ty) as i64);
        let next = self.load(pointer, list, None, Traits::NONE)?;
        // The padding is what the address lacks to be a multiple of the alignment.
        let operands = [self.function.int(ints, 0), self.cast(None, ints, next, Traits::NONE)?];
        let operands = [self.compute(op::SUB, &operands, Traits::NONE)?, self.function.int(ints, alignment - 1)];
        let padding = self.compute(op::AND, &operands, Traits::NONE)?;
        let address = self.compute(op::PTRADD, &[next, padding], Traits::NONE)?;
        let after = self.offset(address, self.types.size(ty) as i64)?;
        self.store(after, list, None, Traits::NONE)?;
        self.load(ty, address, None, Traits::NONE)
    }
}
