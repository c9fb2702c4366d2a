//! The right side of a rule that leads to other operations.

use tdgen_rules::actions::is_contextual;
use tdgen_rules::{Measure, Node, NodeId, Op, Role, Span};

use super::{Reader, Result, error_at, error_at_word, patterns};
use crate::lang::{Dag, Record, Value};

type Argument<'r> = (Value<'r>, Option<&'r str>);

struct ExpansionReader<'a, 'r> {
    reader: &'a mut Reader<'r>,
    rule: Record<'r>,
    names: Vec<String>,
}

impl<'r> Reader<'r> {
    pub(super) fn expansion(&mut self, rule: Record<'r>, dag: Dag<'r>, names: &[String]) -> Result<NodeId> {
        ExpansionReader { reader: self, rule, names: names.to_vec() }.dag(dag)
    }
}

impl<'r> ExpansionReader<'_, 'r> {
    fn add(&mut self, node: Node) -> Result<NodeId> {
        Ok(NodeId(self.reader.target.nodes.add(node)?))
    }

    fn fail<T>(&self, message: String) -> Result<T> {
        Err(error_at(self.rule, message))
    }

    fn argument(&mut self, (value, name): Argument<'r>) -> Result<NodeId> {
        match (value, name) {
            (Value::Unset, Some(name)) => match self.names.iter().rposition(|known| known == name).map(u8::try_from) {
                Some(Ok(index)) => self.add(Node::Name(index)),
                Some(Err(_)) => self.fail("a rule has at most 256 names".into()),
                None => Err(error_at_word(self.rule, &format!("${name}"), format!("`${name}` is not defined here"))
                    .note(patterns::names_in_scope(&self.names))
                    .suggest(name, self.names.iter().map(String::as_str))),
            },
            (Value::Record(set), Some(name)) if set.is_a("OperandPattern") => {
                Err(error_at(self.rule, format!("`${name}` has a type in an expansion"))
                    .help(format!("only the pattern gives names their types; write just `${name}` here")))
            }
            (_, Some(name)) => self.fail(format!("`${name}` names a value outside `seq` and `repeat`")),
            (value, None) => self.value(value),
        }
    }

    fn arguments(&mut self, arguments: &[Argument<'r>]) -> Result<Span> {
        let nodes = arguments.iter().map(|&argument| self.argument(argument)).collect::<Result<Vec<_>>>()?;
        self.reader.target.arguments.add(&nodes)
    }

    fn value(&mut self, value: Value<'r>) -> Result<NodeId> {
        const MEASURES: [(&str, Measure); 4] = [
            ("Bits", Measure::Bits),
            ("Bytes", Measure::Bytes),
            ("FractionBits", Measure::FractionBits),
            ("ExponentBias", Measure::ExponentBias),
        ];
        let node = match value {
            Value::Dag(dag) => return self.dag(dag),
            Value::Int(number) => Node::Int(number),
            Value::Record(record) if record.is_a("Real") => Node::Real(patterns::real(self.rule, record)?),
            Value::Record(record) if record.is_a("Temporary") => Node::Temporary(self.reader.type_in(record, "Of")?),
            Value::Record(record) => match (record.name(), MEASURES.iter().find(|(class, _)| record.is_a(class))) {
                (_, Some(&(_, measure))) => Node::Measure(measure, self.reader.type_in(record, "Of")?),
                ("undef", _) => Node::Undef,
                ("nothing", _) => Node::Nothing,
                ("lane_numbers", _) => Node::LaneNumbers,
                (name, _) => return self.fail(format!("`{name}` is not a value")),
            },
            other => return self.fail(format!("`{other}` is not a value")),
        };
        self.add(node)
    }

    fn dag(&mut self, dag: Dag<'r>) -> Result<NodeId> {
        let Value::Record(operator) = dag.operator() else { return self.fail("an operator must be a record".into()) };
        let arguments: Vec<Argument> = dag.args().collect();
        if let [(Value::Record(ty), None), rest @ ..] = &arguments[..]
            && ty.is_a("TypeExpr")
        {
            let node = Node::Typed(self.reader.type_expr(*ty)?, self.form(operator, rest)?);
            return self.add(node);
        }
        self.form(operator, &arguments)
    }

    fn form(&mut self, operator: Record<'r>, arguments: &[Argument<'r>]) -> Result<NodeId> {
        if let ("freeze", &[only]) = (operator.name(), arguments) {
            let node = Node::Freeze(self.argument(only)?);
            return self.add(node);
        }
        if let Some(&op) = self.reader.ops.get(&operator) {
            return self.apply(op, operator.name(), arguments);
        }
        let node = match (operator.name(), arguments) {
            (_, &[only]) if operator.is_a("TypeExpr") => {
                Node::Typed(self.reader.type_expr(operator)?, self.argument(only)?)
            }
            (_, &[only]) if operator.is_a("With") => {
                let (cleared, set) = self.changes(operator)?;
                Node::With(cleared, set, self.argument(only)?)
            }
            _ if operator.is_a("Call") => {
                let name = self.reader.target.text.add(operator.get::<&str>("Name")?.as_bytes())?;
                Node::Call(name, self.arguments(arguments)?)
            }
            ("seq", &[only]) => return self.argument(only),
            ("seq", &[step, ref rest @ ..]) => {
                let (step, rest) = self.binding(step, |this| this.form(operator, rest))?;
                Node::Let(step, rest)
            }
            ("repeat", &[start, body]) => {
                let (start, body) = self.binding(start, |this| this.argument(body))?;
                Node::Repeat(start, body)
            }
            ("when", &[condition, then, otherwise]) => {
                Node::When(self.argument(condition)?, self.argument(then)?, self.argument(otherwise)?)
            }
            ("held" | "lower", &[whole]) => Node::Part(0, self.argument(whole)?),
            ("upper", &[whole]) => Node::Part(1, self.argument(whole)?),
            ("first", &[tuple]) => Node::Result(0, self.argument(tuple)?),
            ("second", &[tuple]) => Node::Result(1, self.argument(tuple)?),
            (_, &[tuple]) if operator.is_a("NthResult") => match u8::try_from(operator.get::<i64>("Index")?) {
                Ok(index) => Node::Result(index, self.argument(tuple)?),
                Err(_) => return self.fail("results are numbered from 0 to 255".into()),
            },
            ("splat", &[lane]) => Node::Splat(self.argument(lane)?),
            ("lanes_before", &[vector]) => Node::LanesBefore(self.argument(vector)?),
            ("whole", _) => Node::Whole(self.arguments(arguments)?),
            ("results", _) => Node::Results(self.arguments(arguments)?),
            (name, _) => {
                return self.fail(format!("`{name}` is not an operator that takes {} operands", arguments.len()));
            }
        };
        self.add(node)
    }

    /// Reads a step, and then `within` with the step's name in scope.
    fn binding(
        &mut self,
        step: Argument<'r>,
        within: impl FnOnce(&mut Self) -> Result<NodeId>,
    ) -> Result<(NodeId, NodeId)> {
        let value = if matches!(step.0, Value::Unset) { self.argument(step)? } else { self.value(step.0)? };
        self.names.push(step.1.unwrap_or_default().to_owned());
        let inner = within(self)?;
        self.names.pop();
        Ok((value, inner))
    }

    /// The traits that `With` clears, and those that it sets.
    fn changes(&self, with: Record<'r>) -> Result<(u64, u64)> {
        let conditions = &self.reader.target.conditions;
        let (mut cleared, mut set) = (0, 0);
        for record in with.get::<Vec<Record>>("Traits")? {
            match (record.is_a("Without"), record.is_a("Trait")) {
                (true, _) => cleared |= conditions.bit(record.get("Of")?),
                (_, true) => set |= conditions.bit(record),
                _ => return self.fail("`With` takes only traits and `Without`".into()),
            }
        }
        Ok((cleared | conditions.whole_dimensions(set), set))
    }

    fn apply(&mut self, op: Op, name: &str, arguments: &[Argument<'r>]) -> Result<NodeId> {
        let [results, operands] = self.reader.slots_of(op);
        let is_structural = self.reader.target.operations[op.index()].role == Role::Structural;
        let is_bitcast = is_structural && name == "bitcast";
        let wanted = if is_bitcast { 1 } else { operands.len() };
        if is_structural && !is_bitcast {
            return self.fail(format!("an expansion cannot build `{name}`"));
        }
        if arguments.len() != wanted {
            return self.fail(format!("`{name}` takes {wanted} operands, but is given {}", arguments.len()));
        }
        let span = self.arguments(arguments)?;
        let target = &self.reader.target;
        let mut given = target.arguments[span.range()].iter().zip(&operands);
        let contextual = results.first().is_some_and(|result| {
            result.ty.0 < 2 && !given.any(|(&node, slot)| slot.ty == result.ty && !is_contextual(&target.nodes, node))
        });
        self.add(Node::Apply(op, span, contextual || is_bitcast))
    }
}
