//! State spaces and their addresses.
//!
//! No two spaces share an address, and every variable has unmapped bytes around it, so a pointer that is used in the
//! wrong space or out of bounds points at nothing.

use std::fmt;
use std::ops::Range;

use crate::error::{Result, trap};
use crate::types::mask;

/// What registers and memory hold before they are written.
pub const JUNK: u64 = 0xcdcd_cdcd_cdcd_cdcd;

/// Some front ends reach dynamic shared memory through a null pointer.
pub const DYNAMIC_SHARED_ADDRESS: u64 = 0;
const FIRST_STATIC_SHARED: u64 = 1 << 20;
/// Between the dynamic and the static variables.
pub const RESERVED_SHARED_ADDRESS: u64 = FIRST_STATIC_SHARED / 2;

const FIRST_FUNCTION: u64 = 0x0300_0000;
const FUNCTION_STRIDE: u64 = 16;

pub fn function_address(index: usize) -> u64 {
    FIRST_FUNCTION + index as u64 * FUNCTION_STRIDE
}

pub fn function_index(address: u64) -> Option<usize> {
    let offset = address.checked_sub(FIRST_FUNCTION)?;
    (offset % FUNCTION_STRIDE == 0).then_some((offset / FUNCTION_STRIDE) as usize)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Shared,
    Const,
    Param,
    Local,
    Global,
}

impl Space {
    pub fn from_name(name: &str) -> Option<Space> {
        Some(match name {
            // A block is the whole of its cluster.
            "shared" | "shared::cta" | "shared::cluster" => Space::Shared,
            "const" => Space::Const,
            "param" | "param::entry" | "param::func" => Space::Param,
            "local" => Space::Local,
            "global" => Space::Global,
            _ => return None,
        })
    }

    fn addresses(self, address_bits: u32) -> Range<u64> {
        match self {
            Space::Shared => DYNAMIC_SHARED_ADDRESS..0x0100_0000,
            Space::Const => 0x0100_0000..0x0200_0000,
            Space::Param => 0x0200_0000..FIRST_FUNCTION,
            Space::Local => 0x0400_0000..0x0440_0000,
            Space::Global if address_bits == 32 => 0x1000_0000..0xc000_0000,
            Space::Global => 0x5a00_9000_0000..0x7000_0000_0000,
        }
    }

    /// What `cvta` adds to an address in this space to make it generic.
    pub fn window(self, address_bits: u32) -> u64 {
        match self {
            Space::Global => 0,
            _ => (0x7f00_c000_0000 + ((self as u64) << 28)) & mask(address_bits),
        }
    }

    pub fn contains(self, address: u64, address_bits: u32) -> bool {
        self.addresses(address_bits).contains(&address)
    }

    /// The space that a generic address falls in, and the address within it.
    pub fn of_generic(generic: u64, address_bits: u32) -> (Space, u64) {
        [Space::Global, Space::Local, Space::Shared, Space::Const, Space::Param]
            .into_iter()
            .map(|space| (space, generic.wrapping_sub(space.window(address_bits))))
            .find(|&(space, address)| space.contains(address, address_bits))
            .unwrap_or((Space::Global, generic))
    }
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Copy)]
struct Allocation {
    address: u64,
    size: u64,
    /// Where its bytes start in the arena's.
    offset: usize,
    is_live: bool,
}

/// The allocations of one space, in address order.
#[derive(Clone)]
pub struct Arena {
    pub bytes: Vec<u8>,
    allocations: Vec<Allocation>,
    space: Space,
    addresses: Range<u64>,
}

impl Arena {
    const CAPACITY: u64 = 1 << 31;

    pub fn new(space: Space, address_bits: u32) -> Arena {
        Arena { bytes: Vec::new(), allocations: Vec::new(), space, addresses: space.addresses(address_bits) }
    }

    /// Reserves bytes that hold junk, at an address that is no more aligned than asked.
    pub fn allocate(&mut self, size: u64, align: u64) -> Result<u64> {
        let address = self.first_free().next_multiple_of(align) | align;
        let offset = self.bytes.len();
        if size > Arena::CAPACITY - offset as u64 || address + size > self.addresses.end {
            trap!("out of {} memory for {size} bytes", self.space);
        }
        self.allocations.push(Allocation { address, size, offset, is_live: true });
        self.bytes.resize(offset + size as usize, JUNK as u8);
        Ok(address)
    }

