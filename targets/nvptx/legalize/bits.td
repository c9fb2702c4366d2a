// Shifts, bit counts and reversals that have no instruction.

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

// Of the four words, three neighbours give the two of the result.
multiclass WordFunnels<Operation op, Operation picksLower> {
  let Priority = 41 in
    def : Expand<(op i64:$high, $low, $by),
                 (seq (trunc i32, $by):$n, (picksLower (and $n, 32), 0):$is_lower,
                      (select $is_lower, (trunc i32, $high), (high_half $high)):$top,
                      (select $is_lower, (high_half $low), (trunc i32, $high)):$middle,
                      (select $is_lower, (trunc i32, $low), (high_half $low)):$bottom,
                      (join (op $middle, $bottom, $n), (op $top, $middle, $n))),
                 [Needs<32>]>;
}
defm : WordFunnels<fshl, ne>;
defm : WordFunnels<fshr, eq>;

def : Expand<(ctpop AnyInt:$a), (zext (count_ones $a))>;
def : Expand<(ctlz AnyInt:$a), (zext (leading_zeros $a))>;
def : Expand<(cttz AnyInt:$a), (zext (trailing_zeros $a))>;
def : Expand<(trailing_zeros AnyOf<[i32, i64]>:$a), (leading_zeros (bitreverse $a))>;
def : Expand<(bswap i64:$a), (join (bswap (high_half $a)), (bswap (trunc i32, $a)))>;

multiclass CountIn<TypeSet t, TypeExpr wide> {
  defvar extra = (sub (i32 Bits<wide>), Bits<T>);
  def : Widen<[count_ones], t, wide>;
  def : Expand<(leading_zeros t:$a), (sub (leading_zeros (zext wide, $a)), extra)>;
  def : Expand<(trailing_zeros t:$a), (trailing_zeros (or (anyext wide, $a), (shl_by 1, Bits<T>)))>;
  foreach op = [bitreverse, bswap] in
    def : Expand<(op t:$a), (trunc (lshr_by (op (anyext wide, $a)), extra))>;
}
defm : CountIn<Ints<1, 31>, i32>;
defm : CountIn<Except<OddInts, [Ints<1, 31>]>, Holder<T>>;
