// State spaces, synchronization scopes and data layouts.

class StateSpace<int number, string name, int addressClass = 0>
    : AddressSpace<number>, Row<"StateSpace", ["Number", "Suffix", "HoldsVariables", "Initialized", "ReadOnly",
                                             "HasShortAddresses", "WidenedByParameters", "PointerBits", "Test",
                                             "AddressClass"]> {
  string Suffix = !if(!empty(name), "", "." # name);
  bit HoldsVariables = false;
  // Its variables can have initializers, and initializers can hold their addresses.
  bit Initialized = false;
  bit ReadOnly = false;
  // An access needs only the low 32 bits of its address, however wide the pointer is.
  bit HasShortAddresses = false;
  // Unless some kernel of the module takes a pointer into it. ptxas then moves it to global memory, given
  // `constants_in_global_memory`, which PTX for an older processor gets too when a newer one runs it.
  bit WidenedByParameters = false;
  // Of its pointers, whatever the data layout. Zero leaves that open.
  int PointerBits = 0;
  // The intrinsic that tells whether a generic pointer leads here. No two spaces that have one overlap.
  string Test = "";
  // What `DW_AT_address_class` calls it, by the PTX Writer's Guide to Interoperability. Zero is for none.
  int AddressClass = addressClass;
}

def GenericPtr : StateSpace<0, "", 12>;
let HoldsVariables = true in {
  let Initialized = true, Test = "llvm.nvvm.isspacep.global" in def GlobalPtr : StateSpace<1, "global", 5>;
  let HasShortAddresses = true in {
    let Test = "llvm.nvvm.isspacep.shared" in def SharedPtr : StateSpace<3, "shared", 8>;
    let Initialized = true, ReadOnly = true, WidenedByParameters = true in def ConstPtr : StateSpace<4, "const", 4>;
    let Test = "llvm.nvvm.isspacep.local" in def LocalPtr : StateSpace<5, "local", 6>;
  }
}
let PointerBits = 32 in def TensorPtr : StateSpace<6, "">;
def ClusterPtr : StateSpace<7, "shared::cluster">;
def ParamPtr : StateSpace<101, "param", 7>;

// Memory that other threads can write.
def CommonPtr : AnyOf<[GenericPtr, GlobalPtr, SharedPtr, ClusterPtr]>;
def PrivatePtr : AnyOf<[LocalPtr, ParamPtr]>;
def ReadablePtr : Except<AnyPointer, [TensorPtr]>;
def WritablePtr : Except<ReadablePtr, [ConstPtr]>;

def block_scope : SyncScope<"block">;
def cluster_scope : SyncScope<"cluster">;
def device_scope : SyncScope<"device">;

// The layout is for modules that give none.
class Architecture<string name, string pointers> : Row<"Architecture", ["Spelling", "Layout"]> {
  string Spelling = name;
  string Layout = pointers # "-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64";
}
def : Architecture<"nvptx64", "e">;
def : Architecture<"nvptx", "e-p:32:32">;

def : Row<"Conventions", ["DefaultProcessor", "Generic", "Global", "Local", "Parameter", "AddressOffsetBits",
                          "ParameterAlignmentLimit", "StackAlignment", "KernelParameterBytes",
                          "UnrolledCopyBytes", "WidestAccessBytes", "LibraryPrefix", "ReflectFunctions",
                          "ShortPointerSpaces", "ReservedNames", "Shared", "JumpTableEntries",
                          "FewestJumpTableCases", "DefaultNvvmProcessor"]> {
  string DefaultProcessor = "sm_30";
  // Through libNVVM's interface.
  string DefaultNvvmProcessor = "sm_75";

  // Where variables of the generic space, stack variables and parameters live.
  int Generic = GenericPtr.Number;
  int Global = GlobalPtr.Number;
  int Local = LocalPtr.Number;
  int Parameter = ParamPtr.Number;
  // Its variables can start as zero, as each kernel that reaches them clears them.
  int Shared = SharedPtr.Number;
  // Those that `--nvptx-short-ptr` speaks of.
  list<int> ShortPointerSpaces = !foreach(space, [SharedPtr, ConstPtr, LocalPtr, ClusterPtr], space.Number);

  // A memory operand is a register or a symbol, plus a signed offset of this many bits.
  int AddressOffsetBits = 32;
  int ParameterAlignmentLimit = 128;
  // Stack variables are aligned up to this much where that merges their accesses.
  int StackAlignment = 16;
  // More than this needs `large_parameters`.
  int KernelParameterBytes = 4352;
  // A longer copy or fill is a loop.
  int UnrolledCopyBytes = 128;
  int WidestAccessBytes = 32;
  // For a whole function. The tables share a bank of constant memory.
  int JumpTableEntries = 2048;
  // Fewer comparisons than this are quicker than a table.
  int FewestJumpTableCases = 4;
  // How the names of libdevice's functions start.
  string LibraryPrefix = "__nv_";
  list<string> ReflectFunctions = ["__nvvm_reflect", "__nvvm_reflect_ocl"];
  // ptxas lets no symbol have these.
  list<string> ReservedNames = ["WARP_SZ", "function_name", "inlined_at", "A7"];
}
