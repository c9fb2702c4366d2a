//! How parameters and results are declared, so that callers and callees agree.
//!
//! Variable arguments lie on the caller's stack, each aligned as its type is. A pointer to them is the last parameter.

use std::io::Write;

use tdgen_rules::{Action, Op, Query, Traits, Type};

use crate::ir::{Types, ValueAttributes};
use crate::support::diagnostic::{Position, Result};
use crate::support::limits;
use crate::target::{Target, op};

pub const RESULT_NAME: &[u8] = b"func_retval0";

/// The type directive for a variable or parameter and the type that it holds, unless it is an array of bytes.
pub fn declaration(target: &Target, what: Op, ty: Type) -> Option<(&'static str, Type)> {
    let types = [ty, Type::VOID];
    let rule =
        target.lowering(Query { op: what, types, traits: Traits::NONE }, |_| true).filter(|_| !ty.is_aggregate())?;
    let Action::Declare(directive, holder) = target.rules[rule.index()].action else { return None };
    Some((target.str(directive), target.evaluate(holder, types, &|_| ty)))
}

/// A parameter or a result. One of size zero is left out, as PTX cannot declare it.
#[derive(Clone, Copy)]
pub struct Parameter {
    directive: Option<&'static str>,
    /// What is loaded from it or stored to it.
    pub holder: Type,
    pub size: u64,
    pub alignment: u64,
}

impl Parameter {
    pub fn new(
        types: &Types,
        is_kernel: bool,
        ty: Type,
        attributes: &ValueAttributes,
        position: Position,
    ) -> Result<Parameter> {
        let what = if is_kernel { op::KERNEL_PARAMETER } else { op::FUNCTION_PARAMETER };
        if let Some((directive, holder)) =
            declaration(types.target, what, ty).filter(|_| attributes.by_value.is_none() && types.is_sized(ty))
        {
            let size = holder.bytes().into();
            return Ok(Parameter { directive: Some(directive), holder, size, alignment: size });
        }
        let holder = attributes.by_value.unwrap_or(ty);
        if attributes.by_value.is_some() && !ty.is_pointer() {
            return position.fail("only a pointer can be `byval`");
        }
        if ty != Type::VOID && !types.is_sized(holder) || types.size(holder) > limits::VALUE_BYTES {
            return position.fail(format!(
                "`{}` cannot be passed: it must have a size, of at most {} bytes",
                types.show(holder),
                limits::VALUE_BYTES
            ));
        }
        let natural = types.alignment(holder).max(attributes.by_value.and(attributes.alignment).unwrap_or(1));
        let alignment =
            attributes.stack_alignment.unwrap_or(natural).min(types.target.conventions.parameter_alignment_limit);
        Ok(Parameter { directive: None, holder, size: types.size(holder), alignment })
    }

    pub fn declared_as(self, directive: &'static str) -> Parameter {
        Parameter { directive: Some(directive), ..self }
    }

    pub fn traits(&self) -> Traits {
        Traits::NONE.with_alignment(self.alignment)
    }

    /// `attributes` go between the type and the name.
    pub fn declare(&self, out: &mut Vec<u8>, attributes: &str, name: impl FnOnce(&mut Vec<u8>)) {
        _ = match self.directive {
            Some(directive) => write!(out, ".param {directive} {attributes}"),
            None => write!(out, ".param .align {} .b8 ", self.alignment),
        };
        name(out);
        if self.directive.is_none() {
            _ = write!(out, "[{}]", self.size);
        }
    }
}

pub fn write_parameter_name(out: &mut Vec<u8>, function: &[u8], index: usize) {
    out.extend_from_slice(function);
    out.extend_from_slice(b"_param_");
    out.extend_from_slice(itoa::Buffer::new().format(index).as_bytes());
}

/// Whether a name is one that `write_parameter_name` gives for a function that `exists`.
pub fn is_parameter_name(name: &[u8], exists: impl Fn(&[u8]) -> bool) -> bool {
    let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    name == RESULT_NAME || digits > 0 && name[..name.len() - digits].strip_suffix(b"_param_").is_some_and(exists)
}
