//! The generated tables in words, a page for each target file. Nothing in a page depends on other files' rules.

use std::collections::BTreeMap;
use std::fmt::Write;

use tdgen_rules::template::{self, Blank, Piece};
use tdgen_rules::*;

use crate::model::Target;

impl Target {
    /// The rules of each file, by its name.
    pub fn listings(&self) -> BTreeMap<String, String> {
        let (tables, mut pages) = (self.tables(), BTreeMap::<String, String>::new());
        for (origin, line) in self.rule_lines(|_| true) {
            let page = pages.entry(tables.str(tables.origins[origin as usize].0).to_owned()).or_default();
            _ = writeln!(page, "{line}");
        }
        pages
    }

    /// What the hardware cannot do, and what has no rule yet.
    pub fn refusals(&self) -> [String; 2] {
        let page = |wanted: fn(Action) -> bool| self.rule_lines(wanted).into_values().map(|line| line + "\n").collect();
        [page(|action| matches!(action, Action::Unsupported(_))), page(|action| matches!(action, Action::Todo(_)))]
    }

    /// A line for each record, by origin.
    fn rule_lines(&self, wanted: fn(Action) -> bool) -> BTreeMap<u16, String> {
        let tables = self.tables();
        let mut records = BTreeMap::<u16, (usize, Vec<Op>)>::new();
        for (operation, op) in tables.operations.iter().zip((0..).map(Op)) {
            for index in [operation.combines, operation.lowerings, operation.fusions].into_iter().flat_map(Span::range)
            {
                if wanted(tables.rules[index].action) {
                    records.entry(tables.rules[index].origin).or_insert((index, Vec::new())).1.push(op);
                }
            }
        }
        records
            .into_iter()
            .map(|(origin, (index, ops))| (origin, self.describe_rule(RuleId(index as u16), &ops)))
            .collect()
    }

    pub(crate) fn describe_rule(&self, id: RuleId, ops: &[Op]) -> String {
        let (tables, rule) = (self.tables(), &self.rules[id.index()]);
        let names: Vec<&str> = ops.iter().map(|&op| self.op_name(op)).collect();
        let mut line = names.join(", ") + &self.describe_types(rule.types);
        let mut nodes = tables.patterns[rule.pattern.range()].iter().copied();
        if !rule.pattern.is_empty() {
            line += &self.describe_patterns(&mut nodes, usize::MAX);
        }
        let conditions = [self.describe_test(rule.test), self.describe_features(rule.features)].concat();
        if !conditions.is_empty() {
            _ = write!(line, " when {}", conditions.join(", "));
        }
        if let Some(guard) = rule.guard {
            _ = write!(line, " if {}", self.describe_node(guard));
        }
        format!("{line} @{} => {}", self.priorities[id.index()], self.describe_action(rule.action))
    }

    fn op_name(&self, op: Op) -> &str {
        self.operation_sources[op.index()].name.as_deref().unwrap_or(self.tables().name(op))
    }

    pub(crate) fn describe_query(&self, query: Query) -> String {
        let types = query.types.iter().filter(|&&ty| ty != Type::VOID).map(|&ty| self.type_name(ty));
        let traits = self.trait_names(query.traits.0).map(|name| format!(", {name}"));
        let types: String = [" on ", " and "].into_iter().zip(types).map(|(word, ty)| word.to_owned() + &ty).collect();
        format!("`{}`{types}{}", self.op_name(query.op), traits.collect::<String>())
    }

    fn type_name(&self, ty: Type) -> String {
        match ty.kind() {
            Kind::Opaque => self.universe.opaque[ty.index() as usize].clone(),
            _ => format!("{ty:?}"),
        }
    }

    fn trait_names(&self, bits: u64) -> impl Iterator<Item = &str> {
        self.conditions
            .traits
            .iter()
            .enumerate()
            .filter(move |(bit, _)| bits >> bit & 1 != 0)
            .map(|(_, name)| name.as_str())
    }

    fn describe_types(&self, sets: [SetId; 2]) -> String {
        let constrained = ["T", "U"].into_iter().zip(sets).filter(|(_, set)| set.0 != 0);
        constrained.map(|(variable, set)| format!(" {variable}={}", self.describe_set(set))).collect()
    }

