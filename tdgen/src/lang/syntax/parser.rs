//! The half of parsing that runs beside the evaluator: it turns the recognizer's batches into statements.

use bumpalo::Bump;
use rustc_hash::FxHashSet;

use super::ast::Statement;
use super::blocks::Blocks;
use super::outline::Node;
use super::recognizer::Batch;
use super::token::{KEYWORDS, Token, TokenKind};
use super::{Syntax, tree};
use crate::Diagnostic;
use crate::lang::source::{Sources, Span};
use crate::lang::symbol::{Symbol, Symbols};

pub struct Parser {
    /// Every token so far, if they are to be kept.
    pub kept: Option<Vec<Token>>,
    pub errors: Vec<Diagnostic>,
    /// As [`Preprocessor`](super::Preprocessor) has them at the end.
    pub links: Vec<(Span, u32)>,
    pub tested_macros: FxHashSet<String>,
    blocks: Blocks,
    /// The evaluator's symbol for each of the recognizer's that is no keyword.
    symbols: Vec<Symbol>,
    is_tolerant: bool,
}

impl Parser {
    pub fn new(keeps_tokens: bool, is_tolerant: bool) -> Self {
        Self {
            kept: keeps_tokens.then(Vec::new),
            errors: Vec::new(),
            links: Vec::new(),
            tested_macros: FxHashSet::default(),
            blocks: Blocks::default(),
            symbols: Vec::new(),
            is_tolerant,
        }
    }

    pub fn statements<'t>(
        &mut self,
        mut batch: Batch,
        arena: &'t Bump,
        sources: &mut Sources,
        symbols: &mut Symbols,
    ) -> Vec<Statement<'t>> {
        sources.extend(batch.new_files);
        self.symbols.extend(batch.new_words.iter().map(|word| symbols.intern(word)));
        batch.tokens.iter_mut().for_each(|token| self.translate(token));

        let mut builder = tree::Builder { arena, tokens: &batch.tokens, symbols };
        let (mut clauses, mut statements) = (batch.clauses.as_slice(), Vec::new());
        while let Some(clause) = Node::take(&mut clauses).filter(|_| self.yields_statements()) {
            let is_sound = clause.first < batch.sound_until;
            let outcome = self.blocks.accept(builder.clause(clause), &mut statements);
            if is_sound {
                self.note_block_error(outcome);
            }
        }
        self.errors.extend(batch.errors);
        if batch.is_last {
            let mut closing = Vec::new();
            let outcome = self.blocks.finish(&mut closing);
            self.note_block_error(outcome);
            statements.extend(closing.into_iter().filter(|_| self.yields_statements()));
        }
        if let Some(kept) = &mut self.kept {
            kept.extend(batch.tokens);
        }
        statements
    }

    fn translate(&self, token: &mut Token) {
        if let TokenKind::Name(symbol) | TokenKind::String(symbol) | TokenKind::Code(symbol) | TokenKind::Tag(symbol) =
            &mut token.kind
            && let Some(index) = symbol.index().checked_sub(KEYWORDS.len())
        {
            *symbol = self.symbols[index];
        }
    }

    fn yields_statements(&self) -> bool {
        self.is_tolerant || self.errors.is_empty()
    }

    /// After another error, a head or an end may have been lost.
    fn note_block_error(&mut self, outcome: Syntax<()>) {
        self.errors.extend(outcome.err().filter(|_| self.errors.is_empty()).map(|error| *error));
    }
}
