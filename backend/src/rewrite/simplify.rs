//! What simplifying does besides the rules: modes, reflection, short copies, and aggregates that are only passing.

use smallvec::SmallVec;
use tdgen_rules::{Machine, Query, Role, Traits, Type};

use super::{Rewriter, Stage};
use crate::Division;
use crate::ir::{self, Constant, Value};
use crate::target::{CONVENTIONS, TABLES, op, traits, ty};
use crate::unit::Unit;

/// How far back a field is looked for among insertions. Legalizing finds the rest.
const INSERTIONS_SEARCHED: usize = 32;

/// The traits that the options give `float` operations.
pub fn modes_of_flags(options: &crate::Options) -> Traits {
    let modes = [
        (options.flush_subnormals, traits::FLUSH_SUBNORMALS),
        (options.division == Some(Division::Approximate), traits::APPROXIMATE_DIVISION),
        (options.division == Some(Division::TwoUlp), traits::TWO_ULP_DIVISION),
        (options.approximate_root, traits::APPROXIMATE_ROOT),
        (options.always_contract, traits::CONTRACT),
    ];
    modes.into_iter().filter(|&(is_on, _)| is_on).fold(Traits::NONE, |all, (_, mode)| all | mode)
}

/// The same for one function, whose attributes come first.
pub fn float_modes(unit: Unit) -> Traits {
    let (modes, attributes) = (modes_of_flags(unit.options), &unit.header().attributes);
    match attributes.string("denormal-fp-math-f32").or_else(|| attributes.string("denormal-fp-math")) {
        _ if unit.module.role(unit.symbol) == ir::Role::Routines => Traits::NONE,
        Some(mode) if mode.starts_with(b"preserve-sign") => modes | traits::FLUSH_SUBNORMALS,
        Some(mode) if !mode.starts_with(b"dynamic") => modes.without(traits::FLUSH_SUBNORMALS),
        _ => modes,
    }
}

impl Rewriter<'_, '_> {
    pub(super) fn simplify(&mut self, value: Value) -> Value {
        let (inst, first) = (self.function[value], self.function.operands(value).first().copied());
        let shapes_addresses = self.stage == Stage::Simplify && !self.unit.options.unoptimized;
        let simpler = match (inst.op, first) {
            (op::BITCAST, Some(number))
                if shapes_addresses && inst.ty.is_pointer() && self.function[number].op == op::ADD =>
            {
                self.address_from_sum(number, inst.ty)
            }
            (op::BITCAST, Some(operand)) => self.simplify_bitcast(value, operand),
            (op::EXTRACT_VALUE, Some(aggregate)) => self.find_field(aggregate, inst.data, inst.ty),
            (op::FREEZE, Some(operand)) if self.function[operand].op == op::UNDEFINED => {
                Some(self.function.zero(inst.ty))
            }
            (op::REFLECT, Some(question)) => Some(self.reflect(question, inst.ty)),
            (op::PTRADD, _) if shapes_addresses => {
                self.function[value].data = Traits::NONE.0;
                self.move_constants_last(value)
            }
            (op::SREM | op::UREM, _) => self.remainder_from_quotient(value),
            (op::MEMCPY | op::MEMMOVE | op::MEMSET, _) => self.unroll(value),
            _ => None,
        };
        match (simpler, TABLES.operation(inst.op).role) {
            (Some(simpler), _) => simpler,
            (_, Role::Structural | Role::Intrinsic) => self.keep_as_it_is(value),
            _ => {
                self.apply_modes(value);
                self.rewrite_generic(value)
            }
        }
    }