    /// The set as a union of named sets, and of the least members of any other classes.
    fn describe_set(&self, set: SetId) -> String {
        let universe = &self.universe;
        let mut left = universe.words(set).to_vec();
        let mut named: Vec<_> =
            universe.named_sets.iter().filter(|(_, inner)| universe.includes(set, *inner)).collect();
        named.sort_by_key(|(_, inner)| {
            std::cmp::Reverse(universe.words(*inner).iter().map(|word| word.count_ones()).sum::<u32>())
        });
        let mut parts = Vec::new();
        for (name, inner) in named {
            if left.iter().zip(universe.words(*inner)).any(|(left, inner)| left & inner != 0) {
                left.iter_mut().zip(universe.words(*inner)).for_each(|(left, inner)| *left &= !inner);
                parts.push(name.clone());
            }
        }
        let classes: Vec<usize> =
            (0..universe.class_count()).filter(|class| left[class / 64] >> (class % 64) & 1 != 0).collect();
        parts.extend(classes.iter().take(10).map(|&class| self.type_name(universe.member(class))));
        parts.extend((classes.len() > 10).then(|| "...".to_owned()));
        parts.join("|")
    }

    fn describe_test(&self, test: TestId) -> Vec<String> {
        let TraitTest { required, mut forbidden } = self.conditions.tests[test.index()];
        let mut parts: Vec<String> = self.trait_names(required).map(str::to_owned).collect();
        for &(choices, _) in self
            .conditions
            .dimensions
            .iter()
            .filter(|(choices, _)| choices & self.conditions.tests[test.index()].forbidden != 0)
        {
            parts.push(self.trait_names(choices & !forbidden).collect::<Vec<_>>().join("|"));
            forbidden &= !choices;
        }
        parts.extend(self.trait_names(forbidden).map(|name| format!("not {name}")));
        parts
    }

    fn describe_features(&self, features: FeatureId) -> Vec<String> {
        let conditions = &self.conditions;
        let rows = || conditions.processors.iter().zip(conditions.row(features));
        let having: Vec<_> = rows().filter(|(_, versions)| **versions != 0).map(|(processor, _)| processor).collect();
        let oldest = having.iter().map(|processor| processor.number).min().unwrap_or_default();
        let mut parts = Vec::new();
        if having.len() < conditions.processors.len() {
            parts.push(
                match having.len()
                    == conditions.processors.iter().filter(|processor| processor.number >= oldest).count()
                {
                    true => format!("sm_{oldest}+"),
                    false => having.iter().map(|processor| processor.name.as_str()).collect::<Vec<_>>().join("|"),
                },
            );
        }
        let held_back = rows().filter(|(processor, versions)| **versions != 0 && **versions != processor.versions);
        parts.extend(
            held_back
                .map(|(_, versions)| conditions.versions[versions.trailing_zeros() as usize])
                .min()
                .map(|first| format!("ptx{first}+")),
        );
        parts
    }

    fn describe_patterns(&self, nodes: &mut dyn Iterator<Item = Pattern>, count: usize) -> String {
        let mut parts = Vec::new();
        while let Some(node) = (parts.len() < count).then(|| nodes.next()).flatten() {
            let set = |set: SetId| if set.0 == 0 { "_".to_owned() } else { self.describe_set(set) };
            parts.push(match node {
                Pattern::Result(types) => format!("out {}", set(types)),
                Pattern::Bind(types) => set(types),
                Pattern::Immediate(types, i64::MIN, _) => format!("imm {}", set(types)),
                Pattern::Immediate(types, least, most) => format!("imm {} {least}..={most}", set(types)),
                Pattern::Same(index) => format!("${index}"),
                Pattern::Literal(value) => value.to_string(),
                Pattern::Real(bits) => format!("{:?}", f64::from_bits(bits)),
                Pattern::Defined(op, types, test, sole) => {
                    let words = self
                        .describe_test(test)
                        .into_iter()
                        .chain(sole.then(|| "sole".to_owned()))
                        .map(|word| word + " ");
                    let operands = self.describe_patterns(nodes, self.tables().operands(op).len());
                    format!("{}{}{}{operands}", words.collect::<String>(), self.op_name(op), self.describe_types(types))
                }
            });
        }
        // Long runs of one type, as in matrix instructions, are counted.
        let run = |run: &[String]| if run.len() > 3 { format!("{} x {}", run.len(), run[0]) } else { run.join(", ") };
        format!(" ({})", parts.chunk_by(|a, b| a == b).map(run).collect::<Vec<_>>().join(", "))
    }

