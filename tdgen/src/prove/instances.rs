//! The types and flags at which a rule is proved.

use rustc_hash::FxHashSet;
use tdgen_rules::{
    Action, FeatureId, Kind, Op, Pattern, Query, Rule, RuleId, SetId, Shape, Slot, Tables, TestId, Traits, Type,
};

use crate::check::has_variable;
use crate::model::Target;

/// Wider types are used only for a rule that matches nothing narrower.
const WIDEST: u32 = 128;
const WIDEST_AT_ALL: u32 = 2048;
/// Each inner operation multiplies the ways to type a pattern.
pub const MOST_INSTANCES: usize = 20_000;

/// A rule's pattern, with types and flags.
#[derive(Clone)]
pub struct Instance {
    pub root: Query,
    /// The inner operations, in prefix order.
    pub inner: Vec<Query>,
    /// The flags of the root that it may have or lack.
    pub open_flags: Traits,
}

impl Instance {
    pub fn queries(&self) -> impl Iterator<Item = &Query> {
        [&self.root].into_iter().chain(&self.inner)
    }

    pub fn types(&self) -> impl Iterator<Item = Type> {
        self.queries().flat_map(|query| query.types).filter(|&ty| ty != Type::VOID)
    }

    /// The same with integers of `from` bits made narrower, whether or not the rule matches those.
    pub fn narrowed(&self, from: u32, to: u32) -> Instance {
        let narrow = |ty| if ty == Type::int(from) { Type::int(to) } else { ty };
        let query = |query: &Query| Query { types: query.types.map(narrow), ..*query };
        Instance { root: query(&self.root), inner: self.inner.iter().map(query).collect(), ..*self }
    }
}

pub struct Instantiator<'t> {
    target: &'t Target,
    tables: &'t Tables<'t>,
    named: FxHashSet<Type>,
    usual_types: Vec<Type>,
    all_types: Vec<Type>,
}

impl<'t> Instantiator<'t> {
    pub fn new(target: &'t Target, tables: &'t Tables<'t>) -> Self {
        let universe = &target.universe;
        let mut all_types: Vec<Type> =
            universe.ends_of_classes().filter(|&ty| tables.shape(ty) != Shape::Unknown).collect();
        all_types.sort_by_key(|&ty| (ty.element_bits(), ty.lanes(), ty));
        // Actions treat all lanes of one shape alike, so the elements with names stand for the others.
        let named: FxHashSet<Type> = universe.named_types.iter().map(|&(_, ty)| ty).collect();
        let is_usual = |ty: &Type| ty.bits() <= WIDEST && (!ty.is_vector() || named.contains(&ty.element()));
        let usual_types = all_types.iter().copied().filter(is_usual).collect();
        Instantiator { target, tables, named, usual_types, all_types }
    }

    /// A record with many operations may be hidden for some, or name types that they do not have.
    pub fn can_apply(&self, op: Op, id: RuleId) -> bool {
        let domain = self.domain(op, self.tables.rules[id.index()].types, &self.all_types, Type::VOID);
        domain.into_iter().any(|types| !self.is_hidden(op, id, types))
    }

    /// From the narrowest up. There are more than `MOST_INSTANCES` only if some are missing.
    pub fn instances(&self, op: Op, id: RuleId) -> Vec<Instance> {
        let mut typings = self.typings(op, id, &self.usual_types);
        let size = |instance: &Instance| {
            (instance.types().map(Type::element_bits).max(), instance.types().map(Type::bits).sum::<u32>())
        };
        if typings.is_empty() {
            let wide = self.typings(op, id, &self.all_types).into_iter();
            typings.extend(wide.filter(|typing| typing.types().all(|ty| ty.bits() <= WIDEST_AT_ALL)).min_by_key(size));
        }
        typings.sort_by_cached_key(size);
        typings.into_iter().flat_map(|typing| self.with_flags(&self.tables.rules[id.index()], typing)).collect()
    }

