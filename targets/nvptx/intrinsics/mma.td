// Warp-level matrix products on fragments with a documented layout: `mma`.

// The types of a product. Its name leaves out those that follow from the others.
class MmaTypes<MatrixElement a, MatrixElement b, MatrixElement c, string name, string kind = "", bit isPacked = false> {
  MatrixElement A = a;
  MatrixElement B = b;
  MatrixElement C = c;
  string Name = name;
  string Kind = kind;
  string Qualifiers = c.Suffix # a.Suffix # b.Suffix # c.Suffix;
  // How many elements share the room of one.
  int Packing = !if(isPacked, 2, 1);
}
class HalfTypes<MatrixElement c> : MmaTypes<e_f16, e_f16, c, c.Suffix # c.Suffix>;
class UniformTypes<MatrixElement a, MatrixElement c> : MmaTypes<a, a, c, a.Suffix>;
class IntegerTypes<MatrixElement a, MatrixElement b, string finite>
    : MmaTypes<a, b, e_s32, finite # a.Suffix # !if(!eq(a, b), "", b.Suffix), finite>;
class SmallFloatTypes<MatrixElement a, MatrixElement b, MatrixElement c, string kind = "", bit isPacked = false>
    : MmaTypes<a, b, c, !subst("::", ".", kind) # c.Suffix # a.Suffix # b.Suffix # c.Suffix, kind, isPacked>;

// A sparse `a` has half its elements, and operands that tell which. `lastSelector` bounds the threads that hold those.
class Sparsity<string qualifier, Feature feature, int lastSelector = 0> {
  string Name = !subst("::", ".", !subst("_", ".", qualifier));
  string Qualifier = qualifier;
  Feature Needed = feature;
  int Packing = !if(!empty(qualifier), 1, 2);
  list<OperandPattern> Operands = !if(!empty(qualifier), [], [i32, Imm<i32, 0, lastSelector>]);
}
def Dense : Sparsity<"", Needs<70>>;
class Sparse<int lastSelector> : Sparsity<".sp", Needs<80, 71>, lastSelector>;
class Ordered<int lastSelector> : Sparsity<".sp::ordered_metadata", Needs<80, 85>, lastSelector>;

// `name` and `qualifiers` follow the layouts.
multiclass Mma<Shape shape, MmaTypes types, Feature feature, Sparsity sparsity = Dense, string operation = "",
               string name = types.Name, string qualifiers = types.Kind # types.Qualifiers, bit isScaled = false> {
  defvar a = Fragment<types.A, !div(!mul(shape.M, shape.K), !mul(types.Packing, sparsity.Packing))>;
  defvar b = Fragment<types.B, !div(!mul(shape.K, shape.N), types.Packing)>;
  defvar c = Accumulator<shape, types.C>;
  defvar sparsityAt = !add(a.Count, b.Count, c.Count);
  defvar scalesAt = !add(sparsityAt, !size(sparsity.Operands));
  // Each factor comes with the numbers of the byte and the thread that hold it.
  defvar scales = !if(isScaled, [scalesAt, !add(scalesAt, 3)], []<int>);

  def : MatrixProduct<"mma" # sparsity.Name # !if(isScaled, ".block.scale", "") # operation # shape.Suffix # ".row.col"
                      # name,
                      "mma" # sparsity.Qualifier # ".sync.aligned" # shape.Suffix # ".row.col" # qualifiers # operation,
                      c, a, b, c, [feature, sparsity.Needed],
                      !listconcat(sparsity.Operands, !listflatten(!listsplat([i32, i16, i16], !size(scales)))),
                      !if(!empty(sparsity.Operands), "", ", ${a" # sparsityAt # ":reg}, $a" # !add(sparsityAt, 1))
                      # !interleave(!foreach(at, scales, ", ${a" # at # ":reg}, " # SourceVector<2, !add(at, 1)>.Text),
                                    "")>;
}

// The dense shape, and the sparse one with twice the depth.
multiclass DenseAndSparse<int k, MmaTypes types, int lastSelector, Feature feature = Ampere,
                          Feature sparseFeature = Ampere> {
  defm : Mma<Shape<16, 8, k>, types, feature>;
  foreach sparsity = [Sparse<lastSelector>, Ordered<lastSelector>] in
    defm : Mma<Shape<16, 8, !mul(2, k)>, types, sparseFeature, sparsity>;
}

//===--- Floats of 16 bits and more ---===//

// A warp computes four of these at once.
foreach layouts = LayoutPairs in
  foreach types = [[e_f16, e_f16], [e_f32, e_f16], [e_f32, e_f32]] in {
    defvar d = Fragment<types[0], 256>;
    defvar c = Fragment<types[1], 256>;
    def : MatrixProduct<"mma.m8n8k4" # layouts # d.Suffix # c.Suffix,
                        "mma.sync.aligned.m8n8k4" # layouts # d.Suffix # ".f16.f16" # c.Suffix,
                        d, Fragment<e_f16, 128>, Fragment<e_f16, 128>, c, [Needs<70, 64>]>;
  }

