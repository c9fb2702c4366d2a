// Shifts, bit counts and reversals that have no instruction.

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
