//! Schedules the threads of a block, and lets them meet at collectives and barriers.

use super::Grid;
use super::thread::{State, Thread};
use crate::code::{Barrier, BarrierKind, Body, Collective, Lanes, WARP_SIZE};
use crate::error::{Error, Result, trap};
use crate::types::mask;

const BARRIER_COUNT: usize = 16;

/// The warps that have arrived at a barrier.
#[derive(Clone, Copy, Default)]
struct Arrivals {
    warps: u64,
    /// None where the barrier waits for every warp that has not exited.
    warps_needed: Option<u64>,
}

/// The barriers of a block.
#[derive(Default)]
pub struct Barriers([Arrivals; BARRIER_COUNT]);

impl Barriers {
    /// Counts one warp.
    pub fn arrive(&mut self, id: u64, thread_count: Option<u64>) -> Result<()> {
        let is_whole_warps = thread_count.is_none_or(|count| count != 0 && count % WARP_SIZE as u64 == 0);
        let Some(arrivals) = self.0.get_mut(id as usize).filter(|_| is_whole_warps) else {
            trap!("a barrier needs a number below 16 and a whole number of warps");
        };
        *arrivals =
            Arrivals { warps: arrivals.warps + 1, warps_needed: thread_count.map(|count| count / WARP_SIZE as u64) };
        Ok(())
    }

    /// Resets a full barrier and gives its number. Those of the whole block count only if `live_warps` is given.
    pub fn open(&mut self, live_warps: Option<u64>) -> Option<u64> {
        let is_full =
            |at: &Arrivals| at.warps != 0 && at.warps_needed.or(live_warps).is_some_and(|all| at.warps >= all);
        let id = self.0.iter().position(is_full)?;
        self.0[id] = Arrivals::default();
        Some(id as u64)
    }
}

pub fn run_grid<'d>(grid: &mut Grid<'d>, body: &'d Body, arguments: &[&[u8]]) -> Result<()> {
    let mut slots = body.initial_slots.clone();
    for (place, argument) in body.parameters.iter().zip(arguments) {
        let address = grid.parameters.allocate(argument.len() as u64, place.layout.align)?;
        grid.parameters.write(address, argument)?;
        slots[place.slot as usize] = address;
    }
    grid.statistics.executions = vec![0; body.steps.len()];
    grid.statistics.callee_executions = vec![Vec::new(); grid.module.functions.len()];
    grid.each_block(grid.launch.dynamic_shared_bytes.into(), |grid| run(grid, body, &slots))
}

fn run<'d>(grid: &mut Grid<'d>, body: &'d Body, slots: &[u64]) -> Result<()> {
    let thread_count = grid.threads_per_block();
    let mut threads: Vec<Thread> =
        (0..thread_count).map(|index| Thread::new(grid, index, body, slots)).collect::<Result<_>>()?;
    let mut barriers = Barriers::default();
    loop {
        for index in grid.turns(thread_count.div_ceil(WARP_SIZE)) {
            let warp = &mut threads[index * WARP_SIZE..thread_count.min((index + 1) * WARP_SIZE)];
            for lane in grid.turns(warp.len()) {
                let thread = &mut warp[lane];
                thread.run(grid).map_err(|error| thread.blame(grid, error))?;
            }
            meet(grid, warp)?;
            arrive(grid, warp, &mut barriers)?;
            release(grid, &mut threads, &mut barriers, None);
        }
        let live_warps = threads.chunks(WARP_SIZE).filter(|warp| !warp.iter().all(has_exited)).count();
        release(grid, &mut threads, &mut barriers, Some(live_warps as u64));
        if !threads.iter().any(|thread| matches!(thread.state, State::Ready)) {
            return match threads.iter().find(|thread| !has_exited(thread)) {
                Some(stuck) => {
                    Err(stuck.blame(grid, Error::trap("deadlock: the threads that this one waits for never come")))
                }
                None => Ok(()),
            };
        }
    }
}

fn has_exited(thread: &Thread) -> bool {
    matches!(thread.state, State::Exited)
}

fn collective_of<'d>(thread: &Thread<'d>) -> Option<&'d Collective> {
    if let State::AtCollective(collective) = thread.state { Some(collective) } else { None }
}

fn lanes_where<'d>(warp: &[Thread<'d>], test: impl Fn(&Thread<'d>) -> bool) -> u64 {
    warp.iter().rfold(0, |lanes, thread| (lanes << 1) | u64::from(test(thread)))
}

