// What the floating-point operations compute, and what their flags allow.

class FloatTest<string name, dag x = (seq $x)> { dag Value = (SmtPredicate<"fp.is" # name> i1, x); }

defvar float_bits = (reinterpret IntsLike<T>, $x);
defvar float_sign_bit = (shl_by (IntsLike<T> 1), (sub Bits<T>, 1));

//===--- Flags ---===//

// `$x`, or if `applies`, any value `$other` that is `allowed`.
class ResultMayBe<dag applies, dag allowed> {
  dag Value = (seq (Logic<"any"> T):$other, (select (and applies, allowed), $other, $x));
}
class OperandMayBe<dag applies, dag other> { dag Value = (select (and applies, (Logic<"any"> i1, $x)), other, $x); }

def : FlagMeaning<nnan, AnyFloat> { let Poison = FloatTest<"NaN">.Value; }
def : FlagMeaning<ninf, AnyFloat> { let Poison = FloatTest<"Infinite">.Value; }
def : FlagMeaning<nsz, AnyFloat> {
  let Operand = OperandMayBe<FloatTest<"Zero">.Value, (fneg $x)>.Value;
  let Result = ResultMayBe<FloatTest<"Zero">.Value, FloatTest<"Zero", (seq $other)>.Value>.Value;
}
def : FlagMeaning<payload_unused, AnyFloat> { let Result = (canonicalize $x); }

// The mode allows flushing, and does not demand it.
defvar flushed = (copysign (T Real<"0">), $x);
def : FlagMeaning<flush_subnormals, f32> {
  let Operand = OperandMayBe<FloatTest<"Subnormal">.Value, flushed>.Value;
  let Result = ResultMayBe<FloatTest<"Subnormal">.Value, (eq (reinterpret i32, $other), (reinterpret i32, flushed))>.Value;
  let ArithmeticOnly = true;
}

def : InexactFlags<[arcp, contract, afn, reassoc, approximate_division, two_ulp_division, approximate_root]>;

//===--- On the bits ---===//

def : Meaning<(fneg $x), (reinterpret (xor float_bits, float_sign_bit))>;
def : Meaning<(fabs $x), (reinterpret (and float_bits, (xor float_sign_bit, -1)))>;
def : Meaning<(copysign $x, $sign),
              (reinterpret (or (and float_bits, (xor float_sign_bit, -1)), (and (reinterpret IntsLike<T>, $sign), float_sign_bit)))>;
def : Meaning<(arithmetic_fence $x), (seq $x)>;

// The mask has a bit for each kind of NaN, and then one for each class from the negative infinity up.
def : Meaning<(is_fpclass $x, $mask),
              (seq (select FloatTest<"Zero">.Value, (i32 0),
                           (select FloatTest<"Subnormal">.Value, 1, (select FloatTest<"Normal">.Value, 2, 3))):$size,
                   (trunc i1, (lshr_by float_bits, (sub FractionBits<T>, 1))):$is_quiet,
                   (trunc (lshr_by $mask, (select FloatTest<"NaN">.Value, (zext i32, $is_quiet),
                                                  (select (slt float_bits, 0), (sub 5, $size), (add 6, $size))))))>;

//===--- Arithmetic ---===//

foreach name = ["add", "sub", "mul", "div"] in
  def : Meaning<(!cast<Operation>("f" # name) $a, $b), (Smt<"fp." # name, "RNE"> $a, $b)>;
def : Meaning<(sqrt $x), (Smt<"fp.sqrt", "RNE"> $x)>;
def : Meaning<(fma $a, $b, $c), (Smt<"fp.fma", "RNE"> $a, $b, $c)>;
def : Meaning<(fmuladd $a, $b, $c), (select (Logic<"any"> i1), (fadd (fmul $a, $b), $c), (fma $a, $b, $c))>;
def : Meaning<(canonicalize $x), (Smt<"to_fp", "RNE"> $x)>;

// IEEE's remainder is from the nearest quotient, and this one is from the quotient rounded toward zero.
def : Meaning<(frem $a, $b),
              (seq (Smt<"fp.rem"> T, (fabs $a), (fabs $b)):$rest,
                   (canonicalize (copysign (select (folt $rest, Real<"0">), (fadd $rest, (fabs $b)), $rest), $a)))>;

foreach rounding = [(floor "RTN"), (ceil "RTP"), (ftrunc "RTZ"), (round "RNA"), (roundeven "RNE"), (rint "RNE"),
                    (nearbyint "RNE")] in
  def : Meaning<(!getdagop<Operation>(rounding) $x), (Smt<"fp.roundToIntegral", !getdagarg<string>(rounding, 0)> $x)>;

def : Meaning<(ldexp $x, $n), (Logic<"scale"> $x, $n)>;
def : Meaning<(modf $x),
              (results (canonicalize (copysign (select FloatTest<"Infinite">.Value, Real<"0">, (fsub $x, (ftrunc $x))), $x)),
                       (ftrunc $x))>;

// The exponent of an infinity or a NaN is left open.
def : Meaning<(frexp $x),
              (seq (reinterpret IntsLike<T>, (fabs $x)):$size,
                   (select FloatTest<"Normal">.Value, (zext i32, (lshr_by $size, FractionBits<T>)),
                           (sub (sub Bits<T>, (leading_zeros $size)), FractionBits<T>)):$biased,
                   (select FloatTest<"Zero">.Value, 0, (sub $biased, (sub ExponentBias<T>, 1))):$exponent,
                   (results (ldexp $x, (sub 0, $exponent)),
                            (select (or FloatTest<"NaN">.Value, FloatTest<"Infinite">.Value), (Logic<"any">), $exponent)))>;

// A maths library promises no exact results.
foreach op = MathFunctions in
  def : InexactMeaning<!dag(op, ?, !foreach(n, !range(op.Operands), "x" # n))>;
def : Meaning<(sincos $x), (results (sin $x), (cos $x))>;

//===--- Comparisons ---===//

def : Meaning<(funo $a, $b), (or FloatTest<"NaN", (seq $a)>.Value, FloatTest<"NaN", (seq $b)>.Value)>;
def : Meaning<(ford $a, $b), (xor (funo $a, $b), -1)>;
def : Meaning<(ffalse $a, $b), (i1 0)>;
def : Meaning<(ftrue $a, $b), (i1 1)>;
def : Meaning<(foeq $a, $b), (SmtPredicate<"fp.eq"> $a, $b)>;
def : Meaning<(folt $a, $b), (SmtPredicate<"fp.lt"> $a, $b)>;
def : Meaning<(fole $a, $b), (SmtPredicate<"fp.leq"> $a, $b)>;
def : Meaning<(fogt $a, $b), (folt $b, $a)>;
def : Meaning<(foge $a, $b), (fole $b, $a)>;
def : Meaning<(fone $a, $b), (or (folt $a, $b), (folt $b, $a))>;
foreach relation = ["eq", "ne", "lt", "le", "gt", "ge"] in
  def : Meaning<(!cast<Operation>("fu" # relation) $a, $b), (or (funo $a, $b), (!cast<Operation>("fo" # relation) $a, $b))>;

// In all of these, -0 is less than +0.
class Precedes<dag a, dag b> { dag Value = (or (folt a, b), (and (foeq a, b), FloatTest<"Negative", a>.Value)); }
multiclass ExtremeMeanings<string name, dag takes_a> {
  def : Meaning<(!cast<Operation>(name # "imum") $a, $b),
                (canonicalize (select (or takes_a, FloatTest<"NaN", (seq $a)>.Value), $a, $b))>;
  foreach suffix = ["num", "imumnum"] in
    def : Meaning<(!cast<Operation>(name # suffix) $a, $b),
                  (canonicalize (select (or takes_a, FloatTest<"NaN", (seq $b)>.Value), $a, $b))>;
}
defm : ExtremeMeanings<"min", Precedes<(seq $a), (seq $b)>.Value>;
defm : ExtremeMeanings<"max", Precedes<(seq $b), (seq $a)>.Value>;

//===--- Conversions ---===//

foreach op = [fpext, fptrunc, sitofp] in
  def : Meaning<(op $x), (Smt<"to_fp", "RNE"> $x)>;
def : Meaning<(uitofp $x), (Smt<"to_fp_unsigned", "RNE"> $x), Flagged<nneg, (slt $x, 0)>.Value>;
def : Meaning<(to_fp16 $x), (reinterpret (fptrunc f16, $x))>;
def : Meaning<(from_fp16 $x), (fpext (reinterpret f16, $x))>;

// Where an integral `x` lies against the range of `T`. A bound that `U` is too small for becomes an infinity.
class IntegerRange<bit is_signed, dag x> {
  dag Bound = (uitofp U, (shl_by (Double<T> 1), (sub Bits<T>, !if(is_signed, 1, 0))));
  dag Above = (foge x, Bound);
  dag Below = !if(is_signed, (or (folt x, (fneg Bound)), (foeq x, Real<"-inf">)), (folt x, Real<"0">));
  dag Outside = (or FloatTest<"NaN", x>.Value, (or Above, Below));
}

multiclass ToIntegerMeanings<string sign, dag least, dag most> {
  defvar op = !cast<Operation>("fpto" # sign # "i");
  defvar range = IntegerRange<!eq(sign, "s"), (ftrunc $x)>;
  def : Meaning<(op $x), (trunc (Smt<"fp.to_" # sign # "bv", "RTZ"> NextPowerOfTwo<T>, $x)), range.Outside>;
  def : Meaning<(!cast<Operation>(op # "_sat") $x),
                (select FloatTest<"NaN">.Value, 0, (select range.Above, most, (select range.Below, least, (op T, $x))))>;
}
defm : ToIntegerMeanings<"s", least_signed, (xor least_signed, -1)>;
defm : ToIntegerMeanings<"u", (T 0), (T -1)>;

// Out of range, these give any value, and not poison.
class RoundedMeaning<Operation op, Operation rounding>
    : Meaning<(op $x),
              (select IntegerRange<true, (ftrunc (rounding $x))>.Outside, (Logic<"any">), (fptosi T, (rounding $x)))>;
foreach op = [lround, llround] in def : RoundedMeaning<op, round>;
foreach op = [lrint, llrint] in def : RoundedMeaning<op, roundeven>;
