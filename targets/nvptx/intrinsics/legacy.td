// Names that LLVM has since replaced. Old front ends and libdevice still use them.

//===--- Integers ---===//

foreach c = CIntegers in
  foreach name = ["min", "max"] in
    def : NvvmExpand<name # "." # c.Letters, [c.Type], [c.Type, c.Type], (!cast<Operation>(c.Sign # name) $a0, $a1)>;

foreach c = [CWords[0], CLongs[0]] in {
  defvar t = c.Type;
  def : NvvmExpand<"abs." # c.Letters, [t], [t], (abs $a0)>;
  def : NvvmExpand<"clz." # c.Letters, [i32], [t], (leading_zeros $a0)>;
  def : NvvmExpand<"popc." # c.Letters, [i32], [t], (count_ones $a0)>;
  def : NvvmExpand<"brev" # t.Width, [t], [t], (bitreverse $a0)>;
  def : NvvmExpand<"rotate.b" # t.Width, [t], [t, i32], (fshl $a0, $a0, (zext T, $a1))>;
}
def : NvvmExpand<"rotate.right.b64", [i64], [i64, i32], (fshr $a0, $a0, (zext T, $a1))>;
def : NvvmExpand<"swap.lo.hi.b64", [i64], [i64], (join (high_half $a0), (trunc i32, $a0))>;

//===--- Floats ---===//

foreach p = SinglePrecisions in {
  def : FloatFunction<"ex2.approx", 1, p>;
  def : FloatFunction<"fabs", 1, p, "abs">;
}
def : Function<"fabs.d", f64, 1, "abs.f64">;
def : Function<"ex2.approx.f16x2", v2f16, 1, "ex2.approx.f16x2", [Needs<75, 70>]>;
// Only NVIDIA's own compiler has this one.
def : Function<"tanh.approx", f32, 1, "tanh.approx.f32", [Needs<75, 70>]>;
def : NvvmExpand<"h2f", [f32], [i16], (fpext f32, (bitcast f16, $a0))>;

multiclass Bitcasts<string floatName, Float float, string intName, Int integer> {
  def : NvvmExpand<"bitcast." # floatName # "2" # intName, [integer], [float], (bitcast T, $a0)>;
  def : NvvmExpand<"bitcast." # intName # "2" # floatName, [float], [integer], (bitcast T, $a0)>;
}
defm : Bitcasts<"f", f32, "i", i32>;
defm : Bitcasts<"d", f64, "ll", i64>;

//===--- Memory ---===//

foreach space = ["global", "shared", "constant", "local", "param"] in
  foreach name = ["ptr.gen.to." # space, "ptr." # space # ".to.gen"] in
    def : NvvmExpand<name, [ReadablePtr], [ReadablePtr], (addrspacecast T, $a0)>;

// The kinds of value that a load's name tells apart.
class Loaded<string letter, TypeSet types> {
  string Letter = letter;
  TypeSet Types = types;
}
defvar LoadedKinds = [Loaded<".i", SourceIntLanes>, Loaded<".f", FloatLanes>, Loaded<".p", AnyPointer>];

// The second operand is the alignment.
foreach kind = LoadedKinds in
  foreach alignment = [align1, align2, align4, align8, align16, align32] in {
    defvar bytes = alignment.Bytes;
    def : NvvmExpand<"ldg.global" # kind.Letter, [kind.Types],
                     [AnyOf<[GenericPtr, GlobalPtr]>, Imm<i32, bytes, !if(!eq(bytes, 32), 0x7fffffff, bytes)>],
                     (With<[invariant, alignment]> (load T, (addrspacecast PointerIn<GlobalPtr>, $a0))), ReadsMemory>;
  }

// These stood for a plain `atom`, which is relaxed and reaches the whole device.
class PlainAtom<string name, Operation op, ValueType t>
    : NvvmExpand<"atomic.load." # name, [t], [CommonPtr, t],
                 (With<[relaxed, device_scope, off_stack]> (op $a0, $a1)), UpdatesMemory>;
foreach t = [f32, f64] in def : PlainAtom<"add." # t, atomic_fadd, t>;
def : PlainAtom<"inc.32", atomic_increment, i32>;
def : PlainAtom<"dec.32", atomic_decrement, i32>;

//===--- Barriers ---===//

def : Command<"barrier0", "bar.sync 0">;
foreach name = ["barrier.n", "bar.sync"] in def : InOrder<name, [], [i32], "bar.sync">;
def : InOrder<"barrier", [], [i32, i32], "bar.sync">;
def : InOrder<"barrier.sync", [], [i32], "barrier.sync", AnyEffect, [MemberMasks]>;
def : InOrder<"barrier.sync.cnt", [], [i32, i32], "barrier.sync", AnyEffect, [MemberMasks]>;

// These take and give integers for predicates.
defvar withVote = "{ .reg .pred vote;\nsetp.ne.u32 vote, $a0, 0;\n";
def : Nvvm<"barrier0.popc", [i32], [i32], withVote # "bar.red.popc.u32 $d, 0, vote; }">;
foreach op = [".and", ".or"] in
  def : Nvvm<"barrier0" # op, [i32], [i32],
             withVote # "bar.red" # op # ".pred vote, 0, vote;\nselp.u32 $d, 1, 0, vote; }">;