foreach types = [HalfTypes<e_f16>, HalfTypes<e_f32>, UniformTypes<e_bf16, e_f32>] in {
  defm : DenseAndSparse<8, types, 3, !if(!eq(types.A, e_f16), Needs<75, 65>, Ampere)>;
  defm : DenseAndSparse<16, types, 1>;
}
defm : DenseAndSparse<4, UniformTypes<e_tf32, e_f32>, 3>;
defm : DenseAndSparse<8, UniformTypes<e_tf32, e_f32>, 1>;

defm : Mma<Shape<8, 8, 4>, UniformTypes<e_f64, e_f64>, Ampere>;
foreach k = [4, 8, 16] in defm : Mma<Shape<16, 8, k>, UniformTypes<e_f64, e_f64>, Hopper>;

//===--- Integers ---===//

foreach elements = [[e_s8, e_u8], [e_s4, e_u4]] in
  foreach a = elements in
    foreach b = elements in
      foreach finite = MaybeSatfinite in {
        defvar k = !div(128, a.Width);
        defvar types = IntegerTypes<a, b, finite>;
        defm : Mma<Shape<8, 8, k>, types, Needs<75, 65>>;
        defm : DenseAndSparse<k, types, 1>;
        defm : DenseAndSparse<!mul(2, k), types, 0>;
      }

foreach shape = [Shape<8, 8, 128>, Shape<16, 8, 128>, Shape<16, 8, 256>] in {
  defm : Mma<shape, UniformTypes<e_b1, e_s32>, Needs<!if(!eq(shape.M, 8), 75, 80), 70>, operation = ".xor.popc">;
  defm : Mma<shape, UniformTypes<e_b1, e_s32>, Needs<80, 71>, operation = ".and.popc">;
}

//===--- Floats of 8 bits and fewer ---===//

foreach a = [e_e4m3, e_e5m2] in
  foreach b = [e_e4m3, e_e5m2] in {
    defm : DenseAndSparse<32, SmallFloatTypes<a, b, e_f32>, 0, Needs<89, 84>, Needs<89, 84>>;
    defm : Mma<Shape<16, 8, 16>, SmallFloatTypes<a, b, e_f32>, Needs<89, 87>>;
    foreach k = [16, 32] in defm : Mma<Shape<16, 8, k>, SmallFloatTypes<a, b, e_f16>, Needs<89, 87>>;
  }

def MixedPrecisionMma : InFamily<[120], 87>;

// `factors` is how many scale factors a row of `a` has; zero leaves that to the kind.
multiclass BlockScaled<int k, MmaTypes types, string kind, int factors, string factorType,
                       Feature sparseFeature = MixedPrecisionMma> {
  defvar end = types.Qualifiers # factorType;
  defvar name = "." # kind # !if(factors, ".scale." # factors # "x", "") # end;
  defvar qualifiers = ".kind::" # kind # ".block_scale" # !if(factors, ".scale_vec::" # factors # "X", "") # end;
  defm : Mma<Shape<16, 8, k>, types, MixedPrecisionMma, Dense, "", name, qualifiers, true>;
  defm : Mma<Shape<16, 8, !mul(2, k)>, types, sparseFeature, Ordered<0>, "", name, qualifiers, true>;
}

defvar SmallFloatElements = [e_e4m3, e_e5m2, e_e3m2, e_e2m3, e_e2m1];
foreach a = SmallFloatElements in
  foreach b = SmallFloatElements in {
    foreach c = [e_f16, e_f32] in {
      defvar types = SmallFloatTypes<a, b, c, ".kind::f8f6f4">;
      defm : Mma<Shape<16, 8, 32>, types, MixedPrecisionMma>;
      defm : Mma<Shape<16, 8, 64>, types, MixedPrecisionMma, Ordered<0>>;
    }
    foreach factors = [0, 1] in defm : BlockScaled<32, SmallFloatTypes<a, b, e_f32>, "mxf8f6f4", factors, ".ue8m0">;
  }

defvar PackedFp4 = SmallFloatTypes<e_e2m1, e_e2m1, e_f32, isPacked = true>;
def SparseFp4Mma : OnlyOn<[sm_120a, sm_121a]>;
foreach factors = [0, 2] in defm : BlockScaled<64, PackedFp4, "mxf4", factors, ".ue8m0", SparseFp4Mma>;
defm : BlockScaled<64, PackedFp4, "mxf4nvf4", 2, ".ue8m0", SparseFp4Mma>;
defm : BlockScaled<64, PackedFp4, "mxf4nvf4", 4, ".ue4m3", SparseFp4Mma>;
