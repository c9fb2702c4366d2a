//! Loads, stores and atomics, with the checks that a GPU makes or should.

use super::Grid;
use super::races::Moment;
use super::thread::Thread;
use crate::code::{Access, Atomic, Coherence, Load, MemoryCopy, Slot, Store};
use crate::error::{Result, trap};
use crate::memory::{Arena, Space, read_number, write_number};
use crate::types::sign_extend;

/// As many slots as `.v8.b128` would have.
const MOST_ELEMENTS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read = 0,
    ReadAsConstant = 1,
    Write = 2,
}

impl Grid<'_> {
    /// The bytes at an address, which must be aligned to their size, and the space that they are in.
    pub fn bytes<'s>(
        &'s mut self,
        local: &'s mut Arena,
        space: Option<Space>,
        address: u64,
        size: u64,
        usage: Use,
    ) -> Result<(&'s mut [u8], Space)> {
        let bits = self.image.address_bits;
        let (space, address) = match space {
            None => self.image.of_generic(address),
            // The address of a function's parameter is that of a copy on the stack.
            Some(Space::Param) if Space::Local.contains(address, bits) => (Space::Local, address),
            Some(space) => (space, address),
        };
        if matches!(space, Space::Const | Space::Param) && usage == Use::Write {
            trap!("a write to {space} memory, which is read-only");
        }
        let usage = if space == Space::Const { Use::ReadAsConstant } else { usage };
        let space = self.image.home(space);
        let arena = match space {
            Space::Global => &mut self.image.global,
            Space::Const => &mut self.image.constant,
            Space::Param => &mut self.parameters,
            Space::Shared => &mut self.shared,
            Space::Local => local,
        };
        let range = arena.locate(address, size)?;
        if address & (size - 1) != 0 {
            trap!("misaligned access to {size} bytes of {space} memory at {address:#x}");
        }
        if space == Space::Global && usage != Use::Read {
            for uses in &mut self.global_uses[range.clone()] {
                *uses |= usage as u8;
                if *uses == Use::ReadAsConstant as u8 | Use::Write as u8 {
                    trap!("the kernel both writes {address:#x} and reads it with `ld.global.nc`, `ld.const` or `ldu`");
                }
            }
        }
        Ok((&mut arena.bytes[range], space))
    }
}

impl Thread<'_> {
    fn accessed<'s>(&'s mut self, grid: &'s mut Grid, access: &Access, usage: Use) -> Result<(&'s mut [u8], Space)> {
        let address = self.address(access);
        grid.bytes(&mut self.local, access.space, address, access.size, usage)
    }

    fn address(&self, access: &Access) -> u64 {
        self.get(access.base).wrapping_add(access.offset) & access.address_mask
    }

    fn note_for_races(&self, grid: &mut Grid, access: &Access, is_write: bool) {
        if grid.launch.seeks_races {
            let address = self.address(access);
            let (space, start) = access.space.map_or_else(|| grid.image.of_generic(address), |space| (space, address));
            let now =
                Moment { block: grid.block_index, thread: self.index, time: grid.statistics.steps, met: self.met };
            grid.races.note(now, space, start..start + access.size, is_write);
        }
    }

    pub fn load(&mut self, grid: &mut Grid, load: &Load) -> Result<()> {
        let usage = if load.coherence == Coherence::ReadOnly { Use::ReadAsConstant } else { Use::Read };
        let values = read_elements(self.accessed(grid, &load.access, usage)?.0, &load.access);
        if load.coherence == Coherence::Weak {
            self.note_for_races(grid, &load.access, false);
        }
        let bits = 8 * load.access.element_bytes as u32;
        for (&(slot, register_mask), &value) in load.destinations.iter().zip(&values) {
            self.set(slot, if load.is_signed { sign_extend(value, bits) as u64 & register_mask } else { value });
        }
        Ok(())
    }

    pub fn store(&mut self, grid: &mut Grid, store: &Store) -> Result<()> {
        let values = self.values(&store.sources);
        let seeks_races = grid.launch.seeks_races;
        let bytes = self.accessed(grid, &store.access, Use::Write)?.0;
        let old = seeks_races.then(|| bytes.to_vec());
        write_elements(bytes, &store.access, &values);
        if old.is_some_and(|old| old != bytes) {
            self.note_for_races(grid, &store.access, true);
        }
        Ok(())
    }

    pub fn copy(&mut self, grid: &mut Grid, copy: &MemoryCopy) -> Result<()> {
        let (address, read_size) = (self.address(&copy.from), self.get(copy.read_size));
        if read_size > copy.to.size || (read_size != 0 && address % copy.to.size != 0) {
            trap!("a copy of {} bytes reads {read_size} at {address:#x}", copy.to.size);
        }
        let mut bytes = if read_size == 0 { Vec::new() } else { grid.image.global.get(address, read_size)?.to_vec() };
        bytes.resize(copy.to.size as usize, 0);
        self.accessed(grid, &copy.to, Use::Write)?.0.copy_from_slice(&bytes);
        Ok(())
    }

    pub fn atomic(&mut self, grid: &mut Grid, atomic: &Atomic) -> Result<()> {
        let (operands, expected) = (self.values(&atomic.operands), self.values(&atomic.expected));
        let (bytes, space) = self.accessed(grid, &atomic.access, Use::Write)?;
        if space == Space::Local {
            trap!("an atomic operation on local memory");
        }
        let old = read_elements(bytes, &atomic.access);
        if atomic.expected.is_empty() || old == expected {
            let new: Vec<u64> = old
                .iter()
                .zip(&operands[..atomic.operands.len()])
                .map(|(&old, &operand)| (atomic.update)(old, operand, space))
                .collect();
            write_elements(bytes, &atomic.access, &new);
        }
        atomic.destinations.iter().zip(old).for_each(|(&slot, value)| self.set(slot, value));
        Ok(())
    }

    fn values(&self, slots: &[Slot]) -> [u64; MOST_ELEMENTS] {
        gather(slots.iter().map(|&slot| self.get(slot)))
    }
}

fn gather(values: impl Iterator<Item = u64>) -> [u64; MOST_ELEMENTS] {
    let mut gathered = [0; MOST_ELEMENTS];
    gathered.iter_mut().zip(values).for_each(|(element, value)| *element = value);
    gathered
}

fn read_elements(bytes: &[u8], access: &Access) -> [u64; MOST_ELEMENTS] {
    gather(bytes.chunks(access.element_bytes).map(read_number))
}

fn write_elements(bytes: &mut [u8], access: &Access, values: &[u64]) {
    bytes.chunks_mut(access.element_bytes).zip(values).for_each(|(element, &value)| write_number(element, value));
}
