//! A function body: its blocks, and the numbers of its values.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tdgen_rules::{Op, Type};

use super::Index;
use super::budget::Budget;
use super::codes::{attachment, block, constant, instruction as code};
use super::constants::{Decoder, Pool};
use super::record::{Fields, Record, signed};
use super::stream::{Entry, Extent};
use crate::ir::{Block, Function, NodeRef, Symbol, Value, ValueAttributes};
use crate::read::LazyModule;
use crate::read::builder::{BodyBuilder, Place};
use crate::support::diagnostic::Result;

#[derive(Default)]
pub struct Scratch<'a> {
    record: Record<'a>,
    pub(super) constants: Pool,
    /// What each number in the function stands for. Constants have nothing here.
    values: Vec<Option<Value>>,
    /// The values that were used before their definitions.
    early: FxHashMap<u32, Value>,
    /// Each is made when it is first mentioned, which numbers them as text does.
    blocks: Vec<Option<Block>>,
    /// The number of each instruction whose metadata can matter, and the values that it became.
    attachable: Vec<(u64, Range<usize>)>,
    pub(super) operands: Vec<Value>,
    pub(super) attributes: Vec<ValueAttributes>,
    pub(super) intrinsics: FxHashMap<Symbol, Option<Op>>,
}

/// A value that has not been made yet. Making them in the order of the text gives both forms the same code.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub id: u32,
    pub ty: Type,
}

pub(super) struct BodyReader<'r, 'a> {
    pub index: &'r Index<'a>,
    pub body: &'r super::BodyIndex<'a>,
    pub builder: BodyBuilder<'r, 'a>,
    pub scratch: &'r mut Scratch<'a>,
    first_local: usize,
    started_blocks: usize,
    instruction_count: u64,
    /// The first value that the last instruction became.
    last_instruction: usize,
    last_place: Place,
    location: Option<NodeRef>,
    pub budget: Budget,
}

pub fn body<'a>(
    module: &LazyModule<'a>,
    symbol: Symbol,
    scratch: &mut Scratch<'a>,
    function: &mut Function,
) -> Result<()> {
    let index = Index::of(module, module[symbol].source);
    let extent = index.body_of(module, symbol).extent;
    let (builder, arguments) = BodyBuilder::new(module, symbol, function)?;
    scratch.constants.clear();
    scratch.values.clear();
    scratch.values.extend(arguments.into_iter().map(Some));
    scratch.early = FxHashMap::default();
    scratch.blocks.clear();
    scratch.attachable.clear();
    let (mut block, mut record) = (index.open(extent), std::mem::take(&mut scratch.record));
    let mut reader = BodyReader {
        index,
        body: index.body_of(module, symbol),
        last_instruction: builder.function.value_count(),
        builder,
        scratch,
        first_local: index.value_count(),
        started_blocks: 1,
        instruction_count: 0,
        last_place: Place::default(),
        location: None,
        budget: Budget::for_bytes((extent.end - extent.start) / 8),
    };
    while let Some(entry) = block.next(&mut record)? {
        match entry {
            Entry::Record => reader.record(&record, extent)?,
            Entry::Block(inner) => reader.inner_block(inner, &mut record)?,
        }
    }
    if !reader.scratch.early.is_empty() || reader.started_blocks != reader.scratch.blocks.len() {
        return record.read().corrupt("a value or block is not defined");
    }
    reader.scratch.record = record;
    reader.builder.finish()
}

