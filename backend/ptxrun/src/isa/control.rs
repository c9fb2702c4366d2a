//! Branches, calls and returns.

use super::decoder::Decoder;
use super::operands::Fit;
use crate::code::{Call, Layout, Place, Step, ZERO};
use crate::error::{Result, invalid};
use crate::load::Symbol;
use crate::memory::Space;
use crate::modifiers::Modifiers;
use crate::syntax::{Literal, Operand};
use crate::types::Type;

pub fn branch(d: &mut Decoder) -> Result<()> {
    d.take("uni");
    let step = match (d.instruction.opcode, &d.instruction.operands[..]) {
        ("bra", [Operand::Name(label)]) => Step::JumpUnless { condition: ZERO, target: d.builder.label(label)? },
        ("brx", [index, Operand::Name(list)]) => {
            d.require(&["idx"])?;
            let Symbol::BranchTargets(labels) = d.builder.symbol(list)? else {
                invalid!("`{list}` is not a list of labels")
            };
            let targets = labels.iter().map(|label| d.builder.label(label)).collect::<Result<_>>()?;
            Step::JumpIndexed { index: d.source(index, Type::U32)?, targets }
        }
        _ => invalid!("needs a label"),
    };
    d.builder.emit(step);
    Ok(())
}

pub fn stop(d: &mut Decoder) -> Result<()> {
    d.take("uni");
    let [] = d.operands()?;
    d.builder.emit(match d.instruction.opcode {
        "ret" => Step::Return,
        "exit" => Step::Exit,
        _ => Step::Trap,
    });
    Ok(())
}

/// Splits off a leading `(a, b)`, if there is one.
fn leading_list<'o, 'a>(operands: &'o [Operand<'a>]) -> (&'o [Operand<'a>], &'o [Operand<'a>]) {
    match operands {
        [Operand::List(list), rest @ ..] => (list, rest),
        _ => (&[], operands),
    }
}

pub fn call(d: &mut Decoder) -> Result<()> {
    d.take("uni");
    let (results, [target, rest @ ..]) = leading_list(&d.instruction.operands) else { invalid!("needs a function") };
    let (arguments, rest) = leading_list(rest);
    let prototype = match (rest, d.register(target)) {
        ([], None) => None,
        ([Operand::Name(name)], Some(_)) => match d.builder.symbol(name)? {
            Symbol::Prototype(signature) => {
                Some(signature.parameters.iter().chain(&signature.results).map(|variable| variable.layout).collect())
            }
            Symbol::CallTargets | Symbol::Static { .. } => None,
            _ => invalid!("`{name}` is not a prototype or a list of functions"),
        },
        _ => invalid!("an indirect call, and no other, needs a prototype"),
    };
    if results.iter().any(|result| matches!(result, Operand::Literal(_))) {
        invalid!("a result cannot go to a literal");
    }
    let callee = d.source_or_symbol(target, Type::untyped(d.builder.address_bits()), Fit::Exact)?;
    let (arguments, results) = (places(d, arguments)?, places(d, results)?);
    d.builder.emit(Step::Call(Box::new(Call { callee, arguments, results, prototype })));
    Ok(())
}

fn places<'a>(d: &mut Decoder<'a, '_, '_>, operands: &[Operand<'a>]) -> Result<Vec<Place>> {
    operands.iter().map(|operand| place(d, operand)).collect()
}

fn place<'a>(d: &mut Decoder<'a, '_, '_>, operand: &Operand<'a>) -> Result<Place> {
    let (slot, size) = match (d.register(operand), operand) {
        (Some((slot, ty)), _) => (slot, Some(ty.bytes())),
        (_, &Operand::Literal(Literal::Integer(value))) => (d.builder.constant(value as u64), None),
        (_, &Operand::Literal(Literal::Single(bits))) => (d.builder.constant(bits.into()), Some(4)),
        (_, &Operand::Literal(Literal::Double(bits))) => (d.builder.constant(bits), Some(8)),
        (_, Operand::Name(name)) => match d.builder.symbol(name)? {
            Symbol::Frame { declared: Space::Param, stored: Space::Local, place } => return Ok(place),
            _ => invalid!("`{name}` is not a register or a parameter of a call"),
        },
        _ => invalid!("an argument must be a register, a parameter or a literal"),
    };
    Ok(Place { slot, is_register: true, layout: Layout { size, align: 1 } })
}
