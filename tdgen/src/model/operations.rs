//! Generic operations, and the operations that intrinsics imply.

use tdgen_rules::{
    Builtins, DecisionId, Op, Operation, Properties, Relation, Role, SetId, Signature, Slot, Span, Traits, probes,
};

use super::{Answer, OperationSource, Reader, Result, Written, error_at, located, narrow};
use crate::Diagnostic;
use crate::lang::Record;

/// `Signature::sources` numbers operands in a byte, whose last values mean other things.
const MOST_SLOTS: usize = Signature::FROM_RESULT as usize;

impl<'r> Reader<'r> {
    pub(super) fn read_operations(&mut self) -> Result<()> {
        let records: Vec<Record> = self.records.derived_from("Operation").collect();
        for (index, &record) in records.iter().enumerate() {
            self.ops.insert(record, Op(narrow(index, "operations").map_err(|error| located(error, record))?));
        }
        // Intrinsics share this signature, as each of their rules brings its own.
        self.target.signatures.push(Signature {
            results: Span::default(),
            operands: Span::default(),
            domain: [SetId(0); 2],
            sources: [Signature::UNUSED; 2],
            relation: Relation::Unrelated,
            opposite: None,
            traits: Traits::NONE,
            flag_argument: Traits::NONE,
        });
        records
            .into_iter()
            .try_for_each(|record| self.read_operation(record).map_err(|error| located(error, record)))?;
        let named = |name: &str| {
            self.op_named(name).ok_or_else(|| Diagnostic::error(format!("the target lacks the operation `{name}`")))
        };
        self.target.builtins = Some(Builtins::find(named)?);
        self.target.freeze = self.op_named("freeze");
        Ok(())
    }

    pub(super) fn op_named(&self, name: &str) -> Option<Op> {
        self.ops.get(&self.records.def(name)?).copied()
    }

    pub(super) fn op(&self, record: Record<'r>) -> Result<Op> {
        self.ops.get(&record).copied().ok_or_else(|| error_at(record, format!("`{record}` is not an operation")))
    }

    fn read_operation(&mut self, record: Record<'r>) -> Result<()> {
        let opposite = match record.get::<&str>("Opposite")? {
            "" => None,
            name => {
                let known = self.ops.keys().map(|known| known.name());
                let unknown = || error_at(record, format!("no operation is named `{name}`")).suggest(name, known);
                Some(self.op_named(name).ok_or_else(unknown)?)
            }
        };
        let relation = match record.get::<Record>("Relates")?.name() {
            "SameLanes" => Relation::SameLanes,
            "Wider" => Relation::Wider,
            "Narrower" => Relation::Narrower,
            "SameBits" => Relation::SameBits,
            _ => Relation::Unrelated,
        };
        let conditions = &self.target.conditions;
        let flag_argument = record.get::<Option<Record>>("FlagArgument")?.map_or(0, |flag| conditions.bit(flag));
        let traits =
            conditions.bits(&record.get::<Vec<_>>("Flags")?) | conditions.bits(&record.get::<Vec<_>>("Dimensions")?);
        let (results, operands) = (self.slots(record.get("Results")?)?, self.slots(record.get("Operands")?)?);
        if operands.range().len().max(results.range().len()) > MOST_SLOTS {
            return Err(error_at(
                record,
                format!("an operation has at most {MOST_SLOTS} operands, and as many results"),
            ));
        }
        let source = |variable| {
            let position = |span: Span| self.target.slots[span.range()].iter().position(|slot| slot.ty.0 == variable);
            let otherwise = if position(results) == Some(0) { Signature::FROM_RESULT } else { Signature::UNUSED };
            position(operands).map_or(otherwise, |index| index as u8)
        };
        let signature = Signature {
            results,
            operands,
            sources: [0, 1].map(source),
            domain: [self.set_in(record, "TIn")?, self.set_in(record, "UIn")?],
            relation,
            opposite,
            traits: Traits(traits | flag_argument),
            flag_argument: Traits(flag_argument),
        };
        let role = match record.get::<Record>("Kind")?.name() {
            "Structural" => Role::Structural,
            "Optional" => Role::Optional,
            "Folded" => Role::Folded,
            "Hint" => Role::Hint,
            _ => Role::Generic,
        };
        let mut properties = effects(record.get("Effect")?)?;
        properties.0 |=
            bits(record, [("Commutative", Properties::COMMUTATIVE), ("Arithmetic", Properties::ARITHMETIC)])?;
        if record.get("Hoisted")? && properties.has(Properties::SPECULATABLE) {
            properties.0 |= Properties::HOISTED.0;
        }
        let spelling: &str = record.get("Spelling")?;
        let answers = match record.name() {
            "value" => Answer::Shape,
            _ if record.is_a("Declaration") => Answer::Declaration,
            _ if record.is_a("Printed") => Answer::Instruction,
            _ => Answer::Code,
        };
        if answers != Answer::Code && role != Role::Generic {
            return Err(error_at(
                record,
                format!("rules must cover all of `{record}`, so its `Kind` must be `Generic`"),
            ));
        }
        if answers == Answer::Code && role == Role::Generic {
            check_is_kept(record, results.range().len(), properties)?;
        }
        let source = OperationSource {
            name: (!record.is_anonymous()).then(|| record.name().to_owned()),
            location: record.location(),
            is_root: !spelling.is_empty() || record.get("Builtin")?,
            makes_poison: record.get("MakesPoison")?,
            answers,
            read_from: record.get("ReadFrom").unwrap_or_default(),
            usual: Traits(self.target.conditions.bits(&record.get::<Vec<_>>("Usual").unwrap_or_default())),
            written: self.written(record, Vec::new()),
        };
        let index = narrow(self.target.signatures.len(), "operations")?;
        self.target.signatures.push(signature);
        let name = if spelling.is_empty() { record.name() } else { spelling };
        let op = self.add_operation(record, name, role, properties, index, source)?;
        if !spelling.is_empty() {
            self.target.spelled.push(Some(op));
        }
        Ok(())
    }

