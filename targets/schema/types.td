// Types, sets of types, and types computed from a query's.

// What a pattern can ask of an operand.
class OperandPattern;
class TypeSet : OperandPattern;
class TypeExpr;

// One type. It is also the set of itself.
class ValueType : TypeSet, TypeExpr;

class Int<int width> : ValueType { int Width = width; }

class Float<string spelling, int width, int exponentBits> : ValueType {
  string Spelling = spelling;
  int Width = width;
  int ExponentWidth = exponentBits;
}

// A type that LLVM lacks, written `target("spelling")` in IR. Without a spelling, only rules can name it.
class Opaque<string spelling, int width> : ValueType {
  string Spelling = spelling;
  int Width = width;
}

class Vector<int lanes, ValueType element> : ValueType {
  int Lanes = lanes;
  ValueType Element = element;
}

// As a set: the pointers into this space, of either width.
class AddressSpace<int number> : TypeSet { int Number = number; }

class Pointer<AddressSpace space, int width> : ValueType {
  AddressSpace Space = space;
  int Width = width;
}

// Text that the printer supplies: a branch target, or the parts of a call.
def label : ValueType;

//===--- Sets ---===//

defvar MaxSourceBits = 8192;
defvar MaxBits = 16384;
defvar MaxLanes = 4096;

def AnyType : TypeSet;
def AnyFloat : TypeSet;
def AnyPointer : TypeSet;
// The opaque types that have a spelling.
def AnyOpaque : TypeSet;
def PowerOfTwoInts : TypeSet;
// The types of all register classes.
def InRegisters : TypeSet;

class Ints<int narrowest, int widest = MaxBits> : TypeSet {
  int Least = narrowest;
  int Most = widest;
}
class IntsMultipleOf<int width> : TypeSet { int Step = width; }
class Pointers<int width> : TypeSet { int Width = width; }
class Vectors<TypeSet element, int fewest = 1, int most = MaxLanes> : TypeSet {
  TypeSet Element = element;
  int Least = fewest;
  int Most = most;
}
class AnyOf<list<TypeSet> sets> : TypeSet { list<TypeSet> Sets = sets; }
class AllOf<list<TypeSet> sets> : TypeSet { list<TypeSet> Sets = sets; }
class Except<TypeSet set, list<TypeSet> sets> : TypeSet {
  TypeSet Set = set;
  list<TypeSet> Sets = sets;
}
class WithVectors<TypeSet element> : AnyOf<[element, Vectors<element>]>;

//===--- Computed types ---===//

// The type variables of an operation.
def T : TypeExpr;
def U : TypeExpr;

class TypeFunction<TypeExpr of> : TypeExpr { TypeExpr Of = of; }
// Integers of half, twice or the next power of two of the width, in as many lanes.
class Half<TypeExpr of> : TypeFunction<of>;
class Double<TypeExpr of> : TypeFunction<of>;
class NextPowerOfTwo<TypeExpr of> : TypeFunction<of>;
// The type that a widened type is held in.
class Holder<TypeExpr of> : TypeFunction<of>;
class Element<TypeExpr of> : TypeFunction<of>;
// Integers of the same width, in as many lanes.
class IntsLike<TypeExpr of> : TypeFunction<of>;
// One integer as wide as all lanes together.
class AllBits<TypeExpr of> : TypeFunction<of>;
// `element`, in as many lanes.
class Like<TypeExpr of, TypeExpr element> : TypeFunction<of> { TypeExpr With = element; }
class PointerIn<AddressSpace space> : TypeExpr { AddressSpace Space = space; }
