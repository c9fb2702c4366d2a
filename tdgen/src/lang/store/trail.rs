//! The chains of instances that lead to a record or an error.

use std::num::NonZeroU32;

use super::{RecordId, ValueId};
use crate::lang::location::TrailId;
use crate::lang::source::Span;
use crate::lang::symbol::Symbol;

#[derive(Clone, Copy)]
pub enum Step {
    /// One turn of a `foreach`.
    Turn {
        span: Span,
        variable: Symbol,
        value: ValueId,
    },
    /// The body of an `if`, or of a loop whose list is not known yet.
    Branch,
    /// The use of a multiclass. `--dump-json` lists it if it is a `defm` with no loop between it and the def.
    Multiclass {
        span: Span,
        multiclass: RecordId,
        listed: bool,
    },
    Inherit {
        span: Span,
        class: RecordId,
    },
    /// Work on a record, whose own location continues the chain.
    Record(RecordId),
}

#[derive(Clone, Default)]
pub struct Trails {
    links: Vec<(Step, Option<TrailId>)>,
}

impl Trails {
    /// The chain that passes through `step` on its way to `inner`.
    pub fn wrap(&mut self, inner: Option<TrailId>, step: Step) -> Option<TrailId> {
        self.links.push((step, inner));
        NonZeroU32::new(self.links.len() as u32).map(TrailId)
    }

    /// The steps, innermost first.
    pub fn steps(&self, trail: Option<TrailId>) -> Vec<Step> {
        let link = |trail: Option<TrailId>| trail.map(|id| self.links[id.0.get() as usize - 1]);
        let mut steps: Vec<_> =
            std::iter::successors(link(trail), |&(_, inner)| link(inner)).map(|(step, _)| step).collect();
        steps.reverse();
        steps
    }

    pub fn bytes_used(&self) -> usize {
        size_of_val(self.links.as_slice())
    }
}
