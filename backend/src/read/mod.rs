//! Reads inputs into a module: first their symbols, and later each body or metadata node that is needed.

mod bitcode;
mod text;

use crate::diagnostic::{Diagnostic, Location, Position, Result, show};
use crate::ir::{Cfg, Constant, Definition, Function, Module, Node, NodeRef, Role, Source, Symbol, verify};
use crate::limits;

/// What a source's reader keeps for later.
pub enum Contents<'a> {
    Text(text::Index<'a>),
    Bitcode(Box<bitcode::Index<'a>>),
}

/// Tables that are reused from one body to the next.
#[derive(Default)]
pub struct Scratch<'a> {
    text: text::Scratch<'a>,
    bitcode: bitcode::Scratch<'a>,
}

/// What an input says of its target, which must be known before any type is.
#[derive(Default)]
pub struct Header {
    pub triple: String,
    pub layout: String,
}

pub fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

pub fn header(name: &str, bytes: &[u8]) -> std::result::Result<Header, Diagnostic> {
    let bytes = without_byte_order_mark(bytes);
    let header = if bitcode::is_bitcode(bytes) { bitcode::header(bytes) } else { text::header(bytes) };
    header.map_err(|fault| diagnose(name, bytes, fault.0.0.0 as usize, None, fault.0.1))
}

/// Bitcode has no lines, so there the message says where it applies.
pub fn diagnose(name: &str, bytes: &[u8], offset: usize, function: Option<&[u8]>, message: String) -> Diagnostic {
    let file = Some(name.into());
    if !bitcode::is_bitcode(bytes) {
        return Diagnostic { message, file, location: Some(Location::in_text(bytes, offset)) };
    }
    let function = function.map_or(String::new(), |name| format!("in `@{}`, ", show(name)));
    Diagnostic { message: format!("{message} ({function}at byte {offset})"), file, location: None }
}

impl Contents<'_> {
    /// The function that has this position, where lines cannot tell.
    pub fn function_at(&self, position: Position) -> Option<Symbol> {
        if let Contents::Bitcode(index) = self { index.function_at(position) } else { None }
    }
}

/// Adds an input's symbols to the module, and links them to those that it has.
pub fn add_source<'a>(module: &mut Module<'a>, name: &'a str, bytes: &'a [u8], role: Role) -> Result<()> {
    let bytes = without_byte_order_mark(bytes);
    let start = module.sources.last().map_or(0, |last| last.start.0 as usize + last.bytes.len() + 1);
    let contents = Contents::Text(text::Index::default());
    module.sources.push(Source { name, bytes, start: Position(start as u32), role, contents });
    if start + bytes.len() > limits::INPUT_BYTES || module.sources.len() > u16::MAX.into() {
        return Position(start as u32).fail("the inputs must be under 2 GiB together, and fewer than 65,536");
    }
    let first = Symbol(module.globals.len() as u32);
    if bitcode::is_bitcode(bytes) { bitcode::scan(module) } else { text::scan(module) }?;
    module.link(first)?;
    check_aliases(module, first)
}

/// Following an alias must end, and soon.
fn check_aliases(module: &Module, first: Symbol) -> Result<()> {
    fn ends(module: &Module, constant: &Constant, budget: &mut u32) {
        constant.for_each_symbol(&mut |symbol| {
            *budget = budget.saturating_sub(1);
            if let (Definition::Alias(aliasee), 1..) = (&module[module.linked(symbol)].definition, *budget) {
                ends(module, aliasee, budget);
            }
        });
    }
    for symbol in module
        .symbols()
        .skip(first.0 as usize)
        .filter(|&symbol| matches!(module[symbol].definition, Definition::Alias(_)))
    {
        // One is spent on what the chain ends in, and one must be left.
        let mut budget = limits::ALIAS_CHAIN + 2;
        ends(module, &Constant::Symbol(symbol), &mut budget);
        if budget == 0 {
            let (name, most) = (show(&module[symbol].name), limits::ALIAS_CHAIN);
            return module[symbol]
                .position
                .fail(format!("the alias `@{name}` leads to itself, or through {most} others"));
        }
    }
    Ok(())
}

/// Reads and verifies a body, and leaves its control flow in `cfg`.
pub fn body<'a>(
    module: &Module<'a>,
    symbol: Symbol,
    scratch: &mut Scratch<'a>,
    function: &mut Function,
    cfg: &mut Cfg,
) -> Result<()> {
    match &module.sources[module[symbol].source as usize].contents {
        Contents::Text(_) => text::body(module, symbol, &mut scratch.text, function)?,
        Contents::Bitcode(_) => bitcode::body(module, symbol, &mut scratch.bitcode, function)?,
    }
    cfg.compute(function);
    verify(function, cfg)
}

pub fn node<'a>(module: &Module<'a>, node: NodeRef) -> Result<Node<'a>> {
    match &module.sources[node.source as usize].contents {
        Contents::Text(_) => text::node(module, node),
        Contents::Bitcode(_) => bitcode::node(module, node),
    }
}

/// How a body refers to something outside itself.
#[derive(Clone, Copy)]
pub enum Mention {
    Call(Symbol),
    Address(Symbol),
    /// Through a pointer, or in inline assembly.
    UnknownCall,
}

/// Lists what a body refers to. It does not read the instructions, so they may be those of any target.
pub fn mentions(module: &Module, symbol: Symbol, visit: &mut dyn FnMut(Mention)) -> Result<()> {
    match &module.sources[module[symbol].source as usize].contents {
        Contents::Text(_) => text::mentions(module, symbol, visit),
        Contents::Bitcode(_) => bitcode::mentions(module, symbol, visit),
    }
}

/// Gives a defined function the metadata and parameter names that the scan of bitcode reads only for kernels.
pub fn complete_header(module: &mut Module, symbol: Symbol) -> Result<()> {
    match &module.sources[module[symbol].source as usize].contents {
        Contents::Text(_) => Ok(()),
        Contents::Bitcode(_) => bitcode::complete(module, symbol),
    }
}
