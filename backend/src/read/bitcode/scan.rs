//! The top level of a module: its tables and symbols.

use super::attributes::AttributeList;
use super::budget::Budget;
use super::codes::{self, KERNEL_CONVENTIONS, block, module as code};
use super::constants::Decoder;
use super::stream::{Block, Cursor, Entry, Extent, Fields, Record, bytes_of, corrupt};
use super::types::TypeTable;
use super::{BodyIndex, Index, MAGIC, WRAPPER_MAGIC, metadata, signatures};
use crate::diagnostic::{Position, Result, show};
use crate::ir::{Body, Constant, Definition, FunctionHeader, Global, Module, Parameter, Symbol, Text, Variable};
use crate::limits;
use crate::read::{Contents, Header};

/// How much longer a body is as text.
const TEXT_BYTES_PER_BYTE: usize = 8;

/// The parts of a file that are read.
struct Outline<'a> {
    stream: Cursor<'a>,
    module: Extent,
    /// The names of the symbols, since LLVM 5.
    strings: &'a [u8],
}

fn outline(bytes: &[u8], start: Position) -> Result<Outline<'_>> {
    let mut stream = Cursor { bytes, origin: start, bit: 64 };
    if bytes.starts_with(WRAPPER_MAGIC) {
        let (offset, length) = (stream.fixed(32) as usize, stream.fixed(32) as usize);
        let inside = bytes.get(offset..).and_then(|rest| rest.get(..length)).filter(|inside| inside.starts_with(MAGIC));
        stream.bytes = inside.ok_or_else(|| corrupt(start, "its wrapper does not lead to a whole stream"))?;
        stream.origin.0 += offset as u32;
    }
    if bytes.len() > limits::BITCODE_BYTES {
        return start.fail("a bitcode file must be under 512 MiB");
    }
    let (mut top, mut module, mut strings) = (Block::top_level(stream), None, &[][..]);
    while let Some(extent) = top.next_block()? {
        if extent.id == block::MODULE && module.replace(extent).is_some() {
            return stream.position_of(extent.start).fail("a bitcode file must hold only one module");
        }
        let mut record = Record::default();
        if extent.id == block::STRINGS && Block::new(stream, extent, &[]).next_record(&mut record)? {
            strings = record.blob;
        }
    }
    let module = module.ok_or_else(|| corrupt(stream.position_of(top.cursor.bit), "it has no module"))?;
    Ok(Outline { stream, module, strings })
}

pub fn header(bytes: &[u8]) -> Result<Header> {
    let Outline { stream, module, .. } = outline(bytes, Position(0))?;
    let (mut block, mut record, mut header) = (Block::new(stream, module, &[]), Record::default(), Header::default());
    while block.next_record(&mut record)? {
        let field = match record.code {
            code::TRIPLE => &mut header.triple,
            code::LAYOUT => &mut header.layout,
            code::VARIABLE | code::FUNCTION => break,
            _ => continue,
        };
        *field = String::from_utf8_lossy(&bytes_of(&record.fields)).into_owned();
    }
    Ok(header)
}

/// Scans the module's last source.
pub fn scan(module: &mut Module) -> Result<()> {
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
    module.sources[source].contents = Contents::Bitcode(index.into());
    described.into_iter().try_for_each(|kernel| signatures::complete(module, kernel))
}

