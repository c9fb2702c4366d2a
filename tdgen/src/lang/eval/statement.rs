//! Statements, and the blocks that enclose them.

use super::expand::{Entry, Loop};
use super::members::MemberIndex;
use super::scope::Scope;
use super::{Eval, Evaluator};
use crate::lang::index::{Entity, Namespace};
use crate::lang::limits::MEMBERS;
use crate::lang::source::Span;
use crate::lang::store::{RecordData, RecordId, RecordKind, Template, Type, TypeId, ValueId};
use crate::lang::symbol::Symbol;
use crate::lang::syntax::Op;
use crate::lang::syntax::ast::{
    Binding, Block, Body, ClassUse, Declaration, Expr, ExprKind, Name, Statement, TypeName,
};

pub struct Let {
    pub name: Name,
    /// Empty when the whole field is set.
    pub bits: Vec<usize>,
    pub value: ValueId,
    pub span: Span,
}

pub struct Defset {
    pub name: Name,
    pub element_type: TypeId,
    pub elements: Vec<ValueId>,
}

/// What to do when a block closes. Each also forgets the scopes and `let`s that were added since it opened.
pub struct OpenBlock {
    kind: BlockKind,
    outer_scopes: usize,
    outer_lets: usize,
}

#[derive(Clone, Copy)]
enum BlockKind {
    Let,
    Foreach { span: Span, variable: Symbol, list: ValueId },
    If { span: Span, condition: ValueId, in_else: bool },
    Defset,
    Multiclass { name: Symbol, record: RecordId, errors_before: usize },
}

impl Evaluator {
    pub fn statement(&mut self, statement: &Statement) {
        if self.halted {
            return;
        }
        if self.skipped_blocks > 0 {
            return self.skip(statement);
        }
        // A failure is already reported, and the next statement may well succeed.
        let _ = match *statement {
            Statement::Def { keyword, name, ref body } => self.def(keyword, name, body),
            Statement::Class { name, parameters, ref body } => self.class_definition(name, parameters, body),
            Statement::Defm { name, parents } => self.defm(name, parents),
            Statement::Deftype { name, ty } => self.deftype(name, ty),
            Statement::Defvar(name, value) => self.defvar(name, value),
            Statement::Check(ref check) => self.check(check).and_then(|check| self.add_entry(Entry::Check(check))),
            Statement::Open(ref block) => self.open(block),
            Statement::Else => self.begin_else(),
            Statement::Close => self.close(),
        };
    }

    fn skip(&mut self, statement: &Statement) {
        match *statement {
            Statement::Open(_) => self.skipped_blocks += 1,
            Statement::Close => self.skipped_blocks -= 1,
            Statement::Def { name: Some(&Expr { kind: ExprKind::Name(symbol), .. }), .. }
            | Statement::Class { name: Name { symbol, .. }, .. } => _ = self.poisoned.insert(symbol),
            _ => {}
        }
    }

    fn def(&mut self, keyword: Span, written_name: Option<&Expr>, body: &Body) -> Eval {
        let data = match (self.object_name(written_name)?, written_name) {
            (Some(name), Some(expr)) if self.ty(name) != TypeId::STRING => {
                return Err(self.mismatch(expr.span, "a string for the name", name));
            }
            (Some(name), Some(expr)) => {
                let span = if starts_with_name(expr) { expr.span } else { keyword.to(expr.span) };
                RecordData::new(RecordKind::Def, name, span.location())
            }
            _ => RecordData::new(RecordKind::AnonymousDef, self.anonymous_name()?, keyword.location()),
        };
        let name = self.store.values.symbol(data.name);
        let record = self.add_record(data)?;
        self.mention(self.store[record].location.span, Entity::Record(record));
        self.in_record(record, |this| this.fill(record, body)).inspect_err(|_| self.poisoned.extend(name))?;
        self.add_entry(Entry::Def(record))
    }

