// The hidden arguments of HSA metadata.

// The kernel may use `what` unless an attribute rules that out.
class MayUse<string what> { dag Test = (not (attribute !strconcat("amdgpu-no-", what))); }

// Version 4 has as many slots as the kernel has bytes for, and marks those that it does not use.
class Slot<int at, dag kind>
    : HiddenArgument<HsaArgument, at, 8, (at_most !add(at, 8), HiddenBytes), [Set<HsaKind, (first kind, HiddenNone)>]> {
  let Until = 4;
}

def : Slot<0, (first HiddenGlobalOffsetX)>;
def : Slot<8, (first HiddenGlobalOffsetY)>;
def : Slot<16, (first HiddenGlobalOffsetZ)>;
def : Slot<24, (first (when HasPrintf, HiddenPrintfBuffer), (when MayUse<"hostcall-ptr">.Test, HiddenHostcallBuffer))>;
def : Slot<32, (when MayUse<"default-queue">.Test, HiddenDefaultQueue)>;
def : Slot<40, (when MayUse<"completion-action">.Test, HiddenCompletionAction)>;
def : Slot<48, (when MayUse<"multigrid-sync-arg">.Test, HiddenMultigridSync)>;

// Later versions leave out those that the kernel does not use.
class Hidden<int at, int bytes, Kind kind, dag condition = (all)>
    : HiddenArgument<HsaArgument, at, bytes, condition, [Set<HsaKind, (first kind)>]> {
  let Since = 5;
}

foreach index = 0...2 in {
  defvar axis = Axes[index];
  def : Hidden<!mul(4, index), 4, !cast<Kind>("HiddenBlockCount" # axis)>;
  def : Hidden<!add(12, !mul(2, index)), 2, !cast<Kind>("HiddenGroupSize" # axis)>;
  def : Hidden<!add(18, !mul(2, index)), 2, !cast<Kind>("HiddenRemainder" # axis)>;
  def : Hidden<!add(40, !mul(8, index)), 8, !cast<Kind>("HiddenGlobalOffset" # axis)>;
}
def : Hidden<64, 2, HiddenGridDimensions>;
def : Hidden<72, 8, HiddenPrintfBuffer, HasPrintf>;
def : Hidden<80, 8, HiddenHostcallBuffer, MayUse<"hostcall-ptr">.Test>;
def : Hidden<88, 8, HiddenMultigridSync, MayUse<"multigrid-sync-arg">.Test>;
def : Hidden<96, 8, HiddenHeap, MayUse<"heap-ptr">.Test>;
def : Hidden<104, 8, HiddenDefaultQueue, MayUse<"default-queue">.Test>;
def : Hidden<112, 8, HiddenCompletionAction, MayUse<"completion-action">.Test>;
def : Hidden<120, 4, HiddenDynamicGroupSize, (any (has_argument_in Local), (reaches_dynamic_group_memory))>;
def : Hidden<192, 4, HiddenPrivateBase, (not (feature "aperture-regs"))>;
def : Hidden<196, 4, HiddenSharedBase, (not (feature "aperture-regs"))>;
def : Hidden<200, 8, HiddenQueuePointer, MayUse<"queue-ptr">.Test>;
