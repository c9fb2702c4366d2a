// Asynchronous copies.

defvar PendingGroups = Imm<i32, 0, 0x7fffffff>;

let When = [Ampere] in {
  foreach form = [["ca", "4"], ["ca", "8"], ["ca", "16"], ["cg", "16"]] in {
    defvar name = "cp.async." # form[0] # ".shared.global";
    defvar template = name # " [$a0], [$a1], " # form[1];
    def : Nvvm<name # "." # form[1], [], [SharedPtr, GlobalPtr], template>;
    def : Nvvm<name # "." # form[1] # ".s", [], [SharedPtr, GlobalPtr, i32], template # ", $a2">;
  }

  def : Command<"cp.async.commit.group", "cp.async.commit_group">;
  def : InOrder<"cp.async.wait.group", [], [PendingGroups], "cp.async.wait_group">;
  def : Command<"cp.async.wait.all", "cp.async.wait_all">;

  foreach noinc = ["", ".noinc"] in
    foreach space = [GenericPtr, SharedPtr] in {
      defvar arrive = "cp.async.mbarrier.arrive" # noinc # space.Suffix;
      def : Nvvm<arrive, [], [space], arrive # ".b64 [$a0]">;
    }
}

//===--- Bulk copies ---===//

// An operand that counts only if a later constant says so.
class Optionally<bit on, string qualifier, int operand> {
  OperandPattern Flag = Switch<on>;
  string Qualifier = !if(on, qualifier, "");
  string Operand = !if(on, ", $a" # operand, "");
}
class CacheHint<bit on, int operand> : Optionally<on, ".L2::cache_hint", operand>;
class Multicast<bit on, int operand> : Optionally<on, ".multicast::cluster", operand>;

// `qualifiers`, for an operation that reports its end to a barrier object.
class Signalling<string qualifiers> { string Text = qualifiers # ".mbarrier::complete_tx::bytes"; }

class BulkCopy<string name, list<OperandPattern> operands, string rest, Feature feature = HopperAsync>
    : Nvvm<"cp.async.bulk." # name, [], operands, "cp.async.bulk" # rest, AnyEffect, [feature]> {
  // A mask or a hint whose switch is off.
  let IgnoresOperands = true;
}

def : BulkCopy<"shared.cta.to.cluster", [AnySharedPtr, SharedPtr, SharedPtr, i32],
               Signalling<".shared::cluster.shared::cta">.Text # " [$a0], [$a2], ${a3:reg}, [$a1]">;

foreach hinted = [0, 1] in {
  foreach multicast = [Multicast<0, 4>, Multicast<1, 4>] in {
    defvar hint = CacheHint<hinted, 5>;
    def : BulkCopy<"global.to.shared.cluster",
                   [AnySharedPtr, SharedPtr, GlobalPtr, i32, i16, i64, multicast.Flag, hint.Flag],
                   Signalling<".shared::cluster.global">.Text # multicast.Qualifier # hint.Qualifier
                   # " [$a0], [$a2], ${a3:reg}, [$a1]" # multicast.Operand # hint.Operand>;
  }

  defvar loadHint = CacheHint<hinted, 4>;
  def : BulkCopy<"global.to.shared.cta", [SharedPtr, SharedPtr, GlobalPtr, i32, i64, loadHint.Flag],
                 Signalling<".shared::cta.global">.Text # loadHint.Qualifier
                 # " [$a0], [$a2], ${a3:reg}, [$a1]" # loadHint.Operand, Needs<90, 86>>;

  defvar storeHint = CacheHint<hinted, 3>;
  defvar toGlobal = ".global.shared::cta.bulk_group" # storeHint.Qualifier;
  defvar stored = " [$a0], [$a1], ${a2:reg}" # storeHint.Operand;
  def : BulkCopy<"shared.cta.to.global", [GlobalPtr, SharedPtr, i32, i64, storeHint.Flag], toGlobal # stored>;
  def : BulkCopy<"shared.cta.to.global.bytemask", [GlobalPtr, SharedPtr, i32, i64, storeHint.Flag, i16],
                 toGlobal # ".cp_mask" # stored # ", $a5", Blackwell>;

  defvar fetchHint = CacheHint<hinted, 2>;
  def : BulkCopy<"prefetch.L2", [GlobalPtr, i32, i64, fetchHint.Flag],
                 ".prefetch.L2.global" # fetchHint.Qualifier # " [$a0], ${a1:reg}" # fetchHint.Operand>;
}

def : BulkCopy<"commit.group", [], ".commit_group">;
foreach read = ["", ".read"] in
  def : BulkCopy<"wait.group" # read, [PendingGroups], ".wait_group" # read # " $a0">;
