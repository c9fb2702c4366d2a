//! The run-time guard against combines that never end. The generator refuses those, so this edits the tables.

use tdgen_rules::{Action, Node, NodeId, Origin, Pattern, Span, Tables};

use super::Compilation;
use crate::support::options::Options;
use crate::target::{NVPTX, Target, op};

#[test]
fn the_error_names_the_combines() {
    let (mut rules, mut nodes, mut arguments) = (NVPTX.rules.to_vec(), NVPTX.nodes.to_vec(), NVPTX.arguments.to_vec());
    let mut add = |node| {
        nodes.push(node);
        NodeId(nodes.len() as u16 - 1)
    };
    let operands = Span(arguments.len() as u32, 2);
    arguments.extend([add(Node::Name(0)), add(Node::Int(0))]);
    // `a - 0` and `a ^ 0` become each other.
    let places = [(op::SUB, op::XOR), (op::XOR, op::SUB)].map(|(from, to)| {
        let mut combines = rules[NVPTX.operation(from).combines.range()].iter_mut();
        let is_identity = |pattern: &[Pattern]| matches!(pattern, [Pattern::Bind(_), Pattern::Literal(0)]);
        let rule = combines.find(|rule| is_identity(&NVPTX.patterns[rule.pattern.range()])).unwrap();
        rule.action = Action::Expand(add(Node::Apply(to, operands, false)));
        let Origin(file, line) = NVPTX.origins[rule.origin as usize];
        format!("{}:{line}", NVPTX.str(file))
    });
    let tables = Tables { rules: rules.leak(), nodes: nodes.leak(), arguments: arguments.leak(), ..NVPTX.tables };

    let (options, ir) = (Options::default(), "define i32 @f(i32 %a) { %b = sub i32 %a, 0  ret i32 %b }");
    let mut compilation = Compilation::new(&options).input("in.ll", ir.as_bytes());
    compilation.job.target = Box::leak(Box::new(Target { tables, ..NVPTX }));
    let message = compilation.to_ptx().unwrap_err().message;
    assert!(message.contains("never end") && places.iter().all(|place| message.contains(place)), "{message}");
}
