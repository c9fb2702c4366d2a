//! Which rules a compilation has applied, for the coverage report.

use tdgen_rules::RuleId;

/// A bit for each rule that was applied.
#[derive(Default)]
pub struct RuleSet(Vec<u64>);

impl RuleSet {
    #[inline]
    fn add(&mut self, word: usize, bits: u64) {
        self.0.resize(self.0.len().max(word + 1), 0);
        self.0[word] |= bits;
    }

    #[inline]
    pub fn note(&mut self, rule: RuleId) {
        self.add(rule.index() / 64, 1 << (rule.index() % 64));
    }

    pub fn absorb(&mut self, other: RuleSet) {
        other.0.into_iter().enumerate().for_each(|(word, bits)| self.add(word, bits));
    }

    pub fn into_rules(self) -> impl Iterator<Item = RuleId> {
        (0..self.0.len() * 64)
            .filter(move |index| self.0[index / 64] >> (index % 64) & 1 != 0)
            .map(|index| RuleId(index as u16))
    }
}
