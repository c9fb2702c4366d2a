//! What was proved, and a line for each rule that was not.

use std::fmt;

use super::rule::Verdict;

const TRUST: &str = "the library is trusted to do what its `CallMeaning` says";

pub(super) struct Finding {
    /// Its record, among all.
    pub origin: u16,
    /// `file:line`
    pub place: String,
    pub operation: String,
    pub is_on_values: bool,
    pub verdict: Verdict,
}

/// The verdicts on rules, none of which was found wrong. A record with several operations is a rule for each.
pub struct Proofs(pub(super) Vec<Finding>);

impl Finding {
    fn is_proved(&self) -> bool {
        matches!(self.verdict, Verdict::Proved | Verdict::TrustsLibrary)
    }

    fn shortfall(&self) -> Option<&str> {
        match &self.verdict {
            Verdict::Proved => None,
            Verdict::TrustsLibrary => Some(TRUST),
            Verdict::Undecided(reason) | Verdict::Unmodelled(reason) => Some(reason),
            Verdict::Wrong(error) => Some(error.message()),
        }
    }
}

impl Proofs {
    /// Whether each rule is proved at all of its instances.
    pub fn are_complete(&self) -> bool {
        self.0.iter().all(Finding::is_proved)
    }
}

impl fmt::Display for Proofs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unproved: Vec<&Finding> = self.0.iter().filter(|finding| finding.shortfall().is_some()).collect();
        // The turns of a loop share a line.
        let is_alike = |a: &Finding, b: &Finding| (&a.place, a.shortfall()) == (&b.place, b.shortfall());
        for (index, first) in unproved.iter().enumerate() {
            if unproved[..index].iter().any(|earlier| is_alike(earlier, first)) {
                continue;
            }
            let alike = unproved[index..].iter().filter(|later| is_alike(first, later));
            let mut operations: Vec<&str> = alike.map(|finding| finding.operation.as_str()).collect();
            operations.sort_unstable();
            operations.dedup();
            let reason = first.shortfall().unwrap_or_default();
            let standing = if first.is_proved() { "proved on trust" } else { "not fully proved" };
            writeln!(f, "{} {standing} for {}: {reason}", first.place, operations.join(", "))?;
        }
        for (is_on_values, subject) in [(true, "integer and float values"), (false, "addresses, memory and intrinsics")]
        {
            let findings = || self.0.iter().filter(|finding| finding.is_on_values == is_on_values);
            let count =
                |is_counted: fn(&Verdict) -> bool| findings().filter(|found| is_counted(&found.verdict)).count();
            let (all, proved) = (findings().count(), findings().filter(|found| found.is_proved()).count());
            let undecided = count(|verdict| matches!(verdict, Verdict::Undecided(_)));
            let unmodelled = all - proved - undecided;
            let trust = match count(|verdict| matches!(verdict, Verdict::TrustsLibrary)) {
                0 => String::new(),
                trusting => format!(" ({} outright, {trusting} trusting a library)", proved - trusting),
            };
            if all > 0 {
                let rest = format!("{undecided} undecided, {unmodelled} not modelled");
                writeln!(f, "rules on {subject}: {proved} of {all} proved{trust}, {rest}")?;
            }
        }
        if self.0.is_empty() {
            writeln!(f, "there is no combine or lowering to prove")?;
        }
        Ok(())
    }
}
