//! Conversions between types.

use super::{Eval, Evaluator, Parts, Reported};
use crate::lang::limits::VALUE_DEPTH;
use crate::lang::source::Span;
use crate::lang::store::{Int, Kind, Type, TypeId, ValueId};
use crate::lang::syntax::Op;

fn fits_in_bits(number: i64, width: u32) -> bool {
    width >= 64 || number >> width == 0 || (width > 0 && number >> (width - 1) == -1)
}

pub fn bit_of_number(number: i64, index: usize) -> ValueId {
    ValueId::bit(index < 64 && number >> index & 1 == 1)
}

impl Evaluator {
    pub(super) fn list_type(&mut self, element: TypeId) -> Eval<TypeId> {
        let depth = std::iter::successors(Some(element), |&ty| self.store.types.element(ty)).count();
        self.within(VALUE_DEPTH, depth)?;
        Ok(self.store.types.list_of(element))
    }

    /// `value` as a `ty`, if that can be had now.
    pub(super) fn convert(&mut self, value: ValueId, ty: TypeId) -> Eval<Option<ValueId>> {
        if value == ValueId::UNSET || self.ty(value) == ty {
            return Ok(Some(value));
        }
        Ok(match (self.kind(value), &self.store.types[ty]) {
            (Kind::Bit(_) | Kind::Bits, Type::Int) => self.store.values.number(value).map(|number| self.int(number)),
            (Kind::Int(Int(number @ (0 | 1))), Type::Bit) => Some(ValueId::bit(number == 1)),
            (Kind::Int(int), &Type::Bits(width)) if fits_in_bits(int.0, width) => {
                Some(self.bits(&(0..width as usize).map(|index| bit_of_number(int.0, index)).collect::<Parts>())?)
            }
            (Kind::Bits, Type::Bit) if self.store.values.parts(value).len() == 1 => Some(self.part(value, 0)),
            (_, Type::Bits(1)) if self.ty(value) == TypeId::BIT => Some(self.bits(&[value])?),
            (Kind::List, &Type::List(element_type)) => {
                let mut elements = Parts::from_slice(self.store.values.parts(value));
                self.count_steps(elements.len() / 4)?;
                for element in &mut elements {
                    let Some(converted) = self.convert(*element, element_type)? else { return Ok(None) };
                    *element = converted;
                }
                Some(if *elements == *self.store.values.parts(value) { value } else { self.list(ty, &elements)? })
            }
            _ => self.store.is_subtype(self.ty(value), ty).then_some(value),
        })
    }

    /// `value` as a `ty`, or a cast that may succeed later. `None` if the types rule that out.
    #[inline]
    pub(super) fn coerce(&mut self, value: ValueId, ty: TypeId) -> Eval<Option<ValueId>> {
        if self.store.is_subtype(self.ty(value), ty) {
            return Ok(Some(value));
        }
        match self.convert(value, ty)? {
            None if self.store.is_convertible(self.ty(value), ty) => {
                self.make(Kind::Operation(Op::Cast), ty, &[value]).map(Some)
            }
            converted => Ok(converted),
        }
    }

    /// `value` as a field of type `ty` holds it: a `bits` field always has its separate bits.
    #[inline]
    pub(super) fn coerce_for_field(&mut self, value: ValueId, ty: TypeId) -> Eval<Option<ValueId>> {
        match (self.coerce(value, ty)?, self.store.types.width(ty)) {
            (Some(value), Some(width)) if self.kind(value) != Kind::Bits => {
                let bits = self.select_bits(value, 0..width)?;
                self.bits(&bits).map(Some)
            }
            (coerced, _) => Ok(coerced),
        }
    }

    /// What a field of this type holds until it is set.
    pub(super) fn unset(&mut self, ty: TypeId) -> Eval<ValueId> {
        Ok(self.coerce_for_field(ValueId::UNSET, ty)?.unwrap_or(ValueId::UNSET))
    }

    pub(super) fn select_bits(&mut self, value: ValueId, indices: impl IntoIterator<Item = usize>) -> Eval<Parts> {
        indices.into_iter().map(|index| self.bit(value, index)).collect()
    }

    pub(super) fn bit(&mut self, value: ValueId, index: usize) -> Eval<ValueId> {
        match self.kind(value) {
            Kind::Unset | Kind::Bit(_) | Kind::BitOf(_) => Ok(value),
            Kind::Int(Int(number)) => Ok(bit_of_number(number, index)),
            Kind::Bits => match self.store.values.parts(value).get(index) {
                Some(&bit) => Ok(bit),
                None => self.fail(self.at, format!("`{}` has no bit {index}", self.store.brief(value))),
            },
            kind if self.ty(value) == TypeId::BIT && kind != Kind::Operation(Op::Cond) => Ok(value),
            _ => self.make(Kind::BitOf(index as u32), TypeId::BIT, &[value]),
        }
    }

    /// A value and its type, for messages.
    pub(super) fn describe(&self, value: ValueId) -> String {
        match self.kind(value) {
            Kind::Unset => "`?`".to_owned(),
            _ if self.ty(value) == TypeId::ANY_RECORD => format!("`{}`, of no known class", self.store.brief(value)),
            _ => format!("`{}` of type `{}`", self.store.brief(value), self.store.type_text(self.ty(value))),
        }
    }

    #[cold]
    pub(super) fn mismatch(&mut self, span: Span, expected: &str, found: ValueId) -> Reported {
        let diagnostic = self.error(span, format!("expected {expected}, found {}", self.describe(found)));
        self.report(diagnostic)
    }

    #[cold]
    pub(super) fn type_mismatch(&mut self, span: Span, expected: TypeId, found: ValueId) -> Reported {
        self.mismatch(span, &format!("a value of type `{}`", self.store.type_text(expected)), found)
    }

    /// The type of a value that must have one, as everything but `?` does.
    pub(super) fn known_type(&mut self, span: Span, value: ValueId) -> Eval<TypeId> {
        match value {
            ValueId::UNSET => Err(self.mismatch(span, "a value with a type", value)),
            _ => Ok(self.ty(value)),
        }
    }

    /// Widens `so_far` to hold `value` too.
    pub(super) fn unify(&mut self, so_far: Option<TypeId>, span: Span, value: ValueId) -> Eval<Option<TypeId>> {
        match so_far {
            _ if value == ValueId::UNSET => Ok(so_far),
            None => Ok(Some(self.ty(value))),
            Some(ty) => match self.store.common_type(ty, self.ty(value)) {
                None => Err(self.type_mismatch(span, ty, value)),
                common => Ok(common),
            },
        }
    }
}
