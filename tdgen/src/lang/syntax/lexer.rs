//! Cuts the text of one file into tokens and preprocessor directives.

use std::sync::Arc;

use memchr::{memchr, memchr2, memchr3, memmem};

use super::token::{ELLIPSIS, KEYWORDS, Token, TokenKind};
use super::{Op, Syntax, error};
use crate::lang::source::{File, Span};
use crate::lang::symbol::Symbols;

#[derive(Clone, Copy, PartialEq)]
pub enum Directive {
    Define,
    IfDef,
    IfNDef,
    Else,
    EndIf,
}

pub enum Lexeme {
    Token(Token),
    Directive(Directive, Span),
    End,
}

pub struct Lexer {
    text: Arc<String>,
    base: u32,
    at: usize,
    /// No token precedes `at` on its line.
    line_start: bool,
}

const NAME_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
        byte += 1;
    }
    table
};

fn continues_name(byte: u8) -> bool {
    NAME_BYTES[usize::from(byte)]
}

fn starts_name(byte: u8) -> bool {
    continues_name(byte) && !byte.is_ascii_digit()
}

pub fn is_macro_name(name: &str) -> bool {
    name.bytes().next().is_some_and(starts_name) && name.bytes().all(continues_name)
}

impl Lexer {
    pub fn new(file: &File) -> Self {
        Self { text: file.text.clone(), base: file.base, at: 0, line_start: true }
    }

    /// The file's first offset, which identifies it.
    pub fn base(&self) -> u32 {
        self.base
    }

