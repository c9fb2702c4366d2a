// Division by a constant, as a shift or as a multiplication by its reciprocal (Granlund and Montgomery).

defvar divisor = Imm<WordInts, 2, 0x7fffffffffffffff>;
defvar top_bit = (sub (i32 Bits<T>), 1);

// The divisor lies above 2^log, and at most at twice that.
class FloorLog<dag by> { dag Value = (sub top_bit, (leading_zeros (sub by, 1))); }
defvar floor_log = FloorLog<(seq $c)>.Value;

// 2^(width + log) over the divisor, rounded up, and by how much its product with the divisor is too large.
class Reciprocal<dag by, dag log> {
  dag Factor = (add (scaled_quotient (shl_by (T 1), log), by), 1);
  dag Excess = (mul Factor, by);
}
defvar fine = Reciprocal<(seq $c), floor_log>;
defvar is_never_negative = (sge (possible_ones $a), 0);

let If = (eq (count_ones $c), 1) in {
  def : Combine<(udiv $a, divisor:$c), (lshr_by $a, (trailing_zeros $c))>;
  def : Combine<(urem $a, divisor:$c), (and $a, (sub $c, 1))>;
}

let If = (or is_never_negative, (ule fine.Excess, (shl_by 1, floor_log))) in
  def : Combine<(udiv $a, divisor:$c), (lshr_by (umul_high $a, fine.Factor), floor_log)>;

// The factor needs one bit more than the type has, so the dividend is added once more.
def : Combine<(udiv $a, divisor:$c),
              (seq (umul_high $a, (add (scaled_quotient (sub (shl_by 2, floor_log), $c), $c), 1)):$high,
                   (lshr_by (add (lshr_by (sub $a, $high), 1), $high), floor_log))>;
def : Combine<(urem $a, divisor:$c), (sub $a, (mul (udiv $a, $c), $c))>;

let If = (and (sgt $c, 0), is_never_negative) in {
  def : Combine<(sdiv $a, divisor:$c), (udiv $a, $c)>;
  def : Combine<(srem $a, divisor:$c), (urem $a, $c)>;
}

// Signed division is by the divisor's magnitude, and then takes the divisor's sign.
defvar magnitude = (select (slt $c, 0), (sub 0, $c), $c);
defvar signed_log = FloorLog<magnitude>.Value;
defvar signed_fine = Reciprocal<magnitude, signed_log>;
defvar coarse = Reciprocal<magnitude, (sub signed_log, 1)>;
defvar is_power = (eq (count_ones magnitude), 1);
class SignedQuotient<dag applies, dag quotient>
    : Combine<(sdiv $a, Imm<WordInts>:$c), (seq quotient:$q, (select (slt $c, 0), (sub 0, $q), $q))> {
  let If = (and (ugt magnitude, 1), applies);
}

// A negative dividend must round up, toward zero.
def : SignedQuotient<is_power,
                     (ashr_by (add $a, (lshr_by (ashr_by $a, top_bit), (sub top_bit, signed_log))), (add signed_log, 1))>;
def : SignedQuotient<(and (xor is_power, -1), (ule coarse.Excess, (shl_by 1, signed_log))),
                     (add (ashr_by (smul_high $a, coarse.Factor), (sub signed_log, 1)), (lshr_by $a, top_bit))>;
def : SignedQuotient<(ugt coarse.Excess, (shl_by 1, signed_log)),
                     (add (ashr_by (add (smul_high $a, signed_fine.Factor), $a), signed_log), (lshr_by $a, top_bit))>;

let If = (ugt magnitude, 1) in
  def : Combine<(srem $a, Imm<WordInts>:$c), (sub $a, (mul (sdiv $a, $c), $c))>;
