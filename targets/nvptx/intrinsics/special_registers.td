// Special registers.

class SpecialRegister<string name, Effects effect = Pure, list<Condition> when = [], Int t = i32,
                      string register = "%" # !subst(".", "_", name)>
    : Nvvm<"read.ptx.sreg." # name, [t], [], "mov.u" # t.Width # " $d, " # register, effect, when>;

multiclass Coordinates<string name, list<Condition> when = []> {
  foreach axis = [".x", ".y", ".z", ".w"] in
    def : SpecialRegister<name # axis, Pure, when, register = "%" # !subst(".", "_", name) # axis>;
}

// A block has at most 1,024 threads, and a grid fewer than 2^31 blocks on a side.
let ResultBits = 10 in defm : Coordinates<"tid">;
let ResultBits = 11 in defm : Coordinates<"ntid">;
let ResultBits = 31 in foreach name = ["ctaid", "nctaid"] in defm : Coordinates<name>;
foreach name = ["clusterid", "nclusterid", "cluster.ctaid", "cluster.nctaid"] in defm : Coordinates<name, [Hopper]>;
foreach name = ["cluster.ctarank", "cluster.nctarank"] in def : SpecialRegister<name, Pure, [Hopper]>;
def : Nvvm<"is_explicit_cluster", [i1], [], "mov.pred $d, %is_explicit_cluster", Pure, [Hopper]>;

foreach name = ["laneid", "nwarpid", "nsmid", "gridid"] in def : SpecialRegister<name>;
foreach relation = ["eq", "le", "lt", "ge", "gt"] in def : SpecialRegister<"lanemask." # relation>;
foreach n = 0...31 in def : SpecialRegister<"envreg" # n>;
def : SpecialRegister<"warpsize", register = "WARP_SZ">;

foreach name = ["total_smem_size", "dynamic_smem_size"] in def : SpecialRegister<name, Pure, [Needs<20, 41>]>;
def : SpecialRegister<"aggr_smem_size", Pure, [Needs<90, 81>]>;

// A thread can move to another warp slot or multiprocessor when it is preempted.
foreach name = ["warpid", "smid", "clock", "pm0", "pm1", "pm2", "pm3"] in def : SpecialRegister<name, Unrepeatable>;
def : SpecialRegister<"clock64", Unrepeatable, t = i64>;
def : SpecialRegister<"globaltimer", Unrepeatable, [Needs<30>], i64>;
def : SpecialRegister<"globaltimer.lo", Unrepeatable, [Needs<30>]>;
