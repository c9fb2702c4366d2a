include "nvptx/nvptx.td"

// The bits that both have and the bits that only one has are the bits that either has.
def : Combine<(xor (and AnyInt:$a, $b), (xor $a, $b)), (or $a, $b)>;
