//! The top level of a module: its tables, and where its bodies are.

use super::budget::Budget;
use super::codes::{self, block, module as code};
use super::constants::Decoder;
use super::outline::{Outline, outline};
use super::record::{Record, bytes_of, corrupt};
use super::stream::{Block, Entry, Extent};
use super::types::TypeTable;
use super::{BodyIndex, Index, metadata, signatures};
use crate::ir::{Body, Definition, Symbol, Text};
use crate::read::{Contents, LazyModule, lacks};
use crate::support::diagnostic::{Result, show};
use crate::support::limits;

pub(super) const TOO_OLD: &str = "bitcode from before LLVM 3.8 cannot be read";

/// How much longer a body is as text.
const TEXT_BYTES_PER_BYTE: usize = 8;

/// Scans the module's last source.
pub fn scan(module: &mut LazyModule) -> Result<()> {
    let source = module.sources.len() - 1;
    let Outline { stream, module: extent, strings } =
        outline(module.sources[source].bytes, module.sources[source].start)?;
    let index = Index { stream, source: source as u16, first_symbol: module.globals.len() as u32, ..Index::default() };
    let mut scanner = Scanner {
        module,
        index,
        strings,
        has_string_table: false,
        budget: Budget::for_bytes(stream.bytes.len()),
        defined: Vec::new(),
        initialized: Vec::new(),
        described: Vec::new(),
        sections: Vec::new(),
    };
    let (mut block, mut record) = (Block::new(stream, extent, &[]), Record::default());
    while let Some(entry) = block.next(&mut record)? {
        match entry {
            Entry::Record => scanner.record(&record)?,
            Entry::Block(inner) => scanner.block(inner)?,
        }
    }
    scanner.finish()?;
    let Scanner { index, described, .. } = scanner;
    module.contents[source] = Contents::Bitcode(index.into());
    described.into_iter().try_for_each(|kernel| signatures::complete(module, kernel))
}

pub(super) struct Scanner<'m, 'a> {
    pub module: &'m mut LazyModule<'a>,
    pub index: Index<'a>,
    pub strings: &'a [u8],
    pub has_string_table: bool,
    pub budget: Budget,
    /// The functions that have bodies, which come in this order.
    pub defined: Vec<Symbol>,
    /// The variables and aliases that stand for a constant, with its number.
    pub initialized: Vec<(Symbol, u64)>,
    /// The kernels that a runtime is told about, whose parameters' names and metadata matter.
    pub described: Vec<Symbol>,
    pub sections: Vec<Text<'a>>,
}

