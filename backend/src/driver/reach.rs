//! Which symbols are printed: those that the host or another module can reach, and all that they lead to.

use rustc_hash::FxHashSet;

use super::{Driver, Progress};
use crate::ir::{Definition, Linkage, SourceKind, Symbol};

impl Driver<'_> {
    /// Marks what the host or another module can reach.
    pub(super) fn emit_roots(&mut self) {
        for symbol in self.module.symbols() {
            let global = &self.module[symbol];
            let is_root = match &global.definition {
                _ if self.module.source_kind(symbol) != SourceKind::Program => false,
                Definition::Variable(_) if global.name.starts_with(b"llvm.") => {
                    self.kept_by(symbol).into_iter().for_each(|member| self.emit(member));
                    false
                }
                Definition::Variable(_)
                    if matches!(global.linkage, Linkage::Internal | Linkage::LinkOnceOdr)
                        && self.job.options.drops_unused =>
                {
                    false
                }
                Definition::Variable(_) => {
                    global.is_defined() && !self.job.options.internalize && !self.is_private_vtable(symbol)
                }
                Definition::Function(_) if self.is_discardable(symbol) => false,
                Definition::Function(header) => {
                    global.is_defined()
                        && (header.is_kernel
                            || !matches!(global.linkage, Linkage::Internal | Linkage::AvailableExternally))
                }
                Definition::Alias(_) => global.linkage != Linkage::Internal,
                Definition::Missing | Definition::Linked(_) => false,
            };
            if is_root {
                self.emit(symbol);
            }
        }
    }

    /// The members of `llvm.used` or `llvm.compiler.used`, if this is one of those.
    fn kept_by(&self, symbol: Symbol) -> Vec<Symbol> {
        let (global, mut members) = (&self.module[symbol], Vec::new());
        let list = global.variable().filter(|_| global.name.starts_with(b"llvm.") && global.name.ends_with(b".used"));
        if let Some(list) = list.and_then(|list| list.initializer.as_ref()) {
            list.for_each_symbol(&mut |member| members.push(self.module.linked(member)));
        }
        members
    }

    /// Gives internal linkage to each definition but the kernels and what `llvm.used` names.
    pub(super) fn internalize(&mut self) {
        let kept: FxHashSet<Symbol> = self.module.symbols().flat_map(|symbol| self.kept_by(symbol)).collect();
        for symbol in self.module.symbols().filter(|symbol| !kept.contains(symbol)) {
            let function = self.module.aliased_function(symbol).unwrap_or(symbol);
            let is_kernel = self.module[function].function().is_some_and(|header| header.is_kernel);
            let global = &mut self.module[symbol];
            if global.is_defined()
                && !is_kernel
                && !matches!(global.linkage, Linkage::Appending | Linkage::AvailableExternally)
            {
                global.linkage = Linkage::Internal;
            }
        }
    }

    /// Whether a function is printed only if a call of it is left, as each module that wants it has a copy.
    fn is_discardable(&self, symbol: Symbol) -> bool {
        let global = &self.module[symbol];
        (self.job.options.optimizes_fully() || self.job.options.drops_unused)
            && global.linkage == Linkage::LinkOnceOdr
            && global.function().is_some_and(|header| !header.is_kernel)
    }

    /// Such a table is printed only if it is used, as it would bring all its functions with it.
    fn is_private_vtable(&self, symbol: Symbol) -> bool {
        let (module, mut has_function) = (&self.module, false);
        let is_private = self.job.options.optimizes_fully() && module[symbol].linkage == Linkage::Internal;
        let table = module[symbol].variable().filter(|variable| is_private && variable.is_constant);
        if let Some(members) = table.and_then(|table| table.initializer.as_ref()) {
            members.for_each_symbol(&mut |member| has_function |= module[module.linked(member)].function().is_some());
        }
        has_function
    }

    /// If nothing here mentions such a function, it can only be meant for another module.
    pub(super) fn emit_unmentioned(&mut self) {
        if self.job.options.drops_unused {
            return;
        }
        for symbol in self.module.symbols() {
            let is_own = self.module.source_kind(symbol) == SourceKind::Program;
            if is_own && self.is_discardable(symbol) && matches!(self.progress[symbol.0 as usize], Progress::Unread) {
                self.emit(symbol);
            }
        }
    }

    /// Marks a symbol, and all that its initializer or aliasee leads to.
    pub(super) fn emit(&mut self, symbol: Symbol) {
        let (module, mut pending) = (&self.module, vec![symbol]);
        while let Some(symbol) = pending.pop().map(|symbol| module.linked(symbol)) {
            let is_local_alias = matches!(module[symbol].definition, Definition::Alias(_))
                && (module[symbol].linkage == Linkage::Internal || module.source_kind(symbol) != SourceKind::Program);
            if !is_local_alias && std::mem::replace(&mut self.is_emitted[symbol.0 as usize], true) {
                continue;
            }
            let is_kernel = |function: Symbol| {
                module[function].function().is_some_and(|header| header.is_kernel && header.body.is_some())
            };
            let constant = match &module[symbol].definition {
                Definition::Variable(variable) => variable.initializer.as_ref(),
                Definition::Alias(aliasee) => Some(aliasee),
                _ => None,
            };
            if module[symbol].function().is_some_and(|header| header.body.is_some()) {
                self.wave.push(symbol);
            }
            // Such an alias is a root, so it is known before its kernel's code is generated.
            if let Some(kernel) = module.aliased_function(symbol).filter(|&kernel| !is_local_alias && is_kernel(kernel))
            {
                self.kernel_aliases.entry(kernel).or_default().push(symbol);
            }
            let first = pending.len();
            constant
                .into_iter()
                .for_each(|constant| constant.for_each_symbol(&mut |target| pending.push(module.linked(target))));
            self.required.symbols.extend(&pending[first..]);
        }
    }
}
