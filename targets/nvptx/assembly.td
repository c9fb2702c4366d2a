// What inline assembly asks of the rest of its module.

// Where no version is pinned, a mnemonic or special register raises it if it has all the parts of one of `forms`.
// A part that ends in `::` stands for all that start with it.
class Introduced<int version, list<string> forms, int processor = 20> : Row<"Introduced", ["Available", "Forms"]> {
  Feature Available = Needs<processor, version>;
  list<string> Forms = forms;
}
def : Introduced<40, ["rsqrt.ftz.f64"]>;
def : Introduced<41, ["%total_smem_size", "%dynamic_smem_size"]>;
def : Introduced<42, ["f16x2", "add.f16", "sub.f16", "mul.f16", "fma.f16", "set.f16", "setp.f16"]>;
def : Introduced<43, ["lop3", "cc.s64", "cc.u64", "addc.s64", "addc.u64", "subc.s64", "subc.u64", "madc.s64",
                      "madc.u64"]>;
def : Introduced<50, ["dp4a", "dp2a", "%clock_hi"]>;
def : Introduced<60, ["shfl.sync", "vote.sync", "match", "bar.warp", "barrier", "fence", "relaxed", "acquire",
                      "release", "acq_rel", "weak", "fns", "brx", "wmma", "neg.f16", "neg.f16x2"]>;
def : Introduced<62, ["activemask", "atom.f16x2", "red.f16x2"]>;
def : Introduced<63, ["nanosleep", "atom.f16", "red.f16", "atom.b16", "wmma.aligned"]>;
def : Introduced<64, ["mma"]>;
def : Introduced<65, ["ldmatrix", "cvt.pack", "abs.f16", "abs.f16x2", "m16n8k8", "m8n8k16", "m8n8k32"]>;
def : Introduced<70, ["tanh", "ex2.f16", "ex2.f16x2", "m8n8k128"]>;
def : Introduced<71, ["mma.sp", "mma.and", "wmma.and", "parity", "cvt.f32.bf16"]>;
def : Introduced<72, ["xorsign"]>;
def : Introduced<73, ["alloca", "stacksave", "stackrestore"]>;
def : Introduced<74, ["L1::", "L2::", "createpolicy", "applypriority", "discard"]>;
def : Introduced<75, ["proxy", "cp.async"]>;
def : Introduced<76, ["bmsk", "szext", "%reserved_smem_offset_begin", "%reserved_smem_offset_end",
                      "%reserved_smem_offset_cap", "%reserved_smem_offset_0", "%reserved_smem_offset_1"]>;
def : Introduced<77, ["isspacep.param", "cvta.param"]>;
def : Introduced<78, ["shared::", "bar.cta", "barrier.cta", "movmatrix"]>;
def : Introduced<80, ["elect", "bulk", "expect_tx", "complete_tx", "mbarrier_init", "proxy.async", "s16x2", "u16x2",
                      "relu.s32", "mbarrier.release", "mbarrier.acquire", "mbarrier.cta", "mbarrier.cluster",
                      "mbarrier.shared::cluster", "barrier.relaxed", "barrier.release", "barrier.acquire",
                      "prefetch.tensormap", "%current_graph_exec"]>;
def : Introduced<81, ["multimem", "st.async", "red.async", "atom.v2", "atom.v4", "atom.v8", "red.v2", "red.v4",
                      "red.v8", "satfinite.f16", "satfinite.f16x2", "satfinite.bf16", "satfinite.bf16x2",
                      "satfinite.tf32", "%aggr_smem_size"]>;
def : Introduced<82, ["mmio", "wgmma.sp", "lop3.and", "lop3.or", "multimem.acc::"]>;
def : Introduced<83, ["b128", "tensormap.replace", "tensormap.cp_fenceproxy", "tensormap::", "param::"]>;
def : Introduced<84, ["b128.sys", "mma.e4m3", "mma.e5m2", "wgmma.s8.u8"]>;
def : Introduced<85, ["sp::ordered_metadata"]>;
def : Introduced<86, ["sync_restrict::", "fence.acquire", "fence.release", "mbarrier.arrive.relaxed",
                      "mbarrier.arrive_drop.relaxed", "mbarrier.test_wait.relaxed", "mbarrier.try_wait.relaxed"]>;
def : Introduced<87, ["st.async.global", "red.async.global", "async.mmio", "async.gpu", "async.sys", "cvt.rs",
                      "mma.m16n8k16.e4m3", "mma.m16n8k16.e5m2", "mma.f16.e4m3", "mma.f16.e5m2"]>;
def : Introduced<88, ["ld.v8", "st.v8", "ld.v4.b64", "ld.v4.u64", "ld.v4.s64", "ld.v4.f64", "st.v4.b64", "st.v4.u64",
                      "st.v4.s64", "st.v4.f64", "tcgen05.ld.red", "block16", "block32"]>;
def : Introduced<90, ["enable_smem_spilling"]>;
def : Introduced<91, ["volatile.local", "multimem.cp", "s2f6x2"]>;
def : Introduced<95, ["2pi", "alloc_class"]>;

// These came to older processors late, or have an operand more on newer ones.
def : Introduced<81, ["e4m3x2", "e5m2x2"]>;
def : Introduced<86, ["bulk.shared::cta.mbarrier::"], 90>;
def : Introduced<88, ["min.f32", "max.f32"], 100>;

// `asm goto` stays one statement, which gives the number of the label that it took. In these, `#` is that number,
// `@` the label that the assembly is given for it, and `?` the result.
def : Row<"AssemblyExits", ["Start", "Exit", "End", "Label"]> {
  string Start = "\n\tmov.b32 ?, 0;";
  string Exit = "\n\tbra $$L__exit${:uid};\n@:\n\tmov.b32 ?, #;";
  string End = "\n$$L__exit${:uid}:";
  string Label = "$$L__exit${:uid}_#";
}
