// Register classes, and how every other type is held in them.

def v2i8 : Vector<2, i8>;
def v4i8 : Vector<4, i8>;
def v2i16 : Vector<2, i16>;
def v2f16 : Vector<2, f16>;
def v2bf16 : Vector<2, bf16>;
def b128 : Opaque<"", 128>;

class Registers<string prefix, string declaration, string constraints, list<ValueType> types, list<TypeSet> more = []>
    : RegisterClass<prefix, declaration, types, more> {
  let Constraints = constraints;
  TypeSet Types = TIn;
  int Width = !if(!isa<Int>(Natural), !cast<Int>(Natural).Width, !cast<Opaque>(Natural).Width);
}

def Pred : Registers<"%p", ".pred", "b", [i1]>;
def B16 : Registers<"%rs", ".b16", "ch", [i16, f16, bf16]>;
def B32 : Registers<"%r", ".b32", "rf", [i32, f32, v2i16, v2f16, v2bf16, v4i8], [Pointers<32>]>;
def B64 : Registers<"%rd", ".b64", "lNd", [i64, f64], [Pointers<64>]>;
// Only for inline assembly.
def B128 : Registers<"%rq", ".b128", "q", [b128]>;

defvar DataRegisters = [B16, B32, B64];

def RegisterInts : AnyOf<[i16, i32, i64]>;
def WordInts : AnyOf<[i32, i64]>;
def NarrowInts : Ints<2, 15>;
def OddInts : Except<Ints<17>, [PowerOfTwoInts]>;
def WidenedInts : AnyOf<[NarrowInts, OddInts]>;
def WideInts : AllOf<[PowerOfTwoInts, Ints<128>]>;
def Floats16 : AnyOf<[f16, bf16]>;
def PackedVectors : AnyOf<[Vectors<AnyOf<[i16, Floats16]>, 3>, Vectors<i8, 5>]>;

// The hardware has only 32-bit arithmetic, so this needs fewer conversions than holding them in i16.
def : WidenType<NarrowInts, i32>;
def : WidenType<OddInts, NextPowerOfTwo<T>>;
def : HalveType<WideInts>;
def : BitcastType<f128>;

def : WidenType<v2i8, v2i16>;
def : SplitType<Vectors<AnyOf<[i16, Floats16]>, 3>, 2>;
def : SplitType<Vectors<i8, 5>, 4>;
def : ScalarizeType<AnyVector>;

def : Literal<AnyOf<[RegisterInts, AnyPointer]>, "", true>;
def : Literal<i1, "", false>;
def : Literal<f32, "0f", true>;
def : Literal<f64, "0d", true>;
def : Literal<AnyOf<[Floats16, AnyVector, AnyOpaque, b128]>, "0x", false>;
