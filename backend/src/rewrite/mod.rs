//! Rewrites a function by the rules of the tables, folding constants and merging equal values on the way.
//!
//! It runs in stages. Preparing and simplifying apply only the optional rules, and leave all types as they are. Legalizing
//! goes on until each instruction has a template and each value is in registers.

mod addresses;
mod assembly;
mod available;
mod blocks;
mod calls;
mod fold;
mod known_bits;
mod machine;
pub mod matcher;
mod parts;
mod refusal;
mod remainders;
mod rules;
mod simplify;
mod structure;

pub use available::Available;
pub use fold::fold_bits;
use rustc_hash::FxHashSet;
pub use simplify::{float_modes, modes_of_flags};
use smallvec::SmallVec;
use tdgen_rules::{Role, Traits, Type};

use crate::diagnostic::{Fault, Result};
use crate::ir::{Block, Cfg, Function, Value};
use crate::optimize::tidy_control_flow;
use crate::target::{TABLES, op};
use crate::unit::{Needs, Unit};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Leaves addresses as the source has them, for the passes that look at those.
    Prepare,
    Simplify,
    Legalize,
}

struct Rewriter<'r, 'a> {
    unit: Unit<'r, 'a>,
    stage: Stage,
    function: &'r mut Function,
    cfg: &'r Cfg,
    needs: &'r mut Needs,
    available: &'r mut Available,
    /// How often each value was used before this stage, where that is known.
    uses: &'r [u32],
    /// The float modes of the function.
    modes: Traits,
    /// Those that are best worked out from their quotients.
    remainders: FxHashSet<Value>,
    /// The instruction being rewritten.
    origin: Value,
    /// The block being read, and the one being filled. They differ once an expansion has branched.
    source: Block,
    block: Block,
    /// The blocks that expansions added, each after the block that it came from.
    added: Vec<(Block, Block)>,
    /// Values, each with the block that it leaves and the one that it moves to.
    hoisted: Vec<(Value, Block, Block)>,
    /// Each old phi that had to be taken apart, as it was, and what stands for it.
    split_phis: Vec<(Vec<Value>, Value)>,
    /// Values in a branch of an expansion are not available after it.
    open_branches: u32,
    depth: u32,
    fault: Option<Fault>,
}

/// Leaves `cfg` up to date.
pub fn rewrite(
    unit: Unit,
    stage: Stage,
    function: &mut Function,
    cfg: &mut Cfg,
    needs: &mut Needs,
    available: &mut Available,
    uses: &[u32],
) -> Result<()> {
    available.reset(function.value_count());
    let (source, block, modes) = (Block::ENTRY, Block::ENTRY, simplify::float_modes(unit));
    let (added, split_phis) = (Vec::new(), Vec::new());
    let remainders = if stage == Stage::Simplify { remainders::with_quotients(function) } else { Default::default() };
    let rewriter = Rewriter {
        remainders,
        unit,
        stage,
        function,
        cfg,
        needs,
        available,
        uses,
        modes,
        source,
        block,
        added,
        split_phis,
        hoisted: Vec::new(),
        origin: Value(0),
        open_branches: 0,
        depth: 0,
        fault: None,
    };
    if rewriter.run()? {
        tidy_control_flow(function, cfg);
    }
    Ok(())
}

impl Rewriter<'_, '_> {
    #[inline]
    fn instruction(&mut self, value: Value, has_new_operands: bool) {
        let op = self.function[value].op;
        if (self.stage, op) == (Stage::Legalize, op::PTRADD) {
            self.share_named_base(value);
        }
        let new = match (self.stage, TABLES.operation(op).role) {
            (Stage::Prepare | Stage::Simplify, _) => self.simplify(value),
            (Stage::Legalize, Role::Structural) => self.legalize_structure(value),
            (Stage::Legalize, Role::Intrinsic) => self.legalize_intrinsic(value),
            // Simplifying has done all that can be done with these operands.
            (Stage::Legalize, _)
                if !has_new_operands && self.is_legal_as_it_is(value, matcher::query_of(self.function, value)) =>
            {
                return self.function.place(value);
            }
            (Stage::Legalize, _) => self.rewrite_generic(value),
        };
        if new == value || self.fault.is_some() {
            return;
        }
        if self.function[value].ty != Type::TUPLE {
            return self.function.replace(value, new);
        }
        for (index, result) in self.function.results(value).enumerate() {
            let new = tdgen_rules::Machine::result(self, new, index);
            self.function.replace(result, new);
        }
    }

    fn rewrite_generic(&mut self, value: Value) -> Value {
        let operands = self.function.copy_operands(value);
        self.rewrite(matcher::query_of(self.function, value), &operands, Some(value))
    }

    fn result_types_of(&self, value: Value) -> SmallVec<[Type; 8]> {
        self.function.results(value).map(|result| self.function[result].ty).collect()
    }

    /// Notes the first failure. The caller goes on with the value that this returns.
    #[cold]
    fn fail(&mut self, message: String) -> Value {
        self.fault.get_or_insert(self.function.position.fault(message));
        self.nothing()
    }

    fn or_fail(&mut self, outcome: Result<Value>) -> Value {
        outcome.unwrap_or_else(|fault| {
            self.fault.get_or_insert(fault);
            self.nothing()
        })
    }

    fn nothing(&mut self) -> Value {
        self.function.undefined(Type::VOID)
    }
}
