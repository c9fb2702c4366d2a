// Addresses, loads, stores and atomics. `T` is the value and `U` the pointer, whose type gives the address space.

let Builtin = true, ReadFrom = "getelementptr", Flags = [inbounds], Hoisted = true in
  def ptradd : Operation<[T], [T, IntsLike<T>], PointerLanes>;
let Spelling = "llvm.ptrmask", Relates = SameLanes in def ptrmask : Operation<[T], [T, U], PointerLanes, IntLanes>;

class Access<string spelling, list<TypeExpr> results, list<TypeExpr> operands, Effects effect, TypeSet t = AnyValue>
    : Operation<results, operands, t, AnyPointer> {
  let Spelling = spelling;
  let Effect = effect;
  let Flags = [volatile, invariant, off_stack];
  let Dimensions = [Alignment, Ordering, Scope];
}

def load : Access<"load", [T], [U], ReadsMemory>;
def store : Access<"store", [], [T, U], WritesMemory>;

// Adjacent values in one access, which is aligned to their total size.
let Kind = Optional, Builtin = true, Dimensions = []<Dimension> in
  foreach count = [2, 4, 8] in {
    def load # count : Access<"", !listsplat(T, count), [U], ReadsMemory, InRegisters>;
    def store # count : Access<"", [], !listconcat(!listsplat(T, count), [U]), WritesMemory, InRegisters>;
  }

// Loads that extend the sign. The back end uses them for a value whose only user does so.
let Kind = Optional, Builtin = true in
  foreach width = [8, 16] in
    def load_signed # width : Access<"", [T], [U], ReadsMemory, i32>;

// The reader converts a length to 64 bits.
let FlagArgument = volatile, Flags = [volatile], Dimensions = [Alignment] in {
  foreach name = ["memcpy", "memmove"] in
    def name : Access<"llvm." # name, [], [T, U, i64], UpdatesMemory, AnyPointer>;
  let UIn = AnyType in def memset : Access<"llvm.memset", [], [T, i8, i64], WritesMemory, AnyPointer>;
}

let Builtin = true, Flags = [volatile], Dimensions = [Alignment] in {
  // Stores a value at each multiple of the first number that is below the second.
  def fill_pattern : Access<"", [], [U, T, i64, i64], WritesMemory>;
  // The threads of a block together store zeros in so many bytes, which is a multiple of the alignment.
  let Flags = []<Flag> in def clear_together : Access<"", [], [U, i64], WritesMemory, AnyType>;
}
// Waits for all threads of the block.
let Builtin = true, Effect = AnyEffect in def block_barrier : Operation<[], []>;

let Flags = []<Flag>, Dimensions = [Alignment] in {
  def masked_load : Access<"llvm.masked.load", [T], [U, Bools, T], ReadsMemory, AnyVector>;
  def masked_store : Access<"llvm.masked.store", [], [T, U, Bools], WritesMemory, AnyVector>;
  def expand_load : Access<"llvm.masked.expandload", [T], [U, Bools, T], ReadsMemory, AnyVector>;
  def compress_store : Access<"llvm.masked.compressstore", [], [T, U, Bools], WritesMemory, AnyVector>;
  let UIn = PointerLanes, Relates = SameLanes in {
    def gather : Access<"llvm.masked.gather", [T], [U, Bools, T], ReadsMemory, WithVectors<AnyLane>>;
    def scatter : Access<"llvm.masked.scatter", [], [T, U, Bools], WritesMemory, WithVectors<AnyLane>>;
  }
}

//===--- Atomics ---===//

def AtomicInts : AllOf<[PowerOfTwoInts, Ints<8, MaxSourceBits>]>;
def AtomicFloats : AnyOf<!listconcat([AnyFloat], !foreach(lanes, [1, 2, 4, 8], Vectors<AnyFloat, lanes, lanes>))>;

// `update` gives the new value from `$old` and `$v`.
class AtomicUpdate<string name, TypeSet t, dag update> : Access<"atomicrmw " # name, [T], [U, T], UpdatesMemory, t> {
  dag Update = update;
  let Usual = [relaxed];
}

let Builtin = true, ReadFrom = "select", Flags = FloatFlags in
  def select : Operation<[Any<T>], [i1, Any<T>, Any<T>], AnyValue>;

defset list<AtomicUpdate> AtomicUpdates = {
  def atomic_xchg : AtomicUpdate<"xchg", AnyOf<[AtomicInts, AnyFloat, AnyPointer]>, (seq $v)>;
  foreach op = [add, sub, and, or, xor, umin, umax] in
    def atomic_ # op : AtomicUpdate<!cast<string>(op), AtomicInts, (op $old, $v)>;
  def atomic_smin : AtomicUpdate<"min", AtomicInts, (smin $old, $v)>;
  def atomic_smax : AtomicUpdate<"max", AtomicInts, (smax $old, $v)>;
  def atomic_nand : AtomicUpdate<"nand", AtomicInts, (xor (and $old, $v), -1)>;
  def atomic_increment : AtomicUpdate<"uinc_wrap", AtomicInts, (select (uge $old, $v), 0, (add $old, 1))>;
  def atomic_decrement
      : AtomicUpdate<"udec_wrap", AtomicInts, (select (or (eq $old, 0), (ugt $old, $v)), $v, (sub $old, 1))>;
  def atomic_usub_cond : AtomicUpdate<"usub_cond", AtomicInts, (select (uge $old, $v), (sub $old, $v), $old)>;
  def atomic_usub_sat : AtomicUpdate<"usub_sat", AtomicInts, (usub_sat $old, $v)>;
  foreach op = [fadd, fsub] in
    let Flags = [volatile, invariant, off_stack, flush_subnormals] in
      def atomic_ # op : AtomicUpdate<!cast<string>(op), AtomicFloats, (op $old, $v)>;
  def atomic_fmin : AtomicUpdate<"fmin", AtomicFloats, (minnum $old, $v)>;
  def atomic_fmax : AtomicUpdate<"fmax", AtomicFloats, (maxnum $old, $v)>;
  def atomic_fminimum : AtomicUpdate<"fminimum", AtomicFloats, (minimum $old, $v)>;
  def atomic_fmaximum : AtomicUpdate<"fmaximum", AtomicFloats, (maximum $old, $v)>;
}

let Usual = [relaxed] in {
  def cmpxchg : Access<"cmpxchg", [T, i1], [U, T, T], UpdatesMemory, AnyOf<[AtomicInts, AnyPointer]>>;
  // Gives only the value that it found.
  def compare_and_swap : Access<"", [T], [U, T, T], UpdatesMemory, AnyOf<[AtomicInts, AtomicFloats, AnyPointer]>>;
}

let Spelling = "fence", Effect = UpdatesMemory, Dimensions = [Ordering, Scope], Usual = [seq_cst] in
  def fence : Operation<[], []>;

//===--- The stack ---===//

let Effect = UpdatesMemory in {
  let Spelling = "llvm.stacksave" in def stack_save : Operation<[T], [], AnyPointer>;
  let Spelling = "llvm.stackrestore" in def stack_restore : Operation<[], [T], AnyPointer>;
  // From a size and a constant alignment.
  let Builtin = true, ReadFrom = "alloca" in def stack_allocate : Operation<[T], [IntsLike<T>, i32], AnyPointer>;
}
