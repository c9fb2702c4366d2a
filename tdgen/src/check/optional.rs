//! Rules with patterns: combines, fused instructions and intrinsics. They are typed for each way they can match.

use tdgen_rules::{Action, Machine, Op, Pattern, Query, Role, RuleId, SetId, Traits, Type, actions};

use super::region::Region;
use super::typing::{Abstract, Typer};
use super::{Checker, KEEPING, Typed};

/// What the names of a pattern stand for.
type Names = Vec<Abstract>;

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
            let matched = 1 + pattern.iter().filter(|node| matches!(node, Pattern::Defined(..))).count();
            let mut ways = Vec::new();
            match pattern {
                [] => ways.push(operands.iter().copied().map(Abstract::of).collect()),
                _ => self.match_all(pattern, &operands, Vec::new(), &mut ways),
            }
            for names in ways {
                if !self.affords(1) {
                    return;
                }
                self.used[rule.origin as usize] = true;
                let typer = self.type_rule(id, concrete, &results, &names);
                // A rewrite that leaves fewer operations than it found cannot go on for ever.
                let shrinks = typer.operations_built < matched;
                let steps = self.steps(typer, id, query, part);
                self.path.push((query, region, id));
                if shrinks {
                    self.pending.extend(steps)
                } else {
                    steps.into_iter().for_each(|(step, part)| self.explore(step, part))
                }
                self.path.pop();
            }
        }
    }

    fn type_rule<'a>(&self, id: RuleId, query: Query, results: &[Type], names: &[Abstract]) -> Typer<'a>
    where
        Self: 'a,
    {
        let rule = &self.tables.rules[id.index()];
        let mut typer = Typer::new(self.target, self.tables);
        typer.folds = true;
        if let Some(guard) = rule.guard {
            let verdict = actions::expand(&mut typer, guard, query, &[Type::I1], names);
            if verdict != Abstract::constant(Type::I1) {
                typer.note("its `If` must be an i1 that is computed from constants".into());
            }
        }
        match rule.action {
            Action::Expand(node) => {
                let value = actions::expand(&mut typer, node, query, results, names);
                typer.check_results(value, results);
            }
            action if self.tables.operation(query.op).role == Role::Intrinsic => {
                typer.check_intrinsic_instruction(action, results, names)
            }
            action => typer.check_instruction(action, results, names),
        }
        typer
    }

    /// Whether the query can be left standing as an instruction, for a pattern to find.
    fn is_built(&self, (op, types): Typed) -> bool {
        let rules = &self.tables.rules[self.tables.operation(op).lowerings.range()];
        rules.iter().any(|rule| {
            matches!(rule.action, Action::Instruction(_) | Action::Alias) && self.tables.holds_both(rule.types, types)
        })
    }

    /// Adds each way in which `pattern` can match operands of these types.
    fn match_all(&self, pattern: &[Pattern], operands: &[Type], mut names: Names, ways: &mut Vec<Names>) {
        if !self.affords(if pattern.is_empty() { KEEPING } else { 1 } + names.len()) {
            return;
        }
        let (Some((&node, pattern)), Some((&ty, operands))) = (pattern.split_first(), operands.split_first()) else {
            return ways.push(names);
        };
        let tables = self.tables;
        match node {
            Pattern::Bind(set) if tables.holds(set, ty) => names.push(Abstract::of(ty)),
            Pattern::Immediate(set, ..) if tables.holds(set, ty) => names.push(Abstract::constant(ty)),
            Pattern::Same(index) if names[index as usize].ty == ty => {}
            Pattern::Literal(_) if ty.is_int() || ty.is_pointer() => {}
            Pattern::Real(_) if ty.kind() == tdgen_rules::Kind::Float => {}
            Pattern::Defined(op, sets, ..) => {
                let (typer, mut given) = (Typer::new(self.target, tables), [None; 2]);
                if let Some(variable) = tables.results(op).first().and_then(|slot| tables.variable(slot)) {
                    given[variable] = Some(ty);
                }
                for types in self.domain(op, given) {
                    let inner = Query { op, types, traits: Traits::NONE };
                    let is_pure = tables.operation(op).properties.is_pure();
                    if is_pure
                        && tables.holds_both(sets, types)
                        && typer.result_types(inner)[..] == [ty]
                        && self.is_built((op, types))
                    {
                        let all: Vec<Type> = typer.operand_types(inner).chain(operands.iter().copied()).collect();
                        self.match_all(pattern, &all, names.clone(), ways);
                    }
                }
                return;
            }
            _ => return,
        }
        self.match_all(pattern, operands, names, ways);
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
                let (mut results, mut names) = (Vec::new(), Names::new());
                for (node, members) in pattern.iter().zip(&members) {
                    let ty = members[step.min(members.len() - 1)];
                    match node {
                        Pattern::Result(_) => results.push(ty),
                        Pattern::Immediate(..) => names.push(Abstract::constant(ty)),
                        _ => names.push(Abstract::of(ty)),
                    }
                }
                let types =
                    [results.first().copied(), names.first().map(|name| name.ty)].map(Option::unwrap_or_default);
                let typer = self.type_rule(id, Query { op, types, traits: Traits::NONE }, &results, &names);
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

pub(super) fn set_of(node: Pattern) -> SetId {
    match node {
        Pattern::Result(set) | Pattern::Bind(set) | Pattern::Immediate(set, ..) => set,
        _ => SetId(0),
    }
}
