// Comparisons and choices, as front ends make them of flags and of the tags of enums.

foreach op = [eq, ne] in {
  def : Combine<(op (select $c, number:$a, number:$b), number:$k), (select $c, (op $a, $k), (op $b, $k))>;
  def : Combine<(op (sub WordInts:$a, $b), 0), (op $a, $b)>;
}
def : Combine<(trunc i1, (select WordInts, $c, 1, 0)), (seq $c)>;
def : Combine<(trunc i1, (select WordInts, $c, 0, 1)), (xor $c, -1)>;

def : Combine<(select $c, -1, Imm<i1, 0, 0>:$no), (seq $c)>;
def : Combine<(select $c, 0, i1:$b), (and (xor $c, -1), (freeze $b))>;
def : Combine<(select $c, i1:$a, -1), (or (xor $c, -1), (freeze $a))>;
def : Combine<(ne (zext SmallInts, i1:$c), 0), (seq $c)>;
def : Combine<(eq (zext SmallInts, i1:$c), 0), (xor $c, -1)>;
def : Combine<(eq (zext Ints<2, 64>, i1:$c), 1), (seq $c)>;
def : Combine<(ne i1:$c, 0), (seq $c)>;
def : Combine<(eq i1:$c, 0), (xor $c, -1)>;

// Rust and C++ compare through an ordering, which is -1, 0 or 1.
multiclass ThreeWay<Operation order, Operation less, Operation at_most, Operation greater, Operation at_least> {
  foreach pair = [[slt, less], [sle, at_most], [sgt, greater], [sge, at_least], [eq, eq], [ne, ne]] in {
    defvar test = pair[0];
    defvar direct = pair[1];
    def : Combine<(test (order i8, WordInts:$a, $b), 0), (direct $a, $b)>;
  }
  def : Combine<(eq (order i8, WordInts:$a, $b), -1), (less $a, $b)>;
  def : Combine<(eq (order i8, WordInts:$a, $b), 1), (greater $a, $b)>;
}
defm : ThreeWay<scmp, slt, sle, sgt, sge>;
defm : ThreeWay<ucmp, ult, ule, ugt, uge>;
