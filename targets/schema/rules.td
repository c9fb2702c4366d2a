// Rules. Of those that match a query, the one with the highest priority applies; file order means nothing.

class Rule<int priority, list<Condition> when> {
  int Priority = priority;
  list<Condition> When = when;
}

//===--- How values are held ---===//

class TypeRule<TypeSet types, int priority> : Rule<priority, []> { TypeSet TIn = types; }

class RegisterClass<string prefix, string declaration, list<ValueType> types, list<TypeSet> more = []>
    : TypeRule<AnyOf<!listconcat(types, more)>, 60>,
      Row<"RegisterClass", ["Prefix", "Declaration", "Natural", "Constraints"]> {
  string Prefix = prefix;
  string Declaration = declaration;
  // What inline assembly makes of an operand in this class.
  ValueType Natural = !head(types);
  // The letters that name it in the constraints of inline assembly.
  string Constraints = "";
}

// How a constant is written: in hexadecimal after a prefix, or else in decimal. Unless it is `inline`, only a move
// can take it. Each type that a register holds needs exactly one.
class Literal<TypeSet types, string prefix, bit inline> : Row<"Literal", ["Types", "Prefix", "Inline"]> {
  TypeSet Types = AnyOf<[types]>;
  string Prefix = prefix;
  bit Inline = inline;
}

// In the low bits of a wider type. The spare bits may hold anything.
class WidenType<TypeSet types, TypeExpr to> : TypeRule<types, 30> { TypeExpr To = to; }
// As an integer of the same width.
class BitcastType<TypeSet types> : TypeRule<types, 30>;
class HalveType<TypeSet types> : TypeRule<types, 20>;
// In vectors of so many lanes, and a scalar for each lane left over.
class SplitType<TypeSet types, int lanes> : TypeRule<types, 20> { int Lanes = lanes; }
class ScalarizeType<TypeSet types> : SplitType<types, 1> { let Priority = 10; }

//===--- Actions that serve many operations ---===//

class OperationRule<list<Operation> ops, TypeSet t, TypeSet u, int priority, list<Condition> when>
    : Rule<priority, when> {
  list<Operation> Ops = ops;
  TypeSet TIn = t;
  TypeSet UIn = u;
}

// Do it in a wider `T`, or a wider `U`.
class Widen<list<Operation> ops, TypeSet t, TypeExpr to = Holder<T>, TypeSet u = AnyType>
    : OperationRule<ops, t, u, 30, []> {
  TypeExpr Variable = T;
  TypeExpr To = to;
}
class WidenU<list<Operation> ops, TypeSet u, TypeExpr to = Holder<U>, TypeSet t = AnyType> : Widen<ops, t, to, u> {
  let Variable = U;
  let Priority = 31;
}
// Do it on an integer as wide as `T`.
class Bitcast<list<Operation> ops, TypeSet t, list<Condition> when = []> : OperationRule<ops, t, AnyType, 30, when>;
// Do it on each half or piece that `T` is held in.
class Split<list<Operation> ops, TypeSet t> : OperationRule<ops, t, AnyType, 20, []>;
class Scalarize<list<Operation> ops, TypeSet t> : OperationRule<ops, t, AnyType, 10, []>;
// Do it on so many lanes at a time, however `T` is held, and then on each lane left over.
class InPieces<list<Operation> ops, TypeSet t, int lanes, list<Condition> when = []>
    : OperationRule<ops, t, AnyType, 20, when> { int Lanes = lanes; }
// Cut a load or store into the widest accesses that its alignment and the instructions allow.
class Chunk<list<Operation> ops, TypeSet u, list<Condition> when> : OperationRule<ops, AnyType, u, 10, when>;
// Combine all lanes, from left to right.
class Reduce<Operation op, Operation step> : OperationRule<[op], AnyType, AnyType, 10, []> { Operation Step = step; }

class Refusal<list<Operation> ops, string reason, TypeSet t, TypeSet u, list<Condition> when>
    : OperationRule<ops, t, u, 0, when> {
  string Reason = reason;
}
// The hardware cannot do it.
class Unsupported<list<Operation> ops, string reason, TypeSet t = AnyType, TypeSet u = AnyType,
                  list<Condition> when = []> : Refusal<ops, reason, t, u, when>;
// Nobody has written the rule yet.
class Todo<list<Operation> ops, string reason, TypeSet t = AnyType, TypeSet u = AnyType, list<Condition> when = []>
    : Refusal<ops, reason, t, u, when>;

// Declare it with this type directive, as a value of type `as`. The numbers in the directive multiply to its bits.
class Declare<Declaration what, TypeSet t, string directive, TypeExpr as = T>
    : OperationRule<[what], t, AnyType, 60, []> {
  string Directive = directive;
  TypeExpr As = as;
}
class DeclareBytes<list<Operation> what> : OperationRule<what, AnyType, AnyType, 10, []>;

//===--- Patterns ---===//
//
// `(op operand...)`. An operand is `Set:$name`, `$name`, a number, `Imm<...>:$name` or another pattern. A set
// without a name before the operands is the result's.

// A constant, whose lanes have at most 64 bits.
class Imm<TypeSet types, int least = 0, int most = -1> : OperandPattern {
  TypeSet Types = types;
  // Bounds on each lane. There are none if they cross.
  int Least = least;
  int Most = most;
}
class Real<string number> { string Number = number; }

// In place of an operator: the operation has these traits, and if `sole`, no other user.
class Inner<Operation op, list<Condition> when = [], bit sole = false> {
  Operation Op = op;
  list<Condition> When = when;
  bit Sole = sole;
}
class Sole<Operation op, list<Condition> when = []> : Inner<op, when, true>;

