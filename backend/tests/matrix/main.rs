//! Runs the compiler's output in the interpreter, on cases that come from the tables. See docs/testing.md.

mod access;
mod availability;
mod blame;
mod buffers;
mod coverage;
mod expression;
mod flushing;
mod kernel;
mod mathematics;
mod memory;
mod moves;
mod operations;
mod orderings;
mod patterns;
mod programs;
mod ptxas;
mod random;
mod sizes;
mod spaces;
mod tally;
mod targets;
mod templates;
mod types;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use tally::Tally;
use tdgen_backend::TABLES;
use tdgen_backend::rows::op;
use tdgen_rules::{Op, Origin, Query, Role, Rule, RuleId, Traits, Type};

/// Each part runs once, for its own test and for that of coverage.
macro_rules! parts {
    ($($name:ident),*) => {
        const PARTS: &[fn() -> &'static Tally] = &[$(tallies::$name),*];

        mod tallies {
            use super::*;
            $(pub fn $name() -> &'static Tally {
                static TALLY: LazyLock<Tally> = LazyLock::new(|| {
                    let tally = Tally::default();
                    $name::run(&tally);
                    tally
                });
                &TALLY
            })*
        }

        $(#[test]
        fn $name() {
            tallies::$name().assert_passed(stringify!($name));
        })*
    };
}

parts!(programs, patterns, moves, memory, spaces, flushing, operations);

/// The rules of all operations but intrinsics.
fn generic_rules() -> impl Iterator<Item = (Op, &'static Rule)> {
    let ops = (0..TABLES.operations.len() as u16).map(Op);
    ops.filter(|&op| TABLES.operation(op).role != Role::Intrinsic).flat_map(|op| {
        let operation = TABLES.operation(op);
        let runs = [operation.combines, operation.lowerings, operation.fusions];
        runs.into_iter().flat_map(move |run| TABLES.rules[run.range()].iter().map(move |rule| (op, rule)))
    })
}

/// Tells the turns of a loop apart, which share a line.
fn origin(rule: &Rule) -> String {
    let place @ Origin(file, line) = TABLES.origins[rule.origin as usize];
    let turns = |origins: &[Origin]| origins.iter().filter(|&&other| other == place).count();
    match turns(TABLES.origins) {
        1 => format!("{}:{line}", TABLES.str(file)),
        all => {
            format!("{}:{line} (record {} of {all})", TABLES.str(file), turns(&TABLES.origins[..=rule.origin as usize]))
        }
    }
}

fn describe(id: RuleId) -> String {
    let rule = &TABLES.rules[id.index()];
    let op = generic_rules().find(|&(_, other)| std::ptr::eq(rule, other)).map(|(op, _)| TABLES.name(op));
    format!("{}, for `{}`", origin(rule), op.unwrap_or("an intrinsic"))
}

#[test]
fn every_rule_fires() {
    let mut idle: BTreeMap<u16, (Op, &Rule)> = generic_rules().map(|(op, rule)| (rule.origin, (op, rule))).collect();
    // Intrinsics, and the operations that serve them, are compared with llc.
    idle.retain(|&record, _| !TABLES.str(TABLES.origins[record as usize].0).contains("/intrinsics/"));
    // The tables must cover this extension, but no rule builds it from an integer that fills its registers.
    let wide = Query { op: op::ANYEXT, types: [Type::int(128), Type::int(64)], traits: Traits::NONE };
    idle.remove(&TABLES.rules[TABLES.lowering(wide, |_| true).unwrap().index()].origin);
    // The reader takes this step itself, so that the optimizer sees the space.
    let generic = Query { op: op::STACK_ALLOCATE, types: [Type::pointer(0, 64), Type::VOID], traits: Traits::NONE };
    idle.remove(&TABLES.rules[TABLES.lowering(generic, |_| true).unwrap().index()].origin);
    let total = idle.len();
    for part in PARTS {
        part().blame.lock().unwrap().passed().for_each(|rule| _ = idle.remove(&TABLES.rules[rule.index()].origin));
    }
    println!("{} of {total} records fire", total - idle.len());
    let idle = Vec::from_iter(idle.values().map(|&(op, rule)| format!("{}, for `{}`", origin(rule), TABLES.name(op))));
    assert!(idle.is_empty(), "no passing test fires the rules at\n{}", idle.join("\n"));
}
