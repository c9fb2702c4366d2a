// Single- and double-precision arithmetic.

// A type, with or without flushing, as an intrinsic's name and an instruction end.
class Precision<Float type, string letter, string ftz = ""> {
  Float Type = type;
  string Ftz = ftz;
  string Name = ftz # letter;
  string Suffix = ftz # "." # type;
}
defvar SinglePrecisions = !foreach(ftz, MaybeFtz, Precision<f32, ".f", ftz>);
defvar Precisions = !listconcat(SinglePrecisions, [Precision<f64, ".d">]);

class FloatFunction<string name, int count, Precision p, string mnemonic = name, list<Condition> when = []>
    : Function<name # p.Name, p.Type, count, mnemonic # p.Suffix, when>;

foreach rounding = Roundings in {
  foreach p = Precisions in {
    foreach name = ["rcp", "sqrt"] in def : FloatFunction<name # rounding, 1, p>;
    foreach name = ["add", "mul", "div"] in def : FloatFunction<name # rounding, 2, p>;
    def : FloatFunction<"fma" # rounding, 3, p>;
  }
  foreach ftz = MaybeFtz in {
    def : Function<"add" # rounding # ftz # ".sat.f", f32, 2, "add" # rounding # ".sat" # ftz # ".f32">;
    def : Function<"fma" # rounding # ftz # ".sat.f", f32, 3, "fma" # rounding # ftz # ".sat.f32">;
  }
}

// Its precision follows the compiler's flags.
def : NvvmExpand<"sqrt.f", [f32], [f32], (sqrt $a0)>;

foreach p = SinglePrecisions in {
  foreach name = ["sqrt", "rsqrt", "sin", "cos", "lg2"] in def : FloatFunction<name # ".approx", 1, p>;
  def : FloatFunction<"div.approx", 2, p>;
  def : Function<"div.full" # p.Ftz, f32, 2, "div.full" # p.Suffix>;
  def : Function<"ex2.approx" # p.Ftz, f32, 1, "ex2.approx" # p.Suffix>;
  def : Function<"fabs" # p.Ftz, f32, 1, "abs" # p.Suffix>;
}
def : Function<"fabs", f64, 1, "abs.f64">;
def : FloatFunction<"rcp.approx", 1, Precision<f32, ".f", ".ftz">>;
def : FloatFunction<"rcp.approx", 1, Precision<f64, ".d", ".ftz">>;
def : FloatFunction<"rsqrt.approx", 1, Precision<f64, ".d">>;
def : FloatFunction<"rsqrt.approx", 1, Precision<f64, ".d", ".ftz">, when = [Needs<20, 40>]>;

// The variants of `min` and `max`.
class Extremum<string name, string qualifiers, list<Condition> when> {
  string Name = name;
  string Qualifiers = qualifiers;
  list<Condition> When = when;
  // Even the sign of a NaN counts.
  bit ReadsSigns = !ge(!find(name, "xorsign"), 0);
}
defvar Extrema = [
  Extremum<"", "", []>,
  Extremum<".nan", ".NaN", [Ampere]>,
  Extremum<".xorsign.abs", ".xorsign.abs", [Needs<86, 72>]>,
  Extremum<".nan.xorsign.abs", ".NaN.xorsign.abs", [Needs<86, 72>]>,
];

foreach op = ["min", "max"] in {
  foreach ftz = MaybeFtz in
    foreach e = Extrema in
      let Arithmetic = !not(e.ReadsSigns) in
        def : Function<"f" # op # ftz # e.Name # ".f", f32, 2, op # ftz # e.Qualifiers # ".f32", e.When>;
  def : Function<"f" # op # ".d", f64, 2, op # ".f64">;
}

foreach p = Precisions in {
  defvar types = "." # p.Type # "." # p.Type;
  foreach form = [["round", ".rni"], ["trunc", ".rzi"], ["floor", ".rmi"], ["ceil", ".rpi"]] in
    def : Function<form[0] # p.Name, p.Type, 1, "cvt" # form[1] # p.Ftz # types>;
  def : Function<"saturate" # p.Name, p.Type, 1, "cvt" # p.Ftz # ".sat" # types>;
}
