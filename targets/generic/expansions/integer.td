// Checked, saturating and fixed-point arithmetic, from plain integer operations.

defvar signed_min = (shl_by (T 1), (sub Bits<T>, 1));
defvar signed_max = (xor signed_min, -1);

//===--- Overflow ---===//

def : Expand<(uadd_overflow AnyInt:$a, $b), (seq (add $a, $b):$sum, (results $sum, (ult $sum, $a)))>;
def : Expand<(usub_overflow AnyInt:$a, $b), (results (sub $a, $b), (ult $a, $b))>;
def : Expand<(sadd_overflow AnyInt:$a, $b),
             (seq (add $a, $b):$sum, (results $sum, (slt (and (xor $sum, $a), (xor $sum, $b)), 0)))>;
def : Expand<(ssub_overflow AnyInt:$a, $b),
             (seq (sub $a, $b):$rest, (results $rest, (slt (and (xor $a, $b), (xor $a, $rest)), 0)))>;

def : Expand<(umul_overflow WordInts:$a, $b), (results (mul $a, $b), (ne (umul_high $a, $b), 0))>;
def : Expand<(smul_overflow WordInts:$a, $b),
             (seq (mul $a, $b):$low, (results $low, (ne (smul_high $a, $b), (ashr_by $low, (sub Bits<T>, 1)))))>;

multiclass CheckedProduct<Operation op, Operation extend> {
  def : Expand<(op Except<AnyInt, [WordInts]>:$a, $b),
               (seq (mul (extend Double<T>, $a), (extend $b)):$full, (trunc T, $full):$low,
                    (results $low, (ne $full, (extend $low))))>;
}
defm : CheckedProduct<umul_overflow, zext>;
defm : CheckedProduct<smul_overflow, sext>;

//===--- Saturation ---===//

// The limit on the side of $a.
defvar limit = (xor (ashr_by $a, (sub Bits<T>, 1)), signed_max);

def : Expand<(uadd_sat AnyInt:$a, $b), (add (umin $a, (xor $b, -1)), $b)>;
def : Expand<(usub_sat AnyInt:$a, $b), (sub (umax $a, $b), $b)>;
def : Expand<(sadd_sat AnyInt:$a, $b),
             (seq (add $a, $b):$sum, (select (xor (slt $sum, $a), (slt $b, 0)), limit, $sum))>;
def : Expand<(ssub_sat AnyInt:$a, $b),
             (seq (sub $a, $b):$rest, (select (xor (sgt $rest, $a), (slt $b, 0)), limit, $rest))>;
def : Expand<(ushl_sat AnyInt:$a, $n), (seq (shl $a, $n):$moved, (select (eq (lshr $moved, $n), $a), $moved, -1))>;
def : Expand<(sshl_sat AnyInt:$a, $n), (seq (shl $a, $n):$moved, (select (eq (ashr $moved, $n), $a), $moved, limit))>;

def : Expand<(ucmp AnyInt, $a, $b), (sub (zext T, (ugt $a, $b)), (zext (ult $a, $b)))>;
def : Expand<(scmp AnyInt, $a, $b), (sub (zext T, (sgt $a, $b)), (zext (slt $a, $b)))>;

//===--- Fixed point ---===//

// `full` is the result in twice the width, and `clamped` brings `$full` into range.
multiclass FixedPoint<string name, dag full, dag clamped> {
  def : Expand<(!cast<Operation>(name # "_fix") AnyInt:$a, $b, $scale), (trunc full)>;
  def : Expand<(!cast<Operation>(name # "_fix_sat") AnyInt:$a, $b, $scale), (seq full:$full, (trunc clamped))>;
}
defvar unsigned_clamp = (umin $full, (zext (T -1)));
defvar signed_clamp = (smax (smin $full, (sext signed_max)), (sext signed_min));
defm : FixedPoint<"umul", (lshr_by (mul (zext Double<T>, $a), (zext $b)), $scale), unsigned_clamp>;
defm : FixedPoint<"smul", (ashr_by (mul (sext Double<T>, $a), (sext $b)), $scale), signed_clamp>;
defm : FixedPoint<"udiv", (udiv (shl_by (zext Double<T>, $a), $scale), (zext $b)), unsigned_clamp>;
defm : FixedPoint<"sdiv", (sdiv (shl_by (sext Double<T>, $a), $scale), (sext $b)), signed_clamp>;

def : Expand<(ptrmask AnyPointer:$p, $mask), (bitcast (and (bitcast IntsLike<T>, $p), (zext $mask)))>;
