//! Metadata. The scan only notes where each node is.

use tdgen_rules::Type;

use super::{Access, Parser};
use crate::ir::{Constant, Node, NodeRef, Operand};
use crate::read::LazyModule;
use crate::support::diagnostic::Result;

/// Marks the id of a node that is written in place, where the rest of the id is its offset.
const IN_PLACE: u32 = 1 << 31;

const USUAL_FIELDS: usize = 12;

pub fn node<'a>(module: &LazyModule<'a>, node: NodeRef) -> Result<Node<'a>> {
    let mut parser = Parser::new(Access::Scanned(module), node.source, 0);
    parser.offset = match parser.index().nodes.get(&node.id) {
        _ if node.id & IN_PLACE != 0 => node.id & !IN_PLACE,
        Some(&offset) => offset,
        None => return parser.undefined_node(node.id),
    } as usize;
    let position = parser.position();
    parser.expect(b'!')?;
    let kind = parser.word();
    let mut operands = Vec::with_capacity(if kind.is_empty() || parser.peek_at(1) == b')' { 0 } else { USUAL_FIELDS });
    parser.advance(1);
    parser.list(if kind.is_empty() { b'}' } else { b')' }, |parser| {
        let name = parser.peek_word();
        let is_field = !kind.is_empty() && parser.peek_at(name.len()) == b':';
        if is_field {
            parser.advance(name.len() + 1);
        }
        operands.push((if is_field { name } else { &[][..] }, parser.metadata_operand(!kind.is_empty())?));
        Ok(())
    })?;
    Ok(Node { position, weight: (parser.position().0 - position.0) as usize, kind, operands })
}

impl<'a> Parser<'_, 'a> {
    /// `!7`, or a node written in place.
    #[inline]
    pub(super) fn node_reference(&mut self) -> Result<NodeRef> {
        let (number, length) = self.digits_at(1);
        let id = if self.peek() == b'!' && length > 0 && number < IN_PLACE.into() {
            if matches!(self.access, Access::Scanned(_)) && !self.index().nodes.contains_key(&(number as u32)) {
                return self.fail(format!("`!{number}` is not defined"));
            }
            self.advance(1 + length);
            number as u32
        } else {
            self.skip_node()? | IN_PLACE
        };
        Ok(NodeRef { source: self.source, id })
    }

    /// The scan does not keep where a node is referred to, so the first such place is sought again.
    #[cold]
    fn undefined_node<T>(&mut self, id: u32) -> Result<T> {
        let name = format!("!{id}");
        let is_whole = |&at: &usize| !self.bytes.get(at + name.len()).is_some_and(u8::is_ascii_digit);
        self.offset = memchr::memmem::find_iter(self.bytes, &name).find(is_whole).unwrap_or(0);
        self.fail(format!("`{name}` is not defined"))
    }

    /// Returns the node's offset.
    pub(super) fn skip_node(&mut self) -> Result<u32> {
        self.eat_word("distinct");
        let offset = self.offset as u32;
        self.expect(b'!')?;
        if self.word().is_empty() {
            self.skip_brackets(b'{', b'}')?
        } else {
            self.skip_brackets(b'(', b')')?
        }
        Ok(offset)
    }

    /// `!name !7`
    #[inline]
    pub(super) fn attachment(&mut self) -> Result<(&'a [u8], NodeRef)> {
        Ok((self.metadata_name(), self.node_reference()?))
    }

    /// `!name`. Escapes stay as they are, since no name that means anything needs one.
    #[inline]
    pub(super) fn metadata_name(&mut self) -> &'a [u8] {
        let mut end = 1 + self.word_at(1).len();
        while self.peek_at(end) == b'\\' {
            end += 1 + self.word_at(end + 1).len();
        }
        let name = &self.rest()[1..end];
        self.advance(end);
        name
    }

    #[inline]
    fn metadata_operand(&mut self, is_field: bool) -> Result<Operand<'a>> {
        if self.peek() == b'!' && self.peek_at(1) == b'"' {
            self.advance(1);
        }
        Ok(match self.peek() {
            b'"' => Operand::String(self.string()?),
            _ if self.peek() == b'!' || self.at_word("distinct") => Operand::Node(self.node_reference()?),
            _ if self.eat_word("null") => Operand::Null,
            b'-' | b'0'..=b'9' if is_field => self.field_number()?,
            b'A'..=b'Z' if is_field => self.keywords(),
            _ if is_field && (self.at_word("true") || self.at_word("false")) => self.keywords(),
            _ => self.typed_constant().map(|(ty, constant)| Operand::Constant(ty, constant))?,
        })
    }

    /// A number that may not fit `i64` has 128 bits, as an enumerator's value can.
    #[inline]
    fn field_number(&mut self) -> Result<Operand<'a>> {
        const SURELY_FITTING_DIGITS: usize = 18;
        let (start, wide) = (self.cursor, Type::int(128));
        match self.short_integer().filter(|_| self.offset - start.offset <= SURELY_FITTING_DIGITS) {
            _ if self.peek() == b'|' => {
                self.cursor = start;
                Ok(self.keywords())
            }
            Some(number) => Ok(Operand::Number(number)),
            None => {
                self.cursor = start;
                Ok(Operand::Constant(wide, Constant::Bits(self.integer(wide)?)))
            }
        }
    }

    fn keywords(&mut self) -> Operand<'a> {
        let start = self.offset;
        loop {
            let end = self.offset + self.word().len();
            if !self.eat(b'|') {
                return Operand::Words(&self.bytes[start..end]);
            }
        }
    }
}
