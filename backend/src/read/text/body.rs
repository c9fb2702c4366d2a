//! A function body: its blocks, and the names of its values.

use rustc_hash::FxHashMap;
use tdgen_rules::{Op, Type};

use super::{Access, Name, Parser};
use crate::ir::{Block, Function, Symbol, Text, Value, ValueAttributes};
use crate::read::LazyModule;
use crate::read::builder::{BodyBuilder, RecordKind};
use crate::support::diagnostic::Result;
use crate::target::op;

#[derive(Default)]
pub struct Scratch<'a> {
    numbered: Vec<Option<Value>>,
    /// Also has the numbers that are too large for `numbered`.
    named: FxHashMap<Name<'a>, Value>,
    /// The names that were used before their definitions.
    early: Vec<(Name<'a>, Value)>,
    is_started: Vec<bool>,
    pub(super) operands: Vec<Value>,
    pub(super) attributes: Vec<ValueAttributes>,
    pub(super) intrinsics: FxHashMap<Text<'a>, Option<Op>>,
}

pub(super) struct BodyReader<'r, 'a> {
    pub parser: Parser<'r, 'a>,
    pub builder: BodyBuilder<'r, 'a>,
    pub scratch: &'r mut Scratch<'a>,
    /// What the next value or block without a name is called.
    next_number: u32,
    dense_numbers: usize,
}

pub fn body<'a>(
    module: &LazyModule<'a>,
    symbol: Symbol,
    scratch: &mut Scratch<'a>,
    function: &mut Function,
) -> Result<()> {
    let header = module[symbol].function().expect("only functions have bodies");
    let body = header.body.expect("only definitions are read");
    scratch.numbered.clear();
    scratch.named.clear();
    scratch.named.shrink_to(body.weight);
    scratch.early.clear();
    scratch.is_started.clear();
    let (builder, arguments) = BodyBuilder::new(module, symbol, function)?;
    if module.describes_variables {
        builder.function.subprogram = header.metadata.iter().find(|(kind, _)| **kind == *b"dbg").map(|&(_, node)| node);
    }
    let parser = Parser::new(Access::Scanned(module), module[symbol].source, body.start + 1);
    let mut reader =
        BodyReader { parser, builder, scratch, next_number: 0, dense_numbers: body.weight + arguments.len() };
    for (parameter, argument) in header.parameters.iter().zip(arguments) {
        let name = (!parameter.name.is_empty()).then(|| Name::Text(parameter.name.clone()));
        reader.define(name.or(parameter.number.map(Name::Number)), argument)?;
    }
    let (name, entry) = (reader.block_name()?, reader.builder.function.label(Block::ENTRY));
    reader.define(name, entry)?;
    reader.scratch.is_started.push(true);
    while reader.parser.peek() != b'}' {
        reader.statement()?;
    }
    reader.finish()
}

