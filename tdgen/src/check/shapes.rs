//! How values are held: every type must come down to registers, whose constants the printer can write.

use tdgen_rules::{Action, Class, Op, RuleId, Shape, Traits, Type};

use super::Checker;
use super::instructions::declared_bits;
use super::region::Region;
use crate::Diagnostic;
use crate::model::Answer;

impl Checker<'_> {
    pub(super) fn check_shapes(&mut self) {
        let Some(index) = self.target.operation_sources.iter().position(|source| source.answers == Answer::Shape)
        else {
            return;
        };
        let (op, everywhere) = (Op(index as u16), self.space.everywhere(Traits::NONE));
        // A class of integers can have odd widths between even ends.
        let odd = (1..=Type::MAX_BITS).step_by(2).map(Type::int).find(|&ty| self.tables.shape(ty) == Shape::Halves);
        for ty in self.target.universe.ends_of_classes().chain(odd) {
            if self.tables.accepts(op, [ty, Type::VOID]) {
                self.check_shape(op, ty, everywhere);
            }
        }
    }

    fn check_shape(&mut self, op: Op, ty: Type, everywhere: Region) {
        let query = (op, [ty, Type::VOID]);
        if let Some(start) = self.path.iter().position(|&(earlier, ..)| earlier == query) {
            return self.report_loop(start, everywhere);
        }
        let Some(&(rule, _)) = self.resolve(query, everywhere, true).first() else { return };
        let mut parts = self.tables.parts(ty);
        let fits = match self.tables.shape(ty) {
            Shape::Widened(_) => parts[0].lanes() == ty.lanes() && parts[0].bits() > ty.bits() && ty == ty.as_ints(),
            Shape::Register(class) => {
                let declaration = &self.target.register_declarations[class as usize];
                if let Some(bits) = declared_bits(declaration).filter(|&bits| bits < ty.bits()) {
                    let (name, width) = (self.target.universe.name_of(ty), ty.bits());
                    let error =
                        Diagnostic::error(format!("`{declaration}` declares {bits} bits, but {name} has {width}"));
                    self.report("typed", self.origin(rule), |checker| error.label(checker.location(rule), "here"));
                }
                true
            }
            Shape::Halves => ty.is_int() && ty.bits().is_multiple_of(2),
            Shape::Pieces(_) => ty.is_vector(),
            _ => true,
        };
        if !fits {
            return self.report("typed", self.origin(rule), |checker| {
                let ty = checker.target.universe.name_of(ty);
                Diagnostic::error(format!("this rule is ill-typed: {ty} cannot be held like this"))
                    .label(checker.location(rule), "here")
            });
        }
        parts.dedup();
        self.path.push((query, everywhere, rule));
        parts.into_iter().for_each(|part| self.check_shape(op, part, everywhere));
        self.path.pop();
    }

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
