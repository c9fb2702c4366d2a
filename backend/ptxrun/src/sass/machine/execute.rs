//! The instructions that leave a warp's paths as they are.

use super::warp::Warp;
use super::{each_lane, first_lane};
use crate::code::{Lanes, WARP_SIZE};
use crate::error::{Result, trap};
use crate::machine::{Grid, Use};
use crate::memory::{Space, function_index, read_number, write_number};
use crate::sass::code::{Action, Atomic, Destination, Exchange, Memory, Place, REGISTERS, Source, Transfer, Word};
use crate::types::{mask, sign_extend};

/// The spaces whose accesses are counted, in the order of the statistics.
const COUNTED: [Space; 3] = [Space::Global, Space::Shared, Space::Local];

/// The pairs of registers in which a function gets its arguments, from `R4` on. The first takes its result.
fn argument(position: usize) -> Place {
    let low = REGISTERS + ((4 + 2 * position) * WARP_SIZE) as Word;
    Place::row(low, low + WARP_SIZE as Word)
}

/// A uniform register is written once, by the first lane.
fn writers(destination: Option<&Destination>, lanes: u32) -> impl Iterator<Item = usize> + use<> {
    let is_uniform = destination.is_some_and(|destination| destination.place.lane_mask == 0);
    each_lane(if is_uniform { 1 << first_lane(lanes) } else { lanes })
}

fn extend(value: u64, size: u64, is_signed: bool) -> u64 {
    if is_signed { sign_extend(value, 8 * size as u32) as u64 } else { value }
}

fn read_halves(bytes: &[u8]) -> [u64; 2] {
    let (low, high) = bytes.split_at(bytes.len().min(8));
    [read_number(low), read_number(high)]
}

fn write_halves(bytes: &mut [u8], halves: [u64; 2]) {
    bytes.chunks_mut(8).zip(halves).for_each(|(bytes, half)| write_number(bytes, half));
}

