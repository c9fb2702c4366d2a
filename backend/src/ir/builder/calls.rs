//! Calls of functions and of inline assembly.

use std::ops::Range;

use smallvec::SmallVec;
use tdgen_rules::{Op, Traits, Type};

use super::Builder;
use crate::diagnostic::{Result, show};
use crate::ir::{Aggregate, Call, InlineAsm, NodeRef, Signature, Value, ValueAttributes};
use crate::read;
use crate::target::{CONVENTIONS, op};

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

/// The operand bundles that ask for code of their own. The others tell only an optimizer or a runtime something.
const ACTIVE_BUNDLES: [&[u8]; 3] = [b"ptrauth", b"kcfi", b"clang.arc.attachedcall"];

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
                self.function.asms.push(InlineAsm {
                    template,
                    constraints,
                    parsed: SmallVec::new(),
                    has_side_effects,
                    touches_memory,
                });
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
    pub(super) fn with_flat_results(&mut self, op: Op, result: Type, arguments: &[Value], data: u64) -> Result<Value> {
        if !result.is_aggregate() {
            return Ok(self.add(op, result, arguments, data));
        }
        let fields: SmallVec<[Type; 8]> = self.types.fields(result).map(|(_, field)| field).collect();
        let value = self.function.create_with_results(op, &fields, arguments, data);
        self.place(value);
        let results: SmallVec<[Value; 8]> = self.function.results(value).collect();
        Ok(self.add(op::PARTS, result, &results, 0))
    }

    /// Takes in an operand bundle of the next call.
    pub fn bundle(&self, tag: &[u8]) -> Result<()> {
        match ACTIVE_BUNDLES.contains(&tag) {
            true => self.fail(format!("the target does not support the operand bundle \"{}\"", show(tag))),
            false => Ok(()),
        }
    }

    /// `!callalign`, which older IR has in place of `alignstack`. The result is number 0, before the arguments.
    pub(super) fn align_arguments(&mut self, list: NodeRef, mut values: Range<usize>) -> Result<()> {
        let Some(call) = values.find(|&index| self.function[Value(index as u32)].op == op::CALL) else { return Ok(()) };
        let (list, call) = (read::node(self.module, list)?, self.function[Value(call as u32)].data as usize);
        let Call { result, arguments, .. } = &mut self.function.calls[call];
        for (_, entry) in &list.operands {
            let (index, alignment) = entry.number().map_or((0, 0), |number| (number >> 16, number & 0xffff));
            let attributes = if index == 0 { Some(&mut *result) } else { arguments.get_mut(index as usize - 1) };
            match attributes.filter(|_| alignment.is_power_of_two()) {
                Some(attributes) => _ = attributes.stack_alignment.get_or_insert(alignment),
                None => return list.position.fail("each entry must number an argument and give it an alignment"),
            }
        }
        Ok(())
    }
}
