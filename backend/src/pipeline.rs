//! One function, from its source to its PTX.

use crate::diagnostic::Result;
use crate::ir::{Cfg, Function, Symbol};
use crate::rewrite::{Available, Stage, rewrite};
use crate::select::Selection;
use crate::unit::{Needs, Unit};
use crate::{optimize, print, read};

/// Promoting a variable that holds the address of another lets that one be promoted too.
const PROMOTION_ROUNDS: usize = 4;

/// The tables of one thread, reused from function to function.
#[derive(Default)]
pub struct Worker<'a> {
    reader: read::Scratch<'a>,
    function: Function,
    cfg: Cfg,
    available: Available,
    uses: Vec<u32>,
    selection: Selection,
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
        let Worker { function, cfg, available, uses, selection, printer, .. } = self;
        optimize::lower_switches(function, cfg);
        optimize::place_by_value_parameters(unit, function, cfg)?;
        rewrite(unit, Stage::Simplify, function, cfg, needs, available, &[])?;
        let optimizes = !unit.options.unoptimized;
        for _ in 0..PROMOTION_ROUNDS {
            if !optimizes || !optimize::promote_stack_variables(function, cfg) {
                break;
            }
            optimize::remove_dead_code(function, uses);
            rewrite(unit, Stage::Simplify, function, cfg, needs, available, &[])?;
        }
        optimize::infer_spaces(unit, function, cfg);
        if optimizes {
            optimize::mark_unused_payloads(function);
            optimize::vectorize_accesses(unit, function, cfg);
        }
        optimize::remove_dead_code(function, uses);
        rewrite(unit, Stage::Legalize, function, cfg, needs, available, uses)?;
        optimize::remove_dead_code(function, uses);
        selection.select(function, unit.subtarget, uses, needs);
        print::print_function(unit, exported_as, function, cfg, selection, printer, needs)
    }
}