impl Warp<'_> {
    pub fn execute(&mut self, grid: &mut Grid, action: &Action, lanes: u32) -> Result<()> {
        let words = &mut self.words[..];
        match action {
            Action::Compute { destinations, sources, operation } => {
                for lane in writers(destinations.iter().find(|destination| destination.is_kept()), lanes) {
                    let mut operands = [0; 5];
                    operands.iter_mut().zip(sources).for_each(|(operand, source)| *operand = source.read(words, lane));
                    for (destination, result) in destinations.iter().zip(operation(operands)) {
                        destination.write(words, lane, result);
                    }
                }
            }
            Action::Exchange(exchange) => self.exchange(&[(lanes, exchange)]),
            Action::ReadClock(destination) => {
                grid.clock += 1;
                each_lane(lanes).for_each(|lane| destination.write(words, lane, grid.clock));
            }
            &Action::LoadConstant { ref destination, bank, ref address, size, is_signed } => {
                for lane in writers(Some(destination), lanes) {
                    let value = self.context.banks.read(bank, address.read(words, lane), size)?;
                    destination.write(words, lane, extend(value, size, is_signed));
                }
            }
            Action::Memory(memory) => {
                self.patience -= u32::from(memory.is_strong);
                let mut touched = [false; COUNTED.len()];
                for lane in each_lane(lanes) {
                    let space = self.access(grid, memory, lane)?;
                    touched.iter_mut().zip(COUNTED).for_each(|(touched, counted)| *touched |= Some(counted) == space);
                }
                touched[0] |= matches!(memory.transfer, Transfer::Copy { .. });
                grid.statistics
                    .accesses
                    .iter_mut()
                    .zip(touched)
                    .for_each(|(count, touched)| *count += u64::from(touched));
            }
            Action::TestSpace(destination, address, space) => {
                for lane in each_lane(lanes) {
                    // The windows of constants and parameters lie in global memory.
                    let found = match grid.image.of_generic(address.read(words, lane)).0 {
                        Space::Const | Space::Param => Space::Global,
                        found => found,
                    };
                    destination.write(words, lane, (found == *space).into());
                }
            }
            Action::Serve(callee) => each_lane(lanes).try_for_each(|lane| self.serve(grid, callee, lane))?,
            Action::Trap => trap!("the kernel executed `trap`"),
            _ => {}
        }
        Ok(())
    }

    /// Executes one exchange, of which each set of lanes may have its own copy.
    pub fn exchange(&mut self, parts: &[(u32, &Exchange)]) {
        let members = || parts.iter().flat_map(|&(lanes, exchange)| each_lane(lanes).map(move |lane| (lane, exchange)));
        let mut operands: Lanes = [None; WARP_SIZE];
        for (lane, exchange) in members() {
            operands[lane] = Some(exchange.sources.map(|source| source.read(&self.words, lane)));
        }
        for (lane, exchange) in members() {
            for (destination, result) in exchange.destinations.iter().zip((exchange.combine)(lane, &operands)) {
                destination.write(&mut self.words, lane, result);
            }
        }
    }

    /// Gives the space that the lane touched.
    fn access(&mut self, grid: &mut Grid, memory: &Memory, lane: usize) -> Result<Option<Space>> {
        let (words, stack, size) = (&mut self.words[..], &mut self.stacks[lane], memory.size);
        let address = memory.address.read(words, lane);
        let mut copied = [0; 2];
        match &memory.transfer {
            Transfer::Copy { from, condition } if condition.read(words, lane) != 0 => {
                copied =
                    read_halves(grid.bytes(stack, Some(Space::Global), from.read(words, lane), size, Use::Read)?.0);
            }
            Transfer::Atomic(Atomic { is_global: Some(predicate), .. }) => {
                let is_global = grid.image.of_generic(address).0 == Space::Global;
                predicate.write(words, lane, is_global.into());
                if !is_global {
                    return Ok(None);
                }
            }
            _ => {}
        }
        let (bytes, space) = grid.bytes(stack, memory.space, address, size, memory.usage)?;
        let read = |sources: &[Source; 2]| sources.map(|source| source.read(words, lane));
        let (destinations, results) = match &memory.transfer {
            Transfer::Load { destinations, is_signed } => {
                let [low, high] = read_halves(bytes);
                (destinations, [extend(low, size, *is_signed), high])
            }
            Transfer::Store(sources) => {
                write_halves(bytes, read(sources));
                return Ok(Some(space));
            }
            Transfer::Copy { .. } => {
                write_halves(bytes, copied);
                return Ok(Some(space));
            }
            Transfer::Atomic(_) if space == Space::Local => trap!("an atomic operation on local memory"),
            Transfer::Atomic(atomic) => {
                let (old, operands) = (read_halves(bytes), read(&atomic.operands));
                let succeeds = atomic.expected.as_ref().is_none_or(|expected| read(expected) == old);
                if succeeds {
                    write_halves(bytes, [(atomic.update)(old[0], operands[0], space), operands[1]]);
                }
                (&atomic.destinations, if atomic.gives_success { [succeeds.into(), 0] } else { old })
            }
        };
        destinations.iter().zip(results).for_each(|(destination, result)| destination.write(words, lane, result));
        Ok(Some(space))
    }

    fn serve(&mut self, grid: &mut Grid, callee: &Source, lane: usize) -> Result<()> {
        let address = callee.read(&self.words, lane);
        let Some(function) = function_index(address).and_then(|index| grid.module.functions.get(index)) else {
            trap!("a call to {address:#x}, which is not a function of the driver");
        };
        let [first, second, third] =
            [0, 1, 2].map(|position| Source::plain(argument(position)).read(&self.words, lane));
        let arguments = match function.name.as_str() {
            "vprintf" => &[first, second][..],
            "__assertfail" => &[first, second, third & mask(32)],
            _ => &[first],
        };
        let result = grid.serve(&mut self.stacks[lane], &function.name, arguments)?;
        Destination { place: argument(0), bit: None }.write(&mut self.words, lane, result);
        Ok(())
    }
}
