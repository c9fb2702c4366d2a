//! Intrinsics: their names, and the operations that they become.

use smallvec::SmallVec;
use tdgen_rules::{Kind, Op, Role, Traits, Type, TypeExpr};

use super::BodyBuilder;
use crate::ir::{OWN_OPERATIONS, Value, ValueAttributes};
use crate::support::diagnostic::Result;
use crate::target::{Target, op};

fn is_reflection(target: &Target, name: &[u8]) -> bool {
    target.conventions.reflect_functions.iter().any(|function| function.as_bytes() == name)
}

/// Whether a call of this name is the compiler's to carry out.
#[inline]
pub fn is_intrinsic(target: &Target, name: &[u8]) -> bool {
    name.starts_with(b"llvm.") || is_reflection(target, name)
}

/// Finds an intrinsic, with or without the suffixes that name its overloaded types.
pub fn intrinsic_named(target: &Target, mut name: &[u8]) -> Option<Op> {
    if is_reflection(target, name) {
        return Some(op::REFLECT);
    }
    if let Some(name) = name.strip_prefix(OWN_OPERATIONS.as_bytes()) {
        let name = name.split(|&byte| byte == b'.').next()?;
        let is_it = |&op: &Op| {
            target.bytes(target.operation(op).name) == name && target.signature(op).results.range().len() < 2
        };
        let is_value = |&op: &Op| {
            !target.operands(op).iter().any(|slot| target.types[slot.ty.index()] == TypeExpr::Fixed(Type::LABEL))
        };
        let is_ruled =
            |&op: &Op| matches!(target.operation(op).role, Role::Generic | Role::Optional) && op != op::VALUE;
        return (0..target.operations.len() as u16).map(Op).find(is_it).filter(is_value).filter(is_ruled);
    }
    loop {
        if let Some(op) = target.find(name) {
            return Some(op);
        }
        name = without_type_suffix(name)?;
    }
}

/// The name without its last overloaded type, if it has one.
pub(super) fn without_type_suffix(name: &[u8]) -> Option<&[u8]> {
    let dot = name.iter().rposition(|&byte| byte == b'.')?;
    let suffix = &name[dot + 1..];
    let letters = suffix.iter().take_while(|byte| byte.is_ascii_lowercase()).count();
    let is_type = matches!(&suffix[..letters], b"i" | b"f" | b"bf" | b"p" | b"v" | b"a") && letters < suffix.len();
    // `.inline` forbids a call to a library, which is never made.
    let is_inline = matches!(name, b"llvm.memcpy.inline" | b"llvm.memset.inline");
    // The name of a struct, or of a target's type, may hold dots itself.
    let named = [&b".p0s_"[..], b".s_", b".sl_"].into_iter().find_map(|start| memchr::memmem::find(name, start));
    Some(&name[..named.or((is_type || is_inline).then_some(dot))?])
}

impl BodyBuilder<'_, '_> {
    pub(super) fn intrinsic(
        &mut self,
        op: Op,
        result: Type,
        arguments: &[Value],
        attributes: &[ValueAttributes],
        flags: Traits,
    ) -> Result<Value> {
        let pointer = self.types.layout.pointer(self.target.conventions.generic);
        match (self.target.operation(op).role, op, arguments) {
            // `texsurf.handle` names its variable twice, first as metadata.
            (Role::Intrinsic, _, &[first, ref rest @ ..]) if self.type_of(first) == Type::METADATA => {
                self.with_flat_results(op, result, rest, 0)
            }
            (Role::Intrinsic, ..) => self.with_flat_results(op, result, arguments, 0),
            (Role::Hint, ..) => Ok(self.hint(op, result, arguments)),
            (_, op::VA_START, &[list]) if result == Type::VOID => {
                let start = self.add(op::VA_START, pointer, &[], 0);
                self.store(start, list, None, Traits::NONE).map(|()| self.function.undefined(result))
            }
            (_, op::ASSUME, &[condition]) if result == Type::VOID => {
                self.expect(condition, Type::I1)?;
                let says_something = self.function.known(condition).is_none();
                Ok(if says_something { self.add(op, result, &[condition], 0) } else { self.function.undefined(result) })
            }
            (_, op::VA_COPY, &[target, source]) if result == Type::VOID => {
                let next = self.load(pointer, source, None, Traits::NONE)?;
                self.store(next, target, None, Traits::NONE).map(|()| self.function.undefined(result))
            }
            // A debugger can ask for a variable at any time, so none shares its memory.
            (_, op::LIFETIME_START | op::LIFETIME_END, _)
                if result == Type::VOID && self.module.describes_variables =>
            {
                Ok(self.function.undefined(result))
            }
            (_, op::LIFETIME_START | op::LIFETIME_END, &[.., pointer]) if result == Type::VOID => {
                // In older IR, a size may mark just a part of the variable.
                let size = self.function.known(arguments[0]).filter(|_| arguments.len() > 1).unwrap_or(u64::MAX);
                Ok(if self.type_of(pointer).is_pointer() {
                    self.add(op, result, &[pointer], size)
                } else {
                    self.misfit(op, result, arguments)?
                })
            }
            (_, op::POWI, &[base, exponent]) if self.function.known(exponent).is_some() => {
                let power = self.constant_power(base, self.function.known_signed(exponent).unwrap_or(0), flags)?;
                self.expect(power, result).map(|()| power)
            }
            (_, op::REFLECT, &[question]) if result.is_int() => Ok(self.add(op, result, &[question], 0)),
            (_, op::OBJECT_SIZE, &[_, wants_least, ..]) if result.is_int() => {
                Ok(self.function.int(result, if self.function.known(wants_least) == Some(0) { -1 } else { 0 }))
            }
            (Role::Structural, ..) => self.misfit(op, result, arguments),
            _ => self.generic_intrinsic(op, result, arguments, attributes, flags),
        }
    }

