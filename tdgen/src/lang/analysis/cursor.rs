//! Where a cursor is, from the tokens before it. The statement that is being typed seldom parses.

use std::path::PathBuf;
use std::sync::Arc;

use crate::lang::source::Sources;
use crate::lang::syntax::{self, Lexeme, Lexer};

/// A token's letter in the grammar, and its text.
pub type Word<'t> = (u8, &'t str);

pub struct Cursor<'t> {
    /// The part of a name that has been typed.
    pub prefix: &'t str,
    /// The text before that.
    pub before: &'t str,
    pub is_in_string: bool,
    /// The tokens of the statements that are open, without what has ended in their bodies but for declarations.
    pub words: Vec<Word<'t>>,
    /// The places in `words` of the brackets that are open.
    pub brackets: Vec<usize>,
    /// Where the innermost statement or item starts in `words`.
    pub statement: usize,
}

/// Keywords that stand only at the start of a statement or item.
const STARTERS: &[u8] = b"ACDMZYVPFQLU";

impl<'t> Cursor<'t> {
    /// `text` ends at the cursor. There is none in a comment.
    pub fn new(text: &'t str) -> Option<Cursor<'t>> {
        let before = text.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
        let (words, brackets) = Default::default();
        let mut cursor =
            Cursor { prefix: &text[before.len()..], before, is_in_string: false, words, brackets, statement: 0 };
        let (mut sources, mut symbols, mut end) = (Sources::default(), syntax::symbols(), 0);
        let mut lexer = Lexer::new(sources.add(PathBuf::new(), Arc::new(before.into()), false, None));
        loop {
            match lexer.next(&mut symbols) {
                Ok(Lexeme::End) => return (!before[end..].rsplit('\n').next()?.contains("//")).then_some(cursor),
                Ok(Lexeme::Token(token)) => {
                    end = token.span.end as usize;
                    cursor.push((token.kind.letter(), &before[token.span.start as usize..end]));
                }
                Ok(Lexeme::Directive(..)) => lexer.skip_line(),
                Err(error) => {
                    let rest = &before[error.labels[0].0.span.start as usize..];
                    if rest.starts_with("/*") {
                        return None;
                    }
                    if rest.starts_with("[{") || !rest.contains('\n') {
                        return Some(Cursor { is_in_string: rest.starts_with(['"', '[']), ..cursor });
                    }
                    lexer.skip_line();
                }
            }
        }
    }

    fn push(&mut self, word: Word<'t>) {
        let is_body = |cursor: &Self, bracket: usize| cursor.words[bracket].0 == b'{' && bracket < cursor.statement;
        if STARTERS.contains(&word.0) || word.0 == b';' {
            // A statement that was left unfinished has no bearing on the next.
            while self.brackets.last().is_some_and(|&bracket| !is_body(self, bracket)) {
                self.brackets.pop();
            }
        }
        match word.0 {
            b';' => return self.end_statement(),
            b'}' if self
                .brackets
                .iter()
                .rfind(|&&at| self.words[at].0 == b'{')
                .is_some_and(|&at| is_body(self, at)) =>
            {
                while let Some(bracket) = self.brackets.pop() {
                    if is_body(self, bracket) {
                        self.statement = self.start_of_head(bracket);
                        self.words.truncate(bracket);
                        return self.end_statement();
                    }
                }
            }
            b'{' if self.opens_body() => {
                self.brackets.push(self.words.len());
                self.statement = self.words.len() + 1;
            }
            b'{' | b'(' | b'[' | b'<' => self.brackets.push(self.words.len()),
            b'}' | b')' | b']' | b'>' => _ = self.brackets.pop_if(|&mut bracket| bracket >= self.statement),
            letter if STARTERS.contains(&letter) => self.statement = self.words.len(),
            _ => {}
        }
        self.words.push(word);
    }

    /// Whether a `{` here would start a body or block, and not bits.
    fn opens_body(&self) -> bool {
        let own = &self.words[self.statement..];
        self.brackets.last().is_none_or(|&bracket| bracket < self.statement)
            && (matches!(own.first(), Some((b'C' | b'D' | b'U' | b'Z', _)))
                || matches!(self.words.last(), Some((b'N' | b'T' | b'E', _))))
    }

    /// Of the statement that has the body which starts at this bracket.
    pub fn start_of_head(&self, bracket: usize) -> usize {
        self.words[..bracket].iter().rposition(|word| STARTERS.contains(&word.0)).unwrap_or(0)
    }

    /// Keeps its declaration, if it is one that the rest of the body sees.
    fn end_statement(&mut self) {
        let own = &self.words[self.statement..];
        let is_seen =
            !self.brackets.is_empty() && own.first().is_some_and(|word| word.0 == b'V' || !STARTERS.contains(&word.0));
        let length = own.iter().position(|word| word.0 == b'=').unwrap_or(own.len());
        self.words.truncate(if self.brackets.is_empty() { 0 } else { self.statement + usize::from(is_seen) * length });
        self.words.push((b';', ";"));
        self.statement = self.words.len();
    }

    pub fn own_words(&self) -> &[Word<'t>] {
        &self.words[self.statement..]
    }

    /// The innermost bracket, if it is in the statement itself.
    pub fn own_bracket(&self) -> Option<usize> {
        self.brackets.last().copied().filter(|&bracket| bracket >= self.statement)
    }

    /// The head of the class or def whose body the cursor is in.
    pub fn record_head(&self) -> &[Word<'t>] {
        let body = self.brackets.iter().copied().rfind(|&bracket| bracket < self.statement);
        let head = body.map_or(&[][..], |bracket| &self.words[self.start_of_head(bracket)..bracket]);
        if matches!(head.first(), Some((b'C' | b'D', _))) { head } else { &[] }
    }

    /// The template arguments, fields and variables that the open statements declare, each after its type or keyword.
    pub fn declarations(&self) -> impl DoubleEndedIterator<Item = (Word<'t>, &'t str)> {
        let declares = |pair: &&[Word]| pair[1].0 == b'a' && b"aBIKGS>VF".contains(&pair[0].0);
        self.words.windows(2).filter(declares).map(|pair| (pair[0], pair[1].1))
    }
}

/// The words that are in no brackets, with the brackets that enclose the others.
pub fn outer_words<'w, 't>(words: &'w [Word<'t>]) -> impl Iterator<Item = Word<'t>> + 'w {
    let mut depth = 0usize;
    words.iter().copied().filter(move |(letter, _)| {
        depth = depth.saturating_sub(b")]}>".contains(letter).into());
        let is_outer = depth == 0;
        depth += usize::from(b"([{<".contains(letter));
        is_outer
    })
}
