//! A machine that runs actions on types alone, noting the queries that they ask.

use tdgen_rules::{Kind, Machine, Pattern, Properties, Query, Role, Tables, Type};

use super::size::Size;
use crate::diagnostic::nearest;
use crate::model::Target;

/// All that is known of a value.
#[derive(Clone, Copy, PartialEq)]
pub struct Abstract {
    pub ty: Type,
    pub is_constant: bool,
    /// A constant with bounds, which a template may have taken into account without printing it.
    pub(super) chooses_form: bool,
    pub(super) size: Size,
    /// For a tuple, its place in `Typer::tuples`.
    tuple: Option<usize>,
}

impl Abstract {
    pub fn of(ty: Type) -> Abstract {
        Abstract { ty, is_constant: false, chooses_form: false, size: Size::UNBOUNDED, tuple: None }
    }

    pub fn constant(ty: Type) -> Abstract {
        Abstract { is_constant: true, size: Size::CONSTANT, ..Abstract::of(ty) }
    }

    pub(super) fn immediate(ty: Type, least: i64, most: i64) -> Abstract {
        Abstract { chooses_form: (least, most) != (i64::MIN, i64::MAX), ..Abstract::constant(ty) }
    }

    pub(super) fn with_type(self, ty: Type) -> Abstract {
        Abstract { ty, ..self }
    }
}

pub struct Typer<'t> {
    target: &'t Target,
    tables: &'t Tables<'t>,
    /// The types in each different tuple.
    tuples: Vec<Vec<Type>>,
    /// Each query that was asked, and how often.
    pub steps: Vec<(Query, usize)>,
    pub calls_routine: bool,
    pub problem: Option<String>,
    /// Whether to take operations on small constants as folded, so that they are not steps.
    pub folds: bool,
    /// If it folds, each step with its operands and its size, in the order in which they were asked.
    pub(super) built: Vec<(Query, Vec<Abstract>, Size)>,
    /// An operand that the template never prints.
    pub(super) unprinted: Option<usize>,
    /// The constants, parts and operations that it has made, folded or not.
    pub work: usize,
    /// A processor and a version, by index. Without them, no optional instruction is taken to exist.
    pub machine: Option<(usize, usize)>,
}

impl<'t> Typer<'t> {
    pub fn new(target: &'t Target, tables: &'t Tables<'t>) -> Self {
        Typer {
            target,
            tables,
            tuples: Vec::new(),
            steps: Vec::new(),
            calls_routine: false,
            problem: None,
            folds: false,
            built: Vec::new(),
            unprinted: None,
            work: 1,
            machine: None,
        }
    }

    pub fn note(&mut self, problem: String) {
        self.problem.get_or_insert(problem);
    }

    pub fn operand_types(&self, query: Query) -> impl Iterator<Item = Type> {
        self.tables.operands(query.op).iter().map(move |slot| self.evaluate(slot.ty, query.types))
    }

    pub fn results_of(&self, query: Query) -> Vec<Type> {
        self.result_types(query).to_vec()
    }

    pub fn check_results(&mut self, value: Abstract, wanted: &[Type]) {
        let wanted = self.value_of(wanted);
        if (value.ty, value.tuple) != (wanted.ty, wanted.tuple) {
            let show = |value: Abstract| match value.tuple {
                Some(tuple) => format!("{:?}", self.tuples[tuple]).replace('[', "(").replace(']', ")"),
                None => format!("{:?}", value.ty),
            };
            self.note(format!("it gives {}, where {} is needed", show(value), show(wanted)));
        }
    }

    /// What an operation with these results gives.
    fn value_of(&mut self, types: &[Type]) -> Abstract {
        if types.len() < 2 {
            return Abstract::of(types.first().copied().unwrap_or(Type::VOID));
        }
        let tuple = self.tuples.iter().position(|known| known == types).unwrap_or_else(|| {
            self.tuples.push(types.to_vec());
            self.tuples.len() - 1
        });
        Abstract { tuple: Some(tuple), ..Abstract::of(Type::TUPLE) }
    }

    fn constant_of(&mut self, ty: Type, kinds: &[Kind], what: &str) -> Abstract {
        self.work += 1;
        match ty {
            Type::VOID => self.ill_typed(format!("nothing gives the type of {what}; write it as `(type value)`")),
            _ if !kinds.contains(&ty.kind()) => self.ill_typed(format!("{what} cannot be a {ty:?}")),
            _ => Abstract::constant(ty),
        }
    }

    fn spelling(&self, ty: Type) -> String {
        match self.target.universe.spellings.iter().find(|(named, _)| *named == ty) {
            Some((_, spelling)) => spelling.clone(),
            None if ty.is_pointer() && ty.space() == 0 => "ptr".into(),
            None => format!("{ty:?}"),
        }
    }
}

