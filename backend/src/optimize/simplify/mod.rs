//! The simplifier: the builder's folds and combines, and beyond them short copies, addresses and passing aggregates.
//! It leaves all types as they are.

mod addresses;
mod alignment;
mod fields;
mod floats;
mod levels;
mod offsets;
mod remainders;
mod tables;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use tdgen_rules::{Machine, Properties, Query, Role, RuleId, Traits, Type};

use crate::analysis::intervals::Relation;
use crate::analysis::pointers::Derived;
use crate::ir::{Inst, Value};
use crate::rules::{Builder, Context, RuleSet, Stage, Workspace};
use crate::support::diagnostic::Result;
use crate::target::{op, traits};

/// How far back a field is looked for among insertions. Legalizing finds the rest.
const INSERTIONS_SEARCHED: usize = 32;

/// The longest copy or fill of a stack variable that is unrolled, so that the variable can be promoted.
const STACK_COPY_BYTES: u64 = 512;

type Simplifier<'r, 'a> = Builder<'r, 'a, Simplifying>;

#[derive(Default)]
struct Simplifying {
    /// The last run hoists, expands divisions and copies, and looks at every instruction.
    is_last: bool,
    /// It looks only at what hides addresses from SROA.
    only_splits: bool,
    /// For each value, whether this run has found it changed.
    refolded: Vec<bool>,
    shapes_addresses: bool,
    levels: levels::Levels,
    /// Those that are best worked out from their quotients.
    remainders: FxHashSet<Value>,
}

/// Leaves addresses as the source has them, for the passes that look at those.
pub fn fold(context: Context, work: &mut Workspace, applied: &mut RuleSet) -> Result<()> {
    work.rewrite(
        context,
        Simplifying { refolded: vec![false; work.function.value_count()], ..Default::default() },
        applied,
    )
}

/// Unrolls short copies and takes fields out of aggregates, and leaves all else for later.
pub fn split_copies(context: Context, work: &mut Workspace, applied: &mut RuleSet) -> Result<()> {
    work.rewrite(context, Simplifying { only_splits: true, ..Default::default() }, applied)
}

pub fn simplify(context: Context, work: &mut Workspace, applied: &mut RuleSet) -> Result<()> {
    let (shapes_addresses, remainders) = (!context.options.unoptimized, remainders::with_quotients(&work.function));
    let hoists = context.options.optimizes_fully() && work.function.layout.len() > 1;
    let levels = if hoists { levels::Levels::new(&work.function, &work.cfg) } else { Default::default() };
    work.rewrite(
        context,
        Simplifying { is_last: true, shapes_addresses, levels, remainders, ..Default::default() },
        applied,
    )
}

impl Stage for Simplifying {
    const HAS_PARTS: bool = false;

    #[inline]
    fn instruction(simplifier: &mut Simplifier, value: Value, _: bool) -> Value {
        let hides_addresses = |op| matches!(op, op::MEMCPY | op::MEMMOVE | op::MEMSET | op::EXTRACT_VALUE);
        if simplifier.stage.only_splits && !hides_addresses(simplifier.function[value].op) {
            simplifier.function.place(value);
            return value;
        }
        if simplifier.stage.is_last || value.index() >= simplifier.stage.refolded.len() {
            simplifier.function[value].rule = RuleId(0);
            return simplifier.simplify(value);
        }
        let (function, refolded) = (&*simplifier.function, &mut simplifier.stage.refolded);
        let (op, is_stale) = (function[value].op, function[value].rule != Inst::FOLDED);
        // An operand that has changed may complete a deeper pattern, and a branch may decide a `select`.
        let has_changed = |operand: &Value| refolded.get(operand.index()) == Some(&true);
        if !is_stale && op != op::SELECT && !function.operands(value).iter().any(has_changed) {
            return simplifier.emit_unchanged(value);
        }
        // An access looks at its whole address, however long that chain is.
        refolded[value.index()] = is_stale || matches!(op, op::PTRADD | op::ADDRSPACECAST);
        let simpler = simplifier.simplify(value);
        if simpler == value {
            simplifier.function[value].rule = Inst::FOLDED;
        }
        simpler
    }

