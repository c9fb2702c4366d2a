// Conversions.

class Cvt<string name, TypeSet to, list<OperandPattern> from, string qualifiers, list<Condition> when = []>
    : OnRegisters<name, to, from, "cvt" # qualifiers, when>;

//===--- Integers, floats and doubles ---===//

foreach rounding = Roundings in {
  foreach c = !listconcat(CWords, CLongs) in {
    def : Cvt<c.Letters # "2f" # rounding, f32, [c.Type], rounding # ".f32" # c.Suffix>;
    def : Cvt<c.Letters # "2d" # rounding, f64, [c.Type], rounding # ".f64" # c.Suffix>;
    def : Cvt<"d2" # c.Letters # rounding, c.Type, [f64], rounding # "i" # c.Suffix # ".f64">;
    foreach ftz = MaybeFtz in
      def : Cvt<"f2" # c.Letters # rounding # ftz, c.Type, [f32], rounding # "i" # ftz # c.Suffix # ".f32">;
  }
  foreach ftz = MaybeFtz in
    def : Cvt<"d2f" # rounding # ftz, f32, [f64], rounding # ftz # ".f32.f64">;
}

def : NvvmExpand<"d2i.lo", [i32], [f64], (trunc i32, (bitcast i64, $a0))>;
def : NvvmExpand<"d2i.hi", [i32], [f64], (high_half (bitcast i64, $a0))>;
def : NvvmExpand<"lohi.i2d", [f64], [i32, i32], (bitcast f64, (join $a0, $a1))>;

//===--- 16-bit floats and tf32 ---===//

def StochasticRounding : OnlyOn<[sm_100a, sm_103a, sm_107a], 87>;

foreach ftz = MaybeFtz in
  def : Cvt<"f2h.rn" # ftz, i16, [f32], ".rn" # ftz # ".f16.f32">;

foreach relu = MaybeRelu in
  foreach finite = MaybeSatfinite in {
    defvar clamps = relu # finite;
    defvar when = [!if(!empty(finite), Ampere, Needs<80, 81>)];
    defvar older = [!if(!empty(finite), Needs<20>, Needs<70, 81>)];

    foreach t = [f16, bf16] in {
      defvar pair = !cast<ValueType>("v2" # t);
      foreach rounding = [".rn", ".rz"] in {
        defvar mode = rounding # clamps;
        def : Cvt<"f2" # t # mode, t, [f32], mode # "." # t # ".f32", !if(!and(!eq(t, f16), !empty(relu)), older, when)>;
        def : Cvt<"ff2" # t # "x2" # mode, pair, [f32, f32], mode # "." # t # "x2.f32", when>;
      }
      def : Cvt<"ff2" # t # "x2.rs" # clamps, pair, [f32, f32, i32], ".rs" # clamps # "." # t # "x2.f32",
                [StochasticRounding]>;
    }

    foreach rounding = [".rn", ".rz"] in
      def : Cvt<"f2tf32" # rounding # clamps, i32, [f32], rounding # clamps # ".tf32.f32",
                [!if(!empty(finite), Hopper, Blackwell)]>;
    if !empty(relu) then
      def : Cvt<"f2tf32.rna" # finite, i32, [f32], ".rna" # finite # ".tf32.f32", when>;
  }

//===--- Floats of 8 bits and fewer ---===//

def Fp8Conversions : Either<[Needs<89, 81>, Hopper]>;

foreach relu = MaybeRelu in {
  defvar narrow = ".rn.satfinite" # relu # ".";
  defvar widen = ".rn" # relu # ".f16x2.";

  let When = [Fp8Conversions] in
    foreach pair = ["e4m3x2", "e5m2x2"] in {
      def : Cvt<"ff.to." # pair # ".rn" # relu, i16, [f32, f32], narrow # pair # ".f32">;
      def : Cvt<"f16x2.to." # pair # ".rn" # relu, i16, [v2f16], narrow # pair # ".f16x2">;
      def : Cvt<pair # ".to.f16x2.rn" # relu, v2f16, [i16], widen # pair>;
    }

  let When = [BlackwellFamilies] in {
    foreach pair = ["e2m3x2", "e3m2x2"] in {
      def : Cvt<"ff.to." # pair # ".rn" # relu # ".satfinite", i16, [f32, f32], narrow # pair # ".f32">;
      def : Cvt<pair # ".to.f16x2.rn" # relu, v2f16, [i16], widen # pair>;
    }

    // A pair of 4-bit floats needs a byte register.
    def : Nvvm<"ff.to.e2m1x2.rn" # relu # ".satfinite", [i16], [f32, f32],
               "{ .reg .b8 %e2m1x2_out;\ncvt" # narrow # "e2m1x2.f32 %e2m1x2_out, ${a0:reg}, ${a1:reg};\n"
               # "cvt.u16.u8 $d, %e2m1x2_out; }", Pure>;
    def : Nvvm<"e2m1x2.to.f16x2.rn" # relu, [v2f16], [i16],
               "{ .reg .b8 %e2m1x2_in;\ncvt.u8.u16 %e2m1x2_in, ${a0:reg};\n"
               # "cvt" # widen # "e2m1x2 $d, %e2m1x2_in; }", Pure>;
  }
}

foreach format = ["e4m3x4", "e5m2x4", "e2m3x4", "e3m2x4", "e2m1x4"] in
  foreach relu = MaybeRelu in {
    defvar mode = ".rs" # relu # ".satfinite";
    def : NamedIntrinsic<"llvm.nvvm.f32x4.to." # format # mode, (signature !if(!eq(format, "e2m1x4"), i16, v4i8):$d),
                         (signature Vectors<f32, 4, 4>:$lanes, i32:$random),
                         "cvt" # mode # "." # format # ".f32 $d, {${lanes:reg}}, ${random:reg}", Pure, [StochasticRounding]>;
  }

let When = [BlackwellFamilies] in {
  foreach rounding = [".rz", ".rp"] in
    foreach finite = MaybeSatfinite in {
      defvar mode = rounding # finite;
      def : Cvt<"ff.to.ue8m0x2" # mode, i16, [f32, f32], mode # ".ue8m0x2.f32">;
      def : Cvt<"bf16x2.to.ue8m0x2" # mode, i16, [v2bf16], mode # ".ue8m0x2.bf16x2">;
    }
  def : Cvt<"ue8m0x2.to.bf16x2", v2bf16, [i16], ".rn.bf16x2.ue8m0x2">;
}
