//! A warp, and how its lanes part and meet again.
//!
//! Lanes that are at the same instruction and have not parted form a path. As on the hardware, a path runs until it must
//! wait or yields, which ptxas counts on when it keeps values in uniform registers, and paths join only where an
//! instruction says so. The count of instructions issued therefore includes the cost of divergence.

use super::{Context, each_lane, first_lane, lanes_where};
use crate::code::{BarrierKind, WARP_SIZE};
use crate::error::{Error, Result, trap};
use crate::machine::{Barriers, Grid, PATIENCE};
use crate::memory::Arena;
use crate::sass::code::{
    Action, BARRIER_RESULT, Barrier, Condition, INSTRUCTION_BYTES, Instruction, Jump, Meeting, Source, Wait, Word,
};
use crate::types::mask;

#[derive(Clone, Copy)]
struct Path<'p> {
    lanes: u32,
    /// The index of its next instruction.
    next: usize,
    waits: Option<&'p Wait>,
}

pub struct Warp<'p> {
    index: usize,
    pub context: &'p Context<'p>,
    pub words: Vec<u32>,
    pub stacks: Vec<Arena>,
    /// The last that is ready runs next.
    paths: Vec<Path<'p>>,
    live: u32,
    /// The barrier at which it has been counted.
    arrived_at: Option<u64>,
    /// How many more synchronizing accesses it makes before other warps get a turn.
    pub patience: u32,
    /// Whether it has run out of patience since it last switched paths.
    may_be_spinning: bool,
}

impl<'p> Warp<'p> {
    pub fn new(grid: &Grid, context: &'p Context<'p>, index: usize) -> Self {
        let lane_count = (grid.threads_per_block() - index * WARP_SIZE).min(WARP_SIZE);
        let (mut words, live) = (context.words.clone(), mask(lane_count as u32) as u32);
        for &(row, special) in &context.program.code.specials {
            each_lane(live)
                .for_each(|lane| words[row as usize + lane] = grid.special(index * WARP_SIZE + lane, special) as u32);
        }
        let (stacks, paths) =
            (vec![context.stack.clone(); lane_count], vec![Path { lanes: live, next: 0, waits: None }]);
        Warp { index, context, words, stacks, paths, live, arrived_at: None, patience: 0, may_be_spinning: false }
    }

    pub fn is_live(&self) -> bool {
        self.live != 0
    }

    pub fn is_ready(&self) -> bool {
        self.paths.iter().any(|path| path.waits.is_none())
    }

