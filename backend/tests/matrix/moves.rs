//! What moves values without computing: phis, calls, parameters, globals, casts and shuffles, on each type.

use fastrand::Rng;
use rayon::prelude::*;
use tdgen_backend::rows::op;
use testkit::reference::{Float, Scalar, Type, Value};

use crate::expression::{Expression, apply, number};
use crate::kernel::{Agreement, Job, Kernel};
use crate::tally::Tally;
use crate::targets::{Addresses, Target};
use crate::types::{self, in_ir, random_value, seeded};

const AGGREGATES: usize = 200;
const WORD: Type = Type::int(32);

/// Writes a kernel that gives back `%x0` and `%x1`, which hold the values.
type Route = fn(&mut Kernel, &[Value; 2]);
const ROUTES: [(&str, Route); 6] = [
    ("phis", phis),
    ("calls", calls),
    ("variable arguments", variable_arguments),
    ("kernel parameters", kernel_parameters),
    ("globals", globals),
    ("a copy of an argument", by_value),
];

pub fn run(tally: &Tally) {
    types::all().collect::<Vec<_>>().into_par_iter().for_each(|ty| {
        let rng = &mut seeded(ty);
        let Some(addresses) = Addresses::having(&[ty], rng) else { return };
        check(tally, &in_ir(ty), addresses, rng);
        for used_as in [op::VALUE, op::VARIABLE, op::KERNEL_PARAMETER, op::FUNCTION_PARAMETER] {
            tally.note_type(used_as, ty);
        }
    });
    (0..AGGREGATES).into_par_iter().for_each(|index| {
        let rng = &mut seeded(index);
        check(tally, &aggregate(2, rng), Addresses::Long, rng);
    });
}

fn aggregate(depth: u32, rng: &mut Rng) -> Type {
    let member = |rng: &mut Rng| {
        if depth > 0 && rng.u32(..4) == 0 {
            return aggregate(depth - 1, rng);
        }
        let exists = |ty: &tdgen_rules::Type| {
            ty.bits() <= 256 && (ty.kind() != tdgen_rules::Kind::Pointer || ty.element_bits() == 64 && ty.space() <= 1)
        };
        let candidates = if rng.u32(..4) == 0 { &types::VECTORS } else { &types::SCALARS };
        in_ir(rng.choice(candidates.iter().copied().filter(exists).collect::<Vec<_>>()).unwrap())
    };
    match rng.u32(..4) {
        0 => Type::Array(rng.u32(..7), Box::new(member(rng))),
        kind => Type::Struct { fields: (0..rng.u32(..5)).map(|_| member(rng)).collect(), is_packed: kind == 1 },
    }
}

fn check(tally: &Tally, ty: &Type, addresses: Addresses, rng: &mut Rng) {
    for (name, route) in ROUTES {
        let (values, mut kernel) = ([(); 2].map(|()| random_value(ty, rng)), Kernel::default());
        kernel.inputs = vec![ty.clone(); 2];
        kernel.jobs.push(Job { inputs: values.to_vec(), outputs: values.to_vec() });
        route(&mut kernel, &values);
        tally.check(&format!("{ty} through {name}"), Target::any(addresses, rng), &kernel);
    }
    for expression in rearrangements(ty, rng) {
        let mut kernel = expression.with_jobs(3, rng).expect("the reference has each operation");
        kernel.agreement = Agreement::Bits;
        let Expression::Apply { name, ty: result, .. } = expression else { unreachable!() };
        tally.check(&format!("`{name}` from {ty} to {result}"), Target::any(addresses, rng), &kernel);
    }
}

