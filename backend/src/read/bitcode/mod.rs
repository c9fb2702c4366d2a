//! LLVM bitcode, from 3.8 on. The scan skips bodies by their lengths, and metadata by its index.

mod attributes;
mod body;
mod budget;
mod calls;
mod codes;
mod constants;
mod instructions;
mod layouts;
mod mentions;
mod metadata;
mod outline;
mod record;
mod records;
mod scan;
mod signatures;
mod stream;
mod symbols;
mod types;

use std::sync::OnceLock;

pub use body::{Scratch, body};
pub use mentions::mentions;
pub use metadata::node;
pub use outline::{header, is_bitcode};
use rustc_hash::FxHashMap;
pub use scan::scan;
pub use signatures::complete;
use stream::{Abbreviation, Block, Cursor, Extent};

use super::Contents;
use crate::ir::Symbol;
use crate::read::LazyModule;
use crate::support::diagnostic::{Position, Result};

/// What the numbers in one source stand for.
#[derive(Default)]
pub struct Index<'a> {
    stream: Cursor<'a>,
    source: u16,
    /// What all blocks of each kind inherit.
    abbreviations: FxHashMap<u64, Vec<Abbreviation>>,
    types: types::TypeTable,
    attributes: attributes::AttributeTable<'a>,
    /// Values are numbered from the symbols, through the module's constants, to what is in a function.
    first_symbol: u32,
    symbol_count: usize,
    constants: constants::Pool,
    metadata: metadata::Table<'a>,
    metadata_kinds: FxHashMap<u64, Vec<u8>>,
    scopes: Vec<Vec<u8>>,
    /// The block that names the operand bundles, and those names once a call has had one.
    bundle_block: Option<Extent>,
    bundle_tags: OnceLock<Vec<Vec<u8>>>,
    /// The address space of stack variables that name none.
    stack_space: u64,
    /// In the order of the stream.
    bodies: Vec<BodyIndex<'a>>,
}

struct BodyIndex<'a> {
    symbol: Symbol,
    extent: Extent,
    metadata: OnceLock<Box<metadata::Local<'a>>>,
}

impl<'a> Index<'a> {
    fn of<'m>(module: &'m LazyModule<'a>, source: u16) -> &'m Index<'a> {
        match &module.contents[source as usize] {
            Contents::Bitcode(index) => index,
            Contents::Text(_) => unreachable!("each source is read by the reader that scanned it"),
        }
    }

    fn open(&self, extent: Extent) -> Block<'_, 'a> {
        Block::new(self.stream, extent, self.abbreviations.get(&extent.id).map_or(&[], Vec::as_slice))
    }

    fn bundle_tags(&self) -> Result<&[Vec<u8>]> {
        if let Some(tags) = self.bundle_tags.get() {
            return Ok(tags);
        }
        let tags = self.bundle_block.map(|extent| self.open(extent).strings()).transpose()?;
        Ok(self.bundle_tags.get_or_init(|| tags.unwrap_or_default()))
    }

    #[inline]
    fn symbol(&self, id: usize) -> Option<Symbol> {
        (id < self.symbol_count).then(|| Symbol(self.first_symbol + id as u32))
    }

    fn value_count(&self) -> usize {
        self.symbol_count + self.constants.len()
    }

    fn body_of(&self, module: &LazyModule, function: Symbol) -> &BodyIndex<'a> {
        &self.bodies[module[function].function().and_then(|header| header.body).expect("it is a definition").start]
    }

    fn body_around(&self, bit: usize) -> Option<&BodyIndex<'a>> {
        let body = self.bodies.get(self.bodies.partition_point(|body| body.extent.end <= bit))?;
        (body.extent.start <= bit).then_some(body)
    }

    pub fn function_at(&self, position: Position) -> Option<Symbol> {
        self.body_around(position.0.checked_sub(self.stream.origin.0)? as usize * 8).map(|body| body.symbol)
    }
}
