//! Template arguments: declaring them, checking those given, and binding them.

use smallvec::SmallVec;

use super::resolve::Binding;
use super::{Eval, Evaluator, Parts};
use crate::Diagnostic;
use crate::diagnostic::Severity;
use crate::lang::index::Entity;
use crate::lang::limits::MEMBERS;
use crate::lang::source::Span;
use crate::lang::store::{Kind, Parameter, RecordId, ValueId};
use crate::lang::syntax::Op;
use crate::lang::syntax::ast::{Argument, ClassUse, Declaration, Name};

pub type Bindings = SmallVec<[Binding; 12]>;

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Converted,
    /// From a multiclass to its parent, where llvm-tblgen neither checks nor converts.
    AsGiven,
}

impl Evaluator {
    pub(super) fn declare_parameter(&mut self, owner: RecordId, owner_name: Name, written: &Declaration) -> Eval {
        let Name { symbol: name, span } = written.name;
        let ty = self.declared_type(written)?;
        if self.store[owner].parameters().iter().any(|parameter| parameter.name == name) {
            return Err(self.already_defined(written.name, None));
        }
        self.within(MEMBERS, self.store[owner].parameters().len() + 1)?;
        let variable = self.qualify(owner_name.symbol, self.store[owner].kind, name)?;
        let default = self.unset(ty)?;
        let parameter = Parameter { name, variable, ty, default, span, used: false };
        self.store[owner].template_mut().parameters.push(parameter);
        self.mention(span, Entity::Parameter(owner, name));
        if let Some(expr) = written.value {
            let value = self.value(expr, Some(ty))?;
            if self.kind(value) == Kind::Variable(variable) {
                return self.fail(expr.span, "a template argument cannot default to itself");
            }
            let default = self.coerce_for_field(value, ty)?.ok_or_else(|| self.type_mismatch(expr.span, ty, value))?;
            let parameters = &mut self.store[owner].template_mut().parameters;
            parameters.last_mut().expect("it was just added").default = default;
        }
        Ok(())
    }

    pub(super) fn warn_of_unused_parameters(&mut self, owner: RecordId) {
        for parameter in self.store[owner].parameters().to_vec() {
            if self.options.warn_unused_parameters && !parameter.used {
                let message = format!("unused template argument `{}`", self.text(parameter.name));
                self.warn(Diagnostic::new(Severity::Warning, message).label(parameter.span.location(), ""));
            }
        }
    }

    /// The arguments of `Template<...>`, checked against its parameters.
    pub(super) fn arguments(&mut self, template: RecordId, written: &ClassUse, passing: Passing) -> Eval<Parts> {
        let count = self.store[template].parameters().len();
        let mut given: SmallVec<[bool; 16]> = SmallVec::from_elem(false, count);
        let mut arguments = Parts::new();
        for (position, argument) in written.arguments.iter().enumerate() {
            let span = argument.value.span;
            let index = match argument.name {
                Some(name) => self.parameter_named(template, name)?,
                None if position > 0 && written.arguments[position - 1].name.is_some() => {
                    return self.fail(span, "an argument without a name cannot follow one with a name");
                }
                None if position < count => position,
                None => {
                    let plural = if count == 1 { "" } else { "s" };
                    let message = format!("`{}` takes {count} template argument{plural}", self.store.name(template));
                    let diagnostic = Diagnostic::error(message).label(self.locate(span), "one too many");
                    return Err(self.report(diagnostic.label(self.store[template].location, "declared here")));
                }
            };
            if std::mem::replace(&mut given[index], true) {
                return self.fail(argument.name.map_or(span, |name| name.span), "this argument is given twice");
            }
            arguments.push(self.argument(template, index, argument, passing)?);
        }
        let parameters = self.store[template].parameters().iter();
        match parameters.zip(given).find(|&(parameter, given)| !given && !self.is_fully_set(parameter.default)) {
            Some((&missing, _)) => {
                let message =
                    format!("`{}` needs a value for `{}`", self.store.name(template), self.text(missing.name));
                let mut diagnostic = self.argument_error(written.name.span, message, missing);
                if missing.default != self.unset(missing.ty)? {
                    let default = self.store.brief(missing.default);
                    diagnostic = diagnostic.note(format!("`{default}` cannot serve as a default"));
                }
                Err(self.report(diagnostic))
            }
            None => Ok(arguments),
        }
    }

    fn argument(&mut self, template: RecordId, index: usize, written: &Argument, passing: Passing) -> Eval<ValueId> {
        let (parameter, span) = (self.store[template].parameters()[index], written.value.span);
        let value = self.value(&written.value, Some(parameter.ty))?;
        self.at = span;
        let Some(value) = (if passing == Passing::AsGiven { Some(value) } else { self.coerce(value, parameter.ty)? })
        else {
            let (name, ty) = (self.text(parameter.name), self.store.type_text(parameter.ty));
            let message = format!("`{name}` has type `{ty}`, but is given {}", self.describe(value));
            let diagnostic = self.argument_error(span, message, parameter);
            return Err(self.report(diagnostic));
        };
        match written.name {
            None => Ok(value),
            Some(_) if value == ValueId::UNSET => self.fail(span, "an argument given by name cannot be `?`"),
            Some(_) => self.make(Kind::NamedArgument(index as u32), parameter.ty, &[value]),
        }
    }

    #[cold]
    fn argument_error(&mut self, span: Span, message: String, parameter: Parameter) -> Diagnostic {
        self.error(span, message).label(parameter.span.location(), "declared here")
    }

    fn parameter_named(&mut self, template: RecordId, name: Name) -> Eval<usize> {
        let index = self.store[template].parameters().iter().position(|parameter| parameter.name == name.symbol);
        index.inspect(|_| self.mention(name.span, Entity::Parameter(template, name.symbol))).ok_or_else(|| {
            let message = format!("`{}` has no argument `{}`", self.store.name(template), self.text(name.symbol));
            let diagnostic = self.error(name.span, message);
            let known = self.store[template].parameters().iter().map(|parameter| self.text(parameter.name));
            self.report(diagnostic.suggest(self.text(name.symbol), known))
        })
    }

    /// To llvm-tblgen, a default is none if it has a `?` in it, or is one of a few operators that is still waiting.
    fn is_fully_set(&self, value: ValueId) -> bool {
        match self.kind(value) {
            Kind::Unset | Kind::Operation(Op::Foldl | Op::IsA | Op::Exists | Op::Instances) => false,
            Kind::Bits | Kind::List | Kind::Operation(Op::Cond | Op::If) => {
                self.store.values.parts(value).iter().all(|&part| self.is_fully_set(part))
            }
            _ => true,
        }
    }

    /// Each parameter's value, and that of `NAME` if there is one.
    pub(super) fn bind_arguments(&self, template: RecordId, arguments: &[ValueId], name: Option<ValueId>) -> Bindings {
        let template = self.store[template].template();
        let parameters = &template.parameters;
        let mut bindings: Bindings = parameters.iter().map(|each| Binding::new(each.variable, each.default)).collect();
        for (position, &argument) in arguments.iter().enumerate() {
            let (index, value) = match self.kind(argument) {
                Kind::NamedArgument(index) => (index as usize, self.part(argument, 0)),
                _ => (position, argument),
            };
            bindings[index] = Binding::new(parameters[index].variable, value);
        }
        bindings.extend(name.map(|name| Binding::new(template.name_variable, name)));
        bindings
    }
}
