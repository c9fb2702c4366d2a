// Integers that are held in two halves, where no instruction or routine would help.

defvar half_bits = (i32 Bits<Half<T>>);

def : Split<Bitwise, WideInts>;

//===--- Sums ---===//

def : Expand<(add WideInts:$a, $b), (first (add_carry $a, $b, 0))>;
def : Expand<(sub WideInts:$a, $b), (first (add_carry $a, (xor $b, -1), 1))>;
def : Expand<(add_carry WideInts:$a, $b, $carry),
             (seq (add_carry (lower $a), (lower $b), $carry):$low,
                  (add_carry (upper $a), (upper $b), (second $low)):$high,
                  (results (whole (first $low), (first $high)), (second $high)))>;

//===--- Comparisons ---===//

def : Expand<(eq WideInts:$a, $b), (and (eq (lower $a), (lower $b)), (eq (upper $a), (upper $b)))>;
def : Expand<(ne WideInts:$a, $b), (xor (eq $a, $b), -1)>;

multiclass WideOrder<Operation less, Operation greater, Operation atMost, Operation atLeast, Operation min, Operation max> {
  def : Expand<(less WideInts:$a, $b),
               (or (less (upper $a), (upper $b)), (and (eq (upper $a), (upper $b)), (ult (lower $a), (lower $b))))>;
  def : Expand<(greater WideInts:$a, $b), (less $b, $a)>;
  def : Expand<(atMost WideInts:$a, $b), (xor (less $b, $a), -1)>;
  def : Expand<(atLeast WideInts:$a, $b), (xor (less $a, $b), -1)>;
  def : Expand<(min WideInts:$a, $b), (select (less $a, $b), $a, $b)>;
  def : Expand<(max WideInts:$a, $b), (select (less $a, $b), $b, $a)>;
}
defm : WideOrder<ult, ugt, ule, uge, umin, umax>;
defm : WideOrder<slt, sgt, sle, sge, smin, smax>;

def : Expand<(abs WideInts:$a), (select (slt (upper $a), 0), (sub 0, $a), $a)>;

//===--- Bit counts and reversals ---===//

def : Expand<(count_ones WideInts:$a), (add (count_ones (lower $a)), (count_ones (upper $a)))>;
def : Expand<(leading_zeros WideInts:$a),
             (select (eq (upper $a), 0), (add (leading_zeros (lower $a)), half_bits), (leading_zeros (upper $a)))>;
def : Expand<(trailing_zeros WideInts:$a),
             (select (eq (lower $a), 0), (add (trailing_zeros (upper $a)), half_bits), (trailing_zeros (lower $a)))>;
foreach op = [bitreverse, bswap] in
  def : Expand<(op WideInts:$a), (whole (op (upper $a)), (op (lower $a)))>;
