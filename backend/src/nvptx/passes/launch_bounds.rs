//! A kernel cannot be launched with more threads than its directives allow, which leaves its thread index fewer bits.

use crate::ir::{Function, Module, Symbol};
use crate::rules::Context;
use crate::support::diagnostic::{Result, show};
use crate::target::LaunchDirective;

/// The numbers of a directive, if the kernel has it.
pub fn launch_numbers(module: &Module, kernel: Symbol, launch: &LaunchDirective) -> Result<Option<Vec<u32>>> {
    let text = module[kernel].function().and_then(|header| header.attributes.string(launch.attribute));
    let Some(text) = text else { return Ok(None) };
    let parts = text.split(|&byte| byte == b',').filter(|_| !launch.annotations.is_empty());
    let numbers: Option<Vec<u32>> = parts.map(|part| std::str::from_utf8(part).ok()?.trim().parse().ok()).collect();
    let Some(numbers) = numbers.filter(|numbers| numbers.len() <= launch.annotations.len()) else {
        let (name, most) = (launch.attribute, launch.annotations.len());
        return module[kernel]
            .position
            .fail(format!("\"{name}\" must be up to {most} numbers, but is \"{}\"", show(text)));
    };
    Ok((!numbers.contains(&0)).then_some(numbers))
}

/// The first directive that bounds anything counts, as it is the one that the others yield to.
pub fn apply_launch_bounds(context: Context, function: &mut Function) -> Result<()> {
    let directives = context.target.launch_directives.iter().filter(|_| context.header().is_kernel);
    for launch in directives.filter(|launch| !launch.bounds.is_empty()) {
        if let Some(numbers) = launch_numbers(context.module, context.symbol, launch)? {
            let highest = numbers.into_iter().fold(1, u32::saturating_mul) - 1;
            let reads = function.find_all(|value| {
                function.operands(value).is_empty()
                    && context.target.str(context.target.operation(function[value].op).name) == launch.bounds
            });
            let bits = (u32::BITS - highest.leading_zeros()) as u8;
            function.narrow_result = reads.first().map(|&read| (function[read].op, bits));
            break;
        }
    }
    Ok(())
}
