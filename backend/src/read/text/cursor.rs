//! Tokens, read straight from the bytes. The cursor always rests on the start of one.

use super::Name;
use crate::ir::Text;
use crate::support::diagnostic::{Position, Result, show};
use crate::support::search::first_of;

const WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || matches!(byte as u8, b'_' | b'.' | b'$' | b'-');
        byte += 1;
    }
    table
};

#[derive(Clone, Copy, Default)]
pub struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub offset: usize,
    start: u32,
    /// The offset of the last token that began a line.
    line_start: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], start: Position, offset: usize) -> Self {
        let mut cursor = Cursor { bytes, offset, start: start.0, line_start: 0 };
        cursor.advance(0);
        cursor
    }

    #[inline]
    pub fn position(&self) -> Position {
        Position(self.start + self.offset as u32)
    }

    #[cold]
    pub fn fail<T>(&self, message: impl Into<String>) -> Result<T> {
        self.position().fail(message)
    }

    #[cold]
    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let is_part = |byte: &&u8| WORD[**byte as usize] || !byte.is_ascii();
        let token = &self.rest()[..self.rest().len().min(1 + self.rest().iter().skip(1).take_while(is_part).count())];
        let found = if self.is_done() { "the end of the input".into() } else { format!("`{}`", show(token)) };
        self.fail(format!("expected {what}, found {found}"))
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.offset..).unwrap_or_default()
    }

    pub fn is_done(&self) -> bool {
        self.offset >= self.bytes.len()
    }

    pub fn starts_line(&self) -> bool {
        self.offset == self.line_start
    }

    /// Zero past the end.
    #[inline]
    pub fn peek_at(&self, ahead: usize) -> u8 {
        self.bytes.get(self.offset + ahead).copied().unwrap_or(0)
    }

    #[inline]
    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    /// Moves past a token of this length, and any space and comments after it.
    #[inline(always)]
    pub fn advance(&mut self, length: usize) {
        self.offset += length;
        self.offset += usize::from(self.peek() == b' ');
        if matches!(self.peek(), 0..=b' ' | b';' | b'/') {
            self.skip_space();
        }
    }

    /// Zero if no comment is next. One that is not closed takes the rest of the input.
    fn comment_length(&self) -> usize {
        match self.rest() {
            [b';', ..] => first_of([b'\n', b'\r'], self.rest()).unwrap_or(self.rest().len()),
            [b'/', b'*', rest @ ..] => memchr::memmem::find(rest, b"*/").map_or(rest.len() + 2, |length| length + 4),
            _ => 0,
        }
    }

    fn skip_space(&mut self) {
        let mut crossed_line = false;
        loop {
            match self.peek() {
                b' ' | b'\t' | b'\r' => self.offset += 1,
                b'\n' => (self.offset, crossed_line) = (self.offset + 1, true),
                b';' | b'/' => match self.comment_length() {
                    0 => break,
                    length => self.offset += length,
                },
                _ => break,
            }
        }
        if crossed_line {
            self.line_start = self.offset;
        }
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { self.expected_byte(byte) }
    }

    #[cold]
    fn expected_byte(&self, byte: u8) -> Result<()> {
        self.expected(&format!("`{}`", byte as char))
    }

    #[inline]
    pub fn word_at(&self, ahead: usize) -> &'a [u8] {
        let rest = self.bytes.get(self.offset + ahead..).unwrap_or_default();
        &rest[..rest.iter().position(|&byte| !WORD[byte as usize]).unwrap_or(rest.len())]
    }

    /// Empty if no word is next.
    #[inline]
    pub fn peek_word(&self) -> &'a [u8] {
        self.word_at(0)
    }

    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    #[inline]
    pub fn at_word(&self, word: &str) -> bool {
        self.rest().starts_with(word.as_bytes()) && !WORD[self.peek_at(word.len()) as usize]
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        if found {
            self.advance(word.len());
        }
        found
    }

    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    /// The value and length of up to 19 digits.
    #[inline]
    pub fn digits_at(&self, ahead: usize) -> (u64, usize) {
        let rest = self.bytes.get(self.offset + ahead..).unwrap_or_default();
        let digits = rest.iter().take(19).map_while(|byte| Some(byte.wrapping_sub(b'0')).filter(|&digit| digit < 10));
        digits.fold((0, 0), |(value, length), digit| (value * 10 + u64::from(digit), length + 1))
    }

    #[inline]
    pub fn ends_word_at(&self, ahead: usize) -> bool {
        !WORD[self.peek_at(ahead) as usize]
    }

    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        let (value, length) = self.digits_at(0);
        if length == 0 || self.peek_at(length).is_ascii_digit() {
            return self.expected("a number");
        }
        self.advance(length);
        Ok(value)
    }

    pub fn in_parentheses<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(b'(')?;
        let value = read(self)?;
        self.expect(b')').map(|()| value)
    }

    pub fn string(&mut self) -> Result<Text<'a>> {
        if self.peek() != b'"' {
            return self.expected("a string");
        }
        let Some(length) = first_of([b'"'], &self.rest()[1..]) else {
            return self.fail("this string is not closed");
        };
        let raw = &self.rest()[1..=length];
        self.advance(length + 2);
        Ok(if first_of([b'\\'], raw).is_some() { unescape(raw).into() } else { raw.into() })
    }

    /// The name that starts `ahead` bytes on, after any sigil.
    #[inline(always)]
    pub fn name(&mut self, ahead: usize) -> Result<Name<'a>> {
        let (number, length) = self.digits_at(ahead);
        if length > 0 && self.ends_word_at(ahead + length) && number < u32::MAX.into() {
            self.advance(ahead + length);
            return Ok(Name::Number(number as u32));
        }
        self.spelled_name(ahead)
    }

    fn spelled_name(&mut self, ahead: usize) -> Result<Name<'a>> {
        match self.word_at(ahead) {
            [] if self.peek_at(ahead) == b'"' => {
                self.offset += ahead;
                self.string().map(Name::Text)
            }
            [] => self.expected("a name"),
            word => {
                self.advance(ahead + word.len());
                Ok(Name::Text(word.into()))
            }
        }
    }

    /// Moves past the bracket that is next, and all up to its partner.
    pub fn skip_brackets(&mut self, open: u8, close: u8) -> Result<()> {
        let start = self.position();
        self.expect(open)?;
        let (mut depth, mut bracket) = (1usize, 0);
        while depth > 0 {
            if bracket <= self.offset {
                let Some(ahead) = first_of([open, close, b'"'], self.rest()) else {
                    return start.fail(format!("this `{}` is not closed", open as char));
                };
                bracket = self.offset + ahead;
            }
            self.offset += first_of([b';', b'/'], &self.bytes[self.offset..bracket]).unwrap_or(bracket - self.offset);
            self.offset += match self.peek() {
                b'"' => first_of([b'"'], &self.rest()[1..]).map_or(self.rest().len(), |length| length + 2),
                b';' | b'/' => self.comment_length().max(1),
                byte => {
                    depth = if byte == open { depth + 1 } else { depth - 1 };
                    1
                }
            };
        }
        self.advance(0);
        Ok(())
    }

    pub fn skip_line(&mut self) {
        self.advance(first_of([b'\n'], self.rest()).unwrap_or(self.rest().len()));
    }
}

fn unescape(mut raw: &[u8]) -> Vec<u8> {
    let hex = |byte: Option<&u8>| (*byte? as char).to_digit(16);
    let mut text = Vec::with_capacity(raw.len());
    while let Some(plain) = if raw.first() == Some(&b'\\') { Some(0) } else { first_of([b'\\'], raw) } {
        text.extend_from_slice(&raw[..plain]);
        let (byte, length) = match (hex(raw.get(plain + 1)), hex(raw.get(plain + 2))) {
            (Some(high), Some(low)) => ((high << 4 | low) as u8, 3),
            _ => (b'\\', if raw.get(plain + 1) == Some(&b'\\') { 2 } else { 1 }),
        };
        text.push(byte);
        raw = &raw[plain + length..];
    }
    text.extend_from_slice(raw);
    text
}