    #[inline]
    fn lower(simplifier: &mut Simplifier, query: Query, operands: &[Value], existing: Option<Value>) -> Value {
        simplifier.emit_query(query, RuleId(0), operands, existing)
    }

    fn hoists(&self) -> bool {
        self.is_last
    }
}

impl Simplifier<'_, '_> {
    fn simplify(&mut self, value: Value) -> Value {
        let (inst, first) = (self.function[value], self.function.operands(value).first().copied());
        let (shapes_addresses, optimizes) = (self.stage.shapes_addresses, self.context.options.optimizes_fully());
        if shapes_addresses {
            self.infer_alignment(value);
        }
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
            (op::LOAD, Some(pointer)) if optimizes => self.load_from_table(value, pointer),
            (op::SELECT, Some(condition)) => {
                self.known_condition(condition).map(|holds| self.function.operands(value)[2 - usize::from(holds)])
            }
            (op::ZEXT | op::SEXT | op::AND, Some(operand)) if self.function[operand].op == op::UNDEFINED => {
                Some(self.function.zero(inst.ty))
            }
            (op::TRUNC, Some(packed)) => self.unpack(inst.ty, packed),
            (op::OR, _) => self.repack(value).or_else(|| self.swap_bytes(value)),
            (op::SUB, _) => self.subtract_addresses(value),
            (op::SDIV | op::UDIV | op::SREM | op::UREM, _) if self.delays_division(value) => {
                Some(self.emit_unchanged(value))
            }
            (op::SREM | op::UREM, _) => self.remainder_from_quotient(value),
            (op::MEMCPY | op::MEMMOVE | op::MEMSET, _) => self.unroll(value),
            (op::FPTRUNC, Some(wide)) if optimizes && self.known(wide).is_none() => self.narrow_float(value, wide),
            (op, Some(_))
                if optimizes
                    && (matches!(op, op::SITOFP | op::UITOFP | op::FNEG | op::FABS)
                        || self.target.properties(op).has(Properties::ARITHMETIC)) =>
            {
                self.fold_float(value)
            }
            (op, _) => Relation::of(op).and_then(|relation| self.compare_offsets(value, relation)),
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

    /// Ranges may yet show that a division is unsigned or narrow, which its expansion would hide.
    fn delays_division(&self, value: Value) -> bool {
        let (op, &[dividend, divisor]) = (self.function[value].op, self.function.operands(value)) else { return false };
        let is_exact = self.function[value].traits().has(traits::EXACT);
        let is_shift = |by: u64| by == 1 || by.is_power_of_two() && (matches!(op, op::UDIV | op::UREM) || is_exact);
        !self.stage.is_last && self.known(dividend).is_none() && self.known(divisor).is_some_and(|by| !is_shift(by))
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
        let variable =
            [target, source].into_iter().find_map(|pointer| Derived::on_stack(self.function, pointer, length));
        // A variable that is copied in the pieces that it is aligned to is not cut into smaller ones.
        let grain =
            variable.filter(|_| self.context.options.optimizes_fully()).map_or(1, |Derived { base, offset }| {
                1 << (self.function.slots[self.function[base].data as usize].alignment | offset.unwrap_or(1) as u64)
                    .trailing_zeros()
            });
        let grain = grain.max(inst.traits().alignment().into()).min(8);
        let may_free_stack =
            self.context.options.optimizes_fully() && length <= STACK_COPY_BYTES && grain >= 4 && variable.is_some();
        // A caller may yet show that it copies such a variable.
        let can_wait = !self.stage.is_last && variable.is_none() && grain < 4 && self.context.options.optimizes_fully();
        if length > self.target.conventions.unrolled_copy_bytes && !may_free_stack || can_wait {
            return None;
        }
        let (mut words, mut offset) = (SmallVec::<[(u64, Value); 16]>::new(), 0);
        while offset < length {
            let traits = inst.traits().at_offset(offset);
            let ty = Type::int(8 << (length - offset).min(grain).ilog2());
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
