//! If-conversion: short arms run on both paths, and `select`s take the place of their phis. Likewise a short block
//! that shares a successor with its predecessor joins it, under one branch on both conditions.
//!
//! Only instructions that cannot trap, wait or write move, so other threads see no difference.

use smallvec::SmallVec;
use tdgen_rules::{Op, Type};

use super::MOST_PREDECESSORS;
use crate::analysis::intervals::Relation;
use crate::analysis::pointers::is_always_loadable;
use crate::ir::{Block, Cfg, Function, Module, Value, join_blocks};
use crate::target::{ORDERED, op};

/// In instructions on words, with the new `select`s. A divergent branch costs three.
const MOST_FOR_ARMS: u32 = 10;
const MOST_FOR_CONDITION: u32 = 6;
/// Each takes one level of a nest.
const ROUNDS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Conversion {
    /// Leaves the constants that jump threading follows, and the tests that ranges learn from.
    Early,
    Late,
}

/// Returns whether any branch went.
pub fn convert_ifs(module: &Module, function: &mut Function, cfg: &mut Cfg, stage: Conversion) -> bool {
    for round in 0..ROUNDS {
        let mut converter = Converter { is_gone: vec![false; function.block_count()], module, function, cfg, stage };
        let count = cfg.order.iter().rev().filter_map(|&head| converter.convert(head)).count();
        if count == 0 {
            return round > 0;
        }
        let is_gone = converter.is_gone;
        function.layout.retain(|block| !is_gone[block.index()]);
        cfg.compute(function);
        join_blocks(function, cfg);
    }
    true
}

struct Converter<'c, 'a> {
    module: &'c Module<'a>,
    stage: Conversion,
    function: &'c mut Function,
    /// As it was before this round. A block that had one predecessor has it still, until that one is converted.
    cfg: &'c Cfg,
    is_gone: Vec<bool>,
}

fn words(ty: Type) -> Option<u32> {
    (!ty.is_aggregate() && !ty.is_vector() && (1..=64).contains(&ty.bits())).then(|| ty.bits().div_ceil(32))
}

fn is_cheap(op: Op) -> bool {
    const CHEAP: [Op; 32] = [
        op::ADD,
        op::SUB,
        op::MUL,
        op::AND,
        op::OR,
        op::XOR,
        op::SHL,
        op::LSHR,
        op::ASHR,
        op::SHL_BY,
        op::LSHR_BY,
        op::ASHR_BY,
        op::SMIN,
        op::SMAX,
        op::UMIN,
        op::UMAX,
        op::SEXT,
        op::SELECT,
        op::PTRADD,
        op::FADD,
        op::FSUB,
        op::FMUL,
        op::FOEQ,
        op::FUNE,
        op::FOLT,
        op::FOLE,
        op::FOGT,
        op::FOGE,
        op::FUNO,
        op::FORD,
        op::MINNUM,
        op::MAXNUM,
    ];
    CHEAP.contains(&op) || Relation::of(op).is_some()
}

impl Converter<'_, '_> {
    /// What it costs to run a block that only `head` leads to, whatever the branch says.
    fn cost_of_arm(&self, head: Block, arm: Block) -> Option<u32> {
        let function = &*self.function;
        let cost = |&value: &Value| match function[value].op {
            op::ZEXT | op::TRUNC | op::BITCAST | op::FREEZE | op::FNEG | op::FABS => {
                words(function[value].ty).map(|_| 0)
            }
            op::LOAD if self.stage == Conversion::Late && !function[value].traits().has(ORDERED) => {
                is_always_loadable(self.module, function, value, function.operands(value)[0]).then_some(1)
            }
            op::PTRADD if function.known(function.operands(value)[1]).is_some() => Some(0),
            op if is_cheap(op) => {
                Some(words(function[function.operands(value)[0]].ty)?.max(words(function[value].ty)?))
            }
            _ => None,
        };
        let (_, body) = function.body(arm).split_last()?;
        (self.cfg.predecessors(arm) == [head] && body.len() <= 2 * MOST_FOR_ARMS as usize)
            .then(|| body.iter().map(cost).sum())?
    }

    fn convert(&mut self, head: Block) -> Option<()> {
        let (function, branch) = (&*self.function, self.function.terminator(head));
        let (op::BR_IF, &[condition, then, otherwise]) = (function[branch].op, function.operands(branch)) else {
            return None;
        };
        let targets = [then, otherwise].map(|label| function.block_of(label));
        let costs = targets.map(|arm| self.cost_of_arm(head, arm));
        let jump = |side: usize| {
            let end = function.terminator(targets[side]);
            costs[side].filter(|_| function[end].op == op::BR).map(|_| function.block_of(function.operands(end)[0]))
        };
        // The blocks from which each side reaches the join.
        let (join, sides) = match [jump(0), jump(1)] {
            [Some(first), Some(second)] if first == second => (first, targets),
            [Some(join), _] if join == targets[1] => (join, [targets[0], head]),
            [_, Some(join)] if join == targets[0] => (join, [head, targets[1]]),
            _ if self.stage == Conversion::Early => return None,
            _ => return (0..2).find_map(|side| self.merge_conditions(head, condition, targets, side, costs[side]?)),
        };
        let arms = (0..2).filter(|&side| sides[side] != head).filter_map(|side| costs[side]).sum::<u32>();
        (arms + self.cost_of_selects(join, sides)? <= MOST_FOR_ARMS).then_some(())?;
        (self.stage == Conversion::Late || !self.has_tag(join, sides)).then_some(())?;
        let hints = sides.iter().fold(0, |all, &side| all | function[function.terminator(side)].data);
        self.absorb(head, condition, join, sides);
        self.finish(head, branch, op::BR, &[self.function.label(join)], hints)
    }

