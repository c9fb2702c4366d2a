//! Merges loads or stores of adjacent memory in a block. Loads move up to the first, and stores down to the last.
//!
//! Nothing moves past an access that may alias it, or past anything else that is observable, so other threads and an
//! early exit see no difference.

use std::ops::Range;

use smallvec::SmallVec;
use tdgen_rules::{Properties, Traits, Type};

use crate::analysis::aliasing::Pointee;
use crate::analysis::effects::is_observable;
use crate::ir::{Cfg, Function, Value};
use crate::rules::Context;
use crate::target::{ORDERED, op, traits};

/// These bounds keep the time linear.
const OPEN_CHAINS: usize = 32;
const LONGEST_CHAIN: usize = 128;

#[derive(Clone)]
struct Member {
    value: Value,
    place: usize,
    bytes: Range<i64>,
}

/// Accesses of one kind from one base, which can all move to any one's place.
struct Chain {
    is_store: bool,
    base: Value,
    pointee: Pointee,
    is_invariant: bool,
    members: Vec<Member>,
    /// What is stored from the same base after the chain's first load, or may move there.
    written: Vec<Range<i64>>,
}

struct Vectorizer<'v, 'a> {
    context: Context<'v, 'a>,
    function: &'v mut Function,
    chains: Vec<Chain>,
    /// What goes in the place of a member: nothing, or a group and its address.
    changes: Vec<(usize, Option<[Value; 2]>)>,
}

pub fn vectorize_accesses(context: Context, function: &mut Function, cfg: &Cfg) {
    let mut vectorizer = Vectorizer { context, function, chains: Vec::new(), changes: Vec::new() };
    let mut has_changed = false;
    for &block in &cfg.order {
        vectorizer.function.places(block).for_each(|place| vectorizer.visit(place));
        vectorizer.close(|_| true);
        if vectorizer.changes.is_empty() {
            continue;
        }
        has_changed = true;
        let Vectorizer { function, changes, .. } = &mut vectorizer;
        changes.sort_unstable_by_key(|&(place, _)| std::cmp::Reverse(place));
        for place in function.open(block) {
            match changes.pop_if(|change| change.0 == place) {
                Some((_, group)) => group.into_iter().flatten().for_each(|value| function.place(value)),
                None => function.place(function.at(place)),
            }
        }
        function.close(block);
    }
    if has_changed {
        function.resolve_all();
    }
}

fn overlap(a: &Range<i64>, b: &Range<i64>) -> bool {
    a.start < b.end && b.start < a.end
}

impl Vectorizer<'_, '_> {
    fn accessed_type(&self, access: Value) -> Type {
        self.function[if self.function[access].op == op::STORE { self.function.operands(access)[0] } else { access }].ty
    }

    fn visit(&mut self, place: usize) {
        let (value, target) = (self.function.at(place), self.context.target);
        let (inst, effects) = (self.function[value], self.context.target.properties(self.function[value].op));
        if !effects.has(Properties(Properties::READS.0 | Properties::WRITES.0)) {
            return;
        }
        if !matches!(inst.op, op::LOAD | op::STORE) || inst.traits().has(ORDERED) {
            // It may wait or never return, so not even an invariant load, or what it says of alignment, moves above it.
            let stops_loads = is_observable(self.function, value);
            return self.close(|chain| chain.is_store || stops_loads);
        }
        let (is_store, ty) = (inst.op == op::STORE, self.accessed_type(value));
        let pointer = self.function.operands(value)[usize::from(is_store)];
        let (base, offset) = self.function.base_and_offset(pointer);
        let (bytes, pointee) = (
            offset..offset.saturating_add(ty.bytes().into()),
            Pointee::of(self.context.module, self.context.header(), self.function, base),
        );
        let is_invariant = inst.traits().has(traits::INVARIANT);
        let is_own = |chain: &Chain| (chain.base, chain.is_store, chain.is_invariant) == (base, is_store, is_invariant);
        self.close(|chain| match (chain.base == base, chain.is_store) {
            _ if is_invariant || chain.is_invariant => is_own(chain) && chain.members.len() == LONGEST_CHAIN,
            _ if chain.members.len() + chain.written.len() >= LONGEST_CHAIN => true,
            (true, true) => chain.members.iter().any(|member| overlap(&member.bytes, &bytes)),
            (true, false) => !is_store && chain.written.iter().any(|written| overlap(written, &bytes)),
            (false, _) => (is_store || chain.is_store) && chain.pointee.may_alias(pointee, target),
        });
        self.chains
            .iter_mut()
            .filter(|chain| is_store && !chain.is_store && chain.base == base)
            .for_each(|chain| chain.written.push(bytes.clone()));
        if ty.bits() < 8 || !ty.bits().is_power_of_two() || offset.unsigned_abs() > u32::MAX.into() {
            return;
        }
        let member = Member { value, place, bytes };
        if let Some(chain) = self.chains.iter_mut().find(|chain| is_own(chain)) {
            return chain.members.push(member);
        }
        if self.chains.len() == OPEN_CHAINS {
            let oldest = self.chains.remove(0);
            self.merge(oldest);
        }
        let sinking =
            self.chains.iter().filter(|chain| chain.is_store && chain.base == base).flat_map(|chain| &chain.members);
        let written = sinking.map(|store| store.bytes.clone()).collect();
        self.chains.push(Chain { is_store, base, pointee, is_invariant, members: vec![member], written });
    }

