//! One access to memory: a kernel that performs it, and what that must leave behind.

use fastrand::Rng;
use tdgen_backend::TABLES;
use tdgen_backend::rows::{Ordering, SyncScope, op};
use tdgen_rules::{Op, Properties, Type};
use testkit::reference::{self, Float, NoValue, Scalar, Value};

use crate::buffers::{Buffer, CLUSTER, CONSTANT, GENERIC, GLOBAL, LOCAL, PARAMETER, SHARED, TENSOR};
use crate::kernel::{Job, Kernel};
use crate::targets::Target;
use crate::types::{self, random_value};

const LONGEST_COPY: u32 = 200;

pub fn is_update(op: Op) -> bool {
    op == op::CMPXCHG || TABLES.name(op).starts_with("atomicrmw")
}

pub fn is_block(op: Op) -> bool {
    [op::MEMCPY, op::MEMMOVE, op::MEMSET].contains(&op)
}

pub struct Access {
    pub op: Op,
    pub types: [Type; 2],
    pub alignment: u32,
    pub ordering: Option<&'static Ordering>,
    pub is_volatile: bool,
    pub is_invariant: bool,
}

/// What an operand is for.
enum Operand {
    /// The buffer that it points into.
    Address(usize),
    Constant(Value),
    Length,
    Data,
}

impl Access {
    /// The type of each address, and whether it is written through.
    fn addresses(&self) -> Vec<(Type, bool)> {
        let [t, u] = self.types;
        match self.op {
            op::MEMSET => vec![(t, true)],
            op::MEMCPY | op::MEMMOVE => vec![(t, true), (u, false)],
            _ => vec![(u, TABLES.operation(self.op).properties.has(Properties::WRITES))],
        }
    }

