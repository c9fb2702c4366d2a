//! The symbols in a body, found by numbering its values and checking nothing else.

use tdgen_rules::Type;

use super::Index;
use super::budget::Budget;
use super::calls::Preamble;
use super::codes::{block, instruction as code};
use super::constants::{Decoder, Pool, assembly};
use super::record::{Fields, Record, signed};
use super::stream::Entry;
use crate::ir::Symbol;
use crate::read::{LazyModule, Mention};
use crate::support::diagnostic::Result;

/// What a field of an instruction holds.
#[derive(Clone, Copy)]
enum Field {
    Other,
    Value,
    /// Its type follows if it is not defined yet.
    Typed,
}

struct Finder<'f, 'a> {
    module: &'f LazyModule<'a>,
    index: &'f Index<'a>,
    constants: Pool,
    next_id: u32,
    budget: Budget,
    visit: &'f mut dyn FnMut(Mention),
}

pub fn mentions(module: &LazyModule, function: Symbol, visit: &mut dyn FnMut(Mention)) -> Result<()> {
    let index = Index::of(module, module[function].source);
    let extent = index.body_of(module, function).extent;
    let next_id = (index.value_count() + module.signature(function).parameters.len()) as u32;
    let budget = Budget::for_bytes((extent.end - extent.start) / 8);
    let mut finder = Finder { module, index, constants: Pool::default(), next_id, budget, visit };
    let (mut body, mut record) = (index.open(extent), Record::default());
    while let Some(entry) = body.next(&mut record)? {
        match entry {
            Entry::Record => finder.next_id += u32::from(finder.instruction(record.code, &mut record.read())?),
            Entry::Block(inner) if inner.id == block::CONSTANTS => {
                let before = finder.constants.len();
                finder.constants.read(index.open(inner), &index.types, finder.next_id as usize)?;
                finder.next_id += (finder.constants.len() - before) as u32;
            }
            Entry::Block(_) => {}
        }
    }
    Ok(())
}

impl Finder<'_, '_> {
    /// Says whether it has a result.
    fn instruction(&mut self, code: u64, fields: &mut Fields) -> Result<bool> {
        use Field::*;
        let (operands, has_result): (&[Field], bool) = match code {
            code::CALL | code::INVOKE | code::CALL_BRANCH => return self.call(code, fields),
            code::PHI => {
                for pair in fields.rest.get(1..).unwrap_or_default().chunks_exact(2) {
                    self.mention(self.next_id.wrapping_sub(signed(pair[0]) as u32), fields, Mention::Address)?;
                }
                (&[], true)
            }
            code::UNARY | code::CAST | code::LOAD | code::ATOMIC_LOAD | code::EXTRACT_VALUE | code::FREEZE => {
                (&[Typed], true)
            }
            code::BINARY | code::COMPARE | code::SHUFFLE | code::OLD_UPDATE => (&[Typed, Value], true),
            code::INSERT_VALUE | code::EXTRACT_LANE | code::UPDATE => (&[Typed, Typed], true),
            code::SELECT | code::INSERT_LANE => (&[Typed, Value, Typed], true),
            code::COMPARE_EXCHANGE => (&[Typed, Typed, Value], true),
            code::ADDRESS => {
                fields.take(2)?;
                self.remaining(fields)?;
                (&[], true)
            }
            code::OPERAND_BUNDLE => return self.bundle(fields).map(|()| false),
            code::ALLOCA | code::VA_ARG => (&[], true),
            code::STORE | code::ATOMIC_STORE => (&[Typed, Typed], false),
            code::SWITCH => (&[Other, Value], false),
            code::RETURN => return self.remaining(fields).map(|()| false),
            code::LANDING_PAD | code::CATCH_PAD..=code::CATCH_SWITCH => (&[], true),
            _ => (&[], false),
        };
        operands.iter().try_for_each(|&operand| self.operand(operand, fields)).map(|()| has_result)
    }

    fn call(&mut self, code: u64, fields: &mut Fields) -> Result<bool> {
        let _attributes = fields.next()?;
        Preamble::read(code, fields)?;
        let Some(signature) = self.module.types.signature(self.index.types.next(fields)?) else {
            return fields.corrupt("a call does not have a function type");
        };
        let callee = self.id(Field::Typed, fields)?;
        if !self.mention(callee, fields, Mention::Call)? {
            (self.visit)(Mention::UnknownCall);
        }
        for &ty in &signature.parameters {
            self.operand(if ty == Type::METADATA || ty == Type::LABEL { Field::Other } else { Field::Value }, fields)?;
        }
        self.remaining(fields).map(|()| signature.result != Type::VOID)
    }

    fn bundle(&mut self, fields: &mut Fields) -> Result<()> {
        const METADATA_FOLLOWS: u64 = 1 << 31;
        let _tag = fields.next()?;
        while let [first, ..] = *fields.rest {
            if first == METADATA_FOLLOWS { fields.take(2).map(drop)? } else { self.operand(Field::Typed, fields)? }
        }
        Ok(())
    }

    fn remaining(&mut self, fields: &mut Fields) -> Result<()> {
        while !fields.rest.is_empty() {
            self.operand(Field::Typed, fields)?;
        }
        Ok(())
    }

    fn id(&self, field: Field, fields: &mut Fields) -> Result<u32> {
        let id = self.next_id.wrapping_sub(fields.next()? as u32);
        fields.take((matches!(field, Field::Typed) && id >= self.next_id).into()).map(|_| id)
    }

    fn operand(&mut self, field: Field, fields: &mut Fields) -> Result<()> {
        let id = self.id(field, fields)?;
        if matches!(field, Field::Other) { Ok(()) } else { self.mention(id, fields, Mention::Address).map(drop) }
    }

    /// Says whether the value is a constant other than inline assembly.
    fn mention(&mut self, id: u32, fields: &Fields, mention: fn(Symbol) -> Mention) -> Result<bool> {
        match self.constants.get(id as usize).or_else(|| self.index.constants.get(id as usize)) {
            Some((definition, fields)) if assembly(definition, fields)?.is_some() => return Ok(false),
            None if self.index.symbol(id as usize).is_none() => return Ok(false),
            _ => {}
        }
        let mut decoder = Decoder::new(self.module, self.index, Some(&self.constants), &mut self.budget);
        let (_, constant) = decoder.typed(id.into(), fields.position)?;
        constant.for_each_symbol(&mut |symbol| (self.visit)(mention(self.module.linked(symbol))));
        Ok(true)
    }
}
