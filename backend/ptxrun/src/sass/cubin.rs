//! Loads a cubin as the driver does: places its data, applies its relocations, and reads each kernel's attributes.

use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SectionIndex};
use rustc_hash::FxHashMap;

use super::code::{DRIVER_BANK, JUMP_BANK, Program, SHARED_WINDOW_WORD, SYMBOL_BANK, VARIABLE_BANK};
use super::isa;
use super::tools::Listing;
use crate::code::{Definition, Function};
use crate::error::{Error, Result, invalid};
use crate::load::{Constants, Image};
use crate::memory::{Space, function_address, read_number, write_number};

/// The sections of the module's data.
const DATA: [(&str, Space); 4] = [
    (".nv.global", Space::Global),
    (".nv.global.init", Space::Global),
    (".nv.constant3", Space::Const),
    (".nv.constant4", Space::Const),
];
/// The driver keeps the start of each block's shared memory.
const RESERVED_SHARED_BYTES: u64 = 1024;

// Attributes, which nvdisasm calls `EIATTR_`.
const PARAMETER_BANK: u8 = 0x0a;
const FRAME_SIZE: u8 = 0x11;
const LEAST_STACK_SIZE: u8 = 0x12;
const PARAMETER: u8 = 0x17;
const LARGE_PARAMETER: u8 = 0x45;

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Error {
        Error::invalid(format!("bad cubin: {error}"))
    }
}

struct Loader<'a> {
    file: &'a ElfFile64<'a, LittleEndian>,
    sections: FxHashMap<&'a str, SectionIndex>,
    placed: FxHashMap<SectionIndex, (Space, u64)>,
    image: Image,
    functions: Vec<Function>,
}

pub fn load(cubin: &[u8], listings: &[Listing]) -> Result<(Vec<Function>, Image)> {
    let file = &ElfFile64::parse(cubin)?;
    let sections = file.sections().map(|section| Ok((section.name()?, section.index()))).collect::<Result<_>>()?;
    let image = Image { shared_window_word: Some(SHARED_WINDOW_WORD), ..Image::new(64, Constants::OneBank) };
    let mut loader = Loader { file, sections, placed: FxHashMap::default(), image, functions: Vec::new() };
    loader.place_data()?;
    loader.relocate()?;
    for listing in listings {
        let definition = Definition::Machine(loader.program(listing));
        loader.functions.push(Function { name: listing.kernel.clone(), is_kernel: true, definition });
    }
    Ok((loader.functions, loader.image))
}

