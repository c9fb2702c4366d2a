//! The second phase: generates the code of each function that is printed, in parallel.

use super::passes::Task;
use super::pipeline::Phase;
use super::{Driver, Worker};
use crate::ir::Symbol;
use crate::legalize::Requirements;
use crate::nvptx::dwarf;
use crate::nvptx::print::{Compiled, Lowered, PrintContext, print_function};
use crate::rules::Workspace;
use crate::support::diagnostic::Result;

impl<'a> Driver<'a> {
    /// Only unoptimized code has its variables described, as ptxas does not optimize a module that has DWARF.
    pub(super) fn choose_debug_information(&mut self) -> Result<()> {
        self.module.describes_variables = self.job.options.unoptimized && dwarf::has_full_unit(&self.module)?;
        if self.module.describes_variables {
            // Text and bitcode number their symbols differently, but have their bodies in one order.
            let mut bodies: Vec<Symbol> = self.module.symbols().filter(|&symbol| self.has_body(symbol)).collect();
            bodies.sort_by_key(|&symbol| self.module[symbol].position);
            self.debug_numbers = bodies.into_iter().zip(0..).collect();
        }
        Ok(())
    }

    /// Adds to the wave what the code turns out to call, such as the routines that rules use.
    pub(super) fn generate(&mut self, symbols: &[Symbol]) -> Result<Vec<Compiled>> {
        let mut jobs = Vec::new();
        for &symbol in symbols {
            let (aliases, number) = (self.kernel_aliases.remove(&symbol), self.debug_numbers.get(&symbol).copied());
            jobs.push((symbol, (self.take_body(symbol), aliases.unwrap_or_default(), number)));
        }
        let outcomes = self.in_parallel(jobs, |worker, mut task, (body, aliases, number)| {
            worker.load(&mut task, body);
            worker.generate(task, &aliases, number)
        })?;
        let mut functions = Vec::new();
        for (_, (texts, mut required)) in outcomes {
            functions.extend(texts);
            required.routines.dedup_by(|a, b| a.name == b.name);
            for call in &required.routines {
                required.symbols.push(self.find_routine(call)?);
            }
            required.symbols.sort_unstable();
            required.symbols.dedup();
            required.symbols.iter().for_each(|&symbol| self.emit(symbol));
            self.required.absorb(required);
        }
        Ok(functions)
    }
}

impl<'a> Worker<'_, 'a> {
    /// PTX has no alias of a kernel, so the same code is printed under each name. Only the first is described.
    fn generate(
        &mut self,
        mut task: Task<'_, 'a>,
        aliases: &[Symbol],
        number: Option<u32>,
    ) -> Result<(Vec<Compiled>, Requirements)> {
        self.pipeline.run(Phase::Generating, &mut task)?;
        let Task { context, work: Workspace { function, cfg, uses, .. }, mut required, .. } = task;
        let (pipeline, names, scratch) = (self.pipeline, self.names, &mut *self.scratch);
        if function.subprogram.is_some() {
            dwarf::order_blocks(function, cfg);
        }
        pipeline.time("select", || scratch.selection.select(function, context.subtarget, uses, &mut required));
        pipeline.time("coalesce", || scratch.coalescing.coalesce(function, cfg, &scratch.selection));
        let lowered = Lowered { function, cfg, selection: &scratch.selection, coalescing: &scratch.coalescing };
        let print = |&exported_as: &Symbol| {
            let number = number.filter(|_| exported_as == context.symbol);
            let context = PrintContext { context, names, exported_as };
            pipeline.time("print", || print_function(context, lowered, number, &mut scratch.printer, &mut required))
        };
        let texts = [context.symbol].iter().chain(aliases).map(print).collect::<Result<_>>()?;
        Ok((texts, required))
    }
}
