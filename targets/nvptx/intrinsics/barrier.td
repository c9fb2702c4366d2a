// Barriers.

// `bar` is the older spelling of `barrier.aligned`.
foreach aligned = ["", ".aligned"] in {
  defvar barrier = !if(!empty(aligned), "barrier", "bar");
  let When = !if(!empty(aligned), [MemberMasks], []<Condition>) in {
    def : InOrder<"barrier.cta.arrive" # aligned # ".count", [], [i32, i32], barrier # ".arrive">;

    foreach counted = [0, 1] in {
      defvar form = aligned # !if(counted, ".count", ".all");
      defvar operands = !listsplat(i32, !add(1, counted));
      defvar votes = !listconcat(operands, [i1]);
      def : InOrder<"barrier.cta.sync" # form, [], operands, barrier # ".sync">;
      def : InOrder<"barrier.cta.red.popc" # form, [i32], votes, barrier # ".red.popc.u32">;
      foreach op = [".and", ".or"] in
        def : InOrder<"barrier.cta.red" # op # form, [i1], votes, barrier # ".red" # op # ".pred">;
    }
  }

  foreach step = ["barrier.cluster.arrive", "barrier.cluster.wait"] in
    def : Command<step # aligned, step # aligned, [Hopper]>;
  def : Command<"barrier.cluster.arrive.relaxed" # aligned, "barrier.cluster.arrive.relaxed" # aligned, [HopperAsync]>;
}

def : InOrder<"bar.warp.sync", [], [i32], "bar.warp.sync", AnyEffect, [MemberMasks]>;

def : Command<"griddepcontrol.launch.dependents", "griddepcontrol.launch_dependents", [Hopper]>;
def : Command<"griddepcontrol.wait", "griddepcontrol.wait", [Hopper]>;
