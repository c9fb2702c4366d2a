//! Calls of functions, intrinsics and inline assembly.

use smallvec::SmallVec;
use tdgen_rules::{Kind, Op, Role, Traits, Type, TypeExpr};

use super::Builder;
use crate::diagnostic::{Result, show};
use crate::ir::{Aggregate, Call, InlineAsm, Signature, Value, ValueAttributes};
use crate::target::{CONVENTIONS, TABLES, is_address, op};

pub enum Callee<'c> {
    Value(Value),
    /// Its operation, if the target has it, and its name.
    Intrinsic(Option<Op>, &'c [u8]),
    Assembly {
        template: &'c [u8],
        constraints: &'c [u8],
        has_side_effects: bool,
    },
}

fn is_reflection(name: &[u8]) -> bool {
    CONVENTIONS.reflect_functions.iter().any(|function| function.as_bytes() == name)
}

/// Whether a call of this name is the compiler's to carry out.
#[inline]
pub fn is_intrinsic(name: &[u8]) -> bool {
    name.starts_with(b"llvm.") || is_reflection(name)
}

/// Finds an intrinsic, with or without the suffixes that name its overloaded types.
pub fn intrinsic_named(mut name: &[u8]) -> Option<Op> {
    if is_reflection(name) {
        return Some(op::REFLECT);
    }
    loop {
        if let Some(op) = TABLES.find(name) {
            return Some(op);
        }
        let dot = memchr::memrchr(b'.', name)?;
        let suffix = &name[dot + 1..];
        let letters = suffix.iter().take_while(|byte| byte.is_ascii_lowercase()).count();
        let is_type = matches!(&suffix[..letters], b"i" | b"f" | b"bf" | b"p" | b"v" | b"a") && letters < suffix.len();
        // `.inline` forbids a call to a library, which is never made.
        let is_inline = matches!(name, b"llvm.memcpy.inline" | b"llvm.memset.inline");
        // The name of a struct, or of a target's type, may hold dots itself.
        let named = [&b".p0s_"[..], b".s_", b".sl_"].into_iter().find_map(|start| memchr::memmem::find(name, start));
        name = &name[..named.or((is_type || is_inline).then_some(dot))?];
    }
}

impl Builder<'_, '_> {
    /// `signature` is a function type, or just the result type. `attributes` has one entry for each argument.
    pub fn call(
        &mut self,
        signature: Type,
        callee: Callee,
        arguments: &[Value],
        (result_attributes, attributes): (ValueAttributes, &[ValueAttributes]),
        flags: Traits,
    ) -> Result<Value> {
        let declared = self.types.signature(signature);
        let result = declared.map_or(signature, |declared| declared.result);
        if let Some(Signature { parameters, is_variadic, .. }) = declared {
            if arguments.len() < parameters.len() || arguments.len() > parameters.len() && !is_variadic {
                return self.fail(format!(
                    "the call has {} arguments, but its type has {}",
                    arguments.len(),
                    parameters.len()
                ));
            }
            arguments.iter().zip(parameters).try_for_each(|(&argument, &ty)| self.expect(argument, ty))?;
        }
        if result != Type::VOID && result != Type::TOKEN {
            self.check_value(result)?;
        }
        match callee {
            Callee::Intrinsic(Some(op), _) => self.intrinsic(op, result, arguments, attributes, flags),
            Callee::Intrinsic(None, name) => {
                // It is an error only if it is still there after reflection.
                let name = self.function.add_text(|text| text.extend(show(name).bytes()));
                Ok(self.add(op::UNKNOWN_INTRINSIC, result, arguments, name))
            }
            Callee::Assembly { template, constraints, has_side_effects } => {
                let touches_memory = constraints.contains(&b'm');
                let [template, constraints] =
                    [template, constraints].map(|part| self.function.add_text(|text| text.extend_from_slice(part)));
                self.function.asms.push(InlineAsm { template, constraints, has_side_effects, touches_memory });
                self.with_flat_results(op::INLINE_ASM, result, arguments, self.function.asms.len() as u64 - 1)
            }
            Callee::Value(callee) => {
                if self.type_of(callee) != self.types.layout.pointer(CONVENTIONS.generic) {
                    return self.fail("only a pointer in the generic address space can be called");
                }
                arguments.iter().try_for_each(|&argument| self.check_value(self.type_of(argument)))?;
                let parameters = arguments.iter().map(|&argument| self.type_of(argument)).collect();
                let implied =
                    || self.types.intern(Aggregate::Function(Signature { result, parameters, is_variadic: false }));
                let signature =
                    if declared.is_some() { signature } else { implied().or_else(|problem| self.fail(problem))? };
                self.function.calls.push(Call { signature, result: result_attributes, arguments: attributes.to_vec() });
                let operands: SmallVec<[Value; 8]> = [callee].into_iter().chain(arguments.iter().copied()).collect();
                Ok(self.add(op::CALL, result, &operands, self.function.calls.len() as u64 - 1))
            }
        }
    }

