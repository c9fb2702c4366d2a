// What operations compute, for `tdgen prove`. docs/proofs.md is the guide.
//
// A meaning is written like an expansion, for one lane. An operation in it stands for its value alone, with no flags,
// no poison and no undefined behaviour.

// `poison` and `undefined` are conditions on the operands and on `$result`.
class Meaning<dag pattern, dag value, dag poison = (seq 0), dag undefined = (seq 0)> {
  dag Pattern = pattern;
  dag Value = value;
  dag Poison = poison;
  dag Undefined = undefined;
  // Poison in any operand makes the result poison.
  bit Propagates = true;
}

// All that is known is that each lane of the result is a function of that lane of the operands.
class InexactMeaning<dag pattern> : Meaning<pattern, (seq nothing)> { let Value = ?; }

// The operation combines all lanes of its operands with `step`, from left to right.
class FoldMeaning<Operation op, Operation step> {
  Operation Op = op;
  Operation Step = step;
}

// A function of a library computes `op` on `type`. Nothing checks that, so proofs that rely on it are listed.
class CallMeaning<string function, Operation op, ValueType type> {
  string Function = function;
  Operation Op = op;
  ValueType Type = type;
}

// What a flag does to `$x`, which is each operand and result of these types, in every operation that has the flag.
class FlagMeaning<Flag flag, TypeSet types> {
  Flag Of = flag;
  TypeSet Types = types;
  dag Operand = ?;
  dag Result = ?;
  dag Poison = ?;
  bit ArithmeticOnly = false;
}

// These flags allow other results without saying which, so a rule that relies on one can be neither proved nor refuted.
class InexactFlags<list<Flag> flags> { list<Flag> Flags = flags; }

//===--- The logic ---===//
//
// Like any call, each needs its result type from the context, and operands that have types of their own.

// A function of SMT-LIB's bit vectors or floats, with its rounding mode. A NaN that it gives may be any NaN.
class Smt<string function, string rounding = ""> : Call<"function " # function # " " # rounding>;
// One that gives true or false.
class SmtPredicate<string function> : Call<"predicate " # function>;
// Whether the operation has this flag.
class HasFlag<Flag flag> : Call<"flag " # flag>;

// One of these:
//   any             any bits. Operands only tell the prover which choices on the two sides of a rule correspond.
//   is_poison       whether an operand is poison
//   zero_extend     the operand's bits, cut or extended to the result's width; `sign_extend` likewise
//   overlay         the first operand, with the second in its low bits
//   count_ones, leading_zeros, reverse_bits, reverse_bytes
//   scale           a float times two to the power of a signed integer, rounded once
class Logic<string name> : Call<name>;
