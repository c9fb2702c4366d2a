//! Clones a region of blocks: into a caller, into an empty function, or into a copy of its own function.

use smallvec::SmallVec;
use tdgen_rules::Type;

use super::{Annotation, Block, Function, Inst, Location, Value};
use crate::target::op;

pub struct Copier<'c> {
    from: &'c Function,
    to: &'c mut Function,
    /// What stands for each value of `from`, where that is settled.
    copies: Vec<Option<Value>>,
    /// The same for its locations, as `Inst::debug`. The first is for code without one.
    locations: Vec<Option<u32>>,
    /// Those of `from`, sorted by their instructions.
    annotations: Vec<(Value, Annotation)>,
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
        let (copies, mut locations) = (vec![None; from.value_count()], vec![None; from.locations.len() + 1]);
        locations[0] = Some(call_line);
        let mut annotations = from.annotations.clone();
        annotations.sort_by_key(|&(value, _)| value);
        Copier { from, to, copies, locations, annotations, first_instance, is_within: false }
    }

    /// The copy is inlined at the location that `caller` stands at.
    pub fn into_caller(callee: &'c Function, caller: &'c mut Function) -> Self {
        let (call_line, first_instance) = (caller.debug, caller.scope_instances.saturating_add(1));
        caller.scope_instances = first_instance.saturating_add(callee.scope_instances);
        Copier::new(callee, caller, call_line, first_instance)
    }

    /// `function` is `original`, and whatever has been added to it.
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
        let mut made = Vec::with_capacity(region.iter().map(|&block| from.body(block).len()).sum());
        for (&old, &block) in region.iter().zip(&blocks) {
            self.copies[from.label(old).index()] = Some(self.to.label(block));
            self.to.open(block);
            for &value in from.body(old) {
                if self.copies[value.index()].is_none() {
                    made.push((value, self.instruction(value)));
                }
            }
            self.to.close(block);
        }
        // Operands may be defined further on, so they are still the old ones.
        for (old, value) in made {
            let mut is_alike = true;
            for (index, &operand) in from.operands(old).iter().enumerate() {
                let copy = self.operand(operand);
                is_alike &= from[operand].op == self.to[copy].op;
                self.to.operands_mut(value)[index] = copy;
            }
            if is_alike && from[old].rule == Inst::FOLDED {
                self.to[value].rule = Inst::FOLDED;
            }
        }
        blocks
    }

    fn instruction(&mut self, value: Value) -> Value {
        let (from, inst) = (self.from, &self.from[value]);
        (self.to.position, self.to.debug) = (inst.position, self.location(inst.debug));
        let to = &mut *self.to;
        let mut copy_text = |range| to.add_text(|text| text.extend_from_slice(from.text(range)));
        let data = match inst.op {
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
            op::REFUSED | op::ROUTINE_CALL => copy_text(inst.data),
            _ => inst.data,
        };
        let results: SmallVec<[Type; 8]> = from.results(value).map(|result| from[result].ty).collect();
        let copy = to.create_with_results(inst.op, &results, from.operands(value), data);
        to.place(copy);
        let first = self.annotations.partition_point(|&(annotated, _)| annotated < value);
        let renumber = |instance: u32| instance.saturating_add(self.first_instance);
        for &(_, annotation) in self.annotations[first..].iter().take_while(|&&(annotated, _)| annotated == value) {
            let annotation = match annotation {
                Annotation::AliasScopes(list, instance) => Annotation::AliasScopes(list, renumber(instance)),
                Annotation::NoAliasScopes(list, instance) => Annotation::NoAliasScopes(list, renumber(instance)),
                other => other,
            };
            to.annotations.push((copy, annotation));
        }
        self.copies[value.index()] = Some(copy);
        from.results(value).zip(to.results(copy)).for_each(|(old, new)| self.copies[old.index()] = Some(new));
        copy
    }

    /// What has no copy yet stands in no block of the region.
    fn operand(&mut self, value: Value) -> Value {
        if self.is_within {
            return self.copy_of(value);
        }
        let (from, inst) = (self.from, &self.from[value]);
        *self.copies[value.index()].get_or_insert_with(|| match (inst.op, from.limbs(value)) {
            (_, Some(limbs)) => self.to.constant(inst.ty, limbs),
            (op::STACK_SLOT, _) => self.to.add_slot(from.slots[inst.data as usize], inst.ty),
            (op::TEXT, _) => {
                let range = self.to.add_text(|text| text.extend_from_slice(from.text(inst.data)));
                self.to.create(op::TEXT, inst.ty, &[], range)
            }
            _ => self.to.unique(inst.op, inst.ty, inst.data),
        })
    }

    #[inline]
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
