//! The left side of a rule.

use tdgen_rules::{FeatureId, Op, Pattern, Role, SetId, Slot, Span, TestId, TypeExpr};

use super::{Reader, Result, error_at};
use crate::lang::{Dag, Record, Value};

pub(super) struct Matcher {
    pub op: Op,
    pub types: [SetId; 2],
    pub pattern: Span,
    pub names: Vec<String>,
    pub results: usize,
}

/// The checker tries each way to type a pattern, and each inner operation multiplies those.
const MOST_OPERATIONS: usize = 8;

struct PatternReader<'a, 'r> {
    reader: &'a mut Reader<'r>,
    rule: Record<'r>,
    operations: usize,
    nodes: Vec<Pattern>,
    names: Vec<String>,
}

impl<'r> Reader<'r> {
    pub(super) fn pattern(&mut self, rule: Record<'r>) -> Result<Matcher> {
        let mut patterns = PatternReader { reader: self, rule, operations: 0, nodes: vec![], names: vec![] };
        let Pattern::Defined(op, types, test, sole) = patterns.operation(rule.get("Pattern")?)? else { unreachable!() };
        if test != TestId(0) || sole {
            return Err(error_at(rule, "conditions on the outermost operation belong in `When`"));
        }
        let PatternReader { nodes, names, .. } = patterns;
        let is_plain = nodes.iter().all(|node| *node == Pattern::Bind(SetId(0)));
        let pattern = if is_plain { Span::default() } else { self.target.patterns.add(&nodes)? };
        Ok(Matcher { op, types, pattern, names, results: self.slots_of(op)[0].len() })
    }

    pub(super) fn intrinsic_pattern(&mut self, rule: Record<'r>, op: Op) -> Result<Matcher> {
        let mut nodes = Vec::new();
        for result in rule.get::<Vec<Record>>("Results")? {
            nodes.push(Pattern::Result(self.set(result)?));
        }
        let results = nodes.len();
        for operand in rule.get::<Vec<Record>>("Operands")? {
            nodes.push(self.leaf(operand)?);
        }
        let names = (0..nodes.len() - results).map(|index| format!("a{index}")).collect();
        Ok(Matcher { op, types: [SetId(0); 2], pattern: self.target.patterns.add(&nodes)?, names, results })
    }

    fn leaf(&mut self, record: Record<'r>) -> Result<Pattern> {
        if !record.is_a("Imm") {
            return Ok(Pattern::Bind(self.set(record)?));
        }
        let (least, most) = (record.get("Least")?, record.get("Most")?);
        let (least, most) = if least > most { (i64::MIN, i64::MAX) } else { (least, most) };
        Ok(Pattern::Immediate(self.set_in(record, "Types")?, least, most))
    }

    /// The slots of an operation's results and operands.
    pub(super) fn slots_of(&self, op: Op) -> [Vec<Slot>; 2] {
        let signature = &self.target.signatures[self.target.operations[op.index()].signature as usize];
        [signature.results, signature.operands].map(|span| self.target.slots[span.range()].to_vec())
    }
}

/// A note for an error about an unknown name.
pub(super) fn names_in_scope(names: &[String]) -> String {
    let names: Vec<&str> = names.iter().map(String::as_str).filter(|name| !name.is_empty()).collect();
    match names[..] {
        [] => "no operand has a name".into(),
        [first, .., last] if names.len() > 12 => format!("the names here are `${first}` to `${last}`"),
        _ => format!("the names here are `${}`", names.join("`, `$")),
    }
}

pub(super) fn real(rule: Record, number: Record) -> Result<u64> {
    let text: &str = number.get("Number")?;
    text.parse().map(f64::to_bits).map_err(|_| error_at(rule, format!("\"{text}\" is not a number")))
}

