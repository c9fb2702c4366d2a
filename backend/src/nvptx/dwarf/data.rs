//! The contents of a section, and their spelling in PTX. Users' text is written as numbers, like all other bytes.

use std::ops::Range;

use super::description::{Base, Label};
use crate::nvptx::abi;
use crate::nvptx::print::{SymbolNames, write_number};

/// What only ptxas can work out.
#[derive(Clone, Copy)]
pub enum Address {
    Label {
        function: u32,
        label: Label,
    },
    Of(Base),
    /// An offset into a section.
    Within(Section, u32),
}

#[derive(Clone, Copy)]
pub enum Section {
    Abbreviations,
    Entries,
    Lines,
    Locations,
}

impl Section {
    fn name(self) -> &'static [u8] {
        match self {
            Section::Abbreviations => b".debug_abbrev",
            Section::Entries => b".debug_info",
            Section::Lines => b".debug_line",
            Section::Locations => b".debug_loc",
        }
    }
}

/// So many bytes at an offset are an address.
#[derive(Clone, Copy)]
pub struct Relocation {
    pub offset: u32,
    pub size: u8,
    pub address: Address,
}

#[derive(Default)]
pub struct Data {
    pub bytes: Vec<u8>,
    /// In the order of their offsets.
    pub relocations: Vec<Relocation>,
}

/// A part of some `Data`.
#[derive(Clone, Default)]
pub struct Extent {
    pub bytes: Range<u32>,
    relocations: Range<u32>,
}

impl Data {
    pub fn len(&self) -> u32 {
        self.bytes.len() as u32
    }

    /// The low bytes of a number.
    #[inline]
    pub fn fixed(&mut self, number: u64, size: u8) {
        let end = self.bytes.len() + usize::from(size);
        self.bytes.extend(number.to_le_bytes());
        self.bytes.truncate(end);
    }

    /// The same, in place of those that are there.
    pub fn patch(&mut self, offset: u32, number: u32, size: u8) {
        self.bytes[offset as usize..][..size.into()].copy_from_slice(&number.to_le_bytes()[..size.into()]);
    }

    #[inline]
    pub fn unsigned(&mut self, number: u64) {
        self.bytes.extend_from_slice(gimli::leb128::write::Leb128::unsigned(number).bytes());
    }

    pub fn signed(&mut self, number: i64) {
        self.bytes.extend_from_slice(gimli::leb128::write::Leb128::signed(number).bytes());
    }

    pub fn address(&mut self, address: Address, size: u8) {
        self.relocations.push(Relocation { offset: self.len(), size, address });
        self.fixed(0, size);
    }

    /// Gives the part that `write` adds.
    #[inline]
    pub fn extent_of(&mut self, write: impl FnOnce(&mut Data)) -> Extent {
        let (bytes, relocations) = (self.len(), self.relocations.len() as u32);
        write(self);
        Extent { bytes: bytes..self.len(), relocations: relocations..self.relocations.len() as u32 }
    }

    #[inline]
    pub fn append(&mut self, other: &Data, Extent { bytes, relocations }: &Extent) {
        for &relocation in &other.relocations[relocations.start as usize..relocations.end as usize] {
            self.relocations.push(Relocation { offset: relocation.offset - bytes.start + self.len(), ..relocation });
        }
        self.bytes.extend_from_slice(&other.bytes[bytes.start as usize..bytes.end as usize]);
    }
}

pub struct Sections(pub Vec<(Section, Data)>);

impl Sections {
    pub fn write(&self, names: &SymbolNames, out: &mut Vec<u8>) {
        for (section, data) in self.0.iter().filter(|(_, data)| data.len() > 0) {
            out.reserve(4 * data.bytes.len());
            out.extend([b"\t.section\t", section.name(), b"\n\t{\n"].concat());
            let mut done = 0;
            for relocation in &data.relocations {
                write_bytes(out, &data.bytes[done..relocation.offset as usize]);
                out.extend(if relocation.size == 8 { b".b64 " } else { b".b32 " });
                write_address(out, names, relocation.address);
                out.push(b'\n');
                done = relocation.offset as usize + usize::from(relocation.size);
            }
            write_bytes(out, &data.bytes[done..]);
            out.extend(b"\t}\n");
        }
    }
}

/// Each byte in decimal and a comma, and the length of that.
const DECIMALS: [([u8; 4], u8); 256] = {
    let (mut table, mut byte) = ([([0; 4], 0); 256], 0);
    while byte < 256 {
        let (a, b, c) = (b'0' + (byte / 100) as u8, b'0' + (byte / 10 % 10) as u8, b'0' + (byte % 10) as u8);
        table[byte] = match byte {
            0..10 => ([c, b',', 0, 0], 2),
            10..100 => ([b, c, b',', 0], 3),
            _ => ([a, b, c, b','], 4),
        };
        byte += 1;
    }
    table
};

fn write_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    const PER_LINE: usize = 40;
    let mut line = [0; 4 + 4 * PER_LINE];
    line[..4].copy_from_slice(b".b8 ");
    for chunk in bytes.chunks(PER_LINE) {
        let mut end = 4;
        for &byte in chunk {
            let (text, length) = DECIMALS[usize::from(byte)];
            line[end..end + 4].copy_from_slice(&text);
            end += usize::from(length);
        }
        line[end - 1] = b'\n';
        out.extend_from_slice(&line[..end]);
    }
}

fn write_address(out: &mut Vec<u8>, names: &SymbolNames, address: Address) {
    match address {
        Address::Label { function, label } => write_label(out, function, label),
        Address::Of(Base::Slot { function, index }) => {
            write_slot_prefix(out, function);
            write_number(out, index);
        }
        Address::Of(Base::Parameter { kernel, index }) => {
            abi::write_parameter_name(out, names.of(kernel), index as usize)
        }
        Address::Of(Base::Variable(symbol)) => out.extend_from_slice(names.of(symbol)),
        Address::Of(Base::Register(_)) => unreachable!("a register has no address"),
        Address::Within(section, offset) => {
            out.extend(section.name());
            if offset != 0 {
                out.push(b'+');
                write_number(out, offset);
            }
        }
    }
}

pub fn write_label(out: &mut Vec<u8>, function: u32, label: Label) {
    out.extend(b"$L__debug");
    write_number(out, function);
    out.push(b'_');
    write_number(out, label.0);
}

/// What stands before the index in the name of a described function's stack variable.
pub fn write_slot_prefix(out: &mut Vec<u8>, function: u32) {
    out.extend(b"%stack");
    write_number(out, function);
    out.push(b'_');
}
