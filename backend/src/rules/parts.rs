//! Values that are held in parts: aggregates, and every type that no register fits.

use smallvec::SmallVec;
use tdgen_rules::{Machine, Shape, Type};

use crate::ir::{Bits, Value, sign_extend};
use crate::rules::{Builder, Stage};
use crate::support::limits;
use crate::target::op;

const TRIE_WIDTH: usize = 16;
const TRIE_LEVELS: u32 = limits::VALUE_MEMBERS.ilog(TRIE_WIDTH as u64);
const ABSENT: u64 = u64::MAX;

fn trie_digits(index: usize) -> impl Iterator<Item = usize> {
    (0..TRIE_LEVELS).rev().map(move |level| index / TRIE_WIDTH.pow(level) % TRIE_WIDTH)
}

impl<S: Stage> Builder<'_, '_, S> {
    /// This builds no instruction, so it works anywhere.
    #[inline]
    pub fn part_of(&mut self, whole: Value, index: usize, ty: Type) -> Value {
        match (self.function[whole].op, self.function.operands(whole).get(index)) {
            (op::PARTS, Some(&part)) => part,
            (op::INSERT_VALUE, _) => self.inserted_part(whole, index, ty),
            (op::CONSTANT | op::WIDE_CONSTANT, _) => self.constant_part(whole, index as u32, ty),
            (op::ZERO, _) => self.function.zero(ty),
            (op::UNDEFINED, _) => self.function.unique(op::UNDEFINED, ty, self.function[whole].data),
            _ => self.ill_typed(format!("a {:?} has no parts yet", self.function[whole].ty)),
        }
    }

    /// An insertion into a large aggregate does not copy its parts. It stays as an `insert_value` in no block, of
    /// which the operand has the old parts, and `data` is the root of a persistent trie of the new ones in `words`.
    pub fn insert_field(&mut self, ty: Type, aggregate: Value, index: usize, field: Value) -> Value {
        if self.context.module.types.field(ty, TRIE_WIDTH as u64).is_none() {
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
        match self.target.shape(whole_type) {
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
            self.context.module.types.fields(ty).map(|(_, field)| field).collect()
        } else {
            self.target.parts(ty)
        }
    }

    pub fn all_parts(&mut self, whole: Value) -> SmallVec<[Value; 8]> {
        let types = self.part_types(self.function[whole].ty);
        types.into_iter().enumerate().map(|(index, ty)| self.part_of(whole, index, ty)).collect()
    }

    /// A phi for each register of the type, with no operands yet.
    pub fn empty_phi(&mut self, ty: Type) -> Value {
        if self.target.is_register(ty) {
            return self.function.append(op::PHI, ty, &[], 0);
        }
        let parts: SmallVec<[Value; 8]> = self.part_types(ty).into_iter().map(|part| self.empty_phi(part)).collect();
        self.function.create(op::PARTS, ty, &parts, 0)
    }

    /// `incoming` alternates between values and labels.
    pub fn fill_phi(&mut self, phi: Value, incoming: &[Value]) {
        if self.function[phi].op == op::PHI {
            return self.function.set_operands(phi, incoming);
        }
        for (index, part) in self.function.copy_operands(phi).into_iter().enumerate() {
            let (ty, mut parts) = (self.function[part].ty, SmallVec::<[Value; 8]>::from_slice(incoming));
            parts.iter_mut().step_by(2).for_each(|value| *value = self.part_of(*value, index, ty));
            self.fill_phi(part, &parts);
        }
    }
}
