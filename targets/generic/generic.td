// LLVM IR's types and operations, whatever the target.

include "schema/schema.td"
include "generic/types.td"
include "generic/traits.td"
include "generic/conversions.td"
include "generic/integer.td"
include "generic/float.td"
include "generic/memory.td"
include "generic/structure.td"

include "generic/meanings/integer.td"
include "generic/meanings/conversions.td"
include "generic/meanings/float.td"
