//! The syntax of calls.

use tdgen_rules::Type;

use super::Name;
use super::body::BodyReader;
use crate::ir::{Attributes, Block, Effects, Value};
use crate::read::builder::{Assembly, CallSite, Callee, RecordKind, intrinsic_named, is_intrinsic};
use crate::read::lacks;
use crate::support::diagnostic::Result;

impl BodyReader<'_, '_> {
    /// `keyword` is `call`, `invoke` or `callbr`.
    pub(super) fn call(&mut self, keyword: &[u8]) -> Result<Option<Value>> {
        let (flags, mut space) = (self.parser.flags(), self.builder.target.conventions.generic);
        let result = self.parser.result_attributes(|_| {})?;
        if self.parser.at_word("addrspace") {
            space = self.parser.address_space()?;
        }
        let signature = self.parser.ty()?;
        let (template, constraints, name, exits);
        let mut ahead = self.parser.cursor;
        let mut callee = if self.parser.eat_word("asm") {
            let has_side_effects = self.parser.eat_word("sideeffect");
            while !self.parser.word().is_empty() {}
            template = self.parser.string()?;
            self.parser.expect(b',')?;
            constraints = self.parser.string()?;
            Callee::Assembly(Assembly { template: &template, constraints: &constraints, has_side_effects, exits: &[] })
        } else if ahead.peek() == b'@'
            && let Name::Text(text) = ahead.name(1)?
            && is_intrinsic(self.builder.target, &text)
        {
            // An intrinsic needs no declaration.
            (self.parser.cursor, name) = (ahead, text);
            let known = self.scratch.intrinsics.get(&name).copied();
            Callee::Intrinsic(
                known.unwrap_or_else(|| {
                    *self.scratch.intrinsics.entry(name.clone()).or_insert(intrinsic_named(self.builder.target, &name))
                }),
                &name,
            )
        } else {
            Callee::Value(self.value(self.builder.types.layout.pointer(space))?)
        };
        if let (Callee::Intrinsic(_, name), b"call") = (&callee, keyword)
            && let Some(kind) = RecordKind::of_intrinsic(name)
        {
            self.record(Some(kind), true)?;
            return self.call_attributes().map(|_| None);
        }
        self.arguments()?;
        let effects = self.call_attributes()?;
        exits = if keyword == b"call" { Vec::new() } else { self.exits(keyword)? };
        match (&mut callee, keyword) {
            (Callee::Assembly(assembly), b"callbr") => assembly.exits = &exits,
            (_, b"callbr") => return self.builder.fail(lacks::BRANCHING_CALLS),
            _ => {}
        }
        let site = CallSite { result, arguments: &self.scratch.attributes, flags, effects };
        let value = self.builder.call(signature, callee, &self.scratch.operands, site)?;
        if keyword == b"invoke" {
            self.builder.branch(exits[0])?;
        }
        Ok(Some(value))
    }

    /// `to label %a`, and then `unwind label %b` or `[label %b, ...]`.
    fn exits(&mut self, keyword: &[u8]) -> Result<Vec<Block>> {
        self.parser.expect_word("to")?;
        let mut exits = vec![self.label()?];
        if keyword == b"invoke" {
            self.parser.expect_word("unwind")?;
            return self.label().map(|_| exits);
        }
        self.parser.expect(b'[')?;
        while !self.parser.eat(b']') {
            exits.push(self.label()?);
            self.parser.eat(b',');
        }
        Ok(exits)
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
            let pointee = self.parser.innermost_pointee.take().map(|_| self.parser.pointee);
            let mut attributes =
                if ty == Type::METADATA { Default::default() } else { self.parser.value_attributes()? };
            attributes.element_type = attributes.element_type.or(pointee);
            let value = if ty == Type::METADATA { self.metadata_argument()? } else { self.value(ty)? };
            self.scratch.operands.push(value);
            self.scratch.attributes.push(attributes);
        }
        Ok(())
    }

    fn metadata_argument(&mut self) -> Result<Value> {
        match (self.parser.peek(), self.parser.peek_at(1)) {
            (b'!', b'"') => {
                self.parser.advance(1);
                return Ok(self.builder.metadata_argument(Some(&self.parser.string()?)));
            }
            (b'!', _) => _ = self.parser.node_reference()?,
            _ => _ = self.typed_value()?,
        }
        Ok(self.builder.metadata_argument(None))
    }

    fn call_attributes(&mut self) -> Result<Effects> {
        let mut attributes = Attributes::default();
        loop {
            let is_attribute = match self.parser.peek() {
                b'#' => self.parser.peek_at(1).is_ascii_digit(),
                b'[' => return self.bundles().map(|()| attributes.effects),
                b'"' => !self.at_block_name(),
                b'a'..=b'z' => !self.parser.starts_line() && !self.at_instruction(),
                _ => false,
            };
            if !is_attribute {
                return Ok(attributes.effects);
            }
            let mut group = None;
            self.parser.function_attribute(&mut attributes, |number| group = Some(number))?;
            if let Some(group) = group.and_then(|number| self.parser.index().attribute_groups.get(&number)) {
                attributes.effects = attributes.effects.and(group.effects);
            }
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
        matches!(word, b"ret" | b"br" | b"switch" | b"unreachable" | b"call" | b"tail" | b"invoke" | b"to" | b"resume")
            || self.keyword(word, &[]).is_some()
    }
}
