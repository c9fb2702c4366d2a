//! The simplifier: the builder's folds and combines, and beyond them short copies, addresses and passing aggregates.
//! It leaves all types as they are.

mod addresses;
mod remainders;
mod tables;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use tdgen_rules::{Machine, Query, Role, RuleId, Traits, Type};

use crate::analysis::pointers::Derived;
use crate::ir::Value;
use crate::rules::{Builder, Context, RuleSet, Stage, Workspace};
use crate::support::diagnostic::Result;
use crate::target::op;

/// How far back a field is looked for among insertions. Legalizing finds the rest.
const INSERTIONS_SEARCHED: usize = 32;

/// The longest copy or fill of a stack variable that is unrolled, so that the variable can be promoted.
const STACK_COPY_BYTES: u64 = 512;

type Simplifier<'r, 'a> = Builder<'r, 'a, Simplifying>;

#[derive(Default)]
struct Simplifying {
    hoists: bool,
    shapes_addresses: bool,
    /// Those that are best worked out from their quotients.
    remainders: FxHashSet<Value>,
}

/// Leaves addresses as the source has them, for the passes that look at those.
pub fn fold(context: Context, work: &mut Workspace, applied: &mut RuleSet) -> Result<()> {
    work.rewrite(context, Simplifying::default(), applied)
}

pub fn simplify(context: Context, work: &mut Workspace, applied: &mut RuleSet) -> Result<()> {
    let (shapes_addresses, remainders) = (!context.options.unoptimized, remainders::with_quotients(&work.function));
    work.rewrite(context, Simplifying { hoists: true, shapes_addresses, remainders }, applied)
}

impl Stage for Simplifying {
    const HAS_PARTS: bool = false;

    #[inline]
    fn instruction(simplifier: &mut Simplifier, value: Value, _: bool) -> Value {
        simplifier.simplify(value)
    }

    #[inline]
    fn lower(simplifier: &mut Simplifier, query: Query, operands: &[Value], existing: Option<Value>) -> Value {
        simplifier.emit_query(query, RuleId(0), operands, existing)
    }

    fn hoists(&self) -> bool {
        self.hoists
    }
}

impl Simplifier<'_, '_> {
    fn simplify(&mut self, value: Value) -> Value {
        let (inst, first) = (self.function[value], self.function.operands(value).first().copied());
        let shapes_addresses = self.stage.shapes_addresses;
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
            (op::PTRADD, _) if shapes_addresses => {
                self.function[value].data = Traits::NONE.0;
                self.move_constants_last(value)
            }
            (op::LOAD, Some(pointer)) if self.context.options.optimizes_fully() => self.load_from_table(value, pointer),
            (op::EQ | op::NE, Some(first)) if self.function[first].ty.is_pointer() => self.compare_on_stack(value),
            (op::SREM | op::UREM, _) => self.remainder_from_quotient(value),
            (op::MEMCPY | op::MEMMOVE | op::MEMSET, _) => self.unroll(value),
            _ => None,
        };
        match (simpler, self.target.operation(inst.op).role) {
            (Some(simpler), _) => simpler,
            _ if inst.op == op::FREEZE && !inst.ty.is_aggregate() => self.rewrite_generic(value),
            (_, Role::Structural | Role::Intrinsic) => self.emit_unchanged(value),
            _ => self.rewrite_generic(value),
        }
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

    /// Compares a pointer into a stack variable with another into the same, or with a generic null.
    fn compare_on_stack(&mut self, comparison: Value) -> Option<Value> {
        let &[a, b] = self.function.operands(comparison) else { return None };
        let (first, second) = (Derived::on_stack(self.function, a, 0)?, Derived::on_stack(self.function, b, 0));
        let is_null = self.function.known(b) == Some(0) && self.type_of(b).space() == self.target.conventions.generic;
        let are_equal = match second {
            Some(second) if second.base == first.base => first.offset == second.offset,
            _ if is_null => false,
            _ => return None,
        };
        Some(self.function.int(Type::I1, (are_equal == (self.function[comparison].op == op::EQ)).into()))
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

    /// A short copy or fill as loads and then stores, which later passes can see through and merge.
    fn unroll(&mut self, value: Value) -> Option<Value> {
        let (inst, &[target, source, length]) = (self.function[value], self.function.operands(value)) else {
            return None;
        };
        let length = self.function.known(length)?;
        let is_on_stack = |pointer| Derived::on_stack(self.function, pointer, length).is_some();
        let may_free_stack = || {
            self.context.options.optimizes_fully()
                && length <= STACK_COPY_BYTES
                && inst.traits().alignment() >= 4
                && (is_on_stack(target) || is_on_stack(source))
        };
        if length > self.target.conventions.unrolled_copy_bytes && !may_free_stack() {
            return None;
        }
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
