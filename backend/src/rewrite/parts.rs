//! Values that are held in parts: aggregates, and every type that no register fits.

use smallvec::SmallVec;
use tdgen_rules::actions::access;
use tdgen_rules::{Machine, Op, RuleId, Shape, Traits, Type};

use super::Rewriter;
use crate::ir::{Bits, Value, sign_extend};
use crate::target::{TABLES, is_register, op};

const TRIE_WIDTH: usize = 16;
const TRIE_LEVELS: u32 = crate::limits::VALUE_MEMBERS.ilog(TRIE_WIDTH as u64);
const ABSENT: u64 = u64::MAX;

fn trie_digits(index: usize) -> impl Iterator<Item = usize> {
    (0..TRIE_LEVELS).rev().map(move |level| index / TRIE_WIDTH.pow(level) % TRIE_WIDTH)
}

impl Rewriter<'_, '_> {
    /// This builds no instruction, so it works anywhere.
    #[inline]
    pub(super) fn part_of(&mut self, whole: Value, index: usize, ty: Type) -> Value {
        match (self.function[whole].op, self.function.operands(whole).get(index)) {
            (op::PARTS, Some(&part)) => part,
            (op::INSERT_VALUE, _) => self.inserted_part(whole, index, ty),
            (op::CONSTANT | op::WIDE_CONSTANT, _) => self.constant_part(whole, index as u32, ty),
            (op::ZERO, _) => self.function.zero(ty),
            (op::UNDEFINED, _) => self.function.undefined(ty),
            _ => self.ill_typed(format!("a {:?} has no parts yet", self.function[whole].ty)),
        }
    }

    /// An insertion into a large aggregate does not copy its parts. It stays as an `insert_value` in no block, of
    /// which the operand has the old parts, and `data` is the root of a persistent trie of the new ones in `words`.
    pub(super) fn insert_field(&mut self, ty: Type, aggregate: Value, index: usize, field: Value) -> Value {
        if self.unit.module.types.field(ty, TRIE_WIDTH as u64).is_none() {
            let mut parts = self.all_parts(aggregate);
            parts[index] = field;
            return self.function.create(op::PARTS, ty, &parts, 0);
        }
        let (base, mut node) = match self.function[aggregate].op {
            op::INSERT_VALUE => (self.function.operands(aggregate)[0], self.function[aggregate].data),
            _ => (aggregate, ABSENT),
        };
        let words = &mut self.function.words;
        let root = words.len() as u64;
        for (digit, level) in trie_digits(index).zip(1..) {
            let copy = words.len();
            match node {
                ABSENT => words.extend([ABSENT; TRIE_WIDTH]),
                _ => words.extend_from_within(node as usize..node as usize + TRIE_WIDTH),
            }
            let next = if level == TRIE_LEVELS { field.0.into() } else { words.len() as u64 };
            node = std::mem::replace(&mut words[copy + digit], next);
        }
        self.function.create(op::INSERT_VALUE, ty, &[base], root)
    }

    fn inserted_part(&mut self, whole: Value, index: usize, ty: Type) -> Value {
        let step = |node: u64, digit| Some(self.function.words[node as usize + digit]).filter(|&next| next != ABSENT);
        match trie_digits(index).try_fold(self.function[whole].data, step) {
            Some(field) => Value(field as u32),
            None => self.part_of(self.function.operands(whole)[0], index, ty),
        }
    }

    fn constant_part(&mut self, whole: Value, index: u32, ty: Type) -> Value {
        let (whole_type, limbs) = (self.function[whole].ty, self.function.limbs(whole).unwrap_or_default());
        let (mut bits, width) = (Bits::default(), whole_type.element_bits());
        match TABLES.shape(whole_type) {
            // The sign fills the spare bits, so that small negative numbers stay small.
            Shape::Widened(_) if ty.is_int() && ty.bits() <= 64 => {
                return self.function.int(ty, sign_extend(limbs[0], width));
            }
            Shape::Widened(_) => {
                (0..ty.lanes().max(1)).for_each(|lane| bits.place(lane * ty.element_bits(), limbs, lane * width, width))
            }
            Shape::Pieces(lanes) => {
                let in_pieces = index.min(whole_type.lanes() / u32::from(lanes));
                bits.place(0, limbs, (in_pieces * u32::from(lanes) + index - in_pieces) * width, ty.bits());
            }
            _ => bits.place(0, limbs, index * ty.bits(), ty.bits()),
        }
        self.function.constant(ty, &bits.0)
    }

