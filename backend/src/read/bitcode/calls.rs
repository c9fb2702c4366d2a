//! The fields of a call.

use tdgen_rules::{Traits, Type};

use super::attributes::AttributeList;
use super::body::BodyReader;
use super::codes::{FLOAT_FLAGS, instruction as code};
use super::constants::assembly;
use super::record::Fields;
use crate::ir::Value;
use crate::read::builder::{Assembly, CallSite, Callee, RecordKind, intrinsic_named, is_intrinsic};
use crate::read::lacks;
use crate::support::diagnostic::Result;

/// Among the bits that also hold the calling convention.
const HAS_FLAGS: u64 = 1 << 17;
const MUST_TAIL: u64 = 1 << 14;

/// The fields between a call's attributes and its type.
pub struct Preamble<'r> {
    flags: Traits,
    must_be_tail: bool,
    /// Where it goes on, unless it is a plain call, and the labels of a `callbr`.
    next: Option<u64>,
    labels: &'r [u64],
}

impl<'r> Preamble<'r> {
    #[inline]
    pub fn read(code: u64, fields: &mut Fields<'r>) -> Result<Self> {
        let (convention, mut preamble) =
            (fields.next()?, Preamble { flags: Traits::NONE, must_be_tail: false, next: None, labels: &[] });
        if code == code::CALL {
            preamble.flags = if convention & HAS_FLAGS != 0 { fields.flags(FLOAT_FLAGS) } else { Traits::NONE };
            preamble.must_be_tail = convention & MUST_TAIL != 0;
            return Ok(preamble);
        }
        // For an `invoke`, the second field is where it would unwind to.
        let (next, count) = (fields.next()?, fields.next()?);
        Ok(Preamble {
            next: Some(next),
            labels: fields.take(if code == code::INVOKE { 0 } else { count })?,
            ..preamble
        })
    }
}

impl BodyReader<'_, '_> {
    /// Its record comes before that of its call.
    pub(super) fn bundle(&mut self, fields: &mut Fields) -> Result<()> {
        self.builder.stand_at(fields.position);
        self.builder.bundle(fields.pick(self.index.bundle_tags()?, "operand bundle")?)
    }

    pub(super) fn call(&mut self, code: u64, fields: &mut Fields) -> Result<Option<Value>> {
        let (index, module) = (self.index, self.builder.module);
        let attributes = AttributeList::next(index, fields)?;
        let Preamble { flags, must_be_tail, next, labels } = Preamble::read(code, fields)?;
        let exits =
            next.iter().chain(labels).map(|&number| self.block_numbered(number, fields)).collect::<Result<Vec<_>>>()?;
        let (type_id, ty, callee) = (fields.ahead(0), index.types.next(fields)?, self.operand(fields)?);
        let Some(signature) = module.types.signature(ty) else {
            return fields.corrupt("a call does not have a function type");
        };
        if must_be_tail && signature.is_variadic {
            return self.builder.fail(lacks::FORWARDING);
        }
        let assembly = self.constant(callee.id).map_or(Ok(None), |(constant, fields)| assembly(constant, fields))?;
        let copied = assembly.as_ref().map_or(0, |assembly| assembly.template.len() + assembly.constraints.len());
        self.budget.spend(copied, fields.position)?;
        let callee = match (&assembly, index.symbol(callee.id as usize)) {
            (Some(assembly), _) => Callee::Assembly(Assembly {
                template: &assembly.template,
                constraints: &assembly.constraints,
                has_side_effects: assembly.has_side_effects,
                exits: if code == code::CALL_BRANCH { &exits } else { &[] },
            }),
            _ if code == code::CALL_BRANCH => return self.builder.fail(lacks::BRANCHING_CALLS),
            (_, Some(symbol)) if is_intrinsic(module.target, &module[symbol].name) => {
                let name = &module[symbol].name;
                Callee::Intrinsic(
                    *self
                        .scratch
                        .intrinsics
                        .entry(symbol)
                        .or_insert_with(|| intrinsic_named(self.builder.target, name)),
                    name,
                )
            }
            _ => Callee::Value(self.value(callee)?),
        };
        if let (Callee::Intrinsic(_, name), code::CALL) = (&callee, code)
            && let Some(kind) = RecordKind::of_intrinsic(name)
        {
            return self.debug_intrinsic(kind, fields).map(|()| None);
        }
        self.scratch.operands.clear();
        self.scratch.attributes.clear();
        while !fields.rest.is_empty() {
            let position = self.scratch.operands.len();
            let argument = match signature.parameters.get(position) {
                Some(&Type::METADATA) => {
                    let id = self.counted_back(fields.next()?).into();
                    let is_read = matches!(callee, Callee::Intrinsic(None, _));
                    self.builder.metadata_argument(if is_read { index.string_in(self.body, id)? } else { None })
                }
                Some(&ty) => self.next_value_of(ty, fields)?,
                None if attributes.copies_pointee(position) => {
                    return self.builder.fail("a variable argument that is `byval` needs bitcode of LLVM 9 or later");
                }
                None => self.next_value(fields)?,
            };
            self.scratch.operands.push(argument);
            self.scratch.attributes.push(attributes.parameter(type_id, position));
        }
        let site = CallSite {
            result: attributes.result(),
            arguments: &self.scratch.attributes,
            flags,
            effects: attributes.effects(),
        };
        let value = self.builder.call(ty, callee, &self.scratch.operands, site)?;
        if code == code::INVOKE {
            self.builder.branch(exits[0])?;
        }
        Ok(Some(value))
    }
}