    fn new_template(&mut self, kind: RecordKind, name: Name) -> Eval<RecordId> {
        let data = RecordData::new(kind, self.string(name.symbol), name.span.location());
        let record = self.add_record(data)?;
        let name_variable = self.qualify(name.symbol, kind, self.name_keyword)?;
        let ty = self.store.types.intern(Type::Record(Box::new([record])));
        let template = Template { parameters: Vec::new(), name_variable, ancestors: Vec::new(), ty };
        self.store[record].template = Some(Box::new(template));
        Ok(record)
    }

    fn class_definition(&mut self, name: Name, parameters: &[Declaration], body: &Body) -> Eval {
        let is_only_declared =
            |class: &RecordData| class.fields.is_empty() && class.parents.is_empty() && class.parameters().is_empty();
        let declared = self.store.classes.get(&name.symbol).copied();
        let class = match declared {
            Some(class) if is_only_declared(&self.store[class]) => class,
            None if !self.type_aliases.contains_key(&name.symbol) => self.new_template(RecordKind::Class, name)?,
            first => return Err(self.already_defined(name, first)),
        };
        self.store[class].location = name.span.location();
        self.mention(name.span, Entity::Record(class));
        self.store.classes.insert(name.symbol, class);
        let result = self.in_record(class, |this| {
            parameters.iter().try_for_each(|parameter| this.declare_parameter(class, name, parameter))?;
            this.in_record(class, |this| this.fill(class, body))
        });
        result.inspect_err(|_| _ = self.poisoned.insert(name.symbol))?;
        self.warn_of_unused_parameters(class);
        if declared.is_some() && !self.store[class].parents.is_empty() { self.update_subclasses(class) } else { Ok(()) }
    }

    /// Classes that derived from `class` while it was only declared now gain its superclasses.
    fn update_subclasses(&mut self, class: RecordId) -> Eval {
        self.count_steps(self.store.classes.len())?;
        self.members = MemberIndex::default();
        let lineage = [&self.store[class].template().ancestors[..], &[class]].concat();
        let classes = self.store.classes.values().copied();
        for subclass in classes.filter(|&other| self.store.derives_from(other, class)).collect::<Vec<_>>() {
            let old = &self.store[subclass].template().ancestors;
            let pieces: Vec<_> =
                old.iter().map(|id| if *id == class { &lineage[..] } else { std::slice::from_ref(id) }).collect();
            let ancestors = pieces.concat();
            self.within(MEMBERS, ancestors.len())?;
            self.store[subclass].template_mut().ancestors = ancestors;
        }
        Ok(())
    }

    fn open(&mut self, block: &Block) -> Eval {
        let (outer_scopes, outer_lets) = (self.scopes.len(), self.lets.len());
        let kind = match *block {
            Block::Let { bindings, braced } => self.open_let(bindings, braced),
            Block::Foreach { variable, ranges, braced_ranges } => self.loop_list(ranges, braced_ranges).map(|list| {
                let ty = self.store.types.element(self.ty(list)).expect("a loop runs over a list");
                let (mut scope, value) = (Scope::default(), self.variable(variable.symbol, ty));
                scope.locals.insert(variable.symbol, value);
                self.scopes.push(scope);
                self.declare_variable(Namespace::Scope(self.scopes.len()), variable, value);
                self.begin_loop_body();
                BlockKind::Foreach { span: variable.span, variable: variable.symbol, list }
            }),
            Block::If(expr) => self.value(expr, None).map(|condition| {
                self.begin_loop_body();
                BlockKind::If { span: expr.span, condition, in_else: false }
            }),
            Block::Defset { ty, name } => {
                self.open_defset(ty, name).inspect_err(|_| _ = self.poisoned.insert(name.symbol))
            }
            Block::Multiclass { name, parameters, parents } => {
                self.open_multiclass(name, parameters, parents).inspect_err(|_| _ = self.poisoned.insert(name.symbol))
            }
        };
        match kind {
            Ok(kind) => self.blocks.push(OpenBlock { kind, outer_scopes, outer_lets }),
            Err(_) => {
                self.scopes.truncate(outer_scopes);
                self.lets.truncate(outer_lets);
                self.skipped_blocks = 1;
            }
        }
        kind.map(drop)
    }

    fn begin_loop_body(&mut self) {
        self.scopes.push(Scope::default());
        self.collected.push(Vec::new());
    }

