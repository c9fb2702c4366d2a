//! Seeded random programs.

use std::path::Path;

use testkit::random::{Feature, Options, check};

use crate::targets::Target;
use crate::types::seeded;

const PROGRAMS_PER_TARGET: u64 = 200;

#[test]
fn random_programs() {
    for processor in ["sm_30", "sm_60", "sm_70", "sm_80", "sm_90", "sm_120"] {
        for optimizes in [false, true] {
            let mut target = Target::named(processor);
            target.optimizes = optimizes;
            let first = seeded((processor, optimizes)).u64(..1 << 32);
            let options = Options {
                seeds: first..first + PROGRAMS_PER_TARGET,
                without: Vec::from_iter((!target.reaches(70, 60)).then_some(Feature::Threads)),
                keep: Some(Path::new(env!("CARGO_TARGET_TMPDIR")).join("random")),
            };
            let report = check(&|ir, _| target.compile(ir), &[], &options);
            assert!(report.failures.is_empty(), "{target}: {report}");
        }
    }
}