    fn part_types(&self, ty: Type) -> SmallVec<[Type; 8]> {
        if ty.is_aggregate() {
            self.unit.module.types.fields(ty).map(|(_, field)| field).collect()
        } else {
            TABLES.parts(ty)
        }
    }

    pub(super) fn all_parts(&mut self, whole: Value) -> SmallVec<[Value; 8]> {
        let types = self.part_types(self.function[whole].ty);
        types.into_iter().enumerate().map(|(index, ty)| self.part_of(whole, index, ty)).collect()
    }

    /// An instruction on the registers that hold these operands and results.
    pub(super) fn keep_in_registers(&mut self, op: Op, rule: RuleId, results: &[Type], operands: &[Value]) -> Value {
        let mut sources = Vec::new();
        operands.iter().for_each(|&operand| self.list_registers(operand, &mut sources));
        let targets: Vec<Type> = results.iter().flat_map(|&ty| TABLES.registers(ty)).collect();
        let instruction = self.keep((op, 0, rule), &targets, &sources, None);
        let mut registers = self.function.results(instruction);
        let values: Vec<Value> = results.iter().map(|&ty| self.gather_registers(ty, &mut registers)).collect();
        match values[..] {
            [] => instruction,
            [only] => only,
            _ => self.compose(Type::TUPLE, &values),
        }
    }

    fn list_registers(&mut self, value: Value, registers: &mut Vec<Value>) {
        if is_register(self.function[value].ty) {
            return registers.push(value);
        }
        self.all_parts(value).into_iter().for_each(|part| self.list_registers(part, registers));
    }

    fn gather_registers(&mut self, ty: Type, registers: &mut impl Iterator<Item = Value>) -> Value {
        if is_register(ty) {
            return registers.next().expect("there is a result for each register");
        }
        let parts: Vec<Value> =
            TABLES.parts(ty).into_iter().map(|part| self.gather_registers(part, registers)).collect();
        self.compose(ty, &parts)
    }

    /// A phi for each register of the type, with no operands yet.
    pub(super) fn empty_phi(&mut self, ty: Type) -> Value {
        if is_register(ty) {
            return self.function.append(op::PHI, ty, &[], 0);
        }
        let parts: SmallVec<[Value; 8]> = self.part_types(ty).into_iter().map(|part| self.empty_phi(part)).collect();
        self.function.create(op::PARTS, ty, &parts, 0)
    }

    /// `incoming` alternates between values and labels.
    pub(super) fn fill_phi(&mut self, phi: Value, incoming: &[Value]) {
        if self.function[phi].op == op::PHI {
            return self.function.set_operands(phi, incoming);
        }
        for (index, part) in self.function.copy_operands(phi).into_iter().enumerate() {
            let (ty, mut parts) = (self.function[part].ty, SmallVec::<[Value; 8]>::from_slice(incoming));
            parts.iter_mut().step_by(2).for_each(|value| *value = self.part_of(*value, index, ty));
            self.fill_phi(part, &parts);
        }
    }

    /// Loads a value of any type, with as few instructions as its alignment allows.
    pub(super) fn load_whole(&mut self, pointer: Value, ty: Type, traits: Traits) -> Value {
        let mut members = Vec::new();
        self.list_members(ty, 0, &mut members);
        let values = access::load(self, pointer, &members, traits);
        self.assemble(ty, &mut values.into_iter())
    }

    pub(super) fn store_whole(&mut self, pointer: Value, value: Value, traits: Traits) {
        let mut members = Vec::new();
        self.list_values(value, 0, &mut members);
        access::store(self, pointer, &members, traits);
    }

    fn list_members(&self, ty: Type, offset: u32, members: &mut Vec<(u32, Type)>) {
        if !ty.is_aggregate() {
            return members.push((offset, ty));
        }
        self.unit.module.types.fields(ty).for_each(|(at, field)| self.list_members(field, offset + at as u32, members));
    }

    fn list_values(&mut self, value: Value, offset: u32, members: &mut Vec<(u32, Value)>) {
        let ty = self.function[value].ty;
        if !ty.is_aggregate() {
            return members.push((offset, value));
        }
        for (index, (at, field)) in self.unit.module.types.fields(ty).enumerate() {
            let part = self.part_of(value, index, field);
            self.list_values(part, offset + at as u32, members);
        }
    }

    fn assemble(&mut self, ty: Type, members: &mut impl Iterator<Item = Value>) -> Value {
        if !ty.is_aggregate() {
            return members.next().expect("each member was loaded");
        }
        let fields: SmallVec<[Value; 8]> =
            self.unit.module.types.fields(ty).map(|(_, field)| self.assemble(field, members)).collect();
        self.function.create(op::PARTS, ty, &fields, 0)
    }
}
