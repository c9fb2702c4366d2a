// Comparison and selection instructions.

foreach registers = [B32, B64] in {
  defvar width = registers.Width;
  defvar t = AllOf<[registers.Types, AnyOf<[AnyInt, AnyPointer]>]>;

  // ptxas unrolls a loop that ends on equality with a signed test, but guards that with a test of the type named here.
  // With any but a signed one, a counter that passes the largest signed number can miss its end.
  foreach op = [eq, ne] in
    def : Binary<op, t, "setp." # op # ".s" # width>;
  foreach op = [ult, ule, ugt, uge, slt, sle, sgt, sge] in {
    defvar name = !cast<string>(op);
    def : Binary<op, t, "setp." # !substr(name, 1) # "." # !substr(name, 0, 1) # width>;
  }

  def : Instruction<(select $c, Except<registers.Types, [f32, f64]>:$a, $b), "selp.b" # width # " $d, $a, $b, $c">;
}

def : Instruction<(select $c, Floats16:$a, $b), "selp.b16 $d, $a, $b, $c">;
foreach t = [f32, f64] in
  def : Instruction<(select $c, t:$a, $b), "selp." # t # " $d, $a, $b, $c">;

foreach op = FloatCompares in {
  defvar relation = !substr(op.Predicate, 1);
  defvar setp = "setp." # !cond(!eq(op, ford) : "num", !eq(op, funo) : "nan",
                                !eq(!substr(op.Predicate, 0, 1), "o") : relation, true : relation # "u");
  def : Binary<op, f16, setp # ".f16", [HalfMath]>;
  def : Binary<op, bf16, setp # ".bf16", [Hopper]>;
  def : Binary<op, f32, setp # "${ftz}.f32">;
  def : Binary<op, f64, setp # ".f64">;
}
