use testkit::reference::{BigInt, Float, NoValue, Scalar, Type, Value, evaluate, flag_holds, spell};

fn int(bits: u32, number: impl Into<BigInt>) -> Value {
    Value::splat(&Type::int(bits), number)
}

fn float(format: Float, bits: u128) -> Value {
    Value::splat(&Type::Scalar(Scalar::Float(format)), bits)
}

fn vector(bits: u32, lanes: &[u32]) -> Value {
    Value {
        ty: Type::Vector(lanes.len() as u32, Scalar::Int(bits)),
        lanes: lanes.iter().map(|&lane| lane.into()).collect(),
    }
}

#[track_caller]
fn check(name: &str, operands: &[Value], expected: Value) {
    assert_eq!(evaluate(name, &Vec::from_iter(operands), &expected.ty), Ok(expected), "{name}");
}

#[test]
fn integers() {
    check("sdiv", &[int(129, -7), int(129, 2)], int(129, -3));
    check("ashr", &[int(5, -15), int(5, 2)], int(5, -4));
    check("llvm.fshr", &[int(7, 1), int(7, 0), int(7, 9)], int(7, 32));
    check("llvm.bswap", &[int(48, 0x0102_0304_0506u64)], int(48, 0x0605_0403_0201u64));
    check("llvm.sshl.sat", &[int(8, -65), int(8, 1)], int(8, -128));
    check("llvm.vector.reduce.smin", &[vector(4, &[3, 9, 15])], int(4, 9));
    check("bitcast", &[vector(4, &[1, 2, 3])], int(12, 0x321));
}

#[test]
fn conversions_round_once() {
    // Just above a tie of bfloat, by less than a float or a double can hold.
    let above_tie = (BigInt::from(0x101) << 100) + 1;
    check("uitofp", &[int(200, above_tie)], float(Float::BFloat, ((127 + 108) << 7) + 1));
    check("fptrunc", &[float(Float::Double, 0x3ff0_1000_0000_0001)], float(Float::BFloat, 0x3f81));
    check("sitofp", &[int(1, 1)], float(Float::Half, 0xbc00));
    check("sitofp", &[int(256, BigInt::from(-1) << 200)], float(Float::Single, 0xff80_0000));
    check("fptoui", &[float(Float::Single, 0x7f00_0000)], int(130, BigInt::from(1) << 127));
    check("llvm.fptosi.sat", &[float(Float::Half, 0xfc00)], int(65, BigInt::from(-1) << 64));
    check("llvm.lround", &[float(Float::Single, 0xc020_0000)], int(32, -3));
    check(
        "llvm.sqrt",
        &[float(Float::Double, 2f64.to_bits().into())],
        float(Float::Double, 2f64.sqrt().to_bits().into()),
    );
}

#[test]
fn undefined_results_are_reported() {
    let cases = [
        ("udiv", vec![int(8, 1), int(8, 0)]),
        ("srem", vec![int(8, -128), int(8, -1)]),
        ("shl", vec![int(8, 1), int(8, 8)]),
        ("fptosi", vec![float(Float::Half, 0x5800)]),
        ("extractelement", vec![vector(8, &[1, 2]), int(32, 2)]),
    ];
    for (name, operands) in cases {
        assert_eq!(evaluate(name, &Vec::from_iter(&operands), &Type::int(8)), Err(NoValue::Undefined), "{name}");
    }
    assert_eq!(evaluate("frob", &[&int(8, 1), &int(8, 1)], &Type::int(8)), Err(NoValue::UnknownOperation));
}

#[test]
fn flags_hold_only_without_wrapping() {
    let holds = |flag, name, a, b| flag_holds(flag, name, &[&int(8, a), &int(8, b)], &int(8, 0));
    assert!(holds("nuw", "add", 127, 1) && !holds("nsw", "add", 127, 1));
    assert!(holds("nsw", "shl", -1, 7) && !holds("nuw", "shl", -1, 7));
    assert!(holds("exact", "ashr", -8, 3) && !holds("exact", "sdiv", -8, 3));
}

#[test]
fn intrinsics_are_spelled_with_their_types() {
    let (from, to) = (Type::Vector(2, Scalar::Float(Float::BFloat)), Type::Vector(2, Scalar::Int(3)));
    let spelling = spell("llvm.fptosi.sat", &[], &[(&from, "%a".into())], &to);
    assert_eq!(spelling.instruction, "call <2 x i3> @llvm.fptosi.sat.v2i3.v2bf16(<2 x bfloat> %a)");
}
