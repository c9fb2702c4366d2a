//! The annotations of instructions, and the nodes that they lead to.

use std::fmt::Write;

use super::{Printer, commas, quoted};
use crate::ir::{Annotation, NodeRef, Operand};
use crate::support::diagnostic::Result;

impl Printer<'_, '_> {
    fn node(&mut self, node: NodeRef, instance: u32) -> String {
        format!("!{}", self.nodes.insert_full((node, instance)).0)
    }

    pub(super) fn attachment(&mut self, annotation: Annotation) -> String {
        let (kind, node, instance) = match annotation {
            Annotation::Tbaa(node) => ("tbaa", node, 0),
            Annotation::AliasScopes(node, instance) => ("alias.scope", node, instance),
            Annotation::NoAliasScopes(node, instance) => ("noalias", node, instance),
            Annotation::Ranges(node) => ("range", node, 0),
            Annotation::LoopHints(node) => ("llvm.loop", node, 0),
            Annotation::Range(_) => return String::new(),
        };
        format!(", !{kind} {}", self.node(node, instance))
    }

    pub(super) fn metadata(&mut self) -> Result<String> {
        let (mut text, mut number) = (String::new(), 0);
        while let Some(&(own, instance)) = self.nodes.get_index(number) {
            let (node, mut operands) = ((self.decode)(own)?, Vec::new());
            for (_, operand) in &node.operands {
                operands.push(match operand {
                    // A loop's hints may have its source locations among them.
                    Operand::Node(inner) if !(self.decode)(*inner)?.kind.is_empty() => continue,
                    Operand::Node(inner) => self.node(*inner, instance),
                    Operand::String(text) => format!("!{}", quoted(text)),
                    Operand::Constant(ty, constant) => self.typed_constant(*ty, constant),
                    Operand::Null | Operand::Number(_) | Operand::Words(_) => "null".into(),
                });
            }
            let is_distinct = instance > 0 || node.at(0).node() == Some(own);
            _ = writeln!(text, "!{number} = {}!{{{}}}", if is_distinct { "distinct " } else { "" }, commas(operands));
            number += 1;
        }
        let numbers = number..number + self.annotations.len();
        numbers.clone().zip(&self.annotations).for_each(|(number, node)| _ = writeln!(text, "!{number} = {node}"));
        if !numbers.is_empty() {
            _ = writeln!(text, "!nvvm.annotations = !{{{}}}", commas(numbers.map(|number| format!("!{number}"))));
        }
        Ok(text)
    }
}
