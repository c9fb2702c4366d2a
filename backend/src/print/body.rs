//! A function's registers and blocks. Phis become moves at the ends of their predecessors.

use std::io::Write;

use tdgen_rules::{Action, Op, Query, Traits, Type};

use super::lines::Lines;
use super::operands::Register;
use super::{headers, write_number};
use crate::diagnostic::Result;
use crate::ir::{Block, Cfg, Function, Symbol, Value};
use crate::select::{Selection, unaliased};
use crate::target::{RegisterClass, TABLES, op};
use crate::unit::{Needs, Unit};

#[derive(Default)]
pub struct Scratch {
    text: Vec<u8>,
    registers: Vec<Register>,
    lines: Lines,
}

pub(super) struct Printer<'p, 'a> {
    pub unit: Unit<'p, 'a>,
    pub function: &'p Function,
    pub needs: &'p mut Needs,
    pub out: &'p mut Vec<u8>,
    /// Registers are numbered as they first appear.
    pub registers: &'p mut [Register],
    pub counts: [u32; RegisterClass::ALL.len()],
    /// The moves that the instruction being written needs before it.
    pub moves: Vec<u8>,
    pub used_slots: Vec<bool>,
}

pub fn print_function(
    unit: Unit,
    exported_as: Symbol,
    function: &Function,
    cfg: &Cfg,
    selection: &Selection,
    scratch: &mut Scratch,
    needs: &mut Needs,
) -> Result<Vec<u8>> {
    scratch.text.clear();
    scratch.registers.clear();
    scratch.registers.resize(function.value_count(), Register::NONE);
    let (out, registers, used_slots) =
        (&mut scratch.text, &mut scratch.registers[..], vec![false; function.slots.len()]);
    let mut printer =
        Printer { unit, function, needs, out, registers, counts: Default::default(), moves: Vec::new(), used_slots };
    printer.blocks(cfg, selection, &mut scratch.lines)?;
    let Printer { counts, used_slots, .. } = printer;

    let mut out = Vec::with_capacity(scratch.text.len() + 512);
    headers::write_header(unit, headers::linkage(unit.module, exported_as), true, needs, &mut out)?;
    out.extend(b"{\n");
    for (index, slot) in function.slots.iter().enumerate().filter(|&(index, _)| used_slots[index]) {
        _ = writeln!(out, "\t.local .align {} .b8 \t%stack{index}[{}];", slot.alignment, slot.size.max(1));
    }
    for (class, count) in RegisterClass::ALL.iter().zip(counts).filter(|&(_, count)| count > 0) {
        _ = writeln!(out, "\t.reg {} \t{}<{}>;", class.declaration, class.prefix, count + 1);
    }
    out.push(b'\n');
    out.extend_from_slice(&scratch.text);
    out.extend(b"}\n");
    Ok(out)
}

impl Printer<'_, '_> {
    fn blocks(&mut self, cfg: &Cfg, selection: &Selection, lines: &mut Lines) -> Result<()> {
        let function = self.function;
        let (mut copies, mut staged) = (Vec::new(), rustc_hash::FxHashMap::default());
        for &block in &function.layout {
            // A loop may still need a phi's old value after its new one is known, so that waits in another register.
            let is_loop = || cfg.predecessors(block).iter().any(|&from| cfg.dominates(block, from));
            let phis = function.phis(block);
            let is_staged = !phis.is_empty() && is_loop();
            for &phi in phis.iter().filter(|&&phi| selection.is_needed(phi)) {
                if is_staged {
                    staged.insert(phi, self.new_register(function[phi].ty));
                }
                let incoming = function.incoming(phi).map(|(value, from)| (from, phi, unaliased(function, value)));
                copies.extend(incoming.filter(|&(.., value)| function[value].op != op::UNDEFINED));
            }
        }
        copies.sort_unstable();
        copies.dedup();
        lines.start_function();
        for (index, &block) in function.layout.iter().enumerate() {
            if cfg.predecessors(block).iter().all(|&from| from == function.layout[index.max(1) - 1])
                && cfg.predecessors(block).len() < 2
            {
                self.out.extend(b"// %bb.");
                write_number(self.out, block.0);
            } else {
                self.operand(function.label(block));
            }
            self.out.extend(b":\n");
            let (&terminator, body) = function.body(block).split_last().expect("a block has a terminator");
            for &value in body.iter().filter(|&&value| selection.is_needed(value)) {
                if function[value].op != op::PHI {
                    lines.locate(self, value)?;
                    self.instruction(value)?;
                } else if let Some(&waiting) = staged.get(&value) {
                    let target = self.register(value);
                    self.copy_register(function[value].ty, target, waiting);
                }
            }
            lines.locate(self, terminator)?;
            for &(_, phi, value) in
                copies[copies.partition_point(|copy| copy.0 < block)..].iter().take_while(|copy| copy.0 == block)
            {
                let target = staged.get(&phi).copied().unwrap_or_else(|| self.register(phi));
                self.copy(target, value);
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
            op::DIRECTIVE => {
                self.out.extend_from_slice(self.function.text(inst.data));
                self.out.push(b'\n');
            }
            _ => {
                let Action::Instruction(template) = TABLES.rules[inst.rule.index()].action else { return Ok(()) };
                let first_result = Value(value.0 + u32::from(inst.ty == Type::TUPLE));
                self.template(template, inst.traits(), self.function.operands(value), first_result);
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
            (op::RET, _) => self.control(op::RETURN, &[]),
            // ptxas must not think that control falls through to a barrier.
            _ => self.control(op::END_THREAD, &[]),
        }
    }

    fn control(&mut self, op: Op, operands: &[Value]) {
        let template = self.template_for(op, Type::VOID);
        self.template(template, Traits::NONE, operands, Value(0));
    }

    /// The template of an operation that the printer builds itself.
    pub(super) fn template_for(&mut self, op: Op, ty: Type) -> tdgen_rules::Span {
        let rule = TABLES.lowering(Query { op, types: [ty, Type::VOID], traits: Traits::NONE }, |features| {
            self.unit.subtarget.has(features)
        });
        match rule.inspect(|&rule| self.needs.note_rule(rule)).map(|rule| TABLES.rules[rule.index()].action) {
            Some(Action::Instruction(template)) => template,
            _ => unreachable!("the generator requires an instruction for `{}`", TABLES.name(op)),
        }
    }
}
