//! Finds the rules most likely at fault, by Ochiai's coefficient: those that many failing kernels use, and few others.

use std::collections::BTreeMap;

use tdgen_rules::RuleId;

/// How many kernels that used a rule passed and failed.
#[derive(Clone, Copy, Default)]
pub struct Record {
    pub passes: usize,
    pub failures: usize,
}

#[derive(Default)]
pub struct Blame(BTreeMap<RuleId, Record>);

impl Blame {
    pub fn note(&mut self, rules: impl IntoIterator<Item = RuleId>, has_passed: bool) {
        for rule in rules {
            let record = self.0.entry(rule).or_default();
            *if has_passed { &mut record.passes } else { &mut record.failures } += 1;
        }
    }

    pub fn passed(&self) -> impl Iterator<Item = RuleId> {
        self.0.iter().filter(|(_, record)| record.passes > 0).map(|(&rule, _)| rule)
    }

    /// The likeliest first.
    pub fn suspects(&self) -> Vec<(RuleId, Record)> {
        let score = |record: &Record| record.failures as f64 / ((record.failures + record.passes) as f64).sqrt();
        let mut suspects = Vec::from_iter(self.0.iter().map(|(&rule, &record)| (rule, record)));
        suspects.retain(|(_, record)| record.failures > 0);
        suspects.sort_by(|(_, a), (_, b)| score(b).total_cmp(&score(a)));
        suspects
    }
}

#[test]
fn the_rule_that_failures_share_comes_first() {
    let (mut blame, [load, wrong, rare, innocent]) = (Blame::default(), [0, 1, 2, 3].map(RuleId));
    (0..50).for_each(|_| blame.note([load, innocent], true));
    blame.note([load, wrong], true);
    blame.note([load, wrong, rare], false);
    (0..3).for_each(|_| blame.note([load, wrong], false));
    assert_eq!(Vec::from_iter(blame.suspects().iter().map(|&(rule, _)| rule)), [wrong, rare, load]);
}
