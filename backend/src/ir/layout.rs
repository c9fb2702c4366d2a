//! The widths of pointers and the alignments of scalars and vectors, from a data layout string.

use tdgen_rules::{Kind, Type};

#[derive(Clone, Debug)]
pub struct DataLayout {
    /// Space and bits. The first is the default.
    pointers: Vec<(u32, u32)>,
    /// Bits and alignment in bytes, by rising bits.
    ints: Vec<(u32, u64)>,
    vectors: Vec<(u32, u64)>,
    /// Those that `SPACE_NAMES` stand for.
    named_spaces: [u32; 3],
}

/// Of the address spaces of the stack, of variables and of functions.
const SPACE_NAMES: [&[u8]; 3] = [b"A", b"G", b"P"];

impl DataLayout {
    /// Parts that do not bear on sizes or alignments are skipped.
    pub fn parse(text: &str) -> DataLayout {
        let ints = vec![(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)];
        let mut layout = DataLayout { pointers: vec![(0, 64)], ints, vectors: Vec::new(), named_spaces: [0; 3] };
        for part in text.split('-').filter(|part| part.is_ascii() && !part.is_empty()) {
            // A pointer's space may have flags before it and a name after it.
            let number = |text: &str| text.trim_start_matches(['e', 'u']).split('(').next()?.parse::<u32>().ok();
            let mut numbers = part[1..].split(':').map(|text| number(text).unwrap_or(0));
            let (first, second) = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));
            let alignment = u64::from(second / 8).next_power_of_two();
            match &part[..1] {
                "p" => set(&mut layout.pointers, first, second),
                "i" => set(&mut layout.ints, first, alignment),
                "v" => set(&mut layout.vectors, first, alignment),
                name => {
                    if let Some(index) = SPACE_NAMES.iter().position(|known| *known == name.as_bytes()) {
                        layout.named_spaces[index] = first;
                    }
                }
            }
        }
        layout
    }

    /// What `addrspace("A")` and the like stand for.
    pub fn space_named(&self, name: &[u8]) -> Option<u32> {
        SPACE_NAMES.iter().position(|known| *known == name).map(|index| self.named_spaces[index])
    }

    #[inline]
    pub fn pointer(&self, space: u32) -> Type {
        Type::pointer(space, self.pointer_bits(space))
    }

    #[inline]
    fn pointer_bits(&self, space: u32) -> u32 {
        self.pointers.iter().find(|entry| entry.0 == space).unwrap_or(&self.pointers[0]).1
    }

    /// A `Type` knows only pointers of 32 and 64 bits, but AMDGPU's buffer pointers are wider.
    #[inline]
    fn bits(&self, ty: Type) -> u64 {
        match ty.kind() {
            Kind::Pointer => {
                u64::from(self.pointer_bits(ty.space()).max(ty.element_bits())) * u64::from(ty.lanes().max(1))
            }
            _ => ty.bits().into(),
        }
    }

    /// Of a scalar or vector, with the padding that it has in an array.
    pub fn size(&self, ty: Type) -> u64 {
        self.bits(ty).div_ceil(8).next_multiple_of(self.alignment(ty))
    }

    pub fn alignment(&self, ty: Type) -> u64 {
        let bits = self.bits(ty);
        let natural = bits.div_ceil(8).next_power_of_two();
        match ty.kind() {
            _ if ty.is_vector() => {
                self.vectors.iter().find(|entry| u64::from(entry.0) == bits).map_or(natural, |entry| entry.1)
            }
            Kind::Int => self.ints[self.ints.partition_point(|entry| entry.0 < ty.bits()).min(self.ints.len() - 1)].1,
            _ => natural,
        }
    }
}

fn set<T>(entries: &mut Vec<(u32, T)>, key: u32, value: T) {
    match entries.binary_search_by_key(&key, |entry| entry.0) {
        Ok(index) => entries[index].1 = value,
        Err(index) => entries.insert(index, (key, value)),
    }
}
