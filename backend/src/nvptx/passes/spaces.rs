//! Works out which space each generic pointer leads to, and which pointers lead to memory that nothing writes.
//!
//! Accesses then use a twin of their pointer: one in its own space, with no more bits than that space's addresses.

use smallvec::SmallVec;
use tdgen_rules::{Properties, Traits, Type};

use crate::analysis::provenance::Provenance;
use crate::ir::{Block, Cfg, Function, Module, Value, ValueAttributes};
use crate::rules::Context;
use crate::support::diagnostic::Result;
use crate::target::{ORDERED, StateSpace, Subtarget, capability, op, traits};

/// After this many sweeps, phis are given up on, so that deep loop nests take linear time.
const SWEEPS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Fact {
    space: u32,
    is_unwritten: bool,
    /// It lies within its object, so its twin compares as it does.
    is_in_bounds: bool,
}

struct Inference<'i, 'a> {
    context: Context<'i, 'a>,
    function: &'i mut Function,
    /// `None` is for what may be taken to be anything: an undefined pointer, or one that is not reached yet.
    facts: Vec<Option<Fact>>,
    /// For each pointer that has one, and is not a constant.
    twins: Vec<Option<Value>>,
    /// If a `noalias` parameter of a kernel is not said to be read-only, and may be.
    provenance: Option<Provenance>,
    /// A test of a pointer's space has been replaced.
    has_answered: bool,
}

/// Whether a kernel takes a pointer that gives its whole space addresses of full width.
pub fn has_widening_parameter(module: &Module, subtarget: Subtarget) -> Result<bool> {
    let widens = |ty: &&Type| {
        ty.is_pointer() && module.target.space(ty.space()).is_some_and(|space| space.widened_by_parameters)
    };
    let mut kernels =
        module.symbols().filter(|&symbol| module[symbol].function().is_some_and(|header| header.is_kernel));
    match kernels.find_map(|kernel| Some((kernel, module.signature(kernel).parameters.iter().find(widens)?))) {
        Some((kernel, ty)) if ty.bits() < module.types.layout.pointer(module.target.conventions.global).bits()
            && subtarget.has(capability::CONSTANTS_IN_GLOBAL_MEMORY) => module[kernel].position.fail(
            "on this processor a kernel's pointer to constant memory is a global address, so it cannot be short; pass --nvptx-short-ptr=0"),
        found => Ok(found.is_some()),
    }
}

pub fn infer_spaces(context: Context, function: &mut Function, cfg: &Cfg) {
    let mut pointers = Vec::new();
    for &block in &cfg.order {
        pointers.extend(function.body(block).iter().filter(|&&value| function[value].ty.is_pointer()));
    }
    let count = function.value_count();
    let header = context.header();
    let is_unsettled = |given: ValueAttributes| given.no_alias && !given.read_only && !given.write_only;
    let infers = header.is_kernel
        && context.options.optimizes_fully()
        && header.parameters.iter().any(|parameter| is_unsettled(parameter.attributes));
    let provenance = infers.then(|| Provenance::new(header, function, cfg));
    let mut inference = Inference {
        context,
        function,
        provenance,
        has_answered: false,
        facts: vec![None; count],
        twins: vec![None; count],
    };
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
    if inference.has_answered {
        function.resolve_all();
    }
}

impl Inference<'_, '_> {
    fn fact(&self, value: Value) -> Option<Fact> {
        let inst = &self.function[value];
        let is_constant = |symbol| self.context.module[symbol].variable().is_some_and(|variable| variable.is_constant);
        match inst.op {
            op::UNDEFINED => None,
            op::SYMBOL | op::STACK_SLOT | op::PARAMETER | op::CONSTANT | op::RESULT => Some(Fact {
                space: inst.ty.space(),
                is_unwritten: self.function.symbol(value).is_some_and(is_constant),
                is_in_bounds: inst.op != op::CONSTANT,
            }),
            _ => self.facts[value.index()],
        }
    }

