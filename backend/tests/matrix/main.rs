//! Runs the compiler's output in the interpreter, on cases that come from the tables. See docs/testing.md.

mod access;
mod availability;
mod buffers;
mod expression;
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
mod tally;
mod targets;
mod templates;
mod types;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use tally::Tally;
use tdgen_backend::TABLES;
use tdgen_rules::{Origin, Role, Rule};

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

parts!(programs, patterns, moves, memory, mathematics, operations);

/// The rules of all operations but intrinsics.
fn generic_rules() -> impl Iterator<Item = &'static Rule> {
    let generic = TABLES.operations.iter().filter(|operation| operation.role != Role::Intrinsic);
    let runs = generic.flat_map(|operation| [operation.combines, operation.lowerings, operation.fusions]);
    runs.flat_map(|run| &TABLES.rules[run.range()])
}

fn origin(rule: &Rule) -> String {
    let Origin(file, line) = TABLES.origins[rule.origin as usize];
    format!("{}:{line}", TABLES.str(file))
}

#[test]
fn every_rule_fires() {
    let mut idle: BTreeSet<String> = generic_rules().map(origin).collect();
    // Intrinsics, and the operations that serve them, are compared with llc.
    idle.retain(|origin| !origin.contains("/intrinsics/"));
    let total = idle.len();
    for part in PARTS {
        part().fired.lock().unwrap().iter().for_each(|rule| _ = idle.remove(&origin(&TABLES.rules[rule.index()])));
    }
    println!("{} of {total} rules fire", total - idle.len());
    assert!(idle.is_empty(), "no passing test fires the rules at\n{}", Vec::from_iter(idle).join("\n"));
}
