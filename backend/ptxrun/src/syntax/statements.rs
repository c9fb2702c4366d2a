//! The bodies of functions.

use super::cursor::Cursor;
use super::lexer::Token;
use super::{Instruction, Operand, Statement};
use crate::error::Result;

impl<'a> Cursor<'a> {
    pub fn block(&mut self) -> Result<Vec<Statement<'a>>> {
        self.expect("{")?;
        let mut statements = Vec::new();
        while !self.eat("}") {
            if self.eat_dotted("loc") {
                statements.push(Statement::Location(self.location()?));
                continue;
            }
            if self.eat(";") || self.skip_annotation()? {
                continue;
            }
            match (self.peek(), self.peek_second()) {
                (Token::Punctuation("{"), _) => statements.push(Statement::Block(self.nested(Self::block)?)),
                (Token::Dotted(_), _) => statements.extend(self.variables(false)?.into_iter().map(Statement::Variable)),
                (Token::Name(_), Token::Punctuation(":")) => statements.push(self.labelled()?),
                _ => statements.push(Statement::Instruction(self.instruction()?)),
            }
        }
        Ok(statements)
    }

    fn labelled(&mut self) -> Result<Statement<'a>> {
        let (line, name) = (self.line(), self.name()?);
        self.expect(":")?;
        Ok(if self.eat_dotted("callprototype") {
            let (_, signature) = self.signature()?;
            self.eat_dotted("noreturn");
            self.expect(";")?;
            Statement::Prototype(name, signature)
        } else if self.eat_dotted("branchtargets") {
            Statement::BranchTargets(name, self.list_until(";", Self::name)?)
        } else if self.eat_dotted("calltargets") {
            self.list_until(";", Self::name)?;
            Statement::CallTargets(name)
        } else {
            Statement::Label { line, name }
        })
    }

    fn instruction(&mut self) -> Result<Instruction<'a>> {
        let line = self.line();
        let guard = match self.eat("@") {
            true if self.eat("!") => Some(Operand::Not(self.name()?)),
            true => Some(Operand::Name(self.name()?)),
            false => None,
        };
        let opcode = self.name()?;
        let modifiers = std::iter::from_fn(|| self.dotted()).collect();
        let operands = self.list_until(";", |cursor| {
            if opcode == "call" && cursor.eat("(") {
                return Ok(Operand::List(cursor.list_until(")", Self::operand)?));
            }
            let first = cursor.operand()?;
            Ok(if cursor.eat("|") { Operand::Pair(Box::new([first, cursor.operand()?])) } else { first })
        })?;
        Ok(Instruction { line, guard, opcode, modifiers, operands })
    }

    fn operand(&mut self) -> Result<Operand<'a>> {
        if self.eat("{") {
            return Ok(Operand::Vector(self.list_until("}", Self::operand)?));
        }
        if self.eat("[") {
            return Ok(Operand::Address(self.list_until("]", Self::operand)?));
        }
        Ok(match (self.peek(), self.peek_second()) {
            (Token::Punctuation("!"), Token::Name(_)) => {
                self.advance();
                Operand::Not(self.name()?)
            }
            (Token::Name(name), _) if name != "WARP_SZ" => {
                self.advance();
                match self.dotted() {
                    Some(member) => Operand::Member(name, member),
                    None => self.offset()?.map_or(Operand::Name(name), |offset| Operand::Offset(name, offset)),
                }
            }
            _ => Operand::Literal(self.constant()?),
        })
    }
}
