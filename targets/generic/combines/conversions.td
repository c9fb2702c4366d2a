// Conversions, packing and unpacking that cancel.

foreach op = [anyext, zext, sext] in {
  def : Combine<(trunc SmallInts, (op SmallInts, SmallInts:$a)), (op $a)>;
  def : Combine<(op SmallInts, (op SmallInts, SmallInts:$a)), (op $a)>;
}
def : Combine<(trunc SmallInts, (trunc SmallInts, SmallInts:$a)), (trunc $a)>;
def : Combine<(anyext SmallInts, (trunc SmallInts, SmallInts:$a)), (anyext $a)>;
def : Combine<(zext i32, (trunc i16, i32:$a)), (and $a, 0xffff)>;
def : Combine<(reinterpret InRegisters, (reinterpret InRegisters, InRegisters:$a)), (reinterpret $a)>;

def : Combine<(trunc SmallInts, (join AnyOf<[i16, i32]>:$low, $high)), (trunc $low)> {
  let If = (ule (i32 Bits<T>), Bits<Half<U>>);
}
def : Combine<(high_half (join AnyOf<[i16, i32]>:$low, $high)), (seq $high)>;
def : Combine<(join (trunc AnyOf<[i32, i64]>:$a), (high_half $a)), (seq $a)>;

// Only the low word of a result is wanted, so only words are worked on.
foreach extend = [zext, sext] in {
  foreach op = [add, mul] in
    def : Combine<(trunc i32, (op i64, (extend i32:$a), Imm<i64>:$c)), (op $a, (trunc i32, $c))>;
  def : Combine<(trunc i32, (shl_by i64, (extend i32:$a), Imm<i32, 0, 31>:$n)), (shl_by $a, $n)>;
}
def : Combine<(trunc i32, (lshr_by i64, (sext i32:$a), Imm<i32, 0, 31>:$n)), (ashr_by $a, $n)>;
def : Combine<(trunc i32, (lshr_by i64, (zext i32:$a), Imm<i32, 0, 31>:$n)), (lshr_by $a, $n)>;

// The mean of two words, as a binary search takes it: the bits that they share, and half of the others.
def : Combine<(ashr_by i64, (Sole<add> (sext i32:$a), (sext i32:$b)), 1),
              (sext (add (and $a, $b), (ashr_by (xor $a, $b), 1)))>;
def : Combine<(lshr_by i64, (Sole<add> (zext i32:$a), (zext i32:$b)), 1),
              (zext (add (and $a, $b), (lshr_by (xor $a, $b), 1)))>;
