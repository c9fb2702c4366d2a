//! Clones a region of blocks: into a caller, into an empty function, or into a copy of its own function.

use std::borrow::Cow;

use smallvec::SmallVec;
use tdgen_rules::{Role, Type};

use super::{Annotation, Block, Function, Inst, Location, Value};
use crate::target::op;

pub struct Copier<'c> {
    from: &'c Function,
    to: &'c mut Function,
    /// What stands for each value of `from`, where that is settled.
    copies: Vec<Option<Value>>,
    /// The same for its locations, as `Inst::debug`. The first is for code without one.
    locations: SmallVec<[Option<u32>; 4]>,
    /// Those of `from`, sorted by their instructions.
    annotations: Cow<'c, [(Value, Annotation)]>,
    /// The copies that have an operand which was still to be copied, with their originals.
    unfinished: Vec<(Value, Value)>,
    /// What is added to the number of each alias scope's instance.
    first_instance: u32,
    /// `to` has all values of `from`, so those outside the region stand for themselves.
    is_within: bool,
}

/// The same function without what passes have left behind, so that it is small to keep and quick to copy.
pub fn compact(function: &Function) -> Function {
    let mut compacted = Function::new(function.target);
    compacted.reserve(function.instruction_count(), function.layout.len());
    Copier::new(function, &mut compacted, 0, 0).copy_blocks(&function.layout).clone_into(&mut compacted.layout);
    (compacted.scope_instances, compacted.is_raw) = (function.scope_instances, function.is_raw);
    compacted.subprogram = function.subprogram;
    compacted
}

impl<'c> Copier<'c> {
    fn new(from: &'c Function, to: &'c mut Function, call_line: u32, first_instance: u32) -> Self {
        let (copies, mut locations): (_, SmallVec<_>) =
            (vec![None; from.value_count()], smallvec::smallvec![None; from.locations.len() + 1]);
        locations[0] = Some(call_line);
        let mut annotations = Cow::Borrowed(&from.annotations[..]);
        if !annotations.is_sorted_by_key(|&(value, _)| value) {
            annotations.to_mut().sort_by_key(|&(value, _)| value);
        }
        Copier { from, to, copies, locations, annotations, unfinished: Vec::new(), first_instance, is_within: false }
    }

    /// The copy is inlined at the location that `caller` stands at.
    pub fn into_caller(callee: &'c Function, caller: &'c mut Function) -> Self {
        let (call_line, first_instance) = (caller.debug, caller.scope_instances.saturating_add(1));
        caller.scope_instances = first_instance.saturating_add(callee.scope_instances);
        Copier::new(callee, caller, call_line, first_instance)
    }

    /// `function` is `original`, and whatever has been added to it. Regions must come in dominator order.
    pub fn within(original: &'c Function, function: &'c mut Function) -> Self {
        let locations = (0..=original.locations.len() as u32).map(Some).collect();
        Copier { locations, is_within: true, ..Copier::new(original, function, 0, 0) }
    }

    /// Has `new` stand for `old`, which is then not copied.
    pub fn substitute(&mut self, old: Value, new: Value) {
        self.copies[old.index()] = Some(new);
    }

    pub fn destination(&mut self) -> &mut Function {
        self.to
    }

    /// What stands for a value in the last copy. One that is newer than `original` stands for itself.
    pub fn copy_of(&self, value: Value) -> Value {
        self.copies.get(value.index()).copied().flatten().unwrap_or(value)
    }

    /// Lets a region be copied again, and has other copies refer to its original.
    pub fn forget(&mut self, region: &[Block]) {
        for &block in region {
            let values = self.from.body(block).iter().flat_map(|&value| self.from.results(value).chain([value]));
            values.chain([self.from.label(block)]).for_each(|value| self.copies[value.index()] = None);
        }
    }

    /// Gives the new blocks, which the caller puts in the layout.
    pub fn copy_blocks(&mut self, region: &[Block]) -> Vec<Block> {
        let from = self.from;
        let blocks: Vec<Block> = region.iter().map(|_| self.to.add_block()).collect();
        for (&old, &block) in region.iter().zip(&blocks) {
            self.copies[from.label(old).index()] = Some(self.to.label(block));
        }
        for (&old, &block) in region.iter().zip(&blocks) {
            self.to.open(block);
            self.copy_instructions(from.body(old));
            self.to.close(block);
        }
        while let Some((old, copy)) = self.unfinished.pop() {
            for (index, &operand) in from.operands(old).iter().enumerate() {
                let Inst { op, ty, data, .. } = from[operand];
                let operand = self.operand(operand).unwrap_or_else(|| self.to.unique(op, ty, data));
                self.to.operands_mut(copy)[index] = operand;
            }
        }
        blocks
    }

