//! Bounds on the records and dags that are read by recursion, so that nothing after this needs a guard of its own.

use super::{Result, error_at};
use crate::lang::{Record, Records, Value};

const DEEPEST: usize = 200;
/// Shared parts count each time, as the readers visit them each time.
const LARGEST: usize = 10_000;

/// The fields through which sets, computed types and features are made of others.
const PARTS: [&str; 6] = ["Sets", "Set", "Element", "Of", "With", "Features"];
const DAGS: [&str; 3] = ["Pattern", "Expansion", "If"];

pub(super) fn check(records: &Records) -> Result<()> {
    for record in ["TypeSet", "TypeExpr", "Feature"].into_iter().flat_map(|class| records.derived_from(class)) {
        Walk { root: record, path: Vec::new(), size: 0 }.value(Value::Record(record), 0)?;
    }
    for record in records.derived_from("Rule") {
        let mut dags = record.fields().filter(|(name, _)| DAGS.contains(name));
        dags.try_for_each(|(_, dag)| Walk { root: record, path: Vec::new(), size: 0 }.value(dag, 0))?;
    }
    Ok(())
}

struct Walk<'r> {
    root: Record<'r>,
    path: Vec<Record<'r>>,
    size: usize,
}

impl<'r> Walk<'r> {
    fn value(&mut self, value: Value<'r>, depth: usize) -> Result<()> {
        self.size += 1;
        if depth > DEEPEST || self.size > LARGEST {
            let limits = format!("the limits are {DEEPEST} levels and {LARGEST} parts");
            return Err(error_at(self.root, "this record is nested too deeply, or too large").note(limits));
        }
        match value {
            Value::List(items) => items.iter().try_for_each(|item| self.value(item, depth)),
            // Each step of a `seq` lies within the one before.
            Value::Dag(dag) => dag.args().zip(depth + 1..).try_for_each(|((item, _), depth)| self.value(item, depth)),
            Value::Record(record) if self.path.contains(&record) => {
                Err(error_at(record, format!("`{record}` is defined in terms of itself")))
            }
            Value::Record(record) => {
                self.path.push(record);
                let mut parts = record.fields().filter(|(name, _)| PARTS.contains(name));
                parts.try_for_each(|(_, part)| self.value(part, depth + 1))?;
                self.path.pop();
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
