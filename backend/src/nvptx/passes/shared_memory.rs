//! PTX cannot initialize shared memory, so each kernel starts by clearing the variables that it reaches and that
//! should be zero. A barrier follows, which all threads meet, as none has branched yet.

use rustc_hash::FxHashMap;
use tdgen_rules::{Traits, Type};

use crate::analysis::users;
use crate::analysis::users::is_kernel;
use crate::ir::{Block, Function, Symbol};
use crate::read::LazyModule;
use crate::rules::Context;
use crate::support::diagnostic::Result;
use crate::support::graph::Reach;
use crate::support::limits;
use crate::target::op;

/// The variables of each kernel.
pub type Cleared = FxHashMap<Symbol, Vec<Symbol>>;

pub fn find_cleared(module: &LazyModule) -> Result<Cleared> {
    // Any other initializer is refused when the variable is printed.
    let starts_as_zero = |&symbol: &Symbol| {
        let global = &module[symbol];
        let initializer = || global.variable()?.initializer.as_ref().filter(|_| module.types.size(global.ty) > 0);
        global.space == module.target.conventions.shared
            && initializer().is_some_and(|constant| !constant.is_undefined())
    };
    let (variables, mut cleared) = (module.symbols().filter(starts_as_zero).collect::<Vec<_>>(), Cleared::default());
    if variables.is_empty() {
        return Ok(cleared);
    }
    let users = users::find(module, module.target.conventions.shared)?;
    let next = |used| users.get(&used).filter(|_| !is_kernel(module, used)).into_iter().flatten().copied();
    let (reach, mut pairs) = (Reach::new(variables.iter().copied(), next, |user| is_kernel(module, user)), 0);
    for variable in variables {
        let kernels = reach.goals(reach.number(variable));
        pairs += kernels.len();
        if pairs > limits::CLEARED_VARIABLES {
            let most = limits::CLEARED_VARIABLES;
            return module[variable].position.fail(format!("kernels can clear at most {most} shared variables in all"));
        }
        kernels.iter().for_each(|&kernel| cleared.entry(kernel).or_default().push(variable));
    }
    Ok(cleared)
}

pub fn clear_at_start(context: Context, cleared: &Cleared, function: &mut Function) {
    let Some(variables) = cleared.get(&context.symbol) else { return };
    let (types, mut steps) = (&context.module.types, Vec::new());
    (function.position, function.debug) = (context.module[context.symbol].position, 0);
    for &symbol in variables {
        let (ty, stated) =
            (context.module[symbol].ty, context.module[symbol].variable().and_then(|variable| variable.alignment));
        let traits = Traits::NONE.with_alignment(stated.unwrap_or(types.preferred_alignment(ty)) | types.size(ty));
        let address = function.unique(op::SYMBOL, context.pointer(context.target.conventions.shared), symbol.0.into());
        let size = function.int(Type::I64, types.size(ty) as i64);
        steps.push(function.create(op::CLEAR_TOGETHER, Type::VOID, &[address, size], traits.0));
    }
    steps.push(function.create(op::BLOCK_BARRIER, Type::VOID, &[], 0));
    function.prepend(Block::ENTRY, &steps);
}
