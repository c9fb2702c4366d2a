//! The widths of pointers and the alignments of scalars and vectors, from a data layout string.

use std::fmt;

use tdgen_rules::{Kind, Type};

#[derive(Clone, PartialEq, Debug)]
pub struct DataLayout {
    pub is_big_endian: bool,
    /// By rising space, so the first is the default.
    pointers: Vec<(u32, Pointer)>,
    /// By rising bits.
    ints: Vec<(u32, Alignment)>,
    floats: Vec<(u32, Alignment)>,
    vectors: Vec<(u32, Alignment)>,
    /// The least that a struct has, unless it is packed.
    pub structs: Alignment,
    /// Those that `SPACE_NAMES` stand for.
    named_spaces: [u32; 3],
}

/// In bytes.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Alignment {
    pub required: u64,
    /// For a variable that gives none.
    pub preferred: u64,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Pointer {
    pub bits: u32,
    /// Those that offsets are worked out in.
    pub index_bits: u32,
    alignment: Alignment,
}

/// Of the address spaces of the stack, of variables and of functions.
const SPACE_NAMES: [&[u8]; 3] = [b"A", b"G", b"P"];

impl Alignment {
    fn from_bits(required: u32, preferred: u32) -> Alignment {
        let [required, preferred] =
            [required, preferred.max(required)].map(|bits| u64::from(bits / 8).next_power_of_two());
        Alignment { required, preferred }
    }
}

impl Pointer {
    fn of_width(bits: u32) -> Pointer {
        Pointer { bits, index_bits: bits, alignment: Alignment::from_bits(bits, 0) }
    }
}

impl DataLayout {
    /// Parts that do not bear on sizes or alignments are skipped.
    pub fn parse(text: &str) -> DataLayout {
        let ints = [(1, 8), (8, 8), (16, 16), (32, 32), (64, 32)];
        let mut layout = DataLayout {
            is_big_endian: false,
            pointers: vec![(0, Pointer::of_width(64))],
            ints: ints.map(|(bits, required)| (bits, Alignment::from_bits(required, bits))).into(),
            floats: Vec::new(),
            vectors: Vec::new(),
            structs: Alignment::from_bits(0, 64),
            named_spaces: [0; 3],
        };
        for part in text.split('-').filter(|part| part.is_ascii() && !part.is_empty()) {
            // A pointer's space may have flags before it and a name after it.
            let number = |text: &str| text.trim_start_matches(['e', 'u']).split('(').next()?.parse::<u32>().ok();
            let mut numbers = part[1..].split(':').map(|text| number(text).unwrap_or(0));
            let [key, first, second, third, fourth] = [(); 5].map(|()| numbers.next().unwrap_or(0));
            let alignment = Alignment::from_bits(first, second);
            match &part[..1] {
                "p" => {
                    let index_bits = if fourth == 0 { first } else { fourth };
                    let alignment = Alignment::from_bits(if second == 0 { first } else { second }, third);
                    set(&mut layout.pointers, key, Pointer { bits: first, index_bits, alignment })
                }
                "i" => set(&mut layout.ints, key, alignment),
                "f" => set(&mut layout.floats, key, alignment),
                "v" => set(&mut layout.vectors, key, alignment),
                "a" => layout.structs = alignment,
                "e" | "E" => layout.is_big_endian = part == "E",
                name => {
                    if let Some(index) = SPACE_NAMES.iter().position(|known| *known == name.as_bytes()) {
                        layout.named_spaces[index] = key;
                    }
                }
            }
        }
        layout
    }

    pub fn set_pointer_bits(&mut self, space: u32, bits: u32) {
        set(&mut self.pointers, space, Pointer::of_width(bits));
    }

    /// What `addrspace("A")` and the like stand for.
    pub fn space_named(&self, name: &[u8]) -> Option<u32> {
        SPACE_NAMES.iter().position(|known| *known == name).map(|index| self.named_spaces[index])
    }

    #[inline]
    pub fn pointer(&self, space: u32) -> Type {
        Type::pointer(space, self.pointers_into(space).bits)
    }

    #[inline]
    pub fn pointers_into(&self, space: u32) -> &Pointer {
        &self.pointers.iter().find(|entry| entry.0 == space).unwrap_or(&self.pointers[0]).1
    }

    /// A `Type` knows only pointers of 32 and 64 bits, but AMDGPU's buffer pointers are wider.
    #[inline]
    fn bits(&self, ty: Type) -> u64 {
        match ty.kind() {
            Kind::Pointer => u64::from(self.pointers_into(ty.space()).bits) * u64::from(ty.lanes().max(1)),
            _ => ty.bits().into(),
        }
    }

    /// Of a scalar or vector, with the padding that it has in an array.
    pub fn size(&self, ty: Type) -> u64 {
        self.bits(ty).div_ceil(8).next_multiple_of(self.alignment(ty).required)
    }

    #[inline]
    pub fn alignment(&self, ty: Type) -> Alignment {
        let listed = match ty.kind() {
            _ if ty.is_vector() => &self.vectors,
            Kind::Int => {
                return self.ints[self.ints.partition_point(|entry| entry.0 < ty.bits()).min(self.ints.len() - 1)].1;
            }
            Kind::Pointer => return self.pointers_into(ty.space()).alignment,
            Kind::Float => &self.floats,
            _ => &[][..],
        };
        let bits = self.bits(ty);
        let natural = bits.div_ceil(8).next_power_of_two();
        let found = listed.iter().find(|entry| u64::from(entry.0) == bits);
        found.map_or(Alignment { required: natural, preferred: natural }, |entry| entry.1)
    }
}

/// The parts that differ from LLVM's defaults.
impl fmt::Display for DataLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let default = DataLayout::parse("");
        f.write_str(if self.is_big_endian { "E" } else { "e" })?;
        for (space, pointer) in self.pointers.iter().filter(|entry| !default.pointers.contains(entry)) {
            write!(f, "-p{space}:{}{}", pointer.bits, pointer.alignment)?;
        }
        for (letter, entries) in [('i', &self.ints), ('f', &self.floats), ('v', &self.vectors)] {
            let mut changed = entries.iter().filter(|entry| letter != 'i' || !default.ints.contains(entry));
            changed.try_for_each(|(bits, alignment)| write!(f, "-{letter}{bits}{alignment}"))?;
        }
        if self.structs == default.structs { Ok(()) } else { write!(f, "-a{}", self.structs) }
    }
}

impl fmt::Display for Alignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ":{}", 8 * self.required)?;
        if self.preferred == self.required { Ok(()) } else { write!(f, ":{}", 8 * self.preferred) }
    }
}

fn set<T>(entries: &mut Vec<(u32, T)>, key: u32, value: T) {
    match entries.binary_search_by_key(&key, |entry| entry.0) {
        Ok(index) => entries[index].1 = value,
        Err(index) => entries.insert(index, (key, value)),
    }
}
