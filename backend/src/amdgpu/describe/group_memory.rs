//! How much group memory (LDS) each kernel has. The layout is llc's, so that the sizes suit the code that it makes.
//!
//! Variables that functions use need one address in every kernel. The one that most kernels reach, and others that
//! the same kernels reach, form a block at address zero. The rest of a kernel's variables follow in a second block.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::amdgpu::tables::Conventions;
use crate::analysis::users::{UNKNOWN_CALLEE, Users, is_kernel};
use crate::ir::{Definition, Linkage, Symbol};
use crate::read::LazyModule;
use crate::support::graph::Reach;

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
    /// The number of the set of kernels that reach it, and of those that do through a call that stays one.
    kernels: usize,
    calling_kernels: usize,
}

/// A step on the way from a variable to the kernels that reach it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Step {
    Kernel(Symbol),
    UsersOf(Symbol),
    /// Only those count from which a call that stays one leads here.
    CallersOf(Symbol),
}

pub fn is_group_variable(conventions: &Conventions, module: &LazyModule, symbol: Symbol) -> bool {
    module[symbol].space == conventions.group_space && module[symbol].variable().is_some()
}

fn find_kernels(conventions: &Conventions, module: &LazyModule, users: &Users, variables: &[Symbol]) -> Reach<Step> {
    let vanishes = |user: Symbol| match &module[user].definition {
        Definition::Function(header) => header.attributes.always_inline,
        Definition::Alias(_) => module[user].space == conventions.group_space,
        _ => false,
    };
    let next = |step| {
        let (Step::Kernel(used) | Step::UsersOf(used) | Step::CallersOf(used)) = step;
        users.get(&used).into_iter().flatten().filter_map(move |&user| match (step, is_kernel(module, user)) {
            (Step::Kernel(_), _) | (Step::CallersOf(_), true) => None,
            (Step::UsersOf(_), true) => Some(Step::Kernel(user)),
            (Step::CallersOf(_), _) if user != UNKNOWN_CALLEE && vanishes(user) => Some(Step::CallersOf(user)),
            _ => Some(Step::UsersOf(user)),
        })
    };
    let roots = variables.iter().flat_map(|&variable| [Step::UsersOf(variable), Step::CallersOf(variable)]);
    Reach::new(roots, next, |step| matches!(step, Step::Kernel(_)))
}

pub fn of_kernels(conventions: &Conventions, module: &LazyModule, users: &Users) -> FxHashMap<Symbol, GroupMemory> {
    let symbols: Vec<Symbol> =
        module.symbols().filter(|&symbol| is_group_variable(conventions, module, symbol)).collect();
    let reach = find_kernels(conventions, module, users, &symbols);
    let variables: Vec<Variable> =
        symbols.iter().map(|&symbol| variable(conventions, module, symbol, &reach)).collect();

    // One that is sized at launch can be the root too, though it is in no block.
    let callers = |variable: &Variable| reach.goals(variable.calling_kernels).len();
    let candidates = variables.iter().filter(|variable| callers(variable) > 1);
    let root = candidates.max_by_key(|variable| (callers(variable), Reverse(variable.size), variable.name));
    let sharers = root.map(|root| root.calling_kernels);
    let is_in_first_block = |variable: &Variable| !variable.is_dynamic && Some(variable.calling_kernels) == sharers;
    let (first_size, _) = block(variables.iter().filter(|variable| is_in_first_block(variable)));

    // Variables that the same kernels reach go together, and kernels with the same groups are laid out once.
    let mut groups = BTreeMap::<(usize, bool), Vec<&Variable>>::new();
    for variable in &variables {
        groups.entry((variable.kernels, is_in_first_block(variable))).or_default().push(variable);
    }
    let mut groups_of = FxHashMap::<Step, Vec<(usize, bool)>>::default();
    for &group in groups.keys() {
        reach.goals(group.0).iter().for_each(|&kernel| groups_of.entry(kernel).or_default().push(group));
    }
    let lay_out = |has_first_block: bool, own: &[(usize, bool)]| {
        let rest = || own.iter().filter(|group| !(has_first_block && group.1)).flat_map(|group| &groups[group]);
        let (size, alignment) = block(rest().copied().filter(|variable| !variable.is_dynamic));
        GroupMemory {
            fixed_size: align(if has_first_block { first_size } else { 0 }, alignment).saturating_add(size),
            dynamic_alignment: rest().filter(|variable| variable.is_dynamic).map(|variable| variable.alignment).max(),
        }
    };
    let (mut layouts, mut memories) = (FxHashMap::default(), FxHashMap::default());
    for (step, own) in &groups_of {
        let Step::Kernel(kernel) = *step else { continue };
        let has_first_block = sharers.is_some_and(|sharers| reach.goals(sharers).binary_search(step).is_ok());
        memories
            .insert(kernel, *layouts.entry((has_first_block, own)).or_insert_with(|| lay_out(has_first_block, own)));
    }
    memories
}

fn variable<'m>(
    conventions: &Conventions,
    module: &'m LazyModule,
    symbol: Symbol,
    reach: &Reach<Step>,
) -> Variable<'m> {
    let [kernels, calling_kernels] = [Step::UsersOf(symbol), Step::CallersOf(symbol)].map(|root| reach.number(root));
    let global = &module[symbol];
    let (size, type_alignment) = (module.types.size(global.ty), module.types.alignment(global.ty));
    let declared = global.variable().and_then(|variable| variable.alignment).unwrap_or(type_alignment);
    let for_wide_accesses = if global.is_defined() { size.next_power_of_two() } else { 1 };
    let alignment = declared.max(for_wide_accesses.min(conventions.group_alignment_limit));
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
