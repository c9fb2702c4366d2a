//! The PTX name of each symbol.
//!
//! A name that PTX cannot spell, or that the compiler might use itself, becomes `_$$` and the name, with `$XX` for
//! each byte that is not a letter, a digit or `_`. If it has no name, or shares one, `$$` and a count follow.

use std::cell::LazyCell;
use std::io::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use tdgen_rules::ROUTINE_PREFIX;

use crate::ir::{Definition, Linkage, Module, SourceKind, Symbol, Text};
use crate::nvptx::abi;

const RENAMED: &[u8] = b"_$$";

#[derive(Default)]
pub struct SymbolNames<'a> {
    names: Vec<Text<'a>>,
    /// The symbol that has each name that is not changed.
    owners: FxHashMap<Text<'a>, Symbol>,
    /// How many symbols needed a number to tell them apart.
    numbered: u32,
}

impl<'a> SymbolNames<'a> {
    pub fn of(&self, symbol: Symbol) -> &[u8] {
        &self.names[symbol.0 as usize]
    }

    /// The definition that is printed under this name.
    pub fn defined_as(&self, module: &Module, name: &str) -> Option<Symbol> {
        self.owners.get(name.as_bytes()).copied().filter(|&symbol| module[symbol].is_defined())
    }

    /// Names the symbols that the module has gained. The earlier ones keep their names.
    pub fn extend(&mut self, module: &Module<'a>) {
        let first = self.names.len();
        let mut new: Vec<Symbol> = module.symbols().skip(first).collect();
        self.names.resize(module.globals.len(), Text::default());
        // What other modules can see has the first choice. A library's functions take over from declarations.
        let is_internal = |symbol: Symbol| {
            module[symbol].linkage == Linkage::Internal && module.source_kind(symbol) != SourceKind::Routines
        };
        new.sort_by_key(|&symbol| (is_internal(symbol), module[symbol].position));
        self.owners.reserve(new.len());
        let functions = module.globals.iter().filter(|global| global.function().is_some());
        let all = LazyCell::new(|| functions.map(|global| &*global.name).collect::<FxHashSet<&[u8]>>());
        for symbol in new.into_iter().filter(|&symbol| !matches!(module[symbol].definition, Definition::Linked(_))) {
            let name = &module[symbol].name;
            let is_shared =
                name.is_empty() || self.owners.get(name).is_some_and(|&owner| module.linked(owner) != symbol);
            let is_reserved = [RENAMED, b"$L__"].iter().any(|prefix| name.starts_with(prefix))
                || name.starts_with(ROUTINE_PREFIX.as_bytes()) && module.source_kind(symbol) != SourceKind::Routines
                || module.target.conventions.reserved_names.iter().any(|reserved| **name == *reserved.as_bytes())
                || abi::is_parameter_name(name, |function| all.contains(function));
            let is_kept = is_identifier(name) && !is_reserved && !is_shared;
            if is_kept {
                self.owners.insert(name.clone(), symbol);
            }
            self.numbered += u32::from(is_shared);
            self.names[symbol.0 as usize] =
                if is_kept { name.clone() } else { renamed(name, is_shared.then_some(self.numbered)).into() };
        }
    }
}

fn is_identifier(name: &[u8]) -> bool {
    // With no early exit, the loop is vectorized.
    let follows = |so_far, byte: &u8| so_far & (byte.is_ascii_alphanumeric() | (*byte == b'_') | (*byte == b'$'));
    matches!(name, [b'a'..=b'z' | b'A'..=b'Z', ..] | [b'_' | b'$', _, ..]) && name.iter().fold(true, follows)
}

fn renamed(name: &[u8], distinction: Option<u32>) -> Vec<u8> {
    let mut out = RENAMED.to_vec();
    for &byte in name {
        if byte.is_ascii_alphanumeric() || byte == b'_' { out.push(byte) } else { _ = write!(out, "${byte:02X}") }
    }
    distinction.into_iter().for_each(|number| _ = write!(out, "$${number}"));
    out
}
