//! Metadata. The scan only notes where each node is.

use super::{Access, Parser};
use crate::ir::{Node, NodeRef, Operand};
use crate::read::LazyModule;
use crate::support::diagnostic::Result;

/// Marks the id of a node that is written in place, where the rest of the id is its offset.
const IN_PLACE: u32 = 1 << 31;

pub fn node<'a>(module: &LazyModule<'a>, node: NodeRef) -> Result<Node<'a>> {
    let mut parser = Parser::new(Access::Scanned(module), node.source, 0);
    parser.offset = match parser.index().nodes.get(&node.id) {
        _ if node.id & IN_PLACE != 0 => node.id & !IN_PLACE,
        Some(&offset) => offset,
        None => return parser.undefined_node(node.id),
    } as usize;
    let position = parser.position();
    parser.expect(b'!')?;
    let (kind, mut operands) = (parser.word(), Vec::new());
    parser.advance(1);
    parser.list(if kind.is_empty() { b'}' } else { b')' }, |parser| {
        let name = parser.peek_word();
        let is_field = !kind.is_empty() && parser.peek_at(name.len()) == b':';
        if is_field {
            parser.advance(name.len() + 1);
        }
        operands.push((if is_field { name } else { &[][..] }, parser.metadata_operand(is_field)?));
        Ok(())
    })?;
    Ok(Node { position, kind, operands })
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

    fn metadata_operand(&mut self, is_field: bool) -> Result<Operand<'a>> {
        if self.peek() == b'!' && self.peek_at(1) == b'"' {
            self.advance(1);
        }
        Ok(match self.peek() {
            b'"' => Operand::String(self.string()?),
            _ if self.peek() == b'!' || self.at_word("distinct") => Operand::Node(self.node_reference()?),
            _ if self.eat_word("null") => Operand::Null,
            _ if !is_field => self.typed_constant().map(|(ty, constant)| Operand::Constant(ty, constant))?,
            _ => match self.short_integer() {
                Some(number) => Operand::Number(number),
                None => {
                    while !self.word().is_empty() || self.eat(b'|') {}
                    Operand::Word
                }
            },
        })
    }
}
