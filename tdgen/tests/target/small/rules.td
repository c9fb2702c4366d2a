// A small target with one of each kind of record. Tests add to it, and the fuzzer starts from it.

include "schema/schema.td"

foreach width = [1, 8, 32, 64, 128] in def i # width : Int<width>;
def f32 : Float<"float", 32, 8>;
def f128 : Float<"fp128", 128, 15>;
def token : Opaque<"token", 32>;
def v4i8 : Vector<4, i8>;
def Memory : AddressSpace<0>;
def Words : AnyOf<[i32, i64]>;
def Narrow : Except<Ints<2, 31>, [IntsMultipleOf<16>]>;
def Scalars : AnyOf<[i1, Narrow, Words, i128]>;
def Lanes : AnyOf<[Vectors<Words, 1, 3>, Vectors<i8, 4, 9>]>;
def Values : AnyOf<[Scalars, Lanes, AnyFloat, AnyOpaque, Pointers<64>]>;

def exact : Flag;
def Order : Dimension;
def loose : Choice<Order>;
def strict : Choice<Order>;
foreach number = [10, 20] in def ptx # number : Version<number>, Row<"Version", ["Name", "Number"]>;
def old : Processor<1, 10>;
def new : Processor<2, 20>;
def newer : Processor<2, 20, "a">;
def fused : Capability<Either<[Needs<2, 20>, InFamily<[2]>, OnlyOn<[newer]>]>>;
def : Row<"Fact", ["Type_of", "When", "Sizes"]> { Int Type_of = i8; Feature When = fused; list<int> Sizes = [1, 2]; }

class Built<list<TypeExpr> results, list<TypeExpr> operands, TypeSet t = Values, TypeSet u = AnyType>
    : Operation<results, operands, t, u> { let Builtin = true; }
def value : Built<[], [T]>;
def variable : Declaration { let TIn = Values; }
def copy : Printed<[T], [T], InRegisters>;
defset list<Operation> Computing = {
  let Relates = Wider, Opposite = "trunc" in foreach name = ["anyext", "zext"] in def name : Built<[T], [U], Scalars, Scalars>;
  let Relates = Narrower, Opposite = "anyext" in def trunc : Built<[T], [U], Scalars, Scalars>;
  let Relates = SameBits, Opposite = "reinterpret" in def reinterpret : Built<[T], [U], InRegisters, InRegisters>;
  let Flags = [exact], Commutative = true in foreach name = ["add", "or", "shl", "lshr"] in
    def name : Built<[Widened<T, anyext>], [Widened<T, anyext>, Widened<T, anyext>]> { let Spelling = name; }
  def join : Built<[Double<T>], [T, T], AllOf<[PowerOfTwoInts, Ints<8, 64>]>>;
  def high_half : Built<[Half<T>], [T], AnyOf<[Words, i128]>>;
  def extract_byte : Built<[i8], [i32, i32], AnyType>;
  def select : Built<[T], [i1, T, T]>;
  def ptradd : Built<[T], [T, IntsLike<T>], Pointers<64>>;
  def carry : Built<[T, Like<T, i1>], [T, T], Scalars>;
  def sum : Built<[Element<T>], [T], Lanes>;
  let Dimensions = [Alignment, Order], Effect = UpdatesMemory in {
    def load : Built<[T], [U], AnyOf<[i8, Words, i128, f32]>, Pointers<64>>;
    def store : Built<[], [T, U], AnyOf<[i8, Words, i128, f32]>, Pointers<64>>;
  }
}
def bitcast : Operation<[], []> { let Kind = Structural; }
let Kind = Optional in foreach n = [2, 4, 8] in {
  def load # n : Built<!listsplat(T, n), [U], InRegisters, Pointers<64>>;
  def store # n : Built<[], !listsplat(T, n) # [U], InRegisters, Pointers<64>>;
}

def Flags : RegisterClass<"%p", ".pred", [i1]>;
def Short : RegisterClass<"%r", ".b32", [i32, f32, token, v4i8]>;
def Long : RegisterClass<"%d", ".b64", [i64], [Pointers<64>]>;
def : Literal<InRegisters, "", true>;
def : WidenType<Narrow, i32>;
def : HalveType<i128>;
def : BitcastType<f128>;
def : SplitType<Vectors<i8, 5>, 4>;
def : ScalarizeType<Lanes>;
def : Declare<variable, Narrow, ".u32", i32>;
def : DeclareBytes<[variable]>;

def : Qualifier<"order", [Case<[strict, fused], ".strict">, Case<[Among<[loose]>], "">]>;
def : Instruction<(copy $a), "mov $d, $a">;
def : Instruction<(add Words:$a, $b), "add $d, $a, $b">;
def : Instruction<(add (Sole<add> i32:$a, Imm<i32, 0, 7>:$b), $c), "add3 $d, $a, $b, ${c:reg}", [fused]>;
def : Instruction<(load Words, $p), "ld${order}${p:space} $d, [$p]", [AlignedTo<4>]>;
def : Instruction<(load2 i32, $p), "ld2 {$d0, $d1}, [$p]", [fused]>;
def : Alias<(reinterpret AnyOf<[i32, f32]>, AnyOf<[i32, f32]>:$a)>;
def : Widen<[add, or], Narrow>;
def : Split<[or], AnyOf<[i128, Vectors<i8, 5>]>>;
def : Scalarize<[add], Lanes>;
def : Bitcast<[select], f128>;
def : Chunk<[load, store], AnyPointer, [loose, AlignedTo<4>]> { let TIn = i128; }
def : Reduce<sum, add>;
def : Combine<(or Words:$a, Imm<Words>:$b), (seq $a)> { let If = (trunc i1, $b); }
def : Expand<(add i128:$a, $b),
             (seq (carry (lower $a), (lower $b)):$low, (whole (first $low), (add (upper $a), (zext (second $low)))))>;
def : Expand<(shl i64:$a, $b), (repeat (seq $a):$x, (results (With<[exact]> (add $x, Bits<T>)), (trunc i1, $b))), [Without<exact>]>;
def : Expand<(shl Vectors<i32>:$a, $b), (add (lanes_before $a), (add (splat 1), lane_numbers))>;
def : Expand<(lshr i64:$a, $b), (when (trunc i1, $b), (Routine<"halve"> $a), (load T, Temporary<T>)), [Lacking<fused>]>;
def : Expand<(or f32:$a, $b), (bitcast (or (bitcast i32, $a), (bitcast (f32 Real<"1.5">))))>;
def : Intrinsic<"llvm.pair", [i128], [Lanes, Imm<i32, 0, 3>], "pair $d0, $d1, $a0", Pure, [Needs<2>]> {
  let IgnoresOperands = true;
}
def : ExpandIntrinsic<"llvm.twice", [Words], [Words], (add $a0, $a0), Pure>;
def : Unsupported<[lshr], "it has none", f32> { let Priority = 1; }
def : Todo<Computing, "it is small">;
