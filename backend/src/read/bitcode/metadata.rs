//! Metadata. A node's id is the bit at which its record starts, and an instruction's location is a node too.

use tdgen_rules::Type;

use super::budget::Budget;
use super::codes::{attachment, block, instruction, metadata as code};
use super::constants::Decoder;
use super::layouts::{FIELDS_OF_LINES, Field, INSTRUCTION_LOCATION, layout_of};
use super::record::{Fields, Record, bytes_of, corrupt, signed};
use super::stream::{Abbreviation, Block, Cursor, Entry, Extent};
use super::{BodyIndex, Index};
use crate::ir::{Bits, Constant, Node, NodeRef, Operand};
use crate::read::LazyModule;
use crate::support::diagnostic::{Position, Result};

#[derive(Clone, Copy)]
enum Item<'a> {
    String(&'a [u8]),
    Record { bit: u32 },
}

/// A block in which any record can be read.
#[derive(Default)]
struct Seekable {
    extent: Extent,
    abbreviations: Vec<Abbreviation>,
}

/// What the numbers in a block of metadata stand for.
#[derive(Default)]
pub struct Table<'a> {
    block: Seekable,
    items: Vec<Item<'a>>,
}

/// What only one function uses. Its numbers go on from the module's.
#[derive(Default)]
pub struct Local<'a> {
    body: Seekable,
    table: Table<'a>,
}

impl<'a> Table<'a> {
    /// `other` sees the records that have no number.
    fn read(mut block: Block<'_, 'a>, mut other: impl FnMut(&Self, &Record) -> Result<()>) -> Result<Table<'a>> {
        let (mut table, mut record) = (Table::default(), Record::default());
        while block.next_record(&mut record)? {
            match record.code {
                code::STRINGS => table.add_strings(&record)?,
                code::INDEX_OFFSET => table.skip_to_index(&mut block, &mut record)?,
                code::NAME | code::NAMED | code::KIND | code::GLOBAL_ATTACHMENT => other(&table, &record)?,
                _ => table.items.push(Item::Record { bit: record.bit as u32 }),
            }
        }
        table.block = Seekable { extent: block.extent, abbreviations: block.all_abbreviations() };
        Ok(table)
    }

    /// The blob has all lengths, and then all bytes.
    fn add_strings(&mut self, record: &Record<'a>) -> Result<()> {
        let mut fields = record.read();
        let (count, offset) = (fields.next()?, fields.next()?);
        let parts = record.blob.split_at_checked(offset as usize).filter(|_| count / 2 <= offset);
        let Some((bytes, mut rest)) = parts else { return fields.corrupt("some strings have no lengths") };
        let mut lengths = Cursor { bytes, ..Cursor::default() };
        for _ in 0..count {
            let string = rest.split_off(..lengths.chunked(6) as usize);
            self.items
                .push(string.map_or_else(|| fields.corrupt("a string is cut short"), |text| Ok(Item::String(text)))?);
        }
        Ok(())
    }

    /// The index follows the nodes, and gives each one's distance from the one before.
    fn skip_to_index(&mut self, block: &mut Block<'_, 'a>, record: &mut Record<'a>) -> Result<()> {
        let (mut bit, mut fields) = (block.cursor.bit as u32, record.read());
        block.cursor.bit = bit.saturating_add(fields.next()? as u32).min(block.extent.end as u32) as usize;
        if !block.next_record(record)? || record.code != code::INDEX {
            return record.read().corrupt("the metadata's index is missing");
        }
        self.items.extend(record.fields.iter().map(|&distance| {
            bit = bit.saturating_add(distance as u32);
            Item::Record { bit }
        }));
        Ok(())
    }
}

/// A name is copied for each use, and only short ones mean anything.
fn short_name(fields: Fields) -> Vec<u8> {
    bytes_of(&fields.rest[..fields.rest.len().min(128)])
}

