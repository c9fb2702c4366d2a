// Cancelling the launch of a cluster, to take over its work.

foreach multicast = [0, 1] in
  def : Nvvm<"clusterlaunchcontrol.try_cancel.async" # !if(multicast, ".multicast", "") # ".shared", [],
             [SharedPtr, SharedPtr],
             Signalling<"clusterlaunchcontrol.try_cancel.async.shared::cta">.Text
             # !if(multicast, ".multicast::cluster::all", "") # ".b128 [$a0], [$a1]",
             AnyEffect, [!if(multicast, BlackwellFamilies, Blackwell)]>;
