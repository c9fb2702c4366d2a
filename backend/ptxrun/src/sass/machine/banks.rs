//! The banks of constants, of which the driver fills the first for each launch.

use crate::error::{Result, trap};
use crate::machine::Grid;
use crate::memory::{JUNK, Space, read_number, write_number};
use crate::sass::code::{DRIVER_BANK, JUMP_BANK, Program, SHARED_WINDOW_WORD, SYMBOL_BANK, VARIABLE_BANK};
use crate::types::mask;

pub struct Banks {
    bytes: [Vec<u8>; SYMBOL_BANK + 1],
    /// For each byte before the parameters, whether its meaning is known.
    is_known: Vec<bool>,
}

impl Banks {
    /// Also gives the grid its parameters, for the generic addresses of them.
    pub fn new(grid: &mut Grid, program: &Program, arguments: &[&[u8]], stack_top: u64) -> Result<Banks> {
        let (mut driver, start) = (vec![0; program.driver_bank_size], program.parameters_start);
        for (offset, argument) in program.parameter_offsets.iter().zip(arguments) {
            let Some(place) = driver.get_mut(start + offset..start + offset + argument.len()) else {
                trap!("a parameter lies outside its bank");
            };
            place.copy_from_slice(argument);
        }
        // The bank is as aligned as any parameter asks.
        let parameters = grid.parameters.allocate(driver.len() as u64, 1 << 16)?;
        grid.parameters.write(parameters, &driver)?;

        let [block, blocks] = [grid.launch.block, grid.launch.grid].map(|shape| shape.map(u64::from));
        // Each offset is where ptxas reads the special register, or the window for `cvta`, that the value is.
        let fields = [
            (0x0, 4, block[0]),
            (0x4, 4, block[1]),
            (0x8, 4, block[2]),
            (0xc, 4, blocks[0]),
            (0x10, 4, blocks[1]),
            (0x14, 4, blocks[2]),
            (0x18, 8, u64::from(SHARED_WINDOW_WORD) << 32),
            (0x20, 8, Space::Local.window(64)),
            (0x28, 4, stack_top),
            (0x2c, 4, grid.launch.dynamic_shared_bytes.into()),
            // `%gridid` and `%envreg`
            (0x30, 8, 0),
            (0x40, 128, 0),
            (0xd0, 8, Space::Const.window(64) + program.variable_bank.0),
            // `%nsmid`, `%cluster_nctaid`, `%nclusterid` and `%cluster_nctarank`
            (0x10c, 4, 1),
            (0x144, 4, 1),
            (0x148, 4, 1),
            (0x14c, 4, 1),
            (0x15c, 4, blocks[0]),
            (0x160, 4, blocks[1]),
            (0x164, 4, blocks[2]),
            (0x188, 4, 1),
            (0x198, 8, Space::Param.window(64) + parameters + start as u64),
            // The descriptor of accesses that have no cache policy.
            (0x208, 8, 0),
        ];
        let mut is_known = vec![false; start];
        for (offset, size, value) in fields.into_iter().filter(|(offset, size, _)| offset + size <= start) {
            write_number(&mut driver[offset..offset + size], value);
            is_known[offset..offset + size].fill(true);
        }

        let mut bytes: [Vec<u8>; SYMBOL_BANK + 1] = Default::default();
        (bytes[DRIVER_BANK], bytes[JUMP_BANK]) = (driver, program.jump_bank.clone());
        for (bank, (address, size)) in [(VARIABLE_BANK, program.variable_bank), (SYMBOL_BANK, program.symbol_bank)] {
            if size != 0 {
                bytes[bank] = grid.image.constant.get(address, size)?.to_vec();
            }
        }
        Ok(Banks { bytes, is_known })
    }

    pub fn read(&self, bank: usize, offset: u64, size: u64) -> Result<u64> {
        let range = offset as usize..(offset + size) as usize;
        if bank == DRIVER_BANK && self.is_known.get(range.start) == Some(&false) {
            trap!("the interpreter does not know what the driver puts at c[0x0][{offset:#x}]");
        }
        if !offset.is_multiple_of(size) {
            trap!("misaligned access to {size} bytes at c[{bank:#x}][{offset:#x}]");
        }
        // ptxas loads constants speculatively, as reading past the end of a bank does not trap.
        Ok(self.bytes.get(bank).and_then(|bytes| bytes.get(range)).map_or(JUNK & mask(8 * size as u32), read_number))
    }
}