/// Takes in the module's block of metadata.
pub fn scan<'a>(block: Block<'_, 'a>, index: &mut Index<'a>, module: &mut LazyModule<'a>) -> Result<()> {
    let mut name = Vec::new();
    let table = Table::read(block, |table, record| {
        let fields = record.read();
        match record.code {
            code::NAME => name = short_name(fields),
            code::KIND => index.add_metadata_kind(fields)?,
            code::NAMED => {
                for &id in fields.rest {
                    let node = index.as_node(table.items.get(id as usize).copied(), fields.position)?;
                    module.named_metadata.push((name.clone().into(), node));
                }
            }
            code::GLOBAL_ATTACHMENT => {
                let Some(symbol) = index.symbol(fields.ahead(0) as usize) else { return Ok(()) };
                for &[_, id] in fields
                    .rest
                    .get(1..)
                    .unwrap_or_default()
                    .as_chunks()
                    .0
                    .iter()
                    .filter(|[kind, _]| *kind == attachment::DEBUG)
                {
                    let node = index.as_node(table.items.get(id as usize).copied(), fields.position)?;
                    module.described_variables.push((symbol, node));
                }
            }
            _ => {}
        }
        Ok(())
    })?;
    if !table.items.is_empty() {
        index.metadata = table;
    }
    Ok(())
}

impl<'a> Index<'a> {
    pub(super) fn add_metadata_kind(&mut self, mut fields: Fields) -> Result<()> {
        let (kind, name) = (fields.next()?, short_name(fields));
        self.metadata_kinds.insert(kind, name);
        Ok(())
    }

    fn local<'i>(&self, body: &'i BodyIndex<'a>) -> Result<&'i Local<'a>> {
        if let Some(local) = body.metadata.get() {
            return Ok(local);
        }
        let (mut block, mut record, mut local) = (self.open(body.extent), Record::default(), Local::default());
        // It comes before the first instruction.
        while let Some(entry) = block.next(&mut record)? {
            match entry {
                Entry::Block(inner) if inner.id == block::METADATA => {
                    local.table = Table::read(self.open(inner), |_, _| Ok(()))?
                }
                Entry::Record if record.code != instruction::BLOCK_COUNT => break,
                _ => {}
            }
        }
        local.body = Seekable { extent: body.extent, abbreviations: block.all_abbreviations() };
        Ok(body.metadata.get_or_init(|| local.into()))
    }

    fn item(&self, local: Option<&Local<'a>>, id: u64) -> Option<Item<'a>> {
        let (shared, id) = (&self.metadata.items, usize::try_from(id).ok()?);
        shared.get(id).or_else(|| local?.table.items.get(id - shared.len())).copied()
    }

    fn as_node(&self, item: Option<Item>, user: Position) -> Result<NodeRef> {
        match item {
            Some(Item::Record { bit }) => Ok(NodeRef { source: self.source, id: bit }),
            _ => Err(corrupt(user, "a metadata node is not defined")),
        }
    }

    pub(super) fn string_in(&self, body: &BodyIndex<'a>, id: u64) -> Result<Option<&'a [u8]>> {
        Ok(if let Some(Item::String(text)) = self.item(Some(self.local(body)?), id) { Some(text) } else { None })
    }

    pub(super) fn node_in(&self, body: &BodyIndex<'a>, id: u64, user: Position) -> Result<NodeRef> {
        self.as_node(self.item(Some(self.local(body)?), id), user)
    }

    pub(super) fn record_in(&self, body: &BodyIndex<'a>, node: NodeRef, record: &mut Record<'a>) -> Result<()> {
        self.seek(Some(self.local(body)?), node.id)?.next_record(record).map(drop)
    }

    fn seek<'r>(&'r self, local: Option<&'r Local<'a>>, bit: u32) -> Result<Block<'r, 'a>> {
        let (stream, bit) = (self.stream, bit as usize);
        let local = local.into_iter().flat_map(|local| [&local.table.block, &local.body]);
        let mut candidates = local.chain([&self.metadata.block]);
        let Some(found) = candidates.find(|block| (block.extent.start..block.extent.end).contains(&bit)) else {
            return Err(corrupt(stream.position_of(bit), "a metadata node lies outside its block"));
        };
        let mut block = Block::new(stream, found.extent, &found.abbreviations);
        block.cursor.bit = bit;
        Ok(block)
    }
}

