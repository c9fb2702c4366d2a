//! Debug records, and the intrinsics that came before them.
//!
//! A variable that a front end describes by its values gets a home on the stack, and each record stores to that. A
//! debugger then finds the last value that was assigned, whichever way control came and whatever became of the
//! registers. So all that is left of any record is the address of a variable.

use gimli::constants as dw;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use tdgen_rules::{Traits, Type};

use super::BodyBuilder;
use crate::ir::debug::{DebugExpression, DebugRecord, Fragment, Offsets, Step};
use crate::ir::{Block, Cfg, Definitions, Location, NodeRef, StackSlot, Value};
use crate::read;
use crate::support::diagnostic::{Position, Result};
use crate::target::op;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RecordKind {
    /// The operand is the variable's address.
    Declare,
    Value,
    /// A value, which a store may also have put in the variable's own memory.
    Assign,
    Label,
}

impl RecordKind {
    /// By what follows `#dbg_` or `llvm.dbg.`.
    pub fn named(name: &[u8]) -> Option<RecordKind> {
        match name {
            b"declare" | b"addr" => Some(RecordKind::Declare),
            b"value" | b"declare_value" => Some(RecordKind::Value),
            b"assign" => Some(RecordKind::Assign),
            b"label" => Some(RecordKind::Label),
            _ => None,
        }
    }

    #[inline]
    pub fn of_intrinsic(name: &[u8]) -> Option<RecordKind> {
        RecordKind::named(name.strip_prefix(b"llvm.dbg.")?)
    }
}

/// A record as it was read.
pub struct VariableRecord {
    pub kind: RecordKind,
    pub operands: SmallVec<[Value; 2]>,
    pub subject: NodeRef,
    /// A label has none.
    pub expression: Option<NodeRef>,
    /// An intrinsic gets it afterwards, as any call does.
    pub location: Option<NodeRef>,
    pub assignment: Option<Assignment>,
}

/// Where an assignment stores its value, if some instruction still has its `!DIAssignID`.
pub struct Assignment {
    pub id: NodeRef,
    pub address: SmallVec<[Value; 2]>,
    pub expression: NodeRef,
}

/// An instruction's block, and how many come before it there.
pub type Place = (Block, u32);

/// Records wait for the end of the body, as their operands need not be defined yet, or at all where they stand.
pub(super) struct Waiting {
    record: VariableRecord,
    place: Place,
    position: Position,
}

/// The stack variable of each fragment of each variable, in each call that a front end inlined it at.
type Homes = FxHashMap<(NodeRef, Option<NodeRef>, Fragment), Value>;

impl BodyBuilder<'_, '_> {
    /// Of the next instruction.
    #[inline]
    pub fn next_place(&self) -> Place {
        self.block.map_or(Place::default(), |block| (block, self.function.filled(block) as u32))
    }

    /// Records must come in the order of their places.
    pub fn record(&mut self, record: VariableRecord, place: Place) {
        self.records.push(Waiting { record, place, position: self.function.position });
    }

    /// Gives a location to the intrinsic that has just been read, if that is one of these.
    #[inline]
    pub(super) fn locate_record(&mut self, location: NodeRef) {
        if let Some(last) = self.records.last_mut() {
            last.record.location.get_or_insert(location);
        }
    }

    pub(super) fn place_records(&mut self) -> Result<()> {
        let (mut records, mut homes) = (std::mem::take(&mut self.records), Homes::default());
        for Waiting { record, .. } in &mut records {
            // Calls may go on to change that memory, with no record of it.
            record.assignment.take_if(|assignment| {
                let is_kept = |&address: &Value| self.function[address].op != op::UNDEFINED;
                !self.assignments.contains(&assignment.id) || !assignment.address.first().is_some_and(is_kept)
            });
            match &mut record.assignment {
                Some(assignment) => {
                    (record.kind, record.operands) = (RecordKind::Declare, std::mem::take(&mut assignment.address))
                }
                None if record.kind == RecordKind::Assign => record.kind = RecordKind::Value,
                None => {}
            }
        }
        self.drop_missing_operands(&mut records);
        for of_block in records.chunk_by(|a, b| a.place.0 == b.place.0) {
            let (block, mut rest, mut line) = (of_block[0].place.0, of_block, 0);
            for (place, index) in self.function.open(block).zip(0..) {
                while let Some(waiting) = rest.first().filter(|waiting| waiting.place.1 <= index) {
                    // A store is a part of the statement that worked out its value.
                    (self.function.position, self.function.debug, rest) = (waiting.position, line, &rest[1..]);
                    self.place_record(&waiting.record, &mut homes)?;
                }
                let value = self.function.at(place);
                line = self.function[value].debug;
                self.function.place(value);
            }
            self.function.close(block);
        }
        self.function.debug = 0;
        Ok(())
    }

    /// Unlike an instruction, a record may name a value that is not defined on every path to it.
    fn drop_missing_operands(&mut self, records: &mut [Waiting]) {
        let function = &mut *self.function;
        for operand in records.iter_mut().flat_map(|waiting| &mut waiting.record.operands) {
            *operand = function.resolve(*operand);
        }
        for waiting in records.iter_mut().filter(|waiting| waiting.record.kind == RecordKind::Declare) {
            // The generic address of a stack variable would have to be kept in a register.
            if let [pointer] = &mut waiting.record.operands[..]
                && let (op::ADDRSPACECAST, &[name]) = (function[*pointer].op, function.operands(*pointer))
                && function.is_name(name)
            {
                *pointer = name;
            }
        }
        if records.iter().flat_map(|waiting| &waiting.record.operands).all(|&operand| function.is_name(operand)) {
            return;
        }
        let mut cfg = Cfg::default();
        cfg.compute(function);
        let definitions = Definitions::new(function, &cfg);
        for &mut Waiting { ref mut record, place: (block, index), .. } in records {
            if !cfg.is_reachable(block)
                || !record.operands.iter().all(|&value| definitions.reaches(value, block, index))
            {
                record.operands.clear();
            }
        }
    }