impl<'a> BodyReader<'_, 'a> {
    fn finish(mut self) -> Result<()> {
        for (name, value) in &self.scratch.early {
            let inst = self.builder.function[*value];
            if inst.op == op::PLACEHOLDER || inst.op == op::BLOCK_LABEL && !self.scratch.is_started[inst.data as usize]
            {
                return inst.position.fail(format!("`%{}` is not defined", name.show()));
            }
        }
        self.builder.stand_at(self.parser.position());
        self.builder.finish()
    }

    fn statement(&mut self) -> Result<()> {
        self.builder.stand_at(self.parser.position());
        if self.parser.peek() == b'#' {
            if !self.builder.is_in_block() && self.builder.module.describes_variables {
                return self.start_block();
            }
            self.parser.advance(1);
            let kind = self.parser.word().strip_prefix(b"dbg_").and_then(RecordKind::named);
            return self.record(kind, false);
        }
        if !self.builder.is_in_block() {
            if self.parser.peek_word().starts_with(b"uselistorder") && !self.at_block_name() {
                self.parser.skip_line();
                return Ok(());
            }
            return self.start_block();
        }
        let name = if self.parser.peek() == b'%' { Some(self.parser.name(1)?) } else { None };
        if name.is_some() {
            self.parser.expect(b'=')?;
        }
        let first_new = self.builder.function.value_count();
        let value = self.instruction()?.filter(|&value| self.builder.type_of(value) != Type::VOID);
        while self.parser.eat(b',') {
            if self.parser.peek() != b'!' {
                return self.parser.expected("metadata");
            }
            match self.parser.attachment()? {
                (b"dbg", node) => self.builder.locate_since(first_new, node),
                (kind, node) => {
                    self.builder.attach(kind, || Ok(node), first_new..self.builder.function.value_count())?
                }
            }
        }
        match (name, value) {
            (name, Some(value)) => self.define(name, value),
            (Some(_), None) => self.builder.fail("this instruction has no value to name"),
            (None, None) => Ok(()),
        }
    }

    pub fn at_block_name(&self) -> bool {
        let mut ahead = self.parser.cursor;
        ahead.name(0).is_ok() && ahead.peek() == b':'
    }

    fn block_name(&mut self) -> Result<Option<Name<'a>>> {
        if self.parser.peek() == b'%' || !self.at_block_name() {
            return Ok(None);
        }
        let name = self.parser.name(0)?;
        self.parser.expect(b':').map(|()| Some(name))
    }

    fn start_block(&mut self) -> Result<()> {
        let name = self.block_name()?;
        let name = self.or_next_number(name)?;
        let block = self.block_named(name.clone())?;
        if std::mem::replace(&mut self.scratch.is_started[block.index()], true) {
            return self.builder.fail(format!("`%{}` is defined twice", name.show()));
        }
        self.builder.start_block(block)
    }

    #[inline]
    fn or_next_number(&mut self, name: Option<Name<'a>>) -> Result<Name<'a>> {
        let name = name.unwrap_or(Name::Number(self.next_number));
        if let Name::Number(number) = name {
            if number < self.next_number {
                return self
                    .builder
                    .fail(format!("`%{number}` is out of order: the next number is {}", self.next_number));
            }
            self.next_number = number.saturating_add(1);
        }
        Ok(name)
    }

    #[inline]
    fn lookup(&self, name: &Name<'a>) -> Option<Value> {
        match *name {
            Name::Number(number) if (number as usize) < self.dense_numbers => {
                *self.scratch.numbered.get(number as usize)?
            }
            _ => self.scratch.named.get(name).copied(),
        }
    }

    /// Returns what the name stood for.
    #[inline]
    fn bind(&mut self, name: Name<'a>, value: Value) -> Option<Value> {
        match name {
            Name::Number(number) if (number as usize) < self.dense_numbers => {
                let numbered = &mut self.scratch.numbered;
                if numbered.len() <= number as usize {
                    numbered.resize(number as usize + 64, None);
                }
                numbered[number as usize].replace(value)
            }
            _ => self.scratch.named.insert(name, value),
        }
    }

    #[inline]
    fn define(&mut self, name: Option<Name<'a>>, value: Value) -> Result<()> {
        let name = self.or_next_number(name)?;
        match self.bind(name.clone(), value) {
            None => Ok(()),
            Some(earlier) if self.builder.function[earlier].op == op::PLACEHOLDER => {
                self.builder.define_placeholder(earlier, value)
            }
            Some(_) => self.builder.fail(format!("`%{}` is defined twice", name.show())),
        }
    }

    fn block_named(&mut self, name: Name<'a>) -> Result<Block> {
        match self.lookup(&name) {
            Some(label) if self.builder.function[label].op == op::BLOCK_LABEL => {
                Ok(self.builder.function.block_of(label))
            }
            Some(_) => self.builder.fail(format!("`%{}` is not a block", name.show())),
            None => {
                let block = self.builder.function.add_block();
                let label = self.builder.function.label(block);
                self.scratch.is_started.push(false);
                self.bind(name.clone(), label);
                self.scratch.early.push((name, label));
                Ok(block)
            }
        }
    }

    /// `%name`
    pub fn block(&mut self) -> Result<Block> {
        let name =
            if self.parser.peek() == b'%' { self.parser.name(1)? } else { return self.parser.expected("a block") };
        self.block_named(name)
    }

    /// `label %name`
    pub fn label(&mut self) -> Result<Block> {
        self.parser.expect_word("label")?;
        self.block()
    }

    #[inline]
    pub fn value(&mut self, ty: Type) -> Result<Value> {
        if self.parser.peek() != b'%' {
            if let Some(number) = (ty.is_int() && ty.bits() <= 64).then(|| self.parser.short_integer()).flatten() {
                return Ok(self.builder.function.small_constant(ty, number));
            }
            let constant = self.parser.constant(ty)?;
            return self.builder.constant(ty, &constant);
        }
        let position = self.parser.position();
        let name = self.parser.name(1)?;
        match self.lookup(&name) {
            Some(value) if self.builder.type_of(value) == ty && ty != Type::LABEL => Ok(value),
            Some(value) => {
                let [found, wanted] = [self.builder.type_of(value), ty].map(|ty| self.builder.types.show(ty));
                position
                    .fail(format!("`%{}` has type `{found}`, but is used as a value of type `{wanted}`", name.show()))
            }
            None => {
                let placeholder = self.builder.placeholder(ty);
                self.builder.function[placeholder].position = position;
                self.bind(name.clone(), placeholder);
                self.scratch.early.push((name, placeholder));
                Ok(placeholder)
            }
        }
    }

    #[inline]
    pub fn typed_value(&mut self) -> Result<Value> {
        let ty = self.parser.ty()?;
        self.value(ty)
    }

    /// `, type value`
    #[inline]
    pub fn next_typed_value(&mut self) -> Result<Value> {
        self.parser.expect(b',')?;
        self.typed_value()
    }

    /// The operation that is spelled with one or two words.
    #[inline]
    pub fn keyword(&self, first: &[u8], second: &[u8]) -> Option<Op> {
        if second.is_empty() {
            return self.builder.target.find(first).filter(|_| !first.contains(&b'.'));
        }
        let mut spelling = [b' '; 32];
        let spelling = spelling.get_mut(..first.len() + 1 + second.len())?;
        spelling[..first.len()].copy_from_slice(first);
        spelling[first.len() + 1..].copy_from_slice(second);
        self.builder.target.find(spelling)
    }
}
