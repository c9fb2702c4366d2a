//! What a module says in its metadata: `!nvvm.annotations`, which become attributes, and the answers to reflection.

use crate::diagnostic::Result;
use crate::ir::{Definition, FunctionHeader, Module, Operand};
use crate::target::{Handle, LaunchDirective, Processor, Reflection, Subtarget};
use crate::{Options, read};

/// Applies the annotations of the sources from `first_source` on.
pub fn apply_annotations(module: &mut Module, first_source: usize) -> Result<()> {
    let nodes: Vec<_> =
        module.named_metadata("nvvm.annotations").filter(|node| usize::from(node.source) >= first_source).collect();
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
                        annotate(header, key, number).or_else(|problem| node.position.fail(problem))?
                    }
                    Definition::Variable(variable) => {
                        variable.is_managed |= key == b"managed" && number != 0;
                        let handle =
                            Handle::ALL.iter().find(|handle| handle.annotation.as_bytes() == key && number != 0);
                        variable.handle = handle.or(variable.handle);
                    }
                    _ => {}
                }
            }
        }
    }
    Ok(())
}

fn annotate(header: &mut FunctionHeader, key: &[u8], number: u64) -> std::result::Result<(), &'static str> {
    let is_key = |name: &&str| name.as_bytes() == key;
    let handle = Handle::ALL.iter().find(|handle| handle.parameter_annotations.iter().any(is_key));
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
    for launch in LaunchDirective::ALL {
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

/// Later answers override earlier ones.
pub fn reflections<'o>(module: &Module, options: &'o Options, subtarget: Subtarget) -> Result<Vec<(&'o [u8], u64)>> {
    let by_processor =
        |reflection: &Reflection| u64::from(reflection.processor_times * Processor::ALL[subtarget.processor].number);
    let mut answers: Vec<_> =
        Reflection::ALL.iter().map(|reflection| (reflection.question.as_bytes(), by_processor(reflection))).collect();
    for flag in module.named_metadata("llvm.module.flags") {
        let flag = read::node(module, flag)?;
        let reflection =
            Reflection::ALL.iter().find(|reflection| flag.at(1).string() == Some(reflection.module_flag.as_bytes()));
        answers.extend(reflection.map(|reflection| reflection.question.as_bytes()).zip(flag.at(2).number()));
    }
    answers.extend(options.reflections.iter().map(|(question, answer)| (question.as_bytes(), *answer)));
    Ok(answers)
}
