// The identities and expansions that any target can use.
//
// A target includes this once it has said how it holds integers, in the sets `WordInts` (in a register, and wide
// enough for any arithmetic), `WidenedInts` (in a wider type) and `WideInts` (in halves).

include "generic/expansions/integer.td"
include "generic/expansions/bits.td"
include "generic/expansions/resize.td"
include "generic/expansions/wide.td"
include "generic/expansions/float.td"
include "generic/combines/integer.td"
include "generic/combines/algebra.td"
include "generic/combines/comparisons.td"
include "generic/combines/division.td"
include "generic/combines/conversions.td"
