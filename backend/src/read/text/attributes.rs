//! Flags and attributes. Those that are unknown are skipped, so that newer IR reads too.

use tdgen_rules::Traits;

use super::Parser;
use super::cursor::Cursor;
use crate::ir::{Attributes, Effects, Text, ValueAttributes, effects, mask};
use crate::support::diagnostic::Result;
use crate::target::{FAST_MATH, Target};

fn starts_type(target: &Target, word: &[u8]) -> bool {
    matches!(word, [] | [b'i', b'0'..=b'9', ..] | b"ptr" | b"void" | b"label" | b"metadata" | b"token" | b"target")
        || matches!(word, b"x86_fp80" | b"ppc_fp128" | b"x86_amx" | b"x86_mmx")
        || target.float_types.iter().any(|float| float.spelling.as_bytes() == word)
}

fn starts_value(target: &Target, word: &[u8]) -> bool {
    match word {
        b"noundef" | b"nonnull" | b"noalias" | b"readonly" | b"align" | b"captures" | b"dereferenceable" => false,
        [] | [b'0'..=b'9' | b'-' | b'.', ..] | [b'u' | b's' | b'f', b'0', ..] => true,
        b"true" | b"false" | b"null" | b"none" | b"undef" | b"poison" | b"zeroinitializer" | b"c" | b"splat" => true,
        b"getelementptr" | b"select" | b"icmp" | b"fcmp" | b"extractelement" | b"insertelement" | b"shufflevector" => {
            true
        }
        b"blockaddress" | b"ptrauth" | b"dso_local_equivalent" | b"no_cfi" => true,
        _ => super::constants::cast_named(target, word, None).is_some() || target.find(word).is_some(),
    }
}