    fn place_record(&mut self, record: &VariableRecord, homes: &mut Homes) -> Result<()> {
        let Some(location) = record.location else { return self.fail("a debug intrinsic needs a `!dbg` location") };
        let mut placed =
            DebugRecord { subject: record.subject, pointer: None, fragment: Fragment::WHOLE, offsets: smallvec![0] };
        if let Some(expression) = record.expression {
            let decode = |expression| DebugExpression::of(&read::node(self.module, expression)?);
            let mut expression = decode(expression)?;
            if let Some(assignment) = &record.assignment {
                expression = DebugExpression { fragment: expression.fragment, ..decode(assignment.expression)? };
            }
            let found = self.find_variable(record, location, &expression, homes)?;
            (placed.pointer, placed.offsets) = match found {
                Some((pointer, offsets)) => (Some(pointer), offsets),
                None => (Some(self.function.undefined(Type::I64)), placed.offsets),
            };
            placed.fragment = expression.fragment;
        }
        self.function.debug = self.function.add_location(Location { node: location, inlined_at: 0 });
        placed.append(self.function);
        Ok(())
    }

    fn find_variable(
        &mut self,
        record: &VariableRecord,
        location: NodeRef,
        expression: &DebugExpression,
        homes: &mut Homes,
    ) -> Result<Option<(Value, Offsets)>> {
        let is_usable =
            |&value: &Value| self.function[value].op != op::UNDEFINED && self.check_value(self.type_of(value)).is_ok();
        let Some(&first) = record.operands.first().filter(|_| record.operands.iter().all(is_usable)) else {
            return Ok(None);
        };
        let value = match (record.kind, expression.offsets()) {
            (RecordKind::Declare, Some(offsets)) => {
                return Ok(self.type_of(first).is_pointer().then_some((first, offsets)));
            }
            // The value is what a pointer leads to, so the variable is there.
            (RecordKind::Value, Some(mut offsets)) if matches!(offsets[..], [_, .., 0]) => {
                offsets.pop();
                return Ok(self.type_of(first).is_pointer().then_some((first, offsets)));
            }
            (RecordKind::Value, _) if matches!(expression.steps[..], [] | [Step::Argument(0)]) => first,
            (RecordKind::Value, _) if expression.is_value => {
                match self.evaluate(&record.operands, &expression.steps)? {
                    Some(value) => value,
                    None => return Ok(None),
                }
            }
            _ => return Ok(None),
        };
        let call = read::node(self.module, location)?.reference("inlinedAt")?;
        let local = self.types.layout.pointer(self.target.conventions.local);
        let home = *homes
            .entry((record.subject, call, expression.fragment))
            .or_insert_with(|| self.function.add_slot(StackSlot { size: 0, alignment: 1 }, local));
        let (ty, index) = (self.type_of(value), self.function[home].data as usize);
        let StackSlot { size, alignment } = &mut self.function.slots[index];
        (*size, *alignment) = (self.types.size(ty).max(*size), self.types.alignment(ty).max(*alignment));
        self.store(value, home, None, Traits::NONE)?;
        Ok(Some((home, smallvec![0])))
    }

    /// Works out again what an optimizer has deleted. That was an instruction on the operands' type, so this is too.
    fn evaluate(&mut self, operands: &[Value], steps: &[Step]) -> Result<Option<Value>> {
        let mut numbers = SmallVec::<[Value; 2]>::new();
        for &operand in operands {
            numbers.push(match self.type_of(operand) {
                ty if ty.is_int() => operand,
                ty if ty.is_pointer() => self.cast(None, ty.as_ints(), operand, Traits::NONE)?,
                _ => return Ok(None),
            });
        }
        let names_arguments = steps.iter().any(|step| matches!(step, Step::Argument(_)));
        let mut stack: SmallVec<[Value; 4]> = numbers.iter().copied().take((!names_arguments).into()).collect();
        let mut extension = op::ZEXT;
        for &step in steps {
            let value = match (step, &stack[..]) {
                (Step::Constant(number), _) => self.function.small_constant(Type::I64, number),
                (Step::Argument(index), _) if index < numbers.len() as u64 => numbers[index as usize],
                (Step::Convert { bits: bits @ 1..=128, is_signed }, &[.., value]) => {
                    stack.pop();
                    let extension = std::mem::replace(&mut extension, if is_signed { op::SEXT } else { op::ZEXT });
                    self.resize(extension, Type::int(bits as u32), value)?
                }
                (Step::Operator(operator), &[.., left, right]) => {
                    let op = match operator {
                        dw::DW_OP_plus => op::ADD,
                        dw::DW_OP_minus => op::SUB,
                        dw::DW_OP_mul => op::MUL,
                        dw::DW_OP_and => op::AND,
                        dw::DW_OP_or => op::OR,
                        dw::DW_OP_xor => op::XOR,
                        dw::DW_OP_shl => op::SHL,
                        dw::DW_OP_shr => op::LSHR,
                        dw::DW_OP_shra => op::ASHR,
                        _ => return Ok(None),
                    };
                    stack.truncate(stack.len() - 2);
                    let right = self.resize(op::SEXT, self.type_of(left), right)?;
                    self.compute(op, &[left, right], Traits::NONE)?
                }
                _ => return Ok(None),
            };
            stack.push(value);
        }
        Ok(stack.pop())
    }
}
