// What the integer operations compute.

class PoisonOperand<dag x> { dag Value = (Logic<"is_poison"> i1, x); }
class Flagged<Flag flag, dag condition> { dag Value = (and (HasFlag<flag> i1), condition); }

defvar least_signed = (shl_by (T 1), (sub Bits<T>, 1));

//===--- Logic and comparisons ---===//

def : Meaning<(and $a, $b), (Smt<"bvand"> $a, $b)>;
def : Meaning<(or $a, $b), (Smt<"bvor"> $a, $b), Flagged<disjoint, (ne (and $a, $b), 0)>.Value>;
def : Meaning<(xor $a, $b), (Smt<"bvxor"> $a, $b)>;

// Poison in the arm that is not chosen does no harm.
foreach op = [select, select_lanes] in
  let Propagates = false in
    def : Meaning<(op $c, $a, $b), (Smt<"ite"> $c, $a, $b),
                  (or PoisonOperand<(seq $c)>.Value,
                      (select $c, PoisonOperand<(seq $a)>.Value, PoisonOperand<(seq $b)>.Value))>;

class CompareMeaning<Operation op, dag value>
    : Meaning<(op $a, $b), value, Flagged<samesign, (slt (xor $a, $b), 0)>.Value>;
def : CompareMeaning<eq, (SmtPredicate<"="> $a, $b)>;
def : CompareMeaning<ne, (xor (eq $a, $b), -1)>;

