//! Says why no instruction can be had.

use tdgen_rules::{Action, Pattern, Query, Role, RuleId, Type};

use crate::ir::Value;
use crate::legalize::Legalizer;
use crate::rules::matcher::query_of;

impl Legalizer<'_, '_, '_> {
    /// `remedy` names the flags under which there would be one.
    #[cold]
    pub(super) fn refuse(&mut self, query: Query, operands: &[Value], refusal: Option<RuleId>, remedy: Option<String>) {
        // Users know the instruction that they wrote, not the steps of its expansion.
        let is_generic = self.target.operation(self.function[self.origin].op).role == Role::Generic;
        let query = if is_generic { query_of(self.function, self.origin) } else { query };
        let (types, name) = (&self.context.module.types, self.target.name(query.op));
        let is_intrinsic = self.target.operation(query.op).role == Role::Intrinsic;
        let shown: Vec<String> =
            query.types.iter().filter(|&&ty| ty != Type::VOID && !is_intrinsic).map(|&ty| types.show(ty)).collect();
        let subject =
            if shown.is_empty() { format!("`{name}`") } else { format!("`{name}` on {}", shown.join(" and ")) };
        let message = match (remedy, refusal.map(|rule| self.target.rules[rule.index()].action)) {
            (Some(remedy), Some(Action::Unsupported(reason))) => {
                format!("{subject} {remedy}: {}", self.target.str(reason))
            }
            (Some(remedy), _) => format!("{subject} {remedy}"),
            (_, Some(Action::Unsupported(reason))) => {
                format!("{subject} is not supported: {}", self.target.str(reason))
            }
            (_, Some(Action::Todo(reason))) => format!("{subject} is not implemented: {}", self.target.str(reason)),
            _ if is_intrinsic => self.explain_signature(query, operands),
            _ => format!("the target has no rule for {subject}"),
        };
        self.fail(message);
    }

    fn explain_signature(&self, query: Query, operands: &[Value]) -> String {
        let (name, rules) =
            (self.target.name(query.op), &self.target.rules[self.target.operation(query.op).lowerings.range()]);
        let is_operand = |node: &&Pattern| !matches!(node, Pattern::Result(_));
        let signatures = rules
            .iter()
            .map(|rule| self.target.patterns[rule.pattern.range()].iter().filter(is_operand).copied().collect());
        let has_type = |(node, &value): (&Pattern, &Value)| match *node {
            Pattern::Bind(set) | Pattern::Immediate(set, ..) => self.target.holds(set, self.function[value].ty),
            _ => false,
        };
        let typed: Vec<Vec<Pattern>> = signatures
            .filter(|nodes: &Vec<Pattern>| nodes.len() == operands.len() && nodes.iter().zip(operands).all(has_type))
            .collect();
        for (index, &value) in operands.iter().enumerate().filter(|_| !typed.is_empty()) {
            let bounds = |nodes: &Vec<Pattern>| {
                if let Pattern::Immediate(_, least, most) = nodes[index] { Some(least..=most) } else { None }
            };
            let Some(ranges) = typed.iter().map(bounds).collect::<Option<Vec<_>>>() else { continue };
            let position = index + 1;
            match self.function.known(value).zip(self.function.known_signed(value)) {
                None => return format!("argument {position} of `{name}` must be a constant"),
                Some((bits, signed))
                    if !ranges.iter().any(|range| range.contains(&signed) || range.contains(&(bits as i64))) =>
                {
                    return format!("argument {position} of `{name}` cannot be {signed}");
                }
                _ => {}
            }
        }
        let given: Vec<String> =
            operands.iter().map(|&value| self.context.module.types.show(self.function[value].ty)).collect();
        let problem = if typed.is_empty() {
            "has no signature that takes"
        } else {
            "gives another type, or needs other constants, for"
        };
        format!("`{name}` {problem} ({})", given.join(", "))
    }
}
