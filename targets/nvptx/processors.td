// Processors, PTX versions, and what the module's syntax needs of them.

foreach number = [32, 40, 41, 42, 43, 50, 60, 61, 62, 63, 64, 65, 70, 71, 72, 73, 74, 75, 76, 77, 78,
                  80, 81, 82, 83, 84, 85, 86, 87, 88, 90, 91, 92, 93, 94, 95] in
  def ptx # number : Version<number>, Row<"Version", ["Name", "Number"]>;

class Sm<int number, int firstVersion, string variant = "">
    : Processor<number, firstVersion, variant>, Row<"Processor", ["Name", "Number", "FirstVersion", "VirtualName"]> {
  // What nvcc and libNVVM call it when they make PTX.
  string VirtualName = "compute_" # number # variant;
}

// Each with the first PTX version that knows it.
foreach sm = [[20, 32], [21, 32], [30, 32], [32, 40], [35, 32], [37, 41], [50, 40], [52, 41], [53, 42],
              [60, 50], [61, 50], [62, 50], [70, 60], [72, 61], [75, 63],
              [80, 70], [86, 71], [87, 74], [88, 90], [89, 78], [90, 78]] in
  def sm_ # sm[0] : Sm<sm[0], sm[1]>;
def sm_90a : Sm<90, 80, "a">;

foreach sm = [[100, 86], [101, 86], [103, 88], [107, 94], [110, 90], [120, 87], [121, 88]] in {
  def sm_ # sm[0] : Sm<sm[0], sm[1]>;
  def sm_ # sm[0] # a : Sm<sm[0], sm[1], "a">;
  def sm_ # sm[0] # f : Sm<sm[0], !if(!lt(sm[1], 88), 88, sm[1]), "f">;
}

def HalfMath : Needs<53, 42>;
def ScopedAtomics : Needs<60, 50>;
def MemoryModel : Needs<70, 60>;
def Ampere : Needs<80, 70>;
def Hopper : Needs<90, 78>;
def PackedInt16Math : Needs<90, 80>;
def PackedFloatMath : Needs<100, 86>;
// Of 64-bit words.
def CarryChains : Needs<20, 43>;

def aliases : Capability<Needs<30, 63>>;
def no_return : Capability<Needs<30, 64>>;
def common_linkage : Capability<Needs<20, 50>>;
def managed_variables : Capability<Needs<30, 40>>;
// Single bytes of an address in an initializer.
def address_bytes : Capability<Needs<20, 71>>;
def inlined_locations : Capability<Needs<20, 72>>;
// Generic addresses of a kernel's parameters.
def parameter_addresses : Capability<Needs<70, 77>>;
def large_parameters : Capability<Needs<70, 81>>;
def constants_in_global_memory : Capability<Needs<90>>;

// An answer to `__nvvm_reflect`, which is `exact` plus a multiple of the processor's number. A module flag overrides
// that, and a flag of the command that turns on one of `modes` gives the other of 0 and 1.
class Reflection<string name, int exact, string flag = "", list<Flag> modes = [], int processorTimes = 0>
    : Row<"Reflection", ["Question", "Exact", "ModuleFlag", "Modes", "ProcessorTimes"]> {
  string Question = name;
  int Exact = exact;
  string ModuleFlag = flag;
  list<Flag> Modes = modes;
  int ProcessorTimes = processorTimes;
}
def : Reflection<"__CUDA_ARCH", 0, processorTimes = 10>;
def : Reflection<"__CUDA_FTZ", 0, "nvvm-reflect-ftz", [flush_subnormals]>;
def : Reflection<"__CUDA_PREC_SQRT", 1, "nvvm-reflect-prec-sqrt", [approximate_root]>;
def : Reflection<"__CUDA_PREC_DIV", 1, "nvvm-reflect-prec-div", [approximate_division, two_ulp_division]>;