    pub(crate) fn describe_action(&self, action: Action) -> String {
        let tables = self.tables();
        match action {
            Action::Instruction(text) => self.describe_template(tables.bytes(text)),
            Action::Expand(node) => self.describe_node(node),
            Action::Widen(variable, to) => {
                format!("widen {} to {}", ["T", "U"][variable as usize], self.describe_type(to))
            }
            Action::Reduce(op) => format!("reduce by {}", self.op_name(op)),
            Action::Hold(Shape::Widened(to)) => format!("hold in {}", self.describe_type(to)),
            Action::Hold(shape) => format!("hold in {shape:?}").to_lowercase(),
            Action::Declare(directive, ty) => {
                format!("declare {} as {}", tables.str(directive), self.describe_type(ty))
            }
            Action::DeclareBytes => "declare bytes".into(),
            Action::Unsupported(reason) => format!("unsupported: {}", tables.str(reason)),
            Action::Todo(reason) => format!("todo: {}", tables.str(reason)),
            other => format!("{other:?}").to_lowercase(),
        }
    }

    fn describe_template(&self, text: &[u8]) -> String {
        let piece = |piece| match piece {
            Piece::Text(text) => String::from_utf8_lossy(text).replace('\t', "").replace('\n', " "),
            Piece::Blank(Blank::Operand | Blank::Address, index) => format!("${index}"),
            Piece::Blank(Blank::Register, index) => format!("${{{index}:reg}}"),
            Piece::Blank(Blank::Space, index) => format!("${{{index}:space}}"),
            Piece::Blank(Blank::Result, index) => format!("$d{index}"),
            Piece::Blank(Blank::Qualifier, index) => format!("${{{}}}", self.qualifier_names[index as usize]),
        };
        template::pieces(text).map(piece).collect::<String>().trim_end().to_owned()
    }

    fn describe_type(&self, ty: TypeId) -> String {
        let function = |name, of| format!("{name}<{}>", self.describe_type(of));
        match self.types[ty.index()] {
            TypeExpr::Variable(variable) => ["T", "U"][variable as usize].into(),
            TypeExpr::Fixed(ty) => self.type_name(ty),
            TypeExpr::PointerIn(space) => format!("p{space}"),
            TypeExpr::Half(of) => function("Half", of),
            TypeExpr::Double(of) => function("Double", of),
            TypeExpr::NextPowerOfTwo(of) => function("NextPowerOfTwo", of),
            TypeExpr::Holder(of) => function("Holder", of),
            TypeExpr::Element(of) => function("Element", of),
            TypeExpr::IntsLike(of) => function("IntsLike", of),
            TypeExpr::AllBits(of) => function("AllBits", of),
            TypeExpr::Like(of, element) => format!("Like<{}, {}>", self.describe_type(of), self.describe_type(element)),
        }
    }

    fn describe_node(&self, node: NodeId) -> String {
        let form = |name: &str, nodes: &[NodeId]| {
            format!(
                "({name}{})",
                nodes.iter().map(|&node| format!(" {}", self.describe_node(node))).collect::<String>()
            )
        };
        let all = |span: Span| &self.arguments[span.range()];
        match self.nodes[node.index()] {
            Node::Name(index) => format!("${index}"),
            Node::Int(value) => value.to_string(),
            Node::Real(bits) => format!("{:?}", f64::from_bits(bits)),
            Node::Measure(measure, of) => format!("{measure:?}<{}>", self.describe_type(of)),
            Node::Temporary(of) => format!("Temporary<{}>", self.describe_type(of)),
            Node::Undef => "undef".into(),
            Node::Nothing => "nothing".into(),
            Node::LaneNumbers => "lane_numbers".into(),
            Node::Typed(ty, inner) => format!("{}:{}", self.describe_node(inner), self.describe_type(ty)),
            Node::Apply(op, operands, _) => form(self.op_name(op), all(operands)),
            Node::With(_, set, inner) => {
                form(&format!("With<{}>", self.trait_names(set).collect::<Vec<_>>().join(", ")), &[inner])
            }
            Node::Let(value, body) => form("let", &[value, body]),
            Node::Part(index, whole) => form(&format!("part{index}"), &[whole]),
            Node::Result(index, tuple) => form(&format!("result{index}"), &[tuple]),
            Node::Whole(parts) => form("whole", all(parts)),
            Node::Results(results) => form("results", all(results)),
            Node::Splat(lane) => form("splat", &[lane]),
            Node::LanesBefore(vector) => form("lanes_before", &[vector]),
            Node::When(condition, then, otherwise) => form("when", &[condition, then, otherwise]),
            Node::Repeat(first, body) => form("repeat", &[first, body]),
            Node::Call(name, arguments) => form(self.tables().str(name), all(arguments)),
        }
    }
}
