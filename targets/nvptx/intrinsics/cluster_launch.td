// Cancelling the launch of a cluster, to take over its work.

foreach multicast = [0, 1] in
  def : Nvvm<"clusterlaunchcontrol.try_cancel.async" # !if(multicast, ".multicast", "") # ".shared", [],
             [SharedPtr, SharedPtr],
             Signalling<"clusterlaunchcontrol.try_cancel.async.shared::cta">.Text
             # !if(multicast, ".multicast::cluster::all", "") # ".b128 [$a0], [$a1]",
             AnyEffect, [!if(multicast, BlackwellFamilies, Blackwell)]>;

class CancelQuery<string query, TypeSet result, string type>
    : Nvvm<"clusterlaunchcontrol.query_cancel." # !subst("::", ".", query), [result], [i128],
           "{ .reg .b128 %clc_handle;\nmov.b128 %clc_handle, {${a0:reg}, ${a1:reg}};\n"
           # "clusterlaunchcontrol.query_cancel." # query # type # ".b128 $d, %clc_handle; }", Pure, [Blackwell]>;

def : CancelQuery<"is_canceled", i1, ".pred">;
foreach axis = ["x", "y", "z"] in def : CancelQuery<"get_first_ctaid::" # axis, i32, ".b32">;
