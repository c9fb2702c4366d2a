// Tensor memory: its allocation, the movement of its data, and their ordering.

class Tcgen05<string name, list<OperandPattern> operands, string rest, Feature feature = TensorMemory>
    : Nvvm<"tcgen05." # name, [], operands, "tcgen05." # rest, AnyEffect, [feature]>;

// What the `f` variants lack.
def WholeTensorMemory : OnlyOn<[sm_100a, sm_101a, sm_103a, sm_107a, sm_110a]>;

foreach size = [1, 2] in {
  defvar cg = ".cg" # size;
  defvar group = ".cta_group::" # size;

  foreach space = [GenericPtr, SharedPtr] in {
    defvar alloc = "alloc" # group # ".sync.aligned" # !if(!eq(space, SharedPtr), ".shared::cta", "");
    def : Tcgen05<"alloc" # space.Suffix # cg, [space, i32], alloc # ".b32 [$a0], ${a1:reg}">;

    defvar commit = "commit" # group # ".mbarrier::arrive::one.shared::cluster";
    def : Tcgen05<"commit" # space.Suffix # cg, [space], commit # ".b64 [$a0]">;
    def : Tcgen05<"commit.mc" # space.Suffix # cg, [space, i16], commit # ".multicast::cluster.b64 [$a0], $a1">;
  }
  def : Tcgen05<"dealloc" # cg, [TensorPtr, i32], "dealloc" # group # ".sync.aligned.b32 ${a0:reg}, ${a1:reg}">;
  def : Tcgen05<"relinq.alloc.permit" # cg, [], "relinquish_alloc_permit" # group # ".sync.aligned">;

  foreach shape = ["128x256b", "4x256b", "128x128b", "64x128b.warpx2::02_13", "64x128b.warpx2::01_23",
                   "32x128b.warpx4"] in
    foreach format = !listconcat([""], PaddedBytes) in
      def : Tcgen05<"cp." # !subst("::", "_", !subst(".", "_", shape)) # !subst(".b8x16", "", format) # cg,
                    [TensorPtr, i64], "cp" # group # "." # shape # format # " [$a0], $a1">;
  def : Tcgen05<"shift.down" # cg, [TensorPtr], "shift" # group # ".down [$a0]", WholeTensorMemory>;
}

foreach access = ["ld", "st"] in def : Tcgen05<"wait." # access, [], "wait::" # access # ".sync.aligned">;
foreach side = ["before", "after"] in
  def : Tcgen05<"fence." # side # ".thread.sync", [], "fence::" # side # "_thread_sync">;