    fn derive(&self, value: Value, trusts_phis: bool) -> Option<Fact> {
        let (inst, operands, header) = (&self.function[value], self.function.operands(value), self.context.header());
        let unknown = Fact { space: inst.ty.space(), is_unwritten: false, is_in_bounds: false };
        let join = |a: Fact, b: Fact| Fact {
            space: if a.space == b.space { a.space } else { unknown.space },
            is_unwritten: a.is_unwritten && b.is_unwritten,
            is_in_bounds: a.is_in_bounds && b.is_in_bounds,
        };
        // The host can pass only global addresses.
        let from_host = if header.is_kernel && !self.context.subtarget.is_opencl {
            self.context.target.conventions.global
        } else {
            unknown.space
        };
        let fact = match inst.op {
            op::PTRADD => self
                .fact(operands[0])
                .map(|base| Fact { is_in_bounds: base.is_in_bounds && inst.traits().has(traits::INBOUNDS), ..base })?,
            op::ADDRSPACECAST
                if [unknown.space, self.function[operands[0]].ty.space()]
                    .contains(&self.context.target.conventions.generic) =>
            {
                self.fact(operands[0]).unwrap_or(unknown)
            }
            op::SELECT => operands[1..].iter().filter_map(|&value| self.fact(value)).reduce(join)?,
            op::PHI if trusts_phis => operands.iter().step_by(2).filter_map(|&value| self.fact(value)).reduce(join)?,
            op::LOAD
                if self
                    .fact(operands[0])
                    .is_some_and(|fact| fact.space == self.context.target.conventions.parameter) =>
            {
                Fact { space: from_host, ..unknown }
            }
            op::ARGUMENT => {
                let attributes = header.parameters[inst.data as usize].attributes;
                Fact {
                    space: from_host,
                    is_unwritten: header.is_kernel
                        && attributes.no_alias
                        && (attributes.read_only
                            || self.provenance.as_ref().is_some_and(|all| all.is_unwritten(inst.data))),
                    ..unknown
                }
            }
            _ => unknown,
        };
        let conventions = &self.context.target.conventions;
        // A front end may take a `byval` parameter to be in its space, though it has had to be copied to the stack.
        let is_copied = (unknown.space, fact.space) == (conventions.parameter, conventions.local);
        Some(if unknown.space == conventions.generic || is_copied {
            fact
        } else {
            Fact { space: unknown.space, ..fact }
        })
    }

    /// The type of a pointer's twin, which may be its own.
    fn twin_type(&self, value: Value) -> Option<Type> {
        let space = self.function[value].ty.is_pointer().then(|| self.fact(value))??.space;
        let is_widened =
            |space: &StateSpace| space.widened_by_parameters && self.context.subtarget.has_widening_parameter;
        let narrow = self
            .context
            .target
            .space(space)
            .filter(|space| space.has_short_addresses && !is_widened(space) && !self.context.options.unoptimized);
        Some(narrow.map_or(self.context.pointer(space), |_| Type::pointer(space, 32)))
    }

    /// The pointer itself if it needs none.
    fn twin(&mut self, value: Value) -> Value {
        let inst = self.function[value];
        match (inst.op, self.twin_type(value).filter(|&ty| ty != inst.ty)) {
            (op::CONSTANT, Some(ty)) => self.function.small_constant(ty, inst.data),
            (op::SYMBOL | op::STACK_SLOT | op::PARAMETER, Some(ty)) => self.function.unique(inst.op, ty, inst.data),
            _ => self.twins[value.index()].unwrap_or(value),
        }
    }

    /// A pointer of which nothing is known is undefined.
    fn twin_as(&mut self, value: Value, ty: Type) -> Value {
        if self.fact(value).is_some() { self.twin(value) } else { self.function.undefined(ty) }
    }

    fn rewrite(&mut self, block: Block, phis: &mut Vec<Value>) {
        let mut casts_of_phis = SmallVec::<[Value; 4]>::new();
        for place in self.function.open(block) {
            let value = self.function.at(place);
            let inst = self.function[value];
            if inst.op != op::PHI && !casts_of_phis.is_empty() {
                casts_of_phis.drain(..).for_each(|cast| self.function.place(cast));
            }
            if let Some(holds) = self.answer_test(value) {
                let answer = self.function.small_constant(Type::I1, holds.into());
                self.function.replace(value, answer);
                self.has_answered = true;
                continue;
            }
            self.use_twins(value);
            if !inst.ty.is_pointer() && inst.ty != Type::TUPLE {
                self.function.place(value);
                continue;
            }
            self.function.stand_at(value);
            let is_derived = matches!(inst.op, op::PTRADD | op::SELECT | op::PHI);
            let Some(ty) = self.twin_type(value).filter(|&ty| is_derived && ty != inst.ty) else {
                self.function.place(value);
                self.function.results(value).for_each(|result| self.twins[result.index()] = self.convert(result));
                continue;
            };
            let mut operands = self.function.copy_operands(value);
            match inst.op {
                op::PTRADD if ty.bits() != inst.ty.bits() => {
                    operands = [
                        self.twin_as(operands[0], ty),
                        self.function.append(op::TRUNC, ty.as_ints(), &operands[1..], 0),
                    ][..]
                        .into();
                }
                op::PTRADD => operands[0] = self.twin_as(operands[0], ty),
                op::SELECT => operands[1..].iter_mut().for_each(|arm| *arm = self.twin_as(*arm, ty)),
                _ => {}
            }
            let twin = self.function.append(inst.op, ty, &operands, inst.data);
            self.twins[value.index()] = Some(twin);
            phis.extend((inst.op == op::PHI).then_some(twin));
            // For the users that need it, the pointer is worked out from a twin that has all its bits.
            if ty.bits() == inst.ty.bits() {
                self.function.redefine(value, op::ADDRSPACECAST, &[twin], 0);
            }
            if inst.op == op::PHI && ty.bits() == inst.ty.bits() {
                casts_of_phis.push(value)
            } else {
                self.function.place(value)
            }
        }
        self.function.close(block);
    }

