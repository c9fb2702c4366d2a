// Arithmetic on two floats in one 64-bit register, where a processor has it.
//
// A vector of floats is held lane by lane everywhere, so no other rule has to know. It is packed for just these
// instructions. A packing cancels the unpacking before it, and ptxas drops the rest by placing the lanes side by side.

defvar float_pair = Vector<2, f32>;

multiclass OnPairs<Operation op, list<string> names, string mnemonic> {
  let Kind = Optional, Flags = FloatFlags in def "" : Operation<[i64], !listsplat(i64, !size(names))>;
  defvar paired = !cast<Operation>(NAME);
  def : Instruction<!dag(paired, ?, names),
                    mnemonic # "${ftz}.f32x2 $d, " # !interleave(!foreach(name, names, "${" # name # ":reg}"), ", "),
                    [PackedFloatMath]>;

  defvar packed = !dag(paired, !foreach(name, names, !con((bitcast i64), !dag(bitcast, ?, [name]))), ?);
  foreach mode = [contract, Without<contract>]<Condition> in
    def : Expand<!dag(op, !listsplat(float_pair, !size(names)), names), (bitcast (With<[mode]> packed)), [mode, PackedFloatMath]>;
  def : InPieces<[op], Vectors<f32, 3>, 2, [PackedFloatMath]>;

  defvar lanes = !foreach(part, [(trunc i32), (high_half)],
                          (reinterpret i32, !dag(op, !foreach(name, names, (reinterpret f32, !con(part, !dag(!getdagop(part), ?, [name])))), ?)));
  def : Meaning<!dag(paired, ?, names), !dag(join, lanes, ?)>;
}
defm fadd_pairs : OnPairs<fadd, ["a", "b"], "add${rn}">;
defm fsub_pairs : OnPairs<fsub, ["a", "b"], "sub${rn}">;
defm fmul_pairs : OnPairs<fmul, ["a", "b"], "mul${rn}">;
defm fma_pairs : OnPairs<fma, ["a", "b", "c"], "fma.rn">;

def : Expand<(fmuladd Vectors<f32, 2>:$a, $b, $c), (fma $a, $b, $c), [PackedFloatMath]>;
def : Instruction<(fadd_pairs (Inner<fmul_pairs, [contract]> $a, $b), $c),
                  "fma.rn${ftz}.f32x2 $d, ${a:reg}, ${b:reg}, ${c:reg}", [contract, PackedFloatMath]>;
