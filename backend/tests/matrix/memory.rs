//! Each access to memory, on each type, in each space, and with each alignment, ordering and scope.

use fastrand::Rng;
use rayon::prelude::*;
use tdgen_backend::TABLES;
use tdgen_backend::rows::{Ordering, StateSpace, op, traits};
use tdgen_rules::{Kind, Op, Query, Traits, Type};
use testkit::reference::NoValue;

use crate::access::{Access, is_block, is_update};
use crate::buffers::GLOBAL;
use crate::tally::Tally;
use crate::targets::{Addresses, Target};
use crate::types::{self, seeded};

const ALIGNMENTS: [u32; 6] = [1, 2, 4, 8, 16, 32];

pub fn is_access(op: Op) -> bool {
    TABLES.signature(op).traits.has(Traits::ALIGNMENT)
}

pub fn run(tally: &Tally) {
    let cases = |op| {
        let is_candidate =
            |ty: &Type| ty.kind() != Kind::Pointer || StateSpace::ALL.iter().any(|space| space.number == ty.space());
        let pointers =
            types::SCALARS.iter().filter(|ty| ty.is_pointer()).flat_map(|ty| [2, 3, 4].map(|n| ty.with_lanes(n)));
        let candidates: std::collections::BTreeSet<Type> = types::all().chain(pointers).filter(is_candidate).collect();
        types::domain(op, candidates.iter().copied()).into_iter().map(move |types| (op, types))
    };
    let cases: Vec<_> = types::spelled_operations().filter(|&op| is_access(op)).flat_map(cases).collect();
    cases.into_par_iter().for_each(|(op, types)| check(tally, op, types));
}

fn check(tally: &Tally, op: Op, types @ [t, u]: [Type; 2]) {
    let label = format!("`{}` on {types:?}", TABLES.name(op));
    let rng = &mut seeded(&label);
    let Some(addresses) = Addresses::having(&types, rng) else { return };
    let is_plain = [op::LOAD, op::STORE].contains(&op);
    let is_rare = t.bits() > 1024 || t.kind() == Kind::Pointer && !is_block(op) || TABLES.name(op).contains("masked");
    if is_rare && rng.u32(..8) != 0 || !t.is_vector() && [op::GATHER, op::SCATTER].contains(&op) {
        return;
    }
    let mut accesses = Vec::new();
    let plain = |alignment, rng: &mut Rng| {
        let is_volatile = TABLES.signature(op).traits.has(traits::VOLATILE) && rng.u32(..4) == 0;
        let is_invariant = op == op::LOAD && u.space() == GLOBAL && rng.bool();
        Access { op, types, alignment, ordering: None, is_volatile, is_invariant }
    };
    if !is_update(op) {
        let count = if op == op::MEMSET || is_plain && u.space() == GLOBAL {
            6
        } else if is_block(op) {
            3
        } else {
            1
        };
        accesses.extend(rng.choose_multiple(ALIGNMENTS, count).into_iter().map(|alignment| plain(alignment, rng)));
    }
    if (is_plain || is_update(op)) && t.bits() >= 8 && t.bits().is_power_of_two() {
        let is_allowed = |ordering: &&Ordering| match op {
            op::LOAD => !ordering.value.has(traits::RELEASE | traits::ACQ_REL),
            op::STORE => !ordering.value.has(traits::ACQUIRE | traits::ACQ_REL),
            _ => true,
        };
        for ordering in
            rng.choose_multiple(Ordering::ALL.iter().filter(is_allowed), if t.bits() <= 128 { 2 } else { 1 })
        {
            let alignment = (t.bytes() >> u32::from(rng.u32(..16) == 0)).clamp(1, 32);
            accesses.push(Access { ordering: Some(ordering), is_invariant: false, ..plain(alignment, rng) });
        }
    }
    for access in accesses {
        // Orderings and the test for the stack are dealt with first, and then the rules for the rest are reached.
        let relaxed = if access.ordering.is_some() { traits::RELAXED | traits::OFF_STACK } else { Traits::NONE };
        let query = Query { op, types, traits: relaxed.with_alignment(access.alignment.into()) };
        let mut targets = Target::for_each_rule(query, addresses, rng);
        if t.bits() == 128 && access.ordering.is_some() || t.bits() >= 256 && is_plain && u.space() == GLOBAL {
            targets.push(Target::oldest_and_newest(addresses, rng)[1]);
        }
        for target in targets {
            match access.kernel(target, rng) {
                Ok(kernel) => tally.check(&label, target, &kernel),
                Err(NoValue::Undefined) => {}
                Err(NoValue::UnknownOperation) => return tally.fail(format!("{label} has no reference semantics")),
            }
        }
    }
}
