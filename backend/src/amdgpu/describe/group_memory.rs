//! How much group memory (LDS) each kernel has. The layout is llc's, so that the sizes suit the code that it makes.
//!
//! Variables that functions use need one address in every kernel. The one that most kernels reach, and others that
//! the same kernels reach, form a block at address zero. The rest of a kernel's variables follow in a second block.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::users::{UNKNOWN_CALLEE, Users, is_group_alias, is_group_variable};
use crate::amdgpu::tables::CONVENTIONS;
use crate::ir::{Linkage, Module, Symbol};

#[derive(Clone, Copy, Default)]
pub struct GroupMemory {
    fixed_size: u64,
    /// Of the memory whose size the launch gives, if the kernel reaches any.
    pub dynamic_alignment: Option<u64>,
}

impl GroupMemory {
    pub fn segment_size(self, laid_out: Option<u64>) -> u64 {
        align(laid_out.unwrap_or(self.fixed_size), self.dynamic_alignment.unwrap_or(1))
    }
}

struct Variable<'m> {
    name: &'m [u8],
    size: u64,
    alignment: u64,
    type_alignment: u64,
    is_dynamic: bool,
    /// All that reach it.
    kernels: FxHashSet<Symbol>,
    /// Those that reach it through a call that stays one.
    calling_kernels: FxHashSet<Symbol>,
}

pub fn of_kernels(module: &Module, users: &Users) -> FxHashMap<Symbol, GroupMemory> {
    let mut memories = FxHashMap::<Symbol, GroupMemory>::default();
    let symbols = module.symbols().filter(|&symbol| is_group_variable(module, symbol));
    let (dynamic, fixed): (Vec<Variable>, Vec<Variable>) =
        symbols.map(|symbol| variable(module, symbol, users)).partition(|variable| variable.is_dynamic);

    let is_shared = |variable: &&Variable| variable.calling_kernels.len() > 1;
    // One that is sized at launch can be the root too, though it is in no block.
    let candidates = fixed.iter().chain(&dynamic).filter(is_shared);
    let root =
        candidates.max_by_key(|variable| (variable.calling_kernels.len(), Reverse(variable.size), variable.name));
    let sharers = root.map(|root| root.calling_kernels.clone()).unwrap_or_default();
    let is_in_first_block = |variable: &Variable| is_shared(&variable) && variable.calling_kernels == sharers;
    let (first_size, _) = block(fixed.iter().filter(|variable| is_in_first_block(variable)));
    memories.extend(
        sharers.iter().map(|&kernel| (kernel, GroupMemory { fixed_size: first_size, dynamic_alignment: None })),
    );

    let mut second_blocks = FxHashMap::<Symbol, Vec<&Variable>>::default();
    for variable in &fixed {
        let is_placed = is_in_first_block(variable);
        for kernel in variable.kernels.iter().filter(|kernel| !(is_placed && sharers.contains(kernel))) {
            second_blocks.entry(*kernel).or_default().push(variable);
        }
    }
    for (kernel, variables) in second_blocks {
        let (size, alignment) = block(variables.into_iter());
        let memory = memories.entry(kernel).or_default();
        memory.fixed_size = align(memory.fixed_size, alignment).saturating_add(size);
    }
    for variable in &dynamic {
        for &kernel in &variable.kernels {
            let memory = memories.entry(kernel).or_default();
            memory.dynamic_alignment = memory.dynamic_alignment.max(Some(variable.alignment));
        }
    }
    memories
}

/// Walks from the variable to its users and their callers, so the time is that of the functions that reach it.
fn variable<'m>(module: &'m Module, symbol: Symbol, users: &Users) -> Variable<'m> {
    let (mut kernels, mut calling_kernels, mut seen) =
        (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
    let mut pending = vec![(symbol, false)];
    while let Some((used, is_called)) = pending.pop() {
        for &user in users.get(&used).into_iter().flatten() {
            let function = if user == UNKNOWN_CALLEE { None } else { module[user].function() };
            if function.is_some_and(|function| function.is_kernel) {
                kernels.insert(user);
                calling_kernels.extend(is_called.then_some(user));
            } else {
                let is_alias = user != UNKNOWN_CALLEE && is_group_alias(module, user);
                let vanishes = is_alias || function.is_some_and(|function| function.attributes.always_inline);
                let next = (user, is_called || !vanishes);
                pending.extend(seen.insert(next).then_some(next));
            }
        }
    }
    let global = &module[symbol];
    let (size, type_alignment) = (module.types.size(global.ty), module.types.alignment(global.ty));
    let declared = global.variable().and_then(|variable| variable.alignment).unwrap_or(type_alignment);
    let for_wide_accesses = if global.is_defined() { size.next_power_of_two() } else { 1 };
    let alignment = declared.max(for_wide_accesses.min(CONVENTIONS.group_alignment_limit));
    let is_dynamic = size == 0 && global.linkage == Linkage::External;
    Variable { name: &global.name, size, alignment, type_alignment, is_dynamic, kernels, calling_kernels }
}

/// The size and alignment of a block. Next is always the most aligned, then largest, of those that can start soonest.
fn block<'v>(variables: impl Iterator<Item = &'v Variable<'v>>) -> (u64, u64) {
    let mut by_alignment = BTreeMap::<u64, Vec<&Variable>>::new();
    variables.for_each(|variable| by_alignment.entry(variable.alignment).or_default().push(variable));
    by_alignment.values_mut().for_each(|queue| queue.sort_by_key(|variable| (variable.size, Reverse(variable.name))));
    let alignment = by_alignment.keys().next_back().copied().unwrap_or(1);
    let (mut end, mut type_alignment) = (0, 1);
    loop {
        let queues = by_alignment.iter_mut().filter(|(_, queue)| !queue.is_empty());
        let soonest = queues.min_by_key(|&(&alignment, _)| (align(end, alignment), Reverse(alignment)));
        let Some(next) = soonest.and_then(|(_, queue)| queue.pop()) else {
            return (align(end, type_alignment), alignment);
        };
        end = align(end, next.alignment).saturating_add(next.size);
        type_alignment = type_alignment.max(next.type_alignment);
    }
}

fn align(offset: u64, alignment: u64) -> u64 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}
