//! Who refers to each function and each variable of group memory.

use rustc_hash::FxHashMap;

use crate::amdgpu::tables::CONVENTIONS;
use crate::diagnostic::Result;
use crate::ir::{Definition, Linkage, Module, Symbol};
use crate::read::{self, Mention};

/// Is called by each unknown call, and calls each function whose address is taken.
pub const UNKNOWN_CALLEE: Symbol = Symbol(u32::MAX);

pub type Users = FxHashMap<Symbol, Vec<Symbol>>;

pub fn is_group_variable(module: &Module, symbol: Symbol) -> bool {
    module[symbol].space == CONVENTIONS.group_space && module[symbol].variable().is_some()
}

pub fn is_group_alias(module: &Module, symbol: Symbol) -> bool {
    module[symbol].space == CONVENTIONS.group_space && matches!(module[symbol].definition, Definition::Alias(_))
}

/// It is empty, and no body is read, unless the module has group memory or an internal kernel.
pub fn find(module: &Module) -> Result<Users> {
    let is_internal_kernel = |symbol: Symbol| {
        module[symbol].linkage == Linkage::Internal && module[symbol].function().is_some_and(|header| header.is_kernel)
    };
    let mut users = Users::default();
    if !module.symbols().any(|symbol| is_group_variable(module, symbol) || is_internal_kernel(symbol)) {
        return Ok(users);
    }
    for user in module.symbols() {
        let global = &module[user];
        let mut note = |mention| {
            let (used, user) = match mention {
                Mention::UnknownCall => (UNKNOWN_CALLEE, user),
                Mention::Call(symbol) => (module.aliased_function(symbol).unwrap_or(symbol), user),
                // A list such as `llvm.used` keeps a function, and lets nothing call it.
                Mention::Address(symbol)
                    if module[symbol].space == CONVENTIONS.group_space || global.linkage == Linkage::Appending =>
                {
                    (symbol, user)
                }
                Mention::Address(symbol) => (module.aliased_function(symbol).unwrap_or(symbol), UNKNOWN_CALLEE),
            };
            users.entry(used).or_default().push(user);
        };
        if global.function().is_some() && global.is_defined() {
            read::mentions(module, user, &mut note)?;
        } else if let Some(initializer) = global.variable().and_then(|variable| variable.initializer.as_ref()) {
            initializer.for_each_symbol(&mut |symbol| note(Mention::Address(module.linked(symbol))));
        } else if let Some(function) = module.aliased_function(user) {
            note(Mention::Call(function));
        } else if let Definition::Alias(aliasee) = &global.definition {
            aliasee.for_each_symbol(&mut |symbol| note(Mention::Address(module.linked(symbol))));
        }
    }
    Ok(users)
}
