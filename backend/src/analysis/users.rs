//! Who refers to each function, and to each variable of the memory that a block of threads shares.

use rustc_hash::FxHashMap;

use crate::ir::{Definition, Linkage, Symbol};
use crate::read;
use crate::read::{LazyModule, Mention};
use crate::support::diagnostic::Result;

/// Is called by each unknown call, and calls each function whose address is taken.
pub const UNKNOWN_CALLEE: Symbol = Symbol(u32::MAX);

pub type Users = FxHashMap<Symbol, Vec<Symbol>>;

pub fn is_kernel(module: &LazyModule, user: Symbol) -> bool {
    user != UNKNOWN_CALLEE && module[user].function().is_some_and(|header| header.is_kernel)
}

/// It goes through the tokens of every body.
pub fn find(module: &LazyModule, shared_space: u32) -> Result<Users> {
    let mut users = Users::default();
    for user in module.symbols() {
        let global = &module[user];
        let mut note = |mention| {
            let (used, user) = match mention {
                Mention::UnknownCall => (UNKNOWN_CALLEE, user),
                Mention::Call(symbol) => (module.aliased_function(symbol).unwrap_or(symbol), user),
                // A list such as `llvm.used` keeps a function, and lets nothing call it.
                Mention::Address(symbol)
                    if module[symbol].space == shared_space || global.linkage == Linkage::Appending =>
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
