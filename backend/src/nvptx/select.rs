//! Picks the instructions to print: each one that is needed, fused with its operands where a pattern allows.

use tdgen_rules::template::{self, Blank, Piece};
use tdgen_rules::{Action, Role, RuleId, Type};

use crate::analysis::effects::is_observable;
use crate::ir::{Function, Inst, Value, sign_extend};
use crate::legalize::Requirements;
use crate::rules::matcher::{Bindings, Matcher, query_of};
use crate::target::{Subtarget, op};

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
    let fits = sign_extend(offset as u64, function.target.conventions.address_offset_bits) == offset;
    if fits { (unaliased(function, base), offset) } else { (pointer, 0) }
}

/// The template of a jump through a table takes the table's name.
fn name_jump_tables(function: &mut Function) {
    for index in 0..if function.may_have(&[op::SWITCH]) { function.layout.len() } else { 0 } {
        let (block, switch) = (function.layout[index], function.terminator(function.layout[index]));
        if function[switch].op == op::SWITCH {
            let mut operands = function.copy_operands(switch);
            let name = function.add_text(|out| out.extend(format!("$L__table{}", block.0).bytes()));
            operands.push(function.create(op::TEXT, Type::LABEL, &[], name));
            function.set_operands(switch, &operands);
        }
    }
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
    pub fn select(&mut self, function: &mut Function, subtarget: Subtarget, uses: &[u32], required: &mut Requirements) {
        name_jump_tables(function);
        self.is_needed.clear();
        self.is_needed.resize(function.value_count(), false);
        function
            .instructions()
            .filter(|&value| is_observable(function, value))
            .for_each(|value| self.need(function, value));
        let (mut fused, mut names) = (Vec::<(Value, RuleId, Bindings)>::new(), Bindings::new());
        while let Some(value) = self.pending.pop() {
            let (inst, operation, mut operands) =
                (&function[value], function.target.operation(function[value].op), function.operands(value));
            if operation.role == Role::Structural {
                operands.iter().for_each(|&operand| self.need(function, operand));
                continue;
            }
            let mut rule = inst.rule;
            if !operation.fusions.is_empty() {
                let matcher = Matcher { function, subtarget: &subtarget, uses };
                let query = || query_of(function, value);
                if let Some(fusion) = matcher.first(operation.fusion_tree, operands, query, &mut names) {
                    required.rules.note(fusion);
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
            let Action::Instruction(text) = function.target.rules[rule.index()].action else { continue };
            for piece in template::pieces(function.target.bytes(text)) {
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
