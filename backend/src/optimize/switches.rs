//! Turns each switch into a binary search that ends in short chains of tests.

use rustc_hash::FxHashMap;
use tdgen_rules::{Op, Type};

use crate::ir::{Block, Cfg, Function, Value};
use crate::target::op;

const LONGEST_CHAIN: usize = 3;

struct Search<'f> {
    function: &'f mut Function,
    source: Block,
    key: Value,
    default: Value,
    added: Vec<(Block, Block)>,
    /// For each edge that a switch had, the labels of the blocks that have it now.
    edges: FxHashMap<(Block, Value), Vec<Value>>,
}

pub fn lower_switches(function: &mut Function, cfg: &mut Cfg) {
    let mut search = Search {
        function,
        source: Block::ENTRY,
        key: Value(0),
        default: Value(0),
        added: vec![],
        edges: FxHashMap::default(),
    };
    for &block in &cfg.order {
        let (switch, function) = (search.function.terminator(block), &mut *search.function);
        if function[switch].op == op::SWITCH {
            let operands = function.operands(switch).to_vec();
            (search.source, search.key, search.default) = (block, operands[0], operands[1]);
            function.stand_at(switch);
            let old = function.open(block);
            (old.start..old.end - 1).for_each(|place| function.place(function.at(place)));
            search.fill(block, operands[2..].as_chunks().0);
        }
    }
    let Search { function, added, edges, .. } = search;
    if edges.is_empty() {
        return;
    }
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
    cfg.compute(function);
}

impl Search<'_> {
    /// Ends an open block with a search of these constants and labels, which the builder has sorted.
    fn fill(&mut self, block: Block, cases: &[[Value; 2]]) {
        match *cases {
            [] => self.end(block, op::BR, &[self.default], &[self.default]),
            [[constant, target]] => {
                let test = self.function.append(op::EQ, Type::I1, &[self.key, constant], 0);
                self.end(block, op::BR_IF, &[test, target, self.default], &[target, self.default]);
            }
            [[constant, target], ref rest @ ..] if cases.len() <= LONGEST_CHAIN => {
                let (test, next) =
                    (self.function.append(op::EQ, Type::I1, &[self.key, constant], 0), self.function.add_block());
                self.end(block, op::BR_IF, &[test, target, self.function.label(next)], &[target]);
                self.start(next, rest);
            }
            _ => {
                let (low, high) = cases.split_at(cases.len() / 2);
                let test = self.function.append(op::ULT, Type::I1, &[self.key, high[0][0]], 0);
                let [below, above] = [(); 2].map(|()| self.function.add_block());
                self.end(block, op::BR_IF, &[test, self.function.label(below), self.function.label(above)], &[]);
                self.start(below, low);
                self.start(above, high);
            }
        }
    }

    fn start(&mut self, block: Block, cases: &[[Value; 2]]) {
        self.function.open(block);
        self.added.push((self.source, block));
        self.fill(block, cases);
    }

    /// `exits` are the labels that the switch had.
    fn end(&mut self, block: Block, terminator: Op, operands: &[Value], exits: &[Value]) {
        self.function.append(terminator, Type::VOID, operands, 0);
        self.function.close(block);
        exits
            .iter()
            .for_each(|&exit| self.edges.entry((self.source, exit)).or_default().push(self.function.label(block)));
    }
}
