//! Which records are equal, and which stand for the same thing, whatever the numbers in anonymous names.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;

use crate::lang::{Record, Records, Value};

/// For each kind of record, the fields that say what it is about, apart from what it says of that.
const SUBJECTS: [(&str, &[&str]); 6] = [
    ("Rule", &["Pattern", "If", "When", "Ops", "TIn", "UIn", "Name", "Results", "Operands"]),
    ("Meaning", &["Pattern"]),
    ("Qualifier", &["Name"]),
    ("Key", &["In", "Name"]),
    ("HiddenArgument", &["In", "Offset", "Since"]),
    ("Enumerator", &["Of", "Name"]),
];

/// Hashes that can be compared between evaluations. A def with a name stands for that name, and any other for its
/// classes and fields.
pub struct Fingerprints<'r> {
    contents: FxHashMap<Record<'r>, u64>,
    values: FxHashMap<Value<'r>, u64>,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl<'r> Fingerprints<'r> {
    /// Only the classes that `counts` accepts tell records apart.
    pub fn new(records: &'r Records, counts: &dyn Fn(&str) -> bool) -> Self {
        let mut this = Fingerprints { contents: FxHashMap::default(), values: FxHashMap::default() };
        // A def refers only to earlier ones, so in this order nothing recurses through defs.
        for def in records.defs() {
            let classes = def.classes().filter(|class| counts(class)).map(hash).fold(0, u64::wrapping_add);
            let fields = def.fields().map(|(name, value)| hash((name, this.add(value)))).fold(0, u64::wrapping_add);
            this.contents.insert(def, hash((classes, fields)));
        }
        this
    }

    fn add(&mut self, value: Value<'r>) -> u64 {
        let parts: Vec<(Value, Option<&str>)> = match value {
            _ if self.values.contains_key(&value) => return self.values[&value],
            Value::List(list) => list.iter().map(|element| (element, None)).collect(),
            Value::Dag(dag) => [(dag.operator(), dag.operator_name())].into_iter().chain(dag.args()).collect(),
            _ => return self.value(value),
        };
        let parts: Vec<_> = parts.into_iter().map(|(part, name)| (self.add(part), name)).collect();
        *self.values.entry(value).or_insert(hash((matches!(value, Value::Dag(_)), parts)))
    }

    fn value(&self, value: Value<'r>) -> u64 {
        match value {
            Value::List(_) | Value::Dag(_) => self.values[&value],
            Value::Record(def) if !def.has_own_name() => self.content(def),
            _ => hash(value.to_string()),
        }
    }

    /// Its classes and fields, without its name.
    pub fn content(&self, def: Record<'r>) -> u64 {
        self.contents.get(&def).copied().unwrap_or(0)
    }

    /// Its content, and its name if it has one.
    pub fn whole(&self, def: Record<'r>) -> u64 {
        hash((def.has_own_name().then(|| def.name()), self.content(def)))
    }

    pub fn field(&self, def: Record<'r>, field: &str) -> Option<u64> {
        def.value(field).map(|value| self.value(value))
    }

    /// What it is about, if it is of a kind that has an effect without a name.
    pub fn subject(&self, def: Record<'r>) -> Option<u64> {
        if let Some((class, fields)) = SUBJECTS.iter().find(|(class, _)| def.is_a(class)) {
            let fields: Vec<_> = fields.iter().map(|field| self.field(def, field)).collect();
            return Some(hash((class, def.is_a("Combine"), fields)));
        }
        let columns: Vec<&str> = def.is_a("Row").then(|| def.get("Columns").ok())??;
        Some(hash((self.field(def, "Table"), self.field(def, columns.first()?))))
    }
}

/// Some records, to be found by their subjects.
pub struct Counterparts<'r> {
    by_subject: FxHashMap<u64, Vec<Record<'r>>>,
    by_table: FxHashMap<&'r str, Vec<Record<'r>>>,
}

fn table_of(def: Record<'_>) -> Option<&str> {
    def.is_a("Row").then(|| def.get("Table").ok())?
}

impl<'r> Counterparts<'r> {
    pub fn new(defs: impl Iterator<Item = Record<'r>>, prints: &Fingerprints<'r>) -> Self {
        let mut this = Counterparts { by_subject: FxHashMap::default(), by_table: FxHashMap::default() };
        for def in defs {
            prints.subject(def).into_iter().for_each(|subject| this.by_subject.entry(subject).or_default().push(def));
            table_of(def).into_iter().for_each(|table| this.by_table.entry(table).or_default().push(def));
        }
        this
    }

    /// The one with the subject of `def`, or of several the most like it. A table's only row stands for any of its rows.
    pub fn find<'d>(&self, own: &Fingerprints<'r>, def: Record<'d>, prints: &Fingerprints<'d>) -> Option<Record<'r>> {
        let only_row = || self.by_table.get(table_of(def)?).filter(|rows| rows.len() == 1);
        let candidates = self.by_subject.get(&prints.subject(def)?).or_else(only_row)?;
        let differences = |other: &Record<'r>| {
            def.fields().filter(|(field, _)| own.field(*other, field) != prints.field(def, field)).count()
        };
        candidates.iter().copied().min_by_key(differences)
    }
}
