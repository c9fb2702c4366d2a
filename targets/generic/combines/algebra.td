// Arithmetic and logic that cancels.

foreach op = [sub, xor] in
  def : Combine<(op SmallInts:$a, $a), (T 0)>;
def : Combine<(sub (add SmallInts:$a, $b), $a), (seq $b)>;
def : Combine<(add (sub SmallInts:$a, $b), $b), (seq $a)>;
def : Combine<(sub SmallInts:$a, (sub $a, $b)), (seq $b)>;
def : Combine<(xor (xor SmallInts:$a, $b), $b), (seq $a)>;
foreach op = [or, mul] in
  def : Combine<(op (op SmallInts:$a, number:$b), number:$c), (op $a, (op $b, $c))>;

// Unrolling makes these. An address can lose its constant only while the sum is known not to wrap.
defvar step = Imm<WordInts, 0, 0x3fffffff>;
def : Combine<(sub WordInts:$a, step:$c), (With<[nsw]> (add $a, (sub 0, $c))), [nsw]>;
foreach flags = [[nsw, nuw], [nsw], [nuw]] in {
  defvar keeping = With<flags>;
  def : Combine<(add (Inner<add, flags> WordInts:$a, step:$b), step:$c), (keeping (add $a, (add $b, $c))), flags>;
  def : Combine<(shl WordInts:$a, Imm<WordInts, 1, 30>:$n), (keeping (shl_by $a, (zext $n))), flags>;
  let If = (eq (count_ones $c), 1) in
    def : Combine<(mul WordInts:$a, Imm<WordInts, 2, 0x40000000>:$c), (keeping (shl_by $a, (trailing_zeros $c))), flags>;
}

// A difference of pointers becomes a count.
let If = (eq (count_ones $c), 1) in
  def : Combine<(sdiv WordInts:$a, step:$c), (ashr_by $a, (trailing_zeros $c)), [exact]>;
def : Combine<(ashr_by (Inner<shl_by, [nsw]> WordInts:$a, $n), $n), (seq $a)>;

def : Combine<(sext SmallInts, (zext SmallInts, SmallInts:$a)), (zext $a)>;

// LLVM's unroller adds to a counter by `or`, which ptxas cannot follow.
def : Combine<(or WordInts:$a, step:$c), (With<[nsw, nuw]> (add $a, $c)), [disjoint]>;
