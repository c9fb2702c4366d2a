//! The printer must know one way to write a constant of each type that a register holds.

use tdgen_rules::{Action, Class, RuleId, Shape};

use super::Checker;
use crate::Diagnostic;

impl Checker<'_> {
    pub(super) fn check_literals(&mut self) {
        let (target, tables) = (self.target, self.tables);
        let registers = tables.shapes.iter().enumerate().filter(|(_, shape)| matches!(shape, Shape::Register(_)));
        for (class, &shape) in registers {
            let ty = target.universe.name_of(target.universe.member(class));
            let mut literals = target.literals.iter().filter(|(types, _)| tables.contains(*types, Class(class as u16)));
            let holder = tables.rules.iter().position(|rule| rule.action == Action::Hold(shape));
            let holder = self.location(RuleId(holder.expect("a shape comes from a rule") as u16));
            self.errors.push(match (literals.next(), literals.next()) {
                (Some(_), None) => continue,
                (None, _) => Diagnostic::error(format!("no `Literal` says how a constant of type {ty} is written"))
                    .label(holder, "this class holds the type"),
                (Some(&(_, first)), Some(&(_, second))) => {
                    Diagnostic::error(format!("two `Literal`s say how a constant of type {ty} is written"))
                        .label(second, "this one")
                        .label(first, "and this one")
                }
            });
        }
    }
}
