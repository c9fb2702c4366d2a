// Moves of bytes and conversions of addresses that cancel.

def : Combine<(pair_bytes (byte_of $a, place:$i), $b, 0, $j), (pair_bytes $a, $b, $i, $j)>;
def : Combine<(pair_bytes $a, (byte_of $b, place:$j), $i, 0), (pair_bytes $a, $b, $i, $j)>;
def : Combine<(trunc i16, (pair_bytes $a, $a, 0, 1)), (trunc $a)>;
def : Combine<(trunc i16, (pair_bytes $a, $a, 2, 3)), (high_half $a)>;

defvar word = (join (trunc i16, (pair_bytes $w0, $w1, place:$i0, place:$i1)),
                    (trunc i16, (pair_bytes $w2, $w3, place:$i2, place:$i3)));
foreach index = 0...3 in
  def : Combine<(extract_byte word, index), !dag(extract_byte, ?, ["w" # index, "i" # index])>;

// Not every processor has a window for each space, and a pointer that only passes through needs none.
foreach window = Windows in
  foreach width = [32, 64] in {
    defvar specific = Pointer<window.Space, width>;
    def : Combine<(addrspacecast specific, (addrspacecast GenericPtr, specific:$p)), (seq $p)>;
  }