impl<'r> PatternReader<'_, 'r> {
    /// Appends the patterns of the operands, and returns the node for the operation.
    fn operation(&mut self, dag: Dag<'r>) -> Result<Pattern> {
        self.operations += 1;
        if self.operations > MOST_OPERATIONS {
            return Err(error_at(self.rule, format!("a pattern can have at most {MOST_OPERATIONS} operations")));
        }
        let (record, test, sole) = match dag.operator() {
            Value::Record(inner) if inner.is_a("Inner") => {
                let (test, features) = self.reader.target.conditions.when(&inner.get::<Vec<_>>("When")?)?;
                if features != FeatureId(0) {
                    return Err(error_at(self.rule, "features belong in the rule's `When`"));
                }
                (inner.get("Op")?, test, inner.get("Sole")?)
            }
            Value::Record(record) => (record, TestId(0), false),
            other => return Err(error_at(self.rule, format!("`{other}` is not an operation"))),
        };
        let target = &self.reader.target;
        let has_rules = |&op: &Op| {
            matches!(target.operations[op.index()].role, Role::Generic | Role::Optional) || target.freeze == Some(op)
        };
        let Some(op) = self.reader.ops.get(&record).copied().filter(has_rules) else {
            let error = error_at(self.rule, format!("`{}` is not an operation that rules can match", record.name()));
            return Err(match record.name() {
                "phi" => error.help("a phi of equal values is that value already, so match the value"),
                _ if record.is_a("TypeSet") => {
                    error.help("a number takes the type of its place, and a name gets one as in `i32:$a`")
                }
                _ => error,
            });
        };
        let (operation, tables) = (&target.operations[op.index()], target.tables());
        if self.operations > 1 && !operation.properties.is_pure() {
            return Err(error_at(self.rule, format!("`{record}` has effects, so it cannot be an inner operation")));
        }
        let lacking = tables.tests[test.index()].required & !tables.signature(op).traits.0;
        if let Some(flag) = target.trait_names(lacking).next() {
            return Err(error_at(self.rule, format!("this rule never applies: `{record}` never has `{flag}`")));
        }
        let [results, operands] = self.reader.slots_of(op);
        let mut arguments: Vec<_> = dag.args().collect();
        let mut types = [SetId(0); 2];
        if let (Some(&(Value::Record(set), None)), Some(result)) = (arguments.first(), results.first())
            && set.is_a("TypeSet")
            && arguments.len() > operands.len()
        {
            let set = self.reader.set(set)?;
            if !self.constrain(&mut types, result, set)? {
                return Err(error_at(
                    self.rule,
                    format!("the result type of `{}` follows from its operands", record.name()),
                ));
            }
            arguments.remove(0);
        }
        if arguments.len() != operands.len() {
            let message = format!(
                "`{}` takes {} operands, but the pattern has {}",
                record.name(),
                operands.len(),
                arguments.len()
            );
            return Err(error_at(self.rule, message));
        }
        for ((value, name), slot) in arguments.into_iter().zip(&operands) {
            self.operand(value, name, slot, &mut types)?;
        }
        Ok(Pattern::Defined(op, types, test, sole))
    }

    /// Narrows the slot's type variable, if it is one. Returns whether the slot's type now lies in the set.
    fn constrain(&mut self, types: &mut [SetId; 2], slot: &Slot, set: SetId) -> Result<bool> {
        if let TypeExpr::Fixed(ty) = self.reader.target.types[slot.ty.index()] {
            return Ok(self.reader.target.tables().holds(set, ty));
        }
        let Some(variable) = types.get_mut(slot.ty.index()) else { return Ok(false) };
        *variable = self.reader.intersect(*variable, set)?;
        Ok(true)
    }

    fn operand(&mut self, value: Value<'r>, name: Option<&str>, slot: &Slot, types: &mut [SetId; 2]) -> Result<()> {
        let earlier = name.and_then(|name| self.names.iter().position(|known| known == name));
        let node = match (value, earlier) {
            (Value::Unset, Some(index)) => {
                Pattern::Same(u8::try_from(index).map_err(|_| error_at(self.rule, "a rule has at most 256 names"))?)
            }
            (_, Some(_)) => return Err(error_at(self.rule, "only the first use of a name can have a type")),
            (Value::Unset, None) => Pattern::Bind(SetId(0)),
            (Value::Record(leaf), _) if leaf.is_a("OperandPattern") => match self.reader.leaf(leaf)? {
                Pattern::Bind(set) if self.constrain(types, slot, set)? => Pattern::Bind(SetId(0)),
                Pattern::Immediate(set, least, most) if self.constrain(types, slot, set)? => {
                    Pattern::Immediate(SetId(0), least, most)
                }
                leaf => leaf,
            },
            _ if name.is_some() => {
                return Err(error_at(self.rule, "only a type set or `Imm` can have a name in a pattern"));
            }
            (Value::Int(number), _) => Pattern::Literal(number),
            (Value::Record(number), _) if number.is_a("Real") => Pattern::Real(real(self.rule, number)?),
            (Value::Dag(inner), _) => {
                let place = self.nodes.len();
                self.nodes.push(Pattern::Literal(0));
                self.nodes[place] = self.operation(inner)?;
                if let Pattern::Defined(op, sets, ..) = self.nodes[place]
                    && let Some(&set) =
                        self.reader.slots_of(op)[0].first().and_then(|result| sets.get(result.ty.index()))
                {
                    self.constrain(types, slot, set)?;
                }
                return Ok(());
            }
            (other, _) => return Err(error_at(self.rule, format!("`{other}` cannot stand in a pattern"))),
        };
        if matches!(node, Pattern::Bind(_) | Pattern::Immediate(..)) {
            self.names.push(name.unwrap_or_default().to_owned());
        }
        self.nodes.push(node);
        Ok(())
    }
}
