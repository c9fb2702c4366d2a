//! Functions as the machine runs them. An instruction becomes one or more steps over numbered slots.

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::memory::Space;
use crate::sass::Program;

/// A 64-bit cell of a call frame: a register, a constant, or an address that is known on entry.
pub type Slot = u32;
/// Always holds 0.
pub const ZERO: Slot = 0;
/// Takes results that nothing reads.
pub const SINK: Slot = 1;
/// Holds the carry flag.
pub const CARRY: Slot = 2;

/// An index into [`Body::labels`].
pub type Label = u32;

pub struct Function {
    pub name: String,
    pub is_kernel: bool,
    pub definition: Definition,
}

pub enum Definition {
    /// A body that does not decode fails only the launches that enter it.
    Body(Result<Body>),
    /// A kernel as ptxas makes it, with all that it calls.
    Machine(Result<Program>),
    External,
}

#[derive(Default)]
pub struct Body {
    pub steps: Vec<Step>,
    /// The source line of each step.
    pub lines: Vec<u32>,
    /// The step at which each label stands.
    pub labels: Vec<u32>,
    pub initial_slots: Vec<u64>,
    /// Those of the registers that it declares, parameters aside.
    pub register_slots: Vec<Slot>,
    pub special_slots: Vec<(Slot, Special)>,
    pub parameters: Vec<Place>,
    pub results: Vec<Place>,
    /// Local variables, and the parameters of the calls that it makes.
    pub variables: Vec<Place>,
    /// What its outermost block declares, and its parameters, if the module has breakpoints.
    pub names: FxHashMap<String, Name>,
}

/// What DWARF can refer to.
#[derive(Clone, Copy)]
pub enum Name {
    Label(Label),
    /// A register, or a variable in this space whose address the slot holds.
    Slot(Option<Space>, Slot),
    Static(Space, u64),
}

/// A variable of a frame.
#[derive(Clone, Copy)]
pub struct Place {
    /// Holds the value of a register, or else the variable's address.
    pub slot: Slot,
    pub is_register: bool,
    pub layout: Layout,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    /// None for an array whose length its user decides.
    pub size: Option<u64>,
    pub align: u64,
}

/// A special register that is constant for a thread. The numbers are axes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Special {
    ThreadIndex(usize),
    BlockSize(usize),
    BlockIndex(usize),
    GridSize(usize),
    Lane,
    Warp,
    LaneMask { below: bool, own: bool, above: bool },
    DynamicSharedSize,
}

pub enum Step {
    Compute {
        destination: Slot,
        sources: [Slot; 4],
        operation: Box<dyn Fn(u64, u64, u64, u64) -> u64 + Send + Sync>,
    },
    JumpUnless {
        condition: Slot,
        target: Label,
    },
    JumpIndexed {
        index: Slot,
        targets: Box<[Label]>,
    },
    /// Notes a division by zero in the launch's statistics.
    CheckDivisor(Slot),
    Trap,
    Load(Box<Load>),
    Store(Box<Store>),
    Copy(Box<MemoryCopy>),
    Atomic(Box<Atomic>),
    Call(Box<Call>),
    Return,
    Exit,
    Barrier(Box<Barrier>),
    Collective(Box<Collective>),
    Allocate {
        destination: Slot,
        size: Slot,
        align: u64,
    },
    SaveStack(Slot),
    RestoreStack(Slot),
    /// Counts its own executions, so that results do not depend on how the code was compiled.
    ReadClock(Slot),
    Yield,
    /// The next step is of this source file and line, which may be those of the breakpoint with this index.
    Line((u32, u32), Option<u32>),
}

/// The memory that an instruction touches: one element for each of its slots, aligned as a whole.
pub struct Access {
    /// None for a generic address.
    pub space: Option<Space>,
    pub base: Slot,
    pub offset: u64,
    pub address_mask: u64,
    pub element_bytes: usize,
    pub size: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coherence {
    Weak,
    /// Volatile or ordered, so possibly waiting for another thread.
    Strong,
    /// `ld.global.nc`: the kernel must not write this memory.
    ReadOnly,
}

pub struct Load {
    pub access: Access,
    pub coherence: Coherence,
    pub is_signed: bool,
    /// With the mask of each register.
    pub destinations: Vec<(Slot, u64)>,
}

pub struct Store {
    pub access: Access,
    pub sources: Vec<Slot>,
}

pub struct MemoryCopy {
    pub from: Access,
    pub to: Access,
    /// How many bytes to read. The rest are written as zeros.
    pub read_size: Slot,
}

pub type Update = Box<dyn Fn(u64, u64, Space) -> u64 + Send + Sync>;

pub struct Atomic {
    pub access: Access,
    pub destinations: Vec<Slot>,
    pub operands: Vec<Slot>,
    /// What memory must hold for the update to happen. Empty but for `cas`.
    pub expected: Vec<Slot>,
    /// From an element's old value and its operand.
    pub update: Update,
}

pub struct Call {
    pub callee: Slot,
    pub arguments: Vec<Place>,
    pub results: Vec<Place>,
    /// The parameters and then the results that an indirect call declares.
    pub prototype: Option<Vec<Layout>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BarrierKind {
    Sync,
    Arrive,
    Count,
    All,
    Any,
}

impl BarrierKind {
    /// What each thread gets, when `votes` of the `total` that came had a true predicate.
    pub fn result(self, votes: u64, total: u64) -> u64 {
        match self {
            BarrierKind::All => (votes == total).into(),
            BarrierKind::Any => (votes != 0).into(),
            _ => votes,
        }
    }
}

pub struct Barrier {
    pub kind: BarrierKind,
    /// Whether all threads of a warp must execute this same instruction.
    pub is_aligned: bool,
    pub id: Slot,
    pub thread_count: Option<Slot>,
    pub predicate: Slot,
    pub destination: Slot,
}

pub const WARP_SIZE: usize = 32;

/// The operands of each lane that takes part in a collective.
pub type Lanes = [Option<[u64; 3]>; WARP_SIZE];
/// A lane's results, from its number and everyone's operands.
pub type Combine = Box<dyn Fn(usize, &Lanes) -> [u64; 2] + Send + Sync>;

/// An instruction that the threads of a warp execute together.
pub struct Collective {
    /// Threads meet at instructions that are spelled alike.
    pub mnemonic: String,
    /// None where whichever threads are converged take part.
    pub members: Option<Slot>,
    pub sources: [Slot; 3],
    pub destinations: [Slot; 2],
    pub combine: Combine,
}
