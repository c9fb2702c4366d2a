//! Picks the instructions to print: each one that is needed, fused with its operands where a pattern allows.

use tdgen_rules::template::{self, Blank, Piece};
use tdgen_rules::{Action, Role, RuleId};

use crate::ir::{Function, Inst, Value};
use crate::optimize::is_observable;
use crate::rewrite::matcher::{Matcher, Names, query_of};
use crate::target::{CONVENTIONS, Subtarget, TABLES, op};
use crate::unit::Needs;

#[derive(Default)]
pub struct Selection {
    is_needed: Vec<bool>,
    pending: Vec<Value>,
}

/// The value whose register or name stands for this one.
#[inline]
pub fn unaliased(function: &Function, mut value: Value) -> Value {
    while function[value].rule == Inst::ALIAS {
        value = function.operands(value)[0];
    }
    value
}

/// A memory operand, as a base and the offset that fits in it.
#[inline]
pub fn address(function: &Function, pointer: Value) -> (Value, i64) {
    if function[pointer].op == op::HANDLE_OF {
        return (function.operands(pointer)[0], 0);
    }
    let pointer = unaliased(function, pointer);
    let (base, offset) = function.base_and_offset(pointer);
    let fits = crate::ir::sign_extend(offset as u64, CONVENTIONS.address_offset_bits) == offset;
    if fits { (unaliased(function, base), offset) } else { (pointer, 0) }
}

impl Selection {
    #[inline]
    pub fn is_needed(&self, value: Value) -> bool {
        self.is_needed[value.index()]
    }

    #[inline]
    fn need(&mut self, function: &Function, value: Value) {
        let value = unaliased(function, value);
        if !std::mem::replace(&mut self.is_needed[value.index()], true) {
            self.pending.push(value);
        }
    }

    /// Afterwards, the operands of a fused instruction are the names of its pattern.
    pub fn select(&mut self, function: &mut Function, subtarget: Subtarget, uses: &[u32], needs: &mut Needs) {
        self.is_needed.clear();
        self.is_needed.resize(function.value_count(), false);
        function
            .instructions()
            .filter(|&value| is_observable(function, value))
            .for_each(|value| self.need(function, value));
        let (mut fused, mut names) = (Vec::<(Value, RuleId, Names)>::new(), Names::new());
        while let Some(value) = self.pending.pop() {
            let (inst, operation, mut operands) =
                (&function[value], TABLES.operation(function[value].op), function.operands(value));
            if operation.role == Role::Structural {
                operands.iter().for_each(|&operand| self.need(function, operand));
                continue;
            }
            let mut rule = inst.rule;
            if !operation.fusions.is_empty() {
                let matcher = Matcher { function, subtarget: &subtarget, uses };
                if let Some(fusion) = matcher.first(
                    operation.fusions.range(),
                    inst.op,
                    operands,
                    || query_of(function, value),
                    &mut names,
                ) {
                    needs.note_rule(fusion);
                    fused.push((value, fusion, names.clone()));
                    (rule, operands) = (fusion, &names);
                }
            }
            if !operands
                .iter()
                .any(|&operand| matches!(function[unaliased(function, operand)].op, op::PTRADD | op::HANDLE_OF))
            {
                operands.iter().for_each(|&operand| self.need(function, operand));
                continue;
            }
            let Action::Instruction(text) = TABLES.rules[rule.index()].action else { continue };
            for piece in template::pieces(TABLES.bytes(text)) {
                match piece {
                    Piece::Blank(Blank::Address, index) => {
                        self.need(function, address(function, operands[index as usize]).0)
                    }
                    Piece::Blank(Blank::Operand | Blank::Register, index) => {
                        self.need(function, operands[index as usize])
                    }
                    _ => {}
                }
            }
        }
        for (value, rule, names) in fused {
            function.set_operands(value, &names);
            function[value].rule = rule;
        }
    }
}
