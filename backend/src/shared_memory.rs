//! PTX cannot initialize shared memory, so each kernel starts by clearing the variables that it reaches and that
//! should be zero. A barrier follows, which all threads meet, as none has branched yet.

use rustc_hash::FxHashMap;
use tdgen_rules::{Traits, Type};

use crate::analysis::graph::Reach;
use crate::analysis::users::{self, is_kernel};
use crate::diagnostic::Result;
use crate::ir::{Block, Function, Module, Symbol};
use crate::limits;
use crate::target::{CONVENTIONS, op};
use crate::unit::Unit;

/// The variables of each kernel.
pub type Cleared = FxHashMap<Symbol, Vec<Symbol>>;

pub fn find_cleared(module: &Module) -> Result<Cleared> {
    // Any other initializer is refused when the variable is printed.
    let starts_as_zero = |&symbol: &Symbol| {
        let global = &module[symbol];
        let initializer = || global.variable()?.initializer.as_ref().filter(|_| module.types.size(global.ty) > 0);
        global.space == CONVENTIONS.shared && initializer().is_some_and(|constant| !constant.is_undefined())
    };
    let (variables, mut cleared) = (module.symbols().filter(starts_as_zero).collect::<Vec<_>>(), Cleared::default());
    if variables.is_empty() {
        return Ok(cleared);
    }
    let users = users::find(module, CONVENTIONS.shared)?;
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

pub fn clear_at_start(unit: Unit, function: &mut Function) {
    let Some(variables) = unit.cleared.get(&unit.symbol) else { return };
    let (types, mut steps) = (&unit.module.types, Vec::new());
    (function.position, function.debug) = (unit.module[unit.symbol].position, 0);
    for &symbol in variables {
        let (ty, stated) =
            (unit.module[symbol].ty, unit.module[symbol].variable().and_then(|variable| variable.alignment));
        let traits = Traits::NONE.with_alignment(stated.unwrap_or(types.preferred_alignment(ty)) | types.size(ty));
        let address = function.unique(op::SYMBOL, unit.pointer(CONVENTIONS.shared), symbol.0.into());
        let size = function.int(Type::I64, types.size(ty) as i64);
        steps.push(function.create(op::CLEAR_TOGETHER, Type::VOID, &[address, size], traits.0));
    }
    steps.push(function.create(op::BLOCK_BARRIER, Type::VOID, &[], 0));
    function.prepend(Block::ENTRY, &steps);
}
