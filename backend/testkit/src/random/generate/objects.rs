//! Objects in each space, and pointers into them.

use super::Generator;
use super::emit::{BOOL, I8, I32, I64, constant};
use super::types::is_pointer;
use crate::random::program::*;
use crate::reference::{Scalar, Type, Value};

pub const OBJECT_SIZE: u32 = 96;
/// Each pointer in scope is aligned to 16 and has this many bytes that its thread may read and write, so that any may
/// take the place of another in a phi, a select or a call. Two of them often overlap.
pub const WINDOW: u32 = BY_VALUE_SIZE;

#[derive(Clone)]
pub struct Object {
    pub start: Operand,
    pub is_on_stack: bool,
}

pub fn byte_array(size: u32) -> Type {
    Type::Array(size, Box::new(I8))
}

pub fn space_of(pointer: &Operand) -> u32 {
    if let Type::Scalar(Scalar::Pointer(space)) = *pointer.ty() { space } else { GENERIC }
}

impl Generator<'_> {
    /// Only small ones outside shared memory have random contents.
    pub fn global(&mut self, space: u32, size: u32) -> Operand {
        let element = Type::int(self.choose(&[8, 16, 32, 64]));
        let ty = Type::Array(size / element.bytes(), Box::new(element));
        let initializer = (space != SHARED && size == OBJECT_SIZE).then(|| Value::random(&ty, &mut self.rng));
        self.program.globals.push(Global { space, size, initializer });
        Operand::Global(self.program.globals.len() - 1, Type::pointer(space))
    }

    pub fn kernel_objects(&mut self) {
        self.add_object(self.output.clone(), false);
        for space in [GLOBAL, SHARED] {
            if self.rng.bool() {
                let whole = self.global(space, OBJECT_SIZE * self.program.threads);
                let own = self.own_part(&whole, OBJECT_SIZE);
                self.add_object(own, false);
            }
        }
        if self.rng.bool() {
            self.stack_object();
        }
    }

    pub fn stack_object(&mut self) {
        let start = self.emit(Action::Allocate(byte_array(OBJECT_SIZE)), &[], &Type::pointer(GENERIC));
        self.add_object(start, true);
    }

    fn add_object(&mut self, start: Operand, is_on_stack: bool) {
        if space_of(&start) != GLOBAL {
            let source = self.read_only_memory();
            self.perform(Action::Fill("memcpy", 16), &[&start, &source, &constant(&I64, OBJECT_SIZE)]);
        }
        self.define(start.clone());
        self.scope.objects.push(Object { start, is_on_stack });
    }

    pub fn observe_objects(&mut self) {
        for Object { start, .. } in self.scope.objects.clone() {
            if start != self.output {
                let (copy, align) = self.output_for(&start, OBJECT_SIZE);
                self.perform(Action::Fill("memcpy", align), &[&copy, &start, &constant(&I32, OBJECT_SIZE)]);
            }
        }
    }

    pub fn read_only_memory(&mut self) -> Operand {
        self.choose(&[self.input.clone(), self.table.clone()])
    }

    pub fn cast(&mut self, pointer: &Operand, space: u32) -> Operand {
        if space_of(pointer) == space {
            pointer.clone()
        } else {
            self.compute("addrspacecast", &[pointer], &Type::pointer(space))
        }
    }

    pub fn window(&mut self) -> Operand {
        self.existing(is_pointer).expect("every function has a window")
    }

    /// For a space other than the generic one, a window in it must be in scope.
    pub fn window_in(&mut self, space: u32) -> Operand {
        let window = self
            .existing(|ty| *ty == Type::pointer(space))
            .filter(|_| space != GENERIC)
            .unwrap_or_else(|| self.window());
        self.cast(&window, space)
    }

    pub fn new_window(&mut self) {
        let object = (!self.scope.objects.is_empty()).then(|| self.choose(&self.scope.objects.clone()));
        let window = match (self.rng.u32(..8), object) {
            (0..3, Some(Object { start, .. })) => {
                let positions = (OBJECT_SIZE - WINDOW) / 16 + 1;
                let position = if self.rng.bool() {
                    self.below(&I32, positions)
                } else {
                    constant(&I64, self.rng.u32(..positions))
                };
                self.index(&start, &Type::Vector(4, Scalar::Int(32)), &position)
            }
            (3, Some(Object { start, is_on_stack })) => {
                let generic = self.cast(&start, GENERIC);
                self.cast(&generic, if is_on_stack { LOCAL } else { space_of(&start).max(GLOBAL) })
            }
            (4, _) => {
                let (generic, distance) = (self.window_in(GENERIC), self.rng.i32(-99..99));
                let address = self.compute("ptrtoint", &[&generic], &I64);
                // The flags of sums of addresses would depend on where objects are.
                let (flipped, key) =
                    (self.with_constant("xor", &address, distance), self.hidden(&Value::splat(&I64, distance)));
                let address = self.apply("xor", &[&flipped, &key]);
                self.compute("inttoptr", &[&address], generic.ty())
            }
            _ => {
                let (a, b, condition) = (self.window_in(GENERIC), self.window_in(GENERIC), self.variable(&BOOL));
                self.select(&condition, &a, &b)
            }
        };
        self.define(window);
    }
}
