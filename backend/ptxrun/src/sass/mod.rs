//! An interpreter of SASS, the machine code of sm_90, which shows what ptxas takes a module to mean.
//!
//! A module moves one way through `tools` (ptxas and nvdisasm), `cubin` (memory and relocations), `isa` (what each
//! instruction means) and `machine` (warps in lockstep). NVIDIA documents little but the opcodes' names, so the meanings
//! are those under which ptxas's code gives known results. Any other opcode, modifier or form of operand is an error.

mod code;
mod cubin;
mod isa;
mod machine;
mod tools;

pub use code::Program;
pub use machine::run_grid;
pub use tools::without_debugging;

use crate::code::Function;
use crate::error::Result;
use crate::load::Image;

/// The kernels of a PTX module and the driver's functions that they call, and its memory.
pub fn load(ptx: &str) -> Result<(Vec<Function>, Image)> {
    let (cubin, listings) = tools::assemble(ptx)?;
    cubin::load(&cubin, &listings)
}
