//! The fields of each instruction.

use smallvec::SmallVec;
use tdgen_rules::{Traits, Type};

use super::body::{BodyReader, Operand};
use super::codes::{self, ADDRESS_FLAGS, FLOAT_FLAGS, instruction as code};
use super::record::{Fields, signed};
use crate::ir::Value;
use crate::read::{lacks, scope_named};
use crate::support::diagnostic::Result;
use crate::support::limits;
use crate::target::{op, traits};

impl BodyReader<'_, '_> {
    pub(super) fn instruction(&mut self, code: u64, fields: &mut Fields) -> Result<Option<Value>> {
        let value = match code {
            code::CALL | code::INVOKE | code::CALL_BRANCH => return self.call(code, fields),
            code::BINARY | code::COMPARE => {
                let first = self.next_value(fields)?;
                let ty = self.builder.type_of(first);
                let operands = [first, self.next_value_of(ty, fields)?];
                let (op, flags) =
                    if code == code::BINARY { fields.binary_operator(ty)? } else { fields.predicate()? };
                self.builder.compute(op, &operands, fields.flags(flags))
            }
            code::UNARY => {
                let (value, _operator) = (self.next_value(fields)?, fields.next()?);
                self.builder.compute(op::FNEG, &[value], fields.flags(FLOAT_FLAGS))
            }
            code::CAST => {
                let (value, to) = (self.next_value(fields)?, self.index.types.next(fields)?);
                let (op, flags) = fields.cast_operator()?;
                self.builder.cast(op, to, value, fields.flags(flags))
            }
            code::ADDRESS => self.address(fields),
            code::LOAD | code::ATOMIC_LOAD => {
                let (pointer, ty) = (self.next_value(fields)?, self.index.types.next(fields)?);
                let (alignment, traits) = self.access(code == code::ATOMIC_LOAD, fields)?;
                self.builder.load(ty, pointer, alignment, traits)
            }
            code::STORE | code::ATOMIC_STORE => {
                let (pointer, value) = (self.operand(fields)?, self.next_value(fields)?);
                let (pointer, (alignment, traits)) =
                    (self.value(pointer)?, self.access(code == code::ATOMIC_STORE, fields)?);
                return self.builder.store(value, pointer, alignment, traits).map(|()| None);
            }
            code::BRANCH => self.branch(fields),
            code::PHI => self.phi(fields),
            code::SELECT => {
                let then = self.operand(fields)?;
                let otherwise = self.operand_of(then.ty, fields)?;
                let operands = [self.next_value(fields)?, self.value(then)?, self.value(otherwise)?];
                self.builder.select(operands, fields.flags(FLOAT_FLAGS))
            }
            code::EXTRACT_VALUE => {
                let aggregate = self.next_value(fields)?;
                self.builder.extract_value(aggregate, field_indices(fields)?)
            }
            code::INSERT_VALUE => {
                let (aggregate, value) = (self.next_value(fields)?, self.next_value(fields)?);
                self.builder.insert_value(aggregate, value, field_indices(fields)?)
            }
            code::EXTRACT_LANE => {
                let (vector, index) = (self.next_value(fields)?, self.next_value(fields)?);
                self.builder.extract_lane(vector, index)
            }
            code::INSERT_LANE => {
                let vector = self.next_value(fields)?;
                let lane = self.next_value_of(self.builder.type_of(vector).element(), fields)?;
                let index = self.next_value(fields)?;
                self.builder.insert_lane(vector, lane, index)
            }
            code::SHUFFLE => {
                let first = self.next_value(fields)?;
                let (second, mask) =
                    (self.next_value_of(self.builder.type_of(first), fields)?, self.next_value(fields)?);
                self.builder.shuffle(first, second, mask)
            }
            code::RETURN => {
                let value = if fields.rest.is_empty() { None } else { Some(self.next_value(fields)?) };
                self.builder.ret(value)
            }
            code::SWITCH => self.switch(fields),
            code::UNREACHABLE => self.builder.unreachable(),
            code::ALLOCA => self.alloca(fields),
            code::FREEZE => self.next_value(fields).and_then(|value| self.builder.freeze(value)),
            code::UPDATE | code::OLD_UPDATE => self.update(code == code::OLD_UPDATE, fields),
            code::COMPARE_EXCHANGE => self.compare_exchange(fields),
            code::FENCE => {
                let traits = self.ordering_and_scope(fields)?;
                self.builder.compute(op::FENCE, &[], traits)
            }
            code::VA_ARG => {
                let list = self.next_value_of(self.index.types.next(fields)?, fields)?;
                self.builder.va_arg(self.index.types.next(fields)?, list)
            }
            // Nothing unwinds, so none of these is ever reached.
            code::LANDING_PAD => self.builder.exception_pad(self.index.types.next(fields)?),
            code::CATCH_PAD | code::CLEANUP_PAD => self.builder.exception_pad(Type::TOKEN),
            code::RESUME | code::CLEANUP_RETURN => self.builder.unreachable(),
            code::CATCH_SWITCH => self.builder.unreachable().and_then(|_| self.builder.exception_pad(Type::TOKEN)),
            code::CATCH_RETURN => {
                let to = self.block_numbered(fields.ahead(1), fields)?;
                self.builder.branch(to)
            }
            code::INDIRECT_BRANCH => self.builder.fail(lacks::INDIRECT_BRANCHES),
            _ => fields.corrupt(&format!("instruction {code} is unknown")),
        };
        value.map(Some)
    }

