//! A position in the tokens, and the moves that the parsers share.

use super::Literal;
use super::lexer::Token;
use crate::error::{Error, Result, invalid};

const NESTING_LIMIT: u32 = 100;

pub struct Cursor<'a> {
    tokens: Vec<(Token<'a>, u32)>,
    position: usize,
    depth: u32,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: Vec<(Token<'a>, u32)>) -> Self {
        Cursor { tokens, position: 0, depth: 0 }
    }

    pub fn line(&self) -> u32 {
        self.tokens[self.position].1
    }

    pub fn peek(&self) -> Token<'a> {
        self.tokens[self.position].0
    }

    pub fn peek_second(&self) -> Token<'a> {
        self.tokens.get(self.position + 1).map_or(Token::End, |&(token, _)| token)
    }

    pub fn advance(&mut self) {
        self.position += usize::from(self.peek() != Token::End);
    }

    fn eat_token(&mut self, token: Token) -> bool {
        let found = self.peek() == token;
        self.position += usize::from(found);
        found
    }

    pub fn eat(&mut self, punctuation: &str) -> bool {
        self.eat_token(Token::Punctuation(punctuation))
    }

    pub fn eat_dotted(&mut self, directive: &str) -> bool {
        self.eat_token(Token::Dotted(directive))
    }

    pub fn dotted(&mut self) -> Option<&'a str> {
        let Token::Dotted(word) = self.peek() else { return None };
        self.advance();
        Some(word)
    }

    pub fn expected(&self, wanted: &str) -> Error {
        let found = match self.peek() {
            Token::Name(text) | Token::Punctuation(text) => format!("`{text}`"),
            Token::Dotted(text) => format!("`.{text}`"),
            Token::Literal(_) => "a number".into(),
            Token::String(_) => "a string".into(),
            Token::End => "the end of the file".into(),
        };
        Error::invalid(format!("expected {wanted}, found {found}"))
    }

    pub fn expect(&mut self, punctuation: &str) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected(&format!("`{punctuation}`"))) }
    }

    pub fn name(&mut self) -> Result<&'a str> {
        let Token::Name(name) = self.peek() else { return Err(self.expected("a name")) };
        self.advance();
        Ok(name)
    }

    pub fn count(&mut self) -> Result<u64> {
        let Token::Literal(Literal::Integer(count @ 0..)) = self.peek() else { return Err(self.expected("a count")) };
        self.advance();
        Ok(count as u64)
    }

    /// One or more items with commas between them.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items with commas between them, and then `close`.
    pub fn list_until<T>(&mut self, close: &str, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.eat(close) {
            return Ok(Vec::new());
        }
        let items = self.nested(|cursor| cursor.separated(item))?;
        self.expect(close)?;
        Ok(items)
    }

    /// Bounds recursion, so that no input overflows the stack.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == NESTING_LIMIT {
            invalid!("nested more than {NESTING_LIMIT} deep");
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub fn skip_line(&mut self) {
        let line = self.line();
        while self.line() == line && self.peek() != Token::End {
            self.advance();
        }
    }

    pub fn skip_past(&mut self, punctuation: &str) -> Result<()> {
        while ![Token::Punctuation(punctuation), Token::End].contains(&self.peek()) {
            self.advance();
        }
        self.expect(punctuation)
    }
}
