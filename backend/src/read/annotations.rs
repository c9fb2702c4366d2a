//! NVVM's named metadata: its version, and the annotations in which older IR says what newer IR says in attributes.

use crate::ir::{Definition, FunctionHeader, Operand};
use crate::read;
use crate::read::LazyModule;
use crate::support::diagnostic::Result;
use crate::target::Target;

/// Applies the annotations of the sources from `first_source` on.
pub fn apply_annotations(module: &mut LazyModule, first_source: usize) -> Result<()> {
    let nodes: Vec<_> =
        module.named_metadata("nvvm.annotations").filter(|node| usize::from(node.source) >= first_source).collect();
    let target = module.target;
    for node in nodes {
        let node = read::node(module, node)?;
        let Operand::Constant(_, subject) = node.at(0) else { continue };
        let Some(symbol) = subject.as_symbol().map(|symbol| module.linked(symbol)) else { continue };
        for index in (1..node.operands.len()).step_by(2) {
            let numbers = match node.at(index + 1).node() {
                Some(list) => read::node(module, list)?.operands.iter().map(|(_, operand)| operand.number()).collect(),
                None => node.at(index + 1).number().map(|number| vec![number]),
            };
            let (Some(key), Some(numbers)) = (node.at(index).string(), numbers) else {
                return node.position.fail("an annotation must be a symbol, and then pairs of a name and a number");
            };
            for number in numbers {
                match &mut module[symbol].definition {
                    Definition::Function(header) => {
                        annotate(target, header, key, number).or_else(|problem| node.position.fail(problem))?
                    }
                    Definition::Variable(variable) => {
                        variable.is_managed |= key == b"managed" && number != 0;
                        let handle =
                            target.handles.iter().find(|handle| handle.annotation.as_bytes() == key && number != 0);
                        variable.handle = handle.or(variable.handle);
                    }
                    _ => {}
                }
            }
        }
    }
    Ok(())
}

/// The highest major version that a source names, or zero. Nothing else depends on it, so a bad node counts as none.
pub fn nvvm_ir_version(module: &LazyModule) -> u64 {
    let majors =
        module.named_metadata("nvvmir.version").filter_map(|node| read::node(module, node).ok()?.at(0).number());
    majors.max().unwrap_or(0)
}

fn annotate(
    target: &Target,
    header: &mut FunctionHeader,
    key: &[u8],
    number: u64,
) -> std::result::Result<(), &'static str> {
    let is_key = |name: &&str| name.as_bytes() == key;
    let handle = target.handles.iter().find(|handle| handle.parameter_annotations.iter().any(is_key));
    // Parameters count from 1, and 0 is the result. Those that are handles count from 0.
    let index = if key == b"align" { number >> 16 } else { number.saturating_add(handle.is_some().into()) } as usize;
    let attributes = match index.checked_sub(1) {
        Some(index) => header.parameters.get_mut(index).map(|parameter| &mut parameter.attributes),
        None => Some(&mut header.result),
    };
    let attributes = attributes.ok_or("this annotation names a parameter that the function lacks");
    match key {
        b"kernel" => header.is_kernel |= number != 0,
        b"grid_constant" => attributes?.grid_constant = true,
        b"align" if !(number & 0xffff).is_power_of_two() => return Err("an alignment must be a power of two"),
        b"align" => attributes?.stack_alignment = Some(number & 0xffff),
        _ if handle.is_some() => attributes?.handle = handle,
        _ => {}
    }
    for launch in target.launch_directives {
        let Some(axis) = launch.annotations.iter().position(is_key) else { continue };
        let old =
            header.attributes.string(launch.attribute).into_iter().flat_map(|text| text.split(|&byte| byte == b','));
        let mut axes: Vec<Vec<u8>> = old.map(<[u8]>::to_vec).collect();
        axes.resize(axes.len().max(axis + 1), b"1".to_vec());
        axes[axis] = number.to_string().into();
        header.attributes.strings.push((launch.attribute.as_bytes().into(), axes.join(&b',').into()));
    }
    Ok(())
}
