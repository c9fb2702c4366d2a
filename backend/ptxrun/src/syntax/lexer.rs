//! Text to tokens.

use super::Literal;
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    /// A directive or a modifier, without its dot.
    Dotted(&'a str),
    Literal(Literal),
    /// Without its quotes.
    String(&'a str),
    Punctuation(&'a str),
    End,
}

/// The tokens with their lines. The last is `End`.
pub fn tokenize(text: &str) -> Result<Vec<(Token<'_>, u32)>> {
    let (mut tokens, mut rest, mut line) = (Vec::new(), text, 1);
    while !rest.is_empty() {
        let (token, length) = scan(rest).map_err(|message| Error::invalid(message).at(line))?;
        match token {
            Some(token) => tokens.push((token, line)),
            None => line += rest[..length].bytes().filter(|&byte| byte == b'\n').count() as u32,
        }
        rest = &rest[length..];
    }
    tokens.push((Token::End, line));
    Ok(tokens)
}

/// The token, if any, at the start of the text, and its length.
fn scan(text: &str) -> Result<(Option<Token<'_>>, usize), String> {
    let bytes = text.as_bytes();
    let word_end = |start: usize| start + bytes[start..].iter().take_while(|&&byte| is_word(byte)).count();
    let (token, length) = match bytes {
        [first, ..] if first.is_ascii_whitespace() => return Ok((None, text.len() - text.trim_ascii_start().len())),
        [b'/', b'/', ..] => return Ok((None, text.find('\n').unwrap_or(text.len()))),
        [b'/', b'*', ..] => return Ok((None, text[2..].find("*/").ok_or("unterminated comment")? + 4)),
        [b'"', ..] => {
            let length = string_length(bytes).ok_or("unterminated string")?;
            (Token::String(&text[1..length - 1]), length)
        }
        [b'.', second, ..] if is_word(*second) => {
            let mut end = word_end(1);
            while bytes[end..].starts_with(b"::") {
                end = word_end(end + 2);
            }
            (Token::Dotted(&text[1..end]), end)
        }
        [b'0'..=b'9', ..] => {
            let mut end = word_end(0);
            if bytes.get(end) == Some(&b'.') {
                end = word_end(end + 1);
            }
            let is_decimal = !bytes.get(1).is_some_and(|second| b"xXfFdD".contains(second));
            if is_decimal && matches!(bytes[end - 1..], [b'e' | b'E', b'+' | b'-', ..]) {
                end = word_end(end + 1);
            }
            let number = &text[..end];
            (Token::Literal(literal(number).ok_or_else(|| format!("malformed number `{number}`"))?), end)
        }
        [b'%', first, ..] | [first, ..] if is_word(*first) => (Token::Name(&text[..word_end(1)]), word_end(1)),
        [b'<', b'<' | b'=', ..]
        | [b'>', b'>' | b'=', ..]
        | [b'=' | b'!', b'=', ..]
        | [b'&', b'&', ..]
        | [b'|', b'|', ..] => (Token::Punctuation(&text[..2]), 2),
        [first, ..] if first.is_ascii_punctuation() => (Token::Punctuation(&text[..1]), 1),
        _ => return Err(format!("unexpected character {:?}", text.chars().next().unwrap_or_default())),
    };
    Ok((Some(token), length))
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match bytes.get(at)? {
            b'"' => return Some(at + 1),
            b'\n' => return None,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

fn literal(text: &str) -> Option<Literal> {
    let integer = |digits: &str, radix| {
        let value = u64::from_str_radix(digits.strip_suffix('U').unwrap_or(digits), radix).ok()?;
        Some(Literal::Integer(value as i64))
    };
    match text.split_at_checked(2) {
        Some(("0f" | "0F", digits)) if digits.len() == 8 => u32::from_str_radix(digits, 16).ok().map(Literal::Single),
        Some(("0d" | "0D", digits)) if digits.len() == 16 => u64::from_str_radix(digits, 16).ok().map(Literal::Double),
        Some(("0x" | "0X", digits)) => integer(digits, 16),
        Some(("0b" | "0B", digits)) => integer(digits, 2),
        _ if text.contains(['.', 'e', 'E']) => text.parse().ok().map(|value: f64| Literal::Double(value.to_bits())),
        _ => integer(text, if text.starts_with('0') { 8 } else { 10 }),
    }
}
