// Ordering of the asynchronous matrix operations of a warpgroup.

let When = [OnlyOn<[sm_90a]>] in {
  foreach name = ["wgmma.fence.sync.aligned", "wgmma.commit_group.sync.aligned"] in def : Command<name, name>;
  def : InOrder<"wgmma.wait_group.sync.aligned", [], [Imm<i64, 0, 0x7fffffff>], "wgmma.wait_group.sync.aligned">;
}
