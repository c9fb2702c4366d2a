// The types of LLVM IR.

foreach width = [1, 8, 16, 32, 64, 128, 256] in
  def i # width : Int<width>;

class NamedFloat<string spelling, int width, int exponentBits, string prefix>
    : Float<spelling, width, exponentBits>, Row<"FloatType", ["Spelling", "Self", "HexPrefix"]> {
  // What follows `0x` in a literal that gives its bits.
  string HexPrefix = prefix;
}
def f16 : NamedFloat<"half", 16, 5, "H">;
def bf16 : NamedFloat<"bfloat", 16, 8, "R">;
def f32 : NamedFloat<"float", 32, 8, "">;
def f64 : NamedFloat<"double", 64, 11, "">;
def f128 : NamedFloat<"fp128", 128, 15, "L">;

def AnyInt : Ints<1>;
// The widths that programs can have. Expansions may double them.
def SourceInts : Ints<1, MaxSourceBits>;
def AnyLane : AnyOf<[AnyInt, AnyFloat, AnyPointer]>;
def AnyVector : Vectors<AnyLane>;
def AnyValue : AnyOf<[AnyLane, AnyOpaque, AnyVector]>;

def IntLanes : WithVectors<AnyInt>;
def SourceIntLanes : WithVectors<SourceInts>;
def FloatLanes : WithVectors<AnyFloat>;
def PointerLanes : WithVectors<AnyPointer>;

def Bools : Like<T, i1>;
