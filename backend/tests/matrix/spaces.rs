//! What each address space has instructions of its own for: casts, and accesses that the compiler merges or extends.

use fastrand::Rng;
use tdgen_backend::rows::StateSpace;
use testkit::reference::{self, Type, Value};

use crate::buffers::{Buffer, GENERIC, GLOBAL, PARAMETER, TENSOR, hide};
use crate::kernel::{Job, Kernel};
use crate::tally::Tally;
use crate::targets::{Addresses, Target};
use crate::types::{in_ir, random_value, seeded};

const BYTES: usize = 64;

pub fn run(tally: &Tally) {
    for space in StateSpace::ALL.iter().map(|space| space.number).filter(|&space| space != TENSOR) {
        for addresses in [Addresses::Long, Addresses::Short, Addresses::Narrow] {
            let rng = &mut seeded((space, addresses as u32));
            let target = Target { optimizes: true, ..Target::oldest_and_newest(addresses, rng)[1] };
            let pointer = addresses.pointer(space);
            for (bits, count) in [8, 16, 32, 64].into_iter().flat_map(|bits| [1, 2, 4].map(|count| (bits, count))) {
                for is_invariant in [false].into_iter().chain((space == GLOBAL).then_some(true)) {
                    let label = format!("{count} adjacent i{bits} behind {pointer:?}");
                    tally.check(&label, target, &adjacent(pointer, bits, count, is_invariant, rng));
                }
            }
            if space != GENERIC {
                tally.check(&format!("casts of {pointer:?}"), target, &casts(pointer, addresses.pointer(GENERIC), rng));
            }
        }
    }
    // No option makes these pointers short, but a data layout can.
    let rng = &mut seeded("short parameters");
    let mut kernel = casts(tdgen_rules::Type::pointer(PARAMETER, 32), Addresses::Long.pointer(GENERIC), rng);
    kernel.globals.insert_str(0, &format!("target datalayout = \"e-p{PARAMETER}:32:32-i64:64\"\n"));
    tally.check("casts of a short pointer to a parameter", Target::named("sm_90"), &kernel);
}

/// A kernel with one buffer, whose job has the buffer's contents for its first input unless those are fixed.
fn with_buffer(pointer: tdgen_rules::Type, is_invariant: bool, rng: &mut Rng) -> (Kernel, Buffer, Vec<u8>) {
    let mut kernel = Kernel { globals: "!0 = !{}\n".into(), ..Kernel::default() };
    let home = if pointer.space() == GENERIC { GLOBAL } else { pointer.space() };
    let buffer = Buffer::declare(&mut kernel, 0, home, pointer, BYTES, is_invariant, rng);
    let memory = buffer.contents(rng);
    let inputs = Vec::from_iter((!buffer.is_fixed()).then(|| Value::load(&buffer.ty(), &memory)));
    kernel.jobs.push(Job { inputs, outputs: Vec::new() });
    (kernel, buffer, memory)
}

/// Loads some integers, and stores others over them if it can. A lone narrow one is also extended.
fn adjacent(pointer: tdgen_rules::Type, bits: u32, count: usize, is_invariant: bool, rng: &mut Rng) -> Kernel {
    let (mut kernel, buffer, mut memory) = with_buffer(pointer, is_invariant, rng);
    let (ty, word, written) = (Type::int(bits), Type::int(32), in_ir(pointer));
    let place = |n: usize| format!("{written} %at{n}, align {}", 1 << (32 | (n * ty.size())).trailing_zeros());
    for n in 0..count {
        kernel.line(format!("%at{n} = getelementptr {ty}, {}, i32 {n}", buffer.pointer));
        kernel.line(format!(
            "%old{n} = load {ty}, {}{}",
            place(n),
            if is_invariant { ", !invariant.load !0" } else { "" }
        ));
        let mut old = Value::load(&ty, &memory[n * ty.size()..]);
        if count == 1 && bits < 32 {
            kernel.line(format!("%extended = sext {ty} %old{n} to {word}"));
            old = reference::evaluate("sext", &[&old], &word).unwrap();
        }
        kernel.output(&old.ty, if old.ty == ty { format!("%old{n}") } else { "%extended".into() });
        kernel.jobs[0].outputs.push(old);
    }
    if !buffer.is_fixed() {
        for n in 0..count {
            let (new, name) = (random_value(&ty, rng), kernel.input(&ty));
            kernel.line(format!("store {ty} {name}, {}", place(n)));
            new.store(&mut memory[n * ty.size()..]);
            kernel.jobs[0].inputs.push(new);
        }
        buffer.read_back(&mut kernel);
        kernel.jobs[0].outputs.push(Value::load(&buffer.ty(), &memory));
    }
    kernel
}

/// Loads through a generic pointer, and through that cast back, both in plain sight and hidden from the compiler.
fn casts(pointer: tdgen_rules::Type, generic: tdgen_rules::Type, rng: &mut Rng) -> Kernel {
    let (mut kernel, buffer, memory) = with_buffer(pointer, false, rng);
    let (written, word) = (in_ir(pointer), Type::int(32));
    // A parameter that might be written would be copied to the stack.
    kernel.parameters.iter_mut().for_each(|(parameter, _)| *parameter = parameter.replace("byval", "readonly byval"));
    // With a stack variable, combines are tried before the inference of spaces has removed the casts.
    kernel.line("%variable = alloca [2 x i32]  store [2 x i32] zeroinitializer, ptr %variable");
    kernel.line(format!("%generic = addrspacecast {} to ptr", buffer.pointer));
    let hidden = hide(&mut kernel, "generic", "ptr %generic", generic);
    kernel.line(format!("%back = addrspacecast ptr %generic to {written}"));
    kernel.line(format!("%found = addrspacecast {hidden} to {written}"));
    for (n, pointer) in [hidden, format!("{written} %back"), format!("{written} %found")].into_iter().enumerate() {
        kernel.line(format!("%word{n} = load volatile {word}, {pointer}"));
        kernel.output(&word, format!("%word{n}"));
        kernel.jobs[0].outputs.push(Value::load(&word, &memory));
    }
    kernel
}