    /// An instruction whose results are the fields of `result`, if that is a struct.
    fn with_flat_results(&mut self, op: Op, result: Type, arguments: &[Value], data: u64) -> Result<Value> {
        if !result.is_aggregate() {
            return Ok(self.add(op, result, arguments, data));
        }
        let fields: SmallVec<[Type; 8]> = self.types.fields(result).map(|(_, field)| field).collect();
        let value = self.function.create_with_results(op, &fields, arguments, data);
        self.place(value);
        let results: SmallVec<[Value; 8]> = self.function.results(value).collect();
        Ok(self.add(op::PARTS, result, &results, 0))
    }

    fn intrinsic(
        &mut self,
        op: Op,
        result: Type,
        arguments: &[Value],
        attributes: &[ValueAttributes],
        flags: Traits,
    ) -> Result<Value> {
        let pointer = self.types.layout.pointer(CONVENTIONS.generic);
        match (TABLES.operation(op).role, op, arguments) {
            (Role::Intrinsic, ..) => self.with_flat_results(op, result, arguments, 0),
            (Role::Hint, _, [first, ..]) if self.type_of(*first) == result => Ok(*first),
            (Role::Hint, ..) => Ok(self.function.zero(result)),
            (_, op::VA_START, &[list]) if result == Type::VOID => {
                let start = self.add(op::VA_START, pointer, &[], 0);
                self.store(start, list, None, Traits::NONE).map(|()| self.function.undefined(result))
            }
            (_, op::VA_COPY, &[target, source]) if result == Type::VOID => {
                let next = self.load(pointer, source, None, Traits::NONE)?;
                self.store(next, target, None, Traits::NONE).map(|()| self.function.undefined(result))
            }
            (_, op::LIFETIME_START | op::LIFETIME_END, &[.., pointer]) if result == Type::VOID => {
                let slot = if self.function[pointer].op == op::ADDRSPACECAST {
                    self.function.operands(pointer)[0]
                } else {
                    pointer
                };
                // In older IR, a size may mark just a part of the variable.
                let covers = |size| self.function.known(arguments[0]).is_none_or(|marked| marked >= size);
                let is_marked = self.function[slot].op == op::STACK_SLOT
                    && covers(self.function.slots[self.function[slot].data as usize].size);
                Ok(if is_marked { self.add(op, result, &[], slot.0.into()) } else { self.function.undefined(result) })
            }
            (_, op::REFLECT, &[question]) if result.is_int() => Ok(self.add(op, result, &[question], 0)),
            (_, op::OBJECT_SIZE, &[_, wants_least, ..]) if result.is_int() => {
                Ok(self.function.int(result, if self.function.known(wants_least) == Some(0) { -1 } else { 0 }))
            }
            (Role::Structural, ..) => self.misfit(op, result, arguments),
            _ => self.generic_intrinsic(op, result, arguments, attributes, flags),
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
        let (signature, slots) = (TABLES.signature(op), TABLES.operands(op));
        let mut operands: SmallVec<[Value; 8]> = arguments.into();
        if signature.flag_argument != Traits::NONE && operands.len() > slots.len() {
            match operands
                .pop()
                .filter(|&flag| self.type_of(flag) == Type::I1)
                .and_then(|flag| self.function.known(flag))
            {
                Some(flag) => traits |= if flag != 0 { signature.flag_argument } else { Traits::NONE },
                None => return self.fail(format!("the last argument of `{}` must be a constant i1", TABLES.name(op))),
            }
        }
        if signature.traits.has(Traits::ALIGNMENT) {
            let is_pointer = |value: &Value| self.type_of(*value).kind() == Kind::Pointer;
            let addresses = arguments
                .iter()
                .zip(attributes)
                .zip(slots)
                .filter(|((value, _), slot)| is_pointer(value) && is_address(op, slot));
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
            if let TypeExpr::Fixed(wanted) = TABLES.types[slot.ty.index()]
                && wanted.bits() >= 32
                && self.type_of(*operand).is_int()
            {
                *operand = self.resize(if wanted == Type::I64 { op::ZEXT } else { op::SEXT }, wanted, *operand)?;
            }
        }
        let first_result = self.types.field(result, 0).map_or(result, |(_, field)| field);
        let value = self.operation(op, first_result, &operands, traits)?;
        let value = self.as_struct(value)?;
        if self.type_of(value) == result { Ok(value) } else { self.misfit(op, result, arguments) }
    }
}
