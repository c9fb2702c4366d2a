//! What many threads do together. No result depends on the order in which they run.

use super::Generator;
use super::emit::{BOOL, I32, constant};
use super::objects::byte_array;
use crate::random::program::*;
use crate::random::{Feature, warp};
use crate::reference::{Scalar, Type};

#[derive(Clone)]
pub struct Team {
    thread: Operand,
    /// A word of shared memory for each thread.
    mailboxes: Operand,
    /// A word of global memory to which all threads add.
    total: Operand,
}

impl Generator<'_> {
    pub fn form_team(&mut self) {
        let thread = self.emit(Action::ThreadIndex, &[], &I32);
        self.output = self.index(&self.output.clone(), &byte_array(0), &thread);
        self.define(thread.clone());
        self.team = Some(Team {
            thread,
            mailboxes: self.global(SHARED, 4 * self.program.threads),
            total: self.global(GLOBAL, 8),
        });
    }

    /// Sets the distance between the threads' outputs, which is known only at the end.
    pub fn space_outputs(&mut self) {
        let stride = byte_array(self.program.output_size);
        let instructions = self.program.functions.iter_mut().flat_map(|function| &mut function.blocks[0].instructions);
        for instruction in instructions {
            if let Action::Offset(element) = &mut instruction.action
                && *element == byte_array(0)
            {
                *element = stride.clone();
            }
        }
    }

    /// This thread's element of an array that has one of a size for each thread.
    pub fn own_part(&mut self, array: &Operand, size: u32) -> Operand {
        self.team.clone().map_or(array.clone(), |team| self.index(array, &byte_array(size), &team.thread))
    }

    pub fn vary_by_thread(&mut self, value: Operand) -> Operand {
        let (Some(team), Type::Scalar(Scalar::Int(_))) = (self.team.clone(), value.ty()) else { return value };
        let scrambled = self.with_constant("mul", &team.thread, 0x9e37_79b1u32);
        let scrambled = self.resize(&scrambled, "sext", value.ty());
        self.apply("xor", &[&value, &scrambled])
    }

    pub fn observe_team(&mut self) {
        if let Some(team) = self.team.clone() {
            self.perform(Action::Barrier, &[]);
            let total = self.load(&team.total, &I32, 4);
            self.define(total);
        }
    }

    pub fn cooperation(&mut self) {
        let Some(team) = self.team.clone() else { return };
        let everyone = constant(&I32, -1);
        match self.rng.u32(..8) {
            _ if !self.scope.is_uniform => self.contribute(&team),
            0 | 1 => self.exchange(&team),
            2 | 3 => self.shuffle(&everyone),
            4 => self.vote(&everyone),
            5 => {
                let condition = self.variable(&BOOL);
                let members = self.emit(Action::Warp(warp::BALLOT), &[&everyone, &condition], &I32);
                self.branch(&condition, false, |g| g.vote(&members));
            }
            _ => {
                // Threading the two branches together would duplicate what the threads meet at.
                let condition = self.variable(&BOOL);
                self.branch(&condition, false, Self::computation);
                if self.rng.bool() {
                    self.perform(Action::Barrier, &[])
                } else {
                    self.shuffle(&everyone)
                }
                self.branch(&condition, false, Self::computation);
            }
        }
    }

    fn contribute(&mut self, team: &Team) {
        if self.has(Feature::Atomics) {
            let (value, access) = (self.operand(&I32), self.atomic_access(&I32, &["monotonic", "acq_rel"]));
            self.emit(Action::Update("add", access), &[&team.total, &value], &I32);
        }
    }

    fn exchange(&mut self, team: &Team) {
        let (value, own) = (self.variable(&I32), self.own_part(&team.mailboxes, 4));
        // A fixed sender gives the same address each time, which only the barriers keep from being loaded once.
        let sender = if self.rng.bool() {
            self.below(&I32, self.program.threads)
        } else {
            self.with_constant("xor", &team.thread, 33)
        };
        self.store(&value, &own, 4);
        self.perform(Action::Barrier, &[]);
        let mailbox = self.index(&team.mailboxes, &I32, &sender);
        let received = self.load(&mailbox, &I32, 4);
        self.perform(Action::Barrier, &[]);
        self.define(received);
    }

    fn shuffle(&mut self, members: &Operand) {
        let name = self.choose(&[warp::SHUFFLE_INDEX, warp::SHUFFLE_UP, warp::SHUFFLE_DOWN, warp::SHUFFLE_BUTTERFLY]);
        let selector =
            if self.rng.bool() { self.below(&I32, WARP_SIZE) } else { constant(&I32, self.rng.u32(..WARP_SIZE)) };
        let (value, bound) =
            (self.variable(&I32), constant(&I32, if name == warp::SHUFFLE_UP { 0 } else { WARP_SIZE - 1 }));
        let result = self.emit(Action::Warp(name), &[members, &value, &selector, &bound], &I32);
        self.define(result);
    }

    fn vote(&mut self, members: &Operand) {
        let name = self.choose(&[warp::BALLOT, warp::ANY, warp::ALL, warp::MATCH]);
        let value = if name == warp::MATCH { self.below(&I32, 4) } else { self.variable(&BOOL) };
        let ty = if [warp::ANY, warp::ALL].contains(&name) { BOOL } else { I32 };
        let result = self.emit(Action::Warp(name), &[members, &value], &ty);
        self.define(result);
    }
}