    /// For a head whose one side is a short block that may branch to its other side.
    fn merge_conditions(
        &mut self,
        head: Block,
        condition: Value,
        targets: [Block; 2],
        side: usize,
        cost: u32,
    ) -> Option<()> {
        let (function, second, common) = (&*self.function, targets[side], targets[1 - side]);
        let (branch, inner) = (function.terminator(head), function.terminator(second));
        let (other_condition, is_common) = function.condition_of_edge(second, common)?;
        let (common_label, labels) = (function.label(common), &function.operands(inner)[1..]);
        let other = function.block_of(labels[usize::from(is_common)]);
        let sides = if side == 0 { [second, head] } else { [head, second] };
        // A loop's own test stays apart, so that its trips can be counted.
        let is_in_loop_control = |block| self.cfg.is_reentered(block);
        let is_worth_it = labels.contains(&common_label)
            && self.cfg.predecessors(other).len() <= MOST_PREDECESSORS
            && cost + self.cost_of_selects(common, sides)? <= MOST_FOR_CONDITION
            && ![head, common, other].into_iter().any(is_in_loop_control);
        is_worth_it.then_some(())?;
        self.function.rename_predecessors(other, |from| if from == second { head } else { from });
        self.absorb(head, condition, common, sides);
        let mut arms = [other_condition, self.function.small_constant(Type::I1, is_common.into())];
        arms.rotate_left(side);
        let both = self.function.append(op::SELECT, Type::I1, &[condition, arms[0], arms[1]], 0);
        let &[_, then, otherwise] = self.function.operands(inner) else { unreachable!("a branch has two labels") };
        self.finish(head, branch, op::BR_IF, &[both, then, otherwise], 0)
    }

    /// Whether a side gives a phi a constant that a later branch may test. A flag has only its two values.
    fn has_tag(&self, join: Block, sides: [Block; 2]) -> bool {
        let function = &*self.function;
        function.phis(join).iter().any(|&phi| {
            let values = sides.map(|side| function.incoming_from(phi, side));
            let is_constant =
                |&&value: &&Value| function.operands(value).is_empty() && function[value].op != op::ARGUMENT;
            let constants = values.iter().filter(is_constant).count();
            values[0] != values[1] && constants > usize::from(function[phi].ty == Type::I1)
        })
    }

    fn cost_of_selects(&self, join: Block, sides: [Block; 2]) -> Option<u32> {
        let function = &*self.function;
        let differs = |&&phi: &&Value| function.incoming_from(phi, sides[0]) != function.incoming_from(phi, sides[1]);
        let is_small = self.cfg.predecessors(join).len() <= MOST_PREDECESSORS;
        is_small.then(|| function.phis(join).iter().filter(differs).map(|&phi| words(function[phi].ty)).sum())?
    }

    /// Starts to fill the head anew: with its own body, those of the sides, and a choice for each phi of the join.
    fn absorb(&mut self, head: Block, condition: Value, join: Block, sides: [Block; 2]) {
        let (function, arms) = (&mut *self.function, sides.into_iter().filter(|&side| side != head));
        let phis: SmallVec<[Value; 8]> = function.phis(join).into();
        function.stand_at(function.terminator(head));
        let bodies: SmallVec<[_; 3]> = arms.clone().map(|arm| function.places(arm)).collect();
        for places in [function.open(head)].into_iter().chain(bodies) {
            (places.start..places.end - 1).for_each(|place| function.place(function.at(place)));
        }
        arms.for_each(|arm| self.is_gone[arm.index()] = true);
        for phi in phis {
            let [a, b] = sides.map(|side| function.incoming_from(phi, side));
            let chosen = if a == b { a } else { function.append(op::SELECT, function[phi].ty, &[condition, a, b], 0) };
            let others =
                function.operands(phi).chunks_exact(2).filter(|pair| !sides.contains(&function.block_of(pair[1])));
            let operands: SmallVec<[Value; 8]> =
                others.flatten().copied().chain([chosen, function.label(head)]).collect();
            function.set_operands(phi, &operands);
        }
    }

    fn finish(&mut self, head: Block, branch: Value, op: Op, operands: &[Value], hints: u64) -> Option<()> {
        self.function.redefine(branch, op, operands, hints & Function::NO_UNROLLING);
        self.function.place(branch);
        self.function.close(head);
        Some(())
    }
}
