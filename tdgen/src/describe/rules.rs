//! Patterns, templates and expansions in words.

use std::slice;

use tdgen_rules::template::{self, Blank, Piece};
use tdgen_rules::{Action, FeatureId, Node, NodeId, Op, Origin, Pattern, Role, Rule, RuleId, SetId, Shape, Span};

use super::{VARIABLES, describe_call, describe_variables};
use crate::model::{Target, Written};

/// A rule, with the words that its record used.
pub(crate) struct Wording<'t> {
    target: &'t Target,
    rule: &'t Rule,
    pub written: &'t Written,
}

impl Target {
    pub(crate) fn wording(&self, rule: RuleId) -> Wording<'_> {
        let rule = &self.rules[rule.index()];
        Wording { target: self, rule, written: &self.rules_written[rule.origin as usize] }
    }
}

impl Wording<'_> {
    /// `file:line`
    pub fn place(&self) -> String {
        let Origin(file, line) = self.target.origins[self.rule.origin as usize];
        format!("{}:{line}", self.text(file))
    }

    pub fn conditions(&self) -> Vec<String> {
        self.target.describe_conditions(self.rule.test, self.rule.features)
    }

    pub fn variables(&self) -> String {
        describe_variables(self.written, self.rule.types)
    }

    /// What it matches of `op`, and what it does.
    pub fn whole(&self, op: Op) -> String {
        let guard = self.rule.guard.map(|guard| format!(" if {}", self.node(guard, 0))).unwrap_or_default();
        format!("{}{guard} => {}", self.pattern(op), self.action())
    }

    fn text(&self, span: Span) -> &str {
        self.target.tables().str(span)
    }

    fn pattern(&self, op: Op) -> String {
        let (name, nodes) = (self.target.op_name(op), &self.target.patterns[self.rule.pattern.range()]);
        if self.target.operations[op.index()].role == Role::Intrinsic {
            let (results, operands) = nodes.split_at(nodes.partition_point(|node| matches!(node, Pattern::Result(_))));
            let [results, operands] = [results, operands].map(|nodes| nodes.iter().map(|&n| self.leaf(n)).collect());
            return format!("{name}{}", describe_call(operands, results));
        }
        if self.written.names.is_empty() && nodes.is_empty() {
            return format!("{name}{}", self.variables());
        }
        format!("({name}{}){}", self.operands(op, &mut nodes.iter(), &mut self.written.names.iter()), self.variables())
    }

    fn operands(&self, op: Op, nodes: &mut slice::Iter<Pattern>, names: &mut slice::Iter<String>) -> String {
        let operand = |_| match nodes.next().copied().unwrap_or(Pattern::Bind(SetId(0))) {
            Pattern::Defined(inner, types, test, sole) => {
                let mut words = self.target.describe_conditions(test, FeatureId(0));
                words.extend(sole.then(|| "sole".into()));
                words.push(self.target.op_name(inner).to_owned() + &describe_variables(self.written, types));
                format!(" ({}{})", words.join(" "), self.operands(inner, nodes, names))
            }
            Pattern::Bind(SetId(0)) => format!(" ${}", names.next().map_or("", String::as_str)),
            node @ (Pattern::Bind(_) | Pattern::Immediate(..)) => {
                format!(" {}:${}", self.leaf(node), names.next().map_or("", String::as_str))
            }
            node => format!(" {}", self.leaf(node)),
        };
        (0..self.target.tables().operands(op).len()).map(operand).collect()
    }

    fn leaf(&self, node: Pattern) -> String {
        match node {
            Pattern::Result(set) | Pattern::Bind(set) => self.written.set(set).into(),
            Pattern::Immediate(set, least, most) => {
                let bounds = match (least, most) {
                    (i64::MIN, i64::MAX) => None,
                    _ if least == most => Some(least.to_string()),
                    _ => Some(format!("{least}..{most}")),
                };
                let words = (set.0 != 0).then(|| self.written.set(set).to_owned()).into_iter().chain(bounds);
                format!("Imm<{}>", words.collect::<Vec<_>>().join(" "))
            }
            Pattern::Same(index) => format!("${}", self.written.names[index as usize]),
            Pattern::Literal(value) => value.to_string(),
            Pattern::Real(bits) => format!("{:?}", f64::from_bits(bits)),
            Pattern::Defined(op, ..) => self.target.op_name(op).into(),
        }
    }

    pub fn action(&self) -> String {
        let target = self.target;
        match self.rule.action {
            Action::Instruction(text) => self.template(text),
            Action::Alias => "the same register".into(),
            Action::Expand(node) => self.node(node, 0),
            Action::Widen(variable, to) => {
                format!("widen {} to {}", VARIABLES[variable as usize], target.describe_type(to))
            }
            Action::Split => "split".into(),
            Action::Scalarize(1) => "scalarize".into(),
            Action::Scalarize(lanes) => format!("take {lanes} lanes at a time"),
            Action::Bitcast => "bitcast to an integer".into(),
            Action::Chunk => "cut into chunks".into(),
            Action::Reduce(op) => format!("reduce by {}", target.op_name(op)),
            Action::Hold(Shape::Register(class)) => format!("hold in {}", target.register_classes[class as usize]),
            Action::Hold(Shape::Widened(to)) => format!("hold in the low bits of {}", target.describe_type(to)),
            Action::Hold(Shape::Halves) => "hold in halves".into(),
            Action::Hold(Shape::Pieces(1)) => "hold lane by lane".into(),
            Action::Hold(Shape::Pieces(lanes)) => format!("hold in pieces of {lanes} lanes"),
            Action::Hold(Shape::Bits | Shape::Unknown) => "hold as an integer".into(),
            Action::Declare(directive, ty) => {
                format!("declare {} as {}", self.text(directive), target.describe_type(ty))
            }
            Action::DeclareBytes => "declare as bytes".into(),
            Action::Unsupported(reason) => format!("unsupported: {}", self.text(reason)),
            Action::Todo(reason) => format!("todo: {}", self.text(reason)),
        }
    }

    /// On one line, with a run of registers as `$d0..$d7`.
    fn template(&self, text: Span) -> String {
        let pieces: Vec<Piece> = template::pieces(&self.target.text[text.range()]).collect();
        let (mut line, mut rest) = (String::new(), &pieces[..]);
        while let Some((&piece, after)) = rest.split_first() {
            rest = after;
            match piece {
                Piece::Text(text) => line += &String::from_utf8_lossy(text).replace('\t', "").replace('\n', " "),
                Piece::Blank(blank, first) => {
                    line += &self.blank(blank, first);
                    let follows =
                        |&(pair, index): &(&[Piece], u8)| pair == [Piece::Text(b", "), Piece::Blank(blank, index)];
                    let more = rest.chunks(2).zip((first..=u8::MAX).skip(1)).take_while(follows).count();
                    if more > 2 {
                        line += &format!("..{}", self.blank(blank, first + more as u8));
                        rest = &rest[2 * more..];
                    }
                }
            }
        }
        line.trim_end().to_owned()
    }

    fn blank(&self, blank: Blank, index: u8) -> String {
        // An intrinsic has more registers than names if a value takes several.
        let name = || self.written.names.get(index as usize).cloned().unwrap_or_else(|| format!("a{index}"));
        match blank {
            Blank::Operand | Blank::Address => format!("${}", name()),
            Blank::Register => format!("${{{}:reg}}", name()),
            Blank::Space => format!("${{{}:space}}", name()),
            Blank::Result => format!("$d{index}"),
            Blank::Qualifier => format!("${{{}}}", self.target.qualifier_names[index as usize]),
        }
    }

    /// The steps of `seq` and `repeat` are numbered, and `steps` of them are in scope.
    fn node(&self, node: NodeId, steps: usize) -> String {
        let (target, names) = (self.target, &self.written.names);
        let form = |name: &str, nodes: &[NodeId]| {
            format!("({name}{})", nodes.iter().map(|&node| format!(" {}", self.node(node, steps))).collect::<String>())
        };
        let all = |span: Span| &target.arguments[span.range()];
        match target.nodes[node.index()] {
            Node::Name(index) => match names.get(index as usize) {
                Some(name) => format!("${name}"),
                None => format!("${}", index as usize - names.len()),
            },
            Node::Int(value) => value.to_string(),
            Node::Real(bits) => format!("{:?}", f64::from_bits(bits)),
            Node::Measure(measure, of) => format!("{measure:?}<{}>", target.describe_type(of)),
            Node::Temporary(of) => format!("Temporary<{}>", target.describe_type(of)),
            Node::Undef => "undef".into(),
            Node::Nothing => "nothing".into(),
            Node::LaneNumbers => "lane_numbers".into(),
            Node::Typed(ty, inner) => form(&target.describe_type(ty), &[inner]),
            Node::Apply(op, operands, _) => form(target.op_name(op), all(operands)),
            Node::With(cleared, set, inner) => {
                let without = target.trait_names(cleared & !target.conditions.whole_dimensions(set));
                let changes =
                    target.trait_names(set).map(str::to_owned).chain(without.map(|name| format!("not {name}")));
                form(&format!("With<{}>", changes.collect::<Vec<_>>().join(", ")), &[inner])
            }
            Node::Let(..) => {
                let (mut text, mut node, mut steps) = ("(seq".to_owned(), node, steps);
                while let Node::Let(value, body) = target.nodes[node.index()] {
                    text += &format!(" {}:${steps}", self.node(value, steps));
                    (node, steps) = (body, steps + 1);
                }
                format!("{text} {})", self.node(node, steps))
            }
            Node::Repeat(first, body) => {
                format!("(repeat {}:${steps} {})", self.node(first, steps), self.node(body, steps + 1))
            }
            Node::Part(index, whole) => form(&format!("part{index}"), &[whole]),
            Node::Result(0, tuple) => form("first", &[tuple]),
            Node::Result(1, tuple) => form("second", &[tuple]),
            Node::Result(index, tuple) => form(&format!("NthResult<{index}>"), &[tuple]),
            Node::Whole(parts) => form("whole", all(parts)),
            Node::Results(results) => form("results", all(results)),
            Node::Splat(lane) => form("splat", &[lane]),
            Node::Freeze(value) => form("freeze", &[value]),
            Node::LanesBefore(vector) => form("lanes_before", &[vector]),
            Node::When(condition, then, otherwise) => form("when", &[condition, then, otherwise]),
            Node::Call(name, arguments) => form(&format!("call {}", self.text(name)), all(arguments)),
        }
    }
}
