// Bulk copies of tensors.

// How a copy walks its tensor: with `coordinates` 32-bit operands, and when it loads, `offsets` 16-bit ones.
class TensorMode<string name, string qualifier, int dimensions, int coordinates, int offsets, Feature feature,
                 Feature toOwnBlock = feature> {
  string Name = "." # name # "." # dimensions # "d";
  string Qualifier = "." # qualifier;
  string Dimensions = "." # dimensions # "d";
  int Coordinates = coordinates;
  int Offsets = offsets;
  Feature Needed = feature;
  Feature NeededToOwnBlock = toOwnBlock;
}

defvar Tiles = !foreach(n, [1, 2, 3, 4, 5], TensorMode<"tile", "tile", n, n, 0, HopperAsync>);
defvar TensorLoadModes = !listconcat(
  Tiles,
  !foreach(n, [3, 4, 5], TensorMode<"im2col", "im2col", n, n, !sub(n, 2), HopperAsync>),
  !foreach(n, [3, 4, 5], TensorMode<"im2col.w", "im2col::w", n, n, 2, TensorMemory, Blackwell>),
  !foreach(n, [3, 4, 5], TensorMode<"im2col.w.128", "im2col::w::128", n, n, 2, TensorMemory>),
  [TensorMode<"tile.gather4", "tile::gather4", 2, 5, 0, TensorMemory, Blackwell>]);
defvar TensorReduceModes
    = !listconcat(Tiles, !foreach(n, [3, 4, 5], TensorMode<"im2col", "im2col_no_offs", n, n, 0, HopperAsync>));
defvar TensorStoreModes
    = !listconcat(TensorReduceModes, [TensorMode<"tile.scatter4", "tile::scatter4", 2, 5, 0, TensorMemory>]);

// The tensor map, which is operand `at`, and the place in it. `End` numbers the operand after them.
class TensorPlace<TensorMode mode, int at> {
  list<OperandPattern> Operands
      = !listconcat([GenericPtr], !listsplat(i32, mode.Coordinates), !listsplat(i16, mode.Offsets));
  defvar offsetsAt = !add(at, 1, mode.Coordinates);
  string Address = "[${a" # at # ":reg}, " # SourceVector<mode.Coordinates, !add(at, 1)>.Text # "]";
  string Offsets = !if(mode.Offsets, ", " # SourceVector<mode.Offsets, offsetsAt>.Text, "");
  int End = !add(offsetsAt, mode.Offsets);
}

class TensorCopy<string name, TensorMode mode, list<OperandPattern> operands, string template, list<Condition> when>
    : Nvvm<"cp.async.bulk.tensor." # name # mode.Name, [], operands, template, AnyEffect, when> {
  // A mask or a hint whose switch is off.
  let IgnoresOperands = true;
}

multiclass TensorLoads<TensorMode mode, bit hinted> {
  defvar place = TensorPlace<mode, 2>;
  defvar start = "cp.async.bulk.tensor" # mode.Dimensions;
  defvar source = Signalling<".global" # mode.Qualifier>.Text;
  defvar addresses = " [$a0], " # place.Address # ", [$a1]" # place.Offsets;

  defvar ownHint = CacheHint<hinted, place.End>;
  def : TensorCopy<"g2s.cta", mode, !listconcat([SharedPtr, SharedPtr], place.Operands, [i64, ownHint.Flag]),
                   start # ".shared::cta" # source # ownHint.Qualifier # addresses # ownHint.Operand,
                   [mode.NeededToOwnBlock, Needs<90, 86>]>;

  defvar hint = CacheHint<hinted, !add(place.End, 1)>;
  foreach multicast = [Multicast<0, place.End>, Multicast<1, place.End>] in {
    defvar operands = !listconcat([AnySharedPtr, SharedPtr], place.Operands, [i16, i64, multicast.Flag, hint.Flag]);
    defvar mnemonic = start # ".shared::cluster" # source # multicast.Qualifier # hint.Qualifier;
    defvar rest = addresses # multicast.Operand # hint.Operand;

    // The last operand, which older IR lacks, is the size of the group of blocks, or zero.
    def : TensorCopy<"g2s", mode, !listconcat(operands, [Is<i32, 0>]), mnemonic # rest, [mode.Needed]>;
    def : TensorCopy<"g2s", mode, !listconcat(operands, [CtaGroup]),
                     mnemonic # ".cta_group::$a" # !size(operands) # rest, [TensorMemory]>;
    if !eq(mode.Needed, HopperAsync) then
      def : TensorCopy<"g2s", mode, operands, mnemonic # rest, [mode.Needed]>;
  }
}

multiclass TensorPrefetch<TensorMode mode, bit hinted> {
  defvar place = TensorPlace<mode, 0>;
  defvar hint = CacheHint<hinted, place.End>;
  def : TensorCopy<"prefetch", mode, !listconcat(place.Operands, [i64, hint.Flag]),
                   "cp.async.bulk.prefetch.tensor" # mode.Dimensions # ".L2.global" # mode.Qualifier # hint.Qualifier
                   # " " # place.Address # place.Offsets # hint.Operand, [mode.Needed]>;
}

multiclass TensorStore<string name, string instruction, string operation, TensorMode mode, bit hinted> {
  defvar place = TensorPlace<mode, 1>;
  defvar hint = CacheHint<hinted, place.End>;
  def : TensorCopy<name # operation, mode, !listconcat([SharedPtr], place.Operands, [i64, hint.Flag]),
                   instruction # ".async.bulk.tensor" # mode.Dimensions # ".global.shared::cta" # operation
                   # mode.Qualifier # ".bulk_group" # hint.Qualifier # " " # place.Address # ", [$a0]" # hint.Operand,
                   [mode.Needed]>;
}

foreach hinted = [0, 1] in {
  foreach mode = TensorLoadModes in {
    defm : TensorLoads<mode, hinted>;
    defm : TensorPrefetch<mode, hinted>;
  }
  foreach mode = TensorStoreModes in
    defm : TensorStore<"s2g", "cp", "", mode, hinted>;
  foreach mode = TensorReduceModes in
    foreach operation = [".add", ".min", ".max", ".inc", ".dec", ".and", ".or", ".xor"] in
      defm : TensorStore<"reduce", "cp.reduce", operation, mode, hinted>;
}
