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
class LaunchDirective<string directive, string attribute, list<string> annotations, Feature available = Needs<20>>
    : Row<"LaunchDirective", ["Directive", "Attribute", "Annotations", "Available", "Preamble"]> {
  string Directive = directive;
  string Attribute = attribute;
  list<string> Annotations = annotations;
  // Other processors go without it.
  Feature Available = available;
  // Printed first. Where the first number is zero, this alone is.
  string Preamble = "";
}
def : LaunchDirective<".reqntid", "nvvm.reqntid", ["reqntidx", "reqntidy", "reqntidz"]>;
def : LaunchDirective<".maxntid", "nvvm.maxntid", ["maxntidx", "maxntidy", "maxntidz"]>;
def : LaunchDirective<".minnctapersm", "nvvm.minctasm", ["minctasm"]>;
def : LaunchDirective<".maxnreg", "nvvm.maxnreg", ["maxnreg"]>;
let Preamble = ".explicitcluster" in
  def : LaunchDirective<".reqnctapercluster", "nvvm.cluster_dim",
                        ["cluster_dim_x", "cluster_dim_y", "cluster_dim_z"], Hopper>;
foreach name = ["maxclusterrank", "cluster_max_blocks"] in
  def : LaunchDirective<".maxclusterrank", "nvvm." # name, [name], Hopper>;
def : LaunchDirective<".blocksareclusters", "nvvm.blocksareclusters", [], Needs<90, 90>>;
