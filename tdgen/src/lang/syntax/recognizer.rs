//! The half of parsing that needs nothing from the evaluator, and so runs ahead of it: lexing, matching the grammar
//! and recovering from errors.

use pest::Parser as _;

use super::grammar::{Grammar, Rule};
use super::outline::{self, Match};
use super::token::{Token, starts_definition};
use super::{Preprocessor, Syntax, errors};
use crate::Diagnostic;
use crate::lang::limits::{ERRORS, NESTING};
use crate::lang::source::{File, Sources};
use crate::lang::symbol::{Symbols, Words};

/// Enough tokens to spread pest's cost per call, and few enough for its output to stay in the cache.
const BATCH_TOKENS: usize = 1024;

/// The next few clauses.
#[derive(Default)]
pub struct Batch {
    /// Their symbols are the recognizer's own.
    pub tokens: Vec<Token>,
    pub clauses: Vec<Match>,
    /// The first token that an error may have garbled.
    pub sound_until: usize,
    pub errors: Vec<Diagnostic>,
    pub new_files: Vec<File>,
    pub new_words: Words,
    pub is_last: bool,
}

pub struct Recognizer<'a> {
    pub preprocessor: Preprocessor<'a>,
    pub sources: Sources,
    symbols: Symbols,
    pub(super) tokens: Vec<Token>,
    /// One letter for each of `tokens`.
    pub(super) letters: String,
    bracket_depth: usize,
    done: bool,
    /// It leaves out just what is faulty. Otherwise it yields no clauses after the first error, and only looks for more.
    is_tolerant: bool,
    earlier_errors: usize,
}

impl<'a> Recognizer<'a> {
    pub fn new(preprocessor: Preprocessor<'a>, sources: Sources, is_tolerant: bool) -> Self {
        Self {
            preprocessor,
            sources,
            symbols: super::symbols(),
            tokens: Vec::new(),
            letters: String::new(),
            bracket_depth: 0,
            done: false,
            is_tolerant,
            earlier_errors: 0,
        }
    }

    pub fn batch(&mut self) -> Option<Batch> {
        if self.done || self.earlier_errors >= ERRORS {
            return None;
        }
        let (known_files, known_symbols) = (self.sources.files().len(), self.symbols.count());
        let lexer_errors = self.read_batch();
        let mut batch = Batch { clauses: Vec::with_capacity(BATCH_TOKENS), ..Batch::default() };
        let mut start = 0;
        while start < self.batch_end() && self.earlier_errors + batch.errors.len() < ERRORS {
            start = self.match_clauses(start, &mut batch);
            if start < self.batch_end() {
                start = self.recover(start, !lexer_errors.is_empty(), &mut batch.errors);
            }
        }
        if self.is_tolerant && !lexer_errors.is_empty() {
            // They may come only from the tokens that were lost.
            batch.errors.clear();
            batch.sound_until = 0;
        }
        batch.errors.extend(lexer_errors);
        self.earlier_errors += batch.errors.len();
        let end = self.batch_end();
        self.letters.drain(..end);
        Some(Batch {
            tokens: self.tokens.drain(..end).collect(),
            new_files: self.sources.files()[known_files..].to_vec(),
            new_words: self.symbols.words_from(known_symbols),
            is_last: self.done,
            ..batch
        })
    }

    /// Unless the input has ended, the last token begins the next batch.
    fn batch_end(&self) -> usize {
        self.tokens.len() - usize::from(!self.done)
    }

    fn read_batch(&mut self) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        while let Err(error) = self.read_tokens() {
            errors.push(*error);
            if !self.is_tolerant || self.bracket_depth == NESTING.most || errors.len() == ERRORS {
                self.done = true;
                break;
            }
            self.preprocessor.skip_fault();
        }
        errors
    }

    fn read_tokens(&mut self) -> Syntax<()> {
        while let Some(token) = self.preprocessor.next(&mut self.sources, &mut self.symbols)? {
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

    /// Matches as many clauses as it can, and returns the token where it stopped.
    fn match_clauses(&self, start: usize, batch: &mut Batch) -> usize {
        let is_sound = self.earlier_errors == 0 && batch.errors.is_empty();
        let mut end = start;
        for pair in Grammar::parse(Rule::clauses, &self.letters[start..self.batch_end()]).into_iter().flatten() {
            end = start + pair.as_span().end();
            if is_sound || self.is_tolerant {
                outline::flatten(pair, start, &mut batch.clauses);
            }
        }
        if is_sound {
            batch.sound_until = end;
        }
        end
    }

    /// Reports the faulty clause at `start`, and returns where to go on.
    fn recover(&mut self, start: usize, cut_short: bool, errors: &mut Vec<Diagnostic>) -> usize {
        let mut fault = start;
        if let Err(failure) = Grammar::parse(Rule::one_clause, &self.letters[start..]) {
            let (diagnostic, at) = errors::explain(&failure, &self.tokens[start..], &self.sources);
            fault += at;
            // Running into the place where the lexer gave up is no second error.
            if !(cut_short && fault == self.tokens.len()) {
                errors.push(diagnostic);
            }
        }
        if self.is_tolerant && self.drop_faulty_item(start, fault).is_some() {
            return start;
        }
        let from = fault.max(start + 1);
        self.letters.bytes().skip(from).position(starts_definition).map_or(self.tokens.len(), |at| from + at)
    }
}
