//! The legalizer: applies the target's rules until each instruction has a template and each value is in registers.

mod lowering;
mod parts;
mod refusal;
mod requirements;
mod structure;
mod switches;

pub use requirements::{Requirements, RoutineCall};
pub use switches::lower_switches;
use tdgen_rules::{Query, Role, Traits};

use crate::ir::Value;
use crate::optimize::float_modes;
use crate::rules::matcher::query_of;
use crate::rules::{Builder, Context, Stage, Workspace};
use crate::support::diagnostic::Result;
use crate::target::op;

pub type Legalizer<'r, 'a, 's> = Builder<'r, 'a, Legalizing<'s>>;

/// Lowers what only the output's language can spell: arguments, calls, returns and inline assembly.
pub type CallingConvention = fn(&mut Legalizer, Value) -> Result<Value>;

pub struct Legalizing<'s> {
    pub required: &'s mut Requirements,
    convention: CallingConvention,
    /// The float modes of the function, by which intrinsics are expanded.
    modes: Traits,
}

/// Dead code must just have been removed, so that the uses are counted.
pub fn legalize(
    context: Context,
    work: &mut Workspace,
    convention: CallingConvention,
    required: &mut Requirements,
) -> Result<()> {
    let mut applied = std::mem::take(&mut required.rules);
    work.rewrite(context, Legalizing { required, convention, modes: float_modes(context) }, &mut applied)?;
    required.rules = applied;
    Ok(())
}

impl Stage for Legalizing<'_> {
    const HAS_PARTS: bool = true;

    #[inline]
    fn instruction(legalizer: &mut Builder<Self>, value: Value, has_new_operands: bool) -> Value {
        let op = legalizer.function[value].op;
        if op == op::PTRADD {
            legalizer.share_named_base(value);
        }
        match legalizer.target.operation(op).role {
            Role::Structural => legalizer.legalize_structure(value),
            Role::Intrinsic => legalizer.legalize_intrinsic(value),
            // Simplifying has done all that can be done with these operands.
            _ if !has_new_operands && legalizer.is_legal_as_it_is(value, query_of(legalizer.function, value)) => {
                legalizer.function.place(value);
                value
            }
            _ => legalizer.rewrite_generic(value),
        }
    }

    #[inline]
    fn lower(legalizer: &mut Builder<Self>, query: Query, operands: &[Value], existing: Option<Value>) -> Value {
        legalizer.lower(query, operands, existing)
    }
}
