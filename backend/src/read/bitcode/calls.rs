//! The fields of a call.

use tdgen_rules::{Traits, Type};

use super::attributes::AttributeList;
use super::body::BodyReader;
use super::codes::FLOAT_FLAGS;
use super::constants::assembly;
use super::record::Fields;
use crate::diagnostic::Result;
use crate::ir::{Callee, Value, intrinsic_named, is_intrinsic};
use crate::read::lacks;

/// Among the bits that also hold the calling convention.
pub const HAS_FLAGS: u64 = 1 << 17;
const MUST_TAIL: u64 = 1 << 14;

impl BodyReader<'_, '_> {
    /// Its record comes before that of its call.
    pub(super) fn bundle(&mut self, fields: &mut Fields) -> Result<()> {
        self.builder.stand_at(fields.position);
        self.builder.bundle(fields.pick(self.index.bundle_tags()?, "operand bundle")?)
    }

    pub(super) fn call(&mut self, fields: &mut Fields) -> Result<Value> {
        let (index, module) = (self.index, self.builder.module);
        let attributes = AttributeList::next(index, fields)?;
        let convention = fields.next()?;
        let flags = if convention & HAS_FLAGS != 0 { fields.flags(FLOAT_FLAGS) } else { Traits::NONE };
        let (type_id, ty, callee) = (fields.ahead(0), index.types.next(fields)?, self.operand(fields)?);
        let Some(signature) = module.types.signature(ty) else {
            return fields.corrupt("a call does not have a function type");
        };
        if convention & MUST_TAIL != 0 && signature.is_variadic {
            return self.builder.fail(lacks::FORWARDING);
        }
        let assembly = self.constant(callee.id).map_or(Ok(None), |(constant, fields)| assembly(constant, fields))?;
        let copied = assembly.as_ref().map_or(0, |assembly| assembly.template.len() + assembly.constraints.len());
        self.budget.spend(copied, fields.position)?;
        let callee = match (&assembly, index.symbol(callee.id as usize)) {
            (Some(assembly), _) => Callee::Assembly {
                template: &assembly.template,
                constraints: &assembly.constraints,
                has_side_effects: assembly.has_side_effects,
            },
            (_, Some(symbol)) if is_intrinsic(&module[symbol].name) => {
                let name = &module[symbol].name;
                Callee::Intrinsic(*self.scratch.intrinsics.entry(symbol).or_insert_with(|| intrinsic_named(name)), name)
            }
            _ => Callee::Value(self.value(callee)?),
        };
        self.scratch.operands.clear();
        self.scratch.attributes.clear();
        while !fields.rest.is_empty() {
            let position = self.scratch.operands.len();
            let argument = match signature.parameters.get(position) {
                Some(&Type::METADATA) => fields.next().map(|_| self.builder.function.undefined(Type::METADATA))?,
                Some(&ty) => self.next_value_of(ty, fields)?,
                None if attributes.copies_pointee(position) => {
                    return self.builder.fail("a variable argument that is `byval` needs bitcode of LLVM 9 or later");
                }
                None => self.next_value(fields)?,
            };
            self.scratch.operands.push(argument);
            self.scratch.attributes.push(attributes.parameter(type_id, position));
        }
        self.builder.call(ty, callee, &self.scratch.operands, (attributes.result(), &self.scratch.attributes), flags)
    }
}
