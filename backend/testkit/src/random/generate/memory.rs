//! Loads, stores, copies and atomics.

use super::Generator;
use super::control::Induction;
use super::emit::{BOOL, I8, I32, I64, constant};
use super::objects::{Object, WINDOW, byte_array, space_of};
use super::types::is_pointer;
use crate::random::Feature;
use crate::random::program::*;
use crate::reference::Type;

/// The alignment of an offset from a window.
pub fn alignment_of(offset: u32) -> u32 {
    1 << (offset | 16).trailing_zeros()
}

impl Generator<'_> {
    pub fn memory_operation(&mut self) {
        match self.rng.u32(..16) {
            0..4 => self.new_window(),
            4..8 => self.adjacent_accesses(),
            8 | 9 => self.fill(),
            10 | 11 if self.has(Feature::Atomics) => self.atomic(),
            12 => self.through_variable(),
            _ => {
                let (ty, is_store) = (self.memory_type(), self.rng.bool());
                let base = if !is_store && self.one_in(4) { self.read_only_memory() } else { self.window() };
                let (pointer, align) = self.place(&base, ty.bytes());
                self.access(&pointer, &ty, align, is_store);
            }
        }
    }

    /// A type of whole bytes, so that it may be read from or written over any other.
    pub fn memory_type(&mut self) -> Type {
        let native = Type::int(self.choose(&[8, 16, 32, 64]));
        let recent = self.existing(|ty| ty.scalar().is_some() && !is_pointer(ty)).map(|value| value.ty().clone());
        let ty = recent.filter(|_| self.one_in(3)).unwrap_or_else(|| self.number_type());
        if ty.bits().is_multiple_of(8) && ty.bytes() <= WINDOW && self.may_pack(&ty) && !self.one_in(4) {
            ty
        } else {
            native
        }
    }

    /// A pointer to some bytes within a window, and an alignment that it has.
    fn place(&mut self, window: &Operand, size: u32) -> (Operand, u32) {
        let unit = if self.one_in(4) { self.choose(&[1, 2, 4, 8]) } else { size.next_power_of_two().min(16) };
        let positions = (WINDOW - size) / unit + 1;
        if self.rng.bool() {
            let offset = self.rng.u32(..positions) * unit;
            return (self.offset(window, offset), if self.rng.bool() { unit } else { alignment_of(offset) });
        }
        let ty = self.choose(&[I8, I32, I32, I64]);
        let position = self.below(&ty, positions);
        (self.index(window, &byte_array(unit), &position), unit)
    }

    fn access(&mut self, pointer: &Operand, ty: &Type, align: u32, is_store: bool) {
        let is_volatile = self.one_in(16) && space_of(pointer) != CONSTANT;
        let access = Access { align, is_volatile, ordering: None };
        if is_store {
            let value = self.operand(ty);
            let value = self.settled(&value);
            self.perform(Action::Store(access), &[&value, pointer]);
        } else {
            let value = self.emit(Action::Load(access), &[pointer], ty);
            self.define(value);
        }
    }

    /// A run that invites vectorizing, with accesses in between that may overlap it.
    fn adjacent_accesses(&mut self) {
        let ty = self
            .memory_type()
            .scalar()
            .map(Type::Scalar)
            .filter(|ty| matches!(ty.bits(), 8 | 16 | 32 | 64))
            .unwrap_or(I32);
        let (size, count, window) = (ty.bytes(), self.choose(&[2, 2, 3, 4, 4, 8]), self.window());
        let first = if self.one_in(3) { self.rng.u32(..=(WINDOW / size - count).min(3)) } else { 0 };
        let mut offsets: Vec<u32> = (first..first + count).map(|index| index * size).collect();
        if self.one_in(3) {
            self.rng.shuffle(&mut offsets);
        }
        let is_store = self.rng.bool();
        for &offset in &offsets {
            let pointer = self.offset(&window, offset);
            self.access(&pointer, &ty, alignment_of(offset), is_store);
            if self.one_in(4) {
                let (other, offset) =
                    (if self.rng.bool() { window.clone() } else { self.window() }, self.choose(&offsets));
                let (pointer, is_store) = (self.offset(&other, offset), self.rng.bool());
                let ty = self.choose(&[I8, ty.clone()]);
                self.access(&pointer, &ty, alignment_of(offset), is_store);
            }
        }
    }

    /// Indexes a window by a loop's counter, through sums that wrap unless their flags say otherwise.
    pub fn strided_access(&mut self, Induction { variable, start, step, passes }: &Induction) {
        let ty = Type::int(self.choose(&[8, 16, 32]));
        let capacity = (WINDOW / ty.bytes()) as i32;
        let travel = step * (*passes as i32 - 1);
        let scale = if 2 * travel.abs() < capacity { self.rng.i32(1..=2) } else { 1 };
        let first = self.rng.i32(0..capacity - scale * travel.abs()) - scale * travel.min(0);
        let (extension, wide) = (self.word("sext zext"), self.choose(&[I64, I64, I32, variable.ty().clone()]));
        // The base is some way into the window. Only a signed index reaches back from it.
        let origin = self.rng.i32(0..=if extension == "sext" { capacity } else { first + scale * travel.min(0) });
        let addend = self.rng.i32(-3..=3);
        let scaled = match scale {
            1 => variable.clone(),
            _ if self.rng.bool() => self.with_constant("shl", variable, 1),
            _ => self.with_constant("mul", variable, 2),
        };
        let bias = self.maybe_hidden(variable.ty(), first - origin - addend - start * scale);
        let biased = self.apply("add", &[&scaled, &bias]);
        let index = if self.one_in(4) {
            self.with_constant("sub", &biased, -addend)
        } else {
            self.with_constant("add", &biased, addend)
        };
        let (index, window) = (self.resize(&index, extension, &wide), self.window());
        let base = self.offset(&window, origin as u32 * ty.bytes());
        let (pointer, is_store) = (self.index(&base, &ty, &index), self.rng.bool());
        self.access(&pointer, &ty, ty.bytes(), is_store);
    }

    fn fill(&mut self) {
        let longest = self.choose(&[1, 3, 4, 8, 15, 16, 24, 32, 48]);
        let length_type = self.choose(&[I32, I64]);
        let length =
            if self.one_in(3) { self.below(&length_type, longest + 1) } else { constant(&length_type, longest) };
        let window = self.window();
        let (to, align) = self.place(&window, longest);
        let (name, source) = match self.rng.u32(..4) {
            0 => {
                let byte = self.operand(&I8);
                return self.perform(Action::Fill("memset", align), &[&to, &byte, &length]);
            }
            1 if self.has(Feature::Memmove) => ("memmove", window),
            2 if self.has(Feature::Memmove) => ("memmove", self.window()),
            _ => ("memcpy", self.read_only_memory()),
        };
        let (from, source_align) = self.place(&source, longest);
        self.perform(Action::Fill(name, align.min(source_align)), &[&to, &from, &length]);
    }

    pub fn atomic_access(&mut self, ty: &Type, orderings: &[&str]) -> Access {
        let scope = self.choose(&["", "", "syncscope(\"block\") ", "syncscope(\"device\") "]);
        Access { align: ty.bytes(), is_volatile: false, ordering: Some(format!("{scope}{}", self.choose(orderings))) }
    }

    fn atomic(&mut self) {
        let objects: Vec<Object> = self.scope.objects.iter().filter(|object| !object.is_on_stack).cloned().collect();
        let Some(Object { start, .. }) = self.rng.choice(objects) else { return };
        let (ty, space) = (Type::int(self.choose(&[8, 16, 32, 32, 64])), self.choose(&[GENERIC, space_of(&start)]));
        let (start, position) = (self.cast(&start, space), self.below(&I32, 8));
        let (pointer, value) = (self.index(&start, &ty, &position), self.operand(&ty));
        let result = match self.rng.u32(..8) {
            0 => {
                let access = self.atomic_access(&ty, &["monotonic", "release", "seq_cst"]);
                return self.perform(Action::Store(access), &[&value, &pointer]);
            }
            1 => {
                let access = self.atomic_access(&ty, &["monotonic", "acquire", "seq_cst"]);
                self.emit(Action::Load(access), &[&pointer], &ty)
            }
            2 | 3 => {
                let expected = if self.rng.bool() { self.load(&pointer, &ty, ty.bytes()) } else { self.operand(&ty) };
                let access = self.atomic_access(&ty, &["monotonic monotonic", "acq_rel acquire", "seq_cst seq_cst"]);
                self.emit(Action::CompareExchange(access), &[&pointer, &expected, &value], &Type::pair(ty, BOOL))
            }
            _ => {
                let operation =
                    self.word("xchg add sub and nand or xor min max umin umax uinc_wrap udec_wrap usub_cond usub_sat");
                let access = self.atomic_access(&ty, &["monotonic", "acquire", "release", "acq_rel", "seq_cst"]);
                self.emit(Action::Update(operation, access), &[&pointer, &value], &ty)
            }
        };
        self.define(result);
    }

    /// Keeps a value of any type in a stack variable, as unoptimized code does.
    pub fn through_variable(&mut self) {
        let ty = if self.one_in(4) { Type::pointer(GENERIC) } else { self.data_type(2) };
        let (variable, value) =
            (self.emit(Action::Allocate(ty.clone()), &[], &Type::pointer(GENERIC)), self.operand(&ty));
        self.store(&value, &variable, 16);
        let store_another = |g: &mut Self| {
            let value = g.operand(&ty);
            g.store(&value, &variable, 16);
        };
        if self.may_nest() && self.rng.bool() {
            let condition = self.variable(&BOOL);
            self.branch(&condition, false, store_another);
        }
        if self.may_nest() && self.rng.bool() {
            self.unreachable_code(store_another);
        }
        let is_volatile = self.one_in(3);
        let loaded = self.emit(Action::Load(Access { align: 16, is_volatile, ordering: None }), &[&variable], &ty);
        self.define(loaded);
    }
}
