//! Finds data races, by keeping for each byte who last changed it and who has read it.
//!
//! Only barriers and the collectives of a warp order accesses, so data that a flag and a fence hand over counts as raced.
//! Atomics, volatile loads and stores that change nothing take no part.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::code::WARP_SIZE;
use crate::memory::Space;

/// A thread at one moment. Times are counts of the launch's steps.
#[derive(Clone, Copy)]
pub struct Moment {
    pub block: [u32; 3],
    pub thread: usize,
    pub time: u64,
    /// When it last met its block, and its warp.
    pub met: [u64; 2],
}

impl Moment {
    fn follows(&self, earlier: &Moment) -> bool {
        let [met_block, met_warp] = self.met.map(|time| earlier.time <= time);
        let is_same_warp = self.thread / WARP_SIZE == earlier.thread / WARP_SIZE;
        self.block == earlier.block && (self.thread == earlier.thread || met_block || (is_same_warp && met_warp))
    }
}

#[derive(Default)]
struct History {
    write: Option<Moment>,
    /// The oldest that a later write might not follow.
    read: Option<Moment>,
}

#[derive(Default)]
pub struct Races {
    /// By address, as no two spaces share one.
    bytes: FxHashMap<u64, History>,
    pub has_found: bool,
}

impl Races {
    pub fn note(&mut self, now: Moment, space: Space, addresses: Range<u64>, is_write: bool) {
        if self.has_found || !matches!(space, Space::Global | Space::Shared) {
            return;
        }
        // Each block has its own shared memory.
        let races_with =
            |earlier: Moment| !now.follows(&earlier) && (space == Space::Global || earlier.block == now.block);
        for address in addresses {
            let History { write, read } = self.bytes.entry(address).or_default();
            self.has_found |= write.is_some_and(races_with) || (is_write && read.is_some_and(races_with));
            if is_write {
                *write = Some(now);
            } else if !read.is_some_and(races_with) {
                *read = Some(now);
            }
        }
    }
}
