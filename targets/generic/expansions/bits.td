// Shifts and bit counts, from those that take or give a 32-bit number.

def : Expand<(shl AnyInt:$a, $n), (shl_by $a, (zext $n))>;
def : Expand<(lshr AnyInt:$a, $n), (lshr_by $a, (zext $n))>;
def : Expand<(ashr AnyInt:$a, $n), (ashr_by $a, (zext $n))>;

// `distance` is `$by` modulo the width. The other side goes in two steps, so that neither is the whole width.
multiclass Funnels<TypeSet t, dag distance> {
  defvar rest = (sub (sub Bits<T>, 1), $n);
  def : Expand<(fshl t:$high, $low, $by), (seq distance:$n, (or (shl_by $high, $n), (lshr_by (lshr_by $low, 1), rest)))>;
  def : Expand<(fshr t:$high, $low, $by), (seq distance:$n, (or (lshr_by $low, $n), (shl_by (shl_by $high, 1), rest)))>;
}
defm : Funnels<PowerOfTwoInts, (and (zext i32, $by), (sub Bits<T>, 1))>;
defm : Funnels<Except<AnyInt, [PowerOfTwoInts]>, (zext i32, (urem $by, Bits<T>))>;
// One bit cannot be shifted by one.
let Priority = 41 in {
  def : Expand<(fshl i1:$high, $low, $by), (seq $high)>;
  def : Expand<(fshr i1:$high, $low, $by), (seq $low)>;
}

def : Expand<(ctpop AnyInt:$a), (zext (count_ones $a))>;
def : Expand<(ctlz AnyInt:$a), (zext (leading_zeros $a))>;
def : Expand<(cttz AnyInt:$a), (zext (trailing_zeros $a))>;
