//! Which of the symbols of one name stands for them all.

use super::{Constant, Definition, Linkage, Module, SourceKind, Symbol, Text};
use crate::support::diagnostic::{Result, show};
use crate::support::limits;

impl Module<'_> {
    /// Joins the symbols from `first` on to those of the earlier sources.
    pub fn link(&mut self, first: Symbol) -> Result<()> {
        self.exported.reserve(self.globals.len() - first.0 as usize);
        let mut aliases = Vec::new();
        for symbol in self.symbols().skip(first.0 as usize) {
            let global = &mut self[symbol];
            aliases.extend(matches!(global.definition, Definition::Alias(_)).then_some(symbol));
            drop_escape(&mut global.name);
            if global.linkage <= Linkage::Appending || global.name.is_empty() {
                continue;
            }
            let name = global.name.clone();
            let earlier = *self.exported.entry(name).or_insert(symbol);
            if earlier != symbol {
                self.merge(earlier, symbol)?;
            }
        }
        aliases.into_iter().try_for_each(|alias| self.check_alias(alias))
    }

    /// Nothing for a declaration. Of two common variables, the larger has room for both.
    fn strength(&self, symbol: Symbol) -> Option<(bool, Linkage, u64)> {
        let global = &self[symbol];
        let size = if global.linkage == Linkage::Common { self.types.size(global.ty) } else { 0 };
        // The first of any weak definitions counts.
        let linkage = if matches!(global.linkage, Linkage::LinkOnceOdr | Linkage::WeakOdr) {
            Linkage::Weak
        } else {
            global.linkage
        };
        global.is_defined().then_some((self.source_kind(symbol) == SourceKind::Program, linkage, size))
    }

    fn merge(&mut self, earlier: Symbol, later: Symbol) -> Result<()> {
        let clash = |problem| self[later].position.fail(format!("`@{}` is {problem}", show(&self[later].name)));
        if [earlier, later].iter().all(|&symbol| self.strength(symbol) == Some((true, Linkage::External, 0))) {
            return clash("defined in two inputs");
        }
        if self[earlier].space != self[later].space {
            return clash("in another address space in an earlier input");
        }
        let (winner, loser) =
            if self.strength(later) > self.strength(earlier) { (later, earlier) } else { (earlier, later) };
        let common_alignment = |symbol: Symbol| {
            let variable = self[symbol].variable().filter(|_| self[symbol].linkage == Linkage::Common)?;
            Some(variable.alignment.unwrap_or(self.types.preferred_alignment(self[symbol].ty)))
        };
        if let Some((own, other)) = common_alignment(winner).zip(common_alignment(loser))
            && let Definition::Variable(variable) = &mut self[winner].definition
        {
            variable.alignment = Some(own.max(other));
        }
        self[loser].definition = Definition::Linked(winner);
        self.exported.insert(self[winner].name.clone(), winner);
        Ok(())
    }

    /// Following an alias must end, and soon.
    fn check_alias(&self, alias: Symbol) -> Result<()> {
        // One is spent on what the chain ends in, and one must be left.
        let mut budget = limits::ALIAS_CHAIN + 2;
        self.follow(&Constant::Symbol(alias), &mut budget);
        if budget == 0 {
            let (name, most) = (show(&self[alias].name), limits::ALIAS_CHAIN);
            return self[alias].position.fail(format!("the alias `@{name}` leads to itself, or through {most} others"));
        }
        Ok(())
    }

    fn follow(&self, constant: &Constant, budget: &mut u32) {
        constant.for_each_symbol(&mut |symbol| {
            *budget = budget.saturating_sub(1);
            if let (Definition::Alias(aliasee), 1..) = (&self[self.linked(symbol)].definition, *budget) {
                self.follow(aliasee, budget);
            }
        });
    }
}

/// A first byte of one says that the rest is the symbol's name as it stands, which on these targets any name is.
#[inline]
fn drop_escape(name: &mut Text) {
    if let [1, rest @ ..] = &name[..] {
        *name = rest.to_vec().into();
    }
}
