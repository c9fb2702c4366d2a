//! Input past these limits is refused. `Type` has the limits on integer width and lane count.

/// All inputs together, so that a position fits 31 bits.
pub const INPUT_BYTES: usize = i32::MAX as usize;
/// Of types, constants and metadata within each other.
pub const NESTING: u32 = 256;
/// Of any type.
pub const TYPE_BYTES: u64 = 1 << 47;
/// The scalars and vectors in an aggregate that is used as a value.
pub const VALUE_MEMBERS: u64 = 1 << 16;
/// Of a value, or of a parameter that is passed by value.
pub const VALUE_BYTES: u64 = 1 << 20;
/// Up to the last byte of an initializer that is not zero.
pub const INITIALIZER_BYTES: u64 = 1 << 30;
/// The `Function::size` that a module's large instructions take together once legal, and what makes one large.
pub const EXPANDED_STEPS: usize = 1 << 24;
pub const LARGE_EXPANSION: usize = 1 << 10;
/// Each counts once for each kernel that reaches it.
pub const CLEARED_VARIABLES: usize = 1 << 18;
/// Of calls that a source location is inlined at, counting itself. Those in the middle of a longer chain are left out.
pub const INLINED_LOCATIONS: u32 = 64;
/// What DWARF and the decoding for it may come to, in bytes: so many, and so many more for each of the inputs.
pub const DEBUG_BYTES: usize = 64 << 20;
pub const DEBUG_GROWTH: usize = 64;
/// That `--remarks` prints. It counts the rest.
pub const REMARKS: usize = 1000;
/// Of rules that lead to rules, as a backstop to the generator's proof.
pub const RULE_DEPTH: u32 = 400;
/// Of aliases that lead to aliases.
pub const ALIAS_CHAIN: u32 = 32;
/// Of one bitcode file, so that the number of a bit fits 32 bits.
pub const BITCODE_BYTES: usize = (1 << 29) - 1;
/// Of one abbreviation in bitcode, and of its fields that take no bits.
pub const ABBREVIATION_FIELDS: u64 = 64;
pub const ABBREVIATION_LITERALS: usize = 16;
/// That all blocks of one kind start with.
pub const INHERITED_ABBREVIATIONS: usize = 64;
/// What bitcode may grow by when the constants and signatures that it shares are copied, besides a multiple of its size.
pub const UNSHARED_BYTES: usize = 64 << 20;
/// Of a function that is inlined, with all that is inlined into it. A larger one stays a call.
pub const INLINED_INSTRUCTIONS: usize = 1 << 15;
/// Of each inlined call, so many instructions are free. The rest come out of the module's budget.
pub const FREELY_INLINED: usize = 256;
/// The budget is so many instructions, and so many more for each that the module has of its own.
pub const INLINING_BUDGET: usize = 1 << 14;
pub const INLINING_GROWTH: usize = 16;

/// The steps that an optional pass may spend on a function of this size, which keeps its worst case linear.
pub fn effort(size: usize) -> usize {
    (256 * size).min((256 << 10) + 8 * size)
}