    fn address(&mut self, fields: &mut Fields) -> Result<Value> {
        let (flags, element) = (codes::flags(ADDRESS_FLAGS, fields.next()?), self.index.types.next(fields)?);
        let (base, mut indices) = (self.next_value(fields)?, SmallVec::<[Value; 4]>::new());
        while !fields.rest.is_empty() {
            indices.push(self.next_value(fields)?);
        }
        self.builder.address(element, base, &indices, flags)
    }

    fn phi(&mut self, fields: &mut Fields) -> Result<Value> {
        let (ty, mut incoming) = (self.index.types.next(fields)?, SmallVec::<[Value; 8]>::new());
        // A field that is left over has the flags.
        while fields.rest.len() >= 2 {
            let value = self.value(Operand { id: self.counted_back(signed(fields.next()?) as u64), ty })?;
            let block = self.block(fields)?;
            incoming.extend([value, self.builder.function.label(block)]);
        }
        self.builder.phi(ty, &incoming)
    }

    fn branch(&mut self, fields: &mut Fields) -> Result<Value> {
        let &[then, otherwise, condition] = fields.rest else {
            let to = self.block(fields)?;
            return self.builder.branch(to);
        };
        let condition = self.value(Operand { id: self.counted_back(condition), ty: Type::I1 })?;
        let (then, otherwise) = (self.block_numbered(then, fields)?, self.block_numbered(otherwise, fields)?);
        self.builder.branch_if(condition, then, otherwise)
    }

    fn switch(&mut self, fields: &mut Fields) -> Result<Value> {
        let ty = self.index.types.next(fields)?;
        let (value, default, mut cases) = (self.next_value_of(ty, fields)?, self.block(fields)?, Vec::new());
        while let Some(id) = fields.optional() {
            cases.push((self.value(Operand { id: id as u32, ty })?, self.block(fields)?));
        }
        self.builder.switch(value, default, &cases)
    }

    fn alloca(&mut self, fields: &mut Fields) -> Result<Value> {
        let (element, ty) = (self.index.types.next(fields)?, self.index.types.next(fields)?);
        let (count, packed) = (self.value(Operand { id: fields.next()? as u32, ty })?, fields.next()?);
        // Three flags lie between the alignment's low and high bits.
        let alignment = fields.alignment(packed & 0x1f | packed >> 3 & 0xe0)?;
        let space = fields.optional().unwrap_or(self.index.stack_space);
        self.builder.alloca(element, Some(count), alignment, fields.address_space(space)?)
    }

    #[inline]
    fn access(&self, is_atomic: bool, fields: &mut Fields) -> Result<(Option<u64>, Traits)> {
        let (alignment, volatility) = (fields.next()?, fields.flags(&[traits::VOLATILE]));
        let ordering = if is_atomic { self.ordering_and_scope(fields)? } else { Traits::NONE };
        Ok((fields.alignment(alignment)?, volatility | ordering))
    }

    fn update(&mut self, is_old: bool, fields: &mut Fields) -> Result<Value> {
        let pointer = self.next_value(fields)?;
        if is_old && self.known_type(self.counted_back(fields.ahead(0))).is_none() {
            return self
                .builder
                .fail("before LLVM 13, an `atomicrmw` must come after the block that defines its operand");
        }
        let (value, op) = (self.next_value(fields)?, fields.update_operator(self.builder.target)?);
        let traits = fields.flags(&[traits::VOLATILE]) | self.ordering_and_scope(fields)?;
        self.builder.atomic(op, &[pointer, value], fields.alignment(fields.ahead(0))?, traits)
    }

    fn compare_exchange(&mut self, fields: &mut Fields) -> Result<Value> {
        let (pointer, expected) = (self.next_value(fields)?, self.next_value(fields)?);
        let operands = [pointer, expected, self.next_value_of(self.builder.type_of(expected), fields)?];
        let traits = fields.flags(&[traits::VOLATILE])
            | self.ordering_and_scope(fields)?
            | fields.ordering(self.builder.target)?;
        // Whether it is weak comes first.
        self.builder.atomic(op::CMPXCHG, &operands, fields.alignment(fields.ahead(1))?, traits)
    }

    fn ordering_and_scope(&self, fields: &mut Fields) -> Result<Traits> {
        let ordering = fields.ordering(self.builder.target)?;
        let name: &[u8] = match fields.next()? {
            0 => b"singlethread",
            1 => b"",
            number => fields.look_up(&self.index.scopes, number, "scope")?,
        };
        Ok(ordering | scope_named(self.builder.target, name, fields.position)?)
    }
}

fn field_indices<'r>(fields: &Fields<'r>) -> Result<&'r [u64]> {
    let fits = (1..=limits::NESTING as usize).contains(&fields.rest.len());
    if fits { Ok(fields.rest) } else { fields.corrupt("a field has no index, or too many") }
}
