//! What operations and flags mean. Only the prover reads these, so they add nothing to a compiler's tables.

use rustc_hash::FxHashMap;
use tdgen_rules::{NodeId, Op, Query, SetId, Traits, Type};

use super::{Reader, Result, check_nesting, error_at, located};
use crate::lang::{Dag, Location, Record, Value};

/// Expansions for one lane. The conditions have one name more than the operands, which is the result.
pub struct Meaning {
    pub location: Location,
    pub value: Option<NodeId>,
    pub poison: Option<NodeId>,
    pub undefined: Option<NodeId>,
    pub propagates_poison: bool,
}

/// Expansions of one name, which is an operand or a result.
pub struct FlagMeaning {
    pub location: Location,
    pub flag: Traits,
    pub types: SetId,
    pub operand: Option<NodeId>,
    pub result: Option<NodeId>,
    pub poison: Option<NodeId>,
    pub arithmetic_only: bool,
}

#[derive(Default)]
pub struct Meanings {
    pub operations: FxHashMap<Op, Meaning>,
    /// The step of each reduction.
    pub folds: FxHashMap<Op, Op>,
    /// What each function of a library is trusted to compute.
    pub calls: FxHashMap<String, Query>,
    pub flags: Vec<FlagMeaning>,
    pub inexact_flags: Traits,
}

impl<'r> Reader<'r> {
    pub(super) fn read_meanings(&mut self) -> Result<()> {
        let dags = ["Value", "Poison", "Undefined", "Operand", "Result"];
        check_nesting(self.records, &[], &["Meaning", "FlagMeaning"], &dags)?;
        for record in self.records.derived_from("Meaning") {
            self.read_meaning(record).map_err(|error| located(error, record))?;
        }
        for record in self.records.derived_from("FlagMeaning") {
            self.read_flag_meaning(record).map_err(|error| located(error, record))?;
        }
        for record in self.records.derived_from("FoldMeaning") {
            let (op, step) = (self.op(record.get("Op")?)?, self.op(record.get("Step")?)?);
            self.target.meanings.folds.insert(op, step);
        }
        for record in self.records.derived_from("CallMeaning") {
            let (op, ty) = (self.op(record.get("Op")?)?, self.target.universe.value_type(record.get("Type")?)?);
            let query = Query { op, types: [ty, Type::VOID], traits: Traits::NONE };
            self.target.meanings.calls.insert(record.get::<&str>("Function")?.to_owned(), query);
        }
        for record in self.records.derived_from("InexactFlags") {
            self.target.meanings.inexact_flags |= Traits(self.target.conditions.bits(&record.get::<Vec<_>>("Flags")?));
        }
        Ok(())
    }

    fn read_meaning(&mut self, record: Record<'r>) -> Result<()> {
        let pattern: Dag = record.get("Pattern")?;
        let Value::Record(operator) = pattern.operator() else {
            return Err(error_at(record, "an operator must be a record"));
        };
        let op = self.op(operator)?;
        let name = |(value, name): (Value, Option<&str>)| name.filter(|_| value == Value::Unset).map(str::to_owned);
        let count = self.slots_of(op)[1].len();
        let names = pattern.args().map(name).collect::<Option<Vec<_>>>().filter(|names| names.len() == count);
        let Some(mut names) = names else {
            return Err(error_at(record, format!("the pattern must have just a name for each of {count} operands")));
        };
        let value = self.optional_expansion(record, "Value", &names)?;
        names.push("result".into());
        let meaning = Meaning {
            location: record.location(),
            value,
            poison: self.optional_expansion(record, "Poison", &names)?,
            undefined: self.optional_expansion(record, "Undefined", &names)?,
            propagates_poison: record.get("Propagates")?,
        };
        match self.target.meanings.operations.insert(op, meaning) {
            Some(first) => {
                Err(error_at(record, format!("`{operator}` has two meanings")).label(first.location, "and in this one"))
            }
            None => Ok(()),
        }
    }

    fn read_flag_meaning(&mut self, record: Record<'r>) -> Result<()> {
        let names = ["x".to_owned()];
        let meaning = FlagMeaning {
            location: record.location(),
            flag: Traits(self.target.conditions.bit(record.get("Of")?)),
            types: self.set_in(record, "Types")?,
            operand: self.optional_expansion(record, "Operand", &names)?,
            result: self.optional_expansion(record, "Result", &names)?,
            poison: self.optional_expansion(record, "Poison", &names)?,
            arithmetic_only: record.get("ArithmeticOnly")?,
        };
        self.target.meanings.flags.push(meaning);
        Ok(())
    }

    fn optional_expansion(&mut self, record: Record<'r>, field: &str, names: &[String]) -> Result<Option<NodeId>> {
        record.get::<Option<Dag>>(field)?.map(|dag| self.expansion(record, dag, names)).transpose()
    }
}
