// Floating-point instructions. Their results are exact unless a flag or mode allows otherwise.

// A type as instructions name it, with what its arithmetic and its fused multiply-add need.
class FloatFormat<ValueType type, string suffix, list<Condition> math = [], list<Condition> fused = math> {
  ValueType Type = type;
  string Suffix = suffix;
  list<Condition> Math = math;
  list<Condition> Fused = fused;
}

defset list<FloatFormat> FloatFormats = {
  def Single : FloatFormat<f32, "${ftz}.f32">;
  def DoubleFormat : FloatFormat<f64, ".f64">;
  defset list<FloatFormat> HalfFormats = {
    def : FloatFormat<f16, ".f16", [HalfMath]>;
    def : FloatFormat<v2f16, ".f16x2", [HalfMath]>;
    def : FloatFormat<bf16, ".bf16", [Hopper], [Ampere]>;
    def : FloatFormat<v2bf16, ".bf16x2", [Hopper], [Ampere]>;
  }
}

foreach format = FloatFormats in {
  defvar t = format.Type;
  def : Binary<fadd, t, "add${rn}" # format.Suffix, format.Math>;
  def : Binary<fsub, t, "sub${rn}" # format.Suffix, format.Math>;
  def : Binary<fmul, t, "mul${rn}" # format.Suffix, format.Math>;
  def : Ternary<fma, t, "fma.rn" # format.Suffix, format.Fused>;
  def : Instruction<(fadd (Inner<fmul, [contract]> t:$a, $b), $c), "fma.rn" # format.Suffix # " $d, $a, $b, $c",
                    !listconcat(format.Math, [contract])>;

  // These may change a NaN's payload.
  defvar versions = !if(!empty(format.Math), [0, 0], [60, 65]);
  def : Unary<fneg, t, "neg" # format.Suffix, !listconcat(format.Fused, [payload_unused, Needs<20, versions[0]>])>;
  def : Unary<fabs, t, "abs" # format.Suffix, !listconcat(format.Fused, [payload_unused, Needs<20, versions[1]>])>;
}

foreach format = FloatFormats in {
  defvar when = !if(!empty(format.Math), []<Condition>, [Ampere]);
  def : Binary<minnum, format.Type, "min" # format.Suffix, when>;
  def : Binary<maxnum, format.Type, "max" # format.Suffix, when>;
}
foreach format = !listconcat(HalfFormats, [Single]) in {
  defvar suffix = !if(!eq(format, Single), "${ftz}.NaN.f32", ".NaN" # format.Suffix);
  def : Binary<minimum, format.Type, "min" # suffix, [Ampere]>;
  def : Binary<maximum, format.Type, "max" # suffix, [Ampere]>;
}

def : Qualifier<"division", [Case<[afn], ".approx">, Case<[approximate_division], ".approx">,
                             Case<[two_ulp_division], ".full">, Case<[], ".rn">]>;
def : Qualifier<"reciprocal", [Case<[afn], ".approx">, Case<[approximate_division], ".approx">,
                               Case<[two_ulp_division], ".approx">, Case<[], ".rn">]>;
def : Qualifier<"root", [Case<[afn], ".approx">, Case<[approximate_root], ".approx">, Case<[], ".rn">]>;

def : Binary<fdiv, f32, "div${division}${ftz}.f32">;
def : Binary<fdiv, f64, "div.rn.f64">;
def : Instruction<(fdiv Real<"1">, f32:$a), "rcp${reciprocal}${ftz}.f32 $d, $a">;
def : Instruction<(fdiv Real<"1">, f64:$a), "rcp.rn.f64 $d, $a">;
def : Unary<sqrt, f32, "sqrt${root}${ftz}.f32">;
def : Unary<sqrt, f64, "sqrt.rn.f64">;

// The reciprocal of an approximate root is approximate already. Both must flush subnormals, or neither.
foreach root = [[afn], [approximate_root, Without<afn>]]<list<Condition>> in
  foreach mode = [flush_subnormals, Without<flush_subnormals>]<Condition> in
    let Priority = 61 in
      def : Instruction<(fdiv Real<"1">, (Inner<sqrt, !listconcat(root, [mode])> f32:$a)), "rsqrt.approx${ftz}.f32 $d, $a",
                        [mode]>;

def : Unary<sin, f32, "sin.approx${ftz}.f32", [afn]>;
def : Unary<cos, f32, "cos.approx${ftz}.f32", [afn]>;
def : Unary<exp2, f32, "ex2.approx${ftz}.f32", [afn]>;
def : Unary<log2, f32, "lg2.approx${ftz}.f32", [afn]>;
def : Unary<tanh, f32, "tanh.approx.f32", [afn, Needs<75, 70>]>;

foreach t = [f32, f64] in
  def : Instruction<(copysign t:$size, $sign), "copysign.f" # t.Width # " $d, $sign, $size">;

foreach rounding = [(floor ".rmi"), (ceil ".rpi"), (ftrunc ".rzi"), (roundeven ".rni")] in {
  defvar op = !getdagop<Operation>(rounding);
  defvar cvt = "cvt" # !getdagarg<string>(rounding, 0);
  def : Unary<op, f16, cvt # ".f16.f16">;
  def : Unary<op, bf16, cvt # ".bf16.bf16", [Hopper]>;
  def : Unary<op, f32, cvt # "${ftz}.f32.f32">;
  def : Unary<op, f64, cvt # ".f64.f64">;
}

// Sums that are not rounded to nearest.
let Flags = FloatFlags, Arithmetic = true in {
  def fadd_toward_zero : Operation<[T], [T, T], AnyOf<[f32, f64]>>;
  def fadd_down : Operation<[f64], [f64, f64]>;
  def fadd_up : Operation<[f64], [f64, f64]>;
}
def : Binary<fadd_toward_zero, f32, "add.rz${ftz}.f32">;
def : Binary<fadd_toward_zero, f64, "add.rz.f64">;
def : Binary<fadd_down, f64, "add.rm.f64">;
def : Binary<fadd_up, f64, "add.rp.f64">;
