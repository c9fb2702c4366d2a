//! The syntax of each instruction.

use smallvec::SmallVec;
use tdgen_rules::{Traits, Type};

use super::body::BodyReader;
use super::constants::cast_named;
use super::cursor::Cursor;
use crate::ir::{Block, Value};
use crate::read::{lacks, scope_named};
use crate::support::diagnostic::Result;
use crate::target::{op, traits};

impl BodyReader<'_, '_> {
    pub(super) fn instruction(&mut self) -> Result<Option<Value>> {
        let (start, word) = (self.parser.cursor, self.parser.word());
        let value = match word {
            b"call" | b"invoke" | b"callbr" => return self.call(word),
            b"tail" | b"musttail" | b"notail" => {
                return self.parser.expect_word("call").and_then(|()| self.call(b"call"));
            }
            b"getelementptr" => self.address(),
            b"load" => self.load(),
            b"store" => return self.store().map(|()| None),
            b"br" => self.branch(),
            b"phi" => self.phi(),
            b"select" => {
                let flags = self.parser.flags();
                let operands = [self.typed_value()?, self.next_typed_value()?, self.next_typed_value()?];
                self.builder.select(operands, flags)
            }
            b"extractvalue" => {
                let (aggregate, indices) = (self.typed_value()?, self.field_indices()?);
                self.builder.extract_value(aggregate, &indices)
            }
            b"insertvalue" => {
                let (aggregate, value, indices) =
                    (self.typed_value()?, self.next_typed_value()?, self.field_indices()?);
                self.builder.insert_value(aggregate, value, &indices)
            }
            b"extractelement" => {
                let (vector, index) = (self.typed_value()?, self.next_typed_value()?);
                self.builder.extract_lane(vector, index)
            }
            b"insertelement" | b"shufflevector" => {
                let (first, second, third) = (self.typed_value()?, self.next_typed_value()?, self.next_typed_value()?);
                if word[0] == b'i' {
                    self.builder.insert_lane(first, second, third)
                } else {
                    self.builder.shuffle(first, second, third)
                }
            }
            b"ret" => {
                let ty = self.parser.ty()?;
                let value = if ty == Type::VOID { None } else { Some(self.value(ty)?) };
                self.builder.ret(value)
            }
            b"switch" => self.switch(),
            b"unreachable" => self.builder.unreachable(),
            b"alloca" => self.alloca(),
            b"freeze" => self.typed_value().and_then(|value| self.builder.freeze(value)),
            b"atomicrmw" | b"cmpxchg" => self.atomic(word == b"cmpxchg"),
            b"fence" => self.scope_and_ordering().and_then(|traits| self.builder.compute(op::FENCE, &[], traits)),
            b"va_arg" => {
                let list = self.typed_value()?;
                self.parser.expect(b',')?;
                self.builder.va_arg(self.parser.ty()?, list)
            }
            b"resume" | b"landingpad" | b"catchswitch" | b"catchpad" | b"catchret" | b"cleanuppad" | b"cleanupret" => {
                self.exception_handling(word)
            }
            b"indirectbr" => start.fail(lacks::INDIRECT_BRANCHES),
            _ => self.computation(start),
        };
        value.map(Some)
    }

    /// Nothing unwinds, so none of these is ever reached.
    #[cold]
    fn exception_handling(&mut self, keyword: &[u8]) -> Result<Value> {
        if keyword == b"resume" {
            return self.typed_value().and_then(|_| self.builder.unreachable());
        }
        if keyword == b"landingpad" {
            let ty = self.parser.ty()?;
            self.parser.eat_word("cleanup");
            while !self.at_block_name() && (self.parser.eat_word("catch") || self.parser.eat_word("filter")) {
                self.typed_value()?;
            }
            return self.builder.exception_pad(ty);
        }
        self.parser.expect_word(if keyword.ends_with(b"ret") { "from" } else { "within" })?;
        self.value(Type::TOKEN)?;
        if keyword == b"catchret" {
            self.parser.expect_word("to")?;
            return self.branch();
        }
        if keyword != b"cleanupret" {
            self.parser.skip_brackets(b'[', b']')?;
        }
        if !keyword.ends_with(b"pad") {
            self.parser.expect_word("unwind")?;
            if self.parser.eat_word("to") {
                self.parser.expect_word("caller")?
            } else {
                _ = self.label()?
            }
            self.builder.unreachable()?;
        }
        if keyword == b"cleanupret" {
            Ok(self.builder.function.undefined(Type::VOID))
        } else {
            self.builder.exception_pad(Type::TOKEN)
        }
    }