foreach sign = ["s", "u"] in {
  defvar less = !cast<Operation>(sign # "lt");
  def : CompareMeaning<less, (SmtPredicate<"bv" # sign # "lt"> $a, $b)>;
  def : CompareMeaning<!cast<Operation>(sign # "gt"), (less $b, $a)>;
  def : CompareMeaning<!cast<Operation>(sign # "le"), (xor (less $b, $a), -1)>;
  def : CompareMeaning<!cast<Operation>(sign # "ge"), (xor (less $a, $b), -1)>;
  def : Meaning<(!cast<Operation>(sign # "min") $a, $b), (select (less $a, $b), $a, $b)>;
  def : Meaning<(!cast<Operation>(sign # "max") $a, $b), (select (less $a, $b), $b, $a)>;
  def : Meaning<(!cast<Operation>(sign # "cmp") $a, $b), (select (less $a, $b), -1, (zext T, (less $b, $a)))>;
}

//===--- Arithmetic ---===//

// `op` in twice the width, where it cannot wrap, and whether that does not fit in `T`.
class Unwrapped<Operation op, Operation extend> {
  dag Value = (op (extend Double<T>, $a), (extend Double<T>, $b));
  dag Overflows = (ne Value, (extend Double<T>, (trunc T, Value)));
}

foreach op = [add, sub, mul] in {
  def : Meaning<(op $a, $b), (Smt<"bv" # op> $a, $b),
                (or Flagged<nsw, Unwrapped<op, sext>.Overflows>.Value, Flagged<nuw, Unwrapped<op, zext>.Overflows>.Value)>;
  def : Meaning<(!cast<Operation>("s" # op # "_overflow") $a, $b), (results (op $a, $b), Unwrapped<op, sext>.Overflows)>;
  def : Meaning<(!cast<Operation>("u" # op # "_overflow") $a, $b), (results (op $a, $b), Unwrapped<op, zext>.Overflows)>;
}
def : Meaning<(smul_high $a, $b), (trunc (lshr_by Unwrapped<mul, sext>.Value, Bits<T>))>;
def : Meaning<(umul_high $a, $b), (trunc (lshr_by Unwrapped<mul, zext>.Value, Bits<T>))>;
def : Meaning<(add_carry $a, $b, $carry),
              (seq (add Unwrapped<add, zext>.Value, (zext $carry)):$sum,
                   (results (trunc T, $sum), (trunc i1, (lshr_by $sum, Bits<T>))))>;

def : Meaning<(abs $a), (select (slt $a, 0), (sub 0, $a), $a), Flagged<poison_edge, (eq $a, least_signed)>.Value>;

defvar divisor_may_be_zero = (or (eq $b, 0), PoisonOperand<(seq $b)>.Value);
defvar quotient_may_overflow = (and (eq $b, -1), (or (eq $a, least_signed), PoisonOperand<(seq $a)>.Value));

multiclass DivisionMeanings<Operation quotient, Operation remainder, string sign, dag traps> {
  def : Meaning<(quotient $a, $b), (Smt<"bv" # sign # "div"> $a, $b), Flagged<exact, (ne (remainder $a, $b), 0)>.Value, traps>;
  def : Meaning<(remainder $a, $b), (Smt<"bv" # sign # "rem"> $a, $b), undefined = traps>;
}
defm : DivisionMeanings<udiv, urem, "u", divisor_may_be_zero>;
defm : DivisionMeanings<sdiv, srem, "s", (or divisor_may_be_zero, quotient_may_overflow)>;

//===--- Shifts and bit counts ---===//

// The width itself fits in `T`, even in an `i1`.
defvar shifts_too_far = (uge $n, Bits<T>);
class LosesBits<Flag flag, Operation back> { dag Value = Flagged<flag, (ne (back $result, $n), $a)>.Value; }

def : Meaning<(shl $a, $n), (Smt<"bvshl"> $a, $n),
              (or shifts_too_far, (or LosesBits<nsw, ashr>.Value, LosesBits<nuw, lshr>.Value))>;
foreach op = [lshr, ashr] in
  def : Meaning<(op $a, $n), (Smt<"bv" # op> $a, $n), (or shifts_too_far, LosesBits<exact, shl>.Value)>;
def : Meaning<(shl_by $a, $n), (shl $a, (zext T, $n)),
              (or shifts_too_far, (or LosesBits<nsw, ashr_by>.Value, LosesBits<nuw, lshr_by>.Value))>;
foreach op = [lshr, ashr] in
  def : Meaning<(!cast<Operation>(op # "_by") $a, $n), (op $a, (zext T, $n)), shifts_too_far>;

defvar funnel_distance = (zext Double<T>, (urem $by, Bits<T>));
def : Meaning<(fshl $high, $low, $by), (trunc (lshr_by (shl (join $low, $high), funnel_distance), Bits<T>))>;
def : Meaning<(fshr $high, $low, $by), (trunc (lshr (join $low, $high), funnel_distance))>;

def : Meaning<(bitreverse $a), (Logic<"reverse_bits"> $a)>;
def : Meaning<(bswap $a), (Logic<"reverse_bytes"> $a)>;
def : Meaning<(count_ones $a), (Logic<"count_ones"> $a)>;
def : Meaning<(leading_zeros $a), (Logic<"leading_zeros"> $a)>;
def : Meaning<(trailing_zeros $a), (leading_zeros (bitreverse $a))>;
def : Meaning<(ctpop $a), (zext (count_ones $a))>;
def : Meaning<(ctlz $a), (zext (leading_zeros $a)), Flagged<poison_edge, (eq $a, 0)>.Value>;
def : Meaning<(cttz $a), (zext (trailing_zeros $a)), Flagged<poison_edge, (eq $a, 0)>.Value>;

//===--- Saturation and fixed point ---===//

// From twice the width, to the nearest value of `T`.
class ClampedSigned<dag x> { dag Value = (trunc T, (smax (smin x, (sext (xor least_signed, -1))), (sext least_signed))); }
class ClampedUnsigned<dag x> { dag Value = (trunc T, (umin x, (zext (T -1)))); }

def : Meaning<(sadd_sat $a, $b), ClampedSigned<Unwrapped<add, sext>.Value>.Value>;
def : Meaning<(ssub_sat $a, $b), ClampedSigned<Unwrapped<sub, sext>.Value>.Value>;
def : Meaning<(uadd_sat $a, $b), ClampedUnsigned<Unwrapped<add, zext>.Value>.Value>;
def : Meaning<(usub_sat $a, $b), (select (ult $a, $b), 0, (sub $a, $b))>;
def : Meaning<(sshl_sat $a, $n), ClampedSigned<(shl (sext Double<T>, $a), (zext $n))>.Value, shifts_too_far>;
def : Meaning<(ushl_sat $a, $n), ClampedUnsigned<(shl (zext Double<T>, $a), (zext $n))>.Value, shifts_too_far>;

// LLVM leaves the rounding open. Ours is down for a product, and toward zero for a quotient.
multiclass FixedPointMeanings<string name, Operation extend, dag full, dag traps> {
  defvar is_signed = !eq(extend, sext);
  defvar exceeds = !if(is_signed, uge, ugt);
  defvar is_invalid = (or traps, (exceeds $scale, Bits<T>));
  def : Meaning<(!cast<Operation>(name # "_fix") $a, $b, $scale), (trunc T, full),
                undefined = (or is_invalid, (ne full, (extend Double<T>, $result)))>;
  def : Meaning<(!cast<Operation>(name # "_fix_sat") $a, $b, $scale),
                !if(is_signed, ClampedSigned<full>.Value, ClampedUnsigned<full>.Value), undefined = is_invalid>;
}
defm : FixedPointMeanings<"smul", sext, (ashr_by Unwrapped<mul, sext>.Value, $scale), (i1 0)>;
defm : FixedPointMeanings<"umul", zext, (lshr_by Unwrapped<mul, zext>.Value, $scale), (i1 0)>;
defm : FixedPointMeanings<"sdiv", sext, (sdiv (shl_by (sext Double<T>, $a), $scale), (sext $b)), divisor_may_be_zero>;
defm : FixedPointMeanings<"udiv", zext, (udiv (shl_by (zext Double<T>, $a), $scale), (zext $b)), divisor_may_be_zero>;

//===--- What the back end folds ---===//

let Propagates = false in {
  def : Meaning<(possible_ones $a), (or $a, (Logic<"any"> T, $a))>;
  def : Meaning<(known_ones $a), (and $a, (Logic<"any"> T, $a))>;
}
def : Meaning<(scaled_quotient $a, $b), (select (eq $b, 0), 0, (trunc T, (udiv (join (T 0), $a), (zext $b))))>;

//===--- Addresses, as numbers ---===//

def : Meaning<(ptradd $p, $offset), (Smt<"bvadd"> $p, $offset)>;
// These are about objects, of which numbers say nothing.
def : InexactFlags<[inbounds, nusw]>;
def : Meaning<(ptrmask $p, $mask), (and $p, (Logic<"zero_extend"> $mask))>;

foreach op = !instances<Reduction>() in
  def : FoldMeaning<op, op.Step>;
