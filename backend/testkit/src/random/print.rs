//! A program as LLVM IR.

use std::collections::BTreeSet;

use super::program::*;
use crate::reference::{Type, spell};

/// Definitions, and the declarations that they need. Texts join to make one module of many programs.
#[derive(Clone, Default)]
pub struct Text {
    pub definitions: String,
    pub declarations: BTreeSet<String>,
}

/// Every symbol starts with the kernel's name.
pub fn print(program: &Program, kernel: &str) -> Text {
    let mut printer = Printer { kernel, text: Text::default() };
    for (index, global) in program.globals.iter().enumerate() {
        printer.global(index, global);
    }
    for &index in &program.layout {
        printer.function(&program.functions[index], (index + 1 < program.functions.len()).then_some(index));
    }
    printer.text
}

struct Printer<'a> {
    kernel: &'a str,
    text: Text,
}

fn joined(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

fn result_type(signature: &Signature) -> String {
    signature.result.as_ref().map_or("void".into(), Type::to_string)
}

fn parameter(parameter: &Parameter, name: String) -> String {
    let by_value = format!("byval({{ [{} x i64], <4 x i32> }}) align 16 ", BY_VALUE_SIZE / 8 - 2);
    format!("{} {}{}{name}", parameter.ty, if parameter.is_by_value { &by_value } else { "" }, parameter.attributes)
}

impl Printer<'_> {
    fn line(&mut self, line: String) {
        self.text.definitions.extend([&line, "\n"]);
    }

    fn global(&mut self, index: usize, Global { space, size, initializer }: &Global) {
        let contents = match initializer {
            Some(value) => format!("{} {value}", value.ty),
            None => format!("[{size} x i8] {}", if *space == SHARED { "undef" } else { "zeroinitializer" }),
        };
        let kind = if *space == CONSTANT { "constant" } else { "global" };
        self.line(format!("@{}_g{index} = internal addrspace({space}) {kind} {contents}, align 16", self.kernel));
    }

    fn name(&self, operand: &Operand) -> String {
        match operand {
            Operand::Local(local) => format!("%v{}", local.id),
            Operand::Constant(value) => value.to_string(),
            Operand::Poison(_) => "poison".into(),
            Operand::Global(index, _) => format!("@{}_g{index}", self.kernel),
            Operand::Function(index) => format!("@{}_f{index}", self.kernel),
        }
    }

    fn typed(&self, operand: &Operand) -> String {
        format!("{} {}", operand.ty(), self.name(operand))
    }

    fn function(&mut self, function: &Function, callee_index: Option<usize>) {
        let Function { signature, linkage, attributes, blocks, layout, .. } = function;
        let name = callee_index.map_or(format!("@{}", self.kernel), |index| self.name(&Operand::Function(index)));
        let locals = blocks[0].parameters.iter().map(|local| format!("%v{}", local.id));
        let parameters = joined(signature.parameters.iter().zip(locals).map(|(formal, name)| parameter(formal, name)));
        self.line(format!("\ndefine {linkage}{} {name}({parameters}) {attributes}{{", result_type(signature)));
        let mut incoming = vec![Vec::new(); blocks.len()];
        for (index, block) in blocks.iter().enumerate() {
            block.terminator.edges().into_iter().for_each(|edge| incoming[edge.block].push((index, edge)));
        }
        for (index, block) in layout.iter().map(|&index| (index, &blocks[index])) {
            self.line(format!("b{index}:"));
            for (position, Local { id, ty }) in block.parameters.iter().enumerate().filter(|_| index > 0) {
                let sources = incoming[index]
                    .iter()
                    .map(|(from, edge)| format!("[ {}, %b{from} ]", self.name(&edge.arguments[position])));
                self.line(format!("  %v{id} = phi {ty} {}", joined(sources)));
            }
            for instruction in &block.instructions {
                let assignment = instruction.result.as_ref().map(|local| format!("%v{} = ", local.id));
                let text = self.instruction(instruction);
                self.line(format!("  {}{text}", assignment.unwrap_or_default()));
            }
            self.line(format!("  {}", self.terminator(&block.terminator)));
        }
        self.line("}".into());
    }

    fn instruction(&mut self, Instruction { result, action, operands, flags }: &Instruction) -> String {
        let flags = flags.borrow();
        let ty = || &result.as_ref().expect("the action has a result").ty;
        let list = joined(operands.iter().map(|operand| self.typed(operand)));
        let access = |opcode: &str, middle: String, Access { align, is_volatile, ordering }: &Access| {
            let atomic = if ordering.is_some() && ["load", "store"].contains(&opcode) { " atomic" } else { "" };
            let ordering = ordering.as_ref().map(|ordering| format!(" {ordering}")).unwrap_or_default();
            format!(
                "{opcode}{atomic}{} {middle}{list}{ordering}, align {align}",
                if *is_volatile { " volatile" } else { "" }
            )
        };
        match action {
            Action::Compute(name) if flags.contains(&IN_RANGE) => {
                self.operation(plain_conversion(name), &[], operands, ty())
            }
            Action::Compute(name) | Action::Warp(name) => self.operation(name, &flags, operands, ty()),
            Action::ThreadIndex => self.operation("llvm.nvvm.read.ptx.sreg.tid.x", &[], &[], ty()),
            Action::Offset(element) => {
                format!("{} {element}, {list}", [&["getelementptr"], &flags[..]].concat().join(" "))
            }
            Action::Allocate(allocated) => format!("alloca {allocated}, align 16"),
            Action::Load(how) => access("load", format!("{}, ", ty()), how),
            Action::Store(how) => access("store", String::new(), how),
            Action::Update(operation, how) => access("atomicrmw", format!("{operation} "), how),
            Action::CompareExchange(how) => access("cmpxchg", String::new(), how),
            Action::Fill(name, align) => self.fill(name, *align, operands),
            Action::Mark(marker) => {
                let (word, pointer) = (if *marker == Marker::Start { "start" } else { "end" }, operands[1].ty());
                let callee = format!("void @llvm.lifetime.{word}.{}", pointer.mangled());
                self.text.declarations.insert(format!("declare {callee}(i64, {pointer})"));
                format!("call {callee}({list})")
            }
            Action::Call(signature) => {
                let arguments = signature
                    .parameters
                    .iter()
                    .zip(&operands[1..])
                    .map(|(formal, actual)| parameter(formal, self.name(actual)));
                format!("call {} {}({})", result_type(signature), self.name(&operands[0]), joined(arguments))
            }
            Action::Barrier => {
                self.text.declarations.insert("declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)".into());
                "call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)".into()
            }
        }
    }

    fn operation(&mut self, name: &str, flags: &[&str], operands: &[Operand], result: &Type) -> String {
        let operands: Vec<_> = operands.iter().map(|operand| (operand.ty(), self.name(operand))).collect();
        let spelling = spell(name, flags, &operands, result);
        self.text.declarations.extend(spelling.declaration);
        spelling.instruction
    }

    fn fill(&mut self, name: &str, align: u32, operands: &[Operand]) -> String {
        let [to, from, length] = [0, 1, 2].map(|index| operands[index].ty());
        let (source_suffix, source) = match name {
            "memset" => (String::new(), self.typed(&operands[1])),
            _ => (format!(".{}", from.mangled()), format!("{from} align {align} {}", self.name(&operands[1]))),
        };
        let callee = format!("void @llvm.{name}.{}{source_suffix}.{length}", to.mangled());
        self.text.declarations.insert(format!("declare {callee}({to}, {from}, {length}, i1)"));
        format!(
            "call {callee}({to} align {align} {}, {source}, {}, i1 false)",
            self.name(&operands[0]),
            self.typed(&operands[2])
        )
    }

    fn terminator(&self, terminator: &Terminator) -> String {
        match terminator {
            Terminator::Unreachable => "unreachable".into(),
            Terminator::Return(value) => {
                format!("ret {}", value.as_ref().map_or("void".into(), |value| self.typed(value)))
            }
            Terminator::Jump(edge) => format!("br label %b{}", edge.block),
            Terminator::Branch(condition, [taken, other]) => {
                format!("br {}, label %b{}, label %b{}", self.typed(condition), taken.block, other.block)
            }
            Terminator::Switch { value, cases, default } => {
                let cases: String =
                    cases.iter().map(|(case, edge)| format!("{} {case}, label %b{} ", case.ty, edge.block)).collect();
                format!("switch {}, label %b{} [ {cases}]", self.typed(value), default.block)
            }
        }
    }
}
