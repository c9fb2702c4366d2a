// Atomics keep their ordering and scope. An update that has no instruction is a compare-and-swap loop.

defvar Ordered = Among<[acquire, release, acq_rel, seq_cst]>;
defvar plain = With<[not_atomic]>;

// `access` is a pattern of an operation on `$p`, and `again` the same as an expansion.
multiclass Fenced<dag access, dag again, Choice strongest> {
  let Priority = 80 in {
    def : Expand<access, (seq (fence), (With<[strongest]> again)), [seq_cst, MemoryModel]>;
    def : Expand<access, (seq (fence), (With<[relaxed]> again):$result, (fence), $result), [Ordered, Lacking<MemoryModel>]>;
  }
}
defm : Fenced<(load CommonPtr:$p), (load T, $p), acquire>;
defm : Fenced<(store $x, CommonPtr:$p), (store $x, $p), release>;

let Priority = 61 in def : Expand<(fence), (seq nothing), [thread_scope]>;

// The same for an update, which `alone` does with plain accesses. `atom` does not work on the stack.
multiclass Update<Operation op, dag operands, dag alone> {
  defvar again = !con((op $p), operands);
  defm : Fenced<!con((op CommonPtr:$p), operands), again, acquire>;
  let Priority = 70 in {
    def : Expand<!con((op PrivatePtr:$p), operands), (plain alone)>;
    def : Expand<!con((op GenericPtr:$p), operands), (when (is_local $p), (plain alone), (With<[off_stack]> again)),
                 [Without<off_stack>]>;
  }
}

// Whether two values of type `T` differ in any bit.
class Differ<dag a, dag b> { dag Value = (ne (bitcast AllBits<T>, a), (bitcast b)); }

foreach op = AtomicUpdates in {
  defm : Update<op, (op $v), (seq (load T, $p):$old, (store op.Update, $p), $old)>;
  let Priority = 20 in
    def : Expand<(op CommonPtr:$p, $v),
                 (repeat (With<[relaxed]> (load T, $p)):$old,
                         (seq (compare_and_swap $p, $old, op.Update):$found,
                              (results $found, Differ<(seq $found), (seq $old)>.Value)))>;
}
def : Expand<(atomic_sub CommonPtr:$p, AnyOf<[i32, i64]>:$v), (atomic_add $p, (sub 0, $v))>;

// Flushing cannot change a sum whose addend is at least 2^-101: a subnormal is less than half of its last place, and
// so is any sum that is not zero or normal. A smaller addend seldom changes the value, and then needs no swap.
defvar is_large = (fuge (With<[payload_unused]> (fabs $v)), Real<"3.944304526105059e-31">);
defvar flushing_add = (With<[flush_subnormals]> (atomic_fadd $p, $v));
class ExactAdd<dag read, Condition ordering>
    : Expand<(atomic_fadd Except<CommonPtr, [SharedPtr]>:$p, f32:$v),
             (when is_large, flushing_add,
                   (repeat read:$old,
                           (seq (fadd $old, $v):$sum,
                                (when Differ<(seq $sum), (seq $old)>.Value, (compare_and_swap $p, $old, $sum), $old):$found,
                                (results $found, Differ<(seq $found), (seq $old)>.Value)))),
             [ordering, Without<flush_subnormals>, AlignedTo<4>]>;
def : ExactAdd<(load f32, $p), relaxed>;
// An update that changes nothing still orders other accesses.
def : ExactAdd<(bitcast f32, (atomic_or $p, (i32 0))), Ordered>;
def : Combine<(atomic_fadd $p, Imm<f32>:$v), flushing_add, [Without<flush_subnormals>]> {
  let If = (uge (and (bitcast i32, $v), 0x7fffffff), 0x0d000000);
}

def : Expand<(cmpxchg $p, $expected, $new),
             (seq (compare_and_swap $p, $expected, $new):$found, (results $found, (eq $found, $expected)))>;
defm : Update<compare_and_swap, (compare_and_swap $expected, $new),
              (seq (load T, $p):$old, (store (select Differ<(seq $old), (seq $expected)>.Value, $old, $new), $p), $old)>;

// A loop on the word around a narrow value, which lies at `$shift` in the `$guess`. It gives the last value found.
class InWord<dag step> {
  dag Value = (With<[align4]>
                (seq (and (bitcast IntsLike<U>, $p), 3):$offset,
                     (ptradd $p, (sub 0, $offset)):$word,
                     (shl_by (zext i32, $offset), 3):$shift,
                     (xor (shl_by (zext i32, (T -1)), $shift), -1):$around,
                     (repeat (With<[relaxed]> (load i32, $word)):$guess, (seq (and $guess, $around):$others, step)):$last,
                     (trunc (lshr_by $last, $shift))));
}
class AmongOthers<dag value> { dag Value = (or $others, (shl_by (zext i32, value), $shift)); }

// A byte has no swap of its own, so its updates need only this one loop.
foreach op = !filter(update, AtomicUpdates, !ne(update.TIn, AtomicFloats)) in
  let Priority = 21 in
    def : Expand<(op CommonPtr:$p, i8:$v),
                 InWord<(seq (trunc T, (lshr_by $guess, $shift)):$old,
                             (compare_and_swap $word, $guess, AmongOthers<op.Update>.Value):$found,
                             (results $found, (ne $found, $guess)))>.Value>;

// A narrow swap is repeated while only the neighbours differ.
multiclass NarrowSwap<Int t> {
  def : Expand<(compare_and_swap CommonPtr:$p, t:$expected, $new),
               InWord<(seq (compare_and_swap $word, AmongOthers<(seq $expected)>.Value, AmongOthers<(seq $new)>.Value):$found,
                           (results $found, (ne (and $found, $around), $others)))>.Value,
               [AlignedTo<!div(t.Width, 8)>]>;
}
defm : NarrowSwap<i8>;
defm : NarrowSwap<i16>;

let When = [Atomic, AlignedTo<16>] in {
  def : Expand<(load i128, CommonPtr:$p), (seq (load_pair $p):$halves, (whole (first $halves), (second $halves)))>;
  def : Expand<(store i128:$x, CommonPtr:$p), (store_pair $p, (lower $x), (upper $x))>;
  def : Expand<(compare_and_swap CommonPtr:$p, i128:$expected, $new),
               (seq (compare_and_swap_pair $p, (lower $expected), (upper $expected), (lower $new), (upper $new)):$halves,
                    (whole (first $halves), (second $halves)))>;
}

let Priority = 20 in {
  def : Expand<(load AnyOf<[PrivatePtr, ConstPtr]>:$p), (plain (load $p)), [Atomic]>;
  def : Expand<(store $x, PrivatePtr:$p), (plain (store $x, $p)), [Atomic]>;
}

def NotInts : AnyOf<[AnyFloat, AnyPointer, Vectors<Except<AnyLane, [Ints<129>]>, 1, 128>]>;
def : Bitcast<[load, store], NotInts, [Atomic]>;
def : Bitcast<[compare_and_swap], NotInts>;

def : Unsupported<[load, store], "an atomic access must be 1, 2, 4, 8 or 16 bytes, and aligned to its size",
                  AnyType, AnyType, [Atomic]>;
def : Unsupported<[compare_and_swap], "an atomic access must be 1, 2, 4, 8 or 16 bytes, and aligned to its size",
                  AnyType, CommonPtr>;
def : Unsupported<!listconcat(AtomicUpdates, [compare_and_swap]), "this space has no atomics",
                  AnyType, AnyOf<[ConstPtr, TensorPtr]>>;
