//! A function's registers and blocks.

use smallvec::SmallVec;
use tdgen_rules::{Op, Query, RuleId, Traits, Type};

use super::lines::{Lines, write_line};
use super::registers::Registers;
use super::{Compiled, headers, write_number};
use crate::ir::{Block, Cfg, Function, Value};
use crate::legalize::Requirements;
use crate::nvptx::dwarf::{Tracker, write_slot_prefix};
use crate::nvptx::print::PrintContext;
use crate::nvptx::select::unaliased;
use crate::nvptx::{Coalescing, Selection};
use crate::support::diagnostic::Result;
use crate::target::op;

#[derive(Default)]
pub struct Scratch {
    text: Vec<u8>,
    registers: Registers,
    lines: Lines,
    tracker: Tracker,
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
    /// What stands before the index in the name of a stack variable.
    pub slot_prefix: SmallVec<[u8; 24]>,
    /// Only a function that is described has one.
    tracker: Option<&'p mut Tracker>,
}

/// With a `number`, which no other function has, it is described if its debug information asks for that.
pub fn print_function(
    context: PrintContext,
    Lowered { function, cfg, selection, coalescing }: Lowered,
    number: Option<u32>,
    scratch: &mut Scratch,
    required: &mut Requirements,
) -> Result<Compiled> {
    scratch.text.clear();
    scratch.registers.reset(context.target, function.value_count());
    let (out, registers, used_slots) = (&mut scratch.text, &mut scratch.registers, vec![false; function.slots.len()]);
    let (moves, slot_prefix) = (Vec::new(), b"%stack"[..].into());
    let mut printer = Printer {
        context,
        function,
        coalescing,
        required,
        out,
        registers,
        moves,
        used_slots,
        slot_prefix,
        tracker: None,
    };
    if let Some(number) = number {
        printer.start_describing(&mut scratch.tracker, number)?;
    }
    printer.blocks(cfg, selection, &mut scratch.lines)?;
    let Printer { used_slots, slot_prefix, tracker, out, .. } = printer;
    let description = tracker.map(|tracker| tracker.finish(function, out).into());

    let mut out = Vec::with_capacity(scratch.text.len() + 512);
    headers::write_header(context, headers::linkage(context.module, context.exported_as), true, required, &mut out)?;
    out.extend(b"{\n");
    let mut slots: Vec<_> = function.slots.iter().enumerate().filter(|&(index, _)| used_slots[index]).collect();
    // This order needs the least padding.
    slots.sort_by_key(|(_, slot)| std::cmp::Reverse(slot.alignment));
    for (index, slot) in slots {
        out.extend(b"\t.local .align ");
        write_number(&mut out, slot.alignment);
        out.extend(b" .b8 \t");
        out.extend_from_slice(&slot_prefix);
        write_number(&mut out, index);
        out.push(b'[');
        write_number(&mut out, slot.size.max(1));
        out.extend(b"];\n");
    }
    scratch.registers.declare(context.target, &mut out);
    out.push(b'\n');
    out.extend_from_slice(&scratch.text);
    out.extend(b"}\n");
    Ok(Compiled { symbol: context.exported_as, text: out, description })
}

fn first_printed(function: &Function, selection: &Selection, block: Block) -> Value {
    let is_printed = |&value: &Value| selection.is_needed(value) && function[value].op != op::DEBUG_RECORD;
    function.body(block).iter().copied().find(is_printed).unwrap_or(function.terminator(block))
}

impl<'p> Printer<'p, '_> {
    fn start_describing(&mut self, tracker: &'p mut Tracker, number: u32) -> Result<()> {
        let Some(line) = tracker.start_function(*self.context, self.function, number)? else { return Ok(()) };
        write_line(self.out, line);
        tracker.mark_start(self.out);
        let mut prefix = Vec::new();
        write_slot_prefix(&mut prefix, number);
        (self.slot_prefix, self.tracker) = (prefix[..].into(), Some(tracker));
        Ok(())
    }

    /// Returns whether a function that is described has come to another line or column.
    #[inline]
    fn locate(&mut self, lines: &mut Lines, value: Value) -> Result<bool> {
        let Some(tracker) = &mut self.tracker else { return lines.locate(self, value).map(|()| false) };
        let line = tracker.locate(*self.context, self.function, value, self.out)?;
        Ok(line.inspect(|&line| write_line(self.out, line)).is_some())
    }

    /// A debugger would put the breakpoint for that line on such a branch, and miss the other ways into the next block.
    #[inline]
    fn falls_into_its_line(&mut self, branch: Value, selection: &Selection, next: Option<Block>) -> Result<bool> {
        let (Some(tracker), Some(next), function) = (&mut self.tracker, next, self.function) else { return Ok(false) };
        Ok(function.operands(branch) == [function.label(next)]
            && tracker.share_line(*self.context, function, [branch, first_printed(function, selection, next)])?)
    }

    fn debug_record(&mut self, record: Value) -> Result<()> {
        let Printer { tracker: Some(tracker), function, registers, .. } = self else { return Ok(()) };
        let register = |pointer| {
            let pointer = unaliased(function, pointer);
            let is_held = !function.is_name(pointer) && !matches!(function[pointer].op, op::CONSTANT | op::UNDEFINED);
            let register = is_held.then(|| registers.of(function.target, pointer, function[pointer].ty))?;
            registers.name_as_number(register)
        };
        let name = tracker.record(*self.context, function, record, self.out, register)?;
        match name.map(|name| (function[name], function.symbol(name))) {
            Some((slot, _)) if slot.op == op::STACK_SLOT => self.used_slots[slot.data as usize] = true,
            Some((_, Some(symbol))) => self.required.symbols.push(symbol),
            _ => {}
        }
        Ok(())
    }

    fn blocks(&mut self, cfg: &Cfg, selection: &Selection, lines: &mut Lines) -> Result<()> {
        let function = self.function;
        lines.start_function(function);
        for (index, &block) in function.layout.iter().enumerate() {
            let falls_through = |from: Block| {
                from == function.layout[index - 1] && function[function.terminator(from)].op != op::SWITCH
            };
            if index == 0 || self.tracker.is_none() && matches!(*cfg.predecessors(block), [from] if falls_through(from))
            {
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
            if let Some(tracker) = &mut self.tracker {
                let line = tracker.start_block(function, first_printed(function, selection, block), self.out);
                line.into_iter().for_each(|line| write_line(self.out, line));
            }
            for &value in body.iter().filter(|&&value| selection.is_needed(value)) {
                match function[value].op {
                    op::PHI => self.move_into(value, Coalescing::carrier(function, value)),
                    op::DEBUG_RECORD => self.debug_record(value)?,
                    _ => {
                        self.locate(lines, value)?;
                        self.instruction(value)?;
                    }
                }
            }
            // A debugger can stop at a line such as `break;` only if it has an instruction, so that does not fall through.
            let next = function.layout.get(index + 1).copied();
            let has_own_line =
                !self.falls_into_its_line(terminator, selection, next)? && self.locate(lines, terminator)?;
            for edge in self.coalescing.moves_from(block) {
                self.move_into(edge.carrier, edge.source);
            }
            self.terminator(terminator, next, has_own_line);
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

    fn terminator(&mut self, terminator: Value, next: Option<Block>, has_own_line: bool) {
        let next = next.map(|block| self.function.label(block));
        match (self.function[terminator].op, self.function.operands(terminator)) {
            (op::BR, &[target]) if Some(target) == next && !has_own_line => {}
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