impl<'t> Machine<'t> for Typer<'t> {
    type Value = Abstract;
    type Region = Type;

    fn tables(&self) -> &'t Tables<'t> {
        self.tables
    }

    fn pointer_in(&self, space: u32) -> Type {
        Type::pointer(space, 64)
    }

    fn type_of(&self, value: Abstract) -> Type {
        value.ty
    }

    fn known(&self, _: Abstract) -> Option<u64> {
        None
    }

    fn has_instruction(&self, query: Query) -> bool {
        self.machine.is_some_and(|(processor, version)| {
            self.tables
                .lowering(query, |features| self.tables.versions(features, processor) >> version & 1 != 0)
                .is_some()
        })
    }

    fn ill_typed(&mut self, problem: String) -> Abstract {
        self.note(problem);
        Abstract::of(Type::VOID)
    }

    fn int(&mut self, ty: Type, _: i64) -> Abstract {
        self.constant_of(ty, &[Kind::Int, Kind::Pointer], "an integer")
    }

    fn real(&mut self, ty: Type, _: f64) -> Abstract {
        self.constant_of(ty, &[Kind::Float], "a real number")
    }

    fn undef(&mut self, ty: Type) -> Abstract {
        Abstract::of(ty)
    }

    fn freeze(&mut self, value: Abstract) -> Abstract {
        match value {
            Abstract { tuple: Some(_), .. } => self.ill_typed("`freeze` takes only one result".into()),
            Abstract { is_constant: true, .. } => value,
            _ => {
                let size = value.size.plus(Size::FREEZE);
                if let Some(op) = self.target.freeze.filter(|_| self.folds) {
                    let query = Query { op, types: [value.ty, Type::VOID], traits: Default::default() };
                    self.built.push((query, vec![value], size));
                }
                Abstract { size, ..value }
            }
        }
    }

    fn apply(&mut self, query: Query, operands: &[Abstract]) -> Abstract {
        self.work += 1;
        if !self.tables.accepts(query.op, query.types)
            || !self.operand_types(query).eq(operands.iter().map(|value| value.ty))
        {
            let types: Vec<Type> = operands.iter().map(|value| value.ty).collect();
            let query = self.target.describe_query(Query { traits: Default::default(), ..query });
            return self.ill_typed(format!("there is no {query} with operands {types:?}"));
        }
        let is_small_constant =
            |value: &Abstract| value.is_constant && value.ty.element_bits() <= Pattern::IMMEDIATE_BITS;
        let operation = self.tables.operation(query.op);
        let has_effect =
            operation.properties.has(Properties::OBSERVABLE) || operation.properties.has(Properties::READS);
        let is_constant =
            self.folds && !has_effect && operands.iter().all(is_small_constant) || operation.role == Role::Folded;
        let is_decided = self.folds
            && query.op == self.tables.builtins.select
            && operands.first().is_some_and(|condition| condition.is_constant);
        let sizes = operands.iter().map(|operand| operand.size);
        let size = match (is_constant, is_decided) {
            (true, _) => Size::CONSTANT,
            (_, true) => sizes.fold(Size::CONSTANT, Size::or),
            _ => sizes.fold(Size::of_operation(operands.len()), Size::plus),
        };
        if !is_constant && !is_decided {
            if self.folds {
                self.built.push((query, operands.to_vec(), size));
            }
            match self.steps.iter_mut().find(|(step, _)| *step == query) {
                Some((_, count)) => *count += 1,
                None => self.steps.push((query, 1)),
            }
        }
        Abstract { is_constant, size, ..self.value_of(&self.result_types(query)) }
    }

    fn call(&mut self, routine: &'t str, result: Type, arguments: &[Abstract]) -> Abstract {
        self.calls_routine = true;
        let routines = self.target.routines.iter().flat_map(|file| &file.routines);
        let types: Vec<String> =
            [result].into_iter().chain(arguments.iter().map(|value| value.ty)).map(|ty| self.spelling(ty)).collect();
        let show = |types: &[String]| format!("{} ({})", types[0], types[1..].join(", "));
        match routines.clone().find(|defined| defined.name == routine) {
            Some(defined) if defined.types != types => {
                self.note(format!("`{routine}` is {}, not {}", show(&defined.types), show(&types)))
            }
            None if routine.starts_with(tdgen_rules::ROUTINE_PREFIX) => {
                let nearest = nearest(routine, routines.map(|defined| defined.name.as_str()));
                let hint = nearest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
                self.note(format!("no routine file defines `{routine}`{hint}"))
            }
            _ => {}
        }
        Abstract::of(result)
    }

    fn temporary(&mut self, _: Type) -> Abstract {
        Abstract::of(self.pointer_in(0))
    }

    fn compose(&mut self, ty: Type, parts: &[Abstract]) -> Abstract {
        match ty {
            Type::TUPLE => self.value_of(&parts.iter().map(|part| part.ty).collect::<Vec<_>>()),
            _ => Abstract::of(ty),
        }
    }

    fn part(&mut self, _: Abstract, _: usize, ty: Type) -> Abstract {
        self.work += 1;
        Abstract::of(ty)
    }

    fn result(&mut self, tuple: Abstract, index: usize) -> Abstract {
        match tuple.tuple.and_then(|tuple| self.tuples[tuple].get(index)) {
            Some(&ty) => Abstract::of(ty),
            None if tuple.tuple.is_some() => self.ill_typed(format!("there is no result {index}, counting from 0")),
            None => self.ill_typed(format!("a {:?} does not have several results", tuple.ty)),
        }
    }

    fn begin_if(&mut self, _: Abstract) -> Type {
        Type::VOID
    }

    fn begin_else(&mut self, _: &mut Type) {}

    fn end_if(&mut self, _: Type, [then, _]: [Abstract; 2]) -> Abstract {
        match then.ty {
            Type::TUPLE => self.ill_typed("`when` gives only one result".into()),
            ty => Abstract::of(ty),
        }
    }

    fn begin_loop(&mut self, first: Abstract) -> (Type, Abstract) {
        (first.ty, Abstract::of(first.ty))
    }

    fn end_loop(&mut self, carried: Type, next: Abstract, again: Abstract) {
        let step = self.value_of(&[next.ty, again.ty]);
        self.check_results(step, &[carried, Type::I1]);
    }
}
