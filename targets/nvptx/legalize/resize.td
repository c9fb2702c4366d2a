// Extending and truncating integers. The spare bits of a widened value may hold anything, so extending clears them.

defvar spare_bits = (sub (i32 Bits<Holder<U>>), Bits<U>);

def : Expand<(anyext WidenedInts:$x), (anyext (held $x))>;
def : Expand<(zext WidenedInts:$x), (zext (and (held $x), (lshr_by -1, spare_bits)))>;
def : Expand<(sext WidenedInts:$x), (sext (ashr_by (shl_by (held $x), spare_bits), spare_bits))>;
def : Expand<(trunc WidenedInts:$x), (trunc (held $x))>;

def : Expand<(anyext v2i16, v2i8:$x), (held $x)>;
def : Expand<(zext v2i16, v2i8:$x), (and (held $x), 0xff)>;
def : Expand<(trunc v2i8, v2i16:$x), (whole $x)>;

def UnwidenedInts : Except<AnyInt, [WidenedInts]>;

foreach op = [anyext, zext, sext, trunc] in
  def : Expand<(op WidenedInts, UnwidenedInts:$x), (whole (op $x))>;

foreach op = [anyext, zext] in
  def : Expand<(op WideInts, UnwidenedInts:$x), (whole (op $x), 0)>;
def : Expand<(sext WideInts, UnwidenedInts:$x),
             (seq (sext Half<T>, $x):$low, (whole $low, (ashr_by $low, (sub Bits<Half<T>>, 1))))>;
def : Expand<(trunc UnwidenedInts, WideInts:$x), (trunc (lower $x))>;

def : Expand<(anyext RegisterInts, i1:$x), (select $x, 1, 0)>;
def : Expand<(zext RegisterInts, i1:$x), (select $x, 1, 0)>;
def : Expand<(sext RegisterInts, i1:$x), (select $x, -1, 0)>;
def : Expand<(trunc i1, RegisterInts:$x), (ne (and $x, 1), 0)>;

def : Expand<(join i8:$low, $high), (trunc (pair_bytes (held $low), (held $high), 0, 0))>;
def : Expand<(extract_byte $x, $index), (whole (byte_of $x, $index))>;
def : Expand<(join i64:$low, $high), (whole $low, $high)>;
def : Expand<(high_half i128:$x), (upper $x)>;

def : Expand<(reinterpret b128, i128:$x), (pack_b128 (lower $x), (upper $x))>;
def : Expand<(reinterpret i128, b128:$x), (seq (unpack_b128 $x):$halves, (whole (first $halves), (second $halves)))>;
