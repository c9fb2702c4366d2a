//! Prints the toy machine's code for an operation on integers, as in `toy-target add 64`.

mod lowering;
mod tables;

use std::process::ExitCode;

use lowering::Lowering;
use tables::TABLES;
use tdgen_rules::{Machine, Query, Traits, Type};

fn lower(operation: &str, bits: &str) -> Result<String, String> {
    let op = TABLES.find(operation.as_bytes()).ok_or("IR has no such operation")?;
    let bits = bits.parse().ok().filter(|bits| (1..=Type::MAX_SOURCE_BITS).contains(bits)).ok_or("that is no width")?;
    let query = Query { op, types: [Type::int(bits), Type::VOID], traits: Traits::NONE };
    if !TABLES.accepts(op, query.types) || TABLES.results(op).len() != 1 {
        return Err(format!("`{operation}` is no operation on i{bits} with one result"));
    }
    let mut lowering = Lowering::default();
    let types = Vec::from_iter(TABLES.operands(op).iter().map(|slot| lowering.evaluate(slot.ty, query.types)));
    let operands = Vec::from_iter(types.into_iter().map(|ty| lowering.undef(ty)));
    let result = lowering.apply(query, &operands);
    let inputs = Vec::from_iter(operands.iter().map(|&operand| lowering.spell(operand)));
    let heading = format!("; {} = {operation} i{bits} {}\n", lowering.spell(result), inputs.join(", "));
    Ok(heading + &lowering.finish()?)
}

fn main() -> ExitCode {
    let outcome = match &Vec::from_iter(std::env::args().skip(1))[..] {
        [operation, bits] => lower(operation, bits),
        _ => Err("give an operation and a width, such as `add 64`".into()),
    };
    outcome
        .map(|code| print!("{code}"))
        .map_err(|why| eprintln!("error: {why}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

#[test]
fn wide_sums_carry_and_narrow_products_widen() {
    let words = |operation, bits| Vec::from_iter(lower(operation, bits).unwrap().split_whitespace()).join(" ");
    assert_eq!(words("add", "64"), "; r4:r6 = add i64 r0:r1, r2:r3 adc r4, c5, r0, r2, 0; adc r6, c7, r1, r3, c5;");
    assert_eq!(words("mul", "8"), "; r2 = mul i8 r0, r1 mul r2, r0, r1;");
    assert_eq!(lower("udiv", "32").unwrap_err(), "`udiv` on i32: the toy has no rule for it");
}