struct NodeReader<'r, 'a> {
    module: &'r LazyModule<'a>,
    index: &'r Index<'a>,
    local: Option<&'r Local<'a>>,
    budget: Budget,
}

pub fn node<'a>(module: &LazyModule<'a>, node: NodeRef) -> Result<Node<'a>> {
    let index = Index::of(module, node.source);
    let local = index.body_around(node.id as usize).map(|body| index.local(body)).transpose()?;
    let mut reader = NodeReader { module, index, local, budget: Budget::for_bytes(0) };
    let (mut block, mut record) = (index.seek(local, node.id)?, Record::default());
    block.next_record(&mut record)?;
    let (mut fields, position, weight) = (record.read(), record.position, record.fields.len());
    let (kind, mut layout) =
        if block.extent.id == block::FUNCTION { INSTRUCTION_LOCATION } else { layout_of(record.code, &record.fields) };
    if let code::TUPLE | code::DISTINCT_TUPLE = record.code {
        let operands = fields.rest.iter().map(|id| Ok((&[][..], reader.operand(id.checked_sub(1), position)?)));
        return Ok(Node { position, weight, kind: &[], operands: operands.collect::<Result<_>>()? });
    }
    if !module.describes_variables && record.code != code::UNIT {
        layout = &layout[..layout.len().min(FIELDS_OF_LINES)];
    }
    let (mut operands, first) = (Vec::with_capacity(layout.len()), fields.ahead(0));
    for &field in layout {
        let number = if matches!(field, Field::Bit(..)) { first } else { fields.optional().unwrap_or(0) };
        let (name, operand) = match field {
            Field::Skipped => continue,
            Field::Bit(name, bit) => (name, Operand::Number(first >> bit & 1)),
            Field::Number(name) => (name, Operand::Number(number)),
            Field::Size(name, bit) if first >> bit & 1 == 0 => (name, Operand::Number(number)),
            Field::Signed(name) => (name, Operand::Number(signed(number) as u64)),
            Field::Reference(name) => (name, reader.operand(Some(number), position)?),
            _ if number == 0 => continue,
            Field::OptionalNumber(name) => (name, Operand::Number(number - 1)),
            Field::Any(name) | Field::Size(name, _) => (name, reader.operand(Some(number - 1), position)?),
            Field::Node(name) => match index.item(local, number - 1) {
                Some(Item::String(text)) => (name, Operand::String(text.into())),
                item => (name, Operand::Node(index.as_node(item, position)?)),
            },
        };
        operands.push((name.as_bytes(), operand));
    }
    match record.code {
        code::EXPRESSION => operands.extend(fields.rest.iter().map(|&number| (&[][..], Operand::Number(number)))),
        code::ENUMERATOR if !fields.rest.is_empty() => {
            let width = record.fields[1].clamp(1, 128) as u32;
            let bits = Bits(fields.rest.iter().take(2).map(|&word| signed(word) as u64).collect()).truncated(width);
            operands.push((b"value", Operand::Constant(Type::int(width), Constant::Bits(bits))));
        }
        _ => {}
    }
    Ok(Node { position, weight, kind: kind.as_bytes(), operands })
}

impl<'a> NodeReader<'_, 'a> {
    fn operand(&mut self, id: Option<u64>, user: Position) -> Result<Operand<'a>> {
        let node = match id.map(|id| self.index.item(self.local, id)) {
            None => return Ok(Operand::Null),
            Some(Some(Item::String(text))) => return Ok(Operand::String(text.into())),
            Some(item) => self.index.as_node(item, user)?,
        };
        let (mut block, mut record) = (self.index.seek(self.local, node.id)?, Record::default());
        if !matches!(block.peek_code()?, code::STRING | code::VALUE) {
            return Ok(Operand::Node(node));
        }
        block.next_record(&mut record)?;
        self.budget.spend(record.fields.len(), user)?;
        if record.code == code::STRING {
            return Ok(Operand::String(bytes_of(&record.fields).into()));
        }
        let mut decoder = Decoder::new(self.module, self.index, None, &mut self.budget);
        decoder.typed(record.read().ahead(1), user).map(|(ty, constant)| Operand::Constant(ty, constant))
    }
}