    fn first_free(&self) -> u64 {
        let gap = if self.space == Space::Global { 4096 } else { 32 };
        let first = self.addresses.start.max(FIRST_STATIC_SHARED);
        self.allocations.last().map_or(first, |last| last.address + last.size + gap)
    }

    /// An empty arena for the addresses after this one's allocations.
    pub fn following(&self) -> Arena {
        let addresses = self.first_free()..self.addresses.end;
        Arena { bytes: Vec::new(), allocations: Vec::new(), space: self.space, addresses }
    }

    /// Takes over the allocations of an arena that follows this one, at their addresses, without those that are freed.
    pub fn append(&mut self, other: Arena) {
        for allocation in other.allocations.iter().filter(|allocation| allocation.is_live) {
            self.allocations.push(Allocation { offset: self.bytes.len(), ..*allocation });
            self.bytes.extend(&other.bytes[allocation.offset..][..allocation.size as usize]);
        }
    }

    /// Gives back the bytes of freed allocations, once those are most of all.
    pub fn compact(&mut self) {
        let live = self.allocations.iter().filter(|allocation| allocation.is_live).map(|allocation| allocation.size);
        if live.sum::<u64>() < self.bytes.len() as u64 / 2 {
            let empty = Arena { addresses: self.addresses.clone(), ..self.following() };
            let old = std::mem::replace(self, empty);
            self.append(old);
        }
    }

    /// The address and size of the allocation that holds an address.
    pub fn extent(&self, address: u64) -> Option<(u64, u64)> {
        let holds =
            |allocation: &&Allocation| allocation.is_live && address.wrapping_sub(allocation.address) < allocation.size;
        self.allocations.iter().find(holds).map(|allocation| (allocation.address, allocation.size))
    }

    /// A block's shared memory as it starts, given that of the static variables.
    pub fn with_dynamic_shared(&self, size: u64) -> Result<Arena> {
        if size >= FIRST_STATIC_SHARED {
            trap!("out of shared memory for {size} bytes");
        }
        let (mut shared, offset) = (self.clone(), self.bytes.len());
        shared.allocations.insert(0, Allocation { address: DYNAMIC_SHARED_ADDRESS, size, offset, is_live: true });
        shared.bytes.resize(offset + size as usize, JUNK as u8);
        Ok(shared)
    }

    pub fn free(&mut self, address: u64) -> Result<()> {
        match self.allocations.binary_search_by_key(&address, |allocation| allocation.address) {
            Ok(index) if self.allocations[index].is_live => self.allocations[index].is_live = false,
            _ => trap!("{address:#x} is freed, but is not the start of an allocation"),
        }
        self.truncate(self.allocations.iter().rposition(|allocation| allocation.is_live).map_or(0, |last| last + 1));
        Ok(())
    }

    pub fn allocation_count(&self) -> usize {
        self.allocations.len()
    }

    /// Frees all but the first `count` allocations.
    pub fn truncate(&mut self, count: usize) {
        if let Some(first_freed) = self.allocations.get(count) {
            self.bytes.truncate(first_freed.offset);
            self.allocations.truncate(count);
        }
    }

    /// Where the addressed bytes lie in `bytes`.
    pub fn locate(&self, address: u64, size: u64) -> Result<Range<usize>> {
        let following = self.allocations.partition_point(|allocation| allocation.address <= address);
        if let Some(allocation) = self.allocations[..following].last()
            && allocation.is_live
            && (address - allocation.address).saturating_add(size) <= allocation.size
        {
            let start = allocation.offset + (address - allocation.address) as usize;
            return Ok(start..start + size as usize);
        }
        if self.addresses.contains(&address) {
            trap!("out-of-bounds access to {size} bytes of {} memory at {address:#x}", self.space);
        }
        trap!("{address:#x} is not an address in {} memory", self.space)
    }

    pub fn get(&self, address: u64, size: u64) -> Result<&[u8]> {
        Ok(&self.bytes[self.locate(address, size)?])
    }

    pub fn get_mut(&mut self, address: u64, size: u64) -> Result<&mut [u8]> {
        let range = self.locate(address, size)?;
        Ok(&mut self.bytes[range])
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        self.get_mut(address, bytes.len() as u64)?.copy_from_slice(bytes);
        Ok(())
    }
}

/// The little-endian number in up to eight bytes.
pub fn read_number(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |number, &byte| (number << 8) | u64::from(byte))
}

pub fn write_number(bytes: &mut [u8], number: u64) {
    bytes.iter_mut().zip(number.to_le_bytes()).for_each(|(byte, value)| *byte = value);
}
