//! Metadata. A node's id is the bit at which its record starts, and an instruction's location is a node too.

use super::budget::Budget;
use super::codes::{block, instruction, metadata as code};
use super::constants::Decoder;
use super::record::{Fields, Record, bytes_of, corrupt};
use super::stream::{Abbreviation, Block, Cursor, Entry, Extent};
use super::{BodyIndex, Index};
use crate::ir::{Node, NodeRef, Operand};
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

#[derive(Clone, Copy)]
enum Field {
    Skipped,
    Number(&'static str),
    Reference(&'static str),
    /// The number plus one, or zero for nothing.
    Optional(&'static str),
}

/// The nodes of line tables. Other kinds are read as having no fields.
fn fields_of(code: u64) -> (&'static str, &'static [Field]) {
    use Field::*;
    match code {
        code::LOCATION => {
            ("DILocation", &[Skipped, Number("line"), Number("column"), Reference("scope"), Optional("inlinedAt")])
        }
        code::FILE => ("DIFile", &[Skipped, Optional("filename"), Optional("directory")]),
        code::SUBPROGRAM => {
            ("DISubprogram", &[Skipped, Skipped, Optional("name"), Optional("linkageName"), Optional("file")])
        }
        code::LEXICAL_BLOCK => ("DILexicalBlock", &[Skipped, Optional("scope"), Optional("file")]),
        code::LEXICAL_BLOCK_FILE => ("DILexicalBlockFile", &[Skipped, Optional("scope"), Optional("file")]),
        _ => ("DINode", &[]),
    }
}

const INSTRUCTION_LOCATION: (&str, &[Field]) = (
    "DILocation",
    &[Field::Number("line"), Field::Number("column"), Field::Optional("scope"), Field::Optional("inlinedAt")],
);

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
    let (mut block, mut record) = (reader.seek(node.id)?, Record::default());
    block.next_record(&mut record)?;
    let (mut fields, position) = (record.read(), record.position);
    let (kind, layout) = if block.extent.id == block::FUNCTION { INSTRUCTION_LOCATION } else { fields_of(record.code) };
    if let code::TUPLE | code::DISTINCT_TUPLE = record.code {
        let operands = fields.rest.iter().map(|id| Ok((&[][..], reader.operand(id.checked_sub(1), position)?)));
        return Ok(Node { position, kind: &[], operands: operands.collect::<Result<_>>()? });
    }
    let mut operands = Vec::with_capacity(layout.len());
    for &field in layout {
        operands.push(match (field, fields.next()?) {
            (Field::Skipped, _) => continue,
            (Field::Number(name), number) => (name.as_bytes(), Operand::Number(number)),
            (Field::Reference(name), id) => (name.as_bytes(), reader.operand(Some(id), position)?),
            (Field::Optional(name), id) => (name.as_bytes(), reader.operand(id.checked_sub(1), position)?),
        });
    }
    Ok(Node { position, kind: kind.as_bytes(), operands })
}

impl<'r, 'a> NodeReader<'r, 'a> {
    fn seek(&self, bit: u32) -> Result<Block<'r, 'a>> {
        let (stream, bit) = (self.index.stream, bit as usize);
        let local = self.local.into_iter().flat_map(|local| [&local.table.block, &local.body]);
        let mut candidates = local.chain([&self.index.metadata.block]);
        let Some(found) = candidates.find(|block| (block.extent.start..block.extent.end).contains(&bit)) else {
            return Err(corrupt(stream.position_of(bit), "a metadata node lies outside its block"));
        };
        let mut block = Block::new(stream, found.extent, &found.abbreviations);
        block.cursor.bit = bit;
        Ok(block)
    }

    fn operand(&mut self, id: Option<u64>, user: Position) -> Result<Operand<'a>> {
        let node = match id.map(|id| self.index.item(self.local, id)) {
            None => return Ok(Operand::Null),
            Some(Some(Item::String(text))) => return Ok(Operand::String(text.into())),
            Some(item) => self.index.as_node(item, user)?,
        };
        let (mut block, mut record) = (self.seek(node.id)?, Record::default());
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
