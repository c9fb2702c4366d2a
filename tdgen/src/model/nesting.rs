//! Bounds on the records and dags that are read by recursion, so that nothing after this needs a guard of its own.

use super::{Result, error_at};
use crate::lang::{Record, Records, Value};

const DEEPEST: usize = 200;
/// Shared parts count each time, as the readers visit them each time.
const LARGEST: usize = 10_000;

/// The fields through which sets, types and features are made of others.
const PARTS: [&str; 6] = ["Sets", "Set", "Element", "Of", "With", "Features"];

/// Walks each record of one of the `classes`, and the `dags` of each of the `owners`.
pub fn check_nesting(records: &Records, classes: &[&str], owners: &[&str], dags: &[&str]) -> Result<()> {
    for record in classes.iter().flat_map(|class| records.derived_from(class)) {
        Walk { root: record, path: Vec::new(), size: 0 }.value(Value::Record(record), 0)?;
    }
    for record in owners.iter().flat_map(|class| records.derived_from(class)) {
        let mut dags = record.fields().filter(|(name, _)| dags.contains(name));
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
