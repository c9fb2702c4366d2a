// Half-precision arithmetic.

class HalfType<ValueType type, string suffix> {
  ValueType Type = type;
  string Suffix = suffix;
}
defvar Halves = [HalfType<f16, ".f16">, HalfType<v2f16, ".f16x2">];
defvar Bfloats = [HalfType<bf16, ".bf16">, HalfType<v2bf16, ".bf16x2">];
// Before LLVM had `bfloat`, these intrinsics took integers.
defvar BfloatsOrBits = !listconcat(Bfloats, [HalfType<i16, ".bf16">, HalfType<i32, ".bf16x2">]);

class HalfFunction<string name, int count, HalfType h, list<Condition> when, string mnemonic = name>
    : OnRegisters<name # h.Suffix, h.Type, !listsplat(h.Type, count), mnemonic # h.Suffix, when>;

multiclass HalfExtrema<HalfType h, string ftz = ""> {
  foreach op = ["min", "max"] in
    foreach e = Extrema in
      let Arithmetic = !not(e.ReadsSigns) in
        def : HalfFunction<"f" # op # ftz # e.Name, 2, h, !listconcat([Ampere], e.When), op # ftz # e.Qualifiers>;
}

foreach h = Halves in {
  foreach ftz = MaybeFtz in {
    foreach sat = MaybeSat in def : HalfFunction<"fma.rn" # ftz # sat, 3, h, [HalfMath]>;
    def : HalfFunction<"fma.rn" # ftz # ".relu", 3, h, [Ampere]>;
    def : Function<"fabs" # ftz, h.Type, 1, "abs" # ftz # h.Suffix, [Needs<53, 65>]>;
    defm : HalfExtrema<h, ftz>;
  }
  def : Function<"ex2.approx", h.Type, 1, "ex2.approx" # h.Suffix, [Needs<75, 70>]>;
}

foreach h = BfloatsOrBits in {
  foreach relu = MaybeRelu in def : HalfFunction<"fma.rn" # relu, 3, h, [Ampere]>;
  foreach name = ["abs", "neg"] in def : HalfFunction<name, 1, h, [Ampere]>;
  defm : HalfExtrema<h>;
}

foreach h = Bfloats in {
  def : Function<"fabs", h.Type, 1, "abs" # h.Suffix, [Ampere]>;
  def : Function<"ex2.approx.ftz", h.Type, 1, "ex2.approx.ftz" # h.Suffix, [Hopper]>;
}

// The names after LLVM 22.
foreach op = RoundedOps in {
  defvar isFused = !eq(op.Count, 3);
  foreach h = Halves in
    foreach ftz = MaybeFtz in {
      foreach sat = MaybeSat in def : RoundedFunction<op, ftz # sat, ToNearest, h.Type, h.Suffix, [HalfMath]>;
      if isFused then def : RoundedFunction<op, ftz # ".relu", ToNearest, h.Type, h.Suffix, [Ampere]>;
    }
  foreach h = Bfloats in {
    def : RoundedFunction<op, "", ToNearest, h.Type, h.Suffix, [!if(isFused, Ampere, Hopper)]>;
    if isFused then def : RoundedFunction<op, ".relu", ToNearest, h.Type, h.Suffix, [Ampere]>;
  }
}
