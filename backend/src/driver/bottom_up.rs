//! The first phase: reads functions, and optimizes each after the callees that it may inline.
//!
//! A function's level is one more than its callees' highest, and each level runs in parallel. The budget for inlining
//! is shared out between levels, so the result does not depend on the threads.

use rustc_hash::FxHashMap;

use super::passes::{self, Task, When};
use super::pipeline::Phase;
use super::{Driver, Worker};
use crate::ir::{Function, SourceKind, Symbol};
use crate::optimize::{
    self, Callee, UnusedParameters, final_callees, is_inline_candidate, passed_callees, wanted_callees,
};
use crate::rules::RuleSet;
use crate::support::diagnostic::{Position, Result};
use crate::support::graph::for_each_component;

/// How far a function has come.
#[derive(Default)]
pub(super) enum Progress {
    #[default]
    Unread,
    /// A thread has it, or its body is among the callees, or its code has been generated.
    Taken,
    /// It waits for its callees, or for code generation.
    Stored(Box<Function>),
}

/// What reading a function has shown.
struct Outline {
    size: usize,
    mentioned: Vec<Symbol>,
    /// One for each call that may be inlined.
    callees: Vec<Symbol>,
    /// The callees that it must wait for, though it may not inline them.
    awaited: Vec<Symbol>,
    /// The operations that will become calls of a library.
    library_calls: Vec<(Position, &'static str)>,
}

enum Body {
    Read(Function),
    Optimized(Function, UnusedParameters),
    Inlinable(Callee, UnusedParameters),
}

pub(super) struct Reading(Outline, Body, RuleSet);

impl<'a> Driver<'a> {
    /// Optimizes these functions, and those that they lead to in the program or may inline.
    pub(super) fn optimize(&mut self, roots: &[Symbol]) -> Result<()> {
        let (mut next, mut waiting) = (roots.to_vec(), Vec::new());
        for depth in 0.. {
            if depth == 1 && self.read_ahead.is_none() && next.iter().any(|&symbol| self.is_unread(symbol)) {
                self.read_all()?;
            }
            next.retain(|symbol| {
                let progress = &mut self.progress[symbol.0 as usize];
                matches!(progress, Progress::Unread).then(|| *progress = Progress::Taken).is_some()
            });
            if next.is_empty() {
                break;
            }
            for (symbol, Reading(mut outline, body, rules)) in self.read(std::mem::take(&mut next))? {
                self.required.rules.absorb(rules);
                self.budget.earn(outline.size);
                for (position, name) in outline.library_calls {
                    if self.module.exported_as(name).is_none() {
                        self.add_libdevice(position)?;
                    }
                    outline.callees.extend(self.module.exported_as(name).filter(|&callee| self.has_body(callee)));
                }
                let is_own = |&symbol: &Symbol| self.module.source_kind(symbol) == SourceKind::Program;
                next.extend(outline.mentioned.into_iter().filter(is_own).filter(|&symbol| self.has_body(symbol)));
                next.extend(&outline.callees);
                outline.callees.iter().for_each(|&callee| *self.shared.call_counts.entry(callee).or_default() += 1);
                if let Body::Read(_) = body {
                    self.shared.sizes.insert(symbol, outline.size);
                }
                waiting.extend(matches!(body, Body::Read(_)).then_some((symbol, outline.callees, outline.awaited)));
                self.store(symbol, body);
            }
        }
        let callees: FxHashMap<Symbol, &[Symbol]> =
            waiting.iter().map(|(caller, callees, _)| (*caller, &callees[..])).collect();
        let edges =
            waiting.iter().map(|(caller, callees, awaited)| (*caller, [&callees[..], awaited].concat())).collect();
        for level in levels(waiting.iter().map(|&(caller, ..)| caller), &edges) {
            let mut jobs = Vec::new();
            for (symbol, is_recursive) in level {
                let inlined = callees[&symbol].iter().filter_map(|callee| self.shared.callees.get(callee));
                *self.shared.sizes.entry(symbol).or_default() += inlined.clone().map(Callee::size).sum::<usize>();
                let budget = self.budget.grant(inlined);
                jobs.push((symbol, (self.take_body(symbol), budget, is_recursive)));
            }
            let outcomes = self.in_parallel(jobs, |worker, mut task, (body, budget, is_recursive)| {
                (task.budget, task.is_recursive) = (budget, is_recursive);
                worker.load(&mut task, body);
                worker.optimize(task)
            })?;
            for (symbol, (body, rules)) in outcomes {
                self.required.rules.absorb(rules);
                if let Body::Optimized(body, _) | Body::Inlinable(Callee { body, .. }, _) = &body {
                    self.shared.sizes.insert(symbol, body.instruction_count());
                }
                self.store(symbol, body);
            }
        }
        Ok(())
    }

    /// Whether it is a function of the program that nothing has reached so far.
    pub(super) fn is_unread(&self, symbol: Symbol) -> bool {
        matches!(self.progress[symbol.0 as usize], Progress::Unread)
            && self.module.source_kind(symbol) == SourceKind::Program
            && self.has_body(symbol)
    }

    /// Each must be read in any case, and threads share one wave better than one for each depth of calls. A function that
    /// fails is read again in its turn, as only some errors count if nothing reaches it.
    fn read_all(&mut self) -> Result<()> {
        let is_wanted = |&symbol: &Symbol| self.is_unread(symbol) && self.job.options.print_after.is_none();
        let wave = self.module.symbols().filter(is_wanted).map(|symbol| (symbol, ())).collect();
        let outcomes = self.in_parallel(wave, |worker, task, ()| Ok(worker.read(task, false).ok()))?;
        self.read_ahead = Some(outcomes.into_iter().filter_map(|(symbol, read)| Some((symbol, read?))).collect());
        Ok(())
    }

