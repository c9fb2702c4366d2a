//! One thread, and the loop that executes its steps.

use super::{Grid, coordinates};
use crate::code::{Barrier, Body, Call, Coherence, Collective, Slot, Step};
use crate::debugger::{Stopped, code_address};
use crate::error::{Error, Result, trap};
use crate::memory::{Arena, Space};

/// A thread that makes this many synchronizing accesses in a row may be spinning, and lets the others run.
pub const PATIENCE: u32 = 4096;
/// What `stacksave` adds to a count of allocations, so that it looks like a local address.
const SAVED_STACK: u64 = 0x0480_0000;

#[derive(Clone, Copy)]
pub enum State<'d> {
    Ready,
    AtBarrier(&'d Barrier),
    /// Its whole warp has reached the barrier, which now waits for other warps.
    Arrived(&'d Barrier),
    AtCollective(&'d Collective),
    Exited,
}

pub struct Frame<'d> {
    pub body: &'d Body,
    /// The index of its function, unless that is the kernel.
    pub callee: Option<usize>,
    pub slots: Vec<u64>,
    pub next_step: usize,
    /// How many local allocations belong to its callers.
    pub stack_mark: usize,
    /// Its source file and line, if the module has breakpoints.
    pub place: (u32, u32),
}

pub struct Thread<'d> {
    /// Its place in the block.
    pub index: usize,
    pub state: State<'d>,
    pub frame: Frame<'d>,
    pub callers: Vec<(Frame<'d>, &'d Call)>,
    pub local: Arena,
    /// The step of the launch at which it last met its block, and its warp.
    pub met: [u64; 2],
}

impl<'d> Thread<'d> {
    pub fn new(grid: &Grid<'d>, index: usize, body: &'d Body, slots: &[u64]) -> Result<Self> {
        let frame = Frame { body, callee: None, slots: slots.to_vec(), next_step: 0, stack_mark: 0, place: (0, 0) };
        let local = Arena::new(Space::Local, grid.image.address_bits);
        let mut thread = Thread { index, state: State::Ready, frame, callers: Vec::new(), local, met: [0; 2] };
        thread.prepare_frame(grid)?;
        Ok(thread)
    }

    /// Gives a new frame its variables and special registers.
    pub fn prepare_frame(&mut self, grid: &Grid) -> Result<()> {
        let body = self.frame.body;
        if grid.launch.starts_as_zeros {
            body.register_slots.iter().for_each(|&slot| self.set(slot, 0));
        }
        for place in body.variables.iter().chain(&body.results).filter(|place| !place.is_register) {
            let address = self.local.allocate(place.layout.size.unwrap_or(0), place.layout.align)?;
            self.set(place.slot, address);
            if grid.launch.starts_as_zeros {
                self.local.get_mut(address, place.layout.size.unwrap_or(0))?.fill(0);
            }
        }
        for &(slot, special) in &body.special_slots {
            self.set(slot, grid.special(self.index, special));
        }
        Ok(())
    }

    pub fn get(&self, slot: Slot) -> u64 {
        self.frame.slots[slot as usize]
    }

    pub fn set(&mut self, slot: Slot, value: u64) {
        self.frame.slots[slot as usize] = value;
    }

    /// Adds where this thread is to an error.
    pub fn blame(&self, grid: &Grid, mut error: Error) -> Error {
        if error.line.is_none() && (grid.launch.grid, grid.launch.block) != ([1; 3], [1; 3]) {
            let thread = coordinates(self.index as u64, grid.launch.block);
            error.message += &format!(" (thread {thread:?} of block {:?})", grid.block_index);
        }
        error.at(self.frame.body.lines[self.frame.next_step.saturating_sub(1)])
    }

    /// Runs until the thread waits, yields or exits.
    pub fn run(&mut self, grid: &mut Grid<'d>) -> Result<()> {
        let mut patience = PATIENCE;
        while patience > 0 && matches!(self.state, State::Ready) {
            grid.count_step()?;
            match self.frame.callee {
                None => grid.statistics.executions[self.frame.next_step] += 1,
                Some(callee) => grid.statistics.callee_executions[callee][self.frame.next_step] += 1,
            }
            let body = self.frame.body;
            let step = &body.steps[self.frame.next_step];
            self.frame.next_step += 1;
            match *step {
                Step::Compute { destination, sources: [a, b, c, d], ref operation } => {
                    self.set(destination, operation(self.get(a), self.get(b), self.get(c), self.get(d)));
                }
                Step::JumpUnless { condition, target } => {
                    if self.get(condition) == 0 {
                        self.frame.next_step = body.labels[target as usize] as usize;
                    }
                }
                Step::JumpIndexed { index, ref targets } => match targets.get(self.get(index) as usize) {
                    Some(&target) => self.frame.next_step = body.labels[target as usize] as usize,
                    None => trap!("`brx.idx` has no target {}", self.get(index)),
                },
                Step::CheckDivisor(slot) => grid.statistics.divided_by_zero |= self.get(slot) == 0,
                Step::Trap => trap!("the kernel executed `trap`"),
                Step::Load(ref load) => {
                    patience -= u32::from(load.coherence == Coherence::Strong);
                    self.load(grid, load)?;
                }
                Step::Store(ref store) => self.store(grid, store)?,
                Step::Copy(ref copy) => self.copy(grid, copy)?,
                Step::Atomic(ref atomic) => {
                    patience -= 1;
                    self.atomic(grid, atomic)?;
                }
                Step::Call(ref call) => self.call(grid, call)?,
                Step::Return => self.return_to_caller()?,
                Step::Exit => self.state = State::Exited,
                Step::Barrier(ref barrier) => self.state = State::AtBarrier(barrier),
                Step::Collective(ref collective) => self.state = State::AtCollective(collective),
                Step::Allocate { destination, size, align } => {
                    let address = self.local.allocate(self.get(size), align)?;
                    self.set(destination, address);
                }
                Step::SaveStack(slot) => self.set(slot, SAVED_STACK + self.local.allocation_count() as u64),
                Step::RestoreStack(slot) => self.restore_stack(self.get(slot).wrapping_sub(SAVED_STACK) as usize)?,
                Step::ReadClock(slot) => {
                    grid.clock += 1;
                    self.set(slot, grid.clock);
                }
                Step::Yield => patience = 0,
                Step::Line(place, breakpoint) => {
                    let is_new = std::mem::replace(&mut self.frame.place, place) != place;
                    breakpoint.filter(|_| is_new).into_iter().for_each(|index| self.stop(grid, index as usize));
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn stop(&self, grid: &mut Grid, breakpoint: usize) {
        let Frame { body, ref slots, next_step, callee, .. } = self.frame;
        let address = code_address(callee.unwrap_or(grid.kernel), next_step);
        let Grid { image, shared, parameters, .. } = &*grid;
        let stopped = Stopped { address, body, slots, image, local: &self.local, shared, parameters };
        let report = grid.module.debugger.as_ref().map(|debugger| debugger.report(breakpoint, &stopped));
        grid.printed.extend(report);
    }

    fn restore_stack(&mut self, allocation_count: usize) -> Result<()> {
        if !(self.frame.stack_mark..=self.local.allocation_count()).contains(&allocation_count) {
            trap!("`stackrestore` is given a value that is not from a live `stacksave` of this call");
        }
        self.local.truncate(allocation_count);
        Ok(())
    }
}
