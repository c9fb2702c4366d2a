//! Rules with patterns: combines, fused instructions and intrinsics. They are typed for each way they can match.

use tdgen_rules::{Action, Kind, Machine, Op, Pattern, Query, Role, Rule, RuleId, SetId, Shape, Traits, Type, actions};

use super::region::Region;
use super::size::Size;
use super::typing::{Abstract, Typer};
use super::{Checker, KEEPING, Typed};

/// One way to type a pattern.
#[derive(Clone)]
struct Way {
    names: Vec<Abstract>,
    /// Whether all inner operations are instructions, so that it can match while legalizing.
    is_legal: bool,
}

impl Checker<'_> {
    pub(super) fn explore_optional_rules(&mut self, query: Typed, region: Region) {
        let (tables, operation) = (self.tables, self.tables.operation(query.0));
        for index in operation.combines.range().chain(operation.fusions.range()) {
            let (id, rule) = (RuleId(index as u16), &tables.rules[index]);
            if !tables.holds_both(rule.types, query.1) {
                continue;
            }
            let Some(part) = self.space.intersect(region, self.space.of_rule(rule)) else { continue };
            let is_fusion = matches!(rule.action, Action::Instruction(_));
            if is_fusion && !self.is_built(query) {
                continue;
            }
            let concrete = Query { op: query.0, types: query.1, traits: self.space.witness(part) };
            let typer = Typer::new(self.target, tables);
            let (operands, results): (Vec<Type>, _) =
                (typer.operand_types(concrete).collect(), typer.results_of(concrete));
            let pattern = &tables.patterns[rule.pattern.range()];
            let mut ways = Vec::new();
            let start = Way { names: Vec::new(), is_legal: is_fusion || rule.while_legalizing };
            let can_simplify = self.can_simplify(rule, query);
            match pattern {
                _ if !can_simplify && !start.is_legal => {}
                [] => ways.push(Way { names: operands.iter().copied().map(Abstract::of).collect(), ..start }),
                _ => self.match_all(pattern, &operands, start, can_simplify, &mut ways),
            }
            for mut way in ways {
                if !self.affords(1) {
                    return;
                }
                for (index, name) in way.names.iter_mut().enumerate().filter(|(_, name)| !name.is_constant) {
                    name.size = Size::of_name(index);
                }
                self.used[rule.origin as usize] = true;
                let (typer, size) = self.type_rule(id, concrete, &results, &way.names);
                for edge in self.edges_of_combine(id, query.0, part, &typer, size) {
                    if way.is_legal {
                        self.legalizing.add(query, edge.clone());
                    }
                    if can_simplify {
                        self.simplifying.add(query, edge);
                    }
                }
                // Steps that lead back here are left to `check_cycles`.
                self.path.push((query, region, id));
                let steps = self.steps(typer, id, query, part);
                self.pending.extend(steps);
                self.path.pop();
            }
        }
    }

    /// Whether a rule is tried before legalizing too, where any operation can be an inner one.
    fn can_simplify(&self, rule: &Rule, (_, types): Typed) -> bool {
        let is_register = matches!(self.tables.shape(types[0]), Shape::Register(_));
        matches!(rule.action, Action::Expand(node) if is_register || !actions::needs_parts(self.tables, node))
    }

    /// Also gives the size of what it builds.
    fn type_rule<'a>(&self, id: RuleId, query: Query, results: &[Type], names: &[Abstract]) -> (Typer<'a>, Size)
    where
        Self: 'a,
    {
        let rule = &self.tables.rules[id.index()];
        let (mut typer, mut size) = (Typer::new(self.target, self.tables), Size::UNBOUNDED);
        typer.folds = true;
        if let Some(guard) = rule.guard {
            let verdict = actions::expand(&mut typer, guard, query, &[Type::I1], names);
            if !verdict.is_constant || verdict.ty.element() != Type::I1 {
                typer.note("its `If` must be an i1 that is computed from constants".into());
            }
        }
        match rule.action {
            Action::Expand(node) => {
                let value = actions::expand(&mut typer, node, query, results, names);
                typer.check_results(value, results);
                size = value.size;
            }
            action if self.tables.operation(query.op).role == Role::Intrinsic => {
                typer.check_intrinsic_instruction(action, results, names)
            }
            action => typer.check_instruction(action, results, names),
        }
        (typer, size)
    }

    /// Whether the query can be left standing as an instruction, for a pattern to find.
    fn is_built(&self, (op, types): Typed) -> bool {
        let rules = &self.tables.rules[self.tables.operation(op).lowerings.range()];
        rules.iter().any(|rule| {
            matches!(rule.action, Action::Instruction(_) | Action::Alias) && self.tables.holds_both(rule.types, types)
        })
    }

    /// The first operand of a pattern that can match nothing, given what goes before it.
    pub(super) fn first_misfit(&self, op: Op, rule: &Rule) -> Option<Pattern> {
        let (pattern, typer) = (&self.tables.patterns[rule.pattern.range()], Typer::new(self.target, self.tables));
        let can_match = |prefix: &[Pattern]| {
            self.domain(op, [None; 2]).filter(|&types| self.tables.holds_both(rule.types, types)).any(|types| {
                let operands: Vec<Type> = typer.operand_types(Query { op, types, traits: Traits::NONE }).collect();
                let mut ways = Vec::new();
                self.match_all(prefix, &operands, Way { names: Vec::new(), is_legal: true }, true, &mut ways);
                !ways.is_empty()
            })
        };
        (0..pattern.len()).find(|&last| !can_match(&pattern[..=last])).map(|last| pattern[last])
    }

    /// Adds each way in which `pattern` can match operands of these types. Only legal ones, unless `takes_any`.
    fn match_all(&self, pattern: &[Pattern], operands: &[Type], mut way: Way, takes_any: bool, ways: &mut Vec<Way>) {
        if !self.affords(if pattern.is_empty() { KEEPING } else { 1 } + way.names.len()) {
            return;
        }
        let (Some((&node, pattern)), Some((&ty, operands))) = (pattern.split_first(), operands.split_first()) else {
            return ways.push(way);
        };
        let (tables, names) = (self.tables, &mut way.names);
        match node {
            Pattern::Bind(set) if tables.holds(set, ty) => names.push(Abstract::of(ty)),
            Pattern::Immediate(set, least, most) if tables.holds(set, ty) && has_immediate(ty, least, most) => {
                names.push(Abstract::immediate(ty, least, most))
            }
            Pattern::Same(index) if names[index as usize].ty == ty => {}
            Pattern::Literal(_) if matches!(ty.kind(), Kind::Int | Kind::Pointer) => {}
            Pattern::Real(_) if ty.kind() == Kind::Float => {}
            Pattern::Defined(op, sets, ..) => {
                let (typer, mut given) = (Typer::new(self.target, tables), [None; 2]);
                if let Some(variable) = tables.results(op).first().and_then(|slot| tables.variable(slot)) {
                    given[variable] = Some(ty);
                }
                for types in self.domain(op, given) {
                    let inner = Query { op, types, traits: Traits::NONE };
                    let is_pure = tables.operation(op).properties.is_pure();
                    if !is_pure || !tables.holds_both(sets, types) || typer.result_types(inner)[..] != [ty] {
                        continue;
                    }
                    let is_legal = way.is_legal && self.is_built((op, types));
                    if is_legal || takes_any {
                        let all: Vec<Type> = typer.operand_types(inner).chain(operands.iter().copied()).collect();
                        self.match_all(pattern, &all, Way { is_legal, ..way.clone() }, takes_any, ways);
                    }
                }
                return;
            }
            _ => return,
        }
        self.match_all(pattern, operands, way, takes_any, ways);
    }

    pub(super) fn check_intrinsic(&mut self, op: Op) {
        let (tables, everywhere) = (self.tables, self.space.everywhere(Traits::NONE));
        for index in tables.operation(op).lowerings.range() {
            let (id, rule) = (RuleId(index as u16), &tables.rules[index]);
            let pattern = &tables.patterns[rule.pattern.range()];
            let members: Vec<Vec<Type>> = pattern.iter().map(|&node| self.members(set_of(node))).collect();
            let Some(region) = self.space.intersect(everywhere, self.space.of_rule(rule)) else { continue };
            if members.iter().any(Vec::is_empty) {
                continue;
            }
            self.used[rule.origin as usize] = true;
            // The sets are walked in step, which pairs the types of an overloaded signature.
            for step in 0..members.iter().map(Vec::len).max().unwrap_or(1) {
                if !self.affords(pattern.len()) {
                    return;
                }
                let (mut results, mut names) = (Vec::new(), Vec::new());
                for (node, members) in pattern.iter().zip(&members) {
                    let ty = members[step.min(members.len() - 1)];
                    match node {
                        Pattern::Result(_) => results.push(ty),
                        &Pattern::Immediate(_, least, most) => names.push(Abstract::immediate(ty, least, most)),
                        _ => names.push(Abstract::of(ty)),
                    }
                }
                let types =
                    [results.first().copied(), names.first().map(|name| name.ty)].map(Option::unwrap_or_default);
                let (typer, _) = self.type_rule(id, Query { op, types, traits: Traits::NONE }, &results, &names);
                let steps = self.steps(typer, id, (op, types), region);
                self.pending.extend(steps);
            }
        }
    }

    fn members(&self, set: SetId) -> Vec<Type> {
        let words = self.target.universe.words(set).iter().enumerate().filter(|(_, word)| **word != 0);
        let classes = words
            .flat_map(|(index, word)| (0..64).filter(move |bit| word >> bit & 1 != 0).map(move |bit| index * 64 + bit));
        classes.map(|class| self.target.universe.member(class)).collect()
    }
}

/// Whether a lane of the type can lie within the bounds, as a signed or an unsigned number.
fn has_immediate(ty: Type, least: i64, most: i64) -> bool {
    let bits = ty.element_bits();
    bits <= Pattern::IMMEDIATE_BITS && i128::from(least) < 1 << bits && i128::from(most) >= -(1 << bits) / 2
}

pub(super) fn set_of(node: Pattern) -> SetId {
    match node {
        Pattern::Result(set) | Pattern::Bind(set) | Pattern::Immediate(set, ..) => set,
        _ => SetId(0),
    }
}