    /// Arithmetic, comparisons and casts.
    fn computation<'c>(&mut self, start: Cursor<'c>) -> Result<Value> {
        let word = &self.parser.bytes[start.offset..][..start.peek_word().len()];
        let flags = self.parser.flags();
        let (after_flags, is_comparison) = (self.parser.cursor, matches!(word, b"icmp" | b"fcmp"));
        let predicate = if is_comparison { self.parser.word() } else { &[] };
        let generic = self.keyword(word, predicate);
        if let Some(cast) = cast_named(self.builder.target, word, generic) {
            let value = self.typed_value()?;
            self.parser.expect_word("to")?;
            return self.builder.cast(cast, self.parser.ty()?, value, flags);
        }
        let Some(op) = generic else {
            return match start.peek_at(word.len()) {
                b':' => start.fail("the block before this one does not end with a terminator"),
                _ if is_comparison => after_flags.expected("a predicate"),
                _ => start.expected("an instruction"),
            };
        };
        let ty = self.parser.ty()?;
        let first = self.value(ty)?;
        if self.builder.target.operands(op).len() == 1 {
            return self.builder.compute(op, &[first], flags);
        }
        self.parser.expect(b',')?;
        let operands = [first, self.value(ty)?];
        self.builder.compute(op, &operands, flags)
    }

    /// Reads a comma, unless metadata follows it.
    #[inline]
    fn more(&mut self) -> bool {
        let mut ahead = self.parser.cursor;
        let found = ahead.eat(b',') && ahead.peek() != b'!';
        if found {
            self.parser.cursor = ahead;
        }
        found
    }

    fn field_indices(&mut self) -> Result<SmallVec<[u64; 2]>> {
        self.parser.expect(b',')?;
        let mut indices = SmallVec::from_elem(self.parser.number()?, 1);
        while self.more() {
            indices.push(self.parser.number()?);
        }
        Ok(indices)
    }

    fn address(&mut self) -> Result<Value> {
        let (flags, element, base) = (self.parser.flags(), self.parser.ty()?, self.next_typed_value()?);
        let mut indices = SmallVec::<[Value; 4]>::new();
        while self.more() {
            indices.push(self.typed_value()?);
        }
        self.builder.address(element, base, &indices, flags)
    }

    fn phi(&mut self) -> Result<Value> {
        self.parser.flags();
        let (ty, mut incoming) = (self.parser.ty()?, SmallVec::<[Value; 8]>::new());
        while if incoming.is_empty() { self.parser.peek() == b'[' } else { self.more() } {
            self.parser.expect(b'[')?;
            let value = self.value(ty)?;
            self.parser.expect(b',')?;
            let block = self.block()?;
            self.parser.expect(b']')?;
            incoming.extend([value, self.builder.function.label(block)]);
        }
        self.builder.phi(ty, &incoming)
    }

    fn branch(&mut self) -> Result<Value> {
        if self.parser.at_word("label") {
            let to = self.label()?;
            return self.builder.branch(to);
        }
        let (condition, then, otherwise) = (self.typed_value()?, self.next_label()?, self.next_label()?);
        self.builder.branch_if(condition, then, otherwise)
    }

    fn next_label(&mut self) -> Result<Block> {
        self.parser.expect(b',')?;
        self.label()
    }

    fn switch(&mut self) -> Result<Value> {
        let (value, default, mut cases) = (self.typed_value()?, self.next_label()?, Vec::new());
        self.parser.expect(b'[')?;
        while !self.parser.eat(b']') {
            cases.push((self.typed_value()?, self.next_label()?));
        }
        self.builder.switch(value, default, &cases)
    }

    fn alloca(&mut self) -> Result<Value> {
        while self.parser.eat_word("inalloca") || self.parser.eat_word("swifterror") {}
        let (element, mut count, mut alignment, mut space) = (self.parser.ty()?, None, None, 0);
        while self.more() {
            match self.parser.peek_word() {
                b"align" => {
                    alignment = self.parser.expect_word("align").and_then(|()| self.parser.alignment()).map(Some)?
                }
                b"addrspace" => space = self.parser.address_space()?,
                _ => count = Some(self.typed_value()?),
            }
        }
        self.builder.alloca(element, count, alignment, space)
    }

    #[inline]
    fn volatility(&mut self) -> Traits {
        if self.parser.eat_word("volatile") { traits::VOLATILE } else { Traits::NONE }
    }

    #[inline]
    fn trailing_alignment(&mut self) -> Result<Option<u64>> {
        if !self.more() {
            return Ok(None);
        }
        self.parser.expect_word("align")?;
        self.parser.alignment().map(Some)
    }

    fn load(&mut self) -> Result<Value> {
        let (is_atomic, mut traits, ty) = (self.parser.eat_word("atomic"), self.volatility(), self.parser.ty()?);
        let pointer = self.next_typed_value()?;
        if is_atomic {
            traits |= self.scope_and_ordering()?;
        }
        let alignment = self.trailing_alignment()?;
        self.builder.load(ty, pointer, alignment, traits)
    }

    fn store(&mut self) -> Result<()> {
        let (is_atomic, mut traits) = (self.parser.eat_word("atomic"), self.volatility());
        let (value, pointer) = (self.typed_value()?, self.next_typed_value()?);
        if is_atomic {
            traits |= self.scope_and_ordering()?;
        }
        let alignment = self.trailing_alignment()?;
        self.builder.store(value, pointer, alignment, traits)
    }

    fn atomic(&mut self, compares: bool) -> Result<Value> {
        self.parser.eat_word("weak");
        let (mut traits, start) = (self.volatility(), self.parser.cursor);
        let operation = if compares { &[] } else { self.parser.word() };
        let op = if compares { Some(op::CMPXCHG) } else { self.keyword(b"atomicrmw", operation) };
        let Some(op) = op else { return start.expected("an atomic operation") };
        let mut operands = vec![self.typed_value()?, self.next_typed_value()?];
        if compares {
            operands.push(self.next_typed_value()?);
        }
        traits |= self.scope_and_ordering()?;
        if compares {
            traits |= self.ordering()?;
        }
        let alignment = self.trailing_alignment()?;
        self.builder.atomic(op, &operands, alignment, traits)
    }

    fn scope_and_ordering(&mut self) -> Result<Traits> {
        let position = self.parser.position();
        let name = match self.parser.eat_word("syncscope") {
            true => self.parser.in_parentheses(Cursor::string)?,
            false if self.parser.at_word("singlethread") => self.parser.word().into(),
            false => Default::default(),
        };
        Ok(scope_named(self.builder.target, &name, position)? | self.ordering()?)
    }

    fn ordering(&mut self) -> Result<Traits> {
        let found = self
            .builder
            .target
            .orderings
            .iter()
            .find(|ordering| ordering.spellings.iter().any(|word| self.parser.eat_word(word)));
        found.map_or_else(|| self.parser.expected("an atomic ordering"), |ordering| Ok(ordering.value))
    }
}
