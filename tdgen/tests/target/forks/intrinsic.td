// Any bitwise function of three words, from its table of eight results.

def : Intrinsic<"llvm.nvvm.lookup3", [i32], [i32, i32, i32, Imm<i32, 0, 255>],
                "lop3.b32 $d, $a0, $a1, $a2, $a3", Pure, [Needs<50, 43>]>;
