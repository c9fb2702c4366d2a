// Conversions that have no instruction. Each rounds once.

//===--- Between floats ---===//

def : Expand<(fpext f32, bf16:$x), (bitcast (shl_by (anyext i32, (bitcast i16, $x)), 16))>;
def : Expand<(fpext f64, bf16:$x), (fpext (fpext f32, $x))>;

def : Expand<(fptrunc bf16, f32:$x),
             (seq (bitcast i32, $x):$bits,
                  (add (add $bits, 0x7fff), (and (lshr_by $bits, 16), 1)):$rounded,
                  (bitcast (high_half (select (funo $x, $x), (or $bits, 0x400000), $rounded))))>;

// By way of a float that is rounded to odd.
def : Expand<(fptrunc bf16, f64:$x),
             (seq (narrow_toward_zero $x):$cut,
                  (fptrunc (bitcast f32, (or (bitcast i32, $cut), (zext (fune (fpext $cut), $x))))))>;

def : Expand<(to_fp16 $x), (bitcast (fptrunc f16, $x))>;
def : Expand<(from_fp16 $x), (fpext (bitcast f16, $x))>;

//===--- From integers ---===//

def : WidenU<[sitofp, uitofp], WidenedInts, Holder<U>, AnyFloat>;
def : Expand<(uitofp Except<AnyFloat, [f128]>, i1:$x), (select $x, Real<"1">, Real<"0">)>;
def : Expand<(sitofp AnyFloat, i1:$x), (select $x, Real<"-1">, Real<"0">)>;

foreach op = [sitofp, uitofp] in {
  def : Expand<(op bf16, i16:$x), (fptrunc (op f32, $x))>;
  def : Expand<(op bf16, i32:$x), (fptrunc (op f64, $x))>;
}

// The 11 bits that a double may lack become one sticky bit.
def : Expand<(uitofp bf16, i64:$x),
             (fptrunc (uitofp f64, (select (ult $x, 0x20000000000000), $x,
                                           (and (or $x, (add (and $x, 0x7ff), 0x7ff)), -2048))))>;

let Priority = 20 in
  def : Expand<(sitofp AnyFloat, AnyOf<[RegisterInts, WideInts]>:$x),
               (seq (uitofp T, (abs $x)):$size, (select (slt $x, 0), (fneg $size), $size))>;

// The leading bits with a sticky bit, scaled.
multiclass FromWide<TypeSet t, TypeSet u, Int leading> {
  def : Expand<(uitofp t, u:$x),
               (seq (smax (sub (sub Bits<U>, leading.Width), (leading_zeros $x)), 0):$dropped,
                    (or (trunc leading, (lshr_by $x, $dropped)), (zext (ult (trailing_zeros $x), $dropped))):$top,
                    (ldexp (uitofp T, $top), $dropped))>;
}
defm : FromWide<Except<AnyFloat, [f128]>, WideInts, i64>;
defm : FromWide<f128, WiderThanPairs, i128>;

//===--- To integers ---===//

def : Widen<[fptosi, fptoui], WidenedInts, Holder<T>, AnyFloat>;
def : Widen<[fptosi, fptoui], i1, i16, AnyFloat>;
def : Widen<[fptosi, fptoui], RegisterInts, i128, f128>;
def : WidenU<[fptosi, fptoui], bf16, f32, RegisterInts>;

defvar source_bits = (bitcast IntsLike<U>, $x);
defvar source_exponent = (sub (zext i32, (lshr_by (bitcast IntsLike<U>, (fabs $x)), FractionBits<U>)), ExponentBias<U>);
defvar is_negative = (slt source_bits, 0);

def : Expand<(fptoui WideInts, $x),
             (seq (sub source_exponent, FractionBits<U>):$scale, (shl_by (T 1), FractionBits<U>):$hidden,
                  (or (and (zext source_bits), (sub $hidden, 1)), $hidden):$significand,
                  (select (slt $scale, 0), (lshr_by $significand, (umin (sub 0, $scale), 127)),
                          (shl_by $significand, $scale)))>;
def : Expand<(fptosi WideInts, $x), (seq (fptoui T, (fabs $x)):$size, (select is_negative, (sub 0, $size), $size))>;

defvar clamping_ints = AnyOf<[i32, i64]>;
let Priority = 41 in {
  def : Expand<(fptosi_sat clamping_ints, HardwareFloats:$x), (select (funo $x, $x), 0, (fptosi_clamped $x))>;
  def : Expand<(fptoui_sat clamping_ints, HardwareFloats:$x), (select (funo $x, $x), 0, (fptoui_clamped $x))>;
}

// An infinity has the exponent after the bias.
class TooLarge<dag width> { dag Value = (sge source_exponent, (smin width, (add ExponentBias<U>, 1))); }
def : Expand<(fptoui_sat AnyInt, $x),
             (select (or (funo $x, $x), is_negative), 0, (select TooLarge<(i32 Bits<T>)>.Value, -1, (fptoui $x)))>;
def : Expand<(fptosi_sat AnyInt, $x),
             (select (funo $x, $x), 0,
                     (select TooLarge<(sub (i32 Bits<T>), 1)>.Value, (select is_negative, signed_min, signed_max),
                             (fptosi $x)))>;

foreach op = [lround, llround] in
  def : Expand<(op AnyInt, $x), (fptosi (round $x))>;
foreach op = [lrint, llrint] in
  def : Expand<(op AnyInt, $x), (fptosi (roundeven $x))>;

//===--- Between address spaces ---===//

defvar generic64 = Pointer<GenericPtr, 64>;
// Pointers to global memory are as wide as generic ones.
foreach window = !filter(window, Windows, !ne(window.Space, GlobalPtr)) in {
  defvar short = Pointer<window.Space, 32>;
  defvar long = Pointer<window.Space, 64>;
  def : Expand<(addrspacecast generic64, short:$p), (addrspacecast (bitcast long, (zext i64, (bitcast i32, $p))))>;
  def : Expand<(addrspacecast short, generic64:$p), (bitcast (trunc i32, (bitcast i64, (addrspacecast long, $p))))>;
}
def SpecificPtr : Except<AnyPointer, [GenericPtr]>;
def : Expand<(addrspacecast SpecificPtr, SpecificPtr:$p), (addrspacecast (addrspacecast PointerIn<GenericPtr>, $p))>;
def : Unsupported<[addrspacecast], "the space has no window in the generic address space", AnyPointer>;
