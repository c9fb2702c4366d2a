// Names that LLVM has since replaced. Old front ends and libdevice still use them.

foreach p = SinglePrecisions in {
  def : FloatFunction<"ex2.approx", 1, p>;
  def : FloatFunction<"fabs", 1, p, "abs">;
}