struct Scanner<'m, 'a> {
    module: &'m mut Module<'a>,
    index: Index<'a>,
    strings: &'a [u8],
    has_string_table: bool,
    budget: Budget,
    /// The functions that have bodies, which come in this order.
    defined: Vec<Symbol>,
    /// The variables and aliases that stand for a constant, with its number.
    initialized: Vec<(Symbol, u64)>,
    /// The kernels that a runtime is told about, whose parameters' names and metadata matter.
    described: Vec<Symbol>,
    sections: Vec<Text<'a>>,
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
                    kind = if record.code == 1 { record.read().ahead(0) } else { kind };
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
            block::SCOPES => {
                while block.next_record(&mut record)? {
                    index.scopes.push(bytes_of(&record.fields));
                }
            }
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
            // LLVM 3.8 has a count under this code.
            code::INDIRECT_FUNCTION if fields.rest.len() > 1 => {
                return record.position.fail("the target has no `ifunc`");
            }
            _ => {}
        }
        Ok(())
    }

    fn name(&self, fields: &mut Fields) -> Result<Text<'a>> {
        if !self.has_string_table {
            return Ok(Text::default());
        }
        let (offset, length) = (fields.next()? as usize, fields.next()? as usize);
        let name = self.strings.get(offset..).and_then(|rest| rest.get(..length));
        name.map_or_else(|| fields.corrupt("a name lies outside the string table"), |name| Ok(name.into()))
    }

    fn variable(&mut self, symbol: Symbol, name: Text<'a>, mut fields: Fields) -> Result<Global<'a>> {
        let (ty, flags, initializer) = (self.index.types.next(&mut fields)?, fields.next()?, fields.next()?);
        let (linkage, alignment, host_writes) = (fields.linkage()?, fields.ahead(0), fields.ahead(5) != 0);
        if flags & 2 == 0 {
            return fields.position.fail("bitcode from before LLVM 3.8 cannot be read");
        }
        if initializer != 0 && !self.module.types.is_sized(ty) {
            return fields.position.fail(format!("a variable cannot have the type `{}`", self.module.types.show(ty)));
        }
        let section = fields.ahead(1).checked_sub(1).and_then(|number| self.sections.get(number as usize));
        self.module.sections.extend(section.map(|section| (symbol, section.clone())));
        self.initialized.extend(initializer.checked_sub(1).map(|id| (symbol, id)));
        let definition = Definition::Variable(Variable {
            initializer: None,
            alignment: fields.alignment(alignment)?,
            is_constant: flags & 1 != 0 && !host_writes,
            is_managed: false,
            handle: None,
        });
        let (position, source, space) = (fields.position, self.index.source, fields.address_space(flags >> 2)?);
        Ok(Global { name, position, source, linkage, space, ty, definition })
    }

    fn function(&mut self, symbol: Symbol, name: Text<'a>, mut fields: Fields) -> Result<Global<'a>> {
        let (type_id, ty) = (fields.ahead(0), self.index.types.next(&mut fields)?);
        let (convention, is_declaration, linkage) = (fields.next()?, fields.next()? != 0, fields.linkage()?);
        let attributes = AttributeList::next(&self.index, &mut fields)?;
        let Some(signature) = self.module.types.signature(ty) else {
            return fields.corrupt("a function does not have a function type");
        };
        self.budget.spend(signature.parameters.len() * size_of::<Parameter>(), fields.position)?;
        let parameter = |index| Parameter {
            attributes: attributes.parameter(type_id, index),
            pointee: self.index.types.innermost_pointee(type_id, index),
            ..Parameter::default()
        };
        let header = FunctionHeader {
            is_kernel: KERNEL_CONVENTIONS.contains(&convention),
            result: attributes.result(),
            parameters: (0..signature.parameters.len()).map(parameter).collect(),
            attributes: attributes.function(),
            ..FunctionHeader::default()
        };
        if !is_declaration {
            self.defined.push(symbol);
            self.described.extend(KERNEL_CONVENTIONS[1..].contains(&convention).then_some(symbol));
        }
        let (position, source, space) = (fields.position, self.index.source, fields.address_space(fields.ahead(11))?);
        Ok(Global { name, position, source, linkage, space, ty, definition: Definition::Function(header.into()) })
    }

    fn alias(&mut self, symbol: Symbol, name: Text<'a>, mut fields: Fields) -> Result<Global<'a>> {
        let (ty, space) = (self.index.types.next(&mut fields)?, fields.next()?);
        self.initialized.push((symbol, fields.next()?));
        let (position, source, space) = (fields.position, self.index.source, fields.address_space(space)?);
        let definition = Definition::Alias(Constant::Zero);
        Ok(Global { name, position, source, linkage: fields.linkage()?, space, ty, definition })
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
