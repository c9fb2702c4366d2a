//! The answers to `__nvvm_reflect`, from the processor, the module's flags and the options.

use crate::diagnostic::Result;
use crate::ir::Module;
use crate::target::{Processor, Reflection, Subtarget};
use crate::{Options, read};

/// Later answers override earlier ones.
pub fn answers<'o>(module: &Module, options: &'o Options, subtarget: Subtarget) -> Result<Vec<(&'o [u8], u64)>> {
    let by_processor = |reflection: &Reflection| {
        u64::from(reflection.exact + reflection.processor_times * Processor::ALL[subtarget.processor].number)
    };
    let mut answers: Vec<_> =
        Reflection::ALL.iter().map(|reflection| (reflection.question.as_bytes(), by_processor(reflection))).collect();
    for flag in module.named_metadata("llvm.module.flags") {
        let flag = read::node(module, flag)?;
        let reflection =
            Reflection::ALL.iter().find(|reflection| flag.at(1).string() == Some(reflection.module_flag.as_bytes()));
        answers.extend(reflection.map(|reflection| reflection.question.as_bytes()).zip(flag.at(2).number()));
    }
    let modes = crate::rewrite::modes_of_flags(options);
    let relaxed = Reflection::ALL.iter().filter(|reflection| reflection.modes.iter().any(|&mode| modes.has(mode)));
    answers.extend(relaxed.map(|reflection| (reflection.question.as_bytes(), u64::from(reflection.exact == 0))));
    answers.extend(options.reflections.iter().map(|(question, answer)| (question.as_bytes(), *answer)));
    Ok(answers)
}
