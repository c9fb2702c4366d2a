//! A kernel as the machine runs it. Every operand is a place in its warp's array of words.

use crate::code::{BarrierKind, Combine, Special, Update, WARP_SIZE};
use crate::machine::Use;
use crate::memory::Space;

pub const INSTRUCTION_BYTES: u64 = 16;

// The banks of constants.
/// The launch's shape, the windows of generic addresses, and then the kernel's parameters.
pub const DRIVER_BANK: usize = 0;
/// The kernel's jump tables and literals.
pub const JUMP_BANK: usize = 2;
pub const VARIABLE_BANK: usize = 3;
/// The addresses of global variables and of the driver's functions.
pub const SYMBOL_BANK: usize = 4;

/// The upper word of a generic address of shared memory.
pub const SHARED_WINDOW_WORD: u32 = 0x7f02;

pub struct Program {
    pub code: Code,
    pub parameters_start: usize,
    pub parameter_offsets: Vec<usize>,
    pub driver_bank_size: usize,
    pub jump_bank: Vec<u8>,
    /// An address in constant memory, and a size.
    pub variable_bank: (u64, u64),
    pub symbol_bank: (u64, u64),
    /// Where dynamic shared memory starts.
    pub shared_bytes: u64,
    /// Without recursion and `alloca`.
    pub stack_bytes: u64,
}

#[derive(Default)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    /// How many words follow the registers, for the constants and the special registers.
    pub extra_words: Word,
    /// The words that are copies of a bank's, at an offset.
    pub constants: Vec<(Word, usize, u64)>,
    /// The rows that hold special registers.
    pub specials: Vec<(Word, Special)>,
}

/// An index into a warp's words. A register is a row of them, with one for each lane, unless it is uniform.
pub type Word = u32;

const ROW: Word = WARP_SIZE as Word;
/// A row that always holds 0.
pub const ZERO: Word = 0;
/// A row that takes results which nothing reads.
pub const SINK: Word = ROW;
/// A row with a bit for each predicate.
pub const PREDICATES: Word = 2 * ROW;
/// Rows that say which lanes each lane is to meet at `BSYNC`.
pub const CONVERGENCE_BARRIERS: Word = 3 * ROW;
pub const REGISTERS: Word = CONVERGENCE_BARRIERS + 16 * ROW;
pub const UNIFORM_REGISTERS: Word = REGISTERS + 255 * ROW;
pub const UNIFORM_PREDICATES: Word = UNIFORM_REGISTERS + 63;
/// What the last `BAR.RED` gave.
pub const BARRIER_RESULT: Word = UNIFORM_PREDICATES + 1;
pub const REGISTER_WORDS: Word = BARRIER_RESULT + 1;

/// One word or two.
#[derive(Clone, Copy)]
pub struct Place {
    pub low: Word,
    pub high: Word,
    /// Keeps a lane's number for a row, and clears it for a word that all lanes share.
    pub lane_mask: Word,
}

impl Place {
    pub const fn row(low: Word, high: Word) -> Place {
        Place { low, high, lane_mask: ROW - 1 }
    }

    pub const fn uniform(low: Word, high: Word) -> Place {
        Place { low, high, lane_mask: 0 }
    }

    fn indices(self, lane: usize) -> [usize; 2] {
        [self.low, self.high].map(|word| (word + (lane as Word & self.lane_mask)) as usize)
    }
}

/// An operand with its modifiers, each of which selects, repeats or flips bits.
#[derive(Clone, Copy)]
pub struct Source {
    pub place: Place,
    pub shift: u32,
    pub keep: u64,
    /// Copies one half into both, or is 1.
    pub spread: u64,
    pub flip: u64,
}

impl Source {
    pub const ZERO: Source = Source::plain(Place::row(ZERO, ZERO));

    pub const fn plain(place: Place) -> Source {
        Source { place, shift: 0, keep: u64::MAX, spread: 1, flip: 0 }
    }

    pub const fn fixed(value: u64) -> Source {
        Source { flip: value, ..Source::ZERO }
    }

    pub fn read(&self, words: &[u32], lane: usize) -> u64 {
        let [low, high] = self.place.indices(lane).map(|index| u64::from(words[index]));
        (((((high << 32) | low) >> self.shift) & self.keep) * self.spread) ^ self.flip
    }
}

