// Warp-level matrix operations on opaque fragments: `wmma`.

def : Qualifier<"aligned", [Case<[Needs<20, 63>], ".aligned">]>;

def WmmaPtr : AnyOf<[GenericPtr, GlobalPtr, SharedPtr]>;

// Half-precision multiplicands take eight registers whatever the shape.
class WmmaInput<MatrixElement element, int elements> : Fragment<element, !if(!eq(element, e_f16), 512, elements)>;
class WmmaA<Shape shape, MatrixElement element> : WmmaInput<element, !mul(shape.M, shape.K)>;
class WmmaB<Shape shape, MatrixElement element> : WmmaInput<element, !mul(shape.K, shape.N)>;

multiclass WmmaLoads<Shape shape, string matrix, Fragment fragment, list<string> layouts, list<Condition> when> {
  foreach layout = layouts in
    foreach strided = [0, 1] in
      def : Nvvm<"wmma" # shape.Suffix # ".load" # matrix # layout # !if(strided, ".stride", "") # fragment.Suffix,
                 fragment.Registers, !listconcat([WmmaPtr], !listsplat(i32, strided)),
                 "wmma.load" # matrix # ".sync${aligned}" # layout # shape.Suffix # "${a0:space}" # fragment.Suffix
                 # " " # ResultVector<fragment.Count>.Text # ", [$a0]" # !if(strided, ", $a1", ""),
                 ReadsTogether, when>;
}

// Elements smaller than a byte have only one layout.
multiclass WmmaInputs<Shape shape, MatrixElement element, list<Condition> when> {
  defvar isPacked = !lt(element.Width, 8);
  defm : WmmaLoads<shape, ".a", WmmaA<shape, element>, !if(isPacked, [".row"], Layouts), when>;
  defm : WmmaLoads<shape, ".b", WmmaB<shape, element>, !if(isPacked, [".col"], Layouts), when>;
}

multiclass WmmaAccumulators<Shape shape, MatrixElement element, list<Condition> when> {
  defvar fragment = Accumulator<shape, element>;
  defm : WmmaLoads<shape, ".c", fragment, Layouts, when>;
  foreach layout = Layouts in
    foreach strided = [0, 1] in
      def : Nvvm<"wmma" # shape.Suffix # ".store.d" # layout # !if(strided, ".stride", "") # fragment.Suffix, [],
                 !listconcat([WmmaPtr], fragment.Registers, !listsplat(i32, strided)),
                 "wmma.store.d.sync${aligned}" # layout # shape.Suffix # "${a0:space}" # fragment.Suffix # " [$a0], "
                 # SourceVector<fragment.Count, 1>.Text # !if(strided, ", $a" # !add(fragment.Count, 1), ""),
                 WritesTogether, when>;
}

multiclass WmmaProducts<Shape shape, MatrixElement d, MatrixElement input, MatrixElement c, list<Condition> when,
                        string finite = "", string rounding = "", string operation = ""> {
  defvar isHalf = !eq(input, e_f16);
  defvar named = !if(isHalf, d.Suffix # c.Suffix, input.Suffix);
  defvar types = d.Suffix # !if(isHalf, "", input.Suffix # input.Suffix) # c.Suffix;
  foreach layouts = !if(!lt(input.Width, 8), [".row.col"], LayoutPairs) in
    def : MatrixProduct<"wmma" # shape.Suffix # ".mma" # operation # layouts # rounding # named # finite,
                        "wmma.mma" # operation # ".sync${aligned}" # layouts # shape.Suffix # rounding # types # finite,
                        Accumulator<shape, d>, WmmaA<shape, input>, WmmaB<shape, input>, Accumulator<shape, c>, when>;
}

multiclass WmmaIntegers<Shape shape, list<MatrixElement> inputs, Feature feature> {
  defm : WmmaAccumulators<shape, e_s32, [feature]>;
  foreach input = inputs in {
    defm : WmmaInputs<shape, input, [feature]>;
    foreach finite = MaybeSatfinite in defm : WmmaProducts<shape, e_s32, input, e_s32, [feature], finite>;
  }
}

foreach shape = [Shape<16, 16, 16>, Shape<32, 8, 16>, Shape<8, 32, 16>] in {
  defvar halves = Needs<70, !if(!eq(shape.M, 16), 60, 61)>;
  defm : WmmaInputs<shape, e_f16, [halves]>;
  foreach d = [e_f16, e_f32] in {
    defm : WmmaAccumulators<shape, d, [halves]>;
    foreach c = [e_f16, e_f32] in {
      defm : WmmaProducts<shape, d, e_f16, c, [halves]>;
      defm : WmmaProducts<shape, d, e_f16, c, [halves, Lacking<Needs<20, 65>>], ".satfinite">;
    }
  }

  defm : WmmaInputs<shape, e_bf16, [Ampere]>;
  defm : WmmaProducts<shape, e_f32, e_bf16, e_f32, [Ampere]>;
  defm : WmmaIntegers<shape, [e_s8, e_u8], Needs<72, 63>>;
}

defm : WmmaInputs<Shape<16, 16, 8>, e_tf32, [Ampere]>;
defm : WmmaAccumulators<Shape<16, 16, 8>, e_f32, [Ampere]>;
defm : WmmaProducts<Shape<16, 16, 8>, e_f32, e_tf32, e_f32, [Ampere]>;

defm : WmmaInputs<Shape<8, 8, 4>, e_f64, [Ampere]>;
defm : WmmaAccumulators<Shape<8, 8, 4>, e_f64, [Ampere]>;
foreach rounding = !listconcat([""], Roundings) in
  defm : WmmaProducts<Shape<8, 8, 4>, e_f64, e_f64, e_f64, [Ampere], rounding = rounding>;

defm : WmmaIntegers<Shape<8, 8, 32>, [e_s4, e_u4], Needs<75, 63>>;

defm : WmmaInputs<Shape<8, 8, 128>, e_b1, [Needs<75, 63>]>;
defm : WmmaAccumulators<Shape<8, 8, 128>, e_s32, [Needs<75, 63>]>;
defm : WmmaProducts<Shape<8, 8, 128>, e_s32, e_b1, e_s32, [Needs<75, 63>], operation = ".xor.popc">;
defm : WmmaProducts<Shape<8, 8, 128>, e_s32, e_b1, e_s32, [Needs<80, 71>], operation = ".and.popc">;
