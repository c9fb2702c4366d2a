//! Stack variables that are used at several types, and those that have lifetime markers.

use super::Generator;
use super::emit::{BOOL, I8, I32, I64, constant};
use super::memory::alignment_of;
use super::objects::byte_array;
use crate::random::Feature;
use crate::random::program::*;
use crate::reference::{Type, Value};

const POINTER: Type = Type::pointer(GENERIC);
const MARKERS: [Marker; 2] = [Marker::Start, Marker::End];

/// What may be read from a byte.
#[derive(Clone, PartialEq)]
enum Byte {
    Nothing,
    Anything,
    /// It is of a value that fills no whole bytes, which only a load of the same type at this offset can read.
    Padded(Type, u32),
}

/// An array of words.
#[derive(Clone)]
struct Marked {
    start: Operand,
    words: u32,
    /// How many of them its last marker made live.
    live_words: u32,
}

impl Generator<'_> {
    /// Accesses at constant offsets, which invite promotion, of types that overlap in every way.
    pub fn union(&mut self) {
        let size = self.choose(&[4, 4, 8, 8, 16, 24]);
        let declared = if size <= 8 && self.rng.bool() { Type::int(8 * size) } else { byte_array(size) };
        let variable = self.emit(Action::Allocate(declared), &[], &POINTER);
        let mut bytes = vec![Byte::Nothing; size as usize];
        for _ in 0..self.rng.u32(4..10) {
            match self.rng.u32(..8) {
                0..4 => self.store_member(&variable, &mut bytes),
                4 if self.may_nest() => {
                    let (condition, mut if_taken) = (self.variable(&BOOL), bytes.clone());
                    self.branch(&condition, false, |g| g.store_member(&variable, &mut if_taken));
                    let differing = bytes.iter_mut().zip(if_taken).filter(|(byte, other)| *byte != other);
                    differing.for_each(|(byte, _)| *byte = Byte::Nothing);
                }
                5 if self.may_nest() => self.unreachable_code(|g| g.store_member(&variable, &mut bytes.clone())),
                _ => self.load_member(&variable, &bytes),
            }
        }
        self.load_member(&variable, &bytes);
    }

    /// A type that fits so many bytes, and an offset for it.
    fn member_of(&mut self, size: u32) -> (Type, u32) {
        let ty = match self.rng.u32(..6) {
            0 => BOOL,
            1 if self.has(Feature::OddIntegers) => Type::int(self.choose(&[3, 7, 12, 20, 24, 24, 33, 48])),
            2 => Type::int(8 * size.min(8)),
            _ => self.memory_type(),
        };
        let ty = if ty.bytes() <= size { ty } else { I32 };
        let unit = if self.one_in(6) { 1 } else { ty.bytes().next_power_of_two() };
        let position = if self.rng.bool() { 0 } else { self.rng.u32(..=(size - ty.bytes()) / unit) };
        (ty, position * unit)
    }

    fn store_member(&mut self, variable: &Operand, bytes: &mut [Byte]) {
        let (ty, offset) = self.member_of(bytes.len() as u32);
        let (pointer, align) = (self.offset(variable, offset), alignment_of(offset));
        let is_padded = !ty.bits().is_multiple_of(8);
        if !is_padded && self.one_in(6) {
            let source = self.read_only_memory();
            self.perform(Action::Fill("memcpy", align), &[&pointer, &source, &constant(&I64, ty.bytes())]);
        } else {
            let value = self.operand(&ty);
            let value = self.settled(&value);
            self.store(&value, &pointer, align);
        }
        let range = offset as usize..(offset + ty.bytes()) as usize;
        bytes[range].fill(if is_padded { Byte::Padded(ty, offset) } else { Byte::Anything });
    }

    fn load_member(&mut self, variable: &Operand, bytes: &[Byte]) {
        for _ in 0..8 {
            let (ty, offset) = match self.choose(bytes) {
                Byte::Padded(ty, offset) => (ty, offset),
                _ => self.member_of(bytes.len() as u32),
            };
            let wanted = if ty.bits().is_multiple_of(8) { Byte::Anything } else { Byte::Padded(ty.clone(), offset) };
            if bytes[offset as usize..][..ty.bytes() as usize].iter().all(|byte| *byte == wanted) {
                let pointer = self.offset(variable, offset);
                let value = self.load(&pointer, &ty, alignment_of(offset));
                return self.define(value);
            }
        }
    }

    /// A function for each marker, which marks its argument. They come first, and only markers call them.
    pub fn marking_functions(&mut self) {
        for marker in MARKERS {
            let parameter = Parameter { ty: POINTER, is_by_value: false, attributes: "" };
            let marked = self.begin_function(Signature { parameters: vec![parameter; 3], result: None });
            (self.function.linkage, self.function.attributes) = ("internal ", "alwaysinline ");
            self.perform(Action::Mark(marker), &[&constant(&I64, -1), &marked[0]]);
            self.end_function(None);
        }
        self.first_callee = MARKERS.len();
    }

    /// Arrays that come and go. Variable indices keep them in memory, which those that are never live together may share.
    pub fn lifetimes(&mut self) {
        let mut arrays = Vec::new();
        for _ in 0..self.rng.u32(2..4) {
            let words = self.choose(&[2, 4, 4, 8]);
            let start = self.emit(Action::Allocate(Type::Array(words, Box::new(I32))), &[], &POINTER);
            arrays.push(Marked { start, words, live_words: 0 });
        }
        for _ in 0..self.rng.u32(6..14) {
            let index = self.rng.usize(..arrays.len());
            match (self.rng.u32(..8), arrays[index].live_words) {
                // Now and then a marker is repeated.
                (0, 0) | (1..4, 1..) => self.mark(Marker::End, &mut arrays, index),
                (0, _) | (_, 0) => self.mark(Marker::Start, &mut arrays, index),
                (4, _) if self.may_nest() => {
                    let condition = self.variable(&BOOL);
                    self.branch(&condition, false, |g| g.access_word(&arrays[index], true));
                }
                (kind, _) => self.access_word(&arrays[index], kind == 5),
            }
        }
        arrays.iter().filter(|array| array.live_words > 0).for_each(|array| self.access_word(array, false));
    }

    fn access_word(&mut self, array: &Marked, is_store: bool) {
        let index = self.below(&I32, array.live_words);
        let pointer = self.index(&array.start, &I32, &index);
        if is_store {
            let value = self.operand(&I32);
            self.store(&value, &pointer, 4);
        } else {
            let value = self.load(&pointer, &I32, 4);
            self.observe(&value);
        }
    }

    /// A start is followed by what fills the marked part.
    fn mark(&mut self, marker: Marker, arrays: &mut [Marked], index: usize) {
        let Marked { start, mut words, .. } = arrays[index].clone();
        let other = arrays[(index + 1) % arrays.len()].start.clone();
        let is_indirect = self.has(Feature::IndirectLifetimes) && self.rng.bool();
        match self.rng.u32(..4) {
            0 if is_indirect && self.first_callee > 0 => {
                let function = marker as usize;
                let call = Action::Call(self.program.functions[function].signature.clone());
                self.perform(call, &[&Operand::Function(function), &self.input.clone(), &self.output.clone(), &start]);
            }
            1 if is_indirect => {
                words = self.rng.u32(1..words);
                self.perform(Action::Mark(marker), &[&constant(&I64, 4 * words), &start]);
            }
            _ => {
                let pointer = if is_indirect { self.disguised(&start, &other) } else { start.clone() };
                let size = self.choose(&[constant(&I64, 4 * words), constant(&I64, -1)]);
                self.perform(Action::Mark(marker), &[&size, &pointer]);
            }
        }
        arrays[index].live_words = if marker == Marker::Start { words } else { 0 };
        if marker == Marker::Start {
            let byte = self.variable(&I8);
            self.perform(Action::Fill("memset", 16), &[&start, &byte, &constant(&I64, 4 * words)]);
        }
    }

    /// The same address, after casts, or chosen over `other` by a select or a phi.
    fn disguised(&mut self, pointer: &Operand, other: &Operand) -> Operand {
        let is_first = self.rng.bool();
        let [first, second] = if is_first { [pointer, other] } else { [other, pointer] };
        match self.rng.u32(..5) {
            0 => self.cast(pointer, LOCAL),
            1 => {
                let local = self.cast(pointer, LOCAL);
                self.cast(&local, GENERIC)
            }
            2 => self.index(pointer, &I32, &constant(&I64, 0)),
            3 => {
                let condition = self.hidden(&Value::splat(&BOOL, is_first));
                self.select(&condition, first, second)
            }
            _ => {
                let condition = self.hidden(&Value::splat(&BOOL, is_first));
                let (detour, join) = (self.new_block(&[]), self.new_block(&[POINTER]));
                let to_join = |value: &Operand| Edge { block: join, arguments: vec![value.clone()] };
                let to_detour = Edge { block: detour, arguments: Vec::new() };
                self.terminate(Terminator::Branch(condition, [to_join(first), to_detour]));
                self.block = detour;
                self.terminate(Terminator::Jump(to_join(second)));
                self.block = join;
                self.parameters_of(join).remove(0)
            }
        }
    }
}
