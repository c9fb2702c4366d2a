//! The interpreter for expansions. Types flow up from operands, and down from the context to constants.

use smallvec::SmallVec;

use super::{bits, lanes};
use crate::{Machine, Measure, Node, NodeId, Op, Query, Role, Span, Tables, Traits, Type, Values};

/// Runs an expansion for `query`, whose results have the types `results`.
pub fn expand<'t, M: Machine<'t>>(
    m: &mut M,
    node: NodeId,
    query: Query,
    results: &[Type],
    names: &[M::Value],
) -> M::Value {
    let tables = m.tables();
    let traits = query.traits & tables.inherited;
    Expansion { m, tables, types: query.types, traits, names: names.into() }.run(node, results)
}

/// Whether a node needs to be told its type.
pub fn is_contextual(nodes: &[Node], node: NodeId) -> bool {
    match nodes[node.index()] {
        Node::Int(_) | Node::Real(_) | Node::Measure(..) | Node::Undef | Node::LaneNumbers => true,
        Node::Whole(_) | Node::Splat(_) | Node::Call(..) => true,
        Node::Apply(_, _, contextual) => contextual,
        Node::With(_, _, inner) | Node::Let(_, inner) | Node::Repeat(inner, _) => is_contextual(nodes, inner),
        Node::When(_, inner, _) | Node::Freeze(inner) => is_contextual(nodes, inner),
        _ => false,
    }
}

/// Whether an expansion works on the parts that values are held in, which they have only once they are legalized.
pub fn needs_parts(tables: &Tables, node: NodeId) -> bool {
    let any = |nodes: &[NodeId]| nodes.iter().any(|&node| needs_parts(tables, node));
    match tables.nodes[node.index()] {
        Node::Name(_) | Node::Int(_) | Node::Real(_) | Node::Measure(..) | Node::Undef => false,
        Node::Typed(_, inner) | Node::With(_, _, inner) | Node::Result(_, inner) | Node::Freeze(inner) => any(&[inner]),
        Node::Let(value, body) => any(&[value, body]),
        Node::Apply(op, arguments, _) => {
            tables.operation(op).role == Role::Structural || any(&tables.arguments[arguments.range()])
        }
        _ => true,
    }
}

struct Expansion<'m, 't, M: Machine<'t>> {
    m: &'m mut M,
    tables: &'t Tables<'t>,
    types: [Type; 2],
    traits: Traits,
    names: SmallVec<[M::Value; 16]>,
}

impl<'t, M: Machine<'t>> Expansion<'_, 't, M> {
    /// `wanted` has the type of each result, where the context knows it.
    fn run(&mut self, node: NodeId, wanted: &[Type]) -> M::Value {
        let ty = wanted.first().copied().unwrap_or(Type::VOID);
        match self.tables.nodes[node.index()] {
            Node::Name(index) => self.names[index as usize],
            Node::Int(value) => self.m.int(ty, value),
            Node::Real(bits) => self.m.real(ty, f64::from_bits(bits)),
            Node::Measure(measure, of) => {
                let of = self.m.evaluate(of, self.types);
                let value = match measure {
                    Measure::Bits => of.element_bits(),
                    Measure::Bytes => of.element().bytes(),
                    Measure::FractionBits => of.fraction_bits(),
                    Measure::ExponentBias => (1u32.unbounded_shl(of.exponent_bits()) / 2).saturating_sub(1),
                };
                self.m.int(ty, value.into())
            }
            Node::Undef => self.m.undef(ty),
            Node::Nothing => self.m.undef(Type::VOID),
            Node::Typed(ty, inner) => {
                let ty = self.m.evaluate(ty, self.types);
                self.run_as(inner, ty)
            }
            Node::Apply(op, arguments, _) => self.apply(op, self.arguments(arguments), ty),
            Node::With(cleared, set, inner) => {
                let outer = self.traits;
                self.traits = outer.without(Traits(cleared)) | Traits(set);
                let value = self.run(inner, wanted);
                self.traits = outer;
                value
            }
            Node::Let(value, body) => {
                let value = self.run(value, &[]);
                self.run_with(value, body, wanted)
            }
            Node::Part(index, whole) => {
                let whole = self.run(whole, &[]);
                let ty = self.m.type_of(whole);
                match self.tables.parts(ty).get(index as usize) {
                    Some(&part) => self.m.part(whole, index as usize, part),
                    None => self.m.ill_typed(format!("{ty:?} is not held in such parts")),
                }
            }
            Node::Whole(arguments) => {
                let (types, arguments) = (self.tables.parts(ty), self.arguments(arguments));
                if types.len() != arguments.len() || types.is_empty() {
                    return self.m.ill_typed(format!("{ty:?} is held in {} parts", types.len()));
                }
                let parts: Values<M> = arguments.iter().zip(types).map(|(&part, ty)| self.run_as(part, ty)).collect();
                self.m.compose(ty, &parts)
            }
            Node::Result(index, tuple) => {
                let tuple = self.run(tuple, &[]);
                self.m.result(tuple, index as usize)
            }
            Node::Results(arguments) => {
                let nodes = self.arguments(arguments).iter().enumerate();
                let results: Values<M> =
                    nodes.map(|(index, &node)| self.run(node, wanted.get(index..=index).unwrap_or(&[]))).collect();
                self.m.compose(Type::TUPLE, &results)
            }
            Node::Splat(lane) => {
                let lane = self.run_as(lane, ty.element());
                lanes::build(self.m, ty, &vec![lane; ty.lanes().max(1) as usize])
            }
            Node::Freeze(inner) => {
                let value = self.run(inner, wanted);
                self.m.freeze(value)
            }
            Node::LaneNumbers => {
                let numbers: Values<M> = (0..ty.lanes().max(1)).map(|n| self.m.int(ty.element(), n.into())).collect();
                lanes::build(self.m, ty, &numbers)
            }
            Node::LanesBefore(vector) => {
                let vector = self.run(vector, &[]);
                let ty = self.m.type_of(vector);
                let (mut sums, mut sum) = (Values::<M>::new(), self.m.int(ty.element(), 0));
                for lane in lanes::all(self.m, vector) {
                    sums.push(sum);
                    sum = self.m.compute(self.tables.builtins.add, &[sum, lane]);
                }
                lanes::build(self.m, ty, &sums)
            }
            Node::When(condition, then, otherwise) => {
                let condition = self.run_as(condition, Type::I1);
                if let Some(known) = self.m.known(condition) {
                    return self.run(if known != 0 { then } else { otherwise }, wanted);
                }
                let mut region = self.m.begin_if(condition);
                let then = self.run(then, wanted);
                self.m.begin_else(&mut region);
                let otherwise = self.run_as(otherwise, self.m.type_of(then));
                self.m.end_if(region, [then, otherwise])
            }
            Node::Repeat(first, body) => {
                let first = self.run(first, wanted);
                let (region, carried) = self.m.begin_loop(first);
                let step = self.run_with(carried, body, &[self.m.type_of(first), Type::I1]);
                let (next, again) = (self.m.result(step, 0), self.m.result(step, 1));
                self.m.end_loop(region, next, again);
                next
            }
            Node::Call(routine, arguments) => {
                let arguments: Values<M> = self.arguments(arguments).iter().map(|&node| self.run(node, &[])).collect();
                self.m.call(self.tables.str(routine), ty, &arguments)
            }
            Node::Temporary(ty) => self.m.temporary(self.m.evaluate(ty, self.types)),
        }
    }

