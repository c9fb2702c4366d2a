// Floating-point arithmetic that has no instruction.

def PackedFloats : AnyOf<[v2f16, v2bf16]>;
def ScalarOrPacked : AnyOf<[AnyFloat, PackedFloats]>;
def HardwareFloats : AnyOf<[f32, f64]>;

def : Widen<WidenableFloatOps, Floats16, f32>;

foreach op = [rint, nearbyint] in
  def : Expand<(op AnyFloat:$x), (roundeven $x)>;
def : Expand<(minimumnum ScalarOrPacked:$a, $b), (minnum $a, $b)>;
def : Expand<(maximumnum ScalarOrPacked:$a, $b), (maxnum $a, $b)>;
def : Expand<(fmuladd ScalarOrPacked:$a, $b, $c), (fma $a, $b, $c)>;
def : Expand<(canonicalize AnyFloat:$x), (fmul $x, Real<"1">)>;
// ptxas fuses through a move, but not through a product that names its rounding. A NaN keeps its bits.
def : Expand<(arithmetic_fence AnyFloat:$x), (With<[Without<flush_subnormals>]> (select (funo $x, $x), $x, (fmul $x, Real<"1">)))>;
def : Expand<(ffalse AnyFloat:$a, $b), (i1 0)>;
def : Expand<(ftrue AnyFloat:$a, $b), (i1 1)>;

def : Expand<(round HardwareFloats:$x), (ftrunc (fadd_toward_zero $x, (copysign Real<"0.5">, $x)))>;
let Priority = 41 in {
  def : Expand<(minimum HardwareFloats:$a, $b), (minnum $a, $b), [nnan]>;
  def : Expand<(maximum HardwareFloats:$a, $b), (maxnum $a, $b), [nnan]>;
}
def : Expand<(minimum HardwareFloats:$a, $b), (select (funo $a, $b), (fadd $a, $b), (minnum $a, $b))>;
def : Expand<(maximum HardwareFloats:$a, $b), (select (funo $a, $b), (fadd $a, $b), (maxnum $a, $b))>;
def : Expand<(frem f32:$a, $b), (Routine<"fmod_f32"> $a, $b)>;
def : Expand<(frem f64:$a, $b), (Routine<"fmod_f64"> $a, $b)>;

// Before Hopper, a fused multiply-add is the only bfloat arithmetic.
defvar bfloats = AnyOf<[bf16, v2bf16]>;
def : Expand<(fadd bfloats:$a, $b), (fma $a, Real<"1">, $b), [Ampere]>;
def : Expand<(fsub bfloats:$a, $b), (fma $b, Real<"-1">, $a), [Ampere]>;
def : Expand<(fmul bfloats:$a, $b), (fma $a, $b, Real<"-0">), [Ampere]>;

// The product is exact in a double, and a sum that is rounded to odd can be rounded again without harm.
def : Expand<(fma Floats16:$a, $b, $c),
             (seq (fmul (fpext f64, $a), (fpext $b)):$product, (fpext f64, $c):$addend,
                  (fadd_down $product, $addend):$down,
                  (fptrunc (select (trunc i1, (bitcast i64, $down)), $down, (fadd_up $product, $addend))))>;

//===--- On the bits ---===//

def : Expand<(fneg ScalarOrPacked:$x), (bitcast (xor x_bits, sign_mask))>;
def : Expand<(fabs ScalarOrPacked:$x), (bitcast x_magnitude)>;
def : Expand<(copysign ScalarOrPacked:$x, $sign), (bitcast (or x_magnitude, (and (bitcast $sign), sign_mask)))>;

//===--- The maths library ---===//

foreach op = MathFunctions in {
  defvar operands = !foreach(n, !range(op.Operands), "x" # n);
  foreach t = [f32, f64] in
    def : Expand<!dag(op, !listconcat([t]<TypeSet>, !listsplat(AnyType, !sub(!size(operands), 1))), operands),
                 !dag(Call<"__nv_" # op.Function # !if(!eq(t, f32), "f", "")>, ?, operands)>;
}
def : Expand<(sincos AnyFloat:$x), (results (sin $x), (cos $x))>;
def : Unsupported<MathFunctions, "libdevice has no fp128 functions", f128>;
