//! The keywords that text has where bitcode has numbers.

use gimli::{DwAte, DwCc, DwLang, DwOp, DwTag, DwVirtuality};

use super::expression::llvm_op;

/// The `emissionKind` of a unit that describes variables.
pub const FULL_DEBUG: u64 = 1;

macro_rules! flags {
    ($($(#[$comment:meta])* $group:ident { $($name:ident $spelling:literal = $bits:expr,)* })*) => {
        $($(#[$comment])* pub mod $group {
            $(pub const $name: u64 = $bits;)*

            /// Those that change nothing in the output are zero.
            pub(super) fn named(name: &[u8]) -> u64 {
                match name {
                    $($spelling => $name,)*
                    _ => 0,
                }
            }
        })*
    };
}

flags! {
    /// The bits of a `flags` field.
    flag {
        PRIVATE b"Private" = 1,
        PROTECTED b"Protected" = 2,
        PUBLIC b"Public" = 3,
        DECLARATION b"FwdDecl" = 1 << 2,
        VIRTUAL b"Virtual" = 1 << 5,
        ARTIFICIAL b"Artificial" = 1 << 6,
        EXPLICIT b"Explicit" = 1 << 7,
        PROTOTYPED b"Prototyped" = 1 << 8,
        OBJECT_POINTER b"ObjectPointer" = 1 << 10,
        VECTOR b"Vector" = 1 << 11,
        STATIC_MEMBER b"StaticMember" = 1 << 12,
        LVALUE_REFERENCE b"LValueReference" = 1 << 13,
        RVALUE_REFERENCE b"RValueReference" = 1 << 14,
        EXPORT_SYMBOLS b"ExportSymbols" = 1 << 15,
        BIT_FIELD b"BitField" = 1 << 19,
        NO_RETURN b"NoReturn" = 1 << 20,
        PASS_BY_VALUE b"TypePassByValue" = 1 << 22,
        PASS_BY_REFERENCE b"TypePassByReference" = 1 << 23,
    }
    /// The bits of an `spFlags` field.
    subprogram_flag {
        VIRTUAL b"Virtual" = 1,
        PURE_VIRTUAL b"PureVirtual" = 2,
        LOCAL b"LocalToUnit" = 1 << 2,
        DEFINITION b"Definition" = 1 << 3,
    }
}

/// Of one keyword, or of several that `|` joins.
pub fn number_of(words: &[u8]) -> Option<u64> {
    words.split(|&byte| byte == b'|').try_fold(0, |all, word| Some(all | keyword(word.trim_ascii())?))
}

fn keyword(word: &[u8]) -> Option<u64> {
    fn find(word: &[u8], mut numbers: impl Iterator<Item = u16>, name: fn(u16) -> Option<&'static str>) -> Option<u64> {
        numbers.find(|&number| name(number).is_some_and(|name| name.as_bytes() == word)).map(u64::from)
    }
    if let Some(name) = word.strip_prefix(b"DIFlag") {
        return Some(flag::named(name));
    }
    if let Some(name) = word.strip_prefix(b"DISPFlag") {
        return Some(subprogram_flag::named(name));
    }
    match word.strip_prefix(b"DW_").unwrap_or(word) {
        [b'T', b'A', b'G', ..] => find(word, (0..0x50).chain(0x4100..0x4110), |tag| DwTag(tag).static_string()),
        [b'A', b'T', b'E', ..] => find(word, 0..0x20, |encoding| DwAte(encoding as u8).static_string()),
        [b'O', b'P', ..] => llvm_op::named(word).or_else(|| find(word, 0..0x100, |op| DwOp(op as u8).static_string())),
        [b'V', b'I', b'R', ..] => find(word, 0..3, |kind| DwVirtuality(kind as u8).static_string()),
        // A debugger can do without a language or a vendor's calling convention that is new to us.
        [b'L', b'A', b'N', b'G', ..] => find(word, 0..0x80, |language| DwLang(language).static_string()).or(Some(0)),
        [b'C', b'C', ..] => find(word, 0..8, |convention| DwCc(convention as u8).static_string()).or(Some(0)),
        b"false" | b"NoDebug" => Some(0),
        b"true" => Some(1),
        b"FullDebug" => Some(FULL_DEBUG),
        b"LineTablesOnly" => Some(2),
        b"DebugDirectivesOnly" => Some(3),
        _ => std::str::from_utf8(word).ok()?.parse().ok(),
    }
}
