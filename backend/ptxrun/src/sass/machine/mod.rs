//! Runs grids of machine code. Blocks run one after another, and each warp runs until it must wait for others.

mod banks;
mod execute;
mod warp;

use banks::Banks;
use warp::Warp;

use super::code::{Program, REGISTER_WORDS, REGISTERS, UNIFORM_PREDICATES};
use crate::code::WARP_SIZE;
use crate::error::{Error, Result};
use crate::machine::{Barriers, Grid};
use crate::memory::{Arena, JUNK, Space};

/// The stack that the threads of a block share out for recursion and `alloca`. It is the most that one may have.
const SPARE_STACK_BYTES: u64 = 512 << 10;
/// What the driver gives each thread by default.
const LEAST_SPARE_STACK_BYTES: u64 = 1024;
const STACK_ALIGNMENT: u64 = 16;

/// What all warps of a launch start from.
struct Context<'p> {
    program: &'p Program,
    banks: Banks,
    words: Vec<u32>,
    stack: Arena,
}

pub fn run_grid(grid: &mut Grid, program: &Program, arguments: &[&[u8]]) -> Result<()> {
    let spare_bytes = (SPARE_STACK_BYTES / grid.threads_per_block() as u64).max(LEAST_SPARE_STACK_BYTES);
    let stack_bytes = (program.stack_bytes + spare_bytes).next_multiple_of(STACK_ALIGNMENT);
    let mut stack = Arena::new(Space::Local, 64);
    let stack_top = stack.allocate(stack_bytes, STACK_ALIGNMENT)? + stack_bytes;
    let banks = Banks::new(grid, program, arguments, stack_top)?;

    let mut words = vec![0; (REGISTER_WORDS + program.code.extra_words) as usize];
    words[REGISTERS as usize..UNIFORM_PREDICATES as usize].fill(JUNK as u32);
    for &(word, bank, offset) in &program.code.constants {
        words[word as usize] = banks.read(bank, offset, 4)? as u32;
    }
    let context = Context { program, banks, words, stack };
    grid.statistics.executions = vec![0; program.code.instructions.len()];
    grid.each_block(program.shared_bytes + u64::from(grid.launch.dynamic_shared_bytes), |grid| {
        run_block(grid, &context)
    })
}

fn run_block(grid: &mut Grid, context: &Context) -> Result<()> {
    let warp_count = grid.threads_per_block().div_ceil(WARP_SIZE);
    let mut warps: Vec<Warp> = (0..warp_count).map(|index| Warp::new(grid, context, index)).collect();
    let mut barriers = Barriers::default();
    loop {
        for index in grid.turns(warp_count) {
            warps[index].run(grid)?;
            warps[index].arrive(&mut barriers)?;
            release(&mut warps, &mut barriers, None);
        }
        let live_warps = warps.iter().filter(|warp| warp.is_live()).count();
        release(&mut warps, &mut barriers, Some(live_warps as u64));
        if !warps.iter().any(Warp::is_ready) {
            return match warps.iter().find(|warp| warp.is_live()) {
                Some(stuck) => {
                    Err(stuck.blame_waiting(Error::trap("deadlock: the threads that it waits for never come")))
                }
                None => Ok(()),
            };
        }
    }
}

fn release(warps: &mut [Warp], barriers: &mut Barriers, live_warps: Option<u64>) {
    while let Some(id) = barriers.open(live_warps) {
        let votes = warps.iter().flat_map(|warp| warp.votes(id));
        let (in_favor, total) = votes.fold((0, 0), |(in_favor, total), vote| (in_favor + vote, total + 1));
        warps.iter_mut().for_each(|warp| warp.leave_barrier(id, in_favor, total));
    }
}

/// The numbers of the lanes in a mask, in order.
fn each_lane(mut lanes: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

fn lanes_where(lanes: u32, test: impl Fn(usize) -> bool) -> u32 {
    each_lane(lanes).fold(0, |found, lane| found | (u32::from(test(lane)) << lane))
}

fn first_lane(lanes: u32) -> usize {
    lanes.trailing_zeros() as usize
}
