// How variables, parameters and kernels are declared. Aggregates are always arrays of bytes.

foreach what = [variable, kernel_parameter] in {
  def : Declare<what, Ints<1, 8>, ".u8", i8>;
  def : Declare<what, Ints<9, 16>, ".u16", i16>;
  def : Declare<what, Ints<17, 32>, ".u32", i32>;
  def : Declare<what, Ints<33, 64>, ".u64", i64>;
  def : Declare<what, Pointers<32>, ".u32">;
  def : Declare<what, Pointers<64>, ".u64">;
  def : Declare<what, f32, ".f32">;
  def : Declare<what, f64, ".f64">;
}

def : Declare<function_parameter, Ints<1, 32>, ".b32", i32>;
def : Declare<function_parameter, Ints<33, 64>, ".b64", i64>;
def : Declare<function_parameter, AnyOf<[f32, Pointers<32>]>, ".b32">;
def : Declare<function_parameter, AnyOf<[f64, Pointers<64>]>, ".b64">;

def : DeclareBytes<[variable, kernel_parameter, function_parameter]>;

// A kernel's directive comes from a function attribute, or in older IR from annotations: one for each number.
// A zero says that there is no bound, so it leaves the directive out.
class LaunchDirective<string directive, string attribute, list<string> annotations, Feature available = Needs<20>>
    : Row<"LaunchDirective", ["Directive", "Attribute", "Annotations", "Available", "YieldsTo", "Requires", "Bounds"]> {
  string Directive = directive;
  string Attribute = attribute;
  list<string> Annotations = annotations;
  // Other processors go without it, unless it requires others.
  Feature Available = available;
  // ptxas does not take it beside this directive, which says more.
  string YieldsTo = "";
  // It changes what a launch means, so it is an error if it or one of these cannot be given.
  list<string> Requires = [];
  // In such a kernel, this operation gives less than the product of the numbers.
  string Bounds = "";
}
let Bounds = "llvm.nvvm.read.ptx.sreg.tid.x" in {
  def : LaunchDirective<".reqntid", "nvvm.reqntid", ["reqntidx", "reqntidy", "reqntidz"]>;
  let YieldsTo = ".reqntid" in def : LaunchDirective<".maxntid", "nvvm.maxntid", ["maxntidx", "maxntidy", "maxntidz"]>;
}
def : LaunchDirective<".minnctapersm", "nvvm.minctasm", ["minctasm"]>;
def : LaunchDirective<".maxnreg", "nvvm.maxnreg", ["maxnreg"]>;
let YieldsTo = ".blocksareclusters" in def : LaunchDirective<".explicitcluster", "nvvm.cluster_dim", [], Hopper>;
def : LaunchDirective<".reqnctapercluster", "nvvm.cluster_dim",
                      ["cluster_dim_x", "cluster_dim_y", "cluster_dim_z"], Hopper>;
foreach name = ["maxclusterrank", "cluster_max_blocks"] in
  let YieldsTo = ".reqnctapercluster" in def : LaunchDirective<".maxclusterrank", "nvvm." # name, [name], Hopper>;
let Requires = [".reqntid", ".reqnctapercluster"] in
  def : LaunchDirective<".blocksareclusters", "nvvm.blocksareclusters", [], Needs<90, 90>>;

// Constructors and destructors, as the runtimes of OpenMP and LLVM's libc expect them. Each entry of `list` becomes a
// variable. The runtime sorts those into an array, stores its bounds, and launches the kernel that calls them.
class Structors<string entries, string kind, string first, string step, string last>
    : Row<"Structors", ["List", "ObjectPrefix", "ObjectSpace", "Kernel", "Definition"]> {
  string List = entries;
  string ObjectPrefix = "__" # kind # "_array_object_";
  int ObjectSpace = ConstPtr.Number;
  string Kernel = "nvptx$device$" # kind;
  string Definition = !subst("KIND", kind, !subst("FIRST", first, !subst("STEP", step, !subst("LAST", last, [{
@__KIND_array_start = weak addrspace(1) global ptr addrspace(1) null
@__KIND_array_end = weak addrspace(1) global ptr addrspace(1) null

define weak_odr ptx_kernel void @nvptx$device$KIND() "nvvm.maxntid"="1" "nvvm.maxclusterrank"="1" {
entry:
  %start = load ptr addrspace(1), ptr addrspace(1) @__KIND_array_start
  %end = load ptr addrspace(1), ptr addrspace(1) @__KIND_array_end
  br label %test
test:
  %edge = phi ptr addrspace(1) [ FIRST, %entry ], [ %next, %call ]
  %is_done = icmp eq ptr addrspace(1) %edge, LAST
  br i1 %is_done, label %done, label %call
call:
  %next = getelementptr ptr, ptr addrspace(1) %edge, i32 STEP
  %is_rising = icmp ult ptr addrspace(1) %edge, %next
  %at = select i1 %is_rising, ptr addrspace(1) %edge, ptr addrspace(1) %next
  %function = load ptr, ptr addrspace(1) %at
  call void %function()
  br label %test
done:
  ret void
}
}]))));
}
def : Structors<"llvm.global_ctors", "init", "%start", "1", "%end">;
def : Structors<"llvm.global_dtors", "fini", "%end", "-1", "%start">;