impl<'a> Parser<'_, 'a> {
    #[inline]
    pub(super) fn flags(&mut self) -> Traits {
        let mut flags = Traits::NONE;
        while self.peek().is_ascii_lowercase() && self.peek_at(1).is_ascii_lowercase() {
            let word = self.peek_word();
            flags |= match self.target.spelled_flags.iter().find(|flag| flag.spelling.as_bytes() == word) {
                Some(flag) => flag.value,
                None if word == b"fast" => FAST_MATH,
                None => break,
            };
            self.advance(word.len());
        }
        flags
    }

    pub(super) fn alignment(&mut self) -> Result<u64> {
        let position = self.position();
        match if self.peek() == b'(' { self.in_parentheses(Cursor::number)? } else { self.number()? } {
            bytes if bytes.is_power_of_two() && bytes <= 1 << 32 => Ok(bytes),
            _ => position.fail("an alignment must be a power of two, up to 2^32"),
        }
    }

    /// Those before a result type, among which are the linkage and calling convention. `other` sees each word.
    #[inline]
    pub(super) fn result_attributes(&mut self, other: impl FnMut(&[u8])) -> Result<ValueAttributes> {
        self.attributes_until(|target, word| starts_type(target, word) || word == b"addrspace", other)
    }

    /// Those between a type and a value or name.
    #[inline]
    pub(super) fn value_attributes(&mut self) -> Result<ValueAttributes> {
        if self.peek() == b'%' { Ok(ValueAttributes::default()) } else { self.attributes_until(starts_value, |_| {}) }
    }

    fn attributes_until(
        &mut self,
        ends: fn(&Target, &[u8]) -> bool,
        mut other: impl FnMut(&[u8]),
    ) -> Result<ValueAttributes> {
        let mut attributes = ValueAttributes::default();
        loop {
            if self.peek() == b'"' {
                attributes.add_string(&self.string_attribute()?.0);
                continue;
            }
            let word = self.peek_word();
            if ends(self.target, word) {
                return Ok(attributes);
            }
            self.advance(word.len());
            match word {
                b"signext" => attributes.sign_extends = true,
                b"noalias" => attributes.no_alias = true,
                b"readonly" | b"readnone" => attributes.read_only = true,
                b"align" => attributes.alignment = Some(self.alignment()?),
                b"alignstack" => attributes.stack_alignment = Some(self.alignment()?),
                b"writeonly" => attributes.write_only = true,
                b"nocapture" => attributes.is_not_captured = true,
                b"captures" => {
                    attributes.is_not_captured = self.rest().starts_with(b"(none)");
                    self.skip_brackets(b'(', b')')?;
                }
                b"range" if self.peek() == b'(' => attributes.range = self.range()?,
                b"byval" | b"byref" | b"elementtype" if self.eat(b'(') => {
                    let slot = match word {
                        b"byval" => &mut attributes.by_value,
                        b"byref" => &mut attributes.by_reference,
                        _ => &mut attributes.element_type,
                    };
                    *slot = Some(self.ty()?);
                    self.expect(b')')?;
                }
                b"byval" => attributes.by_value = Some(self.pointee),
                b"cc" => other(self.word()),
                _ if self.peek() == b'(' => self.skip_brackets(b'(', b')')?,
                _ => other(word),
            }
        }
    }

    /// `(i32 0, 1024)`. One that is not short is skipped.
    fn range(&mut self) -> Result<Option<[u64; 2]>> {
        let start = self.cursor;
        self.advance(1);
        let bits = self.ty()?.bits();
        let (least, end) = (self.short_integer(), self.eat(b',').then(|| self.short_integer()).flatten());
        if let Some((least, end)) = least.zip(end).filter(|_| bits <= 64 && self.eat(b')')) {
            return Ok(Some([least & mask(bits), end & mask(bits)]));
        }
        self.cursor = start;
        self.skip_brackets(b'(', b')').map(|()| None)
    }

    /// `(read, argmem: readwrite)`. Places that we do not tell apart add to the rest.
    fn memory_effects(&mut self) -> Result<Effects> {
        let mut accesses = [0; 3];
        self.expect(b'(')?;
        self.list(b')', |parser| {
            let first = parser.word();
            let (place, access) = if parser.eat(b':') { (Some(first), parser.word()) } else { (None, first) };
            let access = effects::ACCESSES.iter().position(|known| known.as_bytes() == access).unwrap_or(3) as u8;
            match place.map(|place| effects::PLACES.iter().position(|known| known.as_bytes() == place)) {
                None => accesses = [access; 3],
                Some(Some(index)) => accesses[index] = access,
                Some(None) => accesses[2] |= access,
            }
            Ok(())
        })?;
        Ok(Effects::accessing(accesses))
    }

    fn string_attribute(&mut self) -> Result<(Text<'a>, Text<'a>)> {
        Ok((self.string()?, if self.eat(b'=') { self.string()? } else { Default::default() }))
    }

    /// Reads one attribute of a function, or what else may follow its parameters. `group` sees a group's number.
    pub(super) fn function_attribute(
        &mut self,
        attributes: &mut Attributes<'a>,
        mut group: impl FnMut(u64),
    ) -> Result<()> {
        if self.eat(b'#') {
            return self.number().map(&mut group);
        }
        if self.peek() == b'"' {
            return self.string_attribute().map(|attribute| attributes.strings.push(attribute));
        }
        let word = self.word();
        attributes.effects = attributes.effects.and(Effects::of_old_attribute(word).unwrap_or_default());
        match word {
            b"convergent" => attributes.effects.is_convergent = true,
            b"willreturn" => attributes.effects.will_return = true,
            b"memory" if self.peek() == b'(' => attributes.effects = attributes.effects.and(self.memory_effects()?),
            [] => return self.expected("an attribute"),
            b"alwaysinline" => attributes.always_inline = true,
            b"noinline" => attributes.no_inline = true,
            b"noreturn" => attributes.no_return = true,
            b"align" => _ = (self.eat(b'='), self.alignment()?),
            b"section" | b"partition" | b"gc" => _ = self.string()?,
            b"personality" => _ = self.typed_constant()?,
            b"prefix" | b"prologue" => attributes.has_data = self.typed_constant().map(|_| true)?,
            // Newer IR gives the float modes like this, in place of string attributes.
            b"denormal_fpenv" => {
                let (rest, start) = (self.rest(), self.offset);
                self.skip_brackets(b'(', b')')?;
                let modes = &rest[1..self.offset - start];
                let single =
                    memchr::memmem::find(modes, b"float:").map_or(modes, |at| modes[at + 6..].trim_ascii_start());
                if single.starts_with(b"preservesign") {
                    attributes.strings.push((b"denormal-fp-math-f32".into(), b"preserve-sign".into()));
                }
            }
            _ if self.peek() == b'(' => self.skip_brackets(b'(', b')')?,
            _ if self.eat(b'=') => _ = self.number()?,
            _ => {}
        }
        Ok(())
    }
}
