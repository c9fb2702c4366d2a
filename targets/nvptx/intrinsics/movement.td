// Data movement, addresses and cache control.

foreach form = [["i16", "i16"], ["i32", "i32"], ["i64", "i64"], ["float", "f32"], ["double", "f64"]] in {
  defvar t = !cast<ValueType>(form[1]);
  def : NvvmExpand<"move." # form[0], [t], [t], (seq $a0)>;
}
foreach name = ["move.ptr", "internal.addrspace.wrap"] in
  def : NvvmExpand<name, [AnyPointer], [AnyPointer], (bitcast T, (zext IntsLike<T>, (bitcast IntsLike<U>, $a0)))>;

//===--- Addresses ---===//

foreach window = !filter(window, Windows, !ne(window.Space, ParamPtr)) in
  def : Nvvm<"isspacep" # !subst("::", ".", window.Space.Suffix), [i1], [GenericPtr],
             "isspacep" # window.Space.Suffix # " $d, ${a0:reg}", Pure, window.When>;

let When = [Hopper] in
  foreach width = [32, 64] in {
    defvar generic = Pointer<GenericPtr, width>;
    defvar shared = Pointer<SharedPtr, width>;
    defvar rest = ".u" # width # " $d, ${a0:reg}";
    def : Nvvm<"mapa", [generic], [generic, i32], "mapa" # rest # ", $a1", Pure>;
    def : Nvvm<"mapa.shared.cluster", [AllOf<[AnySharedPtr, Pointers<width>]>], [shared, i32],
               "mapa.shared::cluster" # rest # ", $a1", Pure>;
    def : Nvvm<"getctarank", [i32], [generic], "getctarank" # rest, Pure>;
    def : Nvvm<"getctarank.shared.cluster", [i32], [shared], "getctarank.shared::cluster" # rest, Pure>;
  }

//===--- Caches ---===//

class CacheControl<string name, TypeSet space, string mnemonic, Feature feature = Needs<20>>
    : Nvvm<name, [], [space], mnemonic # " [$a0]", UpdatesMemory, [feature]>;

foreach space = [GenericPtr, GlobalPtr, LocalPtr] in
  foreach level = [".L1", ".L2"] in {
    defvar prefetch = "prefetch" # space.Suffix # level;
    def : CacheControl<prefetch, space, prefetch>;
  }
foreach priority = ["last", "normal"] in
  def : CacheControl<"prefetch.global.L2.evict." # priority, GlobalPtr, "prefetch.global.L2::evict_" # priority,
                     Needs<80, 74>>;
def : CacheControl<"prefetchu.L1", GenericPtr, "prefetchu.L1">;
def : CacheControl<"prefetch.tensormap", AnyOf<[GenericPtr, ConstPtr, ParamPtr]>, "prefetch${a0:space}.tensormap",
                   HopperAsync>;

foreach space = [GenericPtr, GlobalPtr] in
  foreach form = [["applypriority", ".L2.evict.normal", ".L2::evict_normal"], ["discard", ".L2", ".L2"]] in
    def : Nvvm<form[0] # space.Suffix # form[1], [], [space, Is<i64, 128>],
               form[0] # space.Suffix # form[2] # " [$a0], $a1", UpdatesMemory, [Needs<80, 74>]>;

//===--- Loads and stores ---===//

// ptxas cannot add an offset to a variable's name here.
foreach space = ["", ".shared::cta"] in
  def : Nvvm<"st.bulk" # !subst("::", ".", space), [], [!if(!empty(space), GenericPtr, SharedPtr), i64, Is<i64, 0>],
             "st.bulk" # space # " [${a0:reg}], ${a1:reg}, $a2", WritesMemory, [Blackwell]>;

// A load from one address by a whole warp, into `count` registers. The second operand is its alignment.
class UniformLoad<string letter, TypeSet t, int width, int count = 1>
    : Nvvm<"ldu.global" # letter, [t], [AnyPointer, i32],
           "ldu.global" # !if(!eq(count, 1), "", ".v" # count) # ".b" # width # " "
           # !if(!eq(count, 1), "$d", ResultVector<count>.Text) # ", [$a0]", ReadsMemory> {
  // The alignment.
  let IgnoresOperands = true;
}

multiclass UniformLoads<string letter, TypeSet element, int width> {
  def : UniformLoad<letter, element, width>;
  defvar perRegister = !if(!lt(width, 32), !div(32, width), 1);
  defvar registerWidth = !mul(width, perRegister);
  foreach count = [1, 2, 4] in {
    defvar lanes = !mul(count, perRegister);
    if !and(!gt(lanes, 1), !le(!mul(lanes, width), 128)) then
      def : UniformLoad<letter, Vectors<element, lanes, lanes>, registerWidth, count>;
  }
}

foreach t = [i8, i16, i32, i64] in defm : UniformLoads<".i", t, t.Width>;
foreach t = [f16, bf16, f32, f64] in defm : UniformLoads<".f", t, t.Width>;
foreach width = [32, 64] in defm : UniformLoads<".p", Pointers<width>, width>;
def : Nvvm<"ldu.global.i", [v2i8], [AnyPointer, i32],
           "{ .reg .b16 low, high;\nldu.global.v2.b8 {low, high}, [$a0];\nmov.b32 $d, {low, high}; }", ReadsMemory> {
  let IgnoresOperands = true;
}
