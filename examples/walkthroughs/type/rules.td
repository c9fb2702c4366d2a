include "nvptx/nvptx.td"

// TensorFloat-32, which IR writes as `target("tf32")`, in registers of its own.
def tf32 : Opaque<"tf32", 32>;
def TF32 : RegisterClass<"%tf", ".b32", [tf32]>;

def : Unary<copy, tf32, "mov.b32">;
// Between classes, the same bits need a move.
def : Instruction<(reinterpret tf32, InRegisters:$a), "mov.b32 $d, ${a:reg}">;
def : Instruction<(reinterpret InRegisters, tf32:$a), "mov.b32 $d, ${a:reg}">;

defm : Accesses<load, store, tf32, ".b32", [AlignedTo<4>]>;
def : Bitcast<[select], tf32>;

def : Intrinsic<"llvm.nvvm.tf32.round", [tf32], [f32], "cvt.rna.tf32.f32 $d, $a0", Pure, [Ampere]>;
