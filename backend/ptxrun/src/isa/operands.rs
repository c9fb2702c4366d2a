//! Operands to slots, under the manual's rules for which registers suit which types.

use super::decoder::Decoder;
use crate::code::{Access, SINK, Slot, Special, Step};
use crate::error::{Result, invalid};
use crate::load::{Symbol, literal_bits};
use crate::memory::{RESERVED_SHARED_ADDRESS, Space};
use crate::syntax::{Literal, Operand};
use crate::types::{Class, Type, mask};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Exact,
    /// As `ld`, `st` and `cvt` allow.
    OrWider,
}

fn check_fit(register: Type, ty: Type, fit: Fit) -> Result<()> {
    let is_untyped = register.class == Class::Bits || ty.class == Class::Bits;
    let is_alike = register.class == ty.class || (register.is_integer() && ty.is_integer());
    let may_be_wider = fit == Fit::OrWider && (is_untyped || ty.is_integer());
    if register.bits() != ty.bits() && !(may_be_wider && register.bits() > ty.bits()) {
        invalid!("a {}-bit register stands for a {}-bit operand", register.bits(), ty.bits());
    }
    if !is_untyped && !is_alike {
        invalid!("a register's type does not suit the instruction's");
    }
    Ok(())
}

fn axis(member: &str) -> Option<usize> {
    ["x", "y", "z", "w"].iter().position(|&name| name == member)
}

impl<'a> Decoder<'a, '_, '_> {
    pub fn register(&mut self, operand: &Operand<'a>) -> Option<(Slot, Type)> {
        let (name, element) = match *operand {
            Operand::Name(name) => (name, None),
            Operand::Member(name, member) => (name, Some(axis(member)? as u32)),
            _ => return None,
        };
        match (self.builder.look_up(name)?, element) {
            (Symbol::Register { slot, ty, vector_length: 1 }, None) => Some((slot, ty)),
            (Symbol::Register { slot, ty, vector_length: length @ 2.. }, Some(element)) if element < length => {
                Some((slot + element * ty.bits().div_ceil(64), ty))
            }
            _ => None,
        }
    }

    pub fn destination(&mut self, operand: &Operand<'a>, ty: Type) -> Result<Slot> {
        Ok(self.fitted_destination(operand, ty, Fit::Exact)?.0)
    }

    /// The slot and the width of its register.
    pub fn fitted_destination(&mut self, operand: &Operand<'a>, ty: Type, fit: Fit) -> Result<(Slot, u32)> {
        match (self.register(operand), operand) {
            (Some((slot, register)), _) => check_fit(register, ty, fit).map(|()| (slot, register.bits())),
            (None, Operand::Name("_")) => Ok((SINK, ty.bits())),
            (None, Operand::Name(name)) => invalid!("`{name}` is not a declared register"),
            (None, _) => invalid!("a result must go to a register"),
        }
    }

    /// `d` or `d|p`, where the second is a predicate.
    pub fn destination_pair(&mut self, operand: &Operand<'a>, ty: Type) -> Result<[Slot; 2]> {
        Ok(match operand {
            Operand::Pair(pair) => [self.destination(&pair[0], ty)?, self.destination(&pair[1], Type::PRED)?],
            _ => [self.destination(operand, ty)?, SINK],
        })
    }

    pub fn source(&mut self, operand: &Operand<'a>, ty: Type) -> Result<Slot> {
        self.fitted_source(operand, ty, Fit::Exact)
    }

    pub fn fitted_source(&mut self, operand: &Operand<'a>, ty: Type, fit: Fit) -> Result<Slot> {
        if let Some((slot, register)) = self.register(operand) {
            return check_fit(register, ty, fit).map(|()| slot);
        }
        match *operand {
            Operand::Literal(literal) if ty.bits() <= 64 => {
                Ok(self.builder.constant(literal_bits(literal, ty)? & mask(ty.bits())))
            }
            Operand::Literal(Literal::Integer(low @ 0..)) => {
                let [low, _high] = [low as u64, 0].map(|half| self.builder.new_slot(half));
                Ok(low)
            }
            Operand::Not(name) if ty == Type::PRED => {
                let predicate = self.source(&Operand::Name(name), ty)?;
                Ok(self.temporary(&[predicate], |[value, ..]| value ^ 1))
            }
            Operand::Name(name) | Operand::Member(name, _) => invalid!("`{name}` is not a declared register"),
            _ => invalid!("an operand must be a register or a literal"),
        }
    }

    /// A source of `mov` or `cvta`, which may also be a special register or the address of a symbol.
    pub fn source_or_symbol(&mut self, operand: &Operand<'a>, ty: Type, fit: Fit) -> Result<Slot> {
        let (name, offset) = match *operand {
            Operand::Name(name) | Operand::Member(name, _) => (name, 0),
            Operand::Offset(name, offset) => (name, offset as u64),
            _ => return self.fitted_source(operand, ty, fit),
        };
        let base = match self.builder.look_up(name) {
            Some(Symbol::Static { address, .. } | Symbol::Function(address)) => self.builder.constant(address),
            Some(Symbol::Frame { place, .. }) => place.slot,
            Some(_) if offset == 0 => return self.fitted_source(operand, ty, fit),
            Some(_) => self.fitted_source(&Operand::Name(name), ty, fit)?,
            None => {
                self.special_register(name, if let Operand::Member(_, member) = operand { axis(member) } else { None })?
            }
        };
        if ty.bits() > 64 {
            invalid!("`{name}` is not a 128-bit register");
        }
        Ok(if offset == 0 { base } else { self.temporary(&[base], move |[base, ..]| base.wrapping_add(offset)) })
    }

