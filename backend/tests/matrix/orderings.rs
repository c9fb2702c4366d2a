//! One thread cannot tell whether an ordering or a scope was kept, so these read the instructions. What they expect
//! follows from the memory consistency model in the PTX manual.

use crate::targets::Target;

/// The fences, and the accesses to global memory, in order.
fn accesses(processor: &str, body: &str) -> String {
    let ir = format!(
        "define void @f(ptr addrspace(1) %p, i8 %byte, i32 %word, i128 %wide, float %real) {{\n{body}\nret void }}"
    );
    let ptx = Target::named(processor).compile(&ir).unwrap();
    let words = ptx.split([' ', '\t', '\n', ';']);
    words
        .filter(|word| word.contains(".global.") || word.starts_with("fence") || word.starts_with("membar"))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn orderings_and_scopes_are_kept() {
    let load = |how: &str| format!("load atomic i32, ptr addrspace(1) %p {how}, align 4");
    let store = |how: &str| format!("store atomic i32 %word, ptr addrspace(1) %p {how}, align 4");
    let update = |what: &str, value: &str, how: &str| format!("atomicrmw {what} ptr addrspace(1) %p, {value} {how}");
    let swap = |how: &str| format!("cmpxchg ptr addrspace(1) %p, i32 0, i32 %word {how}");
    let [block, cluster, device] = ["block", "cluster", "device"].map(|scope| format!("syncscope(\"{scope}\")"));
    let cases = [
        ("sm_70", load("acquire"), "ld.acquire.sys.global.b32"),
        ("sm_70", load(&format!("{block} seq_cst")), "fence.sc.cta ld.acquire.cta.global.b32"),
        ("sm_70", store(&format!("{device} monotonic")), "st.relaxed.gpu.global.b32"),
        ("sm_70", store("seq_cst"), "fence.sc.sys st.release.sys.global.b32"),
        ("sm_80", store(&format!("{cluster} release")), "st.release.gpu.global.b32"),
        ("sm_90", store(&format!("{cluster} release")), "st.release.cluster.global.b32"),
        (
            "sm_70",
            [store("release"), store("release")].join("\n"),
            "st.release.sys.global.b32 st.release.sys.global.b32",
        ),
        ("sm_70", store(&format!("{block} monotonic")).replace("atomic", "atomic volatile"), "st.volatile.global.b32"),
        ("sm_70", store("release").replace("atomic", "atomic volatile"), "st.release.sys.global.b32"),
        ("sm_70", load("acquire") + ", !invariant.load !{}", "ld.acquire.sys.global.b32"),
        ("sm_70", "load atomic i8, ptr addrspace(1) %p acquire, align 1".into(), "ld.acquire.sys.global.b8"),
        (
            "sm_70",
            "store atomic i128 %wide, ptr addrspace(1) %p release, align 16".into(),
            "st.release.sys.global.b128",
        ),
        ("sm_70", update("add", "i32 %word", "monotonic"), "atom.relaxed.sys.global.add.u32"),
        ("sm_70", update("sub", "i32 %word", &format!("{block} acq_rel")), "atom.acq_rel.cta.global.add.u32"),
        ("sm_70", update("xchg", "i32 %word", "seq_cst"), "fence.sc.sys atom.acquire.sys.global.exch.b32"),
        (
            "sm_70",
            update("fmax", "float %real", &format!("{device} release")),
            "ld.relaxed.gpu.global.b32 atom.release.gpu.global.cas.b32",
        ),
        (
            "sm_70",
            update("add", "i8 %byte", &format!("{block} seq_cst")),
            "fence.sc.cta ld.relaxed.cta.global.b32 atom.acquire.cta.global.cas.b32",
        ),
        (
            "sm_90",
            update("xchg", "i128 %wide", "acq_rel"),
            "ld.relaxed.sys.global.b128 atom.acq_rel.sys.global.cas.b128",
        ),
        ("sm_70", swap("release acquire"), "atom.acq_rel.sys.global.cas.b32"),
        ("sm_70", swap("monotonic seq_cst"), "fence.sc.sys atom.acquire.sys.global.cas.b32"),
        ("sm_70", format!("fence {device} acquire"), "fence.acq_rel.gpu"),
        ("sm_70", "fence syncscope(\"singlethread\") seq_cst".into(), ""),
        ("sm_60", load(&format!("{block} acquire")), "membar.cta ld.volatile.global.b32 membar.cta"),
        ("sm_60", store(&format!("{device} release")), "membar.gl st.volatile.global.b32 membar.gl"),
        ("sm_60", update("add", "i32 %word", "monotonic"), "atom.sys.global.add.u32"),
        ("sm_50", update("add", "i32 %word", "seq_cst"), "membar.sys atom.global.add.u32 membar.sys"),
    ];
    for (processor, body, expected) in cases {
        assert_eq!(accesses(processor, &body), expected, "{body} on {processor}");
    }
}
