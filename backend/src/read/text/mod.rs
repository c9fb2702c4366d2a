//! LLVM IR as text, from typed pointers to the newest syntax.

mod attributes;
mod body;
mod calls;
mod constants;
mod cursor;
mod instructions;
mod mentions;
mod metadata;
mod numbers;
mod records;
mod scan;
mod symbols;
mod types;

use std::ops::{Deref, DerefMut};

pub use body::{Scratch, body};
use cursor::Cursor;
pub use mentions::mentions;
pub use metadata::node;
use rustc_hash::FxHashMap;
pub use scan::{header, scan};
use tdgen_rules::Type;

use super::Contents;
use crate::ir::{Attributes, Definition, Global, Linkage, Symbol, Text};
use crate::read::LazyModule;
use crate::support::diagnostic::{Position, Result, show};
use crate::support::limits;
use crate::target::Target;

/// `%7` and `%"7"` are different names.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Name<'a> {
    Number(u32),
    Text(Text<'a>),
}

impl Name<'_> {
    fn show(&self) -> String {
        match self {
            Name::Number(number) => number.to_string(),
            Name::Text(text) => show(text),
        }
    }
}

/// What the names in one source stand for.
#[derive(Default)]
pub struct Index<'a> {
    symbols: FxHashMap<Name<'a>, Symbol>,
    types: FxHashMap<Name<'a>, Type>,
    type_bodies: types::TypeBodies<'a>,
    attribute_groups: FxHashMap<u64, Attributes<'a>>,
    /// Where each numbered metadata node is.
    nodes: FxHashMap<u32, u32>,
}

enum Access<'m, 'a> {
    /// Names may be used before they are defined.
    Scanning(&'m mut LazyModule<'a>),
    Scanned(&'m LazyModule<'a>),
}

/// Reads what can stand both in and outside of bodies.
struct Parser<'m, 'a> {
    target: &'static Target,
    cursor: Cursor<'a>,
    access: Access<'m, 'a>,
    source: u16,
    depth: u32,
    /// What the last typed pointer pointed to.
    pointee: Type,
    /// The same, through any number of pointers.
    innermost_pointee: Option<Type>,
    /// The texts of the last few literal structs, which some front ends repeat on every line.
    recent_structs: [(&'a [u8], Type); 4],
}

impl<'a> Deref for Parser<'_, 'a> {
    type Target = Cursor<'a>;
    #[inline]
    fn deref(&self) -> &Cursor<'a> {
        &self.cursor
    }
}

impl DerefMut for Parser<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

impl<'m, 'a> Parser<'m, 'a> {
    fn new(access: Access<'m, 'a>, source: u16, offset: usize) -> Self {
        let target = match &access {
            Access::Scanning(module) => module.target,
            Access::Scanned(module) => module.target,
        };
        let mut parser = Parser {
            target,
            cursor: Cursor::default(),
            access,
            source,
            depth: 0,
            pointee: Type::VOID,
            innermost_pointee: None,
            recent_structs: Default::default(),
        };
        let source = &parser.module().sources[source as usize];
        parser.cursor = Cursor::new(source.bytes, source.start, offset);
        parser
    }

    #[inline]
    fn module(&self) -> &LazyModule<'a> {
        match &self.access {
            Access::Scanning(module) => module,
            Access::Scanned(module) => module,
        }
    }

    fn module_mut(&mut self) -> Option<&mut LazyModule<'a>> {
        if let Access::Scanning(module) = &mut self.access { Some(module) } else { None }
    }

    fn index(&self) -> &Index<'a> {
        match &self.module().contents[self.source as usize] {
            Contents::Text(index) => index,
            Contents::Bitcode(_) => unreachable!("each source is read by the reader that scanned it"),
        }
    }

    fn index_mut(&mut self) -> Option<&mut Index<'a>> {
        let source = self.source as usize;
        if let Contents::Text(index) = &mut self.module_mut()?.contents[source] { Some(index) } else { None }
    }

    /// Reads something that may hold its own kind.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::NESTING {
            return self.fail(format!("this is nested more than {} levels deep", limits::NESTING));
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    /// Reads items up to `close`, with commas between them.
    #[inline]
    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.peek() != close {
            item(self)?;
            while self.eat(b',') {
                item(self)?;
            }
        }
        self.expect(close)
    }

    fn symbol(&mut self, name: Name<'a>, position: Position) -> Result<Symbol> {
        if let Some(&symbol) = self.index().symbols.get(&name) {
            return Ok(symbol);
        }
        let source = self.source;
        let Some(module) = self.module_mut() else {
            return position.fail(format!("`@{}` is not defined", name.show()));
        };
        let (symbol, definition) = (Symbol(module.globals.len() as u32), Definition::Missing);
        let text = if let Name::Text(text) = &name { text.clone() } else { Text::default() };
        module.globals.push(Global {
            name: text,
            position,
            source,
            linkage: Linkage::External,
            space: 0,
            ty: Type::VOID,
            definition,
        });
        self.index_mut().map(|index| index.symbols.insert(name, symbol));
        Ok(symbol)
    }
}
