// Conversions from `U` to `T`.

defset list<Operation> Resizes = {
  let Relates = Wider, Opposite = "trunc", Hoisted = true in {
    // The new bits may hold anything.
    let Builtin = true in def anyext : Operation<[T], [U], IntLanes, IntLanes>;
    let Spelling = "zext", Flags = [nneg] in def zext : Operation<[T], [U], IntLanes, IntLanes>;
    let Spelling = "sext" in def sext : Operation<[T], [U], IntLanes, IntLanes>;
  }
  let Relates = Narrower, Opposite = "anyext", Spelling = "trunc", Flags = [nsw, nuw], Hoisted = true in
    def trunc : Operation<[T], [U], IntLanes, IntLanes>;

  let Flags = FloatFlags, Arithmetic = true in {
    let Relates = Wider, Opposite = "fptrunc", Spelling = "fpext" in
      def fpext : Operation<[T], [U], FloatLanes, FloatLanes>;
    let Relates = Narrower, Opposite = "fpext", Spelling = "fptrunc" in
      def fptrunc : Operation<[T], [U], FloatLanes, FloatLanes>;
  }
}

// How an operand is extended when its operation is widened. A result goes back by the opposite conversion.
class Any<TypeExpr type> : Widened<type, anyext>;
class Unsigned<TypeExpr type> : Widened<type, zext>;
class Signed<TypeExpr type> : Widened<type, sext>;
class Exact<TypeExpr type> : Widened<type, fpext>;

class Conversion<string spelling, TypeExpr result, TypeExpr operand, TypeSet t, TypeSet u>
    : Operation<[result], [operand], t, u> {
  let Spelling = spelling;
  let Relates = SameLanes;
}

defset list<Operation> Conversions = {
  def sitofp : Conversion<"sitofp", T, Signed<U>, FloatLanes, IntLanes>;
  let Flags = [nneg] in def uitofp : Conversion<"uitofp", T, Unsigned<U>, FloatLanes, IntLanes>;

  let Arithmetic = true, Flags = FloatFlags in {
    foreach name = ["fptosi", "fptoui"] in {
      let MakesPoison = true in def name : Conversion<name, Any<T>, Exact<U>, IntLanes, FloatLanes>;
      def name # _sat : Conversion<"llvm." # name # ".sat", T, Exact<U>, IntLanes, FloatLanes>;
    }
    foreach name = ["lround", "llround", "lrint", "llrint"] in
      def name : Conversion<"llvm." # name, T, U, IntLanes, FloatLanes>;
  }
  let Opposite = "addrspacecast" in
    def addrspacecast : Conversion<"addrspacecast", T, U, PointerLanes, PointerLanes>;
}

let Builtin = true in {
  // The same bits as another type. A bitcast of any other types comes down to these.
  let Relates = SameBits, Opposite = "reinterpret" in
    def reinterpret : Operation<[T], [U], AnyOf<[InRegisters, i128]>, AnyOf<[InRegisters, i128]>>;
  // From the low and the high half.
  def join : Operation<[Double<T>], [T, T], AllOf<[PowerOfTwoInts, Ints<8, 64>]>>;
  // The byte of a word that a constant numbers.
  def extract_byte : Operation<[i8], [i32, i32]>;
  def high_half : Operation<[Half<T>], [T], AllOf<[PowerOfTwoInts, Ints<32, 128>]>>;
}
