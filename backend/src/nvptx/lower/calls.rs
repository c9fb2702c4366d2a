//! Arguments, calls and returns, as loads and stores of parameter space.

use std::io::Write;

use tdgen_rules::{Machine, Op, Traits, Type};

use crate::ir::{Aggregate, Call, Signature, StackSlot, Value, ValueAttributes};
use crate::legalize::{Legalizer, RoutineCall};
use crate::nvptx::abi;
use crate::nvptx::abi::Parameter;
use crate::support::diagnostic::{Result, show};
use crate::target::op;

const RESULT: &str = "%result";

impl Legalizer<'_, '_, '_> {
    fn declared(&self, is_kernel: bool, ty: Type, attributes: &ValueAttributes) -> Result<Parameter> {
        Parameter::new(&self.context.module.types, is_kernel, ty, attributes, self.function.position)
    }

    fn text(&mut self, ty: Type, write: impl FnOnce(&mut Vec<u8>)) -> Value {
        let range = self.function.add_text(write);
        self.function.create(op::TEXT, ty, &[], range)
    }

    fn parameter(&mut self, name: impl FnOnce(&mut Vec<u8>)) -> Value {
        self.text(self.pointer_in(self.target.conventions.parameter), name)
    }

    fn own_parameter(&mut self, index: u64) -> Value {
        self.function.create(op::PARAMETER, self.pointer_in(self.target.conventions.parameter), &[], index)
    }

    fn directive(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let range = self.function.add_text(write);
        self.function.append(op::DIRECTIVE, Type::VOID, &[], range);
    }

    fn receive(&mut self, slot: &Parameter, address: Value, ty: Type) -> Value {
        let held = self.load_whole(address, slot.holder, slot.traits());
        self.convert(op::TRUNC, ty, held)
    }

    /// With `byval`, the value is where to copy from.
    fn send(&mut self, slot: &Parameter, address: Value, value: Value, attributes: &ValueAttributes) {
        if attributes.by_value.is_none() {
            let held = self.convert(if attributes.sign_extends { op::SEXT } else { op::ZEXT }, slot.holder, value);
            return self.store_whole(address, held, slot.traits());
        }
        let source_traits = Traits::NONE
            .with_alignment(attributes.alignment.unwrap_or(self.context.module.types.alignment(slot.holder)));
        let (source, alignment) = (value, source_traits.alignment().min(slot.traits().alignment()).min(8));
        let mut offset = 0;
        while offset < slot.size {
            let word = Type::int(8 << (slot.size - offset).min(alignment.into()).ilog2());
            let words = ((slot.size - offset).min(self.target.conventions.widest_access_bytes)
                / u64::from(word.bytes())) as u32;
            let (from, to) = (self.at_offset(source, offset as i64), self.at_offset(address, offset as i64));
            let chunk = self.load_whole(from, word.with_lanes(words), source_traits.at_offset(offset));
            self.store_whole(to, chunk, slot.traits().at_offset(offset));
            offset += u64::from(words * word.bytes());
        }
    }

    pub(super) fn receive_argument(&mut self, argument: Value) -> Result<Value> {
        let (inst, header) = (self.function[argument], self.context.header());
        let slot = self.declared(header.is_kernel, inst.ty, &header.parameters[inst.data as usize].attributes)?;
        let address = self.own_parameter(inst.data);
        let is_handle = header.is_kernel && header.parameters[inst.data as usize].attributes.handle.is_some();
        if is_handle && self.context.subtarget.is_opencl && inst.ty == Type::I64 {
            self.stage.required.named_handles.push(inst.data as usize);
            return Ok(self.compute(op::HANDLE_OF, &[address]));
        }
        Ok(self.receive(&slot, address, inst.ty))
    }

    pub(super) fn variable_arguments(&mut self) -> Result<Value> {
        let (signature, pointer) =
            (self.context.module.signature(self.context.symbol), self.pointer_in(self.target.conventions.generic));
        if !signature.is_variadic {
            return self.function.position.fail("only a variadic function can call `llvm.va_start`");
        }
        let address = self.own_parameter(signature.parameters.len() as u64);
        Ok(self.receive(&self.declared(false, pointer, &Default::default())?, address, pointer))
    }

    /// Puts arguments on the stack, and gives their generic address.
    fn pack_variable_arguments(&mut self, arguments: &[Value], attributes: &[ValueAttributes]) -> Result<Value> {
        let (types, index) = (&self.context.module.types, self.function.slots.len());
        let buffer =
            self.function.add_slot(StackSlot { size: 0, alignment: 1 }, self.pointer_in(self.target.conventions.local));
        for (&argument, attributes) in arguments.iter().zip(attributes) {
            let mut slot = self.declared(false, self.type_of(argument), attributes)?;
            slot.holder = attributes.by_value.unwrap_or(self.type_of(argument));
            (slot.size, slot.alignment) = (types.size(slot.holder), types.alignment(slot.holder));
            let StackSlot { size, alignment } = self.function.slots[index];
            let offset = size.next_multiple_of(slot.alignment);
            self.function.slots[index] =
                StackSlot { size: offset + slot.size, alignment: alignment.max(slot.alignment) };
            let address = self.at_offset(buffer, offset as i64);
            self.send(&slot, address, argument, attributes);
        }
        Ok(self.convert(op::ADDRSPACECAST, self.pointer_in(self.target.conventions.generic), buffer))
    }

    pub(super) fn lower_return(&mut self, ret: Value) -> Result<Value> {
        if let Some(&value) = self.function.operands(ret).first() {
            let attributes = &self.context.header().result;
            let (slot, address) = (
                self.declared(false, self.type_of(value), attributes)?,
                self.parameter(|out| out.extend(abi::RESULT_NAME)),
            );
            self.send(&slot, address, value, attributes);
        }
        self.function.set_operands(ret, &[]);
        self.function.place(ret);
        Ok(ret)
    }

    pub(super) fn lower_call(&mut self, value: Value) -> Result<Value> {
        let (module, operands) = (self.context.module, self.function.copy_operands(value));
        let mut call = self.function.calls[self.function[value].data as usize].clone();
        let target = self.function.symbol(operands[0]).and_then(|symbol| Some((symbol, module[symbol].function()?)));
        if target.is_some_and(|(_, header)| header.is_kernel) {
            return self.function.position.fail("a kernel cannot be called");
        }
        if let Some((symbol, reason)) =
            target.and_then(|(symbol, header)| Some((symbol, header.attributes.string("dontcall-error")?)))
        {
            return self.function.position.fail(format!(
                "`@{}` must not be called: {}",
                show(&module[symbol].name),
                show(reason)
            ));
        }
        // A call that disagrees with its callee goes by address, so that the PTX is valid all the same.
        let direct = target.filter(|(symbol, header)| {
            let declared = header.parameters.iter().map(|parameter| parameter.attributes.by_value);
            module[*symbol].ty == call.signature
                && declared.zip(&call.arguments).all(|(declared, given)| declared.is_some() || given.by_value.is_none())
        });
        let Some((_, header)) = direct else {
            return self.emit_call(op::CALL_INDIRECT, operands[0], &call, &call, &operands[1..]);
        };
        let given = call.clone();
        call.result = header.result;
        call.arguments
            .iter_mut()
            .zip(&header.parameters)
            .for_each(|(attributes, parameter)| *attributes = parameter.attributes);
        let name = self.function.create(op::SYMBOL, Type::LABEL, &[], self.function[operands[0]].data);
        self.emit_call(op::CALL_DIRECT, name, &call, &given, &operands[1..])
    }

    pub(super) fn call_routine(&mut self, call: Value) -> Result<Value> {
        let (result, arguments) = (self.function[call].ty, self.function.copy_operands(call));
        let name = String::from_utf8_lossy(self.function.text(self.function[call].data)).into_owned();
        let (parameters, position) =
            (arguments.iter().map(|&argument| self.type_of(argument)).collect(), self.function.position);
        let signature =
            self.context.module.types.intern(Aggregate::Function(Signature { result, parameters, is_variadic: false }));
        let signature = signature.or_else(|problem| position.fail(problem))?;
        let call = Call::plain(signature, arguments.len());
        let callee = self.text(Type::LABEL, |out| out.extend(name.bytes()));
        self.stage.required.routines.push(RoutineCall { name, signature, position });
        self.emit_call(op::CALL_DIRECT, callee, &call, &call, &arguments)
    }

    /// `declared` says how the callee takes its arguments, and `given` what the caller knows of them.
    fn emit_call(
        &mut self,
        op: Op,
        callee: Value,
        declared: &Call,
        given: &Call,
        arguments: &[Value],
    ) -> Result<Value> {
        let types = &self.context.module.types;
        let signature = types.signature(declared.signature).expect("a call has a function type");
        let result = self.declared(false, signature.result, &declared.result)?;
        let (fixed, mut parameters) = (signature.parameters.len(), Vec::new());
        for (index, &argument) in arguments[..fixed].iter().enumerate() {
            let (declared, given) = (declared.arguments[index], given.arguments[index]);
            let alignment = given.alignment.or(declared.alignment);
            let attributes =
                ValueAttributes { alignment, sign_extends: declared.sign_extends || given.sign_extends, ..declared };
            parameters.push((self.declared(false, self.type_of(argument), &declared)?, argument, attributes));
        }
        if signature.is_variadic {
            let (buffer, plain) =
                (self.pack_variable_arguments(&arguments[fixed..], &given.arguments[fixed..])?, Default::default());
            parameters.push((self.declared(false, self.type_of(buffer), &plain)?, buffer, plain));
        }
        parameters.retain(|(slot, ..)| slot.size > 0);
        let declarations: Vec<(usize, Parameter)> = parameters.iter().map(|&(slot, ..)| slot).enumerate().collect();
        let name = |out: &mut Vec<u8>, index: usize| _ = write!(out, "%param{index}");
        // Unlike the count of values, this is the same however the function was spelled.
        let prototype = self.function.text.len();
        self.directive(|out| {
            out.extend(b"\t{");
            for (index, slot) in declarations
                .iter()
                .map(|(index, slot)| (Some(*index), slot))
                .chain((result.size > 0).then_some((None, &result)))
            {
                out.extend(b"\n\t");
                slot.declare(out, "", |out| {
                    if let Some(index) = index { name(out, index) } else { out.extend(RESULT.bytes()) }
                });
                out.push(b';');
            }
            if op == op::CALL_INDIRECT {
                write_prototype(out, prototype, &result, &declarations);
            }
        });
        for (index, (slot, argument, attributes)) in parameters.iter().enumerate() {
            let address = self.parameter(|out| name(out, index));
            self.send(slot, address, *argument, attributes);
        }
        let results = self.text(Type::LABEL, |out| _ = (result.size > 0).then(|| write!(out, "({RESULT}), ")));
        let list = self.text(Type::LABEL, |out| write_list(out, &declarations, |out, &(index, _)| name(out, index)));
        if op == op::CALL_INDIRECT {
            let prototype = self.text(Type::LABEL, |out| _ = write!(out, "$L__prototype{prototype}"));
            self.compute(op, &[results, callee, list, prototype]);
        } else {
            self.compute(op, &[results, callee, list]);
        }
        let address = self.parameter(|out| out.extend(RESULT.bytes()));
        let value = if signature.result == Type::VOID {
            self.nothing()
        } else {
            self.receive(&result, address, signature.result)
        };
        self.directive(|out| out.extend(b"\t}"));
        Ok(value)
    }
}

fn write_list<T>(out: &mut Vec<u8>, items: &[T], mut write: impl FnMut(&mut Vec<u8>, &T)) {
    out.push(b'(');
    for (index, item) in items.iter().enumerate() {
        out.extend(if index > 0 { &b", "[..] } else { b"" });
        write(out, item);
    }
    out.push(b')');
}

fn write_prototype(out: &mut Vec<u8>, number: usize, result: &Parameter, parameters: &[(usize, Parameter)]) {
    let unnamed = |out: &mut Vec<u8>, slot: &Parameter| slot.declare(out, "", |out| out.push(b'_'));
    _ = write!(out, "\n\t$L__prototype{number} : .callprototype ");
    write_list(out, if result.size > 0 { std::slice::from_ref(result) } else { &[] }, unnamed);
    out.extend(b" _ ");
    write_list(out, parameters, |out, (_, slot)| unnamed(out, slot));
    out.push(b';');
}