    fn open_let(&mut self, bindings: &[Binding], braced: bool) -> Eval<BlockKind> {
        for binding in bindings {
            let bits = self.bit_indices(binding.bits)?;
            let value = self.value(binding.value, None)?;
            self.lets.push(Let { name: binding.name, bits, value, span: binding.value.span });
        }
        self.scopes.extend(braced.then(Scope::default));
        Ok(BlockKind::Let)
    }

    fn open_defset(&mut self, written: &TypeName, name: Name) -> Eval<BlockKind> {
        let ty = self.type_named(written)?;
        let Some(element_type) = self.store.types.element(ty) else {
            return self.fail(written.span, "a defset must have a list type");
        };
        self.require_new_global(name)?;
        self.defsets.push(Defset { name, element_type, elements: Vec::new() });
        Ok(BlockKind::Defset)
    }

    fn open_multiclass(&mut self, name: Name, parameters: &[Declaration], parents: &[ClassUse]) -> Eval<BlockKind> {
        if let Some(&(first, _)) = self.multiclasses.get(&name.symbol) {
            return Err(self.already_defined(name, Some(first)));
        }
        let record = self.new_template(RecordKind::Multiclass, name)?;
        self.mention(name.span, Entity::Record(record));
        self.scopes.push(Scope::of(Some(record)));
        parameters.iter().try_for_each(|parameter| self.declare_parameter(record, name, parameter))?;
        let own_name = self.multiclass_name(record);
        let mut inherited = Vec::new();
        for parent in parents {
            inherited.extend(self.use_multiclass(parent, own_name, false)?);
        }
        self.collected.push(inherited);
        self.multiclass = Some(record);
        Ok(BlockKind::Multiclass { name: name.symbol, record, errors_before: self.errors })
    }

    fn begin_else(&mut self) -> Eval {
        let Some(&OpenBlock { kind: BlockKind::If { span, condition, .. }, outer_scopes, outer_lets }) =
            self.blocks.last()
        else {
            unreachable!("the parser yields `else` only in an `if`")
        };
        let result = self.close();
        self.blocks.push(OpenBlock {
            kind: BlockKind::If { span, condition, in_else: true },
            outer_scopes,
            outer_lets,
        });
        self.begin_loop_body();
        result
    }

    fn close(&mut self) -> Eval {
        let block = self.blocks.pop().expect("the parser balances blocks");
        self.scopes.truncate(block.outer_scopes);
        self.lets.truncate(block.outer_lets);
        match block.kind {
            BlockKind::Let => Ok(()),
            BlockKind::Foreach { span, variable, list } => {
                let body = self.collected.pop().unwrap_or_default();
                self.add_entry(Entry::Loop(Loop { span, variable: Some(variable), list, body }))
            }
            BlockKind::If { span, condition, in_else } => {
                let body = self.collected.pop().unwrap_or_default();
                let ty = self.list_type(TypeId::BIT)?;
                let (once, never) = (self.list(ty, &[ValueId::bit(true)])?, self.list(ty, &[])?);
                let operands = if in_else { [condition, never, once] } else { [condition, once, never] };
                let list = self.apply_at(span, Op::If, ty, &operands)?;
                self.add_entry(Entry::Loop(Loop { span, variable: None, list, body }))
            }
            BlockKind::Defset => {
                let Defset { name, element_type, elements } = self.defsets.pop().expect("it was opened");
                self.require_new_global(name)?;
                let list = self.list_type(element_type).and_then(|ty| self.list(ty, &elements))?;
                self.declare_variable(Namespace::Scope(0), name, list);
                self.globals.insert(name.symbol, list);
                Ok(())
            }
            BlockKind::Multiclass { name, record, errors_before } => {
                self.multiclass = None;
                self.multiclasses.insert(name, (record, self.collected.pop().unwrap_or_default().into()));
                match self.errors == errors_before {
                    true => self.warn_of_unused_parameters(record),
                    false => _ = self.poisoned.insert(name),
                }
                Ok(())
            }
        }
    }
}

fn starts_with_name(expr: &Expr) -> bool {
    matches!(expr.leftmost().kind, ExprKind::Name(_) | ExprKind::Instance(_))
}