    /// In the order given.
    fn read(&mut self, symbols: Vec<Symbol>) -> Result<Vec<(Symbol, Reading)>> {
        let is_new = |symbol: &&Symbol| self.read_ahead.as_ref().is_none_or(|read| !read.contains_key(symbol));
        let wave = symbols.iter().filter(is_new).map(|&symbol| (symbol, ())).collect();
        let mut fresh = self.in_parallel(wave, |worker, task, ()| worker.read(task, true))?.into_iter();
        let mut earlier = |symbol| Some((symbol, self.read_ahead.as_mut()?.remove(&symbol)?));
        Ok(symbols.into_iter().filter_map(|symbol| earlier(symbol).or_else(|| fresh.next())).collect())
    }

    fn store(&mut self, symbol: Symbol, body: Body) {
        if let Body::Optimized(_, unused) | Body::Inlinable(_, unused) = body
            && unused != UnusedParameters::default()
        {
            self.shared.unused_parameters.insert(symbol, unused);
        }
        match body {
            Body::Read(body) | Body::Optimized(body, _) => {
                self.progress[symbol.0 as usize] = Progress::Stored(body.into())
            }
            Body::Inlinable(callee, _) => _ = self.shared.callees.insert(symbol, callee),
        }
    }

    /// Gives nothing for a body that stays among the callees.
    pub(super) fn take_body(&mut self, symbol: Symbol) -> Option<Box<Function>> {
        match std::mem::replace(&mut self.progress[symbol.0 as usize], Progress::Taken) {
            Progress::Stored(body) => Some(body),
            _ => None,
        }
    }
}

/// The callers by level, each with whether it is in a cycle. Callees that are no callers are done already.
fn levels(callers: impl Iterator<Item = Symbol>, callees: &FxHashMap<Symbol, Vec<Symbol>>) -> Vec<Vec<(Symbol, bool)>> {
    let (mut levels, mut level_of) = (Vec::<Vec<_>>::new(), FxHashMap::<Symbol, usize>::default());
    let next = |caller| callees[&caller].iter().copied().filter(|callee| callees.contains_key(callee));
    for_each_component(callers, next, |component| {
        let (mut level, mut is_recursive) = (0, false);
        for callee in component.iter().flat_map(|&caller| next(caller)) {
            match level_of.get(&callee) {
                Some(below) => level = level.max(below + 1),
                None => is_recursive = true,
            }
        }
        levels.resize_with(levels.len().max(level + 1), Vec::new);
        levels[level].extend(component.iter().map(|&caller| (caller, is_recursive)));
        level_of.extend(component.iter().map(|&caller| (caller, level)));
    });
    levels
}

impl<'a> Worker<'_, 'a> {
    /// Goes on to optimize a function that is reached, and has nothing to wait for.
    fn read(&mut self, mut task: Task<'_, 'a>, is_reached: bool) -> Result<Reading> {
        self.check(&mut task)?;
        self.pipeline.run(Phase::Reading, &mut task)?;
        let (context, function) = (task.context, &task.work.function);
        let inlines = self.pipeline.has(&passes::INLINE);
        let inlines_libraries = self.pipeline.has(&passes::LIBRARY_CALLS) && !context.options.unoptimized;
        let library_calls = if inlines_libraries { optimize::library_calls(context, function) } else { Vec::new() };
        let mut outline = Outline {
            size: function.instruction_count(),
            mentioned: function.symbols().collect(),
            awaited: final_callees(context, function),
            callees: if inlines { wanted_callees(context, function) } else { Vec::new() },
            library_calls: library_calls.into_iter().map(|(value, name)| (function[value].position, name)).collect(),
        };
        outline.mentioned.sort_unstable();
        if inlines {
            // Each may come to be called by name, any number of times.
            outline.callees.extend(passed_callees(context, function).into_iter().flat_map(|symbol| [symbol; 2]));
        }
        // Whether it is inlined depends on the number of its calls, which is known only once all have been read.
        let awaits_callers =
            is_inline_candidate(context) && context.module.source_kind(context.symbol) == SourceKind::Program;
        if is_reached
            && outline.callees.is_empty()
            && outline.awaited.is_empty()
            && outline.library_calls.is_empty()
            && !awaits_callers
        {
            return self.optimize(task).map(|(body, rules)| Reading(outline, body, rules));
        }
        Ok(Reading(outline, Body::Read(function.clone()), task.required.rules))
    }

    fn optimize(&mut self, mut task: Task<'_, 'a>) -> Result<(Body, RuleSet)> {
        self.pipeline.run(Phase::Optimizing, &mut task)?;
        task.work.function.is_raw = task.is_raw;
        let (context, function) = (task.context, &task.work.function);
        let unused = UnusedParameters::of(context, function);
        let callee = (!task.is_recursive && When::InlineCandidate.holds(&task))
            .then(|| Callee::new(context, function, task.has_one_call(), task.deferred))
            .flatten();
        let body = match callee {
            Some(callee) => Body::Inlinable(callee, unused),
            None => Body::Optimized(task.work.function.take_or_copy(), unused),
        };
        Ok((body, task.required.rules))
    }
}
