//! Works out which space each generic pointer leads to, and which pointers lead to memory that nothing writes.

use smallvec::SmallVec;
use tdgen_rules::{Properties, Role, Type};

use crate::ir::{Block, Cfg, Function, Value};
use crate::target::{CONVENTIONS, ORDERED, StateSpace, TABLES, is_address, op, properties, traits};
use crate::unit::Unit;

/// After this many sweeps, phis are given up on, so that deep loop nests take linear time.
const SWEEPS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Fact {
    space: u32,
    is_unwritten: bool,
}

struct Inference<'i, 'a> {
    unit: Unit<'i, 'a>,
    function: &'i mut Function,
    /// `None` is for what may be taken to be anything: an undefined pointer, or one that is not reached yet.
    facts: Vec<Option<Fact>>,
    /// For each generic pointer whose space is known, the same pointer in that space.
    twins: Vec<Option<Value>>,
}

pub fn infer_spaces(unit: Unit, function: &mut Function, cfg: &Cfg) {
    let instructions = cfg.order.iter().flat_map(|&block| function.body(block));
    let pointers: Vec<Value> = instructions.copied().filter(|&value| function[value].ty.is_pointer()).collect();
    let count = function.value_count();
    let mut inference = Inference { unit, function, facts: vec![None; count], twins: vec![None; count] };
    for sweep in 0.. {
        let mut changed = false;
        for &value in &pointers {
            let fact = inference.derive(value, sweep < SWEEPS);
            changed |= std::mem::replace(&mut inference.facts[value.index()], fact) != fact;
        }
        if !changed {
            break;
        }
    }
    let mut phis = Vec::new();
    cfg.order.iter().for_each(|&block| inference.rewrite(block, &mut phis));
    for phi in phis {
        let (ty, mut operands) = (inference.function[phi].ty, inference.function.copy_operands(phi));
        operands.iter_mut().step_by(2).for_each(|value| *value = inference.twin_as(*value, ty));
        inference.function.set_operands(phi, &operands);
    }
    function.resolve_all();
}

impl Inference<'_, '_> {
    fn fact(&self, value: Value) -> Option<Fact> {
        let inst = &self.function[value];
        let is_constant = |symbol| self.unit.module[symbol].variable().is_some_and(|variable| variable.is_constant);
        match inst.op {
            op::UNDEFINED => None,
            op::SYMBOL | op::STACK_SLOT | op::TEXT | op::CONSTANT | op::RESULT => Some(Fact {
                space: inst.ty.space(),
                is_unwritten: self.function.symbol(value).is_some_and(is_constant),
            }),
            _ => self.facts[value.index()],
        }
    }

    fn derive(&self, value: Value, trusts_phis: bool) -> Option<Fact> {
        let (inst, operands, header) = (&self.function[value], self.function.operands(value), self.unit.header());
        let unknown = Fact { space: inst.ty.space(), is_unwritten: false };
        let join = |a: Fact, b: Fact| Fact {
            space: if a.space == b.space { a.space } else { unknown.space },
            is_unwritten: a.is_unwritten && b.is_unwritten,
        };
        // The host can pass only global addresses.
        let from_host =
            if header.is_kernel && !self.unit.subtarget.is_opencl { CONVENTIONS.global } else { unknown.space };
        let fact = match inst.op {
            op::PTRADD => self.fact(operands[0])?,
            op::ADDRSPACECAST
                if [unknown.space, self.function[operands[0]].ty.space()].contains(&CONVENTIONS.generic) =>
            {
                self.fact(operands[0]).unwrap_or(unknown)
            }
            op::SELECT => operands[1..].iter().filter_map(|&value| self.fact(value)).reduce(join)?,
            op::PHI if trusts_phis => operands.iter().step_by(2).filter_map(|&value| self.fact(value)).reduce(join)?,
            op::LOAD if self.fact(operands[0]).is_some_and(|fact| fact.space == CONVENTIONS.parameter) => {
                Fact { space: from_host, ..unknown }
            }
            op::ARGUMENT => {
                let attributes = header.parameters[inst.data as usize].attributes;
                Fact { space: from_host, is_unwritten: header.is_kernel && attributes.no_alias && attributes.read_only }
            }
            _ => unknown,
        };
        Some(if unknown.space == CONVENTIONS.generic { fact } else { Fact { space: unknown.space, ..fact } })
    }

    fn twin(&self, value: Value) -> Option<Value> {
        *self.twins.get(value.index())?
    }

