// Conversions, packing and unpacking that cancel.

foreach op = [anyext, zext, sext] in {
  def : Combine<(trunc SmallInts, (op SmallInts, SmallInts:$a)), (op $a)>;
  def : Combine<(op SmallInts, (op SmallInts, SmallInts:$a)), (op $a)>;
}
def : Combine<(trunc SmallInts, (trunc SmallInts, SmallInts:$a)), (trunc $a)>;
def : Combine<(anyext SmallInts, (trunc SmallInts, SmallInts:$a)), (anyext $a)>;
def : Combine<(zext i32, (trunc i16, i32:$a)), (and $a, 0xffff)>;
def : Combine<(reinterpret InRegisters, (reinterpret InRegisters, InRegisters:$a)), (reinterpret $a)>;

def : Combine<(trunc SmallInts, (join AnyOf<[i16, i32]>:$low, $high)), (trunc $low)> {
  let If = (ule (i32 Bits<T>), Bits<Half<U>>);
}
def : Combine<(high_half (join AnyOf<[i16, i32]>:$low, $high)), (seq $high)>;
def : Combine<(join (trunc RegisterInts:$a), (high_half $a)), (seq $a)>;

def : Combine<(pair_bytes (byte_of $a, $i), $b, 0, $j), (pair_bytes $a, $b, $i, $j)> { let Priority = 41; }
def : Combine<(pair_bytes $a, (byte_of $b, $j), $i, 0), (pair_bytes $a, $b, $i, $j)>;
def : Combine<(trunc i16, (pair_bytes $a, $a, 0, 1)), (trunc $a)>;
def : Combine<(trunc i16, (pair_bytes $a, $a, 2, 3)), (high_half $a)>;

defvar word = (join (trunc i16, (pair_bytes $w0, $w1, $i0, $i1)), (trunc i16, (pair_bytes $w2, $w3, $i2, $i3)));
foreach index = 0...3 in
  def : Combine<(extract_byte word, index), !dag(extract_byte, ?, ["w" # index, "i" # index])>;

// Not every processor has a window for each space, and a pointer that only passes through needs none.
foreach window = Windows in
  foreach width = [32, 64] in {
    defvar specific = Pointer<window.Space, width>;
    def : Combine<(addrspacecast specific, (addrspacecast GenericPtr, specific:$p)), (seq $p)>;
  }
