//! Everything that evaluation produces, in dense tables.

mod print;
mod record;
mod trail;
mod types;
mod values;

use rustc_hash::FxHashMap;

pub use self::print::abridged;
pub use self::record::{Check, Field, Parameter, RecordData, RecordId, RecordKind, Template};
pub use self::trail::{Step, Trails};
pub use self::types::{Type, TypeId, Types};
pub use self::values::{Int, Kind, Traits, ValueId, Values};

use super::Location;
use super::source::{Sources, Span};
use super::symbol::{Symbol, Symbols};

#[derive(Clone)]
pub struct Store {
    pub sources: Sources,
    pub symbols: Symbols,
    pub types: Types,
    pub values: Values,
    pub trails: Trails,
    /// Classes, multiclasses and defs, and the patterns of defs inside loops and multiclasses.
    pub records: Vec<RecordData>,
    pub classes: FxHashMap<Symbol, RecordId>,
    pub defs: FxHashMap<Symbol, RecordId>,
    /// The defs, in the order in which they were completed.
    pub def_order: Vec<RecordId>,
}

impl Store {
    pub fn new(sources: Sources, symbols: Symbols) -> Self {
        Self {
            sources,
            symbols,
            types: Types::new(),
            values: Values::new(),
            trails: Trails::default(),
            records: Vec::new(),
            classes: FxHashMap::default(),
            defs: FxHashMap::default(),
            def_order: Vec::new(),
        }
    }

    /// The text of a string or code value.
    #[inline]
    pub fn text(&self, value: ValueId) -> Option<&str> {
        self.values.symbol(value).map(|symbol| &self.symbols[symbol])
    }

    /// The name of a class, multiclass or completed def.
    pub fn name(&self, record: RecordId) -> &str {
        self.text(self[record].name).unwrap_or_default()
    }

    /// For something in a multiclass, where the outermost `defm` is.
    pub fn outermost(&self, location: Location) -> Span {
        let mut steps = self.trails.steps(location.trail).into_iter().rev();
        let defm = steps.find_map(|step| if let Step::Multiclass { span, .. } = step { Some(span) } else { None });
        defm.unwrap_or(location.span)
    }

    pub fn class_named(&self, name: &str) -> Option<RecordId> {
        self.classes.get(&self.symbols.find(name)?).copied()
    }

    pub fn sorted_by_name(&self, records: impl IntoIterator<Item = RecordId>) -> Vec<RecordId> {
        let mut named: Vec<_> = records.into_iter().map(|record| (self.name(record), record)).collect();
        named.sort_unstable_by_key(|&(name, _)| name);
        named.into_iter().map(|(_, record)| record).collect()
    }
}
