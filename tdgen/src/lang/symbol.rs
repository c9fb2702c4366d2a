//! Interned text: names and string values alike.

use std::hash::Hasher;
use std::ops::Index;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

impl Symbol {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A hash set of indices into a table kept elsewhere. It stores the hashes, so growing never reads that table.
#[derive(Clone, Default)]
pub struct IndexSet(HashTable<(u32, u32)>);

impl IndexSet {
    fn spread(hash: u32) -> u64 {
        u64::from(hash) << 32 | u64::from(hash)
    }

    #[inline]
    pub fn find(&self, hash: u32, mut matches: impl FnMut(u32) -> bool) -> Option<u32> {
        self.0.find(Self::spread(hash), |&(other, index)| other == hash && matches(index)).map(|&(_, index)| index)
    }

    pub fn insert(&mut self, hash: u32, index: u32) {
        self.0.insert_unique(Self::spread(hash), (hash, index), |&(hash, _)| Self::spread(hash));
    }
}

#[derive(Clone)]
pub struct Symbols {
    text: String,
    /// Symbol `n` is `text[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
    index: IndexSet,
}

/// The text of a run of symbols.
#[derive(Default)]
pub struct Words {
    text: String,
    bounds: Vec<u32>,
}

impl Words {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        let place = |bound: u32| (bound - self.bounds[0]) as usize;
        self.bounds.windows(2).map(move |ends| &self.text[place(ends[0])..place(ends[1])])
    }
}

impl Symbols {
    /// A table whose first symbols are `words`, in order.
    pub fn starting_with<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let mut symbols = Self { text: String::new(), bounds: vec![0], index: IndexSet::default() };
        for word in words {
            symbols.intern(word);
        }
        symbols
    }

    #[inline]
    pub fn intern(&mut self, text: &str) -> Symbol {
        let hash = hash(text);
        self.find_hashed(text, hash).unwrap_or_else(|| {
            let index = self.bounds.len() as u32 - 1;
            self.text.push_str(text);
            self.bounds.push(self.text.len() as u32);
            self.index.insert(hash, index);
            Symbol(index)
        })
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.find_hashed(text, hash(text))
    }

    #[inline]
    fn find_hashed(&self, text: &str, hash: u32) -> Option<Symbol> {
        self.index.find(hash, |index| self.text.as_bytes()[self.range(Symbol(index))] == *text.as_bytes()).map(Symbol)
    }

    #[inline]
    pub fn range(&self, symbol: Symbol) -> std::ops::Range<usize> {
        self.bounds[symbol.index()] as usize..self.bounds[symbol.index() + 1] as usize
    }

    pub fn words_from(&self, first: usize) -> Words {
        Words { text: self.text[self.bounds[first] as usize..].to_owned(), bounds: self.bounds[first..].to_vec() }
    }

    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn bytes_used(&self) -> usize {
        self.text.len()
    }
}

#[inline]
fn hash(text: &str) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish() as u32
}

impl Index<Symbol> for Symbols {
    type Output = str;

    #[inline]
    fn index(&self, symbol: Symbol) -> &str {
        &self.text[self.range(symbol)]
    }
}
