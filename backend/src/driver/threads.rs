//! Shares functions among threads, the largest first.

use std::borrow::Cow;
use std::sync::Mutex;
use std::thread;

use super::Driver;
use super::passes::Task;
use super::pipeline::Pipeline;
use crate::ir::{Function, Symbol};
use crate::nvptx::print::SymbolNames;
use crate::nvptx::{Coalescing, Selection, print};
use crate::read;
use crate::rules::{Context, Workspace};
use crate::support::diagnostic::Result;

/// Less text than this is compiled sooner than a thread can start.
const WEIGHT_PER_THREAD: usize = 24 << 10;
const WEIGHT_OF_INSTRUCTION: usize = 64;
const STACK_BYTES: usize = 16 << 20;

/// The tables of one thread that no pass sees. They are reused from function to function.
#[derive(Default)]
pub(super) struct Scratch<'a> {
    reader: read::Scratch<'a>,
    has_huge_pages: bool,
    pub selection: Selection,
    pub coalescing: Coalescing,
    pub printer: print::Scratch,
}

pub(super) struct Worker<'w, 'a> {
    pub pipeline: &'w Pipeline,
    pub names: &'w SymbolNames<'a>,
    pub scratch: &'w mut Scratch<'a>,
}

impl<'a> Worker<'_, 'a> {
    /// Reads and verifies the function.
    pub fn check(&mut self, Task { context, work, .. }: &mut Task<'_, 'a>) -> Result<()> {
        let (reader, Workspace { function, cfg, .. }) = (&mut self.scratch.reader, &mut **work);
        self.pipeline.time("read", || read::body(context.module, context.symbol, reader, function, cfg))
    }

    /// Takes up a stored body, or else a copy of the one that callers inline.
    pub fn load(&mut self, Task { context, shared, work, .. }: &mut Task, body: Option<Box<Function>>) {
        let shared = || Cow::Borrowed(&shared.callees[&context.symbol].body);
        work.function.refill(body.map_or_else(shared, |body| Cow::Owned(*body)));
        work.cfg.compute(&work.function);
    }
}

impl<'a> Driver<'a> {
    fn weight(&self, symbol: Symbol) -> usize {
        let text = self.module[symbol].function().and_then(|header| header.body).map_or(0, |body| body.weight);
        self.shared.sizes.get(&symbol).map_or(text, |size| size * WEIGHT_OF_INSTRUCTION)
    }

    /// `weights` come largest first. What the largest leaves is all that other threads can help with.
    fn thread_count(&self, weights: &[usize]) -> usize {
        let rest = weights.get(1..).unwrap_or_default();
        match (1 + (rest.iter().sum::<usize>() / WEIGHT_PER_THREAD).min(rest.len()), self.job.options.threads) {
            (1, _) => 1,
            (useful, 0) => {
                useful.min(*self.cores.get_or_init(|| thread::available_parallelism().map_or(1, usize::from)))
            }
            (useful, allowed) => useful.min(allowed),
        }
    }

    /// Gives the outcomes in the order of `jobs`, or the failure that comes first in the inputs.
    pub(super) fn in_parallel<J: Send, T: Send>(
        &mut self,
        jobs: Vec<(Symbol, J)>,
        run: impl Fn(&mut Worker<'_, 'a>, Task<'_, 'a>, J) -> Result<T> + Sync,
    ) -> Result<Vec<(Symbol, T)>> {
        let mut queue: Vec<_> = jobs.into_iter().enumerate().collect();
        queue.sort_by_cached_key(|&(_, (symbol, _))| std::cmp::Reverse(self.weight(symbol)));
        let threads = self.thread_count(&Vec::from_iter(queue.iter().map(|&(_, (symbol, _))| self.weight(symbol))));
        let mut tables = std::mem::take(&mut self.tables);
        tables.resize_with(tables.len().max(threads), || (Workspace::new(self.job.target), Scratch::default()));

        let (queue, template) = (Mutex::new(queue.into_iter()), self.context(Symbol(0)));
        let Driver { pipeline, names, shared, .. } = &*self;
        let drain = |(work, scratch): &mut (Workspace, Scratch<'a>)| {
            let mut worker = Worker { pipeline, names, scratch };
            let taken = std::iter::from_fn(|| queue.lock().ok()?.next());
            let outcomes = taken.map(|(index, (symbol, job))| {
                let task = Task::new(Context { symbol, ..template }, shared, work);
                (index, run(&mut worker, task, job).map(|outcome| (symbol, outcome)))
            });
            outcomes.collect::<Vec<_>>()
        };
        let help = |tables: &mut (Workspace, Scratch<'a>)| {
            // A later thread inherits the heap of an earlier one, and asking again would start a new page.
            if template.options.owns_process && !std::mem::replace(&mut tables.1.has_huge_pages, true) {
                tdgen_files::use_huge_pages();
            }
            drain(tables)
        };
        let (own, others) = tables[..threads].split_first_mut().expect("there is at least one thread");
        let mut outcomes = thread::scope(|scope| {
            // Where no thread can be started, the others do its share.
            let spawn =
                |tables| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || help(tables)).ok();
            let helpers: Vec<_> = others.iter_mut().filter_map(spawn).collect();
            let own = drain(own);
            helpers
                .into_iter()
                .flat_map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .chain(own)
                .collect::<Vec<_>>()
        });
        self.tables = tables;
        outcomes.sort_unstable_by_key(|(index, outcome)| (outcome.as_ref().err().map(|fault| fault.0.0), *index));
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }
}
