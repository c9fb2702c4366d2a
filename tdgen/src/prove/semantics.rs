//! Applies an operation to symbolic values, by running its meaning on each lane.

use tdgen_rules::{Machine, NodeId, Properties, Query, Traits, Type, actions};

use super::logic;
use super::machine::{Choice, Lane, Poison, Symbolic, Value};
use super::terms::{Head, Sort, Term};
use crate::lang::Location;
use crate::model::{FlagMeaning, Meaning};

/// Meanings that are written in terms of each other could otherwise go on for ever, or multiply.
const DEEPEST_MEANING: usize = 16;
const MOST_VALUES: usize = 1 << 20;

impl<'t> Symbolic<'t> {
    pub(super) fn operation(&mut self, query: Query, operands: &[Value]) -> Value {
        let (target, tables) = (self.target, self.tables);
        let name = target.op_name(query.op);
        let wanted = tables.operands(query.op).iter().map(|slot| self.evaluate(slot.ty, query.types));
        let given: Vec<Type> = operands.iter().map(|&operand| self.type_of(operand)).collect();
        let results = self.result_types(query);
        if !tables.operation(query.op).properties.is_pure() {
            return self.unmodelled("it has effects");
        }
        if self.obstacle.is_some()
            || !wanted.eq(given.iter().copied())
            || results.is_empty()
            || given.iter().chain(&results).any(|ty| ty.bits() == 0)
        {
            return self.ill_typed(format!("there is no {} with operands {given:?}", target.describe_query(query)));
        }
        if self.frames.len() > DEEPEST_MEANING {
            return self.ill_typed(format!("the meaning of `{name}` leads back to itself"));
        }
        let added = query.traits.without(self.granted) & target.meanings.inexact_flags;
        if let Some(flag) = target.trait_names(added.0).next() {
            return self.unmodelled(format!("it adds `{flag}`, which has no exact meaning"));
        }
        if self.value_count() > MOST_VALUES {
            return self.unmodelled("it is too large");
        }
        let all_lanes = |m: &Self| operands.iter().flat_map(|&operand| m.lanes(operand)).copied().collect::<Vec<_>>();
        if target.freeze == Some(query.op) {
            return self.freeze(operands[0]);
        }
        if query.op == tables.builtins.reinterpret {
            return self.regroup(&all_lanes(self), 0, results[0]);
        }
        if let Some(&op) = target.meanings.folds.get(&query.op) {
            let step = Query { op, types: [results[0], Type::VOID], ..query };
            let lanes: Vec<Value> =
                all_lanes(self).into_iter().map(|lane| self.value(results[0], vec![lane])).collect();
            let total = lanes.into_iter().reduce(|total, lane| self.operation(step, &[total, lane]));
            return total.unwrap_or_else(|| self.ill_typed("there is nothing to reduce".into()));
        }
        let count = results[0].lanes();
        let is_lanewise = given.iter().all(|ty| [0, count].contains(&ty.lanes()));
        match target.meanings.operations.get(&query.op) {
            Some(meaning) if is_lanewise => self.each_lane(meaning, query, operands, &results),
            Some(_) => self.ill_typed(format!("a `Meaning` is for one lane, but `{name}` mixes lanes")),
            None => self.unmodelled(format!("`{name}` has no `Meaning`")),
        }
    }

    fn each_lane(&mut self, meaning: &Meaning, query: Query, operands: &[Value], types: &[Type]) -> Value {
        let query = Query { types: query.types.map(Type::element), ..query };
        let mut results = vec![Vec::new(); types.len()];
        for index in 0..types[0].lanes().max(1) as usize {
            let scalar = |&operand: &Value| {
                let (ty, lanes) = (self.type_of(operand), self.lanes(operand));
                self.value(ty.element(), vec![lanes[if ty.is_vector() { index } else { 0 }]])
            };
            let operands: Vec<Value> = operands.iter().map(scalar).collect();
            let Some(lanes) = self.one_lane(meaning, query, operands) else { return self.undef(Type::VOID) };
            results.iter_mut().zip(lanes).for_each(|(result, lane)| result.push(lane));
        }
        let results: Vec<Value> = types.iter().zip(results).map(|(&ty, lanes)| self.value(ty, lanes)).collect();
        if let [only] = results[..] { only } else { self.compose(Type::TUPLE, &results) }
    }

