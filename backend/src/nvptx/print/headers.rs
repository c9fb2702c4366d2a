//! What stands before a function's body: linkage, parameters and launch directives.

use std::io::Write;

use tdgen_rules::Type;

use crate::ir::{Linkage, Module, SourceKind, Symbol};
use crate::legalize::Requirements;
use crate::nvptx::abi;
use crate::nvptx::abi::Parameter;
use crate::nvptx::passes::launch_numbers;
use crate::nvptx::print::PrintContext;
use crate::support::diagnostic::Result;
use crate::target::{LaunchDirective, capability};

pub fn linkage(module: &Module, symbol: Symbol) -> &'static str {
    match module[symbol].linkage {
        _ if !module[symbol].is_defined() => ".extern ",
        _ if module.source_kind(symbol) != SourceKind::Program => "",
        Linkage::Internal | Linkage::Appending => "",
        Linkage::External => ".visible ",
        _ => ".weak ",
    }
}

/// `linkage` may be an alias's. Only a definition has launch directives.
pub fn write_header(
    context: PrintContext,
    linkage: &str,
    is_definition: bool,
    required: &mut Requirements,
    out: &mut Vec<u8>,
) -> Result<()> {
    let (header, signature, position) =
        (context.header(), context.module.signature(context.symbol), context.module[context.symbol].position);
    let slot = |ty, attributes: &_| Parameter::new(&context.module.types, header.is_kernel, ty, attributes, position);
    let result = slot(signature.result, &header.result)?;
    if header.is_kernel && (signature.result != Type::VOID || signature.is_variadic) {
        return position.fail("a kernel must return void, and cannot be variadic");
    }
    if is_definition && header.attributes.has_data {
        return position.fail("PTX has no place for a function's `prefix` or `prologue` data");
    }
    _ = write!(out, "{linkage}{} ", if header.is_kernel { ".entry" } else { ".func" });
    if result.size > 0 {
        out.extend(b" (");
        result.declare(out, "", |out| out.extend(abi::RESULT_NAME));
        out.extend(b") ");
    }
    out.extend_from_slice(context.name());
    out.push(b'(');
    let (mut separator, mut bytes) = ("\n\t", 0u64);
    let mut declare = |slot: Parameter, attributes: &str, index| {
        out.extend(std::mem::replace(&mut separator, ",\n\t").bytes());
        slot.declare(out, attributes, |out| abi::write_parameter_name(out, context.name(), index));
    };
    for (index, (&ty, parameter)) in signature.parameters.iter().zip(&header.parameters).enumerate() {
        let slot = slot(ty, &parameter.attributes)?;
        let space = context.target.space(ty.space()).filter(|_| header.is_kernel && ty.is_pointer());
        let pointee = space.map(|space| {
            format!(
                ".ptr {}.align {} ",
                if space.holds_variables { [space.suffix, " "].concat() } else { String::new() },
                parameter.attributes.alignment.unwrap_or(1)
            )
        });
        let (slot, pointee) = match parameter.attributes.handle.filter(|_| header.is_kernel && ty == Type::I64) {
            Some(handle) if required.named_handles.contains(&index) => (slot.declared_as(handle.directive), None),
            Some(handle) => (slot, Some(format!(".ptr {} ", handle.directive))),
            None => (slot, pointee),
        };
        if slot.size > 0 {
            declare(slot, &pointee.unwrap_or_default(), index);
            bytes = bytes.next_multiple_of(slot.alignment) + slot.size;
        }
    }
    if signature.is_variadic {
        declare(
            slot(context.pointer(context.target.conventions.generic), &Default::default())?,
            "",
            signature.parameters.len(),
        );
    }
    out.extend(if bytes > 0 || signature.is_variadic { &b"\n)\n"[..] } else { b")\n" });
    if header.is_kernel && bytes > context.target.conventions.kernel_parameter_bytes {
        required.require(
            context.subtarget,
            capability::LARGE_PARAMETERS,
            &format!("a kernel with {bytes} bytes of parameters"),
            position,
        )?;
    }
    if header.attributes.no_return
        && !header.is_kernel
        && result.size == 0
        && context.subtarget.has(capability::NO_RETURN)
    {
        out.extend(b".noreturn\n");
    }
    if header.is_kernel && is_definition { write_launch_directives(context, required, out) } else { Ok(()) }
}

fn write_launch_directives(context: PrintContext, required: &mut Requirements, out: &mut Vec<u8>) -> Result<()> {
    let (position, mut given) = (context.module[context.symbol].position, Vec::new());
    for launch in context.target.launch_directives {
        let Some(numbers) = launch_numbers(context.module, context.symbol, launch)? else { continue };
        match required.require(context.subtarget, launch.available, &format!("\"{}\"", launch.attribute), position) {
            Ok(()) => given.push((launch, numbers)),
            Err(fault) if !launch.requires.is_empty() => return Err(fault),
            Err(_) => {}
        }
    }
    let is_given = |directive: &str| given.iter().any(|(launch, _)| launch.directive == directive);
    for (launch, numbers) in given.iter().filter(|(launch, _)| !is_given(launch.yields_to)) {
        let is_missing =
            |other: &&LaunchDirective| launch.requires.contains(&other.directive) && !is_given(other.directive);
        if let Some(missing) = context.target.launch_directives.iter().find(is_missing) {
            return position
                .fail(format!("\"{}\" needs \"{}\" too, with no zeros", launch.attribute, missing.attribute));
        }
        let numbers: Vec<String> = numbers.iter().map(|number| format!(" {number}")).collect();
        _ = writeln!(out, "{}{}", launch.directive, numbers.join(","));
    }
    Ok(())
}