    pub fn rest(&self) -> &[u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// The byte `ahead` of the cursor, or 0 past the end.
    fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    fn count(&self, from: usize, wanted: impl Fn(u8) -> bool) -> usize {
        let bytes = &self.rest()[from..];
        bytes.iter().position(|&byte| !wanted(byte)).unwrap_or(bytes.len())
    }

    /// The span of the next `length` bytes.
    fn ahead(&self, length: usize) -> Span {
        let start = self.base + self.at as u32;
        Span { start, end: start + length as u32 }
    }

    fn next_character(&self) -> Option<char> {
        self.text[self.at..].chars().next()
    }

    fn take(&mut self, length: usize) -> &str {
        self.at += length;
        &self.text[self.at - length..self.at]
    }

    #[inline]
    pub fn next(&mut self, symbols: &mut Symbols) -> Syntax<Lexeme> {
        self.skip_blanks()?;
        if std::mem::take(&mut self.line_start)
            && let Some(directive) = self.directive()
        {
            return Ok(directive);
        }
        let start = self.ahead(0);
        let kind = match self.peek(0) {
            byte if starts_name(byte) => self.name(symbols),
            b'[' if self.peek(1) == b'{' => self.code(symbols)?,
            b'.' if self.peek(1) == b'.' && self.peek(2) == b'.' => {
                self.at += 3;
                TokenKind::Fixed(ELLIPSIS)
            }
            b'0'..=b'9' if self.digits_start_name() => self.name(symbols),
            b'0'..=b'9' => self.number()?,
            b'-' | b'+' if self.peek(1).is_ascii_digit() => self.number()?,
            mark @ (b',' | b';' | b':' | b'.' | b'=' | b'?' | b'#' | b'-' | b'+' | b'<' | b'>' | b'[' | b']' | b'('
            | b')' | b'{' | b'}') => {
                self.at += 1;
                TokenKind::Fixed(mark)
            }
            b'"' => self.string(symbols)?,
            b'$' if starts_name(self.peek(1)) => {
                let length = 1 + self.count(1, continues_name);
                TokenKind::Tag(symbols.intern(&self.take(length)[1..]))
            }
            b'!' => self.operator()?,
            _ => return self.end_or_stray(),
        };
        Ok(Lexeme::Token(Token { kind, span: start.to(self.ahead(0)) }))
    }

    #[cold]
    fn end_or_stray(&self) -> Syntax<Lexeme> {
        let Some(stray) = self.next_character() else { return Ok(Lexeme::End) };
        let span = self.ahead(stray.len_utf8());
        Err(match stray {
            '$' => error("expected a name after `$`", span),
            _ => error(format!("unexpected character `{}`", stray.escape_debug()), span),
        }
        .into())
    }

    #[inline]
    fn skip_blanks(&mut self) -> Syntax<()> {
        loop {
            self.at += self.count(0, |byte| byte == b' ');
            match self.peek(0) {
                b'\t' => self.at += 1,
                b'\n' | b'\r' => {
                    self.line_start = true;
                    self.at += 1;
                }
                b'/' if self.peek(1) == b'/' => self.skip_line(),
                b'/' if self.peek(1) == b'*' => self.skip_block_comment()?,
                _ => return Ok(()),
            }
        }
    }

    pub fn skip_line(&mut self) {
        self.at += memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
    }

    fn skip_block_comment(&mut self) -> Syntax<()> {
        let opening = self.ahead(2);
        let mut depth = 0usize;
        while let Some(distance) = memchr2(b'/', b'*', self.rest()) {
            self.at += distance;
            match (self.peek(0), self.peek(1)) {
                (b'/', b'*') => depth += 1,
                (b'*', b'/') => depth -= 1,
                _ => {
                    self.at += 1;
                    continue;
                }
            }
            self.at += 2;
            if depth == 0 {
                return Ok(());
            }
        }
        Err(error("unterminated comment", opening).note("comments nest: each `/*` needs its own `*/`").into())
    }

    #[inline]
    fn name(&mut self, symbols: &mut Symbols) -> TokenKind {
        let length = self.count(0, continues_name);
        let symbol = symbols.intern(self.take(length));
        KEYWORDS.get(symbol.index()).map_or(TokenKind::Name(symbol), |&(_, letter)| TokenKind::Fixed(letter))
    }

    /// Names may begin with digits, as `8bit` does.
    fn digits_start_name(&self) -> bool {
        let digits = self.count(0, |byte| byte.is_ascii_digit());
        match (self.peek(digits), self.peek(digits + 1)) {
            (b'b', b'0' | b'1') => false,
            (b'x', digit) if digit.is_ascii_hexdigit() => false,
            (next, _) => starts_name(next),
        }
    }

    fn number(&mut self) -> Syntax<TokenKind> {
        let (prefix, radix) = match (self.peek(0), self.peek(1)) {
            (b'0', b'x') => (2, 16),
            (b'0', b'b') => (2, 2),
            (b'-' | b'+', _) => (1, 10),
            _ => (0, 10),
        };
        let digits = self.count(prefix, |byte| char::from(byte).is_digit(radix));
        let span = self.ahead(prefix + digits);
        let text = self.take(prefix + digits);
        let value = match text.starts_with('-') {
            true => text.parse(),
            false => u64::from_str_radix(&text[prefix..], radix).map(u64::cast_signed),
        };
        let value = value.map_err(|_| error("this number does not fit in 64 bits", span))?;
        Ok(if radix == 2 { TokenKind::Binary { value, width: digits as u32 } } else { TokenKind::Int(value) })
    }

    fn string(&mut self, symbols: &mut Symbols) -> Syntax<TokenKind> {
        let opening = self.ahead(1);
        let unterminated = || error("unterminated string", opening).help("for several lines, write `[{ ... }]`");
        self.at += 1;
        let mut unescaped = String::new();
        loop {
            let length = memchr3(b'"', b'\\', b'\n', self.rest()).ok_or_else(unterminated)?;
            let plain = &self.text[self.at..self.at + length];
            if memchr(b'\r', plain.as_bytes()).is_some() {
                return Err(unterminated().into());
            }
            self.at += length;
            if self.peek(0) == b'"' {
                self.at += 1;
                let text = if unescaped.is_empty() { plain } else { &(unescaped + plain) };
                return Ok(TokenKind::String(symbols.intern(text)));
            }
            unescaped.push_str(plain);
            unescaped.push(match (self.peek(0), self.peek(1)) {
                (b'\n', _) => return Err(unterminated().into()),
                (_, b'n') => '\n',
                (_, b't') => '\t',
                (_, quoted @ (b'\\' | b'\'' | b'"')) => char::from(quoted),
                _ => {
                    let known = r#"the escapes are \\, \', \", \t and \n"#;
                    return Err(error("unknown escape in a string", self.ahead(1)).note(known).into());
                }
            });
            self.at += 2;
        }
    }

    fn code(&mut self, symbols: &mut Symbols) -> Syntax<TokenKind> {
        let length = memmem::find(&self.rest()[2..], b"}]")
            .ok_or_else(|| error("unterminated code block", self.ahead(2)).note("a code block ends at `}]`"))?;
        Ok(TokenKind::Code(symbols.intern(&self.take(length + 4)[2..length + 2])))
    }

    fn operator(&mut self) -> Syntax<TokenKind> {
        let length = 1 + self.count(1, |byte| byte.is_ascii_alphabetic());
        let span = self.ahead(length);
        let name = &self.take(length)[1..];
        let unknown = || error(format!("unknown operator `!{name}`"), span).suggest(name, Op::NAMES.iter().copied());
        Ok(TokenKind::Operator(Op::named(name).ok_or_else(unknown)?))
    }

    #[inline]
    fn directive(&mut self) -> Option<Lexeme> {
        if self.peek(0) == b'#' { self.directive_after_hash() } else { None }
    }

    fn directive_after_hash(&mut self) -> Option<Lexeme> {
        let length = 1 + self.count(1, continues_name);
        let directive = match &self.rest()[1..length] {
            b"define" => Directive::Define,
            b"ifdef" => Directive::IfDef,
            b"ifndef" => Directive::IfNDef,
            b"else" => Directive::Else,
            b"endif" => Directive::EndIf,
            _ => return None,
        };
        if !matches!(self.rest()[length..], [] | [b' ' | b'\t' | b'\n' | b'\r', ..] | [b'/', b'/' | b'*', ..]) {
            return None;
        }
        let span = self.ahead(length);
        self.at += length;
        Some(Lexeme::Directive(directive, span))
    }

    /// The name that follows a directive.
    pub fn macro_name(&mut self) -> Syntax<String> {
        self.at += self.count(0, |byte| byte == b' ' || byte == b'\t');
        if !starts_name(self.peek(0)) {
            return Err(error("expected a macro name", self.ahead(0)).into());
        }
        let length = self.count(0, continues_name);
        Ok(self.take(length).to_owned())
    }

    pub fn end_directive(&mut self) -> Syntax<()> {
        self.line_start = false;
        self.skip_blanks()?;
        match self.next_character() {
            Some(extra) if !self.line_start => {
                Err(error("only a comment may follow a directive on its line", self.ahead(extra.len_utf8())).into())
            }
            _ => Ok(()),
        }
    }

    pub fn skip_to(&mut self, place: Span) {
        self.at = (place.start - self.base) as usize;
    }

    /// Passes over excluded lines, up to the next directive or the end.
    pub fn skip_to_directive(&mut self) -> Syntax<Lexeme> {
        loop {
            self.skip_blanks()?;
            if let Some(directive) = self.directive() {
                return Ok(directive);
            }
            if self.rest().is_empty() {
                return Ok(Lexeme::End);
            }
            self.skip_line();
        }
    }
}
