// Extending and truncating integers. The spare bits of a widened value may hold anything, so extending clears them.

defvar spare_bits = (sub (i32 Bits<Holder<U>>), Bits<U>);

def : Expand<(anyext WidenedInts:$x), (anyext (held $x))>;
def : Expand<(zext WidenedInts:$x), (zext (and (held $x), (lshr_by -1, spare_bits)))>;
def : Expand<(sext WidenedInts:$x), (sext (ashr_by (shl_by (held $x), spare_bits), spare_bits))>;
def : Expand<(trunc WidenedInts:$x), (trunc (held $x))>;

def UnwidenedInts : Except<AnyInt, [WidenedInts]>;

foreach op = [anyext, zext, sext, trunc] in
  def : Expand<(op WidenedInts, UnwidenedInts:$x), (whole (op $x))>;

foreach op = [anyext, zext] in
  def : Expand<(op WideInts, UnwidenedInts:$x), (whole (op $x), 0)>;
def : Expand<(sext WideInts, UnwidenedInts:$x),
             (seq (sext Half<T>, $x):$low, (whole $low, (ashr_by $low, (sub Bits<Half<T>>, 1))))>;
def : Expand<(trunc UnwidenedInts, WideInts:$x), (trunc (lower $x))>;
