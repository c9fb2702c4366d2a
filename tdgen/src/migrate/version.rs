//! One target as a copy, a release or today's files have it: its records and the statements that made them.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::extension::Fingerprints;
use crate::lang::{Record, Records, Statement};

pub struct Version<'r> {
    pub records: &'r Records,
    pub prints: Fingerprints<'r>,
    pub statements: Vec<Statement<'r>>,
    statement_at: FxHashMap<u32, usize>,
}

impl<'r> Version<'r> {
    /// Only the classes in `schema` tell its records apart. The others are shorthand.
    pub fn new(records: &'r Records, schema: &FxHashSet<&str>) -> Self {
        let statements = records.statements();
        let offsets = statements.iter().enumerate().flat_map(|(index, each)| each.offsets().map(move |at| (at, index)));
        let prints = Fingerprints::new(records, &|class| schema.contains(class));
        Version { records, prints, statement_at: offsets.collect(), statements }
    }

    /// Those that statements make. A `Class<...>` value is a part of the defs that hold it.
    pub fn defs(&self) -> impl Iterator<Item = Record<'r>> + use<'r> {
        self.records.defs().filter(|def| !def.is_value())
    }

    /// The index of the statement that made a def.
    pub fn statement_of(&self, def: Record) -> usize {
        self.statement_at.get(&def.anchor()).copied().unwrap_or(self.statements.len() - 1)
    }
}

/// The words of each statement.
pub fn wordings(records: &Records) -> FxHashSet<Vec<&str>> {
    records.statements().iter().map(|statement| statement.words().collect()).collect()
}

/// The classes that the generator understands, of files that lie in memory.
pub fn schema_classes(records: &Records) -> FxHashSet<&str> {
    let is_in_schema =
        |statement: &&Statement| records.position(statement.location()).path.starts_with(Path::new("schema"));
    records.statements().iter().filter(is_in_schema).flat_map(Statement::definitions).collect()
}
