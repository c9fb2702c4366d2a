//! What a function or a call says that it may do.

/// The default is what LLVM assumes of one that says nothing.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Effects {
    /// What it does not do, in two bits for each of `PLACES`.
    excluded: u8,
    /// It involves other threads, so it is never merged, duplicated or moved across control flow.
    pub is_convergent: bool,
    pub will_return: bool,
}

/// How some memory may be accessed, by the bits that bitcode gives: 1 to read, and 2 to write.
pub const ACCESSES: [&str; 4] = ["none", "read", "write", "readwrite"];
/// The memory that arguments point to, that which the module cannot reach, and the rest.
pub const PLACES: [&str; 3] = ["argmem", "inaccessiblemem", ""];

const READS: u8 = 0b01_01_01;
const WRITES: u8 = 0b10_10_10;

impl Effects {
    /// From an index into `ACCESSES` for each of `PLACES`.
    pub const fn accessing([arguments, inaccessible, rest]: [u8; 3]) -> Effects {
        let excluded = !(arguments | inaccessible << 2 | rest << 4) & (READS | WRITES);
        Effects { excluded, is_convergent: false, will_return: false }
    }

    /// What an attribute of IR before LLVM 16 says of memory.
    pub fn of_old_attribute(word: &[u8]) -> Option<Effects> {
        Some(Effects::accessing(match word {
            b"readnone" => [0; 3],
            b"readonly" => [1; 3],
            b"writeonly" => [2; 3],
            b"argmemonly" => [3, 0, 0],
            b"inaccessiblememonly" => [0, 3, 0],
            b"inaccessiblemem_or_argmemonly" => [3, 3, 0],
            _ => return None,
        }))
    }

    /// What follows if both hold.
    pub fn and(self, other: Effects) -> Effects {
        Effects {
            excluded: self.excluded | other.excluded,
            is_convergent: self.is_convergent || other.is_convergent,
            will_return: self.will_return || other.will_return,
        }
    }

    pub fn may_write(self) -> bool {
        self.excluded & WRITES != WRITES
    }
}

/// As attributes, each after a space.
impl std::fmt::Display for Effects {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if self.is_convergent { " convergent" } else { "" })?;
        f.write_str(if self.will_return { " willreturn" } else { "" })?;
        if self.excluded == 0 {
            return Ok(());
        }
        let access = |place: usize| ACCESSES[usize::from(!self.excluded >> (2 * place) & 3)];
        write!(f, " memory({}", access(2))?;
        let mut different = (0..2).filter(|&place| access(place) != access(2));
        different.try_for_each(|place| write!(f, ", {}: {}", PLACES[place], access(place)))?;
        f.write_str(")")
    }
}