    fn close(&mut self, must_close: impl Fn(&Chain) -> bool) {
        while let Some(index) = self.chains.iter().position(&must_close) {
            let chain = self.chains.remove(index);
            self.merge(chain);
        }
    }

    fn merge(&mut self, Chain { is_store, base, mut members, .. }: Chain) {
        if members.len() < 2 {
            return;
        }
        members.sort_by_key(|member| member.bytes.start);
        // A second load of the same bytes has the first one's value.
        members.dedup_by(|later, first| {
            let is_same = later.bytes == first.bytes && self.function[later.value].ty == self.function[first.value].ty;
            if is_same {
                self.function.replace(later.value, first.value);
                self.changes.push((later.place, None));
            }
            is_same
        });
        // The best-aligned member says most about all the others. A stack variable can be aligned as far as
        // that adds no padding.
        let is_slot = self.function[base].op == op::STACK_SLOT;
        let free_alignment = || {
            1 << (self.function.slots[self.function[base].data as usize].size
                | self.context.target.conventions.stack_alignment)
                .trailing_zeros()
        };
        let known = members.iter().map(|member| (self.function[member.value].traits().alignment(), member.bytes.start));
        let (alignment, anchor) = known.chain(is_slot.then(|| (free_alignment(), 0))).max().unwrap_or_default();
        let mut rest = &members[..];
        while let Some(first) = rest.first() {
            let own = self.function[first.value].traits();
            let traits = own.with_alignment(u64::from(alignment) | (first.bytes.start - anchor) as u64);
            let room = u64::from(traits.alignment()).min(self.context.target.conventions.widest_access_bytes) as i64;
            let fits = |pair: &&[Member]| {
                pair[0].bytes.end == pair[1].bytes.start && pair[1].bytes.end - first.bytes.start <= room
            };
            let group;
            (group, rest) = rest.split_at(1 + rest.windows(2).take_while(fits).count());
            if group.len() > 1 {
                if is_slot {
                    let index = self.function[base].data as usize;
                    let slot = &mut self.function.slots[index];
                    slot.alignment = slot.alignment.max(traits.alignment().into());
                }
                self.group(group, base, is_store, traits);
            }
        }
    }

    fn group(&mut self, members: &[Member], base: Value, is_store: bool, traits: Traits) {
        let places = members.iter().map(|member| member.place);
        let Some(place) = (if is_store { places.clone().max() } else { places.clone().min() }) else { return };
        let (function, pointer) = (&mut *self.function, members[0].value);
        function.stand_at(pointer);
        let offset = function.int(function[base].ty.as_ints(), members[0].bytes.start);
        let address = function.create(op::PTRADD, function[base].ty, &[base, offset], 0);
        let group = if is_store {
            let operands: SmallVec<[Value; 8]> =
                members.iter().map(|member| function.operands(member.value)[0]).chain([address]).collect();
            function.create(op::STORE_GROUP, Type::VOID, &operands, traits.0)
        } else {
            let types: SmallVec<[Type; 8]> = members.iter().map(|member| function[member.value].ty).collect();
            let group = function.create_with_results(op::LOAD_GROUP, &types, &[address], traits.0);
            function.results(group).zip(members).for_each(|(result, member)| function.replace(member.value, result));
            group
        };
        self.changes.extend(places.map(|other| (other, (other == place).then_some([address, group]))));
    }
}