    /// For an intrinsic that asks whether a pointer leads to some space.
    fn answer_test(&self, value: Value) -> Option<bool> {
        let (inst, target) = (&self.function[value], self.context.target);
        let (Type::I1, &[pointer]) = (inst.ty, self.function.operands(value)) else { return None };
        let own = self.function[pointer].ty.is_pointer().then(|| target.space(self.fact(pointer)?.space))??;
        let asked = target.spaces.iter().find(|space| target.find(space.test.as_bytes()) == Some(inst.op))?;
        (!own.test.is_empty()).then_some(own.number == asked.number)
    }

    /// Makes the twin of a pointer that does not come from an offset or a choice.
    fn convert(&mut self, value: Value) -> Option<Value> {
        let (inst, ty) = (self.function[value], self.twin_type(value)?);
        if ty == inst.ty && inst.op != op::ADDRSPACECAST {
            return Some(value);
        }
        if inst.op == op::ADDRSPACECAST && self.twin_type(self.function.operands(value)[0]) == Some(ty) {
            return Some(self.twin(self.function.operands(value)[0]));
        }
        let whole = self.context.pointer(ty.space());
        let narrowing = [(op::BITCAST, whole.as_ints()), (op::TRUNC, ty.as_ints()), (op::BITCAST, ty)]
            .into_iter()
            .filter(|_| whole != ty);
        let steps = (whole != inst.ty).then_some((op::ADDRSPACECAST, whole)).into_iter().chain(narrowing);
        Some(steps.fold(value, |value, (op, ty)| self.function.append(op, ty, &[value], 0)))
    }

    fn use_twins(&mut self, value: Value) {
        let inst = self.function[value];
        match (inst.op, self.function.operands(value)) {
            (op::EQ | op::NE | op::ULT | op::ULE | op::UGT | op::UGE, &[a, b]) if self.function[a].ty.is_pointer() => {
                let keeps_order = |value: Value| {
                    let is_in_bounds = self.fact(value).is_some_and(|fact| fact.is_in_bounds);
                    self.twin_type(value).filter(|ty| is_in_bounds || ty.bits() == self.function[value].ty.bits())
                };
                if keeps_order(a).is_some() && keeps_order(a) == keeps_order(b) {
                    let twins = [self.twin(a), self.twin(b)];
                    self.function.set_operands(value, &twins);
                }
            }
            (op::CALL, operands) => {
                for index in 1..operands.len() {
                    if self.function.calls[inst.data as usize].arguments[index - 1].by_value.is_some() {
                        self.use_twin(value, index, false);
                    }
                }
            }
            (_, operands) if self.context.target.signature(inst.op).traits.has(Traits::ALIGNMENT) => {
                if inst.op == op::LOAD
                    && !inst.traits().has(ORDERED)
                    && self.fact(operands[0]).is_some_and(|fact| fact.is_unwritten)
                {
                    self.function[value].data |= traits::INVARIANT.0;
                }
                for (index, _) in self
                    .context
                    .target
                    .operands(inst.op)
                    .iter()
                    .enumerate()
                    .filter(|(_, slot)| self.context.target.is_address(inst.op, slot))
                {
                    let is_source = index == 1 && matches!(inst.op, op::MEMCPY | op::MEMMOVE);
                    self.use_twin(
                        value,
                        index,
                        self.context.target.properties(inst.op).has(Properties::WRITES) && !is_source,
                    );
                }
            }
            _ => {}
        }
    }

    /// A write to memory that is read-only stays generic: it is a fault only if it runs.
    fn use_twin(&mut self, user: Value, index: usize, writes: bool) {
        let is_writable = |space| {
            space != self.context.target.conventions.parameter
                && self.context.target.space(space).is_some_and(|space| !space.read_only)
        };
        let twin = self.twin(self.function.operands(user)[index]);
        if !writes || is_writable(self.function[twin].ty.space()) {
            self.function.operands_mut(user)[index] = twin;
        }
    }
}
