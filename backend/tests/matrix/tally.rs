//! Compiles and runs kernels, and keeps count of failures and of the rules that passed a test.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use tdgen_backend::TABLES;
use tdgen_rules::{Action, Op, Query, RuleId, Traits, Type};

use crate::blame::{Blame, Record};
use crate::kernel::Kernel;
use crate::ptxas;
use crate::targets::Target;

const FAILURES_SHOWN: usize = 40;
const SUSPECTS_SHOWN: usize = 5;

#[derive(Default)]
pub struct Tally {
    kernels: AtomicUsize,
    failures: Mutex<Vec<(String, String)>>,
    pub blame: Mutex<Blame>,
}

impl Tally {
    pub fn check(&self, label: &str, target: Target, kernel: &Kernel) {
        self.kernels.fetch_add(1, Ordering::Relaxed);
        let ir = kernel.ir();
        let outcome = catch_unwind(AssertUnwindSafe(|| try_kernel(&ir, target, kernel)));
        let (rules, outcome) = outcome.unwrap_or((Vec::new(), Err("a panic".into())));
        self.blame.lock().unwrap().note(rules, outcome.is_ok());
        if let Err(problem) = outcome {
            self.failures.lock().unwrap().push((format!("{label} ({target}): {problem}"), ir));
        }
    }

    pub fn fail(&self, problem: String) {
        self.failures.lock().unwrap().push((problem, String::new()));
    }

    /// Notes the rule that holds or declares a type that a kernel has used in that way.
    pub fn note_type(&self, op: Op, ty: Type) {
        let query = Query { op, types: [ty, Type::VOID], traits: Traits::NONE };
        self.blame.lock().unwrap().note(TABLES.lowering(query, |_| true), true);
    }

    /// Leaves the IR of the failures that it shows in files.
    pub fn assert_passed(&self, name: &str) {
        let (mut failures, kernels) = (self.failures.lock().unwrap().clone(), self.kernels.load(Ordering::Relaxed));
        failures.sort();
        for (index, (problem, ir)) in failures.iter().step_by(failures.len() / FAILURES_SHOWN + 1).enumerate() {
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{index}.ll"));
            std::fs::write(&path, ir).unwrap();
            println!("{}: {problem:.300}", path.display());
        }
        println!("{name}: {kernels} kernels");
        let suspects = self.blame.lock().unwrap().suspects().into_iter().take(SUSPECTS_SHOWN);
        let line = |(rule, Record { passes, failures })| {
            format!("\n{}: {failures} kernels that use it fail, and {passes} pass", crate::describe(rule))
        };
        let (count, suspects) = (failures.len(), String::from_iter(suspects.map(line)));
        let lead = if suspects.is_empty() { "" } else { " The rules most likely at fault are" };
        assert!(kernels > 0 && count == 0, "{count} of {kernels} kernels fail.{lead}{suspects}");
    }
}

/// Also gives the rules that were applied.
fn try_kernel(ir: &str, target: Target, kernel: &Kernel) -> (Vec<RuleId>, Result<(), String>) {
    match (target.compile_with_rules(ir), &kernel.refusals[..]) {
        (Ok((ptx, rules)), []) => (rules, kernel.run(&ptx).and_then(|()| ptxas::assemble(&ptx))),
        (Ok((_, rules)), reasons) => (rules, Err(format!("it is not refused for {reasons:?}"))),
        (Err(error), reasons) if reasons.iter().any(|reason| error.contains(reason)) => (refusals_in(&error), Ok(())),
        (Err(error), _) => (refusals_in(&error), Err(error)),
    }
}

/// The rules whose reason a message gives. It names the source's operation, which may not be theirs.
fn refusals_in(message: &str) -> Vec<RuleId> {
    let is_given = |rule: &RuleId| match TABLES.rules[rule.index()].action {
        Action::Unsupported(reason) => message.contains(TABLES.str(reason)),
        _ => false,
    };
    (0..TABLES.rules.len() as u16).map(RuleId).filter(is_given).collect()
}
