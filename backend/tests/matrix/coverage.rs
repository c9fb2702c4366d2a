//! Each cell of `tdgen coverage` that IR can ask for, against what the compiler does.

use rayon::prelude::*;
use tdgen::Finding;
use tdgen_backend::TABLES;
use tdgen_backend::rows::op;
use tdgen_rules::{Query, Type};

use crate::operations::{self, Variant};
use crate::targets::Target;
use crate::types::{self, in_ir, seeded};

/// A module in which the query is all that could be refused. Its operands come from memory.
fn module(Query { op, types, .. }: Query) -> Option<String> {
    let name = TABLES.name(op);
    let is_read = [op::SELECT, op::PTRADD, op::STACK_ALLOCATE].contains(&op) || TABLES.find(name.as_bytes()).is_some();
    if !is_read || !operations::is_valid(op, types) {
        return None;
    }
    let [t, u] = types.map(|ty| if ty == Type::VOID { String::new() } else { in_ir(ty).to_string() });
    let alignment = types[0].bytes().next_power_of_two().max(32);
    let (operands, result) = types::signature(op, types);
    let typed = Vec::from_iter(operands.iter().enumerate().map(|(index, ty)| format!("{ty} %x{index}")));
    let instruction = match op {
        op::LOAD => format!("load {t}, {u} %x0, align {alignment}"),
        op::STORE => format!("store {t} %x0, {u} %x1, align {alignment}"),
        op::CMPXCHG => format!("cmpxchg {} monotonic monotonic, align {alignment}", typed.join(", ")),
        op::SELECT => format!("select {}", typed.join(", ")),
        op::PTRADD => format!("getelementptr i8, {}", typed.join(", ")),
        op::STACK_ALLOCATE => format!("alloca i8, {}, addrspace({})", typed[0], types[0].space()),
        _ if name.starts_with("atomicrmw") => format!("{name} {} monotonic, align {alignment}", typed.join(", ")),
        op::MEMCPY | op::MEMMOVE | op::MEMSET => format!("call void @{name}({}, i1 false)", typed.join(", ")),
        _ if !TABLES.operation(op).properties.is_pure() && name.starts_with("llvm.") && !name.contains(".fix") => {
            let aligned = |operand: &String| match operand.rsplit_once(' ') {
                Some((ty, value)) if ty.contains("ptr") && name.contains("masked") => format!("{ty} align 32 {value}"),
                _ => operand.clone(),
            };
            let result = if TABLES.results(op).is_empty() { "void".into() } else { result.to_string() };
            format!("call {result} @{name}({})", Vec::from_iter(typed.iter().map(aligned)).join(", "))
        }
        _ => return Some(operations::expression(op, types, Variant::Plain, &mut seeded(name))?.kernel().ir()),
    };
    let loads = operands.iter().enumerate().map(|(index, ty)| format!("%x{index} = load volatile {ty}, ptr %io\n"));
    let instruction = match TABLES.results(op) {
        [] => instruction,
        _ => format!("%r = {instruction}\nstore {result} %r, ptr %io"),
    };
    Some(format!("define void @f(ptr %io) {{\n{}{instruction}\nret void\n}}\n", String::from_iter(loads)))
}

/// Nothing if IR cannot ask.
fn compare(finding: &Finding, target: Target) -> Option<Result<(), String>> {
    let ir = module(finding.query)?;
    let outcome = target.compile_with_rules(&ir);
    let agrees = match (&outcome, finding.reason) {
        // The reader says this itself.
        (Err(message), Some(_)) if message.starts_with("the stack is not in address space") => true,
        (Err(message), Some(reason)) => message.ends_with(reason),
        (Ok((ptx, _)), None) => ptx.contains("call") == (finding.mark == 'R'),
        _ => false,
    };
    let (outcome, Finding { mark, reason, .. }) = (outcome.map(|(ptx, _)| ptx.contains("call")), finding);
    Some(if agrees {
        Ok(())
    } else {
        Err(format!("{target}: the grid has {mark} {reason:?}, for {outcome:?} of\n{ir}"))
    })
}

#[test]
fn the_grid_says_what_the_compiler_does() {
    let root = std::path::Path::new(tdgen_targets::ROOT);
    let rules = tdgen::Target::load(root, &root.join("nvptx/nvptx.td")).unwrap();
    for processor in ["sm_50", "sm_80", "sm_121"] {
        let findings =
            Vec::from_iter(rules.explainer(Some(processor), None).unwrap().coverage(&[]).unwrap().findings());
        let target = Target { optimizes: false, ..Target::named(processor) };
        let outcomes: Vec<_> = findings.par_iter().filter_map(|finding| compare(finding, target)).collect();
        let wrong = Vec::from_iter(outcomes.iter().cloned().filter_map(Result::err));
        println!("{processor}: IR can ask {} of {} queries", outcomes.len(), findings.len());
        assert!(wrong.is_empty(), "{} disagree, such as\n{}", wrong.len(), wrong[..wrong.len().min(400)].join("\n"));
        assert!(outcomes.len() * 4 > findings.len() * 3);
    }
}
