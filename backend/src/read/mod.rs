//! Reads inputs into a module: first their symbols, and later each body or metadata node that is needed.

mod annotations;
mod bitcode;
mod builder;
mod text;

use std::ops::{Deref, DerefMut};

pub use annotations::{apply_annotations, nvvm_ir_version};
use tdgen_rules::Traits;

use crate::ir::{
    Cfg, DataLayout, Function, Module, Node, NodeRef, Source, SourceKind, Symbol, tidy_control_flow, verify_input,
};
use crate::support::diagnostic::{Diagnostic, Fault, Location, Position, Result, show};
use crate::support::limits;
use crate::target::Target;

const PTX_KERNEL: u64 = 71;
/// The numbers of `ptx_kernel`, `spir_kernel` and `amdgpu_kernel`.
const KERNEL_CONVENTIONS: [u64; 3] = [PTX_KERNEL, 76, 91];

/// What both readers say of the things that the target lacks.
mod lacks {
    pub const BRANCHING_CALLS: &str = "the target has `callbr` only for inline assembly";
    pub const INDIRECT_BRANCHES: &str = "the target does not support `indirectbr`";
    pub const BLOCK_ADDRESSES: &str = "the target cannot take the address of a block";
    pub const INDIRECT_FUNCTIONS: &str = "the target has no `ifunc`";
    pub const SIGNED_POINTERS: &str = "the target has no `ptrauth`";
    pub const FORWARDING: &str = "the target cannot forward variable arguments with `musttail`";
}

/// A module, and what is needed to read the bodies and metadata that it has only located.
pub struct LazyModule<'a> {
    module: Module<'a>,
    /// For each source.
    contents: Vec<Contents<'a>>,
    /// Bodies keep their debug records, and nodes all their fields. It must be settled before any body is read.
    pub describes_variables: bool,
}

impl<'a> Deref for LazyModule<'a> {
    type Target = Module<'a>;
    #[inline]
    fn deref(&self) -> &Module<'a> {
        &self.module
    }
}

impl DerefMut for LazyModule<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.module
    }
}

impl LazyModule<'_> {
    pub fn new(target: &'static Target, layout: DataLayout) -> Self {
        LazyModule { module: Module::new(target, layout), contents: Vec::new(), describes_variables: false }
    }

    pub fn diagnose(&self, fault: Fault) -> Diagnostic {
        let (position, message) = *fault.0;
        let index = self.sources.partition_point(|source| source.start <= position).saturating_sub(1);
        let (source, function) = (&self.sources[index], self.contents[index].function_at(position));
        let offset = (position.0 - source.start.0) as usize;
        diagnose(source.name, source.bytes, offset, function.map(|symbol| &*self[symbol].name), message)
    }
}

/// What a source's reader keeps for later.
enum Contents<'a> {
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
    /// Where the layout is given, in text.
    pub layout_offset: usize,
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
    fn function_at(&self, position: Position) -> Option<Symbol> {
        if let Contents::Bitcode(index) = self { index.function_at(position) } else { None }
    }
}

/// Adds an input's symbols to the module, and links them to those that it has.
pub fn add_source<'a>(module: &mut LazyModule<'a>, name: &'a str, bytes: &'a [u8], kind: SourceKind) -> Result<()> {
    let bytes = without_byte_order_mark(bytes);
    let start = module.sources.last().map_or(0, |last| last.start.0 as usize + last.bytes.len() + 1);
    module.contents.push(Contents::Text(text::Index::default()));
    module.sources.push(Source { name, bytes, start: Position(start as u32), kind, other_layout: None });
    if start + bytes.len() > limits::INPUT_BYTES || module.sources.len() > u16::MAX.into() {
        return Position(start as u32).fail("the inputs must be under 2 GiB together, and fewer than 65,536");
    }
    let first = Symbol(module.globals.len() as u32);
    if bitcode::is_bitcode(bytes) { bitcode::scan(module) } else { text::scan(module) }?;
    module.link(first)
}

/// The scope that `syncscope("name")` gives.
fn scope_named(target: &Target, name: &[u8], position: Position) -> Result<Traits> {
    match target.scopes.iter().find(|scope| scope.spelling.as_bytes() == name) {
        Some(scope) => Ok(scope.value),
        None => position.fail(format!("the target has no scope \"{}\"", show(name))),
    }
}

/// Reads and verifies a body, drops the blocks that nothing reaches, and leaves its control flow in `cfg`.
pub fn body<'a>(
    module: &LazyModule<'a>,
    symbol: Symbol,
    scratch: &mut Scratch<'a>,
    function: &mut Function,
    cfg: &mut Cfg,
) -> Result<()> {
    match &module.contents[module[symbol].source as usize] {
        Contents::Text(_) => text::body(module, symbol, &mut scratch.text, function)?,
        Contents::Bitcode(_) => bitcode::body(module, symbol, &mut scratch.bitcode, function)?,
    }
    cfg.compute(function);
    verify_input(function, cfg)?;
    if cfg.order.len() != function.layout.len() {
        tidy_control_flow(function, cfg);
    }
    Ok(())
}

pub fn node<'a>(module: &LazyModule<'a>, node: NodeRef) -> Result<Node<'a>> {
    match &module.contents[node.source as usize] {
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
pub fn mentions(module: &LazyModule, symbol: Symbol, visit: &mut dyn FnMut(Mention)) -> Result<()> {
    match &module.contents[module[symbol].source as usize] {
        Contents::Text(_) => text::mentions(module, symbol, visit),
        Contents::Bitcode(_) => bitcode::mentions(module, symbol, visit),
    }
}

/// Gives a defined function the metadata and parameter names that the scan of bitcode reads only for kernels.
pub fn complete_header(module: &mut LazyModule, symbol: Symbol) -> Result<()> {
    match &module.contents[module[symbol].source as usize] {
        Contents::Text(_) => Ok(()),
        Contents::Bitcode(_) => bitcode::complete(module, symbol),
    }
}