    /// The operation for the first record of an intrinsic.
    pub(super) fn add_intrinsic(&mut self, record: Record<'r>) -> Result<Op> {
        let source = OperationSource {
            name: None,
            location: record.location(),
            is_root: true,
            makes_poison: false,
            answers: Answer::Code,
            read_from: String::new(),
            usual: Traits::NONE,
            written: Written::default(),
        };
        let op =
            self.add_operation(record, record.get("Name")?, Role::Intrinsic, intrinsic_properties(record)?, 0, source)?;
        self.target.spelled.push(Some(op));
        Ok(op)
    }

    fn add_operation(
        &mut self,
        record: Record,
        name: &str,
        role: Role,
        properties: Properties,
        signature: u16,
        source: OperationSource,
    ) -> Result<Op> {
        let (target, none) = (&mut self.target, Span::default());
        let name = target.text.add(name.as_bytes())?;
        target.operations.push(Operation {
            name,
            role,
            properties,
            combines: none,
            lowerings: none,
            fusions: none,
            combine_tree: DecisionId(0),
            fusion_tree: DecisionId(0),
            signature,
            result_bits: result_bits(record)?,
        });
        target.operation_sources.push(source);
        Ok(Op(narrow(target.operations.len() - 1, "operations")?))
    }

    /// Turns the list of spelled operations into a hash table.
    pub(super) fn hash_spellings(&mut self) -> Result<()> {
        let target = &mut self.target;
        let name = |op: Op| &target.text[target.operations[op.index()].name.range()];
        let mut table = vec![None; (2 * target.spelled.len()).next_power_of_two()];
        for &op in target.spelled.iter().flatten() {
            let ends_search = |&place: &usize| table[place].is_none_or(|other| name(other) == name(op));
            let place = probes(name(op), table.len()).find(ends_search).expect("half of the table is free");
            if let Some(other) = table[place].replace(op) {
                let [first, second] = [other, op].map(|op| target.operation_sources[op.index()].location);
                let message = format!("two operations are spelled `{}`", String::from_utf8_lossy(name(op)));
                return Err(Diagnostic::error(message).label(second, "this one").label(first, "and this one"));
            }
        }
        target.spelled = table;
        Ok(())
    }

    fn slots(&mut self, types: Vec<Record<'r>>) -> Result<Span> {
        let mut slots = Vec::new();
        for record in types {
            let widen_by = if record.is_a("Widened") { Some(self.op(record.get("By")?)?) } else { None };
            slots.push(Slot { ty: self.type_expr(record)?, widen_by });
        }
        self.target.slots.add(&slots)
    }
}

pub(super) fn check_is_kept(record: Record, results: usize, properties: Properties) -> Result<()> {
    if results > 0 || properties.has(Properties::OBSERVABLE) {
        return Ok(());
    }
    Err(error_at(record, "this has no result and no observable effect, so it would always be dropped")
        .help("give it an effect such as `WritesMemory` or `AnyEffect`"))
}

pub(super) fn result_bits(record: Record) -> Result<u8> {
    Ok(record.get::<u32>("ResultBits")?.min(64) as u8)
}

pub(super) fn intrinsic_properties(record: Record) -> Result<Properties> {
    Ok(Properties(effects(record.get("Effect")?)?.0 | bits(record, [("Arithmetic", Properties::ARITHMETIC)])?))
}

fn effects(record: Record) -> Result<Properties> {
    let fields = [
        ("Reads", Properties::READS),
        ("Writes", Properties::WRITES),
        ("Observable", Properties::OBSERVABLE),
        ("Convergent", Properties::CONVERGENT),
        ("Speculatable", Properties::SPECULATABLE),
    ];
    bits(record, fields).map(Properties)
}

fn bits<const N: usize>(record: Record, fields: [(&str, Properties); N]) -> Result<u8> {
    fields.into_iter().try_fold(0, |all, (field, property)| Ok(if record.get(field)? { all | property.0 } else { all }))
}