    fn slot_types(&self, slots: &[Slot], types: [Type; 2]) -> Vec<Type> {
        slots.iter().map(|slot| self.tables.evaluate(slot.ty, types, &|space| Type::pointer(space, 64))).collect()
    }

    fn typings(&self, op: Op, id: RuleId, among: &[Type]) -> Vec<Instance> {
        let (rule, mut typings) = (&self.tables.rules[id.index()], Vec::new());
        for types in
            self.domain(op, rule.types, among, Type::VOID).into_iter().filter(|&types| !self.is_hidden(op, id, types))
        {
            let root = Query { op, types, traits: self.required(rule.test) };
            let instance = Instance { root, inner: Vec::new(), open_flags: Traits::NONE };
            let (pattern, operands) = (&self.tables.patterns[rule.pattern.range()], self.tables.operands(op));
            self.type_pattern(pattern, &self.slot_types(operands, types), (instance, Vec::new()), among, &mut typings);
        }
        typings
    }

    /// `needed` is a type that may not be left out.
    fn domain(&self, op: Op, sets: [SetId; 2], among: &[Type], needed: Type) -> Vec<[Type; 2]> {
        let tables = self.tables;
        let [first, second] = [0, 1].map(|variable| {
            let fits = |&ty: &Type| {
                tables.holds(sets[variable], ty) && tables.holds(tables.signature(op).domain[variable], ty)
            };
            match has_variable(tables, op, variable) {
                true => among.iter().copied().filter(fits).collect(),
                false => vec![Type::VOID],
            }
        });
        let [first, second] = match second.len() {
            1 => [first, second],
            _ => [self.ends(op, 0, first, needed), self.ends(op, 1, second, needed)],
        };
        let pairs = first.iter().flat_map(|&t| second.iter().map(move |&u| [t, u]));
        pairs.filter(|&types| tables.accepts(op, types)).collect()
    }

    /// Two variables multiply, so each takes only the named types and the ends of coarser classes: those of the types
    /// that are held alike and that the operation's own rules do not tell apart.
    fn ends(&self, op: Op, variable: usize, types: Vec<Type>, needed: Type) -> Vec<Type> {
        let rules = &self.tables.rules[self.tables.operation(op).lowerings.range()];
        let class = |&ty: &Type| {
            (
                self.tables.parts(ty),
                Vec::from_iter(rules.iter().map(|rule| self.tables.holds(rule.types[variable], ty))),
            )
        };
        let classes: Vec<_> = types.iter().map(class).collect();
        let is_inside = |index: usize| {
            let ty = types[index];
            ty.is_int()
                && ty != needed
                && !self.named.contains(&ty)
                && !self.tables.parts(ty).is_empty()
                && [&classes[..index], &classes[index + 1..]].iter().all(|side| side.contains(&classes[index]))
        };
        (0..types.len()).filter(|&index| !is_inside(index)).map(|index| types[index]).collect()
    }

    /// Whether a lowering of higher rank takes these types on every processor and with any flags.
    fn is_hidden(&self, op: Op, id: RuleId, types: [Type; 2]) -> bool {
        let lowerings = self.tables.operation(op).lowerings.range();
        let covers = |rule: &Rule| {
            (rule.test, rule.features) == (TestId(0), FeatureId(0)) && self.tables.holds_both(rule.types, types)
        };
        lowerings.contains(&id.index()) && self.tables.rules[lowerings.start..id.index()].iter().any(covers)
    }

    fn required(&self, test: TestId) -> Traits {
        Traits(self.tables.tests[test.index()].required)
    }