/// Completes the collectives whose members have all come.
fn meet(grid: &Grid, warp: &mut [Thread]) -> Result<()> {
    let mut has_met = false;
    for lane in 0..warp.len() {
        let Some(collective @ &Collective { members: Some(slot), .. }) = collective_of(&warp[lane]) else { continue };
        let members = warp[lane].get(slot) & mask(32);
        if (members >> lane) & 1 == 0 {
            return Err(warp[lane].blame(grid, Error::trap(format!("lane {lane} is not in its own mask {members:#x}"))));
        }
        let waiting = lanes_where(warp, |thread| {
            collective_of(thread).is_some_and(|other| {
                (std::ptr::eq(other, collective) || other.mnemonic == collective.mnemonic)
                    && other.members.is_some_and(|slot| thread.get(slot) == members)
            })
        });
        if members & lanes_where(warp, |thread| !has_exited(thread)) & !waiting == 0 {
            exchange(grid, warp, members & waiting);
            has_met = true;
        }
    }
    // Threads converge as far as they can: the group furthest behind goes only when no other thread can.
    let unmasked =
        warp.iter().filter_map(|thread| Some((thread, collective_of(thread).filter(|at| at.members.is_none())?)));
    let hindmost = unmasked.min_by_key(|(thread, _)| (std::cmp::Reverse(thread.callers.len()), thread.frame.next_step));
    if let (false, Some((_, collective))) = (has_met, hindmost) {
        exchange(
            grid,
            warp,
            lanes_where(warp, |thread| collective_of(thread).is_some_and(|other| std::ptr::eq(other, collective))),
        );
    }
    Ok(())
}

fn exchange(grid: &Grid, warp: &mut [Thread], members: u64) {
    let member = |lane: usize, thread: &Thread| {
        ((members >> lane) & 1 != 0).then(|| collective_of(thread).map(|at| at.sources.map(|slot| thread.get(slot))))
    };
    let lanes: Lanes = std::array::from_fn(|lane| member(lane, warp.get(lane)?)?);
    for (lane, thread) in warp.iter_mut().enumerate() {
        if let (Some(_), Some(collective)) = (lanes[lane], collective_of(thread)) {
            for (slot, value) in collective.destinations.into_iter().zip((collective.combine)(lane, &lanes)) {
                thread.set(slot, value);
            }
            (thread.state, thread.met[1]) = (State::Ready, grid.statistics.steps);
        }
    }
}

/// Counts a warp at a barrier once all its threads are there.
fn arrive(grid: &Grid, warp: &mut [Thread], barriers: &mut Barriers) -> Result<()> {
    let waiting = warp.iter().filter(|thread| !has_exited(thread)).map(|thread| match thread.state {
        State::AtBarrier(barrier) => Some((thread, barrier)),
        _ => None,
    });
    let Some(waiting) = waiting.collect::<Option<Vec<(&Thread, &Barrier)>>>() else { return Ok(()) };
    let Some(&(leader, barrier)) = waiting.first() else { return Ok(()) };
    let (id, thread_count) = (leader.get(barrier.id), barrier.thread_count.map(|slot| leader.get(slot)));
    let strays = |&&(thread, other): &&(&Thread, &Barrier)| {
        thread.get(other.id) != id || ((barrier.is_aligned || other.is_aligned) && !std::ptr::eq(barrier, other))
    };
    if let Some((stray, _)) = waiting.iter().find(strays) {
        return Err(stray.blame(grid, Error::trap("the threads of a warp wait at different barriers")));
    }
    barriers.arrive(id, thread_count).map_err(|error| leader.blame(grid, error))?;
    for thread in warp {
        if let State::AtBarrier(barrier) = thread.state {
            thread.state = if barrier.kind == BarrierKind::Arrive { State::Ready } else { State::Arrived(barrier) };
        }
    }
    Ok(())
}

fn release(grid: &Grid, threads: &mut [Thread], barriers: &mut Barriers, live_warps: Option<u64>) {
    while let Some(id) = barriers.open(live_warps) {
        let arrived = threads.iter_mut().filter_map(|thread| match thread.state {
            State::Arrived(barrier) if thread.get(barrier.id) == id => Some((thread, barrier)),
            _ => None,
        });
        let arrived: Vec<_> = arrived.collect();
        let (total, votes) =
            (arrived.len() as u64, arrived.iter().map(|(thread, barrier)| thread.get(barrier.predicate)).sum());
        for (thread, barrier) in arrived {
            thread.set(barrier.destination, barrier.kind.result(votes, total));
            (thread.state, thread.met[0]) = (State::Ready, grid.statistics.steps);
        }
    }
}