impl<'a> Scanner<'_, 'a> {
    fn block(&mut self, extent: Extent) -> Result<()> {
        if extent.id == block::FUNCTION {
            return self.body(extent);
        }
        let (index, mut record) = (&mut self.index, Record::default());
        let next_value = index.value_count();
        let inherited = index.abbreviations.get(&extent.id).cloned().unwrap_or_default();
        let mut block = Block::new(index.stream, extent, &inherited);
        match extent.id {
            block::INFORMATION => {
                // Each record names the kind of block that the abbreviations after it are for.
                let (mut kind, mut has_more) = (0, true);
                while has_more {
                    has_more = block.next_record(&mut record)?;
                    let all = index.abbreviations.entry(kind).or_default();
                    all.append(&mut block.defined);
                    if all.len() > limits::INHERITED_ABBREVIATIONS {
                        return record.read().corrupt("there are too many abbreviations");
                    }
                    kind = if record.code == codes::information::SET_KIND { record.read().ahead(0) } else { kind };
                }
            }
            block::TYPES => index.types = TypeTable::read(block, &self.module.types)?,
            block::ATTRIBUTE_GROUPS => index.attributes.read_groups(block, &index.types)?,
            block::ATTRIBUTE_LISTS => index.attributes.read_lists(block)?,
            block::CONSTANTS => index.constants.read(block, &index.types, next_value)?,
            block::METADATA => metadata::scan(block, index, self.module)?,
            block::METADATA_KINDS => {
                while block.next_record(&mut record)? {
                    index.add_metadata_kind(record.read())?;
                }
            }
            block::SCOPES => index.scopes = block.strings()?,
            block::BUNDLE_TAGS => index.bundle_block = Some(extent),
            block::NAMES if !self.has_string_table => {
                while block.next_record(&mut record)? {
                    let mut fields = record.read();
                    let Some(symbol) = index.symbol(fields.next()? as usize) else { continue };
                    // A function's offset comes before its name.
                    fields.take((record.code == codes::name::FUNCTION).into())?;
                    self.module[symbol].name = bytes_of(fields.rest).into();
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn body(&mut self, extent: Extent) -> Result<()> {
        let start = self.index.bodies.len();
        let Some(&symbol) = self.defined.get(start) else {
            return Err(corrupt(self.index.stream.position_of(extent.start), "a body belongs to no function"));
        };
        self.index.bodies.push(BodyIndex { symbol, extent, metadata: Default::default() });
        if let Definition::Function(header) = &mut self.module[symbol].definition {
            header.body = Some(Body { start, weight: (extent.end - extent.start) / 8 * TEXT_BYTES_PER_BYTE });
        }
        Ok(())
    }

    fn record(&mut self, record: &Record) -> Result<()> {
        let mut fields = record.read();
        match record.code {
            code::VERSION => match fields.next()? {
                version @ (1 | 2) => self.has_string_table = version == 2,
                version => return record.position.fail(format!("version {version} of the bitcode format is unknown")),
            },
            code::LAYOUT => {
                let layout = String::from_utf8_lossy(&bytes_of(fields.rest)).into_owned();
                self.index.stack_space =
                    layout.split('-').find_map(|part| part.strip_prefix('A')?.parse().ok()).unwrap_or(0);
            }
            code::SECTION => self.sections.push(bytes_of(fields.rest).into()),
            code::ASSEMBLY => {
                let text = bytes_of(fields.rest);
                let lines = text.strip_suffix(b"\n").unwrap_or(&text).split(|&byte| byte == b'\n');
                self.module.assembly.extend(lines.map(|line| (record.position, line.to_vec().into())));
            }
            code::VARIABLE | code::FUNCTION | code::ALIAS => {
                if self.index.constants.len() > 0 {
                    return fields.corrupt("a symbol comes after the constants");
                }
                let (symbol, name) = (Symbol(self.module.globals.len() as u32), self.name(&mut fields)?);
                let global = match record.code {
                    code::VARIABLE => self.variable(symbol, name, fields),
                    code::FUNCTION => self.function(symbol, name, fields),
                    _ => self.alias(symbol, name, fields),
                };
                self.module.globals.push(global?);
                self.index.symbol_count += 1;
            }
            code::OLD_ALIAS => return record.position.fail(TOO_OLD),
            code::INDIRECT_FUNCTION => return record.position.fail(lacks::INDIRECT_FUNCTIONS),
            _ => {}
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        if let Some(&symbol) = self.defined.get(self.index.bodies.len()) {
            return Err(corrupt(self.module[symbol].position, "a function's body is missing"));
        }
        let mut defined = self.defined.iter().map(|&symbol| &self.module[symbol]);
        if let Some(global) = defined.find(|global| global.name.starts_with(b"llvm.")) {
            return global.position.fail(format!("the intrinsic `@{}` cannot have a body", show(&global.name)));
        }
        for &(symbol, id) in &self.initialized {
            let global = &self.module[symbol];
            let ty =
                if global.variable().is_some() { global.ty } else { self.module.types.layout.pointer(global.space) };
            let constant =
                Decoder::new(self.module, &self.index, None, &mut self.budget).of_type(ty, id, global.position)?;
            match &mut self.module[symbol].definition {
                Definition::Variable(variable) => variable.initializer = Some(constant),
                alias => *alias = Definition::Alias(constant),
            }
        }
        Ok(())
    }
}
