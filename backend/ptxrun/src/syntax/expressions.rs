//! Constant expressions and initializers.

use super::cursor::Cursor;
use super::lexer::Token;
use super::{Initial, Literal};
use crate::error::{Result, invalid};

/// From the loosest to the tightest.
const BINARY_OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

impl<'a> Cursor<'a> {
    pub fn constant(&mut self) -> Result<Literal> {
        let value = self.binary(0)?;
        if !self.eat("?") {
            return Ok(value);
        }
        let if_set = self.nested(Self::constant)?;
        self.expect(":")?;
        let if_clear = self.nested(Self::constant)?;
        Ok(if integer(value)? != 0 { if_set } else { if_clear })
    }

    /// The `+ 8` or `- 8` after a name, if any.
    pub fn offset(&mut self) -> Result<Option<i64>> {
        matches!(self.peek(), Token::Punctuation("+" | "-")).then(|| integer(self.constant()?)).transpose()
    }

    fn binary(&mut self, loosest: usize) -> Result<Literal> {
        let mut left = self.unary()?;
        while let Token::Punctuation(operator) = self.peek()
            && let Some(level) = BINARY_OPERATORS.iter().position(|operators| operators.contains(&operator))
            && level >= loosest
        {
            self.advance();
            let right = self.nested(|cursor| cursor.binary(level + 1))?;
            left = Literal::Integer(apply(operator, integer(left)?, integer(right)?)?);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Literal> {
        let token = self.peek();
        if !matches!(
            token,
            Token::Literal(_) | Token::Name("WARP_SZ") | Token::Punctuation("(" | "+" | "-" | "~" | "!")
        ) {
            return Err(self.expected("a value"));
        }
        self.advance();
        Ok(match token {
            Token::Literal(literal) => literal,
            Token::Punctuation("(") => {
                let value = self.nested(Self::constant)?;
                self.expect(")")?;
                value
            }
            Token::Punctuation(operator) => match (operator, self.nested(Self::unary)?) {
                ("+", value) => value,
                ("-", Literal::Single(bits)) => Literal::Single(bits ^ (1 << 31)),
                ("-", Literal::Double(bits)) => Literal::Double(bits ^ (1 << 63)),
                ("-", value) => Literal::Integer(integer(value)?.wrapping_neg()),
                ("~", value) => Literal::Integer(!integer(value)?),
                (_, value) => Literal::Integer((integer(value)? == 0).into()),
            },
            _ => Literal::Integer(crate::code::WARP_SIZE as i64),
        })
    }

    /// Parses the initializer of the elements from `first` on. `strides` has the step of each level of braces.
    pub fn initializer(&mut self, first: u64, strides: &[u64], elements: &mut Vec<(u64, Initial<'a>)>) -> Result<()> {
        let Some((&stride, inner)) = strides.split_first() else {
            elements.push((first, self.initial()?));
            return Ok(());
        };
        self.expect("{")?;
        let mut next = first;
        self.list_until("}", |cursor| {
            cursor.initializer(next, inner, elements)?;
            next = next.saturating_add(stride);
            Ok(())
        })?;
        Ok(())
    }

    fn initial(&mut self) -> Result<Initial<'a>> {
        match (self.peek(), self.peek_second()) {
            (Token::Literal(Literal::Integer(mask)), Token::Punctuation("(")) => {
                self.advance();
                self.advance();
                let masked = self.nested(Self::initial)?;
                self.expect(")")?;
                Ok(Initial { mask: mask as u64, ..masked })
            }
            (Token::Name(name), _) if name != "WARP_SZ" => {
                self.advance();
                let is_generic = name == "generic" && self.eat("(");
                let symbol = if is_generic { self.name()? } else { name };
                if is_generic {
                    self.expect(")")?;
                }
                let literal = Literal::Integer(self.offset()?.unwrap_or(0));
                Ok(Initial { symbol: Some(symbol), is_generic, literal, mask: u64::MAX })
            }
            _ => Ok(Initial { symbol: None, is_generic: false, literal: self.constant()?, mask: u64::MAX }),
        }
    }
}

fn integer(literal: Literal) -> Result<i64> {
    let Literal::Integer(value) = literal else { invalid!("expected an integer, found a float") };
    Ok(value)
}

fn apply(operator: &str, a: i64, b: i64) -> Result<i64> {
    Ok(match operator {
        "/" | "%" if b == 0 => invalid!("division by zero in a constant"),
        "/" => a.wrapping_div(b),
        "%" => (a as u64 % b as u64) as i64,
        "*" => a.wrapping_mul(b),
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "<<" => a.unbounded_shl(b as u32),
        ">>" => a.unbounded_shr(b as u32),
        "&" => a & b,
        "^" => a ^ b,
        "|" => a | b,
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "&&" => (a != 0 && b != 0).into(),
        _ => (a != 0 || b != 0).into(),
    })
}
