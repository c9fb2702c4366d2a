//! Constants and constant expressions.

use tdgen_rules::{Kind, Op, Relation, Role, Type};

use super::Parser;
use crate::ir::{Aggregate, Bits, Constant, Expression, mask};
use crate::read::lacks;
use crate::support::diagnostic::{Result, show};
use crate::target::{Target, op};

/// The operation of a cast's keyword, which `ptrtoint` and `inttoptr` lack. `generic` is the tables' for it.
pub(super) fn cast_named(target: &Target, word: &[u8], generic: Option<Op>) -> Option<Option<Op>> {
    match word {
        b"ptrtoint" | b"ptrtoaddr" | b"inttoptr" => Some(None),
        b"bitcast" => Some(Some(op::BITCAST)),
        _ => generic.filter(|&op| target.signature(op).relation != Relation::Unrelated).map(Some),
    }
}

impl Parser<'_, '_> {
    pub(super) fn typed_constant(&mut self) -> Result<(Type, Constant)> {
        let ty = self.ty()?;
        Ok((ty, self.constant(ty)?))
    }

    pub(super) fn constant(&mut self, ty: Type) -> Result<Constant> {
        let (position, word) = (self.position(), self.peek_word());
        let constant = match (self.peek(), word) {
            (b'@', _) if ty.is_pointer() => {
                let name = self.name(1)?;
                return self.symbol(name, position).map(Constant::Symbol);
            }
            (b'{' | b'[' | b'<', _) => return self.nested(|parser| parser.members(ty)),
            (_, b"c") if self.peek_at(1) == b'"' => return self.string_constant(ty),
            (_, b"zeroinitializer") => Constant::Zero,
            (_, b"undef") => Constant::Undefined,
            (_, b"poison") => Constant::Poison,
            (_, b"null") if ty.is_pointer() => Constant::Zero,
            (_, b"none") if ty == Type::TOKEN => Constant::Zero,
            (_, b"true" | b"false") if ty == Type::I1 => Constant::Bits(Bits::of((word == b"true").into())),
            (_, b"dso_local_equivalent" | b"no_cfi") => {
                self.word();
                return self.nested(|parser| parser.constant(ty));
            }
            (_, [b'0'..=b'9' | b'-', ..] | [b'u' | b's', b'0', ..]) if ty.is_int() => {
                return self.integer(ty).map(Constant::Bits);
            }
            (b'0'..=b'9' | b'-' | b'+', _) | (_, [b'f', b'0', ..]) if ty.kind() == Kind::Float && !ty.is_vector() => {
                return self.float(ty).map(Constant::Bits);
            }
            _ => return self.nested(|parser| Ok(parser.expression(ty)?.1)),
        };
        self.advance(word.len());
        Ok(constant)
    }

    #[cold]
    fn not_a_constant<T>(&self, ty: Type) -> Result<T> {
        self.expected(&format!("a value of type `{}`", self.module().types.show(ty)))
    }

    pub(super) fn expect_type(&mut self, wanted: Type) -> Result<()> {
        let position = self.position();
        let (found, types) = (self.ty()?, &self.module().types);
        if found == wanted {
            Ok(())
        } else {
            position.fail(format!("expected `{}`, found `{}`", types.show(wanted), types.show(found)))
        }
    }

    fn string_constant(&mut self, ty: Type) -> Result<Constant> {
        let position = self.position();
        self.advance(1);
        let (bytes, types) = (self.string()?.into_owned(), &self.module().types);
        if types.aggregate(ty) != Some(&Aggregate::Array { element: Type::I8, count: bytes.len() as u64 }) {
            return position.fail(format!(
                "this string has {} bytes, but its type is `{}`",
                bytes.len(),
                types.show(ty)
            ));
        }
        Ok(Constant::Bytes(bytes))
    }

