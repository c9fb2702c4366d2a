//! The records of variables, functions and aliases.

use std::array;

use super::attributes::AttributeList;
use super::record::Fields;
use super::scan::{Scanner, TOO_OLD};
use crate::ir::{Attributes, Constant, Definition, FunctionHeader, Global, Parameter, Symbol, Text, Variable};
use crate::read::{KERNEL_CONVENTIONS, PTX_KERNEL};
use crate::support::diagnostic::Result;

impl<'a> Scanner<'_, 'a> {
    pub(super) fn name(&self, fields: &mut Fields) -> Result<Text<'a>> {
        if !self.has_string_table {
            return Ok(Text::default());
        }
        let (offset, length) = (fields.next()? as usize, fields.next()? as usize);
        let name = self.strings.get(offset..).and_then(|rest| rest.get(..length));
        name.map_or_else(|| fields.corrupt("a name lies outside the string table"), |name| Ok(name.into()))
    }

    pub(super) fn variable(&mut self, symbol: Symbol, name: Text<'a>, mut fields: Fields) -> Result<Global<'a>> {
        let (ty, flags, initializer) = (self.index.types.next(&mut fields)?, fields.next()?, fields.next()?);
        let linkage = fields.linkage()?;
        let [alignment, section, _visibility, thread_model, _unnamed, host_writes] =
            array::from_fn(|n| fields.ahead(n));
        if flags & 2 == 0 {
            return fields.position.fail(TOO_OLD);
        }
        if initializer != 0 && !self.module.types.is_sized(ty) {
            return fields.position.fail(format!("a variable cannot have the type `{}`", self.module.types.show(ty)));
        }
        let section = section.checked_sub(1).and_then(|number| self.sections.get(number as usize));
        self.module.sections.extend(section.map(|section| (symbol, section.clone())));
        self.initialized.extend(initializer.checked_sub(1).map(|id| (symbol, id)));
        let definition = Definition::Variable(Variable {
            initializer: None,
            alignment: fields.alignment(alignment)?,
            is_constant: flags & 1 != 0 && host_writes == 0,
            is_thread_local: thread_model != 0,
            is_managed: false,
            handle: None,
        });
        let (position, source, space) = (fields.position, self.index.source, fields.address_space(flags >> 2)?);
        Ok(Global { name, position, source, linkage, space, ty, definition })
    }

    pub(super) fn function(&mut self, symbol: Symbol, name: Text<'a>, mut fields: Fields) -> Result<Global<'a>> {
        let (type_id, ty) = (fields.ahead(0), self.index.types.next(&mut fields)?);
        let (convention, is_declaration, linkage) = (fields.next()?, fields.next()? != 0, fields.linkage()?);
        let attributes = AttributeList::next(&self.index, &mut fields)?;
        let Some(signature) = self.module.types.signature(ty) else {
            return fields.corrupt("a function does not have a function type");
        };
        self.budget.spend(signature.parameters.len() * size_of::<Parameter>(), fields.position)?;
        let parameter = |index| Parameter {
            attributes: attributes.parameter(type_id, index),
            pointee: self.index.types.innermost_pointee(type_id, index),
            ..Parameter::default()
        };
        let [prologue, prefix, space] = [5, 8, 11].map(|place| fields.ahead(place));
        let header = FunctionHeader {
            is_kernel: KERNEL_CONVENTIONS.contains(&convention),
            result: attributes.result(),
            parameters: (0..signature.parameters.len()).map(parameter).collect(),
            attributes: Attributes { has_data: prologue != 0 || prefix != 0, ..attributes.function() },
            ..FunctionHeader::default()
        };
        if !is_declaration {
            self.defined.push(symbol);
            self.described.extend((header.is_kernel && convention != PTX_KERNEL).then_some(symbol));
        }
        let (position, source, space) = (fields.position, self.index.source, fields.address_space(space)?);
        Ok(Global { name, position, source, linkage, space, ty, definition: Definition::Function(header.into()) })
    }

    pub(super) fn alias(&mut self, symbol: Symbol, name: Text<'a>, mut fields: Fields) -> Result<Global<'a>> {
        let (ty, space) = (self.index.types.next(&mut fields)?, fields.next()?);
        self.initialized.push((symbol, fields.next()?));
        let (position, source, space) = (fields.position, self.index.source, fields.address_space(space)?);
        let definition = Definition::Alias(Constant::Zero);
        Ok(Global { name, position, source, linkage: fields.linkage()?, space, ty, definition })
    }
}
