//! What the numbers of blocks, records, operators and flags stand for.

use tdgen_rules::{Kind, Op, Traits, Type};

use super::record::Fields;
use crate::ir::{Linkage, Types};
use crate::support::diagnostic::Result;
use crate::target::{FAST_MATH, Target, op, traits};

macro_rules! codes {
    ($($group:ident { $($name:ident = $number:literal),* })*) => {
        $(pub mod $group { $(pub const $name: u64 = $number;)* })*
    };
}

codes! {
    block {
        INFORMATION = 0, MODULE = 8, ATTRIBUTE_LISTS = 9, ATTRIBUTE_GROUPS = 10, CONSTANTS = 11, FUNCTION = 12,
        IDENTIFICATION = 13, NAMES = 14, METADATA = 15, ATTACHMENTS = 16, TYPES = 17, BUNDLE_TAGS = 21,
        METADATA_KINDS = 22, STRINGS = 23, SCOPES = 26
    }
    information { SET_KIND = 1 }
    identification { EPOCH = 2 }
    module {
        VERSION = 1, TRIPLE = 2, LAYOUT = 3, ASSEMBLY = 4, SECTION = 5, VARIABLE = 7, FUNCTION = 8, OLD_ALIAS = 9,
        ALIAS = 14, INDIRECT_FUNCTION = 18
    }
    name { VALUE = 1, FUNCTION = 3 }
    attribute {
        ALIGN = 1, ALWAYS_INLINE = 2, BY_VALUE = 3, NO_ALIAS = 9, NO_INLINE = 14, NO_RETURN = 17, READ_NONE = 20,
        READ_ONLY = 21, SIGN_EXTEND = 24, ALIGN_STACK = 25, WRITE_ONLY = 52, BY_REFERENCE = 69, NO_CAPTURE = 11,
        CONVERGENT = 43, WILL_RETURN = 61, ELEMENT_TYPE = 77, MEMORY = 86, RANGE = 92, CAPTURES = 102
    }
    types {
        COUNT = 1, VOID = 2, FLOAT = 3, DOUBLE = 4, LABEL = 5, OPAQUE = 6, INTEGER = 7, TYPED_POINTER = 8, HALF = 10,
        ARRAY = 11, VECTOR = 12, X86_FP80 = 13, FP128 = 14, PPC_FP128 = 15, METADATA = 16, X86_MMX = 17, STRUCT = 18,
        NAME = 19, NAMED_STRUCT = 20, FUNCTION = 21, TOKEN = 22, BFLOAT = 23, X86_AMX = 24, POINTER = 25, TARGET = 26
    }
    constant {
        SET_TYPE = 1, ZERO = 2, UNDEFINED = 3, INTEGER = 4, WIDE_INTEGER = 5, FLOAT = 6, AGGREGATE = 7, STRING = 8,
        C_STRING = 9, BINARY = 10, CAST = 11, OLD_ADDRESS = 12, SELECT = 13, EXTRACT_LANE = 14, INSERT_LANE = 15,
        SHUFFLE = 16, COMPARE = 17, RESIZING_SHUFFLE = 19, OLD_INBOUNDS_ADDRESS = 20, BLOCK_ADDRESS = 21, DATA = 22,
        OLDER_ASSEMBLY = 23, OLD_RANGED_ADDRESS = 24, UNARY = 25, POISON = 26, LOCAL_EQUIVALENT = 27, OLD_ASSEMBLY = 28,
        NO_CFI = 29, ASSEMBLY = 30, RANGED_ADDRESS = 31, ADDRESS = 32, OLD_SIGNED_POINTER = 33, SIGNED_POINTER = 34
    }
    metadata {
        STRING = 1, VALUE = 2, TUPLE = 3, NAME = 4, DISTINCT_TUPLE = 5, KIND = 6, LOCATION = 7, NAMED = 10, FILE = 16,
        SUBPROGRAM = 21, LEXICAL_BLOCK = 22, LEXICAL_BLOCK_FILE = 23, STRINGS = 35, GLOBAL_ATTACHMENT = 36,
        INDEX_OFFSET = 38, INDEX = 39, SUBRANGE = 13, ENUMERATOR = 14, BASIC_TYPE = 15, DERIVED_TYPE = 17,
        COMPOSITE_TYPE = 18, SUBROUTINE_TYPE = 19, UNIT = 20, NAMESPACE = 24, TEMPLATE_TYPE = 25, TEMPLATE_VALUE = 26,
        GLOBAL_VARIABLE = 27, LOCAL_VARIABLE = 28, EXPRESSION = 29, IMPORT = 31, MODULE = 32, GLOBAL_EXPRESSION = 37,
        LABEL = 40, STRING_TYPE = 41, ARGUMENT_LIST = 46, SUBRANGE_TYPE = 48, FIXED_POINT_TYPE = 49
    }
    instruction {
        BLOCK_COUNT = 1, BINARY = 2, CAST = 3, EXTRACT_LANE = 6, INSERT_LANE = 7, SHUFFLE = 8, RETURN = 10, BRANCH = 11,
        SWITCH = 12, INVOKE = 13, UNREACHABLE = 15, PHI = 16, ALLOCA = 19, LOAD = 20, VA_ARG = 23, EXTRACT_VALUE = 26,
        INSERT_VALUE = 27, COMPARE = 28, SELECT = 29, INDIRECT_BRANCH = 31, SAME_LOCATION = 33, CALL = 34, LOCATION = 35,
        FENCE = 36, OLD_UPDATE = 38, RESUME = 39, ATOMIC_LOAD = 41, ADDRESS = 43, STORE = 44, ATOMIC_STORE = 45,
        COMPARE_EXCHANGE = 46, LANDING_PAD = 47, CLEANUP_RETURN = 48, CATCH_RETURN = 49, CATCH_PAD = 50,
        CLEANUP_PAD = 51, CATCH_SWITCH = 52, OPERAND_BUNDLE = 55, UNARY = 56, CALL_BRANCH = 57,
        FREEZE = 58, UPDATE = 59, BLOCK_ADDRESS_USERS = 60, FIRST_DEBUG_RECORD = 61, DEBUG_DECLARE = 62,
        DEBUG_ASSIGN = 63, DEBUG_SIMPLE_VALUE = 64, DEBUG_LABEL = 65, LAST_DEBUG_RECORD = 66
    }
    attachment { DEBUG = 0 }
}

