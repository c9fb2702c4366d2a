// fp128, in software. Routines take and give its bits.

class QuadCall<string name, dag arguments> {
  dag Value = (whole !setdagop(arguments, Routine<"quad_" # name>));
}

def : Expand<(fadd f128:$a, $b), QuadCall<"add", (seq (held $a), (held $b))>.Value>;
def : Expand<(fmul f128:$a, $b), QuadCall<"mul", (seq (held $a), (held $b))>.Value>;
def : Expand<(fdiv f128:$a, $b), QuadCall<"div", (seq (held $a), (held $b))>.Value>;
def : Expand<(frem f128:$a, $b), QuadCall<"fmod", (seq (held $a), (held $b))>.Value>;
def : Expand<(fma f128:$a, $b, $c), QuadCall<"fma", (seq (held $a), (held $b), (held $c))>.Value>;
def : Expand<(sqrt f128:$a), QuadCall<"sqrt", (seq (held $a))>.Value>;
def : Expand<(ldexp f128:$a, i32:$n), QuadCall<"ldexp", (seq (held $a), $n)>.Value>;
def : Expand<(fsub f128:$a, $b), (fadd $a, (fneg $b))>;

defvar roundings = [roundeven, ftrunc, floor, ceil, round];
foreach mode = !range(roundings) in {
  defvar op = roundings[mode];
  def : Expand<(op f128:$a), QuadCall<"to_integral", (seq (held $a), (i32 mode))>.Value>;
}

def : Expand<(fpext f128, f64:$a), QuadCall<"from_double", (seq $a)>.Value>;
def : Expand<(fpext f128, AnyOf<[Floats16, f32]>:$a), (fpext (fpext f64, $a))>;
def : Expand<(fptrunc f64, f128:$a), (Routine<"quad_to_double"> (held $a))>;
def : Expand<(fptrunc AnyOf<[Floats16, f32]>, f128:$a), (fptrunc (f64 (Routine<"quad_to_odd_double"> (held $a))))>;

def : WidenU<[uitofp], Ints<1, 127>, i128, f128> { let Priority = 41; }
def : Expand<(uitofp f128, i128:$a), QuadCall<"from_unsigned", (seq $a, (i32 0))>.Value>;

//===--- Comparisons ---===//

class QuadBits<dag x> {
  dag Size = (held (fabs x));
  dag IsNan = (ugt Size, infinity_bits);
  // An integer in the same order, with both zeros equal.
  dag Rank = (select (slt (held x), 0), (sub 0, Size), Size);
}
defvar quad_a = QuadBits<(seq $a)>;
defvar quad_b = QuadBits<(seq $b)>;

def : Expand<(funo f128:$a, $b), (or quad_a.IsNan, quad_b.IsNan)>;
def : Expand<(ford f128:$a, $b), (xor (funo $a, $b), -1)>;

foreach relation = ["eq", "ne", "lt", "le", "gt", "ge"] in {
  defvar compare = !cast<Operation>(!if(!or(!eq(relation, "eq"), !eq(relation, "ne")), "", "s") # relation);
  defvar ranks = (compare quad_a.Rank, quad_b.Rank);
  def : Expand<(!cast<Operation>("fo" # relation) f128:$a, $b), (and (ford $a, $b), ranks)>;
  def : Expand<(!cast<Operation>("fu" # relation) f128:$a, $b), (or (funo $a, $b), ranks)>;
}

// Of equal numbers, `merge` picks the right zero.
multiclass QuadExtreme<Operation number, Operation propagating, Operation beats, Operation merge> {
  def : Expand<(number f128:$a, $b),
               (select (foeq $a, $b), (whole (merge (held $a), (held $b))),
                       (select (or (beats $a, $b), quad_b.IsNan), $a, $b))>;
  def : Expand<(propagating f128:$a, $b), (select (funo $a, $b), (fadd $a, $b), (number $a, $b))>;
}
defm : QuadExtreme<minnum, minimum, folt, or>;
defm : QuadExtreme<maxnum, maximum, fogt, and>;
