//! Constants. Their records are kept as they are, and decoded where they are used.

use std::ops::Range;

use tdgen_rules::{Kind, Op, Type};

use super::Index;
use super::budget::Budget;
use super::codes::constant as code;
use super::record::{Fields, Record, bytes_of, corrupt, signed};
use super::stream::Block;
use super::types::TypeTable;
use crate::ir::{Aggregate, Bits, Constant, Expression};
use crate::read::{LazyModule, lacks};
use crate::support::diagnostic::{Position, Result};
use crate::support::limits;
use crate::target::op;

pub struct Definition {
    pub ty: Type,
    pub code: u64,
    fields: Range<u32>,
    position: Position,
}

/// The constants of the module, or of one function.
#[derive(Default)]
pub struct Pool {
    /// The number of the first among all values.
    first: usize,
    definitions: Vec<Definition>,
    fields: Vec<u64>,
}

impl Pool {
    pub fn clear(&mut self) {
        self.definitions.clear();
        self.fields.clear();
    }

    pub fn len(&self) -> usize {
        self.definitions.len()
    }

    /// `next` is the number that the next value gets.
    pub fn read(&mut self, mut block: Block, types: &TypeTable, next: usize) -> Result<()> {
        if self.definitions.is_empty() {
            self.first = next;
        }
        if self.first + self.len() != next {
            return Err(corrupt(block.cursor.position_of(block.extent.start), "constants are out of place"));
        }
        let (mut record, mut ty) = (Record::default(), Type::I32);
        while block.next_record(&mut record)? {
            if record.code == code::SET_TYPE {
                ty = types.next(&mut record.read())?;
                continue;
            }
            let start = self.fields.len() as u32;
            self.fields.extend_from_slice(&record.fields);
            let fields = start..self.fields.len() as u32;
            self.definitions.push(Definition { ty, code: record.code, fields, position: record.position });
        }
        Ok(())
    }

    #[inline]
    pub fn get(&self, id: usize) -> Option<(&Definition, Fields<'_>)> {
        let definition = self.definitions.get(id.wrapping_sub(self.first))?;
        let rest = &self.fields[definition.fields.start as usize..definition.fields.end as usize];
        Some((definition, Fields { rest, position: definition.position }))
    }
}

/// Expands records, which may share their parts, into trees.
pub struct Decoder<'d, 'a> {
    module: &'d LazyModule<'a>,
    index: &'d Index<'a>,
    local: Option<&'d Pool>,
    budget: &'d mut Budget,
    depth: u32,
}

impl<'d, 'a> Decoder<'d, 'a> {
    pub fn new(
        module: &'d LazyModule<'a>,
        index: &'d Index<'a>,
        local: Option<&'d Pool>,
        budget: &'d mut Budget,
    ) -> Self {
        Decoder { module, index, local, budget, depth: 0 }
    }

    /// `user` is where the constant is referred to.
    pub fn typed(&mut self, id: u64, user: Position) -> Result<(Type, Constant)> {
        let (index, id) = (self.index, id.try_into().unwrap_or(usize::MAX));
        self.budget.spend(size_of::<(Type, Constant)>(), user)?;
        if let Some(symbol) = index.symbol(id) {
            return Ok((self.module.types.layout.pointer(self.module[symbol].space), Constant::Symbol(symbol)));
        }
        let Some((definition, fields)) = index.constants.get(id).or_else(|| self.local?.get(id)) else {
            return Err(corrupt(user, &format!("there is no constant {id}")));
        };
        if self.depth == limits::NESTING {
            return user.fail(format!("a constant holds itself, or more than {} levels", limits::NESTING));
        }
        self.budget.spend(8 * fields.rest.len() + definition.ty.bytes() as usize, user)?;
        self.depth += 1;
        let constant = self.decode(definition, fields);
        self.depth -= 1;
        Ok((definition.ty, constant?))
    }

