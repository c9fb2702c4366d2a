//! Turns each switch into a binary search, which ends in short chains of single cases, ranges and jump tables.

use rustc_hash::FxHashMap;
use tdgen_rules::{Op, Type};

use crate::ir::{Block, Cfg, Function, Value, tidy_control_flow};
use crate::rules::Context;
use crate::target::op;

const LONGEST_CHAIN: usize = 3;
/// A table has at most so many entries for each test that it stands for.
const ENTRIES_PER_TEST: u64 = 16;

/// Consecutive cases with one target.
#[derive(Clone, Copy)]
struct Run {
    first: Value,
    /// How many cases follow the first.
    more: u64,
    target: Value,
}

struct Search<'f, 'a> {
    context: Context<'f, 'a>,
    function: &'f mut Function,
    source: Block,
    key: Value,
    default: Value,
    /// The default cannot be reached, so the last test is needless.
    must_match: bool,
    entries_left: u64,
    added: Vec<(Block, Block)>,
    /// For each edge that a switch had, the labels of the blocks that have it now.
    edges: FxHashMap<(Block, Value), Vec<Value>>,
}

pub fn lower_switches(context: Context, function: &mut Function, cfg: &mut Cfg) {
    if !function.may_have(&[op::SWITCH]) {
        return;
    }
    let (source, key, default, entries_left) =
        (Block::ENTRY, Value(0), Value(0), context.target.conventions.jump_table_entries);
    let mut search = Search {
        context,
        function,
        source,
        key,
        default,
        must_match: false,
        entries_left,
        added: vec![],
        edges: Default::default(),
    };
    for &block in &cfg.order {
        let (switch, function) = (search.function.terminator(block), &mut *search.function);
        if function[switch].op == op::SWITCH && function[switch].data != Function::TABLE {
            let operands = function.operands(switch).to_vec();
            (search.source, search.key, search.default) = (block, operands[0], operands[1]);
            search.must_match = matches!(*function.body(function.block_of(operands[1])), [only] if function[only].op == op::UNREACHABLE);
            function.stand_at(switch);
            let old = function.open(block);
            (old.start..old.end - 1).for_each(|place| function.place(function.at(place)));
            let runs = search.runs(operands[2..].as_chunks().0);
            let groups = search.groups(&runs);
            search.fill(block, &groups);
        }
    }
    let Search { function, added, edges, .. } = search;
    for &block in &cfg.order {
        for phi in function.phis(block).to_vec() {
            let mut incoming: Vec<(Value, Block)> = function.incoming(phi).collect();
            incoming.sort_by_key(|&(_, from)| from);
            incoming.dedup_by_key(|&mut (_, from)| from);
            let mut operands = Vec::new();
            for (value, from) in incoming {
                let labels = edges.get(&(from, function.label(block)));
                labels
                    .map_or(&[function.label(from)][..], Vec::as_slice)
                    .iter()
                    .for_each(|&label| operands.extend([value, label]));
            }
            function.set_operands(phi, &operands);
        }
    }
    function.insert_blocks(added);
    tidy_control_flow(function, cfg);
}

impl Search<'_, '_> {
    /// How far a constant lies above the start of a run. Cases of over 64 bits are never near each other.
    fn distance(&self, from: &Run, to: Value) -> Option<u64> {
        Some(self.function.known(to)? - self.function.known(from.first)?)
    }

    /// How far the last case of some runs lies above their first.
    fn span(&self, runs: &[Run]) -> Option<u64> {
        let last = runs.last()?;
        Some(self.distance(&runs[0], last.first)? + last.more)
    }

