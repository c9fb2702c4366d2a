// Vectors and selection. What has no packed instruction is done lane by lane.

def : Scalarize<!listconcat(Resizes, Conversions, WidenableIntOps, OtherIntOps, WidenableFloatOps, OtherFloatOps,
                            [ptradd, ptrmask, select_lanes, gather, scatter]), AnyVector>;

// A piece that has no instruction either is scalarized in its turn.
def : Split<!listconcat(Bitwise, [select, add, smin, smax, umin, umax,
                                  fadd, fsub, fmul, fma, fmuladd, fneg, fabs, copysign,
                                  minnum, maxnum, minimum, maximum, minimumnum, maximumnum]), PackedVectors>;
def : Widen<!listconcat(Bitwise, [select, add]), v2i8>;

foreach op = !instances<Reduction>() in
  def : Reduce<op, op.Step>;

def : Expand<(step_vector), (seq lane_numbers)>;

def : Expand<(select_lanes $c, AnyLane:$a, $b), (select $c, $a, $b)>;
def : Expand<(select $c, i1:$a, $b), (or (and $c, $a), (and (xor $c, -1), $b))>;
def : Scalarize<[select], AnyVector>;
def : Widen<[select], WidenedInts>;
def : Split<[select], WideInts>;
def : Bitcast<[select], f128>;
