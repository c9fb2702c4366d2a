//! Branches, switches, loops, irreducible tangles and unreachable blocks.

use super::Generator;
use super::emit::{BOOL, I32, constant};
use super::types::is_pointer;
use crate::random::Feature;
use crate::random::program::*;
use crate::reference::{BigInt, Type, Value};

/// An induction variable that is `start + step * n` in the `n`th pass of a loop, wrapping as it may.
pub struct Induction {
    pub variable: Operand,
    pub start: BigInt,
    pub step: i32,
    pub passes: u32,
}

impl Generator<'_> {
    pub fn control_flow(&mut self) {
        match self.rng.u32(..9) {
            0..3 => {
                let is_uniform = self.team.is_some() && self.one_in(3);
                let taken = Value::splat(&BOOL, self.rng.bool());
                let condition = if is_uniform { self.hidden(&taken) } else { self.variable(&BOOL) };
                self.branch(&condition, is_uniform, |g| g.statements(3));
            }
            3 => self.switch(),
            4 if self.has(Feature::Irreducible) => self.tangle(),
            5 if self.rng.bool() => self.unreachable_code(|g| g.statements(2)),
            _ => self.counted_loop(),
        }
    }

    /// The types of the values that flow through the phis of a construct.
    fn carried_types(&mut self) -> Vec<Type> {
        let mut types = Vec::new();
        for _ in 0..self.rng.u32(1..4) {
            types.push(match self.rng.u32(..10) {
                0 | 1 => Type::pointer(GENERIC),
                2 => self.existing(is_pointer).map_or(I32, |pointer| pointer.ty().clone()),
                3 => BOOL,
                4 => self.data_type(1),
                // Two of a type can swap places.
                5 | 6 => types.last().cloned().unwrap_or(I32),
                _ => self.number_type(),
            });
        }
        types
    }

    fn edge_to(&mut self, block: usize, types: &[Type]) -> Edge {
        Edge { block, arguments: types.iter().map(|ty| self.operand(ty)).collect() }
    }

    /// Continues in a block, with its parameters in scope.
    fn continue_in(&mut self, block: usize) {
        self.block = block;
        let parameters = self.parameters_of(block);
        self.scope.values.extend(parameters);
    }

    /// Fills a block and those that follow from it, whose values are out of scope afterwards.
    fn arm(&mut self, block: usize, is_uniform: bool, fill: impl FnOnce(&mut Self) -> Terminator) {
        let outer = self.scope.clone();
        self.scope.depth += 1;
        self.scope.is_uniform &= is_uniform;
        self.continue_in(block);
        let terminator = fill(self);
        self.observe_unused(outer.values.len());
        self.terminate(terminator);
        self.scope = outer;
    }

    pub fn branch(&mut self, condition: &Operand, is_uniform: bool, if_taken: impl FnOnce(&mut Self)) {
        let types = self.carried_types();
        let (taken, other) = (self.new_block(&[]), self.rng.bool().then(|| self.new_block(&[])));
        let join = self.new_block(&types);
        let otherwise = if let Some(other) = other { self.edge_to(other, &[]) } else { self.edge_to(join, &types) };
        self.terminate(Terminator::Branch(
            condition.clone(),
            [Edge { block: taken, arguments: Vec::new() }, otherwise],
        ));
        self.arm(taken, is_uniform, |g| {
            if_taken(g);
            Terminator::Jump(g.edge_to(join, &types))
        });
        if let Some(other) = other {
            self.arm(other, is_uniform, |g| {
                g.statements(2);
                g.early_return().unwrap_or_else(|| Terminator::Jump(g.edge_to(join, &types)))
            });
        }
        self.at_times_unreachable_edge(join, &types);
        self.continue_in(join);
    }

    /// Goes on in a block that unreachable code leads to as well.
    pub fn unreachable_code(&mut self, fill: impl FnOnce(&mut Self)) {
        if self.has(Feature::Unreachable) {
            let types = self.carried_types();
            let join = self.new_block(&types);
            let edge = self.edge_to(join, &types);
            self.terminate(Terminator::Jump(edge));
            self.unreachable_edge(join, &types, fill);
            self.continue_in(join);
        }
    }

    fn at_times_unreachable_edge(&mut self, target: usize, types: &[Type]) {
        if self.has(Feature::Unreachable) && self.one_in(6) {
            self.unreachable_edge(target, types, |g| g.statements(1));
        }
    }

    /// Adds blocks that nothing reaches and that lead to `target`. They may be a loop, with phis of its own.
    fn unreachable_edge(&mut self, target: usize, types: &[Type], fill: impl FnOnce(&mut Self)) {
        let carried = if self.one_in(3) { self.carried_types() } else { Vec::new() };
        let first = self.new_block(&carried);
        self.arm(first, false, |g| {
            fill(g);
            let onward = g.edge_to(target, types);
            match carried.is_empty() {
                true => Terminator::Jump(onward),
                false => Terminator::Branch(g.variable(&BOOL), [g.edge_to(first, &carried), onward]),
            }
        });
    }

    fn early_return(&mut self) -> Option<Terminator> {
        let result = self.function.signature.result.clone()?;
        self.one_in(3).then(|| Terminator::Return(Some(self.operand(&result))))
    }

    fn switch(&mut self) {
        let (ty, types) = (Type::int(self.integer_width().max(8)), self.carried_types());
        let (range, stride) = (self.choose(&[4, 8, 16]), self.choose(&[1, 1, 1, 3, 7]));
        let first = Value::random(&ty, &mut self.rng).to_signed() * self.rng.i32(0..2);
        let position = self.below(&ty, range);
        let scaled = self.with_constant("mul", &position, stride);
        let value = self.with_constant("add", &scaled, first.clone());
        let arms: Vec<usize> = (0..self.rng.u32(1..4)).map(|_| self.new_block(&types[..1])).collect();
        let join = self.new_block(&types);
        let mut edges: Vec<Edge> = arms.iter().map(|&arm| self.edge_to(arm, &types[..1])).collect();
        edges.push(self.edge_to(join, &types));
        let is_exhaustive = self.one_in(4);
        let mut cases = Vec::new();
        for position in 0..range as usize {
            if position < edges.len() || is_exhaustive || self.rng.bool() {
                let edge = edges.get(position).cloned().unwrap_or_else(|| self.choose(&edges));
                cases.push((Value::splat(&ty, &first + position * stride), edge));
            }
        }
        self.rng.shuffle(&mut cases);
        let default = if is_exhaustive {
            Edge { block: self.new_block(&[]), arguments: Vec::new() }
        } else {
            self.choose(&edges)
        };
        self.terminate(Terminator::Switch { value, cases, default });
        for (position, &arm) in arms.iter().enumerate() {
            self.arm(arm, false, |g| {
                g.statements(2);
                match arms.get(position + 1) {
                    Some(&next) if g.one_in(3) => Terminator::Jump(g.edge_to(next, &types[..1])),
                    _ => Terminator::Jump(g.edge_to(join, &types)),
                }
            });
        }
        self.at_times_unreachable_edge(join, &types);
        self.continue_in(join);
    }

    /// A loop that tests at its end, so that the values of its last pass stay in scope.
    fn counted_loop(&mut self) {
        let (bits, step, passes) =
            (self.choose(&[8, 16, 32, 32, 32, 64]), self.choose(&[1, 1, 1, 2, 3, -1, -2]), self.rng.u32(1..6));
        let edge_of_range = self.choose(&[BigInt::ZERO, BigInt::ZERO, BigInt::from(1) << (bits - 1)]);
        let (counter, start) = (Type::int(bits), edge_of_range + self.rng.i32(-4..=4) * self.rng.i32(0..2));
        let is_uniform = self.rng.bool();
        let end = if is_uniform {
            self.maybe_hidden(&counter, &start + passes as i32 * step)
        } else {
            let extra_passes = self.below(&counter, passes);
            let distance = self.with_constant("mul", &extra_passes, step);
            self.with_constant("add", &distance, &start + step)
        };
        let types = self.carried_types();
        let with_counter = [&types[..], std::slice::from_ref(&counter)].concat();
        let body = self.new_block(&with_counter);
        let mut entry = self.edge_to(body, &types);
        entry.arguments.push(self.maybe_hidden(&counter, start.clone()));
        self.terminate(Terminator::Jump(entry));
        self.at_times_unreachable_edge(body, &with_counter);

        let (depth, was_uniform) = (self.scope.depth, self.scope.is_uniform);
        (self.scope.depth, self.scope.is_uniform) = (depth + 1, was_uniform && is_uniform);
        self.continue_in(body);
        let induction = Induction { variable: self.parameters_of(body).swap_remove(types.len()), start, step, passes };
        for _ in 0..self.rng.u32(..3) {
            self.strided_access(&induction);
        }
        self.statements(3);
        let next = self.with_constant("add", &induction.variable, step);
        let mut repeats = self.compare("icmp ne", &next, &end);
        if !is_uniform && self.one_in(4) {
            let stays = self.variable(&BOOL);
            repeats = self.select(&repeats, &stays, &constant(&BOOL, 0));
        }
        let mut back = self.edge_to(body, &types);
        back.arguments.push(next);
        let exit = self.new_block(&[]);
        self.terminate(Terminator::Branch(repeats, [back, Edge { block: exit, arguments: Vec::new() }]));
        (self.scope.depth, self.scope.is_uniform, self.block) = (depth, was_uniform, exit);
    }

    /// Blocks that jump among themselves until their fuel runs out, and that can be entered at any of them.
    fn tangle(&mut self) {
        let types = self.carried_types();
        let with_fuel = [&types[..], &[I32]].concat();
        let blocks: Vec<usize> = (0..self.rng.u32(2..4)).map(|_| self.new_block(&with_fuel)).collect();
        let join = self.new_block(&types);
        let dispatch = |g: &mut Self, fuel: &Operand| {
            let mut cases = Vec::new();
            for (position, &block) in blocks.iter().enumerate() {
                let mut edge = g.edge_to(block, &types);
                edge.arguments.push(fuel.clone());
                cases.push((Value::splat(&I32, position), edge));
            }
            let (chosen, is_spent) =
                (g.below(&I32, blocks.len() as u32), g.compare("icmp eq", fuel, &constant(&I32, 0)));
            Terminator::Switch {
                value: g.select(&is_spent, &constant(&I32, -1), &chosen),
                cases,
                default: g.edge_to(join, &types),
            }
        };
        let fuel = self.rng.u32(1..7);
        let fuel = self.maybe_hidden(&I32, fuel);
        let entry = dispatch(self, &fuel);
        self.terminate(entry);
        for &block in &blocks {
            self.arm(block, false, |g| {
                g.statements(2);
                let fuel = g.parameters_of(block).swap_remove(types.len());
                let fuel = g.with_constant("sub", &fuel, 1);
                dispatch(g, &fuel)
            });
        }
        self.continue_in(join);
    }
}