    /// The builder has sorted the constants.
    fn runs(&self, cases: &[[Value; 2]]) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        for &[first, target] in cases {
            match runs.last_mut().filter(|run| run.target == target && self.distance(run, first) == Some(run.more + 1))
            {
                Some(run) => run.more += 1,
                None => runs.push(Run { first, more: 0, target }),
            }
        }
        runs
    }

    /// Cuts the runs into what one test serves: a single run, or a table of several.
    fn groups<'r>(&mut self, mut runs: &'r [Run]) -> Vec<&'r [Run]> {
        let has_tables = runs.len() >= self.context.target.conventions.fewest_jump_table_cases
            && self.context.header().attributes.string("no-jump-tables") != Some(b"true")
            && self.context.subtarget.jump_table().is_some();
        let mut groups = Vec::new();
        while !runs.is_empty() {
            let dense_span = |count: usize| {
                let room = (ENTRIES_PER_TEST * count as u64).min(self.entries_left);
                self.span(&runs[..count]).filter(|&span| has_tables && span < room).map(|span| (count, span + 1))
            };
            let (count, entries) = (self.context.target.conventions.fewest_jump_table_cases..=runs.len())
                .map_while(dense_span)
                .last()
                .unwrap_or((1, 0));
            self.entries_left -= entries;
            groups.extend(runs.split_off(..count));
        }
        groups
    }

    /// Ends an open block with a search of these groups.
    fn fill(&mut self, block: Block, groups: &[&[Run]]) {
        match *groups {
            [] => self.end(block, op::BR, &[self.default]),
            [&[run]] if self.must_match => self.end(block, op::BR, &[run.target]),
            [runs] if self.must_match => {
                let index = self.index(runs);
                self.table(block, index, runs);
            }
            [runs, ref rest @ ..] if groups.len() <= LONGEST_CHAIN => self.chain(block, runs, rest),
            _ => {
                let (low, high) = groups.split_at(groups.len() / 2);
                let test = self.function.append(op::ULT, Type::I1, &[self.key, high[0][0].first], 0);
                let [below, above] = [(); 2].map(|()| self.function.add_block());
                self.end(block, op::BR_IF, &[test, self.function.label(below), self.function.label(above)]);
                for (block, groups) in [(below, low), (above, high)] {
                    self.start(block);
                    self.fill(block, groups);
                }
            }
        }
    }

    fn chain(&mut self, block: Block, runs: &[Run], rest: &[&[Run]]) {
        let (comparison, operands) = match self.span(runs).unwrap_or(0) {
            0 => (op::EQ, [self.key, runs[0].first]),
            span => (op::ULE, [self.index(runs), self.function.small_constant(self.function[self.key].ty, span)]),
        };
        let test = self.function.append(comparison, Type::I1, &operands, 0);
        let [table, next] = [runs.len() > 1, !rest.is_empty()].map(|needed| needed.then(|| self.function.add_block()));
        let label = |block: Option<Block>, otherwise| block.map_or(otherwise, |block| self.function.label(block));
        self.end(block, op::BR_IF, &[test, label(table, runs[0].target), label(next, self.default)]);
        if let Some(table) = table {
            self.start(table);
            self.table(table, operands[0], runs);
        }
        if let Some(next) = next {
            self.start(next);
            self.fill(next, rest);
        }
    }

    /// How far the key lies above the first of these runs.
    fn index(&mut self, runs: &[Run]) -> Value {
        self.function.append(op::SUB, self.function[self.key].ty, &[self.key, runs[0].first], 0)
    }

    fn table(&mut self, block: Block, index: Value, runs: &[Run]) {
        let mut operands = match self.function[index].ty.bits() {
            32 => vec![index],
            bits => vec![self.function.append(if bits < 32 { op::ZEXT } else { op::TRUNC }, Type::I32, &[index], 0)],
        };
        for run in runs {
            let start = 1 + self.distance(&runs[0], run.first).unwrap_or(0) as usize;
            operands.resize(start, self.default);
            operands.resize(start + 1 + run.more as usize, run.target);
        }
        self.end(block, op::SWITCH, &operands);
    }

    fn start(&mut self, block: Block) {
        self.function.open(block);
        self.added.push((self.source, block));
    }

    fn end(&mut self, block: Block, terminator: Op, operands: &[Value]) {
        self.function.append(
            terminator,
            Type::VOID,
            operands,
            if terminator == op::SWITCH { Function::TABLE } else { 0 },
        );
        self.function.close(block);
        let label = self.function.label(block);
        for &exit in operands.iter().filter(|&&operand| self.function[operand].op == op::BLOCK_LABEL) {
            let sources = self.edges.entry((self.source, exit)).or_default();
            sources.extend((sources.last() != Some(&label)).then_some(label));
        }
    }
}
