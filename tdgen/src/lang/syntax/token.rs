//! Tokens, and the letter by which `grammar.pest` knows each.

use super::Op;
use crate::lang::source::Span;
use crate::lang::symbol::Symbol;

/// These are the first symbols interned, so a name's index tells whether it is one.
pub const KEYWORDS: [(&str, u8); 26] = [
    ("assert", b'A'),
    ("bit", b'B'),
    ("bits", b'W'),
    ("class", b'C'),
    ("code", b'K'),
    ("dag", b'G'),
    ("def", b'D'),
    ("defm", b'M'),
    ("defset", b'Z'),
    ("deftype", b'Y'),
    ("defvar", b'V'),
    ("dump", b'P'),
    ("else", b'E'),
    ("false", b'0'),
    ("field", b'J'),
    ("foreach", b'F'),
    ("if", b'Q'),
    ("in", b'N'),
    ("include", INCLUDE),
    ("int", b'I'),
    ("let", b'L'),
    ("list", b'O'),
    ("multiclass", b'U'),
    ("string", b'S'),
    ("then", b'T'),
    ("true", b'1'),
];

pub const INCLUDE: u8 = b'H';
pub const ELLIPSIS: u8 = b'~';

/// Whether this is `class`, `def`, `defm` or `multiclass`, which never stand inside a clause.
pub fn starts_definition(letter: u8) -> bool {
    matches!(letter, b'C' | b'D' | b'M' | b'U')
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Name(Symbol),
    Int(i64),
    Binary {
        value: i64,
        width: u32,
    },
    String(Symbol),
    Code(Symbol),
    /// `$name`
    Tag(Symbol),
    Operator(Op),
    /// A keyword or punctuation, by its letter.
    Fixed(u8),
}

impl TokenKind {
    pub fn letter(self) -> u8 {
        match self {
            TokenKind::Name(_) => b'a',
            TokenKind::Int(_) => b'n',
            TokenKind::Binary { .. } => b'b',
            TokenKind::String(_) => b's',
            TokenKind::Code(_) => b'c',
            TokenKind::Tag(_) => b'$',
            TokenKind::Operator(Op::Cond) => b'q',
            TokenKind::Operator(_) => b'!',
            TokenKind::Fixed(letter) => letter,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}
