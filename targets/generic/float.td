// Floating-point operations.

class FloatOp<string spelling, int operands> : Operation<[Exact<T>], !listsplat(Exact<T>, operands), FloatLanes> {
  let Spelling = spelling;
  let Flags = FloatFlags;
  let Arithmetic = true;
}

class FloatCompare<string predicate> : FloatOp<"fcmp " # predicate, 2> {
  let Results = [Bools];
  string Predicate = predicate;
}

// A function of a maths library.
class MathFunction<string name, int operands> : FloatOp<"llvm." # name, operands> { string Function = name; }

// Those that round correctly when done in a type with over twice the precision.
defset list<Operation> WidenableFloatOps = {
  let Commutative = true in {
    def fadd : FloatOp<"fadd", 2>;
    def fmul : FloatOp<"fmul", 2>;
    foreach name = ["minnum", "maxnum", "minimum", "maximum"] in def name : FloatOp<"llvm." # name, 2>;
  }
  def fsub : FloatOp<"fsub", 2>;
  def frem : FloatOp<"frem", 2>;
  let Flags = FloatFlags # [approximate_division, two_ulp_division] in def fdiv : FloatOp<"fdiv", 2>;
  let Flags = FloatFlags # [approximate_root] in def sqrt : FloatOp<"llvm.sqrt", 1>;

  foreach name = ["floor", "ceil", "roundeven", "round"] in def name : FloatOp<"llvm." # name, 1>;
  def ftrunc : FloatOp<"llvm.trunc", 1>;

  defset list<FloatCompare> FloatCompares = {
    foreach predicate = ["oeq", "one", "olt", "ole", "ogt", "oge", "ord",
                         "ueq", "une", "ult", "ule", "ugt", "uge", "uno"] in
      def f # predicate : FloatCompare<predicate>;
  }

  defset list<MathFunction> MathFunctions = {
    foreach name = ["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh",
                    "exp", "exp2", "exp10", "log", "log2", "log10"] in
      def name : MathFunction<name, 1>;
    foreach name = ["pow", "atan2"] in def name : MathFunction<name, 2>;
    let Operands = [Exact<T>, i32] in def powi : MathFunction<"powi", 2>;
  }
}

defset list<Operation> OtherFloatOps = {
  foreach name = ["fma", "fmuladd"] in def name : FloatOp<"llvm." # name, 3>;
  foreach name = ["minimumnum", "maximumnum"] in def name : FloatOp<"llvm." # name, 2>;
  foreach name = ["rint", "nearbyint", "canonicalize"] in def name : FloatOp<"llvm." # name, 1>;
  def ffalse : FloatCompare<"false">;
  def ftrue : FloatCompare<"true">;

  let Operands = [T, U], UIn = IntLanes, Relates = SameLanes in def ldexp : FloatOp<"llvm.ldexp", 2>;
  let Results = [T, Like<T, i32>] in def frexp : FloatOp<"llvm.frexp", 1>;
  let Results = [T, T] in
    foreach name = ["modf", "sincos"] in def name : FloatOp<"llvm." # name, 1>;

  // These work on the bits, even of a NaN.
  let Arithmetic = false in {
    let Flags = FloatFlags # [payload_unused] in {
      def fneg : FloatOp<"fneg", 1>;
      def fabs : FloatOp<"llvm.fabs", 1>;
    }
    def arithmetic_fence : FloatOp<"llvm.arithmetic.fence", 1>;
    def copysign : FloatOp<"llvm.copysign", 2>;
    let Results = [Bools], Operands = [T, i32] in def is_fpclass : FloatOp<"llvm.is.fpclass", 2>;
  }
}

// Half-precision numbers that are kept as integers.
let Spelling = "llvm.convert.to.fp16" in def to_fp16 : Operation<[i16], [T], AnyOf<[f32, f64]>>;
let Spelling = "llvm.convert.from.fp16" in def from_fp16 : Operation<[T], [i16], AnyOf<[f32, f64]>>;

foreach step = [fadd, fmul] in
  def reduce_ # step : Reduction<!cast<string>(step), step, AnyFloat, [Element<T>, T]>;
def reduce_fmin : Reduction<"fmin", minnum, AnyFloat>;
def reduce_fmax : Reduction<"fmax", maxnum, AnyFloat>;
def reduce_fminimum : Reduction<"fminimum", minimum, AnyFloat>;
def reduce_fmaximum : Reduction<"fmaximum", maximum, AnyFloat>;