    pub fn of_type(&mut self, ty: Type, id: u64, user: Position) -> Result<Constant> {
        match self.typed(id, user)? {
            (found, constant) if found == ty => Ok(constant),
            _ => Err(corrupt(user, "a constant has the wrong type")),
        }
    }

    fn operand(&mut self, fields: &mut Fields) -> Result<(Type, Constant)> {
        self.typed(fields.next()?, fields.position)
    }

    fn operand_after_type(&mut self, fields: &mut Fields) -> Result<(Type, Constant)> {
        fields.next()?;
        self.operand(fields)
    }

    fn decode(&mut self, &Definition { ty, code, .. }: &Definition, mut fields: Fields) -> Result<Constant> {
        let (width, fields) = (ty.element_bits(), &mut fields);
        // A number of a vector type is in each lane.
        let splat = |lane: Bits| match Constant::Bits(lane.truncated(width)) {
            lane if ty.is_vector() => Constant::vector(ty, vec![lane; ty.lanes() as usize]),
            scalar => scalar,
        };
        Ok(match (code, ty.kind()) {
            (code::ZERO, _) => Constant::Zero,
            (code::UNDEFINED | code::POISON, _) => Constant::Undefined,
            (code::INTEGER, Kind::Int) => splat(Bits::signed(signed(fields.next()?), width)),
            (code::WIDE_INTEGER, Kind::Int) => {
                splat(Bits(fields.rest.iter().map(|&limb| signed(limb) as u64).collect()))
            }
            (code::FLOAT, Kind::Float) => splat(Bits(fields.rest.into())),
            (code::AGGREGATE, _) => self.members(ty, fields)?,
            (code::STRING | code::C_STRING | code::DATA, _) => self.data(ty, fields, code == code::C_STRING)?,
            (code::LOCAL_EQUIVALENT | code::NO_CFI, _) => {
                fields.next()?;
                self.of_type(ty, fields.next()?, fields.position)?
            }
            (code::CAST, _) => match (fields.cast_operator()?.0, self.operand_after_type(fields)?) {
                (Some(op::BITCAST), (from, value)) if from == ty => value,
                (op, (from, value)) => Constant::Expression(Expression::Cast { op, from, value }.into()),
            },
            (code::UNARY, _) => operation(op::FNEG, [self.operand_after_type(fields)?]),
            (code::BINARY, _) => {
                operation(fields.binary_operator(ty)?.0, [self.operand(fields)?, self.operand(fields)?])
            }
            (code::SELECT, _) => {
                operation(op::SELECT, [self.operand(fields)?, self.operand(fields)?, self.operand(fields)?])
            }
            (code::EXTRACT_LANE, _) => {
                operation(op::EXTRACT_LANE, [self.operand_after_type(fields)?, self.operand_after_type(fields)?])
            }
            (code::INSERT_LANE, _) => operation(
                op::INSERT_LANE,
                [self.operand(fields)?, self.operand(fields)?, self.operand_after_type(fields)?],
            ),
            (code::SHUFFLE | code::RESIZING_SHUFFLE, _) => {
                fields.take((code == code::RESIZING_SHUFFLE).into())?;
                operation(op::SHUFFLE, [self.operand(fields)?, self.operand(fields)?, self.operand(fields)?])
            }
            (code::COMPARE, _) => {
                let operands = [self.operand_after_type(fields)?, self.operand(fields)?];
                operation(fields.predicate()?.0, operands)
            }
            (code::OLD_ADDRESS | code::OLD_INBOUNDS_ADDRESS, _)
            | (code::OLD_RANGED_ADDRESS | code::RANGED_ADDRESS | code::ADDRESS, _) => self.address(code, fields)?,
            (code::BLOCK_ADDRESS, _) => return fields.position.fail(lacks::BLOCK_ADDRESSES),
            (code::OLD_SIGNED_POINTER | code::SIGNED_POINTER, _) => {
                return fields.position.fail(lacks::SIGNED_POINTERS);
            }
            _ => return fields.corrupt(&format!("a constant of kind {code} is unknown, or has the wrong type")),
        })
    }

