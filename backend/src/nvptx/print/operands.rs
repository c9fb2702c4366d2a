//! Fills in templates: registers, constants, addresses and qualifiers.

use std::io::Write;

use tdgen_rules::template::{self, Blank, Piece};
use tdgen_rules::{Action, Origin, RuleId, Traits, Type};

use super::body::Printer;
use super::registers::Register;
use super::{write_number, write_offset, write_start};
use crate::ir::{Symbol, Value, sign_extend};
use crate::nvptx::abi;
use crate::nvptx::select::{address, unaliased};
use crate::target::{Literal, Target, op};

fn literal_for(target: &Target, ty: Type) -> Option<&'static Literal> {
    let class = target.class(ty);
    target.literals.iter().find(|literal| target.contains(literal.types, class))
}

/// Empty for an alias.
#[inline]
fn template_of(target: &Target, rule: RuleId) -> &'static [u8] {
    if let Action::Instruction(template) = target.rules[rule.index()].action { target.bytes(template) } else { &[] }
}

pub fn write_constant(target: &Target, out: &mut Vec<u8>, ty: Type, bits: u64) {
    match literal_for(target, ty).map_or("", |literal| literal.prefix) {
        "" => write_number(out, sign_extend(bits, ty.bits())),
        prefix => _ = write!(out, "{prefix}{bits:00$X}", ty.bits().min(64) as usize / 4),
    }
}

impl Printer<'_, '_> {
    #[inline]
    fn register(&mut self, value: Value) -> Register {
        let value = self.coalescing.leader(value);
        self.registers.of(self.function.target, value, self.function[value].ty)
    }

    #[inline]
    fn write_register(&mut self, value: Value) {
        let register = self.register(value);
        self.registers.write(register, self.out);
    }

    /// `text` is a part of the tables' text.
    #[inline]
    fn write_text(&mut self, text: &[u8]) {
        write_start(
            self.out,
            &self.context.target.text[text.as_ptr().addr() - self.context.target.text.as_ptr().addr()..],
            text.len(),
        );
    }

    /// Writes a value as it is: a register, a constant or a name.
    pub(super) fn operand(&mut self, value: Value) {
        let inst = &self.function[value];
        match inst.op {
            op::CONSTANT => write_constant(self.function.target, self.out, inst.ty, inst.data),
            op::UNDEFINED => write_constant(self.function.target, self.out, inst.ty, 0),
            op::PARAMETER => abi::write_parameter_name(self.out, self.context.name(), inst.data as usize),
            op::TEXT => self.out.extend_from_slice(self.function.text(inst.data)),
            op::SYMBOL => {
                let symbol = Symbol(inst.data as u32);
                self.required.symbols.push(symbol);
                self.out.extend_from_slice(self.context.names.of(symbol));
            }
            op::STACK_SLOT | op::BLOCK_LABEL => {
                if inst.op == op::STACK_SLOT {
                    self.used_slots[inst.data as usize] = true;
                }
                self.out.extend_from_slice(if inst.op == op::STACK_SLOT { &self.slot_prefix } else { b"$L__BB" });
                write_number(self.out, inst.data);
            }
            _ => self.write_register(value),
        }
    }

    /// Writes a value in a register, unless it is a constant and `takes_constants`.
    #[inline]
    pub(super) fn source(&mut self, value: Value, takes_constants: bool) {
        let original = self.function[value].ty;
        let (value, inst) = (unaliased(self.function, value), &self.function[unaliased(self.function, value)]);
        let is_direct = match inst.op {
            op::CONSTANT | op::UNDEFINED => {
                takes_constants
                    && inst.ty == original
                    && literal_for(self.function.target, inst.ty).is_some_and(|literal| literal.inline)
            }
            op::SYMBOL | op::TEXT | op::PARAMETER | op::STACK_SLOT => inst.ty == Type::LABEL,
            op::BLOCK_LABEL => true,
            _ => return self.write_register(value),
        };
        if is_direct {
            return self.operand(value);
        }
        let register = self.registers.add(self.function.target, inst.ty);
        std::mem::swap(self.out, &mut self.moves);
        self.copy(register, value);
        std::mem::swap(self.out, &mut self.moves);
        self.registers.write(register, self.out);
    }

