// What the conversions of integers and pointers compute. `reinterpret` and `bitcast` keep all bits.

def : Meaning<(zext $x), (Logic<"zero_extend"> $x), Flagged<nneg, (slt $x, 0)>.Value>;
def : Meaning<(sext $x), (Logic<"sign_extend"> $x)>;
def : Meaning<(anyext $x), (Logic<"overlay"> (Logic<"any"> T), $x)>;
def : Meaning<(trunc $x), (Logic<"zero_extend"> $x),
              (or Flagged<nsw, (ne (sext U, $result), $x)>.Value, Flagged<nuw, (ne (zext U, $result), $x)>.Value)>;

def : Meaning<(join $low, $high), (Logic<"overlay"> (shl_by (zext Double<T>, $high), Bits<T>), $low)>;
def : Meaning<(high_half $x), (trunc (lshr_by $x, Bits<Half<T>>))>;
def : Meaning<(extract_byte $x, $index), (trunc (lshr_by $x, (shl_by $index, 3))), (ugt $index, 3)>;

// Where the address spaces lie in each other is the hardware's affair.
def : InexactMeaning<(addrspacecast $p)>;
