// Single- and double-precision arithmetic.

// A type, with or without flushing, as an intrinsic's name and an instruction end.
class Precision<Float type, string letter, string ftz = ""> {
  Float Type = type;
  string Ftz = ftz;
  string Name = ftz # letter;
  string Suffix = ftz # "." # type;
}
defvar SinglePrecisions = !foreach(ftz, MaybeFtz, Precision<f32, ".f", ftz>);
defvar Precisions = !listconcat(SinglePrecisions, [Precision<f64, ".d">]);

class FloatFunction<string name, int count, Precision p, string mnemonic = name, list<Condition> when = []>
    : Function<name # p.Name, p.Type, count, mnemonic # p.Suffix, when>;

foreach rounding = Roundings in {
  foreach p = Precisions in {
    foreach name = ["rcp", "sqrt"] in def : FloatFunction<name # rounding, 1, p>;
    foreach name = ["add", "mul", "div"] in def : FloatFunction<name # rounding, 2, p>;
    def : FloatFunction<"fma" # rounding, 3, p>;
  }
  foreach ftz = MaybeFtz in {
    def : Function<"add" # rounding # ftz # ".sat.f", f32, 2, "add" # rounding # ".sat" # ftz # ".f32">;
    def : Function<"fma" # rounding # ftz # ".sat.f", f32, 3, "fma" # rounding # ftz # ".sat.f32">;
  }
}

// After LLVM 22, the rounding is a last argument, numbered as `llvm.get.rounding` does it.
class Rounding<int number, string qualifier, string name> {
  OperandPattern Argument = Is<i32, number>;
  string Qualifier = qualifier;
  // As constrained intrinsics have it.
  string Name = name;
}
def ToNearest : Rounding<1, ".rn", "tonearest">;
defvar DirectedRoundings = [Rounding<0, ".rz", "towardzero">, Rounding<2, ".rp", "upward">, Rounding<3, ".rm", "downward">];

class RoundedOp<string name, string mnemonic, int count> {
  string Name = name;
  string Mnemonic = mnemonic;
  int Count = count;
}
defvar RoundedOps = [RoundedOp<"fadd", "add", 2>, RoundedOp<"fmul", "mul", 2>, RoundedOp<"fma", "fma", 3>];

// An instruction for each of the `registers` that hold a `t`.
class RoundedFunction<RoundedOp op, string qualifiers, Rounding r, TypeSet t, string type, list<Condition> when = [],
                      int registers = 1>
    : Nvvm<op.Name # qualifiers, [t], !listconcat(!listsplat(!cast<OperandPattern>(t), op.Count), [r.Argument]),
           !interleave(!foreach(n, !range(registers),
                                op.Mnemonic # r.Qualifier # qualifiers # type # " $d" # n # ", "
                                # !interleave(!foreach(k, !range(op.Count), "${a" # !add(n, !mul(k, registers)) # ":reg}"),
                                              ", ")), ";\n"),
           Pure, when> {
  let Arithmetic = true;
}

foreach op = RoundedOps in
  foreach r = !listconcat([ToNearest], DirectedRoundings) in {
    def : RoundedFunction<op, "", r, f64, ".f64">;
    foreach ftz = MaybeFtz in {
      foreach sat = MaybeSat in def : RoundedFunction<op, ftz # sat, r, f32, ".f32">;
      def : RoundedFunction<op, ftz, r, Vector<2, f32>, ".f32", registers = 2>;
    }
  }

// The reader adds a constrained intrinsic's rounding to its name, unless that is the usual one.
foreach op = RoundedOps # [RoundedOp<"fsub", "sub", 2>, RoundedOp<"fdiv", "div", 2>, RoundedOp<"sqrt", "sqrt", 1>,
                           RoundedOp<"fmuladd", "fma", 3>] in
  foreach r = DirectedRoundings in
    foreach t = [f32, f64] in
      def : Intrinsic<"llvm.experimental.constrained." # op.Name # ".round." # r.Name, [t], !listsplat(t, op.Count),
                      op.Mnemonic # r.Qualifier # "." # t # " $d, " # Names<"a", op.Count>.Text, Pure>;

// Its precision follows the compiler's flags.
def : NvvmExpand<"sqrt.f", [f32], [f32], (sqrt $a0)>;

foreach p = SinglePrecisions in {
  foreach name = ["rsqrt", "sin", "cos", "lg2"] in def : FloatFunction<name # ".approx", 1, p>;
  // As an operation, its reciprocal can be one instruction.
  defvar flushing = !if(!empty(p.Ftz), [Without<flush_subnormals>]<Condition>, [flush_subnormals]<Condition>);
  def : NvvmExpand<"sqrt.approx" # p.Name, [f32], [f32], (With<!listconcat(flushing, [approximate_root])> (sqrt $a0))>;
  def : FloatFunction<"div.approx", 2, p>;
  def : Function<"div.full" # p.Ftz, f32, 2, "div.full" # p.Suffix>;
  def : Function<"ex2.approx" # p.Ftz, f32, 1, "ex2.approx" # p.Suffix>;
  def : Function<"fabs" # p.Ftz, f32, 1, "abs" # p.Suffix>;
}
def : Function<"fabs", f64, 1, "abs.f64">;
def : FloatFunction<"rcp.approx", 1, Precision<f32, ".f", ".ftz">>;
def : FloatFunction<"rcp.approx", 1, Precision<f64, ".d", ".ftz">>;
def : FloatFunction<"rsqrt.approx", 1, Precision<f64, ".d">>;
def : FloatFunction<"rsqrt.approx", 1, Precision<f64, ".d", ".ftz">, when = [Needs<20, 40>]>;

// The variants of `min` and `max`.
class Extremum<string name, string qualifiers, list<Condition> when> {
  string Name = name;
  string Qualifiers = qualifiers;
  list<Condition> When = when;
  // Even the sign of a NaN counts.
  bit ReadsSigns = !ge(!find(name, "xorsign"), 0);
}
defvar Extrema = [
  Extremum<"", "", []>,
  Extremum<".nan", ".NaN", [Ampere]>,
  Extremum<".xorsign.abs", ".xorsign.abs", [Needs<86, 72>]>,
  Extremum<".nan.xorsign.abs", ".NaN.xorsign.abs", [Needs<86, 72>]>,
];

foreach op = ["min", "max"] in {
  foreach ftz = MaybeFtz in
    foreach e = Extrema in
      let Arithmetic = !not(e.ReadsSigns) in
        def : Function<"f" # op # ftz # e.Name # ".f", f32, 2, op # ftz # e.Qualifiers # ".f32", e.When>;
  def : Function<"f" # op # ".d", f64, 2, op # ".f64">;
}

foreach p = Precisions in {
  defvar types = "." # p.Type # "." # p.Type;
  foreach form = [["round", ".rni"], ["trunc", ".rzi"], ["floor", ".rmi"], ["ceil", ".rpi"]] in
    def : Function<form[0] # p.Name, p.Type, 1, "cvt" # form[1] # p.Ftz # types>;
  def : Function<"saturate" # p.Name, p.Type, 1, "cvt" # p.Ftz # ".sat" # types>;
}
