//! What names mean: variables, fields, template arguments, records and types.

use rustc_hash::FxHashMap;

use super::{Eval, Evaluator, Reported};
use crate::lang::habits;
use crate::lang::index::{Entity, Namespace};
use crate::lang::limits::{BITS_WIDTH, ERRORS};
use crate::lang::store::{Kind, RecordId, RecordKind, TypeId, ValueId};
use crate::lang::symbol::Symbol;
use crate::lang::syntax::Op;
use crate::lang::syntax::ast::{Expr, Name, TypeKind, TypeName};

#[derive(Default)]
pub struct Scope {
    pub locals: FxHashMap<Symbol, ValueId>,
    /// A record whose fields and template arguments are visible, behind the locals.
    pub owner: Option<RecordId>,
}

impl Scope {
    pub fn of(owner: Option<RecordId>) -> Self {
        Self { locals: FxHashMap::default(), owner }
    }
}

impl Evaluator {
    pub(super) fn in_scope<T>(&mut self, scope: Scope, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(scope);
        let result = work(self);
        self.scopes.pop();
        result
    }

    /// The meaning of a name that is not global.
    pub(super) fn local(&mut self, name: Name) -> Option<ValueId> {
        if let Some(&(_, variable)) = self.operator_variables.iter().find(|&&(bound, _)| bound == name.symbol) {
            self.mention_variable(Namespace::Operators, name, variable);
            return Some(variable);
        }
        (0..self.scopes.len()).rev().find_map(|index| {
            let scope = &self.scopes[index];
            let (owner, local) = (scope.owner, scope.locals.get(&name.symbol).copied());
            local.inspect(|&value| self.mention_variable(Namespace::Scope(index + 1), name, value));
            local.or_else(|| self.member(owner?, name))
        })
    }

    fn member(&mut self, owner: RecordId, Name { symbol: name, span }: Name) -> Option<ValueId> {
        let record = &mut self.store[owner];
        let (variable, ty, entity) = if let Some(field) = record.field(name) {
            (name, field.ty, Entity::Field(owner, name))
        } else {
            let template = record.template.as_mut()?;
            match template.parameters.iter_mut().find(|parameter| parameter.name == name) {
                Some(parameter) => {
                    parameter.used = true;
                    (parameter.variable, parameter.ty, Entity::Parameter(owner, name))
                }
                None if name == self.name_keyword => {
                    let variable = template.name_variable;
                    return Some(self.variable(variable, TypeId::STRING));
                }
                None => return None,
            }
        };
        self.mention(span, entity);
        Some(self.variable(variable, ty))
    }

    pub(super) fn lookup(&mut self, name: Name) -> Eval<ValueId> {
        if let Some(value) = self.local(name) {
            return Ok(value);
        }
        if let Some(&value) = self.globals.get(&name.symbol) {
            self.mention_global(name, value);
            return Ok(value);
        }
        if let Some(def) = self.current.filter(|&def| self.multiclass.is_none() && self.store[def].template.is_none())
            && self.kind(self.store[def].name) == Kind::String(name.symbol)
        {
            self.mention(name.span, Entity::Record(def));
            // A def may refer to itself. The cast waits until the def is complete.
            let ty = self.store.record_type(&self.store[def].parents.clone());
            self.at = name.span;
            return self.make(Kind::Operation(Op::Cast), ty, &[self.store[def].name]);
        }
        Err(self.unknown("name", name, Self::visible_names))
    }

    fn visible_names(&mut self) -> Vec<Symbol> {
        let mut visible: Vec<Symbol> = self.globals.keys().copied().collect();
        visible.extend(self.operator_variables.iter().map(|&(name, _)| name));
        for scope in &self.scopes {
            visible.extend(scope.locals.keys());
            if let Some(owner) = scope.owner.map(|owner| &self.store[owner]) {
                visible.extend(owner.fields.iter().map(|field| field.name));
                visible.extend(owner.parameters().iter().map(|parameter| parameter.name));
            }
        }
        visible
    }

    fn type_names(&mut self) -> Vec<Symbol> {
        let built_in = ["bit", "int", "string", "code", "dag"].map(|word| self.store.symbols.intern(word));
        self.store.classes.keys().chain(self.type_aliases.keys()).copied().chain(built_in).collect()
    }

    #[cold]
    fn unknown(&mut self, what: &str, name: Name, candidates: fn(&mut Self) -> Vec<Symbol>) -> Reported {
        if self.poisoned.contains(&name.symbol) || self.errors >= ERRORS {
            return Reported;
        }
        let text = self.text(name.symbol).to_owned();
        let diagnostic = self.error(name.span, format!("unknown {what} `{text}`"));
        let diagnostic = if let Some(advice) = self.advice_on_habit(&text) {
            diagnostic.help(advice)
        } else if self.store.classes.contains_key(&name.symbol) && what == "name" {
            diagnostic.help(format!("`{text}` is a class; `{text}<>` makes a record of it"))
        } else if self.store.classes.contains_key(&name.symbol) {
            diagnostic.help(format!("`{text}` is a class; use it with `def`"))
        } else if self.multiclasses.contains_key(&name.symbol) {
            diagnostic.help(format!("`{text}` is a multiclass; use it with `defm`"))
        } else {
            diagnostic.suggest(&text, candidates(self).into_iter().map(|candidate| self.text(candidate)))
        };
        self.report(diagnostic)
    }