    /// Adds each way in which the rest of a pattern can match operands of these types. `names` has the types bound so far.
    fn type_pattern(
        &self,
        pattern: &[Pattern],
        operands: &[Type],
        (instance, mut names): (Instance, Vec<Type>),
        among: &[Type],
        typings: &mut Vec<Instance>,
    ) {
        if typings.len() > MOST_INSTANCES {
            return;
        }
        let (Some((&node, pattern)), Some((&ty, operands))) = (pattern.split_first(), operands.split_first()) else {
            return typings.push(instance);
        };
        let tables = self.tables;
        match node {
            Pattern::Bind(set) if tables.holds(set, ty) => names.push(ty),
            Pattern::Immediate(set, ..) if tables.holds(set, ty) && ty.element_bits() <= Pattern::IMMEDIATE_BITS => {
                names.push(ty)
            }
            Pattern::Same(index) if names[index as usize] == ty => {}
            Pattern::Literal(_) if matches!(ty.kind(), Kind::Int | Kind::Pointer) => {}
            Pattern::Real(_) if ty.kind() == Kind::Float => {}
            Pattern::Defined(op, sets, test, _) => {
                // The result's type may be a computed one, which `among` lacks.
                let candidates: Vec<Type> = among.iter().copied().chain((!among.contains(&ty)).then_some(ty)).collect();
                for types in self.domain(op, sets, &candidates, ty) {
                    if self.slot_types(tables.results(op), types) == [ty] {
                        let mut instance = instance.clone();
                        instance.inner.push(Query { op, types, traits: self.required(test) });
                        let operands = [&self.slot_types(tables.operands(op), types), operands].concat();
                        self.type_pattern(pattern, &operands, (instance, names.clone()), among, typings);
                    }
                }
                return;
            }
            _ => return,
        }
        self.type_pattern(pattern, operands, (instance, names), among, typings);
    }

    /// A flag only adds to what the pattern may give, so it matters only if the other side gets it too.
    fn with_flags(&self, rule: &Rule, mut instance: Instance) -> Vec<Instance> {
        let tables = self.tables;
        let inner_tests = tables.patterns[rule.pattern.range()].iter().filter_map(|node| match *node {
            Pattern::Defined(_, _, test, _) => Some(test),
            _ => None,
        });
        let tests = [rule.test].into_iter().chain(inner_tests);
        let optional: Vec<Traits> =
            instance.queries().zip(tests).map(|(&query, test)| self.optional_flags(query, test)).collect();
        let Action::Expand(_) = rule.action else {
            let is_widened = matches!(rule.action, Action::Widen(..));
            instance.open_flags = if is_widened { optional[0] & tables.survive_widening } else { optional[0] };
            instance.root.traits |= instance.open_flags;
            return vec![instance];
        };
        // The flags that an expansion inherits are modes, which all operations of a function share.
        let mut instances = vec![instance];
        for mode in self.target.meanings.flags.iter().map(|meaning| meaning.flag & tables.inherited) {
            for index in 0..if optional.iter().any(|flags| flags.has(mode)) { instances.len() } else { 0 } {
                let mut instance = instances[index].clone();
                let queries = [&mut instance.root].into_iter().chain(&mut instance.inner);
                queries.zip(&optional).for_each(|(query, &flags)| query.traits |= flags & mode);
                instances.push(instance);
            }
        }
        instances
    }

    /// The flags that a test leaves open, and that bear on one of the query's types.
    fn optional_flags(&self, query: Query, test: TestId) -> Traits {
        let (tables, meanings) = (self.tables, &self.target.meanings);
        let types =
            [tables.operands(query.op), tables.results(query.op)].map(|slots| self.slot_types(slots, query.types));
        let is_idle = |set| !types.iter().flatten().any(|ty| tables.holds(set, ty.element()));
        let idle = meanings.flags.iter().filter(|meaning| is_idle(meaning.types)).map(|meaning| meaning.flag.0);
        let choices = tables.dimensions.iter().map(|&(choices, _)| choices);
        let test = tables.tests[test.index()];
        let settled = idle.chain(choices).fold(test.required | test.forbidden, |all, flags| all | flags);
        tables.signature(query.op).traits.without(Traits(settled) | meanings.inexact_flags)
    }
}
