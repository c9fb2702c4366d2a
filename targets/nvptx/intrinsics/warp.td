// Shuffles, votes and reductions within a warp.

def MemberMasks : Needs<30, 60>;
// From Volta on, the threads of a warp need not run in step, and PTX 6.4 dropped the forms that assume so.
defvar InLockstep = [Needs<30>, Lacking<Needs<70, 64>>];

class WarpOperation<string name, list<TypeSet> results, list<OperandPattern> operands, string template,
                    list<Condition> when> : Nvvm<name, results, operands, template, JoinsThreads, when>;

foreach mode = [".up", ".down", ".bfly", ".idx"] in
  foreach t = [i32, f32] in
    foreach tellsRange = [0, 1] in {
      defvar name = mode # "." # t # !if(tellsRange, "p", "");
      defvar results = !listconcat([t], !listsplat(i1, tellsRange));
      defvar start = mode # ".b32 " # !if(tellsRange, "$d0|$d1", "$d");
      def : WarpOperation<"shfl.sync" # name, results, [i32, t, i32, i32],
                          "shfl.sync" # start # ", $a1, $a2, $a3, $a0", [MemberMasks]>;
      def : WarpOperation<"shfl" # name, results, [t, i32, i32], "shfl" # start # ", $a0, $a1, $a2", InLockstep>;
    }

foreach mode = [".all", ".any", ".uni", ".ballot"] in {
  defvar result = !if(!eq(mode, ".ballot"), i32, i1);
  defvar start = mode # !if(!eq(result, i32), ".b32", ".pred") # " $d";
  def : WarpOperation<"vote" # mode # ".sync", [result], [i32, i1], "vote.sync" # start # ", $a1, $a0", [MemberMasks]>;
  def : WarpOperation<"vote" # mode, [result], [i1], "vote" # start # ", $a0", [Lacking<Needs<70, 64>>]>;
}

foreach t = [i32, i64] in {
  defvar type = ".sync.b" # t.Width;
  def : WarpOperation<"match.any.sync." # t, [i32], [i32, t], "match.any" # type # " $d, $a1, $a0", [Volta]>;
  def : WarpOperation<"match.all.sync." # t # "p", [i32, i1], [i32, t], "match.all" # type # " $d0|$d1, $a1, $a0",
                      [Volta]>;
}

def : WarpOperation<"activemask", [i32], [], "activemask.b32 $d", [Needs<30, 62>]>;
def : WarpOperation<"elect.sync", [i32, i1], [i32], "elect.sync $d0|$d1, $a0", [HopperAsync]>;

class Redux<string name, TypeSet t, string qualifiers, Feature feature = Ampere>
    : InOrder<"redux.sync." # name, [t], [t, i32], "redux.sync." # qualifiers, JoinsThreads, [feature]>;

def : Redux<"add", i32, "add.s32">;
foreach op = ["and", "or", "xor"] in def : Redux<op, i32, op # ".b32">;
foreach op = ["min", "max"] in {
  def : Redux<op, i32, op # ".s32">;
  def : Redux<"u" # op, i32, op # ".u32">;
  foreach form = ["", ".abs", ".NaN", ".abs.NaN"] in
    def : Redux<"f" # op # form, f32, op # form # ".f32", OnlyOn<[sm_100a, sm_100f, sm_103a, sm_103f, sm_107a, sm_107f]>>;
}

//===--- NVIDIA's own spellings, which Numba uses: the mode is an argument ---===//

defvar ShuffleModes = ["shfl.sync.idx", "shfl.sync.up", "shfl.sync.down", "shfl.sync.bfly"];
foreach n = !range(ShuffleModes) in
  def : WarpOperation<"shfl.sync.i32", [i32, i1], [i32, Is<i32, n>, i32, i32, i32],
                      ShuffleModes[n] # ".b32 $d0|$d1, $a2, $a3, $a4, $a0", [MemberMasks]>;

// A ballot gives the first result, and the other votes the second.
defvar Votes = ["vote.sync.all.pred $d1", "vote.sync.any.pred $d1", "vote.sync.uni.pred $d1", "vote.sync.ballot.b32 $d0"];
foreach n = !range(Votes) in
  def : WarpOperation<"vote.sync", [i32, i1], [i32, Is<i32, n>, i1],
                      Votes[n] # ", $a2, $a0;\n" # !if(!eq(n, 3), "mov.pred $d1, 0", "mov.b32 $d0, 0"),
                      [MemberMasks]>;

foreach t = [i32, i64] in
  def : WarpOperation<"match.all.sync." # t, [i32, i1], [i32, t],
                      "match.all.sync.b" # t.Width # " $d0|$d1, $a1, $a0", [Volta]>;
