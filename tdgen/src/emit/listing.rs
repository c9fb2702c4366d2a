//! The generated tables in words, a page for each target file.
//!
//! Nothing in a page is an index or a line number, so an edit changes only the pages whose meaning it changes.

use std::collections::BTreeMap;
use std::fmt::Write;

use tdgen_rules::{Action, Case, FeatureId, Op, Role, RuleId, TestId};

use crate::describe::when;
use crate::model::{Cell, RowTable, Target};

/// A record's rule for its first operation, and all of its operations.
struct Listed {
    rule: RuleId,
    ops: Vec<Op>,
    is_optional: bool,
}

/// Lines under headings. A heading is written where it differs from the one before.
#[derive(Default)]
struct Page {
    text: String,
    heading: String,
}

impl Page {
    fn add(&mut self, heading: &str, entry: &str) {
        if self.heading != heading {
            _ = writeln!(self.text, "{heading}:");
            heading.clone_into(&mut self.heading);
        }
        entry.lines().for_each(|line| _ = writeln!(self.text, "  {line}"));
    }
}

impl Target {
    /// The sets, features, operations, qualifiers and rules of each file, by its name.
    pub fn listings(&self) -> BTreeMap<&str, String> {
        let mut pages = BTreeMap::<&str, Page>::new();
        for [file, name, definition] in &self.named_sets {
            pages.entry(file).or_default().add("sets", &format!("{name} = {definition}"));
        }
        for [file, name, definition] in &self.named_features {
            pages.entry(file).or_default().add("features", &format!("{name} = {definition}"));
        }
        for (source, op) in self.operation_sources.iter().zip((0..=u16::MAX).map(Op)) {
            if self.operations[op.index()].role != Role::Intrinsic {
                let (heading, entry) = self.list_operation(op);
                pages.entry(&source.written.file).or_default().add(&heading, &entry);
            }
        }
        for ((name, file), cases) in self.qualifier_names.iter().zip(&self.qualifier_files).zip(&self.qualifiers) {
            for (&Case(test, _, text), features) in
                self.cases[cases.range()].iter().zip(&self.case_features[cases.range()])
            {
                let entry = format!("{:?}{}", self.tables().str(text), self.when_written(test, features));
                pages.entry(file).or_default().add(&format!("qualifier {name}"), &entry);
            }
        }
        for listed in self.listed_rules() {
            let (heading, entry) = self.list_rule(&listed);
            pages.entry(&self.wording(listed.rule).written.file).or_default().add(&heading, &entry);
        }
        pages.into_iter().map(|(file, page)| (file, page.text)).collect()
    }

    /// What the hardware cannot do, and what has no rule yet. Each takes only what no rule of higher priority does.
    pub fn refusals(&self) -> [String; 2] {
        let mut pages = [Page::default(), Page::default()];
        for Listed { rule, ops, .. } in self.listed_rules() {
            let (page, reason) = match self.rules[rule.index()].action {
                Action::Unsupported(reason) => (&mut pages[0], reason),
                Action::Todo(reason) => (&mut pages[1], reason),
                _ => continue,
            };
            let wording = self.wording(rule);
            for op in ops {
                let entry = format!("{}{}{}", self.op_name(op), wording.variables(), self.when_of(rule));
                page.add(self.tables().str(reason), &entry);
            }
        }
        pages.map(|page| page.text)
    }

    /// Each table of rows, by its name.
    pub fn row_listings(&self) -> BTreeMap<&str, String> {
        let list_record = |cell: &Cell| match *cell {
            Cell::Type(ty) => self.universe.name_of(ty),
            Cell::Set(set) => self.rows_written.set(set).into(),
            Cell::Traits(bits) => self.trait_names(bits).collect(),
            Cell::Feature(ref feature) => format!("({})", feature.spelling),
            Cell::Op(op) => self.op_name(op).into(),
            _ => String::new(),
        };
        self.rows.iter().map(|table| (table.name.as_str(), list_rows(table, &list_record))).collect()
    }

    fn when_of(&self, rule: RuleId) -> String {
        self.when_written(self.rules[rule.index()].test, &self.wording(rule).written.features)
    }

    fn when_written(&self, test: TestId, features: &[String]) -> String {
        when([&self.describe_conditions(test, FeatureId(0)), features].concat())
    }

    fn list_operation(&self, op: Op) -> (String, String) {
        let (tables, mut words) = (self.tables(), self.describe_properties(op));
        let traits = self.describe_traits(tables.signature(op).traits.0);
        words.extend((!traits.is_empty()).then(|| format!("with {}", traits.join(" "))));
        let spelling = Some(tables.name(op)).filter(|&spelling| spelling != self.op_name(op));
        let spelling = spelling.map(|spelling| format!(" {spelling:?}")).unwrap_or_default();
        words.insert(0, "operations".into());
        (words.join(", "), self.describe_signature(op) + &spelling)
    }

    fn list_rule(&self, &Listed { rule, ref ops, is_optional }: &Listed) -> (String, String) {
        let wording = self.wording(rule);
        let kind = if is_optional { "optional, " } else { "" };
        let mut heading = format!("{kind}priority {}{}", self.ranks[rule.index()].priority, self.when_of(rule));
        if self.operations[ops[0].index()].role == Role::Intrinsic {
            _ = write!(heading, " [{}]", self.describe_properties(ops[0]).join(", "));
        }
        let entry = match ops[..] {
            [op] => wording.whole(op),
            _ => {
                let names = wrapped(ops.iter().map(|&op| self.op_name(op).to_owned()), ", ");
                format!("{names}{} => {}", wording.variables(), wording.action())
            }
        };
        (heading, entry)
    }

    /// In the order of their records.
    fn listed_rules(&self) -> impl Iterator<Item = Listed> {
        let mut records = BTreeMap::<u16, Listed>::new();
        for (operation, op) in self.operations.iter().zip((0..=u16::MAX).map(Op)) {
            for (run, is_optional) in
                [(operation.combines, true), (operation.lowerings, false), (operation.fusions, true)]
            {
                for index in run.range() {
                    let first = Listed { rule: RuleId(index as u16), ops: Vec::new(), is_optional };
                    records.entry(self.rules[index].origin).or_insert(first).ops.push(op);
                }
            }
        }
        records.into_values()
    }
}

/// `list_record` is for the cells that stand for records.
pub fn list_rows(table: &RowTable, list_record: &dyn Fn(&Cell) -> String) -> String {
    fn list(cell: &Cell, list_record: &dyn Fn(&Cell) -> String) -> String {
        match cell {
            Cell::Bool(value) => value.to_string(),
            Cell::Int(value) => value.to_string(),
            Cell::Text(text) => format!("{text:?}"),
            Cell::List(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(|item| list(item, list_record))).join(", "))
            }
            _ => list_record(cell),
        }
    }
    let list_row = |row: &Vec<Cell>| {
        let cells = table.columns.iter().zip(row).map(|(name, cell)| format!("{name}={}", list(cell, list_record)));
        wrapped(cells, " ") + "\n"
    };
    table.rows.iter().map(list_row).collect()
}

fn wrapped(words: impl Iterator<Item = String>, separator: &str) -> String {
    const WIDTH: usize = 110;
    let mut lines = Vec::<String>::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => *line += &format!("{separator}{word}"),
            _ => lines.push(word),
        }
    }
    lines.join(&format!("{}\n    ", separator.trim_end()))
}