class PatternRule<dag pattern, int priority, list<Condition> when> : Rule<priority, when> {
  dag Pattern = pattern;
  // An expansion that must fold to true, in each lane.
  dag If = ?;
}

// One with inner operations or constants in its pattern is an optional fusion: it covers no query.
class Instruction<dag pattern, string template, list<Condition> when = []> : PatternRule<pattern, 60, when> {
  string Template = template;
  // The template need not print each operand.
  bit IgnoresOperands = false;
}
// No instruction: the result is the operand's register.
class Alias<dag pattern> : PatternRule<pattern, 60, []>;

class Expand<dag pattern, dag expansion, list<Condition> when = []> : PatternRule<pattern, 40, when> {
  dag Expansion = expansion;
}
// An optional rewrite, tried before any other rule. It needs no `Priority`: of those that match, the one that builds
// the fewest operations applies.
class Combine<dag pattern, dag expansion, list<Condition> when = []> : Expand<pattern, expansion, when> {
  // It holds even where an inner operation gives any bits in the place of poison, so it is tried while legalizing too.
  // Only a pattern with an inner operation or flag that `MakesPoison` needs to say so.
  bit HoldsWhenFrozen = false;
}

// `${name}` in a template prints the text of the first case that applies, if any.
class Case<list<Condition> when, string text> {
  list<Condition> When = when;
  string Text = text;
}
class Qualifier<string name, list<Case> cases> {
  string Name = name;
  list<Case> Cases = cases;
}

//===--- Intrinsics ---===//
//
// Each record is one signature. Operands are `$a0`, `$a1`...; results are `$d0` (or `$d`), `$d1`...
// A template numbers them by register, so a value that is held in four registers takes four numbers.

class IntrinsicRule<string name, list<TypeSet> results, list<OperandPattern> operands, Effects effect,
                    list<Condition> when> : Rule<60, when> {
  // Without the suffixes that name overloaded types.
  string Name = name;
  list<TypeSet> Results = results;
  list<OperandPattern> Operands = operands;
  Effects Effect = effect;
  // It treats all NaN operands alike.
  bit Arithmetic = false;
  // As for an operation.
  int ResultBits = 64;
}
class Intrinsic<string name, list<TypeSet> results, list<OperandPattern> operands, string template,
                Effects effect = AnyEffect, list<Condition> when = []>
    : IntrinsicRule<name, results, operands, effect, when> {
  string Template = template;
  // As for an instruction.
  bit IgnoresOperands = false;
}
// The same with names, as in `(signature i32:$count)` and `(signature AnyPointer:$p, v4f32:$v)`. In the template, `$v`
// is all the registers of `v`, with commas between them, and `${v.2}` is the third.
def signature;
class NamedIntrinsic<string name, dag results, dag operands, string template, Effects effect = AnyEffect,
                     list<Condition> when = []>
    : Intrinsic<name, !foreach(n, !range(!size(results)), !getdagarg<TypeSet>(results, n)),
                !foreach(n, !range(!size(operands)), !getdagarg<OperandPattern>(operands, n)), template, effect, when> {
  dag NamedResults = results;
  dag NamedOperands = operands;
}
// `T` is the type of the first result and `U` that of the first operand.
class ExpandIntrinsic<string name, list<TypeSet> results, list<OperandPattern> operands, dag expansion,
                      Effects effect = AnyEffect, list<Condition> when = []>
    : IntrinsicRule<name, results, operands, effect, when> {
  dag Expansion = expansion;
}

//===--- Expansions ---===//
//
// `(op operand...)`, with a type before the operands where neither they nor the context give the result's.
// `(type x)` is `x`, of that type. A number takes the type that its place calls for, in every lane. `(freeze x)` is `x`,
// with fixed bits in the place of poison.

class Primitive;
// `(seq step:$name, step, ..., result)`
def seq : Primitive;
// The wider value that holds a widened one, or the bits that hold a bitcast one.
def held : Primitive;
// The parts of a halved integer.
def lower : Primitive;
def upper : Primitive;
// A value from what holds it: `(whole held)` or `(whole lower, upper)`.
def whole : Primitive;
// Several results, and one of them, counting from 0.
def results : Primitive;
def first : Primitive;
def second : Primitive;
class NthResult<int index> : Primitive { int Index = index; }
def splat : Primitive;
// In each lane, the sum of the lanes before it.
def lanes_before : Primitive;
// `(when condition, then, otherwise)` branches.
def when : Primitive;
// `(repeat start:$x, (results next, again))` loops at least once, and gives the last `next`.
def repeat : Primitive;

class Constant;
def undef : Constant;
def nothing : Constant;
// 0, 1, 2...
def lane_numbers : Constant;

// Of a type's element.
class Measure<TypeExpr of> { TypeExpr Of = of; }
class Bits<TypeExpr of> : Measure<of>;
class Bytes<TypeExpr of> : Measure<of>;
class FractionBits<TypeExpr of> : Measure<of>;
class ExponentBias<TypeExpr of> : Measure<of>;

// A generic pointer to stack memory for a value of this type.
class Temporary<TypeExpr of> { TypeExpr Of = of; }

// `(With<[...]> x)` builds `x` with these flags and choices, and without those in `Without`.
class With<list<Condition> traits> { list<Condition> Traits = traits; }

// `(Call<"name"> argument...)` calls a function of a library that the user links.
class Call<string name> { string Name = name; }
// The same for a function in the target's `routines` folder.
class Routine<string name> : Call<"__tdgen_" # name>;
