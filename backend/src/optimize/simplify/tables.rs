//! Loads from constant tables, at constant offsets.

use tdgen_rules::{Kind, Type};

use super::Simplifier;
use crate::analysis::pointers::Derived;
use crate::ir::{Bits, Constant, Linkage, Types, Value};
use crate::target::ORDERED;

/// Only so many of a struct's fields are searched, which keeps the time linear.
const FIELDS_SEARCHED: usize = 64;

impl Simplifier<'_, '_> {
    pub(super) fn load_from_table(&mut self, load: Value, pointer: Value) -> Option<Value> {
        let (inst, module) = (self.function[load], self.context.module);
        let Derived { base, offset } = Derived::of(self.function, pointer);
        let global = &module[self.function.symbol(base)?];
        // A linker may choose another definition of a weak one.
        let variable = global.variable().filter(|variable| variable.is_constant && global.linkage != Linkage::Weak)?;
        let (initializer, start) = (variable.initializer.as_ref()?, u64::try_from(offset?).ok()?);
        let is_number = matches!(inst.ty.kind(), Kind::Int | Kind::Float | Kind::Pointer) && inst.ty.bits() <= 64;
        let end = start + u64::from(inst.ty.bytes());
        if !is_number || inst.traits().has(ORDERED) || end > module.types.size(global.ty) {
            return None;
        }
        let append = |bits: u64, at| Some(bits << 8 | u64::from(byte_at(&module.types, global.ty, initializer, at)?));
        Some(self.function.small_constant(inst.ty, (start..end).rev().try_fold(0, append)?))
    }
}

/// Gives nothing for a byte of an address, of a struct's padding, or that the host may mean to fill in.
fn byte_at(types: &Types, ty: Type, constant: &Constant, offset: u64) -> Option<u8> {
    match constant {
        Constant::Zero => Some(0),
        Constant::Bits(bits) => Some(Bits::word(&bits.0, u32::try_from(offset).ok()?.checked_mul(8)?, 8) as u8),
        Constant::Bytes(bytes) => bytes.get(offset as usize).copied(),
        Constant::Members(members) if ty.is_aggregate() => {
            let (index, (start, member)) = match types.element(ty) {
                Some((stride, element)) => {
                    offset.checked_div(stride).map(|index| (index as usize, (index * stride, element)))?
                }
                None => {
                    let holds = |&(_, (start, field)): &(usize, (u64, Type))| {
                        (start..start + types.size(field)).contains(&offset)
                    };
                    types.fields(ty).enumerate().take(FIELDS_SEARCHED).find(holds)?
                }
            };
            // Beside other members, an undefined one is padding, as in Rust's `None`.
            match members.get(index)? {
                Constant::Undefined => Some(0),
                inner => byte_at(types, member, inner, offset - start),
            }
        }
        _ => None,
    }
}
