//! The answers to `__nvvm_reflect`, from the processor, the module's flags and the options.

use crate::ir::{Constant, Function, Module, Value};
use crate::optimize::modes_of_flags;
use crate::read;
use crate::read::LazyModule;
use crate::support::diagnostic::Result;
use crate::support::options::Options;
use crate::target::{Reflection, Subtarget, op};

/// Questions with their answers. Later ones override earlier ones.
#[derive(Default)]
pub struct Reflections<'o>(Vec<(&'o [u8], u64)>);

impl<'o> Reflections<'o> {
    pub fn new(module: &LazyModule, options: &'o Options, subtarget: Subtarget) -> Result<Self> {
        let by_processor = |reflection: &Reflection| {
            u64::from(
                reflection.exact + reflection.processor_times * module.target.processors[subtarget.processor].number,
            )
        };
        let mut answers: Vec<_> = module
            .target
            .reflections
            .iter()
            .map(|reflection| (reflection.question.as_bytes(), by_processor(reflection)))
            .collect();
        for flag in module.named_metadata("llvm.module.flags") {
            let flag = read::node(module, flag)?;
            let reflection = module
                .target
                .reflections
                .iter()
                .find(|reflection| flag.at(1).string() == Some(reflection.module_flag.as_bytes()));
            answers.extend(reflection.map(|reflection| reflection.question.as_bytes()).zip(flag.at(2).number()));
        }
        let modes = modes_of_flags(options);
        let relaxed =
            module.target.reflections.iter().filter(|reflection| reflection.modes.iter().any(|&mode| modes.has(mode)));
        answers.extend(relaxed.map(|reflection| (reflection.question.as_bytes(), u64::from(reflection.exact == 0))));
        answers.extend(options.reflections.iter().map(|(question, answer)| (question.as_bytes(), *answer)));
        Ok(Reflections(answers))
    }

    /// Replaces each question that a function asks with its answer. Returns whether there were any.
    pub fn answer(&self, module: &Module, function: &mut Function) -> Result<bool> {
        if !function.may_have(&[op::REFLECT]) {
            return Ok(false);
        }
        let calls = function.find_all(|value| function[value].op == op::REFLECT);
        function.remove(&calls);
        for call in calls {
            // Front ends wrap the string's address in casts of several kinds.
            let inner = |&value: &Value| if let [inner] = *function.operands(value) { Some(inner) } else { None };
            let mut unwrapped = std::iter::successors(Some(call), inner).take(5);
            let variable = unwrapped.find_map(|value| module[function.symbol(value)?].variable());
            let Some(Constant::Bytes(text)) = variable.and_then(|variable| variable.initializer.as_ref()) else {
                return function[call].position.fail("the argument of `__nvvm_reflect` must be a constant string");
            };
            let text = text.strip_suffix(&[0]).unwrap_or(text);
            let answer = self.0.iter().rfind(|(known, _)| *known == text).map_or(0, |&(_, answer)| answer);
            let answer = function.int(function[call].ty, answer as i64);
            function.replace(call, answer);
        }
        function.resolve_all();
        Ok(true)
    }
}
