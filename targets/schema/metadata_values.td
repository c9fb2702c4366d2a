// The values of metadata keys.
//
// A value is a number, a string, an enumerator or one of these functions of values. A function may have no result,
// which counts as false. Unless it says otherwise, it has none if an operand has none.

// What a value is worked out for. Each scope also sees the facts of those around it.
class Scope<int depth> { int Depth = depth; }
def ModuleScope : Scope<0>;
def KernelScope : Scope<1>;
def ArgumentScope : Scope<2>;

class Function<Scope scope, int fewest = 0, int most = fewest> {
  Scope Needs = scope;
  int FewestOperands = fewest;
  int MostOperands = most;
}
class Variadic<int fewest> : Function<ModuleScope, fewest, 1000>;

def nothing : Function<ModuleScope>;
def first : Variadic<1>;                      // The first operand that has a result.
def when : Function<ModuleScope, 2>;          // The second operand, if the first is true.
def not : Function<ModuleScope, 1>;
def all : Variadic<0>;
def any : Variadic<1>;
def one_of : Variadic<2>;                     // Whether the first operand equals another.
def at_most : Function<ModuleScope, 2>;
def lookup : Variadic<3>;                     // (lookup x, x1, y1, x2, y2, ...)
def add : Function<ModuleScope, 2>;
def mul : Function<ModuleScope, 2>;
def max : Function<ModuleScope, 2>;
def align_to : Function<ModuleScope, 2>;
def join : Variadic<1>;                       // Strings and numbers, as one string.
def has_word : Function<ModuleScope, 2>;
def starts_with : Function<ModuleScope, 2>;
def stem : Function<ModuleScope, 1>;          // The leading identifier without its last digits: `uint` of `uint4*`.
def tuple : Variadic<1>;
def item : Function<ModuleScope, 2>;          // (item list, index)
def unless_empty : Function<ModuleScope, 1>;  // The list, if it has anything.

def version : Function<ModuleScope>;
def target_id : Function<ModuleScope>;
def has_module_metadata : Function<ModuleScope, 1>;
def module_numbers : Function<ModuleScope, 2>;   // (module_numbers name, count), of the first node.
def module_strings : Function<ModuleScope, 1>;   // The string of each node.

def is_kernel : Function<KernelScope>;
def is_reachable : Function<KernelScope>;             // It is not internal, or something refers to it.
def kernel_name : Function<KernelScope>;
def feature : Function<KernelScope, 1>;
def attribute : Function<KernelScope, 1>;
def attribute_numbers : Function<KernelScope, 2>;     // (attribute_numbers name, count)
def has_metadata : Function<KernelScope, 1>;
def metadata_numbers : Function<KernelScope, 2>;      // (metadata_numbers name, count)
def metadata_type : Function<KernelScope, 1>;         // The scalar as IR spells it, its lanes or 0, and its signedness.
def metadata_symbol : Function<KernelScope, 2>;       // (metadata_symbol name, section), if it is in that section.
def explicit_size : Function<KernelScope>;            // Of the arguments that are not hidden.
def explicit_alignment : Function<KernelScope>;
def group_segment_size : Function<KernelScope>;
def reaches_dynamic_group_memory : Function<KernelScope>;
def has_argument_in : Function<KernelScope, 1>;       // Whether an argument points into this address space.

def argument_string : Function<ArgumentScope, 1>;     // Its entry in this list of the kernel's, unless empty.
def argument_number : Function<ArgumentScope, 1>;
def argument_name : Function<ArgumentScope>;
def offset : Function<ArgumentScope>;
def size : Function<ArgumentScope>;
def alignment : Function<ArgumentScope>;
def is_pointer : Function<ArgumentScope>;
def space : Function<ArgumentScope>;
def pointee_alignment : Function<ArgumentScope>;
def scalar : Function<ArgumentScope>;                 // As IR spells it, through vectors and typed pointers.
def is_no_alias : Function<ArgumentScope>;
def is_read_only : Function<ArgumentScope>;
def is_write_only : Function<ArgumentScope>;