    pub(super) fn advice_on_habit(&self, name: &str) -> Option<&'static str> {
        habits::advice(name).filter(|_| self.store.classes.keys().any(|&class| self.text(class) == habits::RULES_CLASS))
    }

    pub(super) fn class(&mut self, name: Name) -> Eval<RecordId> {
        let class = self.store.classes.get(&name.symbol).copied();
        match class.inspect(|&class| self.mention(name.span, Entity::Record(class))) {
            Some(class) if !self.poisoned.contains(&name.symbol) => Ok(class),
            _ => Err(self.unknown("class", name, |this| this.store.classes.keys().copied().collect())),
        }
    }

    pub(super) fn unknown_multiclass(&mut self, name: Name) -> Reported {
        self.unknown("multiclass", name, |this| this.multiclasses.keys().copied().collect())
    }

    pub(super) fn type_named(&mut self, name: &TypeName) -> Eval<TypeId> {
        Ok(match name.kind {
            TypeKind::Bit => TypeId::BIT,
            TypeKind::Int => TypeId::INT,
            TypeKind::String | TypeKind::Code => TypeId::STRING,
            TypeKind::Dag => TypeId::DAG,
            TypeKind::Bits(width) => {
                let Ok(width) = usize::try_from(width) else {
                    return self.fail(name.span, "the number of bits cannot be negative");
                };
                self.at = name.span;
                self.within(BITS_WIDTH, width)?;
                self.store.types.bits(width)
            }
            TypeKind::List(element) => {
                let element = self.type_named(element)?;
                self.list_type(element)?
            }
            TypeKind::Named(symbol) => match (self.type_aliases.get(&symbol), self.store.classes.get(&symbol)) {
                (Some(&ty), _) => {
                    self.mention_declared(Namespace::Types, Name { symbol, span: name.span }, |at| {
                        Entity::Type(at, ty)
                    });
                    ty
                }
                (_, Some(&class)) => {
                    self.mention(name.span, Entity::Record(class));
                    self.store[class].template().ty
                }
                _ => return Err(self.unknown("type", Name { symbol, span: name.span }, Self::type_names)),
            },
        })
    }

    pub(super) fn already_defined(&mut self, name: Name, first: Option<RecordId>) -> Reported {
        let mut diagnostic = self.error(name.span, format!("`{}` is already defined", self.text(name.symbol)));
        if let Some(first) = first {
            diagnostic = diagnostic.label(self.store[first].location, "first defined here");
        }
        self.report(diagnostic)
    }

    pub(super) fn require_new_global(&mut self, name: Name) -> Eval {
        match self.globals.contains_key(&name.symbol) {
            true => Err(self.already_defined(name, self.store.defs.get(&name.symbol).copied())),
            false => Ok(()),
        }
    }

    pub(super) fn is_current_field(&self, name: Symbol) -> bool {
        self.current.is_some_and(|record| self.store[record].field(name).is_some())
    }

    pub(super) fn is_innermost_local(&self, name: Symbol) -> bool {
        self.scopes.last().is_some_and(|scope| scope.locals.contains_key(&name))
    }

    pub(super) fn defvar(&mut self, name: Name, value: &Expr) -> Eval {
        if self.is_innermost_local(name.symbol) || self.is_current_field(name.symbol) {
            return Err(self.already_defined(name, None));
        }
        if self.scopes.is_empty() {
            self.require_new_global(name)?;
        }
        let value = self.value(value, None).inspect_err(|_| _ = self.poisoned.insert(name.symbol))?;
        self.declare_variable(Namespace::Scope(self.scopes.len()), name, value);
        self.scopes.last_mut().map_or(&mut self.globals, |scope| &mut scope.locals).insert(name.symbol, value);
        Ok(())
    }

    pub(super) fn deftype(&mut self, name: Name, ty: &TypeName) -> Eval {
        let class = self.store.classes.get(&name.symbol).copied();
        if class.is_some() || self.type_aliases.contains_key(&name.symbol) {
            return Err(self.already_defined(name, class));
        }
        let aliased = self.type_named(ty).inspect_err(|_| _ = self.poisoned.insert(name.symbol))?;
        if self.store.types.classes(aliased).is_some() {
            return self.fail(ty.span, "`deftype` cannot name a class");
        }
        self.declare(Namespace::Types, name, Entity::Type(name.span, aliased));
        self.type_aliases.insert(name.symbol, aliased);
        Ok(())
    }

    /// `Class:name` or `Multiclass::name`.
    pub(super) fn qualify(&mut self, owner: Symbol, kind: RecordKind, name: Symbol) -> Eval<Symbol> {
        let separator = if kind == RecordKind::Multiclass { "::" } else { ":" };
        self.compose(|store, out| out.extend([&store.symbols[owner], separator, &store.symbols[name]]))
    }
}
