//! `!instances`. Each use looks only at the defs of its class that are new since the last use like it.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::fold::{Folded, known};
use super::{Eval, Evaluator, Parts, regex};
use crate::lang::store::{Kind, RecordId, TypeId, ValueId};
use crate::lang::symbol::Symbol;

#[derive(Default)]
pub struct MemberIndex {
    /// How many defs are filed under their classes.
    filed: usize,
    classes: FxHashMap<RecordId, Members>,
    /// For each class and pattern: the list, and how many members the class had then.
    answers: FxHashMap<(RecordId, Symbol), (ValueId, usize)>,
}

#[derive(Default)]
struct Members {
    in_order: Vec<RecordId>,
    /// The first few of them, as far as a pattern that starts with fixed text has needed.
    by_name: BTreeMap<Box<str>, RecordId>,
}

impl Evaluator {
    pub(super) fn instances_of(&mut self, pattern: ValueId, class: TypeId, ty: TypeId) -> Folded {
        let pattern = self.pattern(known!(self.store.values.symbol(pattern)))?;
        let class = *known!(self.store.types.classes(class).and_then(<[_]>::first));
        self.file_new_defs()?;
        let count = self.members.classes.entry(class).or_default().in_order.len();
        let earlier = self.members.answers.get(&(class, pattern)).copied();
        let candidates = match earlier {
            Some((_, seen)) => self.members.classes[&class].in_order[seen..].to_vec(),
            None => self.members_that_may_match(class, pattern),
        };
        self.count_matching(pattern, candidates.iter().map(|&def| self.store.name(def).len()).sum())?;
        let matches = |&def: &RecordId| self.patterns[&pattern].regex.is_match(self.store.name(def));
        let mut values: Parts = candidates.into_iter().filter(matches).map(|def| self.store[def].value).collect();
        let list = match earlier {
            Some((list, _)) if values.is_empty() => list,
            _ => {
                values.extend_from_slice(earlier.map_or(&[], |(list, _)| self.store.values.parts(list)));
                self.count_steps(values.len())?;
                let name = |value| if let Kind::Def(def) = self.kind(value) { self.store.name(def) } else { "" };
                values.sort_by(|&left, &right| natural_order(name(left), name(right)));
                self.list(ty, &values)?
            }
        };
        self.members.answers.insert((class, pattern), (list, count));
        Ok(Some(list))
    }

    fn file_new_defs(&mut self) -> Eval {
        let mut steps = 0;
        for &def in &self.store.def_order[self.members.filed..] {
            for class in self.store.ancestors(def) {
                let members = &mut self.members.classes.entry(class).or_default().in_order;
                // A class may be among the ancestors twice.
                if members.last() != Some(&def) {
                    members.push(def);
                }
                steps += 1;
            }
        }
        self.members.filed = self.store.def_order.len();
        self.count_steps(steps)
    }

    fn members_that_may_match(&mut self, class: RecordId, pattern: Symbol) -> Vec<RecordId> {
        let Members { in_order, by_name } = self.members.classes.entry(class).or_default();
        let prefix = regex::fixed_start(&self.store.symbols[pattern]);
        if prefix.is_empty() {
            return in_order.clone();
        }
        by_name.extend(in_order[by_name.len()..].iter().map(|&def| (self.store.name(def).into(), def)));
        let from_prefix = by_name.range(Box::from(prefix)..);
        from_prefix.take_while(|(name, _)| name.starts_with(prefix)).map(|(_, &def)| def).collect()
    }
}

/// Byte order, except that of two runs of digits the longer is greater: `r2` comes before `r10`.
fn natural_order(left: &str, right: &str) -> Ordering {
    let digits = |text: &str, at: usize| text.bytes().skip(at).take_while(u8::is_ascii_digit).count();
    let (mut pairs, mut run_end) = (left.bytes().zip(right.bytes()).enumerate(), 0);
    let difference = pairs.find_map(|(at, (one, other))| {
        let mut order = one.cmp(&other);
        if at >= run_end && one.is_ascii_digit() && other.is_ascii_digit() {
            run_end = at + digits(left, at);
            order = digits(left, at).cmp(&digits(right, at)).then(order);
        }
        order.is_ne().then_some(order)
    });
    difference.unwrap_or(left.len().cmp(&right.len()))
}