    fn instructions(&self) -> &'p [Instruction] {
        &self.context.program.code.instructions
    }

    /// Adds the instruction that a path has just issued to an error.
    fn blame(&self, path: &Path, mut error: Error) -> Error {
        let index = path.next.saturating_sub(1);
        let (mnemonic, offset) = (&self.instructions()[index].mnemonic, index as u64 * INSTRUCTION_BYTES);
        error.message = format!("`{mnemonic}` at {offset:#x} in warp {}: {}", self.index, error.message);
        error
    }

    pub fn blame_waiting(&self, error: Error) -> Error {
        self.paths.last().map_or(error.clone(), |path| self.blame(path, error))
    }

    /// Runs until every path waits or has exited, or the warp may be waiting for another.
    pub fn run(&mut self, grid: &mut Grid) -> Result<()> {
        self.patience = PATIENCE;
        while let Some(position) = self.paths.iter().rposition(|path| path.waits.is_none()) {
            if self.patience == 0 {
                self.may_be_spinning = true;
                break;
            }
            let mut path = self.paths.remove(position);
            self.follow(grid, &mut path).map_err(|error| self.blame(&path, error))?;
            while self.meet() {}
        }
        Ok(())
    }

    /// Runs a path up to the first instruction that parts or stops its lanes, and puts back what becomes of it.
    fn follow(&mut self, grid: &mut Grid, path: &mut Path<'p>) -> Result<()> {
        while self.patience != 0 {
            let Some(Instruction { guard, action, .. }) = self.instructions().get(path.next) else {
                trap!("the kernel runs past its end");
            };
            grid.count_step()?;
            grid.statistics.executions[path.next] += 1;
            path.next += 1;
            let lanes =
                guard.map_or(path.lanes, |guard| lanes_where(path.lanes, |lane| guard.read(&self.words, lane) != 0));
            let departed = match action {
                _ if lanes == 0 => continue,
                Action::Jump(jump) => self.jump(jump, lanes, path.lanes)?,
                Action::Exit => {
                    self.live &= !lanes;
                    lanes
                }
                Action::Wait(wait) => {
                    self.paths.push(Path { lanes, next: path.next, waits: Some(wait) });
                    lanes
                }
                Action::Yield if self.may_be_spinning => {
                    self.give_way(*path);
                    return Ok(());
                }
                Action::Yield => {
                    self.patience -= 1;
                    0
                }
                &Action::Expect(barrier) => {
                    each_lane(lanes).for_each(|lane| self.words[barrier as usize + lane] = lanes);
                    0
                }
                &Action::Excuse(barrier, condition) => {
                    self.excuse(barrier, lanes_where(lanes, |lane| condition.read(&self.words, lane) != 0));
                    0
                }
                _ => self.execute(grid, action, lanes).map(|()| 0)?,
            };
            path.lanes &= !departed;
            if path.lanes == 0 {
                return Ok(());
            }
        }
        self.paths.push(*path);
        Ok(())
    }

    /// Makes a path for each target, and gives the lanes that took one.
    fn jump(&mut self, Jump { condition, base, index }: &Jump, lanes: u32, unguarded: u32) -> Result<u32> {
        let taken = match condition {
            Condition::Predicate(predicate) => lanes_where(lanes, |lane| predicate.read(&self.words, lane) != 0),
            Condition::Diverged(members)
                if members.read(&self.words, first_lane(lanes)) as u32 & self.live == lanes =>
            {
                0
            }
            Condition::Diverged(_) => unguarded,
            Condition::Unanimous if lanes == unguarded => lanes,
            Condition::Unanimous => 0,
        };
        let (mut rest, target_of) = (taken, |lane| base.wrapping_add(index.read(&self.words, lane)));
        while rest != 0 {
            let target = target_of(first_lane(rest));
            if target % INSTRUCTION_BYTES != 0 || target / INSTRUCTION_BYTES >= self.instructions().len() as u64 {
                trap!("a jump to {target:#x}, which is not an instruction");
            }
            let lanes = lanes_where(rest, |lane| target_of(lane) == target);
            self.paths.push(Path { lanes, next: (target / INSTRUCTION_BYTES) as usize, waits: None });
            rest &= !lanes;
        }
        Ok(taken)
    }

    /// Lets every other path go first, even those that wait for this one to converge, as it may be waiting for them.
    fn give_way(&mut self, path: Path<'p>) {
        for position in 0..self.paths.len() {
            if let Path { lanes, waits: Some(&Wait::Convergence(barrier)), .. } = self.paths[position] {
                self.excuse(barrier, lanes);
                self.paths[position].waits = None;
            }
        }
        self.paths.insert(0, path);
        self.may_be_spinning = false;
    }

    /// No lane is to wait for these at a convergence barrier any more.
    fn excuse(&mut self, barrier: Word, lanes: u32) {
        each_lane(self.expected(barrier, lanes)).for_each(|lane| self.words[barrier as usize + lane] &= !lanes);
    }

    /// These lanes, and those that they are to meet at a convergence barrier.
    fn expected(&self, barrier: Word, lanes: u32) -> u32 {
        each_lane(lanes).fold(lanes, |all, lane| all | self.words[barrier as usize + lane])
    }

    /// The lanes of the paths whose wait passes a test.
    fn waiting(&self, test: impl Fn(&Wait, usize) -> bool) -> u32 {
        let lanes = |path: &Path| path.waits.map_or(0, |wait| lanes_where(path.lanes, |lane| test(wait, lane)));
        self.paths.iter().fold(0, |found, path| found | lanes(path))
    }

    /// Lets one set of waiting lanes go on, if all that they wait for have come.
    fn meet(&mut self) -> bool {
        for position in (0..self.paths.len()).rev() {
            let path = self.paths[position];
            match path.waits {
                Some(&Wait::Convergence(barrier)) => {
                    let expected = self.expected(barrier, path.lanes);
                    let come = self.waiting(|wait, _| matches!(*wait, Wait::Convergence(other) if other == barrier));
                    if expected & self.live & !come == 0 {
                        self.resume(expected & come);
                        return true;
                    }
                }
                Some(&Wait::Members { kind, .. }) if self.meet_members(path, kind) => return true,
                _ => {}
            }
        }
        false
    }

    fn meet_members(&mut self, path: Path, kind: Meeting) -> bool {
        let mask_of = |wait: &Wait, lane| match wait {
            Wait::Members { mask, .. } => Some(mask.read(&self.words, lane) as u32),
            _ => None,
        };
        let (mut rest, mut complete) = (path.lanes, 0);
        while rest != 0 && (complete == 0 || kind == Meeting::Plain) {
            let members = path.waits.and_then(|wait| mask_of(wait, first_lane(rest))).unwrap_or(0);
            let come = self.waiting(|wait, lane| mask_of(wait, lane) == Some(members));
            if members & self.live & !come == 0 {
                complete |= come;
            }
            rest &= !come;
        }
        self.resume(complete);
        if kind == Meeting::Collective {
            self.exchange_apart(complete);
        }
        complete != 0
    }

    /// Has lanes that are at different copies of an exchange execute them as one.
    fn exchange_apart(&mut self, members: u32) {
        let (instructions, mut parts) = (self.instructions(), Vec::new());
        for path in self.paths.iter_mut().filter(|path| path.lanes & members != 0 && path.lanes != members) {
            if let Some(Instruction { guard: None, action: Action::Exchange(exchange), .. }) =
                instructions.get(path.next)
            {
                parts.push((path.lanes, &**exchange));
                path.next += 1;
            }
        }
        self.exchange(&parts);
    }

    /// Makes waiting lanes ready, as one path for each instruction that they are at.
    fn resume(&mut self, lanes: u32) {
        let waiting = self.paths.len();
        for position in 0..waiting {
            let Path { lanes: own, next, .. } = self.paths[position];
            self.paths[position].lanes &= !lanes;
            match self.paths[waiting..].iter_mut().find(|resumed| resumed.next == next) {
                _ if own & lanes == 0 => {}
                Some(resumed) => resumed.lanes |= own & lanes,
                None => self.paths.push(Path { lanes: own & lanes, next, waits: None }),
            }
        }
        self.paths.retain(|path| path.lanes != 0);
    }

    /// Each path that waits at one of the block's barriers.
    fn at_barriers(&self) -> impl Iterator<Item = (u32, &'p Barrier)> {
        self.paths.iter().filter_map(|path| match path.waits? {
            Wait::Barrier(barrier) => Some((path.lanes, barrier)),
            _ => None,
        })
    }

    /// Counts the warp at a barrier once all its lanes are there.
    pub fn arrive(&mut self, barriers: &mut Barriers) -> Result<()> {
        let has_come = self.arrived_at.is_none() && self.at_barriers().count() == self.paths.len();
        let Some((lanes, barrier)) = self.at_barriers().next().filter(|_| has_come) else { return Ok(()) };
        let read = |source: Source| source.read(&self.words, first_lane(lanes));
        let id = read(barrier.id);
        if self.at_barriers().any(|(lanes, other)| other.id.read(&self.words, first_lane(lanes)) != id) {
            return Err(self.blame_waiting(Error::trap("the threads of a warp wait at different barriers")));
        }
        barriers.arrive(id, barrier.thread_count.map(read)).map_err(|error| self.blame_waiting(error))?;
        match barrier.kind {
            BarrierKind::Arrive => self.resume(self.live),
            _ => self.arrived_at = Some(id),
        }
        Ok(())
    }

    /// The predicate of each lane that waits at this barrier.
    pub fn votes(&self, id: u64) -> impl Iterator<Item = u64> {
        let paths = self.at_barriers().filter(move |_| self.arrived_at == Some(id));
        paths.flat_map(|(lanes, barrier)| each_lane(lanes).map(|lane| barrier.predicate.read(&self.words, lane)))
    }

    pub fn leave_barrier(&mut self, id: u64, in_favor: u64, total: u64) {
        let Some((_, barrier)) = self.at_barriers().next().filter(|_| self.arrived_at == Some(id)) else { return };
        self.words[BARRIER_RESULT as usize] = barrier.kind.result(in_favor, total) as u32;
        self.arrived_at = None;
        self.resume(self.live);
    }
}
