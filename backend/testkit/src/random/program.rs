//! A generated program: SSA in which blocks take parameters in place of phis.

use std::cell::RefCell;

use crate::reference::{Type, Value};

pub const GENERIC: u32 = 0;
pub const GLOBAL: u32 = 1;
pub const SHARED: u32 = 3;
pub const CONSTANT: u32 = 4;
pub const LOCAL: u32 = 5;

pub const WARP_SIZE: u32 = 32;
/// The bytes that a `byval` parameter has.
pub const BY_VALUE_SIZE: u32 = 64;
/// A flag of a saturating conversion that never saturates, which is then written as the plain instruction.
pub const IN_RANGE: &str = "in range";

#[derive(Default)]
pub struct Program {
    pub threads: u32,
    pub globals: Vec<Global>,
    /// The last is the kernel. The first two parameters of each are the input and the thread's output.
    pub functions: Vec<Function>,
    /// The indices of the functions, in the order of the text.
    pub layout: Vec<usize>,
    pub input: Vec<u8>,
    /// How many bytes of output each thread has.
    pub output_size: u32,
    /// Where each observed thing starts in a thread's output, and its name.
    pub observations: Vec<(u32, String)>,
}

pub struct Global {
    pub space: u32,
    pub size: u32,
    /// None for zeros, or in shared memory for nothing.
    pub initializer: Option<Value>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub result: Option<Type>,
}

#[derive(Clone, PartialEq)]
pub struct Parameter {
    pub ty: Type,
    pub is_by_value: bool,
    pub attributes: &'static str,
}

#[derive(Default)]
pub struct Function {
    pub signature: Signature,
    pub linkage: &'static str,
    pub attributes: &'static str,
    /// The parameters of the first are the function's.
    pub blocks: Vec<Block>,
    /// The indices of the blocks, in the order of the text.
    pub layout: Vec<usize>,
    pub local_count: usize,
}

#[derive(Default)]
pub struct Block {
    pub parameters: Vec<Local>,
    pub instructions: Vec<Instruction>,
    pub terminator: Terminator,
}

#[derive(Clone, PartialEq)]
pub struct Local {
    pub id: usize,
    pub ty: Type,
}

#[derive(Clone, PartialEq)]
pub enum Operand {
    Local(Local),
    Constant(Value),
    /// Only for lanes and fields that are replaced or ignored.
    Poison(Type),
    Global(usize, Type),
    Function(usize),
}

impl Operand {
    pub fn ty(&self) -> &Type {
        const FUNCTION_POINTER: &Type = &Type::pointer(GENERIC);
        match self {
            Operand::Local(Local { ty, .. }) | Operand::Constant(Value { ty, .. }) => ty,
            Operand::Poison(ty) | Operand::Global(_, ty) => ty,
            Operand::Function(_) => FUNCTION_POINTER,
        }
    }
}

pub struct Instruction {
    pub result: Option<Local>,
    pub action: Action,
    pub operands: Vec<Operand>,
    /// The generator adds flags on a guess, and the evaluator removes those that do not hold.
    pub flags: RefCell<Vec<&'static str>>,
}

pub enum Action {
    /// An operation of the reference.
    Compute(&'static str),
    /// `getelementptr` over elements of a type whose size is the same on every target.
    Offset(Type),
    Allocate(Type),
    Load(Access),
    /// Takes the value and then the pointer.
    Store(Access),
    /// `atomicrmw` with this operation.
    Update(&'static str, Access),
    CompareExchange(Access),
    /// `memcpy`, `memmove` or `memset`, with the alignment of its pointers.
    Fill(&'static str, u32),
    /// Takes a size and then the pointer.
    Mark(Marker),
    /// Takes the callee and then its arguments.
    Call(Signature),
    ThreadIndex,
    Barrier,
    /// An NVVM intrinsic whose first operand is the mask of the lanes that take part.
    Warp(&'static str),
}

/// Of a lifetime.
#[derive(Clone, Copy, PartialEq)]
pub enum Marker {
    Start,
    End,
}

#[derive(Clone, Default)]
pub struct Access {
    pub align: u32,
    pub is_volatile: bool,
    /// The scope and orderings of an atomic access.
    pub ordering: Option<String>,
}

#[derive(Clone)]
pub struct Edge {
    pub block: usize,
    pub arguments: Vec<Operand>,
}

#[derive(Default)]
pub enum Terminator {
    #[default]
    Unreachable,
    Return(Option<Operand>),
    Jump(Edge),
    Branch(Operand, [Edge; 2]),
    Switch {
        value: Operand,
        cases: Vec<(Value, Edge)>,
        default: Edge,
    },
}

impl Terminator {
    pub fn edges(&self) -> Vec<&Edge> {
        match self {
            Terminator::Unreachable | Terminator::Return(_) => Vec::new(),
            Terminator::Jump(edge) => vec![edge],
            Terminator::Branch(_, edges) => edges.iter().collect(),
            Terminator::Switch { cases, default, .. } => cases.iter().map(|(_, edge)| edge).chain([default]).collect(),
        }
    }
}

/// `fptosi` from `llvm.fptosi.sat`.
pub fn plain_conversion(saturating: &str) -> &str {
    saturating.trim_start_matches("llvm.").trim_end_matches(".sat")
}
