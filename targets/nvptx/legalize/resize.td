// Conversions between predicates, bytes, words and the 128-bit register.

def : Expand<(anyext v2i16, v2i8:$x), (held $x)>;
def : Expand<(zext v2i16, v2i8:$x), (and (held $x), 0xff)>;
def : Expand<(trunc v2i8, v2i16:$x), (whole $x)>;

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
