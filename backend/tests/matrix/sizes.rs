//! The widest types stay cheap.

use std::time::Instant;

use rayon::prelude::*;
use tdgen_backend::TABLES;
use tdgen_backend::rows::ty;
use tdgen_rules::{Op, Type};

use crate::operations::{Variant, cases, expression};
use crate::targets::Target;
use crate::types::seeded;

/// Code may grow as the type does, but no faster. A limb is 64 bits of an integer.
const LINES_PER_LIMB: usize = 120;
const LINES_PER_LANE: usize = 40;
/// For the routines that a module may need.
const SHARED_LINES: usize = 1500;

#[test]
fn code_grows_no_faster_than_types() {
    let scalars = [Type::int(4096), Type::int(Type::MAX_SOURCE_BITS - 1), ty::I32, ty::F32];
    let vectors = [ty::I1, ty::I8, ty::F16].map(|element| element.with_lanes(1024));
    let candidates = scalars.into_iter().chain(vectors).chain([ty::I8.with_lanes(Type::MAX_LANES)]);
    let variants = |(op, types)| [Variant::Plain, Variant::SmallConstant].map(|variant| measure(op, types, variant));
    let problems: Vec<String> = cases(candidates).into_par_iter().flat_map_iter(variants).flatten().collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

/// Gives what is wrong.
fn measure(op: Op, types: [Type; 2], variant: Variant) -> Option<String> {
    let widest = types.into_iter().max_by_key(|ty| ty.bits()).filter(|ty| ty.bits() >= 1024)?;
    let (label, rng) = (format!("`{}` on {types:?}, {variant:?}", TABLES.name(op)), &mut seeded(op));
    let jobs = usize::from(widest.bits() <= Type::MAX_SOURCE_BITS && widest.element() != ty::I1);
    let kernel = expression(op, types, variant, rng)?.with_jobs(jobs, rng).expect("the reference has each operation");
    let (ir, start) = (kernel.ir(), Instant::now());
    let ptx = Target::named("sm_80").compile(&ir).expect(&label);
    let lines = ptx.lines().count();
    println!("{lines} lines in {:.1?}: {label}", start.elapsed());
    let allowed = (widest.lanes() as usize * LINES_PER_LANE).max(widest.bits() as usize / 64 * LINES_PER_LIMB);
    if lines > allowed + SHARED_LINES {
        return Some(format!("{label} takes {lines} lines"));
    }
    kernel.jobs.first().and_then(|_| kernel.run(&ptx).err()).map(|problem| format!("{label}: {problem:.200}"))
}