    #[inline]
    fn apply_modes(&mut self, value: Value) {
        let (inst, options) = (self.function[value], self.unit.options);
        let (mut traits, possible) = (inst.traits(), TABLES.signature(inst.op).traits);
        if possible.has(self.modes) {
            let is_single = |value: Value| self.function[value].ty.element() == ty::F32;
            let applies = is_single(value) || self.function.operands(value).iter().copied().any(is_single);
            traits |= possible & self.modes & if applies { self.modes } else { traits::CONTRACT };
        }
        if let (op::FDIV, Some(division)) = (inst.op, options.division) {
            traits = traits.without(if division == Division::ExactUnflushed {
                traits::AFN | traits::FLUSH_SUBNORMALS
            } else {
                traits::AFN
            });
        }
        if options.flushing_atomics && inst.op == op::ATOMIC_FADD && inst.ty == ty::F32 {
            traits |= traits::FLUSH_SUBNORMALS;
        }
        if options.never_contract {
            traits = traits.without(traits::CONTRACT);
        }
        if options.relax_atomics && traits.has(traits::SEQ_CST) && !matches!(inst.op, op::LOAD | op::STORE | op::FENCE)
        {
            traits = traits.without(traits::SEQ_CST) | traits::RELAXED;
        }
        self.function[value].data = traits.0;
    }

    fn simplify_bitcast(&mut self, value: Value, mut operand: Value) -> Option<Value> {
        if self.function[operand].op == op::BITCAST {
            operand = self.function.operands(operand)[0];
            self.function.operands_mut(value)[0] = operand;
        }
        let ty = self.function[value].ty;
        let constant = self.function.known(operand).map(|bits| self.function.small_constant(ty, bits));
        constant.or((self.function[operand].ty == ty).then_some(operand))
    }

    fn find_field(&mut self, mut aggregate: Value, index: u64, ty: Type) -> Option<Value> {
        for _ in 0..INSERTIONS_SEARCHED {
            match (self.function[aggregate].op, self.function.operands(aggregate)) {
                (op::INSERT_VALUE, &[_, field]) if self.function[aggregate].data == index => return Some(field),
                (op::INSERT_VALUE, &[earlier, _]) => aggregate = earlier,
                (op::PARTS | op::ZERO | op::UNDEFINED, _) => return Some(self.part_of(aggregate, index as usize, ty)),
                _ => break,
            }
        }
        None
    }

    fn reflect(&mut self, question: Value, ty: Type) -> Value {
        // Front ends wrap the string's address in casts of several kinds.
        let unwrapped = std::iter::successors(Some(question), |&value| match *self.function.operands(value) {
            [inner] => Some(inner),
            _ => None,
        });
        let variable = unwrapped.take(4).find_map(|value| self.unit.module[self.function.symbol(value)?].variable());
        let Some(Constant::Bytes(text)) = variable.and_then(|variable| variable.initializer.as_ref()) else {
            return self.fail("the argument of `__nvvm_reflect` must be a constant string".into());
        };
        let text = text.strip_suffix(&[0]).unwrap_or(text);
        let answer = self.unit.reflections.iter().rfind(|(known, _)| *known == text).map_or(0, |&(_, answer)| answer);
        self.function.int(ty, answer as i64)
    }

    /// A short copy or fill as loads and then stores, which later passes can see through and merge.
    fn unroll(&mut self, value: Value) -> Option<Value> {
        let (inst, &[target, source, length]) = (self.function[value], self.function.operands(value)) else {
            return None;
        };
        let length = self.function.known(length).filter(|&length| length <= CONVENTIONS.unrolled_copy_bytes)?;
        let (mut words, mut offset) = (SmallVec::<[(u64, Value); 16]>::new(), 0);
        while offset < length {
            let traits = inst.traits().at_offset(offset);
            let ty = Type::int(8 << (length - offset).min(traits.alignment().into()).min(8).ilog2());
            let word = if inst.op == op::MEMSET {
                let operands = [self.convert(op::ZEXT, ty, source), self.function.int(ty, (u64::MAX / 0xff) as i64)];
                self.compute(op::MUL, &operands)
            } else {
                let address = self.at_offset(source, offset as i64);
                self.apply(Query { op: op::LOAD, types: [ty, self.type_of(source)], traits }, &[address])
            };
            words.push((offset, word));
            offset += u64::from(ty.bytes());
        }
        for (offset, word) in words {
            let (address, traits) = (self.at_offset(target, offset as i64), inst.traits().at_offset(offset));
            self.apply(
                Query { op: op::STORE, types: [self.type_of(word), self.type_of(target)], traits },
                &[word, address],
            );
        }
        Some(self.nothing())
    }
}