    /// What stands for a call that is dropped.
    fn hint(&mut self, op: Op, result: Type, arguments: &[Value]) -> Value {
        match (self.target.name(op), result, arguments) {
            ("llvm.is.constant", Type::I1, &[value]) => {
                let is_constant = self.function.limbs(value).is_some() || self.function[value].op == op::ZERO;
                self.function.int(result, is_constant.into())
            }
            // Either answer is allowed, but a check that the user asked for should run.
            (name, Type::I1, _) if name.starts_with("llvm.allow.") => self.function.int(result, 1),
            ("llvm.type.test" | "llvm.public.type.test" | "llvm.experimental.widenable.condition", Type::I1, _) => {
                self.function.int(result, 1)
            }
            (.., &[first, ..]) if self.type_of(first) == result => first,
            _ => self.function.zero(result),
        }
    }

    fn generic_intrinsic(
        &mut self,
        op: Op,
        result: Type,
        arguments: &[Value],
        attributes: &[ValueAttributes],
        mut traits: Traits,
    ) -> Result<Value> {
        let (signature, slots) = (self.target.signature(op), self.target.operands(op));
        let mut operands: SmallVec<[Value; 8]> = arguments.into();
        if signature.flag_argument != Traits::NONE && operands.len() > slots.len() {
            match operands
                .pop()
                .filter(|&flag| self.type_of(flag) == Type::I1)
                .and_then(|flag| self.function.known(flag))
            {
                Some(flag) => traits |= if flag != 0 { signature.flag_argument } else { Traits::NONE },
                None => {
                    return self.fail(format!("the last argument of `{}` must be a constant i1", self.target.name(op)));
                }
            }
        }
        if signature.traits.has(Traits::ALIGNMENT) {
            let is_pointer = |value: &Value| self.type_of(*value).kind() == Kind::Pointer;
            let addresses = arguments
                .iter()
                .zip(attributes)
                .zip(slots)
                .filter(|((value, _), slot)| is_pointer(value) && self.target.is_address(op, slot));
            let mut alignment = addresses.map(|((_, attributes), _)| attributes.alignment.unwrap_or(1)).min();
            // Older IR has the alignment as an argument: the one i32 that the operation has no use for.
            if operands.len() == slots.len() + 1
                && let Some(index) = operands.iter().rposition(|&value| self.type_of(value) == Type::I32)
            {
                alignment = self.function.known(operands.remove(index));
            }
            traits = traits.with_alignment(alignment.unwrap_or(1).max(1));
        }
        for (operand, slot) in operands.iter_mut().zip(slots) {
            // A length always fits 64 bits, but cutting an exponent would change it.
            if let TypeExpr::Fixed(wanted) = self.target.types[slot.ty.index()]
                && self.type_of(*operand).is_int()
                && (wanted == Type::I64 || wanted == Type::I32 && self.type_of(*operand).bits() < 32)
            {
                *operand = self.resize(if wanted == Type::I64 { op::ZEXT } else { op::SEXT }, wanted, *operand)?;
            }
        }
        let first_result = self.types.field(result, 0).map_or(result, |(_, field)| field);
        let value = self.operation(op, first_result, &operands, traits)?;
        if let (op::FREXP, Some((_, wanted))) = (op, self.types.field(result, 1)) {
            let [fraction, exponent] = [1, 2].map(|index| Value(value.0 + index));
            let parts = [fraction, self.resize(op::SEXT, wanted, exponent)?];
            return self.struct_of(result, &parts);
        }
        let value = self.as_struct(value)?;
        if self.type_of(value) == result { Ok(value) } else { self.misfit(op, result, arguments) }
    }
}