    /// The length and the element of an array or vector.
    fn sequence(&self, ty: Type) -> Option<(u64, Type)> {
        match self.module.types.aggregate(ty) {
            Some(&Aggregate::Array { element, count }) => Some((count, element)),
            _ => ty.is_vector().then(|| (ty.lanes().into(), ty.element())),
        }
    }

    fn members(&mut self, ty: Type, fields: &Fields) -> Result<Constant> {
        let (count, position) = (fields.rest.len(), fields.position);
        let ids = fields.rest.iter().copied();
        let members: Result<Vec<Constant>> = match (self.sequence(ty), self.module.types.aggregate(ty)) {
            (Some((length, element)), _) if length == count as u64 => {
                ids.map(|id| self.of_type(element, id, position)).collect()
            }
            (_, Some(Aggregate::Struct { fields, .. })) if fields.len() == count => {
                ids.zip(fields).map(|(id, &field)| self.of_type(field, id, position)).collect()
            }
            _ => fields.corrupt("a constant has the wrong number of members"),
        };
        Ok(if ty.is_vector() { Constant::vector(ty, members?) } else { Constant::Members(members?) })
    }

    /// An array or vector of plain numbers.
    fn data(&self, ty: Type, fields: &Fields, ends_with_zero: bool) -> Result<Constant> {
        let numbers = fields.rest.iter().chain(ends_with_zero.then_some(&0));
        let fits = |&(length, element): &(u64, Type)| {
            length == fields.rest.len() as u64 + u64::from(ends_with_zero)
                && matches!((element.bits(), element.is_vector()), (8 | 16 | 32 | 64, false))
        };
        let Some((_, element)) = self.sequence(ty).filter(fits) else {
            return fields.corrupt("a list of numbers does not fit its type");
        };
        if ty.is_vector() {
            let (mut bits, width) = (Bits::default(), element.bits());
            numbers.zip(0..).for_each(|(&number, lane)| bits.place(lane * width, &[number], 0, width));
            return Ok(Constant::Bits(bits));
        }
        let size = element.bytes() as usize;
        Ok(Constant::Bytes(numbers.flat_map(|number| number.to_le_bytes().into_iter().take(size)).collect()))
    }

    fn address(&mut self, code: u64, fields: &mut Fields) -> Result<Constant> {
        let element = self.index.types.next(fields)?;
        if !matches!(code, code::OLD_ADDRESS | code::OLD_INBOUNDS_ADDRESS) {
            let _flags = fields.next()?;
        }
        if code == code::RANGED_ADDRESS {
            let bits = fields.next()?;
            fields.skip_range(bits)?;
        }
        let mut operands = vec![self.operand_after_type(fields)?];
        while !fields.rest.is_empty() {
            operands.push(self.operand_after_type(fields)?);
        }
        Ok(Constant::Expression(Expression::Address { element, operands }.into()))
    }
}

fn operation<const N: usize>(op: Op, operands: [(Type, Constant); N]) -> Constant {
    Constant::Expression(Expression::Operation { op, operands: operands.into() }.into())
}

pub struct Assembly {
    pub template: Vec<u8>,
    pub constraints: Vec<u8>,
    pub has_side_effects: bool,
}

/// Nothing if the constant is not inline assembly.
pub fn assembly(definition: &Definition, mut fields: Fields) -> Result<Option<Assembly>> {
    match definition.code {
        code::ASSEMBLY => _ = fields.next()?,
        code::OLD_ASSEMBLY | code::OLDER_ASSEMBLY => {}
        _ => return Ok(None),
    }
    let has_side_effects = fields.next()? & 1 != 0;
    let mut string = || fields.next().and_then(|length| fields.take(length)).map(bytes_of);
    Ok(Some(Assembly { template: string()?, constraints: string()?, has_side_effects }))
}
