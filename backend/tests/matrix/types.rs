//! Types that stand for every class that the rules tell apart, and values of them.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use fastrand::Rng;
use tdgen_backend::TABLES;
use tdgen_rules::{Kind, Op, Role, Shape, Type};
use testkit::reference::{self, Float, Scalar, Value};

/// The narrowest integer of each class, a few that programs favor, the widest, and all floats and pointers.
pub static SCALARS: LazyLock<Vec<Type>> = LazyLock::new(|| {
    let mut seen = BTreeSet::new();
    let narrowest = (1..=Type::MAX_SOURCE_BITS).filter(|&bits| seen.insert(TABLES.int_classes[bits as usize]));
    let widths: BTreeSet<u32> = narrowest.chain([4, 63, 127, Type::MAX_SOURCE_BITS]).collect();
    let is_wanted = |ty: &Type| matches!(ty.kind(), Kind::Float | Kind::Pointer);
    let others: BTreeSet<Type> = TABLES.other_classes.iter().map(|&(ty, _)| ty).filter(is_wanted).collect();
    widths.into_iter().map(Type::int).chain(others).collect()
});

/// Lanes that can share a register or a byte come in every class of length, and others in one.
pub static VECTORS: LazyLock<Vec<Type>> = LazyLock::new(|| {
    let mut seen = BTreeSet::new();
    let lengths: Vec<u32> = (1..=Type::MAX_LANES).filter(|&n| seen.insert(TABLES.lane_classes[n as usize])).collect();
    let vectors = |(index, element): (usize, &Type)| match element.bits() {
        1 | 4 | 8 | 16 => lengths.iter().map(|&lanes| element.with_lanes(lanes)).collect(),
        // Some processors work on pairs of floats.
        32 if element.kind() == Kind::Float => vec![element.with_lanes(2), element.with_lanes(3)],
        ..=256 => vec![element.with_lanes(2 + index as u32 % 3)],
        _ => Vec::new(),
    };
    let mut vectors: Vec<Type> = SCALARS.iter().enumerate().flat_map(vectors).collect();
    // Each vector that a register holds, and one that is split into such pieces and a rest.
    let each_length = SCALARS.iter().flat_map(|element| lengths.iter().map(|&lanes| element.with_lanes(lanes)));
    for packed in each_length.filter(|&ty| is_register(ty)) {
        let both = [packed, packed.element().with_lanes(2 * packed.lanes() + 1)];
        vectors.extend(Vec::from_iter(both.into_iter().filter(|ty| !vectors.contains(ty))));
    }
    vectors
});

pub fn is_register(ty: Type) -> bool {
    matches!(TABLES.shape(ty), Shape::Register(_))
}

pub fn all() -> impl Iterator<Item = Type> + Clone {
    SCALARS.iter().chain(VECTORS.iter()).copied()
}

/// The operations of LLVM IR that rules must cover.
pub fn spelled_operations() -> impl Iterator<Item = Op> {
    TABLES.spelled.iter().flatten().copied().filter(|&op| TABLES.operation(op).role == Role::Generic)
}

/// Each choice of `T` and `U` among the candidates that an operation is defined on.
pub fn domain(op: Op, candidates: impl Iterator<Item = Type> + Clone) -> Vec<[Type; 2]> {
    let slots = || TABLES.results(op).iter().chain(TABLES.operands(op));
    let [ts, us] = [0, 1].map(|variable| match slots().any(|slot| TABLES.variable(slot) == Some(variable)) {
        true => candidates.clone().filter(|&ty| TABLES.holds(TABLES.signature(op).domain[variable], ty)).collect(),
        false => vec![Type::VOID],
    });
    ts.iter().flat_map(|&t| us.iter().map(move |&u| [t, u])).filter(|&types| TABLES.accepts(op, types)).collect()
}

pub fn slot_type(slot: &tdgen_rules::Slot, types: [Type; 2]) -> Type {
    TABLES.evaluate(slot.ty, types, &|_| unreachable!("no signature names a space"))
}

/// The types of the operands and the result, as the IR has them.
pub fn signature(op: Op, types: [Type; 2]) -> (Vec<reference::Type>, reference::Type) {
    let [operands, mut fields] = [TABLES.operands(op), TABLES.results(op)]
        .map(|slots| slots.iter().map(|slot| in_ir(slot_type(slot, types))).collect::<Vec<_>>());
    (operands, if fields.len() == 1 { fields.remove(0) } else { reference::Type::Struct { fields, is_packed: false } })
}

pub fn in_ir(ty: Type) -> reference::Type {
    let bits = ty.element_bits();
    let is_format = |format: &Float| (format.bits(), format.precision()) == (bits, ty.fraction_bits() + 1);
    let scalar = match ty.kind() {
        Kind::Int => Scalar::Int(bits),
        Kind::Float => Scalar::Float(Float::ALL.into_iter().find(is_format).expect("the reference has each format")),
        Kind::Pointer if bits == 32 => Scalar::ShortPointer(ty.space()),
        Kind::Pointer => Scalar::Pointer(ty.space()),
        _ => panic!("the reference has no type like {ty:?}"),
    };
    if ty.is_vector() { reference::Type::Vector(ty.lanes(), scalar) } else { reference::Type::Scalar(scalar) }
}

/// A pointer gets arbitrary bits, so it must not be followed.
pub fn random_value(ty: &reference::Type, rng: &mut Rng) -> Value {
    let lane = |scalar: Scalar| {
        let drawn = if let Scalar::Float(_) = scalar { scalar } else { Scalar::Int(scalar.bits()) };
        Value::random(&reference::Type::Scalar(drawn), rng).lanes.remove(0)
    };
    Value { ty: ty.clone(), lanes: ty.scalars().into_iter().map(lane).collect() }
}

/// Each case has numbers of its own, which stay the same when others are added. `MATRIX_SEED` changes them all.
pub fn seeded(case: impl std::hash::Hash) -> Rng {
    static SEED: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("MATRIX_SEED").ok());
    Rng::with_seed(rustc_hash::FxBuildHasher.hash_one((&*SEED, case)))
}
