//! The meanings in `targets/generic/` against the reference evaluator, which shares nothing with them.

use std::path::Path;

use fastrand::Rng;
use tdgen::lang::Loader;
use tdgen::{Evaluation, Prover};
use tdgen_rules::{Kind, Op, Query, Slot, Tables, Traits, Type};
use testkit::reference::{self, Float, NoValue, Scalar, Value};

const SAMPLES: usize = 24;
const FLOATS: [(Type, Float); 5] = [
    (Type::float(16, 5), Float::Half),
    (Type::float(16, 8), Float::BFloat),
    (Type::float(32, 8), Float::Single),
    (Type::float(64, 11), Float::Double),
    (Type::float(128, 15), Float::Quad),
];
const POISON_FLAGS: [&str; 9] = ["nsw", "nuw", "exact", "disjoint", "nneg", "samesign", "nnan", "ninf", "poison_edge"];

fn reference_type(ty: Type) -> reference::Type {
    let float = FLOATS.iter().find(|(float, _)| *float == ty);
    reference::Type::Scalar(float.map_or(Scalar::Int(ty.bits()), |&(_, format)| Scalar::Float(format)))
}

fn slot_types(tables: &Tables, slots: &[Slot], types: [Type; 2]) -> Vec<Type> {
    slots.iter().map(|slot| tables.evaluate(slot.ty, types, &|_| Type::VOID)).collect()
}

fn domain(tables: &Tables, op: Op) -> Vec<[Type; 2]> {
    let scalars = [1, 3, 8, 16, 32, 33, 64, 128].map(Type::int).into_iter().chain(FLOATS.map(|(ty, _)| ty));
    let [first, second]: [Vec<Type>; 2] = [0, 1].map(|variable| {
        let is_used = tables.results(op).iter().chain(tables.operands(op)).any(|slot| slot.ty.0 == variable);
        if is_used { scalars.clone().collect() } else { vec![Type::VOID] }
    });
    let pairs = first.iter().flat_map(|&t| second.iter().map(move |&u| [t, u]));
    pairs.filter(|&types| tables.accepts(op, types)).collect()
}

/// What the reference says of an operation with one flag or none. `Ok(None)` is poison or undefined behaviour.
fn expected(name: &str, flag: &str, operands: &[Value], result: &reference::Type) -> Result<Option<Value>, NoValue> {
    let mut operands: Vec<&Value> = operands.iter().collect();
    let is_strict = Value::splat(&reference::Type::int(1), u8::from(flag == "poison_edge"));
    if ["llvm.abs", "llvm.ctlz", "llvm.cttz"].contains(&name) {
        operands.push(&is_strict);
    }
    match reference::evaluate(name, &operands, result) {
        Ok(value) if ["", "poison_edge"].contains(&flag) => Ok(Some(value)),
        Ok(value) => Ok(reference::flag_holds(flag, name, &operands, &value).then_some(value)),
        Err(NoValue::Undefined) => Ok(None),
        Err(unknown) => Err(unknown),
    }
}

/// The flags whose promise the reference can judge. IR cannot write the others on such an operation.
fn is_comparable(name: &str, flag: &str, results: &[Type]) -> bool {
    match flag {
        "exact" => !name.ends_with("rem"),
        "nnan" | "ninf" => name != "select" && results.len() == 1,
        _ => POISON_FLAGS.contains(&flag),
    }
}

#[test]
#[ignore = "needs z3"]
fn meanings_agree_with_the_reference() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("targets");
    let main = root.join("nvptx/nvptx.td");
    let records = Loader::new().include_dir(&root).load(&main).unwrap();
    let prover = Prover::new(&records, &root, &main).unwrap();
    let (tables, mut evaluator, mut rng) = (prover.target().tables(), prover.evaluator(), Rng::with_seed(1));
    let (mut compared, mut faults) = (0, Vec::new());
    for op in prover.exact_operations() {
        let name = tables.name(op);
        // The reference knows only what IR can spell. The other operations are parts of these meanings.
        if tables.find(name.as_bytes()).is_none() && name != "select" || name == "llvm.sincos" {
            continue;
        }
        let domain = domain(&tables, op);
        'types: for &types in &domain {
            let [operand_types, result_types] =
                [tables.operands(op), tables.results(op)].map(|slots| slot_types(&tables, slots, types));
            let result = match result_types[..] {
                [first, second] => reference::Type::pair(reference_type(first), reference_type(second)),
                _ => reference_type(result_types[0]),
            };
            let mut flags = prover.flags(op);
            flags.retain(|(flag, _)| is_comparable(name, flag, &result_types));
            for _ in 0..if domain.len() > FLOATS.len() * 3 { SAMPLES / 3 } else { SAMPLES } {
                let (flag, traits) = rng.choice(&flags).copied().filter(|_| rng.bool()).unwrap_or(("", Traits::NONE));
                let values: Vec<Value> =
                    operand_types.iter().map(|&ty| Value::random(&reference_type(ty), &mut rng)).collect();
                let wanted =
                    expected(name, flag, &values, &result).unwrap_or_else(|_| panic!("no reference for {name}"));
                let bits = values.iter().map(|value| u128::try_from(&value.lanes[0]).unwrap());
                let operands: Vec<(Type, u128)> = operand_types.iter().copied().zip(bits).collect();
                let found = evaluator.evaluate(Query { op, types, traits }, &operands).unwrap();
                let agrees = match (&wanted, &found) {
                    (Some(wanted), Some(Evaluation::Values(lanes))) => {
                        let found =
                            Value { ty: result.clone(), lanes: lanes.iter().map(|&lane| lane.into()).collect() };
                        let moves_bits = ["fneg", "llvm.fabs", "llvm.copysign", "select"].contains(&name);
                        if moves_bits { found == *wanted } else { found.agrees_with(wanted) }
                    }
                    // LLVM leaves these open where the reference refuses them.
                    (None, Some(Evaluation::Values(_))) => {
                        result_types[0].kind() == Kind::Int && (name.ends_with("lround") || name.ends_with("lrint"))
                    }
                    (None, Some(Evaluation::Undefined)) => {
                        name.contains("div") || name.contains("rem") || name.contains(".fix")
                    }
                    (None, Some(Evaluation::Poison)) => true,
                    _ => false,
                };
                compared += 1;
                if !agrees {
                    faults
                        .push(format!("{name} {flag} on {operands:x?}: {found:x?}, but the reference has {wanted:?}"));
                    break 'types;
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(compared > 10_000, "only {compared} were compared");
}
