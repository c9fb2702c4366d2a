// The flags, orderings and scopes of LLVM IR, and the traits that the back end works out.

class SpelledFlag<string spelling> : Flag, Row<"SpelledFlag", ["Spelling", "Self"]> { string Spelling = spelling; }

// One that LLVM cannot spell. Printed IR has it in a comment.
class InferredFlag : Flag, Row<"InferredFlag", ["Name", "Self"]> { string Name = NAME; }

let SurvivesWidening = false, MakesPoison = true in
  foreach name = ["nsw", "nuw", "exact", "disjoint", "nneg", "samesign", "inbounds", "nusw"] in
    def name : SpelledFlag<name>;

defset list<Flag> FastMath = {
  let MakesPoison = true in
    foreach name = ["nnan", "ninf"] in def name : SpelledFlag<name>;
  foreach name = ["nsz", "arcp", "contract", "afn", "reassoc"] in
    def name : SpelledFlag<name>;
}

// The result is poison for zero, or for the most negative number.
let SurvivesWidening = false, MakesPoison = true in def poison_edge : Flag;
// Every user treats all NaNs alike.
def payload_unused : InferredFlag;

// Modes of `float` arithmetic.
let Inherited = true in {
  def flush_subnormals : InferredFlag;
  def approximate_division : InferredFlag;
  def two_ulp_division : InferredFlag;
  def approximate_root : InferredFlag;
}

defvar FloatFlags = !listconcat(FastMath, [flush_subnormals]);

let Inherited = true in {
  def volatile : Flag;
  // Nothing writes the memory while the kernel runs.
  def invariant : Flag;
  // A generic pointer is known not to lead to the stack.
  def off_stack : InferredFlag;
}

def Ordering : Dimension;
class SpelledOrdering<list<string> spellings> : Choice<Ordering>, Row<"Ordering", ["Spellings", "Self"]> {
  list<string> Spellings = spellings;
}
def not_atomic : Choice<Ordering>;
def relaxed : SpelledOrdering<["monotonic", "unordered"]>;
def acquire : SpelledOrdering<["acquire"]>;
def release : SpelledOrdering<["release"]>;
def acq_rel : SpelledOrdering<["acq_rel"]>;
def seq_cst : SpelledOrdering<["seq_cst"]>;

def Atomic : Among<[relaxed, acquire, release, acq_rel, seq_cst]>;

// Targets add their own choices.
def Scope : Dimension;
class SyncScope<string spelling> : Choice<Scope>, Row<"SyncScope", ["Spelling", "Self"]> { string Spelling = spelling; }
def system_scope : SyncScope<"">;
def thread_scope : SyncScope<"singlethread">;