/// What each bit of an instruction's flags means, from the lowest.
pub type FlagBits = &'static [Traits];

pub const FLOAT_FLAGS: FlagBits =
    &[FAST_MATH, traits::NNAN, traits::NINF, traits::NSZ, traits::ARCP, traits::CONTRACT, traits::AFN, traits::REASSOC];
pub const ADDRESS_FLAGS: FlagBits = &[traits::INBOUNDS, traits::NUSW, traits::NUW];
const WRAP_FLAGS: FlagBits = &[traits::NUW, traits::NSW];
const EXACT_FLAG: FlagBits = &[traits::EXACT];

#[inline]
pub fn flags(meanings: FlagBits, field: u64) -> Traits {
    let set =
        meanings.iter().zip(0..).take_while(|(_, bit)| field >> bit != 0).filter(|(_, bit)| field >> bit & 1 != 0);
    set.fold(Traits::NONE, |all, (&flag, _)| all | flag)
}

impl Fields<'_> {
    /// The flags that may end a record.
    #[inline]
    pub fn flags(&mut self, meanings: FlagBits) -> Traits {
        flags(meanings, self.optional().unwrap_or(0))
    }

    #[inline]
    pub fn binary_operator(&mut self, operand: Type) -> Result<(Op, FlagBits)> {
        const INTEGER: [(Op, FlagBits); 13] = [
            (op::ADD, WRAP_FLAGS),
            (op::SUB, WRAP_FLAGS),
            (op::MUL, WRAP_FLAGS),
            (op::UDIV, EXACT_FLAG),
            (op::SDIV, EXACT_FLAG),
            (op::UREM, &[]),
            (op::SREM, &[]),
            (op::SHL, WRAP_FLAGS),
            (op::LSHR, EXACT_FLAG),
            (op::ASHR, EXACT_FLAG),
            (op::AND, &[]),
            (op::OR, &[traits::DISJOINT]),
            (op::XOR, &[]),
        ];
        Ok(match *self.pick(&INTEGER, "operator")? {
            integer if operand.kind() != Kind::Float => integer,
            (op::ADD, _) => (op::FADD, FLOAT_FLAGS),
            (op::SUB, _) => (op::FSUB, FLOAT_FLAGS),
            (op::MUL, _) => (op::FMUL, FLOAT_FLAGS),
            (op::SDIV, _) => (op::FDIV, FLOAT_FLAGS),
            (op::SREM, _) => (op::FREM, FLOAT_FLAGS),
            misfit => misfit,
        })
    }

    /// Casts between pointers and integers have no operation.
    #[inline]
    pub fn cast_operator(&mut self) -> Result<(Option<Op>, FlagBits)> {
        const CASTS: [(Option<Op>, FlagBits); 14] = [
            (Some(op::TRUNC), WRAP_FLAGS),
            (Some(op::ZEXT), &[traits::NNEG]),
            (Some(op::SEXT), &[]),
            (Some(op::FPTOUI), &[]),
            (Some(op::FPTOSI), &[]),
            (Some(op::UITOFP), &[traits::NNEG]),
            (Some(op::SITOFP), &[]),
            (Some(op::FPTRUNC), FLOAT_FLAGS),
            (Some(op::FPEXT), FLOAT_FLAGS),
            (None, &[]),
            (None, &[]),
            (Some(op::BITCAST), &[]),
            (Some(op::ADDRSPACECAST), &[]),
            (None, &[]),
        ];
        self.pick(&CASTS, "cast").copied()
    }

    #[inline]
    pub fn predicate(&mut self) -> Result<(Op, FlagBits)> {
        use op::*;
        const FLOAT: [Op; 16] =
            [FFALSE, FOEQ, FOGT, FOGE, FOLT, FOLE, FONE, FORD, FUNO, FUEQ, FUGT, FUGE, FULT, FULE, FUNE, FTRUE];
        const INTEGER: [Op; 10] = [EQ, NE, UGT, UGE, ULT, ULE, SGT, SGE, SLT, SLE];
        Ok(match self.next()? {
            number @ 32..42 => (INTEGER[number as usize - 32], &[traits::SAMESIGN]),
            number => (*self.look_up(&FLOAT, number, "predicate")?, FLOAT_FLAGS),
        })
    }

    pub fn update_operator(&mut self, target: &Target) -> Result<Op> {
        const NAMES: &str = "xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin \
                             uinc_wrap udec_wrap usub_cond usub_sat fmaximum fminimum";
        let name = NAMES.split(' ').nth(self.next()? as usize);
        let found = name.and_then(|name| target.find(format!("atomicrmw {name}").as_bytes()));
        found.map_or_else(|| self.corrupt("an atomic operation is unknown"), Ok)
    }

    pub fn ordering(&mut self, target: &Target) -> Result<Traits> {
        let name =
            self.pick(&["", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"], "ordering")?;
        let found = target.orderings.iter().find(|ordering| ordering.spellings.contains(name));
        found.map_or_else(|| self.corrupt("an atomic operation has no ordering"), |ordering| Ok(ordering.value))
    }

    pub fn linkage(&mut self) -> Result<Linkage> {
        Ok(match self.next()? {
            2 => Linkage::Appending,
            3 | 9 | 13 | 14 => Linkage::Internal,
            8 => Linkage::Common,
            12 => Linkage::AvailableExternally,
            11 | 19 => Linkage::LinkOnceOdr,
            10 | 17 => Linkage::WeakOdr,
            1 | 4 | 7 | 16 | 18 => Linkage::Weak,
            _ => Linkage::External,
        })
    }

    /// From its logarithm plus one.
    #[inline]
    pub fn alignment(&self, field: u64) -> Result<Option<u64>> {
        if field > 33 {
            self.corrupt("an alignment is above 2^32")
        } else {
            Ok(field.checked_sub(1).map(|log| 1 << log))
        }
    }

    pub fn address_space(&self, field: u64) -> Result<u32> {
        Types::address_space(field).or_else(|problem| self.position.fail(problem))
    }

    /// Skips the two ends of a range of integers.
    pub fn skip_range(&mut self, bits: u64) -> Result<()> {
        let words = if bits > 64 { self.next().map(|both| (both >> 32) + (both & 0xffff_ffff))? } else { 2 };
        self.take(words).map(drop)
    }
}