#[derive(Clone, Copy)]
pub struct Destination {
    pub place: Place,
    /// For a predicate, its bit.
    pub bit: Option<u32>,
}

impl Destination {
    pub const NONE: Destination = Destination { place: Place::row(SINK, SINK), bit: None };

    pub fn is_kept(&self) -> bool {
        self.place.low != SINK
    }

    pub fn write(&self, words: &mut [u32], lane: usize, value: u64) {
        let [low, high] = self.place.indices(lane);
        match self.bit {
            Some(bit) => words[low] = (words[low] & !(1 << bit)) | (u32::from(value != 0) << bit),
            None => (words[high], words[low]) = ((value >> 32) as u32, value as u32),
        }
    }
}

pub struct Instruction {
    pub guard: Option<Source>,
    pub action: Action,
    /// For messages.
    pub mnemonic: Box<str>,
}

pub type Operands = [u64; 5];
pub type Results = [u64; 3];

pub enum Action {
    Nothing,
    Compute {
        destinations: Vec<Destination>,
        sources: Vec<Source>,
        operation: Box<dyn Fn(Operands) -> Results + Send + Sync>,
    },
    /// The lanes that execute it together see each other's operands.
    Exchange(Box<Exchange>),
    ReadClock(Destination),
    LoadConstant {
        destination: Destination,
        bank: usize,
        address: Box<Address>,
        size: u64,
        is_signed: bool,
    },
    Memory(Box<Memory>),
    /// Whether a generic address is in a space.
    TestSpace(Destination, Box<Address>, Space),
    Jump(Box<Jump>),
    /// Calls a function of the driver.
    Serve(Source),
    Exit,
    Trap,
    /// Lets other lanes of the warp run, if these seem to be spinning.
    Yield,
    /// `BSSY`: the active lanes are to meet at this convergence barrier.
    Expect(Word),
    /// `BREAK`: those for which a predicate holds will not come after all.
    Excuse(Word, Source),
    Wait(Box<Wait>),
}

pub struct Exchange {
    pub destinations: [Destination; 2],
    pub sources: [Source; 3],
    pub combine: Combine,
}

pub struct Address {
    pub terms: [Source; 2],
    pub offset: u64,
    pub mask: u64,
}

impl Address {
    pub fn read(&self, words: &[u32], lane: usize) -> u64 {
        self.terms.iter().fold(self.offset, |sum, term| sum.wrapping_add(term.read(words, lane))) & self.mask
    }
}

pub struct Memory {
    /// None for a generic address.
    pub space: Option<Space>,
    pub address: Address,
    pub size: u64,
    pub usage: Use,
    /// Volatile or ordered, so possibly waiting for another thread.
    pub is_strong: bool,
    pub transfer: Transfer,
}

/// Values of 16 bytes have two halves.
pub enum Transfer {
    Load {
        destinations: [Destination; 2],
        is_signed: bool,
    },
    Store([Source; 2]),
    /// From global memory, or of zeros where the condition is false.
    Copy {
        from: Address,
        condition: Source,
    },
    Atomic(Atomic),
}

pub struct Atomic {
    pub destinations: [Destination; 2],
    pub operands: [Source; 2],
    /// What memory must hold for the update to happen.
    pub expected: Option<[Source; 2]>,
    pub update: Update,
    /// The result is whether the update happened, and not the old value.
    pub gives_success: bool,
    /// If there is one, only global memory is updated, and this says whether the address was there.
    pub is_global: Option<Destination>,
}

pub struct Jump {
    pub condition: Condition,
    /// A byte offset in the kernel is the sum of these.
    pub base: u64,
    pub index: Source,
}

pub enum Condition {
    Predicate(Source),
    /// The whole path jumps if the lanes that pass the guard differ from the live ones of a mask.
    Diverged(Source),
    /// It jumps only if the whole path passes the guard. The code that it skips is right for every lane.
    Unanimous,
}

pub enum Wait {
    /// `BSYNC`
    Convergence(Word),
    /// `WARPSYNC`
    Members {
        mask: Source,
        kind: Meeting,
    },
    Barrier(Barrier),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meeting {
    Plain,
    /// Lanes with different masks go on apart.
    Exclusive,
    /// The members execute their next instructions as one, wherever each of them is.
    Collective,
}

pub struct Barrier {
    pub kind: BarrierKind,
    pub id: Source,
    pub thread_count: Option<Source>,
    pub predicate: Source,
}