/// Two phis that swap their values an odd number of times.
fn phis(kernel: &mut Kernel, [Value { ty, .. }, _]: &[Value; 2]) {
    let rounds = kernel.input(&WORD);
    kernel.jobs[0].inputs.push(Value::splat(&WORD, 3));
    kernel.line(format!(
        "br label %again
        again:
          %a = phi {ty} [%x0, %entry], [%b, %again]
          %b = phi {ty} [%x1, %entry], [%a, %again]
          %round = phi i32 [0, %entry], [%next, %again]
          %next = add i32 %round, 1
          %goes_on = icmp ult i32 %round, {rounds}
          br i1 %goes_on, label %again, label %done
        done:"
    ));
    kernel.outputs = vec![(ty.clone(), "%b".into()), (ty.clone(), "%a".into())];
}

fn calls(kernel: &mut Kernel, [Value { ty, .. }, _]: &[Value; 2]) {
    kernel.globals = format!(
        "define {ty} @last(i8 %before, {ty} %first, {ty} %last) noinline {{ ret {ty} %last }}
        @callee = addrspace(1) global ptr @last"
    );
    kernel.line(format!(
        "%direct = call {ty} @last(i8 1, {ty} %x1, {ty} %x0)
        %callee = load volatile ptr, ptr addrspace(1) @callee
        %indirect = call {ty} %callee(i8 1, {ty} %x0, {ty} %x1)"
    ));
    kernel.outputs = vec![(ty.clone(), "%direct".into()), (ty.clone(), "%indirect".into())];
}

fn variable_arguments(kernel: &mut Kernel, [Value { ty, .. }, _]: &[Value; 2]) {
    kernel.globals = format!(
        "define {{ {ty}, {ty} }} @both(i32 %fixed, ...) noinline {{
          %list = alloca ptr
          %copy = alloca ptr
          call void @llvm.va_start.p0(ptr %list)
          %skipped = va_arg ptr %list, i32
          %a = va_arg ptr %list, {ty}
          call void @llvm.va_copy.p0(ptr %copy, ptr %list)
          %b = va_arg ptr %copy, {ty}
          call void @llvm.va_end.p0(ptr %list)
          %half = insertvalue {{ {ty}, {ty} }} poison, {ty} %a, 0
          %both = insertvalue {{ {ty}, {ty} }} %half, {ty} %b, 1
          ret {{ {ty}, {ty} }} %both
        }}"
    );
    kernel.line(format!("%both = call {{ {ty}, {ty} }} (i32, ...) @both(i32 0, i32 1, {ty} %x0, {ty} %x1)"));
    for field in 0..2 {
        kernel.line(format!("%y{field} = extractvalue {{ {ty}, {ty} }} %both, {field}"));
        kernel.output(ty, format!("%y{field}"));
    }
}

fn image(value: &Value) -> Vec<u8> {
    let mut bytes = vec![0; value.ty.size()];
    value.store(&mut bytes);
    bytes
}

fn kernel_parameters(kernel: &mut Kernel, [direct, in_memory]: &[Value; 2]) {
    let ty = &direct.ty;
    kernel.parameters = vec![(format!("{ty} %a"), image(direct)), (format!("ptr byval({ty}) %p"), image(in_memory))];
    kernel.line(format!("%b = load {ty}, ptr %p, align {}", ty.alignment()));
    kernel.outputs = vec![(ty.clone(), "%a".into()), (ty.clone(), "%b".into())];
}

/// The second is also read as bytes, padding and all.
fn globals(kernel: &mut Kernel, [a, b]: &[Value; 2]) {
    let (ty, bytes) = (&a.ty, Type::Array(a.ty.size() as u32, Box::new(Type::int(8))));
    kernel.globals = format!("@a = addrspace(4) global {ty} {a}\n@b = addrspace(1) global {ty} {b}");
    kernel.line(format!(
        "%a = load {ty}, ptr addrspace(4) @a
        %b = load {ty}, ptr addrspace(1) @b
        %bytes = load {bytes}, ptr addrspace(1) @b"
    ));
    kernel.jobs[0].outputs.push(Value::load(&bytes, &image(b)));
    kernel.outputs = vec![(ty.clone(), "%a".into()), (ty.clone(), "%b".into()), (bytes, "%bytes".into())];
}

