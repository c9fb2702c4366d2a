//! What each instruction means, in the manual's families. Decoding consumes every modifier or fails.

mod bits;
mod compare;
mod control;
mod convert;
mod decoder;
mod floating;
mod integer;
mod movement;
mod operands;
mod parallel;

pub use bits::{look_up, pick_bytes, selectors_of};
pub use compare::comparison;
use decoder::Decoder;
pub use floating::{Mode, pick, rounded};
pub use parallel::{integer_operation, lanes_where, matching, shuffling, update};

use crate::code::Step;
use crate::error::{Error, ErrorKind, Result};
use crate::load::Builder;
use crate::modifiers::Modifiers;
use crate::syntax::Instruction;
use crate::types::Type;

pub fn decode<'a>(builder: &mut Builder<'a, '_>, instruction: &'a Instruction<'a>) -> Result<()> {
    let mut decoder = Decoder::new(builder, instruction);
    decode_guarded(&mut decoder).map_err(|mut error| {
        error.message = format!("`{}`: {}", decoder.mnemonic(), error.message);
        error
    })
}

fn decode_guarded(d: &mut Decoder) -> Result<()> {
    let skip = d.instruction.guard.as_ref().map(|guard| {
        let (condition, target) = (d.source(guard, Type::PRED)?, d.builder.new_label());
        d.builder.emit(Step::JumpUnless { condition, target });
        Ok::<_, Error>(target)
    });
    let skip = skip.transpose()?;
    dispatch(d)?;
    d.check_all_taken()?;
    if let Some(label) = skip {
        d.builder.place_label(label);
    }
    Ok(())
}

fn dispatch(d: &mut Decoder) -> Result<()> {
    let is_float = d.modifiers.iter().any(|name| Type::from_name(name).is_some_and(|ty| ty.format().is_some()));
    let opcode = d.instruction.opcode;
    match opcode {
        "add" | "sub" | "mul" | "mad" | "fma" | "div" | "rcp" | "sqrt" if is_float => floating::arithmetic(d),
        "min" | "max" if is_float => floating::extremum(d),
        "abs" | "neg" | "copysign" if is_float => floating::sign(d),
        "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "tanh" => floating::approximation(d),
        "testp" => floating::classify(d),

        "add" | "sub" | "addc" | "subc" => integer::sum(d),
        "mul" | "mad" | "madc" | "mul24" | "mad24" => integer::product(d),
        "div" | "rem" => integer::quotient(d),
        "abs" | "neg" | "min" | "max" | "sad" => integer::magnitude(d),
        "dp4a" | "dp2a" => integer::dot_product(d),

        "and" | "or" | "xor" | "not" | "cnot" => bits::logic(d),
        "lop3" => bits::truth_table(d),
        "shl" | "shr" => bits::shift(d),
        "shf" => bits::funnel_shift(d),
        "popc" | "clz" | "brev" | "bfind" => bits::scan(d),
        "fns" => bits::find_nth(d),
        "bfe" | "bfi" => bits::field(d),
        "szext" | "bmsk" => bits::low_bits(d),
        "prmt" => bits::permute(d),

        "setp" | "set" => compare::set(d),
        "selp" | "slct" => compare::select(d),
        "cvt" => convert::convert(d),

        "mov" => movement::mov(d),
        "ld" | "ldu" => movement::load(d),
        "st" if !d.modifiers.iter().any(|name| ["async", "bulk"].contains(name)) => movement::store(d),
        "cp" if !d.modifiers.iter().any(|name| ["bulk", "reduce", "mbarrier"].contains(name)) => movement::copy(d),
        "cvta" => movement::convert_address(d),
        "isspacep" => movement::test_space(d),
        "prefetch" | "prefetchu" | "createpolicy" | "applypriority" => movement::cache_hint(d),
        "alloca" | "stacksave" | "stackrestore" => movement::stack(d),

        "bra" | "brx" => control::branch(d),
        "call" => control::call(d),
        // With no debugger attached, a breakpoint ends the kernel as a trap does.
        "ret" | "exit" | "trap" | "brkpt" => control::stop(d),

        "atom" | "red" if !d.modifiers.contains(&"async") => parallel::atomic(d),
        "fence" | "membar" => parallel::fence(d),
        "nanosleep" => parallel::sleep(d),
        "bar" | "barrier" if !d.modifiers.contains(&"cluster") => parallel::barrier(d),
        "shfl" => parallel::shuffle(d),
        "vote" => parallel::vote(d),
        "match" => parallel::match_lanes(d),
        "redux" => parallel::reduce(d),
        "activemask" | "elect" => parallel::membership(d),
        _ => Err(Error::new(ErrorKind::UnknownInstruction(d.mnemonic()), "the interpreter lacks this instruction")),
    }
}