    /// From the PTX manual: why the hardware cannot do it.
    fn refusals(&self, target: Target) -> Vec<&'static str> {
        let ([t, _], addresses) = (self.types, self.addresses());
        let uses = |space| addresses.iter().any(|(ty, _)| ty.space() == space);
        let is_shared_atomic = self.ordering.is_some() && ![LOCAL, PARAMETER, CONSTANT].into_iter().any(uses);
        let writes_constants = addresses[0].1 && addresses[0].0.space() == CONSTANT;
        let is_masked = TABLES.name(self.op).contains("masked") && !self.types[1].is_vector();
        let has_pairs = target.reaches(if is_update(self.op) { 90 } else { 70 }, 84);
        let reasons = [
            (uses(TENSOR), "tensor memory"),
            (uses(TENSOR) && self.op == op::MEMMOVE, "no window"),
            (writes_constants, "read-only"),
            ((uses(TENSOR) || writes_constants) && is_update(self.op), "no atomics"),
            (uses(CLUSTER) && !target.reaches(90, 78), "no clusters"),
            (uses(CLUSTER) && !target.reaches(90, 78) && self.op == op::MEMMOVE, "no window"),
            (is_shared_atomic && (t.bytes() > 16 || self.alignment < t.bytes()), "aligned to its size"),
            (is_shared_atomic && t.bytes() == 16 && !has_pairs, "no 128-bit atomics"),
            (is_masked && t.element_bits() % 8 != 0, "whole bytes"),
        ];
        reasons.into_iter().filter_map(|(applies, reason)| applies.then_some(reason)).collect()
    }

    pub fn kernel(&self, target: Target, rng: &mut Rng) -> Result<Kernel, NoValue> {
        let (addresses, (mut operand_types, result)) = (self.addresses(), types::signature(self.op, self.types));
        // A kernel cannot write its parameters.
        if addresses[0].1 && addresses[0].0.space() == PARAMETER {
            return Err(NoValue::Undefined);
        }
        let extent = if is_block(self.op) { LONGEST_COPY } else { self.types[0].bytes() };
        let size = (extent + 96).next_multiple_of(32) as usize;
        let mut kernel = Kernel { refusals: self.refusals(target), ..Kernel::default() };
        let overlaps = self.op == op::MEMMOVE && self.types[0] == self.types[1];
        let mut buffers = Vec::new();
        for &(pointer, is_written) in addresses.iter().take(if overlaps { 1 } else { 2 }) {
            let homes: &[u32] = if is_written || self.ordering.is_some() || self.is_volatile {
                &[GLOBAL, SHARED, LOCAL]
            } else {
                &[GLOBAL, SHARED, LOCAL, CONSTANT]
            };
            let home = if pointer.space() == GENERIC { homes[rng.usize(..homes.len())] } else { pointer.space() };
            buffers.push(Buffer::declare(
                &mut kernel,
                buffers.len(),
                home,
                pointer.element(),
                size,
                self.is_invariant,
                rng,
            ));
        }

        let slots = TABLES.operands(self.op).iter().enumerate();
        let role = |(index, slot)| match (is_block(self.op), TABLES.variable(slot)) {
            (true, Some(variable)) => Operand::Address(variable.min(buffers.len() - 1)),
            (false, Some(1)) => Operand::Address(0),
            (true, _) if index == 2 && rng.bool() => Operand::Length,
            (true, _) if index == 2 => Operand::Constant(Value::splat(&operand_types[2], rng.u32(1..=LONGEST_COPY))),
            _ => Operand::Data,
        };
        let mut roles: Vec<Operand> = slots.map(role).collect();
        if is_block(self.op) {
            operand_types.push(reference::Type::int(1));
            roles.push(Operand::Constant(Value::splat(&operand_types[3], u8::from(self.is_volatile))));
        }
        let mut operands = Vec::new();
        for (role, ty) in roles.iter().zip(&operand_types) {
            operands.push(match role {
                Operand::Address(buffer) => {
                    let offsets = ty.with_scalar(Scalar::Int(32));
                    let (offset, name) = (kernel.input(&offsets), format!("%p{}", operands.len()));
                    kernel.line(format!("{name} = getelementptr i8, {}, {offsets} {offset}", buffers[*buffer].pointer));
                    name
                }
                Operand::Constant(value) => value.to_string(),
                Operand::Length | Operand::Data => kernel.input(ty),
            });
        }
        let instruction = self.spell(&roles, &operand_types, &operands, &result, rng);
        if result.bits() == 0 {
            kernel.line(instruction);
        } else {
            kernel.line(format!("%result = {instruction}"));
            kernel.output(&result, "%result");
        }
        kernel.globals += "!0 = !{}\n";
        buffers.iter().for_each(|buffer| buffer.read_back(&mut kernel));
        for _ in 0..if kernel.refusals.is_empty() { 20 } else { 0 } {
            if kernel.jobs.len() < if self.types[0].bits() <= 128 { 4 } else { 2 } {
                kernel.jobs.extend(self.job(&buffers, &roles, &operand_types, &result, rng)?);
            }
        }
        Ok(kernel)
    }

    fn spell(
        &self,
        roles: &[Operand],
        types: &[reference::Type],
        operands: &[String],
        result: &reference::Type,
        rng: &mut Rng,
    ) -> String {
        let (name, alignment) = (TABLES.name(self.op), self.alignment);
        let written = |index: usize| match roles[index] {
            Operand::Address(_) if name.starts_with("llvm.") => {
                format!("{} align {alignment} {}", types[index], operands[index])
            }
            _ => format!("{} {}", types[index], operands[index]),
        };
        let list = (0..operands.len()).map(written).collect::<Vec<_>>().join(", ");
        let volatile = if self.is_volatile { " volatile" } else { "" };
        let scope = SyncScope::ALL[rng.usize(..SyncScope::ALL.len())].spelling;
        let order =
            self.ordering.map_or(String::new(), |order| format!(" syncscope(\"{scope}\") {}", order.spellings[0]));
        let atomic = if self.ordering.is_some() { " atomic" } else { "" };
        let invariant = if self.is_invariant { ", !invariant.load !0" } else { "" };
        match name.split_once(' ').unwrap_or((name, "")) {
            ("load", _) => format!("load{atomic}{volatile} {result}, {list}{order}, align {alignment}{invariant}"),
            ("store", _) => format!("store{atomic}{volatile} {list}{order}, align {alignment}"),
            ("cmpxchg", _) => format!("cmpxchg{volatile} {list}{order} monotonic, align {alignment}"),
            ("atomicrmw", kind) => format!("atomicrmw{volatile} {kind} {list}{order}, align {alignment}"),
            _ if result.bits() == 0 => format!("call void @{name}({list})"),
            _ => format!("call {result} @{name}({list})"),
        }
    }

    /// Gives nothing where the language leaves some bits of the outcome open.
    fn job(
        &self,
        buffers: &[Buffer],
        roles: &[Operand],
        types: &[reference::Type],
        result: &reference::Type,
        rng: &mut Rng,
    ) -> Result<Option<Job>, NoValue> {
        let size = buffers[0].size;
        let mut memory: Vec<u8> = buffers.iter().flat_map(|buffer| buffer.contents(rng)).collect();
        let (mut inputs, mut operands, mut first_address) = (Vec::new(), Vec::new(), 0);
        for (role, ty) in roles.iter().zip(types) {
            let value = match role {
                Operand::Address(buffer) => {
                    let offsets: Vec<u32> =
                        ty.scalars().iter().map(|_| self.alignment * rng.u32(..=64 / self.alignment)).collect();
                    let [offset, address] = [0, (buffer * size) as u32].map(|start| Value {
                        ty: ty.with_scalar(Scalar::Int(32)),
                        lanes: offsets.iter().map(|offset| (start + offset).into()).collect(),
                    });
                    first_address = offsets[0] as usize;
                    inputs.push(offset);
                    operands.push(address);
                    continue;
                }
                Operand::Constant(value) => {
                    operands.push(value.clone());
                    continue;
                }
                Operand::Length => Value::splat(ty, rng.u32(..=LONGEST_COPY) >> rng.u32(..8)),
                Operand::Data => random_value(ty, rng),
            };
            inputs.push(value.clone());
            operands.push(value);
        }
        if is_update(self.op) && !buffers[0].is_fixed() {
            let old = if rng.u32(..3) == 0 { operands[1].clone() } else { random_value(&types[1], rng) };
            old.store(&mut memory[first_address..]);
        }
        let before = buffers.iter().zip(memory.chunks(size)).filter(|(buffer, _)| !buffer.is_fixed());
        let inputs = before.map(|(buffer, bytes)| Value::load(&buffer.ty(), bytes)).chain(inputs).collect();
        let value = reference::access(TABLES.name(self.op), &operands.iter().collect::<Vec<_>>(), result, &mut memory)?;
        if let (true, Some(Scalar::Float(format))) = (TABLES.name(self.op).starts_with("atomicrmw f"), result.scalar())
        {
            let new = Value::load(result, &memory[first_address..]);
            let mut all = [&value, &operands[1], &new].into_iter().flat_map(|value| &value.lanes);
            let may_flush = self.op == op::ATOMIC_FADD && format == Float::Single;
            let is_signaling = |lane| format.is_nan(lane) && *lane != format.nearest(f64::NAN);
            if new.lanes.iter().any(|lane| format.is_nan(lane))
                || all.any(|lane| is_signaling(lane) || may_flush && format.is_subnormal(lane))
            {
                return Ok(None);
            }
        }
        let after = buffers.iter().zip(memory.chunks(size)).filter(|(buffer, _)| !buffer.is_fixed());
        let after = after.map(|(buffer, bytes)| Value::load(&buffer.ty(), bytes));
        Ok(Some(Job { inputs, outputs: (result.bits() != 0).then_some(value).into_iter().chain(after).collect() }))
    }
}
