// Rewrites that make integer code shorter. Each is optional, so removing one changes no result.

def SmallInts : Ints<1, 64>;
defvar number = Imm<SmallInts>;
defvar numbers = Imm<Vectors<SmallInts>>;

//===--- Identities ---===//

foreach op = [add, sub, or, xor, shl, lshr, ashr] in
  def : Combine<(op SmallInts:$a, 0), (seq $a)>;
foreach op = [shl_by, lshr_by, ashr_by, ptradd] in
  def : Combine<(op $a, 0), (seq $a)>;
foreach op = [urem, srem] in
  def : Combine<(op SmallInts:$a, 1), (T 0)>;
foreach op = [mul, udiv, sdiv] in
  def : Combine<(op SmallInts:$a, 1), (seq $a)>;
def : Combine<(and SmallInts:$a, -1), (seq $a)>;

foreach op = [and, mul] in
  def : Combine<(op SmallInts:$a, 0), (T 0)>;
def : Combine<(or SmallInts:$a, -1), (T -1)>;

foreach op = [and, or] in
  def : Combine<(op SmallInts:$a, $a), (seq $a)>;
def : Combine<(select $c, $a, $a), (seq $a)>;
def : Combine<(select -1, $a, $b), (seq $a)>;
def : Combine<(select 0, $a, $b), (seq $b)>;
def : Combine<(select (xor $c, -1), $a, $b), (select $c, $b, $a)>;

// Logical and and or. A `select` ignores poison in the arm that it does not choose.
def : Combine<(select $c, i1:$a, 0), (and $c, (freeze $a))>;
def : Combine<(select $c, -1, i1:$b), (or $c, (freeze $b))>;
def : Combine<(freeze (freeze $a)), (freeze $a)>;

//===--- Constants meet ---===//

foreach op = [add, and, xor] in {
  def : Combine<(op (op SmallInts:$a, number:$b), number:$c), (op $a, (op $b, $c))>;
  def : Combine<(op (op $a, numbers:$b), numbers:$c), (op $a, (op $b, $c))>;
}
let If = (ult $b, Bits<T>), HoldsWhenFrozen = true in
  foreach op = [shl_by, lshr_by] in
    def : Combine<(op (op WordInts:$a, Imm<i32, 0, 63>:$b), Imm<i32, 0, 63>:$c),
                  (select (ult (add $b, $c), Bits<T>), (op $a, (add $b, $c)), 0)>;
def : Combine<(ptradd (ptradd AnyPointer:$p, number:$b), number:$c), (ptradd $p, (add $b, $c))>;

foreach op = [shl, lshr, ashr] in
  def : Combine<(op WordInts:$a, number:$n), (!cast<Operation>(op # "_by") $a, (zext $n))>;

//===--- Known bits ---===//

def : Combine<(and WordInts:$a, number:$c), (seq $a)> { let If = (eq (and (possible_ones $a), (xor $c, -1)), 0); }
def : Combine<(mul WordInts:$a, number:$c), (shl_by $a, (trailing_zeros $c))> { let If = (eq (count_ones $c), 1); }

// Python's negative indices leave one of these at each access.
let If = (sge (possible_ones $a), 0) in {
  def : Combine<(slt WordInts:$a, 0), (i1 0)>;
  def : Combine<(sgt WordInts:$a, -1), (i1 -1)>;
}

//===--- Fields of bits ---===//

// Under a mask, shifts there and back are one.
defvar distance = Imm<i32, 1, 31>;
foreach right = [lshr_by, ashr_by] in {
  let If = (and (ule $n, $m), (uge (trailing_zeros $c), $m)) in
    def : Combine<(and (shl_by (right i32:$a, distance:$n), distance:$m), Imm<i32>:$c), (and (shl_by $a, (sub $m, $n)), $c)>;
  let If = (and (ugt $n, $m), (and (uge (trailing_zeros $c), $m), (uge (leading_zeros $c), (sub $n, $m)))) in
    def : Combine<(and (shl_by (right i32:$a, distance:$n), distance:$m), Imm<i32>:$c), (and (lshr_by $a, (sub $n, $m)), $c)>;
}
let If = (uge (trailing_zeros (possible_ones $a)), $n) in
  def : Combine<(shl_by (lshr_by i32:$a, distance:$n), $n), (seq $a)>;
let If = (uge (leading_zeros (possible_ones $a)), $n) in
  def : Combine<(lshr_by (shl_by i32:$a, distance:$n), distance:$m),
                (select (ule $n, $m), (lshr_by $a, (sub $m, $n)), (shl_by $a, (sub $n, $m)))>;
// A mask of all or none is a choice.
def : Combine<(sub 0, (zext WordInts, i1:$c)), (sext $c)>;
def : Combine<(xor (sext WordInts, i1:$c), -1), (sext (xor $c, -1))>;
def : Combine<(or (and $a, (sext WordInts, i1:$c)), (and $b, (sext (xor $c, -1)))), (select $c, $a, $b)>;
