// Division by a constant, as a shift or as a multiplication by its reciprocal (Granlund and Montgomery).

defvar divisor = Imm<WordInts, 2, 0x7fffffffffffffff>;
defvar top_bit = (sub (i32 Bits<T>), 1);

// The divisor lies above 2^log, and at most at twice that.
defvar floor_log = (sub top_bit, (leading_zeros (sub $c, 1)));

// 2^(width + log) over the divisor, rounded up, and by how much its product with the divisor is too large.
class Reciprocal<dag log> {
  dag Factor = (add (scaled_quotient (shl_by (T 1), log), $c), 1);
  dag Excess = (mul Factor, $c);
}
defvar fine = Reciprocal<floor_log>;
defvar coarse = Reciprocal<(sub floor_log, 1)>;
defvar is_never_negative = (sge (possible_ones $a), 0);

let Priority = 32, If = (eq (count_ones $c), 1) in {
  def : Combine<(udiv $a, divisor:$c), (lshr_by $a, (trailing_zeros $c))>;
  def : Combine<(urem $a, divisor:$c), (and $a, (sub $c, 1))>;
}

let Priority = 31, If = (or is_never_negative, (ule fine.Excess, (shl_by 1, floor_log))) in
  def : Combine<(udiv $a, divisor:$c), (lshr_by (umul_high $a, fine.Factor), floor_log)>;

// The factor needs one bit more than the type has, so the dividend is added once more.
let Priority = 30 in {
  def : Combine<(udiv $a, divisor:$c),
                (seq (umul_high $a, (add (scaled_quotient (sub (shl_by 2, floor_log), $c), $c), 1)):$high,
                     (lshr_by (add (lshr_by (sub $a, $high), 1), $high), floor_log))>;
  def : Combine<(urem $a, divisor:$c), (sub $a, (mul (udiv $a, $c), $c))>;
  def : Combine<(srem $a, divisor:$c), (sub $a, (mul (sdiv $a, $c), $c))> { let If = (sgt $c, 0); }
}

let Priority = 33, If = (and (sgt $c, 0), is_never_negative) in {
  def : Combine<(sdiv $a, divisor:$c), (udiv $a, $c)>;
  def : Combine<(srem $a, divisor:$c), (urem $a, $c)>;
}

// A negative dividend must round up, toward zero.
let Priority = 32, If = (and (sgt $c, 0), (eq (count_ones $c), 1)) in
  def : Combine<(sdiv $a, divisor:$c),
                (ashr_by (add $a, (lshr_by (ashr_by $a, top_bit), (sub top_bit, floor_log))), (add floor_log, 1))>;
let Priority = 31, If = (and (sgt $c, 0), (ule coarse.Excess, (shl_by 1, floor_log))) in
  def : Combine<(sdiv $a, divisor:$c),
                (add (ashr_by (smul_high $a, coarse.Factor), (sub floor_log, 1)), (lshr_by $a, top_bit))>;
let Priority = 30, If = (sgt $c, 0) in
  def : Combine<(sdiv $a, divisor:$c),
                (add (ashr_by (add (smul_high $a, fine.Factor), $a), floor_log), (lshr_by $a, top_bit))>;
