//! Which stack variables and `noalias` arguments each pointer may be derived from, and which of those escape.
//!
//! One escapes if its address is used for anything but deriving pointers, comparing them and accessing memory. Only
//! then can a pointer that is loaded, returned or made from a number lead to it.

use crate::analysis::intervals::Relation;
use crate::ir::{Cfg, Function, FunctionHeader, Value};
use crate::target::{ORDERED, op};

/// After this many sweeps it gives up, so that deep loop nests take linear time.
const SWEEPS: usize = 6;

/// A set of objects, as bits. Several may share one, which only makes the answers weaker.
pub type Objects = u64;

const ARGUMENT_BITS: u64 = 32;
const SLOT_BITS: u64 = 31;
const SLOTS: Objects = ((1 << SLOT_BITS) - 1) << ARGUMENT_BITS;
/// All memory that has no bit of its own.
const OTHER: Objects = 1 << 63;

fn argument(index: u64) -> Objects {
    1 << (index % ARGUMENT_BITS)
}

pub struct Provenance {
    /// For the results of instructions. It is empty if nothing is known.
    sources: Vec<Objects>,
    escaped: Objects,
    written: Objects,
}

impl Provenance {
    pub fn new(header: &FunctionHeader, function: &Function, cfg: &Cfg) -> Provenance {
        let unknown = Provenance { sources: Vec::new(), escaped: Objects::MAX, written: Objects::MAX };
        if function.slots.is_empty() && !header.parameters.iter().any(|parameter| parameter.attributes.no_alias) {
            return unknown;
        }
        let mut found = Provenance { sources: vec![0; function.value_count()], escaped: 0, written: 0 };
        let has_cycles = cfg.order.iter().any(|&block| cfg.is_reentered(block));
        for _ in 0..SWEEPS {
            let mut has_changed = false;
            for value in cfg.instructions(function) {
                let sources = found.visit(header, function, value);
                has_changed |= std::mem::replace(&mut found.sources[value.index()], sources) != sources;
            }
            if !has_changed || !has_cycles {
                return found;
            }
        }
        unknown
    }

    #[inline]
    fn sources_of(&self, function: &Function, value: Value) -> Objects {
        match function[value].op {
            _ if !function[value].ty.is_pointer() => 0,
            op::STACK_SLOT => 1 << (ARGUMENT_BITS + function[value].data % SLOT_BITS),
            op::UNDEFINED => 0,
            op::SYMBOL | op::CONSTANT | op::PARAMETER | op::RESULT => OTHER,
            _ => self.sources.get(value.index()).copied().unwrap_or(Objects::MAX),
        }
    }

    #[inline]
    fn visit(&mut self, header: &FunctionHeader, function: &Function, value: Value) -> Objects {
        let (inst, operands) = (&function[value], function.operands(value));
        let of = |operands: &[Value]| operands.iter().fold(0, |all, &each| all | self.sources_of(function, each));
        let (escaped, written) = match inst.op {
            op::ARGUMENT if header.parameters[inst.data as usize].attributes.no_alias => return argument(inst.data),
            op::PTRADD | op::ADDRSPACECAST | op::PHI | op::SELECT | op::FREEZE => return of(operands),
            op::LIFETIME_START | op::LIFETIME_END => (0, 0),
            op::LOAD | op::STORE | op::MEMCPY | op::MEMMOVE | op::MEMSET if inst.traits().has(ORDERED) => {
                (of(operands), 0)
            }
            op::LOAD => (0, 0),
            op::STORE => (of(&operands[..1]), of(&operands[1..])),
            op::MEMCPY | op::MEMMOVE | op::MEMSET => (0, of(&operands[..1])),
            op => (Some(of(operands)).filter(|&used| used != 0 && Relation::of(op).is_none()).unwrap_or(0), 0),
        };
        self.escaped |= escaped;
        self.written |= written;
        if inst.ty.is_pointer() { OTHER } else { 0 }
    }

    /// Two pointers that have no object in common cannot alias.
    pub fn objects(&self, function: &Function, pointer: Value) -> Objects {
        let sources = self.sources_of(function, pointer);
        if sources & OTHER != 0 { sources | self.escaped } else { sources }
    }

    /// Whether these are stack variables that no call or other thread can reach.
    pub fn are_private(&self, objects: Objects) -> bool {
        objects & (self.escaped | !SLOTS) == 0
    }

    pub fn has_private(&self, function: &Function, pointer: Value) -> bool {
        self.sources_of(function, pointer) & SLOTS & !self.escaped != 0
    }

    /// For a `noalias` argument.
    pub fn is_unwritten(&self, index: u64) -> bool {
        (self.escaped | self.written) & argument(index) == 0
    }
}
