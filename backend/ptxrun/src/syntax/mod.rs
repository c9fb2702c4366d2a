//! PTX text to a tree.

mod cursor;
mod declarations;
mod expressions;
mod lexer;
mod sections;
mod statements;

use crate::code::Layout;
use crate::error::Result;
use crate::memory::Space;
use crate::types::Type;

pub fn parse(text: &str) -> Result<Source<'_>> {
    let mut cursor = cursor::Cursor::new(lexer::tokenize(text)?);
    cursor.source().map_err(|error| error.at(cursor.line()))
}

#[derive(Default)]
pub struct Source<'a> {
    pub address_bits: u32,
    /// The 90 of `sm_90a`.
    pub processor: u32,
    pub variables: Vec<Variable<'a>>,
    pub functions: Vec<Function<'a>>,
    pub aliases: Vec<Alias<'a>>,
    /// The number and path of each.
    pub files: Vec<(u32, &'a str)>,
    pub sections: Vec<(&'a str, Vec<Datum<'a>>)>,
}

/// Some bytes of a section: a number, which may be an offset from a label, a variable or a section.
pub struct Datum<'a> {
    pub size: usize,
    pub symbol: Option<&'a str>,
    pub number: i64,
}

pub struct Alias<'a> {
    pub line: u32,
    pub name: &'a str,
    pub target: &'a str,
}

pub struct Function<'a> {
    pub line: u32,
    pub name: &'a str,
    pub is_kernel: bool,
    pub signature: Signature<'a>,
    pub required_block: Option<[u32; 3]>,
    pub largest_block: Option<[u32; 3]>,
    pub body: Option<Vec<Statement<'a>>>,
}

#[derive(Default)]
pub struct Signature<'a> {
    pub results: Vec<Variable<'a>>,
    pub parameters: Vec<Variable<'a>>,
}

pub struct Variable<'a> {
    pub line: u32,
    pub name: &'a str,
    /// None for a register.
    pub space: Option<Space>,
    pub is_extern: bool,
    /// The space that `.ptr` names.
    pub pointee: Option<Space>,
    pub ty: Type,
    pub vector_length: u32,
    pub layout: Layout,
    /// The `n` of `%r<n>`.
    pub numbered: Option<u64>,
    /// Elements by index. The rest are zero.
    pub initializer: Vec<(u64, Initial<'a>)>,
}

pub struct Initial<'a> {
    pub symbol: Option<&'a str>,
    pub is_generic: bool,
    /// The whole value, or an offset from the symbol.
    pub literal: Literal,
    /// Selects the bits that the element holds.
    pub mask: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Integer(i64),
    Single(u32),
    Double(u64),
}

pub enum Statement<'a> {
    Label {
        line: u32,
        name: &'a str,
    },
    /// The number of a source file, and a line of that.
    Location((u32, u32)),
    Variable(Variable<'a>),
    Instruction(Instruction<'a>),
    Block(Vec<Statement<'a>>),
    Prototype(&'a str, Signature<'a>),
    BranchTargets(&'a str, Vec<&'a str>),
    CallTargets(&'a str),
}

pub struct Instruction<'a> {
    pub line: u32,
    pub guard: Option<Operand<'a>>,
    pub opcode: &'a str,
    pub modifiers: Vec<&'a str>,
    pub operands: Vec<Operand<'a>>,
}

pub enum Operand<'a> {
    Name(&'a str),
    /// `%tid.x`
    Member(&'a str, &'a str),
    /// `table+8`
    Offset(&'a str, i64),
    /// `!%p`
    Not(&'a str),
    Literal(Literal),
    /// `%p|%q`
    Pair(Box<[Operand<'a>; 2]>),
    /// `{a, b}`
    Vector(Vec<Operand<'a>>),
    /// `(a, b)`, in a call
    List(Vec<Operand<'a>>),
    /// `[a]`, or `[a, b]` for a texture or a tensor
    Address(Vec<Operand<'a>>),
}
