//! Shares the functions of a wave among threads, the largest first.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::Driver;
use crate::diagnostic::Result;
use crate::heap;
use crate::ir::Symbol;
use crate::pipeline::Worker;
use crate::unit::Unit;

/// Less text than this is compiled sooner than a thread can start.
const WEIGHT_PER_THREAD: usize = 24 << 10;
const STACK_BYTES: usize = 16 << 20;

impl<'a> Driver<'a> {
    /// The function that is compiled for a symbol.
    fn body_of(&self, symbol: Symbol) -> Symbol {
        self.module.aliased_function(symbol).unwrap_or(symbol)
    }

    pub(super) fn body_weight(&self, symbol: Symbol) -> usize {
        self.module[self.body_of(symbol)].function().and_then(|header| header.body).map_or(0, |body| body.weight)
    }

    /// Gives the outcomes in the order of `symbols`, or the failure that comes first in the inputs.
    pub(super) fn in_parallel<T: Send>(
        &self,
        symbols: &[Symbol],
        own_worker: &mut Worker<'a>,
        work: impl Fn(&mut Worker<'a>, Unit<'_, 'a>, Symbol) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut queue: Vec<(usize, usize)> = symbols.iter().map(|&symbol| self.body_weight(symbol)).zip(0..).collect();
        queue.sort_unstable_by(|a, b| b.cmp(a));
        // What the largest function leaves is all that other threads can help with.
        let useful = 1
            + (queue.iter().skip(1).map(|(weight, _)| weight).sum::<usize>() / WEIGHT_PER_THREAD)
                .min(queue.len().saturating_sub(1));
        let cores = || thread::available_parallelism().map_or(1, usize::from);
        let threads = if useful == 1 {
            1
        } else {
            useful.min(if self.options.threads == 0 { cores() } else { self.options.threads })
        };
        let (next, template) = (AtomicUsize::new(0), self.unit(Symbol(0), &[]));
        let drain = |worker: &mut Worker<'a>| {
            let taken = std::iter::from_fn(|| queue.get(next.fetch_add(1, Ordering::Relaxed)));
            let unit = |symbol| Unit {
                symbol: template.module.aliased_function(symbol).unwrap_or(symbol),
                name: template.names.of(symbol),
                ..template
            };
            taken.map(|&(_, index)| (index, work(worker, unit(symbols[index]), symbols[index]))).collect::<Vec<_>>()
        };
        let owns_process = self.options.owns_process;
        let help = || {
            if owns_process {
                heap::use_huge_pages();
            }
            drain(&mut Worker::default())
        };
        let mut outcomes = thread::scope(|scope| {
            // Where no thread can be started, the others do its share.
            let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, help).ok();
            let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
            let own = drain(own_worker);
            helpers
                .into_iter()
                .flat_map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .chain(own)
                .collect::<Vec<_>>()
        });
        outcomes.sort_unstable_by_key(|(index, outcome)| (outcome.as_ref().err().map(|fault| fault.0.0), *index));
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }
}