/// The callee overwrites its copy, which the caller must not see.
fn by_value(kernel: &mut Kernel, [Value { ty, .. }, _]: &[Value; 2]) {
    kernel.globals = format!(
        "define {ty} @overwrite(ptr byval({ty}) %p, {ty} %new) noinline {{
          store volatile {ty} %new, ptr %p
          %seen = load volatile {ty}, ptr %p
          ret {ty} %seen
        }}"
    );
    kernel.line(format!(
        "%slot = alloca {ty}
        store {ty} %x0, ptr %slot
        %b = call {ty} @overwrite(ptr byval({ty}) %slot, {ty} %x1)
        %a = load {ty}, ptr %slot"
    ));
    kernel.outputs = vec![(ty.clone(), "%a".into()), (ty.clone(), "%b".into())];
}

fn rearrangements(ty: &Type, rng: &mut Rng) -> Vec<Expression> {
    let input = |index, ty: &Type| Expression::Input(index, ty.clone());
    let (a, b, members) = (input(0, ty), input(1, ty), ty.members());
    let select = |condition: &Type| apply("select", [input(2, condition), a.clone(), b.clone()], ty);
    let mut all = vec![select(&Type::int(1)), apply("freeze", [a.clone()], ty)];
    let position = rng.usize(..members.len().max(1));
    let constant_index = number(&WORD, position as i64);
    match *ty {
        Type::Vector(lanes, scalar) => {
            let index_type = Type::int([8, 32, 64, 128][rng.usize(..4)]);
            let within = |index| {
                apply("urem", [input(index, &index_type), number(&index_type, lanes.min(127).into())], &index_type)
            };
            for [first, second] in [[constant_index.clone(), constant_index], [within(1), within(2)]] {
                all.push(apply("extractelement", [a.clone(), first], &members[0]));
                all.push(apply("insertelement", [a.clone(), input(1, &members[0]), second], ty));
            }
            for length in [lanes, rng.u32(1..=9)] {
                let picks = (0..length).map(|_| rng.u32(..2 * lanes).into()).collect();
                let mask = Expression::Constant(Value { ty: Type::Vector(length, Scalar::Int(32)), lanes: picks });
                all.push(apply("shufflevector", [a.clone(), b.clone(), mask], &Type::Vector(length, scalar)));
            }
            all.push(select(&ty.with_scalar(Scalar::Int(1))));
        }
        _ if members.is_empty() => {}
        _ => {
            all.push(apply("extractvalue", [a.clone(), constant_index.clone()], &members[position]));
            all.push(apply("insertvalue", [a.clone(), input(1, &members[position]), constant_index], ty));
        }
    }
    match ty.scalar() {
        Some(Scalar::Pointer(_) | Scalar::ShortPointer(_)) => {
            for ints in [1, 17, 32, 64, 128].map(|bits| ty.with_scalar(Scalar::Int(bits))) {
                all.extend([apply("ptrtoint", [a.clone()], &ints), apply("inttoptr", [input(0, &ints)], ty)]);
            }
        }
        Some(_) => all.extend(same_size(ty, rng).iter().map(|other| apply("bitcast", [a.clone()], other))),
        None => {}
    }
    all
}

/// A few types that have as many bits.
fn same_size(ty: &Type, rng: &mut Rng) -> Vec<Type> {
    let ints = [1, 2, 3, 4, 8, 16, 24, 32, 64, 128, ty.bits()].map(Scalar::Int);
    let divides = |scalar: &Scalar| ty.bits().is_multiple_of(scalar.bits()) && ty.bits() / scalar.bits() <= 128;
    let filled = |scalar: Scalar| match ty.bits() / scalar.bits() {
        1 => Type::Scalar(scalar),
        lanes => Type::Vector(lanes, scalar),
    };
    rng.choose_multiple(ints.into_iter().chain(Float::ALL.map(Scalar::Float)).filter(divides).map(filled), 5)
}