    /// Nothing if there is an obstacle.
    fn one_lane(&mut self, meaning: &Meaning, query: Query, mut operands: Vec<Value>) -> Option<Vec<Lane>> {
        let types = self.result_types(query);
        // Within a meaning, an operation stands for its value alone.
        if !self.frames.is_empty() {
            let value = self.plain_value(meaning, Query { traits: Traits::NONE, ..query }, &operands, &types)?;
            let poison = self.terms.truth(false);
            return Some(self.results(value).iter().map(|&result| Lane { poison, ..self.lanes(result)[0] }).collect());
        }
        let mut causes = Vec::new();
        if self.abstracted == Some(query.op) {
            if !self.tables.operation(query.op).properties.has(Properties::SPECULATABLE) {
                let traps = self.uninterpreted(query, "traps", 1, &operands);
                self.undefined_if(traps);
            }
            let value = self.uninterpreted_results(query, &operands, &types);
            return Some(self.results(value).iter().map(|&result| self.lanes(result)[0]).collect());
        }
        if meaning.propagates_poison {
            for operand in &mut operands {
                causes.push(self.lanes(*operand)[0].poison);
                *operand = self.under_flags(query, *operand, |flag| flag.operand, &mut causes)?;
            }
        }
        let value = self.plain_value(meaning, query, &operands, &types)?;
        operands.push(value);
        if let Some(poison) = meaning.poison {
            causes.push(self.condition(meaning.location, poison, query, &operands)?);
        }
        if let Some(undefined) = meaning.undefined {
            let undefined = self.condition(meaning.location, undefined, query, &operands)?;
            self.undefined_if(undefined);
        }
        let results = self.results(value).into_iter();
        let results = results.map(|result| self.under_flags(query, result, |flag| flag.result, &mut causes));
        let results: Vec<Value> = results.collect::<Option<_>>()?;
        let poison = self.terms.any_of(causes);
        let finish = |result| {
            let lane = Lane { poison, ..self.lanes(result)[0] };
            if self.poison == Poison::IsAnyBits { self.frozen(lane) } else { lane }
        };
        Some(results.into_iter().map(finish).collect())
    }

    fn plain_value(&mut self, meaning: &Meaning, query: Query, operands: &[Value], types: &[Type]) -> Option<Value> {
        match meaning.value {
            Some(node) => self.run(meaning.location, node, query, types, operands),
            None => {
                self.inexact.get_or_insert(query.op);
                Some(self.uninterpreted_results(Query { traits: Traits::NONE, ..query }, operands, types))
            }
        }
    }

    /// An operand or a result, as the query's flags change it. Adds the conditions under which they make poison.
    fn under_flags(
        &mut self,
        query: Query,
        mut value: Value,
        change: fn(&FlagMeaning) -> Option<NodeId>,
        causes: &mut Vec<Term>,
    ) -> Option<Value> {
        let (tables, ty) = (self.tables, self.type_of(value));
        let is_arithmetic = tables.operation(query.op).properties.has(Properties::ARITHMETIC);
        let of_value = Query { types: [ty, Type::VOID], ..query };
        for meaning in &self.target.meanings.flags {
            if !query.traits.has(meaning.flag)
                || !tables.holds(meaning.types, ty)
                || meaning.arithmetic_only && !is_arithmetic
            {
                continue;
            }
            let is_set = self.has_flag(query.traits, meaning.flag);
            if let Some(poison) = meaning.poison {
                let poison = self.condition(meaning.location, poison, of_value, &[value])?;
                causes.push(self.terms.and(is_set, poison));
            }
            if let Some(node) = change(meaning) {
                let changed = self.run(meaning.location, node, of_value, &[ty], &[value])?;
                let (old, new) = (self.lanes(value)[0], self.lanes(changed)[0]);
                let bits = self.terms.if_then_else(is_set, new.bits, old.bits);
                value = self.value(ty, vec![Lane { bits, ..old }]);
            }
        }
        Some(value)
    }

