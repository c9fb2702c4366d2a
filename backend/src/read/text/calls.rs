//! The syntax of calls.

use tdgen_rules::Type;

use super::Name;
use super::body::BodyReader;
use crate::diagnostic::Result;
use crate::ir::{Attributes, Callee, Value, intrinsic_named, is_intrinsic};
use crate::read::lacks;
use crate::target::CONVENTIONS;

impl BodyReader<'_, '_> {
    pub(super) fn call(&mut self) -> Result<Value> {
        let (flags, mut space) = (self.parser.flags(), CONVENTIONS.generic);
        let result = self.parser.result_attributes(|_| {})?;
        if self.parser.at_word("addrspace") {
            space = self.parser.address_space()?;
        }
        let signature = self.parser.ty()?;
        let (template, constraints, name);
        let mut ahead = self.parser.cursor;
        let callee = if self.parser.eat_word("asm") {
            let has_side_effects = self.parser.eat_word("sideeffect");
            while !self.parser.word().is_empty() {}
            template = self.parser.string()?;
            self.parser.expect(b',')?;
            constraints = self.parser.string()?;
            Callee::Assembly { template: &template, constraints: &constraints, has_side_effects }
        } else if ahead.peek() == b'@'
            && let Name::Text(text) = ahead.name(1)?
            && is_intrinsic(&text)
        {
            // An intrinsic needs no declaration.
            (self.parser.cursor, name) = (ahead, text);
            let known = self.scratch.intrinsics.get(&name).copied();
            Callee::Intrinsic(
                known.unwrap_or_else(|| *self.scratch.intrinsics.entry(name.clone()).or_insert(intrinsic_named(&name))),
                &name,
            )
        } else {
            Callee::Value(self.value(self.builder.types.layout.pointer(space))?)
        };
        self.arguments()?;
        self.skip_call_attributes()?;
        self.builder.call(signature, callee, &self.scratch.operands, (result, &self.scratch.attributes), flags)
    }

    fn arguments(&mut self) -> Result<()> {
        self.scratch.operands.clear();
        self.scratch.attributes.clear();
        self.parser.expect(b'(')?;
        while !self.parser.eat(b')') {
            if !self.scratch.operands.is_empty() {
                self.parser.expect(b',')?;
            }
            if self.parser.peek() == b'.' {
                return self.parser.fail(lacks::FORWARDING);
            }
            let ty = self.parser.ty()?;
            let attributes = if ty == Type::METADATA { Default::default() } else { self.parser.value_attributes()? };
            let value = if ty == Type::METADATA { self.metadata_argument()? } else { self.value(ty)? };
            self.scratch.operands.push(value);
            self.scratch.attributes.push(attributes);
        }
        Ok(())
    }

    fn metadata_argument(&mut self) -> Result<Value> {
        match (self.parser.peek(), self.parser.peek_at(1)) {
            (b'!', b'"') => self.parser.expect(b'!').and_then(|()| self.parser.string()).map(drop)?,
            (b'!', _) => _ = self.parser.node_reference()?,
            _ => _ = self.typed_value()?,
        }
        Ok(self.builder.function.undefined(Type::METADATA))
    }

    /// Every call is taken to have the worst effects, so its attributes say nothing new.
    fn skip_call_attributes(&mut self) -> Result<()> {
        loop {
            let is_attribute = match self.parser.peek() {
                b'#' => self.parser.peek_at(1).is_ascii_digit(),
                b'[' => return self.bundles(),
                b'"' => !self.at_block_name(),
                b'a'..=b'z' => !self.parser.starts_line() && !self.at_instruction(),
                _ => false,
            };
            if !is_attribute {
                return Ok(());
            }
            self.parser.function_attribute(&mut Attributes::default(), drop)?;
        }
    }

    fn bundles(&mut self) -> Result<()> {
        self.parser.expect(b'[')?;
        let builder = &self.builder;
        self.parser.list(b']', |parser| {
            builder.bundle(&parser.string()?)?;
            parser.skip_brackets(b'(', b')')
        })
    }

    /// For bodies that are written on one line.
    fn at_instruction(&mut self) -> bool {
        let word = self.parser.peek_word();
        matches!(word, b"ret" | b"br" | b"switch" | b"unreachable" | b"call" | b"tail")
            || self.keyword(word, &[]).is_some()
    }
}
