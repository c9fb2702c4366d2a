//! The directives of debug information.

use super::cursor::Cursor;
use super::lexer::Token;
use super::{Datum, Literal};
use crate::error::Result;

impl<'a> Cursor<'a> {
    /// What follows `.file`: a number and a path, with its escapes as they are.
    pub fn file(&mut self) -> Result<(u32, &'a str)> {
        let (number, Token::String(path)) = (self.count()?, self.peek()) else { return Err(self.expected("a path")) };
        self.skip_line();
        Ok((number as u32, path))
    }

    /// What follows `.loc`: the number of a file, and a line.
    pub fn location(&mut self) -> Result<(u32, u32)> {
        let (own_line, place) = (self.line(), (self.count()? as u32, self.count()? as u32));
        if self.line() == own_line {
            self.skip_line();
        }
        Ok(place)
    }

    /// What follows `.section`. Its own labels are skipped, as only tables of names use them.
    pub fn section(&mut self) -> Result<(&'a str, Vec<Datum<'a>>)> {
        let (name, mut data) = (self.dotted().ok_or_else(|| self.expected("a section's name"))?, Vec::new());
        self.expect("{")?;
        while !self.eat("}") {
            match self
                .dotted()
                .and_then(|directive| ["b8", "b16", "b32", "b64"].iter().position(|size| *size == directive))
            {
                Some(power) => data.extend(self.separated(|cursor| cursor.datum(1 << power))?),
                None => self.name().and_then(|_| self.expect(":"))?,
            }
        }
        Ok((name, data))
    }

    fn datum(&mut self, size: usize) -> Result<Datum<'a>> {
        let (Token::Name(symbol) | Token::Dotted(symbol)) = self.peek() else {
            let Literal::Integer(number) = self.constant()? else { return Err(self.expected("an integer")) };
            return Ok(Datum { size, symbol: None, number });
        };
        self.advance();
        if let (Token::Punctuation("-"), Token::Name(_)) = (self.peek(), self.peek_second()) {
            (0..2).for_each(|_| self.advance());
        }
        Ok(Datum { size, symbol: Some(symbol), number: self.offset()?.unwrap_or(0) })
    }
}
