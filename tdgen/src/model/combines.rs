//! What follows from the shape of a combine: its place among its equals, and where it may be tried.

use std::cmp::Reverse;

use tdgen_rules::{Action, FeatureId, Node, NodeId, Op, Pattern, Role, Rule, SetId, Tables, TestId};

use super::{PatternTree, Reader, Result};
use crate::lang::Record;

/// Where two combines of one rank match, either is right. The lesser is tried first: the one that builds less, or else
/// the one that matches less, so that a special case goes before the general one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Precedence {
    operations_built: u32,
    demands: Reverse<usize>,
    type_classes: u32,
    numbers: u128,
}

impl Reader<'_> {
    pub(super) fn finish_combine(&mut self, record: Record, op: Op, rule: &mut Rule) -> Result<Precedence> {
        let Action::Expand(expansion) = rule.action else { return Ok(Precedence::default()) };
        let (target, tables) = (&self.target, &self.target.tables());
        let pattern = PatternTree::of(tables, op, rule);
        let nodes: Vec<Pattern> = pattern.subtrees().iter().map(|tree| tree.node).collect();

        let may_be_poison = |node: &Pattern| {
            matches!(*node, Pattern::Defined(op, _, test, _) if target.operation_sources[op.index()].makes_poison
                || tables.tests[test.index()].required & target.conditions.make_poison.0 != 0)
        };
        let has_freeze = pattern.subtrees().iter().any(|tree| tree.op().is_some_and(|op| target.freeze == Some(op)));
        rule.while_legalizing =
            !has_freeze && (record.get("HoldsWhenFrozen")? || !nodes[1..].iter().any(may_be_poison));

        let names = nodes.iter().filter(|node| matches!(node, Pattern::Bind(_) | Pattern::Immediate(..)));
        let mut costs = Costs { tables, constant_names: names.map(|node| node.is_constant()).collect() };
        rule.reassociates = pattern.operands.iter().any(|operand| operand.op() == Some(op))
            && !pattern.operands.iter().any(|operand| operand.node.is_constant())
            && costs.has_constant_operand(expansion, op);

        let conditions = [rule.guard.is_some(), rule.test != TestId(0), rule.features != FeatureId(0)];
        let classes = |set: SetId| target.universe.words(set).iter().map(|word| word.count_ones()).sum::<u32>();
        let mut precedence = Precedence {
            operations_built: costs.of(expansion).unwrap_or(0),
            demands: Reverse(conditions.into_iter().filter(|&has| has).count()),
            ..Precedence::default()
        };
        for node in &nodes {
            precedence.demands.0 += usize::from(!matches!(node, Pattern::Bind(_)));
            match *node {
                Pattern::Defined(_, [t, u], test, sole) => {
                    precedence.demands.0 += usize::from(test != TestId(0)) + usize::from(sole);
                    precedence.type_classes += classes(t) + classes(u);
                }
                Pattern::Immediate(_, least, most) => precedence.numbers += u128::from(most.abs_diff(least)),
                _ => {}
            }
        }
        self.target.combines_count_uses |= nodes.iter().any(|node| matches!(node, Pattern::Defined(.., true)));
        Ok(precedence)
    }
}

struct Costs<'t> {
    tables: &'t Tables<'t>,
    constant_names: Vec<bool>,
}

impl Costs<'_> {
    /// How many operations an expansion builds, or nothing if it folds to a constant.
    fn of(&mut self, node: NodeId) -> Option<u32> {
        let tables = self.tables;
        match tables.nodes[node.index()] {
            Node::Name(index) => (!self.constant_names[index as usize]).then_some(0),
            Node::Int(_) | Node::Real(_) | Node::Measure(..) | Node::LaneNumbers => None,
            Node::Undef | Node::Nothing | Node::Temporary(_) => Some(0),
            Node::Typed(_, inner) | Node::With(_, _, inner) | Node::Freeze(inner) | Node::Splat(inner) => {
                self.of(inner)
            }
            Node::Part(_, inner) | Node::Result(_, inner) | Node::LanesBefore(inner) => self.of(inner),
            Node::Let(value, body) | Node::Repeat(value, body) => {
                let value = self.of(value);
                self.constant_names.push(value.is_none());
                let body = self.of(body);
                self.constant_names.pop();
                body.map(|body| body + value.unwrap_or(0))
            }
            Node::When(condition, then, otherwise) => self.sum(&[condition, then, otherwise]),
            Node::Whole(parts) | Node::Results(parts) => self.sum(&tables.arguments[parts.range()]),
            Node::Call(_, arguments) => Some(1 + self.sum(&tables.arguments[arguments.range()]).unwrap_or(0)),
            Node::Apply(op, ..) if tables.operation(op).role == Role::Folded => None,
            Node::Apply(op, arguments, _) => {
                let costs = Vec::from_iter(tables.arguments[arguments.range()].iter().map(|&node| self.of(node)));
                match costs[..] {
                    [None, then, otherwise] if op == tables.builtins.select => then.max(otherwise),
                    _ => costs.into_iter().flatten().reduce(|a, b| a + b).map(|operands| operands + 1),
                }
            }
        }
    }

    fn sum(&mut self, nodes: &[NodeId]) -> Option<u32> {
        nodes.iter().filter_map(|&node| self.of(node)).reduce(|a, b| a + b)
    }

    /// Whether the last step is `op` with a constant for an operand.
    fn has_constant_operand(&mut self, node: NodeId, op: Op) -> bool {
        let tables = self.tables;
        match tables.nodes[node.index()] {
            Node::Typed(_, inner) | Node::With(_, _, inner) => self.has_constant_operand(inner, op),
            Node::Apply(last, arguments, _) if last == op => {
                tables.arguments[arguments.range()].iter().any(|&operand| self.of(operand).is_none())
            }
            _ => false,
        }
    }
}
