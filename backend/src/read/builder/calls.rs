//! Calls, of any kind of callee.

use std::ops::Range;

use smallvec::SmallVec;
use tdgen_rules::{Op, Traits, Type};

use super::{Assembly, BodyBuilder};
use crate::ir::{Aggregate, Annotation, Call, Effects, NodeRef, Signature, Value, ValueAttributes};
use crate::read;
use crate::support::diagnostic::{Result, show};
use crate::target::op;

pub enum Callee<'c> {
    Value(Value),
    /// Its operation, if the target has it, and its name.
    Intrinsic(Option<Op>, &'c [u8]),
    Assembly(Assembly<'c>),
}

/// What a call says besides its callee and arguments.
#[derive(Clone, Copy)]
pub struct CallSite<'c> {
    pub result: ValueAttributes,
    /// One for each argument.
    pub arguments: &'c [ValueAttributes],
    pub flags: Traits,
    pub effects: Effects,
}

/// The operand bundles that ask for code of their own. The others tell only an optimizer or a runtime something.
const ACTIVE_BUNDLES: [&[u8]; 3] = [b"ptrauth", b"kcfi", b"clang.arc.attachedcall"];

impl BodyBuilder<'_, '_> {
    /// `signature` is a function type, or just the result type.
    pub fn call(&mut self, signature: Type, callee: Callee, arguments: &[Value], site: CallSite) -> Result<Value> {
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
            Callee::Intrinsic(Some(op), _) => {
                let value = self.intrinsic(op, result, arguments, site.arguments, site.flags)?;
                let range = site.result.range.filter(|_| self.function[value].op == op);
                self.function.annotations.extend(range.map(|range| (value, Annotation::Range(range))));
                Ok(value)
            }
            Callee::Intrinsic(None, name) => match self.derived_intrinsic(name, result, arguments, site)? {
                Some(value) => self.expect(value, result).map(|()| value),
                None => Ok(self.refuse(result, &format!("unknown intrinsic `@{}`", show(name)))),
            },
            Callee::Assembly(assembly) => self.assembly(assembly, result, arguments, site),
            Callee::Value(callee) => {
                if self.type_of(callee) != self.types.layout.pointer(self.target.conventions.generic) {
                    return self.fail("only a pointer in the generic address space can be called");
                }
                arguments.iter().try_for_each(|&argument| self.check_value(self.type_of(argument)))?;
                let parameters = arguments.iter().map(|&argument| self.type_of(argument)).collect();
                let implied =
                    || self.types.intern(Aggregate::Function(Signature { result, parameters, is_variadic: false }));
                let signature =
                    if declared.is_some() { signature } else { implied().or_else(|problem| self.fail(problem))? };
                if let Some(actual) = self.void_signature(callee, signature) {
                    self.call(
                        actual,
                        Callee::Value(callee),
                        arguments,
                        CallSite { result: Default::default(), ..site },
                    )?;
                    return Ok(self.function.undefined(result));
                }
                self.function.calls.push(Call {
                    is_deferred: false,
                    signature,
                    result: site.result,
                    arguments: site.arguments.to_vec(),
                    effects: site.effects,
                });
                let operands: SmallVec<[Value; 8]> = [callee].into_iter().chain(arguments.iter().copied()).collect();
                Ok(self.add(op::CALL, result, &operands, self.function.calls.len() as u64 - 1))
            }
        }
    }

    /// The callee's own type, if it is defined and differs from the call's only in returning nothing. Numba declares
    /// libdevice's `void` functions with a result that it never reads, and such a call could not be inlined.
    fn void_signature(&self, callee: Value, called_as: Type) -> Option<Type> {
        let global = &self.module[self.module.linked(self.function.symbol(callee)?)];
        if global.ty == called_as || !global.is_defined() {
            return None;
        }
        let (own, other) = (self.types.signature(global.ty)?, self.types.signature(called_as)?);
        let is_alike = own.parameters == other.parameters && own.is_variadic == other.is_variadic;
        (is_alike && own.result == Type::VOID).then_some(global.ty)
    }

    /// An error that counts only if it is still there once reflection has cut off the code for other targets.
    #[cold]
    pub(super) fn refuse(&mut self, result: Type, problem: &str) -> Value {
        let problem = self.function.add_text(|text| text.extend(problem.bytes()));
        self.add(op::REFUSED, result, &[], problem)
    }

    /// An argument of type `metadata`, of which only a string is kept.
    pub fn metadata_argument(&mut self, string: Option<&[u8]>) -> Value {
        match string
            .map(|string| self.function.add_text(|text| text.extend_from_slice(&string[..string.len().min(64)])))
        {
            Some(range) => self.function.create(op::TEXT, Type::METADATA, &[], range),
            None => self.function.undefined(Type::METADATA),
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
