//! A function's registers and blocks.

use std::io::Write;

use tdgen_rules::{Op, Query, RuleId, Traits, Type};

use super::lines::Lines;
use super::registers::Registers;
use super::{headers, write_number};
use crate::ir::{Block, Cfg, Function, Value};
use crate::legalize::Requirements;
use crate::nvptx::print::PrintContext;
use crate::nvptx::{Coalescing, Selection};
use crate::support::diagnostic::Result;
use crate::target::op;

#[derive(Default)]
pub struct Scratch {
    text: Vec<u8>,
    registers: Registers,
    lines: Lines,
}

/// A function that is ready to print.
#[derive(Clone, Copy)]
pub struct Lowered<'l> {
    pub function: &'l Function,
    pub cfg: &'l Cfg,
    pub selection: &'l Selection,
    pub coalescing: &'l Coalescing,
}

pub(super) struct Printer<'p, 'a> {
    pub context: PrintContext<'p, 'a>,
    pub function: &'p Function,
    pub coalescing: &'p Coalescing,
    pub required: &'p mut Requirements,
    pub out: &'p mut Vec<u8>,
    pub registers: &'p mut Registers,
    /// The moves that the instruction being written needs before it.
    pub moves: Vec<u8>,
    pub used_slots: Vec<bool>,
}

pub fn print_function(
    context: PrintContext,
    Lowered { function, cfg, selection, coalescing }: Lowered,
    scratch: &mut Scratch,
    required: &mut Requirements,
) -> Result<Vec<u8>> {
    scratch.text.clear();
    scratch.registers.reset(context.target, function.value_count());
    let (out, registers, used_slots) = (&mut scratch.text, &mut scratch.registers, vec![false; function.slots.len()]);
    let mut printer =
        Printer { context, function, coalescing, required, out, registers, moves: Vec::new(), used_slots };
    printer.blocks(cfg, selection, &mut scratch.lines)?;
    let used_slots = printer.used_slots;

    let mut out = Vec::with_capacity(scratch.text.len() + 512);
    headers::write_header(context, headers::linkage(context.module, context.exported_as), true, required, &mut out)?;
    out.extend(b"{\n");
    let mut slots: Vec<_> = function.slots.iter().enumerate().filter(|&(index, _)| used_slots[index]).collect();
    // This order needs the least padding.
    slots.sort_by_key(|(_, slot)| std::cmp::Reverse(slot.alignment));
    for (index, slot) in slots {
        _ = writeln!(out, "\t.local .align {} .b8 \t%stack{index}[{}];", slot.alignment, slot.size.max(1));
    }
    scratch.registers.declare(context.target, &mut out);
    out.push(b'\n');
    out.extend_from_slice(&scratch.text);
    out.extend(b"}\n");
    Ok(out)
}

impl Printer<'_, '_> {
    fn blocks(&mut self, cfg: &Cfg, selection: &Selection, lines: &mut Lines) -> Result<()> {
        let function = self.function;
        lines.start_function(function);
        for (index, &block) in function.layout.iter().enumerate() {
            let falls_through = |from: Block| {
                from == function.layout[index - 1] && function[function.terminator(from)].op != op::SWITCH
            };
            if index == 0 || matches!(*cfg.predecessors(block), [from] if falls_through(from)) {
                self.out.extend(b"// %bb.");
                write_number(self.out, block.0);
            } else {
                self.operand(function.label(block));
            }
            self.out.extend(b":\n");
            let forbids_unrolling = |&from: &Block| {
                function[function.terminator(from)].data == Function::NO_UNROLLING && cfg.dominates(block, from)
            };
            if cfg.predecessors(block).iter().any(forbids_unrolling) {
                self.out.extend(b"\t.pragma \"nounroll\";\n");
            }
            let (&terminator, body) = function.body(block).split_last().expect("a block has a terminator");
            for &value in body.iter().filter(|&&value| selection.is_needed(value)) {
                if function[value].op != op::PHI {
                    lines.locate(self, value)?;
                    self.instruction(value)?;
                } else {
                    self.move_into(value, Coalescing::carrier(function, value));
                }
            }
            lines.locate(self, terminator)?;
            for edge in self.coalescing.moves_from(block) {
                self.move_into(edge.carrier, edge.source);
            }
            self.terminator(terminator, function.layout.get(index + 1).copied());
        }
        Ok(())
    }

    #[inline]
    fn instruction(&mut self, value: Value) -> Result<()> {
        let inst = &self.function[value];
        match inst.op {
            op::INLINE_ASM => return self.assembly(value),
            op::COPY if matches!(self.function[self.function.operands(value)[0]].op, op::SYMBOL | op::STACK_SLOT) => {
                self.move_into(value, self.function.operands(value)[0]);
            }
            op::DIRECTIVE => {
                self.out.extend_from_slice(self.function.text(inst.data));
                self.out.push(b'\n');
            }
            _ => {
                let first_result = Value(value.0 + u32::from(inst.ty == Type::TUPLE));
                self.template(inst.rule, inst.traits(), self.function.operands(value), first_result);
            }
        }
        Ok(())
    }

    fn terminator(&mut self, terminator: Value, next: Option<Block>) {
        let next = next.map(|block| self.function.label(block));
        match (self.function[terminator].op, self.function.operands(terminator)) {
            (op::BR, &[target]) if Some(target) == next => {}
            (op::BR, &[target]) => self.control(op::JUMP, &[target]),
            (op::BR_IF, &[condition, then, otherwise]) if Some(then) == next => {
                self.control(op::JUMP_UNLESS, &[condition, otherwise])
            }
            (op::BR_IF, &[condition, then, otherwise]) => {
                self.control(op::JUMP_IF, &[condition, then]);
                if Some(otherwise) != next {
                    self.control(op::JUMP, &[otherwise]);
                }
            }
            (op::SWITCH, &[index, ref labels @ .., name]) => self.table(index, labels, name),
            (op::RET, _) => self.control(op::RETURN, &[]),
            // ptxas must not think that control falls through to a barrier.
            _ => self.control(op::END_THREAD, &[]),
        }
    }

    fn table(&mut self, index: Value, labels: &[Value], name: Value) {
        self.operand(name);
        self.out.extend(b": .branchtargets");
        for (place, &label) in labels.iter().enumerate() {
            self.out.extend(if place == 0 { &b"\n\t\t"[..] } else { b",\n\t\t" });
            self.operand(label);
        }
        self.out.extend(b";\n");
        let rule = self.context.subtarget.jump_table().expect("tables are made only where there is an instruction");
        self.required.rules.note(rule);
        self.template(rule, Traits::NONE, &[index, name], Value(0));
    }

    fn control(&mut self, op: Op, operands: &[Value]) {
        let rule = self.rule_for(op, Type::VOID);
        self.template(rule, Traits::NONE, operands, Value(0));
    }

    /// The instruction for an operation that the printer builds itself.
    pub(super) fn rule_for(&mut self, op: Op, ty: Type) -> RuleId {
        let rule = self.context.subtarget.instruction(Query { op, types: [ty, Type::VOID], traits: Traits::NONE });
        rule.inspect(|&rule| self.required.rules.note(rule)).expect("the generator proves that there is an instruction")
    }
}