    /// To the end of the block being filled.
    pub fn copy_instructions(&mut self, values: &[Value]) {
        let (from, mut operands) = (self.from, SmallVec::<[Value; 8]>::new());
        for &value in values {
            if self.copies[value.index()].is_some() {
                continue;
            }
            let (mut is_finished, mut is_alike) = (from[value].op != op::PHI, true);
            operands.clear();
            for &operand in from.operands(value) {
                let copy = self.operand(operand);
                is_finished &= copy.is_some();
                is_alike &= copy.is_some_and(|copy| from[operand].op == self.to[copy].op);
                operands.push(copy.unwrap_or(operand));
            }
            let copy = self.instruction(value, &operands);
            if !is_finished {
                self.unfinished.push((value, copy));
            } else if is_alike && from[value].rule == Inst::FOLDED {
                self.to[copy].rule = Inst::FOLDED;
            }
        }
    }

    #[inline(always)]
    fn instruction(&mut self, value: Value, operands: &[Value]) -> Value {
        let (from, inst) = (self.from, &self.from[value]);
        self.to.position = inst.position;
        self.to.debug = self.locations[inst.debug as usize].unwrap_or_else(|| self.location(inst.debug));
        let data = match inst.op {
            op::CALL | op::INLINE_ASM | op::SHUFFLE | op::REFUSED | op::ROUTINE_CALL => self.side_data(inst),
            _ => inst.data,
        };
        let copy = self.to.append(inst.op, inst.ty, operands, data);
        self.copies[value.index()] = Some(copy);
        if inst.ty == Type::TUPLE {
            for result in from.results(value) {
                self.copies[result.index()] = Some(self.to.create(op::RESULT, from[result].ty, &[copy], 0));
            }
        }
        let operation = from.target.operation(inst.op);
        if !self.annotations.is_empty() && (!operation.properties.is_pure() || operation.role == Role::Intrinsic) {
            self.annotate(value, copy);
        }
        copy
    }

    /// Copies what an instruction has in its function's other tables, and gives its new `data`.
    fn side_data(&mut self, inst: &Inst) -> u64 {
        let (from, to) = (self.from, &mut *self.to);
        let mut copy_text = |range| to.add_text(|text| text.extend_from_slice(from.text(range)));
        match inst.op {
            op::CALL => {
                to.calls.push(from.calls[inst.data as usize].clone());
                to.calls.len() as u64 - 1
            }
            op::INLINE_ASM => {
                let assembly = &from.asms[inst.data as usize];
                let assembly = super::InlineAsm { template: copy_text(assembly.template), ..assembly.clone() };
                to.asms.push(assembly);
                to.asms.len() as u64 - 1
            }
            op::SHUFFLE => {
                let start = to.words.len() as u64;
                to.words.extend_from_slice(&from.words[inst.data as usize..][..inst.ty.lanes() as usize]);
                start
            }
            _ => copy_text(inst.data),
        }
    }

    fn annotate(&mut self, value: Value, copy: Value) {
        let first = self.annotations.partition_point(|&(annotated, _)| annotated < value);
        let renumber = |instance: u32| instance.saturating_add(self.first_instance);
        for &(_, annotation) in self.annotations[first..].iter().take_while(|&&(annotated, _)| annotated == value) {
            let annotation = match annotation {
                Annotation::AliasScopes(list, instance) => Annotation::AliasScopes(list, renumber(instance)),
                Annotation::NoAliasScopes(list, instance) => Annotation::NoAliasScopes(list, renumber(instance)),
                other => other,
            };
            self.to.annotations.push((copy, annotation));
        }
    }

    /// What stands for an operand, unless that is an instruction which is still to be copied.
    #[inline(always)]
    pub fn operand(&mut self, value: Value) -> Option<Value> {
        match self.copies[value.index()] {
            None if self.is_within => Some(value),
            None => self.copy_constant(value),
            known => known,
        }
    }

    fn copy_constant(&mut self, value: Value) -> Option<Value> {
        let (from, inst) = (self.from, &self.from[value]);
        let copy = match inst.op {
            op::WIDE_CONSTANT => self.to.constant(inst.ty, from.limbs(value)?),
            op::STACK_SLOT => self.to.add_slot(from.slots[inst.data as usize], inst.ty),
            op::TEXT => {
                let range = self.to.add_text(|text| text.extend_from_slice(from.text(inst.data)));
                self.to.create(op::TEXT, inst.ty, &[], range)
            }
            op::CONSTANT | op::ZERO | op::UNDEFINED | op::SYMBOL | op::PARAMETER => {
                self.to.unique(inst.op, inst.ty, inst.data)
            }
            _ => return None,
        };
        Some(*self.copies[value.index()].insert(copy))
    }

    fn location(&mut self, debug: u32) -> u32 {
        let (mut unknown, mut next) = (SmallVec::<[u32; 4]>::new(), debug);
        let mut copy = loop {
            match self.locations[next as usize] {
                Some(known) => break known,
                None => unknown.push(next),
            }
            next = self.from.locations[next as usize - 1].inlined_at;
        };
        for old in unknown.into_iter().rev() {
            copy = self.to.add_location(Location { inlined_at: copy, ..self.from.locations[old as usize - 1] });
            self.locations[old as usize] = Some(copy);
        }
        copy
    }
}
