//! Text to statements: lexer, preprocessor, pest grammar, syntax tree.

pub mod ast;
mod blocks;
mod errors;
mod lexer;
mod operator;
mod preprocessor;
mod repair;
mod token;
mod tree;

use bumpalo::Bump;
use pest::Parser as _;

pub use self::lexer::is_macro_name;
#[cfg(feature = "lsp")]
pub use self::lexer::{Lexeme, Lexer};
pub use self::operator::Op;
pub use self::preprocessor::{Preprocessor, read_file, read_source};
pub use self::token::{KEYWORDS, Token, TokenKind};

use self::ast::Statement;
use self::blocks::Blocks;
use self::grammar::{Grammar, Rule};
use self::token::starts_definition;
use super::limits::{ERRORS, NESTING};
use super::source::{Sources, Span};
use super::symbol::Symbols;
use crate::Diagnostic;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "lang/syntax/grammar.pest"]
    pub struct Grammar;
}

/// Enough tokens to spread pest's cost per call, and few enough for its output to stay in the cache.
const BATCH_TOKENS: usize = 1024;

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

pub struct Parser<'a> {
    pub preprocessor: Preprocessor<'a>,
    /// Every token so far, if they are to be kept.
    pub kept: Option<Vec<Token>>,
    blocks: Blocks,
    tokens: Vec<Token>,
    /// One letter for each of `tokens`.
    letters: String,
    bracket_depth: usize,
    done: bool,
    /// It leaves out just what is faulty. Otherwise it yields no statements after the first error, and only looks for more.
    pub is_tolerant: bool,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    pub fn new(preprocessor: Preprocessor<'a>, keeps_tokens: bool) -> Self {
        Self {
            preprocessor,
            kept: keeps_tokens.then(Vec::new),
            blocks: Blocks::default(),
            tokens: Vec::new(),
            letters: String::new(),
            bracket_depth: 0,
            done: false,
            is_tolerant: false,
            errors: Vec::new(),
        }
    }

    /// The next few statements, or `None` at the end.
    pub fn batch<'t>(
        &mut self,
        arena: &'t Bump,
        sources: &mut Sources,
        symbols: &mut Symbols,
    ) -> Option<Vec<Statement<'t>>> {
        if self.done || self.errors.len() >= ERRORS {
            return None;
        }
        let mut lexer_errors = Vec::new();
        while let Err(error) = self.read_tokens(sources, symbols) {
            lexer_errors.push(*error);
            if !self.is_tolerant || self.bracket_depth == NESTING.most || lexer_errors.len() == ERRORS {
                self.done = true;
                break;
            }
            self.preprocessor.skip_fault();
        }
        let (mut statements, mut start, earlier) = (Vec::new(), 0, self.errors.len());
        while start < self.batch_end() && self.errors.len() < ERRORS {
            start = self.parse_clauses(start..self.batch_end(), arena, symbols, &mut statements);
            if start < self.batch_end() {
                start = self.recover(start, sources, !lexer_errors.is_empty());
            }
        }
        if self.is_tolerant && !lexer_errors.is_empty() {
            // They may come only from the tokens that were lost.
            self.errors.truncate(earlier);
        }
        self.errors.extend(lexer_errors);
        if self.done {
            let mut closing = Vec::new();
            let outcome = self.blocks.finish(&mut closing);
            self.note_block_error(outcome);
            statements.extend(closing.into_iter().filter(|_| self.yields_statements()));
        }
        let end = self.batch_end();
        let parsed = self.tokens.drain(..end);
        if let Some(kept) = &mut self.kept {
            kept.extend(parsed);
        }
        self.letters.drain(..end);
        Some(statements)
    }

    /// Unless the input has ended, the last token begins the next batch.
    fn batch_end(&self) -> usize {
        self.tokens.len() - usize::from(!self.done)
    }

    fn yields_statements(&self) -> bool {
        self.is_tolerant || self.errors.is_empty()
    }

    /// After another error, a head or an end may have been lost.
    fn note_block_error(&mut self, outcome: Syntax<()>) {
        self.errors.extend(outcome.err().filter(|_| self.errors.is_empty()).map(|error| *error));
    }

    fn read_tokens(&mut self, sources: &mut Sources, symbols: &mut Symbols) -> Syntax<()> {
        while let Some(token) = self.preprocessor.next(sources, symbols)? {
            let letter = token.kind.letter();
            match letter {
                // pest recurses once for each bracket.
                b'(' | b'[' | b'{' | b'<' if self.bracket_depth == NESTING.most => {
                    return Err(NESTING.exceeded().label(token.span.location(), "").into());
                }
                b'(' | b'[' | b'{' | b'<' => self.bracket_depth += 1,
                b')' | b']' | b'}' | b'>' => self.bracket_depth = self.bracket_depth.saturating_sub(1),
                _ => {}
            }
            self.tokens.push(token);
            self.letters.push(char::from(letter));
            if self.tokens.len() > BATCH_TOKENS && starts_definition(letter) {
                return Ok(());
            }
        }
        self.done = true;
        Ok(())
    }

    /// Parses as many clauses as it can, and returns the token where it stopped.
    fn parse_clauses<'t>(
        &mut self,
        range: std::ops::Range<usize>,
        arena: &'t Bump,
        symbols: &mut Symbols,
        statements: &mut Vec<Statement<'t>>,
    ) -> usize {
        let mut builder = tree::Builder { arena, tokens: &self.tokens[range.clone()], symbols };
        let (mut parsed, mut outcome) = (0, Ok(()));
        for pair in Grammar::parse(Rule::clauses, &self.letters[range.clone()]).into_iter().flatten() {
            parsed = pair.as_span().end();
            if self.is_tolerant || self.errors.is_empty() && outcome.is_ok() {
                outcome = outcome.and(self.blocks.accept(builder.clause(pair), statements));
            }
        }
        self.note_block_error(outcome);
        range.start + parsed
    }

    /// Reports the faulty clause at `start`, and returns where to go on.
    fn recover(&mut self, start: usize, sources: &Sources, cut_short: bool) -> usize {
        let mut fault = start;
        if let Err(failure) = Grammar::parse(Rule::one_clause, &self.letters[start..]) {
            let (diagnostic, at) = errors::explain(&failure, &self.tokens[start..], sources);
            fault += at;
            // Running into the place where the lexer gave up is no second error.
            if !(cut_short && fault == self.tokens.len()) {
                self.errors.push(diagnostic);
            }
        }
        if self.is_tolerant && self.drop_faulty_item(start, fault).is_some() {
            return start;
        }
        let from = fault.max(start + 1);
        self.letters.bytes().skip(from).position(starts_definition).map_or(self.tokens.len(), |at| from + at)
    }
}
