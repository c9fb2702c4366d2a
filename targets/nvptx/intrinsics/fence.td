// Memory barriers and fences.

class Fence<string name, Feature feature, string qualifiers = name>
    : Command<"fence." # name, "fence." # qualifiers, [feature]>;

foreach level = ["membar.cta", "membar.gl", "membar.sys"] in def : Command<level, level>;

def : Fence<"sc.cluster", Hopper>;
def : Fence<"mbarrier_init.release.cluster", HopperAsync>;

def : Fence<"proxy.alias", Needs<70, 75>>;
foreach space = ["", ".global", ".shared::cta", ".shared::cluster"] in
  def : Fence<"proxy.async" # !subst("::", "_", space), HopperAsync, "proxy.async" # space>;

// Fences that order only accesses to shared memory.
foreach proxy = ["", "proxy.async::generic."] in
  foreach form = [["acquire", "cluster"], ["release", "cta"]] in
    def : Fence<!subst("::", "_", proxy) # form[0] # ".sync_restrict.space." # form[1] # ".scope.cluster",
                Needs<90, 86>, proxy # form[0] # ".sync_restrict::shared::" # form[1] # ".cluster">;

foreach scope = [".cta", ".cluster", ".gpu", ".sys"] in {
  def : Fence<"proxy.tensormap_generic.release" # scope, Needs<90, 83>, "proxy.tensormap::generic.release" # scope>;
  def : Nvvm<"fence.proxy.tensormap_generic.acquire" # scope, [], [GenericPtr, Is<i32, 128>],
             "fence.proxy.tensormap::generic.acquire" # scope # " [$a0], $a1", AnyEffect, [Needs<90, 83>]>;
}
