//! Text to statements: lexer, preprocessor, pest grammar, syntax tree.

pub mod ast;
mod blocks;
mod errors;
mod lexer;
mod operator;
mod outline;
mod parser;
mod preprocessor;
mod recognizer;
mod repair;
mod token;
mod tree;

pub use self::lexer::is_macro_name;
#[cfg(feature = "lsp")]
pub use self::lexer::{Lexeme, Lexer};
pub use self::operator::Op;
pub use self::parser::Parser;
pub use self::preprocessor::{Preprocessor, read_file, read_source};
pub use self::recognizer::Recognizer;
pub use self::token::{KEYWORDS, Token, TokenKind};

use self::grammar::Rule;
use super::source::Span;
use super::symbol::Symbols;
use crate::Diagnostic;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "lang/syntax/grammar.pest"]
    pub struct Grammar;
}

type Syntax<T> = Result<T, Box<Diagnostic>>;

fn error(message: impl Into<String>, span: Span) -> Diagnostic {
    Diagnostic::error(message).label(span.location(), "")
}

/// Whether a def of this name can be written without quotes.
pub fn is_plain_name(name: &str) -> bool {
    is_macro_name(name) && KEYWORDS.iter().all(|(keyword, _)| *keyword != name)
}

/// The symbol table that the lexer needs.
pub fn symbols() -> Symbols {
    Symbols::starting_with(KEYWORDS.map(|(keyword, _)| keyword))
}