    /// The machine has one multiprocessor, and each block is a cluster.
    fn special_register(&mut self, name: &str, axis: Option<usize>) -> Result<Slot> {
        let lanes = |below, own, above| Special::LaneMask { below, own, above };
        let special = match (name, axis) {
            ("%tid" | "%ntid" | "%ctaid" | "%nctaid", Some(3))
            | ("%cluster_ctaid", Some(_))
            | ("%smid" | "%gridid" | "%cluster_ctarank" | "%is_explicit_cluster", None) => {
                return Ok(self.builder.constant(0));
            }
            ("%cluster_nctaid", Some(_)) | ("%nsmid" | "%cluster_nctarank", None) => {
                return Ok(self.builder.constant(1));
            }
            (_, None) if name.starts_with("%envreg") => return Ok(self.builder.constant(0)),
            // No memory is reserved, so an access through one of these faults.
            (_, None) if name.starts_with("%reserved_smem_offset_") => {
                return Ok(self.builder.constant(RESERVED_SHARED_ADDRESS));
            }
            ("%nwarpid", None) => return Ok(self.builder.constant(64)),
            ("%clock" | "%clock64" | "%globaltimer" | "%globaltimer_lo", None) => {
                let slot = self.builder.new_slot(0);
                self.builder.emit(Step::ReadClock(slot));
                return Ok(slot);
            }
            ("%tid", Some(axis)) => Special::ThreadIndex(axis),
            ("%ntid", Some(axis)) => Special::BlockSize(axis),
            ("%ctaid" | "%clusterid", Some(axis @ ..3)) => Special::BlockIndex(axis),
            ("%nctaid" | "%nclusterid", Some(axis @ ..3)) => Special::GridSize(axis),
            ("%laneid", None) => Special::Lane,
            ("%warpid", None) => Special::Warp,
            ("%lanemask_eq", None) => lanes(false, true, false),
            ("%lanemask_lt", None) => lanes(true, false, false),
            ("%lanemask_le", None) => lanes(true, true, false),
            ("%lanemask_gt", None) => lanes(false, false, true),
            ("%lanemask_ge", None) => lanes(false, true, true),
            ("%dynamic_smem_size", None) => Special::DynamicSharedSize,
            _ => invalid!("`{name}` is not declared, nor a special register that the interpreter has"),
        };
        Ok(self.builder.special(special))
    }

    /// Resolves the `count` elements of `{a, b}` or of a vector register, or a lone scalar.
    pub fn elements<T>(
        &mut self,
        operand: &Operand<'a>,
        count: usize,
        mut resolve: impl FnMut(&mut Self, &Operand<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        match operand {
            Operand::Vector(elements) if elements.len() == count => {
                elements.iter().map(|element| resolve(self, element)).collect()
            }
            Operand::Name(name) if (2..=4).contains(&count) => ["x", "y", "z", "w"][..count]
                .iter()
                .map(|member| resolve(self, &Operand::Member(name, member)))
                .collect(),
            _ if count == 1 => Ok(vec![resolve(self, operand)?]),
            _ => invalid!("needs a vector of {count} elements"),
        }
    }

    /// The memory at `[operand]`: `count` values of a type, in a space or else at a generic address.
    pub fn access(
        &mut self,
        operand: &Operand<'a>,
        mut space: Option<Space>,
        ty: Type,
        count: usize,
    ) -> Result<Access> {
        let Operand::Address(inner) = operand else { invalid!("needs an address in brackets") };
        let mut bits = self.builder.address_bits();
        let (name, mut offset) = match inner[..] {
            [Operand::Name(name)] => (Some(name), 0),
            [Operand::Offset(name, offset)] => (Some(name), offset as u64),
            [Operand::Literal(Literal::Integer(address))] => (None, address as u64),
            _ => invalid!("malformed address"),
        };
        if name.is_some() && i32::try_from(offset as i64).is_err() {
            invalid!("the offset in an address must fit in 32 bits");
        }
        let (base, spaces) = match name.map(|name| self.builder.symbol(name)).transpose()? {
            None => (self.builder.constant(0), None),
            Some(Symbol::Static { space, address }) => (self.builder.constant(address), Some((space, space))),
            Some(Symbol::Frame { declared, stored, place }) => (place.slot, Some((declared, stored))),
            Some(Symbol::Register { slot, ty, vector_length: 1 })
                if ty.format().is_none() && matches!(ty.bits(), 32 | 64) =>
            {
                if ty.bits() < bits && matches!(space, None | Some(Space::Global)) {
                    invalid!("a 32-bit register cannot hold this address");
                }
                bits = ty.bits();
                (slot, None)
            }
            Some(_) => invalid!("an address must be a variable or a 32- or 64-bit integer register"),
        };
        match (spaces, space) {
            (None, _) => {}
            (Some((_, stored)), None) => offset = offset.wrapping_add(stored.window(bits)),
            (Some((declared, stored)), Some(used)) if used == declared || used == stored => space = Some(stored),
            (Some((declared, _)), Some(used)) => invalid!("a {declared} variable is used as {used} memory"),
        }
        let (element_bytes, size) = (ty.bytes().min(8) as usize, ty.bytes() * count as u64);
        Ok(Access { space, base, offset, address_mask: mask(bits), element_bytes, size })
    }
}

/// The slots of a value of this type: two for 128 bits.
pub fn halves(slot: Slot, ty: Type) -> impl Iterator<Item = Slot> {
    (0..ty.bits().div_ceil(64)).map(move |half| if slot == SINK { SINK } else { slot + half })
}
