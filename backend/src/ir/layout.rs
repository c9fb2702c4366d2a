//! The widths of pointers and the alignments of scalars and vectors, from a data layout string.

use tdgen_rules::{Kind, Type};

#[derive(Clone, Debug)]
pub struct DataLayout {
    /// Space and bits. The first is the default.
    pointers: Vec<(u32, u32)>,
    /// Bits and alignment in bytes, by rising bits.
    ints: Vec<(u32, u64)>,
    vectors: Vec<(u32, u64)>,
}

impl DataLayout {
    /// Parts that do not bear on sizes or alignments are skipped.
    pub fn parse(text: &str) -> DataLayout {
        let ints = vec![(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)];
        let mut layout = DataLayout { pointers: vec![(0, 64)], ints, vectors: Vec::new() };
        for part in text.split('-').filter(|part| part.is_ascii() && !part.is_empty()) {
            let mut numbers = part[1..].split(':').map(|number| number.parse::<u32>().unwrap_or(0));
            let (first, second) = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));
            let alignment = u64::from(second / 8).next_power_of_two();
            match &part[..1] {
                "p" => set(&mut layout.pointers, first, second),
                "i" => set(&mut layout.ints, first, alignment),
                "v" => set(&mut layout.vectors, first, alignment),
                _ => {}
            }
        }
        layout
    }

    #[inline]
    pub fn pointer(&self, space: u32) -> Type {
        Type::pointer(space, self.pointer_bits(space))
    }

    #[inline]
    fn pointer_bits(&self, space: u32) -> u32 {
        self.pointers.iter().find(|entry| entry.0 == space).unwrap_or(&self.pointers[0]).1
    }

    pub fn alignment(&self, ty: Type) -> u64 {
        let natural = u64::from(ty.bytes()).next_power_of_two();
        match ty.kind() {
            _ if ty.is_vector() => {
                self.vectors.iter().find(|entry| entry.0 == ty.bits()).map_or(natural, |entry| entry.1)
            }
            Kind::Int => self.ints[self.ints.partition_point(|entry| entry.0 < ty.bits()).min(self.ints.len() - 1)].1,
            // A `Type` knows only 32 and 64 bits, but a buffer pointer is wider.
            Kind::Pointer => u64::from(self.pointer_bits(ty.space()) / 8).next_power_of_two().max(natural),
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