    /// A pointer without a twin is undefined here.
    fn twin_as(&mut self, value: Value, ty: Type) -> Value {
        self.twin(value).unwrap_or_else(|| self.function.undefined(ty))
    }

    fn rewrite(&mut self, block: Block, phis: &mut Vec<Value>) {
        let mut casts_of_phis = SmallVec::<[Value; 4]>::new();
        for place in self.function.open(block) {
            let value = self.function.at(place);
            let inst = self.function[value];
            if inst.op != op::PHI {
                casts_of_phis.drain(..).for_each(|cast| self.function.place(cast));
            }
            self.use_twins(value);
            if self.function[value].op == op::REPLACED {
                continue;
            }
            let space = self.facts[value.index()].map(|fact| fact.space).filter(|&space| space != inst.ty.space());
            let Some(ty) = space.map(|space| self.unit.pointer(space)) else {
                self.function.place(value);
                continue;
            };
            self.function.stand_at(value);
            let mut operands = self.function.copy_operands(value);
            match inst.op {
                op::PTRADD => {
                    operands[0] = self.twin_as(operands[0], ty);
                    if ty.bits() != inst.ty.bits() {
                        operands[1] = self.function.append(op::TRUNC, ty.as_ints(), &operands[1..], 0);
                    }
                }
                op::SELECT => operands[1..].iter_mut().for_each(|arm| *arm = self.twin_as(*arm, ty)),
                op::PHI => {}
                _ => {
                    self.function.place(value);
                    let twin = if inst.op == op::ADDRSPACECAST {
                        operands[0]
                    } else {
                        self.function.append(op::ADDRSPACECAST, ty, &[value], 0)
                    };
                    self.twins[value.index()] = Some(twin);
                    continue;
                }
            }
            // The generic pointer is worked out from its twin, for the users that need it.
            let twin = self.function.append(inst.op, ty, &operands, inst.data);
            self.twins[value.index()] = Some(twin);
            self.function.redefine(value, op::ADDRSPACECAST, &[twin], 0);
            if inst.op == op::PHI {
                phis.push(twin);
                casts_of_phis.push(value);
            } else {
                self.function.place(value);
            }
        }
        self.function.close(block);
    }

    fn use_twins(&mut self, value: Value) {
        let inst = self.function[value];
        match (inst.op, self.function.operands(value)) {
            (op::ADDRSPACECAST, &[pointer]) => {
                if let Some(twin) = self.twin(pointer).filter(|&twin| self.function[twin].ty == inst.ty) {
                    self.function.replace(value, twin);
                }
            }
            (op::EQ | op::NE | op::ULT | op::ULE | op::UGT | op::UGE, &[a, b]) => {
                if let Some((a, b)) =
                    self.twin(a).zip(self.twin(b)).filter(|&(a, b)| self.function[a].ty == self.function[b].ty)
                {
                    self.function.set_operands(value, &[a, b]);
                }
            }
            (op::CALL, operands) => {
                for index in 1..operands.len() {
                    if self.function.calls[inst.data as usize].arguments[index - 1].by_value.is_some() {
                        self.use_twin(value, index, false);
                    }
                }
            }
            (_, operands) if TABLES.operation(inst.op).role == Role::Generic && !properties(inst.op).is_pure() => {
                if inst.op == op::LOAD
                    && !inst.traits().has(ORDERED)
                    && self.fact(operands[0]).is_some_and(|fact| fact.is_unwritten)
                {
                    self.function[value].data |= traits::INVARIANT.0;
                }
                for (index, _) in
                    TABLES.operands(inst.op).iter().enumerate().filter(|(_, slot)| is_address(inst.op, slot))
                {
                    let is_source = index == 1 && matches!(inst.op, op::MEMCPY | op::MEMMOVE);
                    self.use_twin(value, index, properties(inst.op).has(Properties::WRITES) && !is_source);
                }
            }
            _ => {}
        }
    }

    /// A write to memory that is read-only stays generic: it is a fault only if it runs.
    fn use_twin(&mut self, user: Value, index: usize, writes: bool) {
        let is_writable =
            |space| space != CONVENTIONS.parameter && StateSpace::numbered(space).is_some_and(|space| !space.read_only);
        if let Some(twin) = self
            .twin(self.function.operands(user)[index])
            .filter(|&twin| !writes || is_writable(self.function[twin].ty.space()))
        {
            self.function.operands_mut(user)[index] = twin;
        }
    }
}
