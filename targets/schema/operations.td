// Operations: their operands, how those are widened, and their effects.

// What passes may assume. The default is the worst.
class Effects {
  bit Reads = true;
  bit Writes = true;
  // It runs even if its result is unused.
  bit Observable = true;
  // It involves other threads, so it is never merged, duplicated or moved across control flow.
  bit Convergent = true;
  bit Speculatable = false;
}
def AnyEffect : Effects;
let Convergent = false in {
  def UpdatesMemory : Effects;
  let Reads = false in def WritesMemory : Effects;
  let Writes = false, Observable = false in {
    def ReadsMemory : Effects;
    let Reads = false in {
      def MayTrap : Effects;
      let Speculatable = true in def Pure : Effects;
    }
  }
}
let Reads = false, Writes = false in {
  def JoinsThreads : Effects;
  // Such as reading a clock.
  let Convergent = false in def Unrepeatable : Effects;
}

// How `T` relates to `U`. `Wider` and `Narrower` imply `SameLanes`.
class Relation;
def Unrelated : Relation;
def SameLanes : Relation;
def Wider : Relation;
def Narrower : Relation;
// Different types of one size.
def SameBits : Relation;

class Role;
// The back end gives it its meaning.
def Structural : Role;
// Rules must cover its whole domain.
def Generic : Role;
// Rules may cover part of its domain.
def Optional : Role;
// The back end always folds it to a constant.
def Folded : Role;
// A call of it is dropped. Its result is its first argument if that has the type, and otherwise zero.
def Hint : Role;

class Operation<list<TypeExpr> results, list<TypeExpr> operands, TypeSet t = AnyType, TypeSet u = AnyType> {
  list<TypeExpr> Results = results;
  list<TypeExpr> Operands = operands;
  TypeSet TIn = t;
  TypeSet UIn = u;
  Relation Relates = Unrelated;
  // Its keyword or intrinsic name in LLVM IR, if it has one.
  string Spelling = "";
  // The back end builds it itself. Other operations without a spelling arise only in expansions.
  bit Builtin = false;
  // For such a one, the instruction of IR that it is read from, if any.
  string ReadFrom = "";
  Role Kind = Generic;
  Effects Effect = Pure;
  bit Commutative = false;
  // It treats all NaN operands alike.
  bit Arithmetic = false;
  // If it is speculatable, it is computed once before several branches that need it, as addresses often are.
  bit Hoisted = false;
  // Even without flags, some operands that a program can give it make its result poison.
  bit MakesPoison = false;
  // Only so many low bits of its result can be one. 64 says nothing.
  int ResultBits = 64;
  // The name of the conversion that stands in when the types relate the other way round.
  string Opposite = "";
  list<Flag> Flags = [];
  list<Dimension> Dimensions = [];
  // What `tdgen explain` and `coverage` assume in the place of a default that IR cannot give it.
  list<Choice> Usual = [];
  // In IR it has one more argument, a constant `i1` that sets this flag.
  Flag FlagArgument = ?;
}

// An operand or result that a conversion takes to or from the wider type when the operation is widened.
class Widened<TypeExpr type, Operation by> : TypeExpr {
  TypeExpr Of = type;
  Operation By = by;
}

// The printer builds it after legalizing, so only an `Instruction` can answer it.
class Printed<list<TypeExpr> results, list<TypeExpr> operands, TypeSet t = AnyType> : Operation<results, operands, t> {
  let Builtin = true;
}

// Asks how something of type `T` is declared.
class Declaration : Operation<[], [T]> { let Builtin = true; }
