//! Builds the decision trees, after Maranget's "Compiling pattern matching to good decision trees".
//!
//! Each order of a pattern's commutative operands is a row of its own, so the matcher never backtracks. The tree tells
//! only operations apart. The matcher tests types, flags, numbers and repeated names on the rows that reach a leaf.

use tdgen_rules::{Branches, Candidate, Decision, DecisionId, Op, Pattern, Place, Properties, RuleId, Span};

use super::{PatternTree, Reader, Result, Target};

/// Rows that take anything in a place are copied into each branch, so a tree could grow exponentially.
const MOST_LEAVES: usize = 1 << 14;

/// The indices of the operands that lead from the root to a value.
type Path = Vec<u8>;

#[derive(Clone)]
struct Row {
    candidate: Candidate,
    /// The operations that it still needs, with users before their operands. A constant of any kind is `None`.
    needs: Vec<(Path, Option<Op>)>,
}

impl Row {
    fn need(&self, path: &Path) -> Option<Option<Op>> {
        self.needs.iter().find(|(place, _)| place == path).map(|&(_, op)| op)
    }
}

struct TreeBuilder<'t> {
    target: &'t mut Target,
    /// The operations of constants.
    constants: Vec<Op>,
    /// What the switches on the way here looked at, after the root.
    seen: Vec<Path>,
}

impl Reader<'_> {
    pub(super) fn build_decision_trees(&mut self) -> Result<()> {
        let constants = ["constant", "wide_constant"].into_iter().filter_map(|name| self.op_named(name)).collect();
        let mut builder = TreeBuilder { target: &mut self.target, constants, seen: vec![Path::new()] };
        for index in 0..builder.target.operations.len() {
            let (op, mut operation) = (Op(index as u16), builder.target.operations[index]);
            operation.combine_tree = builder.tree(&rows(builder.target, op, operation.combines), MOST_LEAVES)?;
            operation.fusion_tree = builder.tree(&rows(builder.target, op, operation.fusions), MOST_LEAVES)?;
            builder.target.operations[index] = operation;
        }
        Ok(())
    }
}

fn rows(target: &Target, op: Op, run: Span) -> Vec<Row> {
    let mut rows = Vec::new();
    for index in run.range() {
        let (tables, rule) = (&target.tables(), &target.rules[index]);
        let pattern = PatternTree::of(tables, op, rule);
        let subtrees = pattern.subtrees();
        let compares_names = rule.guard.is_some() || subtrees.iter().any(|tree| matches!(tree.node, Pattern::Same(_)));
        let mut reversible = 0;
        for (bit, (tree, op)) in subtrees.iter().filter_map(|tree| Some((tree, tree.op()?))).enumerate() {
            let order_matters = match &tree.operands[..] {
                // The root has one value twice.
                [a, b] if bit == 0 && matches!((a.node, b.node), (Pattern::Bind(_), Pattern::Same(_))) => false,
                [a, b] => compares_names || a.node != b.node || a.op().is_some(),
                _ => false,
            };
            reversible |=
                u8::from(order_matters && tables.operation(op).properties.has(Properties::COMMUTATIVE)) << bit;
        }
        for reversed in (0..=reversible).filter(|reversed| reversed & !reversible == 0) {
            let mut needs = Vec::new();
            add_needs(&pattern, &Path::new(), &mut { reversed }, &mut needs);
            rows.push(Row { candidate: Candidate(RuleId(index as u16), reversed), needs });
        }
    }
    rows
}

/// Takes a bit of `reversed` for each operation.
fn add_needs(operation: &PatternTree, path: &Path, reversed: &mut u8, needs: &mut Vec<(Path, Option<Op>)>) {
    let is_reversed = *reversed & 1;
    *reversed >>= 1;
    for (operand, index) in operation.operands.iter().zip(0u8..) {
        let path = [&path[..], &[index ^ is_reversed]].concat();
        if operand.node.is_constant() {
            needs.push((path, None));
        } else if let Some(op) = operand.op() {
            needs.push((path.clone(), Some(op)));
            add_needs(operand, &path, reversed, needs);
        }
    }
}

impl TreeBuilder<'_> {
    fn tree(&mut self, rows: &[Row], most_leaves: usize) -> Result<DecisionId> {
        let Some(path) = self.best_place(rows) else { return self.leaf(rows) };
        let mut ops: Vec<Option<Op>> = rows.iter().filter_map(|row| row.need(&path)).collect();
        ops.sort_unstable();
        ops.dedup();
        let most_leaves = most_leaves / (ops.len() + 1);
        if most_leaves == 0 || self.seen.len() > Decision::DEPTH {
            return self.leaf(rows);
        }
        let (&index, user) = path.split_last().expect("the root is never needed");
        let user = self.seen.iter().position(|seen| seen == user).expect("users are looked at first");
        let rows_for = |op: Option<Option<Op>>| {
            let mut rows = Vec::from_iter(rows.iter().filter(|row| [None, op].contains(&row.need(&path))).cloned());
            rows.iter_mut().for_each(|row| row.needs.retain(|(place, _)| *place != path));
            rows
        };
        self.seen.push(path.clone());
        let mut cases = Vec::new();
        for op in ops {
            let next = self.tree(&rows_for(Some(op)), most_leaves)?;
            cases.extend(op.as_ref().map_or(&self.constants[..], std::slice::from_ref).iter().map(|&op| (op, next)));
        }
        let otherwise = self.tree(&rows_for(None), most_leaves)?;
        self.seen.pop();
        let ops = cases.iter().fold(0, |all, (op, _)| all | op.bit());
        let branches = Branches { ops, cases: self.target.branches.add(&cases)?, otherwise };
        self.target.decisions.add(Decision::Switch(Place(user as u8, index), branches)).map(DecisionId)
    }

    /// Of the operands of values that have been looked at, the one that most rows need something of.
    fn best_place(&self, rows: &[Row]) -> Option<Path> {
        let paths = rows.iter().flat_map(|row| &row.needs).map(|(path, _)| path);
        let mut open: Vec<&Path> =
            paths.filter(|path| self.seen.iter().any(|seen| *seen == path[..path.len() - 1])).collect();
        open.sort_unstable();
        open.chunk_by(|a, b| a == b).max_by_key(|equal| equal.len()).map(|equal| equal[0].clone())
    }

    fn leaf(&mut self, rows: &[Row]) -> Result<DecisionId> {
        if rows.is_empty() {
            return Ok(DecisionId(0));
        }
        let run = self.target.candidates.add(&Vec::from_iter(rows.iter().map(|row| row.candidate)))?;
        self.target.decisions.add(Decision::Leaf(run)).map(DecisionId)
    }
}
