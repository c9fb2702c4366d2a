// Integer arithmetic instructions.

// The hardware does 16-bit arithmetic in 32 bits anyway, and clears spare bits more often than we do.
foreach t = [i32, i64] in {
  defvar s = ".s" # t.Width;
  defvar u = ".u" # t.Width;

  def : Binary<add, t, "add" # s>;
  def : Binary<sub, t, "sub" # s>;
  def : Binary<mul, t, "mul.lo" # s>;
  def : Binary<smin, t, "min" # s>;
  def : Binary<smax, t, "max" # s>;
  def : Binary<umin, t, "min" # u>;
  def : Binary<umax, t, "max" # u>;
  def : Unary<abs, t, "abs" # s>;

  def : Instruction<(sub 0, t:$a), "neg" # s # " $d, $a">;
  def : Instruction<(add (Sole<mul> t:$a, $b), $c), "mad.lo" # s # " $d, $a, $b, $c">;
}

// The 64-bit forms are subroutines of some 70 instructions, which `legalize/divide.td` avoids where it can.
foreach sign = ["s", "u"] in
  foreach name = ["div", "rem"] in {
    let Effect = MayTrap in def long_ # sign # name : Operation<[i64], [i64, i64]>;
    def : Binary<!cast<Operation>(sign # name), i32, name # "." # sign # "32">;
    def : Instruction<(!cast<Operation>("long_" # sign # name) $a, $b), name # "." # sign # "64 $d, $a, $b">;
  }

foreach t = [i16, i32, i64] in {
  def : Binary<smul_high, t, "mul.hi.s" # t.Width>;
  def : Binary<umul_high, t, "mul.hi.u" # t.Width>;
}

def : Binary<ptradd, Pointers<32>, "add.s32">;
def : Binary<ptradd, Pointers<64>, "add.s64">;

def : Binary<sadd_sat, i32, "add.sat.s32">;
def : Binary<ssub_sat, i32, "sub.sat.s32">;

let When = [PackedInt16Math] in {
  def : Binary<add, v2i16, "add.s16x2">;
  def : Binary<smin, v2i16, "min.s16x2">;
  def : Binary<smax, v2i16, "max.s16x2">;
  def : Binary<umin, v2i16, "min.u16x2">;
  def : Binary<umax, v2i16, "max.u16x2">;
}

// Products of extended words. ptxas fuses each with a sum into one instruction, but takes a `mad.wide` apart into three.
multiclass WideProduct<Operation extend, string suffix, int least, int most, int rank> {
  defvar template = "mul.wide" # suffix # " $d, $a, $b";
  def : Instruction<(mul i64, (extend i32:$a), (extend i32:$b)), template>;
  def : Instruction<(mul i64, (extend i32:$a), Imm<i64, least, most>:$b), template>;
  def : Instruction<(shl_by i64, (extend i32:$a), Imm<i32, 1, 30>:$b), "mul.wide" # suffix # " $d, $a, 1<<$b">;
  // It does no better with a `mad.lo` of them. Where both terms of a sum are products, either may be taken.
  defvar summed = "{ .reg .b64 %product;\nmul.wide" # suffix # " %product, $a, $b;\nadd.s64 $d, %product, $c; }";
  let Priority = rank in def : Instruction<(add (Sole<mul> i64, (extend i32:$a), (extend i32:$b)), $c), summed>;
  let Priority = !add(rank, 1) in
    def : Instruction<(add (Sole<mul> i64, (extend i32:$a), Imm<i64, least, most>:$b), $c), summed>;
  // As a product by one, even this is one instruction.
  def : Instruction<(ptradd Pointers<64>:$p, (extend i64, i32:$a)),
                    "{ .reg .b64 %offset;\nmul.wide" # suffix # " %offset, $a, 1;\nadd.s64 $d, ${p:reg}, %offset; }">;
}
defm : WideProduct<sext, ".s32", -2147483648, 0x7fffffff, 61>;
defm : WideProduct<zext, ".u32", 0, 0xffffffff, 63>;

// 128-bit sums, on low and high halves.
foreach name = ["add", "sub"] in {
  def name # _pair : Operation<[i64, i64], [i64, i64, i64, i64]>;
  def : Instruction<(!cast<Operation>(name # "_pair") $a0, $a1, $b0, $b1),
                    name # ".cc.s64 $d0, $a0, $b0;\n" # name # "c.s64 $d1, $a1, $b1", [CarryChains]>;
  let Kind = Optional in def name # _quad : Operation<!listsplat(i64, 4), !listsplat(i64, 8)>;
  def : Instruction<(!cast<Operation>(name # "_quad") $a0, $a1, $a2, $a3, $b0, $b1, $b2, $b3),
                    name # ".cc.s64 $d0, $a0, $b0;\n" # name # "c.cc.s64 $d1, $a1, $b1;\n" #
                    name # "c.cc.s64 $d2, $a2, $b2;\n" # name # "c.s64 $d3, $a3, $b3", [CarryChains]>;
}

foreach t = [i32, i64] in {
  def : Unary<count_ones, t, "popc.b" # t.Width>;
  def : Unary<leading_zeros, t, "clz.b" # t.Width>;
  def : Unary<bitreverse, t, "brev.b" # t.Width>;
}
