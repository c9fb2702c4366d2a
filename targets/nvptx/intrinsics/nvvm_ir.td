// What the NVVM IR specification has and LLVM lacks. Its shuffles, votes and matches are in warp.td.

def : NvvmExpand<"texsurf.handle", [i64], [GlobalPtr], (handle_of $a0)>;

class IsSpace<string name, string space, Feature feature>
    : Nvvm<"isspacep." # name, [i1], [GenericPtr], "isspacep." # space # " $d, ${a0:reg}", Pure, [feature]>;
def : IsSpace<"grid_const", "param", Needs<70, 77>>;
def : IsSpace<"cluster_shared", "shared::cluster", Hopper>;

// An instruction that a constant of flags selects.
class ByFlags<string name, int flags, string mnemonic, list<Condition> when = []>
    : Nvvm<name, [], [Is<i32, flags>], mnemonic, AnyEffect, when>;
def : ByFlags<"membar", 0, "membar.gl">;
def : ByFlags<"membar", 1, "membar.cta">;
def : ByFlags<"membar", 2, "membar.sys">;
def : ByFlags<"membar", 4, "fence.sc.cluster", [Hopper]>;
def : ByFlags<"cluster.barrier", 0x00, "barrier.cluster.arrive", [Hopper]>;
def : ByFlags<"cluster.barrier", 0x01, "barrier.cluster.wait", [Hopper]>;
def : ByFlags<"cluster.barrier", 0x10, "barrier.cluster.arrive.relaxed", [HopperAsync]>;

//===--- `hmma`: `wmma` with its layouts as an argument, and pairs of halves as integers ---===//

def e_f16_bits : MatrixElement<"f16", 16>;

multiclass HmmaLoads<Shape shape, string matrix, string named, Fragment fragment, Feature feature> {
  foreach n = !range(Layouts) in {
    defvar layout = Layouts[n];
    def : Nvvm<"hmma" # shape.Suffix # ".ld" # matrix # named, fragment.Registers, [WmmaPtr, i32, Is<i32, n>],
               "wmma.load" # matrix # ".sync${aligned}" # layout # shape.Suffix # "${a0:space}" # fragment.Suffix
               # " " # ResultVector<fragment.Count>.Text # ", [$a0], $a1", ReadsTogether, [feature]>;
  }
}

multiclass HmmaAccumulators<Shape shape, Fragment fragment, Feature feature> {
  defm : HmmaLoads<shape, ".c", fragment.Suffix, fragment, feature>;
  foreach n = !range(Layouts) in {
    defvar layout = Layouts[n];
    def : Nvvm<"hmma" # shape.Suffix # ".st.c" # fragment.Suffix, [],
               !listconcat([WmmaPtr, i32, Is<i32, n>], fragment.Registers),
               "wmma.store.d.sync${aligned}" # layout # shape.Suffix # "${a0:space}" # fragment.Suffix # " [$a0], "
               # SourceVector<fragment.Count, 3>.Text # ", $a1", WritesTogether, [feature]>;
  }
}

// The second operand once asked for saturation.
multiclass HmmaProducts<Shape shape, Fragment d, Fragment c, Feature feature> {
  foreach n = !range(LayoutPairs) in {
    defvar layouts = LayoutPairs[n];
    def : Nvvm<"hmma" # shape.Suffix # ".mma" # d.Suffix # c.Suffix, d.Registers,
               !listconcat([Is<i32, n>, Is<i32, 0>], !listsplat(i32, 16), c.Registers),
               "wmma.mma.sync${aligned}" # layouts # shape.Suffix # d.Suffix # c.Suffix # " "
               # ResultVector<d.Count>.Text # ", " # SourceVector<8, 2>.Text # ", " # SourceVector<8, 10>.Text # ", "
               # SourceVector<c.Count, 18>.Text, JoinsThreads, [feature]>;
  }
}

foreach shape = [Shape<16, 16, 16>, Shape<32, 8, 16>, Shape<8, 32, 16>] in {
  defvar feature = Needs<70, !if(!eq(shape.M, 16), 60, 61)>;
  foreach matrix = [".a", ".b"] in defm : HmmaLoads<shape, matrix, "", Fragment<e_f16_bits, 512>, feature>;
  foreach d = [e_f16_bits, e_f32] in {
    defm : HmmaAccumulators<shape, Accumulator<shape, d>, feature>;
    foreach c = [e_f16_bits, e_f32] in
      defm : HmmaProducts<shape, Accumulator<shape, d>, Accumulator<shape, c>, feature>;
  }
}