impl<'a> BodyReader<'_, 'a> {
    fn inner_block(&mut self, extent: Extent, record: &mut Record<'a>) -> Result<()> {
        let (index, next) = (self.index, self.next_id() as usize);
        let Scratch { constants, values, attachable, .. } = self.scratch;
        let mut block = index.open(extent);
        if extent.id == block::CONSTANTS {
            let before = constants.len();
            constants.read(block, &index.types, next)?;
            values.resize(values.len() + constants.len() - before, None);
            return Ok(());
        }
        while extent.id == block::ATTACHMENTS && !attachable.is_empty() && block.next_record(record)? {
            // The function's own attachments come without the number of an instruction.
            if let (own, []) = record.fields.as_chunks()
                && self.builder.module.describes_variables
                && let Some(&[_, id]) = own.iter().find(|[kind, _]| *kind == attachment::DEBUG)
            {
                self.builder.function.subprogram = Some(index.node_in(self.body, id, record.position)?);
            }
            if let [instruction, attachments @ ..] = &record.fields[..]
                && attachments.len() % 2 == 0
                && let Ok(found) = attachable.binary_search_by_key(instruction, |(number, _)| *number)
            {
                for &[kind, id] in attachments.as_chunks().0 {
                    let node = || index.node_in(self.body, id, record.position);
                    let kind = index.metadata_kinds.get(&kind).map_or(&[][..], Vec::as_slice);
                    self.builder.attach(kind, node, attachable[found].1.clone())?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn record(&mut self, record: &Record, body: Extent) -> Result<()> {
        let mut fields = record.read();
        match record.code {
            code::BLOCK_COUNT => match fields.next()? {
                // Each block has a terminator, which takes some bits.
                count if count > 0 && count < (body.end - body.start) as u64 / 2 && self.scratch.blocks.is_empty() => {
                    self.scratch.blocks.resize(count as usize, None);
                    self.scratch.blocks[0] = Some(Block::ENTRY);
                }
                _ => return fields.corrupt("the number of blocks is impossible"),
            },
            code::LOCATION | code::SAME_LOCATION => {
                if record.code == code::LOCATION {
                    self.location = Some(NodeRef { source: self.index.source, id: record.bit as u32 });
                }
                let first = std::mem::replace(&mut self.last_instruction, self.builder.function.value_count());
                self.location.into_iter().for_each(|location| self.builder.locate_since(first, location));
            }
            code::OPERAND_BUNDLE => self.bundle(&mut fields)?,
            code::FIRST_DEBUG_RECORD..=code::LAST_DEBUG_RECORD if self.builder.module.describes_variables => {
                self.debug_record(record.code, &mut fields, self.last_place)?
            }
            code::BLOCK_ADDRESS_USERS..=code::LAST_DEBUG_RECORD => {}
            code => {
                self.builder.stand_at(record.position);
                if !self.builder.is_in_block() {
                    let block = self.block_numbered(self.started_blocks as u64, &fields)?;
                    self.started_blocks += 1;
                    self.builder.start_block(block)?;
                }
                self.last_instruction = self.builder.function.value_count();
                self.last_place = self.builder.next_place();
                let value = self.instruction(code, &mut fields)?;
                if !matches!(code, code::BINARY | code::CAST | code::COMPARE | code::ADDRESS | code::PHI | code::SELECT)
                {
                    let values = self.last_instruction..self.builder.function.value_count();
                    self.scratch.attachable.push((self.instruction_count, values));
                }
                self.instruction_count += 1;
                if let Some(value) = value.filter(|&value| self.builder.type_of(value) != Type::VOID) {
                    self.define(value)?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn next_id(&self) -> u32 {
        (self.first_local + self.scratch.values.len()) as u32
    }

    #[inline]
    fn define(&mut self, value: Value) -> Result<()> {
        let id = self.next_id();
        self.scratch.values.push(Some(value));
        let placeholder = if self.scratch.early.is_empty() { None } else { self.scratch.early.remove(&id) };
        placeholder.map_or(Ok(()), |placeholder| self.builder.define_placeholder(placeholder, value))
    }

    pub fn block_numbered(&mut self, number: u64, fields: &Fields) -> Result<Block> {
        fields.look_up(&self.scratch.blocks, number, "block")?;
        Ok(*self.scratch.blocks[number as usize].get_or_insert_with(|| self.builder.function.add_block()))
    }

    pub fn block(&mut self, fields: &mut Fields) -> Result<Block> {
        self.block_numbered(fields.next()?, fields)
    }

    #[inline]
    fn local(&self, id: u32) -> Option<Value> {
        *self.scratch.values.get((id as usize).wrapping_sub(self.first_local))?
    }

    /// Nothing for a value that is defined further on.
    #[inline]
    pub fn known_type(&self, id: u32) -> Option<Type> {
        let constant = || Some(self.constant(id)?.0.ty);
        let symbol =
            || Some(self.builder.types.layout.pointer(self.builder.module[self.index.symbol(id as usize)?].space));
        self.local(id).map(|value| self.builder.type_of(value)).or_else(constant).or_else(symbol)
    }

    #[inline]
    pub fn constant(&self, id: u32) -> Option<(&super::constants::Definition, Fields<'_>)> {
        self.scratch.constants.get(id as usize).or_else(|| self.index.constants.get(id as usize))
    }

    /// Operands count back from the instruction.
    #[inline]
    pub fn counted_back(&self, distance: u64) -> u32 {
        self.next_id().wrapping_sub(distance as u32)
    }

    /// An operand whose type follows it if it is not defined yet.
    #[inline]
    pub fn operand(&self, fields: &mut Fields) -> Result<Operand> {
        let id = self.counted_back(fields.next()?);
        Ok(Operand { id, ty: self.known_type(id).map_or_else(|| self.index.types.next(fields), Ok)? })
    }

    #[inline]
    pub fn operand_of(&self, ty: Type, fields: &mut Fields) -> Result<Operand> {
        Ok(Operand { id: self.counted_back(fields.next()?), ty })
    }

    #[inline]
    pub fn next_value(&mut self, fields: &mut Fields) -> Result<Value> {
        self.value(self.operand(fields)?)
    }

    #[inline]
    pub fn next_value_of(&mut self, ty: Type, fields: &mut Fields) -> Result<Value> {
        self.value(self.operand_of(ty, fields)?)
    }

    #[inline]
    pub fn value(&mut self, Operand { id, ty }: Operand) -> Result<Value> {
        let value = match self.local(id) {
            Some(value) => value,
            None if id < self.next_id() => self.make_constant(id)?,
            None => *self.scratch.early.entry(id).or_insert_with(|| self.builder.placeholder(ty)),
        };
        self.builder.expect(value, ty)?;
        if ty == Type::LABEL || ty == Type::VOID {
            return self.builder.fail(format!("`{}` cannot be a value", self.builder.types.show(ty)));
        }
        Ok(value)
    }

    fn make_constant(&mut self, id: u32) -> Result<Value> {
        if let Some((definition, fields)) = self.constant(id)
            && let (ty, constant::INTEGER | constant::ZERO) = (definition.ty, definition.code)
            && ty.is_int()
            && ty.bits() <= 64
        {
            let number = signed(fields.ahead(0));
            return Ok(self.builder.function.small_constant(ty, number as u64));
        }
        let mut decoder =
            Decoder::new(self.builder.module, self.index, Some(&self.scratch.constants), &mut self.budget);
        let (ty, constant) = decoder.typed(id.into(), self.builder.function.position)?;
        self.builder.constant(ty, &constant)
    }
}
