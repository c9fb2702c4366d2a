//! Types. A typed pointer is read as the plain pointer that it is today.

use rustc_hash::FxHashMap;
use tdgen_rules::{Kind, Type};

use super::cursor::Cursor;
use super::{Name, Parser};
use crate::ir::{Aggregate, Signature, Types};
use crate::support::diagnostic::{Position, Result, show};
use crate::support::search::first_of;

impl<'a> Parser<'_, 'a> {
    #[inline]
    pub(super) fn ty(&mut self) -> Result<Type> {
        let ty = match *self.rest() {
            [b'i', tens @ b'1'..=b'9', ones @ b'0'..=b'9', b' ', ..] => {
                self.advance(3);
                Type::int(u32::from(10 * (tens - b'0') + ones - b'0'))
            }
            [b'i', ones @ b'1'..=b'9', b' ' | b',', ..] => {
                self.advance(2);
                Type::int(u32::from(ones - b'0'))
            }
            _ => self.base_type()?,
        };
        if matches!(self.peek(), b'*' | b'(') || self.peek() == b'a' && self.at_word("addrspace") {
            self.suffixes(ty)
        } else {
            Ok(ty)
        }
    }

    fn suffixes(&mut self, mut ty: Type) -> Result<Type> {
        loop {
            if self.peek() == b'(' {
                ty = self.nested(|parser| parser.function_type(ty))?;
                continue;
            }
            // After a call's function type, `addrspace` is not followed by a star.
            let before = self.cursor;
            let space = self.address_space()?;
            if !self.eat(b'*') {
                self.cursor = before;
                return Ok(ty);
            }
            if ty.kind() != Kind::Pointer {
                self.innermost_pointee = Some(ty);
            }
            self.pointee = std::mem::replace(&mut ty, self.module().types.layout.pointer(space));
        }
    }

    /// Zero if none is given.
    #[inline]
    pub(super) fn address_space(&mut self) -> Result<u32> {
        if !self.eat_word("addrspace") {
            return Ok(0);
        }
        let position = self.position();
        self.expect(b'(')?;
        let number = if self.peek() == b'"' { self.named_space()?.into() } else { self.number()? };
        self.expect(b')')?;
        Types::address_space(number).or_else(|problem| position.fail(problem))
    }

    #[cold]
    fn named_space(&mut self) -> Result<u32> {
        let (position, name) = (self.position(), self.string()?);
        let space = self.module().types.layout.space_named(&name);
        space.ok_or_else(|| position.fault(format!("the target has no address space \"{}\"", show(&name))))
    }

    pub(super) fn intern(&self, aggregate: Aggregate, position: Position) -> Result<Type> {
        self.module().types.intern(aggregate).or_else(|problem| position.fail(problem))
    }

    fn base_type(&mut self) -> Result<Type> {
        let position = self.position();
        if self.eat_word("ptr") {
            let space = self.address_space()?;
            return Ok(self.module().types.layout.pointer(space));
        }
        match self.peek() {
            b'%' => return self.named_type(),
            b'{' => return self.literal_struct(),
            b'[' | b'<' => return self.nested(Self::sequence),
            _ => {}
        }
        let word = self.peek_word();
        let ty = match (word, self.target.float_types.iter().find(|float| float.spelling.as_bytes() == word)) {
            (_, Some(float)) => float.value,
            (b"void", _) => Type::VOID,
            (b"label", _) => Type::LABEL,
            (b"metadata", _) => Type::METADATA,
            (b"token", _) => Type::TOKEN,
            (b"target", _) => return self.target_type(),
            (b"x86_fp80" | b"ppc_fp128" | b"x86_amx" | b"x86_mmx", _) => {
                return self.fail(format!("the target has no type `{}`", show(word)));
            }
            ([b'i', digits @ ..], _) if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit) => {
                Types::integer(self.digits_at(1).0).or_else(|problem| position.fail(problem))?
            }
            _ => return self.expected("a type"),
        };
        self.advance(word.len());
        Ok(ty)
    }

    fn target_type(&mut self) -> Result<Type> {
        let position = self.position();
        self.word();
        let mut inside = self.cursor;
        self.skip_brackets(b'(', b')')?;
        inside.advance(1);
        self.module().types.target_type(&inside.string()?).or_else(|problem| position.fail(problem))
    }

    fn literal_struct(&mut self) -> Result<Type> {
        let (rest, start) = (self.rest(), self.offset);
        if let Some(&(text, ty)) =
            self.recent_structs.iter().find(|(text, _)| !text.is_empty() && rest.starts_with(text))
        {
            self.advance(text.len());
            return Ok(ty);
        }
        let ty = self.nested(|parser| parser.fields(false))?;
        let text = &rest[..self.offset - start];
        // While scanning, a named type in it may still be incomplete. A comment after it may go on differently.
        if self.module_mut().is_none() && text.trim_ascii_end().ends_with(b"}") && !text.contains(&b';') {
            self.recent_structs.rotate_right(1);
            self.recent_structs[0] = (text.trim_ascii_end(), ty);
        }
        Ok(ty)
    }

    fn fields(&mut self, is_packed: bool) -> Result<Type> {
        let (position, mut fields) = (self.position(), Vec::new());
        self.expect(b'{')?;
        self.list(b'}', |parser| parser.ty().map(|field| fields.push(field)))?;
        self.intern(Aggregate::Struct { fields: fields.into(), is_packed }, position)
    }

    /// An array, a vector or a packed struct.
    fn sequence(&mut self) -> Result<Type> {
        let (position, is_array) = (self.position(), self.peek() == b'[');
        self.advance(1);
        if !is_array && self.peek() == b'{' {
            let ty = self.fields(true)?;
            return self.expect(b'>').map(|()| ty);
        }
        if self.at_word("vscale") {
            return self.fail("the target has no scalable vectors");
        }
        let count = self.number()?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(if is_array { b']' } else { b'>' })?;
        if is_array {
            return self.intern(Aggregate::Array { element, count }, position);
        }
        Types::vector(count, element).or_else(|problem| position.fail(problem))
    }

    fn function_type(&mut self, result: Type) -> Result<Type> {
        let (position, mut parameters, mut is_variadic) = (self.position(), Vec::new(), false);
        self.expect(b'(')?;
        self.list(b')', |parser| {
            is_variadic = parser.eat_word("...");
            if is_variadic { Ok(()) } else { parser.ty().map(|ty| parameters.push(ty)) }
        })?;
        self.intern(Aggregate::Function(Signature { result, parameters: parameters.into(), is_variadic }), position)
    }

    fn named_type(&mut self) -> Result<Type> {
        let position = self.position();
        let name = self.name(1)?;
        if let Some(&ty) = self.index().types.get(&name) {
            return Ok(ty);
        }
        // What a typed pointer points to does not matter.
        if self.module_mut().is_some() && (self.peek() == b'*' || self.at_word("addrspace")) {
            return Ok(Type::I8);
        }
        let cursor = self.cursor;
        let body = self.index_mut().and_then(|index| index.type_bodies.find(&name, cursor));
        let Some(body) = body else { return position.fail(format!("the type `%{}` is not defined", name.show())) };
        self.offset = body;
        let ty = self.nested(|parser| parser.define_type(name));
        self.cursor = cursor;
        ty
    }

    /// Reads what follows `%name = type`.
    pub(super) fn define_type(&mut self, name: Name<'a>) -> Result<Type> {
        // Until its body is read, it has no size, so it cannot hold itself.
        let incomplete = self.intern(Aggregate::Unsized(format!("%{}", name.show())), self.position())?;
        let earlier = self.index_mut().map(|index| *index.types.entry(name.clone()).or_insert(incomplete));
        let ty = if self.eat_word("opaque") { incomplete } else { self.ty()? };
        if earlier != Some(incomplete) && earlier != Some(ty) {
            return self.fail(format!("the type `%{}` is defined twice", name.show()));
        }
        self.index_mut().map(|index| index.types.insert(name, ty));
        Ok(ty)
    }
}

/// Where the bodies of named types are. It is searched only when, and as far as, a type is used before its definition.
#[derive(Default)]
pub(super) struct TypeBodies<'a> {
    found: FxHashMap<Name<'a>, usize>,
    next_line: usize,
}

impl<'a> TypeBodies<'a> {
    fn find(&mut self, name: &Name<'a>, cursor: Cursor<'a>) -> Option<usize> {
        while !self.found.contains_key(name) {
            let (start, rest) = (self.next_line, cursor.bytes.get(self.next_line..)?);
            self.next_line += first_of([b'\n'], rest).unwrap_or(rest.len()) + 1;
            self.found.extend(type_defined_at(cursor, start));
        }
        self.found.get(name).copied()
    }
}

/// The name and body of a line that starts with `%name = type`.
fn type_defined_at(mut cursor: Cursor, start: usize) -> Option<(Name, usize)> {
    let line = &cursor.bytes[start..];
    cursor.offset =
        start + line.iter().position(|byte| !matches!(byte, b' ' | b'\t')).filter(|&at| line[at] == b'%')?;
    let name = cursor.name(1).ok()?;
    (cursor.eat(b'=') && cursor.eat_word("type")).then_some((name, cursor.offset))
}