    pub(super) fn memory_operand(&mut self, pointer: Value) {
        let (base, offset) = address(self.function, pointer);
        // A name is an address only in its own space.
        let is_named = matches!(self.function[base].op, op::SYMBOL | op::TEXT | op::PARAMETER | op::STACK_SLOT)
            && (self.function[base].ty == self.function[pointer].ty || self.function[pointer].op == op::HANDLE_OF)
            && self.function.symbol(base).is_none_or(|symbol| self.context.module[symbol].variable().is_some());
        if is_named {
            self.operand(base)
        } else {
            self.source(base, false)
        }
        write_offset(self.out, offset);
    }

    /// Writes nothing if the two have the same register.
    pub(super) fn move_into(&mut self, target: Value, source: Value) {
        if self.coalescing.leader(target) != self.coalescing.leader(source) {
            let target = self.register(target);
            self.copy(target, source);
        }
    }

    fn copy(&mut self, target: Register, source: Value) {
        let (rule, start) = (self.rule_for(op::COPY, self.function[source].ty), self.out.len());
        for piece in template::pieces(template_of(self.function.target, rule)) {
            match piece {
                Piece::Text(text) => self.write_text(text),
                Piece::Blank(Blank::Result, _) => self.registers.write(target, self.out),
                Piece::Blank(..) => self.operand(source),
            }
        }
        self.annotate(rule, start);
    }

    /// An instruction's results are consecutive values.
    pub(super) fn template(&mut self, rule: RuleId, traits: Traits, operands: &[Value], first_result: Value) {
        let start = self.out.len();
        for piece in template::pieces(template_of(self.function.target, rule)) {
            let (blank, index) = match piece {
                Piece::Blank(blank, index) => (blank, index as usize),
                Piece::Text(text) => {
                    self.write_text(text);
                    continue;
                }
            };
            match blank {
                Blank::Operand | Blank::Register => self.source(operands[index], blank == Blank::Operand),
                Blank::Address => self.memory_operand(operands[index]),
                Blank::Result => self.write_register(Value(first_result.0 + index as u32)),
                Blank::Space => {
                    let space = self.context.target.space(self.function[operands[index]].ty.space());
                    self.out.extend_from_slice(space.map_or("", |space| space.suffix).as_bytes());
                }
                Blank::Qualifier => {
                    let text = self.qualifier(index, self.context.target.with_defaults(traits));
                    self.out.extend_from_slice(text);
                }
            }
        }
        self.annotate(rule, start);
        self.put_moves_at(start);
    }

    /// If asked to, names the rule at the end of each line from `start` on.
    #[inline]
    fn annotate(&mut self, rule: RuleId, start: usize) {
        #[cold]
        fn add_origin(target: &Target, out: &mut Vec<u8>, rule: RuleId, start: usize) {
            let Origin(file, number) = target.origins[target.rules[rule.index()].origin as usize];
            for line in out.split_off(start).split_inclusive(|&byte| byte == b'\n') {
                out.extend_from_slice(line.trim_ascii_end());
                _ = writeln!(out, " \t// {}:{number}", target.bytes(file).escape_ascii());
            }
        }
        if self.context.options.annotate {
            add_origin(self.function.target, self.out, rule, start);
        }
    }

    /// A case raises the version if it can, as another function may go on to raise it.
    #[inline]
    fn qualifier(&mut self, index: usize, traits: Traits) -> &'static [u8] {
        for case in &self.context.target.cases[self.context.target.qualifiers[index].range()] {
            if self.context.target.tests[case.0.index()].passes(traits)
                && let Some(((), version)) = self.context.subtarget.lowest_that(|on| on.has(case.1).then_some(()))
            {
                self.required.version = self.required.version.max(version);
                return self.context.target.bytes(case.2);
            }
        }
        &[]
    }

    #[inline]
    pub(super) fn put_moves_at(&mut self, start: usize) {
        if !self.moves.is_empty() {
            self.out.splice(start..start, self.moves.drain(..));
        }
    }
}
