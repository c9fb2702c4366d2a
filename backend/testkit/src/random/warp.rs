//! What the NVVM intrinsics that generated programs use across a warp mean.

use super::program::WARP_SIZE;

pub const SHUFFLE_INDEX: &str = "llvm.nvvm.shfl.sync.idx.i32";
pub const SHUFFLE_UP: &str = "llvm.nvvm.shfl.sync.up.i32";
pub const SHUFFLE_DOWN: &str = "llvm.nvvm.shfl.sync.down.i32";
pub const SHUFFLE_BUTTERFLY: &str = "llvm.nvvm.shfl.sync.bfly.i32";
pub const BALLOT: &str = "llvm.nvvm.vote.ballot.sync";
pub const ANY: &str = "llvm.nvvm.vote.any.sync";
pub const ALL: &str = "llvm.nvvm.vote.all.sync";
pub const MATCH: &str = "llvm.nvvm.match.any.sync.i32";

pub fn lanes(mask: u32) -> impl Iterator<Item = usize> {
    (0..WARP_SIZE as usize).filter(move |lane| (mask >> lane) & 1 != 0)
}

/// A lane's result, from the operands of each lane. A shuffle spans the whole warp.
pub fn evaluate(name: &str, lane: usize, operands: &[Vec<u32>]) -> u32 {
    let (mask, own) = (operands[lane][0], operands[lane][1]);
    let lanes_with =
        |value: u32| lanes(mask).filter(|&other| operands[other][1] == value).map(|other| 1 << other).sum();
    let selector = operands[lane].get(2).map_or(0, |selector| (selector % WARP_SIZE) as usize);
    let value_of = |source: usize| if source < WARP_SIZE as usize { operands[source][1] } else { own };
    match name {
        BALLOT => lanes_with(1),
        ANY => (lanes_with(1) != 0).into(),
        ALL => (lanes_with(1) == mask).into(),
        MATCH => lanes_with(own),
        SHUFFLE_INDEX => value_of(selector),
        SHUFFLE_UP => value_of(lane.wrapping_sub(selector)),
        SHUFFLE_DOWN => value_of(lane + selector),
        SHUFFLE_BUTTERFLY => value_of(lane ^ selector),
        _ => unreachable!("{name} is not generated"),
    }
}