impl<'a> Loader<'a> {
    /// Empty if there is no such section.
    fn data(&self, name: &str) -> Result<&'a [u8]> {
        self.sections.get(name).map_or(Ok(&[]), |&index| Ok(self.file.section_by_index(index)?.data()?))
    }

    fn size(&self, name: &str) -> Result<u64> {
        self.sections.get(name).map_or(Ok(0), |&index| Ok(self.file.section_by_index(index)?.size()))
    }

    fn place_data(&mut self) -> Result<()> {
        for (name, space) in DATA {
            let Some(&index) = self.sections.get(name) else { continue };
            let (section, arena) = (self.file.section_by_index(index)?, self.image.arena(space)?);
            // ptxas widens small atomics to the word around them.
            let size = section.size().next_multiple_of(4);
            let address = arena.allocate(size, section.align().max(16))?;
            arena.get_mut(address, size)?.fill(0);
            arena.write(address, section.data()?)?;
            self.placed.insert(index, (space, address));
        }
        for symbol in self.file.symbols().filter(|symbol| symbol.size() != 0) {
            if let Some(&(space, start)) = symbol.section_index().and_then(|index| self.placed.get(&index)) {
                self.image.named.insert(symbol.name()?.into(), (space, start + symbol.address(), symbol.size()));
            }
        }
        Ok(())
    }

    fn relocate(&mut self) -> Result<()> {
        for section in self.file.sections() {
            let Some(&(space, start)) = self.placed.get(&section.index()) else { continue };
            for (offset, relocation) in section.relocations() {
                let (RelocationTarget::Symbol(symbol), RelocationFlags::Elf { r_type }) =
                    (relocation.target(), relocation.flags())
                else {
                    invalid!("a relocation has no symbol");
                };
                let (target_space, address) = self.address(symbol)?;
                let address = address.wrapping_add_signed(relocation.addend());
                let generic = address.wrapping_add(target_space.window(64));
                let (value, size) = match r_type.0 {
                    // R_CUDA_64 and R_CUDA_G64, then a byte of each: R_CUDA_8_0 and R_CUDA_G8_0 onward.
                    2 if target_space == Space::Global => (address, 8),
                    4 => (generic, 8),
                    kind @ 0x4c..0x54 if target_space == Space::Global => (address >> (8 * (kind - 0x4c)), 1),
                    kind @ 0x54..0x5c => (generic >> (8 * (kind - 0x54)), 1),
                    kind => invalid!("unknown relocation {kind:#x} to {target_space} memory"),
                };
                write_number(self.image.arena(space)?.get_mut(start + offset, size)?, value);
            }
        }
        Ok(())
    }

    /// An undefined symbol is a function of the driver.
    fn address(&mut self, symbol: object::SymbolIndex) -> Result<(Space, u64)> {
        let symbol = self.file.symbol_by_index(symbol)?;
        if let Some(&(space, start)) = symbol.section_index().and_then(|index| self.placed.get(&index)) {
            return Ok((space, start + symbol.address()));
        }
        let name = symbol.name()?;
        let known = self.functions.iter().position(|function| function.name == name);
        let index = known.unwrap_or_else(|| {
            self.functions.push(Function { name: name.into(), is_kernel: false, definition: Definition::External });
            self.functions.len() - 1
        });
        Ok((Space::Global, function_address(index)))
    }

    /// The address of one of the module's banks of constants, and its size.
    fn bank(&self, number: usize) -> Result<(u64, u64)> {
        let name = format!(".nv.constant{number}");
        let placed = self.sections.get(name.as_str()).and_then(|index| self.placed.get(index));
        Ok((placed.map_or(0, |&(_, address)| address), self.size(&name)?.next_multiple_of(4)))
    }

    fn program(&self, Listing { kernel, lines }: &Listing) -> Result<Program> {
        let (text, jumps) = (format!(".text.{kernel}"), format!(".nv.constant{JUMP_BANK}.{kernel}"));
        for name in [&text, &jumps] {
            let Some(&index) = self.sections.get(name.as_str()) else { continue };
            if self.file.section_by_index(index)?.relocations().next().is_some() {
                invalid!("the section {name} has relocations");
            }
        }
        let section = self.sections.get(text.as_str()).copied();
        let own_symbols: Vec<_> = self.file.symbols().filter(|symbol| symbol.section_index() == section).collect();
        let labels = own_symbols.iter().map(|symbol| Ok((symbol.name()?, symbol.address()))).collect::<Result<_>>()?;

        // Recursion leaves the size of the stack unknown, but not that of each frame.
        let stack_sizes = attributes(self.data(".nv.info")?).filter_map(|(attribute, value)| {
            let ([symbol, size], _) = value.as_chunks::<4>() else { return None };
            let is_own = own_symbols.iter().any(|own| own.index().0 as u64 == read_number(symbol));
            (matches!(attribute, FRAME_SIZE | LEAST_STACK_SIZE) && is_own && *size != [0xff; 4])
                .then(|| read_number(size))
        });

        let (mut parameters, mut parameters_start) = (Vec::new(), None);
        for (attribute, value) in attributes(self.data(&format!(".nv.info.{kernel}"))?) {
            let half_word = |at: usize| value.get(at..at + 2).map_or(0, read_number) as usize;
            match attribute {
                PARAMETER | LARGE_PARAMETER => parameters.push((half_word(4), half_word(6))),
                PARAMETER_BANK => parameters_start = Some(half_word(4)),
                _ => {}
            }
        }
        parameters.sort_unstable();
        let driver_bank_size = self.size(&format!(".nv.constant{DRIVER_BANK}.{kernel}"))? as usize;
        Ok(Program {
            code: isa::decode(lines, self.data(&text)?, &labels)?,
            parameters_start: parameters_start.unwrap_or(driver_bank_size),
            parameter_offsets: parameters.into_iter().map(|(_, offset)| offset).collect(),
            driver_bank_size,
            jump_bank: self.data(&jumps)?.into(),
            variable_bank: self.bank(VARIABLE_BANK)?,
            symbol_bank: self.bank(SYMBOL_BANK)?,
            shared_bytes: self.size(&format!(".nv.shared.{kernel}"))?.max(RESERVED_SHARED_BYTES),
            stack_bytes: stack_sizes.max().unwrap_or(0),
        })
    }
}

/// The records of an `.nv.info` section. Each has a format, an attribute, and two bytes that in format 4 count more.
fn attributes(mut bytes: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (&[format, attribute, low, high], rest) = bytes.split_first_chunk()?;
        let value;
        (value, bytes) = rest.split_at_checked(if format == 4 { u16::from_le_bytes([low, high]).into() } else { 0 })?;
        Some((attribute, value))
    })
}
