//! The registers of a function, numbered as they first appear.

use std::io::Write;

use tdgen_rules::{Shape, Type};

use super::{FIXED, write_number, write_start};
use crate::ir::Value;
use crate::target::Target;

/// Where its name is.
#[derive(Clone, Copy, Default)]
pub struct Register {
    start: u32,
    length: u32,
}

#[derive(Default)]
pub struct Registers {
    /// One after the other, and then `FIXED` spare bytes.
    names: Vec<u8>,
    /// Empty for a value that has none yet.
    of_values: Vec<Register>,
    /// For each register class.
    counts: Vec<u32>,
}

impl Registers {
    pub fn reset(&mut self, target: &Target, value_count: usize) {
        self.names.resize(FIXED, 0);
        self.of_values.clear();
        self.of_values.resize(value_count, Register::default());
        self.counts.clear();
        self.counts.resize(target.register_classes.len(), 0);
    }

    pub fn add(&mut self, target: &Target, ty: Type) -> Register {
        let Shape::Register(class) = target.shape(ty) else { unreachable!("legalizing leaves no {ty:?}") };
        self.counts[class as usize] += 1;
        let start = self.names.len() - FIXED;
        self.names.truncate(start);
        self.names.extend_from_slice(target.register_classes[class as usize].prefix.as_bytes());
        write_number(&mut self.names, self.counts[class as usize]);
        let length = self.names.len() - start;
        self.names.extend([0; FIXED]);
        Register { start: start as u32, length: length as u32 }
    }

    #[inline]
    pub fn of(&mut self, target: &Target, value: Value, ty: Type) -> Register {
        if self.of_values[value.index()].length == 0 {
            self.of_values[value.index()] = self.add(target, ty);
        }
        self.of_values[value.index()]
    }

    #[inline]
    pub fn write(&self, register: Register, out: &mut Vec<u8>) {
        write_start(out, &self.names[register.start as usize..], register.length as usize);
    }

    /// As DWARF has it, unless the name is too long for that.
    pub fn name_as_number(&self, register: Register) -> Option<u64> {
        let name = &self.names[register.start as usize..][..register.length as usize];
        (name.len() <= size_of::<u64>()).then(|| name.iter().fold(0, |number, &letter| number << 8 | u64::from(letter)))
    }

    pub fn declare(&self, target: &Target, out: &mut Vec<u8>) {
        for (class, count) in
            target.register_classes.iter().zip(self.counts.iter().copied()).filter(|&(_, count)| count > 0)
        {
            _ = writeln!(out, "\t.reg {} \t{}<{}>;", class.declaration, class.prefix, count + 1);
        }
    }
}
