//! Copies a callee's body into its caller.

use smallvec::SmallVec;
use tdgen_rules::Type;

use crate::ir::{Block, Function, Location, Value};
use crate::target::op;

pub struct Copier<'c> {
    pub callee: &'c Function,
    pub caller: &'c mut Function,
    pub arguments: &'c [Value],
    /// What stands for each of the callee's stack variables.
    pub slots: &'c [Value],
    /// Where the returns lead.
    pub exit: Block,
}

impl Copier<'_> {
    /// Gives the new blocks in order, and the operands of a phi for the result.
    pub fn copy(mut self) -> (Vec<Block>, Vec<Value>) {
        let (callee, call_line) = (self.callee, self.caller.debug);
        let (mut copies, mut made, mut returned) = (vec![None; callee.value_count()], Vec::new(), Vec::new());
        // What has no line of its own is on that of the call.
        let first_location = self.caller.locations.len() as u32;
        let relocate = |debug: u32| if debug == 0 { call_line } else { first_location + debug };
        let locations = callee.locations.iter().map(|&old| Location { inlined_at: relocate(old.inlined_at), ..old });
        self.caller.locations.extend(locations);
        let blocks: Vec<Block> = callee.layout.iter().map(|_| self.caller.add_block()).collect();
        for (&old, &block) in callee.layout.iter().zip(&blocks) {
            copies[callee.label(old).index()] = Some(self.caller.label(block));
            self.caller.open(block);
            for &value in callee.body(old) {
                let inst = &callee[value];
                self.caller.position = inst.position;
                self.caller.debug = relocate(inst.debug);
                match inst.op {
                    op::ARGUMENT => copies[value.index()] = Some(self.arguments[inst.data as usize]),
                    op::RET => {
                        returned.extend(callee.operands(value).iter().flat_map(|&result| [result, callee.label(old)]));
                        self.caller.append(op::BR, Type::VOID, &[self.caller.label(self.exit)], 0);
                    }
                    _ => made.push(self.instruction(value, &mut copies)),
                }
            }
            self.caller.close(block);
        }
        // Operands may be defined further on, so they are still the callee's.
        for value in made {
            for index in 0..self.caller.operands(value).len() {
                self.caller.operands_mut(value)[index] = self.operand(self.caller.operands(value)[index], &mut copies);
            }
        }
        returned.iter_mut().for_each(|value| *value = self.operand(*value, &mut copies));
        (blocks, returned)
    }

    fn instruction(&mut self, value: Value, copies: &mut [Option<Value>]) -> Value {
        let (callee, inst) = (self.callee, &self.callee[value]);
        let caller = &mut *self.caller;
        let data = match inst.op {
            op::CALL => {
                caller.calls.push(callee.calls[inst.data as usize].clone());
                caller.calls.len() as u64 - 1
            }
            op::INLINE_ASM => {
                let mut assembly = callee.asms[inst.data as usize].clone();
                assembly.template = caller.add_text(|text| text.extend_from_slice(callee.text(assembly.template)));
                caller.asms.push(assembly);
                caller.asms.len() as u64 - 1
            }
            op::SHUFFLE => {
                let start = caller.words.len() as u64;
                caller.words.extend_from_slice(&callee.words[inst.data as usize..][..inst.ty.lanes() as usize]);
                start
            }
            op::REFUSED => caller.add_text(|text| text.extend_from_slice(callee.text(inst.data))),
            _ => inst.data,
        };
        let results: SmallVec<[Type; 8]> = callee.results(value).map(|result| callee[result].ty).collect();
        let copy = caller.create_with_results(inst.op, &results, callee.operands(value), data);
        caller.place(copy);
        callee.results(value).zip(caller.results(copy)).for_each(|(old, new)| copies[old.index()] = Some(new));
        copy
    }

    /// What has no copy yet stands in no block.
    fn operand(&mut self, value: Value, copies: &mut [Option<Value>]) -> Value {
        let inst = &self.callee[value];
        *copies[value.index()].get_or_insert_with(|| match self.callee.limbs(value) {
            Some(limbs) => self.caller.constant(inst.ty, limbs),
            None if inst.op == op::STACK_SLOT => self.slots[inst.data as usize],
            None => self.caller.unique(inst.op, inst.ty, inst.data),
        })
    }
}
