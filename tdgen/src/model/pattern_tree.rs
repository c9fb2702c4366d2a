//! A rule's pattern as a tree, which the tables keep in prefix order.

use tdgen_rules::{Op, Pattern, Role, Rule, SetId, Tables};

pub struct PatternTree {
    pub node: Pattern,
    pub operands: Vec<PatternTree>,
}

impl PatternTree {
    /// The whole pattern, from the rule's own operation. An intrinsic's results count as operands.
    pub fn of(tables: &Tables, op: Op, rule: &Rule) -> PatternTree {
        let mut nodes = tables.patterns[rule.pattern.range()].iter().copied();
        let is_intrinsic = tables.operation(op).role == Role::Intrinsic;
        let count = if is_intrinsic { nodes.len() } else { tables.operands(op).len() };
        let operands = PatternTree::each(tables, &mut nodes, count);
        PatternTree { node: Pattern::Defined(op, rule.types, rule.test, false), operands }
    }

    fn each(tables: &Tables, nodes: &mut dyn Iterator<Item = Pattern>, count: usize) -> Vec<PatternTree> {
        let subtree = |_| {
            let node = nodes.next().unwrap_or(Pattern::Bind(SetId(0)));
            let count = if let Pattern::Defined(op, ..) = node { tables.operands(op).len() } else { 0 };
            PatternTree { node, operands: PatternTree::each(tables, nodes, count) }
        };
        (0..count).map(subtree).collect()
    }

    pub fn op(&self) -> Option<Op> {
        if let Pattern::Defined(op, ..) = self.node { Some(op) } else { None }
    }

    /// Itself and all below it, in prefix order.
    pub fn subtrees(&self) -> Vec<&PatternTree> {
        [self].into_iter().chain(self.operands.iter().flat_map(PatternTree::subtrees)).collect()
    }
}
