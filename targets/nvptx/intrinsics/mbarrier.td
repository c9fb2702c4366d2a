// Barrier objects in shared memory.

// The first operand is the barrier's address, and the others follow it in order.
class Mbarrier<string name, list<TypeSet> results, list<OperandPattern> operands, string qualifiers,
               list<Condition> when, string destination = !if(!empty(results), "", "$d, ")>
    : Nvvm<"mbarrier." # name, results, operands,
           "mbarrier." # qualifiers # ".b64 " # destination # "[$a0]"
           # !interleave(!foreach(n, !range(1, !size(operands)), ", ${a" # n # ":reg}"), ""), AnyEffect, when>;

defvar Arrivals = ["arrive", "arrive_drop"];

foreach space = [GenericPtr, SharedPtr] in {
  defvar s = space.Suffix;
  def : Mbarrier<"init" # s, [], [space, i32], "init" # s, [Ampere]>;
  def : Mbarrier<"inval" # s, [], [space], "inval" # s, [Ampere]>;
  def : Mbarrier<"test.wait" # s, [i1], [space, i64], "test_wait" # s, [Ampere]>;
  foreach arrive = Arrivals in {
    defvar name = !subst("_", ".", arrive);
    def : Mbarrier<name # s, [i64], [space], arrive # s, [Ampere]>;
    def : Mbarrier<name # ".noComplete" # s, [i64], [space, i32], arrive # ".noComplete" # s, [Ampere]>;
  }
}
def : InOrder<"mbarrier.pending.count", [i32], [i64], "mbarrier.pending_count.b64", Pure, [Ampere]>;

//===--- With an ordering and a scope ---===//

// The default, which is `strong` within the block, is left unsaid so that older versions accept it.
class MbarrierOrder<bit isRelaxed, string scope, string strong> {
  string Name = !if(isRelaxed, ".relaxed", "") # ".scope" # scope;
  string Qualifiers = !cond(isRelaxed: ".relaxed" # scope, !eq(scope, ".cta"): "", true: strong # scope);
  Feature Needed = !cond(isRelaxed: Needs<90, 86>, !eq(scope, ".cta"): Ampere, true: HopperAsync);
}

foreach scope = [".cta", ".cluster"] in {
  foreach isRemote = [0, 1] in {
    defvar operands = [!if(isRemote, ClusterPtr, SharedPtr), i32];
    defvar spaceName = !if(isRemote, ".space.cluster", ".space.cta");
    defvar space = !if(isRemote, ".shared::cluster", ".shared");

    foreach step = ["expect", "complete"] in
      def : Mbarrier<step # ".tx.scope" # scope # spaceName, [], operands, step # "_tx.relaxed" # scope # space,
                     [HopperAsync]>;

    // Another block's barrier does not tell its state.
    foreach order = !foreach(isRelaxed, [0, 1], MbarrierOrder<isRelaxed, scope, ".release">) in
      foreach arrive = Arrivals in
        foreach expect = ["", ".expect_tx"] in
          def : Mbarrier<!subst("_", ".", arrive # expect) # order.Name # spaceName, !if(isRemote, [], [i64]), operands,
                         arrive # expect # order.Qualifiers # space,
                         [order.Needed, !if(!or(isRemote, !not(!empty(expect))), HopperAsync, Hopper)],
                         !if(isRemote, "_, ", "$d, ")>;
  }

  foreach order = !foreach(isRelaxed, [0, 1], MbarrierOrder<isRelaxed, scope, ".acquire">) in
    foreach parity = ["", ".parity"] in {
      defvar operands = [SharedPtr, !if(!empty(parity), i64, i32)];
      defvar name = order.Name # ".space.cta";
      defvar qualifiers = "_wait" # parity # order.Qualifiers # ".shared";
      def : Mbarrier<"test.wait" # parity # name, [i1], operands, "test" # qualifiers,
                     [order.Needed, Needs<80, !if(!empty(parity), 70, 71)>]>;
      foreach hasTimeLimit = [0, 1] in
        def : Mbarrier<"try.wait" # parity # !if(hasTimeLimit, ".tl", "") # name, [i1],
                       !listconcat(operands, !listsplat(i32, hasTimeLimit)), "try" # qualifiers,
                       [order.Needed, Hopper]>;
    }
}
