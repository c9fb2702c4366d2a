//! One function, from its source to its PTX.

use crate::coalesce::Coalescing;
use crate::diagnostic::Result;
use crate::ir::{Cfg, Function, Symbol};
use crate::print::Lowered;
use crate::rewrite::{Available, Stage, rewrite};
use crate::select::Selection;
use crate::target::op;
use crate::unit::{Needs, Unit};
use crate::{optimize, print, read};

/// Promoting a variable that holds the address of another lets that one be promoted too.
const PROMOTION_ROUNDS: usize = 4;

/// The tables of one thread, reused from function to function.
#[derive(Default)]
pub struct Worker<'a> {
    reader: read::Scratch<'a>,
    callees: optimize::Callees,
    function: Function,
    cfg: Cfg,
    available: Available,
    uses: Vec<u32>,
    selection: Selection,
    coalescing: Coalescing,
    printer: print::Scratch,
}

impl<'a> Worker<'a> {
    /// Reads a function that is not emitted, for its errors.
    pub fn check(&mut self, unit: Unit<'_, 'a>) -> Result<()> {
        read::body(unit.module, unit.symbol, &mut self.reader, &mut self.function, &mut self.cfg)
    }

    /// `exported_as` is the function itself or an alias of it.
    pub fn compile(&mut self, unit: Unit<'_, 'a>, exported_as: Symbol, needs: &mut Needs) -> Result<Vec<u8>> {
        self.check(unit)?;
        let Worker { reader, callees, function, cfg, available, uses, selection, coalescing, printer } = self;
        if unit.is_repeated {
            optimize::expose_library_calls(unit, function);
        }
        optimize::inline_calls(unit, function, cfg, callees, reader, needs)?;
        crate::shared_memory::clear_at_start(unit, function);
        optimize::lower_switches(unit, function, cfg);
        optimize::place_by_value_parameters(unit, function, cfg)?;
        let optimizes = !unit.options.unoptimized;
        let mut is_unprepared = hides_addresses(function);
        for _ in 0..PROMOTION_ROUNDS {
            if is_unprepared {
                rewrite(unit, Stage::Prepare, function, cfg, needs, available, &[])?;
                optimize::remove_dead_code(function, uses);
            }
            is_unprepared = optimizes && optimize::promote_stack_variables(function, cfg);
            if !is_unprepared {
                break;
            }
        }
        optimize::share_stack_slots(function, cfg);
        optimize::infer_spaces(unit, function, cfg);
        optimize::remove_dead_code(function, uses);
        rewrite(unit, Stage::Simplify, function, cfg, needs, available, &[])?;
        if optimizes {
            optimize::mark_unused_payloads(function);
            optimize::vectorize_accesses(unit, function, cfg);
            optimize::cut_slot_addresses(unit, function);
        }
        optimize::remove_dead_code(function, uses);
        if optimizes {
            optimize::extend_loads(unit, function, uses);
        }
        rewrite(unit, Stage::Legalize, function, cfg, needs, available, uses)?;
        selection.select(function, unit.subtarget, uses, needs);
        coalescing.coalesce(function, cfg, selection);
        print::print_function(unit, exported_as, Lowered { function, cfg, selection, coalescing }, printer, needs)
    }
}

/// Whether preparing would show the passes more of where pointers lead. Most front ends have done that already.
fn hides_addresses(function: &Function) -> bool {
    let takes_pointer_out = |value| function[value].op == op::EXTRACT_VALUE && function[value].ty.is_pointer();
    !function.slots.is_empty() && function.may_have(&[op::INSERT_VALUE, op::REFLECT, op::MEMCPY, op::MEMSET])
        || function.may_have(&[op::INSERT_VALUE]) && function.instructions().any(takes_pointer_out)
}
