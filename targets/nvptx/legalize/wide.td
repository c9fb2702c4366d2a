// Integers that are held in two halves.

// From here on, code would grow faster than the width, so routines loop over limbs in memory.
def HugeInts : AllOf<[WideInts, Ints<512>]>;
def InlineWideInts : Except<WideInts, [HugeInts]>;
def WiderThanPairs : Except<WideInts, [i128]>;

//===--- Sums ---===//

multiclass PairSum<Operation op, Operation pair> {
  let Priority = 41 in
    def : Expand<(op i128:$a, $b),
                 (seq (pair (lower $a), (upper $a), (lower $b), (upper $b)):$r, (whole (first $r), (second $r)))>;
}
defm : PairSum<add, add_pair>;
defm : PairSum<sub, sub_pair>;
def : Expand<(add_pair $a0, $a1, $b0, $b1),
             (seq (add $a0, $b0):$low, (results $low, (add (add $a1, $b1), (zext (ult $low, $a0)))))>;
def : Expand<(sub_pair $a0, $a1, $b0, $b1), (results (sub $a0, $b0), (sub (sub $a1, $b1), (zext (ult $a0, $b0))))>;

multiclass QuadSum<Operation op, Operation quad> {
  let Priority = 41 in
    def : Expand<(op i256:$a, $b),
                 (seq (lower $a):$a01, (upper $a):$a23, (lower $b):$b01, (upper $b):$b23,
                      (quad (lower $a01), (upper $a01), (lower $a23), (upper $a23),
                            (lower $b01), (upper $b01), (lower $b23), (upper $b23)):$r,
                      (whole (whole (first $r), (second $r)), (whole (NthResult<2> $r), (NthResult<3> $r)))),
                 [CarryChains]>;
}
defm : QuadSum<add, add_quad>;
defm : QuadSum<sub, sub_quad>;

def : Expand<(add_carry WordInts:$a, $b, $carry),
             (seq (add $a, $b):$partial, (add $partial, (zext $carry)):$sum,
                  (results $sum, (or (ult $partial, $a), (ult $sum, $partial))))>;

//===--- Products and quotients ---===//

def : Expand<(mul InlineWideInts:$a, $b),
             (whole (mul (lower $a), (lower $b)),
                    (add (umul_high (lower $a), (lower $b)),
                         (add (mul (lower $a), (upper $b)), (mul (upper $a), (lower $b)))))>;

class HalfProduct<Primitive x, Primitive y> { dag Value = (mul (zext T, (x $a)), (zext (y $b))); }
def : Expand<(umul_high i128:$a, $b),
             (seq (add HalfProduct<upper, lower>.Value, (zext (umul_high (lower $a), (lower $b)))):$left,
                  (add HalfProduct<lower, upper>.Value, (zext (lower $left))):$right,
                  (add (add HalfProduct<upper, upper>.Value, (zext (upper $left))), (zext (upper $right))))>;

defvar spill_a = (seq Temporary<T>:$pa, (store $a, $pa), $pa);
defvar spill_b = (seq Temporary<T>:$pb, (store $b, $pb), $pb);
defvar total_bits = (i32 Bits<T>);

def : Expand<(mul HugeInts:$a, $b),
             (seq Temporary<T>:$out, (Routine<"multiply_limbs"> spill_a, spill_b, $out, total_bits), (load $out))>;

def : Expand<(udiv i128:$a, $b), (Routine<"udiv_i128"> $a, $b)>;
def : Expand<(urem i128:$a, $b), (sub $a, (mul (udiv $a, $b), $b))>;
def : Expand<(udiv WiderThanPairs:$a, $b),
             (seq Temporary<T>:$out, (Routine<"divide_limbs"> spill_a, spill_b, $out, Temporary<T>, total_bits), (load $out))>;
def : Expand<(urem WiderThanPairs:$a, $b),
             (seq Temporary<T>:$out, (Routine<"divide_limbs"> spill_a, spill_b, Temporary<T>, $out, total_bits), (load $out))>;
def : Expand<(sdiv WideInts:$a, $b),
             (seq (udiv (abs $a), (abs $b)):$q, (select (slt (xor (upper $a), (upper $b)), 0), (sub 0, $q), $q))>;
def : Expand<(srem WideInts:$a, $b), (seq (urem (abs $a), (abs $b)):$r, (select (slt (upper $a), 0), (sub 0, $r), $r))>;

//===--- Shifts ---===//

defvar within_half = (and $n, (sub half_bits, 1));
defvar rest_of_half = (sub (sub half_bits, 1), $m);

def : Expand<(shl_by InlineWideInts:$a, $n),
             (seq within_half:$m, (shl_by (lower $a), $m):$low,
                  (select (ult $n, half_bits),
                          (whole $low, (or (shl_by (upper $a), $m), (lshr_by (lshr_by (lower $a), 1), rest_of_half))),
                          (whole 0, $low)))>;
def : Combine<(shl_by WideInts:$a, Imm<i32, 1, MaxBits>:$n),
              (select (ult $n, half_bits),
                      (whole (shl_by (lower $a), $n), (or (shl_by (upper $a), $n), (lshr_by (lower $a), (sub half_bits, $n)))),
                      (whole 0, (shl_by (lower $a), (sub $n, half_bits))))>;
def : Expand<(shl_by HugeInts:$a, $n),
             (seq Temporary<T>:$out, (Routine<"shift_left_limbs"> spill_a, $out, $n, total_bits), (load $out))>;

// `fill` is a half of the bits that are shifted in.
multiclass WideRightShift<Operation op, dag fill> {
  def : Expand<(op InlineWideInts:$a, $n),
               (seq within_half:$m, (op (upper $a), $m):$high,
                    (select (ult $n, half_bits),
                            (whole (or (lshr_by (lower $a), $m), (shl_by (shl_by (upper $a), 1), rest_of_half)), $high),
                            (whole $high, fill)))>;
  def : Combine<(op WideInts:$a, Imm<i32, 1, MaxBits>:$n),
                (select (ult $n, half_bits),
                        (whole (or (lshr_by (lower $a), $n), (shl_by (upper $a), (sub half_bits, $n))), (op (upper $a), $n)),
                        (whole (op (upper $a), (sub $n, half_bits)), fill))>;
  def : Expand<(op HugeInts:$a, $n),
               (seq Temporary<T>:$out, (Routine<"shift_right_limbs"> spill_a, $out, $n, total_bits, (trunc i32, fill)),
                    (load $out))>;
}
defm : WideRightShift<lshr_by, (Half<T> 0)>;
defm : WideRightShift<ashr_by, (ashr_by (upper $a), (sub half_bits, 1))>;