    fn arguments(&self, span: Span) -> &'t [NodeId] {
        &self.tables.arguments[span.range()]
    }

    fn run_with(&mut self, named: M::Value, body: NodeId, wanted: &[Type]) -> M::Value {
        self.names.push(named);
        let value = self.run(body, wanted);
        self.names.pop();
        value
    }

    fn run_as(&mut self, node: NodeId, ty: Type) -> M::Value {
        let value = self.run(node, &[ty]);
        match self.m.type_of(value) {
            found if found == ty => value,
            found => self.m.ill_typed(format!("a {found:?} stands where a {ty:?} is needed")),
        }
    }

    fn apply(&mut self, op: Op, arguments: &[NodeId], wanted: Type) -> M::Value {
        let tables = self.tables;
        if tables.operation(op).role == Role::Structural {
            // The generator admits only `bitcast`.
            let value = self.run(arguments[0], &[]);
            return bits::bitcast(self.m, wanted, value);
        }
        let mut operands: SmallVec<[Option<M::Value>; 4]> = SmallVec::new();
        for &node in arguments {
            let operand = (!is_contextual(tables.nodes, node)).then(|| self.run(node, &[]));
            // Only the arm that a constant picks is built, which keeps wide shifts by constants small.
            if let (true, Some(known)) =
                (op == tables.builtins.select && operands.is_empty(), operand.and_then(|c| self.m.known(c)))
            {
                let arm = arguments[if known != 0 { 1 } else { 2 }];
                if wanted != Type::VOID || !is_contextual(tables.nodes, arm) {
                    return self.run(arm, &[wanted]);
                }
            }
            operands.push(operand);
        }
        let mut types = [Type::VOID; 2];
        let given =
            tables.operands(op).iter().zip(&operands).filter_map(|(slot, &value)| Some((slot, self.m.type_of(value?))));
        for (slot, ty) in given.chain(tables.results(op).first().zip(Some(wanted))) {
            if let Some(variable) = tables.variable(slot).filter(|&variable| types[variable] == Type::VOID) {
                types[variable] = ty;
            }
        }
        let mut values = Values::<M>::new();
        for ((&node, operand), slot) in arguments.iter().zip(operands).zip(tables.operands(op)) {
            values.push(operand.unwrap_or_else(|| self.run(node, &[self.m.evaluate(slot.ty, types)])));
        }
        let signature = tables.signature(op);
        let query = Query { op, types, traits: self.traits & signature.traits };
        match (signature.opposite, &values[..]) {
            (Some(_), &[value]) => self.m.convert_with(query, value),
            _ => self.m.apply(query, &values),
        }
    }
}
