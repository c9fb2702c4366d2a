// Integer operations.

class IntOp<string spelling, list<TypeExpr> operands, TypeExpr result = Any<T>>
    : Operation<[result], operands, IntLanes> {
  let Spelling = spelling;
}

class Compare<string predicate, TypeExpr operand> : IntOp<"icmp " # predicate, [operand, operand], Bools> {
  let TIn = AnyOf<[IntLanes, PointerLanes]>;
  let Flags = [samesign];
}

// Those that a wider type can stand in for.
defset list<Operation> WidenableIntOps = {
  let Flags = [nsw, nuw] in {
    let Commutative = true, Hoisted = true in {
      def add : IntOp<"add", [Any<T>, Any<T>]>;
      def mul : IntOp<"mul", [Any<T>, Any<T>]>;
    }
    def sub : IntOp<"sub", [Any<T>, Any<T>]>;
  }

  let Effect = MayTrap, Flags = [exact] in {
    foreach name = ["sdiv", "srem"] in def name : IntOp<name, [Signed<T>, Signed<T>]>;
    foreach name = ["udiv", "urem"] in def name : IntOp<name, [Unsigned<T>, Unsigned<T>]>;
  }

  let Commutative = true in {
    defset list<Operation> Bitwise = {
      def and : IntOp<"and", [Any<T>, Any<T>]>;
      let Flags = [disjoint] in def or : IntOp<"or", [Any<T>, Any<T>]>;
      def xor : IntOp<"xor", [Any<T>, Any<T>]>;
    }
    foreach name = ["smin", "smax"] in def name : IntOp<"llvm." # name, [Signed<T>, Signed<T>]>;
    foreach name = ["umin", "umax"] in def name : IntOp<"llvm." # name, [Unsigned<T>, Unsigned<T>]>;
    foreach name = ["eq", "ne"] in def name : Compare<name, Unsigned<T>>;
  }
  foreach name = ["ult", "ule", "ugt", "uge"] in def name : Compare<name, Unsigned<T>>;
  foreach name = ["slt", "sle", "sgt", "sge"] in def name : Compare<name, Signed<T>>;

  let FlagArgument = poison_edge in def abs : IntOp<"llvm.abs", [Signed<T>]>;

  // Shifts by a 32-bit distance, which must be less than the width.
  let TIn = AnyInt, MakesPoison = true in {
    let Hoisted = true, Flags = [nsw, nuw] in def shl_by : IntOp<"", [Any<T>, i32]>;
    def lshr_by : IntOp<"", [Unsigned<T>, i32]>;
    def ashr_by : IntOp<"", [Signed<T>, i32]>;
  }
}

defset list<Operation> OtherIntOps = {
  let Flags = [nsw, nuw], MakesPoison = true in def shl : IntOp<"shl", [T, T], T>;
  let Flags = [exact], MakesPoison = true in
    foreach name = ["lshr", "ashr"] in def name : IntOp<name, [T, T], T>;
  foreach name = ["fshl", "fshr"] in def name : IntOp<"llvm." # name, [T, T, T], T>;

  foreach name = ["ctpop", "bitreverse"] in def name : IntOp<"llvm." # name, [T], T>;
  let FlagArgument = poison_edge in
    foreach name = ["ctlz", "cttz"] in def name : IntOp<"llvm." # name, [T], T>;
  let TIn = WithVectors<IntsMultipleOf<16>> in def bswap : IntOp<"llvm.bswap", [T], T>;

  foreach sign = ["s", "u"] in {
    foreach name = ["add", "sub", "shl"] in
      let MakesPoison = !eq(name, "shl") in def sign # name # _sat : IntOp<"llvm." # sign # name # ".sat", [T, T], T>;
    let Results = [T, Bools], TIn = SourceIntLanes in
      foreach name = ["add", "sub", "mul"] in
        def sign # name # _overflow : IntOp<"llvm." # sign # name # ".with.overflow", [T, T]>;
    let TIn = SourceIntLanes, Effect = MayTrap in
      foreach name = ["mul", "div"] in {
        def sign # name # _fix : IntOp<"llvm." # sign # name # ".fix", [T, T, i32], T>;
        def sign # name # _fix_sat : IntOp<"llvm." # sign # name # ".fix.sat", [T, T, i32], T>;
      }
    let UIn = IntLanes, Relates = SameLanes in
      def sign # cmp : IntOp<"llvm." # sign # "cmp", [U, U], T>;
  }
}

// Counts, as 32-bit numbers.
let ResultBits = 15 in {
  def count_ones : Operation<[i32], [Unsigned<T>], AnyInt>;
  def leading_zeros : Operation<[i32], [T], AnyInt>;
  def trailing_zeros : Operation<[i32], [T], AnyInt>;
}

// The high half of the full product.
let Commutative = true in {
  def umul_high : Operation<[T], [T, T], AllOf<[PowerOfTwoInts, Ints<16, 128>]>>;
  def smul_high : Operation<[T], [T, T], AllOf<[PowerOfTwoInts, Ints<16, 64>]>>;
}

let Kind = Folded in {
  // The bits that are not known to be zero.
  def possible_ones : Operation<[T], [T], Ints<1, 64>>;
  // The bits that are known to be one.
  def known_ones : Operation<[T], [T], Ints<1, 64>>;
  // Of two constants: the first, shifted left by the width, over the second.
  def scaled_quotient : Operation<[T], [T, T], Ints<1, 64>>;
}

// The sum with a carry in, and the carry out.
def add_carry : Operation<[T, i1], [T, T, i1], AllOf<[PowerOfTwoInts, Ints<32>]>>;

class Reduction<string name, Operation step, TypeSet lane, list<TypeExpr> operands = [T]>
    : Operation<[Element<T>], operands, Vectors<lane>> {
  let Spelling = "llvm.vector.reduce." # name;
  let Flags = step.Flags;
  Operation Step = step;
}

foreach step = [add, mul, and, or, xor, smin, smax, umin, umax] in
  def reduce_ # step : Reduction<!cast<string>(step), step, AnyInt>;
