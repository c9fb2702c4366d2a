//! Compares the patterns of an operation's rules in pairs: none may hide another, and of equals only combines may overlap.

use tdgen_rules::{Op, Pattern, Properties, Role, RuleId, Span, TestId};

use super::Checker;
use super::optional::set_of;
use crate::Diagnostic;
use crate::model::{Author, PatternTree};

#[derive(Clone, Copy, PartialEq)]
enum Comparison {
    /// Some input matches both.
    Overlaps,
    /// The first matches every input that the second does.
    Hides,
}

/// Names are numbered as they come, so a repeated one means the same in two patterns only if those have one shape.
fn names_line_up(first: &PatternTree, second: &PatternTree) -> bool {
    let shape = |tree: &PatternTree| Vec::from_iter(tree.subtrees().into_iter().map(PatternTree::op));
    !first.subtrees().iter().any(|tree| matches!(tree.node, Pattern::Same(_))) || shape(first) == shape(second)
}

impl Checker<'_> {
    pub(super) fn check_overlaps(&mut self, op: Op) {
        let operation = self.tables.operation(op);
        let signatures = if operation.role == Role::Intrinsic { operation.lowerings } else { Span::default() };
        for run in [operation.combines, operation.fusions, signatures] {
            let trees: Vec<(RuleId, PatternTree)> = run
                .range()
                .map(|index| (RuleId(index as u16), PatternTree::of(self.tables, op, &self.tables.rules[index])))
                .collect();
            if !self.affords(trees.len() * trees.len() / 2) {
                return;
            }
            for (index, (later, second)) in trees.iter().enumerate() {
                for (earlier, first) in &trees[..index] {
                    self.compare_rules(op, [*earlier, *later], [first, second]);
                }
            }
        }
    }

    fn compare_rules(&mut self, op: Op, ids: [RuleId; 2], [first, second]: [&PatternTree; 2]) {
        let [a, b] = ids.map(|id| &self.tables.rules[id.index()]);
        let conditions = &self.target.conditions;
        let mut versions = conditions.row(a.features).iter().zip(conditions.row(b.features));
        let ranks = ids.map(|id| self.target.ranks[id.index()]);
        if ranks[0].author < ranks[1].author && self.compare(Comparison::Overlaps, first, second) {
            self.note_loss(ids);
        }
        let are_combines = self.tables.operation(op).combines.range().contains(&ids[0].index());
        if ranks[0] == ranks[1] && !are_combines {
            if self.compare(Comparison::Overlaps, first, second) && versions.any(|(a, b)| a & b != 0) {
                self.report_tie(ids, |checker| format!("the same `{}`", checker.tables.name(op)));
            }
        } else if ranks[1].author != Author::Shipped
            && a.guard.is_none()
            && !a.reassociates
            && (a.while_legalizing || !b.while_legalizing)
            && names_line_up(first, second)
            && self.compare(Comparison::Hides, first, second)
            && versions.all(|(a, b)| b & !a == 0)
        {
            let winner =
                if ranks[0] == ranks[1] { "a combine that builds no more" } else { "a rule of higher priority" };
            self.report("live", b.origin.into(), |checker| {
                Diagnostic::error("this rule never applies")
                    .label(checker.location(ids[1]), format!("all that it matches goes to {winner}"))
                    .label(checker.location(ids[0]), "this one")
            });
        }
    }

    fn compare(&self, how: Comparison, first: &PatternTree, second: &PatternTree) -> bool {
        let (universe, overlaps) = (&self.target.universe, how == Comparison::Overlaps);
        let sets = |a, b| if overlaps { universe.overlap(a, b) } else { universe.includes(a, b) };
        let bounds = |node| match node {
            Pattern::Immediate(_, least, most) => Some((least, most)),
            Pattern::Literal(value) => Some((value, value)),
            _ => None,
        };
        match (first.node, second.node) {
            (Pattern::Defined(op, a, a_test, sole), Pattern::Defined(other, b, b_test, also_sole)) => {
                let all = |order: &mut dyn Iterator<Item = &PatternTree>| {
                    first.operands.iter().zip(order).all(|(a, b)| self.compare(how, a, b))
                };
                let commutes = self.tables.operation(op).properties.has(Properties::COMMUTATIVE);
                (op, first.operands.len()) == (other, second.operands.len())
                    && (sets(a[0], b[0]) && sets(a[1], b[1]) && self.compare_tests(how, a_test, b_test))
                    && (overlaps || !sole || also_sole)
                    && (all(&mut second.operands.iter()) || commutes && all(&mut second.operands.iter().rev()))
            }
            (Pattern::Result(a), Pattern::Result(b)) => sets(a, b),
            (Pattern::Result(_), _) | (_, Pattern::Result(_)) => false,
            (Pattern::Bind(a), other) => sets(a, set_of(other)),
            (other, Pattern::Bind(b)) => overlaps && sets(set_of(other), b),
            (Pattern::Same(_), _) | (_, Pattern::Same(_)) => overlaps || first.node == second.node,
            (a, b) => match (bounds(a), bounds(b)) {
                (Some(x), Some(y)) if overlaps => sets(set_of(a), set_of(b)) && x.0 <= y.1 && y.0 <= x.1,
                (Some(x), Some(y)) => sets(set_of(a), set_of(b)) && x.0 <= y.0 && y.1 <= x.1,
                _ => a == b,
            },
        }
    }

    fn compare_tests(&self, how: Comparison, a: TestId, b: TestId) -> bool {
        let [a, b] = [a, b].map(|test| self.tables.tests[test.index()]);
        let (required, forbidden) = (a.required | b.required, a.forbidden | b.forbidden);
        match how {
            Comparison::Overlaps => {
                required & forbidden == 0 && self.tables.dimensions.iter().all(|(choices, _)| choices & !forbidden != 0)
            }
            Comparison::Hides => (required, forbidden) == (b.required, b.forbidden),
        }
    }
}