    fn members(&mut self, ty: Type) -> Result<Constant> {
        let position = self.position();
        let (brackets, count): (&[u8], u64) = match self.module().types.aggregate(ty) {
            Some(Aggregate::Struct { fields, is_packed }) => {
                (if *is_packed { b"<{}>" } else { b"{}" }, fields.len() as u64)
            }
            Some(&Aggregate::Array { count, .. }) => (b"[]", count),
            None if ty.is_vector() => (b"<>", ty.lanes().into()),
            _ => return self.not_a_constant(ty),
        };
        let (opening, closing) = brackets.split_at(brackets.len() / 2);
        opening.iter().try_for_each(|&bracket| self.expect(bracket))?;
        // Arrays of numbers can be huge, so they are kept as bytes for as long as that is all they hold.
        let (mut bytes, mut members, mut index) = (Vec::new(), Vec::new(), 0);
        let mut packs = brackets == b"[]";
        self.list(closing[0], |parser| {
            let field = if ty.is_vector() {
                Some(ty.element())
            } else {
                parser.module().types.field(ty, index).map(|(_, field)| field)
            };
            let Some(field) = field.filter(|_| index < count) else {
                return parser.expected(&format!("`{}`", closing[0] as char));
            };
            parser.expect_type(field)?;
            let (size, short) = (parser.module().types.size(field) as usize, field.is_int() && field.bits() <= 64);
            let member = match short.then(|| parser.short_integer()).flatten() {
                Some(number) => Constant::Bits(Bits::of((number & mask(field.bits())).into())),
                None => parser.constant(field)?,
            };
            match member.as_u64().filter(|_| packs && !field.is_aggregate() && size <= 8) {
                Some(number) => bytes.extend_from_slice(&number.to_le_bytes()[..size]),
                None => {
                    let unpack = |chunk: &[u8]| {
                        Constant::Bits(Bits::of(chunk.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte))))
                    };
                    members.extend(std::mem::take(&mut bytes).chunks(size.max(1)).map(unpack).chain([member]));
                    packs = false;
                }
            }
            index += 1;
            Ok(())
        })?;
        closing[1..].iter().try_for_each(|&bracket| self.expect(bracket))?;
        if index != count {
            return position.fail(format!("`{}` has {count} members, not {index}", self.module().types.show(ty)));
        }
        Ok(match packs {
            true => Constant::Bytes(bytes),
            false if ty.is_vector() => Constant::vector(ty, members),
            false => Constant::Members(members),
        })
    }

    /// Gives the type too. An aliasee does not say it beforehand, and passes `void`.
    pub(super) fn expression(&mut self, mut ty: Type) -> Result<(Type, Constant)> {
        let (start, word) = (self.cursor, self.word());
        let generic = match word {
            b"icmp" | b"fcmp" => self.target.find(&[word, b" ", self.word()].concat()),
            b"select" => Some(op::SELECT),
            b"extractelement" => Some(op::EXTRACT_LANE),
            b"insertelement" => Some(op::INSERT_LANE),
            b"shufflevector" => Some(op::SHUFFLE),
            b"blockaddress" => return start.fail(lacks::BLOCK_ADDRESSES),
            b"ptrauth" => return start.fail(lacks::SIGNED_POINTERS),
            _ => self
                .target
                .find(word)
                .filter(|&op| self.target.operation(op).role == Role::Generic && !word.contains(&b'.')),
        };
        let cast = cast_named(self.target, word, generic);
        if generic.is_none() && cast.is_none() && !matches!(word, b"splat" | b"getelementptr") {
            self.cursor = start;
            return self.not_a_constant(ty);
        }
        self.flags();
        if self.eat_word("inrange") {
            self.skip_brackets(b'(', b')')?;
        }
        self.expect(b'(')?;
        let expression = if word == b"splat" && ty.is_vector() {
            self.expect_type(ty.element())?;
            let lanes = vec![self.constant(ty.element())?; ty.lanes() as usize];
            return self.expect(b')').map(|()| (ty, Constant::vector(ty, lanes)));
        } else if let Some(op) = cast {
            let (from, value) = self.typed_constant()?;
            self.expect_word("to")?;
            if ty == Type::VOID {
                ty = self.ty()?
            } else {
                self.expect_type(ty)?
            }
            self.expect(b')')?;
            if op == Some(op::BITCAST) && from.is_pointer() && from == ty {
                return Ok((ty, value));
            }
            Expression::Cast { op, from, value }
        } else {
            let element = if word == b"getelementptr" { Some(self.ty()?).filter(|_| self.eat(b',')) } else { None };
            let mut operands = Vec::new();
            self.list(b')', |parser| {
                parser.eat_word("inrange");
                parser.typed_constant().map(|operand| operands.push(operand))
            })?;
            if ty == Type::VOID {
                ty = operands.first().map_or(ty, |&(base, _)| base);
            }
            match (element, generic) {
                (Some(element), _) if !operands.is_empty() => Expression::Address { element, operands },
                (_, Some(op)) if self.target.properties(op).is_pure() => Expression::Operation { op, operands },
                _ => return start.fail(format!("this `{}` is malformed", show(word))),
            }
        };
        Ok((ty, Constant::Expression(Box::new(expression))))
    }
}