    fn has_flag(&mut self, traits: Traits, flag: Traits) -> Term {
        let is_set = traits.has(flag);
        self.open_flags.get(&flag.0).copied().filter(|_| is_set).unwrap_or_else(|| self.terms.truth(is_set))
    }

    fn condition(&mut self, location: Location, node: NodeId, query: Query, names: &[Value]) -> Option<Term> {
        let value = self.run(location, node, query, &[Type::I1], names)?;
        Some(self.lanes(value)[0].bits)
    }

    fn run(&mut self, at: Location, node: NodeId, query: Query, types: &[Type], names: &[Value]) -> Option<Value> {
        self.frames.push((at, query.traits));
        let value = actions::expand(self, node, query, types, names);
        let found: Vec<Type> = self.results(value).into_iter().map(|result| self.type_of(result)).collect();
        if found != types {
            self.ill_typed(format!("it gives {found:?}, where {types:?} is needed"));
        }
        self.frames.pop();
        self.obstacle.is_none().then_some(value)
    }

    fn uninterpreted(&mut self, query: Query, part: &str, width: u32, operands: &[Value]) -> Term {
        let name = format!("{part} of {} {:?} {}", query.op.0, query.types, query.traits.0);
        let operands: Vec<Term> = operands.iter().map(|&operand| self.lanes(operand)[0].bits).collect();
        self.terms.make(Head::Uninterpreted(name.into()), Sort::Bits(width), &operands)
    }

    fn uninterpreted_results(&mut self, query: Query, operands: &[Value], types: &[Type]) -> Value {
        let result = |(index, &ty): (usize, &Type)| {
            self.defined(ty, |m, width| m.uninterpreted(query, &format!("result {index}"), width, operands))
        };
        let results: Vec<Value> = types.iter().enumerate().map(result).collect();
        if let [only] = results[..] { only } else { self.compose(Type::TUPLE, &results) }
    }

    /// A call within the meaning of an operation that has `flags`.
    pub(super) fn logic(&mut self, name: &str, flags: Traits, result: Type, arguments: &[Value]) -> Value {
        let scalar = |&argument: &Value| match *self.lanes(argument) {
            [lane] => Some((lane, self.type_of(argument))),
            _ => None,
        };
        let scalars: Option<Vec<(Lane, Type)>> = arguments.iter().map(scalar).collect();
        let term = scalars.filter(|_| result.bits() > 0 && !result.is_vector()).and_then(|scalars| {
            match (name, name.strip_prefix("flag "), &scalars[..]) {
                ("any", ..) => Some(self.choose(result.bits(), scalars.first().map(|(lane, _)| lane.bits))),
                ("is_poison", _, [(lane, _)]) if result == Type::I1 => Some(lane.poison),
                (_, Some(flag), []) if result == Type::I1 => {
                    let bit = self.target.conditions.traits.iter().position(|known| known == flag)?;
                    Some(self.has_flag(flags, Traits(1 << bit)))
                }
                _ => {
                    let operands: Vec<_> = scalars.iter().map(|&(lane, ty)| (lane.bits, ty)).collect();
                    logic::apply(&mut self.terms, name, result, &operands, |terms| {
                        let bits = terms.variable(result.bits());
                        self.choices.push(Choice { bits, subject: None });
                        bits
                    })
                }
            }
        });
        match term {
            Some(term) => self.defined(result, |_, _| term),
            None => {
                let types: Vec<Type> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
                self.ill_typed(format!("the logic has no `{}` from {types:?} to {result:?}", name.trim()))
            }
        }
    }
}
